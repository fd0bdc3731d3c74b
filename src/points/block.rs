//! Points in blocks of one vector for each axis.

use fearless_simd::prelude::*;

use super::real::{Real, Vector, WIDTH, load, splat};
use super::space::{Bounds, Interval};

/// One point, as the sorts move it.
#[derive(Clone, Copy, Debug)]
pub struct Record<T, const D: usize> {
    pub at: [T; D],
    /// Its position in the caller's slices.
    pub id: u32,
}

impl<T: Real, const D: usize> Default for Record<T, D> {
    fn default() -> Self {
        Self { at: [T::ZERO; D], id: 0 }
    }
}

/// Up to [`WIDTH`] points that are near each other. Spare lanes come last, and lie at infinity so
/// that they fail every test of distance.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub struct Block<T, const D: usize> {
    pub at: [[T; WIDTH]; D],
    pub ids: [u32; WIDTH],
}

const NO_POINT: u32 = u32::MAX;

impl<T: Real, const D: usize> Default for Block<T, D> {
    #[inline(always)]
    fn default() -> Self {
        Self { at: [[T::INFINITY; WIDTH]; D], ids: [NO_POINT; WIDTH] }
    }
}

impl<T: Real, const D: usize> Block<T, D> {
    #[inline(always)]
    pub fn fill(&mut self, records: &[Record<T, D>]) {
        let mut put = |lane: usize, record: &Record<T, D>| {
            for axis in 0..D {
                self.at[axis][lane] = record.at[axis];
            }
            self.ids[lane] = record.id;
        };
        match records.first_chunk::<WIDTH>() {
            Some(full) => (0..WIDTH).for_each(|lane| put(lane, &full[lane])),
            None => {
                let spare = Record { at: [T::INFINITY; D], id: NO_POINT };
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
    pub fn vectors<S: Simd>(&self, simd: S) -> [Vector<T, S>; D] {
        let mut vectors = [splat(simd, T::ZERO); D];
        for (vector, along) in vectors.iter_mut().zip(&self.at) {
            *vector = load(simd, along);
        }
        vectors
    }

    #[inline(always)]
    pub fn bounds<S: Simd>(&self, simd: S) -> Bounds<T, D> {
        let mut bounds = [Interval::empty(); D];
        for (interval, along) in bounds.iter_mut().zip(self.vectors(simd)) {
            let without_spares = along.simd_lt(T::INFINITY).select(along, -along);
            *interval = Interval { low: along.reduce_min(), high: without_spares.reduce_max() };
        }
        bounds
    }
}

/// One point in every lane.
#[inline(always)]
pub fn broadcast<T: Real, S: Simd, const D: usize>(simd: S, at: [T; D]) -> [Vector<T, S>; D] {
    let mut vectors = [splat(simd, T::ZERO); D];
    for (vector, along) in vectors.iter_mut().zip(at) {
        *vector = splat(simd, along);
    }
    vectors
}

/// The box around some blocks.
#[inline(always)]
pub fn union<T: Real, const D: usize>(a: Bounds<T, D>, b: Bounds<T, D>) -> Bounds<T, D> {
    std::array::from_fn(|axis| a[axis].union(b[axis]))
}
