//! Gathering candidates into batches, and the kernel that the trees and brute force share.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::search::{Budget, Stop};
use super::table::{EdgeBlock, Edges};
use super::{Records, Sink};
use crate::simd::{Isa, LANES, bits, compress_into, lanes_below, store};

/// Candidates are passed on in batches of about this many: enough to hide the cost of the
/// call and its clock readings, and few enough to stay in the first-level cache.
pub(crate) const BATCH: usize = 2048;

/// Candidate pairs, as positions in two tables of records.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a> {
    pub isa: Isa,
    /// Whether both tables come from one set, so that the lower index must come first.
    pub same_set: bool,
    pub first: &'a Records,
    pub second: &'a Records,
    pub len: usize,
    /// Positions in `first`, followed by at least a block of junk.
    pub a: &'a [u32],
    /// Positions in `second`, likewise.
    pub b: &'a [u32],
}

/// Where one task's candidates go.
#[derive(Clone, Copy)]
pub(super) struct Outlet<'a> {
    pub isa: Isa,
    pub same_set: bool,
    pub task: usize,
    pub sink: &'a dyn Sink,
    pub candidates: &'a Budget,
}

/// Room for a batch.
#[derive(Debug)]
pub(super) struct HitBuffer(Box<[[u32; BATCH + 2 * LANES]; 2]>);

impl Default for HitBuffer {
    fn default() -> Self {
        Self(Box::new([[0; BATCH + 2 * LANES]; 2]))
    }
}

/// A batch being filled.
pub(super) struct Hits<'a> {
    len: usize,
    positions: &'a mut [[u32; BATCH + 2 * LANES]; 2],
    outlet: &'a Outlet<'a>,
    tables: [&'a Records; 2],
}

/// Which of the two tables a body is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Which {
    First = 0,
    Second = 1,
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

    /// Adds `(a + lane, b + lane)` for each chosen lane.
    #[inline(always)]
    pub fn push_lanes<S: Simd>(
        &mut self,
        simd: S,
        lanes: u32,
        a: usize,
        b: usize,
    ) -> Result<(), Stop> {
        let at = self.len % BATCH;
        compress_into(simd, lanes, a, &mut self.positions[0][at..]);
        compress_into(simd, lanes, b, &mut self.positions[1][at..]);
        self.advance(lanes)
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
        compress_into(simd, lanes, start, &mut self.positions[1 - which as usize][at..]);
        self.advance(lanes)
    }

    /// Tests one body against a run of the other table.
    #[inline(always)]
    pub fn test_run<S: Simd>(
        &mut self,
        simd: S,
        one: (Which, usize),
        bounds: EdgeBlock<S>,
        others: Edges<'_>,
        run: Range<usize>,
    ) -> Result<(), Stop> {
        let mut start = run.start;
        while start < run.end {
            let lanes = bits(bounds.overlaps(others.block(simd, start)));
            self.push_partners(simd, one, lanes & lanes_below(run.end - start), start)?;
            start += LANES;
        }
        Ok(())
    }

    #[inline(always)]
    fn advance(&mut self, lanes: u32) -> Result<(), Stop> {
        self.len += lanes.count_ones() as usize;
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
        [a, b]: &[[u32; BATCH + 2 * LANES]; 2],
        len: usize,
    ) -> Result<(), Stop> {
        if !self.candidates.spend(len as u64) {
            return Err(Stop::TooManyPairs);
        }
        if len > 0 {
            let Self { isa, same_set, .. } = *self;
            self.sink.accept(self.task, &Batch { isa, same_set, first, second, len, a, b });
        }
        Ok(())
    }
}
