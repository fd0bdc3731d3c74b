//! [`NearPoints`], the public handle that turns indexed points into sums, batches and lists.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use super::cutoff::Cutoff;
use super::engine::{Coordinate, DynPointSearch, Stream};
use super::pairs::Deliver;
use super::results::{NeighborLists, PairBatch, PointNeighbor, PointPair, SphereContact};
use super::searcher::PointSets;
use super::settings::Settings;
use super::sum::Sum;
use crate::broad::Pair;
use crate::error::Error;
use crate::fault::Fault;
use crate::ids::BodyIndex;
use crate::parallel::Scatter;
use crate::simd::Isa;

/// Points that a [`PointSearch`](crate::PointSearch) has sorted. Ask it for any number of results.
///
/// It holds a copy of the positions, so the caller's arrays are free to change. With one set, the
/// queries below are the points themselves.
pub struct NearPoints<'a, const D: usize, T: Coordinate = f32> {
    engine: &'a mut dyn DynPointSearch<T, D>,
    isa: Isa,
    cutoff: Cutoff<T, D>,
    queries: usize,
    points: usize,
}

impl<'a, const D: usize, T: Coordinate> NearPoints<'a, D, T> {
    pub(super) fn new(
        engine: &'a mut dyn DynPointSearch<T, D>,
        settings: &Settings<T, D>,
        (queries, points): PointSets<'_, T, D>,
        cutoff: Cutoff<T, D>,
    ) -> Self {
        let (queries, points) = (queries[0].len(), points.unwrap_or(queries)[0].len());
        Self { engine, isa: settings.isa, cutoff, queries, points }
    }

    /// Sets each query's total to the sum of `term` over its neighbors, with no list of pairs.
    ///
    /// `term` gets the offset from the query to the neighbor, and its squared length. It is inlined
    /// into a vector loop that also runs it on points that are out of range, even infinitely far,
    /// and drops those results. So it should only compute: it must not count its calls, or panic on
    /// such input.
    ///
    /// # Errors
    /// If there is not one total for each query, or no memory for a skin's lists.
    pub fn sum<const N: usize>(
        &mut self,
        totals: &mut [[T; N]],
        term: impl Fn([T; D], T) -> [T; N] + Sync,
    ) -> Result<(), Error> {
        let (own, others) = (vec![(); self.queries], vec![(); self.points]);
        self.sum_with(
            totals,
            &own,
            &others,
            #[inline(always)]
            |offset, square, (), ()| term(offset, square),
        )
    }

    /// Like [`sum`](Self::sum), where `term` also gets the query's value from `query_values` and
    /// the neighbor's from `point_values`. With one set, these are usually the same slice.
    ///
    /// ```
    /// # let (xs, ys, masses) = ([0.0, 1.0], [0.0; 2], [2.0, 5.0]);
    /// # let mut search = hitgrid::PointSearch::<2>::new();
    /// let mut energies = [[0.0]; 2];
    /// let mut near = search.within([&xs, &ys], 3.0)?;
    /// near.sum_with(&mut energies, &masses, &masses, |_, square, own, other| {
    ///     [-own * other / square.sqrt()]
    /// })?;
    /// assert_eq!(energies, [[-10.0], [-10.0]]);
    /// # Ok::<(), hitgrid::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`sum`](Self::sum), or if there is not one value for each query and for each point.
    pub fn sum_with<const N: usize, A: Copy + Sync, B: Copy + Sync>(
        &mut self,
        totals: &mut [[T; N]],
        query_values: &[A],
        point_values: &[B],
        term: impl Fn([T; D], T, A, B) -> [T; N] + Sync,
    ) -> Result<(), Error> {
        for (column, found, expected) in [
            ("totals", totals.len(), self.queries),
            ("query_values", query_values.len(), self.queries),
            ("point_values", point_values.len(), self.points),
        ] {
            Error::check_len(column, found, expected)?;
        }
        let (isa, cutoff, totals) = (self.isa, self.cutoff, Scatter::new(totals));
        let sum =
            Sum { isa, cutoff, totals, own_values: query_values, other_values: point_values, term };
        self.engine.sum(&|blocks| sum.run(blocks), &|lists, chunks| sum.run_lists(lists, chunks))
    }

    /// Hands over every pair once, in batches, on the calling thread.
    pub fn for_each_batch(&mut self, mut visit: impl FnMut(PairBatch<'_, D, T>)) {
        self.engine.batches(&mut visit);
    }

    /// Like [`for_each_batch`](Self::for_each_batch), in parallel. Space is cut into one part for
    /// each state, such as a histogram, and each part's batches go to its own state in turn. What a
    /// state gets depends on the number of states, and not on the number of threads.
    ///
    /// # Errors
    /// If there are no states.
    pub fn fold_batches<State: Send>(
        &mut self,
        states: &mut [State],
        visit: impl Fn(&mut State, PairBatch<'_, D, T>) + Sync,
    ) -> Result<(), Error> {
        if states.is_empty() {
            let fault = Fault::OutOfRange { name: "its length", must_be: "at least 1" };
            return Err(Error::argument("states")(fault));
        }
        let (parts, states) = (states.len(), Scatter::new(states));
        self.engine.batches_in_parts(parts, &|part, batches| {
            // SAFETY: each part is run once, by one task.
            let state = unsafe { &mut states.part(part..part + 1)[0] };
            batches(&mut |batch| visit(state, batch));
        });
        Error::check_interrupt()
    }

    /// Every pair once: with the lower index as `a` in one set, and otherwise with the query. Two points
    /// have a pair for each periodic image that is within reach.
    ///
    /// # Errors
    /// If there are more than the [pair limit](crate::PointSearch::set_pair_limit).
    pub fn pairs(&mut self) -> Result<&[Pair], Error> {
        self.engine.pairs()
    }

    /// Like [`pairs`](Self::pairs), with offsets and distances.
    ///
    /// # Errors
    /// As for [`pairs`](Self::pairs).
    pub fn pairs_with_offsets(&mut self) -> Result<&[PointPair<D, T>], Error> {
        self.engine.pairs_with_offsets()
    }

    /// Like [`pairs`](Self::pairs), with the normal and the depth of each overlap among spheres or
    /// circles. With a cutoff in place of radii, the depth is how far the distance is below that.
    ///
    /// # Errors
    /// As for [`pairs`](Self::pairs).
    pub fn contacts(&mut self) -> Result<&[SphereContact<D, T>], Error> {
        self.engine.contacts()
    }

    /// Hands over the list of [`pairs`](Self::pairs), [`pairs_with_offsets`](Self::pairs_with_offsets) or
    /// [`contacts`](Self::contacts) in runs, for writing it straight into arrays of your own. Returns
    /// the number of pairs.
    ///
    /// `reserve` gets each run's length, in order and one at a time, and returns where it goes. `write`
    /// then gets that and the run, in parallel.
    ///
    /// ```
    /// # let (xs, ys) = ([0.0, 1.0, 2.0], [0.0; 3]);
    /// # let mut search = hitgrid::PointSearch::<2>::new();
    /// let mut near = search.within([&xs, &ys], 1.5)?;
    /// let mut sums = vec![0; near.estimate_pairs()?];
    /// let mut rest = &mut sums[..];
    /// let count = near.stream(
    ///     |len| rest.split_off_mut(..len).unwrap_or_default(),
    ///     |place, pairs: &[hitgrid::Pair]| {
    ///         place.iter_mut().zip(pairs).for_each(|(sum, pair)| *sum = pair.a.get() + pair.b.get());
    ///     },
    /// )?;
    /// sums[..count].sort(); // If the count is larger, make room and ask again.
    /// assert_eq!(sums[..count], [1, 3]);
    /// # Ok::<(), hitgrid::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`pairs`](Self::pairs).
    pub fn stream<Item: PairKind<D, T>, Place>(
        &mut self,
        reserve: impl FnMut(usize) -> Place + Send,
        write: impl Fn(Place, &[Item]) + Sync,
    ) -> Result<usize, Error> {
        let reserve = Mutex::new(reserve);
        self.engine.stream(Item::stream(&|items, in_turn| {
            let mut place = None;
            in_turn(&mut || {
                place = Some(reserve.lock().unwrap_or_else(PoisonError::into_inner)(items.len()))
            });
            place.into_iter().for_each(|place| write(place, items));
        }))
    }

    /// A number that the count of pairs is close to and seldom exceeds, from a small sample.
    ///
    /// # Errors
    /// As for [`pairs`](Self::pairs), if the sample suggests too many and a full count confirms it.
    pub fn estimate_pairs(&mut self) -> Result<usize, Error> {
        self.engine.estimate_pairs()
    }

    /// Sets each query's count to the number of its neighbors, with no list of pairs.
    ///
    /// # Errors
    /// If there is not one count for each query.
    pub fn count_neighbors(&mut self, counts: &mut [usize]) -> Result<(), Error> {
        Error::check_len("counts", counts.len(), self.queries)?;
        self.engine.count_neighbors(counts)
    }

    /// Hands each query and its list of [`neighbors_with_offsets`](Self::neighbors_with_offsets) to
    /// `visit`, in parallel, and stores none.
    ///
    /// # Errors
    /// Only if the caller [interrupts](crate::interruptible).
    pub fn for_each_list(
        &mut self,
        visit: impl Fn(BodyIndex, &[PointNeighbor<D, T>]) + Sync,
    ) -> Result<(), Error> {
        self.engine.for_each_list(&visit)
    }

    /// The indices of each query's neighbors, in no particular order.
    ///
    /// # Errors
    /// As for [`pairs`](Self::pairs).
    pub fn neighbors(&mut self) -> Result<NeighborLists<'_, BodyIndex>, Error> {
        self.engine.neighbors()
    }

    /// Like [`neighbors`](Self::neighbors), with offsets and distances.
    ///
    /// # Errors
    /// As for [`pairs`](Self::pairs).
    pub fn neighbors_with_offsets(
        &mut self,
    ) -> Result<NeighborLists<'_, PointNeighbor<D, T>>, Error> {
        self.engine.neighbors_with_offsets()
    }

    /// Every query's index once, in an order that keeps near points together. Arrays that are put
    /// into this order now and then make every later step faster, the caller's own loops included.
    pub fn spatial_order(&mut self) -> &[BodyIndex] {
        self.engine.spatial_order()
    }
}

impl<const D: usize, T: Coordinate> fmt::Debug for NearPoints<'_, D, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("NearPoints");
        fields.field("queries", &self.queries).field("points", &self.points);
        fields.field("cutoff", &self.cutoff.distance).finish_non_exhaustive()
    }
}

/// What [`NearPoints::stream`] can hand over: [`Pair`], [`PointPair`] or [`SphereContact`].
pub trait PairKind<const D: usize, T>: Sized {
    #[doc(hidden)]
    fn stream<'a>(deliver: &'a Deliver<'a, Self>) -> Stream<'a, T, D>;
}

impl<const D: usize, T> PairKind<D, T> for Pair {
    fn stream<'a>(deliver: &'a Deliver<'a, Self>) -> Stream<'a, T, D> {
        Stream::Pairs(deliver)
    }
}

impl<const D: usize, T> PairKind<D, T> for PointPair<D, T> {
    fn stream<'a>(deliver: &'a Deliver<'a, Self>) -> Stream<'a, T, D> {
        Stream::WithOffsets(deliver)
    }
}

impl<const D: usize, T> PairKind<D, T> for SphereContact<D, T> {
    fn stream<'a>(deliver: &'a Deliver<'a, Self>) -> Stream<'a, T, D> {
        Stream::Contacts(deliver)
    }
}
