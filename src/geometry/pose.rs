//! Where a shape is.

use super::{Fault, Rotation, Vec2};

/// A turn about a shape's local origin, then a move of that origin to a position.
///
/// A point converts to the pose at that point with no turn.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    /// Where the local origin is.
    pub position: Vec2,
    /// The turn about it.
    pub rotation: Rotation,
}

impl Pose {
    /// At the origin, with no turn.
    pub const IDENTITY: Self = Self { position: Vec2::ZERO, rotation: Rotation::IDENTITY };

    /// The pose with this position and rotation.
    #[inline]
    pub fn new(position: impl Into<Vec2>, rotation: Rotation) -> Self {
        Self { position: position.into(), rotation }
    }

    /// Takes a point from local coordinates to the world's.
    #[inline]
    #[must_use]
    pub fn to_world(self, local: impl Into<Vec2>) -> Vec2 {
        self.rotation.apply(local) + self.position
    }

    /// Takes a point from the world's coordinates to local ones.
    #[inline]
    #[must_use]
    pub fn to_local(self, world: impl Into<Vec2>) -> Vec2 {
        self.rotation.inverse().apply(world.into() - self.position)
    }

    #[inline]
    pub(crate) fn check(self) -> Result<(), Fault> {
        self.position.check()?;
        self.rotation.check()
    }
}

impl<P: Into<Vec2>> From<P> for Pose {
    #[inline]
    fn from(position: P) -> Self {
        Self::new(position, Rotation::IDENTITY)
    }
}
