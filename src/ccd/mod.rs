//! Continuous collision detection (CCD): what happens to bodies between two updates.
//!
//! `paths` rebuilds each body's path, `sweep` finds the impacts of the fast ones, `stops` moves back
//! those that stop at solids, and `tile_events` follows bodies through passable tiles.

mod impact;
mod paths;
mod stops;
mod sweep;
mod tile_events;

pub use impact::BodyImpact;
pub(crate) use paths::TracedPaths;
pub(crate) use stops::Stops;
pub(crate) use sweep::{SweepScene, Sweeper};
pub(crate) use tile_events::TileEvents;
#[cfg(feature = "serde")]
pub(crate) use tile_events::visits::TileOverlap;
pub use tile_events::{TileEvent, TileEventKind};
