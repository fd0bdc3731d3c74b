//! One step of the kinematic character controller: walking on the ground, and collide and slide in
//! the air.
//!
//! A displacement is split into `rise`, along the up vector, and `run`, across it. A rough surface
//! is one made of small bumps, such as the pixels of a mask.

use super::character::{Character, Footing, Surface};
use super::moved::MoveHit;
use super::respond::deflected;
use super::response::Response;
use super::rules::Mover;
use super::support::{Ground, Support};
use super::sweep::{Dropping, LegHit, MoveSweep, PROBE_LENGTH};
use crate::error::Error;
use crate::geometry::cast::{Face, tallest_bump};
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2, Vec2};
use crate::query::Target;

/// Covers the rounding of `f32` directions, so that a slope of exactly the maximum angle counts as
/// ground, and a move along the ground does not count as a jump.
const DIRECTION_TOLERANCE: f64 = 1e-6;
/// A drop through one-way platforms lasts for this share of the character's height.
const DROP_SHARE: f64 = 0.25;
/// In the air, a character is wedged after more than this many hits in a row with no progress.
const MAX_STALLS: usize = 3;
/// A hit is not reported if it repeats one of this many latest hits.
const RECENT_HITS: usize = 8;
/// The most bodies in a row that are pushed up a slope.
const MAX_SLOPE_PUSHES: u32 = 8;

pub(super) struct CharacterStep<'s, 'a> {
    pub sweep: &'s mut MoveSweep<'a>,
    /// The character's state before the step.
    pub character: &'s Character,
    pub up: DVec2,
    pub across: DVec2,
    /// The cosine of the maximum slope: the least upward component of a ground normal.
    pub min_ground_cos: f64,
    /// The tangent of the maximum slope.
    pub max_slope_tan: f64,
    pub step_height: f64,
    /// How many bodies in a row it may push up a slope.
    pub slope_pushes: u32,
    pub wall: Option<Face<Target>>,
    pub ceiling: Option<Face<Target>>,
}

impl<'s, 'a> CharacterStep<'s, 'a> {
    pub fn new(sweep: &'s mut MoveSweep<'a>, character: &'s Character) -> Self {
        let up = DVec2::from(character.up) / DVec2::from(character.up).length();
        let slope = character.max_slope.direction;
        Self {
            sweep,
            character,
            up,
            across: up.outward(),
            min_ground_cos: slope.x * (1.0 - DIRECTION_TOLERANCE),
            max_slope_tan: slope.y / slope.x,
            step_height: character.step_height.into(),
            slope_pushes: if character.pushes_up_slopes { MAX_SLOPE_PUSHES } else { 0 },
            wall: None,
            ceiling: None,
        }
    }

    /// The height of its lowest point, with the character at a position.
    pub fn feet_at(&self, position: Vec2) -> f64 {
        DVec2::from(position).dot(self.up) - self.sweep.shape.support(-self.up)
    }

    /// Takes the step. Returns the new footing, and the fraction of a drop through one-way
    /// platforms that remains.
    pub fn take(&mut self, by: DVec2) -> Result<(Footing, f32), Error> {
        let before = &self.character.footing;
        self.ride();
        let beyond_noise =
            |part: f64| if part.abs() > by.extent() * DIRECTION_TOLERANCE { part } else { 0.0 };
        let (rise, run) = (beyond_noise(by.dot(self.up)), beyond_noise(by.dot(self.across)));
        self.cache_colliders(run, rise);
        if !self.sweep.start() {
            return Ok((Footing::default(), 0.0));
        }

        let (start, mut drop_left) =
            (self.sweep.position().dot(self.up), f64::from(self.character.drop_left));
        let is_dropping = drop_left > 0.0 && rise <= 0.0;
        let drop = if is_dropping { self.sweep.shape.width(self.up) * DROP_SHARE } else { 0.0 };
        self.sweep.dropping =
            is_dropping.then_some(Dropping { up: self.up, above: start - drop * drop_left });

        let mut support =
            if rise > 0.0 { Support::Air } else { self.support(self.sweep.moved.position) };
        if !matches!(support, Support::Ground(_))
            && rise <= 0.0
            && !is_dropping
            && self.character.on_ground()
        {
            support = self.regain_ground().map_or(support, Support::Ground);
        }
        let ground = match support {
            // If it walks off a ledge, apply the downward part of the move.
            Support::Ground(ground) => {
                self.walk(run, ground).or_else(|| self.move_in_air(0.0, rise))
            }
            Support::Slippery(face) if face.normal.dot(self.across) * run < 0.0 => {
                self.meet_wall(&face, self.across * run);
                self.move_in_air(0.0, rise)
            }
            _ => self.move_in_air(run, rise),
        };
        if let Some(ground) = &ground {
            self.report(&ground.face);
            self.stop_motion(self.up, self.up * rise);
        }
        let still_touching = |surface: Option<Surface>| {
            self.sweep.touching(self.sweep.moved.position, -DVec2::from(surface?.normal))
        };
        let wall = self.wall.or_else(|| still_touching(before.wall));
        let ceiling = self.ceiling.or_else(|| still_touching(before.ceiling));
        let surface =
            |ground: Ground| Surface { target: ground.face.name, normal: ground.normal.rounded() };
        let footing = Footing {
            ground: ground.map(surface),
            wall: wall
                .filter(|face| !self.is_walkable(face.normal))
                .map(|face| surface(face.into())),
            ceiling: ceiling.map(|face| surface(face.into())),
            ..self.watch_platforms(ground.as_ref().map(|ground| &ground.face), -rise)
        };
        drop_left -= (start - self.sweep.position().dot(self.up)).most(0.0) / drop;
        let drop_left = if is_dropping && ground.is_none() { drop_left.most(0.0) } else { 0.0 };
        self.sweep.moved.position.check().map_err(Error::argument("end of the move"))?;
        Ok((footing, drop_left as f32))
    }

    /// Caches the colliders that an ordinary step can hit, so that one query serves all its casts.
    fn cache_colliders(&mut self, run: f64, rise: f64) {
        let (from, probe) = (self.sweep.position(), self.sweep.float_gap() * PROBE_LENGTH);
        let is_walking = rise <= 0.0 && self.character.on_ground();
        let height =
            if is_walking { run.abs() * self.max_slope_tan + self.step_height } else { 0.0 };
        let ends = [from, from + self.across * run + self.up * if is_walking { 0.0 } else { rise }];
        // After a stride downhill, ground snapping casts down by the same distance again.
        let depth = if is_walking { height + run.abs() * self.max_slope_tan } else { 0.0 };
        let heights = DAabb::around([self.up * height, self.up * -depth]);
        self.sweep.cache_colliders(DAabb::around(ends).plus(heights), probe);
    }

    /// Moves through the air, and returns the ground that it ends on.
    fn move_in_air(&mut self, run: f64, rise: f64) -> Option<Ground> {
        let (mut by, mut stalls, is_falling) = (self.across * run + self.up * rise, 0, rise <= 0.0);
        for _ in 0..Mover::MAX_HITS {
            let from = self.sweep.position();
            let stop = self.sweep.advance(by);
            let support = match stop {
                _ if !is_falling => Support::Air,
                Some(LegHit { face, .. }) if self.is_plain_ground(&face) => {
                    Support::Ground(face.into())
                }
                _ => self.support(self.sweep.moved.position),
            };
            let (LegHit { face, rest }, slippery) = match (stop, support) {
                (_, Support::Ground(ground)) => {
                    return self.walk(stop.map_or(0.0, |stop| stop.rest.dot(self.across)), ground);
                }
                (None, _) => break,
                (Some(stop), Support::Slippery(face)) if stop.face.normal.dot(self.up) > 0.0 => {
                    (stop, Some(face))
                }
                (Some(stop), _) => (stop, None),
            };
            if let Some(face) = slippery {
                let slip = (-rest.dot(self.up)).least(face.roughness.into()).most(0.0);
                self.sweep.advance(face.normal * slip);
                self.meet_wall(&face, rest);
                by = self.up * (rest.dot(self.up) + slip);
            } else if let Some(ground) = self.climb_bump(&face, rest, &mut by) {
                if is_falling {
                    return self.walk(by.dot(self.across), ground);
                }
            } else {
                by = self.deflect_in_air(&face, rest);
            }
            let has_stalled = (self.sweep.position() - from).extent() <= self.sweep.float_gap();
            stalls = if has_stalled { stalls + 1 } else { 0 };
            if stalls > MAX_STALLS {
                // A notch may be too narrow for the ground probes. Count it as ground, so that the
                // character can jump out.
                return (is_falling && face.normal.dot(self.up) > 0.0).then_some(face.into());
            }
        }
        None
    }

    /// Steps onto a bump of a rough slope, whose side must not act as a wall. Writes the remaining
    /// displacement to `left`.
    fn climb_bump(&mut self, face: &Face<Target>, rest: DVec2, left: &mut DVec2) -> Option<Ground> {
        let (run, from) = (rest.dot(self.across), self.sweep.position());
        let is_upright = !self.is_walkable(face.normal) && !self.is_walkable(-face.normal);
        if !(face.roughness > 0.0 && is_upright && face.normal.dot(self.across) * run < 0.0) {
            return None;
        }
        let (stride, height) = (
            Self::stride(run, run, face.roughness),
            tallest_bump(face.roughness, self.max_slope_tan),
        );
        let (landing, _) = self.step_over(self.sweep.moved.position, self.up, stride, height)?;
        let ground = landing.ground?;
        self.sweep.go_to(landing.at);
        let rest = rest - (self.sweep.position() - from);
        *left = self.across * rest.dot(self.across) + self.up * rest.dot(self.up).most(0.0);
        Some(ground)
    }

    /// The remaining displacement after an airborne character hits a face that it does not land on.
    fn deflect_in_air(&mut self, face: &Face<Target>, rest: DVec2) -> DVec2 {
        let (normal, run, rise) = (face.normal, rest.dot(self.across), rest.dot(self.up));
        if self.is_walkable(normal) {
            return self.along(normal, run);
        }
        if normal.dot(self.up) < 0.0 && rise > 0.0 && self.dodge_corner(run, rise) {
            return rest;
        }
        if self.is_walkable(-normal) {
            self.ceiling = Some(*face);
            self.report(face);
            self.stop_motion(-self.up, rest);
            return deflected(self.across * run + self.up * rise.least(0.0), normal, 0.0);
        }
        if self.can_push(face, self.across * run) {
            self.report(face);
            if self.sweep.push(self.across * run.signum(), run.abs()) {
                return self.up * rise;
            }
        }
        self.meet_wall(face, rest);
        // Pressing on a steep slope neither climbs it nor holds the character up.
        let presses = normal.dot(self.across) * run < 0.0 && normal.dot(self.up) >= 0.0;
        deflected(if presses { self.up * rise } else { rest }, normal, 0.0)
    }

    /// Corner correction: shifts sideways by the least distance that lets a jump continue, but
    /// never against the character's sideways motion.
    fn dodge_corner(&mut self, run: f64, rise: f64) -> bool {
        let (most, from) = (f64::from(self.character.corner_correction), self.sweep.moved.position);
        if most == 0.0 {
            return false;
        }
        // A round head is clear of the corner only when its widest part is.
        let clearance = self.up * rise.most(self.sweep.shape.width(self.across) * 0.5);
        let directions = [1.0, -1.0].into_iter().filter(|direction| direction * run >= 0.0);
        let shifts = directions.filter_map(|direction| {
            let aside = self.sweep.cast(from, self.across * (direction * most)).end;
            let risen = self.sweep.cast(aside, clearance);
            let back = self.sweep.cast(risen.end, DVec2::from(from) - aside.into());
            let shift = (DVec2::from(back.end) - from.into()).dot(self.across);
            (risen.stop.is_none() && shift != 0.0).then_some(shift)
        });
        let Some(shift) = shifts.reduce(|a, b| if b.abs() < a.abs() { b } else { a }) else {
            return false;
        };
        self.sweep.advance(self.across * shift);
        true
    }

    fn meet_wall(&mut self, face: &Face<Target>, motion: DVec2) {
        self.wall = Some(*face);
        self.report(face);
        self.stop_motion(self.across * face.normal.dot(self.across).signum(), motion);
    }

    /// Removes the component of the velocity that opposes `normal`, and marks the blocked axes.
    pub fn stop_motion(&mut self, normal: DVec2, motion: DVec2) {
        self.sweep.moved.block(normal, normal * motion.dot(normal));
        self.sweep.moved.deflect_velocity(normal, 0.0);
    }

    pub fn report(&mut self, face: &Face<Target>) {
        let hit = MoveHit { response: Response::Slide, ..self.sweep.hit(face) };
        let hits = &mut self.sweep.moved.hits;
        let mut recent = hits.iter().rev().take(RECENT_HITS);
        if !recent.any(|old| (old.target, old.normal) == (hit.target, hit.normal)) {
            hits.push(hit);
        }
    }
}
