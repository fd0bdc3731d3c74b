//! The component that gives an entity a shape.

use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_transform::components::Transform;
use hitgrid::{Error, Shape};

use crate::bodies;
use crate::placement::pose_of;

/// An entity's shape. It follows the entity's [`Transform`] and those of its ancestors, with their scale.
///
/// Any [`hitgrid::Shape`] converts to one, such as a compound or a pixel mask. A bad value, such as a
/// negative radius, is logged when the entity is next synced.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
#[component(on_despawn = bodies::on_despawn, on_remove = bodies::on_remove)]
pub struct Collider(Shape);

impl Collider {
    /// A circle around the origin.
    pub const fn circle(radius: f32) -> Self {
        Self(Shape::circle(radius))
    }

    /// A box centered on the origin.
    pub fn rectangle(width: f32, height: f32) -> Self {
        Self(Shape::rectangle([width, height]))
    }

    /// An upright capsule centered on the origin. The `length` leaves out the round ends.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Self(Shape::capsule([0.0, -length / 2.0], [0.0, length / 2.0], radius))
    }

    /// A segment, which blocks from both sides.
    pub fn segment(a: Vec2, b: Vec2) -> Self {
        Self(Shape::segment(a.to_array(), b.to_array()))
    }

    /// The smallest convex polygon around some points.
    ///
    /// # Errors
    /// As for [`Shape::convex_hull`].
    pub fn convex_hull(points: impl IntoIterator<Item = Vec2>) -> Result<Self, Error> {
        Shape::convex_hull(points.into_iter().map(<[f32; 2]>::from)).map(Self)
    }

    /// The area inside an outline, which may be concave.
    ///
    /// # Errors
    /// As for [`Shape::polygon`].
    pub fn polygon(outline: impl IntoIterator<Item = Vec2>) -> Result<Self, Error> {
        Shape::polygon(outline.into_iter().map(<[f32; 2]>::from)).map(Self)
    }

    /// The segments from each point to the next. It is hollow even when closed.
    ///
    /// # Errors
    /// As for [`Shape::polyline`].
    pub fn polyline(points: impl IntoIterator<Item = Vec2>) -> Result<Self, Error> {
        Shape::polyline(points.into_iter().map(<[f32; 2]>::from)).map(Self)
    }

    /// One solid made of colliders, each with its position and its rotation in radians. With one part, this
    /// offsets a shape from its entity's origin.
    ///
    /// # Errors
    /// As for [`Shape::compound`].
    pub fn compound(parts: impl IntoIterator<Item = (Vec2, f32, Self)>) -> Result<Self, Error> {
        let posed = parts
            .into_iter()
            .map(|(position, rotation, part)| (part.0, pose_of(position, rotation)));
        Shape::compound(posed).map(Self)
    }

    /// The shape, before any scale.
    pub fn shape(&self) -> &Shape {
        &self.0
    }
}

impl From<Shape> for Collider {
    fn from(shape: Shape) -> Self {
        Self(shape)
    }
}
