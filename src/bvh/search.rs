//! Ordered depth-first BVH traversal for one query: nearest child first, with branch and bound.
//!
//! A child's rank is a lower bound on the result for anything inside it: the entry time from a slab
//! test for a cast, or the squared distance for a nearest-neighbor search. Visiting low ranks first
//! tightens the limit early, which prunes the remaining nodes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use smallvec::SmallVec;

use super::node::{BRANCH, BvhNode, lanes_in};
use super::tree::Bvh;
use crate::broad::layers::Layers;
use crate::geometry::{Aabb, Vec2};
use crate::simd::{Isa, dispatch};

/// The inline capacity of the traversal stack. A deeper stack spills to the heap.
const INLINE_STACK: usize = 96;
/// A relative tolerance for rounding: a box's rank may exceed the exact result for the shape inside
/// it by this factor.
pub(crate) const RANK_TOLERANCE: f32 = 1.0 + 1.0 / (1 << 16) as f32;
/// The margin by which a swept box is widened against rounding, relative to its coordinates.
const PROBE_MARGIN: f32 = 4.0 * f32::EPSILON;
/// Makes any subnormal speed normal, so that its inverse is finite.
const SUBNORMAL_SCALE: f32 = (1 << f32::MANTISSA_DIGITS) as f32;

/// A query that can give each child of a node a rank: a lower bound on the exact result for
/// anything inside that child.
pub(crate) trait Probe: Copy {
    /// Each lane's rank, and the lanes that can be reached at all.
    fn rank<S: Simd>(self, simd: S, boxes: [f32x8<S>; 4]) -> (f32x8<S>, mask32x8<S>);
}

/// A box that moves in a straight line. Its ranks are entry times, from a slab test.
#[derive(Clone, Copy)]
pub(crate) struct SweptBox {
    start: Aabb,
    /// The reciprocal of `velocity * time_scale`, on each axis.
    inverse: Vec2,
    time_scale: f32,
}

impl SweptBox {
    #[inline]
    pub fn new(start: Aabb, velocity: Vec2) -> Self {
        let margin = |a: f32, b: f32| (a.abs() + b.abs()) * PROBE_MARGIN + f32::MIN_POSITIVE;
        let margin = Vec2::new(margin(start.min.x, start.max.x), margin(start.min.y, start.max.y));
        let is_tiny = velocity.x.is_subnormal() || velocity.y.is_subnormal();
        let time_scale = if is_tiny { SUBNORMAL_SCALE } else { 1.0 };
        let velocity = velocity * time_scale;
        Self {
            start: Aabb::new(start.min - margin, start.max + margin),
            inverse: Vec2::new(1.0 / velocity.x, 1.0 / velocity.y),
            time_scale,
        }
    }
}

impl Probe for SweptBox {
    // Zero velocity exactly on a box's edge gives NaN (zero times infinity). Because `start` was
    // widened, that case is really a miss, so either result for the lane is correct.
    #[inline(always)]
    fn rank<S: Simd>(self, _: S, boxes: [f32x8<S>; 4]) -> (f32x8<S>, mask32x8<S>) {
        let [min_x, min_y, max_x, max_y] = boxes;
        let Self { start, inverse, time_scale } = self;
        let x = ((min_x - start.max.x) * inverse.x, (max_x - start.min.x) * inverse.x);
        let y = ((min_y - start.max.y) * inverse.y, (max_y - start.min.y) * inverse.y);
        let enter = x.0.min(x.1).max(y.0.min(y.1)).max(0.0);
        let leave = x.0.max(x.1).min(y.0.max(y.1));
        (enter * time_scale, enter.simd_le(leave * RANK_TOLERANCE))
    }
}

/// A point. Ranks are squared distances.
#[derive(Clone, Copy)]
pub(crate) struct PointProbe(pub Vec2);

impl Probe for PointProbe {
    #[inline(always)]
    fn rank<S: Simd>(self, simd: S, boxes: [f32x8<S>; 4]) -> (f32x8<S>, mask32x8<S>) {
        let [min_x, min_y, max_x, max_y] = boxes;
        let (x, y) = (f32x8::splat(simd, self.0.x), f32x8::splat(simd, self.0.y));
        let dx = (min_x - x).max(x - max_x).max(0.0);
        let dy = (min_y - y).max(y - max_y).max(0.0);
        (dx * dx + dy * dy, mask32x8::splat(simd, true))
    }
}

impl Bvh {
    /// Calls `visit` with the row of each body in `mask` that ranks within a limit, roughly in
    /// order of rank. `visit` returns the new limit.
    pub fn visit_ranked(
        &self,
        isa: Isa,
        probe: impl Probe,
        mask: Layers,
        limit: f32,
        visit: &mut dyn FnMut(u32) -> f32,
    ) {
        self.visit_ranked_below(isa, self.root, probe, mask, limit, visit);
    }

    pub(super) fn visit_ranked_below(
        &self,
        isa: Isa,
        top: u32,
        probe: impl Probe,
        mask: Layers,
        limit: f32,
        visit: &mut dyn FnMut(u32) -> f32,
    ) {
        dispatch!(isa, simd => self.walk_ranked(simd, top, probe, mask, limit, visit));
    }

    #[inline(always)]
    fn walk_ranked<S: Simd>(
        &self,
        simd: S,
        top: u32,
        probe: impl Probe,
        mask: Layers,
        mut limit: f32,
        visit: &mut dyn FnMut(u32) -> f32,
    ) {
        let mut stack = SmallVec::<[(f32, u32); INLINE_STACK]>::new();
        let mut next = (0.0, top | BRANCH);
        loop {
            let (rank, id) = next;
            let mut nearest = None;
            if rank > limit * RANK_TOLERANCE {
                // Skip it: the limit has shrunk since this entry was pushed.
            } else if id & BRANCH == 0 {
                limit = visit(id);
            } else {
                let node = &self.nodes[(id & !BRANCH) as usize];
                let (ranks, reached) = probe.rank(simd, boxes_of(simd, node));
                let found = reached & ranks.simd_le(limit * RANK_TOLERANCE);
                let (ranks, base) = (ranks.to_array(), stack.len());
                for lane in lanes_in((found & node.on_layers(simd, mask)).to_bitmask()) {
                    let lane = (ranks[lane], node.ids[lane]);
                    self.prefetch(lane.1 ^ BRANCH);
                    let Some(other) = nearest.replace(lane) else { continue };
                    let (near, far) = if lane.0 < other.0 { (lane, other) } else { (other, lane) };
                    nearest = Some(near);
                    stack.push(far);
                    insert_last(&mut stack[base..]);
                }
            }
            match nearest.or_else(|| stack.pop()) {
                Some(item) => next = item,
                None => return,
            }
        }
    }
}

#[inline(always)]
pub(super) fn boxes_of<S: Simd>(simd: S, node: &BvhNode) -> [f32x8<S>; 4] {
    [
        f32x8::load_array_ref(simd, &node.min_x),
        f32x8::load_array_ref(simd, &node.min_y),
        f32x8::load_array_ref(simd, &node.max_x),
        f32x8::load_array_ref(simd, &node.max_y),
    ]
}

/// One step of insertion sort: restores descending order of rank after a push.
#[inline(always)]
fn insert_last(items: &mut [(f32, u32)]) {
    let mut at = items.len() - 1;
    while at > 0 && items[at - 1].0 < items[at].0 {
        items.swap(at - 1, at);
        at -= 1;
    }
}
