//! A mover under way, and one straight leg of its move.

use smallvec::SmallVec;

use super::moved::{MoveHit, Moved};
use super::scene::{Scene, Thing};
use crate::error::Error;
use crate::geometry::real::Real;
use crate::geometry::{Extent, PlacedShape, Precise, Side, Vec2};
use crate::tiles::STOP;
use crate::tiles::sweep::{Face, Figure, FirstTouch, Path, Piece, is_along_axis};
use crate::world::Target;

/// A mover without width is given this much each way, so that it cannot get into a seam or be
/// caught in the very point where two corners meet. It then stops one float short of a wall.
const LEAST_HALF_WIDTH: f64 = 1.0 / (1 << 24) as f64;
/// Far from the origin it is given this share of its coordinates, to stay clear of `f64` noise.
const LEAST_HALF_WIDTH_SHARE: f64 = 1.0 / (1u64 << 40) as f64;

/// What ended a leg early.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub face: Face<Target>,
    /// The part of the leg that is left.
    pub rest: Precise,
}

/// What a sweep found.
pub(super) struct Swept {
    pub first: Option<(f64, Face<Target>)>,
    /// It starts inside something that blocks on all sides.
    is_stuck: bool,
    /// Nothing is in the way at the end that was not there at the start.
    ends_clear: bool,
}

pub(super) struct Journey<'a> {
    pub scene: Scene<'a>,
    pub figure: Figure,
    pub moved: Moved,
    has_passed: bool,
}

impl<'a> Journey<'a> {
    #[inline]
    pub fn new(scene: Scene<'a>, placed: PlacedShape, velocity: Vec2) -> Self {
        let mut figure = Figure::new(placed.shape, placed.rotation);
        let half_width = (placed.position.extent() * LEAST_HALF_WIDTH_SHARE).most(LEAST_HALF_WIDTH);
        if figure.pieces.iter_mut().fold(false, |any, piece| widen(piece, half_width) | any) {
            figure = Figure::of_pieces(figure.pieces);
        }
        let moved = Moved::at(placed.position.rounded(), velocity);
        Self { scene, figure, moved, has_passed: false }
    }

    #[inline]
    pub fn position(&self) -> Precise {
        self.moved.position.into()
    }

    /// A few floats' distance: the most that rounding moves this mover.
    #[inline]
    pub fn hair(&self) -> f64 {
        (self.position().extent() + self.figure.bounds.scale()) * 2.0 * f64::from(f32::EPSILON)
    }

    /// Moves in a straight line until something blocks, and reports what it passes on the way.
    /// A mover that is inside something gets out first.
    pub fn leg(&mut self, by: Precise) -> Option<Stop> {
        let mut passed = SmallVec::new();
        let mut swept = self.sweep(by, Some(&mut passed));
        if swept.is_stuck {
            if !self.moved.crushed {
                self.escape();
            }
            if self.moved.crushed {
                return None;
            }
            passed.clear();
            swept = self.sweep(by, Some(&mut passed));
        }

        let from = self.position();
        let (path, goal) = (self.figure.path(from, by, 1.0), from + by);
        // To end flush with something is not to hit it.
        let first = swept.first.filter(|&(t, _)| path.order(t, 1.0).is_lt());
        if !passed.is_empty() {
            self.report_passed(passed, &path, first.map_or(1.0, |(t, _)| t));
        }
        let Some((t, face)) = first else {
            let end = goal.rounded();
            let is_sure = swept.ends_clear && (goal == end.into() || !self.can_hop_walls(goal));
            let normal = swept.first.map(|(_, face)| face.normal);
            self.moved.position = if is_sure { end } else { self.settle(goal, normal) };
            return None;
        };
        if t > 0.0 {
            self.moved.position = self.settle(face.position, Some(face.normal));
        }
        // Along a wall the goal stays as it was, whatever the rounding at the hit.
        let left = if is_along_axis(face.normal) { goal - self.position() } else { by * (1.0 - t) };
        Some(Stop { face, rest: rest_after(left, by) })
    }

    /// The first thing that blocks a straight move from here. Nothing moves.
    pub fn sweep(&self, by: Precise, mut passed: Option<&mut Passed>) -> Swept {
        let (figure, from) = (&self.figure, self.position());
        let (path, end) = (figure.path(from, by, 1.0), Precise::from((from + by).rounded()));
        let bounds = figure.bounds.grown((end - (from + by)).extent());
        let (mut first, mut is_stuck, mut ends_clear) = (FirstTouch::new(), false, true);
        self.scene.visit(bounds, &path, |thing, solid| {
            let meeting = self.scene.meet(solid, figure, &path, end);
            if thing.blocks() {
                is_stuck |= meeting.starts_inside && !solid.is_one_way();
                ends_clear &= meeting.starts_inside || !meeting.ends_inside;
                first.add(thing.obstacle.target, solid, &meeting, &path);
            } else if let Some(passed) = &mut passed {
                if meeting.starts_inside {
                    passed.push((0.0, hit_from_inside(thing, from, solid.way_out(figure, from))));
                } else if let Some(touch) = meeting.touch {
                    let face = touch.named(()).face(&path).named(thing.obstacle.target);
                    passed.push((touch.t, hit(thing, face.position.rounded(), &face)));
                }
            }
            if is_stuck { STOP } else { first.limit(&path) }
        });
        let first = first.finish(&path).map(|touch| (touch.t, *touch.face(&path)));
        Swept { first, is_stuck, ends_clear }
    }

    #[inline(never)]
    fn report_passed(&mut self, mut passed: Passed, path: &Path, until: f64) {
        passed.retain(|(t, hit)| hit.started_inside || path.order(*t, until).is_lt());
        let order = |hit: &MoveHit| (!hit.started_inside, hit.target);
        passed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(order(&a.1).cmp(&order(&b.1))));
        self.moved.hits.extend(passed.into_iter().map(|(_, hit)| hit));
        self.has_passed = true;
    }

    #[inline]
    pub fn finish(mut self) -> Result<Moved, Error> {
        self.moved.position.check().map_err(Error::argument("end of the move"))?;
        if self.has_passed {
            self.moved.drop_repeated_passes();
        }
        self.moved.pushed = self.scene.displaced;
        Ok(self.moved)
    }
}

/// A displacement, bent to end on the nearest float. An axis that is too small to move the mover
/// keeps its value, so that pressing on a wall still hits it.
#[inline]
pub(super) fn aim(from: Precise, by: Precise) -> Precise {
    let exact = Precise::from((from + by).rounded()) - from;
    let pick = |exact: f64, given: f64| if exact == 0.0 { given } else { exact };
    Precise::new(pick(exact.x, by.x), pick(exact.y, by.y))
}

/// What is left of a leg, without any axis that rounding has turned back.
#[inline]
pub(super) fn rest_after(left: Precise, by: Precise) -> Precise {
    let onward = |left: f64, by: f64| if left * by > 0.0 { left } else { 0.0 };
    Precise::new(onward(left.x, by.x), onward(left.y, by.y))
}

/// What a leg passes through, each with its `t`.
pub(super) type Passed = SmallVec<[(f64, MoveHit); 6]>;

#[inline]
pub(super) fn hit(thing: &Thing, position: Vec2, face: &Face<Target>) -> MoveHit {
    let way_out = [face.normal.rounded(), face.point.rounded()];
    MoveHit { started_inside: false, ..hit_from_inside(thing, position.into(), way_out) }
}

#[inline]
pub(super) fn hit_from_inside(
    thing: &Thing,
    position: Precise,
    [normal, point]: [Vec2; 2],
) -> MoveHit {
    MoveHit {
        target: thing.obstacle.target,
        user_data: thing.obstacle.user_data,
        response: thing.response,
        position: position.rounded(),
        point,
        normal,
        side: Side::facing(normal),
        started_inside: true,
    }
}

/// Returns whether the piece was too thin.
#[inline]
fn widen(piece: &mut Piece, half_width: f64) -> bool {
    match piece {
        Piece::Box(Extent { min, max }) => {
            let lack = |size: f64| if size < half_width { half_width } else { 0.0 };
            let more = Precise::new(lack(max.x - min.x), lack(max.y - min.y));
            (*min, *max) = (*min - more, *max + more);
            more != Precise::ZERO
        }
        Piece::Hull { points, radius } => {
            let is_thin = points.len() <= 2 && *radius < half_width;
            *radius = if is_thin { half_width } else { *radius };
            is_thin
        }
    }
}
