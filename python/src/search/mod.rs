//! The engines behind the searches on plain arrays. The package's Python classes wrap them.

mod contacts;
mod graph;
mod index;
mod lists;
mod pairs;
mod points;
mod request;
mod summaries;
mod walls;

pub use contacts::ContactEngine;
pub use index::IndexEngine;
pub use points::PointEngine;
pub use request::cell_from_lengths_and_angles;
pub use walls::WallEngine;

/// A `BodyIndex` as NumPy's `intp`.
fn intp(index: hitgrid::BodyIndex) -> isize {
    index.get().cast_signed()
}
