//! k-nearest-neighbor search: a SIMD fixed-radius search with a guessed radius, and branch and
//! bound on the k-d tree as the fallback.
//!
//! Each block of queries guesses a radius from the results of the previous block, gathers the
//! points within it, and ranks them in SIMD lanes. A query falls back to its own tree traversal if
//! the radius holds too few points or far too many. Both paths order neighbors by `f64` distance
//! and then by id, so a bad guess costs only time.

use std::collections::BinaryHeap;

use super::block::PointBlock;
use super::candidates::{BlockCandidates, Stencil, pick_near};
use super::columns::{Detail, PointPairColumns, blank};
use super::cutoff::Cutoff;
use super::input::Points;
use super::ranking::Ranking;
use super::real::{SimdScalar, WIDTH, greater, lesser};
use super::results::{Nearest, PointNeighbor, grow_in_steps};
use super::space::{Interval, Space, length_squared};
use super::tree::{KdLink, KdTree};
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

/// A sort key: the bits of a squared `f64` distance, which order as the distance does, and then an
/// id.
type DistanceKey = (u64, u32);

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
struct Selector<T, const D: usize> {
    ranking: Ranking,
    keys: Vec<DistanceKey>,
    chosen: PointPairColumns<T, D>,
}

struct KnnOutput<'a, T, const D: usize> {
    counts: Scatter<'a, u32>,
    items: Scatter<'a, PointNeighbor<D, T>>,
}

impl<T: SimdScalar, const D: usize> NearestLists<T, D> {
    pub fn fill(
        &mut self,
        search: &KnnSearch<'_, T, D>,
        queries: usize,
        workers: &mut [Worker<T, D>],
    ) -> Result<Nearest<'_, D, T>, Error> {
        zone!("nearest");
        grow_in_steps(&mut self.items, queries * search.k, blank())?;
        let counts = room(&mut self.counts, queries);
        let items = room_of(&mut self.items, queries * search.k, blank());
        if search.k == 0 || search.bound.is_zero() {
            counts.fill(0);
        } else {
            let output = KnnOutput { counts: Scatter::new(counts), items: Scatter::new(items) };
            let selectors = parallel::states(&mut self.selectors, workers.len());
            parallel::for_each_job(workers.iter_mut().zip(selectors), |(worker, selector)| {
                search.run(worker, selector, &output);
            });
        }
        Error::check_interrupt()?;
        Ok(Nearest { counts, items, stride: search.k })
    }
}

impl<T: SimdScalar, const D: usize> KnnSearch<'_, T, D> {
    fn run(
        &self,
        worker: &mut Worker<T, D>,
        selector: &mut Selector<T, D>,
        output: &KnnOutput<'_, T, D>,
    ) {
        let bound: f64 = self.bound.distance.into();
        let allowance = libm::pow(1.0 + DEVIATIONS / (self.k as f64).sqrt(), 1.0 / D as f64);
        selector.keys.clear();
        selector.keys.reserve(1024);
        selector.chosen.reserve(self.k);
        let mut radius = 0.0;
        for number in worker.share.clone().take_while(|_| !caller::should_stop()) {
            let block = &self.queries[number];
            let ids = block.points();
            let mut lists: [&mut [PointNeighbor<D, T>]; WIDTH] = Default::default();
            for (list, &id) in lists.iter_mut().zip(ids) {
                let places = id as usize * self.k..(id as usize + 1) * self.k;
                output.counts.prefetch(id as usize);
                // SAFETY: each query is in one block, and each block belongs to one task.
                *list = unsafe { output.items.part(places) };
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
                unsafe { output.counts.write(id as usize, count as u32) };
            }
            radius = allowance * total_distance / ids.len() as f64;
        }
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
            if let Some(next) = self.queries.get(number + 1) {
                let first = (next.ids[lane] as usize).wrapping_mul(self.k);
                output.items.prefetch_all(first..first.wrapping_add(self.k));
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
                selector.keys.clear();
                selector.keys.extend(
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
            let picks = pick_near(
                simd,
                (local, bounds, cutoff.reach_squared),
                (targets, chosen),
                own,
                picks,
            );
            candidates.fill(simd, cutoff, (block, local), (targets, picks));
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
        let bound: f64 = self.bound.distance.into();
        selector.keys.clear();
        let mut walk = KnnTraversal {
            tree: self.targets,
            space: self.bound.space.widened(),
            from: block.point(lane).map(T::into),
            own_id: (self.stencil == Stencil::Full).then_some(block.ids[lane]),
            k: self.k,
            worst: ((bound * bound).to_bits(), 0),
            best: std::mem::take(&mut selector.keys).into(),
        };
        walk.visit(KdLink::ROOT);
        selector.keys = walk.best.into_vec();
        let count = selector.keys.len();
        self.write_least(block.point(lane), selector, &mut list[..count]);
        count
    }

    /// Fills `list` with the points of the least keys, in order.
    fn write_least(
        &self,
        from: [T; D],
        Selector { keys, chosen, .. }: &mut Selector<T, D>,
        list: &mut [PointNeighbor<D, T>],
    ) {
        if list.len() < keys.len() {
            keys.select_nth_unstable(list.len());
            keys.truncate(list.len());
        }
        keys.sort_unstable();
        chosen.len = list.len();
        for (at, &(_, id)) in keys[..list.len()].iter().enumerate() {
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
) -> DistanceKey {
    (length_squared(space.offset(from, to.map(T::into))).to_bits(), id)
}

/// The state of one query's depth-first traversal, which visits the nearest child first.
struct KnnTraversal<'a, T, const D: usize> {
    tree: &'a KdTree<T, D>,
    space: Space<f64, D>,
    from: [f64; D],
    own_id: Option<u32>,
    k: usize,
    /// Only a key below this can be among the nearest.
    worst: DistanceKey,
    best: BinaryHeap<DistanceKey>,
}

impl<T: SimdScalar, const D: usize> KnnTraversal<'_, T, D> {
    fn visit(&mut self, link: KdLink) {
        if let Some(number) = link.block() {
            let block = &self.tree.blocks()[number];
            for (lane, &id) in block.points().iter().enumerate() {
                self.offer(key_of(&self.space, self.from, block.point(lane), id));
            }
            return;
        }
        let (node, from) = (self.tree.node(link), self.from.map(Interval::at));
        let (mut near, mut len) = ([(self.worst, link); WIDTH], 0);
        for lane in 0..WIDTH {
            let child = node.child(lane);
            let gap = self.space.gap_squared(&from, &child.bounds.map(Interval::widened));
            near[len] = ((gap.to_bits(), child.least_id), child.link);
            len += usize::from(near[len].0 < self.worst);
        }
        near[..len].sort_unstable();
        for &(least_key, child) in &near[..len] {
            if least_key < self.worst {
                self.visit(child);
            }
        }
    }

    #[inline]
    fn offer(&mut self, key: DistanceKey) {
        if key >= self.worst || Some(key.1) == self.own_id {
            return;
        }
        if self.best.len() < self.k {
            self.best.push(key);
        } else if let Some(mut farthest) = self.best.peek_mut() {
            *farthest = key;
        }
        if self.best.len() == self.k {
            self.worst = self.best.peek().copied().unwrap_or(key);
        }
    }
}
