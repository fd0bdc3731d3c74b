//! Tile layers and kinds of tile.

mod bounds;
mod build;
mod casts;
mod flip;
mod kind;
mod layer;
mod passable;
mod questions;
#[cfg(feature = "serde")]
pub(crate) mod saved;
mod search;
mod solids;
mod store;
mod turning;
mod walk;

pub use kind::TileKind;
pub use layer::TileLayer;
pub use questions::{TileFilter, TileHit};
