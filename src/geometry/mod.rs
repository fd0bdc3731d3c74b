//! Vectors, boxes, shapes and exact tests on single shapes.
//!
//! Every shape is made of convex parts, and each part is a core (a point, a segment, a box or a
//! polygon) grown by a radius. `placed` has the public tests. `convex_contact` chooses the test for
//! two parts, which in general is the separating axis test in `sat`. `solid` extends those tests to
//! compounds and masks, and `cast` has ray casts and shape casts.

mod aabb;
pub(crate) mod basic_overlap;
mod bounds;
pub(crate) mod box_contact;
pub(crate) mod cast;
mod compound;
mod convex;
mod convex_contact;
mod daabb;
pub(crate) mod mask;
mod mask_contact;
mod mask_shape;
mod outline;
mod part_search;
mod parts;
mod placed;
mod polygon;
mod pose;
pub(crate) mod quick_contact;
mod ray;
pub(crate) mod real;
mod results;
mod rotation;
mod sat;
#[cfg(feature = "serde")]
pub(crate) mod saved;
mod seams;
mod shape;
mod side;
mod solid;
pub(crate) mod static_bvh;
mod transformed;
mod vec2;

pub(crate) use crate::fault::{Fault, MAX_COORDINATE};
pub(crate) use crate::fault::{check_coordinate, check_length, check_positive};
pub use aabb::Aabb;
pub(crate) use bounds::sum_up;
pub(crate) use cast::RigidMotion;
pub(crate) use convex::{Convex, box_corners, turn_box};
pub(crate) use convex_contact::leaving_disc;
pub(crate) use daabb::DAabb;
pub use mask::PixelMask;
pub use placed::PlacedShape;
pub use pose::Pose;
pub use ray::Ray;
pub(crate) use real::DVec2;
pub use results::{Manifold, Proximity, ShapeHit};
pub use rotation::Rotation;
pub(crate) use shape::ShapeKind;
pub use shape::{Shape, ShapeView};
pub use side::{Side, Sides};
pub use vec2::Vec2;
