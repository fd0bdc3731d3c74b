//! Building a linear quadtree: each node splits its run where the Morton keys change quadrant.
//!
//! Bodies that all overlap cannot be separated by splitting space. With a filter, such a cluster is
//! first split by filter data, so that the traversal can skip the groups that cannot pair.

use smallvec::SmallVec;

use std::ops::Range;

use super::node::{FlatNode, FlatTree};
use super::order::Order;
use crate::broad::Filter;
use crate::broad::sort::Keyed;

/// A node with up to this many times a leaf's capacity is a twig. Its leaves, which are seldom
/// full, then mostly fit two vectors.
const TWIG_CAPACITY: usize = 18;
const MOST_COUNTED: usize = 128;

pub(super) fn build(
    order: &mut Order,
    tree: &mut FlatTree,
    leaf_size: usize,
    filter: Option<Filter<'_>>,
) {
    tree.reserve(order.len().div_ceil(leaf_size));
    let all = Part { bodies: 0..order.len(), may_group: filter.is_some(), shares_center: false };
    let root = QuadtreeBuilder { order, tree, leaf_size, filter }.node(all);
    tree.join(&[root]);
    order.fill(&mut tree.table);
    tree.fit_leaves(order.isa, order.tasks);
    tree.fit_inner();
}

struct QuadtreeBuilder<'a> {
    order: &'a mut Order,
    tree: &'a mut FlatTree,
    leaf_size: usize,
    filter: Option<Filter<'a>>,
}

/// A run of the bodies, and the ways of splitting it that are left.
struct Part {
    bodies: Range<usize>,
    /// False below a split by filter data.
    may_group: bool,
    shares_center: bool,
}

impl QuadtreeBuilder<'_> {
    fn node(&mut self, part: Part) -> FlatNode {
        let most_in_twig = self.leaf_size.saturating_mul(TWIG_CAPACITY);
        if part.bodies.len() <= most_in_twig {
            let first = self.tree.leaves.len();
            self.add_leaves(part);
            return FlatTree::twig(first..self.tree.leaves.len());
        }
        let mut siblings = SmallVec::<[FlatNode; 4]>::new();
        for half in self.halves(part) {
            // A half that fits one twig stays whole, which keeps twigs well filled.
            if half.bodies.len() <= most_in_twig {
                siblings.push(self.node(half));
            } else {
                for quarter in self.halves(half) {
                    siblings.push(self.node(quarter));
                }
            }
        }
        self.tree.join(&siblings)
    }

    fn add_leaves(&mut self, part: Part) {
        if part.bodies.len() <= self.leaf_size {
            return self.tree.add_leaf(part.bodies);
        }
        let [first, second] = self.halves(part);
        self.add_leaves(first);
        self.add_leaves(second);
    }

    /// Cuts two or more bodies where the highest bit that differs among their keys changes, or in
    /// the middle if nothing tells them apart.
    #[inline(always)]
    fn halves(&mut self, mut part: Part) -> [Part; 2] {
        if part.may_group || self.differing_bit(&part).is_none() {
            self.sort_again(&mut part);
        }
        let Range { start, end } = part.bodies;
        let lower = self.differing_bit(&part).map_or((end - start) / 2, |bit| {
            let (items, is_lower) =
                (self.order.items(start..end), |&[key, _]: &Keyed| key >> bit & 1 == 0);
            // Counting is vectorized, while each step of a binary search waits for the last.
            match items.len() {
                ..=MOST_COUNTED => {
                    items.iter().map(|item| u32::from(is_lower(item))).sum::<u32>() as usize
                }
                _ => items.partition_point(is_lower),
            }
        });
        [Part { bodies: start..start + lower, ..part }, Part { bodies: start + lower..end, ..part }]
    }

    #[inline(always)]
    fn differing_bit(&self, part: &Part) -> Option<u32> {
        let items = self.order.items(part.bodies.clone());
        (items[0][0] ^ items[items.len() - 1][0]).checked_ilog2()
    }

    fn sort_again(&mut self, part: &mut Part) {
        if let Some(filter) = self.filter
            && part.may_group
            && self.order.is_crowd(part.bodies.clone())
        {
            self.order.group(part.bodies.clone(), filter);
            part.may_group = false;
        }
        if self.differing_bit(part).is_none() && !part.shares_center {
            part.shares_center = !self.order.refine(part.bodies.clone());
        }
    }
}
