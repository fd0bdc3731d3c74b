//! Spatial queries on a world: overlaps, ray and shape casts, and nearest neighbors.
//!
//! Each query takes candidates from the bodies' bounding volume hierarchies (BVHs), the step's grid or a
//! scan, and then runs an exact test on them. Overlaps and casts search the tile layers too.

mod along;
mod batch;
mod cast;
mod filter;
mod lists;
mod near;
mod nearest;
mod nearest_in_cells;
mod overlap;
mod queries;
mod results;
mod tiles;
mod turning;

pub(crate) use batch::Workspaces;
pub(crate) use cast::Caster;
pub(crate) use filter::Filter;
pub use filter::QueryFilter;
pub use lists::{MatchLists, Overlaps};
pub(crate) use nearest::NearestLimits;
pub(crate) use queries::Queries;
pub use results::{Hit, Matches, NearBodies, NearBody, Target};
