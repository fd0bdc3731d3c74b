//! Ray casts and shape casts: the time of impact of a moving shape with solids, in `f64`. Rays,
//! fast bodies, tile layers and the mover all use this code.
//!
//! It works in configuration space. Each pair of convex parts gives a Minkowski difference, against
//! which the moving shape is a point, so every cast that does not rotate is a ray cast. Bodies,
//! tiles and masks all supply convex parts. Shapes that rotate use conservative advancement, in
//! `turning`.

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
