//! The points that may be near a block, copied into columns. Every output starts from these.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::block::{Block, broadcast};
use super::compress;
use super::cutoff::{Cutoff, Gauge, Reading};
use super::real::{Mask, Real, Vector, WIDTH, greater, lane_bits, load, splat, window};
use super::space::{Bounds, Period, Space};
use crate::broad::Budget;
use crate::scratch::room;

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
    /// How often a sweep sees each pair.
    pub fn sightings(self) -> usize {
        if self == Self::Full { 2 } else { 1 }
    }

    /// The sightings that a limit on pairs allows.
    pub fn budget(self, limit: usize) -> Budget {
        Budget::new((limit as u64).saturating_mul(self.sightings() as u64))
    }
}

/// Some of the points of one block.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pick {
    pub block: u32,
    /// A bit for each lane.
    pub lanes: u8,
}

/// Picks the points of the numbered blocks that are within reach of a box. The block with the
/// number `left_out` gives none.
#[inline(always)]
pub fn pick_near<'a, T: Real, S: Simd, const D: usize>(
    simd: S,
    (local, bounds, reach_squared): (Space<T, D>, Bounds<T, D>, T),
    (blocks, numbers): (&[Block<T, D>], &[u32]),
    left_out: Option<usize>,
    picks: &'a mut Vec<Pick>,
) -> &'a mut [Pick] {
    let (picks, mut len) = (room(picks, numbers.len().max(256)), 0);
    let left_out = left_out.map_or(u32::MAX, |number| number as u32);
    let mut pick = |block: u32, lanes: u8| {
        picks[len] = Pick { block, lanes };
        len += usize::from((lanes != 0) & (block != left_out));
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
    &mut picks[..len]
}

/// A block, and the points to test against it. The first of those are the block's own, if they are
/// of the same set. A vector of points at infinity follows the last.
#[derive(Debug)]
pub struct Candidates<T, const D: usize> {
    /// Its coordinates, and those of the candidates, may be measured from a seam.
    pub block: Block<T, D>,
    /// The seams that offsets from the block may still have to cross.
    pub local: Space<T, D>,
    pub stencil: Stencil,
    /// How many are the block's own.
    pub own: usize,
    pub len: usize,
    at: [Vec<T>; D],
    ids: Vec<u32>,
}

impl<T: Real, const D: usize> Default for Candidates<T, D> {
    fn default() -> Self {
        let (block, local, stencil, ids) = Default::default();
        Self { block, local, stencil, own: 0, len: 0, at: std::array::from_fn(|_| Vec::new()), ids }
    }
}

impl<T: Real, const D: usize> Candidates<T, D> {
    /// Takes a block, the space that is local to it, and the picked points of `targets`.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        cutoff: &Cutoff<T, D>,
        (block, local): (&Block<T, D>, Space<T, D>),
        (targets, picks): (&[Block<T, D>], &[Pick]),
    ) {
        // The least is enough for most scenes, so that a change in the most crowded spot allocates nothing.
        let most = ((picks.len() + 3) * WIDTH).max(1024);
        let ids = room(&mut self.ids, most);
        let mut columns = self.at.each_mut().map(|column| room(column, most));
        *window(ids, 0) = block.ids;
        columns.iter_mut().zip(block.at).for_each(|(column, own)| *window(column, 0) = own);
        let own = if self.stencil == Stencil::OtherSet { 0 } else { block.points().len() };
        let mut len = own;
        for &Pick { block, lanes } in picks {
            let block = &targets[block as usize];
            let (picked_ids, at) = (u32x8::load_array_ref(simd, &block.ids), block.vectors(simd));
            compress::narrow(picked_ids, lanes).store_array(window(ids, len));
            for (column, along) in columns.iter_mut().zip(at) {
                T::compress_to(along, lanes, window(column, len));
            }
            len += lanes.count_ones() as usize;
        }
        for column in &mut columns {
            *window(column, len) = [T::INFINITY; WIDTH];
        }
        (self.block, self.local, self.own, self.len) = (*block, local, own, len);
        for axis in 0..D {
            if let Some(period) = local.periods[axis] {
                self.measure_from_seam(simd, axis, period, cutoff.reach);
            }
        }
    }

    /// Measures each coordinate along an axis from the nearer end of the period, if that changes no
    /// pair's offset by a bit. The seam is then gone, and the kernels take their quickest path.
    #[inline(always)]
    fn measure_from_seam<S: Simd>(&mut self, simd: S, axis: usize, period: Period<T>, reach: T) {
        let own = period.distances_past_seam(simd, load(simd, &self.block.at[axis]));
        let farthest = T::keep(own.simd_lt(T::INFINITY), own.abs()).reduce_max() + reach;
        // Subtracting a number from one within a factor of two of it is exact (Sterbenz's lemma).
        let is_exact = |end: T| end == T::ZERO || greater(end, -end) >= farthest + farthest;
        if farthest + farthest < period.half && is_exact(period.start) && is_exact(period.end) {
            self.block.at[axis] = own.to_array();
            for chunk in &mut self.at[axis].as_chunks_mut().0[..self.len.div_ceil(WIDTH)] {
                *chunk = period.distances_past_seam(simd, load(simd, chunk)).to_array();
            }
            self.local.periods[axis] = None;
        }
    }

    /// The candidates as slices of one length, which spares a loop over them most bounds checks.
    #[inline(always)]
    pub fn view(&self) -> View<'_, T, D> {
        let padded = self.len + WIDTH;
        View {
            own: self.own,
            is_half: self.stencil == Stencil::Half,
            at: std::array::from_fn(|axis| &self.at[axis][..padded]),
            ids: &self.ids[..padded],
        }
    }
}

#[derive(Clone, Copy)]
pub struct View<'a, T, const D: usize> {
    own: usize,
    is_half: bool,
    at: [&'a [T]; D],
    pub ids: &'a [u32],
}

impl<T: Real, const D: usize> View<'_, T, D> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.ids.len() - WIDTH
    }

    #[inline(always)]
    pub fn point(&self, candidate: usize) -> [T; D] {
        std::array::from_fn(|axis| self.at[axis][candidate])
    }

    /// From each point of the block to one candidate.
    #[inline(always)]
    pub fn block_to_one<S: Simd, const CAREFUL: bool>(
        &self,
        simd: S,
        gauge: &mut Gauge<'_, T, S, D, CAREFUL>,
        block: &[Vector<T, S>; D],
        candidate: usize,
    ) -> Reading<T, S, D> {
        let mut reading = gauge.read(block, &broadcast(simd, self.point(candidate)));
        if candidate < self.own {
            let wanted = if self.is_half { !(0xff << candidate) } else { !(1 << candidate) };
            reading.is_pair &= Mask::<T, S>::from_bitmask(simd, wanted);
        }
        reading
    }

    /// From one point to a vector of candidates, which may include that point.
    #[inline(always)]
    pub fn one_to_vector<S: Simd, const CAREFUL: bool>(
        &self,
        simd: S,
        gauge: &mut Gauge<'_, T, S, D, CAREFUL>,
        point: &[Vector<T, S>; D],
        first: usize,
    ) -> Reading<T, S, D> {
        let mut to = [splat(simd, T::ZERO); D];
        for (vector, column) in to.iter_mut().zip(self.at) {
            *vector = load(simd, &column[first..]);
        }
        gauge.read(point, &to)
    }
}
