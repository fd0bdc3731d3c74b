//! The nearest candidates of each point of a block, by an insertion network with no branch.
//!
//! A key is a squared distance as `f32` bits, whose lowest bits give way to the candidate's number.
//! So minimum and maximum alone sort the keys, and carry the numbers along. Where the bits that are
//! left cannot tell two keys apart, the lane is doubtful and the caller sorts it in `f64`.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u32x8};

use super::candidates::Candidates;
use super::columns;
use super::cutoff::{Cutoff, with_gauge};
use super::real::{Real, WIDTH, lane_bits};
use crate::scratch::room;
use crate::simd::{Isa, dispatch};

/// One pass over the keys finds this many more of the least, in registers.
const KEYS_PER_PASS: usize = 6;
/// The network takes time for each place, and among more places than this most lanes have a near-tie.
const MOST_RANKED: usize = 96;
/// The key of a candidate that is no pair.
const NO_PAIR: u32 = u32::MAX;
/// Fewer bits for the number would leave bits of the square that rounding has made meaningless.
const LEAST_NUMBER_BITS: u32 = 6;

#[derive(Debug, Default)]
pub struct Ranking {
    keys: Vec<[u32; WIDTH]>,
    /// The least keys of each lane, in order.
    least: Vec<[u32; WIDTH]>,
    /// The bits of a key that hold the candidate's number.
    number_mask: u32,
}

/// What a ranking found for each lane.
pub struct Verdicts {
    /// How many of the candidates are pairs, up to `k`.
    pub counts: [u32; WIDTH],
    /// A bit for each lane whose order cannot be trusted.
    pub doubtful: u8,
}

impl Ranking {
    pub fn rank<T: Real, const D: usize>(
        &mut self,
        isa: Isa,
        cutoff: &Cutoff<T, D>,
        candidates: &Candidates<T, D>,
        k: usize,
    ) -> Verdicts {
        if k > MOST_RANKED {
            let counts = columns::count(isa, cutoff, candidates).map(|count| count.min(k as u32));
            return Verdicts { counts, doubtful: u8::MAX };
        }
        let number_bits = candidates.len.next_power_of_two().ilog2().max(LEAST_NUMBER_BITS);
        self.number_mask = (1 << number_bits) - 1;
        let keys = &mut room(&mut self.keys, candidates.len.max(256))[..candidates.len];
        let square_mask = !self.number_mask;
        dispatch!(baseline isa, simd => {
            let (view, points) = (candidates.view(), candidates.block.vectors(simd));
            with_gauge!(simd, cutoff, candidates.local, gauge => {
                let (mut number, one) = (u32x8::splat(simd, 0), u32x8::splat(simd, 1));
                for (candidate, key) in keys[..view.len()].iter_mut().enumerate() {
                    let reading = view.block_to_one(simd, gauge, &points, candidate);
                    let no_pair = !T::narrow_mask(reading.is_pair).to_vector().cast_unsigned();
                    *key = (T::narrow(reading.squares).to_bits() & square_mask | number | no_pair).to_array();
                    number += one;
                }
            });
        });
        // One more than k shows whether the last place is a near-tie.
        let places = (k + 1).min(candidates.len);
        let least = room(&mut self.least, (k + 1).next_multiple_of(KEYS_PER_PASS));
        select(isa, keys, &mut least[..places.next_multiple_of(KEYS_PER_PASS)]);
        let verdicts = judge(isa, &least[..places], number_bits);
        Verdicts { counts: verdicts.counts.map(|count| count.min(k as u32)), ..verdicts }
    }

    /// The numbers of a lane's nearest candidates, in order. Junk follows its count.
    #[inline(always)]
    pub fn of(&self, lane: usize) -> impl Iterator<Item = usize> {
        let mask = self.number_mask;
        self.least.iter().map(move |keys| (keys[lane % WIDTH] & mask) as usize)
    }
}

/// Fills `least` with the least keys of each lane. Each pass leaves the other keys for the next.
fn select(isa: Isa, keys: &mut [[u32; WIDTH]], least: &mut [[u32; WIDTH]]) {
    dispatch!(baseline isa, simd => for found in least.as_chunks_mut::<KEYS_PER_PASS>().0 {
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

fn judge(isa: Isa, least: &[[u32; WIDTH]], number_bits: u32) -> Verdicts {
    dispatch!(baseline isa, simd => {
        // A square that may have underflowed is a near-tie with this.
        let mut before = i32x8::splat(simd, (f32::TINY_SQUARE.to_bits() >> number_bits) as i32);
        let (mut counts, mut doubtful) = (i32x8::splat(simd, 0), 0);
        for keys in least {
            let keys = u32x8::load_array_ref(simd, keys);
            let (is_pair, squares) = (keys.simd_ne(NO_PAIR), (keys >> number_bits).cast_signed());
            doubtful |= lane_bits(is_pair & (squares - before).simd_lt(2));
            (counts, before) = (counts - is_pair.to_vector(), squares);
        }
        Verdicts { counts: counts.cast_unsigned().to_array(), doubtful }
    })
}
