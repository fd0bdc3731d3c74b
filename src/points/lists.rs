//! A list of neighbors for each point, in compressed sparse row (CSR) form.
//!
//! A first pass counts the neighbors, so that the second writes each list straight to its place.

use super::columns::{self, Destination, ResultItem, blank};
use super::real::{SimdScalar, WIDTH};
use super::results::{NeighborLists, grow_in_steps};
use super::sweep::RowSweep;
use super::worker::{Tally, Worker};
use crate::caller;
use crate::error::Error;
use crate::ids::BodyIndex;
use crate::parallel::{self, Scatter};
use crate::profile::zone;
use crate::scratch::room;
use crate::scratch::room_of;
use crate::simd::prefetch;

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
        let starts = room(&mut self.starts, sweep.queries.len + 1);
        let counts = Scatter::new(&mut starts[1..]);
        count(sweep, workers, limit, |ids, found| {
            for (&id, found) in ids.iter().zip(found) {
                // SAFETY: each point is in one block, and each block belongs to one task.
                unsafe { counts.write(id as usize, found as usize) };
            }
        })?;
        let total = starts.iter_mut().fold(0, |total, count| {
            *count += total;
            *count
        });
        grow_in_steps(&mut self.items, total, blank())?;
        let (starts, items) = (&*starts, room_of(&mut self.items, total, blank()));
        let (places, blocks) = (Scatter::new(items), sweep.queries.blocks());
        parallel::for_each(workers, |_, worker| {
            worker.cursors.rewind();
            for number in worker.share.clone().take_while(|_| !caller::should_stop()) {
                worker.gather(sweep, number);
                let (block, columns) = (&blocks[number], &mut worker.columns);
                let ends = columns.fill_by_point(
                    sweep.isa,
                    &sweep.cutoff,
                    &worker.candidates,
                    I::DETAIL,
                    Destination::NONE,
                );
                let may_coincide = columns.add_detail(sweep.isa, &sweep.cutoff, I::DETAIL);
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
                    columns.write(ends[lane], list);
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

/// The counting pass. Calls `report` with the ids and neighbor counts of each block's points, and
/// leaves each worker's total in its `found`.
fn count<T: SimdScalar, const D: usize>(
    sweep: &RowSweep<'_, T, D>,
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
    if budget.is_exceeded() { Err(Error::gave_up(limit)) } else { Ok(()) }
}
