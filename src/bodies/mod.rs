//! A world's bodies and tile layers, as they are stored.
//!
//! Bodies live in structure-of-arrays columns (`set`, `store`) behind generational handles
//! (`slots`). Each set builds a bounding volume hierarchy when a search first asks for it (`lookup`).
//! The store also notes which bodies changed since the last update, and a step's searches share one grid of
//! the unfixed ones.

mod arrivals;
mod body;
mod bounds;
mod cell_grid;
mod cells;
mod changes;
mod lookup;
mod pair_table;
mod path_log;
mod positions;
mod query_counter;
mod ranked;
mod reader;
mod set;
mod slots;
mod store;
mod tile_layers;
mod version;
mod view;

pub(crate) use arrivals::{LastMove, Tick};
pub use body::Body;
#[cfg(feature = "serde")]
pub(crate) use body::BodyProperties;
pub(crate) use body::Flags;
pub(crate) use bounds::{LocalBounds, grown};
pub(crate) use cell_grid::{CellGrid, Discs};
pub(crate) use cells::{BodyCells, CellGroups, bounding_disc};
pub(crate) use changes::most_searched_alone;
pub(crate) use lookup::Lookup;
pub(crate) use pair_table::{Buckets, PairTable, SlotPair};
pub(crate) use path_log::Mark;
pub(crate) use positions::for_each_axis;
pub(crate) use ranked::RankedSlots;
pub(crate) use reader::BodyReader;
pub(crate) use set::BodySet;
pub(crate) use slots::{BodyId, FIXED, MAX_WORLD_BODIES, NO_BODY};
#[cfg(feature = "serde")]
pub(crate) use slots::{HandleSlot, SlotMap};
pub(crate) use store::{Arrival, BodyStore};
pub(crate) use tile_layers::{TileLayers, WorldTileLayer};
pub(crate) use view::FETCHED_TOGETHER;
pub use view::{BodyMut, BodyRef};
