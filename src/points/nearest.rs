//! k-nearest-neighbor search: a SIMD fixed-radius search with a guessed radius, and branch and
//! bound on the k-d tree as the fallback.
//!
//! Each block of queries guesses a radius from the results of the previous block, gathers the
//! points within it, and ranks them in SIMD lanes. A query falls back to its own tree traversal if
//! the radius holds too few points or far too many. Both paths order neighbors by `f64` distance
//! and then by id, so a bad guess costs only time.

use super::block::PointBlock;
use super::candidates::{BlockCandidates, Stencil, pick_near};
use super::columns::{Detail, PointPairColumns, blank};
use super::cutoff::Cutoff;
use super::input::Points;
use super::lists::VisitList;
use super::ranking::Ranking;
use super::real::{SimdScalar, WIDTH, greater, lesser};
use super::results::{Nearest, PointNeighbor, try_room};
use super::space::{Space, length_squared};
use super::tree::KdTree;
use super::walk::{Least, Pending, Reached, walk};
use super::worker::Worker;
use crate::caller;
use crate::error::Error;
use crate::ids::BodyIndex;
use crate::parallel::{self, Scatter};
use crate::profile::zone;
use crate::scratch::room;
use crate::scratch::room_of;
use crate::simd::{Isa, dispatch};

/// The guessed radius is enlarged to hold this many standard deviations of a Poisson count more
/// than k points. A larger value gives every block more candidates, and a smaller one makes more
/// blocks retry.
const DEVIATIONS: f64 = 3.5;
/// How many radii a block tries before it falls back to the tree traversal.
const TRIES: usize = 3;
/// The factor by which the radius grows with each try.
const GROWTH: f64 = 1.4;

/// The inputs of one k-nearest search, shared by its tasks.
pub struct KnnSearch<'a, T, const D: usize> {
    pub isa: Isa,
    pub k: usize,
    /// The caller's maximum distance.
    pub bound: Cutoff<T, D>,
    pub stencil: Stencil,
    pub queries: &'a [PointBlock<T, D>],
    pub targets: &'a KdTree<T, D>,
    pub target_points: Points<'a, T, D>,
}

/// The results, with `k` slots for each query, and the tasks' working memory.
#[derive(Debug, Default)]
pub struct NearestLists<T, const D: usize> {
    counts: Vec<u32>,
    items: Vec<PointNeighbor<D, T>>,
    selectors: Vec<Selector<T, D>>,
}

/// One task's memory for picking the nearest candidates.
#[derive(Debug, Default)]
#[repr(align(128))]
pub struct Selector<T, const D: usize> {
    ranking: Ranking,
    least: Least,
    pending: Pending,
    chosen: PointPairColumns<T, D>,
}

/// Where the lists go.
pub enum KnnOutput<'a, T, const D: usize> {
    /// To `k` slots for each query.
    InPlace {
        counts: Scatter<'a, u32>,
        items: Scatter<'a, PointNeighbor<D, T>>,
    },
    Visit(&'a VisitList<'a, T, D>),
}

impl<T: SimdScalar, const D: usize> KnnOutput<'_, T, D> {
    /// Hands over a query's list, which may already be in its place.
    ///
    /// # Safety
    /// This may be called only once for each query.
    #[inline]
    unsafe fn finish(&self, id: u32, list: &[PointNeighbor<D, T>]) {
        match self {
            // SAFETY: the caller has this query to itself.
            Self::InPlace { counts, .. } => unsafe { counts.write(id as usize, list.len() as u32) },
            Self::Visit(visit) => visit(BodyIndex(id), list),
        }
    }

    /// Copies a query's list to its place, and hands it over.
    ///
    /// # Safety
    /// As for [`Self::finish`].
    pub unsafe fn put(&self, id: u32, k: usize, list: &[PointNeighbor<D, T>]) {
        // SAFETY: the caller has this query, and so its slots, to itself.
        unsafe {
            if let Self::InPlace { items, .. } = self {
                items.part(id as usize * k..(id as usize + 1) * k)[..list.len()]
                    .copy_from_slice(list);
            }
            self.finish(id, list);
        }
    }
}

impl<T: SimdScalar, const D: usize> NearestLists<T, D> {
    /// Has `search` find `k` neighbors for each query. With `visit`, the lists go there, and the result
    /// is empty.
    pub fn fill(
        &mut self,
        [queries, k]: [usize; 2],
        visit: Option<&VisitList<'_, T, D>>,
        search: impl FnOnce(&KnnOutput<'_, T, D>, &mut Vec<Selector<T, D>>),
    ) -> Result<Nearest<'_, D, T>, Error> {
        zone!("nearest");
        let kept = if visit.is_some() { 0 } else { queries };
        let (counts, items) = (
            room(&mut self.counts, kept),
            try_room(&mut self.items, kept.saturating_mul(k), blank())?,
        );
        let output = match visit {
            Some(visit) => KnnOutput::Visit(visit),
            None => KnnOutput::InPlace { counts: Scatter::new(counts), items: Scatter::new(items) },
        };
        search(&output, &mut self.selectors);
        drop(output);
        Error::check_interrupt()?;
        Ok(Nearest { counts, items, stride: k })
    }
}

impl<T: SimdScalar, const D: usize> KnnSearch<'_, T, D> {
    pub fn run_all(
        &self,
        workers: &mut [Worker<T, D>],
        selectors: &mut Vec<Selector<T, D>>,
        output: &KnnOutput<'_, T, D>,
    ) {
        if self.k == 0 || self.bound.is_zero() {
            // SAFETY: each query is in one block.
            return self
                .queries
                .iter()
                .flat_map(PointBlock::points)
                .for_each(|&id| unsafe { output.finish(id, &[]) });
        }
        let selectors = parallel::states(selectors, workers.len());
        parallel::for_each_job(workers.iter_mut().zip(selectors), |(worker, selector)| {
            self.run(worker, selector, output)
        });
    }

    fn run(
        &self,
        worker: &mut Worker<T, D>,
        selector: &mut Selector<T, D>,
        output: &KnnOutput<'_, T, D>,
    ) {
        let bound: f64 = self.bound.distance.into();
        let allowance = libm::pow(1.0 + DEVIATIONS / (self.k as f64).sqrt(), 1.0 / D as f64);
        selector.least.points.clear();
        selector.least.points.reserve(1024);
        selector.chosen.reserve(self.k);
        let (mut radius, mut spare) = (0.0, std::mem::take(&mut worker.list));
        for number in worker.share.clone().take_while(|_| !caller::should_stop()) {
            let block = &self.queries[number];
            let ids = block.points();
            let mut lists: [&mut [PointNeighbor<D, T>]; WIDTH] = Default::default();
            if let KnnOutput::InPlace { counts, items } = output {
                for (list, &id) in lists.iter_mut().zip(ids) {
                    counts.prefetch(id as usize);
                    // SAFETY: each query is in one block, and each block belongs to one task.
                    *list = unsafe { items.part(id as usize * self.k..(id as usize + 1) * self.k) };
                }
            } else {
                let parts = room_of(&mut spare, ids.len() * self.k, blank()).chunks_mut(self.k);
                lists.iter_mut().zip(parts).for_each(|(list, part)| *list = part);
            }
            let mut counts = [None; WIDTH];
            for _ in 0..TRIES {
                // A search out to the maximum distance completes every query, so prefer it when it
                // is only slightly larger than the guess.
                let tried = T::nearest_to(if 1.1 * radius < bound { radius } else { bound });
                let is_tried = self.try_radius(
                    number,
                    tried,
                    (worker, selector),
                    (&mut lists, &mut counts),
                    output,
                );
                if !is_tried || counts[..ids.len()].iter().all(Option::is_some) {
                    break;
                }
                radius *= GROWTH;
            }
            let mut total_distance = 0.0;
            for (lane, (&id, list)) in ids.iter().zip(lists).enumerate() {
                let count = counts[lane].unwrap_or_else(|| self.walk(block, lane, selector, list));
                total_distance +=
                    if count == self.k { list[count - 1].distance.into() } else { bound };
                worker.found += count;
                // SAFETY: as above.
                unsafe { output.finish(id, &list[..count]) };
            }
            radius = allowance * total_distance / ids.len() as f64;
        }
        worker.list = spare;
    }

    /// Fills each unfinished list that can be completed from the points within `radius`. Returns
    /// false if the radius is zero, or holds so many points that the tree traversal is faster.
    fn try_radius(
        &self,
        number: usize,
        radius: T,
        (worker, selector): (&mut Worker<T, D>, &mut Selector<T, D>),
        (lists, counts): (&mut [&mut [PointNeighbor<D, T>]; WIDTH], &mut [Option<usize>; WIDTH]),
        output: &KnnOutput<'_, T, D>,
    ) -> bool {
        let cutoff = Cutoff::new(self.bound.space, radius);
        if cutoff.is_zero() || !self.gather(number, &cutoff, worker) {
            return false;
        }
        let (candidates, is_final) = (&worker.candidates, radius >= self.bound.distance);
        let summary = selector.ranking.rank(self.isa, &cutoff, candidates, self.k);
        for lane in 0..candidates.block.points().len() {
            // Prefetch the next block's lists, which are scattered in memory. Do one for each lane,
            // because prefetching all at once would stall.
            if let (Some(next), KnnOutput::InPlace { items, .. }) =
                (self.queries.get(number + 1), output)
            {
                let first = (next.ids[lane] as usize).wrapping_mul(self.k);
                items.prefetch_all(first..first.wrapping_add(self.k));
            }
            let count = summary.counts[lane] as usize;
            if counts[lane].is_some() || (count < self.k && !is_final) {
                continue;
            }
            counts[lane] = Some(count);
            let list = &mut lists[lane][..count];
            if summary.ambiguous >> lane & 1 == 0 {
                self.write_ranked(candidates, lane, selector.ranking.of(lane), list);
            } else {
                let (view, space) = (candidates.view(), candidates.local.widened());
                let (from, others) = (candidates.block.point(lane).map(T::into), 0..view.len());
                let others = others.filter(|&other| other != lane || other >= candidates.own);
                selector.least.points.clear();
                selector.least.points.extend(
                    others.map(|other| key_of(&space, from, view.point(other), view.ids[other])),
                );
                self.write_least(self.queries[number].point(lane), selector, list);
            }
        }
        true
    }

    /// Finds a block's candidates, unless they are too many.
    fn gather(&self, number: usize, cutoff: &Cutoff<T, D>, worker: &mut Worker<T, D>) -> bool {
        let Worker { candidates, numbers, picks, .. } = worker;
        let (block, targets) = (&self.queries[number], self.targets.blocks());
        let most_blocks = (1 << D) * (16 + self.k / 2);
        candidates.stencil = self.stencil;
        dispatch!(self.isa, simd => {
            let bounds = block.bounds(simd);
            let (local, reach) =
                (cutoff.space.around(&bounds, cutoff.reach), (&bounds, cutoff.reach_squared));
            let Some(chosen) = self.targets.blocks_near(simd, &local, reach, most_blocks, numbers)
            else {
                return false;
            };
            let own = (self.stencil == Stencil::Full).then_some(number);
            let len = pick_near(simd, (local, bounds, cutoff.reach_squared), (targets, chosen), own, (picks, 0));
            candidates.fill(simd, cutoff, (block, local), (targets, &picks[..len]), None);
            true
        })
    }

    /// Fills `list` with the given candidates of the block's point in `lane`.
    #[inline]
    fn write_ranked(
        &self,
        candidates: &BlockCandidates<T, D>,
        lane: usize,
        ranked: impl Iterator<Item = usize>,
        list: &mut [PointNeighbor<D, T>],
    ) {
        let (view, from, most) =
            (candidates.view(), candidates.block.point(lane), self.bound.longest);
        let write = std::convert::identity(
            #[inline(always)]
            |space: Space<T, D>| {
                for (item, candidate) in list.iter_mut().zip(ranked) {
                    let offset = space.offset(from, view.point(candidate));
                    let distance = lesser(length_squared(offset).square_root(), most);
                    *item =
                        PointNeighbor { index: BodyIndex(view.ids[candidate]), offset, distance };
                }
            },
        );
        if candidates.local.is_open() { write(Space::default()) } else { write(candidates.local) }
    }

    /// Finds one query's nearest points by branch and bound, and returns how many there are.
    #[inline(never)]
    fn walk(
        &self,
        block: &PointBlock<T, D>,
        lane: usize,
        selector: &mut Selector<T, D>,
        list: &mut [PointNeighbor<D, T>],
    ) -> usize {
        let (Selector { least, pending, .. }, space) = (&mut *selector, self.bound.space.widened());
        least.restart(self.k, self.bound.distance.into());
        let own_id = (self.stencil == Stencil::Full).then_some(block.ids[lane]);
        dispatch!(self.isa, simd => walk(simd, (self.targets, &space), block.point(lane).map(T::into), (least.limit, pending), #[inline(always)] |point| {
            if Some(point.id) != own_id {
                least.offer(point);
            }
            least.limit
        }));
        let count = least.points.len().min(self.k);
        self.write_least(block.point(lane), selector, &mut list[..count]);
        count
    }

    /// Fills `list` with the points of the least keys, in order.
    fn write_least(
        &self,
        from: [T; D],
        Selector { least: Least { points: keys, .. }, chosen, .. }: &mut Selector<T, D>,
        list: &mut [PointNeighbor<D, T>],
    ) {
        if list.len() < keys.len() {
            keys.select_nth_unstable(list.len());
            keys.truncate(list.len());
        }
        keys.sort_unstable();
        chosen.len = list.len();
        for (at, &Reached { id, .. }) in keys[..list.len()].iter().enumerate() {
            let offset = self.bound.space.offset(from, self.target_points.record(id as usize).at);
            chosen.b[at] = id;
            chosen.vectors.iter_mut().zip(offset).for_each(|(column, along)| column[at] = along);
        }
        chosen.add_detail(self.isa, &self.bound, Detail::Distance);
        chosen.write(0, list);
        // Rounding may have put the distances of a near-tie out of order.
        for at in 1..list.len() {
            list[at].distance = greater(list[at].distance, list[at - 1].distance);
        }
    }
}

#[inline]
fn key_of<T: SimdScalar, const D: usize>(
    space: &Space<f64, D>,
    from: [f64; D],
    to: [T; D],
    id: u32,
) -> Reached {
    Reached { square: length_squared(space.offset(from, to.map(T::into))).to_bits(), id, place: 0 }
}
