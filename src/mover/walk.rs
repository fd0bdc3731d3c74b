//! Walking on the ground, with ground snapping and automatic stepping.
//!
//! A walk is cut into strides. Each is a cast along the ground and then a cast down to find the
//! landing, and the character moves only after the landing is known. A step is climbed with three
//! casts: up, forward and down.

use super::push::{MAX_SLIDES, PASSIVE};
use super::rules::Mover;
use super::step::CharacterStep;
use super::support::{Ground, Support};
use super::sweep::{LegHit, MoveLeg};
use crate::geometry::cast::{ContactFeature, Face, tallest_bump};
use crate::geometry::real::Real;
use crate::geometry::{DVec2, Vec2};
use crate::query::Target;

/// On rough ground a stride is one bump long, but a walk is cut into no more strides than this.
const MAX_ROUGH_STRIDES: f64 = 32.0;
/// Stepping over an obstacle must advance by this many times `float_gap`. Any less could be
/// rounding error.
const LEAST_GAIN: f64 = 4.0;

/// A pushed body walks ahead by each of these multiples of the remaining stride in turn, until it
/// stops blocking the character.
const LEADS: [f64; 6] = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0];

/// Where a stride ends.
pub(super) struct Landing {
    pub at: Vec2,
    pub ground: Option<Ground>,
    /// A face too steep to walk up, which has cut the stride short.
    wall: Option<Face<Target>>,
}

impl CharacterStep<'_, '_> {
    /// The displacement along a walkable surface whose horizontal component is `run`.
    #[inline]
    pub fn along(&self, normal: DVec2, run: f64) -> DVec2 {
        (self.across - self.up * (normal.dot(self.across) / normal.dot(self.up))) * run
    }

    #[inline]
    fn offset(from: Vec2, to: Vec2) -> DVec2 {
        DVec2::from(to) - from.into()
    }

    /// The tallest step or bump that the character walks up or down on a surface of this roughness.
    #[inline]
    fn tallest_step(&self, roughness: f32) -> f64 {
        tallest_bump(roughness, self.max_slope_tan).most(self.step_height)
    }

    /// The length of the next stride, when `left` remains of the whole `run`.
    #[inline]
    pub fn stride(left: f64, run: f64, roughness: f32) -> f64 {
        let longest = f64::from(roughness).most(run.abs() / MAX_ROUGH_STRIDES);
        if roughness > 0.0 { left.least(longest).most(-longest) } else { left }
    }

    /// Walks from the ground that it stands on, and returns the ground that it ends on.
    pub fn walk(&mut self, run: f64, mut ground: Ground) -> Option<Ground> {
        let (start, gap) = (self.sweep.moved.position, self.sweep.float_gap());
        let (mut surface, mut has_tried_level) = (ground.face.normal, false);
        for _ in 0..Mover::MAX_HITS {
            let from = self.sweep.moved.position;
            let left = run - Self::offset(start, from).dot(self.across);
            if left * run <= 0.0 {
                break;
            }
            let heading = if self.is_walkable(surface) { surface } else { self.up };
            let mut stride = Self::stride(left, run, ground.face.roughness);
            let leg = self.sweep.cast(from, self.along(heading, stride));
            let MoveLeg { end, stop } = self.push_through(leg);
            let mut blocker = stop.map(|stop| stop.face);
            let roughness = blocker.map_or(0.0, |face| face.roughness).most(ground.face.roughness);
            let gone = Self::offset(from, end).dot(self.across);
            let landing = match blocker {
                None => self.land(end, run, roughness),
                Some(face) if self.is_plain_ground(&face) => {
                    Landing { at: end, ground: Some(face.into()), wall: None }
                }
                Some(face) if self.is_walkable(face.normal) => self.land(end, run, roughness),
                Some(_) => {
                    let rest = Self::stride(left - gone, run, roughness);
                    stride = if rest == left - gone { left } else { gone + rest };
                    match self.step_over(end, heading, rest, self.tallest_step(roughness)) {
                        Some((landing, is_whole)) => {
                            (blocker, stride) = (None, if is_whole { stride } else { 0.0 });
                            landing
                        }
                        None => self.land(end, run, roughness),
                    }
                }
            };
            let landing = self.onto_one_way_lip(&landing).unwrap_or(landing);
            if landing.wall.is_none() {
                self.sweep.go_to(end);
            }
            self.sweep.go_to(landing.at);
            ground = match (landing.ground, landing.wall) {
                (None, None) => return None,
                (new, _) => new.unwrap_or(ground),
            };
            surface = ground.face.normal;
            has_tried_level &= Self::offset(from, landing.at).extent() <= LEAST_GAIN * gap;
            match (blocker, landing.wall) {
                (None, None) if stride == left => break,
                (None, None) => {}
                (Some(face), None) if self.is_walkable(face.normal) => surface = face.normal,
                // Past a crest, the slope that it followed leads into the air, or into a ceiling.
                (Some(_), None)
                    if Self::offset(landing.at, end).dot(self.up) > LEAST_GAIN * gap => {}
                (Some(_), None) if heading != self.up && !has_tried_level => {
                    (surface, has_tried_level) = (self.up, true);
                }
                (_, Some(face)) | (Some(face), _) => {
                    self.stop_walking(&face, run);
                    break;
                }
            }
        }
        Some(ground)
    }

    /// The riser of a one-way step does not block, so a character walks into the step. Where the
    /// lower ground ends, this lifts it onto the step so that it does not fall through.
    #[inline]
    fn onto_one_way_lip(&mut self, landing: &Landing) -> Option<Landing> {
        let is_lost = landing.ground.is_none() && landing.wall.is_none();
        if !is_lost
            || self.step_height == 0.0
            || self.sweep.dropping.is_some()
            || !self.sweep.any_at(landing.at.into(), |collider| collider.is_one_way())
        {
            return None;
        }
        let height = self.step_height + self.sweep.float_gap();
        let raised = self.sweep.cast(landing.at, self.up * height).end;
        let at = self.sweep.cast(raised, Self::offset(raised, landing.at)).end;
        let Support::Ground(ground) = self.support(at) else { return None };
        Some(Landing { at, ground: Some(ground), wall: None })
    }

    /// Snaps to ground within the step height, as when rounding in the last step or in a
    /// platform's move has left the character just off an edge.
    #[cold]
    pub fn regain_ground(&mut self) -> Option<Ground> {
        let (from, height) = (self.sweep.moved.position, self.sweep.shape.width(self.up));
        let below = self.sweep.cast(from, -self.up * height).stop;
        let landing = self.land(from, 0.0, below.map_or(0.0, |stop| stop.face.roughness));
        self.sweep.go_to(landing.at);
        landing.ground
    }

    /// Ground snapping: finds the landing below `top`, the end of a stride from the character's
    /// position.
    ///
    /// A stride may end in the air, but not higher up a slope that is too steep: the character
    /// would slide back and walk up again, flickering on and off the ground. Such a landing has no
    /// ground, and leaves the character where it is.
    fn land(&mut self, top: Vec2, run: f64, roughness: f32) -> Landing {
        let (from, gap) = (self.sweep.moved.position, self.sweep.float_gap());
        let gone = Self::offset(from, top);
        let slope = (gone.dot(self.across).abs() + 2.0 * gap) * self.max_slope_tan + 2.0 * gap;
        let reach = gone.dot(self.up).most(0.0) + slope + self.tallest_step(roughness);
        let (mut at, mut direction, mut wall) = (top, -self.up, None);
        for _ in 0..MAX_SLIDES {
            let reach = (reach + Self::offset(top, at).dot(self.up)).most(0.0);
            let leg = self.sweep.cast(at, direction * (reach / -direction.dot(self.up)));
            let Some(LegHit { face, .. }) = leg.stop else { break };
            // If up is not axis-aligned, even a tiny descent rounds sideways. Skip it, or the
            // character would creep. A slide down a wall is meant to go sideways.
            let descent = Self::offset(at, leg.end);
            if wall.is_some() || descent.dot(self.across) == 0.0 || descent.extent() > 2.0 * gap {
                at = leg.end;
            }
            let support = if self.is_plain_ground(&face) {
                Support::Ground(face.into())
            } else {
                self.support(at)
            };
            match support {
                Support::Ground(ground) => return Landing { at, ground: Some(ground), wall },
                Support::Steep(face) | Support::Slippery(face)
                    if face.normal.dot(self.across) * run <= 0.0 =>
                {
                    let is_uphill = Self::offset(from, at).dot(self.up) >= -gap;
                    wall = wall.or(Some(face));
                    if matches!(support, Support::Slippery(_)) {
                        wall = wall.filter(|_| is_uphill);
                        break;
                    }
                    direction = self.downhill(face.normal);
                }
                _ => break,
            }
        }
        Landing { at: if wall.is_some() { from } else { top }, ground: None, wall }
    }

    /// Tries to step over what blocks the character at `at`: up, forward by at most `run`, and
    /// down. Also returns whether it covered the whole run.
    pub fn step_over(
        &mut self,
        at: Vec2,
        heading: DVec2,
        run: f64,
        height: f64,
    ) -> Option<(Landing, bool)> {
        let gap = self.sweep.float_gap();
        let raised = self.sweep.cast(at, self.up * (height + gap)).end;
        let (lift, onward) = (Self::offset(at, raised).dot(self.up), self.along(heading, run));
        let over = self
            .sweep
            .cast(raised, if onward.dot(self.up) > 0.0 { onward } else { self.across * run });
        let gain = Self::offset(at, over.end).dot(self.across).abs();
        let is_on_top =
            |stop: LegHit| self.is_walkable(stop.face.normal) && lift > LEAST_GAIN * gap;
        if gain <= LEAST_GAIN * gap && !over.stop.is_none_or(is_on_top) {
            return None;
        }
        let mut landing = self.land(over.end, run, 0.0);
        match landing.ground.map(|ground| ground.face) {
            _ if landing.wall.is_some() => return None,
            // It has cleared a bump at the edge of a drop.
            None => landing.at = self.sweep.cast(over.end, -self.up * lift).end,
            // A round character could get its edge onto something taller than a step.
            Some(face) if face.feature == ContactFeature::Arc && face.roughness == 0.0 => {
                let feet = self.feet_at(at);
                if face.point.dot(self.up) > feet + height + 2.0 * gap
                    && !self.is_step(&face, Some(feet))
                {
                    return None;
                }
            }
            Some(_) => {}
        }
        let has_gained =
            over.stop.is_none() || Self::offset(at, landing.at).extent() > LEAST_GAIN * gap;
        has_gained.then_some((landing, over.stop.is_none()))
    }

    /// Continues a leg that a pushable body has stopped, as far as that body can be pushed.
    #[inline]
    fn push_through(&mut self, mut leg: MoveLeg) -> MoveLeg {
        let Some(stop) = leg.stop.filter(|stop| self.can_push(&stop.face, stop.rest)) else {
            return leg;
        };
        self.sweep.go_to(leg.end);
        self.report(&stop.face);
        // Over a crest, a body may have to walk farther than the character to keep ahead of it.
        for lead in LEADS {
            let Some(stop) = leg.stop.filter(|stop| self.can_push(&stop.face, stop.rest)) else {
                break;
            };
            match self.walk_pushed_body(stop.face.name, stop.rest.dot(self.across) * lead) {
                Some(true) => leg = self.sweep.cast(leg.end, stop.rest),
                Some(false) => return leg,
                None => break,
            }
            self.sweep.go_to(leg.end);
        }
        let is_pushed = |stop: &mut LegHit| {
            self.can_push(&stop.face, stop.rest)
                && self.sweep.push(stop.rest / stop.rest.length(), stop.rest.length())
        };
        leg.stop.take_if(is_pushed);
        MoveLeg { end: self.sweep.moved.position, ..leg }
    }

    #[inline]
    pub fn can_push(&self, face: &Face<Target>, by: DVec2) -> bool {
        face.normal.dot(by) < 0.0
            && self.sweep.scene.pushable(face.name).is_some()
            && !self.is_walkable(face.normal)
    }

    /// Pushes a body along slopes by walking it as a character with no step height. Returns whether
    /// it moved, or `None` if it must be pushed in a straight line.
    fn walk_pushed_body(&mut self, target: Target, run: f64) -> Option<bool> {
        let rules = PASSIVE.push_limit(self.sweep.scene.rules.push_limit.checked_sub(1)?);
        let (character, slope_pushes) = (self.character, self.slope_pushes.checked_sub(1)?);
        let (body, gap) = (self.sweep.scene.body(target)?, self.sweep.float_gap());
        let before = self.sweep.scene.displaced.clone();
        let has_moved = self.sweep.move_others(|scene| {
            let end = scene.as_body(body, &rules, |sweep| {
                // A straight push up a slope may have lifted it, by no more than a stride rises.
                let mut step =
                    CharacterStep { slope_pushes, ..CharacterStep::new(sweep, character) };
                step.step_height = run.abs() * step.max_slope_tan;
                let ground = step.regain_ground()?;
                step.step_height = 0.0;
                step.walk(run + gap * run.signum(), ground);
                Some(sweep.moved.position)
            })?;
            Some(scene.displaced.set(body, end))
        })?;
        Some(has_moved && !self.sweep.undo_if_pushed_into(before, self.across * run))
    }

    /// Ends a walk at a wall, or at a ceiling that the ground has risen to meet.
    fn stop_walking(&mut self, face: &Face<Target>, run: f64) {
        *if self.is_walkable(-face.normal) { &mut self.ceiling } else { &mut self.wall } =
            Some(*face);
        self.report(face);
        self.stop_motion(self.across * -run.signum(), self.across * run);
    }
}
