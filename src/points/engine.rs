//! The search behind a trait object, so that it is compiled with the library.
//!
//! Generic code is compiled in the crate that uses it, with that crate's optimization level.
//! Otherwise a caller's debug build would be hundreds of times slower, whatever its profile says
//! about this library, and every build of the caller would compile the kernels again.

use std::any::Any;
use std::ops::ControlFlow;

use super::candidates::Stencil;
use super::columns::{Destination, Detail, ResultItem};
use super::cutoff::Cutoff;
use super::index::{PointIndex, Settings};
use super::input::{Points, Wrapped};
use super::lists::CsrLists;
use super::nearest::{KnnSearch, NearestLists};
use super::pairs::{self, PairBuffers};
use super::real::SimdScalar;
use super::results::{Nearest, NeighborLists, PairBatch, PointNeighbor, PointPair, PointStats};
use super::sweep::RowSweep;
use super::tree::{KdTree, KdTreeBuilder};
use super::worker::{BLOCKS_PER_TASK, Blocks, Task, Worker, share_among, total_found, workers_for};
use crate::broad::Pair;
use crate::error::{Culprit, Error};
use crate::ids::BodyIndex;
use crate::parallel;
use crate::profile::{Stopwatch, plot, zone};
use crate::scratch::room;
use crate::simd::Isa;

/// The caller's columns: the queries, and the targets if they are another set.
pub type PointSets<'a, T, const D: usize> = ([&'a [T]; D], Option<[&'a [T]; D]>);

/// Visits the batches of one part of the points.
pub type Batches<'a, T, const D: usize> =
    dyn FnMut(&mut dyn FnMut(PairBatch<'_, D, T>)) + Send + 'a;

/// Each method is described where [`NearPoints`](super::NearPoints) or
/// [`PointSearch`](super::PointSearch) calls it.
pub trait DynPointSearch<T, const D: usize>: Send + Sync {
    fn stats(&self) -> PointStats;
    fn index(
        &mut self,
        settings: &Settings<T, D>,
        sets: PointSets<'_, T, D>,
        cutoff: T,
    ) -> Result<(), Error>;
    /// Runs `task` once for each worker, on the thread pool. It returns how many pairs it found.
    fn sum(&mut self, task: &(dyn Fn(&mut dyn Blocks<T, D>) -> usize + Sync));
    fn batches(&mut self, visit: &mut dyn FnMut(PairBatch<'_, D, T>));
    /// Calls `run` with the number of each part, on the pool's threads.
    fn batches_in_parts(
        &mut self,
        parts: usize,
        run: &(dyn Fn(usize, &mut Batches<'_, T, D>) + Sync),
    );
    fn pairs(&mut self) -> Result<&[Pair], Error>;
    fn pairs_with_offsets(&mut self) -> Result<&[PointPair<D, T>], Error>;
    fn neighbors(&mut self) -> Result<NeighborLists<'_, BodyIndex>, Error>;
    fn neighbors_with_offsets(&mut self) -> Result<NeighborLists<'_, PointNeighbor<D, T>>, Error>;
    fn spatial_order(&mut self) -> &[BodyIndex];
    fn nearest(
        &mut self,
        settings: &Settings<T, D>,
        sets: PointSets<'_, T, D>,
        k: usize,
        bound: T,
    ) -> Result<Nearest<'_, D, T>, Error>;
}

/// A type for which the library holds compiled searches.
pub trait Compiled: SimdScalar {
    /// A `Box<dyn Search<Self, D>>`, for 3 dimensions or else for 2.
    fn new_search(dimensions: usize) -> Box<dyn Any>;
}

/// The type of a point's coordinates: `f32` or `f64`. No other type can implement it.
pub trait Coordinate: Compiled {}

impl Coordinate for f32 {}
impl Coordinate for f64 {}

macro_rules! compile_for {
    ($($real:ty),*) => {$(
        impl Compiled for $real {
            #[inline(never)]
            fn new_search(dimensions: usize) -> Box<dyn Any> {
                match dimensions {
                    3 => Box::new(
                        Box::new(PointEngine::default()) as Box<dyn DynPointSearch<Self, 3>>
                    ),
                    _ => Box::new(
                        Box::new(PointEngine::default()) as Box<dyn DynPointSearch<Self, 2>>
                    ),
                }
            }
        }
    )*};
}
compile_for!(f32, f64);

/// An index, and what the tasks need to search it.
#[derive(Debug)]
pub struct Searcher<T: SimdScalar, const D: usize> {
    settings: Settings<T, D>,
    pub stats: PointStats,
    wrapped: [Wrapped<T, D>; 2],
    index: PointIndex<T, D>,
    workers: Vec<Worker<T, D>>,
}

impl<T: SimdScalar, const D: usize> Default for Searcher<T, D> {
    fn default() -> Self {
        let (wrapped, index, workers) = Default::default();
        let stats = PointStats::new(Isa::default().name);
        Self { settings: Settings::default(), stats, wrapped, index, workers }
    }
}

impl<T: SimdScalar, const D: usize> Searcher<T, D> {
    pub fn index(
        &mut self,
        settings: &Settings<T, D>,
        sets: PointSets<'_, T, D>,
        cutoff: T,
    ) -> Result<(), Error> {
        zone!("point index");
        let stopwatch = Stopwatch::start();
        let checked = check(settings, sets, &mut self.wrapped)?;
        let rebuilt = self.index.update(settings, checked, cutoff, &mut self.workers)?;
        self.settings = *settings;
        self.stats = indexed(settings, sets, rebuilt, stopwatch);
        Ok(())
    }

    /// A sweep over the points that were last indexed.
    pub fn sweep(&self) -> RowSweep<'_, T, D> {
        self.index.sweep(self.settings.isa, Stencil::Full)
    }

    pub fn pairs<'a, I: ResultItem<T, D>>(
        &mut self,
        buffers: &'a mut PairBuffers<I>,
    ) -> Result<&'a [I], Error> {
        let limit = self.settings.pair_limit;
        // These tasks claim chunks of work dynamically, so one for each thread is enough.
        let tasks = parallel::task_count(self.sweep().queries.blocks().len(), BLOCKS_PER_TASK);
        self.search(Stencil::Half, Some(tasks), move |sweep, workers| {
            buffers.fill(sweep, workers, limit)
        })
    }

    pub fn neighbors<'a, I: ResultItem<T, D>>(
        &mut self,
        lists: &'a mut CsrLists<I>,
    ) -> Result<NeighborLists<'a, I>, Error> {
        let limit = self.settings.pair_limit;
        self.search(Stencil::Full, None, move |sweep, workers| lists.fill(sweep, workers, limit))
    }

    /// Runs a search and records its statistics. Without `tasks`, the size of the thread pool sets
    /// the number of tasks.
    fn search<R>(
        &mut self,
        stencil: Stencil,
        tasks: Option<usize>,
        run: impl FnOnce(&RowSweep<'_, T, D>, &mut [Worker<T, D>]) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let (stopwatch, sweep) = (Stopwatch::start(), self.index.sweep(self.settings.isa, stencil));
        let blocks = sweep.queries.blocks().len();
        let workers = match tasks {
            Some(tasks) => share_among(&mut self.workers, blocks, tasks),
            None => workers_for(&mut self.workers, blocks),
        };
        let result = run(&sweep, workers)?;
        add_result(
            &mut self.stats,
            total_found(workers) / sweep.stencil.visits_per_pair(),
            stopwatch,
        );
        Ok(result)
    }
}

type CheckedSets<'a, T, const D: usize> = (Points<'a, T, D>, Option<Points<'a, T, D>>);

fn check<'a, T: SimdScalar, const D: usize>(
    Settings { isa, space, .. }: &Settings<T, D>,
    (queries, targets): PointSets<'a, T, D>,
    [first, second]: &'a mut [Wrapped<T, D>; 2],
) -> Result<CheckedSets<'a, T, D>, Error> {
    let queries = Points::new(*isa, space, queries, Culprit::Index, first)?;
    let targets = targets.map(|set| Points::new(*isa, space, set, Culprit::SecondSetIndex, second));
    Ok((queries, targets.transpose()?))
}

fn indexed<T, const D: usize>(
    settings: &Settings<T, D>,
    (queries, targets): PointSets<'_, T, D>,
    rebuilt: bool,
    stopwatch: Stopwatch,
) -> PointStats {
    let points = queries[0].len() + targets.map_or(0, |set| set[0].len());
    plot!("points", points);
    PointStats {
        points,
        rebuilt,
        index_time: stopwatch.elapsed(),
        ..PointStats::new(settings.isa.name)
    }
}

fn add_result(stats: &mut PointStats, pairs: usize, stopwatch: Stopwatch) {
    plot!("point pairs", pairs);
    stats.pairs = pairs;
    stats.search_time += stopwatch.elapsed();
}

/// A searcher, with a buffer for each kind of result.
#[derive(Default)]
struct PointEngine<T: SimdScalar, const D: usize> {
    searcher: Searcher<T, D>,
    pairs: PairBuffers<Pair>,
    pairs_with_offsets: PairBuffers<PointPair<D, T>>,
    neighbors: CsrLists<BodyIndex>,
    neighbors_with_offsets: CsrLists<PointNeighbor<D, T>>,
    order: Vec<BodyIndex>,
    tree_builder: KdTreeBuilder<T, D>,
    trees: [KdTree<T, D>; 2],
    nearest: NearestLists<T, D>,
}

fn visit_batches<T: SimdScalar, const D: usize>(
    sweep: &RowSweep<'_, T, D>,
    worker: &mut Worker<T, D>,
    visit: &mut dyn FnMut(PairBatch<'_, D, T>),
) {
    let _ = pairs::for_each_batch(sweep, worker, Detail::Square, &mut |columns| {
        let len = columns.len;
        let offsets = columns.vectors.each_ref().map(|column| &column[..len]);
        let distances_squared = &columns.lengths[..len];
        visit(PairBatch { a: &columns.a[..len], b: &columns.b[..len], offsets, distances_squared });
        ControlFlow::Continue(Destination::NONE)
    });
}

impl<T: SimdScalar, const D: usize> DynPointSearch<T, D> for PointEngine<T, D> {
    fn stats(&self) -> PointStats {
        self.searcher.stats
    }

    fn index(
        &mut self,
        settings: &Settings<T, D>,
        sets: PointSets<'_, T, D>,
        cutoff: T,
    ) -> Result<(), Error> {
        self.searcher.index(settings, sets, cutoff)
    }

    fn sum(&mut self, task: &(dyn Fn(&mut dyn Blocks<T, D>) -> usize + Sync)) {
        zone!("point sum");
        let _ = self.searcher.search(Stencil::Full, None, |sweep, workers| {
            parallel::for_each(workers, |_, worker| {
                worker.found = task(&mut Task { sweep, numbers: worker.share.clone(), worker });
            });
            Ok(())
        });
    }

    fn batches(&mut self, visit: &mut dyn FnMut(PairBatch<'_, D, T>)) {
        zone!("point batches");
        let _ = self.searcher.search(Stencil::Half, Some(1), |sweep, workers| {
            visit_batches(sweep, &mut workers[0], visit);
            Ok(())
        });
    }

    fn batches_in_parts(
        &mut self,
        parts: usize,
        run: &(dyn Fn(usize, &mut Batches<'_, T, D>) + Sync),
    ) {
        zone!("point batches");
        let _ = self.searcher.search(Stencil::Half, Some(parts), |sweep, workers| {
            parallel::for_each(workers, |part, worker| {
                run(part, &mut |visit| visit_batches(sweep, worker, visit))
            });
            Ok(())
        });
    }

    fn pairs(&mut self) -> Result<&[Pair], Error> {
        self.searcher.pairs(&mut self.pairs)
    }

    fn pairs_with_offsets(&mut self) -> Result<&[PointPair<D, T>], Error> {
        self.searcher.pairs(&mut self.pairs_with_offsets)
    }

    fn neighbors(&mut self) -> Result<NeighborLists<'_, BodyIndex>, Error> {
        self.searcher.neighbors(&mut self.neighbors)
    }

    fn neighbors_with_offsets(&mut self) -> Result<NeighborLists<'_, PointNeighbor<D, T>>, Error> {
        self.searcher.neighbors(&mut self.neighbors_with_offsets)
    }

    fn spatial_order(&mut self) -> &[BodyIndex] {
        zone!("spatial order");
        let (stopwatch, queries) = (Stopwatch::start(), self.searcher.sweep().queries);
        let order = room(&mut self.order, queries.len);
        let mut rest = &mut *order;
        for ids in queries.blocks().iter().map(|block| block.points()) {
            parallel::take(&mut rest, ids.len())
                .iter_mut()
                .zip(ids)
                .for_each(|(index, &id)| index.0 = id);
        }
        self.searcher.stats.search_time += stopwatch.elapsed();
        order
    }

    fn nearest(
        &mut self,
        settings: &Settings<T, D>,
        sets: PointSets<'_, T, D>,
        k: usize,
        bound: T,
    ) -> Result<Nearest<'_, D, T>, Error> {
        zone!("point nearest");
        let Searcher { wrapped, workers, stats, .. } = &mut self.searcher;
        let stopwatch = Stopwatch::start();
        let (queries, targets) = check(settings, sets, wrapped)?;
        let k = k.min(targets.map_or(queries.len().saturating_sub(1), |set| set.len()));
        if queries.len().checked_mul(k).is_none_or(|places| places > settings.pair_limit) {
            return Err(Error::gave_up(settings.pair_limit));
        }
        for (points, tree) in std::iter::once(queries).chain(targets).zip(&mut self.trees) {
            self.tree_builder.build(points, tree);
            Error::check_interrupt()?;
        }
        *stats = indexed(settings, sets, true, stopwatch);
        let stopwatch = Stopwatch::start();
        let selection = KnnSearch {
            isa: settings.isa,
            k,
            bound: Cutoff::new(settings.space, bound),
            stencil: if targets.is_some() { Stencil::OtherSet } else { Stencil::Full },
            queries: self.trees[0].blocks(),
            targets: &self.trees[usize::from(targets.is_some())],
            target_points: targets.unwrap_or(queries),
        };
        let workers = workers_for(workers, selection.queries.len());
        let nearest = self.nearest.fill(&selection, queries.len(), workers)?;
        add_result(stats, total_found(workers), stopwatch);
        Ok(nearest)
    }
}
