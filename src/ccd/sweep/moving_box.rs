//! Swept AABBs: the boxes that stand for a body's path in the broad phase.
//!
//! Only relative motion makes unfixed bodies meet, so the boxes are placed in a reference frame
//! that moves with the bodies' median motion, called the drift. One box around a long diagonal path
//! would be mostly empty, so such a path is cut into pieces, each for an interval of time. A slab
//! test on two moving boxes then filters the pairs.

use crate::bodies::LocalBounds;
use crate::geometry::{Aabb, Vec2};

/// The time at which a path ends, in fixed point.
const END: u16 = 1 << 15;

/// A box that moves in a line.
#[derive(Clone, Copy)]
pub(super) struct MovingBox {
    /// A little larger than the body at the start, so that it meets whatever the exact cast does.
    start: Aabb,
    pub motion: Vec2,
}

/// The part of a moving box's path between two times.
#[derive(Clone, Copy)]
pub(super) struct PathPiece {
    pub moving_box: MovingBox,
    /// In steps of one over [`END`].
    times: [u16; 2],
    /// Whether the path has corners or rotation. If so, the body can hit another that has the same
    /// overall motion.
    pub is_curved: bool,
}

impl MovingBox {
    /// `drift` is the motion of the frame.
    #[inline(always)]
    pub fn new(local_bounds: LocalBounds, [start, end]: [Vec2; 2], drift: Vec2) -> Self {
        let (Aabb { min, max }, motion) = (local_bounds.local(), end - start);
        // The cast's tolerance grows with the shapes, as well as with their motion.
        let margin = length(motion - drift) + length(min) + length(max);
        Self { start: padded(Aabb { min: min + start, max: max + start }, margin), motion }
    }

    /// Cuts the path into at most `most` pieces, each up to about `size` long on the axis with less
    /// motion.
    #[inline(always)]
    pub fn cut(self, drift: Vec2, size: f32, most: usize, mut add: impl FnMut(PathPiece)) {
        let (travel, own) = (self.motion - drift, self.start.size());
        let slant = travel.x.abs().min(travel.y.abs());
        let size = size.max(own.x).max(own.y);
        if slant <= size {
            return add(self.whole());
        }
        let count = ((slant / size).min(most as f32) as usize + 1).min(most);
        let time = |at: usize| (at * usize::from(END) / count) as u16;
        (0..count).for_each(|at| {
            add(PathPiece { moving_box: self, times: [time(at), time(at + 1)], is_curved: false })
        });
    }

    #[inline(always)]
    pub fn whole(self) -> PathPiece {
        PathPiece { moving_box: self, times: [0, END], is_curved: false }
    }

    /// When the two boxes first touch, if they do (the slab test).
    #[inline]
    fn meeting_time(self, other: Self) -> Option<f64> {
        if self.start.overlaps(other.start) {
            return Some(0.0);
        }
        let (mut enter, mut leave) = (0.0, 1.0);
        for is_y in [false, true] {
            let axis = |vector: Vec2| f64::from(if is_y { vector.y } else { vector.x });
            let closing = axis(self.motion) - axis(other.motion);
            let near = (axis(other.start.min) - axis(self.start.max)) / closing;
            let far = (axis(other.start.max) - axis(self.start.min)) / closing;
            // With no closing speed these are infinite. They are NaN only for boxes that slide
            // along each other's edge, which their margins make a miss either way.
            let (first, last) = if near < far { (near, far) } else { (far, near) };
            enter = if first > enter { first } else { enter };
            leave = if last < leave { last } else { leave };
        }
        (enter <= leave).then_some(enter)
    }
}

/// The AABB of a whole path in the moving frame, to within a few roundings.
#[inline(always)]
pub(super) fn rough_bounds(
    local_bounds: LocalBounds,
    [start, end]: [Vec2; 2],
    drift: Vec2,
) -> Aabb {
    let (Aabb { min, max }, travel) = (local_bounds.local(), (end - start) - drift);
    let back = |value: f32| if value < 0.0 { value } else { 0.0 };
    let back = Vec2::new(back(travel.x), back(travel.y));
    Aabb { min: (min + start) + back, max: (max + start) + (travel - back) }
}

impl PathPiece {
    #[inline(always)]
    pub fn is_first(self) -> bool {
        self.times[0] == 0
    }

    /// What the box covers in its time, in the moving frame.
    #[inline(always)]
    pub fn bounds(self, drift: Vec2) -> Aabb {
        let (Aabb { min, max }, travel) = (self.moving_box.start, self.moving_box.motion - drift);
        let [from, to] = self.times.map(|time| travel * (f32::from(time) / f32::from(END)));
        let order = |a: f32, b: f32| if a < b { (a, b) } else { (b, a) };
        let ((left, right), (top, bottom)) = (order(from.x, to.x), order(from.y, to.y));
        let covered = Aabb { min: min + Vec2::new(left, top), max: max + Vec2::new(right, bottom) };
        padded(covered, length(travel))
    }

    /// Whether the two moving boxes first touch at a time within both pieces. This removes
    /// duplicates: of all the pairs of pieces of two paths, at most one passes, and its bounds
    /// overlap.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        let holds = |[from, to]: [u16; 2], time: f64| {
            let time = time * f64::from(END);
            (f64::from(from) <= time) & ((time < f64::from(to)) | (to == END))
        };
        let time = self.moving_box.meeting_time(other.moving_box);
        time.is_some_and(|time| holds(self.times, time) & holds(other.times, time))
    }
}

#[inline(always)]
fn length(vector: Vec2) -> f32 {
    vector.x.abs() + vector.y.abs()
}

/// Pads each edge by more than the rounding error of its own coordinate, and of any length up to
/// `scale`.
#[inline(always)]
fn padded(Aabb { min, max }: Aabb, scale: f32) -> Aabb {
    let least = scale * (4.0 * f32::EPSILON) + f32::MIN_POSITIVE;
    let pad = |edge: f32| edge.abs() * f32::EPSILON + least;
    Aabb {
        min: Vec2::new(min.x - pad(min.x), min.y - pad(min.y)),
        max: Vec2::new(max.x + pad(max.x), max.y + pad(max.y)),
    }
}
