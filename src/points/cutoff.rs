//! Deciding whether two points are less than the cutoff apart.
//!
//! This is a floating-point filter. The answer is always that of `f64` arithmetic, but `f32` lanes
//! decide every pair except the near-ties, whose squared distance is within a rounding margin of
//! the limit. Only those are computed again in `f64`.

use fearless_simd::prelude::*;

use super::real::{FloatVector, Mask, SimdScalar, WIDTH, greater, lane_bits, lesser, splat};
use super::space::{Space, length_squared};
use crate::geometry::basic_overlap::NEAR_TANGENT;
use crate::simd::set_lanes;

/// The cutoff distance, and the thresholds derived from it.
#[derive(Clone, Copy, Debug)]
pub struct Cutoff<T, const D: usize> {
    pub space: Space<T, D>,
    pub distance: T,
    /// Two points are a pair if their squared distance, after near-ties are resolved, is below
    /// this.
    pub limit: T,
    /// The greatest representable length below `distance`.
    pub longest: T,
    /// No pair is farther apart than this along an axis, whatever the rounding.
    pub reach: T,
    /// No pair has a greater squared distance than this, whatever the rounding.
    pub reach_squared: T,
    /// A squared distance within this of `limit` is a near-tie.
    margin: T,
    /// The greatest squared distance below `limit`.
    pub longest_square: T,
}

impl<T: SimdScalar, const D: usize> Cutoff<T, D> {
    pub fn new(space: Space<T, D>, distance: T) -> Self {
        let (square, tolerance) = (distance * distance, T::nearest_to(NEAR_TANGENT.into()));
        let (limit, margin) = if T::NEEDS_F64_CHECK && square < T::TINY_SQUARE {
            (T::TINY_SQUARE, T::TINY_SQUARE + T::TINY_SQUARE)
        } else {
            (square, square * tolerance)
        };
        let reach = distance + distance * tolerance;
        let longest = greater(distance.step_down(), T::ZERO);
        Self {
            space,
            distance,
            longest,
            limit,
            reach,
            reach_squared: limit + margin,
            margin,
            longest_square: limit.step_down(),
        }
    }

    /// A cutoff of at least a distance, whatever the rounding.
    pub fn covering(space: Space<T, D>, distance: f64) -> Self {
        const ROUNDING_ALLOWANCE: f64 = 1e-5;
        Self::new(
            space,
            T::nearest_to(distance * (1.0 + ROUNDING_ALLOWANCE) + T::TINY_SQUARE.into().sqrt()),
        )
    }

    /// The squared distances below which two points surely are a pair, and from which on they surely
    /// are not.
    #[inline(always)]
    pub fn band(&self) -> [T; 2] {
        if T::NEEDS_F64_CHECK {
            [self.limit - self.margin, self.reach_squared]
        } else {
            [self.limit; 2]
        }
    }

    /// Whether two points are a pair, by `f64` arithmetic.
    pub fn is_pair(&self, from: [T; D], to: [T; D]) -> bool {
        let (offset, distance) =
            (self.space.widened().offset(from.map(T::into), to.map(T::into)), self.distance.into());
        length_squared(offset) < distance * distance
    }

    /// Whether the cutoff is so small that even coincident points are not a pair.
    pub fn is_zero(&self) -> bool {
        self.distance.into() * self.distance.into() == 0.0
    }

    /// Tests the given lanes again in `f64`, and clamps each squared distance to the side of the
    /// limit on which that test puts it.
    #[cold]
    #[inline(never)]
    fn resolve_near_ties(
        &self,
        local: &Space<T, D>,
        [from, to]: [&[[T; WIDTH]; D]; 2],
        lanes: u8,
        mut squares: [T; WIDTH],
    ) -> [T; WIDTH] {
        let (space, distance, below) = (local.widened(), self.distance.into(), self.longest_square);
        for lane in set_lanes(lanes.into()) {
            let [from, to] = [from, to].map(|at| std::array::from_fn(|axis| at[axis][lane].into()));
            let is_pair = length_squared(space.offset(from, to)) < distance * distance;
            squares[lane] = if is_pair {
                lesser(squares[lane], below)
            } else {
                greater(squares[lane], self.limit)
            };
        }
        squares
    }
}

/// Tests lanes against a cutoff. With `EXACT`, the result is always right. Without it, the test is
/// faster: it ignores periodic boundaries and accepts every near-tie, and `is_conclusive` tells
/// afterwards whether it may have met one.
pub struct CutoffTest<'a, T: SimdScalar, S: Simd, const D: usize, const EXACT: bool> {
    simd: S,
    cutoff: &'a Cutoff<T, D>,
    /// The space with only the periodic boundaries that are near the queries.
    local: Space<T, D>,
    limit: FloatVector<T, S>,
    /// The greatest squared distance among the pairs accepted so far.
    farthest: FloatVector<T, S>,
}

/// The outcome of a cutoff test in each lane.
pub struct LaneResults<T: SimdScalar, S: Simd, const D: usize> {
    pub offsets: [FloatVector<T, S>; D],
    pub squares: FloatVector<T, S>,
    pub is_pair: Mask<T, S>,
}

impl<'a, T: SimdScalar, S: Simd, const D: usize, const EXACT: bool> CutoffTest<'a, T, S, D, EXACT> {
    #[inline(always)]
    pub fn new(simd: S, cutoff: &'a Cutoff<T, D>, local: Space<T, D>) -> Self {
        let limit = if EXACT || !T::NEEDS_F64_CHECK { cutoff.limit } else { cutoff.reach_squared };
        let local = if EXACT { local } else { Space::default() };
        Self { simd, cutoff, local, limit: splat(simd, limit), farthest: splat(simd, T::ZERO) }
    }

    #[inline(always)]
    pub fn read(
        &mut self,
        from: &[FloatVector<T, S>; D],
        to: &[FloatVector<T, S>; D],
    ) -> LaneResults<T, S, D> {
        let offsets = self.local.offsets(self.simd, from, to);
        let mut squares = length_squared(offsets);
        let near_ties = (squares - self.limit).abs().simd_le(self.cutoff.margin);
        if EXACT && T::NEEDS_F64_CHECK && near_ties.any_true() {
            let (mut from_lanes, mut to_lanes) = ([[T::ZERO; WIDTH]; D], [[T::ZERO; WIDTH]; D]);
            for axis in 0..D {
                (from_lanes[axis], to_lanes[axis]) = (from[axis].to_array(), to[axis].to_array());
            }
            let resolved = self.cutoff.resolve_near_ties(
                &{ self.local },
                [&from_lanes, &to_lanes],
                lane_bits(near_ties),
                squares.to_array(),
            );
            squares = SimdBase::load_array(self.simd, resolved);
        }
        let is_pair = squares.simd_lt(self.limit);
        if !EXACT && T::NEEDS_F64_CHECK {
            self.farthest = self.farthest.max(T::keep(is_pair, squares));
        }
        LaneResults { offsets, squares, is_pair }
    }

    /// As [`Self::read`], where the pairs are already known.
    #[inline(always)]
    pub fn decided(
        &self,
        from: &[FloatVector<T, S>; D],
        to: &[FloatVector<T, S>; D],
        is_pair: Mask<T, S>,
    ) -> LaneResults<T, S, D> {
        let offsets = Space::default().offsets(self.simd, from, to);
        LaneResults {
            offsets,
            squares: length_squared(offsets).min(splat(self.simd, self.cutoff.longest_square)),
            is_pair,
        }
    }

    /// Whether no accepted pair was a near-tie, so that every result so far is right.
    #[inline(always)]
    pub fn is_conclusive(&self) -> bool {
        !T::NEEDS_F64_CHECK
            || self.farthest.simd_lt(self.cutoff.limit - self.cutoff.margin).all_true()
    }
}

/// Evaluates `$body` with the fast test, and falls back to the exact one if the candidates are not
/// plain or the fast test was not conclusive. `$body` must therefore be safe to run twice.
macro_rules! with_cutoff_test {
    ($simd:expr, $cutoff:expr, $candidates:expr, $test:ident => $body:expr) => {
        'tested: {
            if $candidates.is_plain() {
                let $test = &mut $crate::points::cutoff::CutoffTest::<_, _, _, false>::new(
                    $simd,
                    $cutoff,
                    $candidates.local,
                );
                let value = $body;
                if $test.is_conclusive() {
                    break 'tested value;
                }
            }
            let $test = &mut $crate::points::cutoff::CutoffTest::<_, _, _, true>::new(
                $simd,
                $cutoff,
                $candidates.local,
            );
            $body
        }
    };
}
pub(super) use with_cutoff_test;
