//! The quadtree and the R-tree.
//!
//! Both sort the bodies along a space-filling curve, so that a leaf is a run of the columns,
//! and keep the true bounds of each node. They differ in how they group those runs.

mod node;
mod order;
mod partition;
mod quadtree;
mod rtree;
mod walk;

use self::node::{FlatNode, FlatTree};
use self::order::{BODIES_PER_TASK, Order};
use self::walk::TreeWalker;
use super::Bodies;
use super::built_in::DEFAULT_LEAF_SIZE;
use super::search::PairSearch;
use crate::broad::curve::Curve;
use crate::geometry::Aabb;
use crate::ids::BodyIndex;
use crate::parallel;
use crate::profile::zone;
use crate::simd::Isa;

#[derive(Debug, Default)]
pub(super) struct TreeSpace {
    order: Order,
    /// A tree for each set.
    trees: [FlatTree; 2],
    frontier: Vec<[FlatNode; 2]>,
    walkers: Vec<TreeWalker>,
}

impl TreeSpace {
    pub fn search_quadtree(&mut self, search: &mut PairSearch<'_>, leaf_size: usize) {
        let filter = search.filter;
        self.search(search, Curve::Morton, |order, tree| {
            quadtree::build(order, tree, leaf_size, filter)
        });
    }

    pub fn search_rtree(&mut self, search: &mut PairSearch<'_>, leaf_size: usize) {
        self.search(search, Curve::Hilbert, |order, tree| rtree::build(order, tree, leaf_size));
    }

    fn search(
        &mut self,
        search: &mut PairSearch<'_>,
        curve: Curve,
        build: impl Fn(&mut Order, &mut FlatTree),
    ) {
        self.trees.iter_mut().for_each(FlatTree::clear);
        if search.sets.iter().any(|set| set.is_empty()) {
            return;
        }
        for (tree, bodies) in self.trees.iter_mut().zip(search.sets.iter()) {
            self.order.start(search.isa, curve, bodies);
            zone!("build");
            build(&mut self.order, tree);
            search.filter.into_iter().for_each(|filter| tree.fit_filters(filter));
        }
        let same_set = search.sets.second.is_none();
        let trees = [&self.trees[0], &self.trees[usize::from(!same_set)]];
        let tasks = parallel::task_count(search.sets.body_count(), BODIES_PER_TASK);
        walk::split(trees, same_set, tasks, &mut self.frontier);
        let frontier = &self.frontier;
        search.run_tasks(parallel::states(&mut self.walkers, tasks), |walker, outlet| {
            walker.walk(
                &outlet,
                trees,
                &frontier[parallel::share(frontier.len(), outlet.task, tasks)],
            )
        });
    }

    /// Appends the bodies of the first tree, in the order of its leaves.
    pub fn spatial_order(&self, order: &mut Vec<BodyIndex>) {
        let tree = &self.trees[0];
        if !tree.leaves.is_empty() {
            order.extend((0..tree.table.len() as u32).map(|at| tree.table.records.index(at)));
        }
    }

    /// Appends bodies in the order of a quadtree's leaves.
    pub fn sort(&mut self, isa: Isa, bodies: Bodies<'_>, order: &mut Vec<BodyIndex>) {
        self.trees[0].clear();
        if !bodies.is_empty() {
            self.order.start(isa, Curve::Morton, bodies);
            quadtree::build(&mut self.order, &mut self.trees[0], DEFAULT_LEAF_SIZE, None);
        }
        self.spatial_order(order);
    }

    pub fn regions(&self, view: Aabb, visit: &mut dyn FnMut(Aabb)) {
        let children = self.trees.iter().flat_map(FlatTree::nodes);
        children.map(|child| child.bounds).filter(|bounds| bounds.overlaps(view)).for_each(visit);
    }
}
