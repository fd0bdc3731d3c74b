//! What all batches share: their working memory, their order and tasks, and the checks on their input.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::candidates::list::{NearKeys, PacketCandidates};
use super::candidates::rank::Closest;
use super::staging::Staged;
use crate::bodies::RankedSlots;
use crate::bodies::{BodyRef, Lookup};
use crate::broad::curve::{SpatialOrder, unsorted};
use crate::broad::layers::Layers;
use crate::broad::sort::Keyed;
use crate::bvh::{Probe, Stream, WALKS};
use crate::caller;
use crate::error::Error;
use crate::geometry::{Aabb, Fault};
use crate::ids::{BodyHandle, TileRef};
use crate::parallel;
use crate::query::filter::Filter;
use crate::query::nearest::KNearest;
use crate::query::overlap::HandleBits;
use crate::query::queries::Queries;
use crate::query::results::NearBody;
use crate::simd::prefetch;

/// With fewer queries than this for each task, waking a thread costs more than it saves.
const LEAST_QUERIES_PER_TASK: usize = 256;
/// The sort stores each query's index in 32 bits.
const MOST_QUERIES: usize = u32::MAX as usize;

/// A pool of working memory. Batches only read the world and may run concurrently, so each takes a
/// workspace out of the pool while it runs.
#[derive(Default)]
pub(crate) struct Workspaces(Mutex<Vec<BatchWorkspace>>);

impl Workspaces {
    pub(super) fn with_workspace<T>(&self, work: impl FnOnce(&mut BatchWorkspace) -> T) -> T {
        let mut workspace = self.idle().pop().unwrap_or_default();
        let outcome = work(&mut workspace);
        self.idle().push(workspace);
        outcome
    }

    fn idle(&self) -> MutexGuard<'_, Vec<BatchWorkspace>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
pub(super) struct BatchWorkspace {
    order: Vec<Keyed>,
    curve: SpatialOrder,
    pub tasks: Vec<Task>,
}

/// The working memory of one task, and the lists that it has found.
#[derive(Default)]
pub(super) struct Task {
    pub stream: Stream,
    pub ranked: RankedSlots,
    pub candidates: PacketCandidates,
    pub searches: Vec<KNearest>,
    pub least_keys: Vec<NearKeys>,
    pub closest: Vec<Closest>,
    pub bodies: Staged<BodyHandle>,
    pub tiles: Staged<TileRef>,
    pub nearest: Staged<NearBody>,
    pub spare_handles: HandleBits,
    pub spare_tiles: Vec<TileRef>,
}

impl BatchWorkspace {
    /// Sorts `count` queries by their `place`, if any, and gives each task a contiguous run of them. Each query
    /// is in exactly one run. Returns the tasks.
    pub(super) fn run(
        &mut self,
        queries: &Queries<'_>,
        count: usize,
        place: Option<impl Fn(usize) -> Aabb>,
        filter: &Filter<'_>,
        work: impl Fn(&mut Task, &[Keyed], &Filter<'_>) + Sync,
    ) -> &mut [Task] {
        let isa = queries.isa;
        let order = match &place {
            Some(place) => {
                let order = self.curve.sort_all(isa, &mut self.order, count, place);
                self.curve.sort_crowded_cells(isa, order, place);
                order
            }
            None => unsorted(&mut self.order, count),
        };
        if !filter.predicates.is_empty() {
            let tasks = parallel::states(&mut self.tasks, 1);
            work(&mut tasks[0], order, filter);
            return tasks;
        }
        let shares = parallel::uneven_task_count(count, LEAST_QUERIES_PER_TASK);
        let (tasks, rules) = (parallel::states(&mut self.tasks, shares), filter.rules);
        parallel::for_each(tasks, |index, task| {
            let run = &order[parallel::share(count, index, shares)];
            work(task, run, &Filter { rules, predicates: &[] });
        });
        tasks
    }
}

impl Queries<'_> {
    /// Traverses the bodies nearest first for several probes at once, each with its own limit.
    /// `visit` takes a probe's index and a body that it has reached, and returns the probe's new
    /// limit.
    #[inline]
    pub(super) fn walk_together(
        &self,
        stream: &mut Stream,
        (probes, limits): (&[impl Probe], &mut [f32; WALKS]),
        mask: Layers,
        mut visit: impl FnMut(usize, BodyRef) -> f32,
    ) {
        let isa = self.isa;
        for set in self.store.sets() {
            let mut visit = |walk: usize, row: u32| visit(walk, BodyRef { set, row: row as usize });
            match set.lookup_for(isa, mask, probes.len()) {
                Some(Lookup::Tree(tree)) => {
                    let prefetch = |row| set.prefetch_with_user_data(row);
                    stream.walk(isa, tree, (probes, limits), mask, prefetch, &mut visit);
                }
                Some(scan) => probes.iter().enumerate().for_each(|(walk, &probe)| {
                    scan.visit_ranked(isa, probe, mask, limits[walk], &mut |row| {
                        limits[walk] = visit(walk, row);
                        limits[walk]
                    });
                }),
                None => {}
            }
        }
    }
}

/// Splits a run into groups, and prefetches the next group's inputs as it yields each one. It ends
/// early if the caller interrupts.
pub(super) fn groups<'a, T>(
    run: &'a [Keyed],
    len: usize,
    inputs: &[T],
) -> impl Iterator<Item = &'a [Keyed]> {
    run.chunks(len).take_while(|_| !caller::should_stop()).enumerate().map(move |(index, group)| {
        for &[_, coming] in run.iter().skip((index + 1) * len).take(len) {
            prefetch(inputs, coming as usize);
        }
        group
    })
}

/// An argument with a value for each query, or one for all.
pub(super) struct EachOrAll<'a, T>(&'a [T]);

impl<'a, T> EachOrAll<'a, T> {
    pub(super) fn new(
        column: &'static str,
        values: &'a [T],
        queries: usize,
    ) -> Result<Self, Error> {
        if values.len() != 1 {
            Error::check_len(column, values.len(), queries)?;
        }
        Ok(Self(values))
    }

    #[inline]
    pub(super) fn get(&self, query: usize) -> &'a T {
        &self.0[query.min(self.0.len() - 1)]
    }
}

pub(super) fn check_count(queries: usize) -> Result<(), Error> {
    if queries > MOST_QUERIES {
        return Err(Error::argument("batch")(Fault::TooMany("queries", MOST_QUERIES)));
    }
    Ok(())
}

/// Validates every query. The error holds the index of the first invalid one.
#[inline]
pub(super) fn check_queries(
    count: usize,
    check: impl Fn(usize) -> Result<(), Fault>,
) -> Result<(), Error> {
    check_count(count)?;
    (0..count)
        .try_for_each(|index| check(index).map_err(|fault| Error::InvalidQuery { index, fault }))
}
