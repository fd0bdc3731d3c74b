//! A short priority queue that vector code fills.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use crate::geometry::real::Real;
use crate::simd::{SET_BITS, compress, lanes_below};

/// Among more candidates than this, finding the least takes longer than testing the others.
const FEW: usize = 16;

/// Candidates for one search or several, each with a lower bound on its time or its distance.
#[derive(Default)]
pub(crate) struct RankedSlots {
    ranks: Vec<f32>,
    slots: Vec<u32>,
    len: usize,
}

impl RankedSlots {
    /// Adds the chosen lanes of the vector of slots that starts a run, and returns the new length.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        run: Range<usize>,
        ranks: f32x8<S>,
        chosen: mask32x8<S>,
    ) -> usize {
        let (lanes, at) = (chosen.to_bitmask() as u8 & lanes_below(run.len()) as u8, self.len);
        if self.slots.len() < at + 8 {
            self.grow();
        }
        let slots =
            u32x8::load_array_ref(ranks.simd, &SET_BITS[usize::from(lanes)]) + run.start as u32;
        slots.store_slice(&mut self.slots[at..at + 8]);
        let ranks: f32x8<S> = compress::narrow(ranks.bitcast(), lanes).bitcast();
        ranks.store_slice(&mut self.ranks[at..at + 8]);
        self.len += lanes.count_ones() as usize;
        self.len
    }

    #[cold]
    fn grow(&mut self) {
        let len = 2 * self.len + 1024;
        self.ranks.resize(len, 0.0);
        self.slots.resize(len, 0);
    }

    /// Empties the list. Its items can still be taken until the next push, and this is their range.
    #[inline(always)]
    pub fn close(&mut self) -> Range<usize> {
        0..std::mem::take(&mut self.len)
    }

    #[inline(always)]
    pub fn slots_mut(&mut self) -> &mut [u32] {
        &mut self.slots[..self.len]
    }

    /// Takes a slot whose rank is within a limit out of a range of items: the least, unless there are
    /// many.
    #[inline(always)]
    pub fn pop(&mut self, items: &mut Range<usize>, limit: f32) -> Option<usize> {
        while items.start < items.end {
            let (last, is_short) = (items.end - 1, items.len() <= FEW);
            let (mut least, mut rank) = (last, self.ranks[last]);
            if is_short {
                for (at, &other) in (items.start..).zip(&self.ranks[items.start..last]) {
                    least = select_unpredictable(other < rank, at, least);
                    rank = other.least(rank);
                }
            }
            let slot = self.slots[least] as usize;
            (self.ranks[least], self.slots[least]) = (self.ranks[last], self.slots[last]);
            items.end = if is_short && rank > limit { items.start } else { last };
            if rank <= limit {
                return Some(slot);
            }
        }
        None
    }
}
