//! Summing the caller's closure over each point's neighbors, with no list of pairs.
//!
//! Each lane holds one point. With no skin, all lanes are tested against one candidate at a time, and
//! with a skin each walks its own list. A lane therefore adds its terms in a fixed order, and nothing is
//! added across lanes or to another block. These are the only kernels that are compiled in the caller's
//! crate, so that the closure can be inlined.

use std::ops::Range;

use fearless_simd::i32x8;
use fearless_simd::prelude::*;

use super::candidates::{BlockCandidates, CandidateView};
use super::cutoff::{Cutoff, CutoffTest, LaneResults, with_cutoff_test};
use super::lanes::{Group, LaneSweep};
use super::real::{FloatVector, SimdScalar, WIDTH, WideMask, WideVector, load, splat};
use super::space::length_squared;
use super::worker::Blocks;
use crate::parallel::Scatter;
use crate::simd::{Isa, LANES, dispatch, prefetch};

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
        let (totals, terms) = with_cutoff_test!(simd, &self.cutoff, candidates, test => {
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

    /// Sums over the Verlet lists of some chunks, and returns the number of terms.
    pub fn run_lists(&self, lists: &LaneSweep<'_, T, D>, chunks: Range<usize>) -> usize {
        let mut terms = 0;
        for number in lists.groups(chunks) {
            dispatch!(self.isa, simd => {
                let group = lists.group(simd, number);
                group.ids.iter().for_each(|&id| self.totals.prefetch(id as usize));
                for first in (0..LANES).step_by(T::WIDE) {
                    terms += self.sum_lanes(simd, lists, &group, [number * LANES, first]);
                }
            });
        }
        terms
    }

    /// Sums a wide vector of a group's lanes, from the `first` on.
    #[inline(always)]
    fn sum_lanes<S: Simd>(
        &self,
        simd: S,
        lists: &LaneSweep<'_, T, D>,
        group: &Group<'_, T, D>,
        [group_place, first]: [usize; 2],
    ) -> usize {
        let (table, local, other_values) = (lists.table, group.local, self.other_values);
        let (zero, ids) =
            (WideVector::<T, S>::splat(simd, T::ZERO), &group.ids[first..first + T::WIDE]);
        let (mut from, mut totals, mut terms_in_all) = ([zero; D], [zero; N], 0);
        for (from, along) in from.iter_mut().zip(&group.at) {
            *from = SimdBase::from_slice(simd, &along[first..first + T::WIDE]);
        }
        let is_point = |id: u32| (id as usize) < self.own_values.len();
        // Spare lanes repeat the first point's value.
        let own: [A; LANES] = std::array::from_fn(|lane| {
            value_of(
                self.own_values,
                Some(ids[lane % T::WIDE]).filter(|&id| is_point(id)).unwrap_or(group.ids[0]),
            )
        });
        let mut own_sizes = [lists.cutoff.distance; LANES];
        if let Some([sizes, _]) = lists.sizes {
            own_sizes
                .iter_mut()
                .zip(sizes.iter().skip(group_place + first))
                .for_each(|(own, &size)| *own = size);
        }
        let own_sizes = WideVector::<T, S>::from_slice(simd, &own_sizes[..T::WIDE]);
        let [mut low, mut high] = match lists.band {
            Some(band) => band.around(own_sizes, own_sizes),
            None => [zero + lists.cutoff.band()[0], zero + lists.cutoff.band()[1]],
        };
        let (sizes, longest) = (lists.band.zip(lists.sizes), zero + lists.cutoff.longest_square);
        for row in group.rows {
            let places = &row[first..first + T::WIDE];
            let (fields, mut to) = (T::gather(simd, table, places), [zero; D]);
            to.copy_from_slice(&fields[..D]);
            let offsets = local.offsets(simd, &from, &to);
            let squares = length_squared(offsets);
            if let Some((band, [_, sizes])) = sizes {
                let others: [T; LANES] =
                    std::array::from_fn(|lane| sizes[places[lane % T::WIDE] as usize]);
                [low, high] =
                    band.around(own_sizes, SimdBase::from_slice(simd, &others[..T::WIDE]));
            }
            let mut is_pair = squares.simd_lt(high);
            let is_in_doubt = is_pair & squares.simd_ge(low);
            if is_in_doubt.any_true() {
                let refused =
                    settled(lists, group_place + first, places, is_in_doubt.to_bitmask() as u32);
                is_pair &= !WideMask::<T, S>::from_bitmask(simd, refused.into());
            }
            // Lanes that are out of range would otherwise send a scalar closure down branches that
            // cannot be predicted, such as the clamp of a table's index.
            let squares = squares.simd_lt(longest).select(squares, longest);
            let (mut along, mut lengths, mut terms) =
                ([[T::ZERO; LANES]; D], [T::ZERO; LANES], [[T::ZERO; LANES]; N]);
            for axis in 0..D {
                offsets[axis].store_slice(&mut along[axis][..T::WIDE]);
            }
            squares.store_slice(&mut lengths[..T::WIDE]);
            let mut others = [other_values[0]; LANES];
            if size_of::<B>() > 0 {
                let mut ids = [T::ZERO; LANES];
                fields[3].store_slice(&mut ids[..T::WIDE]);
                // The compiler would make a gather instruction of this, which is slower on many processors.
                for (other, id) in others[..T::WIDE].iter_mut().zip(std::hint::black_box(&ids)) {
                    *other = other_values[id.held_id() as usize];
                }
            }
            for lane in 0..T::WIDE {
                let offset = std::array::from_fn(|axis| along[axis][lane]);
                let term = (self.term)(offset, lengths[lane], own[lane], others[lane]);
                for part in 0..N {
                    terms[part][lane] = term[part];
                }
            }
            for part in 0..N {
                totals[part] +=
                    T::keep_wide(is_pair, SimdBase::from_slice(simd, &terms[part][..T::WIDE]));
            }
            terms_in_all += is_pair.to_bitmask().count_ones() as usize;
        }
        for (lane, &id) in ids.iter().enumerate().filter(|&(_, &id)| is_point(id)) {
            let total = std::array::from_fn(|part| totals[part][lane]);
            // SAFETY: each point is in one group, and each group belongs to one task.
            unsafe { self.totals.write(id as usize, total) };
        }
        terms_in_all
    }
}

#[cold]
#[inline(never)]
fn settled<T, const D: usize>(
    lists: &LaneSweep<'_, T, D>,
    first: usize,
    places: &[u32],
    lanes: u32,
) -> u32 {
    (lists.settle)(first, places, lanes)
}

/// For a zero-sized type this reads index 0, so that the loop has no bounds check.
#[inline(always)]
fn value_of<V: Copy>(values: &[V], id: u32) -> V {
    values[if size_of::<V>() == 0 { 0 } else { id as usize }]
}
