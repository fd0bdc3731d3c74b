//! The bounding volume hierarchy (BVH) that both trees are stored as: a flat list of nodes.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use crate::broad::Filter;
use crate::broad::filter::FilterBits;
use crate::broad::table::{EdgeColumns, Table};
use crate::geometry::Aabb;
use crate::parallel;
use crate::simd::{Isa, LANES, dispatch, lanes_below};

/// A leaf or an inner node, as its parent holds it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FlatNode {
    pub bounds: Aabb,
    /// The union of the filter data of all the bodies below. Without a filter, it matches
    /// everything.
    filter: FilterBits,
    /// Where a leaf's bodies are in the table, or a node's children in the list.
    start: u32,
    len: u32,
    pub is_leaf: bool,
}

impl FlatNode {
    pub fn leaf(run: Range<usize>) -> Self {
        Self {
            bounds: Aabb::default(),
            filter: FilterBits::default(),
            start: run.start as u32,
            len: run.len() as u32,
            is_leaf: true,
        }
    }

    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }

    /// Whether a body below this may pair with one below the other.
    #[inline(always)]
    pub fn meets(&self, other: &Self) -> bool {
        self.bounds.overlaps(other.bounds) && self.filter.meets(other.filter)
    }

    #[inline(always)]
    pub fn is(&self, other: &Self) -> bool {
        (self.start == other.start) & (self.is_leaf == other.is_leaf)
    }
}

#[derive(Debug, Default)]
pub(super) struct FlatTree {
    pub table: Table,
    /// Siblings lie together, after their own children. The root is last.
    children: Vec<FlatNode>,
}

impl FlatTree {
    pub fn clear(&mut self) {
        self.children.clear();
    }

    pub fn reserve(&mut self, children: usize) {
        self.children.reserve(children);
    }

    /// Stores some siblings, and returns their parent.
    pub fn join(&mut self, siblings: &[FlatNode]) -> FlatNode {
        let start = self.children.len() as u32;
        self.children.extend_from_slice(siblings);
        FlatNode { start, len: siblings.len() as u32, ..FlatNode::default() }
    }

    pub fn root(&self) -> FlatNode {
        self.children.last().copied().unwrap_or_default()
    }

    #[inline(always)]
    pub fn children(&self, node: &FlatNode) -> &[FlatNode] {
        &self.children[node.range()]
    }

    pub fn all_children(&self) -> &[FlatNode] {
        &self.children
    }

    /// Computes the filter data of every body, and its union for every node.
    pub fn fit_filters(&mut self, filter: Filter<'_>) {
        self.table.fill_filters(Some(filter), 0);
        for index in 0..self.children.len() {
            let child = self.children[index];
            self.children[index].filter = if child.is_leaf {
                self.table.filters().union(child.range())
            } else {
                let filters = self.children(&child).iter().map(|child| child.filter);
                filters.fold(FilterBits::NONE, FilterBits::union)
            };
        }
    }

    /// Works out every node's bounds from the table.
    pub fn fit(&mut self, isa: Isa, tasks: usize) {
        fit_leaves(isa, self.table.edges(), &mut self.children, tasks);
        for index in 0..self.children.len() {
            let child = self.children[index];
            if !child.is_leaf {
                let bounds = self.children(&child).iter().map(|child| child.bounds);
                self.children[index].bounds = bounds.reduce(Aabb::union).unwrap_or_default();
            }
        }
    }
}

/// Works out the bounds of those children that are leaves.
pub(super) fn fit_leaves(
    isa: Isa,
    edges: EdgeColumns<'_>,
    children: &mut [FlatNode],
    tasks: usize,
) {
    let per_task = children.len().div_ceil(tasks).max(1);
    parallel::for_each_job(children.chunks_mut(per_task), |children| {
        dispatch!(isa, simd => for child in children.iter_mut() {
            if child.is_leaf {
                child.bounds = bounds_of_run(simd, edges, child.range());
            }
        });
    });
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
