//! Selects the k nearest candidates of each point of a block with a sorting network (insertion by
//! minimum and maximum), which has no branches and so ranks all eight lanes at once.
//!
//! A key is a squared distance as `f32` bits, with its lowest bits replaced by the candidate's
//! number, so sorting the keys carries the numbers along. If the remaining bits cannot tell two
//! distances apart, the lane is marked ambiguous and the caller sorts it in `f64`.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u32x8};

use super::candidates::BlockCandidates;
use super::columns;
use super::cutoff::{Cutoff, with_cutoff_test};
use super::real::{SimdScalar, WIDTH, lane_bits};
use crate::scratch::room;
use crate::simd::{Isa, dispatch};

/// Each pass over the keys extracts this many of the smallest, which it keeps in registers.
const KEYS_PER_PASS: usize = 6;
/// The largest k for which the network is used. Its cost grows with k, and above this most lanes
/// have a near-tie and must be sorted in `f64` anyway.
const MAX_RANKED: usize = 96;
/// The key of a candidate that is beyond the cutoff.
const NO_PAIR: u32 = u32::MAX;
/// At least this many low bits of a squared distance are dropped, because they hold only rounding
/// error.
const MIN_NUMBER_BITS: u32 = 6;

#[derive(Debug, Default)]
pub struct Ranking {
    keys: Vec<[u32; WIDTH]>,
    /// The least keys of each lane, in order.
    least: Vec<[u32; WIDTH]>,
    /// The bits of a key that hold the candidate's number.
    number_mask: u32,
}

/// What a ranking found for each lane.
pub struct RankSummary {
    /// How many of the candidates are pairs, up to `k`.
    pub counts: [u32; WIDTH],
    /// A bit for each lane whose order cannot be trusted.
    pub ambiguous: u8,
}

impl Ranking {
    pub fn rank<T: SimdScalar, const D: usize>(
        &mut self,
        isa: Isa,
        cutoff: &Cutoff<T, D>,
        candidates: &BlockCandidates<T, D>,
        k: usize,
    ) -> RankSummary {
        if k > MAX_RANKED {
            let counts = columns::count(isa, cutoff, candidates).map(|count| count.min(k as u32));
            return RankSummary { counts, ambiguous: u8::MAX };
        }
        let number_bits = candidates.len.next_power_of_two().ilog2().max(MIN_NUMBER_BITS);
        self.number_mask = (1 << number_bits) - 1;
        let keys = &mut room(&mut self.keys, candidates.len.max(256))[..candidates.len];
        let square_mask = !self.number_mask;
        dispatch!(isa, simd => {
            let (view, points) = (candidates.view(), candidates.block.vectors(simd));
            with_cutoff_test!(simd, cutoff, candidates, test => {
                let (mut number, one) = (u32x8::splat(simd, 0), u32x8::splat(simd, 1));
                for (candidate, key) in keys[..view.len()].iter_mut().enumerate() {
                    let results = view.block_to_one(simd, test, &points, candidate);
                    let no_pair = !T::narrow_mask(results.is_pair).to_vector().cast_unsigned();
                    *key = (T::narrow(results.squares).to_bits() & square_mask | number | no_pair)
                        .to_array();
                    number += one;
                }
            });
        });
        // Rank k + 1 candidates, to detect a near-tie for the last place.
        let places = (k + 1).min(candidates.len);
        let least = room(&mut self.least, (k + 1).next_multiple_of(KEYS_PER_PASS));
        select(isa, keys, &mut least[..places.next_multiple_of(KEYS_PER_PASS)]);
        let summary = summarize(isa, &least[..places], number_bits);
        RankSummary { counts: summary.counts.map(|count| count.min(k as u32)), ..summary }
    }

    /// The numbers of a lane's nearest candidates, in order. Values past the lane's count are
    /// meaningless.
    #[inline(always)]
    pub fn of(&self, lane: usize) -> impl Iterator<Item = usize> {
        let mask = self.number_mask;
        self.least.iter().map(move |keys| (keys[lane % WIDTH] & mask) as usize)
    }
}

/// Fills `least` with the least keys of each lane. Each pass leaves the other keys for the next.
fn select(isa: Isa, keys: &mut [[u32; WIDTH]], least: &mut [[u32; WIDTH]]) {
    dispatch!(isa, simd => for found in least.as_chunks_mut::<KEYS_PER_PASS>().0 {
        let mut kept = [u32x8::splat(simd, NO_PAIR); KEYS_PER_PASS];
        for key in &mut *keys {
            let mut passing = u32x8::load_array_ref(simd, key);
            for kept in &mut kept {
                (*kept, passing) = (kept.min(passing), kept.max(passing));
            }
            passing.store_array(key);
        }
        for (found, kept) in found.iter_mut().zip(kept) {
            kept.store_array(found);
        }
    });
}

/// Counts each lane's pairs, and marks the lanes in which consecutive keys are too close to order.
fn summarize(isa: Isa, least: &[[u32; WIDTH]], number_bits: u32) -> RankSummary {
    dispatch!(isa, simd => {
        // Starting from this value marks a lane as ambiguous if its squares may have underflowed.
        let mut before = i32x8::splat(simd, (f32::TINY_SQUARE.to_bits() >> number_bits) as i32);
        let (mut counts, mut ambiguous) = (i32x8::splat(simd, 0), 0);
        for keys in least {
            let keys = u32x8::load_array_ref(simd, keys);
            let (is_pair, squares) = (keys.simd_ne(NO_PAIR), (keys >> number_bits).cast_signed());
            ambiguous |= lane_bits(is_pair & (squares - before).simd_lt(2));
            (counts, before) = (counts - is_pair.to_vector(), squares);
        }
        RankSummary { counts: counts.cast_unsigned().to_array(), ambiguous }
    })
}
