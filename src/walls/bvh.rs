//! A bounding volume hierarchy (BVH) over the segments. It finds all the segments that a circle
//! overlaps, and the nearest segment where the Voronoi diagram has no list.

use super::segment::WallSegment;
use crate::geometry::real::Real;
use crate::geometry::static_bvh::StaticBvh;
use crate::geometry::{DAabb, DVec2};

const LEAF_SIZE: usize = 4;
/// A slanted segment's box is mostly empty, so a long one is split into several pieces. This bounds
/// the mean number of extra pieces for each segment.
const EXTRA_PIECES: f64 = 7.0;

#[derive(Debug)]
pub(super) struct SegmentBvh {
    tree: StaticBvh<DAabb>,
    /// The segment of each piece, in the tree's order.
    pieces: Vec<u32>,
}

impl SegmentBvh {
    /// Boxes grow by `margin`, which must cover the rounding of a distance.
    pub fn new(segments: &[WallSegment], extent: f64, margin: f64) -> Self {
        let segments = segments.iter().copied();
        let slant =
            |segment: WallSegment| segment.direction().x.abs().min(segment.direction().y.abs());
        let count = segments.len() as f64;
        let mean_slant = segments.clone().map(slant).sum::<f64>() / count;
        let piece_slant = (mean_slant / EXTRA_PIECES).max(extent / count.sqrt() / 4.0);
        let (mut boxes, mut owners) = (Vec::new(), Vec::new());
        for (index, segment) in segments.enumerate() {
            let parts = (slant(segment) / piece_slant) as u32 + 1;
            let cut =
                |at: u32| segment.start + segment.direction() * (f64::from(at) / f64::from(parts));
            boxes.extend(
                (0..parts).map(|part| DAabb::around([cut(part), cut(part + 1)]).grown(margin)),
            );
            owners.resize(boxes.len(), index as u32);
        }
        let (tree, order) = StaticBvh::new(&boxes, LEAF_SIZE);
        Self { tree, pieces: order.iter().map(|&piece| owners[piece as usize]).collect() }
    }

    /// Visits at least the segments within `limit`, a squared distance, and some more than once.
    /// Nearer ones tend to come first, and each visit returns the limit from then on.
    pub fn search(&self, point: DVec2, limit: f64, mut visit: impl FnMut(u32) -> f64) {
        let distance_squared = |bounds: DAabb| {
            let (below, above) = (bounds.min - point, point - bounds.max);
            let gap = DVec2::new(below.x.most(above.x).most(0.0), below.y.most(above.y).most(0.0));
            gap.dot(gap)
        };
        self.tree.nearest_first(distance_squared, limit, |leaf| {
            self.pieces[leaf].iter().fold(limit, |_, &segment| visit(segment))
        });
    }
}
