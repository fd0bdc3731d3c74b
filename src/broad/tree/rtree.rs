//! Building a packed Hilbert R-tree. The Hilbert order is cut into leaves, and rstar bulk-loads
//! their bounds, so it handles one item per leaf rather than one per body.

use std::ops::Range;

use rstar::{AABB, ParentNode, RStarInsertionStrategy, RTreeNode, RTreeObject, RTreeParams};

use super::node::{FlatNode, FlatTree, fit_leaves};
use super::order::Order;
use crate::geometry::Aabb;
use crate::parallel;

const MAX_CHILDREN: usize = 4;
/// Runs of this many leaves are bulk-loaded separately, so that threads can share the work. It is a
/// power of [`MAX_CHILDREN`], so that every node is full.
const LEAVES_PER_SUBTREE: usize = MAX_CHILDREN.pow(5);

struct Params;

impl RTreeParams for Params {
    const MIN_SIZE: usize = 2;
    const MAX_SIZE: usize = MAX_CHILDREN;
    const REINSERTION_COUNT: usize = 1;
    type DefaultInsertionStrategy = RStarInsertionStrategy;
}

/// What rstar groups: a leaf, or a subtree that is already built.
struct RTreeItem(FlatNode);

impl RTreeObject for RTreeItem {
    type Envelope = AABB<[f32; 2]>;

    fn envelope(&self) -> Self::Envelope {
        AABB::from_corners(self.0.bounds.min.into(), self.0.bounds.max.into())
    }
}

pub(super) fn build(order: &mut Order, tree: &mut FlatTree, leaf_size: usize) {
    let mut leaves = Vec::with_capacity(2 * order.len().div_ceil(leaf_size));
    cut(order, 0..order.len(), leaf_size, &mut leaves);
    order.fill(&mut tree.table);
    fit_leaves(order.isa, tree.table.edges(), &mut leaves, order.tasks);
    let mut subtrees: Vec<_> = leaves.chunks(LEAVES_PER_SUBTREE).map(|run| (run, None)).collect();
    let per_task = subtrees.len().div_ceil(order.tasks);
    parallel::for_each_job(subtrees.chunks_mut(per_task), |subtrees| {
        subtrees.iter_mut().for_each(|(leaves, loaded)| *loaded = Some(load(leaves)));
    });
    let mut pending = Vec::new();
    let loaded = subtrees.into_iter().filter_map(|(_, loaded)| loaded);
    let roots: Vec<_> = loaded.map(|loaded| flatten(loaded.root(), tree, &mut pending)).collect();
    let root = flatten(load(&roots).root(), tree, &mut pending);
    tree.join(&[root]);
}

fn load(children: &[FlatNode]) -> rstar::RTree<RTreeItem, Params> {
    rstar::RTree::bulk_load_with_params(children.iter().copied().map(RTreeItem).collect())
}

/// Cuts a sorted run into leaves.
fn cut(order: &mut Order, run: Range<usize>, leaf_size: usize, leaves: &mut Vec<FlatNode>) {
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
                let batch = |from: usize| FlatNode::leaf(from..crowd.end.min(from + leaf_size));
                leaves.extend(crowd.clone().step_by(leaf_size).map(batch));
            }
            continue;
        }
        // End the leaf at a large gap in the keys, since spanning it would give the leaf vast
        // bounds.
        let span = rest[len - 1][0] - rest[0][0];
        let is_gap = |pair: &[[u32; 2]]| pair[1][0] - pair[0][0] > span / 2;
        len = rest[..len].windows(2).position(is_gap).map_or(len, |before| before + 1);
        leaves.push(FlatNode::leaf(start..start + len));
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
