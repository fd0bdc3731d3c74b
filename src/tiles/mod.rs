//! Tile layers and kinds of tile.

mod bounds;
mod build;
mod casts;
mod flip;
mod kind;
mod layer;
mod questions;
#[cfg(feature = "serde")]
pub(crate) mod saved;
mod search;
mod solids;
mod store;
pub(crate) mod sweep;
mod walk;

pub(crate) use flip::Flip;
pub use kind::TileKind;
pub use layer::TileLayer;
pub use questions::{TileFilter, TileHit};
pub(crate) use search::{GO_ON, STOP};
