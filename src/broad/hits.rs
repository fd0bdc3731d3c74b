//! Gathering candidates into batches, and the kernel that the trees and brute force share.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u32x16};

use super::filter::Filters;
use super::search::{Budget, Stop};
use super::table::{EdgeBlock, Edges};
use super::{Filter, Records, Sink};
use crate::simd::{Isa, LANES, SET_BITS, bits, compress_into, lanes_below, store};

/// Candidates are passed on in batches of about this many: enough to hide the cost of the
/// call and its clock readings, and few enough to stay in the first-level cache.
pub(crate) const BATCH: usize = 2048;
/// A batch may grow by this many blocks past its size before it is passed on.
pub(super) const MOST_STEPS: usize = 64;
/// No batch is this long. Taking a length modulo it spares the kernels their bounds checks.
const LONGEST: usize = (BATCH + MOST_STEPS * LANES).next_power_of_two();
const ROOM: usize = LONGEST + LANES;

/// Candidate pairs, as positions in two tables of records.
#[derive(Clone, Copy)]
pub(crate) struct CandidateBatch<'a> {
    pub isa: Isa,
    /// Whether both tables come from one set, so that the lower index must come first.
    pub same_set: bool,
    pub first: &'a Records,
    pub second: &'a Records,
    pub len: usize,
    /// Positions in `first`, followed by a block more that are in range.
    pub a: &'a [u32],
    /// Positions in `second`, likewise.
    pub b: &'a [u32],
}

impl CandidateBatch<'_> {
    /// Buffers with room for this many pairs never grow.
    pub const USUAL_LEN: usize = BATCH + MOST_STEPS * LANES;
}

/// Where one task's candidates go.
#[derive(Clone, Copy)]
pub(super) struct Outlet<'a> {
    pub isa: Isa,
    pub same_set: bool,
    pub filter: Option<Filter<'a>>,
    pub task: usize,
    pub sink: &'a dyn Sink,
    pub candidates: &'a Budget,
}

/// Room for a batch.
#[derive(Debug)]
pub(super) struct HitBuffer(Box<[[u32; ROOM]; 2]>);

impl Default for HitBuffer {
    fn default() -> Self {
        Self(Box::new([[0; ROOM]; 2]))
    }
}

/// A batch being filled.
pub(super) struct Hits<'a> {
    len: usize,
    positions: &'a mut [[u32; ROOM]; 2],
    outlet: &'a Outlet<'a>,
    tables: [&'a Records; 2],
}

/// The pairs `(a + lane, b + lane)` that one test of two blocks found. The lanes are kept in halves,
/// as AVX2 gives them: joining them costs a chain of shuffles.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Step {
    low_lanes: u32,
    a: u32,
    high_lanes: u32,
    b: u32,
}

impl Step {
    #[inline(always)]
    pub fn new(lanes: u32, a: usize, b: usize) -> Self {
        Self { low_lanes: lanes & 0xff, a: a as u32, high_lanes: lanes >> 8, b: b as u32 }
    }
}

/// Which of the two tables a body is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Which {
    First = 0,
    Second = 1,
}

impl Which {
    #[inline(always)]
    pub fn other(self) -> Self {
        if self == Self::First { Self::Second } else { Self::First }
    }
}

impl<'a> Hits<'a> {
    #[inline(always)]
    pub fn new(
        buffer: &'a mut HitBuffer,
        outlet: &'a Outlet<'a>,
        tables: [&'a Records; 2],
    ) -> Self {
        Self { len: 0, positions: &mut buffer.0, outlet, tables }
    }

    /// Adds the pairs of up to [`MOST_STEPS`] steps within one table, if its filters let them meet.
    #[inline(always)]
    pub fn push_steps<S: Simd>(
        &mut self,
        simd: S,
        steps: &[Step],
        filters: Option<Filters<'_>>,
    ) -> Result<(), Stop> {
        let start = self.len;
        let [firsts, seconds] = &mut *self.positions;
        for &Step { low_lanes, a, high_lanes, b } in steps {
            let (a, b) = (u32x8::splat(simd, a), u32x8::splat(simd, b));
            let mut at = self.len % LONGEST;
            for (lanes, first_lane) in [(low_lanes as u8, 0), (high_lanes as u8, 8)] {
                let chosen =
                    u32x8::load_array_ref(simd, &SET_BITS[usize::from(lanes)]) + first_lane;
                (chosen + a).store_slice(&mut firsts[at..at + 8]);
                (chosen + b).store_slice(&mut seconds[at..at + 8]);
                at += lanes.count_ones() as usize;
            }
            self.len = at;
        }
        if let Some(filters) = filters {
            self.len =
                start + filters.retain(&mut firsts[start..self.len], &mut seconds[start..self.len]);
        }
        self.flush_if_full()
    }

    /// Pairs one body with `start + lane` in the other table, for each chosen lane.
    #[inline(always)]
    pub fn push_partners<S: Simd>(
        &mut self,
        simd: S,
        (which, one): (Which, usize),
        lanes: u32,
        start: usize,
    ) -> Result<(), Stop> {
        let at = self.len % BATCH;
        store(u32x16::splat(simd, one as u32), &mut self.positions[which as usize], at);
        compress_into(simd, lanes, start, &mut self.positions[which.other() as usize][at..]);
        self.len += lanes.count_ones() as usize;
        self.flush_if_full()
    }

    /// Tests one body against a run of the other table.
    #[inline(always)]
    pub fn test_run<S: Simd>(
        &mut self,
        simd: S,
        one: (Which, usize),
        bounds: EdgeBlock<S>,
        (others, filters): (Edges<'_>, Option<[Filters<'_>; 2]>),
        run: Range<usize>,
    ) -> Result<(), Stop> {
        let mut start = run.start;
        while start < run.end {
            let mut lanes = bits(bounds.overlaps(others.block(simd, start)));
            if let Some([own, others]) = filters {
                lanes &= bits(own.splat(simd, one.1).meets(others.block(simd, start)));
            }
            self.push_partners(simd, one, lanes & lanes_below(run.end - start), start)?;
            start += LANES;
        }
        Ok(())
    }

    #[inline(always)]
    fn flush_if_full(&mut self) -> Result<(), Stop> {
        if self.len >= BATCH { self.flush() } else { Ok(()) }
    }

    #[inline(always)]
    pub fn flush(&mut self) -> Result<(), Stop> {
        self.outlet.send(self.tables, self.positions, std::mem::take(&mut self.len))
    }
}

impl Outlet<'_> {
    #[cold]
    fn send(
        &self,
        [first, second]: [&Records; 2],
        [a, b]: &mut [[u32; ROOM]; 2],
        len: usize,
    ) -> Result<(), Stop> {
        if !self.candidates.spend(len as u64) {
            return Err(Stop::TooManyPairs);
        }
        if len > 0 {
            a[len..len + LANES].fill(0);
            b[len..len + LANES].fill(0);
            let Self { isa, same_set, .. } = *self;
            let batch = CandidateBatch { isa, same_set, first, second, len, a, b };
            if self.sink.accept(self.task, &batch).is_break() {
                return Err(Stop::TooManyPairs);
            }
        }
        Ok(())
    }
}
