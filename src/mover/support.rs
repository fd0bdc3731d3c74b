//! What a character stands on.

use crate::geometry::DVec2;
use crate::geometry::cast::Face;
use crate::query::Target;

/// A face that a character can stand on.
#[derive(Clone, Copy)]
pub(super) struct Ground {
    pub face: Face<Target>,
    /// The face's normal, or the smoothed normal of a rough surface.
    pub normal: DVec2,
}

impl From<Face<Target>> for Ground {
    fn from(face: Face<Target>) -> Self {
        Self { face, normal: face.normal }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Support {
    Ground(Ground),
    /// The character slides down this face.
    Steep(Face<Target>),
    /// The character slips off a bump of a steep, rough surface. The face's normal is horizontal
    /// and points downhill.
    Slippery(Face<Target>),
    Air,
}
