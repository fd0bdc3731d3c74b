//! How near two points must be to make a pair.

use super::real::{SimdScalar, greater};
use crate::error::{Culprit, Error};
use crate::fault::{Fault, MAX_COORDINATE, check_length};
use crate::ids::BodyIndex;

/// The distance below which two points are a pair: one for all, or from a size for each point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reach<'a, T = f32> {
    /// One cutoff for every pair.
    Cutoff(T),
    /// A cutoff for each point, such as a smoothing length. Within one set, the larger of a pair's two
    /// decides. Between two sets they are the queries', and the query's decides.
    Cutoffs(&'a [T]),
    /// A radius for each sphere or circle. Those that overlap are a pair. Between two sets they are the
    /// queries', and the other set's points have no size.
    Radii(&'a [T]),
    /// The radii of the queries, and those of the other set.
    RadiiBetween(&'a [T], &'a [T]),
}

/// How two sizes make a pair's reach.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Combine {
    #[default]
    Larger,
    Sum,
}

impl Combine {
    #[inline(always)]
    pub fn of<V: Copy + PartialOrd + std::ops::Add<Output = V>>(self, a: V, b: V) -> V {
        if self == Self::Sum { a + b } else { greater(a, b) }
    }
}

/// The sizes of one set's points.
#[derive(Clone, Copy, Debug)]
pub struct SetSizes<'a, T> {
    /// Empty if every point has the largest size.
    each: &'a [T],
    pub largest: T,
}

impl<'a, T: SimdScalar> SetSizes<'a, T> {
    #[inline(always)]
    pub fn get(&self, id: usize) -> T {
        self.each.get(id).copied().unwrap_or(self.largest)
    }

    fn all(size: T) -> Self {
        Self { each: &[], largest: size }
    }

    fn each(
        sizes: &'a [T],
        len: usize,
        [column, name]: [&'static str; 2],
        culprit: fn(BodyIndex) -> Culprit,
    ) -> Result<Self, Error> {
        Error::check_len(column, sizes.len(), len)?;
        let limit = T::nearest_to(MAX_COORDINATE.into());
        if !sizes.iter().fold(true, |all, &size| all & (T::ZERO <= size) & (size <= limit)) {
            for (index, &size) in (0..).zip(sizes) {
                check_length(name, size).map_err(Error::body(culprit(BodyIndex(index))))?;
            }
        }
        Ok(Self { each: sizes, largest: sizes.iter().copied().fold(T::ZERO, greater) })
    }
}

/// A valid reach, as a size for each query and each target.
#[derive(Clone, Copy, Debug)]
pub struct Sizes<'a, T> {
    pub sets: [SetSizes<'a, T>; 2],
    pub combine: Combine,
    /// The cutoff, if there is only one.
    pub cutoff: Option<T>,
}

impl<'a, T: SimdScalar> Sizes<'a, T> {
    /// `targets` is the length of the second set, if there is one.
    pub fn new(reach: Reach<'a, T>, queries: usize, targets: Option<usize>) -> Result<Self, Error> {
        const RADII: [&str; 2] = ["radii", "radius"];
        let first = |sizes, names| SetSizes::each(sizes, queries, names, Culprit::Index);
        let (own, other, combine) = match (reach, targets) {
            (Reach::Cutoff(cutoff), _) => {
                check_length("cutoff", cutoff).map_err(Error::argument("cutoff"))?;
                return Ok(Self {
                    sets: [SetSizes::all(cutoff); 2],
                    combine: Combine::Larger,
                    cutoff: Some(cutoff),
                });
            }
            (Reach::Cutoffs(cutoffs), _) => {
                (first(cutoffs, ["cutoffs", "cutoff"])?, None, Combine::Larger)
            }
            (Reach::Radii(radii), _) => (first(radii, RADII)?, None, Combine::Sum),
            (Reach::RadiiBetween(own, other), Some(len)) => (
                first(own, RADII)?,
                Some(SetSizes::each(other, len, RADII, Culprit::SecondSetIndex)?),
                Combine::Sum,
            ),
            (Reach::RadiiBetween(..), None) => {
                let fault = Fault::OutOfRange { name: "the radii", must_be: "those of one set" };
                return Err(Error::argument("reach")(fault));
            }
        };
        let other = other.unwrap_or(if targets.is_some() { SetSizes::all(T::ZERO) } else { own });
        Ok(Self { sets: [own, other], combine, cutoff: None })
    }

    /// No pair has a longer reach.
    pub fn longest(&self) -> f64 {
        self.combine.of(self.sets[0].largest.into(), self.sets[1].largest.into())
    }
}

impl<T: Copy> Reach<'_, T> {
    /// The reach of some of the points of one set.
    pub(super) fn of(self, points: std::ops::Range<usize>) -> Self {
        match self {
            Self::Cutoffs(cutoffs) => Self::Cutoffs(&cutoffs[points]),
            Self::Radii(radii) => Self::Radii(&radii[points]),
            other => other,
        }
    }
}
