//! Offsets and gaps in a space whose axes are open or periodic (the minimum image convention).
//!
//! For an offset across a periodic boundary, each point is measured from its own end of the period.
//! Both lengths are short, so such an offset is as precise as any other. Gaps use the same
//! subtractions as offsets, so rounding never makes the gap between two boxes longer than an offset
//! between points in them.

use fearless_simd::prelude::*;

use super::real::{FloatVector, SimdScalar, greater, lesser, splat};

/// A closed range of coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval<T> {
    pub low: T,
    pub high: T,
}

/// An axis-aligned box.
pub type PointBounds<T, const D: usize> = [Interval<T>; D];

impl<T: SimdScalar> Interval<T> {
    /// The empty interval, which is the identity of `union`.
    #[inline(always)]
    pub fn empty() -> Self {
        Self { low: T::INFINITY, high: -T::INFINITY }
    }

    #[inline(always)]
    pub fn at(value: T) -> Self {
        Self { low: value, high: value }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { low: lesser(self.low, other.low), high: greater(self.high, other.high) }
    }

    #[inline(always)]
    pub fn length(self) -> f64 {
        self.high.into() - self.low.into()
    }
}

/// No point in a box is farther from the origin.
pub fn magnitude<T: SimdScalar, const D: usize>(bounds: PointBounds<T, D>) -> f64 {
    length_squared(bounds.map(|along| along.low.into().abs().max(along.high.into().abs()))).sqrt()
}

/// A periodic axis, on which `start` and `end` are the same place: the periodic boundary.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period<T> {
    pub start: T,
    pub end: T,
    pub half: T,
}

impl<T: SimdScalar> Period<T> {
    pub fn new(start: T, end: T) -> Self {
        Self { start, end, half: T::nearest_to((end.into() - start.into()) / 2.0) }
    }

    /// Wraps a coordinate into `start..=end`.
    #[inline(always)]
    pub fn wrap(self, value: T) -> T {
        let (start, wide) = (self.start.into(), value.into());
        let length = self.end.into() - start;
        let moved = T::nearest_to(wide - ((wide - start) / length).floor() * length);
        let is_inside = (self.start <= value) & (value <= self.end);
        if is_inside { value } else { lesser(greater(moved, self.start), self.end) }
    }

    /// The signed distance of each lane from the periodic boundary: positive after `start`, and
    /// negative before `end`.
    #[inline(always)]
    pub fn distances_past_boundary<S: Simd>(
        self,
        simd: S,
        at: FloatVector<T, S>,
    ) -> FloatVector<T, S> {
        at - at
            .simd_gt(self.start + self.half)
            .select(splat(simd, self.end), splat(simd, self.start))
    }

    /// The distance from `upper` to `lower` through the periodic boundary.
    #[inline(always)]
    pub fn across(self, upper: T, lower: T) -> T {
        (self.end - upper) + (lower - self.start)
    }
}

/// Each axis is periodic, or open. Points must be wrapped into the periods.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space<T, const D: usize> {
    pub periods: [Option<Period<T>>; D],
}

impl<T: SimdScalar, const D: usize> Default for Space<T, D> {
    #[inline(always)]
    fn default() -> Self {
        Self { periods: [None; D] }
    }
}

impl<T: SimdScalar, const D: usize> Space<T, D> {
    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.periods.iter().all(Option::is_none)
    }

    /// A copy of the space in which an axis is open if its periodic boundary is farther than
    /// `reach` from the box.
    #[inline(always)]
    pub fn around(&self, bounds: &PointBounds<T, D>, reach: T) -> Self {
        let mut near = *self;
        for (period, Interval { low, high }) in near.periods.iter_mut().zip(*bounds) {
            if period.is_some_and(|period| lesser(low - period.start, period.end - high) > reach) {
                *period = None;
            }
        }
        near
    }

    pub fn widened(&self) -> Space<f64, D> {
        let widen = |period: Period<T>| Period::new(period.start.into(), period.end.into());
        Space { periods: self.periods.map(|period| period.map(widen)) }
    }

    /// The offset to the nearest image of `to`, bit for bit as [`offsets`](Self::offsets) computes
    /// it.
    #[inline(always)]
    pub fn offset(&self, from: [T; D], to: [T; D]) -> [T; D] {
        std::array::from_fn(|axis| {
            let (from, to) = (from[axis], to[axis]);
            match self.periods[axis] {
                Some(period) if to - from > period.half => T::ZERO - period.across(to, from),
                Some(period) if from - to > period.half => period.across(from, to),
                _ => to - from,
            }
        })
    }

    /// [`offset`](Self::offset) in each lane.
    #[inline(always)]
    pub fn offsets<S: Simd, V: SimdFloat<S, Element = T>>(
        &self,
        simd: S,
        from: &[V; D],
        to: &[V; D],
    ) -> [V; D] {
        let mut offsets = *to;
        for axis in 0..D {
            let (from, to) = (from[axis], to[axis]);
            let direct = to - from;
            offsets[axis] = direct;
            if let Some(Period { start, end, half }) = self.periods[axis] {
                let (start, end) = (V::splat(simd, start), V::splat(simd, end));
                let (backward, forward) =
                    ((to - end) - (from - start), (end - from) + (to - start));
                let offset = direct.simd_gt(half).select(backward, direct);
                offsets[axis] = direct.simd_lt(-half).select(forward, offset);
            }
        }
        offsets
    }

    /// The squared distance between two boxes.
    #[inline(always)]
    pub fn gap_squared(&self, a: &PointBounds<T, D>, b: &PointBounds<T, D>) -> T {
        length_squared::<T, D>(std::array::from_fn(|axis| {
            let (a, b) = (a[axis], b[axis]);
            let direct = greater(greater(b.low - a.high, a.low - b.high), T::ZERO);
            self.periods[axis].map_or(direct, |period| {
                lesser(direct, lesser(period.across(a.high, b.low), period.across(b.high, a.low)))
            })
        }))
    }

    /// [`gap_squared`](Self::gap_squared) to the point in each lane, with no periodic boundary
    /// near.
    #[inline(always)]
    pub fn open_gaps_squared<S: Simd>(
        simd: S,
        bounds: &PointBounds<T, D>,
        at: &[FloatVector<T, S>; D],
    ) -> FloatVector<T, S> {
        let mut gaps = *at;
        for (gap, &Interval { low, high }) in gaps.iter_mut().zip(bounds) {
            *gap -= gap.max(splat(simd, low)).min(splat(simd, high));
        }
        length_squared(gaps)
    }

    /// [`gap_squared`](Self::gap_squared) to the box in each lane.
    #[inline(always)]
    pub fn gaps_squared<S: Simd>(
        &self,
        simd: S,
        bounds: &PointBounds<T, D>,
        lows: &[FloatVector<T, S>; D],
        highs: &[FloatVector<T, S>; D],
    ) -> FloatVector<T, S> {
        let mut gaps = *lows;
        for axis in 0..D {
            let Interval { low, high } = bounds[axis];
            gaps[axis] =
                (lows[axis] - high).max(splat(simd, low) - highs[axis]).max(splat(simd, T::ZERO));
            if let Some(Period { start, end, .. }) = self.periods[axis] {
                let forward = (lows[axis] - start) + (end - high);
                let backward = (splat(simd, end) - highs[axis]) + (low - start);
                gaps[axis] = gaps[axis].min(forward.min(backward));
            }
        }
        length_squared(gaps)
    }
}

/// The squared length of one offset, or of the offset in each lane.
#[inline(always)]
pub fn length_squared<V, const D: usize>(offset: [V; D]) -> V
where
    V: Copy + std::ops::Add<Output = V> + std::ops::Mul<Output = V>,
{
    let mut sum = offset[0] * offset[0];
    for &along in &offset[1..] {
        sum = sum + along * along;
    }
    sum
}
