//! BVH range queries: gathering all the bodies in a region, in batches.
//!
//! The traversal is breadth first and compacts the children that pass without branching, so the
//! cache misses of a whole level overlap.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use super::node::{BRANCH, BvhNode, WIDTH, lanes_in};
use super::search::{PointProbe, Probe, RANK_TOLERANCE, boxes_of};
use super::tree::Bvh;
use crate::broad::layers::Layers;
use crate::geometry::{Aabb, Vec2};
use crate::simd::pack;
use crate::simd::{Isa, dispatch, prefetch};

/// No batch has more rows than this.
pub(crate) const ROW_BATCH: usize = 64;
/// A flag on a gathered row whose body is certain to overlap the region, and so needs no exact
/// test. See [`QueryRegion::settles`].
pub(crate) const SETTLED: u32 = BRANCH;
/// The queue's capacity. When it is full, each node left in it is traversed recursively.
const QUEUE: usize = 128;
/// The number of bisection steps that refine an estimated radius.
const BISECTIONS: usize = 6;

/// A region that can be tested against the eight boxes of a node at once.
pub(crate) trait QueryRegion: Copy {
    /// The lanes whose boxes overlap or touch it.
    fn overlapping_lanes<S: Simd>(self, simd: S, boxes: [f32x8<S>; 4]) -> mask32x8<S>;

    /// Of those lanes, the ones whose bodies overlap it beyond doubt.
    #[inline(always)]
    fn settles<S: Simd>(self, simd: S, _: [f32x8<S>; 4]) -> mask32x8<S> {
        mask32x8::splat(simd, false)
    }
}

/// A query box for a set that holds only circles. It can decide most of them from their bounds
/// alone.
#[derive(Clone, Copy)]
pub(crate) struct BoxAmongCircles {
    area: Aabb,
    /// `area`, shrunk by more than the amount by which a circle's bounds are rounded outward.
    core: Aabb,
}

impl BoxAmongCircles {
    pub fn new(area: Aabb) -> Self {
        let margin =
            |min: f32, max: f32| (min.abs() + max.abs()) * 4.0 * f32::EPSILON + f32::MIN_POSITIVE;
        let margin = Vec2::new(margin(area.min.x, area.max.x), margin(area.min.y, area.max.y));
        Self { area, core: Aabb { min: area.min + margin, max: area.max - margin } }
    }
}

impl QueryRegion for BoxAmongCircles {
    #[inline(always)]
    fn overlapping_lanes<S: Simd>(self, simd: S, boxes: [f32x8<S>; 4]) -> mask32x8<S> {
        self.area.overlapping_lanes(simd, boxes)
    }

    /// A box can overlap a circle's bounds and miss the circle only at a corner of the bounds.
    #[inline(always)]
    fn settles<S: Simd>(self, simd: S, boxes: [f32x8<S>; 4]) -> mask32x8<S> {
        let ([min_x, min_y, max_x, max_y], core) = (boxes, self.core);
        let within_x = min_x.simd_gt(core.min.x) & max_x.simd_lt(core.max.x);
        let within_y = min_y.simd_gt(core.min.y) & max_y.simd_lt(core.max.y);
        core.overlapping_lanes(simd, boxes) & (within_x | within_y)
    }
}

impl QueryRegion for Aabb {
    #[inline(always)]
    fn overlapping_lanes<S: Simd>(
        self,
        _: S,
        [min_x, min_y, max_x, max_y]: [f32x8<S>; 4],
    ) -> mask32x8<S> {
        min_x.simd_le(self.max.x)
            & min_y.simd_le(self.max.y)
            & max_x.simd_ge(self.min.x)
            & max_y.simd_ge(self.min.y)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Ball {
    pub center: Vec2,
    pub radius_squared: f32,
}

impl QueryRegion for Ball {
    #[inline(always)]
    fn overlapping_lanes<S: Simd>(self, simd: S, boxes: [f32x8<S>; 4]) -> mask32x8<S> {
        let (ranks, _) = PointProbe(self.center).rank(simd, boxes);
        ranks.simd_le(self.radius_squared * RANK_TOLERANCE)
    }
}

pub(crate) type VisitRows<'a> = dyn FnMut(&[u32]) -> ControlFlow<()> + 'a;

impl Bvh {
    /// Visits the rows of the bodies in `mask` whose bounds reach a region.
    #[inline]
    pub fn gather(
        &self,
        isa: Isa,
        region: impl QueryRegion,
        mask: Layers,
        visit: &mut VisitRows,
    ) -> ControlFlow<()> {
        self.gather_below(isa, self.root, region, mask, visit)
    }

    fn gather_below(
        &self,
        isa: Isa,
        top: u32,
        region: impl QueryRegion,
        mask: Layers,
        visit: &mut VisitRows,
    ) -> ControlFlow<()> {
        let mut queue = [top; QUEUE + WIDTH];
        let left = dispatch!(isa, simd => {
            let mut rows = [0; ROW_BATCH];
            let (mut done, mut fetched, mut queued, mut found) = (0, 1, 1, 0);
            while done < queued && queued <= QUEUE {
                if done == fetched {
                    queue[done..queued].iter().for_each(|&node| self.prefetch(node));
                    fetched = queued;
                }
                let node = &self.nodes[queue[done] as usize];
                done += 1;
                let boxes = boxes_of(simd, node);
                let reached = region.overlapping_lanes(simd, boxes) & node.on_layers(simd, mask);
                let ids = u32x8::load_array_ref(simd, &node.ids);
                let bodies = (ids & BRANCH).simd_eq(0);
                queued += pack(ids & !BRANCH, reached & !bodies, &mut queue[queued..]);
                let flagged = region.settles(simd, boxes).select(ids | SETTLED, ids);
                found += pack(flagged, reached & bodies, &mut rows[found..]);
                if found > ROW_BATCH - WIDTH {
                    visit(&rows[..std::mem::take(&mut found)])?;
                }
            }
            if found > 0 {
                visit(&rows[..found])?;
            }
            ControlFlow::Continue(done..queued)
        })?;
        queue[left].iter().try_for_each(|&node| self.gather_below(isa, node, region, mask, visit))
    }

    /// A ball that probably holds `count` bodies in `mask` and not many more, judged from the
    /// leaves that share a parent with the nearest one.
    pub fn guess_ball(&self, isa: Isa, center: Vec2, count: usize, mask: Layers) -> Option<Ball> {
        dispatch!(isa, simd => {
            let far = f32x8::splat(simd, f32::INFINITY);
            let parent = self.parent_of_near_leaf(simd, center);
            let mut distances = [far; WIDTH];
            for (distances, &id) in distances.iter_mut().zip(&parent.ids) {
                let leaf = self.nodes.get((id ^ BRANCH) as usize).unwrap_or(&BvhNode::EMPTY);
                let [min_x, min_y, max_x, max_y] = boxes_of(simd, leaf);
                let (dx, dy) = ((min_x + max_x) * 0.5 - center.x, (min_y + max_y) * 0.5 - center.y);
                // Lanes outside the mask get NaN, which fails every comparison with a radius.
                let unseen = f32x8::splat(simd, f32::NAN);
                *distances = leaf.on_layers(simd, mask).select(dx * dx + dy * dy, unseen);
            }
            let mut farthest = f32x8::splat(simd, 0.0);
            for distances in distances {
                farthest = distances.simd_gt(farthest).select(distances, farthest);
            }
            let mut radius_squared = farthest.reduce_max();
            if count_within(&distances, radius_squared) < count {
                return None;
            }
            let mut step = radius_squared;
            for _ in 0..BISECTIONS {
                step *= 0.5;
                let holds_enough = count_within(&distances, radius_squared - step) >= count;
                radius_squared -= step * f32::from(u8::from(holds_enough));
            }
            Some(Ball { center, radius_squared })
        })
    }

    /// Prefetches the cache lines of a node that a query reads.
    #[inline(always)]
    pub(super) fn prefetch(&self, node: u32) {
        if let Some(node) = self.nodes.get(node as usize) {
            prefetch(&node.min_x, 0);
            prefetch(&node.max_x, 0);
            prefetch(&node.ids, 0);
        }
    }

    #[inline(always)]
    fn parent_of_near_leaf<S: Simd>(&self, simd: S, point: Vec2) -> &BvhNode {
        let mut node = &self.nodes[self.root as usize];
        let mut parent = node;
        loop {
            node.ids.iter().for_each(|&id| self.prefetch(id ^ BRANCH));
            let (ranks, _) = PointProbe(point).rank(simd, boxes_of(simd, node));
            let nearest = lanes_in(ranks.simd_eq(ranks.reduce_min()).to_bitmask()).next();
            // The id of a body, or of a vacant lane, names no node.
            match nearest.and_then(|lane| self.nodes.get((node.ids[lane] ^ BRANCH) as usize)) {
                Some(child) => (parent, node) = (node, child),
                None => return parent,
            }
        }
    }
}

#[inline(always)]
fn count_within<S: Simd>(distances: &[f32x8<S>; WIDTH], limit: f32) -> usize {
    let mut lanes = 0;
    for distances in distances {
        lanes = lanes << WIDTH | distances.simd_le(limit).to_bitmask();
    }
    lanes.count_ones() as usize
}
