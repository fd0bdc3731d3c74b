//! What a point search finds.

use std::time::Duration;

use super::cell::Shift;
use super::columns::{Detail, ResultItem};
use super::real::SimdScalar;
use crate::broad::Pair;
use crate::error::Error;
use crate::ids::BodyIndex;
use crate::scratch::try_reserve;
use crate::simd::SimdLevel;

/// Two points that are less than the cutoff apart.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[repr(C)]
pub struct PointPair<const D: usize, T = f32> {
    /// The lower index, or the query.
    pub a: BodyIndex,
    /// The higher index, or the point near the query.
    pub b: BodyIndex,
    /// From `a` to the image of `b`.
    pub offset: [T; D],
    /// The length of the offset.
    pub distance: T,
}

/// A point in another's list.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[repr(C)]
pub struct PointNeighbor<const D: usize, T = f32> {
    /// Which point it is.
    pub index: BodyIndex,
    /// From the list's own point to the image of this one.
    pub offset: [T; D],
    /// The length of the offset.
    pub distance: T,
}

/// Two spheres or circles that overlap. Moving `b` by `normal * depth` is the shortest move that parts
/// them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[repr(C)]
pub struct SphereContact<const D: usize, T = f32> {
    /// The lower index, or the query.
    pub a: BodyIndex,
    /// The higher index, or the sphere near the query.
    pub b: BodyIndex,
    /// A unit vector from `a` to the image of `b`; along x if their centers coincide.
    pub normal: [T; D],
    /// How far they overlap along the normal. It is above zero.
    pub depth: T,
}

/// A point, and a periodic image of another or of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[repr(C)]
pub struct ImagePair<const D: usize> {
    /// The lower index.
    pub a: BodyIndex,
    /// The higher index, or the same.
    pub b: BodyIndex,
    /// How many of each of the cell's vectors take `b`, as it was given, to its image.
    /// [`PeriodicCell::offset`](crate::PeriodicCell::offset) gives the offset from `a` to there.
    pub shift: Shift<D>,
}

impl<T: SimdScalar, const D: usize> ResultItem<T, D> for SphereContact<D, T> {
    const DETAIL: Detail = Detail::Depth;

    #[inline(always)]
    fn new(a: BodyIndex, b: BodyIndex, normal: [T; D], depth: T) -> Self {
        Self { a, b, normal, depth }
    }
}

impl<T: SimdScalar, const D: usize> ResultItem<T, D> for ImagePair<D> {
    const DETAIL: Detail = Detail::Shift;

    #[inline(always)]
    fn new(a: BodyIndex, b: BodyIndex, _: [T; D], _: T) -> Self {
        Self { a, b, shift: [0; D] }
    }

    #[inline(always)]
    fn set_shift(&mut self, shift: Shift<D>) {
        self.shift = shift;
    }
}

/// A few hundred pairs, as columns of one length.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PairBatch<'a, const D: usize, T = f32> {
    /// The lower index of each pair, or the query.
    pub a: &'a [u32],
    /// The higher index, or the point near the query.
    pub b: &'a [u32],
    /// For each axis, the offset from `a` to the image of `b`.
    pub offsets: [&'a [T]; D],
    /// The squared length of each offset.
    pub distances_squared: &'a [T],
}

/// A list of neighbors for each point, in compressed sparse row (CSR) form.
#[derive(Clone, Copy, Debug)]
pub struct NeighborLists<'a, Item> {
    pub(super) starts: &'a [usize],
    pub(super) items: &'a [Item],
}

impl<'a, Item> NeighborLists<'a, Item> {
    /// The neighbors of the point at this position; none if there is no such point.
    #[inline]
    pub fn of(&self, point: impl Into<usize>) -> &'a [Item] {
        match self.starts.get(point.into()..) {
            Some(&[start, end, ..]) => &self.items[start..end],
            _ => &[],
        }
    }

    /// Each point's neighbors, in the order of the points.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a [Item]> + use<'a, Item> {
        let items = self.items;
        self.starts.windows(2).map(move |ends| &items[ends[0]..ends[1]])
    }

    /// Where each point's list starts in [`items`](Self::items), and where the last one ends.
    pub fn starts(&self) -> &'a [usize] {
        self.starts
    }

    /// All the lists, one after another.
    pub fn items(&self) -> &'a [Item] {
        self.items
    }
}

/// The nearest points of each query, nearest first.
#[derive(Clone, Copy, Debug)]
pub struct Nearest<'a, const D: usize, T = f32> {
    pub(super) counts: &'a [u32],
    pub(super) items: &'a [PointNeighbor<D, T>],
    /// The number of slots in `items` for each query.
    pub(super) stride: usize,
}

impl<'a, const D: usize, T> Nearest<'a, D, T> {
    /// The nearest points of the query at this position; none if there is no such query.
    #[inline]
    pub fn of(&self, query: impl Into<usize>) -> &'a [PointNeighbor<D, T>] {
        let query = query.into();
        self.counts
            .get(query)
            .map_or(&[], |&count| &self.items[query * self.stride..][..count as usize])
    }

    /// Each query's nearest points, in the order of the queries.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a [PointNeighbor<D, T>]> + use<'a, D, T> {
        let all = Self { ..*self };
        (0..self.counts.len()).map(move |query| all.of(query))
    }

    /// How many neighbors each query has.
    pub fn counts(&self) -> &'a [u32] {
        self.counts
    }

    /// The places in [`items`](Self::items) from one query's first neighbor to the next query's.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// All lists, for a caller that needs one array. The places after a query's count hold stale values.
    pub fn items(&self) -> &'a [PointNeighbor<D, T>] {
        self.items
    }
}

/// Counts and times for the last points that a [`PointSearch`](crate::PointSearch) accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PointStats {
    /// The SIMD level that ran.
    pub simd: SimdLevel,
    /// The number of points, with the queries if they are another set.
    pub points: usize,
    /// The number of pairs in the last result, each counted once. After a search for the nearest,
    /// the number of neighbors in all lists.
    pub pairs: usize,
    /// Whether the points were sorted again. It is false only if a skin let the last sort stand.
    pub rebuilt: bool,
    /// The wall time for checking and sorting the points.
    pub index_time: Duration,
    /// The wall time for all results since then, the caller's closures included.
    pub search_time: Duration,
}

impl PointStats {
    pub(super) fn new(simd: SimdLevel) -> Self {
        let (index_time, search_time) = (Duration::ZERO, Duration::ZERO);
        Self { simd, points: 0, pairs: 0, rebuilt: false, index_time, search_time }
    }
}

impl<T: SimdScalar, const D: usize> ResultItem<T, D> for Pair {
    const DETAIL: Detail = Detail::None;

    #[inline(always)]
    fn new(a: BodyIndex, b: BodyIndex, _: [T; D], _: T) -> Self {
        Self { a, b }
    }
}

impl<T: SimdScalar, const D: usize> ResultItem<T, D> for PointPair<D, T> {
    const DETAIL: Detail = Detail::Distance;

    #[inline(always)]
    fn new(a: BodyIndex, b: BodyIndex, offset: [T; D], distance: T) -> Self {
        Self { a, b, offset, distance }
    }
}

impl<T: SimdScalar, const D: usize> ResultItem<T, D> for BodyIndex {
    const DETAIL: Detail = Detail::None;

    #[inline(always)]
    fn new(_: BodyIndex, index: BodyIndex, _: [T; D], _: T) -> Self {
        index
    }
}

impl<T: SimdScalar, const D: usize> ResultItem<T, D> for PointNeighbor<D, T> {
    const DETAIL: Detail = Detail::Distance;

    #[inline(always)]
    fn new(_: BodyIndex, index: BodyIndex, offset: [T; D], distance: T) -> Self {
        Self { index, offset, distance }
    }
}

/// The first `len` items of a result's buffer, holding stale values. It grows in steps, since the system
/// takes seconds to supply gigabytes of fresh memory, and the caller may interrupt meanwhile.
#[inline]
pub fn try_room<I: Clone>(items: &mut Vec<I>, len: usize, blank: I) -> Result<&mut [I], Error> {
    const STEP: usize = 1 << 16;
    try_reserve(items, len)?;
    while items.len() < len {
        Error::check_interrupt()?;
        items.resize(items.capacity().min(items.len() + STEP), blank.clone());
    }
    Ok(&mut items[..len])
}

/// Ensures spare room beyond `len` items, in a buffer that has just grown and may have none.
pub fn try_leave_room<I: Clone>(items: &mut Vec<I>, len: usize, blank: I) -> Result<(), Error> {
    try_room(items, len + len / 64 + 128, blank).map(drop)
}
