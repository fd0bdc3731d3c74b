//! Blocks of eight points, stored as a structure of arrays so that each axis loads as one SIMD
//! vector.

use fearless_simd::prelude::*;

use super::real::{FloatVector, SimdScalar, WIDTH, load, splat};
use super::space::{Interval, PointBounds};

/// A point and its index, which the sorts move together.
#[derive(Clone, Copy, Debug)]
pub struct PointRecord<T, const D: usize> {
    pub at: [T; D],
    /// The point's index in the caller's slices.
    pub id: u32,
}

impl<T: SimdScalar, const D: usize> Default for PointRecord<T, D> {
    fn default() -> Self {
        Self { at: [T::ZERO; D], id: 0 }
    }
}

/// Up to [`WIDTH`] points that are near each other. Spare lanes come last, and lie at infinity so
/// that they fail every test of distance.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub struct PointBlock<T, const D: usize> {
    pub at: [[T; WIDTH]; D],
    pub ids: [u32; WIDTH],
}

const NO_POINT: u32 = u32::MAX;

impl<T: SimdScalar, const D: usize> Default for PointBlock<T, D> {
    #[inline(always)]
    fn default() -> Self {
        Self { at: [[T::INFINITY; WIDTH]; D], ids: [NO_POINT; WIDTH] }
    }
}

impl<T: SimdScalar, const D: usize> PointBlock<T, D> {
    #[inline(always)]
    pub fn fill(&mut self, records: &[PointRecord<T, D>]) {
        let mut put = |lane: usize, record: &PointRecord<T, D>| {
            for axis in 0..D {
                self.at[axis][lane] = record.at[axis];
            }
            self.ids[lane] = record.id;
        };
        match records.first_chunk::<WIDTH>() {
            Some(full) => (0..WIDTH).for_each(|lane| put(lane, &full[lane])),
            None => {
                let spare = PointRecord { at: [T::INFINITY; D], id: NO_POINT };
                (0..WIDTH).for_each(|lane| put(lane, records.get(lane).unwrap_or(&spare)));
            }
        }
    }

    /// The ids of the lanes that hold a point.
    #[inline(always)]
    pub fn points(&self) -> &[u32] {
        match self.ids[WIDTH - 1] {
            NO_POINT => &self.ids[..self.ids.iter().filter(|&&id| id != NO_POINT).count()],
            _ => &self.ids,
        }
    }

    #[inline(always)]
    pub fn point(&self, lane: usize) -> [T; D] {
        std::array::from_fn(|axis| self.at[axis][lane])
    }

    #[inline(always)]
    pub fn vectors<S: Simd>(&self, simd: S) -> [FloatVector<T, S>; D] {
        let mut vectors = [splat(simd, T::ZERO); D];
        for (vector, along) in vectors.iter_mut().zip(&self.at) {
            *vector = load(simd, along);
        }
        vectors
    }

    #[inline(always)]
    pub fn bounds<S: Simd>(&self, simd: S) -> PointBounds<T, D> {
        let mut bounds = [Interval::empty(); D];
        for (interval, along) in bounds.iter_mut().zip(self.vectors(simd)) {
            let without_spares = along.simd_lt(T::INFINITY).select(along, -along);
            *interval = Interval { low: along.reduce_min(), high: without_spares.reduce_max() };
        }
        bounds
    }
}

/// Copies one point into every lane.
#[inline(always)]
pub fn broadcast<T: SimdScalar, S: Simd, const D: usize>(
    simd: S,
    at: [T; D],
) -> [FloatVector<T, S>; D] {
    let mut vectors = [splat(simd, T::ZERO); D];
    for (vector, along) in vectors.iter_mut().zip(at) {
        *vector = splat(simd, along);
    }
    vectors
}

/// The smallest box that contains both boxes.
#[inline(always)]
pub fn union<T: SimdScalar, const D: usize>(
    a: PointBounds<T, D>,
    b: PointBounds<T, D>,
) -> PointBounds<T, D> {
    std::array::from_fn(|axis| a[axis].union(b[axis]))
}
