//! Query filters: which bodies and tiles a query considers.

use std::fmt;

use super::results::Target;
use crate::bodies::{BodyRef, Flags};
use crate::broad::layers::Layers;
use crate::error::Error;
use crate::fault::Fault;
use crate::ids::{BodyHandle, TileRef};

const MAX_IGNORED: usize = 32;
const MAX_PREDICATES: usize = 4;

type Predicate<'a> = &'a dyn Fn(Target) -> bool;
type BatchPredicate<'a> = &'a (dyn Fn(usize, Target) -> bool + Sync);

/// What a query sees. By default, every enabled body and every tile that is on some layer.
#[derive(Clone, Copy)]
#[must_use]
pub struct QueryFilter<'a> {
    mask: Layers,
    solid_only: bool,
    ignored: InlineList<BodyHandle, MAX_IGNORED>,
    predicates: InlineList<Predicate<'a>, MAX_PREDICATES>,
    batch_predicates: InlineList<BatchPredicate<'a>, MAX_PREDICATES>,
}

impl<'a> QueryFilter<'a> {
    /// A filter that lets everything through.
    #[inline]
    pub const fn new() -> Self {
        Self {
            mask: Layers::ALL,
            solid_only: false,
            ignored: InlineList::EMPTY,
            predicates: InlineList::EMPTY,
            batch_predicates: InlineList::EMPTY,
        }
    }

    /// Sets the layers that it sees, in place of those set before. The bodies' own masks play no
    /// part.
    #[inline]
    pub fn mask(mut self, mask: impl Into<Layers>) -> Self {
        self.mask = mask.into();
        self
    }

    /// Skips a body, such as the one that is asking, besides those named before. A query refuses a
    /// filter that names more than 32; skip so many with a [`predicate`](Self::predicate).
    #[inline]
    pub fn ignore(mut self, body: BodyHandle) -> Self {
        self.ignored.push(body);
        self
    }

    /// Skips sensors and passable tiles.
    #[inline]
    pub fn solid_only(mut self) -> Self {
        self.solid_only = true;
        self
    }

    /// Skips whatever the predicate refuses, besides what those given before do. A query refuses a
    /// filter with more than four.
    ///
    /// It runs on the calling thread, in no stated order, and may be asked about targets that the
    /// query then misses. A batch with such a predicate runs entirely on the calling thread.
    #[inline]
    pub fn predicate(mut self, predicate: &'a dyn Fn(Target) -> bool) -> Self {
        self.predicates.push(predicate);
        self
    }

    /// As [`predicate`](Self::predicate), but it may run on any thread, so a batch stays parallel.
    /// It is also given the query's position in its batch, which is zero for a single query.
    /// A filter with both kinds of predicate skips what either refuses.
    #[inline]
    pub fn batch_predicate(
        mut self,
        predicate: &'a (dyn Fn(usize, Target) -> bool + Sync),
    ) -> Self {
        self.batch_predicates.push(predicate);
        self
    }

    /// The form that searches use, unless one of the lists has overflowed.
    #[inline]
    pub(crate) fn checked(&self) -> Result<Filter<'_>, Error> {
        let rules = Rules {
            mask: self.mask,
            solid_only: self.solid_only,
            ignored: self.ignored.items("ignored bodies")?,
            batch_predicates: self.batch_predicates.items("batch predicates")?,
            query: 0,
        };
        Ok(Filter { rules, predicates: self.predicates.items("predicates")? })
    }
}

impl Default for QueryFilter<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for QueryFilter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueryFilter")
            .field("mask", &self.mask)
            .field("ignore", &self.ignored.items("ignored bodies"))
            .field("solid_only", &self.solid_only)
            .field("predicates", &self.predicates.len)
            .field("batch_predicates", &self.batch_predicates.len)
            .finish()
    }
}

/// A short list that is `Copy`, as a filter must be. It counts the items that did not fit.
#[derive(Clone, Copy)]
struct InlineList<T, const N: usize> {
    /// `None` while the list is empty, so that making a filter writes none of these bytes.
    items: Option<[T; N]>,
    len: usize,
}

impl<T: Copy, const N: usize> InlineList<T, N> {
    const EMPTY: Self = Self { items: None, len: 0 };

    #[inline]
    fn push(&mut self, item: T) {
        if let Some(place) = self.items.get_or_insert([item; N]).get_mut(self.len) {
            *place = item;
        }
        self.len += 1;
    }

    #[inline]
    fn items(&self, name: &'static str) -> Result<&[T], Error> {
        let items = self.items.as_ref().map_or(&[][..], |items| items).get(..self.len);
        items.ok_or_else(|| Error::argument("filter")(Fault::TooMany(name, N)))
    }
}

/// A checked [`QueryFilter`]. It borrows the lists, and so is cheap to copy.
#[derive(Clone, Copy)]
pub(crate) struct Filter<'a> {
    pub(super) rules: Rules<'a>,
    pub(super) predicates: &'a [Predicate<'a>],
}

/// The part of a filter that is `Sync`, so that a batch can share it among threads.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    mask: Layers,
    solid_only: bool,
    ignored: &'a [BodyHandle],
    batch_predicates: &'a [BatchPredicate<'a>],
    /// The position in its batch of the query that is being answered.
    query: usize,
}

impl Rules<'_> {
    /// Whether [`Self::skip`] can return true for any body.
    #[inline]
    pub fn skip_some_bodies(&self) -> bool {
        !self.ignored.is_empty() || self.solid_only
    }

    /// Whether every query skips a body that is in the mask, whatever the predicates say.
    #[inline]
    pub fn skip(&self, body: BodyRef) -> bool {
        self.ignored.iter().any(|&ignored| ignored == body.handle())
            || self.solid_only && body.set.flags[body.row].any(Flags::SENSOR)
    }
}

impl<'a> Filter<'a> {
    pub const ALL: Self = Self {
        rules: Rules {
            mask: Layers::ALL,
            solid_only: false,
            ignored: &[],
            batch_predicates: &[],
            query: 0,
        },
        predicates: &[],
    };

    /// The filter for the other bodies and the tiles in a body's mask.
    #[inline]
    pub fn seen_by(body: BodyRef<'a>) -> Self {
        let ignored = std::slice::from_ref(&body.set.handles[body.row]);
        Self { rules: Rules { mask: body.mask(), ignored, ..Self::ALL.rules }, ..Self::ALL }
    }

    /// The filter for what all these predicates accept.
    #[inline]
    pub fn accepting(predicates: &'a [Predicate<'a>]) -> Self {
        Self { predicates, ..Self::ALL }
    }

    /// Narrows it to what is also on one of these layers.
    #[inline]
    pub fn within(self, mask: Layers) -> Self {
        Self { rules: Rules { mask: self.rules.mask & mask, ..self.rules }, ..self }
    }

    #[inline]
    pub fn solid_only(self) -> Self {
        Self { rules: Rules { solid_only: true, ..self.rules }, ..self }
    }

    /// The filter for the query at a position in a batch.
    #[inline]
    pub(super) fn for_query(&self, query: usize) -> Self {
        Self { rules: Rules { query, ..self.rules }, ..*self }
    }

    #[inline]
    pub(super) fn is_solid_only(&self) -> bool {
        self.rules.solid_only
    }

    #[inline]
    pub(super) fn has_predicate(&self) -> bool {
        !(self.predicates.is_empty() && self.rules.batch_predicates.is_empty())
    }

    #[inline(always)]
    fn predicates_accept(&self, target: impl Fn() -> Target) -> bool {
        self.predicates.iter().all(|accepts| accepts(target()))
            && self.rules.batch_predicates.iter().all(|accepts| accepts(self.rules.query, target()))
    }

    /// The layers that it sees.
    #[inline]
    pub fn layers(&self) -> Layers {
        self.rules.mask
    }

    /// Whether the filter accepts a body. The caller has already checked the layer mask.
    #[inline(always)]
    pub fn accepts_body(&self, body: BodyRef) -> bool {
        !self.rules.skip(body) && self.predicates_accept(|| Target::Body(body.handle()))
    }

    /// Whether the filter accepts a tile. The caller has already checked the layer mask.
    #[inline]
    pub fn accepts_tile(&self, tile: TileRef) -> bool {
        !(self.rules.solid_only && tile.passable) && self.predicates_accept(|| Target::Tile(tile))
    }
}
