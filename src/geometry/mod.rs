//! Vectors, boxes, shapes and exact tests on single shapes.

mod aabb;
pub(crate) mod basic_overlap;
mod fault;
pub(crate) mod mask;
mod vec2;

pub use aabb::Aabb;
pub use fault::{Fault, MAX_COORDINATE};
pub(crate) use fault::{check_coordinate, check_length, check_positive};
pub use mask::*;
pub use vec2::Vec2;
