//! Finding each block's candidates, by moving a cursor along every row that is near its own.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::candidates::{Candidates, Pick, Stencil, pick_near};
use super::cutoff::Cutoff;
use super::real::{Real, WIDTH, counting_from, lane_bits, load, splat, window};
use super::rows::Rows;
use super::space::{Bounds, Interval, Period, Space};
use crate::scratch::room;
use crate::simd::{Isa, dispatch};

/// One search of sorted points.
#[derive(Clone, Copy, Debug)]
pub struct Sweep<'a, T, const D: usize> {
    pub isa: Isa,
    pub cutoff: Cutoff<T, D>,
    pub queries: &'a Rows<T, D>,
    /// The same rows as the queries, unless the stencil says otherwise.
    pub targets: &'a Rows<T, D>,
    pub stencil: Stencil,
    /// With a Verlet skin, the candidates are already known.
    pub known: Option<&'a PickLists>,
}

/// For each block, its candidates in the other blocks, in rising order.
#[derive(Debug, Default)]
pub struct PickLists {
    /// Where each block's list starts, and where the last one ends.
    pub starts: Vec<usize>,
    pub picks: Vec<Pick>,
}

impl PickLists {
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

/// One task's place in a sweep.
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
    /// The blocks from `start` to here are too far back along x for the rest of the queries' row.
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

impl<T: Real, const D: usize> Sweep<'_, T, D> {
    /// Fills `candidates` for the block of queries with this number. Numbers must rise.
    pub fn gather(&self, number: usize, cursors: &mut Cursors, candidates: &mut Candidates<T, D>) {
        candidates.stencil = self.stencil;
        dispatch!(baseline self.isa, simd => {
            let (block, targets) = (&self.queries.blocks()[number], self.targets.blocks());
            let bounds = block.bounds(simd);
            let local = self.cutoff.space.around(&bounds, self.cutoff.reach);
            let picks = match self.known {
                Some(known) => known.of(number, self.stencil),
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
        (local, bounds): (Space<T, D>, Bounds<T, D>),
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
        // Otherwise a pile of points would take quadratic time to yield no pair.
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

    /// The blocks of the near rows that are within reach along x, in rising order.
    #[inline(always)]
    fn choose_blocks<'c, S: Simd>(
        &self,
        simd: S,
        number: usize,
        Interval { low, high }: Interval<T>,
        seam: Option<Period<T>>,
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
            // Comparing a vector of blocks at once replaces a branch for each that is hard to predict.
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
            let Some(period) = seam else {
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

/// Of slabs in rising order along an axis, those within reach of an interval, each once.
fn near_slabs<Slab, T: Real>(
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
