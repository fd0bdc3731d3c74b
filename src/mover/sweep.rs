//! A mover under way, and one straight leg of its move.

use smallvec::SmallVec;

use super::moved::{MoveHit, Moved};
use super::nearby::Nearby;
use super::scene::{Blockers, Scene};
use crate::error::Error;
use crate::geometry::cast::{
    Collider, Face, GO_ON, MovingShape, Obstacles, Path, STOP, first_plain_face, is_along_axis,
};
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2, PlacedShape, Side, Vec2};
use crate::world::Target;

/// A mover without width is given this much each way, so that it cannot get into a seam or be
/// caught in the very point where two corners meet. It then stops one float short of a wall.
const LEAST_HALF_WIDTH: f64 = 1.0 / (1 << 24) as f64;
/// Far from the origin it is given this share of its coordinates, to stay clear of `f64` noise.
const LEAST_HALF_WIDTH_SHARE: f64 = 1.0 / (1u64 << 40) as f64;
/// A move is short up to this many times the mover's size. All within its bounds is then gathered.
const SHORT_MOVE: f64 = 8.0;
/// A probe for contact is this many times as long as the widest gap that counts as one, so that it
/// also finds a surface that it meets at a slant.
pub(super) const PROBE_LENGTH: f64 = 64.0;

/// What ended a leg early.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub face: Face<Target>,
    /// The part of the leg that is left.
    pub rest: DVec2,
}

pub(super) struct Leg {
    pub end: Vec2,
    pub stop: Option<Stop>,
}

/// One-way solids do not stop a mover that is above a height.
#[derive(Clone, Copy)]
pub(super) struct Dropping {
    pub up: DVec2,
    pub above: f64,
}

pub(super) struct Sweep<'a> {
    pub scene: Scene<'a>,
    pub figure: MovingShape<'a>,
    /// This and `nearby` are large, so they are borrowed from the caller's stack and never copied.
    pub moved: &'a mut Moved,
    pub dropping: Option<Dropping>,

    pub nearby: &'a mut Nearby,
    has_passed: bool,
}

impl Obstacles for Sweep<'_> {
    type Name = Target;

    #[inline(always)]
    fn visit(&self, path: &Path, mut visit: impl FnMut(&Collider<Target>) -> f64) {
        let mut visit = |collider: &Collider<Target>| match self.dropping {
            Some(dropping) if dropping.passes(collider, path) => GO_ON,
            _ => visit(collider),
        };
        match (self.figure.as_part(), path.bounds()) {
            (Some(own), bounds) if self.nearby.covers(bounds) => {
                _ = self.nearby.reaching(own, bounds).find(|collider| visit(collider) < 0.0);
            }
            _ => Blockers { scene: &self.scene, figure: &self.figure }.search(path, &mut visit),
        }
    }
}

impl Dropping {
    #[cold]
    fn passes(self, collider: &Collider<Target>, path: &Path) -> bool {
        collider.is_one_way()
            && collider.entry(path).is_some_and(|entry| entry.position.dot(self.up) > self.above)
    }
}

/// What is left of a leg, without any axis that rounding has turned back.
#[inline]
pub(super) fn rest_after(left: DVec2, by: DVec2) -> DVec2 {
    let onward = |left: f64, by: f64| if left * by > 0.0 { left } else { 0.0 };
    DVec2::new(onward(left.x, by.x), onward(left.y, by.y))
}

/// A mover's shape, with some width.
#[inline(always)]
pub(super) fn figure_of(placed: PlacedShape) -> MovingShape {
    let half_width = (placed.position.extent() * LEAST_HALF_WIDTH_SHARE).most(LEAST_HALF_WIDTH);
    MovingShape::thickened(placed, half_width)
}

/// A few floats' distance: the most that rounding moves a mover from a surface that it touches.
#[inline]
pub(super) fn float_gap(figure: &MovingShape, position: DVec2) -> f64 {
    (position.extent() + figure.scale) * 2.0 * f64::from(f32::EPSILON)
}

impl<'a> Sweep<'a> {
    #[inline(always)]
    pub fn new(
        scene: Scene<'a>,
        placed: PlacedShape<'a>,
        moved: &'a mut Moved,
        nearby: &'a mut Nearby,
    ) -> Self {
        let figure = figure_of(placed);
        Self { scene, figure, moved, dropping: None, nearby, has_passed: false }
    }

    #[inline]
    pub fn position(&self) -> DVec2 {
        self.moved.position.into()
    }

    #[inline]
    pub fn float_gap(&self) -> f64 {
        float_gap(&self.figure, self.position())
    }

    /// Prepares for casts among some positions, and perhaps a margin around them.
    #[inline(always)]
    pub fn expect(&mut self, positions: DAabb, margin: f64) {
        if !self.nearby.covers(positions) {
            self.gather(positions, margin);
        }
    }

    fn gather(&mut self, positions: DAabb, margin: f64) {
        let is_short = positions.size().extent() <= self.figure.bounds.size().extent() * SHORT_MOVE;
        if is_short && self.figure.as_part().is_some() {
            let margin = margin
                + float_gap(&self.figure, positions.min)
                + float_gap(&self.figure, positions.max);
            self.nearby.gather(&self.scene, &self.figure, positions.grown(margin));
        }
    }

    /// Whether the mover would be inside something that blocks on all sides.
    #[inline]
    pub fn is_stuck_at(&self, position: DVec2) -> bool {
        self.any_at(position, |collider| !collider.is_one_way())
    }

    /// Whether the mover would overlap, at a position, a collider that passes a test.
    #[inline(always)]
    pub fn any_at(&self, position: DVec2, test: impl Fn(&Collider<Target>) -> bool) -> bool {
        if let Some(own) = self.figure.as_part()
            && self.nearby.covers(DAabb::at(position))
        {
            let mut near = self.nearby.reaching(own, DAabb::at(position));
            return near.any(
                #[inline(always)]
                |collider| collider.contains(position) && test(&collider),
            );
        }
        self.any_in_scene_at(position, &test)
    }

    #[inline(never)]
    fn any_in_scene_at(&self, position: DVec2, test: &dyn Fn(&Collider<Target>) -> bool) -> bool {
        let (mut found, blockers) = (false, Blockers { scene: &self.scene, figure: &self.figure });
        blockers.search(&self.figure.resting_at(position), &mut |collider| {
            found |= collider.contains(position) && test(collider);
            if found { STOP } else { GO_ON }
        });
        found
    }

    /// The first face that blocks a path, and when. To end flush with something is not to hit it,
    /// but that face is given too. `bounds` are those of the path.
    fn first_face(&self, path: &Path, bounds: DAabb) -> Option<(f64, Face<Target>)> {
        if let Some(own) = self.figure.as_part()
            && self.nearby.covers(bounds)
            && let Ok(first) = first_plain_face(self.nearby.reaching(own, bounds), path)
        {
            return first;
        }
        self.first_face_of_any_kind(path)
    }

    #[inline(never)]
    fn first_face_of_any_kind(&self, path: &Path) -> Option<(f64, Face<Target>)> {
        self.first_impact(path).as_ref().map(|impact| (impact.t, *impact.sliding_face(path)))
    }

    pub fn is_clear(&self, from: DVec2, by: DVec2) -> bool {
        let path = self.figure.path(from, by, 1.0);
        self.first_face(&path, path.bounds()).is_none_or(|(t, _)| path.order(t, 1.0).is_ge())
    }

    /// The face that the mover would press on at once, if it went from a position along a unit
    /// direction.
    pub fn touching(&self, position: Vec2, direction: DVec2) -> Option<Face<Target>> {
        let gap = float_gap(&self.figure, position.into());
        let path = self.figure.path(position.into(), direction * (gap * PROBE_LENGTH), 1.0);
        let (t, face) = self.first_face(&path, path.bounds())?;
        (t * -face.normal.dot(path.by) <= gap).then_some(face)
    }

    /// Where a straight move from a free position would end. The mover stays where it is.
    pub fn cast(&mut self, start: Vec2, by: DVec2) -> Leg {
        let from = DVec2::from(start);
        let (path, goal) = (self.figure.path(from, by, 1.0), from + by);
        let bounds = path.bounds();
        self.expect(bounds, by.extent());
        match self.first_face(&path, bounds) {
            Some((t, face)) if path.order(t, 1.0).is_lt() => {
                let end =
                    if t > 0.0 { self.settle(start, face.position, face.normal) } else { start };
                // Along a wall the goal stays as it was, whatever the rounding at the hit.
                let left =
                    if is_along_axis(face.normal) { goal - end.into() } else { by * (1.0 - t) };
                Leg { end, stop: Some(Stop { face, rest: rest_after(left, by) }) }
            }
            flush => {
                let normal = flush.map_or(DVec2::ZERO, |(_, face)| face.normal);
                Leg { end: self.settle(start, goal, normal), stop: None }
            }
        }
    }

    /// Moves in a straight line until something blocks.
    #[inline]
    pub fn advance(&mut self, by: DVec2) -> Option<Stop> {
        let Leg { end, stop } = self.cast(self.moved.position, by);
        self.go_to(end);
        stop
    }

    /// Moves to a position that a cast has found, and reports what it passes on the way.
    #[inline]
    pub fn go_to(&mut self, end: Vec2) {
        if end != self.moved.position {
            self.pass_to(end.into());
            self.moved.go_to(end);
        }
    }

    /// Gets out of anything that it starts inside, and reports what it passes there. Returns false
    /// if it is crushed.
    #[inline]
    pub fn start(&mut self) -> bool {
        if self.is_stuck_at(self.position()) {
            self.escape();
        }
        if !self.moved.crushed {
            self.pass_to(self.position());
        }
        !self.moved.crushed
    }

    #[inline]
    fn pass_to(&mut self, end: DVec2) {
        let way = DAabb::around([self.position(), end]);
        if self.nearby.has_passable || !self.nearby.covers(way) {
            self.report_passes(&self.figure.path(self.position(), end - self.position(), 1.0));
        }
    }

    #[inline(never)]
    fn report_passes(&mut self, path: &Path) {
        if self.scene.only_fixed {
            return;
        }
        let (figure, mut passed) = (&self.figure, SmallVec::<[(f64, MoveHit); 6]>::new());
        self.scene.visit(figure.bounds, path, |target, solid| {
            if self.scene.blocks(target) {
            } else if solid.overlaps(figure, path.from) {
                passed.push((-1.0, self.hit_inside(target, solid.penetration(figure, path.from))));
            } else if let Some(impact) = solid.met_by(figure).first_impact(path)
                && path.order(impact.t, 1.0).is_lt()
            {
                let face = impact.face(path);
                let hit = self.hit_inside(target, [face.normal.rounded(), face.point.rounded()]);
                let position = face.position.rounded();
                passed.push((impact.t, MoveHit { position, started_inside: false, ..hit }));
            }
            GO_ON
        });
        passed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.target.cmp(&b.1.target)));
        self.has_passed |= !passed.is_empty();
        self.moved.hits.extend(passed.into_iter().map(|(_, hit)| hit));
    }

    /// The report of a face that the mover touches where it is.
    #[inline]
    pub fn hit(&self, face: &Face<Target>) -> MoveHit {
        let hit = self.hit_inside(face.name, [face.normal.rounded(), face.point.rounded()]);
        MoveHit { started_inside: false, ..hit }
    }

    #[inline]
    pub fn hit_inside(&self, target: Target, [normal, point]: [Vec2; 2]) -> MoveHit {
        let ((user_data, response), side) = (self.scene.judge(target), Side::facing(normal));
        let position = self.moved.position;
        MoveHit { target, user_data, response, position, point, normal, side, started_inside: true }
    }

    #[inline]
    pub fn finish(&mut self) -> Result<(), Error> {
        self.moved.position.check().map_err(Error::argument("end of the move"))?;
        if self.has_passed {
            self.moved.drop_repeated_passes();
        }
        std::mem::swap(&mut self.moved.pushed, &mut self.scene.displaced.0);
        Ok(())
    }
}
