//! Summing the caller's closure over each point's neighbors, with no list of pairs.
//!
//! Each lane holds one point of a block, and all lanes are tested against one candidate at a time.
//! Each lane therefore adds its terms in a fixed order, and nothing is added across lanes or to
//! another block. This is the only kernel that is compiled in the caller's crate, so that the
//! closure can be inlined.

use fearless_simd::i32x8;
use fearless_simd::prelude::*;

use super::candidates::{BlockCandidates, CandidateView};
use super::cutoff::{Cutoff, CutoffTest, LaneResults, with_cutoff_test};
use super::real::{FloatVector, SimdScalar, WIDTH, load, splat};
use super::worker::Blocks;
use crate::parallel::Scatter;
use crate::simd::{Isa, dispatch, prefetch};

/// What the tasks of one sum share.
pub struct Sum<'a, T, const D: usize, const N: usize, A, B, F> {
    pub isa: Isa,
    pub cutoff: Cutoff<T, D>,
    pub totals: Scatter<'a, [T; N]>,
    pub own_values: &'a [A],
    pub other_values: &'a [B],
    pub term: F,
}

impl<T: SimdScalar, const D: usize, const N: usize, A: Copy, B: Copy, F> Sum<'_, T, D, N, A, B, F>
where
    F: Fn([T; D], T, A, B) -> [T; N],
{
    /// Returns the number of terms.
    pub fn run(&self, blocks: &mut dyn Blocks<T, D>) -> usize {
        let mut terms = 0;
        while let Some(candidates) = blocks.next() {
            terms += dispatch!(self.isa, simd => self.sum_block(simd, candidates));
        }
        terms
    }

    #[inline(always)]
    fn sum_block<S: Simd>(&self, simd: S, candidates: &BlockCandidates<T, D>) -> usize {
        let block = &candidates.block;
        let (view, ids, points) = (candidates.view(), block.points(), block.vectors(simd));
        block.ids.iter().for_each(|&id| self.totals.prefetch(id as usize));
        if size_of::<B>() > 0 {
            view.ids.iter().for_each(|&id| prefetch(self.other_values, id as usize));
        }
        // Spare lanes repeat the last point's value.
        let own =
            std::array::from_fn(|lane| value_of(self.own_values, ids[lane.min(ids.len() - 1)]));
        let (totals, terms) = with_cutoff_test!(simd, &self.cutoff, candidates.local, test => {
            self.add_up(simd, test, (&points, &own), view)
        });
        for (lane, &id) in ids.iter().enumerate().take(WIDTH) {
            let total = std::array::from_fn(|part| totals[part][lane]);
            // SAFETY: each point is in one block, and each block belongs to one task.
            unsafe { self.totals.write(id as usize, total) };
        }
        terms
    }

    #[inline(always)]
    fn add_up<S: Simd, const EXACT: bool>(
        &self,
        simd: S,
        test: &mut CutoffTest<'_, T, S, D, EXACT>,
        (points, own): (&[FloatVector<T, S>; D], &[A; WIDTH]),
        view: CandidateView<'_, T, D>,
    ) -> ([FloatVector<T, S>; N], usize) {
        let (mut totals, mut counts) = ([splat(simd, T::ZERO); N], i32x8::splat(simd, 0));
        let other_values = self.other_values;
        for (candidate, &id) in view.ids.iter().enumerate() {
            let LaneResults { offsets, squares, is_pair } =
                view.block_to_one(simd, test, points, candidate);
            let (mut along, squares) = ([[T::ZERO; WIDTH]; D], squares.to_array());
            for axis in 0..D {
                along[axis] = offsets[axis].to_array();
            }
            let (other, mut terms) = (value_of(other_values, id), [[T::ZERO; WIDTH]; N]);
            for lane in 0..WIDTH {
                let offset = std::array::from_fn(|axis| along[axis][lane]);
                let term = (self.term)(offset, squares[lane], own[lane], other);
                for part in 0..N {
                    terms[part][lane] = term[part];
                }
            }
            for part in 0..N {
                totals[part] += T::keep(is_pair, load(simd, &terms[part]));
            }
            counts -= T::narrow_mask(is_pair).to_vector();
        }
        (totals, counts.reduce_sum() as usize)
    }
}

/// For a zero-sized type this reads index 0, so that the loop has no bounds check.
#[inline(always)]
fn value_of<V: Copy>(values: &[V], id: u32) -> V {
    values[if size_of::<V>() == 0 { 0 } else { id as usize }]
}
