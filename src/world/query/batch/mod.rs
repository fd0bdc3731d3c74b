//! Batched queries.
//!
//! A batch is sorted along a Hilbert curve and split into tasks. Neighboring queries then find the
//! same BVH nodes in the cache, and can share one traversal as a packet (as in packet ray tracing).
//! Grouping affects only the cost: every result is decided by the same tests as in a single query.

mod candidates;
mod casts;
mod nearest;
mod overlaps;
mod staging;

use std::sync::{Mutex, MutexGuard, PoisonError};

use self::candidates::{Closest, NearKeys, PacketCandidates};
use self::staging::Staged;
use super::nearest::KNearest;
use super::overlap::HandleBits;
use super::{Filter, NearBody};
use crate::broad::curve::SpatialOrder;
use crate::broad::sort::Keyed;
use crate::caller;
use crate::error::Error;
use crate::geometry::{Aabb, Fault};
use crate::ids::{BodyHandle, TileRef};
use crate::parallel;
use crate::simd::prefetch;
use crate::world::World;
use crate::world::bvh::{Probe, Stream, WALKS};
use crate::world::layers::Layers;
use crate::world::lookup::Lookup;
use crate::world::view::BodyRef;

/// With fewer queries than this for each task, waking a thread costs more than it saves.
const LEAST_QUERIES_PER_TASK: usize = 256;
/// The sort stores each query's index in 32 bits.
const MOST_QUERIES: usize = u32::MAX as usize;

/// A pool of working memory. Batches take `&World` and may run concurrently, so each takes a
/// workspace out of the pool while it runs.
#[derive(Default)]
pub(in crate::world) struct Workspaces(Mutex<Vec<BatchWorkspace>>);

impl Workspaces {
    fn with_workspace<T>(&self, work: impl FnOnce(&mut BatchWorkspace) -> T) -> T {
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
struct BatchWorkspace {
    order: Vec<Keyed>,
    curve: SpatialOrder,
    tasks: Vec<Task>,
}

/// The working memory of one task, and the lists that it has found.
#[derive(Default)]
struct Task {
    stream: Stream,
    candidates: PacketCandidates,
    searches: Vec<KNearest>,
    least_keys: Vec<NearKeys>,
    closest: Vec<Closest>,
    bodies: Staged<BodyHandle>,
    tiles: Staged<TileRef>,
    nearest: Staged<NearBody>,
    spare_handles: HandleBits,
    spare_tiles: Vec<TileRef>,
}

impl BatchWorkspace {
    /// Sorts `count` queries by location, and gives each task a contiguous run of them. Each query
    /// is in exactly one run. Returns the tasks.
    fn run(
        &mut self,
        world: &World,
        (count, place): (usize, impl Fn(usize) -> Aabb),
        filter: &Filter<'_>,
        work: impl Fn(&mut Task, &[Keyed], &Filter<'_>) + Sync,
    ) -> &mut [Task] {
        let isa = world.detector.isa();
        let order = self.curve.sort_all(isa, &mut self.order, count, &place);
        self.curve.sort_crowded_cells(isa, order, &place);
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

impl World {
    /// Traverses the bodies nearest first for several probes at once, each with its own limit.
    /// `visit` takes a probe's index and a body that it has reached, and returns the probe's new
    /// limit.
    #[inline]
    fn walk_together(
        &self,
        stream: &mut Stream,
        (probes, limits): (&[impl Probe], &mut [f32; WALKS]),
        mask: Layers,
        mut visit: impl FnMut(usize, BodyRef) -> f32,
    ) {
        let isa = self.detector.isa();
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
fn groups<'a, T>(run: &'a [Keyed], len: usize, inputs: &[T]) -> impl Iterator<Item = &'a [Keyed]> {
    run.chunks(len).take_while(|_| !caller::should_stop()).enumerate().map(move |(index, group)| {
        for &[_, coming] in run.iter().skip((index + 1) * len).take(len) {
            prefetch(inputs, coming as usize);
        }
        group
    })
}

/// An argument with a value for each query, or one for all.
struct EachOrAll<'a, T>(&'a [T]);

impl<'a, T> EachOrAll<'a, T> {
    fn new(column: &'static str, values: &'a [T], queries: usize) -> Result<Self, Error> {
        if values.len() != 1 {
            Error::check_len(column, values.len(), queries)?;
        }
        Ok(Self(values))
    }

    #[inline]
    fn get(&self, query: usize) -> &'a T {
        &self.0[query.min(self.0.len() - 1)]
    }
}

fn check_count(queries: usize) -> Result<(), Error> {
    if queries > MOST_QUERIES {
        return Err(Error::argument("batch")(Fault::TooMany("queries", MOST_QUERIES)));
    }
    Ok(())
}

/// Validates every query. The error holds the index of the first invalid one.
#[inline]
fn check_queries(count: usize, check: impl Fn(usize) -> Result<(), Fault>) -> Result<(), Error> {
    check_count(count)?;
    (0..count)
        .try_for_each(|index| check(index).map_err(|fault| Error::InvalidQuery { index, fault }))
}
