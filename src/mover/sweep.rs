//! The state of a move in progress, and the shape cast for one straight leg of it.
//!
//! A cast is a ray cast against the Minkowski difference of each obstacle and the mover, which
//! gives the time of impact without iteration.

use smallvec::SmallVec;

use super::moved::{MoveHit, Moved};
use super::nearby::ColliderCache;
use super::scene::{Blockers, MoveScene};
use crate::error::Error;
use crate::geometry::cast::{
    Collider, Face, GO_ON, MovingShape, Obstacles, Path, STOP, first_plain_face, is_along_axis,
};
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2, PlacedShape, Side, Vec2};
use crate::query::Target;
use crate::sort::ShortSort;

/// A mover with no width is given this half-width, so that it cannot enter a seam or catch on the
/// point where two corners meet. It then stops one `f32` step short of a wall.
const LEAST_HALF_WIDTH: f64 = 1.0 / (1 << 24) as f64;
/// Far from the origin, the least half-width is this fraction of the coordinates, so that it
/// exceeds the `f64` rounding error.
const LEAST_HALF_WIDTH_SHARE: f64 = 1.0 / (1u64 << 40) as f64;
/// Colliders are cached for a move of up to this many times the mover's size.
const SHORT_MOVE: f64 = 8.0;
/// A cast that tests for contact is this many times as long as the widest gap that counts as
/// touching, so that it also finds a surface at a grazing angle.
pub(super) const PROBE_LENGTH: f64 = 64.0;

/// The hit that ended a leg early.
#[derive(Clone, Copy)]
pub(super) struct LegHit {
    pub face: Face<Target>,
    /// The part of the leg that is left.
    pub rest: DVec2,
}

pub(super) struct MoveLeg {
    pub end: Vec2,
    pub stop: Option<LegHit>,
}

/// A drop through one-way platforms: they do not block the mover while it is higher than `above`.
#[derive(Clone, Copy)]
pub(super) struct Dropping {
    pub up: DVec2,
    pub above: f64,
}

pub(super) struct MoveSweep<'a> {
    pub scene: MoveScene<'a>,
    pub shape: MovingShape<'a>,
    /// This and `nearby` are large, so they are borrowed from the caller's stack and never copied.
    pub moved: &'a mut Moved,
    pub dropping: Option<Dropping>,
    pub nearby: &'a mut ColliderCache,
    has_passed: bool,
}

impl Obstacles for MoveSweep<'_> {
    type Name = Target;

    #[inline(always)]
    fn visit(&self, path: &Path, mut visit: impl FnMut(&Collider<Target>) -> f64) {
        let mut visit = |collider: &Collider<Target>| match self.dropping {
            Some(dropping) if dropping.passes(collider, path) => GO_ON,
            _ => visit(collider),
        };
        match (self.shape.as_part(), path.bounds()) {
            (Some(own), bounds) if self.nearby.covers(bounds) => {
                _ = self.nearby.reaching(own, bounds).find(|collider| visit(collider) < 0.0);
            }
            _ => Blockers { scene: &self.scene, shape: &self.shape }.search(path, &mut visit),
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

/// The remainder of a leg, with zero for any component that rounding has reversed.
#[inline]
pub(super) fn rest_after(left: DVec2, by: DVec2) -> DVec2 {
    let onward = |left: f64, by: f64| if left * by > 0.0 { left } else { 0.0 };
    DVec2::new(onward(left.x, by.x), onward(left.y, by.y))
}

/// A mover's shape, thickened if it has no width.
#[inline(always)]
pub(super) fn moving_shape_of(placed: PlacedShape) -> MovingShape {
    let half_width = (placed.position.extent() * LEAST_HALF_WIDTH_SHARE).most(LEAST_HALF_WIDTH);
    MovingShape::thickened(placed, half_width)
}

/// The widest gap that rounding to `f32` can leave between a mover and a surface that it touches.
#[inline]
pub(super) fn float_gap(shape: &MovingShape, position: DVec2) -> f64 {
    (position.extent() + shape.scale) * 2.0 * f64::from(f32::EPSILON)
}

impl<'a> MoveSweep<'a> {
    #[inline(always)]
    pub fn new(
        scene: MoveScene<'a>,
        placed: PlacedShape<'a>,
        moved: &'a mut Moved,
        nearby: &'a mut ColliderCache,
    ) -> Self {
        let shape = moving_shape_of(placed);
        Self { scene, shape, moved, dropping: None, nearby, has_passed: false }
    }

    #[inline]
    pub fn position(&self) -> DVec2 {
        self.moved.position.into()
    }

    #[inline]
    pub fn float_gap(&self) -> f64 {
        float_gap(&self.shape, self.position())
    }

    /// Makes the cache cover a box of positions, if the box is small enough. A refill also covers
    /// `margin` around it.
    #[inline(always)]
    pub fn cache_colliders(&mut self, positions: DAabb, margin: f64) {
        if !self.nearby.covers(positions) {
            self.gather(positions, margin);
        }
    }

    fn gather(&mut self, positions: DAabb, margin: f64) {
        let is_short = positions.size().extent() <= self.shape.bounds.size().extent() * SHORT_MOVE;
        if is_short && self.shape.as_part().is_some() {
            let margin = margin
                + float_gap(&self.shape, positions.min)
                + float_gap(&self.shape, positions.max);
            self.nearby.gather(&self.scene, &self.shape, positions.grown(margin));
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
        if let Some(own) = self.shape.as_part()
            && self.nearby.covers(DAabb::at(position))
        {
            for collider in self.nearby.reaching(own, DAabb::at(position)) {
                if collider.contains(position) && test(&collider) {
                    return true;
                }
            }
            return false;
        }
        self.any_in_scene_at(position, &test)
    }

    #[inline(never)]
    fn any_in_scene_at(&self, position: DVec2, test: &dyn Fn(&Collider<Target>) -> bool) -> bool {
        let (mut found, blockers) = (false, Blockers { scene: &self.scene, shape: &self.shape });
        blockers.search(&self.shape.resting_at(position), &mut |collider| {
            found |= collider.contains(position) && test(collider);
            if found { STOP } else { GO_ON }
        });
        found
    }

    /// The first face that blocks a path, and the time of impact. A face that the path ends flush
    /// with is returned too, though it is not a hit. `bounds` are those of the path.
    #[inline(always)]
    fn first_face(&self, path: &Path, bounds: DAabb) -> Option<(f64, Face<Target>)> {
        if let Some(own) = self.shape.as_part()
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
        let path = self.shape.path(from, by, 1.0);
        self.first_face(&path, path.bounds()).is_none_or(|(t, _)| path.order(t, 1.0).is_ge())
    }

    /// The face that the mover would press on at once, if it went from a position along a unit
    /// direction.
    pub fn touching(&self, position: Vec2, direction: DVec2) -> Option<Face<Target>> {
        let gap = float_gap(&self.shape, position.into());
        let path = self.shape.path(position.into(), direction * (gap * PROBE_LENGTH), 1.0);
        let (t, face) = self.first_face(&path, path.bounds())?;
        (t * -face.normal.dot(path.by) <= gap).then_some(face)
    }

    /// Where a straight move from a free position would end. The mover stays where it is.
    pub fn cast(&mut self, start: Vec2, by: DVec2) -> MoveLeg {
        let from = DVec2::from(start);
        let (path, goal) = (self.shape.path(from, by, 1.0), from + by);
        let bounds = path.bounds();
        self.cache_colliders(bounds, by.extent());
        match self.first_face(&path, bounds) {
            Some((t, face)) if path.order(t, 1.0).is_lt() => {
                let end =
                    if t > 0.0 { self.settle(start, face.position, face.normal) } else { start };
                // At an axis-aligned wall, measure the remainder to the original goal, so that
                // rounding at the hit does not change where the slide ends.
                let left =
                    if is_along_axis(face.normal) { goal - end.into() } else { by * (1.0 - t) };
                MoveLeg { end, stop: Some(LegHit { face, rest: rest_after(left, by) }) }
            }
            flush => {
                let normal = flush.map_or(DVec2::ZERO, |(_, face)| face.normal);
                MoveLeg { end: self.settle(start, goal, normal), stop: None }
            }
        }
    }

    /// Moves in a straight line until something blocks.
    #[inline]
    pub fn advance(&mut self, by: DVec2) -> Option<LegHit> {
        let MoveLeg { end, stop } = self.cast(self.moved.position, by);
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

    /// Depenetrates the mover, and reports the sensors and passable tiles that it then overlaps.
    /// Returns false if it is crushed.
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
        let swept = DAabb::around([self.position(), end]);
        if self.nearby.has_passable || !self.nearby.covers(swept) {
            self.report_passes(&self.shape.path(self.position(), end - self.position(), 1.0));
        }
    }

    #[inline(never)]
    fn report_passes(&mut self, path: &Path) {
        if self.scene.only_fixed {
            return;
        }
        let (shape, mut passed) = (&self.shape, SmallVec::<[(f64, MoveHit); 6]>::new());
        self.scene.visit(shape.bounds, path, |target, solid| {
            if self.scene.blocks(target) {
            } else if solid.overlaps(shape, path.from) {
                passed.push((-1.0, self.hit_inside(target, solid.penetration(shape, path.from))));
            } else if let Some(impact) = solid.met_by(shape).first_impact(path)
                && path.order(impact.t, 1.0).is_lt()
            {
                let face = impact.face(path);
                let hit = self.hit_inside(target, [face.normal.rounded(), face.point.rounded()]);
                let position = face.position.rounded();
                passed.push((impact.t, MoveHit { position, started_inside: false, ..hit }));
            }
            GO_ON
        });
        passed.sort_short_by(|a, b| a.0.total_cmp(&b.0).then(a.1.target.cmp(&b.1.target)));
        self.has_passed |= !passed.is_empty();
        self.moved.hits.extend(passed.into_iter().map(|(_, hit)| hit));
    }

    /// The hit for a face that the mover touches at its current position.
    #[inline]
    pub fn hit(&self, face: &Face<Target>) -> MoveHit {
        let hit = self.hit_inside(face.name, [face.normal.rounded(), face.point.rounded()]);
        MoveHit { started_inside: false, ..hit }
    }

    #[inline]
    pub fn hit_inside(&self, target: Target, [normal, point]: [Vec2; 2]) -> MoveHit {
        let ((user_data, response), side) = (self.scene.response_to(target), Side::facing(normal));
        let position = self.moved.position;
        MoveHit { target, user_data, response, position, point, normal, side, started_inside: true }
    }

    #[inline]
    pub fn finish(&mut self) -> Result<(), Error> {
        self.moved.position.check().map_err(Error::argument("end of the move"))?;
        if self.has_passed {
            self.moved.drop_repeated_passes();
        }
        std::mem::swap(&mut self.moved.pushed, &mut self.scene.displaced.bodies);
        Ok(())
    }
}
