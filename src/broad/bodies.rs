//! The caller's columns of bodies.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::error::{Culprit, Error};
use crate::geometry::{Aabb, Fault, MAX_COORDINATE, Vec2, check_length};
use crate::ids::BodyIndex;
use crate::parallel;
use crate::profile::zone;
use crate::simd::{Isa, LANES, dispatch, lane_numbers, load_padded};

/// The most bodies in one set.
pub const MAX_BODIES: usize = 1 << 28;

/// Checking is quick, so a task needs this many bodies to repay its start.
const CHECKS_PER_TASK: usize = 100_000;

/// A set of circles or of axis-aligned boxes, as slices that the caller owns.
#[derive(Clone, Copy, Debug)]
pub struct Bodies<'a> {
    pub(crate) kind: Kind,
    /// x, y, radius and the radius again; or min x, min y, max x and max y.
    pub(crate) columns: [&'a [f32]; 4],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Circles,
    Boxes,
}

/// What one search covers: the pairs within a set, or those between two.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sets<'a> {
    pub first: Bodies<'a>,
    pub second: Option<Bodies<'a>>,
}

impl<'a> Bodies<'a> {
    /// Circles, by center and radius.
    pub fn circles(xs: &'a [f32], ys: &'a [f32], radii: &'a [f32]) -> Self {
        Self { kind: Kind::Circles, columns: [xs, ys, radii, radii] }
    }

    /// Axis-aligned boxes, by their edges.
    pub fn boxes(min_x: &'a [f32], min_y: &'a [f32], max_x: &'a [f32], max_y: &'a [f32]) -> Self {
        Self { kind: Kind::Boxes, columns: [min_x, min_y, max_x, max_y] }
    }

    /// The number of bodies.
    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One body's value in each column.
    #[inline]
    pub(crate) fn row(&self, index: usize) -> [f32; 4] {
        let [a, b, c, d] = self.columns;
        [a[index], b[index], c[index], d[index]]
    }

    /// A block of bodies, a vector for each field. A circle's spare field holds its index.
    #[inline(always)]
    pub(crate) fn block<S: Simd>(&self, simd: S, start: usize) -> [f32x16<S>; 4] {
        let [a, b, c, d] = self.columns;
        let last = match self.kind {
            Kind::Circles => lane_numbers(simd, start).bitcast(),
            Kind::Boxes => load_padded(simd, d, start),
        };
        [
            load_padded(simd, a, start),
            load_padded(simd, b, start),
            load_padded(simd, c, start),
            last,
        ]
    }

    /// Accepts a set that keeps the rules of geometry, or blames the first body that does not.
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
            self.kind.check(self.row(index)).map_err(Error::body(culprit))
        })
    }

    pub(crate) fn check_lengths(&self) -> Result<(), Error> {
        let names = match self.kind {
            Kind::Circles => ["xs", "ys", "radii", "radii"],
            Kind::Boxes => ["min_x", "min_y", "max_x", "max_y"],
        };
        let expected = self.len();
        for (column, values) in names.into_iter().zip(self.columns) {
            if values.len() != expected {
                return Err(Error::LengthMismatch { column, found: values.len(), expected });
            }
        }
        if expected > MAX_BODIES { Err(Error::TooManyBodies { limit: MAX_BODIES }) } else { Ok(()) }
    }

    #[inline(always)]
    fn all_valid<S: Simd>(&self, simd: S, range: Range<usize>) -> bool {
        const LIMIT: f32 = MAX_COORDINATE;
        let mut valid = fearless_simd::mask32x16::splat(simd, true);
        for start in range.step_by(LANES) {
            let [a, b, c, d] = self.block(simd, start);
            let rest = match self.kind {
                Kind::Circles => c.simd_ge(0.0),
                Kind::Boxes => a.simd_le(c) & b.simd_le(d) & d.simd_le(LIMIT),
            };
            valid &= a.abs().simd_le(LIMIT) & b.abs().simd_le(LIMIT) & c.simd_le(LIMIT) & rest;
        }
        valid.all_true()
    }
}

impl Kind {
    fn check(self, [a, b, c, d]: [f32; 4]) -> Result<(), Fault> {
        match self {
            Self::Circles => Vec2::new(a, b).check().and(check_length("radius", c)),
            Self::Boxes => Aabb::new([a, b], [c, d]).check(),
        }
    }

    /// The edges of a block of bodies: min x, min y, max x and max y.
    ///
    /// A circle's edges move outward by at least the step between floats, so that rounding
    /// loses no pair. A point's do not, so that a pile of points has no candidates.
    #[inline(always)]
    pub(crate) fn edges<S: Simd>(self, block: [f32x16<S>; 4]) -> [f32x16<S>; 4] {
        let [x, y, radius, _] = block;
        match self {
            Self::Circles => {
                let (left, top, right, bottom) = (x - radius, y - radius, x + radius, y + radius);
                let (has_size, zero) = (radius.simd_gt(0.0), f32x16::splat(x.simd, 0.0));
                let [left_step, top_step, right_step, bottom_step] = [
                    has_size.select(step(left), zero),
                    has_size.select(step(top), zero),
                    has_size.select(step(right), zero),
                    has_size.select(step(bottom), zero),
                ];
                [left - left_step, top - top_step, right + right_step, bottom + bottom_step]
            }
            Self::Boxes => block,
        }
    }

    /// One body's edges, to within rounding.
    #[inline]
    pub(crate) fn rough_bounds(self, [a, b, c, d]: [f32; 4]) -> Aabb {
        match self {
            Self::Circles => Aabb::new([a - c, b - c], [a + c, b + c]),
            Self::Boxes => Aabb::new([a, b], [c, d]),
        }
    }
}

#[inline(always)]
fn step<S: Simd>(edge: f32x16<S>) -> f32x16<S> {
    edge.abs() * f32::EPSILON + f32::MIN_POSITIVE
}

impl<'a> Sets<'a> {
    pub fn within(first: Bodies<'a>) -> Self {
        Self { first, second: None }
    }

    pub fn between(first: Bodies<'a>, second: Bodies<'a>) -> Self {
        Self { first, second: Some(second) }
    }

    pub fn iter(self) -> impl Iterator<Item = Bodies<'a>> {
        std::iter::once(self.first).chain(self.second)
    }

    pub fn body_count(self) -> usize {
        self.iter().map(|set| set.len()).sum()
    }

    pub fn check(self, isa: Isa) -> Result<(), Error> {
        zone!("check");
        self.first.check(isa, Culprit::Index)?;
        self.second.map_or(Ok(()), |second| second.check(isa, Culprit::SecondSetIndex))
    }
}
