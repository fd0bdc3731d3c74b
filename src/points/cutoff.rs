//! Deciding whether two points are less than the cutoff apart.
//!
//! The verdict is always that of `f64` arithmetic. `f32` lanes decide all but the near-ties.

use fearless_simd::prelude::*;

use super::real::{Mask, Real, Vector, WIDTH, greater, lesser, splat};
use super::space::{Space, length_squared};
use crate::geometry::basic_overlap::NEAR_TANGENT;

/// A distance, with what the kernels compare against.
#[derive(Clone, Copy, Debug)]
pub struct Cutoff<T, const D: usize> {
    pub space: Space<T, D>,
    pub distance: T,
    /// Two points are a pair if their square, once any near-tie is settled, is below this.
    pub limit: T,
    /// The greatest length below the distance.
    pub longest: T,
    /// No pair is farther apart than this along an axis, whatever the rounding.
    pub reach: T,
    /// The same for a squared distance.
    pub reach_squared: T,
    /// A square within this of the limit is a near-tie.
    margin: T,
}

impl<T: Real, const D: usize> Cutoff<T, D> {
    pub fn new(space: Space<T, D>, distance: T) -> Self {
        let (square, tolerance) = (distance * distance, T::nearest_to(NEAR_TANGENT.into()));
        let (limit, margin) = if T::IS_ROUGH && square < T::TINY_SQUARE {
            (T::TINY_SQUARE, T::TINY_SQUARE + T::TINY_SQUARE)
        } else {
            (square, square * tolerance)
        };
        let reach = distance + distance * tolerance;
        let longest = greater(distance.step_down(), T::ZERO);
        Self { space, distance, longest, limit, reach, reach_squared: limit + margin, margin }
    }

    /// Whether not even two points on one spot are a pair.
    pub fn is_zero(&self) -> bool {
        self.distance.into() * self.distance.into() == 0.0
    }

    /// Moves the square of each near-tie to the side of the limit where `f64` arithmetic puts it.
    #[cold]
    #[inline(never)]
    fn settle(
        &self,
        from: &[[T; WIDTH]; D],
        to: &[[T; WIDTH]; D],
        mut squares: [T; WIDTH],
    ) -> [T; WIDTH] {
        let (space, distance) = (self.space.widened(), self.distance.into());
        for (lane, square) in squares.iter_mut().enumerate() {
            if greater(*square - self.limit, self.limit - *square) <= self.margin {
                let [from, to] = [from, to].map(|at| at.map(|along| along[lane].into()));
                *square = if length_squared(space.offset(from, to)) < distance * distance {
                    lesser(*square, self.limit.step_down())
                } else {
                    greater(*square, self.limit)
                };
            }
        }
        squares
    }
}

/// Tests lanes against a cutoff, in one of two ways. A careful gauge is always right. A quick one
/// knows of no seam, and takes each near-tie for a pair; it only notes that it may have met one.
pub struct Gauge<'a, T: Real, S: Simd, const D: usize, const CAREFUL: bool> {
    simd: S,
    cutoff: &'a Cutoff<T, D>,
    /// The space as it looks from the points that offsets are measured from.
    local: Space<T, D>,
    limit: Vector<T, S>,
    /// The greatest square of a pair so far.
    farthest: Vector<T, S>,
}

/// What a gauge finds in each lane.
pub struct Reading<T: Real, S: Simd, const D: usize> {
    pub offsets: [Vector<T, S>; D],
    pub squares: Vector<T, S>,
    pub is_pair: Mask<T, S>,
}

impl<'a, T: Real, S: Simd, const D: usize, const CAREFUL: bool> Gauge<'a, T, S, D, CAREFUL> {
    #[inline(always)]
    pub fn new(simd: S, cutoff: &'a Cutoff<T, D>, local: Space<T, D>) -> Self {
        let limit = if CAREFUL || !T::IS_ROUGH { cutoff.limit } else { cutoff.reach_squared };
        let local = if CAREFUL { local } else { Space::default() };
        Self { simd, cutoff, local, limit: splat(simd, limit), farthest: splat(simd, T::ZERO) }
    }

    #[inline(always)]
    pub fn read(&mut self, from: &[Vector<T, S>; D], to: &[Vector<T, S>; D]) -> Reading<T, S, D> {
        let offsets = self.local.offsets(self.simd, from, to);
        let mut squares = length_squared(offsets);
        if CAREFUL
            && T::IS_ROUGH
            && (squares - self.limit).abs().simd_le(self.cutoff.margin).any_true()
        {
            let (mut from_lanes, mut to_lanes) = ([[T::ZERO; WIDTH]; D], [[T::ZERO; WIDTH]; D]);
            for axis in 0..D {
                (from_lanes[axis], to_lanes[axis]) = (from[axis].to_array(), to[axis].to_array());
            }
            let settled = self.cutoff.settle(&from_lanes, &to_lanes, squares.to_array());
            squares = SimdBase::load_array(self.simd, settled);
        }
        let is_pair = squares.simd_lt(self.limit);
        if !CAREFUL && T::IS_ROUGH {
            self.farthest = self.farthest.max(T::keep(is_pair, squares));
        }
        Reading { offsets, squares, is_pair }
    }

    /// Whether every reading so far was right.
    #[inline(always)]
    pub fn is_sure(&self) -> bool {
        !T::IS_ROUGH || self.farthest.simd_lt(self.cutoff.limit - self.cutoff.margin).all_true()
    }
}

/// Gives the value of `$body` with a quick gauge, or with a careful one if a seam is near or the
/// quick one was not sure. So `$body` must be able to run twice.
macro_rules! with_gauge {
    ($simd:expr, $cutoff:expr, $local:expr, $gauge:ident => $body:expr) => {
        'gauged: {
            if $local.is_open() {
                let $gauge = &mut $crate::points::cutoff::Gauge::<_, _, _, false>::new(
                    $simd, $cutoff, $local,
                );
                let value = $body;
                if $gauge.is_sure() {
                    break 'gauged value;
                }
            }
            let $gauge =
                &mut $crate::points::cutoff::Gauge::<_, _, _, true>::new($simd, $cutoff, $local);
            $body
        }
    };
}
pub(super) use with_gauge;
