//! Resolving overlaps among many bodies at once, by Jacobi iteration on their positions.
//!
//! Each round finds every overlap first and then moves every body, so no body has the advantage of
//! going first. A task owns a range of rows, and combines their overlaps with order-independent
//! operations, so the contacts need no sorting.
//!
//! In this module, a wall is a tile or a fixed body.

mod extremes;
mod half_planes;
mod nearby;
mod occupancy;
mod overlaps;
mod push;
mod push_sum;
mod separator;
mod shares;
mod stage;
mod walk;
mod walls;

pub use push::Separation;
pub(crate) use separator::Separator;
pub(crate) use stage::Stage;
