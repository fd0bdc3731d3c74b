//! Building the quadtree: each node splits its run where the Morton keys change quarter.
//!
//! Where bodies all overlap, splitting space parts nothing. With a filter, such a crowd is split by
//! class first, so that the walk can skip the classes that cannot meet.

use std::ops::Range;

use super::node::{Child, Tree};
use super::order::Order;
use crate::broad::Filter;

pub(super) fn build(
    order: &mut Order,
    tree: &mut Tree,
    leaf_size: usize,
    filter: Option<Filter<'_>>,
) {
    // More than any usual scene needs, so that warm frames allocate nothing.
    tree.reserve(4 * order.len().div_ceil(leaf_size) + 64);
    let all = 0..order.len();
    let root = Builder { order, tree, leaf_size }.node(all, filter);
    tree.join(&[root]);
    order.fill(&mut tree.table);
    tree.fit(order.isa, order.tasks);
}

struct Builder<'a> {
    order: &'a mut Order,
    tree: &'a mut Tree,
    leaf_size: usize,
}

impl Builder<'_> {
    /// `filter` is None below a node that was split by class.
    fn node(&mut self, run: Range<usize>, mut filter: Option<Filter<'_>>) -> Child {
        if run.len() <= self.leaf_size {
            return Child::leaf(run);
        }
        if let Some(filter) = filter.take_if(|_| self.order.is_crowd(run.clone())) {
            self.order.group(run.clone(), filter);
        }
        let items = self.order.items(run.clone());
        let has_one_key = items[0][0] == items[items.len() - 1][0];
        if has_one_key && !self.order.refine(run.clone()) {
            return self.pile(run);
        }
        let (mut siblings, mut count) = ([Child::default(); 4], 0);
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

    /// Bodies with one center cannot be told apart, so they are halved by number.
    fn pile(&mut self, run: Range<usize>) -> Child {
        if run.len() <= self.leaf_size {
            return Child::leaf(run);
        }
        let middle = run.start + run.len() / 2;
        let halves = [self.pile(run.start..middle), self.pile(middle..run.end)];
        self.tree.join(&halves)
    }
}
