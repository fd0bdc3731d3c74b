//! Tile layers and kinds of tile.
//!
//! `store` holds the cells, `walk` finds the filled ones along a path, and `solids` turns those
//! into geometry. The public queries in `queries` check their arguments and then call `search` for
//! overlaps or `casts` for ray and shape casts.

mod bits;
mod bounds;
mod build;
mod casts;
mod flip;
mod hit;
mod kind;
mod layer;
mod passable;
mod queries;
mod quick;
mod quick_rays;
#[cfg(feature = "serde")]
pub(crate) mod saved;
mod scaled;
mod search;
mod solids;
mod store;
mod turning;
mod walk;

pub use hit::TileHit;
pub use kind::TileKind;
pub use layer::TileLayer;
pub use queries::TileFilter;
pub(crate) use quick::AREA_BLOCK;
pub(crate) use quick_rays::{QuickCast, RAY_BLOCK};
