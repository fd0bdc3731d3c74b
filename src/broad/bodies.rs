//! The caller's bodies, as a structure of arrays (SoA): a column for each field.

use std::ops::{Add, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use crate::geometry::Aabb;
use crate::simd::{LANES, lane_numbers, load, load_padded};

/// The most bodies in one set.
pub const MAX_BODIES: usize = 1 << 28;

/// A set of circles or of axis-aligned boxes, as slices that the caller owns.
#[derive(Clone, Copy, Debug)]
pub struct Bodies<'a> {
    pub(crate) kind: RowLayout,
    /// x, y, radius and the radius again; or min x, min y, max x and max y.
    pub(crate) columns: [&'a [f32]; 4],
    /// The same for a set in `f64`, whose `columns` are empty. No broad phase gets such a set: the
    /// detector gives it boxes in `f32` that stand in for the bodies.
    pub(crate) precise: Option<[&'a [f64]; 4]>,
    /// The number that stands for each body in the candidate pairs. If this is empty, a body's
    /// label is its index.
    pub(crate) labels: &'a [u32],
}

/// What the four numbers of a body mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum RowLayout {
    #[default]
    Circles,
    Boxes,
    /// Boxes by their centers and half sizes, which only a world makes. Such a row can hold a
    /// circle or a box without rounding.
    Centered,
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
        Self::new(RowLayout::Circles, [xs, ys, radii, radii])
    }

    /// Axis-aligned boxes, by their edges.
    pub fn boxes(min_x: &'a [f32], min_y: &'a [f32], max_x: &'a [f32], max_y: &'a [f32]) -> Self {
        Self::new(RowLayout::Boxes, [min_x, min_y, max_x, max_y])
    }

    /// Circles in `f64`. Their pairs are decided in `f64`, however far they are from the origin and
    /// from each other. Only a contact's normal and depth are rounded to `f32`.
    ///
    /// ```
    /// use hitgrid::{Bodies, Detector};
    ///
    /// let (xs, ys) = ([500_000.0; 2], [5_400_000.0, 5_400_000.375]);
    /// let mut detector = Detector::default();
    /// let contacts = detector.contacts(Bodies::circles_f64(&xs, &ys, &[0.25; 2]))?;
    /// assert_eq!(contacts[0].depth, 0.125);
    /// # Ok::<(), hitgrid::Error>(())
    /// ```
    pub fn circles_f64(xs: &'a [f64], ys: &'a [f64], radii: &'a [f64]) -> Self {
        Self::precise(RowLayout::Circles, [xs, ys, radii, radii])
    }

    /// Axis-aligned boxes in `f64`, whose pairs are decided as for
    /// [`circles_f64`](Self::circles_f64).
    pub fn boxes_f64(
        min_x: &'a [f64],
        min_y: &'a [f64],
        max_x: &'a [f64],
        max_y: &'a [f64],
    ) -> Self {
        Self::precise(RowLayout::Boxes, [min_x, min_y, max_x, max_y])
    }

    pub(crate) fn precise(kind: RowLayout, columns: [&'a [f64]; 4]) -> Self {
        Self { precise: Some(columns), ..Self::new(kind, [&[]; 4]) }
    }

    pub(crate) fn new(kind: RowLayout, columns: [&'a [f32]; 4]) -> Self {
        Self { kind, columns, precise: None, labels: &[] }
    }

    #[inline(always)]
    pub(crate) fn label(&self, index: usize) -> u32 {
        self.labels.get(index).copied().unwrap_or(index as u32)
    }

    /// The labels of a block. Lanes past the end hold junk.
    #[inline(always)]
    pub(crate) fn label_block<S: Simd>(&self, simd: S, start: usize) -> u32x16<S> {
        if self.labels.is_empty() {
            lane_numbers(simd, start)
        } else if start + LANES <= self.labels.len() {
            load(simd, self.labels, start)
        } else {
            u32x16::load_array(simd, std::array::from_fn(|lane| self.label(start + lane)))
        }
    }

    /// The number of bodies.
    #[inline]
    pub fn len(&self) -> usize {
        self.precise.map_or(self.columns[0].len(), |columns| columns[0].len())
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One body's value in each column, rounded to `f32`.
    #[inline]
    pub(crate) fn row(&self, index: usize) -> [f32; 4] {
        match self.precise {
            Some(columns) => row_of(columns, index).map(|value| value as f32),
            None => row_of(self.columns, index),
        }
    }

    /// One body's value in each column.
    #[inline(always)]
    pub(crate) fn precise_row(&self, index: usize) -> [f64; 4] {
        match self.precise {
            Some(columns) => row_of(columns, index),
            None => row_of(self.columns, index).map(f64::from),
        }
    }

    /// The lower and upper edges of a block of bodies along an axis, to within rounding.
    #[inline(always)]
    pub(crate) fn span_block<S: Simd>(&self, simd: S, start: usize, axis: usize) -> [f32x16<S>; 2] {
        let first = load_padded(simd, self.columns[axis], start);
        self.kind.span(first, load_padded(simd, self.columns[axis + 2], start))
    }

    /// A block of bodies, a vector for each field. A circle's spare field holds its label.
    #[inline(always)]
    pub(crate) fn block<S: Simd>(&self, simd: S, start: usize) -> [f32x16<S>; 4] {
        let [a, b, c, d] = self.columns;
        let last = match self.kind {
            RowLayout::Circles => self.label_block(simd, start).bitcast(),
            RowLayout::Boxes | RowLayout::Centered => load_padded(simd, d, start),
        };
        [
            load_padded(simd, a, start),
            load_padded(simd, b, start),
            load_padded(simd, c, start),
            last,
        ]
    }
}

#[inline(always)]
fn row_of<T: Copy>([a, b, c, d]: [&[T]; 4], index: usize) -> [T; 4] {
    [a[index], b[index], c[index], d[index]]
}

impl RowLayout {
    /// The lower and upper edge along an axis, to within rounding. `first` is from column `axis`,
    /// and `second` from column `axis + 2`.
    #[inline(always)]
    pub(crate) fn span<T: Copy + Add<Output = T> + Sub<Output = T>>(
        self,
        first: T,
        second: T,
    ) -> [T; 2] {
        match self {
            Self::Circles | Self::Centered => [first - second, first + second],
            Self::Boxes => [first, second],
        }
    }

    /// The center along an axis, from the same two values.
    #[inline(always)]
    pub(crate) fn center(self, first: f64, second: f64) -> f64 {
        match self {
            Self::Circles | Self::Centered => first,
            Self::Boxes => (first + second) / 2.0,
        }
    }

    /// The edges of a block of bodies: min x, min y, max x and max y.
    ///
    /// A circle's edges move outward by at least one unit in the last place, so that rounding loses
    /// no pair. A point's do not, so that coincident points have no candidates.
    #[inline(always)]
    pub(crate) fn edges<S: Simd>(self, block: [f32x16<S>; 4]) -> [f32x16<S>; 4] {
        let [x, y, radius, half_height] = block;
        match self {
            Self::Circles => {
                let (left, top, right, bottom) = (x - radius, y - radius, x + radius, y + radius);
                let (has_size, zero) = (radius.simd_gt(0.0), f32x16::splat(x.simd, 0.0));
                let relative_margin = has_size.select(f32x16::splat(x.simd, f32::EPSILON), zero);
                let least_margin = has_size.select(f32x16::splat(x.simd, f32::MIN_POSITIVE), zero);
                [
                    left - (left.abs() * relative_margin + least_margin),
                    top - (top.abs() * relative_margin + least_margin),
                    right + (right.abs() * relative_margin + least_margin),
                    bottom + (bottom.abs() * relative_margin + least_margin),
                ]
            }
            Self::Boxes => block,
            Self::Centered => [
                -sum_up(-x, radius),
                -sum_up(-y, half_height),
                sum_up(x, radius),
                sum_up(y, half_height),
            ],
        }
    }

    /// One body's edges, to within rounding.
    #[inline]
    pub(crate) fn rough_bounds(self, [a, b, c, d]: [f32; 4]) -> Aabb {
        match self {
            Self::Circles => Aabb::new([a - c, b - c], [a + c, b + c]),
            Self::Boxes => Aabb::new([a, b], [c, d]),
            Self::Centered => Aabb::new([a - c, b - d], [a + c, b + d]),
        }
    }

    /// Whether the shape takes all four fields of a row, so that its label is stored separately.
    #[inline(always)]
    pub(crate) fn fills_row(self) -> bool {
        self != Self::Circles
    }
}

/// An upper bound on `a + b`. It is raised only where rounding lowered the sum, so that boxes that
/// merely touch do not come to overlap.
#[inline(always)]
fn sum_up<S: Simd>(a: f32x16<S>, b: f32x16<S>) -> f32x16<S> {
    let sum = a + b;
    let rounded_down = (sum - a).simd_lt(b) | (sum - b).simd_lt(a);
    rounded_down.select(sum + sum.abs() * f32::EPSILON, sum)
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

    /// The set that a pair's `b` is in.
    pub fn last(self) -> Bodies<'a> {
        self.second.unwrap_or(self.first)
    }

    /// Whether any set is in `f64`.
    pub fn is_precise(self) -> bool {
        self.iter().any(|set| set.precise.is_some())
    }
}
