//! Choosing what a query sees.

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
    pub(super) rules: Rules,
    pub(super) predicate: Option<&'a dyn Fn(Target) -> bool>,
}

/// The part of a filter that may go to another thread.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rules {
    pub mask: Layers,
    ignored: Option<BodyHandle>,
    solid_only: bool,
}

impl<'a> QueryFilter<'a> {
    /// A filter that lets everything through.
    pub const fn new() -> Self {
        Self {
            rules: Rules { mask: Layers::ALL, ignored: None, solid_only: false },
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

    /// Skips whatever the predicate refuses. It runs on the calling thread, in no stated order,
    /// and may be asked about things that the query then misses.
    pub fn predicate(self, predicate: &'a dyn Fn(Target) -> bool) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    /// The layers that it sees.
    #[inline]
    pub(crate) fn layers(&self) -> Layers {
        self.rules.mask
    }

    /// For a body that is known to be in the mask.
    #[inline]
    pub(crate) fn accepts_body(&self, body: BodyRef) -> bool {
        self.rules.ignored.is_none_or(|ignored| ignored != body.handle())
            && !(self.rules.solid_only && body.set.flags[body.row].any(Flags::SENSOR))
            && self.predicate.is_none_or(|accepts| accepts(Target::Body(body.handle())))
    }

    /// For a tile whose layer is known to be in the mask.
    #[inline]
    pub(crate) fn accepts_tile(&self, tile: TileRef) -> bool {
        !(self.rules.solid_only && tile.passable)
            && self.predicate.is_none_or(|accepts| accepts(Target::Tile(tile)))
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
            .finish()
    }
}
