//! What holds a character up, judged from the surfaces that it touches.
//!
//! The verdict depends on its position alone, so the next step begins with the one that this step
//! ended with, and a character that stays where it is cannot flicker.

use super::respond::deflected;
use super::scene::Blockers;
use super::step::Step;
use super::sweep::float_gap;
use crate::geometry::cast::{ContactFeature, Face, MovingShape, Obstacles, Slope};
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2, Vec2};
use crate::world::Target;

/// A round character rests on the corners of a rough surface's bumps, whose normals scatter about
/// the slope's. They count down to this share of the upward part that ground must have.
const ROUGH_NORMAL_SHARE: f64 = 0.5;
/// The most surfaces that are followed downhill, to see what they lead to.
const MAX_SURFACES: usize = 4;
/// However gentle ground must be, a step levels off within this many times its greatest height.
const MAX_STEP_DEPTH: f64 = 4.0;

/// A face that a character can stand on.
#[derive(Clone, Copy)]
pub(super) struct Ground {
    pub face: Face<Target>,
    /// The face's, or the smoothed one of a rough surface.
    pub normal: DVec2,
}

impl From<Face<Target>> for Ground {
    fn from(face: Face<Target>) -> Self {
        Self { face, normal: face.normal }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Support {
    Ground(Ground),
    /// It slides down this face.
    Steep(Face<Target>),
    /// It slips off a bump of a steep, rough surface. The face's normal is level, and downhill.
    Slippery(Face<Target>),
    Air,
}

impl Step<'_, '_> {
    #[inline]
    pub fn is_gentle(&self, normal: DVec2) -> bool {
        normal.dot(self.up) >= self.least_upward
    }

    /// Whether a face is ground whatever else is around it.
    #[inline]
    pub fn is_plain_ground(&self, face: &Face<Target>) -> bool {
        face.roughness == 0.0 && self.is_gentle(face.normal)
    }

    /// The unit vector down a face.
    pub fn downhill(&self, normal: DVec2) -> DVec2 {
        let way = deflected(-self.up, normal, 0.0);
        way / way.length()
    }

    /// What holds the character up at a position. It stands if a surface that it touches is ground,
    /// or if those that it touches leave it no way down, as in a notch.
    pub fn support(&mut self, at: Vec2) -> Support {
        let (mut way, mut support) = (-self.up, Support::Air);
        for _ in 0..MAX_SURFACES {
            let Some(face) = self.sweep.touching(at, way) else { break };
            support = match (self.judge(at, face), support) {
                (ground @ Support::Ground(_), _) => return ground,
                (_, Support::Steep(last))
                    if face.normal.dot(self.across) * last.normal.dot(self.across) <= 0.0 =>
                {
                    return Support::Ground(last.into());
                }
                (steep @ Support::Steep(_), _) => steep,
                (slippery, _) => return slippery,
            };
            way = self.downhill(face.normal);
        }
        support
    }

    /// What one face would do, if the character touched no other.
    fn judge(&mut self, at: Vec2, face: Face<Target>) -> Support {
        let upward = face.normal.dot(self.up);
        if self.is_plain_ground(&face) {
            return Support::Ground(face.into());
        }
        if upward <= 0.0 {
            return Support::Steep(face);
        }
        if face.roughness > 0.0 {
            let reach = Slope::reach(face.roughness, self.steepest);
            self.sweep.expect(DAabb::at(at.into()).grown(reach), face.roughness.into());
            let here = self.sweep.figure.resting_at(at.into());
            let slope = Slope::measure(self.sweep, &here, self.up, face.roughness, self.steepest);
            match (slope, upward >= self.least_upward * ROUGH_NORMAL_SHARE) {
                (Slope::Gentle(normal), true) => return Support::Ground(Ground { face, normal }),
                (Slope::Steep(normal), true) => return Support::Slippery(Face { normal, ..face }),
                (Slope::Steep(_), false) => return Support::Steep(face),
                (Slope::Gentle(_), false) => {}
            }
        }
        // A round character stands on the edge of a ledge as a box would, if that is near its feet.
        let feet = self.feet_at(at);
        let is_on_edge = face.spot == ContactFeature::Arc
            && face.point.dot(self.up) > feet + self.sweep.float_gap();
        let is_step = self.is_step(&face, is_on_edge.then_some(feet));
        if is_step { Support::Ground(face.into()) } else { Support::Steep(face) }
    }

    /// Whether a face is touched on a step: a rise that levels off within the step height of its
    /// own foot, or of the given height of the character's feet.
    ///
    /// This is asked of the terrain, with a point, so the answer is the same for every shape.
    pub fn is_step(&self, face: &Face<Target>, feet: Option<f64>) -> bool {
        if self.step_height == 0.0 {
            return false;
        }
        let probe = Probe { step: self, gap: float_gap(&self.sweep.figure, face.point) };
        let (start, height) = (face.point + face.normal * probe.gap, face.point.dot(self.up));
        let foot = probe.foot_below(start);
        let Some(base) = foot.into_iter().chain(feet).reduce(Real::most) else { return false };
        let lift = base + self.step_height + 2.0 * probe.gap - start.dot(self.up);
        if lift < 0.0 || probe.cast(start, self.up * lift).is_some() {
            return false;
        }
        let depth = self.step_height * self.steepest.recip().least(MAX_STEP_DEPTH);
        let inward = self.across * -face.normal.dot(self.across).signum();
        match probe.cast(start + self.up * lift, inward * (depth + 2.0 * probe.gap)) {
            Some(next) if !self.is_gentle(next.normal) => {
                // That may be the next of a flight of stairs, whose foot is the top of this step.
                let least = (height - 2.0 * probe.gap).most(base + 2.0 * probe.gap);
                probe
                    .foot_below(next.point + next.normal * probe.gap)
                    .is_some_and(|top| top >= least)
            }
            _ => true,
        }
    }
}

/// A point that feels its way over the terrain, a gap's width above it.
struct Probe<'p, 's, 'a> {
    step: &'p Step<'s, 'a>,
    gap: f64,
}

impl Probe<'_, '_, '_> {
    fn cast(&self, from: DVec2, by: DVec2) -> Option<Face<Target>> {
        let figure = MovingShape::point();
        let path = figure.path(from, by, 1.0);
        let impact = Blockers { scene: &self.step.sweep.scene, figure }.first_impact(&path)?;
        Some(*impact.sliding_face(&path))
    }

    /// The height at which the point comes to rest, if that is within the step height below it.
    fn foot_below(&self, mut from: DVec2) -> Option<f64> {
        let Step { up, across, step_height, .. } = *self.step;
        let (lowest, mut way) = (from.dot(up) - step_height - 4.0 * self.gap, -up);
        for _ in 0..MAX_SURFACES {
            let face = self.cast(from, way * ((lowest - from.dot(up)) / way.dot(up)))?;
            if self.step.is_gentle(face.normal) || face.normal.dot(across) * way.dot(across) < 0.0 {
                return Some(face.point.dot(up));
            }
            (from, way) = (face.point + face.normal * self.gap, self.step.downhill(face.normal));
        }
        None
    }
}
