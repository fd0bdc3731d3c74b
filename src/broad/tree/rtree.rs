//! Building the R-tree: the Hilbert order is cut into batches, and rstar groups their envelopes.

use std::ops::Range;

use rstar::{AABB, ParentNode, RStarInsertionStrategy, RTreeNode, RTreeObject, RTreeParams};

use super::node::{Child, Tree, bounds_of_run};
use super::order::Order;
use crate::geometry::Aabb;
use crate::simd::dispatch;

const MAX_CHILDREN: usize = 4;

struct Params;

impl RTreeParams for Params {
    const MIN_SIZE: usize = 2;
    const MAX_SIZE: usize = MAX_CHILDREN;
    const REINSERTION_COUNT: usize = 1;
    type DefaultInsertionStrategy = RStarInsertionStrategy;
}

struct Leaf(Child);

impl RTreeObject for Leaf {
    type Envelope = AABB<[f32; 2]>;

    fn envelope(&self) -> Self::Envelope {
        AABB::from_corners(self.0.bounds.min.into(), self.0.bounds.max.into())
    }
}

pub(super) fn build(order: &mut Order, tree: &mut Tree, leaf_size: usize) {
    let mut leaves = Vec::with_capacity(2 * order.len().div_ceil(leaf_size));
    cut(order, 0..order.len(), leaf_size, &mut leaves);
    order.fill(&mut tree.table);
    let edges = tree.table.edges();
    dispatch!(order.isa, simd => for Leaf(leaf) in &mut leaves {
        leaf.bounds = bounds_of_run(simd, edges, leaf.range());
    });
    let loaded = rstar::RTree::<Leaf, Params>::bulk_load_with_params(leaves);
    let root = flatten(loaded.root(), tree, &mut Vec::new());
    tree.join(&[root]);
}

/// Cuts a sorted run into batches.
fn cut(order: &mut Order, run: Range<usize>, leaf_size: usize, leaves: &mut Vec<Leaf>) {
    let mut start = run.start;
    while start < run.end {
        let rest = order.items(start..run.end);
        let mut len = rest.len().min(leaf_size);
        if rest.get(leaf_size).is_some_and(|next| next[0] == rest[0][0]) {
            let crowd = start..start + rest.partition_point(|item| item[0] == rest[0][0]);
            start = crowd.end;
            if order.refine(crowd.clone()) {
                cut(order, crowd, leaf_size, leaves);
            } else {
                let batch = |from: usize| Child::leaf(from..crowd.end.min(from + leaf_size));
                leaves.extend(crowd.clone().step_by(leaf_size).map(batch).map(Leaf));
            }
            continue;
        }
        // A batch that spans a gap would have a vast envelope, so it closes there.
        let span = rest[len - 1][0] - rest[0][0];
        let is_gap = |pair: &[[u32; 2]]| pair[1][0] - pair[0][0] > span / 2;
        len = rest[..len].windows(2).position(is_gap).map_or(len, |before| before + 1);
        leaves.push(Leaf(Child::leaf(start..start + len)));
        start += len;
    }
}

fn flatten(node: &ParentNode<Leaf>, tree: &mut Tree, pending: &mut Vec<Child>) -> Child {
    let first = pending.len();
    for child in node.children() {
        let child = match child {
            RTreeNode::Leaf(Leaf(leaf)) => *leaf,
            RTreeNode::Parent(parent) => flatten(parent, tree, pending),
        };
        pending.push(child);
    }
    let mut parent = tree.join(&pending[first..]);
    parent.bounds = Aabb::new(node.envelope().lower(), node.envelope().upper());
    pending.truncate(first);
    parent
}
