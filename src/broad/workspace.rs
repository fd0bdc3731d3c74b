//! Choosing the built-in broad phase for a search, and holding the memory that each one reuses.

use super::grid::GridSpace;
use super::tree::TreeSpace;
use super::{Bodies, Budget, Method, PairSearch, Quadtree, Sets, Strategy, brute};
use crate::error::Error;
use crate::geometry::Aabb;
use crate::ids::BodyIndex;
use crate::simd::Isa;

/// Up to this many bodies, testing every pair beats sorting them.
const FEW_BODIES: usize = 128;
/// The same for the smaller of two sets.
const FEW_TARGETS: usize = 64;
/// The grid falls back to the quadtree after this many sweep steps per body that find nothing. They
/// cost about as much as two quadtree searches.
const AUTO_WASTE_LIMIT: u64 = 12;
/// The limit when the caller chose the grid: it falls back only where it would seem to hang.
const GRID_WASTE_LIMIT: u64 = 2048;
/// The limit with a filter is lower, since a tree can skip a whole cluster of bodies that the
/// filter keeps from pairing.
const FILTERED_GRID_WASTE_LIMIT: u64 = 64;

/// How a search went.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    pub strategy: Strategy,
    pub candidates: usize,
    pub tasks: usize,
}

/// The memory of every built-in method.
#[derive(Debug, Default)]
pub(crate) struct Workspace {
    grid: GridSpace,
    trees: TreeSpace,
    brute: brute::BruteSpace,
    /// Gives a spatial order to the bodies of a search that did not sort them.
    spare: TreeSpace,
    last: Option<Strategy>,
}

impl Workspace {
    pub fn run(&mut self, method: Method, search: &mut PairSearch<'_>) -> Result<Outcome, Error> {
        let strategy = self.run_method(method, search);
        self.last = Some(strategy);
        if search.candidates.is_exceeded() {
            return Err(Error::gave_up(search.candidates.limit as usize));
        }
        Ok(Outcome {
            strategy,
            candidates: search.candidates.spent() as usize,
            tasks: search.tasks,
        })
    }

    fn run_method(&mut self, method: Method, search: &mut PairSearch<'_>) -> Strategy {
        let Sets { first, second } = search.sets;
        let fewest = second.map_or(first.len(), |second| second.len().min(first.len()));
        let few = if second.is_some() { FEW_TARGETS } else { FEW_BODIES };
        let (cell_size, waste_limit) = match method {
            Method::Auto if fewest > few => (None, AUTO_WASTE_LIMIT),
            Method::Grid(grid) if search.filter.is_some() => {
                (grid.cell_size, FILTERED_GRID_WASTE_LIMIT)
            }
            Method::Grid(grid) => (grid.cell_size, GRID_WASTE_LIMIT),
            Method::Quadtree(tree) => {
                self.trees.search_quadtree(search, tree.leaf_size);
                return Strategy::Quadtree;
            }
            Method::RTree(tree) => {
                self.trees.search_rtree(search, tree.leaf_size);
                return Strategy::RTree;
            }
            Method::Auto | Method::BruteForce(_) => {
                self.brute.search(search);
                return Strategy::BruteForce;
            }
        };
        let waste = Budget::new(waste_limit * search.sets.body_count() as u64);
        self.grid.search(search, cell_size, &waste);
        if waste.is_exceeded() && !search.candidates.is_exceeded() {
            return self.run_method(Method::Quadtree(Quadtree::new()), search);
        }
        Strategy::Grid
    }

    /// Appends the last search's first set in spatial order, if the search kept a copy of it.
    pub fn spatial_order(&mut self, isa: Isa, order: &mut Vec<BodyIndex>) {
        match self.last {
            Some(Strategy::Grid) => self.grid.spatial_order(isa, order),
            Some(Strategy::Quadtree | Strategy::RTree) => self.trees.spatial_order(order),
            _ => self.spare.sort(isa, self.brute.first_set(), order),
        }
    }

    /// Appends any bodies in spatial order.
    pub fn sort_along_curve(&mut self, isa: Isa, bodies: Bodies<'_>, order: &mut Vec<BodyIndex>) {
        self.spare.sort(isa, bodies, order);
    }

    pub fn forget_regions(&mut self) {
        self.last = None;
    }

    /// Visits the last search's cells or nodes that overlap `view`.
    pub fn regions(&self, view: Aabb, visit: &mut dyn FnMut(Aabb)) {
        match self.last {
            Some(Strategy::Grid) => self.grid.regions(view, visit),
            Some(Strategy::Quadtree | Strategy::RTree) => self.trees.regions(view, visit),
            _ => {}
        }
    }
}
