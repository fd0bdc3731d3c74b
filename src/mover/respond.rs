//! Collide and slide: cast the shape, stop at the first hit, redirect the remaining displacement,
//! and repeat. The response at each hit is to slide, bounce or stick.

use super::moved::{MoveHit, Moved};
use super::response::Response;
use super::rules::Mover;
use super::sweep::{LegHit, MoveSweep};
use crate::error::Error;
use crate::geometry::{DAabb, DVec2, Vec2};

/// Two unit normals whose dot product is below this belong to the two walls of a corridor.
const OPPOSITE: f64 = -1.0 + 1e-12;

/// A motion after it hits a surface: the tangential component is kept, and the inward component is
/// reflected and scaled by `restitution`.
#[inline]
pub(super) fn deflected(motion: DVec2, normal: DVec2, restitution: f64) -> DVec2 {
    let inward = motion.dot(normal);
    if inward >= 0.0 {
        return motion;
    }
    // Project onto the tangent instead of subtracting the normal component. The result then stays
    // parallel to the surface even when very little motion remains.
    let along = normal.outward();
    along * motion.dot(along) - normal * (inward * restitution)
}

/// Adjusts a displacement to end on the nearest `f32` position. A component too small to change the
/// position is kept as it is, so that pressing on a wall still reports a hit.
#[inline]
pub(super) fn aim(from: DVec2, by: DVec2) -> DVec2 {
    let exact = DVec2::from((from + by).rounded()) - from;
    let pick = |exact: f64, given: f64| if exact == 0.0 { given } else { exact };
    DVec2::new(pick(exact.x, by.x), pick(exact.y, by.y))
}

impl Moved {
    /// Marks the axes on which a surface opposes a motion.
    #[inline]
    pub(super) fn block(&mut self, normal: DVec2, motion: DVec2) {
        self.blocked_x |= normal.x * motion.x < 0.0;
        self.blocked_y |= normal.y * motion.y < 0.0;
    }

    #[inline]
    pub(super) fn deflect_velocity(&mut self, normal: DVec2, restitution: f64) {
        self.velocity = deflected(self.velocity.into(), normal, restitution).rounded();
    }
}

impl MoveSweep<'_> {
    pub fn collide_and_slide(&mut self, displacement: DVec2) -> Result<(), Error> {
        // A slide ends on the circle that has the straight move as its diameter.
        let middle = DAabb::at(self.position() + displacement * 0.5);
        self.cache_colliders(middle.grown(displacement.length() * 0.5), 0.0);
        if !self.start() {
            return Ok(());
        }
        let mut by = aim(self.position(), displacement);
        // `intent` is the displacement before the current series of slides. `last` and `before` are
        // the normals of the two latest slides.
        let (mut intent, [mut last, mut before]) = (by, [DVec2::ZERO; 2]);
        let mut last_bounce = DVec2::ZERO;
        for hits_left in (0..Mover::MAX_HITS).rev() {
            let from = self.position();
            let Some(stop) = &self.advance(by) else { break };
            let (normal, hit) = (stop.face.normal, self.hit(&stop.face));
            let is_wedged =
                last.dot(before) < 0.0 && last.dot(normal) < 0.0 && before.dot(normal) > 0.0;
            if hit.response == Response::Slide && is_wedged {
                self.moved.velocity = Vec2::ZERO;
                break;
            }
            self.moved.hits.push(hit);
            if self.scene.pushable(hit.target).is_some()
                && self.push(-normal, -stop.rest.dot(normal))
            {
                by = aim(self.position(), deflected(stop.rest, normal, 0.0));
            } else if let Response::Slide | Response::Pass = hit.response {
                self.moved.block(normal, by);
                self.moved.deflect_velocity(normal, 0.0);
                (by, last, before) = (deflected(stop.rest, normal, 0.0), normal, last);
                // Stop if the slide would oppose the intended direction, as at the bottom of a
                // valley.
                if by.dot(intent) < 0.0 {
                    (by, self.moved.velocity) = (DVec2::ZERO, Vec2::ZERO);
                }
            } else {
                self.moved.block(normal, by);
                by = self.turn(stop, &hit)?;
                // If a corridor is so narrow that the remaining hits cannot use up the motion
                // across it, keep only the motion along it.
                let width = (from - self.position()).dot(normal);
                if matches!(hit.response, Response::Bounce(_))
                    && std::mem::replace(&mut last_bounce, normal).dot(normal) < OPPOSITE
                    && width * (hits_left as f64) < by.dot(normal)
                {
                    by = deflected(by, -normal, 0.0);
                }
                (intent, last, before) = (by, DVec2::ZERO, DVec2::ZERO);
            }
            if by == DVec2::ZERO {
                break;
            }
        }
        Ok(())
    }

    fn turn(&mut self, stop: &LegHit, hit: &MoveHit) -> Result<DVec2, Error> {
        self.scene.rules.check_response(hit.response)?;
        let rest = match (hit.response, self.scene.rules.custom) {
            (Response::Bounce(restitution), _) => {
                self.moved.deflect_velocity(stop.face.normal, restitution.into());
                deflected(stop.rest, stop.face.normal, restitution.into())
            }
            (Response::Custom, Some(redirect)) => {
                let rest = redirect(hit, stop.rest.rounded());
                self.moved.velocity = redirect(hit, self.moved.velocity);
                rest.into()
            }
            _ => {
                self.moved.velocity = Vec2::ZERO;
                DVec2::ZERO
            }
        };
        // Skip the checks for a bounce that adds no speed. It is valid even if it turns a long
        // diagonal move so that one component exceeds the coordinate limit.
        if matches!(hit.response, Response::Bounce(restitution) if restitution <= 1.0) {
            return Ok(rest);
        }
        rest.rounded().check().map_err(Error::argument("rest of the move after a hit"))?;
        self.moved.velocity.check().map_err(Error::argument("velocity after a hit"))?;
        Ok(rest)
    }
}
