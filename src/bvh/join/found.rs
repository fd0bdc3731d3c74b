//! What a join's traversals share, and the pair lists that they write to.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8, u32x16};

use crate::broad::Budget;
use crate::bvh::node::{BvhEntry, WIDTH};
use crate::bvh::tree::Bvh;
use crate::scratch::{CACHE_LINE, prefetch_address, room};
use crate::simd::pack;
use crate::simd::{LANES, compress_into, store};

#[derive(Default)]
pub(super) struct Task {
    /// For interleaved traversal: pairs of a probe's position and a node that it has yet to visit.
    pub pending: PairColumns,
    /// For packet traversal: the nodes that the current packet reaches.
    pub queue: Vec<u32>,
    pub found: FoundPairs,
}

/// What every task shares.
pub(super) struct Job<'a> {
    pub tree: &'a Bvh,
    pub probes: &'a [BvhEntry],
    pub keep: &'a (dyn Fn(u32, u32) -> bool + Sync),
    pub pairs: Budget,
}

impl Bvh {
    /// Prefetches every cache line of a node: unlike a query, a join also reads the masks.
    #[inline(always)]
    pub(super) fn prefetch_whole(&self, node: u32) {
        if let Some(node) = self.nodes.get(node as usize) {
            for line in (0..size_of_val(node)).step_by(CACHE_LINE) {
                prefetch_address(std::ptr::from_ref(node).wrapping_byte_add(line));
            }
        }
    }
}

/// What one task has found.
#[derive(Default)]
pub(super) struct FoundPairs {
    /// Pairs of a probe and a row that have not yet been filtered or counted against the limit.
    pub fresh: PairColumns,
    pub pairs: Vec<[u32; 2]>,
}

impl FoundPairs {
    /// Filters the first `len` fresh pairs into `pairs`. Breaks if the pair limit is exceeded.
    #[inline(always)]
    pub fn take(&mut self, job: &Job, len: usize, id_of: impl Fn(u32) -> u32) -> ControlFlow<()> {
        let before = self.pairs.len();
        let named = self.fresh.range(0, len).map(|(probe, row)| [id_of(probe), row]);
        self.pairs.extend(named.filter(|&[id, row]| (job.keep)(id, row)));
        let added = self.pairs.len() - before;
        if added > 0 && !job.pairs.spend(added as u64) {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    }
}

/// A list of pairs in two columns, so that a whole SIMD vector can be appended at once.
#[derive(Default)]
pub(super) struct PairColumns {
    firsts: Vec<u32>,
    seconds: Vec<u32>,
}

impl PairColumns {
    #[inline(always)]
    pub fn range(&self, start: usize, len: usize) -> impl Iterator<Item = (u32, u32)> {
        let range = start..start + len;
        self.firsts[range.clone()].iter().copied().zip(self.seconds[range].iter().copied())
    }

    /// Keeps the first `len` pairs, with room for `more` after them.
    #[inline(always)]
    pub fn writer(&mut self, len: usize, more: usize) -> PairWriter<'_> {
        let most = len + more;
        PairWriter {
            firsts: room(&mut self.firsts, most),
            seconds: room(&mut self.seconds, most),
            len,
        }
    }
}

pub(super) struct PairWriter<'a> {
    firsts: &'a mut [u32],
    seconds: &'a mut [u32],
    pub len: usize,
}

impl PairWriter<'_> {
    /// Appends `(first, second)` for each chosen lane of `seconds`.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, first: u32, seconds: u32x8<S>, lanes: mask32x8<S>) {
        let range = self.len..self.len + WIDTH;
        u32x8::splat(simd, first).store_slice(&mut self.firsts[range.clone()]);
        self.len += pack(seconds, lanes, &mut self.seconds[range]);
    }

    /// Appends `(lane, second)` for each set bit of `lanes`.
    #[inline(always)]
    pub fn push_lanes<S: Simd>(&mut self, simd: S, lanes: u32, second: u32) {
        compress_into(simd, lanes, 0, &mut self.firsts[self.len..self.len + LANES]);
        store(u32x16::splat(simd, second), self.seconds, self.len);
        self.len += lanes.count_ones() as usize;
    }
}
