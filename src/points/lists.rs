//! A list of neighbors for each point, in compressed sparse row (CSR) form.
//!
//! Lists of indices are found once, in the order of the blocks, and then copied to their places. Longer
//! items would cost more to copy than to find again, so a first pass only counts those.

use super::columns::{self, Detail, ResultItem, blank};
use super::pairs::add_detail;
use super::real::{SimdScalar, WIDTH};
use super::results::{NeighborLists, PointNeighbor, try_room};
use super::sweep::RowSweep;
use super::worker::{Tally, Worker, first_failure};
use crate::caller;
use crate::error::Error;
use crate::hash::digest;
use crate::ids::BodyIndex;
use crate::parallel::{self, Scatter};
use crate::profile::zone;
use crate::scratch::{keep_headroom, room, room_of, try_reserve};
use crate::simd::prefetch;

/// Spare room for a longer list is not worth the risk that the system refuses it.
const LONGEST_WITH_HEADROOM: usize = 1 << 22;

/// The memory behind [`NeighborLists`].
#[derive(Debug)]
pub struct CsrLists<I> {
    starts: Vec<usize>,
    items: Vec<I>,
}

impl<I> Default for CsrLists<I> {
    fn default() -> Self {
        Self { starts: Vec::new(), items: Vec::new() }
    }
}

impl<I: Copy> CsrLists<I> {
    /// Lists the neighbors of each query.
    pub fn fill<T: SimdScalar, const D: usize>(
        &mut self,
        sweep: &RowSweep<'_, T, D>,
        workers: &mut [Worker<T, D>],
        limit: usize,
    ) -> Result<NeighborLists<'_, I>, Error>
    where
        I: ResultItem<T, D>,
    {
        zone!("neighbor lists");
        let (starts, is_staged) =
            (room(&mut self.starts, sweep.queries.len + 1), I::DETAIL == Detail::None);
        count(sweep, workers, limit, &mut starts[1..], is_staged)?;
        let total = starts.iter_mut().fold(0, |total, count| {
            *count += total;
            *count
        });
        let (starts, items) = (&*starts, try_room(&mut self.items, total, blank())?);
        let (places, blocks) = (Scatter::new(items), sweep.queries.blocks());
        parallel::for_each(workers, |_, worker| {
            worker.cursors.rewind();
            let mut next_staged = 0;
            for number in worker.share.clone().take_while(|_| !caller::should_stop()) {
                let block = &blocks[number];
                let (ends, may_coincide) = if is_staged {
                    Default::default()
                } else {
                    find(sweep, worker, number, I::DETAIL)
                };
                // The lists are scattered in memory, so prefetch those of the next block, and the
                // start offsets of the block after it.
                let [next, after] = [1, 2].map(|ahead| blocks.get(number + ahead).unwrap_or(block));
                for (lane, &id) in block.points().iter().enumerate() {
                    prefetch(starts, after.ids[lane] as usize);
                    if let Some(&[start, end, ..]) = starts.get(next.ids[lane] as usize..) {
                        places.prefetch_all(start..end);
                    }
                    // SAFETY: the lists do not overlap, and each point belongs to one task.
                    let list = unsafe { places.part(starts[id as usize]..starts[id as usize + 1]) };
                    if is_staged {
                        let staged = &worker.staged[next_staged..][..list.len()];
                        for (item, &other) in list.iter_mut().zip(staged) {
                            *item = I::new(BodyIndex(id), BodyIndex(other), [T::ZERO; D], T::ZERO);
                        }
                        next_staged += staged.len();
                    } else {
                        worker.columns.write(ends[lane], list);
                    }
                    if may_coincide {
                        list.iter_mut().for_each(|item| item.part_coincident(BodyIndex(id)));
                    }
                }
            }
        });
        Error::check_interrupt()?;
        Ok(NeighborLists { starts, items })
    }
}

/// Leaves the lists of a block in the worker's columns. Returns where each starts, and whether any two
/// points may coincide.
fn find<T: SimdScalar, const D: usize>(
    sweep: &RowSweep<'_, T, D>,
    worker: &mut Worker<T, D>,
    number: usize,
    detail: Detail,
) -> ([usize; WIDTH + 1], bool) {
    worker.gather(sweep, number);
    let Worker { columns, candidates, .. } = worker;
    let ends = columns.fill_by_point(sweep.isa, &sweep.cutoff, candidates, detail);
    if sweep.rule.is_some() {
        candidates
            .block
            .points()
            .iter()
            .zip(ends.windows(2))
            .for_each(|(&id, ends)| columns.a[ends[0]..ends[1]].fill(id));
    }
    (ends, add_detail(sweep, columns, detail))
}

/// Calls `visit` with each query and its list.
pub fn for_each_list<T: SimdScalar, const D: usize>(
    sweep: &RowSweep<'_, T, D>,
    workers: &mut [Worker<T, D>],
    visit: &VisitList<'_, T, D>,
) -> Result<(), Error> {
    zone!("neighbor lists");
    parallel::for_each(workers, |_, worker| {
        for number in worker.share.clone().take_while(|_| !caller::should_stop()) {
            let (ends, _) = find(sweep, worker, number, Detail::Distance);
            let items = room_of(&mut worker.list, worker.columns.len, blank());
            worker.columns.write_all(sweep.isa, items);
            worker.found += items.len();
            for (&id, ends) in worker.candidates.block.points().iter().zip(ends.windows(2)) {
                visit(BodyIndex(id), &items[ends[0]..ends[1]]);
            }
        }
    });
    Error::check_interrupt()
}

pub type VisitList<'a, T, const D: usize> = dyn Fn(BodyIndex, &[PointNeighbor<D, T>]) + Sync + 'a;

/// Counts each query's neighbors, and leaves each worker's total in its `found`. With `stages`, each
/// worker also keeps their indices.
pub fn count<T: SimdScalar, const D: usize>(
    sweep: &RowSweep<'_, T, D>,
    workers: &mut [Worker<T, D>],
    limit: usize,
    counts: &mut [usize],
    stages: bool,
) -> Result<(), Error> {
    zone!("count");
    let (budget, counts) = (sweep.stencil.budget(limit), Scatter::new(counts));
    parallel::for_each(workers, |_, worker| {
        let mut tally = Tally::new(&budget);
        worker.staged.clear();
        for number in worker.share.clone() {
            sweep.queries.blocks()[number].ids.iter().for_each(|&id| counts.prefetch(id as usize));
            let mut found = [0; WIDTH];
            if stages {
                let (ends, _) = find(sweep, worker, number, Detail::None);
                found = std::array::from_fn(|lane| ends[lane + 1].saturating_sub(ends[lane]));
                let Worker { staged, columns, .. } = worker;
                if let Err(error) = try_reserve(staged, staged.len() + columns.len) {
                    return worker.failure = Some(error.into());
                }
                staged.extend_from_slice(&columns.b[..columns.len]);
            } else {
                worker.gather(sweep, number);
                found
                    .iter_mut()
                    .zip(columns::count(sweep.isa, &sweep.cutoff, &worker.candidates))
                    .for_each(|(own, count)| *own = count as usize);
            }
            for (&id, count) in worker.candidates.block.points().iter().zip(found) {
                // SAFETY: each point is in one block, and each block belongs to one task.
                unsafe { counts.write(id as usize, count) };
            }
            worker.found += found.iter().sum::<usize>();
            if !tally.add(found.iter().sum()) {
                return;
            }
        }
        if worker.staged.len() < LONGEST_WITH_HEADROOM {
            keep_headroom(&mut worker.staged);
        }
    });
    first_failure(workers)?;
    if budget.is_exceeded() { Err(Error::gave_up(limit)) } else { Ok(()) }
}

/// A number of visits that the sweep is unlikely to exceed, from one block in each run of `stride`.
/// It stops counting once that is surely above `most`.
pub fn estimate<T: SimdScalar, const D: usize>(
    sweep: &RowSweep<'_, T, D>,
    worker: &mut Worker<T, D>,
    stride: usize,
    most: usize,
) -> usize {
    /// The estimate is this many standard deviations above the mean.
    const DEVIATIONS: f64 = 4.0;
    let (blocks, mut sum, mut changes, mut last) = (sweep.queries.home_blocks, 0.0, 0.0, None);
    worker.cursors.rewind();
    for first in (0..blocks).step_by(stride).take_while(|_| !caller::should_stop()) {
        let len = stride.min(blocks - first);
        worker.gather(sweep, first + digest([first as u32, 0, 0]) as usize % len);
        let found = columns::count(sweep.isa, &sweep.cutoff, &worker.candidates)
            .into_iter()
            .map(f64::from)
            .sum::<f64>()
            * len as f64;
        // Half the squared change from sample to sample estimates the variance within a run.
        let change = found - last.replace(found).unwrap_or(found);
        (sum, changes) = (sum + found, changes + change * change / 2.0);
        if sum > most as f64 {
            break;
        }
    }
    (sum + if stride > 1 { DEVIATIONS * changes.sqrt() } else { 0.0 }) as usize
}
