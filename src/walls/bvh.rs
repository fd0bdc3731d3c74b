//! A binary bounding volume hierarchy (BVH) over the segments, split at the median.
//!
//! It finds all the segments that a circle overlaps, and the nearest segment where the Voronoi
//! diagram has no list. Median splits keep it balanced, so it needs no child pointers.

use std::ops::Range;

use super::segment::WallSegment;
use crate::geometry::DVec2;

const LEAF_SIZE: usize = 4;
/// A slanted segment's box is mostly empty, so a long one is split into several pieces. This bounds
/// the mean number of extra pieces for each segment.
const EXTRA_PIECES: f64 = 7.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct SegmentBounds {
    pub min: DVec2,
    pub max: DVec2,
}

impl SegmentBounds {
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Self {
        let far = DVec2::new(f64::MAX, f64::MAX);
        points.into_iter().fold(Self { min: far, max: -far }, |Self { min, max }, point| Self {
            min: DVec2::new(min.x.min(point.x), min.y.min(point.y)),
            max: DVec2::new(max.x.max(point.x), max.y.max(point.y)),
        })
    }

    #[inline]
    fn distance_squared(&self, point: DVec2) -> f64 {
        let most = |a: f64, b: f64| if a > b { a } else { b };
        let (below, above) = (self.min - point, point - self.max);
        let (x, y) = (most(most(below.x, above.x), 0.0), most(most(below.y, above.y), 0.0));
        x * x + y * y
    }
}

/// A node over a range of pieces has the two halves of that range as children, so only the boxes
/// are stored: those of node `i`'s children are at `2i + 1` and `2i + 2`.
#[derive(Debug, Default)]
pub(super) struct SegmentBvh {
    nodes: Vec<SegmentBounds>,
    /// The segment of each piece.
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
        let margin = DVec2::new(margin, margin);
        let mut pieces = Vec::new();
        for (index, segment) in segments.enumerate() {
            let parts = (slant(segment) / piece_slant) as u32 + 1;
            let cut =
                |at: u32| segment.start + segment.direction() * (f64::from(at) / f64::from(parts));
            pieces.extend((0..parts).map(|part| {
                let SegmentBounds { min, max } = SegmentBounds::around([cut(part), cut(part + 1)]);
                (SegmentBounds { min: min - margin, max: max + margin }, index as u32)
            }));
        }
        let leaves = pieces.len().div_ceil(LEAF_SIZE).next_power_of_two();
        let mut nodes = vec![SegmentBounds::around([]); 2 * leaves - 1];
        split(&mut nodes, 0, &mut pieces);
        Self { nodes, pieces: pieces.iter().map(|piece| piece.1).collect() }
    }

    /// Visits at least the segments within `limit`, a squared distance, and some more than once.
    /// Nearer ones tend to come first, and each visit returns the limit from then on.
    pub fn search(&self, point: DVec2, mut limit: f64, mut visit: impl FnMut(u32) -> f64) {
        if self.nodes[0].distance_squared(point) <= limit {
            self.descend(0, 0..self.pieces.len(), point, &mut limit, &mut visit);
        }
    }

    fn descend(
        &self,
        node: usize,
        range: Range<usize>,
        point: DVec2,
        limit: &mut f64,
        visit: &mut impl FnMut(u32) -> f64,
    ) {
        if range.len() <= LEAF_SIZE {
            return self.pieces[range].iter().for_each(|&segment| *limit = visit(segment));
        }
        let middle = range.start + range.len() / 2;
        let child = |node: usize, range| (self.nodes[node].distance_squared(point), node, range);
        let (left, right) =
            (child(2 * node + 1, range.start..middle), child(2 * node + 2, middle..range.end));
        for (distance_squared, node, range) in
            if right.0 < left.0 { [right, left] } else { [left, right] }
        {
            if distance_squared <= *limit {
                self.descend(node, range, point, limit, visit);
            }
        }
    }
}

fn split(nodes: &mut [SegmentBounds], node: usize, pieces: &mut [(SegmentBounds, u32)]) {
    nodes[node] =
        SegmentBounds::around(pieces.iter().flat_map(|(bounds, _)| [bounds.min, bounds.max]));
    if pieces.len() <= LEAF_SIZE {
        return;
    }
    let twice_center = |(bounds, _): &(SegmentBounds, u32)| bounds.min + bounds.max;
    let SegmentBounds { min, max } = SegmentBounds::around(pieces.iter().map(twice_center));
    let axis = if max.x - min.x < max.y - min.y { |p: DVec2| p.y } else { |p: DVec2| p.x };
    let middle = pieces.len() / 2;
    pieces.select_nth_unstable_by(middle, |a, b| {
        axis(twice_center(a)).total_cmp(&axis(twice_center(b)))
    });
    let (left, right) = pieces.split_at_mut(middle);
    split(nodes, 2 * node + 1, left);
    split(nodes, 2 * node + 2, right);
}
