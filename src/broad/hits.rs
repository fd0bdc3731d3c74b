//! Gathering candidates into batches.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u32x16};

use super::filter::Filters;
use super::{Budget, Filter, Records};
use crate::simd::{Isa, LANES, SET_BITS, compress_into, store};

/// Candidates are passed on in batches of about this many: enough to hide the cost of the
/// call and its clock readings, and few enough to stay in the first-level cache.
pub(crate) const BATCH: usize = 2048;
/// A batch may grow by this many blocks past its size before it is passed on.
pub(super) const MOST_STEPS: usize = 64;
/// A power of two above any batch's length. Taking a length modulo it changes nothing, but lets the
/// compiler drop the bounds checks.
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
    /// Positions in `first`. A block of valid positions follows the last, so that kernels can
    /// gather whole blocks.
    pub a: &'a [u32],
    /// Positions in `second`, likewise.
    pub b: &'a [u32],
}

impl CandidateBatch<'_> {
    /// Buffers with room for this many pairs never grow.
    pub const USUAL_LEN: usize = BATCH + MOST_STEPS * LANES;
}

/// Receives batches of candidate pairs during a search, while their bodies are still in the cache.
pub(crate) trait Sink: Sync {
    /// Discards the batches accepted so far, and prepares for this many tasks.
    fn start(&mut self, tasks: usize);
    /// Returning `Break` ends the task. The search reports no error for that, so the sink must.
    fn accept(&self, task: usize, batch: &CandidateBatch<'_>) -> ControlFlow<()>;
}

/// Why a search ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SearchStop {
    TooManyPairs,
    /// The grid made too many tests that found nothing.
    TooMuchWaste,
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

/// The pairs `(a + lane, b + lane)` that one test of two blocks found. The lanes are kept in
/// halves, as AVX2 gives them: joining them costs a chain of shuffles.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct StepHits {
    low_lanes: u32,
    a: u32,
    high_lanes: u32,
    b: u32,
}

impl StepHits {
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

    /// Adds the pairs from up to [`MOST_STEPS`] block tests within one table, except those that the
    /// filters reject.
    #[inline(always)]
    pub fn push_steps<S: Simd>(
        &mut self,
        simd: S,
        steps: &[StepHits],
        filters: Option<Filters<'_>>,
    ) -> Result<(), SearchStop> {
        let start = self.len;
        let [firsts, seconds] = &mut *self.positions;
        for &StepHits { low_lanes, a, high_lanes, b } in steps {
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
    ) -> Result<(), SearchStop> {
        let at = self.len % BATCH;
        store(u32x16::splat(simd, one as u32), &mut self.positions[which as usize], at);
        compress_into(simd, lanes, start, &mut self.positions[which.other() as usize][at..]);
        self.len += lanes.count_ones() as usize;
        self.flush_if_full()
    }

    #[inline(always)]
    fn flush_if_full(&mut self) -> Result<(), SearchStop> {
        if self.len >= BATCH { self.flush() } else { Ok(()) }
    }

    #[inline(always)]
    pub fn flush(&mut self) -> Result<(), SearchStop> {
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
    ) -> Result<(), SearchStop> {
        if !self.candidates.spend(len as u64) {
            return Err(SearchStop::TooManyPairs);
        }
        if len > 0 {
            a[len..len + LANES].fill(0);
            b[len..len + LANES].fill(0);
            let Self { isa, same_set, .. } = *self;
            let batch = CandidateBatch { isa, same_set, first, second, len, a, b };
            if self.sink.accept(self.task, &batch).is_break() {
                return Err(SearchStop::TooManyPairs);
            }
        }
        Ok(())
    }
}
