//! Building a packed Hilbert R-tree. The Hilbert order is cut into leaves, and those into twigs.
//! rstar bulk-loads the twigs' bounds, so it handles one item for about a thousand bodies.

use std::ops::Range;

use rstar::{AABB, ParentNode, RStarInsertionStrategy, RTreeNode, RTreeObject, RTreeParams};

use super::node::{FlatNode, FlatTree};
use super::order::Order;
use crate::geometry::Aabb;

const MAX_CHILDREN: usize = 4;
/// Two vectors.
const LEAVES_PER_TWIG: usize = 32;

struct Params;

impl RTreeParams for Params {
    const MIN_SIZE: usize = 2;
    const MAX_SIZE: usize = MAX_CHILDREN;
    const REINSERTION_COUNT: usize = 1;
    type DefaultInsertionStrategy = RStarInsertionStrategy;
}

/// What rstar groups: a twig.
struct RTreeItem(FlatNode);

impl RTreeObject for RTreeItem {
    type Envelope = AABB<[f32; 2]>;

    fn envelope(&self) -> Self::Envelope {
        AABB::from_corners(self.0.bounds.min.into(), self.0.bounds.max.into())
    }
}

pub(super) fn build(order: &mut Order, tree: &mut FlatTree, leaf_size: usize) {
    tree.reserve(order.len().div_ceil(leaf_size));
    cut(order, 0..order.len(), leaf_size, tree);
    order.fill(&mut tree.table);
    tree.fit_leaves(order.isa, order.tasks);
    let leaves = tree.leaves.len();
    let twigs = (0..leaves).step_by(LEAVES_PER_TWIG).map(|first| {
        let mut twig = FlatTree::twig(first..leaves.min(first + LEAVES_PER_TWIG));
        twig.bounds = tree.bounds_below(&twig);
        RTreeItem(twig)
    });
    let loaded = rstar::RTree::<_, Params>::bulk_load_with_params(twigs.collect());
    let root = flatten(loaded.root(), tree, &mut Vec::new());
    tree.join(&[root]);
}

/// Cuts a sorted run into leaves.
fn cut(order: &mut Order, run: Range<usize>, leaf_size: usize, tree: &mut FlatTree) {
    let mut start = run.start;
    while start < run.end {
        let rest = order.items(start..run.end);
        let mut len = rest.len().min(leaf_size);
        if rest.get(leaf_size).is_some_and(|next| next[0] == rest[0][0]) {
            let crowd = start..start + rest.partition_point(|item| item[0] == rest[0][0]);
            start = crowd.end;
            if order.refine(crowd.clone()) {
                cut(order, crowd, leaf_size, tree);
            } else {
                for from in crowd.clone().step_by(leaf_size) {
                    tree.add_leaf(from..crowd.end.min(from + leaf_size));
                }
            }
            continue;
        }
        // End the leaf at a large gap in the keys, since spanning it would give the leaf vast
        // bounds.
        let span = rest[len - 1][0] - rest[0][0];
        let is_gap = |pair: &[[u32; 2]]| pair[1][0] - pair[0][0] > span / 2;
        len = rest[..len].windows(2).position(is_gap).map_or(len, |before| before + 1);
        tree.add_leaf(start..start + len);
        start += len;
    }
}

fn flatten(
    node: &ParentNode<RTreeItem>,
    tree: &mut FlatTree,
    pending: &mut Vec<FlatNode>,
) -> FlatNode {
    let first = pending.len();
    for child in node.children() {
        let child = match child {
            RTreeNode::Leaf(RTreeItem(child)) => *child,
            RTreeNode::Parent(parent) => flatten(parent, tree, pending),
        };
        pending.push(child);
    }
    let mut parent = tree.join(&pending[first..]);
    parent.bounds = Aabb::new(node.envelope().lower(), node.envelope().upper());
    pending.truncate(first);
    parent
}
