//! Pairs in batches, and in one list.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::columns::{BATCH, Destination, Detail, PointPairColumns, ResultItem, blank};
use super::real::SimdScalar;
use super::results::grow_in_steps;
use super::sweep::RowSweep;
use super::worker::{Tally, Worker};
use crate::error::Error;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::{leave_room, room_of};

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
        worker.columns.put_lower_first(*isa, *stencil, detail);
        worker.columns.add_detail(*isa, cutoff, detail);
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

/// The memory for a list of pairs.
#[derive(Debug)]
pub struct PairBuffers<I> {
    list: Vec<I>,
    /// For each task, the pairs of its current chunk.
    chunks: Vec<Vec<I>>,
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
        loop {
            let (budget, room) = (sweep.stencil.budget(limit), self.list.len());
            let (len, is_whole) = if let [worker] = workers {
                (find(sweep, worker, &mut Tally::new(&budget), &mut self.list), true)
            } else {
                let len = self.find_in_parallel(sweep, workers, || Tally::new(&budget));
                (len, len <= room)
            };
            if budget.is_exceeded() {
                return Err(Error::gave_up(limit));
            }
            if len > room {
                grow_in_steps(&mut self.list, len, blank())?;
                leave_room(&mut self.list, len, blank());
            }
            if is_whole {
                return Ok(&self.list[..len]);
            }
        }
    }

    /// Finds the pairs in parallel and returns their number. If the list is too short for them, the
    /// caller must grow it and call this again.
    ///
    /// Tasks claim chunks of blocks in order, and each chunk reserves its range of the list after
    /// the chunks before it have. Each pair therefore reaches main memory only once, with no
    /// counting pass and no final concatenation.
    fn find_in_parallel<'a, T: SimdScalar, const D: usize>(
        &mut self,
        sweep: &RowSweep<'_, T, D>,
        workers: &mut [Worker<T, D>],
        new_tally: impl Fn() -> Tally<'a> + Sync,
    ) -> usize
    where
        I: ResultItem<T, D>,
    {
        let blocks = sweep.queries.blocks().len();
        let (begun, placed) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let has_panicked = AtomicBool::new(false);
        let (chunks, unused) = (
            parallel::states(&mut self.chunks, workers.len()),
            Mutex::new((&mut self.list[..], 0)),
        );
        parallel::for_each_job(workers.iter_mut().zip(chunks), |(worker, pairs)| {
            let (mut tally, _alarm) = (new_tally(), PanicAlarm(&has_panicked));
            room_of(pairs, BLOCKS_PER_CHUNK * 256, blank());
            worker.found = 0;
            worker.cursors.rewind();
            while !tally.is_exceeded() {
                let first = begun.fetch_add(BLOCKS_PER_CHUNK, Ordering::Relaxed);
                if first >= blocks {
                    break;
                }
                worker.share = first..blocks.min(first + BLOCKS_PER_CHUNK);
                let len = find(sweep, worker, &mut tally, pairs);
                // This cannot deadlock: every earlier chunk belongs to a running task that waits
                // for nothing else.
                while placed.load(Ordering::Acquire) != first {
                    if has_panicked.load(Ordering::Relaxed) {
                        return;
                    }
                    std::thread::yield_now();
                }
                let place = {
                    let (rest, total) = &mut *unused.lock().unwrap_or_else(PoisonError::into_inner);
                    *total += len;
                    parallel::take(rest, len.min(rest.len()))
                };
                placed.store(worker.share.end, Ordering::Release);
                place.copy_from_slice(&pairs[..place.len()]);
            }
        });
        unused.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }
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
) -> usize {
    let mut len = 0;
    let _ = for_each_batch(sweep, worker, I::DETAIL, &mut |batch| {
        if !tally.add(batch.len) {
            return ControlFlow::Break(());
        }
        batch.write_all(sweep.isa, &mut room_of(list, len + batch.len, blank())[len..]);
        len += batch.len;
        ControlFlow::Continue(Destination::of(list, len))
    });
    len
}
