//! Summing the caller's closure over each point's neighbors, with no list of pairs.
//!
//! A block's points lie in the lanes, and meet one candidate at a time. So each lane adds in a
//! fixed order, and nothing is added across lanes or to another block. This file alone is compiled
//! in the caller's crate.

use fearless_simd::i32x8;
use fearless_simd::prelude::*;

use super::candidates::{Candidates, View};
use super::cutoff::{Cutoff, Gauge, Reading, with_gauge};
use super::real::{Real, Vector, WIDTH, load, splat};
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

impl<T: Real, const D: usize, const N: usize, A: Copy, B: Copy, F> Sum<'_, T, D, N, A, B, F>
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
    fn sum_block<S: Simd>(&self, simd: S, candidates: &Candidates<T, D>) -> usize {
        let block = &candidates.block;
        let (view, ids, points) = (candidates.view(), block.points(), block.vectors(simd));
        block.ids.iter().for_each(|&id| self.totals.prefetch(id as usize));
        if size_of::<B>() > 0 {
            view.ids[..view.len()].iter().for_each(|&id| prefetch(self.other_values, id as usize));
        }
        // Spare lanes repeat the last point's value.
        let own =
            std::array::from_fn(|lane| self.own_values[ids[lane.min(ids.len() - 1)] as usize]);
        let (totals, terms) = with_gauge!(simd, &self.cutoff, candidates.local, gauge => {
            self.add_up(simd, gauge, (&points, &own), view)
        });
        for lane in 0..WIDTH {
            let Some(&id) = ids.get(lane) else { break };
            let total = std::array::from_fn(|part| totals[part][lane]);
            // SAFETY: each point is in one block, and each block falls to one task.
            unsafe { self.totals.write(id as usize, total) };
        }
        terms
    }

    #[inline(always)]
    fn add_up<S: Simd, const CAREFUL: bool>(
        &self,
        simd: S,
        gauge: &mut Gauge<'_, T, S, D, CAREFUL>,
        (points, own): (&[Vector<T, S>; D], &[A; WIDTH]),
        view: View<'_, T, D>,
    ) -> ([Vector<T, S>; N], usize) {
        let (mut totals, mut counts) = ([splat(simd, T::ZERO); N], i32x8::splat(simd, 0));
        let mut next = view.block_to_one(simd, gauge, points, 0);
        for candidate in 0..view.len() {
            // Reading one ahead shortens the chain of operations that wait for each other.
            let following = view.block_to_one(simd, gauge, points, candidate + 1);
            let Reading { offsets, squares, is_pair } = std::mem::replace(&mut next, following);
            let (mut along, squares) = ([[T::ZERO; WIDTH]; D], squares.to_array());
            for axis in 0..D {
                along[axis] = offsets[axis].to_array();
            }
            let (other, mut terms) =
                (self.other_values[view.ids[candidate] as usize], [[T::ZERO; WIDTH]; N]);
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
