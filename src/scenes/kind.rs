//! The names of the scenes.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, choice_named};

/// Which [`Scene`](super::Scene) to build.
///
/// Sizes are given for n bodies, with s = √n. Unless a scene says otherwise, its bodies are
/// circles of radius 0.5 in random order, each moving at up to 0.25 a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SceneKind {
    /// Spread over a square of side 2s.
    #[default]
    Uniform,
    /// Spread over a square of side s.
    Dense,
    /// 32 Gaussian clusters with σ = s/14, in a square of side 16s.
    Clustered,
    /// The same clusters in a square of side 100,000.
    Islands,
    /// Radii from 0.25 to 64, mostly small, in a square of side 3s.
    Mixed,
    /// As `Uniform`, but only one body in 20 moves.
    Resting,
    /// Boxes 0.25 thick and 4 to 64 long, along either axis, in a square of side 16s.
    Thin,
    /// As `Uniform`, with one body 900 million away on both axes.
    Far,
    /// On a line of length 2n along x.
    Line,
    /// On a line of length 2n along y.
    Shaft,
    /// As `Uniform`, with eight circles of radius s/4.
    Giants,
    /// As `Uniform`, but every body is somewhere new in every frame.
    Teleport,
    /// Short-lived bullets from 8 guns, tested only against a second set of 16 targets.
    Bullets,
}

impl SceneKind {
    /// Every scene.
    pub const ALL: &[Self] = &[
        Self::Uniform,
        Self::Dense,
        Self::Clustered,
        Self::Islands,
        Self::Mixed,
        Self::Resting,
        Self::Thin,
        Self::Far,
        Self::Line,
        Self::Shaft,
        Self::Giants,
        Self::Teleport,
        Self::Bullets,
    ];

    /// The everyday scenes. The others are shaped to defeat one method or another.
    pub const STANDARD: &[Self] =
        &[Self::Uniform, Self::Dense, Self::Clustered, Self::Islands, Self::Mixed, Self::Resting];

    /// The name that the command line and `FromStr` use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Uniform => "uniform",
            Self::Dense => "dense",
            Self::Clustered => "clustered",
            Self::Islands => "islands",
            Self::Mixed => "mixed",
            Self::Resting => "resting",
            Self::Thin => "thin",
            Self::Far => "far",
            Self::Line => "line",
            Self::Shaft => "shaft",
            Self::Giants => "giants",
            Self::Teleport => "teleport",
            Self::Bullets => "bullets",
        }
    }
}

impl fmt::Display for SceneKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for SceneKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        choice_named("scene", text, Self::ALL, Self::name)
    }
}
