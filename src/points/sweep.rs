//! Finds each block's candidates by a sweep along x, as in sweep and prune.
//!
//! The blocks of a row are sorted along x. As the sweep advances through a row of queries, a cursor
//! in each nearby row of targets only moves forward, so no block needs a search of its own.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::block::PointBlock;
use super::candidates::{BlockCandidates, Labels, Pick, Stencil, pick_near};
use super::cutoff::Cutoff;
use super::real::{SimdScalar, WIDTH, counting_from, lane_bits, load, splat, window};
use super::rows::{CellList, SectionKind};
use super::rule::PairRule;
use super::space::{Interval, Period, PointBounds, Space};
use crate::scratch::room;
use crate::simd::{Isa, dispatch};

/// The inputs of one fixed-radius search, shared by its tasks.
#[derive(Clone, Copy, Debug)]
pub struct RowSweep<'a, T, const D: usize> {
    pub isa: Isa,
    /// With sizes, this is the longest reach.
    pub cutoff: Cutoff<T, D>,
    pub queries: &'a CellList<T, D>,
    /// The same as `queries`, unless the stencil is `OtherSet`.
    pub targets: &'a CellList<T, D>,
    pub stencil: Stencil,
    /// The distance out to which candidates are picked, in the space that the points were sorted in.
    pub picking: Cutoff<T, D>,
    /// What that adds to a pair's reach.
    pub margin: f64,
    pub has_skin: bool,
    /// The blocks of the queries and of the targets as they are now, if a skin has let them move since.
    pub moved: Option<[&'a [PointBlock<T, D>]; 2]>,
    /// What decides the pairs, if the cutoff alone does not.
    pub rule: Option<PairRule<'a, T, D>>,
    pub labels: Labels,
}

/// One task's position in a sweep.
#[derive(Debug, Default)]
pub struct Cursors {
    /// The blocks of the row of queries that `near_rows` is for.
    row: Range<usize>,
    near_rows: Vec<NearRow>,
    near_sections: Vec<NearSection>,
    /// The blocks that may hold candidates.
    chosen: Vec<u32>,
    picks: Vec<Pick>,
}

#[derive(Clone, Debug)]
struct NearSection {
    /// Its part of the near rows.
    rows: Range<usize>,
    reach: f64,
    reach_squared: f64,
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
        self.near_sections.clear();
        self.near_rows.reserve(64);
        self.near_sections.reserve(4);
    }
}

impl<'a, T: SimdScalar, const D: usize> RowSweep<'a, T, D> {
    /// Fills `candidates` for the block of queries with this number. Calls with the same cursors
    /// must come in ascending order of `number`.
    pub fn gather(
        &self,
        number: usize,
        cursors: &mut Cursors,
        candidates: &mut BlockCandidates<T, D>,
    ) {
        candidates.stencil = self.stencil;
        let has_places = self.labels == Labels::Places || self.rule.is_some();
        dispatch!(self.isa, simd => {
            let bounds = self.queries.blocks()[number].bounds(simd);
            let mut local = self.picking.space.around(&bounds, self.picking.reach);
            let picks = self.pick(simd, number, (local, bounds), cursors);
            let [queries, targets] = self.blocks();
            if self.moved.is_some() {
                local = self.cutoff.space.around(&queries[number].bounds(simd), self.cutoff.reach);
            }
            candidates.fill(simd, &self.cutoff, (&queries[number], local), (targets, picks), has_places.then_some(number));
        });
        if let Some(rule) = &self.rule {
            rule.decide(self.isa, number, candidates);
            if self.labels == Labels::Ids {
                candidates.own_labels = candidates.block.ids;
                candidates.ids[..candidates.len]
                    .iter_mut()
                    .for_each(|label| *label = self.targets.id_at(*label));
            }
        }
    }

    /// The blocks of the queries and of the targets, where the points are now.
    #[inline(always)]
    pub fn blocks(&self) -> [&'a [PointBlock<T, D>]; 2] {
        self.moved.unwrap_or([self.queries.blocks(), self.targets.blocks()])
    }

    /// The points of other blocks that are within reach of a block of queries.
    #[inline(always)]
    fn pick<'c, S: Simd>(
        &self,
        simd: S,
        number: usize,
        (local, bounds): (Space<T, D>, PointBounds<T, D>),
        cursors: &'c mut Cursors,
    ) -> &'c [Pick] {
        if !cursors.row.contains(&number) {
            self.enter_row(number, cursors);
        }
        let Cursors { near_rows, near_sections, chosen, picks, .. } = cursors;
        let along_x = Interval { low: self.queries.lows[number], high: bounds[0].high };
        let (own, mut len) = ((self.stencil != Stencil::OtherSet).then_some(number), 0);
        for NearSection { rows, reach, reach_squared } in &*near_sections {
            let (rows, reach) = (&mut near_rows[rows.clone()], T::nearest_to(*reach));
            let chosen = self.choose_blocks(
                simd,
                number,
                (along_x, reach),
                local.periods[0],
                (rows, chosen),
            );
            let near = (local, bounds, T::nearest_to(*reach_squared));
            len = pick_near(simd, near, (self.targets.blocks(), chosen), own, (picks, len));
        }
        &picks[..len]
    }

    /// Lists the rows of targets that are near the row that holds this block of queries.
    #[inline(never)]
    fn enter_row(&self, block: usize, cursors: &mut Cursors) {
        let (rows, sections) = (&self.queries.rows, &self.queries.sections);
        let row = &rows[rows.partition_point(|row| row.blocks().end <= block)];
        let own_size =
            sections[sections.partition_point(|own| own.end_block <= block)].largest_size;
        cursors.row = row.blocks();
        cursors.near_rows.clear();
        cursors.near_sections.clear();
        let is_half = self.stencil == Stencil::Half;
        for section in &self.targets.sections {
            let pair_reach = self.rule.map_or(self.cutoff.distance.into(), |rule| {
                rule.band.combine.of(own_size, section.largest_size)
            });
            // Skip everything for a reach of zero. Otherwise many coincident points would take
            // quadratic time to yield no pair.
            let is_zero = self.cutoff.is_zero() || pair_reach == 0.0 && !self.has_skin;
            if is_zero
                || is_half && (section.end_block <= block || section.kind == SectionKind::Behind)
            {
                continue;
            }
            let Cutoff { space, reach, reach_squared, .. } = match self.rule {
                Some(_) => Cutoff::covering(self.picking.space, pair_reach + self.margin),
                None => self.picking,
            };
            let (layers, first) =
                (&self.targets.layers[section.layers.clone()], cursors.near_rows.len());
            for layer in near_slabs(
                layers,
                |layer| layer.extent,
                row.bounds[D - 1],
                reach,
                space.periods[D - 1],
            ) {
                let rows = &self.targets.rows[layer.rows.clone()];
                for near in
                    near_slabs(rows, |row| row.bounds[1], row.bounds[1], reach, space.periods[1])
                {
                    let Range { start, end } = near.blocks();
                    if (!is_half || end > block)
                        && space.gap_squared(&row.bounds, &near.bounds) <= reach_squared
                    {
                        cursors.near_rows.push(NearRow { start, cursor: start, end });
                    }
                }
            }
            if first < cursors.near_rows.len() {
                let rows = first..cursors.near_rows.len();
                cursors.near_sections.push(NearSection {
                    rows,
                    reach: reach.into(),
                    reach_squared: reach_squared.into(),
                });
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
        (Interval { low, high }, reach): (Interval<T>, T),
        period_x: Option<Period<T>>,
        (near_rows, chosen): (&mut [NearRow], &'c mut [u32]),
    ) -> &'c [u32] {
        let (lows, highs) =
            (&self.targets.lows[..], &self.targets.highs[..self.targets.lows.len()]);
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
