//! Questions about the world as it is now.

mod along;
mod batch;
mod cast;
mod filter;
mod lists;
mod near;
mod nearest;
mod overlap;
mod results;
mod tiles;
mod turning;

pub(super) use batch::Workspaces;
pub(super) use cast::Caster;
pub use filter::QueryFilter;
pub use lists::{MatchLists, Overlaps};
pub use results::{Hit, Matches, NearBodies, NearBody, Target};
