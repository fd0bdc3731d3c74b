//! The result types of queries.

use std::cmp::Ordering;
use std::fmt;
use std::iter::FusedIterator;
use std::ops::Deref;

use smallvec::SmallVec;

use crate::bodies::BodyRef;
use crate::geometry::{ShapeHit, Side, Vec2};
use crate::ids::{BodyHandle, TileRef};

/// Answers up to this long need no allocation.
pub(super) const INLINE_MATCHES: usize = 16;

/// A body or a tile. Bodies sort before tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Target {
    /// A body.
    Body(BodyHandle),
    /// A tile, with its layer, cell and kind.
    Tile(TileRef),
}

impl Target {
    /// The handle, if this is a body.
    #[inline]
    pub fn body(self) -> Option<BodyHandle> {
        if let Self::Body(handle) = self { Some(handle) } else { None }
    }

    /// The tile, if this is one.
    #[inline]
    pub fn tile(self) -> Option<TileRef> {
        if let Self::Tile(tile) = self { Some(tile) } else { None }
    }
}

/// Where a ray or a moving shape meets something in a world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// What was hit.
    pub target: Target,
    /// The user data of the body, or of the tile's kind.
    pub user_data: u64,
    /// The ray's `t`, or the fraction of the move.
    pub t: f32,
    /// Where they meet.
    pub point: Vec2,
    /// A unit vector out of what was hit. After a start inside, the direction of least penetration.
    pub normal: Vec2,
    /// The side that was hit: the one that faces most nearly along the normal.
    pub side: Side,
    /// Whether they overlapped from the start. Then `t` is zero.
    pub started_inside: bool,
    /// The position of the part that was hit in a body's compound, or else zero.
    pub part: usize,
}

impl Hit {
    #[inline]
    pub(crate) fn on_body(body: BodyRef, hit: ShapeHit) -> Self {
        Self::new(body.handle(), body.user_data(), hit)
    }

    #[inline(always)]
    pub(crate) fn new(body: BodyHandle, user_data: u64, hit: ShapeHit) -> Self {
        let ShapeHit { t, point, normal, started_inside, part } = hit;
        let (target, side) = (Target::Body(body), Side::facing(normal));
        Self { target, user_data, t, point, normal, side, started_inside, part }
    }

    /// As [`Self::order`], except that a start inside sorts before a start in contact. Both have a
    /// `t` of zero, so a first-hit cast could otherwise fail to report the overlap.
    #[inline]
    pub(super) fn cast_order(&self, other: &Self) -> Ordering {
        other.started_inside.cmp(&self.started_inside).then_with(|| self.order(other))
    }

    /// Earliest first, and then by target.
    #[inline]
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        let by_time = self.t.partial_cmp(&other.t).unwrap_or(Ordering::Equal);
        by_time.then_with(|| self.target.cmp(&other.target))
    }
}

/// A body near a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearBody {
    /// The body.
    pub body: BodyHandle,
    /// Its user data.
    pub user_data: u64,
    /// From the point to its surface: zero on or inside it.
    pub distance: f32,
    /// Its closest point. If the distance is zero, the point that was asked about.
    pub point: Vec2,
}

/// Two bodies near each other.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearBodies {
    /// The lesser handle.
    pub a: BodyHandle,
    /// The greater handle.
    pub b: BodyHandle,
    /// The user data of `a`.
    pub user_data_a: u64,
    /// The user data of `b`.
    pub user_data_b: u64,
    /// The gap between their surfaces: zero if they touch or overlap.
    pub distance: f32,
}

/// A query's answers, as a slice or an iterator. It does not borrow the world, so bodies can be
/// removed while walking it. Up to 16 answers need no allocation.
#[derive(Clone)]
pub struct Matches<T> {
    items: SmallVec<[T; INLINE_MATCHES]>,
    next: usize,
}

impl<T> Matches<T> {
    #[inline]
    pub(super) fn new(items: SmallVec<[T; INLINE_MATCHES]>) -> Self {
        Self { items, next: 0 }
    }

    /// Whether no answers are left.
    // Without this, a call would find the iterator's unstable method before the slice's.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.next == self.items.len()
    }
}

/// The answers that iteration has not yet taken.
impl<T> Deref for Matches<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.items[self.next..]
    }
}

impl<T: Copy> Iterator for Matches<T> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let item = *self.items.get(self.next)?;
        self.next += 1;
        Some(item)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.items.len() - self.next;
        (left, Some(left))
    }
}

impl<T: Copy> ExactSizeIterator for Matches<T> {}
impl<T: Copy> FusedIterator for Matches<T> {}

impl<'a, T> IntoIterator for &'a Matches<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<T: PartialEq> PartialEq for Matches<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: fmt::Debug> fmt::Debug for Matches<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
