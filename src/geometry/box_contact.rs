//! Contacts of axis-aligned boxes, for one pair or a SIMD vector of pairs.
//!
//! The test is that of [`boxes`](super::basic_overlap::boxes), but each edge is a position plus a
//! local offset, a sum that `f32` would round.

use super::real::{Real, Vector};

/// A box's `min` and `max`.
pub(crate) type Corners<R> = [Vector<R>; 2];

/// How far `b` must move along an axis, and against it, to separate from `a`. Each box is given as
/// its position and its two local edges, in `f64`. The order of the sums makes boxes that touch
/// give exactly zero.
#[inline(always)]
pub(crate) fn exits<R>([at_a, min_a, max_a]: [R; 3], [at_b, min_b, max_b]: [R; 3]) -> [R; 2]
where
    R: Copy + std::ops::Add<Output = R> + std::ops::Sub<Output = R>,
{
    let offset = at_b - at_a;
    [(max_a - min_b) - offset, (max_b - min_a) + offset]
}

/// The boxes overlap where `depth` is above zero.
pub(crate) struct BoxContact<R> {
    pub normal: Vector<R>,
    pub depth: R,
    pub points: [Vector<R>; 2],
}

/// The contact along the shortest of the [`exits`] in x and y. Ties go to +x, then -x, +y and -y.
#[inline(always)]
pub(crate) fn box_contact<R: Real>(
    [along_x, along_y]: [[R; 2]; 2],
    [min_a, max_a]: Corners<R>,
    [min_b, max_b]: Corners<R>,
) -> BoxContact<R> {
    let (zero, one) = (min_a.x.constant(0.0), min_a.x.constant(1.0));
    let (depth_x, depth_y) = (along_x[1].least(along_x[0]), along_y[1].least(along_y[0]));
    let on_y = depth_y.below(depth_x);
    let back =
        R::select(on_y, along_y[1], along_x[1]).below(R::select(on_y, along_y[0], along_x[0]));
    let sign = R::select(back, -one, one);
    let middle = Vector::select(back, min_a + max_b, max_a + min_b) * zero.constant(0.5);
    let low = Vector::new(min_a.x.most(min_b.x), min_a.y.most(min_b.y));
    let high = Vector::new(max_a.x.least(max_b.x), max_a.y.least(max_b.y));
    BoxContact {
        normal: Vector::select(on_y, Vector::new(zero, sign), Vector::new(sign, zero)),
        depth: depth_y.least(depth_x),
        points: [
            Vector::select(on_y, Vector::new(low.x, middle.y), Vector::new(middle.x, low.y)),
            Vector::select(on_y, Vector::new(high.x, middle.y), Vector::new(middle.x, high.y)),
        ],
    }
}
