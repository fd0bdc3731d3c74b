//! The names of bodies and tiles, which every module and every error may use.

mod body;
mod tile;

pub use body::{BodyHandle, BodyIndex};
pub use tile::{Cell, CellRange, TileId, TileLayerId, TileRef};
