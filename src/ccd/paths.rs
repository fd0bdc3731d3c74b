//! Reconstructs each body's path from the last update to this one, from the path log.
//!
//! Most paths are straight, with no rotation. One that has corners is a polyline parameterized by
//! arc length, so it is covered at constant speed. Rotation is spread evenly over the time.

use std::ops::Range;

use crate::bodies::{BodyRef, BodyStore, Flags, LocalBounds, Mark};
use crate::geometry::{DAabb, DVec2, PlacedShape, Pose, RigidMotion, Rotation, Vec2};
use crate::scratch::keep_headroom;

#[derive(Clone, Copy)]
struct TimedCorner {
    time: f64,
    position: Vec2,
}

/// How a body's path differs from a straight one.
struct Detour {
    row: u32,
    corners: Range<usize>,
    start_rotation: Rotation,
    angle: f64,
}

#[derive(Default)]
pub(crate) struct TracedPaths {
    /// In order of row.
    detours: Vec<Detour>,
    corners: Vec<TimedCorner>,
    /// For each mark of the log, its body's row and its own position there.
    order: Vec<(u32, usize)>,
}

/// A body on its path.
#[derive(Clone, Copy)]
pub(crate) struct BodyPath<'a> {
    pub body: BodyRef<'a>,
    /// The corners, without the path's two ends.
    corners: &'a [TimedCorner],
    start_rotation: Rotation,
    angle: f64,
}

/// One straight segment of a path.
pub(crate) struct PathLeg<'a> {
    pub start: PlacedShape<'a>,
    pub travel: RigidMotion,
}

impl TracedPaths {
    /// Drops the corners that a body never reached, since it was stopped on its swept path.
    pub fn cut_short(&mut self, body: BodyRef, time: f64) {
        if let Some(at) = self.detour(body) {
            let reached = self.swept(body).corners.partition_point(|corner| corner.time < time);
            let corners = &mut self.detours[at].corners;
            corners.end = corners.start + reached;
        }
    }

    /// Whether no body has a corner or a turn.
    #[inline]
    pub fn are_straight(&self) -> bool {
        self.detours.is_empty()
    }

    /// Works out the paths for an update.
    pub fn trace(&mut self, store: &BodyStore) {
        let marks = &store.moving.path_log.marks;
        let row_of =
            |handle| Some(store.find(handle).ok().filter(|body| !body.is_fixed())?.row as u32);
        let mut order = std::mem::take(&mut self.order);
        order.clear();
        order.extend((0..).zip(marks).filter_map(|(at, &(body, _))| Some((row_of(body)?, at))));
        order.sort_unstable();
        self.detours.clear();
        self.corners.clear();
        for of_one_body in order.chunk_by(|a, b| a.0 == b.0) {
            let mut runs = of_one_body.rsplit(|&(_, at)| matches!(marks[at].1, Mark::Restart));
            let since_restart = runs.next().unwrap_or_default().iter().map(|&(_, at)| marks[at].1);
            self.add_detour(store.get(of_one_body[0].0), since_restart);
        }
        self.order = order;
        keep_headroom(&mut self.order);
        keep_headroom(&mut self.detours);
        keep_headroom(&mut self.corners);
    }

    fn add_detour(&mut self, body: BodyRef, marks: impl Iterator<Item = Mark>) {
        let first = self.corners.len();
        let (mut position, mut length) = (body.set.start(body.row), 0.0);
        let (mut start_rotation, mut rotation, mut angle) = (None, None::<Rotation>, 0.0);
        for mark in marks.chain([Mark::Corner(body.position()), Mark::TurnedFrom(body.rotation())])
        {
            match mark {
                Mark::Corner(next) if next != position => {
                    length += (DVec2::from(next) - position.into()).length();
                    position = next;
                    self.corners.push(TimedCorner { time: length, position });
                }
                Mark::TurnedFrom(next) => {
                    start_rotation.get_or_insert(next);
                    angle += rotation.replace(next).map_or(0.0, |last| last.angle_to(next));
                }
                _ => {}
            }
        }
        // The last point is the end of the path, and so is not a corner.
        self.corners.truncate(self.corners.len().saturating_sub(1).max(first));
        self.corners[first..].iter_mut().for_each(|corner| corner.time /= length);
        if self.corners.len() > first || angle != 0.0 {
            let (row, corners) = (body.row as u32, first..self.corners.len());
            let start_rotation = start_rotation.unwrap_or(body.rotation());
            self.detours.push(Detour { row, corners, start_rotation, angle });
        }
    }
}

impl TracedPaths {
    #[inline(always)]
    fn detour(&self, body: BodyRef) -> Option<usize> {
        let detours = &self.detours;
        if detours.is_empty() || !body.set.flags[body.row].any(Flags::LOGGED) {
            return None;
        }
        detours.binary_search_by_key(&(body.row as u32), |detour| detour.row).ok()
    }

    /// The path along which a body is swept, unless that is straight and has no turn.
    #[inline(always)]
    pub fn curved<'a>(&'a self, body: BodyRef<'a>) -> Option<BodyPath<'a>> {
        let Detour { ref corners, start_rotation, angle, .. } = self.detours[self.detour(body)?];
        let flags = body.set.flags[body.row];
        let corners = if flags.any(Flags::SWEPT_ALONG_MOVES) { corners.clone() } else { 0..0 };
        let corners = &self.corners[corners];
        let is_curved = flags.any(Flags::FAST) && (!corners.is_empty() || angle != 0.0);
        is_curved.then_some(BodyPath { body, corners, start_rotation, angle })
    }

    pub fn swept<'a>(&'a self, body: BodyRef<'a>) -> BodyPath<'a> {
        self.curved(body).unwrap_or_else(|| BodyPath::straight(body))
    }

    /// A body's local bounds, grown so that when they move in a straight line between the path's ends,
    /// they hold the body at every time on its real path.
    #[inline]
    pub fn swept_local_bounds(&self, body: BodyRef) -> LocalBounds {
        self.curved(body).map_or(body.set.local_bounds[body.row], BodyPath::local_bounds)
    }

    /// The positions that an unfixed body went through, from its start to where it is.
    #[inline]
    pub fn waypoints<'a>(&'a self, body: BodyRef<'a>) -> impl Iterator<Item = Vec2> + Clone {
        let TracedPaths { detours, corners, .. } = self;
        let corners = &corners[self.detour(body).map_or(0..0, |at| detours[at].corners.clone())];
        let corners = corners.iter().map(|corner| corner.position);
        [body.set.start(body.row)].into_iter().chain(corners).chain([body.position()])
    }
}

impl<'a> BodyPath<'a> {
    fn straight(body: BodyRef<'a>) -> Self {
        Self { body, corners: &[], start_rotation: body.rotation(), angle: 0.0 }
    }

    /// A fixed body counts as having been where it is now all along.
    fn ends(self) -> [TimedCorner; 2] {
        let BodyRef { set, row } = self.body;
        let start = if set.is_fixed { set.position(row) } else { set.start(row) };
        [
            TimedCorner { time: 0.0, position: start },
            TimedCorner { time: 1.0, position: set.position(row) },
        ]
    }

    /// The time of the first corner after this one, or of the end.
    pub fn next_corner(self, time: f64) -> f64 {
        let next = self.corners.partition_point(|corner| corner.time <= time);
        self.corners.get(next).map_or(1.0, |corner| corner.time)
    }

    fn position_at(self, time: f64) -> DVec2 {
        let (next, [start, end]) = (self.corners.partition_point(|c| c.time <= time), self.ends());
        let from = next.checked_sub(1).map_or(start, |last| self.corners[last]);
        let to = self.corners.get(next).unwrap_or(&end);
        if time >= 1.0 {
            return end.position.into();
        }
        let run = DVec2::from(to.position) - from.position.into();
        DVec2::from(from.position) + run * ((time - from.time) / (to.time - from.time))
    }

    pub fn pose_at(self, time: f64) -> Pose {
        Pose::new(
            self.position_at(time).rounded(),
            self.start_rotation.turned_by(self.angle * time),
        )
    }

    /// The stretch between two times that have no corner between them.
    pub fn leg(self, [from, to]: [f64; 2]) -> PathLeg<'a> {
        let (position, rotation) = (self.position_at(from), self.pose_at(from).rotation);
        let travel = RigidMotion {
            motion: self.position_at(to) - position,
            angle: self.angle * (to - from),
        };
        PathLeg { start: PlacedShape { shape: self.body.shape(), position, rotation }, travel }
    }

    fn local_bounds(self) -> LocalBounds {
        let chord = Self { corners: &[], ..self };
        let deviation =
            |corner: &TimedCorner| DVec2::from(corner.position) - chord.position_at(corner.time);
        let deviation = DAabb::around(self.corners.iter().map(deviation).chain([DVec2::ZERO]));
        let turning = self.leg([0.0; 2]).start.reach_while_turning(self.angle);
        LocalBounds::of_box(deviation.plus(turning.into()).enclosing())
    }
}
