//! Ground detection: classifying the surfaces that a character touches as ground, steep slope or
//! step.
//!
//! The result depends only on the position, so each step begins with the result that the last one
//! ended with. A character that stays still cannot flicker between ground and air.

use super::respond::deflected;
use super::scene::Blockers;
use super::step::CharacterStep;
use super::support::{Ground, Support};
use super::sweep::float_gap;
use crate::geometry::cast::{ContactFeature, Face, MovingShape, Obstacles, Slope};
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2, Vec2};
use crate::query::Target;

/// A round character rests on the corners of a rough surface's bumps, whose normals scatter around
/// the slope's. Such a normal needs only this fraction of the upward component that ground normally
/// requires.
const ROUGH_NORMAL_SHARE: f64 = 0.5;
/// The most steep surfaces that are followed downhill in search of ground.
const MAX_SURFACES: usize = 4;
/// The riser of a step may be at most this many step heights deep, however small the maximum slope
/// is.
const MAX_STEP_DEPTH: f64 = 4.0;

impl CharacterStep<'_, '_> {
    #[inline]
    pub fn is_walkable(&self, normal: DVec2) -> bool {
        normal.dot(self.up) >= self.min_ground_cos
    }

    /// Whether a face is ground whatever else is around it.
    #[inline]
    pub fn is_plain_ground(&self, face: &Face<Target>) -> bool {
        face.roughness == 0.0 && self.is_walkable(face.normal)
    }

    /// The unit vector down a face.
    pub fn downhill(&self, normal: DVec2) -> DVec2 {
        let direction = deflected(-self.up, normal, 0.0);
        direction / direction.length()
    }

    /// What holds the character up at a position. It stands if a surface that it touches is ground,
    /// or if those that it touches leave it no way down, as in a notch.
    pub fn support(&mut self, at: Vec2) -> Support {
        let (mut direction, mut support) = (-self.up, Support::Air);
        for _ in 0..MAX_SURFACES {
            let Some(face) = self.sweep.touching(at, direction) else { break };
            support = match (self.classify_face(at, face), support) {
                (ground @ Support::Ground(_), _) => return ground,
                (_, Support::Steep(last))
                    if face.normal.dot(self.across) * last.normal.dot(self.across) <= 0.0 =>
                {
                    return Support::Ground(last.into());
                }
                (steep @ Support::Steep(_), _) => steep,
                (slippery, _) => return slippery,
            };
            direction = self.downhill(face.normal);
        }
        support
    }

    /// Classifies one face, as if the character touched no other.
    fn classify_face(&mut self, at: Vec2, face: Face<Target>) -> Support {
        let upward = face.normal.dot(self.up);
        if self.is_plain_ground(&face) {
            return Support::Ground(face.into());
        }
        if upward <= 0.0 {
            return Support::Steep(face);
        }
        if face.roughness > 0.0 {
            let reach = Slope::reach(face.roughness, self.max_slope_tan);
            self.sweep.cache_colliders(DAabb::at(at.into()).grown(reach), face.roughness.into());
            let here = self.sweep.shape.resting_at(at.into());
            let slope =
                Slope::measure(self.sweep, &here, self.up, face.roughness, self.max_slope_tan);
            match (slope, upward >= self.min_ground_cos * ROUGH_NORMAL_SHARE) {
                (Slope::Gentle(normal), true) => return Support::Ground(Ground { face, normal }),
                (Slope::Steep(normal), true) => return Support::Slippery(Face { normal, ..face }),
                (Slope::Steep(_), false) => return Support::Steep(face),
                (Slope::Gentle(_), false) => {}
            }
        }
        // A round character stands on the edge of a ledge as a box would, if that is near its feet.
        let feet = self.feet_at(at);
        let is_on_edge = face.feature == ContactFeature::Arc
            && face.point.dot(self.up) > feet + self.sweep.float_gap();
        let is_step = self.is_step(&face, is_on_edge.then_some(feet));
        if is_step { Support::Ground(face.into()) } else { Support::Steep(face) }
    }

    /// Whether the touched face is the riser of a step: it levels off within the step height,
    /// measured from its own base or from the height `feet`, whichever is higher.
    ///
    /// The terrain is probed with ray casts, so the answer is the same for every character shape.
    pub fn is_step(&self, face: &Face<Target>, feet: Option<f64>) -> bool {
        if self.step_height == 0.0 {
            return false;
        }
        let probe = TerrainProbe { step: self, gap: float_gap(&self.sweep.shape, face.point) };
        let (start, height) = (face.point + face.normal * probe.gap, face.point.dot(self.up));
        let foot = probe.foot_below(start);
        let Some(base) = foot.into_iter().chain(feet).reduce(Real::most) else { return false };
        let lift = base + self.step_height + 2.0 * probe.gap - start.dot(self.up);
        if lift < 0.0 {
            return false;
        }
        // Under a ceiling, the probe looks for the top of the step in the room that there is.
        let headroom = |ceiling: Face<Target>| (ceiling.point - start).dot(self.up) - probe.gap;
        let lift = probe.cast(start, self.up * lift).map_or(lift, headroom).most(0.0);
        let depth = self.step_height * self.max_slope_tan.recip().least(MAX_STEP_DEPTH);
        let inward = self.across * -face.normal.dot(self.across).signum();
        match probe.cast(start + self.up * lift, inward * (depth + 2.0 * probe.gap)) {
            Some(next) if !self.is_walkable(next.normal) => {
                // This may be the next riser of a staircase. If so, its base is the top of this
                // step.
                let least = (height - 2.0 * probe.gap).most(base + 2.0 * probe.gap);
                probe
                    .foot_below(next.point + next.normal * probe.gap)
                    .is_some_and(|top| top >= least)
            }
            _ => true,
        }
    }
}

/// Casts rays against the terrain, starting `gap` away from its surface.
struct TerrainProbe<'p, 's, 'a> {
    step: &'p CharacterStep<'s, 'a>,
    gap: f64,
}

impl TerrainProbe<'_, '_, '_> {
    fn cast(&self, from: DVec2, by: DVec2) -> Option<Face<Target>> {
        let shape = MovingShape::point();
        let path = shape.path(from, by, 1.0);
        let impact = Blockers { scene: &self.step.sweep.scene, shape }.first_impact(&path)?;
        Some(*impact.sliding_face(&path))
    }

    /// The height at which a point that falls and slides from `from` comes to rest, if that is
    /// within the step height.
    fn foot_below(&self, mut from: DVec2) -> Option<f64> {
        let CharacterStep { up, across, step_height, .. } = *self.step;
        let (lowest, mut direction) = (from.dot(up) - step_height - 4.0 * self.gap, -up);
        for _ in 0..MAX_SURFACES {
            let face =
                self.cast(from, direction * ((lowest - from.dot(up)) / direction.dot(up)))?;
            if self.step.is_walkable(face.normal)
                || face.normal.dot(across) * direction.dot(across) < 0.0
            {
                return Some(face.point.dot(up));
            }
            (from, direction) =
                (face.point + face.normal * self.gap, self.step.downhill(face.normal));
        }
        None
    }
}
