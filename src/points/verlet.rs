//! Verlet lists: each block's candidates within the cutoff plus a skin.
//!
//! They stay valid until some point has moved half the skin. Until then a step only refreshes the
//! coordinates, and skips the sort and the sweep.

use std::sync::atomic::{AtomicBool, Ordering};

use fearless_simd::prelude::*;

use super::block::{PointBlock, broadcast};
use super::candidates::Pick;
use super::input::Points;
use super::real::{SimdScalar, WIDTH, count_true, lane_bits, splat};
use super::space::{Space, length_squared};
use super::sweep::{Cursors, RowSweep, VerletLists};
use super::worker::{Tally, Worker};
use crate::error::Error;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::{leave_room, room};
use crate::simd::{Isa, dispatch, prefetch};

/// With fewer blocks than this for each task, waking a thread costs more than it saves.
const BLOCKS_PER_TASK: usize = 2_000;
/// The prefetch distance, in blocks. Without prefetching, each read of a coordinate would miss the
/// cache.
const PREFETCH_DISTANCE: usize = 4;

impl VerletLists {
    /// Lists, for each block, the points that are within the cutoff of at least one of its points.
    pub fn fill<T: SimdScalar, const D: usize>(
        &mut self,
        sweep: &RowSweep<'_, T, D>,
        workers: &mut [Worker<T, D>],
        limit: usize,
    ) -> Result<(), Error> {
        zone!("verlet lists");
        let budget = sweep.stencil.budget(limit);
        parallel::for_each(workers, |_, worker| {
            let Worker { share, found, cursors, picks, numbers: [counts, _], .. } = worker;
            let (mut tally, had_room) = (Tally::new(&budget), picks.len());
            for (count, number) in room(counts, share.len()).iter_mut().zip(share.clone()) {
                let kept = pick_exactly(sweep, number, cursors);
                room(picks, *found + kept.len())[*found..].copy_from_slice(kept);
                (*count, *found) = (kept.len() as u32, *found + kept.len());
                // Each picked point is near at least one point of the block.
                if !tally.add(kept.iter().map(|pick| pick.lanes.count_ones() as usize).sum()) {
                    return;
                }
            }
            if *found > had_room {
                leave_room(picks, *found, Pick::default());
            }
        });
        if budget.is_exceeded() {
            return Err(Error::gave_up(limit));
        }
        let starts = room(&mut self.starts, sweep.queries.blocks().len() + 1);
        let counts = workers.iter().flat_map(|worker| &worker.numbers[0][..worker.share.len()]);
        let mut total = 0;
        for (end, &count) in starts[1..].iter_mut().zip(counts) {
            total += count as usize;
            *end = total;
        }
        let mut rest = room(&mut self.picks, total);
        let jobs = workers.iter().map(|worker| (parallel::take(&mut rest, worker.found), worker));
        parallel::for_each_job(jobs, |(part, worker)| {
            part.copy_from_slice(&worker.picks[..part.len()])
        });
        Ok(())
    }
}

/// A block's candidates, without those that are near only its box and none of its points.
fn pick_exactly<'a, T: SimdScalar, const D: usize>(
    sweep: &RowSweep<'_, T, D>,
    number: usize,
    cursors: &'a mut Cursors,
) -> &'a [Pick] {
    let (block, targets) = (&sweep.queries.blocks()[number], sweep.targets.blocks());
    dispatch!(sweep.isa, simd => {
        let bounds = block.bounds(simd);
        let local = sweep.cutoff.space.around(&bounds, sweep.cutoff.reach);
        let (picks, mut kept) = (sweep.pick(simd, number, (local, bounds), cursors), 0);
        for at in 0..picks.len() {
            let (to, mut least) =
                (targets[picks[at].block as usize].vectors(simd), splat(simd, T::INFINITY));
            for lane in 0..block.points().len() {
                least = least.min(length_squared(local.offsets(
                    simd,
                    &broadcast(simd, block.point(lane)),
                    &to,
                )));
            }
            picks[kept] =
                Pick { lanes: lane_bits(least.simd_le(sweep.cutoff.reach_squared)), ..picks[at] };
            kept += usize::from(picks[kept].lanes != 0);
        }
        &picks[..kept]
    })
}

/// Copies the new coordinates into the blocks. Returns whether every point is still within
/// `max_displacement` of its position in `originals`. If not, the blocks are only partly updated.
pub fn refresh<T: SimdScalar, const D: usize>(
    isa: Isa,
    space: &Space<T, D>,
    points: Points<'_, T, D>,
    (blocks, originals): (&mut [PointBlock<T, D>], &[PointBlock<T, D>]),
    max_displacement: T,
) -> bool {
    zone!("renew");
    let per_task =
        blocks.len().div_ceil(parallel::task_count(blocks.len(), BLOCKS_PER_TASK)).max(1);
    let moved_too_far = AtomicBool::new(false);
    parallel::for_each_job(
        blocks.chunks_mut(per_task).zip(originals.chunks(per_task)),
        |(blocks, originals)| {
            dispatch!(isa, simd => for (number, (block, original)) in
                blocks.iter_mut().zip(originals).enumerate()
            {
                let (ids, coming) = (
                    original.points(),
                    originals.get(number + PREFETCH_DISTANCE).unwrap_or(original),
                );
                for (along, column) in block.at.iter_mut().zip(points.columns) {
                    for (lane, &id) in ids.iter().enumerate().take(WIDTH) {
                        prefetch(column, coming.ids[lane] as usize);
                        along[lane] = column[id as usize];
                    }
                }
                // A spare lane's displacement is NaN, so it is never counted.
                let moves = space.offsets(simd, &original.vectors(simd), &block.vectors(simd));
                if count_true(length_squared(moves).simd_le(max_displacement * max_displacement))
                    < ids.len()
                {
                    return moved_too_far.store(true, Ordering::Relaxed);
                }
            });
        },
    );
    !moved_too_far.into_inner()
}
