//! The engines behind the searches on plain arrays. The package's Python classes wrap them.

mod contacts;
mod points;
mod walls;

pub use contacts::ContactEngine;
pub use points::PointEngine;
pub use walls::WallEngine;

/// A `BodyIndex` as NumPy's `intp`.
fn intp(index: hitgrid::BodyIndex) -> isize {
    index.get().cast_signed()
}
