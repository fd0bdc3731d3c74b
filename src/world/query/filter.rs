//! Query filters: which bodies and tiles a query considers.

use std::fmt;

use super::Target;
use crate::ids::{BodyHandle, TileRef};
use crate::world::body::Flags;
use crate::world::layers::Layers;
use crate::world::view::BodyRef;

/// What a query sees. By default, every enabled body and every tile that is on some layer.
#[derive(Clone, Copy)]
#[must_use]
pub struct QueryFilter<'a> {
    pub(super) rules: Rules<'a>,
    pub(super) predicate: Option<&'a dyn Fn(Target) -> bool>,
}

/// The part of a filter that is `Sync`, so that a batch can share it among threads.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    mask: Layers,
    ignored: Option<BodyHandle>,
    solid_only: bool,
    batch_predicate: Option<&'a BatchPredicate<'a>>,
    /// The position in its batch of the query that is being answered.
    query: usize,
}

type BatchPredicate<'a> = dyn Fn(usize, Target) -> bool + Sync + 'a;

impl Rules<'_> {
    /// Whether [`Self::skip`] can return true for any body.
    #[inline]
    pub fn skip_some_bodies(&self) -> bool {
        self.ignored.is_some() || self.solid_only
    }

    /// Whether every query skips a body that is in the mask, whatever the predicates say.
    #[inline]
    pub fn skip(&self, body: BodyRef) -> bool {
        self.ignored.is_some_and(|ignored| ignored == body.handle())
            || self.solid_only && body.set.flags[body.row].any(Flags::SENSOR)
    }
}

impl<'a> QueryFilter<'a> {
    /// A filter that lets everything through.
    pub const fn new() -> Self {
        Self {
            rules: Rules {
                mask: Layers::ALL,
                ignored: None,
                solid_only: false,
                batch_predicate: None,
                query: 0,
            },
            predicate: None,
        }
    }

    /// Sees only what is on one of these layers. The bodies' own masks play no part.
    pub fn mask(mut self, mask: impl Into<Layers>) -> Self {
        self.rules.mask = mask.into();
        self
    }

    /// Skips one body, such as the one that is asking, in place of any named before.
    pub fn ignore(mut self, body: BodyHandle) -> Self {
        self.rules.ignored = Some(body);
        self
    }

    /// Skips sensors and passable tiles.
    pub fn solid_only(mut self) -> Self {
        self.rules.solid_only = true;
        self
    }

    /// Skips whatever the predicate refuses. It runs on the calling thread, in no stated order, and
    /// may be asked about targets that the query then misses. A batch with such a predicate runs
    /// entirely on the calling thread.
    pub fn predicate(self, predicate: &'a dyn Fn(Target) -> bool) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    /// As [`predicate`](Self::predicate), but it may run on any thread, so a batch stays parallel.
    /// It is also given the query's position in its batch, which is zero for a single query.
    /// A filter with both kinds of predicate skips what either refuses.
    pub fn batch_predicate(
        mut self,
        predicate: &'a (dyn Fn(usize, Target) -> bool + Sync),
    ) -> Self {
        self.rules.batch_predicate = Some(predicate);
        self
    }

    /// The filter for the query at a position in a batch.
    #[inline]
    pub(super) fn for_query(&self, query: usize) -> Self {
        Self { rules: Rules { query, ..self.rules }, ..*self }
    }

    #[inline]
    pub(super) fn has_predicate(&self) -> bool {
        self.predicate.is_some() || self.rules.batch_predicate.is_some()
    }

    #[inline(always)]
    fn predicates_accept(&self, target: impl Fn() -> Target) -> bool {
        self.predicate.is_none_or(|accepts| accepts(target()))
            && self.rules.batch_predicate.is_none_or(|accepts| accepts(self.rules.query, target()))
    }

    /// The layers that it sees.
    #[inline]
    pub(crate) fn layers(&self) -> Layers {
        self.rules.mask
    }

    /// Whether the filter accepts a body. The caller has already checked the layer mask.
    #[inline(always)]
    pub(crate) fn accepts_body(&self, body: BodyRef) -> bool {
        !self.rules.skip(body) && self.predicates_accept(|| Target::Body(body.handle()))
    }

    /// Whether the filter accepts a tile. The caller has already checked the layer mask.
    #[inline]
    pub(crate) fn accepts_tile(&self, tile: TileRef) -> bool {
        !(self.rules.solid_only && tile.passable) && self.predicates_accept(|| Target::Tile(tile))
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
            .field("mask", &self.rules.mask)
            .field("ignore", &self.rules.ignored)
            .field("solid_only", &self.rules.solid_only)
            .field("predicate", &self.predicate.map(|_| ..))
            .field("batch_predicate", &self.rules.batch_predicate.map(|_| ..))
            .finish()
    }
}
