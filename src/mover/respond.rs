//! Spending a move: sliding, bouncing and sticking.

use super::journey::{Journey, Stop, aim, hit};
use super::moved::{MoveHit, Moved};
use super::rules::{Mover, Response};
use crate::error::Error;
use crate::geometry::{Precise, Vec2};

/// What is left of a motion when a surface returns this share of the part that heads into it.
#[inline]
pub(super) fn deflected(motion: Precise, normal: Precise, restitution: f64) -> Precise {
    let inward = motion.dot(normal);
    if inward >= 0.0 {
        return motion;
    }
    // Unlike subtracting the inward part, this leaves a direction that is true to the surface
    // however little of the motion remains.
    let along = normal.outward();
    along * motion.dot(along) - normal * (inward * restitution)
}

impl Moved {
    /// Marks the axes on which a surface takes something from a motion.
    #[inline]
    pub(super) fn block(&mut self, normal: Precise, motion: Precise) {
        self.blocked_x |= normal.x * motion.x < 0.0;
        self.blocked_y |= normal.y * motion.y < 0.0;
    }

    #[inline]
    pub(super) fn deflect_velocity(&mut self, normal: Precise, restitution: f64) {
        self.velocity = deflected(self.velocity.into(), normal, restitution).rounded();
    }
}

impl Journey<'_> {
    #[inline]
    pub fn spend(&mut self, displacement: Precise) -> Result<(), Error> {
        let mut by = aim(self.position(), displacement);
        let mut slide = Slide { intent: by, normals: [Precise::ZERO; 2] };
        for _ in 0..Mover::MAX_HITS {
            let Some(stop) = self.leg(by) else { break };
            let (normal, thing) = (stop.face.normal, self.scene.thing(stop.face.name));
            let hit = hit(&thing, self.moved.position, &stop.face);
            if thing.response == Response::Slide && slide.is_back_at(normal) {
                self.moved.velocity = Vec2::ZERO;
                break;
            }
            self.moved.hits.push(hit);
            if thing.is_pushable && self.push(-normal, -stop.rest.dot(normal)) {
                by = aim(self.position(), deflected(stop.rest, normal, 0.0));
            } else {
                self.moved.block(normal, by);
                by = match thing.response {
                    Response::Slide | Response::Pass => self.slide(&mut slide, &stop),
                    Response::Stick => {
                        self.moved.velocity = Vec2::ZERO;
                        break;
                    }
                    turn => {
                        let rest = self.turn(turn, &stop, &hit)?;
                        slide = Slide { intent: rest, normals: [Precise::ZERO; 2] };
                        rest
                    }
                };
            }
            if by == Precise::ZERO {
                break;
            }
        }
        Ok(())
    }

    #[inline]
    fn slide(&mut self, slide: &mut Slide, stop: &Stop) -> Precise {
        let normal = stop.face.normal;
        self.moved.deflect_velocity(normal, 0.0);
        slide.normals = [normal, slide.normals[0]];
        let rest = deflected(stop.rest, normal, 0.0);
        if rest.dot(slide.intent) >= 0.0 {
            return rest;
        }
        // At the bottom of a valley, to go on would be to climb against the move.
        self.moved.velocity = Vec2::ZERO;
        Precise::ZERO
    }

    fn turn(&mut self, turn: Response, stop: &Stop, hit: &MoveHit) -> Result<Precise, Error> {
        self.scene.rules.check_response(turn)?;
        let rest = match (turn, self.scene.rules.custom) {
            (Response::Bounce(restitution), _) => {
                self.moved.deflect_velocity(stop.face.normal, restitution.into());
                deflected(stop.rest, stop.face.normal, restitution.into())
            }
            (_, Some(redirect)) => {
                let rest = redirect(hit, stop.rest.rounded());
                self.moved.velocity = redirect(hit, self.moved.velocity);
                rest.into()
            }
            _ => Precise::ZERO,
        };
        // A bounce that adds no speed can still turn a long diagonal past the limit of one axis.
        if matches!(turn, Response::Bounce(restitution) if restitution <= 1.0) {
            return Ok(rest);
        }
        rest.rounded().check().map_err(Error::argument("rest of the move after a hit"))?;
        self.moved.velocity.check().map_err(Error::argument("velocity after a hit"))?;
        Ok(rest)
    }
}

/// A run of slides.
struct Slide {
    /// The direction that the mover had before the first.
    intent: Precise,
    /// Of the last two surfaces, latest first.
    normals: [Precise; 2],
}

impl Slide {
    /// Whether the mover is wedged: a surface has turned it back into the one before.
    #[inline]
    fn is_back_at(&self, normal: Precise) -> bool {
        let [last, before] = self.normals;
        last.dot(before) < 0.0 && last.dot(normal) < 0.0 && before.dot(normal) > 0.0
    }
}
