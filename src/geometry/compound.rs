//! Building a compound from posed shapes.

use super::convex::{Convex, Core, turn_box};
use super::polygon::Polygon;
use super::real::DVec2;
use super::shape::ShapeKind;
use super::{Aabb, Fault, PlacedShape, Pose, Shape, Vec2};
use crate::error::Error;
use crate::sort::ShortSort;

impl Shape {
    /// One solid made of shapes, each at a pose or a position. Parts are numbered in the order
    /// given; a compound or a mask among them adds each of its own parts or rectangles.
    ///
    /// # Errors
    /// If a shape or pose is invalid, or there are no parts or more than [`Self::MAX_PARTS`].
    pub fn compound(
        parts: impl IntoIterator<Item = (Shape, impl Into<Pose>)>,
    ) -> Result<Self, Error> {
        let parts = parts.into_iter().map(|(shape, pose)| (shape, pose.into()));
        flatten(parts).map(Self::from_parts).map_err(Error::argument("compound"))
    }
}

/// The convex parts of posed shapes, with the poses worked into their points.
fn flatten(shapes: impl Iterator<Item = (Shape, Pose)>) -> Result<Vec<Shape>, Fault> {
    let too_many = Fault::TooMany("parts", Shape::MAX_PARTS);
    let mut parts = Vec::new();
    for (index, (shape, pose)) in shapes.enumerate() {
        shape.check_at(pose)?;
        let mut outcome = if index < Shape::MAX_PARTS { Ok(()) } else { Err(too_many) };
        PlacedShape::new(&shape, pose).for_each_part(|_, part| {
            if parts.len() == Shape::MAX_PARTS {
                outcome = outcome.and(Err(too_many));
            } else if outcome.is_ok() {
                outcome = with_pose_applied(&part).map(|part| parts.push(part));
            }
        });
        outcome?;
    }
    if parts.is_empty() {
        return Err(Fault::OutOfRange { name: "parts", must_be: "one or more" });
    }
    Ok(parts)
}

/// Bakes a part's pose into its points. Equal points round alike, so parts that shared a corner
/// still share it.
fn with_pose_applied(part: &Convex) -> Result<Shape, Fault> {
    let shift = |point: DVec2| (point + part.position).rounded();
    let place = |point: Vec2| shift(DVec2::from(point).turned(part.rotation.into()));
    let shape = match part.core {
        Core::Point(center) => {
            Shape(ShapeKind::Circle { center: place(center), radius: part.radius })
        }
        Core::Segment([a, b]) => Shape::capsule(place(a), place(b), part.radius),
        Core::Box(edges) if part.rotation.keeps_axes() => {
            let Aabb { min, max } = turn_box(edges, part.rotation);
            Shape::aabb(Aabb::new(shift(min.into()), shift(max.into())))
        }
        Core::Box(_) | Core::Polygon(_) => hull_or_segment(
            part.core.with_points(|points| points.iter().copied().map(place).collect()),
        )?,
    };
    shape.check().map(|()| shape)
}

/// The convex hull of one or more points, which is a segment if they have no area.
pub(super) fn hull_or_segment(mut corners: Vec<Vec2>) -> Result<Shape, Fault> {
    corners.iter().try_for_each(|corner| corner.check())?;
    Ok(Polygon::around(corners.clone()).map(Shape::from_polygon).unwrap_or_else(|_| {
        // A flat box, or a sliver that rounding has flattened.
        corners.sort_short_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        Shape::segment(corners[0], corners[corners.len() - 1])
    }))
}
