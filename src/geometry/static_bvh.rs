//! A binary bounding volume hierarchy (BVH) over things that never move: a compound's parts, a
//! mask's rectangles or the segments of walls. It is built once, top down, by median splits.

use std::ops::Range;

use super::{Aabb, DAabb, DVec2, Vec2};

/// A box of any precision.
pub(crate) trait Bounds: Copy {
    fn union(self, other: Self) -> Self;
    fn center(self) -> DVec2;
}

impl Bounds for Aabb {
    fn union(self, other: Self) -> Self {
        Aabb::union(self, other)
    }

    fn center(self) -> DVec2 {
        Aabb::center(self).into()
    }
}

impl Bounds for DAabb {
    fn union(self, other: Self) -> Self {
        Self::around([self.min, self.max, other.min, other.max])
    }

    fn center(self) -> DVec2 {
        (self.min + self.max) * 0.5
    }
}

#[derive(Debug)]
pub(crate) struct StaticBvh<B> {
    /// In depth-first preorder. A traversal skips a subtree by adding its size, so it needs no
    /// stack.
    nodes: Vec<StaticNode<B>>,
    items: usize,
}

#[derive(Clone, Copy, Debug)]
struct StaticNode<B> {
    bounds: B,
    /// The number of nodes in its subtree. A leaf has one.
    size: u32,
    /// Where its items start in the tree's order. They end where those after its subtree start.
    first: u32,
}

/// An item's position in the low half, and above it the coordinate that it is being split by.
type SplitKey = u64;

impl<B: Bounds> StaticBvh<B> {
    /// Returns the tree, and the position of each box in the order that its leaves refer to.
    pub fn new(boxes: &[B], leaf_size: usize) -> (Self, Vec<u32>) {
        let mut keys: Vec<SplitKey> = (0..boxes.len() as u64).collect();
        let mut tree = Self { nodes: Vec::new(), items: boxes.len() };
        if let Some(first) = boxes.first() {
            // Offsets from one of the boxes keep their detail in `f32`, wherever they are.
            let center = |at: usize| (boxes[at].center() - first.center()).rounded();
            tree.add_subtree(boxes, &center, &mut keys, 0, leaf_size);
        }
        tree.nodes.shrink_to_fit();
        (tree, keys.iter().map(|&key| key as u32).collect())
    }

    fn add_subtree(
        &mut self,
        boxes: &[B],
        center: &impl Fn(usize) -> Vec2,
        keys: &mut [SplitKey],
        first: u32,
        leaf_size: usize,
    ) -> B {
        let position = |key: &SplitKey| *key as u32 as usize;
        let (root, mut bounds) = (self.nodes.len(), boxes[position(&keys[0])]);
        self.nodes.push(StaticNode { bounds, size: 1, first });
        if keys.len() <= leaf_size {
            // Selection leaves an order that may change with the standard library.
            keys.sort_unstable();
            bounds = keys.iter().map(|key| boxes[position(key)]).fold(bounds, B::union);
        } else {
            let centers = keys.iter().map(|key| center(position(key)));
            let spread = centers.map(|at| Aabb::new(at, at)).reduce(Aabb::union);
            let is_tall = spread.is_some_and(|spread| spread.size().x < spread.size().y);
            for key in &mut *keys {
                let at = center(position(key));
                let rank = in_order(if is_tall { at.y } else { at.x });
                *key = u64::from(rank) << 32 | position(key) as u64;
            }
            let half = keys.len() / 2;
            keys.select_nth_unstable(half);
            let (low, high) = keys.split_at_mut(half);
            bounds = self.add_subtree(boxes, center, low, first, leaf_size);
            let second = self.add_subtree(boxes, center, high, first + half as u32, leaf_size);
            bounds = bounds.union(second);
        }
        self.nodes[root] = StaticNode { bounds, size: (self.nodes.len() - root) as u32, first };
        bounds
    }

    /// The box around everything, if there is anything.
    #[inline]
    pub fn bounds(&self) -> Option<B> {
        self.nodes.first().map(|root| root.bounds)
    }

    /// The items of each leaf for which `wanted` accepts its bounds and those of all its ancestors.
    #[inline]
    pub fn leaves<F: Fn(B) -> bool>(&self, wanted: F) -> Leaves<'_, B, F> {
        Leaves { tree: self, wanted, next: 0 }
    }

    /// Visits the items of the leaves whose `distance` is at most `limit`. Nearer ones tend to come
    /// first, and each visit returns the limit from then on.
    pub fn nearest_first(
        &self,
        distance: impl Fn(B) -> f64,
        mut limit: f64,
        mut visit: impl FnMut(Range<usize>) -> f64,
    ) {
        // A median split halves the items, which a `u32` counts.
        let (mut stack, mut len) = ([(0.0, 0); u32::BITS as usize + 1], 0);
        let mut next = self.bounds().map(|bounds| (distance(bounds), 0));
        while let Some((gap, node)) =
            next.take().or_else(|| stack[..len].last().copied().inspect(|_| len -= 1))
        {
            if gap > limit {
                continue;
            }
            if self.nodes[node].size == 1 {
                limit = visit(self.items_of(node));
                continue;
            }
            let child = |node: usize| (distance(self.nodes[node].bounds), node);
            let (left, right) =
                (child(node + 1), child(node + 1 + self.nodes[node + 1].size as usize));
            (next, stack[len]) =
                if right.0 < left.0 { (Some(right), left) } else { (Some(left), right) };
            len += 1;
        }
    }

    #[inline]
    fn items_of(&self, leaf: usize) -> Range<usize> {
        let end = self.nodes.get(leaf + 1).map_or(self.items, |next| next.first as usize);
        self.nodes[leaf].first as usize..end
    }
}

#[derive(Clone)]
pub(crate) struct Leaves<'a, B, F> {
    tree: &'a StaticBvh<B>,
    wanted: F,
    next: usize,
}

impl<B: Bounds, F: Fn(B) -> bool> Iterator for Leaves<'_, B, F> {
    type Item = Range<usize>;

    #[inline]
    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            let (at, node) = (self.next, self.tree.nodes.get(self.next)?);
            let enters = (self.wanted)(node.bounds);
            self.next += if enters { 1 } else { node.size as usize };
            if enters && node.size == 1 {
                return Some(self.tree.items_of(at));
            }
        }
    }
}

/// Maps floats to integers of the same order.
fn in_order(value: f32) -> u32 {
    let bits = value.to_bits();
    if value.is_sign_negative() { !bits } else { bits | 1 << 31 }
}
