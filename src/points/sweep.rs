//! Finds each block's candidates by a sweep along x, as in sweep and prune.
//!
//! The blocks of a row are sorted along x. As the sweep advances through a row of queries, a cursor
//! in each nearby row of targets only moves forward, so no block needs a search of its own.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::candidates::{BlockCandidates, Pick, Stencil, pick_near};
use super::cutoff::Cutoff;
use super::real::{SimdScalar, WIDTH, counting_from, lane_bits, load, splat, window};
use super::rows::CellList;
use super::space::{Interval, Period, PointBounds, Space};
use crate::scratch::room;
use crate::simd::{Isa, dispatch};

/// The inputs of one fixed-radius search, shared by its tasks.
#[derive(Clone, Copy, Debug)]
pub struct RowSweep<'a, T, const D: usize> {
    pub isa: Isa,
    pub cutoff: Cutoff<T, D>,
    pub queries: &'a CellList<T, D>,
    /// The same as `queries`, unless the stencil is `OtherSet`.
    pub targets: &'a CellList<T, D>,
    pub stencil: Stencil,
    /// The cached candidates, if there is a Verlet skin.
    pub verlet_lists: Option<&'a VerletLists>,
}

/// For each block, its candidates in the other blocks, by ascending block number, in compressed
/// sparse row (CSR) form.
#[derive(Debug, Default)]
pub struct VerletLists {
    /// Where each block's list starts, and where the last one ends.
    pub starts: Vec<usize>,
    pub picks: Vec<Pick>,
}

impl VerletLists {
    #[inline(always)]
    fn of(&self, block: usize, stencil: Stencil) -> &[Pick] {
        let picks = &self.picks[self.starts[block]..self.starts[block + 1]];
        match stencil {
            Stencil::Half => {
                &picks[picks.iter().filter(|pick| (pick.block as usize) < block).count()..]
            }
            _ => picks,
        }
    }
}

/// One task's position in a sweep.
#[derive(Debug, Default)]
pub struct Cursors {
    /// The blocks of the row of queries that `near_rows` is for.
    row: Range<usize>,
    near_rows: Vec<NearRow>,
    /// The blocks that may hold candidates.
    chosen: Vec<u32>,
    picks: Vec<Pick>,
}

#[derive(Clone, Copy, Debug)]
struct NearRow {
    start: usize,
    /// The blocks from `start` up to this one are too far behind along x to be near any remaining
    /// query of the row.
    cursor: usize,
    end: usize,
}

impl Cursors {
    /// Gets ready for a new sweep.
    pub fn rewind(&mut self) {
        self.row = 0..0;
        self.near_rows.clear();
        self.near_rows.reserve(64);
    }
}

impl<T: SimdScalar, const D: usize> RowSweep<'_, T, D> {
    /// Fills `candidates` for the block of queries with this number. Calls with the same cursors
    /// must come in ascending order of `number`.
    pub fn gather(
        &self,
        number: usize,
        cursors: &mut Cursors,
        candidates: &mut BlockCandidates<T, D>,
    ) {
        candidates.stencil = self.stencil;
        dispatch!(self.isa, simd => {
            let (block, targets) = (&self.queries.blocks()[number], self.targets.blocks());
            let bounds = block.bounds(simd);
            let local = self.cutoff.space.around(&bounds, self.cutoff.reach);
            let picks = match self.verlet_lists {
                Some(verlet_lists) => verlet_lists.of(number, self.stencil),
                None => self.pick(simd, number, (local, bounds), cursors),
            };
            candidates.fill(simd, &self.cutoff, (block, local), (targets, picks));
        });
    }

    /// The points of other blocks that are within reach of a block of queries.
    #[inline(always)]
    pub fn pick<'c, S: Simd>(
        &self,
        simd: S,
        number: usize,
        (local, bounds): (Space<T, D>, PointBounds<T, D>),
        cursors: &'c mut Cursors,
    ) -> &'c mut [Pick] {
        if !cursors.row.contains(&number) {
            self.enter_row(number, cursors);
        }
        let Cursors { near_rows, chosen, picks, .. } = cursors;
        let along_x = Interval { low: self.queries.lows[number], high: bounds[0].high };
        let chosen =
            self.choose_blocks(simd, number, along_x, local.periods[0], (near_rows, chosen));
        let own = (self.stencil != Stencil::OtherSet).then_some(number);
        pick_near(
            simd,
            (local, bounds, self.cutoff.reach_squared),
            (self.targets.blocks(), chosen),
            own,
            picks,
        )
    }

    /// Lists the rows of targets that are near the row that holds this block of queries.
    #[inline(never)]
    fn enter_row(&self, block: usize, cursors: &mut Cursors) {
        let Cutoff { space, reach, reach_squared, .. } = self.cutoff;
        let rows = &self.queries.rows;
        let row = &rows[rows.partition_point(|row| row.blocks().end <= block)];
        cursors.row = row.blocks();
        cursors.near_rows.clear();
        // Skip everything for a zero cutoff. Otherwise many coincident points would take quadratic
        // time to yield no pair.
        let layers = if self.cutoff.is_zero() { &[] } else { &self.targets.layers[..] };
        let near_layers = near_slabs(
            layers,
            |layer| layer.extent,
            row.bounds[D - 1],
            reach,
            space.periods[D - 1],
        );
        for layer in near_layers {
            let rows = &self.targets.rows[layer.rows.clone()];
            for near in
                near_slabs(rows, |row| row.bounds[1], row.bounds[1], reach, space.periods[1])
            {
                let Range { start, end } = near.blocks();
                let is_wanted = self.stencil != Stencil::Half || end > block;
                if is_wanted && space.gap_squared(&row.bounds, &near.bounds) <= reach_squared {
                    cursors.near_rows.push(NearRow { start, cursor: start, end });
                }
            }
        }
        let blocks: usize = cursors.near_rows.iter().map(|row| row.end - row.start).sum();
        room(&mut cursors.chosen, (blocks + WIDTH).max(1024));
    }

    /// The blocks of the near rows that are within reach along x, in ascending order.
    #[inline(always)]
    fn choose_blocks<'c, S: Simd>(
        &self,
        simd: S,
        number: usize,
        Interval { low, high }: Interval<T>,
        period_x: Option<Period<T>>,
        (near_rows, chosen): (&mut [NearRow], &'c mut [u32]),
    ) -> &'c [u32] {
        let (lows, highs, reach) = (
            &self.targets.lows[..],
            &self.targets.highs[..self.targets.lows.len()],
            self.cutoff.reach,
        );
        let least = if self.stencil == Stencil::Half { number + 1 } else { 0 };
        let mut len = 0;
        for row in near_rows {
            // Compare eight blocks at once, to avoid a hard-to-predict branch for each.
            let mut end = row.cursor;
            loop {
                let is_behind =
                    (splat(simd, low) - load(simd, &highs[end..end + WIDTH])).simd_gt(reach);
                let is_reached = (load(simd, &lows[end..end + WIDTH]) - high).simd_le(reach);
                let left = row.end - end;
                let reached = (lane_bits(is_reached).trailing_ones() as usize).min(left);
                row.cursor += (lane_bits(is_behind).trailing_ones() as usize).min(left);
                end += reached;
                if reached < WIDTH {
                    break;
                }
            }
            let Some(period) = period_x else {
                len = add_run(simd, chosen, len, row.cursor.max(least)..end);
                continue;
            };
            let head =
                (row.start..row.cursor).take_while(|&at| period.across(high, lows[at]) <= reach);
            let tail =
                (end..row.end).rev().take_while(|&at| period.across(highs[at], low) <= reach);
            for run in [
                row.start..row.start + head.count(),
                row.cursor..end,
                row.end - tail.count()..row.end,
            ] {
                len = add_run(simd, chosen, len, run.start.max(least)..run.end);
            }
        }
        &chosen[..len]
    }
}

/// Writes the numbers of a run after the first `len` of a list, and returns the new length.
#[inline(always)]
fn add_run<S: Simd>(simd: S, list: &mut [u32], len: usize, run: Range<usize>) -> usize {
    let (count, mut done) = (run.end.saturating_sub(run.start), 0);
    loop {
        counting_from(simd, run.start + done).store_array(window(list, len + done));
        done += WIDTH;
        if done >= count {
            return len + count;
        }
    }
}

/// Yields each slab (a row or a layer) that is within `reach` of an interval, once. The slabs must
/// be in ascending order along the axis.
fn near_slabs<Slab, T: SimdScalar>(
    slabs: &[Slab],
    extent: impl Fn(&Slab) -> Interval<T>,
    Interval { low, high }: Interval<T>,
    reach: T,
    period: Option<Period<T>>,
) -> impl Iterator<Item = &Slab> {
    let (before, rest) =
        slabs.split_at(slabs.partition_point(|slab| low - extent(slab).high > reach));
    let count = rest.iter().take_while(|slab| extent(slab).low - high <= reach).count();
    let (direct, after) = rest.split_at(count);
    let (head, tail) = period.map_or((0, 0), |period| {
        let head = before.iter().take_while(|slab| period.across(high, extent(slab).low) <= reach);
        let tail =
            after.iter().rev().take_while(|slab| period.across(extent(slab).high, low) <= reach);
        (head.count(), tail.count())
    });
    before[..head].iter().chain(direct).chain(&after[after.len() - tail..])
}
