//! Pairs in batches, in one list, and in a list for each point.
//!
//! Where tasks share a list, a first pass counts the pairs, so that the second writes each one
//! straight to its final place. That is faster than joining the tasks' lists afterwards.

use std::ops::ControlFlow;

use super::columns::{self, BATCH, Columns, Destination, Detail, Item};
use super::real::{Real, WIDTH};
use super::results::NeighborLists;
use super::sweep::Sweep;
use super::worker::{Tally, Worker, total_found};
use crate::error::Error;
use crate::ids::BodyIndex;
use crate::parallel::{self, Scatter};
use crate::profile::zone;
use crate::scratch::{room_of, snug_room};
use crate::simd::prefetch;

/// Visits a task's pairs a batch at a time, until `visit` breaks. It tells where the next batch goes.
pub fn for_each_batch<T: Real, const D: usize>(
    sweep: &Sweep<'_, T, D>,
    worker: &mut Worker<T, D>,
    detail: Detail,
    visit: &mut dyn FnMut(&Columns<T, D>) -> ControlFlow<(), Destination>,
) -> ControlFlow<(), Destination> {
    let Sweep { isa, cutoff, stencil, .. } = sweep;
    let mut hand_over = |worker: &mut Worker<T, D>| {
        worker.columns.put_lower_first(*isa, *stencil, detail);
        worker.columns.add_detail(*isa, cutoff, detail);
        worker.found += worker.columns.len;
        let next = visit(&worker.columns);
        worker.columns.len = 0;
        next
    };
    (worker.found, worker.columns.len) = (0, 0);
    worker.cursors.rewind();
    let mut destination = Destination::NONE;
    for number in worker.share.clone() {
        worker.gather(sweep, number);
        let mut next = 0;
        while next < worker.candidates.len {
            next = worker.columns.add_pairs(
                *isa,
                cutoff,
                &worker.candidates,
                next,
                detail,
                destination,
            );
            if worker.columns.len >= BATCH {
                destination = hand_over(worker)?;
            }
        }
    }
    if worker.columns.len > 0 { hand_over(worker) } else { ControlFlow::Continue(destination) }
}

/// Fills the front of `list` with the pairs, and returns how many there are.
pub fn pairs<T: Real, const D: usize, I: Item<T, D>>(
    sweep: &Sweep<'_, T, D>,
    workers: &mut [Worker<T, D>],
    limit: usize,
    list: &mut Vec<I>,
) -> Result<usize, Error> {
    zone!("point pairs");
    if let [worker] = workers {
        let mut len = 0;
        let flow = for_each_batch(sweep, worker, I::DETAIL, &mut |batch| {
            if len + batch.len > limit {
                return ControlFlow::Break(());
            }
            batch.write(0, &mut room_of(list, len + batch.len, blank())[len..]);
            len += batch.len;
            ControlFlow::Continue(Destination::of(list, len))
        });
        return if flow.is_break() { Err(Error::TooManyPairs { limit }) } else { Ok(len) };
    }
    count(sweep, workers, limit, |_, _| ())?;
    let total = total_found(workers);
    let mut rest = room_of(list, total, blank());
    let jobs = workers.iter_mut().map(|worker| (parallel::take(&mut rest, worker.found), worker));
    parallel::for_each_job(jobs, |(mut part, worker)| {
        let _ = for_each_batch(sweep, worker, I::DETAIL, &mut |batch| {
            batch.write(0, parallel::take(&mut part, batch.len));
            ControlFlow::Continue(Destination::of(part, 0))
        });
    });
    Ok(total)
}

/// A list for each point, in compressed sparse row (CSR) form.
#[derive(Debug)]
pub struct Lists<I> {
    starts: Vec<usize>,
    items: Vec<I>,
}

impl<I> Default for Lists<I> {
    fn default() -> Self {
        Self { starts: Vec::new(), items: Vec::new() }
    }
}

impl<I: Copy> Lists<I> {
    /// Lists the neighbors of each query.
    pub fn fill<T: Real, const D: usize>(
        &mut self,
        sweep: &Sweep<'_, T, D>,
        workers: &mut [Worker<T, D>],
        limit: usize,
    ) -> Result<NeighborLists<'_, I>, Error>
    where
        I: Item<T, D>,
    {
        zone!("neighbor lists");
        let starts = snug_room(&mut self.starts, sweep.queries.len + 1);
        let counts = Scatter::new(&mut starts[1..]);
        count(sweep, workers, limit, |ids, found| {
            for (&id, found) in ids.iter().zip(found) {
                // SAFETY: each point is in one block, and each block falls to one task.
                unsafe { counts.write(id as usize, found as usize) };
            }
        })?;
        let total = starts.iter_mut().fold(0, |total, count| {
            *count += total;
            *count
        });
        let (starts, items) = (&*starts, room_of(&mut self.items, total, blank()));
        let (places, blocks) = (Scatter::new(items), sweep.queries.blocks());
        parallel::for_each(workers, |_, worker| {
            worker.cursors.rewind();
            for number in worker.share.clone() {
                worker.gather(sweep, number);
                let (block, columns) = (&blocks[number], &mut worker.columns);
                let ends = columns.fill_by_point(
                    sweep.isa,
                    &sweep.cutoff,
                    &worker.candidates,
                    I::DETAIL,
                    Destination::NONE,
                );
                columns.add_detail(sweep.isa, &sweep.cutoff, I::DETAIL);
                // Lists lie anywhere in memory, so ask for the next block's, and the starts of the one after.
                let [next, after] = [1, 2].map(|ahead| blocks.get(number + ahead).unwrap_or(block));
                for (lane, &id) in block.points().iter().enumerate() {
                    prefetch(starts, after.ids[lane] as usize);
                    if let Some(&[start, end, ..]) = starts.get(next.ids[lane] as usize..) {
                        places.prefetch_all(start..end);
                    }
                    // SAFETY: the lists do not overlap, and each point falls to one task.
                    columns.write(ends[lane], unsafe {
                        places.part(starts[id as usize]..starts[id as usize + 1])
                    });
                }
            }
        });
        Ok(NeighborLists { starts, items })
    }
}

/// Sets each worker's count of what it found, and reports the counts of each block's points.
fn count<T: Real, const D: usize>(
    sweep: &Sweep<'_, T, D>,
    workers: &mut [Worker<T, D>],
    limit: usize,
    report: impl Fn(&[u32], [u32; WIDTH]) + Sync,
) -> Result<(), Error> {
    zone!("count");
    let budget = sweep.stencil.budget(limit);
    parallel::for_each(workers, |_, worker| {
        let mut tally = Tally::new(&budget);
        for number in worker.share.clone() {
            worker.gather(sweep, number);
            let counts = columns::count(sweep.isa, &sweep.cutoff, &worker.candidates);
            report(worker.candidates.block.points(), counts);
            let found = counts.iter().map(|&count| count as usize).sum();
            worker.found += found;
            if !tally.add(found) {
                return;
            }
        }
    });
    if budget.is_exceeded() { Err(Error::TooManyPairs { limit }) } else { Ok(()) }
}

/// What a list's spare room holds.
pub fn blank<T: Real, const D: usize, I: Item<T, D>>() -> I {
    I::new(BodyIndex(0), BodyIndex(0), [T::ZERO; D], T::ZERO)
}
