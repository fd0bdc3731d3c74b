//! The tests on shapes that need no world.

use super::real::{DVec2, Real};
use super::{Aabb, Manifold, Pose, Proximity, Ray, Rotation, Shape, ShapeHit, Sides, Vec2};
use crate::error::Error;

/// A shape at a pose, both of them checked. [`Shape::at`] makes one.
///
/// ```
/// use hitgrid::{Aabb, Shape, Vec2};
///
/// let player = Shape::rectangle([2.0, 2.0]);
/// let wall = Shape::aabb(Aabb::new([5.0, -9.0], [6.0, 9.0]));
/// let (player, wall) = (player.at([0.0, 0.0])?, wall.at([0.0, 0.0])?);
/// assert_eq!(player.distance(wall).distance, 4.0);
/// let hit = player.cast([8.0, 0.0], wall)?.unwrap();
/// assert_eq!((hit.t, hit.normal), (0.5, Vec2::new(-1.0, 0.0)));
/// # Ok::<(), hitgrid::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct PlacedShape<'a> {
    pub(crate) shape: &'a Shape,
    pub(crate) position: DVec2,
    pub(crate) rotation: Rotation,
}

impl Shape {
    /// This shape at a pose or a position, ready to be tested.
    ///
    /// # Errors
    /// If the shape or the pose has a value that breaks the rules of geometry.
    #[inline]
    pub fn at(&self, pose: impl Into<Pose>) -> Result<PlacedShape<'_>, Error> {
        let pose = pose.into();
        self.check().map_err(Error::argument("shape"))?;
        pose.check().map_err(Error::argument("pose"))?;
        Ok(PlacedShape::new(self, pose))
    }
}

impl<'a> PlacedShape<'a> {
    /// For a shape and a pose that have been checked.
    #[inline]
    pub(crate) fn new(shape: &'a Shape, pose: Pose) -> Self {
        Self { shape, position: pose.position.into(), rotation: pose.rotation }
    }

    #[inline]
    #[must_use]
    pub(crate) fn moved(self, by: DVec2) -> Self {
        Self { position: self.position + by, ..self }
    }

    /// The shape.
    #[inline]
    pub fn shape(self) -> &'a Shape {
        self.shape
    }

    /// The pose.
    #[inline]
    pub fn pose(self) -> Pose {
        Pose::new(self.position.rounded(), self.rotation)
    }

    /// A box around the shape, rounded outward: if shapes overlap, so do their bounds.
    #[inline]
    pub fn bounds(self) -> Aabb {
        self.envelope().bounds()
    }

    /// Whether a point is strictly inside.
    ///
    /// # Errors
    /// If the point is invalid.
    pub fn contains(self, point: impl Into<Vec2>) -> Result<bool, Error> {
        let point = point.into();
        point.check().map_err(Error::argument("point"))?;
        Ok(self.contains_unchecked(point))
    }

    #[inline]
    pub(crate) fn contains_unchecked(self, point: Vec2) -> bool {
        self.overlaps(PlacedShape::point(point.into()))
    }

    /// Whether the shapes overlap. Touching is not overlapping.
    #[inline]
    pub fn overlaps(self, other: PlacedShape) -> bool {
        match (self.as_convex(), other.as_convex()) {
            (Some(a), Some(b)) => a.overlaps(&b),
            _ => self.solids_overlap(other),
        }
    }

    /// How the shapes overlap, if they do. This one is `a`.
    #[inline]
    pub fn contact(self, other: PlacedShape) -> Option<Manifold> {
        match (self.as_convex(), other.as_convex()) {
            (Some(a), Some(b)) => a.contact(&b),
            _ => self.solid_contact(other),
        }
    }

    /// How near the shapes are. This one is `a`. A mask with no solid pixel is infinitely far.
    pub fn distance(self, other: PlacedShape) -> Proximity {
        let gap = self.narrowest_gap(other);
        let distance = gap.width.most(0.0);
        let half = gap.normal * if distance.is_finite() { distance * 0.5 } else { 0.0 };
        Proximity {
            distance: distance as f32,
            point_a: (gap.middle - half).rounded(),
            point_b: (gap.middle + half).rounded(),
        }
    }

    /// The distance to a valid point: zero on the boundary and inside.
    #[inline]
    pub(crate) fn distance_to_point(self, point: Vec2) -> f32 {
        let offset = DVec2::from(point) - self.position;
        let gap = if let Some(radius) = self.shape.as_circle() {
            offset.length() - f64::from(radius)
        } else if let Some(edges) = self.as_convex().and_then(|part| part.as_box()) {
            let (below, above) = (DVec2::from(edges.min) - offset, offset - edges.max.into());
            DVec2::new(below.x.most(above.x).most(0.0), below.y.most(above.y).most(0.0)).length()
        } else {
            self.narrowest_gap(PlacedShape::point(point.into())).width
        };
        gap.most(0.0) as f32
    }

    /// Where a ray first meets this shape.
    ///
    /// # Errors
    /// If the ray is invalid.
    pub fn cast_ray(self, ray: Ray) -> Result<Option<ShapeHit>, Error> {
        ray.check().map_err(Error::argument("ray"))?;
        Ok(self.cast_ray_unchecked(ray))
    }

    #[inline]
    pub(crate) fn cast_ray_unchecked(self, ray: Ray) -> Option<ShapeHit> {
        self.cast_ray_on_sides(ray, Sides::ALL)
    }

    /// Where this shape, moving by `motion` without turning, first meets a target.
    ///
    /// # Errors
    /// If the motion is invalid.
    pub fn cast(
        self,
        motion: impl Into<Vec2>,
        target: PlacedShape,
    ) -> Result<Option<ShapeHit>, Error> {
        let motion = motion.into();
        motion.check().map_err(Error::argument("motion"))?;
        Ok(self.cast_unchecked(motion, target))
    }

    /// As [`Self::cast`], while the target moves too, over the same time.
    ///
    /// # Errors
    /// If a motion is invalid.
    pub fn cast_both(
        self,
        motion: impl Into<Vec2>,
        target: PlacedShape,
        target_motion: impl Into<Vec2>,
    ) -> Result<Option<ShapeHit>, Error> {
        let (motion, target_motion) = (motion.into(), target_motion.into());
        motion.check().map_err(Error::argument("motion"))?;
        target_motion.check().map_err(Error::argument("target motion"))?;
        Ok(self.cast_both_unchecked(motion, target, target_motion))
    }

    #[inline]
    pub(crate) fn cast_unchecked(self, motion: Vec2, target: PlacedShape) -> Option<ShapeHit> {
        self.cast_both_unchecked(motion, target, Vec2::ZERO)
    }

    #[inline]
    pub(crate) fn cast_both_unchecked(
        self,
        motion: Vec2,
        target: PlacedShape,
        target_motion: Vec2,
    ) -> Option<ShapeHit> {
        self.cast_on_sides(motion, target, target_motion, Sides::ALL)
    }

    #[inline]
    pub(crate) fn point(position: DVec2) -> PlacedShape<'static> {
        static POINT: Shape = Shape::point();
        PlacedShape { shape: &POINT, position, rotation: Rotation::IDENTITY }
    }
}
