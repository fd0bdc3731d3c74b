//! The settings that last from one search to the next.

use super::cell::PeriodicCell;
use super::real::SimdScalar;
use super::space::{Period, Space};
use crate::simd::Isa;

/// The most pairs in one of a [`PointSearch`](crate::PointSearch)'s lists, unless you set another limit.
pub const DEFAULT_POINT_PAIR_LIMIT: usize = 500_000_000;

/// How the periodic boundaries are searched.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Method {
    /// Each offset is taken to the nearest image. That needs an upright box and one short cutoff.
    #[default]
    NearestImage,
    /// The points are joined by their images, in open space.
    Images,
    /// The same with only the images that a list of pairs needs.
    HalfOfImages,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings<T, const D: usize> {
    pub isa: Isa,
    /// If this is open and `space` is not, a pair is only ever taken at its nearest image.
    pub cell: PeriodicCell<D>,
    /// The cell as an upright box, or open if it is not one.
    pub space: Space<T, D>,
    pub skin: T,
    pub pair_limit: usize,
}

impl<T: SimdScalar, const D: usize> Default for Settings<T, D> {
    fn default() -> Self {
        Self {
            isa: Isa::default(),
            cell: PeriodicCell::OPEN,
            space: Space::default(),
            skin: T::ZERO,
            pair_limit: DEFAULT_POINT_PAIR_LIMIT,
        }
    }
}

impl<T: SimdScalar, const D: usize> Settings<T, D> {
    pub fn set_space(&mut self, space: Space<T, D>) {
        let length = |axis: usize| {
            space.periods[axis].map_or(0.0, |period| period.end.into() - period.start.into())
        };
        let vector = |axis: usize| {
            std::array::from_fn(|along| if along == axis { length(axis) } else { 0.0 })
        };
        (self.space, self.cell) = (space, PeriodicCell::from_valid(std::array::from_fn(vector)));
    }

    pub fn set_cell(&mut self, cell: PeriodicCell<D>) {
        let length = |axis: usize| T::nearest_to(cell.rows()[axis][axis]);
        let period =
            |axis: usize| (length(axis) > T::ZERO).then(|| Period::new(T::ZERO, length(axis)));
        self.set_space(Space { periods: std::array::from_fn(period) });
        if self.cell != cell {
            (self.space, self.cell) = (Space::default(), cell);
        }
    }

    pub fn is_upright(&self) -> bool {
        self.cell == PeriodicCell::OPEN || !self.space.is_open()
    }

    /// The quickest method for a search that has one cutoff, or else sizes.
    pub fn method(&self, cutoff: Option<T>) -> Method {
        let is_short = |cutoff: T| {
            self.cell == PeriodicCell::OPEN
                || self.space.periods.iter().flatten().all(|period| cutoff <= period.half)
        };
        if self.is_upright() && cutoff.is_some_and(is_short) {
            Method::NearestImage
        } else {
            Method::Images
        }
    }
}
