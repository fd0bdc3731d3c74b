//! One search by a built-in method: choosing it, running its tasks and keeping its limits.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};

use super::grid::GridSpace;
use super::hits::Outlet;
use super::tree::TreeSpace;
use super::{Bodies, CandidateBatch, Filter, Method, Quadtree, Sets, Strategy, brute};
use crate::error::Error;
use crate::geometry::Aabb;
use crate::ids::BodyIndex;
use crate::parallel;
use crate::simd::Isa;

/// Up to this many bodies, testing every pair beats sorting them.
const FEW_BODIES: usize = 128;
/// The same for the smaller of two sets.
const FEW_TARGETS: usize = 64;
/// Fruitless steps of the grid's sweep, for each body, that cost about as much as two quadtrees.
const AUTO_PATIENCE: u64 = 12;
/// A grid that was asked for gives up only where it would seem to hang.
const GRID_PATIENCE: u64 = 2048;
/// With a filter it gives up sooner, as a tree skips a whole crowd whose bodies cannot meet.
const FILTERED_GRID_PATIENCE: u64 = 64;

/// Takes the candidates of a search, while their bodies are still in the cache.
pub(crate) trait Sink: Sync {
    /// Drops all that was accepted, and gets ready for this many tasks.
    fn start(&mut self, tasks: usize);
    /// A break ends the task, and leaves it to the sink to report that it is full.
    fn accept(&self, task: usize, batch: &CandidateBatch<'_>) -> ControlFlow<()>;
}

/// Why a search ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    TooManyPairs,
    TooMuchWaste,
}

/// A count that all tasks add to. As it only rises, whether it passes its limit does not
/// depend on the order in which they run.
#[derive(Debug)]
pub(crate) struct Budget {
    spent: AtomicU64,
    limit: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { spent: AtomicU64::new(0), limit }
    }

    /// Whether the count is still within the limit.
    pub fn spend(&self, amount: u64) -> bool {
        self.spent.fetch_add(amount, Ordering::Relaxed) + amount <= self.limit
    }

    pub fn allows(&self, amount: u64) -> bool {
        self.spent().saturating_add(amount) <= self.limit
    }

    pub fn spent(&self) -> u64 {
        self.spent.load(Ordering::Relaxed)
    }

    pub fn is_exceeded(&self) -> bool {
        !self.allows(0)
    }
}

/// What to search, and where the candidates go.
pub(crate) struct PairSearch<'a> {
    pub(super) isa: Isa,
    pub(super) sets: Sets<'a>,
    pub(super) filter: Option<Filter<'a>>,
    candidates: Budget,
    sink: &'a mut dyn Sink,
    tasks: usize,
}

/// How a search went.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    pub strategy: Strategy,
    pub candidates: usize,
    pub tasks: usize,
}

impl<'a> PairSearch<'a> {
    /// The sets must be valid.
    pub fn new(isa: Isa, sets: Sets<'a>, pair_limit: usize, sink: &'a mut dyn Sink) -> Self {
        Self { isa, sets, filter: None, candidates: Budget::new(pair_limit as u64), sink, tasks: 1 }
    }

    pub fn filtered(self, filter: Option<Filter<'a>>) -> Self {
        Self { filter, ..self }
    }

    /// Runs a task for each state. A task's `Stop` only ends it early: the budgets tell why.
    pub(super) fn run_tasks<T: Send>(
        &mut self,
        states: &mut [T],
        run: impl Fn(&mut T, Outlet<'_>) -> Result<(), Stop> + Sync,
    ) {
        self.tasks = states.len();
        self.candidates = Budget::new(self.candidates.limit);
        self.sink.start(states.len());
        let (isa, same_set) = (self.isa, self.sets.second.is_none());
        let (sink, candidates, filter) = (&*self.sink, &self.candidates, self.filter);
        parallel::for_each(states, |task, state| {
            let _ = run(state, Outlet { isa, same_set, filter, task, sink, candidates });
        });
    }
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
            return Err(Error::TooManyPairs { limit: search.candidates.limit as usize });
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
        let (cell_size, patience) = match method {
            Method::Auto if fewest > few => (None, AUTO_PATIENCE),
            Method::Grid(grid) if search.filter.is_some() => {
                (grid.cell_size, FILTERED_GRID_PATIENCE)
            }
            Method::Grid(grid) => (grid.cell_size, GRID_PATIENCE),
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
        let waste = Budget::new(patience * search.sets.body_count() as u64);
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
