//! Sweep and prune over the sorted entries of a band, 16 entries at a time.
//!
//! An entry "reaches" the later entries whose keys are at most its last key, and only those can
//! overlap it. A step is one SIMD test of 16 pairs.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, mask32x16};

use super::band::Band;
use super::layout::{BEGINS_HERE, GridLayout};
use crate::broad::Budget;
use crate::broad::filter::{FilterBlock, Filters};
use crate::broad::hits::{HitBuffer, Hits, MOST_STEPS, Outlet, SearchStop, StepHits, Which};
use crate::broad::records::PADDING;
use crate::broad::table::{EdgeBlock, EdgeColumns};
use crate::profile::zone;
use crate::simd::{LANES, bits, dispatch, load, set_lanes};

/// Most blocks are done within this many shifts, so those run in a loop with no bounds checks.
const FAST_SHIFTS: usize = 12;
/// Once at most this many lanes of a block still reach further, they are finished one by one.
const FEW_STRAGGLERS: u32 = 3;
/// Steps that find nothing are added to the shared count in batches of this many.
const WASTE_BATCH: u64 = 4096;

/// A band's columns, cut to one length so that one bounds check covers them all.
#[derive(Clone, Copy)]
struct BandEntries<'a, const FILTERED: bool> {
    len: usize,
    edges: EdgeColumns<'a>,
    /// Empty unless `FILTERED`.
    filters: Filters<'a>,
    keys: &'a [i32],
    last_keys: &'a [i32],
}

#[derive(Clone, Copy)]
struct EntryBlock<S: Simd> {
    bounds: EdgeBlock<S>,
    keys: i32x16<S>,
    filters: Option<FilterBlock<S>>,
}

struct BandSweep<'a, S: Simd, const FILTERED: bool> {
    simd: S,
    transposed: bool,
    hits: Hits<'a>,
    /// Steps that found nothing, and are not yet in `waste`.
    fruitless: u64,
    waste: &'a Budget,
}

macro_rules! sweep {
    (
        $outlet:ident, $buffer:ident, $layout:ident, $waste:ident,
        $bands:expr, $method:ident, $filtered:literal $(, $levels:ident)?
    ) => {{
        zone!("sweep");
        let bands: [&Band; 2] = $bands;
        let tables = bands.map(|band| &band.table.records);
        dispatch!($($levels)? $outlet.isa, simd => {
            let hits = Hits::new($buffer, $outlet, tables);
            let (transposed, waste) = ($layout.transposed, $waste);
            BandSweep::<_, $filtered> { simd, transposed, hits, fruitless: 0, waste }.$method(bands)
        })
    }};
}

pub(super) fn within(
    outlet: &Outlet<'_>,
    buffer: &mut HitBuffer,
    layout: &GridLayout,
    band: &Band,
    waste: &Budget,
) -> Result<(), SearchStop> {
    match outlet.filter {
        None => sweep!(outlet, buffer, layout, waste, [band, band], within, false, scalar),
        Some(_) => sweep!(outlet, buffer, layout, waste, [band, band], within, true),
    }
}

pub(super) fn between(
    outlet: &Outlet<'_>,
    buffer: &mut HitBuffer,
    layout: &GridLayout,
    bands: [&Band; 2],
    waste: &Budget,
) -> Result<(), SearchStop> {
    match outlet.filter {
        None => sweep!(outlet, buffer, layout, waste, bands, between, false, scalar),
        Some(_) => sweep!(outlet, buffer, layout, waste, bands, between, true),
    }
}

impl<S: Simd, const FILTERED: bool> BandSweep<'_, S, FILTERED> {
    /// Tests each block against the same columns shifted by 1, 2, 3… until no lane reaches.
    #[inline(always)]
    fn within(mut self, [band, _]: [&Band; 2]) -> Result<(), SearchStop> {
        let (simd, entries) = (self.simd, BandEntries::<FILTERED>::of(band, self.transposed));
        // The first shifts find few pairs per test, so filtering the pairs found is cheaper than
        // filtering in every test.
        let (unfiltered, filters) =
            (BandEntries::<false>::of(band, self.transposed), FILTERED.then_some(entries.filters));
        // Steps are noted and turned into pairs later, so that the loop of tests stays short.
        let (mut steps, mut noted) = ([StepHits::default(); MOST_STEPS], 0);
        for start in (0..entries.len).step_by(LANES) {
            let near = unfiltered.window(start, LANES + FAST_SHIFTS);
            let (block, last_keys): (_, i32x16<S>) =
                (near.block(simd, 0), load(simd, near.last_keys, 0));
            let mut shift = 1;
            while shift <= FAST_SHIFTS {
                let others = near.block(simd, shift);
                let in_reach = others.keys.simd_le(last_keys);
                if in_reach.all_false() {
                    break;
                }
                let lanes = bits(in_reach & Self::pairs(block, others));
                steps[noted % MOST_STEPS] = StepHits::new(lanes, start, start + shift);
                noted += 1;
                shift += 1;
            }
            if shift > FAST_SHIFTS || noted > MOST_STEPS - FAST_SHIFTS {
                self.hits.push_steps(simd, &steps[..std::mem::take(&mut noted)], filters)?;
            }
            if shift > FAST_SHIFTS {
                self.finish_block(entries, start)?;
            }
        }
        self.hits.push_steps(simd, &steps[..noted], filters)?;
        self.finish()
    }

    /// Goes on shifting until few lanes reach, and takes those one by one.
    #[inline(always)]
    fn finish_block(
        &mut self,
        entries: BandEntries<'_, FILTERED>,
        start: usize,
    ) -> Result<(), SearchStop> {
        let simd = self.simd;
        let (block, last_keys): (_, i32x16<S>) =
            (entries.block(simd, start), load(simd, entries.last_keys, start));
        let mut next = start + FAST_SHIFTS + 1;
        loop {
            let others = entries.block(simd, next);
            let in_reach = others.keys.simd_le(last_keys);
            if bits(in_reach).count_ones() <= FEW_STRAGGLERS {
                for lane in set_lanes(bits(in_reach)) {
                    self.one_against(entries, (Which::First, start + lane), entries, next + lane)?;
                }
                return self.report_waste(WASTE_BATCH);
            }
            let lanes = self.count(in_reach & Self::pairs(block, others));
            self.hits.push_steps(simd, &[StepHits::new(lanes, start, next)], None)?;
            next += 1;
        }
    }

    /// Each pair is found by the entry whose cell comes first, and a tie goes to the first set.
    #[inline(always)]
    fn between(mut self, [first, second]: [&Band; 2]) -> Result<(), SearchStop> {
        let (first, second) = (
            BandEntries::<FILTERED>::of(first, self.transposed),
            BandEntries::<FILTERED>::of(second, self.transposed),
        );
        for (own, others, which) in [(first, second, Which::First), (second, first, Which::Second)]
        {
            let mut next = 0;
            for start in (0..own.len).step_by(LANES) {
                next = self.block_against(own, (which, start), others, next)?;
            }
        }
        self.finish()
    }

    /// Tests a block against all that it reaches of the other set, from `next` on. Returns the
    /// first of those that a later block may reach.
    #[inline(always)]
    fn block_against(
        &mut self,
        own: BandEntries<'_, FILTERED>,
        (which, start): (Which, usize),
        others: BandEntries<'_, FILTERED>,
        mut next: usize,
    ) -> Result<usize, SearchStop> {
        let simd = self.simd;
        let (block, last_keys): (_, i32x16<S>) =
            (own.block(simd, start), load(simd, own.last_keys, start));
        // The greatest key that comes before an entry.
        let own_cell = if which == Which::First { BEGINS_HERE + 1 } else { 0 };
        let before = (block.keys | BEGINS_HERE) - own_cell;
        let before_last = (own.keys[own.len.min(start + LANES) - 1] | BEGINS_HERE) - own_cell;
        while others.keys[next] <= before_last {
            let other = others.splat(simd, next);
            let in_reach = other.keys.simd_gt(before) & other.keys.simd_le(last_keys);
            let lanes = bits(in_reach & Self::pairs(block, other));
            self.hits.push_partners(simd, (which.other(), next), lanes, start)?;
            next += 1;
        }
        for beyond in next..others.len {
            let other = others.splat(simd, beyond);
            let in_reach = other.keys.simd_le(last_keys);
            if bits(in_reach).count_ones() <= FEW_STRAGGLERS {
                for lane in set_lanes(bits(in_reach)) {
                    self.one_against(own, (which, start + lane), others, beyond)?;
                }
                break;
            }
            let lanes = self.count(in_reach & Self::pairs(block, other));
            self.hits.push_partners(simd, (which.other(), beyond), lanes, start)?;
        }
        self.report_waste(WASTE_BATCH).map(|()| next)
    }

    /// Tests one entry against all that it reaches, from `start` on.
    #[inline(always)]
    fn one_against(
        &mut self,
        own: BandEntries<'_, FILTERED>,
        one: (Which, usize),
        others: BandEntries<'_, FILTERED>,
        mut start: usize,
    ) -> Result<(), SearchStop> {
        let (simd, last_key) = (self.simd, own.last_keys[one.1]);
        let entry = own.splat(simd, one.1);
        while others.keys[start] <= last_key {
            let block = others.block(simd, start);
            let lanes = self.count(block.keys.simd_le(last_key) & Self::pairs(entry, block));
            self.hits.push_partners(simd, one, lanes, start)?;
            start += LANES;
        }
        Ok(())
    }

    /// The lanes that overlap and pass the filter. Two bodies may share many rows, so to avoid
    /// duplicates a pair is reported only in the first row of the body with the greater min y.
    #[inline(always)]
    fn pairs(a: EntryBlock<S>, b: EntryBlock<S>) -> mask32x16<S> {
        let later = a.bounds.0[1].simd_lt(b.bounds.0[1]).select(b.keys, a.keys);
        let found = a.bounds.overlaps(b.bounds) & (later & BEGINS_HERE).simd_ne(0);
        match (a.filters, b.filters) {
            (Some(a), Some(b)) if FILTERED => found & a.meets(b),
            _ => found,
        }
    }

    #[inline(always)]
    fn count(&mut self, found: mask32x16<S>) -> u32 {
        let lanes = bits(found);
        self.fruitless += u64::from(lanes == 0);
        lanes
    }

    #[inline(always)]
    fn report_waste(&mut self, threshold: u64) -> Result<(), SearchStop> {
        if self.fruitless >= threshold && !self.waste.spend(std::mem::take(&mut self.fruitless)) {
            return Err(SearchStop::TooMuchWaste);
        }
        Ok(())
    }

    #[inline(always)]
    fn finish(mut self) -> Result<(), SearchStop> {
        self.report_waste(0)?;
        self.hits.flush()
    }
}

impl<'a, const FILTERED: bool> BandEntries<'a, FILTERED> {
    #[inline(always)]
    fn of(band: &'a Band, transposed: bool) -> Self {
        let len = band.table.len();
        let (keys, last_keys) = (&band.keys[..len + PADDING], &band.last_keys[..len + PADDING]);
        let edges = band.table.edges();
        let edges = if transposed { edges.transposed() } else { edges };
        let filters = if FILTERED { band.table.filters() } else { Filters::default() };
        Self { len, edges, filters, keys, last_keys }
    }

    #[inline(always)]
    fn window(self, start: usize, len: usize) -> Self {
        let (keys, last_keys) =
            (&self.keys[start..start + len], &self.last_keys[start..start + len]);
        let filters = if FILTERED { self.filters.window(start, len) } else { self.filters };
        Self { len, edges: self.edges.window(start, len), filters, keys, last_keys }
    }

    /// One entry in every lane.
    #[inline(always)]
    fn splat<S: Simd>(self, simd: S, at: usize) -> EntryBlock<S> {
        let bounds = EdgeBlock::splat(simd, self.edges.one(at));
        let filters = if FILTERED { Some(self.filters.splat(simd, at)) } else { None };
        EntryBlock { bounds, keys: i32x16::splat(simd, self.keys[at]), filters }
    }

    #[inline(always)]
    fn block<S: Simd>(self, simd: S, start: usize) -> EntryBlock<S> {
        let filters = if FILTERED { Some(self.filters.block(simd, start)) } else { None };
        let keys = load(simd, self.keys, start);
        EntryBlock { bounds: self.edges.block(simd, start), keys, filters }
    }
}
