//! Telling a point on a solid's surface from one in a seam, the inner boundary where parts meet.
//!
//! The test probes each face through the point. The face is exposed if a small step along it, plus
//! a far smaller step out of it, ends outside every part. Both steps are far below the resolution
//! of `f32` and far above the rounding error of `f64`.

use super::PlacedShape;
use super::part_search::SearchLimits;
use super::real::{DVec2, Real};

/// The steps, as multiples of the rounding error.
const STEP_ALONG: f64 = (1 << 16) as f64;
const STEP_OUT: f64 = (1 << 4) as f64;

impl PlacedShape<'_> {
    /// Whether a point on the boundary of some parts is surrounded by parts, and so inside the
    /// solid.
    pub(super) fn buries(self, point: DVec2, rounding: f64) -> bool {
        let (mut faces, mut open) = (0, false);
        let probe = PlacedShape::point(point);
        probe.for_each_pair(self, &SearchLimits::within(rounding), |_, probe_part, part| {
            probe_part.with_hulls(part, |_, hull| {
                let edges = hull.points.iter().zip(hull.edges);
                for (&start, &edge) in edges.filter(|(_, edge)| edge.dot(**edge) > f64::TINY_SQUARE)
                {
                    let normal = edge.outward() / edge.length();
                    if (normal.dot(start) + hull.radius).abs() <= rounding {
                        let out = normal * (rounding * STEP_OUT);
                        let along = normal.outward() * (rounding * STEP_ALONG);
                        let is_open = |step| !probe.moved(out + step).parts_overlap(self);
                        faces += 1;
                        open = open || is_open(along) || is_open(-along);
                    }
                }
            });
        });
        faces > 0 && !open
    }
}
