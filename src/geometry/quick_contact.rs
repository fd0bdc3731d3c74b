//! The separating axis test in `f32` for small convex shapes, on one pair or a SIMD vector of
//! pairs.
//!
//! This is a floating-point filter: a pair whose result rounding could change is marked `ambiguous`,
//! and the caller repeats it in `f64`.

use super::real::{Real, Vector, step};
use super::sat::{Hull, contact_points, separation};

/// The most points that a core may have to take this path.
pub(crate) const QUICK_POINTS: usize = 8;

/// A gap or depth below this fraction of the largest coordinate is ambiguous. Rounding adds up to
/// about 2⁻²¹ of that coordinate, so an accepted depth is right to a few parts in a thousand at
/// worst.
const RELATIVE_TOLERANCE: f64 = 1.0 / (1 << 13) as f64;
/// A gap or depth below this is ambiguous at any scale, because its products may have underflowed.
const ABSOLUTE_TOLERANCE: f64 = 1e-9;

/// A convex shape in its own coordinates. [`place`](Self::place) overwrites the points.
pub(crate) struct QuickHull<'a, R> {
    pub points: &'a mut [Vector<R>],
    /// An output buffer with one edge for each point.
    pub edges: &'a mut [Vector<R>],
    pub radius: R,
    /// Where its rotation takes +x.
    pub axis: Vector<R>,
}

impl<'a, R: Real> QuickHull<'a, R> {
    /// Rotates and moves the hull. Also returns the magnitude of its coordinates, which scales the
    /// error bound.
    #[inline(always)]
    fn place(self, offset: Vector<R>) -> (Hull<'a, R>, R) {
        let first = self.points[0];
        let mut extent = first.extent();
        for index in 0..self.points.len() {
            let point = self.points[index];
            let next = if index + 1 < self.points.len() { self.points[index + 1] } else { first };
            extent = point.extent().most(extent);
            // Compute the edge before translating, so that rounding cannot change the direction of
            // a short one.
            self.edges[index] = (next - point).turned(self.axis);
            self.points[index] = point.turned(self.axis) + offset;
        }
        (Hull { points: self.points, edges: self.edges, radius: self.radius }, extent + self.radius)
    }
}

/// Lanes that are neither `certain` nor `ambiguous` do not overlap.
pub(crate) struct QuickContact<R: Real> {
    pub certain: R::Mask,
    pub ambiguous: R::Mask,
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
    let tolerance = scale * zero.constant(RELATIVE_TOLERANCE) + zero.constant(ABSOLUTE_TOLERANCE);
    let radius_sum = a.radius + b.radius;
    let found = step!(zero, separation(a, b, zero.below(radius_sum), tolerance))?;
    let close = found.gap.below(tolerance);
    if !R::any(close) {
        return None;
    }
    // If the cores of two rounded shapes almost touch, rounding error decides the normal.
    let unstable_normal = (found.gap + radius_sum).magnitude().below(tolerance);
    let certain = found.gap.below(-tolerance) & !unstable_normal;
    Some(QuickContact {
        certain,
        ambiguous: close & !certain,
        normal: found.normal + origin,
        depth: -found.gap,
        points: step!(zero, contact_points(a, b, &found, zero)),
    })
}
