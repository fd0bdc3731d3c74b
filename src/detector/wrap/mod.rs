//! Space that wraps around: periodic boundary conditions, with the minimum-image convention.

mod fold;
mod images;
mod survey;

pub(super) use images::Images;

use std::ops::Range;

use self::survey::AxisBounds;
use crate::error::Error;
use crate::geometry::{Fault, check_coordinate};
use crate::points::{self, Space};

/// The axes on which space wraps around. Bodies may lie outside the range; they are wrapped.
/// Each pair is tested once, between its nearest images.
///
/// ```
/// use hitgrid::{Detector, Vec2, Wrap};
///
/// let mut detector = Detector::default();
/// detector.set_wrap(Wrap::NONE.with_x(0.0..100.0)?);
/// let contacts = detector.circles(&[0.5, 99.5], &[0.0; 2], &[1.0; 2])?;
/// assert_eq!(contacts[0].normal, Vec2::new(-1.0, 0.0));
/// # Ok::<(), hitgrid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wrap {
    axes: [Option<AxisPeriod>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct AxisPeriod {
    start: f64,
    length: f64,
}

impl Wrap {
    /// Space that does not wrap.
    pub const NONE: Self = Self { axes: [None; 2] };

    /// Space that repeats with these periods, along the axes that have one. A period keeps 48 bits, for
    /// bodies in `f64`.
    ///
    /// # Errors
    /// If a period is not above zero, or is beyond the coordinate limit.
    pub fn of_periods([x, y]: [Option<f64>; 2]) -> Result<Self, Error> {
        // A range's length is the difference of its ends in `f64`, so the start makes up for the rounding of the end.
        let range = |period: f64| (f64::from(period as f32) - period) as f32..period as f32;
        let wrap = x.map_or(Ok(Self::NONE), |period| Self::NONE.with_x(range(period)))?;
        y.map_or(Ok(wrap), |period| wrap.with_y(range(period)))
    }

    /// Also wraps x, so that the ends of the range are the same place.
    ///
    /// # Errors
    /// If the range is empty or beyond the coordinate limit.
    pub fn with_x(self, range: Range<f32>) -> Result<Self, Error> {
        Ok(Self { axes: [Some(AxisPeriod::new(range)?), self.axes[1]] })
    }

    /// Also wraps y, so that the ends of the range are the same place.
    ///
    /// # Errors
    /// If the range is empty or beyond the coordinate limit.
    pub fn with_y(self, range: Range<f32>) -> Result<Self, Error> {
        Ok(Self { axes: [self.axes[0], Some(AxisPeriod::new(range)?)] })
    }

    /// The same space, for the point search.
    pub(super) fn space(self) -> Space<f32, 2> {
        let convert = |[start, end]: [f32; 2]| points::Period::new(start, end);
        Space { periods: self.ranges().map(|range| range.map(convert)) }
    }

    /// For x and y, a start and an end that give this same wrap.
    pub(super) fn ranges(self) -> [Option<[f32; 2]>; 2] {
        let ends = |AxisPeriod { start, length }| [start as f32, (start + length) as f32];
        self.axes.map(|period| period.map(ends))
    }
}

impl AxisPeriod {
    fn new(Range { start, end }: Range<f32>) -> Result<Self, Error> {
        let in_order = if start < end {
            Ok(())
        } else {
            Err(Fault::OutOfRange { name: "end", must_be: "above start" })
        };
        let checked =
            check_coordinate("start", start).and(check_coordinate("end", end)).and(in_order);
        checked.map_err(Error::argument("range"))?;
        Ok(Self { start: start.into(), length: f64::from(end) - f64::from(start) })
    }

    /// What to add to a coordinate to bring it into the period.
    #[inline(always)]
    fn shift_into(self, value: f64) -> f64 {
        -((value - self.start) / self.length).floor() * self.length
    }

    /// Whether bodies with this span can be searched where they are, wherever that is. Few of them
    /// then need an image, and none is more than one period from its nearest image.
    fn nearly_holds(self, span: AxisBounds) -> bool {
        let overhang = (span.widest_body + self.length / 64.0).min(self.length / 4.0);
        span.max - span.min <= self.length + overhang
    }

    /// How many periods to add to `to` to bring it nearest to `from`.
    fn periods_toward(self, from: f64, to: f64) -> i8 {
        i8::from(from - to > self.length / 2.0) - i8::from(to - from > self.length / 2.0)
    }
}
