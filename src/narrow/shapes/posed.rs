//! A pair of posed shapes, and its contact without vector code.

use crate::geometry::{Manifold, PlacedShape, Pose, Shape};

/// The checked shapes and poses of a pair.
pub(crate) type Posed<'a> = [(&'a Shape, Pose); 2];

/// The scalar reference.
pub(super) fn contact([(a, pose_a), (b, pose_b)]: Posed) -> Option<Manifold> {
    PlacedShape::new(a, pose_a).contact(PlacedShape::new(b, pose_b))
}
