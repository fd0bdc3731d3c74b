//! A search for the k nearest from its input to its result: by blocks in an upright box, and query by
//! query in any other cell.

use super::candidates::Stencil;
use super::cloud::{Cloud, CloudBuilder, Searching};
use super::cutoff::Cutoff;
use super::input::Points;
use super::lists::VisitList;
use super::nearest::{KnnOutput, KnnSearch, NearestLists};
use super::real::{SimdScalar, WIDTH};
use super::results::Nearest;
use super::searcher::{PointSets, Searcher, add_result, check, indexed};
use super::settings::Settings;
use super::tree::{KdTree, KdTreeBuilder};
use super::worker::{Worker, total_found, workers_for};
use crate::caller;
use crate::error::Error;
use crate::parallel;
use crate::profile::{Stopwatch, zone};

pub struct KnnQuestion<'a, T, const D: usize> {
    pub k: usize,
    pub max_distance: T,
    /// What gets the lists, if they are not to be kept.
    pub visit: Option<&'a VisitList<'a, T, D>>,
}

#[derive(Default)]
pub struct Knn<T: SimdScalar, const D: usize> {
    /// Those of the queries, and of the targets if they are another set.
    trees: [KdTree<T, D>; 2],
    clouds: [Cloud<D>; 2],
    tree_builder: KdTreeBuilder<T, D>,
    cloud_builder: CloudBuilder<D>,
    searching: Vec<Searching>,
    lists: NearestLists<T, D>,
}

impl<T: SimdScalar, const D: usize> Knn<T, D> {
    pub fn run(
        &mut self,
        searcher: &mut Searcher<T, D>,
        settings: &Settings<T, D>,
        sets: PointSets<'_, T, D>,
        question: KnnQuestion<'_, T, D>,
    ) -> Result<Nearest<'_, D, T>, Error> {
        zone!("point nearest");
        let (Searcher { wrapped, workers, stats, .. }, stopwatch) = (searcher, Stopwatch::start());
        let (queries, targets) = check(settings.isa, &settings.space, sets, wrapped)?;
        let k = question.k.min(targets.map_or(queries.len().saturating_sub(1), |set| set.len()));
        for (at, points) in std::iter::once(queries).chain(targets).enumerate() {
            match settings.is_upright() {
                true => self.tree_builder.build(points, &mut self.trees[at]),
                false => self.clouds[at].build(
                    settings.isa,
                    settings.cell,
                    points,
                    &mut self.cloud_builder,
                )?,
            }
            Error::check_interrupt()?;
        }
        *stats = indexed(settings, sets, true, stopwatch);
        let (stopwatch, second) = (Stopwatch::start(), usize::from(targets.is_some()));
        let workers = workers_for(workers, queries.len().div_ceil(WIDTH));
        let nearest =
            self.lists.fill([queries.len(), k], question.visit, |output, selectors| {
                if settings.is_upright() {
                    let search = KnnSearch {
                        isa: settings.isa,
                        k,
                        bound: Cutoff::new(settings.space, question.max_distance),
                        stencil: if targets.is_some() { Stencil::OtherSet } else { Stencil::Full },
                        queries: self.trees[0].blocks(),
                        targets: &self.trees[second],
                        target_points: targets.unwrap_or(queries),
                    };
                    return search.run_all(workers, selectors, output);
                }
                let search = CloudSearch {
                    clouds: [&self.clouds[0], &self.clouds[second]],
                    queries,
                    k,
                    max_distance: question.max_distance,
                };
                let searching = parallel::states(&mut self.searching, workers.len());
                parallel::for_each_job(workers.iter_mut().zip(searching), |(worker, searching)| {
                    search.run(worker, searching, output)
                });
            })?;
        add_result(stats, total_found(workers), stopwatch);
        Ok(nearest)
    }
}

struct CloudSearch<'a, T, const D: usize> {
    /// The queries' own cloud puts them in an order that keeps the targets in the cache.
    clouds: [&'a Cloud<D>; 2],
    queries: Points<'a, T, D>,
    k: usize,
    max_distance: T,
}

impl<T: SimdScalar, const D: usize> CloudSearch<'_, T, D> {
    fn run(
        &self,
        worker: &mut Worker<T, D>,
        searching: &mut Searching,
        output: &KnnOutput<'_, T, D>,
    ) {
        let [own, targets] = self.clouds;
        let blocks =
            own.tree.blocks()[worker.share.clone()].iter().take_while(|_| !caller::should_stop());
        for &id in blocks.flat_map(|block| block.points()) {
            let query = (
                self.queries.record(id as usize).at.map(T::into),
                std::ptr::eq(own, targets).then_some(id),
            );
            worker.list.clear();
            targets.nearest(query, self.k, self.max_distance, searching, &mut worker.list);
            worker.found += worker.list.len();
            // SAFETY: each query is in one block, and each block belongs to one task.
            unsafe { output.put(id, self.k, &worker.list) };
        }
    }
}
