//! The bounding volume hierarchy (BVH) that both trees are stored as: flat lists of nodes.
//!
//! A leaf is a run of the bodies, and a twig, the lowest inner node, is a run of the leaves. Both
//! have their children's bounds as columns, so that a vector tests many at once.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use crate::broad::Filter;
use crate::broad::filter::FilterBits;
use crate::broad::records::PADDING;
use crate::broad::table::{EdgeColumns, Table};
use crate::geometry::Aabb;
use crate::parallel;
use crate::scratch::room;
use crate::simd::{Isa, LANES, dispatch, lanes_below};

/// A leaf or an inner node, as its parent holds it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FlatNode {
    pub bounds: Aabb,
    /// The union of the filter data of all the bodies below. Without a filter, it matches
    /// everything.
    filter: FilterBits,
    /// Where its children are: in the table, among the leaves, or among the inner nodes.
    start: u32,
    len: u32,
    pub is_twig: bool,
}

impl FlatNode {
    fn over(children: Range<usize>) -> Self {
        Self { start: children.start as u32, len: children.len() as u32, ..Self::default() }
    }

    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }

    /// Whether a body below this may pair with one below the other.
    #[inline(always)]
    pub fn meets(&self, other: &Self) -> bool {
        self.bounds.overlaps(other.bounds) && self.may_pair_with(other)
    }

    #[inline(always)]
    pub fn may_pair_with(&self, other: &Self) -> bool {
        self.filter.meets(other.filter)
    }

    /// Whether two nodes of one tree, both leaves or both inner nodes, are the same.
    #[inline(always)]
    pub fn is(&self, other: &Self) -> bool {
        (self.start == other.start) & (self.is_twig == other.is_twig)
    }
}

#[derive(Debug, Default)]
pub(super) struct FlatTree {
    pub table: Table,
    pub leaves: Vec<FlatNode>,
    leaf_edges: [Vec<f32>; 4],
    /// Siblings lie together, after their own children. The root is last.
    inner: Vec<FlatNode>,
}

impl FlatTree {
    pub fn clear(&mut self) {
        self.leaves.clear();
        self.inner.clear();
    }

    /// Makes room for more nodes than any usual scene needs, so that warm frames allocate nothing.
    pub fn reserve(&mut self, full_leaves: usize) {
        let leaves = 4 * full_leaves + 64;
        self.leaves.reserve(leaves);
        self.inner.reserve(leaves / 2);
        self.leaf_edges.iter_mut().for_each(|column| _ = room(column, leaves));
    }

    pub fn add_leaf(&mut self, bodies: Range<usize>) {
        self.leaves.push(FlatNode::over(bodies));
    }

    pub fn twig(leaves: Range<usize>) -> FlatNode {
        FlatNode { is_twig: true, ..FlatNode::over(leaves) }
    }

    /// Stores some siblings, and returns their parent.
    pub fn join(&mut self, siblings: &[FlatNode]) -> FlatNode {
        let start = self.inner.len();
        self.inner.extend_from_slice(siblings);
        FlatNode::over(start..self.inner.len())
    }

    pub fn root(&self) -> FlatNode {
        self.inner.last().copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn children(&self, node: &FlatNode) -> &[FlatNode] {
        if node.is_twig { &self.leaves[node.range()] } else { &self.inner[node.range()] }
    }

    pub fn nodes(&self) -> impl Iterator<Item = &FlatNode> {
        self.leaves.iter().chain(&self.inner)
    }

    #[inline(always)]
    pub fn leaf_edges(&self) -> EdgeColumns<'_> {
        let ([a, b, c, d], len) = (&self.leaf_edges, self.leaves.len() + PADDING);
        EdgeColumns([&a[..len], &b[..len], &c[..len], &d[..len]])
    }

    /// Computes the filter data of every body, and its union for every node.
    pub fn fit_filters(&mut self, filter: Filter<'_>) {
        self.table.fill_filters(Some(filter), 0);
        for leaf in &mut self.leaves {
            leaf.filter = self.table.filters().union(leaf.range());
        }
        for index in 0..self.inner.len() {
            let filters = self.children(&self.inner[index]).iter().map(|child| child.filter);
            self.inner[index].filter = filters.fold(FilterBits::NONE, FilterBits::union);
        }
    }

    /// Works out the leaves' bounds from the table.
    pub fn fit_leaves(&mut self, isa: Isa, tasks: usize) {
        let (edges, per_task) = (self.table.edges(), self.leaves.len().div_ceil(tasks).max(1));
        parallel::for_each_job(self.leaves.chunks_mut(per_task), |leaves| {
            dispatch!(scalar isa, simd => for leaf in leaves.iter_mut() {
                leaf.bounds = bounds_of_run(simd, edges, leaf.range());
            });
        });
        let len = self.leaves.len() + PADDING;
        let [min_x, min_y, max_x, max_y] = self.leaf_edges.each_mut().map(|edge| room(edge, len));
        for (at, FlatNode { bounds: Aabb { min, max }, .. }) in self.leaves.iter().enumerate() {
            (min_x[at], min_y[at], max_x[at], max_y[at]) = (min.x, min.y, max.x, max.y);
        }
    }

    /// Works out the inner nodes' bounds from those of the leaves.
    pub fn fit_inner(&mut self) {
        for index in 0..self.inner.len() {
            self.inner[index].bounds = self.bounds_below(&self.inner[index]);
        }
    }

    pub fn bounds_below(&self, node: &FlatNode) -> Aabb {
        self.children(node).iter().map(|child| child.bounds).reduce(Aabb::union).unwrap_or_default()
    }
}

#[inline(always)]
fn bounds_of_run<S: Simd>(simd: S, edges: EdgeColumns<'_>, run: Range<usize>) -> Aabb {
    let (high, low) = (f32x16::splat(simd, f32::MAX), f32x16::splat(simd, f32::MIN));
    let [mut min_x, mut min_y, mut max_x, mut max_y] = [high, high, low, low];
    for start in run.clone().step_by(LANES) {
        let live = mask32x16::from_bitmask(simd, lanes_below(run.end - start).into());
        let block = edges.block(simd, start).0;
        min_x = min_x.min(live.select(block[0], high));
        min_y = min_y.min(live.select(block[1], high));
        max_x = max_x.max(live.select(block[2], low));
        max_y = max_y.max(live.select(block[3], low));
    }
    Aabb::new([min_x.reduce_min(), min_y.reduce_min()], [max_x.reduce_max(), max_y.reduce_max()])
}
