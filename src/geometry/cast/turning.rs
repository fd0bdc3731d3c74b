//! Time of impact for shapes that rotate as they move, by conservative advancement.
//!
//! No closed form exists, so time advances in steps within which a separating axis is known to
//! hold. Each corner's motion is bounded to second order, so a shape that slides or rolls along
//! another still makes progress. The usual bound, on speed alone, would stall there.

use std::f64::consts::TAU;

use crate::geometry::{Aabb, Convex, DVec2, PlacedShape, Rotation, ShapeHit, Sides, Vec2};

/// Overlaps shallower than this fraction of the turning radius are ignored. The error of an `f32`
/// rotation is a tenth of it.
const TOLERANCE: f64 = 1e-6;
/// The tolerance for the rounding of `f64` positions, as a fraction of their magnitude.
const POSITION_TOLERANCE: f64 = 1e-14;
/// After this many steps, the cast reports a hit. Grazing all through half a turn takes about
/// 3,000.
const MAX_STEPS: usize = 50_000;
/// The angle, in radians, between the samples that bound a rotating shape. Their union is grown by
/// the sagitta of the arc between two samples.
const BOUNDS_STEP: f64 = 0.25;

/// A constant linear velocity and a constant angular velocity about the shape's origin, from time 0
/// to time 1.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RigidMotion {
    pub motion: DVec2,
    /// In radians.
    pub angle: f64,
}

impl Rotation {
    /// The shorter turn to another rotation, in radians. Half a turn is positive.
    pub(crate) fn angle_to(self, end: Self) -> f64 {
        let (from, to) = (DVec2::from(self), DVec2::from(end));
        libm::atan2(from.cross(to) + 0.0, from.dot(to))
    }

    #[must_use]
    pub(crate) fn turned_by(self, angle: f64) -> Self {
        if angle == 0.0 {
            return self;
        }
        let (sin, cos) = libm::sincos(angle);
        let axis = DVec2::from(self).turned(DVec2::new(cos, sin));
        let axis = axis * (1.0 / axis.length());
        Self { cos: axis.x as f32 + 0.0, sin: axis.y as f32 + 0.0 }
    }
}

impl PlacedShape<'_> {
    /// A box, relative to the shape's position, that contains the shape throughout a rotation.
    pub(crate) fn reach_while_turning(self, angle: f64) -> Aabb {
        let angle = angle.clamp(-TAU, TAU);
        let steps = libm::ceil(angle.abs() / BOUNDS_STEP);
        let at =
            |step: f64| self.shape.turned_bounds(self.rotation.turned_by(angle * step / steps));
        let start = self.shape.turned_bounds(self.rotation);
        let Aabb { min, max } = (1..=steps as u32).map(f64::from).map(at).fold(start, Aabb::union);
        let radius = DVec2::from(min).extent().max(DVec2::from(max).extent()) * 1.5;
        let step = angle.abs().min(BOUNDS_STEP);
        let sagitta = (radius * (step * step / 8.0 + TOLERANCE)) as f32;
        Aabb::new(min - Vec2::new(sagitta, sagitta), max + Vec2::new(sagitta, sagitta))
    }

    /// As [`Self::cast_on_sides`], for shapes that may turn.
    pub(crate) fn cast_turning(
        self,
        travel: RigidMotion,
        target: PlacedShape,
        target_travel: RigidMotion,
        sides: Sides,
    ) -> Option<ShapeHit> {
        let (travel, target_travel) =
            (self.effective_motion(travel), target.effective_motion(target_travel));
        if travel.angle == 0.0 && target_travel.angle == 0.0 {
            return self.cast_on_sides(travel.motion, target, target_travel.motion, sides);
        }
        if let Some(inside) = self.cast_unchecked(Vec2::ZERO, target) {
            return (sides == Sides::ALL).then_some(inside);
        }
        let mut first = None::<ShapeHit>;
        let region = self.swept_bounds(travel, target_travel);
        self.for_each_part_within(travel, target.swept_bounds(target_travel, travel), |_, part| {
            target.for_each_part_within(target_travel, region, |index, target_part| {
                let hit = part.cast_turning(travel, &target_part, target_travel);
                let hit = hit.map(|hit| ShapeHit { part: index as usize, ..hit });
                first = first.into_iter().chain(hit).min_by(ShapeHit::order);
            });
        });
        // A slanted face belongs to both sides that it leans toward.
        first.filter(|hit| sides.iter().any(|side| side.normal().dot(hit.normal) > 0.0))
    }

    /// Drops the rotation of a circle centered on its origin, since it has no effect.
    fn effective_motion(self, travel: RigidMotion) -> RigidMotion {
        if self.shape.as_circle().is_some() { RigidMotion { angle: 0.0, ..travel } } else { travel }
    }

    /// The bounds of the shape over its whole motion, in a frame that translates with `viewer`.
    fn swept_bounds(self, travel: RigidMotion, viewer: RigidMotion) -> Aabb {
        let reach = self.reach_while_turning(travel.angle);
        let at = |position| Convex::aabb(reach).moved(position).bounds();
        at(self.position).union(at(self.position + travel.motion - viewer.motion))
    }

    /// Visits at least the parts that can come into a region that moves along with the shape.
    fn for_each_part_within(
        self,
        travel: RigidMotion,
        region: Aabb,
        visit: impl FnMut(u32, Convex),
    ) {
        if travel.angle == 0.0 {
            self.for_each_part_near(region, visit);
        } else {
            self.for_each_part(visit);
        }
    }
}

impl ShapeHit {
    /// Earliest first. The rest only makes ties independent of the order of a search.
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        let key = |hit: &Self| (hit.t, hit.part, [hit.point, hit.normal].map(<[f32; 2]>::from));
        key(self).partial_cmp(&key(other)).unwrap_or(std::cmp::Ordering::Equal)
    }
}

/// A convex part at one moment of its motion.
#[derive(Clone, Copy)]
struct PartInMotion<'a> {
    part: Convex<'a>,
    travel: RigidMotion,
}

impl Convex<'_> {
    /// Where two parts that do not overlap at the start first meet.
    fn cast_turning(
        &self,
        travel: RigidMotion,
        target: &Convex,
        target_travel: RigidMotion,
    ) -> Option<ShapeHit> {
        let (mut a, b) = (
            PartInMotion { part: *self, travel },
            PartInMotion { part: *target, travel: target_travel },
        );
        let scale = self.position.extent() + target.position.extent() + travel.motion.extent();
        let tolerance = a.tolerance() + b.tolerance() + scale * POSITION_TOLERANCE;
        if self.is_thin() && target.is_thin() {
            // A point never overlaps a segment, so give it some thickness to detect a crossing.
            a.part.radius = (3.0 * tolerance) as f32;
            if a.part.gap(target, 0.0).width < -tolerance {
                return None;
            }
        }
        let top_speed = (travel.motion - target_travel.motion).length()
            + travel.angle.abs() * a.turning_radius()
            + target_travel.angle.abs() * b.turning_radius();

        let (mut before, mut t) = (0.0, 0.0);
        for steps in 1.. {
            let (a, b) = (a.at(t), b.at(t));
            let gap = a.part.gap(&b.part, 0.0);
            if gap.width < -tolerance || steps == MAX_STEPS {
                // Going back by twice the overlap leaves the shapes just apart.
                let closing = (a.velocity(gap.middle) - b.velocity(gap.middle)).dot(gap.normal);
                let touch = if closing > 0.0 { t + 2.0 * gap.width / closing } else { before };
                return Some(ShapeHit {
                    t: touch.clamp(before, t) as f32,
                    point: gap.middle.rounded(),
                    normal: Vec2::ZERO - gap.normal.rounded(),
                    started_inside: false,
                    part: 0,
                });
            }
            let allowed = 2.0 * tolerance;
            let step = ((gap.width + allowed) / top_speed)
                .max(a.time_apart(&b, gap.normal, allowed))
                .max(b.time_apart(&a, -gap.normal, allowed));
            if t == 1.0 {
                break;
            }
            (before, t) = (t, (t + step).min(1.0));
        }
        None
    }
}

impl PartInMotion<'_> {
    fn at(self, t: f64) -> Self {
        let rotation = self.part.rotation.turned_by(self.travel.angle * t);
        Self { part: Convex { rotation, ..self.part.moved(self.travel.motion * t) }, ..self }
    }

    /// Folds over the corners, each measured from the position.
    fn fold_corners(&self, start: f64, fold: impl Fn(f64, DVec2) -> f64) -> f64 {
        let turned = |&corner: &Vec2| DVec2::from(corner).turned(self.part.rotation.into());
        self.part.core.with_points(|corners| corners.iter().map(turned).fold(start, fold))
    }

    fn turning_radius(&self) -> f64 {
        self.fold_corners(0.0, |radius, corner| radius.max(corner.length()))
    }

    fn tolerance(&self) -> f64 {
        let size = self.turning_radius() + f64::from(self.part.radius);
        if self.travel.angle == 0.0 { 0.0 } else { size * TOLERANCE }
    }

    fn velocity(&self, point: DVec2) -> DVec2 {
        let arm = point - self.part.position;
        self.travel.motion + DVec2::new(-arm.y, arm.x) * self.travel.angle
    }

    /// A lower bound on the time for which `other` stays separated from this part, apart from the
    /// `allowed` overlap, along an axis that rotates with this part.
    fn time_apart(&self, other: &Self, axis: DVec2, allowed: f64) -> f64 {
        let support = self.fold_corners(f64::NEG_INFINITY, |far, corner| far.max(axis.dot(corner)));
        let edge = support + f64::from(self.part.radius) + f64::from(other.part.radius) - allowed;
        let offset = other.part.position - self.part.position;
        let motion = other.travel.motion - self.travel.motion;
        let (spin, other_spin) = (self.travel.angle, other.travel.angle - self.travel.angle);
        let speed_of_origin = axis.dot(motion) + spin * axis.cross(offset);
        let acceleration_of_origin =
            spin * spin * (offset.length() + motion.length()) + 2.0 * spin.abs() * motion.length();
        other.fold_corners(f64::INFINITY, |time, corner| {
            let distance = (axis.dot(offset + corner) - edge).max(0.0);
            let speed = speed_of_origin - other_spin * axis.cross(corner);
            let acceleration = acceleration_of_origin + other_spin * other_spin * corner.length();
            // The first root of distance + speed * t - acceleration * t² / 2, in its stable form.
            let root = (speed * speed + 2.0 * acceleration * distance).sqrt();
            time.min(match (distance > 0.0, speed > 0.0) {
                (false, _) => 0.0,
                (true, true) => (speed + root) / acceleration,
                (true, false) => 2.0 * distance / (root - speed),
            })
        })
    }
}
