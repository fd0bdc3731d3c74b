//! A fixed-radius search from its input to its results, with its statistics.

use super::candidates::{Labels, Stencil};
use super::columns::{Detail, ResultItem};
use super::index::{CheckedSets, SortedPoints};
use super::input::{Points, Wrapped};
use super::lanes::{self, LaneLists, LaneSweep, chunk_count};
use super::lists::{self, CsrLists};
use super::pairs::{self, Deliver, PairBuffers};
use super::reach::{Reach, Sizes};
use super::real::SimdScalar;
use super::results::{NeighborLists, PointStats};
use super::settings::{Method, Settings};
use super::space::Space;
use super::sweep::RowSweep;
use super::worker::{BLOCKS_PER_TASK, Worker, share_among, total_found, workers_for};
use crate::error::{Culprit, Error};
use crate::parallel;
use crate::profile::{Stopwatch, plot, zone};
use crate::simd::Isa;

/// An estimate takes one block in this many, and at least this many blocks.
const SAMPLE_STRIDE: usize = 24;
const LEAST_SAMPLES: usize = 16;

/// The caller's columns: the queries, and the targets if they are another set.
pub type PointSets<'a, T, const D: usize> = ([&'a [T]; D], Option<[&'a [T]; D]>);

/// Sums over the Verlet lists of some chunks, and returns how many terms there were.
pub type SumLists<'a, T, const D: usize> =
    dyn Fn(&LaneSweep<'_, T, D>, std::ops::Range<usize>) -> usize + Sync + 'a;

/// An index, and what the tasks need to search it.
#[derive(Debug)]
pub struct Searcher<T: SimdScalar, const D: usize> {
    settings: Settings<T, D>,
    pub stats: PointStats,
    pub(super) wrapped: [Wrapped<T, D>; 2],
    pub(super) index: SortedPoints<T, D>,
    lists: LaneLists<T>,
    pub(super) workers: Vec<Worker<T, D>>,
}

impl<T: SimdScalar, const D: usize> Default for Searcher<T, D> {
    fn default() -> Self {
        let (wrapped, index, lists, workers) = Default::default();
        let stats = PointStats::new(Isa::default().name);
        Self { settings: Settings::default(), stats, wrapped, index, lists, workers }
    }
}

impl<T: SimdScalar, const D: usize> Searcher<T, D> {
    /// With `for_shifts`, the only result that may follow is a list of pairs with their shifts.
    pub fn index(
        &mut self,
        settings: &Settings<T, D>,
        sets: PointSets<'_, T, D>,
        reach: Reach<'_, T>,
        for_shifts: bool,
    ) -> Result<(), Error> {
        zone!("point index");
        let stopwatch = Stopwatch::start();
        let sizes = Sizes::new(reach, sets.0[0].len(), sets.1.map(|set| set[0].len()))?;
        let method = if for_shifts { Method::HalfOfImages } else { settings.method(sizes.cutoff) };
        let space = if method == Method::NearestImage { settings.space } else { Space::default() };
        let checked = check(settings.isa, &space, sets, &mut self.wrapped)?;
        let rebuilt = self.index.update(settings, method, checked, &sizes)?;
        self.lists.are_listed &= !rebuilt;
        self.lists.is_table_current = false;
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
        self.search_pairs(I::DETAIL, move |sweep, workers| buffers.fill(sweep, workers, limit))
    }

    pub(super) fn stream<I: ResultItem<T, D>>(
        &mut self,
        buffers: &mut PairBuffers<I>,
        deliver: &Deliver<'_, I>,
    ) -> Result<usize, Error> {
        zone!("point pairs");
        let limit = self.settings.pair_limit;
        self.search_pairs(I::DETAIL, |sweep, workers| {
            pairs::stream(sweep, (workers, &mut buffers.chunks), limit, deliver)
        })
    }

    fn search_pairs<R>(
        &mut self,
        detail: Detail,
        run: impl FnOnce(&RowSweep<'_, T, D>, &mut [Worker<T, D>]) -> Result<R, Error>,
    ) -> Result<R, Error> {
        // These tasks claim chunks of work dynamically, so one for each thread is enough.
        let tasks = parallel::task_count(self.sweep().queries.home_blocks, BLOCKS_PER_TASK);
        let labels = if detail == Detail::Shift { Labels::Places } else { Labels::Ids };
        self.search(Stencil::Half, Some(tasks), |sweep, workers| {
            run(&RowSweep { labels, ..*sweep }, workers)
        })
    }

    pub(super) fn estimate_pairs(&mut self) -> Result<usize, Error> {
        let (sweep, limit) =
            (self.index.sweep(self.settings.isa, Stencil::Half), self.settings.pair_limit);
        let worker = &mut parallel::states(&mut self.workers, 1)[0];
        let estimate = lists::estimate(&sweep, worker, sample_stride(&sweep), limit);
        let estimate =
            if estimate > limit { lists::estimate(&sweep, worker, 1, limit) } else { estimate };
        Error::check_interrupt()?;
        if estimate > limit { Err(Error::gave_up(limit)) } else { Ok(estimate) }
    }

    pub fn neighbors<'a, I: ResultItem<T, D>>(
        &mut self,
        lists: &'a mut CsrLists<I>,
    ) -> Result<NeighborLists<'a, I>, Error> {
        let limit = self.settings.pair_limit;
        self.search(Stencil::Full, None, move |sweep, workers| lists.fill(sweep, workers, limit))
    }

    /// Runs a sum over the Verlet lists, which the first sum after a sort makes.
    pub(super) fn sum_lists(&mut self, task: &SumLists<'_, T, D>) -> Result<(), Error> {
        let (stopwatch, sweep) =
            (Stopwatch::start(), self.index.sweep(self.settings.isa, Stencil::Full));
        let chunks = chunk_count(sweep.queries.home_blocks);
        let tasks = parallel::uneven_task_count(sweep.queries.home_blocks, BLOCKS_PER_TASK);
        if !self.lists.are_listed {
            let listing = self.index.sweep_with_skin(self.settings.isa);
            let workers = share_among(&mut self.workers, chunks, tasks);
            if self.lists.is_empty() {
                // The lists grow in small parts, each of which the system would grant even if it could
                // not hold them all. So it is first asked for the whole.
                Vec::<u32>::new().try_reserve_exact(lists::estimate(
                    &listing,
                    &mut workers[0],
                    sample_stride(&listing),
                    usize::MAX,
                ))?;
                workers[0].cursors.rewind();
            }
            self.lists.fill(&listing, workers)?;
        }
        self.lists.refresh(sweep.blocks()[1]);
        let settle =
            |first: usize, places: &[u32], lanes: u32| lanes::settle(&sweep, first, places, lanes);
        let (view, workers) =
            (self.lists.view(&sweep, &settle), share_among(&mut self.workers, chunks, tasks));
        parallel::for_each(workers, |_, worker| worker.found = task(&view, worker.share.clone()));
        add_result(
            &mut self.stats,
            total_found(workers) / sweep.stencil.visits_per_pair(),
            stopwatch,
        );
        Ok(())
    }

    /// Runs a search and records its statistics. Without `tasks`, the size of the thread pool sets
    /// the number of tasks.
    pub(super) fn search<R>(
        &mut self,
        stencil: Stencil,
        tasks: Option<usize>,
        run: impl FnOnce(&RowSweep<'_, T, D>, &mut [Worker<T, D>]) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let (stopwatch, sweep) = (Stopwatch::start(), self.index.sweep(self.settings.isa, stencil));
        let blocks = sweep.queries.home_blocks;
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

fn sample_stride<T, const D: usize>(sweep: &RowSweep<'_, T, D>) -> usize {
    (sweep.queries.home_blocks / LEAST_SAMPLES).clamp(1, SAMPLE_STRIDE)
}

pub fn check<'a, T: SimdScalar, const D: usize>(
    isa: Isa,
    space: &Space<T, D>,
    (queries, targets): PointSets<'a, T, D>,
    [first, second]: &'a mut [Wrapped<T, D>; 2],
) -> Result<CheckedSets<'a, T, D>, Error> {
    let queries = Points::new(isa, space, queries, Culprit::Index, first)?;
    let targets = targets.map(|set| Points::new(isa, space, set, Culprit::SecondSetIndex, second));
    Ok((queries, targets.transpose()?))
}

pub fn indexed<T, const D: usize>(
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

pub fn add_result(stats: &mut PointStats, pairs: usize, stopwatch: Stopwatch) {
    plot!("point pairs", pairs);
    stats.pairs = pairs;
    stats.search_time += stopwatch.elapsed();
}
