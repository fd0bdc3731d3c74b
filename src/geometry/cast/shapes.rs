//! Casts between two placed shapes.

use super::edges::EdgeBuffer;
use super::minkowski::{MinkowskiDifference, enter_circle};
use super::obstacles::Obstacles;
use super::part::ConvexPart;
use super::path::{GO_ON, Path};
use super::solid::{MovingShape, Solid};
use crate::geometry::basic_overlap::{self, Disc};
use crate::geometry::real::Real;
use crate::geometry::{Convex, DVec2, PlacedShape, Ray, ShapeHit, Sides, Vec2};

impl PlacedShape<'_> {
    /// Where a ray first meets this shape, if only some of its sides are solid.
    #[inline]
    pub(crate) fn cast_ray_on_sides(self, ray: Ray, sides: Sides) -> Option<ShapeHit> {
        let (origin, direction) = (DVec2::from(ray.origin()), DVec2::from(ray.direction()));
        let hit = PlacedShape::point(origin).cast_by(direction, ray.max_t(), self, sides)?;
        Some(hit.rounded(origin + direction * hit.t))
    }

    /// Where this shape first meets a target while both move, if only some of the target's sides
    /// are solid. Such a target is not hit from inside, unless neither moves.
    #[inline]
    pub(crate) fn cast_on_sides(
        self,
        motion: impl Into<DVec2>,
        target: PlacedShape,
        target_motion: impl Into<DVec2>,
        sides: Sides,
    ) -> Option<ShapeHit> {
        let target_motion = target_motion.into();
        let hit = self.cast_by(motion.into() - target_motion, 1.0, target, sides)?;
        Some(hit.rounded(hit.point + target_motion * hit.t))
    }

    #[inline(always)]
    fn cast_by(
        self,
        by: DVec2,
        max_t: f32,
        target: PlacedShape,
        sides: Sides,
    ) -> Option<UnroundedHit> {
        match (self.as_disc(), target.as_disc()) {
            (Some(own), Some(other)) if sides == Sides::ALL || by == DVec2::ZERO => {
                own.cast_by(by, max_t, other)
            }
            _ => {
                let max_t = time_limit(by, max_t);
                self.cast_parts(by, max_t, target, sides).filter(|hit| hit.is_within(max_t))
            }
        }
    }

    #[inline(always)]
    fn as_disc(self) -> Option<Disc> {
        let (radius, center) = (self.shape.as_circle()?, self.position.narrowed());
        (DVec2::from(center) == self.position).then_some(Disc { center, radius })
    }

    #[inline(never)]
    fn cast_parts(
        self,
        by: DVec2,
        max_t: f32,
        target: PlacedShape,
        sides: Sides,
    ) -> Option<UnroundedHit> {
        if (sides == Sides::ALL || max_t == 0.0)
            && let Some(contact) = target.contact(self)
        {
            let [first, last] = [contact.points()[0], contact.points()[contact.points().len() - 1]];
            let point = (DVec2::from(first) + last.into()) * 0.5;
            return Some(UnroundedHit::inside(contact.normal, point, contact.part_a()));
        }
        if max_t == 0.0 {
            return None;
        }
        // Put the target at the origin, so that no precision is lost far from the world's origin.
        let (mover, limit) =
            (MovingShape::new(self), f64::from(max_t) * (1.0 + f64::from(f32::EPSILON)));
        let path = mover.path(self.position - target.position, by, limit);
        let solid = Solid::placed(PlacedShape { position: DVec2::ZERO, ..target }, sides);
        let impact = solid.met_by(&mover).first_impact(&path)?;
        let face = impact.face(&path);
        let (point, normal) = (face.point + target.position, face.normal.rounded());
        Some(UnroundedHit {
            t: impact.t,
            point,
            normal,
            started_inside: false,
            part: face.part as usize,
        })
    }
}

/// Fast paths for circles with no one-way sides. They need no `Shape` and no search for parts.
impl Disc {
    /// As [`PlacedShape::cast_ray_on_sides`].
    #[inline(always)]
    pub fn cast_ray(self, ray: Ray) -> Option<ShapeHit> {
        let (point, direction) =
            (Self { center: ray.origin(), radius: 0.0 }, ray.direction().into());
        let hit = point.cast_by(direction, ray.max_t(), self)?;
        Some(hit.rounded(DVec2::from(ray.origin()) + direction * hit.t))
    }

    /// As [`PlacedShape::cast_on_sides`].
    #[inline(always)]
    pub fn cast(self, motion: Vec2, target: Self, target_motion: Vec2) -> Option<ShapeHit> {
        let target_motion = DVec2::from(target_motion);
        let hit = self.cast_by(DVec2::from(motion) - target_motion, 1.0, target)?;
        Some(hit.rounded(hit.point + target_motion * hit.t))
    }

    #[inline(always)]
    fn cast_by(self, by: DVec2, max_t: f32, target: Self) -> Option<UnroundedHit> {
        cast_discs(self, by, target).filter(|hit| hit.is_within(time_limit(by, max_t)))
    }
}

/// A cast with no motion is a test for overlap.
#[inline(always)]
fn time_limit(by: DVec2, max_t: f32) -> f32 {
    if by == DVec2::ZERO { 0.0 } else { max_t.least(f32::MAX) }
}

#[inline(always)]
fn cast_discs(own: Disc, by: DVec2, other: Disc) -> Option<UnroundedHit> {
    let (center, radius) = (DVec2::from(other.center), f64::from(other.radius));
    if let Some(overlap) = basic_overlap::discs(other, own) {
        let point =
            center + DVec2::from(overlap.normal) * (radius - f64::from(overlap.depth) * 0.5);
        return Some(UnroundedHit::inside(overlap.normal, point, 0));
    }
    let path = Path::new(DVec2::from(own.center) - center, by, GO_ON, own.radius.into());
    let entry = enter_circle(DVec2::ZERO, radius + f64::from(own.radius), &path)?;
    let (point, normal) = (center + entry.normals[0] * radius, entry.normals[0].rounded());
    Some(UnroundedHit { t: entry.t, point, normal, started_inside: false, part: 0 })
}

/// A [`ShapeHit`] before rounding.
#[derive(Clone, Copy)]
struct UnroundedHit {
    t: f64,
    point: DVec2,
    normal: Vec2,
    started_inside: bool,
    part: usize,
}

impl UnroundedHit {
    /// A time that rounds to `max_t` counts, so a cast cut short at a reported hit finds it again.
    #[inline(always)]
    fn is_within(&self, max_t: f32) -> bool {
        self.started_inside || max_t > 0.0 && self.t as f32 <= max_t
    }

    #[inline]
    fn inside(normal: Vec2, point: DVec2, part: usize) -> Self {
        Self { t: 0.0, point, normal: normal + Vec2::ZERO, started_inside: true, part }
    }

    #[inline]
    fn rounded(self, point: DVec2) -> ShapeHit {
        let Self { t, normal, started_inside, part, .. } = self;
        ShapeHit { t: t as f32 + 0.0, point: point.rounded(), normal, started_inside, part }
    }
}

impl Convex<'_> {
    /// How far this part must move along a unit vector to be past another. It is found by casting
    /// back from far away.
    pub(in crate::geometry) fn exit_distance(&self, direction: DVec2, other: &Convex) -> f64 {
        let offset = self.position - other.position;
        let far = 2.0 * (self.size() + other.size() + offset.extent());
        let [own, target] = [self, other].map(|part| ConvexPart::new(&part.moved(-part.position)));
        let path = Path::new(offset + direction * far, -direction, GO_ON, far);
        let mut buffer = EdgeBuffer::new();
        let difference = MinkowskiDifference::new(&own, &target, &mut buffer);
        let entry = difference.entry(&path).or_else(|| Some(difference.graze(&path)?.entry));
        entry.map_or(0.0, |entry| far - entry.t)
    }
}
