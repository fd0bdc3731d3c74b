//! Moving many bodies at once, and pushing them apart.
//!
//! Both are Jacobi iterations: each body finds its own `neighbors` where everyone stood before the
//! round, and works out its own move. So no body has the advantage of going first, and the work is
//! shared among threads with nothing to merge. Bodies are taken in the order of the step's grid
//! (`flock`), in which neighbors lie close in memory.
//!
//! In this module, a wall is a tile or a fixed body.

mod candidates;
mod flock;
mod half_planes;
mod nearby;
mod neighbors;
mod obstacles;
mod occupancy;
mod quick;
mod rounds;
mod separate;
mod steering;
mod walk;
mod walls;

pub use separate::Separation;
pub(crate) use steering::Softness;

use self::rounds::Rounds;
use self::separate::Separator;
use self::walk::Walker;
use crate::geometry::Vec2;

/// The memory for both calls.
#[derive(Default)]
pub(crate) struct CrowdBuffers {
    pub rounds: Rounds,
    pub walker: Walker,
    pub separator: Separator,
    /// Where the listed bodies began.
    pub starts: Vec<Vec2>,
}
