//! The search behind a trait object, so that it is compiled with the library.
//!
//! Generic code is compiled in the crate that uses it, with that crate's optimization level.
//! Otherwise a caller's debug build would be hundreds of times slower, whatever its profile says
//! about this library, and every build of the caller would compile the kernels again.

use std::any::Any;
use std::ops::ControlFlow;

use super::candidates::Stencil;
use super::cloud::{Cloud, CloudBuilder};
use super::cloud_batches::DynCloud;
use super::columns::{Destination, Detail};
use super::cutoff::Cutoff;
use super::knn::{Knn, KnnQuestion};
use super::lists::{self, CsrLists, VisitList};
use super::pairs::{self, Deliver, PairBuffers};
use super::reach::Reach;
use super::real::SimdScalar;
use super::results::{
    ImagePair, Nearest, NeighborLists, PairBatch, PointNeighbor, PointPair, PointStats,
    SphereContact,
};
use super::searcher::{PointSets, Searcher, SumLists, check};
use super::settings::Settings;
use super::space::Space;
use super::sweep::RowSweep;
use super::systems::{PointSystem, SystemPairs, Systems};
use super::worker::{Blocks, Task, Worker};
use crate::broad::Pair;
use crate::caller;
use crate::error::Error;
use crate::fault::{MAX_COORDINATE, check_length};
use crate::ids::BodyIndex;
use crate::parallel;
use crate::profile::{Stopwatch, zone};
use crate::scratch::room;

/// Where a stream of each kind of pair goes.
#[expect(missing_debug_implementations, reason = "only a hidden method names it")]
pub enum Stream<'a, T, const D: usize> {
    Pairs(&'a Deliver<'a, Pair>),
    WithOffsets(&'a Deliver<'a, PointPair<D, T>>),
    Contacts(&'a Deliver<'a, SphereContact<D, T>>),
}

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
        reach: Reach<'_, T>,
        for_shifts: bool,
    ) -> Result<Cutoff<T, D>, Error>;
    /// Runs one of the two once for each worker, on the thread pool. It returns how many terms it had.
    fn sum(
        &mut self,
        blocks: &(dyn Fn(&mut dyn Blocks<T, D>) -> usize + Sync),
        lists: &SumLists<'_, T, D>,
    ) -> Result<(), Error>;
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
        question: KnnQuestion<'_, T, D>,
    ) -> Result<Nearest<'_, D, T>, Error>;
    fn contacts(&mut self) -> Result<&[SphereContact<D, T>], Error>;
    fn pairs_with_shifts(&mut self) -> Result<&[ImagePair<D>], Error>;
    fn stream(&mut self, to: Stream<'_, T, D>) -> Result<usize, Error>;
    fn estimate_pairs(&mut self) -> Result<usize, Error>;
    fn count_neighbors(&mut self, counts: &mut [usize]) -> Result<(), Error>;
    fn for_each_list(&mut self, visit: &VisitList<'_, T, D>) -> Result<(), Error>;
    fn pairs_in_systems(
        &mut self,
        settings: &Settings<T, D>,
        points: [&[T]; D],
        reach: Reach<'_, T>,
        systems: &[PointSystem<D>],
    ) -> Result<SystemPairs<'_, D>, Error>;
    fn make_index(
        &self,
        settings: &Settings<T, D>,
        points: [&[T]; D],
    ) -> Result<Box<dyn DynCloud<T, D>>, Error>;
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

/// The distance that bounds a search for the nearest.
pub fn bound_of<T: SimdScalar>(max_distance: Option<T>) -> Result<T, Error> {
    let beyond_all = T::nearest_to((16.0 * MAX_COORDINATE).into());
    max_distance.map_or(Ok(beyond_all), |distance| {
        check_length("max_distance", distance)
            .map(|()| distance)
            .map_err(Error::argument("max_distance"))
    })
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
    contacts: PairBuffers<SphereContact<D, T>>,
    pairs_with_shifts: PairBuffers<ImagePair<D>>,
    systems: Systems<T, D>,
    knn: Knn<T, D>,
}

fn visit_batches<T: SimdScalar, const D: usize>(
    sweep: &RowSweep<'_, T, D>,
    worker: &mut Worker<T, D>,
    visit: &mut dyn FnMut(PairBatch<'_, D, T>),
    should_stop: fn() -> bool,
) {
    let _ = pairs::for_each_batch(sweep, worker, Detail::Square, &mut |columns| {
        let len = columns.len;
        let offsets = columns.vectors.each_ref().map(|column| &column[..len]);
        let distances_squared = &columns.lengths[..len];
        visit(PairBatch { a: &columns.a[..len], b: &columns.b[..len], offsets, distances_squared });
        if should_stop() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(Destination::NONE)
        }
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
        reach: Reach<'_, T>,
        for_shifts: bool,
    ) -> Result<Cutoff<T, D>, Error> {
        self.searcher
            .index(settings, sets, reach, for_shifts)
            .map(|()| self.searcher.sweep().cutoff)
    }

    fn sum(
        &mut self,
        blocks: &(dyn Fn(&mut dyn Blocks<T, D>) -> usize + Sync),
        lists: &SumLists<'_, T, D>,
    ) -> Result<(), Error> {
        zone!("point sum");
        if self.searcher.index.has_skin() {
            return self.searcher.sum_lists(lists);
        }
        self.searcher.search(Stencil::Full, None, |sweep, workers| {
            parallel::for_each(workers, |_, worker| {
                worker.found = blocks(&mut Task { sweep, numbers: worker.share.clone(), worker });
            });
            Ok(())
        })
    }

    fn batches(&mut self, visit: &mut dyn FnMut(PairBatch<'_, D, T>)) {
        zone!("point batches");
        let _ = self.searcher.search(Stencil::Half, Some(1), |sweep, workers| {
            // This call has no error with which to report an interrupt.
            visit_batches(sweep, &mut workers[0], visit, || false);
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
                run(part, &mut |visit| visit_batches(sweep, worker, visit, caller::should_stop))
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
        for ids in queries.blocks()[..queries.home_blocks].iter().map(|block| block.points()) {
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
        question: KnnQuestion<'_, T, D>,
    ) -> Result<Nearest<'_, D, T>, Error> {
        self.knn.run(&mut self.searcher, settings, sets, question)
    }

    fn contacts(&mut self) -> Result<&[SphereContact<D, T>], Error> {
        self.searcher.pairs(&mut self.contacts)
    }

    fn pairs_with_shifts(&mut self) -> Result<&[ImagePair<D>], Error> {
        self.searcher.pairs(&mut self.pairs_with_shifts)
    }

    fn stream(&mut self, to: Stream<'_, T, D>) -> Result<usize, Error> {
        match to {
            Stream::Pairs(deliver) => self.searcher.stream(&mut self.pairs, deliver),
            Stream::WithOffsets(deliver) => {
                self.searcher.stream(&mut self.pairs_with_offsets, deliver)
            }
            Stream::Contacts(deliver) => self.searcher.stream(&mut self.contacts, deliver),
        }
    }

    fn estimate_pairs(&mut self) -> Result<usize, Error> {
        self.searcher.estimate_pairs()
    }

    fn count_neighbors(&mut self, counts: &mut [usize]) -> Result<(), Error> {
        self.searcher.search(Stencil::Full, None, |sweep, workers| {
            lists::count(sweep, workers, usize::MAX, counts, false)
        })
    }

    fn for_each_list(&mut self, visit: &VisitList<'_, T, D>) -> Result<(), Error> {
        self.searcher.search(Stencil::Full, None, |sweep, workers| {
            lists::for_each_list(sweep, workers, visit)
        })
    }

    fn pairs_in_systems(
        &mut self,
        settings: &Settings<T, D>,
        points: [&[T]; D],
        reach: Reach<'_, T>,
        systems: &[PointSystem<D>],
    ) -> Result<SystemPairs<'_, D>, Error> {
        self.systems.pairs(settings, points, reach, systems)
    }

    fn make_index(
        &self,
        settings: &Settings<T, D>,
        points: [&[T]; D],
    ) -> Result<Box<dyn DynCloud<T, D>>, Error> {
        let (mut cloud, mut unused) = (Cloud::default(), Default::default());
        let (points, _) = check(settings.isa, &Space::default(), (points, None), &mut unused)?;
        cloud.build(settings.isa, settings.cell, points, &mut CloudBuilder::default())?;
        Ok(Box::new((cloud, *settings)))
    }
}
