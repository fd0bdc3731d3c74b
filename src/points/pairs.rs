//! Pairs in batches, and in one list.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::columns::{BATCH, Destination, Detail, PointPairColumns, ResultItem, blank};
use super::real::SimdScalar;
use super::results::{try_leave_room, try_room};
use super::sweep::RowSweep;
use super::worker::{Tally, Worker, first_failure, total_found};
use crate::error::Error;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::room_of;

/// Tasks that share a list take this many blocks at a time, so that their pairs fit the cache.
const BLOCKS_PER_CHUNK: usize = 96;

/// Visits a task's pairs a batch at a time, until `visit` breaks. `visit` returns where the next
/// batch will be written, for prefetching.
pub fn for_each_batch<T: SimdScalar, const D: usize>(
    sweep: &RowSweep<'_, T, D>,
    worker: &mut Worker<T, D>,
    detail: Detail,
    visit: &mut dyn FnMut(&PointPairColumns<T, D>) -> ControlFlow<(), Destination>,
) -> ControlFlow<(), Destination> {
    let RowSweep { isa, cutoff, stencil, .. } = sweep;
    let mut flush = |worker: &mut Worker<T, D>| {
        match &sweep.rule {
            Some(rule) if detail == Detail::Shift => worker.columns.add_shifts(rule),
            _ => worker.columns.put_lower_first(*isa, *stencil, detail),
        }
        add_detail(sweep, &mut worker.columns, detail);
        worker.found += worker.columns.len;
        let next = visit(&worker.columns);
        worker.columns.len = 0;
        next
    };
    worker.columns.len = 0;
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
                destination = flush(worker)?;
            }
        }
    }
    if worker.columns.len > 0 { flush(worker) } else { ControlFlow::Continue(destination) }
}

/// Turns the offsets of some pairs into what `detail` asks for. Returns whether any may be zero.
pub fn add_detail<T: SimdScalar, const D: usize>(
    sweep: &RowSweep<'_, T, D>,
    columns: &mut PointPairColumns<T, D>,
    detail: Detail,
) -> bool {
    let may_coincide = columns.add_detail(sweep.isa, &sweep.cutoff, detail);
    match (sweep.rule.filter(|rule| !rule.is_uniform), detail) {
        (Some(rule), Detail::Distance | Detail::Depth) => {
            columns.apply_reaches(|ids| rule.reach(ids), detail)
        }
        (None, Detail::Depth) => columns.apply_reaches(|_| sweep.cutoff.distance.into(), detail),
        _ => {}
    }
    may_coincide
}

/// Takes a run of pairs, and a function that runs its argument once all earlier runs have had their turn.
pub type Deliver<'a, I> = dyn Fn(&[I], &mut dyn FnMut(&mut dyn FnMut())) + Sync + 'a;

/// The memory for a list of pairs.
#[derive(Debug)]
pub struct PairBuffers<I> {
    list: Vec<I>,
    /// For each task, the pairs of its current chunk.
    pub(super) chunks: Vec<Vec<I>>,
}

impl<I> Default for PairBuffers<I> {
    fn default() -> Self {
        Self { list: Vec::new(), chunks: Vec::new() }
    }
}

impl<I: Copy + Send + Sync> PairBuffers<I> {
    pub(super) fn fill<T: SimdScalar, const D: usize>(
        &mut self,
        sweep: &RowSweep<'_, T, D>,
        workers: &mut [Worker<T, D>],
        limit: usize,
    ) -> Result<&[I], Error>
    where
        I: ResultItem<T, D>,
    {
        zone!("point pairs");
        let capacity = self.list.capacity();
        if let [worker] = workers {
            let budget = sweep.stencil.budget(limit);
            let len = find(sweep, worker, &mut Tally::new(&budget), &mut self.list)?;
            if budget.is_exceeded() {
                return Err(Error::gave_up(limit));
            }
            if self.list.capacity() != capacity {
                try_leave_room(&mut self.list, len, blank())?;
            }
            return Ok(&self.list[..len]);
        }
        loop {
            // Each pair reaches main memory only once, with no counting pass and no concatenation.
            let rest = Mutex::new(&mut self.list[..]);
            let len = stream(sweep, (workers, &mut self.chunks), limit, &|pairs, in_turn| {
                let mut place: &mut [I] = &mut [];
                in_turn(&mut || {
                    let rest = &mut *rest.lock().unwrap_or_else(PoisonError::into_inner);
                    place = parallel::take(rest, pairs.len().min(rest.len()));
                });
                place.copy_from_slice(&pairs[..place.len()]);
            })?;
            if len <= self.list.len() {
                return Ok(&self.list[..len]);
            }
            try_leave_room(&mut self.list, len, blank())?;
        }
    }
}

/// Delivers all pairs in runs, and returns their number. Tasks claim chunks of blocks in order.
pub fn stream<T: SimdScalar, const D: usize, I: ResultItem<T, D>>(
    sweep: &RowSweep<'_, T, D>,
    (workers, chunks): (&mut [Worker<T, D>], &mut Vec<Vec<I>>),
    limit: usize,
    deliver: &Deliver<'_, I>,
) -> Result<usize, Error> {
    let (blocks, budget) = (sweep.queries.home_blocks, sweep.stencil.budget(limit));
    let (begun, placed, has_failed) =
        (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    let (chunks, is_alone) = (parallel::states(chunks, workers.len()), workers.len() == 1);
    parallel::for_each_job(workers.iter_mut().zip(chunks), |(worker, pairs)| {
        let (mut tally, _alarm) = (Tally::new(&budget), PanicAlarm(&has_failed));
        room_of(pairs, if is_alone { 2 * BATCH } else { BLOCKS_PER_CHUNK * 256 }, blank());
        worker.found = 0;
        worker.cursors.rewind();
        if is_alone {
            let _ = for_each_batch(sweep, worker, I::DETAIL, &mut |batch| {
                if !tally.add(batch.len) {
                    return ControlFlow::Break(());
                }
                batch.write_all(sweep.isa, &mut pairs[..batch.len]);
                deliver(&pairs[..batch.len], &mut |turn| turn());
                ControlFlow::Continue(Destination::NONE)
            });
            return;
        }
        while !tally.is_exceeded() && !has_failed.load(Ordering::Relaxed) {
            let first = begun.fetch_add(BLOCKS_PER_CHUNK, Ordering::Relaxed);
            if first >= blocks {
                break;
            }
            worker.share = first..blocks.min(first + BLOCKS_PER_CHUNK);
            match find(sweep, worker, &mut tally, pairs) {
                Ok(len) => deliver(&pairs[..len], &mut |turn| {
                    // This cannot deadlock: every earlier chunk belongs to a running task that waits
                    // for nothing else.
                    while placed.load(Ordering::Acquire) != first {
                        if has_failed.load(Ordering::Relaxed) {
                            return;
                        }
                        std::thread::yield_now();
                    }
                    turn();
                    placed.store(first + BLOCKS_PER_CHUNK, Ordering::Release);
                }),
                Err(error) => {
                    worker.failure = Some(error);
                    has_failed.store(true, Ordering::Relaxed);
                }
            }
        }
    });
    first_failure(workers)?;
    if budget.is_exceeded() { Err(Error::gave_up(limit)) } else { Ok(total_found(workers)) }
}

/// Sets a flag if its task panics, since the others would wait for that task's chunk for ever.
struct PanicAlarm<'a>(&'a AtomicBool);

impl Drop for PanicAlarm<'_> {
    fn drop(&mut self) {
        self.0.fetch_or(std::thread::panicking(), Ordering::Relaxed);
    }
}

/// Fills the front of `list` with the pairs of a worker's share, and returns how many there are.
fn find<T: SimdScalar, const D: usize, I: ResultItem<T, D>>(
    sweep: &RowSweep<'_, T, D>,
    worker: &mut Worker<T, D>,
    tally: &mut Tally<'_>,
    list: &mut Vec<I>,
) -> Result<usize, Error> {
    let (mut len, mut outcome) = (0, Ok(()));
    let _ = for_each_batch(sweep, worker, I::DETAIL, &mut |batch| {
        if !tally.add(batch.len) {
            return ControlFlow::Break(());
        }
        outcome = try_room(list, len + batch.len, blank())
            .map(|list| batch.write_all(sweep.isa, &mut list[len..]));
        len += batch.len;
        if outcome.is_ok() {
            ControlFlow::Continue(Destination::of(list, len))
        } else {
            ControlFlow::Break(())
        }
    });
    outcome.map(|()| len)
}
