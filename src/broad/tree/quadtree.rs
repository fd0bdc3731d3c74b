//! Building a linear quadtree: each node splits its run where the Morton keys change quadrant.
//!
//! Bodies that all overlap cannot be separated by splitting space. With a filter, such a cluster is
//! first split by filter data, so that the traversal can skip the groups that cannot pair.

use std::ops::Range;

use super::node::{FlatNode, FlatTree};
use super::order::Order;
use crate::broad::Filter;

pub(super) fn build(
    order: &mut Order,
    tree: &mut FlatTree,
    leaf_size: usize,
    filter: Option<Filter<'_>>,
) {
    // More than any usual scene needs, so that warm frames allocate nothing.
    tree.reserve(4 * order.len().div_ceil(leaf_size) + 64);
    let all = 0..order.len();
    let root = QuadtreeBuilder { order, tree, leaf_size }.node(all, filter);
    tree.join(&[root]);
    order.fill(&mut tree.table);
    tree.fit(order.isa, order.tasks);
}

struct QuadtreeBuilder<'a> {
    order: &'a mut Order,
    tree: &'a mut FlatTree,
    leaf_size: usize,
}

impl QuadtreeBuilder<'_> {
    /// Builds the subtree of a run. `filter` is None below a node that was split by filter data.
    fn node(&mut self, run: Range<usize>, mut filter: Option<Filter<'_>>) -> FlatNode {
        if run.len() <= self.leaf_size {
            return FlatNode::leaf(run);
        }
        if let Some(filter) = filter.take_if(|_| self.order.is_crowd(run.clone())) {
            self.order.group(run.clone(), filter);
        }
        let items = self.order.items(run.clone());
        let has_one_key = items[0][0] == items[items.len() - 1][0];
        if has_one_key && !self.order.refine(run.clone()) {
            return self.split_by_count(run);
        }
        let (mut siblings, mut count) = ([FlatNode::default(); 4], 0);
        for half in self.halves(run) {
            // A half that fits one leaf stays whole, which keeps leaves well filled.
            let quarters =
                if half.len() > self.leaf_size { self.halves(half) } else { [half, 0..0] };
            for quarter in quarters.into_iter().filter(|quarter| !quarter.is_empty()) {
                siblings[count] = self.node(quarter, filter);
                count += 1;
            }
        }
        self.tree.join(&siblings[..count])
    }

    /// Cuts a run where the highest bit that differs among its keys changes.
    fn halves(&self, run: Range<usize>) -> [Range<usize>; 2] {
        let items = self.order.items(run.clone());
        let Some(bit) = (items[0][0] ^ items[items.len() - 1][0]).checked_ilog2() else {
            return [run, 0..0];
        };
        let middle = run.start + items.partition_point(|[key, _]| key >> bit & 1 == 0);
        [run.start..middle, middle..run.end]
    }

    /// Splits bodies that share a center into halves by count, since no key tells them apart.
    fn split_by_count(&mut self, run: Range<usize>) -> FlatNode {
        if run.len() <= self.leaf_size {
            return FlatNode::leaf(run);
        }
        let middle = run.start + run.len() / 2;
        let halves = [self.split_by_count(run.start..middle), self.split_by_count(middle..run.end)];
        self.tree.join(&halves)
    }
}
