//! The candidates of a block: the points within the cutoff of its bounding box.
//!
//! They are copied into contiguous columns, which every kind of result then reads in a plain loop.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::block::{PointBlock, broadcast};
use super::cutoff::{Cutoff, CutoffTest, LaneResults};
use super::real::{
    FloatVector, Mask, SimdScalar, WIDTH, counting_from, greater, lane_bits, load, splat, window,
};
use super::space::{Period, PointBounds, Space};
use crate::broad::Budget;
use crate::scratch::room;
use crate::simd::compress;

/// Which of a block's pairs are wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stencil {
    /// Those with the points of another set.
    #[default]
    OtherSet,
    /// Those with every other point of its own set, so that each pair is seen from both ends.
    Full,
    /// Those with later points of its own set, so that each pair is seen once.
    Half,
}

impl Stencil {
    /// How many times a sweep visits each pair.
    pub fn visits_per_pair(self) -> usize {
        if self == Self::Full { 2 } else { 1 }
    }

    /// Converts a limit on pairs to a budget of visits.
    pub fn budget(self, limit: usize) -> Budget {
        Budget::of_pairs((limit as u64).saturating_mul(self.visits_per_pair() as u64))
    }
}

/// What names a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labels {
    /// Its index in the caller's slices.
    Ids,
    /// Its block's number times the width, plus its lane.
    Places,
}

/// A subset of one block's points: the block's number and a lane mask.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pick {
    pub block: u32,
    /// A bit for each lane.
    pub lanes: u8,
}

/// Picks the points of the numbered blocks that are within reach of a box. The block with the
/// number `left_out` gives none. The picks go after the first `len`, and their new number is returned.
#[inline(always)]
pub fn pick_near<T: SimdScalar, S: Simd, const D: usize>(
    simd: S,
    (local, bounds, reach_squared): (Space<T, D>, PointBounds<T, D>, T),
    (blocks, numbers): (&[PointBlock<T, D>], &[u32]),
    left_out: Option<usize>,
    (picks, mut len): (&mut Vec<Pick>, usize),
) -> usize {
    let picks = room(picks, (len + numbers.len()).max(256));
    let left_out = left_out.map_or(u32::MAX, |number| number as u32);
    let mut pick = |block: u32, lanes: u8| {
        let lanes = std::hint::select_unpredictable(block == left_out, 0, lanes);
        picks[len] = Pick { block, lanes };
        len += usize::from(lanes != 0);
    };
    if local.is_open() {
        for &number in numbers {
            let gaps =
                Space::open_gaps_squared(simd, &bounds, &blocks[number as usize].vectors(simd));
            pick(number, lane_bits(gaps.simd_le(reach_squared)));
        }
    } else {
        for &number in numbers {
            let at = blocks[number as usize].vectors(simd);
            pick(
                number,
                lane_bits(local.gaps_squared(simd, &bounds, &at, &at).simd_le(reach_squared)),
            );
        }
    }
    len
}

/// A block of queries, and the points to test against it. If both are of one set, the block's own
/// points come first. Two vectors of points at infinity pad the end.
#[derive(Debug)]
pub struct BlockCandidates<T, const D: usize> {
    /// Its coordinates, and those of the candidates, may be relative to a periodic boundary: see
    /// `measure_from_boundary`.
    pub block: PointBlock<T, D>,
    /// The space with only those periodic boundaries that an offset from this block can cross.
    pub local: Space<T, D>,
    pub stencil: Stencil,
    /// How many of the candidates are the block's own points.
    pub own: usize,
    pub len: usize,
    pub at: [Vec<T>; D],
    /// The [labels](Labels) of the candidates, and of the block's points.
    pub ids: Vec<u32>,
    pub own_labels: [u32; WIDTH],
    /// Whether a rule has already given each candidate the mask of the lanes that it pairs with.
    pub is_decided: bool,
    pub masks: Vec<u32>,
}

impl<T: SimdScalar, const D: usize> Default for BlockCandidates<T, D> {
    fn default() -> Self {
        let (block, local, stencil, ids, own_labels, is_decided, masks) = Default::default();
        let at = std::array::from_fn(|_| Vec::new());
        Self { block, local, stencil, own: 0, len: 0, at, ids, own_labels, is_decided, masks }
    }
}

impl<T: SimdScalar, const D: usize> BlockCandidates<T, D> {
    /// Copies in a block of queries and the picked points of `targets`. With the block's number, the labels
    /// are places.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        cutoff: &Cutoff<T, D>,
        (block, local): (&PointBlock<T, D>, Space<T, D>),
        (targets, picks): (&[PointBlock<T, D>], &[Pick]),
        number: Option<usize>,
    ) {
        // The minimum capacity covers most scenes, so a change in the peak density does not
        // allocate.
        let most = ((picks.len() + 4) * WIDTH).max(1024);
        let ids = room(&mut self.ids, most);
        let mut columns = self.at.each_mut().map(|column| room(column, most));
        self.own_labels = match number {
            Some(number) => counting_from(simd, number * WIDTH).to_array(),
            None => block.ids,
        };
        *window(ids, 0) = self.own_labels;
        columns.iter_mut().zip(block.at).for_each(|(column, own)| *window(column, 0) = own);
        let own = if self.stencil == Stencil::OtherSet { 0 } else { block.points().len() };
        let mut len = own;
        for &Pick { block: picked, lanes } in picks {
            let block = &targets[picked as usize];
            let at = block.vectors(simd);
            let picked_ids = match number {
                Some(_) => counting_from(simd, picked as usize * WIDTH),
                None => u32x8::load_array_ref(simd, &block.ids),
            };
            compress::narrow(picked_ids, lanes).store_array(window(ids, len));
            for (column, along) in columns.iter_mut().zip(at) {
                T::compress_to(along, lanes, window(column, len));
            }
            len += lanes.count_ones() as usize;
        }
        for column in &mut columns {
            column[len..len + 2 * WIDTH].fill(T::INFINITY);
        }
        (self.block, self.local, self.own, self.len) = (*block, local, own, len);
        self.is_decided = false;
        for axis in 0..D {
            if let Some(period) = local.periods[axis] {
                self.measure_from_boundary(simd, axis, period, cutoff.reach);
            }
        }
    }

    /// Makes the coordinates along an axis relative to the nearer end of the period, provided that
    /// every pair's offset keeps the same bits. The axis can then be treated as open, so the
    /// kernels take their fast path.
    #[inline(always)]
    fn measure_from_boundary<S: Simd>(
        &mut self,
        simd: S,
        axis: usize,
        period: Period<T>,
        reach: T,
    ) {
        let own = period.distances_past_boundary(simd, load(simd, &self.block.at[axis]));
        let farthest = T::keep(own.simd_lt(T::INFINITY), own.abs()).reduce_max() + reach;
        // Subtracting a number from one within a factor of two of it is exact (Sterbenz's lemma).
        let is_exact = |end: T| end == T::ZERO || greater(end, -end) >= farthest + farthest;
        if farthest + farthest < period.half && is_exact(period.start) && is_exact(period.end) {
            self.block.at[axis] = own.to_array();
            for chunk in &mut self.at[axis].as_chunks_mut().0[..self.len.div_ceil(WIDTH)] {
                *chunk = period.distances_past_boundary(simd, load(simd, chunk)).to_array();
            }
            self.local.periods[axis] = None;
        }
    }

    /// Whether a plain test of distance decides its pairs.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.local.is_open() && !self.is_decided
    }

    /// The candidates as slices of equal length, so that the compiler can drop the bounds checks in
    /// a loop over them.
    #[inline(always)]
    pub fn view(&self) -> CandidateView<'_, T, D> {
        self.view_of(self.len)
    }

    /// Like `view`, but padded to whole vectors with points at infinity.
    #[inline(always)]
    pub fn padded_view(&self) -> CandidateView<'_, T, D> {
        self.view_of(self.len.next_multiple_of(WIDTH))
    }

    #[inline(always)]
    fn view_of(&self, len: usize) -> CandidateView<'_, T, D> {
        CandidateView {
            own: self.own,
            is_half: self.stencil == Stencil::Half,
            at: std::array::from_fn(|axis| &self.at[axis][..len]),
            ids: &self.ids[..len],
            masks: if self.is_decided { &self.masks[..len] } else { &[] },
        }
    }
}

#[derive(Clone, Copy)]
pub struct CandidateView<'a, T, const D: usize> {
    own: usize,
    is_half: bool,
    at: [&'a [T]; D],
    pub ids: &'a [u32],
    /// Empty unless the pairs are decided.
    masks: &'a [u32],
}

impl<T: SimdScalar, const D: usize> CandidateView<'_, T, D> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    #[inline(always)]
    pub fn point(&self, candidate: usize) -> [T; D] {
        std::array::from_fn(|axis| self.at[axis][candidate])
    }

    /// Tests every point of the block against one candidate.
    #[inline(always)]
    pub fn block_to_one<S: Simd, const EXACT: bool>(
        &self,
        simd: S,
        test: &mut CutoffTest<'_, T, S, D, EXACT>,
        block: &[FloatVector<T, S>; D],
        candidate: usize,
    ) -> LaneResults<T, S, D> {
        let to = broadcast(simd, self.point(candidate));
        if EXACT && let Some(&lanes) = self.masks.get(candidate) {
            return test.decided(block, &to, Mask::<T, S>::from_bitmask(simd, lanes.into()));
        }
        let mut results = test.read(block, &to);
        if candidate < self.own {
            let wanted = if self.is_half { !(0xff << candidate) } else { !(1 << candidate) };
            results.is_pair &= Mask::<T, S>::from_bitmask(simd, wanted);
        }
        results
    }

    /// Tests the point in one lane of the block against a vector of candidates, which may include that point.
    #[inline(always)]
    pub fn one_to_vector<S: Simd, const EXACT: bool>(
        &self,
        simd: S,
        test: &mut CutoffTest<'_, T, S, D, EXACT>,
        (lane, point): (usize, &[FloatVector<T, S>; D]),
        vector: usize,
    ) -> LaneResults<T, S, D> {
        let mut to = [splat(simd, T::ZERO); D];
        for (along, column) in to.iter_mut().zip(self.at) {
            *along = load(simd, &column.as_chunks::<WIDTH>().0[vector]);
        }
        if EXACT && let Some(masks) = self.masks.as_chunks::<WIDTH>().0.get(vector) {
            let is_pair = (u32x8::load_array_ref(simd, masks) & (1 << lane)).simd_ne(0);
            return test.decided(point, &to, T::widen_mask(is_pair));
        }
        test.read(point, &to)
    }
}
