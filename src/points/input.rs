//! Checking the caller's coordinates, and wrapping them into the periods.

use std::sync::{Mutex, PoisonError};

use fearless_simd::prelude::*;

use super::block::{PointRecord, union};
use super::real::{SimdScalar, WIDTH, load, splat};
use super::space::{Interval, PointBounds, Space, magnitude};
use crate::broad::MAX_BODIES;
use crate::error::{Culprit, Error};
use crate::fault::MAX_COORDINATE;
use crate::fault::check_coordinate;
use crate::ids::BodyIndex;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{Isa, dispatch};

/// Checking and wrapping are quick, so a task needs this many points to repay its start.
const POINTS_PER_TASK: usize = 100_000;

/// Valid points, all within the periods.
#[derive(Clone, Copy, Debug)]
pub struct Points<'a, T, const D: usize> {
    pub columns: [&'a [T]; D],
    /// A box around the points, not always the tightest.
    pub bounds: PointBounds<T, D>,
}

/// Copies of the columns in which some point lies outside its period.
#[derive(Debug)]
pub struct Wrapped<T, const D: usize>([Vec<T>; D]);

impl<T, const D: usize> Default for Wrapped<T, D> {
    fn default() -> Self {
        Self(std::array::from_fn(|_| Vec::new()))
    }
}

impl<'a, T: SimdScalar, const D: usize> Points<'a, T, D> {
    /// Validates and wraps the caller's columns. An error names the first invalid point.
    pub fn new(
        isa: Isa,
        space: &Space<T, D>,
        columns: [&'a [T]; D],
        culprit: fn(BodyIndex) -> Culprit,
        wrapped: &'a mut Wrapped<T, D>,
    ) -> Result<Self, Error> {
        zone!("check");
        let mut points = Self { columns, bounds: checked_bounds(isa, columns, culprit)? };
        let tasks = parallel::task_count(points.len(), POINTS_PER_TASK);
        for (axis, copy) in wrapped.0.iter_mut().enumerate() {
            let Interval { low, high } = points.bounds[axis];
            let Some(period) = space.periods[axis] else { continue };
            // Allocate the copy even if it is not needed yet, so that the step in which a point
            // first leaves the period does not allocate.
            let (column, per_task) = (columns[axis], points.len().div_ceil(tasks));
            let copy = room(copy, column.len());
            if period.start <= low && high <= period.end {
                continue;
            }
            parallel::for_each_job(copy.chunks_mut(per_task).zip(column.chunks(per_task)), |job| {
                dispatch!(isa, _simd => for (wrapped, &value) in
                    job.0.iter_mut().zip(job.1)
                {
                    *wrapped = period.wrap(value);
                });
            });
            points.columns[axis] = copy;
            points.bounds[axis] = Interval { low: period.start, high: period.end };
        }
        Ok(points)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    /// No point is farther from the origin.
    pub fn magnitude(&self) -> f64 {
        if self.len() == 0 { 0.0 } else { magnitude(self.bounds) }
    }

    #[inline(always)]
    pub fn record(&self, id: usize) -> PointRecord<T, D> {
        PointRecord { at: std::array::from_fn(|axis| self.columns[axis][id]), id: id as u32 }
    }
}

fn checked_bounds<T: SimdScalar, const D: usize>(
    isa: Isa,
    columns: [&[T]; D],
    culprit: fn(BodyIndex) -> Culprit,
) -> Result<PointBounds<T, D>, Error> {
    let len = columns[0].len();
    for (column, values) in ["xs", "ys", "zs"].into_iter().zip(columns) {
        Error::check_len(column, values.len(), len)?;
    }
    if len > MAX_BODIES {
        return Err(Error::TooManyBodies { limit: MAX_BODIES });
    }
    let (tasks, all) =
        (parallel::task_count(len, POINTS_PER_TASK), Mutex::new([Interval::empty(); D]));
    parallel::for_each_job(0..tasks, |task| {
        let (share, limit) =
            (parallel::share(len, task, tasks), T::nearest_to(MAX_COORDINATE.into()));
        let part = columns.map(|column| extent(isa, &column[share.clone()], limit));
        let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
        *all = union(*all, part);
    });
    let bounds = all.into_inner().unwrap_or_else(PoisonError::into_inner);
    if bounds.iter().any(|along| along.high == T::INFINITY) {
        for index in 0..len {
            for (name, column) in ["x", "y", "z"].into_iter().zip(columns) {
                let blame = Error::body(culprit(BodyIndex(index as u32)));
                check_coordinate(name, column[index]).map_err(blame)?;
            }
        }
    }
    Ok(bounds)
}

/// The least and greatest value. The greatest is infinite if any value is not finite or is beyond
/// a limit.
pub fn extent<T: SimdScalar>(isa: Isa, values: &[T], limit: T) -> Interval<T> {
    let Some(&first) = values.first() else { return Interval::empty() };
    let (whole, rest) = values.as_chunks::<WIDTH>();
    let mut last = [first; WIDTH];
    last[..rest.len()].copy_from_slice(rest);
    dispatch!(isa, simd => {
        let last = load(simd, &last);
        let (mut low, mut high, mut valid) = (last, last, last.abs().simd_le(limit));
        for chunk in whole {
            let values = load(simd, chunk);
            (low, high) = (low.min(values), high.max(values));
            valid &= values.abs().simd_le(limit);
        }
        let high = valid.select(high, splat(simd, T::INFINITY));
        Interval { low: low.reduce_min(), high: high.reduce_max() }
    })
}
