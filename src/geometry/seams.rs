//! Telling the outer faces of a solid from the inner ones, where its parts meet.
//!
//! A face is open at a spot if a small step along it, and a far smaller one out of it, ends in
//! no part. Both steps are far below what `f32` can express and far above rounding in `f64`.

use super::PlacedShape;
use super::convex_cast::for_each_wall;
use super::parts::Reach;
use super::real::Precise;

/// The steps, as multiples of the rounding error.
const STEP_ALONG: f64 = (1 << 16) as f64;
const STEP_OUT: f64 = (1 << 4) as f64;

impl PlacedShape<'_> {
    /// Whether parts lie all around a point that is on the boundary of some of them.
    pub(super) fn buries(self, point: Precise, rounding: f64) -> bool {
        let (mut faces, mut open) = (0, false);
        let probe = PlacedShape::point(point);
        probe.for_each_face_touched(self, rounding, |normal, along| {
            faces += 1;
            open = open || !probe.moved(along + normal * (rounding * STEP_OUT)).parts_overlap(self);
        });
        faces > 0 && !open
    }

    /// For a mover that has just met a corner of the target, the normal of an outer face there
    /// that opposes the motion. Of two, the one nearer to y.
    pub(super) fn outer_normal(
        self,
        motion: Precise,
        target: PlacedShape,
        rounding: f64,
    ) -> Option<Precise> {
        let mut best = None::<Precise>;
        let rank = |normal: Precise| (normal.y.abs(), -normal.dot(motion), normal.x, normal.y);
        self.for_each_face_touched(target, rounding, |normal, along| {
            let out = normal * (rounding * STEP_OUT);
            if normal.dot(motion) < 0.0
                && best.is_none_or(|best| rank(normal) > rank(best))
                && self.moved(along - out).parts_overlap(target)
                && !self.moved(along + out).parts_overlap(target)
            {
                best = Some(normal);
            }
        });
        best
    }

    /// Gives the unit normal, out of the target, of each face in contact, with a step along the
    /// face in either direction.
    fn for_each_face_touched(
        self,
        target: PlacedShape,
        rounding: f64,
        mut visit: impl FnMut(Precise, Precise),
    ) {
        self.for_each_pair(target, &Reach::within(rounding), |_, ours, theirs| {
            ours.with_hulls(theirs, |ours, theirs| {
                for_each_wall(ours, theirs, |wall| {
                    if wall.clearance.abs() <= rounding * wall.length {
                        let normal = wall.outward / wall.length;
                        let along = normal.outward() * (rounding * STEP_ALONG);
                        visit(normal, along);
                        visit(normal, -along);
                    }
                });
            });
        });
    }
}
