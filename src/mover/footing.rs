//! What a character can stand on, and how it gets onto it.

use super::journey::Stop;
use super::respond::deflected;
use super::step::Step;
use crate::geometry::real::Real;
use crate::geometry::{Precise, Vec2};
use crate::tiles::sweep::{Face, Spot};
use crate::world::Target;

/// A mask's slope is measured over this many pixels, since any one of them is flat.
const SLOPE_RUN: f64 = 4.0;
/// A round character rests on the corners of pixels, whose normals scatter about the slope's.
/// They count down to this share of the upward part that ground must have.
const PIXEL_NORMAL_SHARE: f64 = 0.5;
/// Keeps a slope such as 45 degrees from being rounded up to the next whole pixel.
const PIXEL_TOLERANCE: f64 = 1e-3;
/// At the foot of a steep slope, rounding can leave the floor this many hairs down the slope.
const FOOT_HAIRS: f64 = 4.0;

/// A place on the way, to go back to after a trial.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    position: Vec2,
    hits: usize,
}

/// What lies below.
pub(super) enum Landing {
    Ground(Face<Target>),
    Steep(Face<Target>),
    Nothing,
}

impl Step<'_> {
    pub fn mark(&self) -> Mark {
        Mark { position: self.journey.moved.position, hits: self.journey.moved.hits.len() }
    }

    pub fn go_back(&mut self, mark: Mark) {
        self.journey.moved.position = mark.position;
        self.journey.moved.hits.truncate(mark.hits);
    }

    pub fn is_gentle(&self, normal: Precise) -> bool {
        normal.dot(self.up) >= self.least_upward
    }

    /// The height that the steepest ground gains over some pixels of a mask, in whole pixels.
    pub fn pixel_rise(&self, pixels: f64, size: f64) -> f64 {
        libm::ceil(pixels * self.steepest - PIXEL_TOLERANCE).most(0.0) * size
    }

    /// Whether the character, where it is, can stand on a face that it touches.
    pub fn is_ground(&mut self, face: &Face<Target>) -> bool {
        let upward = face.normal.dot(self.up);
        if let Some(size) = self.journey.scene.pixel_size(face.name) {
            if upward >= self.least_upward * PIXEL_NORMAL_SHARE {
                return self.pixel_downhill(size).is_none();
            }
        } else if self.is_gentle(face.normal) {
            return true;
        }
        // A round character stands on the edge of a step, as a box would.
        face.spot == Spot::Rounded && upward > 0.0 && self.is_within_step(face, self.feet())
    }

    fn is_within_step(&self, face: &Face<Target>, feet: f64) -> bool {
        face.point.dot(self.up) - feet <= self.step_height + self.journey.hair()
    }

    /// The way down, if the mask here both rises and falls too steeply. One alone is the foot of a
    /// wall or the edge of a cliff.
    pub fn pixel_downhill(&mut self, size: f64) -> Option<Precise> {
        let (mark, height) = (self.mark(), self.pixel_rise(SLOPE_RUN, size) + size * 0.5);
        [self.across, -self.across].into_iter().find(|&way| {
            let run = way * (SLOPE_RUN * size);
            let falls = self.journey.leg(run).is_none()
                && self.journey.sweep(-self.up * height, None).first.is_none();
            self.go_back(mark);
            let rises = falls && {
                self.journey.leg(self.up * height);
                self.journey.sweep(-run, None).first.is_some()
            };
            self.go_back(mark);
            rises
        })
    }

    /// A face that is too steep to stand on as a wall, if it rises the way that `run` goes.
    pub fn uphill_wall(&mut self, face: Face<Target>, run: f64) -> Option<Face<Target>> {
        let pixel = self.journey.scene.pixel_size(face.name);
        let normal = pixel.and_then(|size| self.pixel_downhill(size)).unwrap_or(face.normal);
        (normal.dot(self.across) * run < 0.0).then_some(Face { normal, ..face })
    }

    /// Goes down by up to a distance, and says what it came to.
    pub fn descend(&mut self, distance: f64) -> Landing {
        let mark = self.mark();
        let Some(Stop { face, .. }) = self.journey.leg(-self.up * distance) else {
            return Landing::Nothing;
        };
        // Where up is no axis, even the least descent rounds sideways, and would creep.
        let sideways = (self.journey.position() - mark.position.into()).dot(self.across);
        if sideways != 0.0
            && self.up.dot(Precise::from(mark.position) - face.position) <= self.journey.hair()
        {
            self.journey.moved.position = mark.position;
        }
        if self.is_ground(&face) {
            return Landing::Ground(face);
        }
        let mark = self.mark();
        let slip = deflected(-self.up * (self.journey.hair() * FOOT_HAIRS), face.normal, 0.0);
        let foot = self.journey.leg(slip).filter(|foot| self.is_ground(&foot.face));
        self.go_back(mark);
        foot.map_or(Landing::Steep(face), |foot| Landing::Ground(foot.face))
    }

    /// Goes down onto ground within a distance, or else stays where it is.
    pub fn snap(&mut self, distance: f64) -> Option<Face<Target>> {
        let mark = self.mark();
        if let Landing::Ground(face) = self.descend(distance) {
            return Some(face);
        }
        self.go_back(mark);
        None
    }

    /// Tries to go up, on by at most `run`, and down again, over what has blocked it. Returns what
    /// it came down on, which is nothing if it has cleared a bump at the edge of a drop.
    pub fn step_over(&mut self, blocker: Target, run: f64, step_height: f64) -> Option<Landing> {
        let pixel = self.journey.scene.pixel_size(blocker);
        let height = pixel.map_or(0.0, |size| self.pixel_rise(1.0, size)).most(step_height);
        if height == 0.0 {
            return None;
        }
        let run = pixel.map_or(run, |size| run.least(size).most(-size));
        let (mark, start, feet) = (self.mark(), self.journey.position(), self.feet());
        let hair = self.journey.hair();
        self.journey.leg(self.up * (height + hair));
        let is_held = self.journey.leg(self.across * run).is_some();
        let gained = self.journey.position() - start;
        if !is_held || gained.dot(self.across).abs() > hair {
            match self.descend(gained.dot(self.up) + hair) {
                Landing::Steep(_) => {}
                // A round character could get its edge onto something taller than a step.
                Landing::Ground(face)
                    if face.spot == Spot::Rounded
                        && self.journey.scene.pixel_size(face.name).is_none()
                        && !self.is_within_step(&face, feet) => {}
                landing => return Some(landing),
            }
        }
        self.go_back(mark);
        None
    }
}
