//! One task's working memory, and cutting a sweep into tasks.

use std::ops::Range;

use super::candidates::{BlockCandidates, Pick};
use super::columns::PointPairColumns;
use super::real::SimdScalar;
use super::results::PointNeighbor;
use super::sweep::{Cursors, RowSweep};
use crate::broad::Budget;
use crate::error::Error;
use crate::parallel;

/// With fewer blocks than this for each task, waking a thread costs more than it saves.
pub const BLOCKS_PER_TASK: usize = 150;

/// One task's state and buffers, aligned so that no two tasks write to one cache line (false
/// sharing).
#[derive(Debug, Default)]
#[repr(align(128))]
pub struct Worker<T: SimdScalar, const D: usize> {
    /// The blocks of queries assigned to this task.
    pub share: Range<usize>,
    /// How many pairs it has found.
    pub found: usize,
    /// Why it gave up, if memory ran out.
    pub failure: Option<Error>,
    pub cursors: Cursors,
    pub candidates: BlockCandidates<T, D>,
    pub columns: PointPairColumns<T, D>,
    pub picks: Vec<Pick>,
    /// Scratch space: the queue and the results of a tree traversal.
    pub numbers: [Vec<u32>; 2],
    /// The neighbors of one point, or of all that it has searched.
    pub list: Vec<PointNeighbor<D, T>>,
    pub staged: Vec<u32>,
}

impl<T: SimdScalar, const D: usize> Worker<T, D> {
    /// Finds the candidates of the block with this number.
    #[inline]
    pub fn gather(&mut self, sweep: &RowSweep<'_, T, D>, number: usize) {
        sweep.gather(number, &mut self.cursors, &mut self.candidates);
    }
}

/// Divides `blocks` among as many workers as suit the thread pool.
pub fn workers_for<T: SimdScalar, const D: usize>(
    workers: &mut Vec<Worker<T, D>>,
    blocks: usize,
) -> &mut [Worker<T, D>] {
    share_among(workers, blocks, parallel::uneven_task_count(blocks, BLOCKS_PER_TASK))
}

/// Divides `blocks` among exactly `tasks` workers.
pub fn share_among<T: SimdScalar, const D: usize>(
    workers: &mut Vec<Worker<T, D>>,
    blocks: usize,
    tasks: usize,
) -> &mut [Worker<T, D>] {
    let workers = parallel::states(workers, tasks);
    for (task, worker) in workers.iter_mut().enumerate() {
        (worker.share, worker.found) = (parallel::share(blocks, task, tasks), 0);
        worker.failure = None;
        worker.cursors.rewind();
    }
    workers
}

pub fn total_found<T: SimdScalar, const D: usize>(workers: &[Worker<T, D>]) -> usize {
    workers.iter().map(|worker| worker.found).sum()
}

/// The error of the first task that has one.
pub fn first_failure<T: SimdScalar, const D: usize>(
    workers: &mut [Worker<T, D>],
) -> Result<(), Error> {
    workers.iter_mut().find_map(|worker| worker.failure.take()).map_or(Ok(()), Err)
}

/// One task's local count toward the shared pair limit. It updates the shared counter only
/// occasionally, because each update takes the cache line from another core, and once more when it
/// is dropped.
pub struct Tally<'a> {
    budget: &'a Budget,
    unreported: u64,
}

impl<'a> Tally<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, unreported: 0 }
    }

    pub fn is_exceeded(&self) -> bool {
        self.budget.is_exceeded()
    }

    /// Returns false once the count is known to be past its limit.
    #[inline]
    pub fn add(&mut self, amount: usize) -> bool {
        const PER_REPORT: u64 = 1 << 16;
        self.unreported += amount as u64;
        self.unreported < PER_REPORT || self.budget.spend(std::mem::take(&mut self.unreported))
    }
}

impl Drop for Tally<'_> {
    fn drop(&mut self) {
        self.budget.spend(self.unreported);
    }
}

/// One task's blocks. Code that is compiled in the caller's crate gets them as a trait object.
pub trait Blocks<T, const D: usize> {
    /// Moves on to the next block, and gives it with its candidates.
    fn next(&mut self) -> Option<&BlockCandidates<T, D>>;
}

pub struct Task<'a, T: SimdScalar, const D: usize> {
    pub sweep: &'a RowSweep<'a, T, D>,
    pub numbers: Range<usize>,
    pub worker: &'a mut Worker<T, D>,
}

impl<T: SimdScalar, const D: usize> Blocks<T, D> for Task<'_, T, D> {
    fn next(&mut self) -> Option<&BlockCandidates<T, D>> {
        self.worker.gather(self.sweep, self.numbers.next()?);
        Some(&self.worker.candidates)
    }
}
