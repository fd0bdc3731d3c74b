//! Deciding which images are pairs, among points with sizes or in a periodic cell.
//!
//! Vector code decides from the images' rounded positions, unless the distance is in a narrow band
//! around the pair's reach. Those are decided in `f64`, from the positions as they were given.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::block::broadcast;
use super::candidates::{BlockCandidates, Stencil};
use super::cell::{PeriodicCell, Shift, dot};
use super::images::Images;
use super::reach::Combine;
use super::real::WideVector;
use super::real::{SimdScalar, WIDTH, lane_bits, load, splat, window};
use super::space::length_squared;
use crate::scratch::room;
use crate::simd::LANES;
use crate::simd::{Isa, compress, dispatch, set_lanes};

/// The uncertainty of a distance between two images.
#[derive(Clone, Copy, Debug)]
pub struct Band<T> {
    pub combine: Combine,
    /// A length, besides the relative error of the arithmetic.
    pub slack: T,
}

impl<T: SimdScalar> Band<T> {
    /// The squared distances below which points of these sizes surely are a pair, and from which on they
    /// surely are not.
    #[inline(always)]
    pub fn around<S: Simd, V: SimdFloat<S, Element = T>>(self, own: V, other: V) -> [V; 2] {
        let reach = if self.combine == Combine::Sum { own + other } else { own.max(other) };
        let margin = reach * T::TOLERANCE + self.slack;
        let (low, high) = ((reach - margin).max(V::splat(own.token(), T::ZERO)), reach + margin);
        [low * low - T::TINY_SQUARE, high * high + T::TINY_SQUARE]
    }
}

/// The queries and the targets, which may be the same.
#[derive(Clone, Copy, Debug)]
pub struct PairRule<'a, T, const D: usize> {
    pub cell: &'a PeriodicCell<D>,
    pub images: [&'a Images<T, D>; 2],
    pub band: Band<T>,
    /// Whether every pair has the same reach.
    pub is_uniform: bool,
    /// Whether Verlet lists are being made. They take the sizes at the sort, and all that is in the band.
    pub is_listing: bool,
}

impl<'a, T: SimdScalar, const D: usize> PairRule<'a, T, D> {
    /// The ids at a query's place and a target's, and the shift of the target's image.
    #[inline(always)]
    pub fn pair_at(&self, [own, other]: [u32; 2]) -> ([u32; 2], Shift<D>) {
        let ((a, from), (b, to)) =
            (self.images[0].placed[own as usize], self.images[1].placed[other as usize]);
        let ids = [a, b];
        (ids, std::array::from_fn(|axis| to[axis] - from[axis]))
    }

    /// The reach of the pair with these ids.
    #[inline(always)]
    pub fn reach(&self, [a, b]: [u32; 2]) -> f64 {
        self.band.combine.of(
            self.images[0].given_sizes[a as usize].into(),
            self.images[1].given_sizes[b as usize].into(),
        )
    }

    #[cold]
    #[inline(never)]
    pub fn is_pair(&self, places: [u32; 2]) -> bool {
        let (ids @ [a, b], shift) = self.pair_at(places);
        let offset = self.cell.offset(self.images[0].given(a), self.images[1].given(b), shift);
        dot(offset, offset) < self.reach(ids) * self.reach(ids)
    }

    /// The size at each place of the queries and of the targets.
    pub fn sizes(&self) -> [&'a [T]; 2] {
        self.images.map(|set| if self.is_listing { &set.sorted_sizes[..] } else { &set.sizes })
    }

    /// Gives each candidate, which is labeled with its place, the mask of the lanes that it pairs with,
    /// and drops those with none.
    pub fn decide(&self, isa: Isa, number: usize, candidates: &mut BlockCandidates<T, D>) {
        let ([own_sizes, sizes], band) = (self.sizes(), self.band);
        let (len, own, is_half) =
            (candidates.len, candidates.own, candidates.stencil == Stencil::Half);
        let (block, most) = (candidates.block, candidates.ids.len());
        let (masks, places) = (room(&mut candidates.masks, most), &mut candidates.ids[..most]);
        let mut columns = candidates.at.each_mut().map(|column| &mut column[..most]);
        let own_sizes = &own_sizes[number * WIDTH..][..WIDTH];
        candidates.len = dispatch!(isa, simd => {
            let zero = WideVector::<T, _>::splat(simd, T::ZERO);
            let (mut to, mut is_in_doubt) = ([zero; D], zero.simd_ne(zero));
            for start in (0..len).step_by(T::WIDE) {
                let mut values = [own_sizes[0]; LANES];
                if !self.is_uniform {
                    for (size, &place) in values.iter_mut().zip(&places[start..len.min(start + T::WIDE)]) {
                        *size = sizes[place as usize];
                    }
                }
                let other_sizes = WideVector::<T, _>::from_slice(simd, &values[..T::WIDE]);
                for (to, column) in to.iter_mut().zip(&columns) {
                    *to = SimdBase::from_slice(simd, &column[start..start + T::WIDE]);
                }
                // Each lane's bit is added up as a float, whose vectors have the width of the distances.
                let (mut sums, mut bit) = (zero, zero + T::nearest_to(1.0));
                for (lane, &own_size) in own_sizes.iter().enumerate().take(block.points().len()) {
                    let mut offsets = to;
                    for (offset, own) in offsets.iter_mut().zip(&block.at) {
                        *offset -= own[lane];
                    }
                    let (squares, [low, high]) = (length_squared(offsets), band.around(SimdBase::splat(simd, own_size), other_sizes));
                    is_in_doubt |= squares.simd_lt(high) & squares.simd_ge(low);
                    (sums, bit) = (sums + T::keep_wide(squares.simd_lt(high), bit), bit + bit);
                }
                sums.store_slice(&mut values[..T::WIDE]);
                for (mask, sum) in masks[start..start + T::WIDE].iter_mut().zip(values) {
                    *mask = sum.round_to_u16().into();
                }
            }
            for (at, mask) in masks[..own].iter_mut().enumerate() {
                *mask &= if is_half { !(0xff << at) } else { !(1 << at) };
            }
            *window(masks, len) = [0; WIDTH];
            let mut kept = 0;
            for start in (0..len).step_by(WIDTH) {
                let lanes = !lane_bits(u32x8::from_slice(simd, &masks[start..start + WIDTH]).simd_eq(0));
                for column in [&mut *masks, &mut *places] {
                    compress::narrow(u32x8::from_slice(simd, &column[start..start + WIDTH]), lanes).store_array(window(column, kept));
                }
                for column in &mut columns {
                    T::compress_to(load(simd, &column[start..]), lanes, window(column, kept));
                }
                kept += lanes.count_ones() as usize;
            }
            for at in 0..if is_in_doubt.any_true() && !self.is_listing { kept } else { 0 } {
                let mut offsets = broadcast(simd, std::array::from_fn::<T, D, _>(|axis| columns[axis][at]));
                for (offset, own) in offsets.iter_mut().zip(block.vectors(simd)) {
                    *offset -= own;
                }
                let (squares, [low, _]) = (length_squared(offsets), band.around(load(simd, own_sizes), splat(simd, sizes[places[at] as usize])));
                for lane in set_lanes(masks[at] & u32::from(lane_bits(squares.simd_ge(low)))) {
                    masks[at] ^= u32::from(!self.is_pair([(number * WIDTH + lane) as u32, places[at]])) << lane;
                }
            }
            kept
        });
        *window(masks, candidates.len) = [0; WIDTH];
        (candidates.own, candidates.is_decided) = (0, true);
    }
}
