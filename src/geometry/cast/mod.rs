//! The cast: where a moving shape first meets some solids, in `f64`. Rays, shape casts, fast
//! bodies, tile layers and the mover all use it.
//!
//! It works in configuration space. Each pair of convex parts gives a Minkowski difference, against
//! which the mover is a point. Bodies, tiles and masks all present convex parts.

mod collider;
mod edges;
mod impact;
mod minkowski;
mod obstacles;
mod part;
mod path;
mod seams;
mod shapes;
mod smoothing;
mod solid;
mod turning;

pub(crate) use collider::{Collider, ColliderInfo};
pub(crate) use edges::Edge;
pub(crate) use impact::{ContactFeature, Face, Impact};
pub(crate) use minkowski::MinkowskiDifference;
pub(crate) use obstacles::{Obstacles, first_plain_face};
pub(crate) use part::ConvexPart;
pub(crate) use path::{GO_ON, Path, STOP, is_along_axis};
pub(crate) use seams::Grazes;
pub(crate) use smoothing::{Slope, tallest_bump};
pub(crate) use solid::{MovingShape, Solid, SolidShape};
pub(crate) use turning::RigidMotion;
