//! Questions about the world as it is now.

mod along;
mod cast;
mod filter;
mod near;
mod overlap;
mod results;
mod tiles;

pub(super) use cast::{Caster, stops_cast};
pub use filter::QueryFilter;
pub use results::{Hit, Matches, NearBodies, NearBody, Target};
