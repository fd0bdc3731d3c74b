//! Contacts of small convex shapes in `f32`, for one pair or a vector of pairs.
//!
//! Where rounding could change the verdict, the pair is handed back to be settled in `f64`.

use super::real::{Real, Vector, step};
use super::sat::{Hull, contact_points, separation};

/// The most points that a core may have to take this path.
pub(crate) const QUICK_POINTS: usize = 8;

/// Gaps and depths within this share of the largest coordinate are in doubt. Rounding adds up to
/// about 2⁻²¹ of it, so a depth that is trusted is right to a few parts in a thousand at worst.
const DOUBT: f64 = 1.0 / (1 << 13) as f64;
/// And so are those below this, whose products may have underflowed.
const LEAST_DOUBT: f64 = 1e-9;

/// A convex shape in its own coordinates. [`place`](Self::place) overwrites the points.
pub(crate) struct QuickHull<'a, R> {
    pub points: &'a mut [Vector<R>],
    /// Room for as many edges as there are points.
    pub edges: &'a mut [Vector<R>],
    pub radius: R,
    /// Where its rotation takes +x.
    pub axis: Vector<R>,
}

impl<'a, R: Real> QuickHull<'a, R> {
    /// The hull after its rotation and a move, and a bound on the numbers that went into it.
    #[inline(always)]
    fn place(self, offset: Vector<R>) -> (Hull<'a, R>, R) {
        let first = self.points[0];
        let mut extent = first.extent();
        for index in 0..self.points.len() {
            let point = self.points[index];
            let next = if index + 1 < self.points.len() { self.points[index + 1] } else { first };
            extent = point.extent().most(extent);
            // Taken before the move, the edge keeps its direction however short it is.
            self.edges[index] = (next - point).turned(self.axis);
            self.points[index] = point.turned(self.axis) + offset;
        }
        (Hull { points: self.points, edges: self.edges, radius: self.radius }, extent + self.radius)
    }
}

/// Lanes that are neither `certain` nor `doubtful` do not overlap.
pub(crate) struct QuickContact<R: Real> {
    pub certain: R::Mask,
    pub doubtful: R::Mask,
    pub normal: Vector<R>,
    pub depth: R,
    /// Relative to the first shape's position.
    pub points: [Vector<R>; 2],
}

/// The contact with `b`'s position at `offset` from `a`'s, or `None` if no lane comes close.
#[inline(always)]
pub(crate) fn quick_contact<R: Real>(
    a: QuickHull<R>,
    b: QuickHull<R>,
    offset: Vector<R>,
) -> Option<QuickContact<R>> {
    let zero = offset.x.constant(0.0);
    let origin = Vector::new(zero, zero);
    let ((a, extent_a), (b, extent_b)) =
        (step!(zero, a.place(origin)), step!(zero, b.place(offset)));
    let scale = extent_a.most(extent_b).most(offset.extent());
    let doubt = scale * zero.constant(DOUBT) + zero.constant(LEAST_DOUBT);
    let reach = a.radius + b.radius;
    let found = step!(zero, separation(a, b, zero.below(reach), doubt))?;
    let close = found.gap.below(doubt);
    if !R::any(close) {
        return None;
    }
    // Where rounded cores all but touch, rounding picks the normal.
    let unsteady = (found.gap + reach).magnitude().below(doubt);
    let certain = found.gap.below(-doubt) & !unsteady;
    Some(QuickContact {
        certain,
        doubtful: close & !certain,
        normal: found.normal + origin,
        depth: -found.gap,
        points: step!(zero, contact_points(a, b, &found, zero)),
    })
}
