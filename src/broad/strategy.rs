//! The built-in broad phases, by name.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, choice_named};

/// A built-in way of finding candidate pairs. Every strategy gives the same contacts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Strategy {
    /// Picks a strategy and its settings from each frame's bodies.
    #[default]
    Auto,
    /// A uniform [`Grid`](crate::Grid).
    Grid,
    /// A [`Quadtree`](crate::Quadtree).
    Quadtree,
    /// An [`RTree`](crate::RTree).
    RTree,
    /// [`BruteForce`](crate::BruteForce): every body against every other.
    BruteForce,
}

impl Strategy {
    /// Every strategy.
    pub const ALL: &'static [Self] =
        &[Self::Auto, Self::Grid, Self::Quadtree, Self::RTree, Self::BruteForce];

    /// The name that the command line and `FromStr` use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Grid => "grid",
            Self::Quadtree => "quadtree",
            Self::RTree => "rtree",
            Self::BruteForce => "brute",
        }
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Strategy {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        choice_named("strategy", text, Self::ALL, Self::name)
    }
}
