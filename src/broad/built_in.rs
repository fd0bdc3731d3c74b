//! The settings of the built-in broad phases.

use std::any::Any;

use super::Strategy;
use crate::error::Error;
use crate::geometry::{Fault, check_positive};

/// Two SIMD blocks of 16 bodies.
pub(super) const DEFAULT_LEAF_SIZE: usize = 32;

/// A uniform grid that stores no empty cells. It is the fastest on nearly all scenes.
///
/// Its cells are fitted to each frame's bodies, unless a size is set. A frame that no single
/// cell size can serve in reasonable time goes to the quadtree.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grid {
    pub(super) cell_size: Option<f32>,
}

/// A quadtree, built anew each frame. It suits scenes with detail at very different scales.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quadtree {
    pub(super) leaf_size: usize,
}

/// An R-tree over batches of nearby bodies, bulk-loaded each frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RTree {
    pub(super) leaf_size: usize,
}

/// Tests every body against every other. It suits a few dozen bodies, and checking the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BruteForce;

impl Grid {
    /// A grid that fits its cells to the bodies.
    pub fn new() -> Self {
        Self::default()
    }

    /// A grid of square cells. They grow in a frame where bodies would fill too many.
    ///
    /// # Errors
    /// If the size is not above zero and within the coordinate limit.
    pub fn with_cell_size(cell_size: f32) -> Result<Self, Error> {
        check_positive("cell_size", cell_size).map_err(Error::argument("grid"))?;
        Ok(Self { cell_size: Some(cell_size) })
    }
}

impl BruteForce {
    /// The brute-force broad phase.
    pub fn new() -> Self {
        Self
    }
}

macro_rules! tree_settings {
    ($($tree:ident),*) => {$(
        impl $tree {
            /// A tree whose leaves hold up to 32 bodies.
            pub fn new() -> Self {
                Self { leaf_size: DEFAULT_LEAF_SIZE }
            }

            /// A tree whose leaves hold up to this many bodies.
            ///
            /// # Errors
            /// If the size is zero.
            pub fn with_leaf_size(leaf_size: usize) -> Result<Self, Error> {
                if leaf_size == 0 {
                    let fault = Fault::OutOfRange { name: "leaf_size", must_be: "above zero" };
                    return Err(Error::argument("tree")(fault));
                }
                Ok(Self { leaf_size })
            }
        }

        impl Default for $tree {
            fn default() -> Self {
                Self::new()
            }
        }
    )*};
}
tree_settings!(Quadtree, RTree);

/// A built-in strategy with its settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Method {
    Auto,
    Grid(Grid),
    Quadtree(Quadtree),
    RTree(RTree),
    BruteForce(BruteForce),
}

impl From<Strategy> for Method {
    fn from(strategy: Strategy) -> Self {
        match strategy {
            Strategy::Auto => Self::Auto,
            Strategy::Grid => Self::Grid(Grid::new()),
            Strategy::Quadtree => Self::Quadtree(Quadtree::new()),
            Strategy::RTree => Self::RTree(RTree::new()),
            Strategy::BruteForce => Self::BruteForce(BruteForce),
        }
    }
}

macro_rules! built_in {
    ($($phase:ident),*) => {
        impl Method {
            /// Recognizes a built-in broad phase, which can feed the narrow phase directly.
            pub fn of(phase: &dyn Any) -> Option<Self> {
                None$(.or(phase.downcast_ref().copied().map(Self::$phase)))*
            }

            pub fn strategy(self) -> Strategy {
                match self {
                    Self::Auto => Strategy::Auto,
                    $(Self::$phase(_) => Strategy::$phase,)*
                }
            }
        }
    };
}
built_in!(Grid, Quadtree, RTree, BruteForce);
