//! Validating the caller's bodies: a vector pass over all, then a scalar one to name a bad body.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::prelude::*;

use super::{Bodies, MAX_BODIES, RowLayout, Sets};
use crate::error::{Culprit, Error};
use crate::geometry::{Aabb, Fault, MAX_COORDINATE, Vec2, check_length};
use crate::ids::BodyIndex;
use crate::parallel;
use crate::profile::zone;
use crate::simd::{Isa, LANES, dispatch};

/// Checking is quick, so a task needs this many bodies to repay its start.
const CHECKS_PER_TASK: usize = 100_000;

impl Sets<'_> {
    pub fn check(self, isa: Isa) -> Result<(), Error> {
        zone!("check");
        self.first.check(isa, Culprit::Index)?;
        self.second.map_or(Ok(()), |second| second.check(isa, Culprit::SecondSetIndex))
    }
}

impl Bodies<'_> {
    /// Checks that the columns agree in length and that every body is valid. The error names the
    /// first body that is not.
    pub(crate) fn check(&self, isa: Isa, culprit: fn(BodyIndex) -> Culprit) -> Result<(), Error> {
        self.check_lengths()?;
        let first_bad = AtomicUsize::new(self.len());
        let tasks = parallel::task_count(self.len(), CHECKS_PER_TASK);
        parallel::for_each(&mut vec![(); tasks], |task, ()| {
            let range = parallel::share(self.len(), task, tasks);
            if !dispatch!(isa, simd => self.all_valid(simd, range.clone())) {
                first_bad.fetch_min(range.start, Ordering::Relaxed);
            }
        });
        (first_bad.into_inner()..self.len()).try_for_each(|index| {
            let culprit = culprit(BodyIndex(index as u32));
            check_row(self.kind, self.precise_row(index)).map_err(Error::body(culprit))
        })
    }

    pub(crate) fn check_lengths(&self) -> Result<(), Error> {
        let names = match self.kind {
            RowLayout::Circles | RowLayout::Centered => ["xs", "ys", "radii", "radii"],
            RowLayout::Boxes => ["min_x", "min_y", "max_x", "max_y"],
        };
        let expected = self.len();
        let lengths = self.precise.map_or(self.columns.map(<[_]>::len), |all| all.map(<[_]>::len));
        for (column, found) in names.into_iter().zip(lengths) {
            Error::check_len(column, found, expected)?;
        }
        if expected > MAX_BODIES { Err(Error::TooManyBodies { limit: MAX_BODIES }) } else { Ok(()) }
    }

    #[inline(always)]
    fn all_valid<S: Simd>(&self, simd: S, range: Range<usize>) -> bool {
        const LIMIT: f32 = MAX_COORDINATE;
        if let Some(columns) = self.precise {
            return all_valid_precise(self.kind, columns, range);
        }
        let mut valid = fearless_simd::mask32x16::splat(simd, true);
        for start in range.step_by(LANES) {
            let [a, b, c, d] = self.block(simd, start);
            let rest = match self.kind {
                RowLayout::Circles | RowLayout::Centered => c.simd_ge(0.0),
                RowLayout::Boxes => a.simd_le(c) & b.simd_le(d) & d.simd_le(LIMIT),
            };
            valid &= a.abs().simd_le(LIMIT) & b.abs().simd_le(LIMIT) & c.simd_le(LIMIT) & rest;
        }
        valid.all_true()
    }
}

#[inline(always)]
fn all_valid_precise(kind: RowLayout, columns: [&[f64]; 4], range: Range<usize>) -> bool {
    const LIMIT: f64 = MAX_COORDINATE as f64;
    let [a, b, c, d] = columns.map(|column| &column[range.clone()]);
    let mut valid = true;
    for ((&a, &b), (&c, &d)) in a.iter().zip(b).zip(c.iter().zip(d)) {
        let rest = match kind {
            RowLayout::Circles | RowLayout::Centered => c >= 0.0,
            RowLayout::Boxes => (a <= c) & (b <= d) & (d <= LIMIT),
        };
        valid &= (a.abs() <= LIMIT) & (b.abs() <= LIMIT) & (c <= LIMIT) & rest;
    }
    valid
}

fn check_row(kind: RowLayout, row: [f64; 4]) -> Result<(), Fault> {
    let [a, b, c, d] = row.map(away_from_zero);
    match kind {
        RowLayout::Circles | RowLayout::Centered => {
            Vec2::new(a, b).check().and(check_length("radius", c))
        }
        RowLayout::Boxes => {
            Aabb::new([a, b], [c, d]).check()?;
            // Rounding may have made two edges equal.
            let reversed = (0..2).find(|&axis| row[axis] > row[axis + 2]);
            reversed.map_or(Ok(()), |axis| Err(Fault::MinAboveMax(["x", "y"][axis])))
        }
    }
}

/// Rounds away from zero, so that the `f32` is finite, negative or beyond the coordinate limit
/// exactly when the `f64` is.
fn away_from_zero(value: f64) -> f32 {
    let (size, nearest) = (value.abs(), value.abs() as f32);
    let above = if f64::from(nearest) < size { nearest.next_up() } else { nearest };
    let above = if size.is_finite() { above.min(f32::MAX) } else { above };
    if value < 0.0 { -above } else { above }
}
