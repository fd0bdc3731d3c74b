//! One step of a character: on the ground it walks, and in the air it slides.

use std::mem;

use super::character::{Character, Footing, Surface};
use super::footing::Landing;
use super::journey::{Journey, Stop, hit};
use super::moved::Moved;
use super::respond::deflected;
use super::rules::{Mover, Response};
use super::scene::Dropping;
use crate::error::Error;
use crate::geometry::Precise;
use crate::geometry::real::Real;
use crate::tiles::sweep::{Face, Spot};
use crate::world::Target;

/// Covers the rounding of `f32` directions: a slope of just the steepest angle is ground, and a
/// move along the ground is no jump.
const DIRECTION_TOLERANCE: f64 = 1e-6;
/// A drop through one-way platforms lasts for this share of the character's height.
const DROP_SHARE: f64 = 0.25;
/// In the air, this many hits in a row that get it nowhere mean that it is wedged.
const MAX_STALLS: usize = 3;
/// A walk that ends on too steep a rise is tried this many times, each half as far as the last.
const MAX_STRIDES: usize = 4;
/// A hit is not reported again if it is among this many before.
const RECENT_HITS: usize = 8;

type Touched = Option<Face<Target>>;

pub(super) struct Step<'a> {
    pub journey: Journey<'a>,
    pub up: Precise,
    pub across: Precise,
    /// The cosine and the tangent of the steepest slope.
    pub least_upward: f64,
    pub steepest: f64,
    pub step_height: f64,
    pub height: f64,
    /// The height of the feet above the position.
    sole: f64,
    wall: Touched,
    ceiling: Touched,
}

impl<'a> Step<'a> {
    pub fn new(journey: Journey<'a>, character: &Character) -> Self {
        let up = Precise::from(character.up) / Precise::from(character.up).length();
        let (sin, cos) = libm::sincos(f64::from(character.max_slope_degrees).to_radians());
        let (mut sole, mut crown) = (0.0, 0.0);
        for (index, piece) in journey.figure.pieces.iter().enumerate() {
            let (low, high) = (-piece.reach(-up), piece.reach(up));
            (sole, crown) =
                if index == 0 { (low, high) } else { (low.least(sole), high.most(crown)) };
        }
        Self {
            journey,
            up,
            across: up.outward(),
            least_upward: cos * (1.0 - DIRECTION_TOLERANCE),
            steepest: sin / cos,
            step_height: character.step_height.into(),
            height: crown - sole,
            sole,
            wall: None,
            ceiling: None,
        }
    }

    pub fn feet(&self) -> f64 {
        self.journey.position().dot(self.up) + self.sole
    }

    pub fn take(mut self, character: &mut Character, by: Precise) -> Result<Moved, Error> {
        let before = character.footing;
        let clearance = self.ride(&before);
        // Getting out comes first, since the trials that follow go back to where they began.
        self.journey.leg(Precise::ZERO);
        if self.journey.moved.crushed {
            let moved = self.journey.finish()?;
            character.reset();
            return Ok(moved);
        }

        let beyond_noise =
            |part: f64| if part.abs() > by.extent() * DIRECTION_TOLERANCE { part } else { 0.0 };
        let (rise, run) = (beyond_noise(by.dot(self.up)), beyond_noise(by.dot(self.across)));
        let (start, drop) = (self.journey.position().dot(self.up), self.height * DROP_SHARE);
        if character.drop_left > 0.0 && rise <= 0.0 {
            let above = start - drop * f64::from(character.drop_left);
            self.journey.scene.dropping = Some(Dropping { up: self.up, above });
        }

        let standing =
            if rise > 0.0 { None } else { self.snap(self.reach_of_rounding() + clearance) };
        let ground = match standing {
            // Off a ledge, what is left of the move is its fall.
            Some(face) => self.walk(run, face).or_else(|| self.fly(0.0, rise)),
            None => self.fly(run, rise),
        };
        if let Some(face) = &ground {
            self.report(face);
            self.stop_motion(self.up, self.up * rise);
        }
        let wall = self.wall.or_else(|| self.still_touching(before.wall));
        let ceiling = self.ceiling.or_else(|| self.still_touching(before.ceiling));
        let surface =
            |face: Face<Target>| Surface { target: face.name, normal: face.normal.rounded() };
        let [support, lift] = self.find_supports(ground.as_ref(), -rise);
        let footing = Footing {
            ground: ground.map(surface),
            wall: wall.filter(|face| !self.is_gentle(face.normal)).map(surface),
            ceiling: ceiling.map(surface),
            support,
            lift,
        };
        let fallen = (start - self.journey.position().dot(self.up)).most(0.0) / drop;
        let is_dropping = ground.is_none() && self.journey.scene.dropping.is_some();

        let moved = self.journey.finish()?;
        character.footing = footing;
        character.drop_left = if is_dropping {
            (f64::from(character.drop_left) - fallen).most(0.0) as f32
        } else {
            0.0
        };
        Ok(moved)
    }

    /// How far above the steepest ground rounding can leave it.
    fn reach_of_rounding(&self) -> f64 {
        self.journey.hair() * (1.0 + self.steepest)
    }

    /// Along a gentle surface, for a distance measured across.
    fn along(&self, normal: Precise, run: f64) -> Precise {
        (self.across - self.up * (normal.dot(self.across) / normal.dot(self.up))) * run
    }

    /// Walks from the ground that it stands on, and returns the ground that it ends on.
    fn walk(&mut self, run: f64, ground: Face<Target>) -> Touched {
        if run == 0.0 {
            return Some(ground);
        }
        let (start, feet) = (self.mark(), self.feet());
        let (mut stride, mut wall, mut end) = (run, None, ground);
        for _ in 0..MAX_STRIDES {
            let reach = self.stride(stride, ground);
            let above = self.mark();
            let too_steep = match self.descend(reach) {
                Landing::Ground(face) => {
                    end = face;
                    break;
                }
                // From there it would slide back and walk up again, on and off the ground for ever.
                Landing::Steep(face)
                    if self.feet() >= feet - self.journey.hair()
                        && self.journey.scene.displaced.is_empty() =>
                {
                    self.uphill_wall(face, run)
                }
                _ => None,
            };
            if too_steep.is_none() {
                self.go_back(above);
                return None;
            }
            self.go_back(start);
            (stride, wall) = (stride * 0.5, too_steep);
        }
        if let Some(wall) = wall {
            self.meet_wall(&wall, self.across * run);
        }
        Some(end)
    }

    /// Goes along the ground, and returns how far below it the ground may then be.
    fn stride(&mut self, run: f64, ground: Face<Target>) -> f64 {
        let start = self.journey.position();
        let is_slope = ground.spot != Spot::Rounded && self.is_gentle(ground.normal);
        let mut surface = if is_slope { ground.normal } else { self.up };
        let (mut left, mut pixel) = (run, self.journey.scene.pixel_size(ground.name));
        let mut left_at_ceiling = f64::INFINITY;
        for _ in 0..Mover::MAX_HITS {
            let by = self.along(surface, left);
            let Some(Stop { face, rest }) = self.journey.leg(by) else { break };
            left = run - (self.journey.position() - start).dot(self.across);
            pixel = pixel.or(self.journey.scene.pixel_size(face.name));
            if left * run <= 0.0 {
                break;
            }
            if self.is_gentle(face.normal) {
                surface = face.normal;
                continue;
            }
            if self.push(&face, rest) {
                break;
            }
            let before = self.journey.position();
            left = run - (before - start).dot(self.across);
            if self.step_over(face.name, left, self.step_height).is_some() {
                left -= (self.journey.position() - before).dot(self.across);
                if left * run.signum() <= self.journey.hair() {
                    break;
                }
            } else if surface == self.up || face.normal.dot(self.up) >= 0.0 {
                self.meet_wall(&face, by);
                break;
            } else if mem::replace(&mut left_at_ceiling, left.abs()) - left.abs()
                <= self.journey.hair()
            {
                self.meet_low_ceiling(&face, run);
                break;
            }
            // Past a crest, the slope that it followed leads into the air, or into a ceiling.
            surface = self.up;
        }

        let gone = self.journey.position() - start;
        let step = pixel.map_or(0.0, |size| self.pixel_rise(1.0, size)).most(self.step_height);
        let slope = gone.dot(self.across).abs() * self.steepest + gone.dot(self.up).most(0.0);
        slope + step + 2.0 * self.reach_of_rounding()
    }

    /// Moves through the air, and returns the ground that it ends on.
    fn fly(&mut self, run: f64, rise: f64) -> Touched {
        let (mut by, mut stalls) = (self.across * run + self.up * rise, 0);
        for _ in 0..Mover::MAX_HITS {
            let from = self.journey.position();
            let Some(Stop { face, rest }) = self.journey.leg(by) else { break };
            let is_falling = rise <= 0.0;
            if is_falling && self.is_ground(&face) {
                return self.walk(rest.dot(self.across), face);
            }
            let has_stalled = (self.journey.position() - from).extent() <= self.journey.hair();
            stalls = if has_stalled { stalls + 1 } else { 0 };
            if stalls > MAX_STALLS {
                // Wedged between steep slopes, it must be able to jump out.
                return (is_falling && face.normal.dot(self.up) > 0.0).then_some(face);
            }
            let before = self.journey.position();
            let is_upright = !self.is_gentle(face.normal) && !self.is_gentle(-face.normal);
            let run_left = rest.dot(self.across);
            // The side of one pixel of a slope is no wall.
            if is_upright && face.normal.dot(self.across) * run_left < 0.0 {
                let mark = self.mark();
                if let Some(Landing::Ground(ground)) = self.step_over(face.name, run_left, 0.0) {
                    let gone = self.journey.position() - before;
                    let run_left = run_left - gone.dot(self.across);
                    if is_falling {
                        return self.walk(run_left, ground);
                    }
                    by = self.across * run_left + self.up * (rest - gone).dot(self.up).most(0.0);
                    stalls = 0;
                    continue;
                }
                self.go_back(mark);
            }
            by = self.glance(&face, rest, is_falling);
            if self.journey.position() != before {
                stalls = 0;
            }
        }
        if rise > 0.0 { None } else { self.snap(self.reach_of_rounding()) }
    }

    /// What is left of a move through the air after it meets something that it does not land on.
    fn glance(&mut self, face: &Face<Target>, rest: Precise, is_falling: bool) -> Precise {
        let (normal, run, rise) = (face.normal, rest.dot(self.across), rest.dot(self.up));
        let pixel = self.journey.scene.pixel_size(face.name).filter(|_| is_falling);
        if let Some(size) = pixel.filter(|_| self.is_gentle(normal)) {
            // The top of one pixel of a steep slope: it slips off.
            let Some(downhill) = self.pixel_downhill(size) else { return Precise::ZERO };
            let slip = (-rise).least(size).most(0.0);
            self.journey.leg(downhill * slip);
            self.meet_wall(&Face { normal: downhill, ..*face }, rest);
            return self.up * (rise + slip);
        }
        if self.is_gentle(normal) {
            return self.along(normal, run);
        }
        if self.is_gentle(-normal) {
            self.ceiling = Some(*face);
            self.report(face);
            self.stop_motion(-self.up, rest);
            return deflected(self.across * run + self.up * rise.least(0.0), normal, 0.0);
        }
        if self.push(face, self.across * run) {
            return self.up * rise;
        }
        self.meet_wall(face, rest);
        // Pressing on a steep slope neither climbs it nor holds the character up.
        let presses = normal.dot(self.across) * run < 0.0 && normal.dot(self.up) >= 0.0;
        deflected(if presses { self.up * rise } else { rest }, normal, 0.0)
    }

    /// Returns whether the face is of a body that was pushed the whole way.
    fn push(&mut self, face: &Face<Target>, by: Precise) -> bool {
        if face.normal.dot(by) >= 0.0 || !self.journey.scene.thing(face.name).is_pushable {
            return false;
        }
        self.report(face);
        self.journey.push(by / by.length(), by.length())
    }

    fn meet_wall(&mut self, face: &Face<Target>, motion: Precise) {
        self.wall = Some(*face);
        self.report(face);
        self.stop_motion(self.across * face.normal.dot(self.across).signum(), motion);
    }

    /// The ground has risen to a ceiling, and there is no room to go on.
    fn meet_low_ceiling(&mut self, face: &Face<Target>, run: f64) {
        let is_ceiling = self.is_gentle(-face.normal);
        *if is_ceiling { &mut self.ceiling } else { &mut self.wall } = Some(*face);
        self.report(face);
        self.stop_motion(self.across * -run.signum(), self.across * run);
    }

    /// Takes from the velocity what goes against a direction.
    fn stop_motion(&mut self, normal: Precise, motion: Precise) {
        self.journey.moved.block(normal, normal * motion.dot(normal));
        self.journey.moved.deflect_velocity(normal, 0.0);
    }

    fn report(&mut self, face: &Face<Target>) {
        let moved = &mut self.journey.moved;
        let mut hit = hit(&self.journey.scene.thing(face.name), moved.position, face);
        hit.response = Response::Slide;
        let mut recent = moved.hits.iter().rev().take(RECENT_HITS);
        if !recent.any(|old| (old.target, old.normal) == (hit.target, hit.normal)) {
            moved.hits.push(hit);
        }
    }

    fn still_touching(&self, surface: Option<Surface>) -> Touched {
        let normal = Precise::from(surface?.normal);
        let (_, face) = self.journey.sweep(-normal * self.journey.hair(), None).first?;
        Some(face)
    }
}
