//! What the last update found.

use super::World;
use crate::ccd::{BodyImpact, TileEvent};
use crate::contacts::{BodyContact, Event};
use crate::error::Error;
use crate::ids::BodyHandle;

impl World {
    /// Every overlap at the last update, once each unless a body asks for
    /// [face contacts](crate::Body::face_contacts), with the lesser handle as `a`. Bodies that were
    /// inserted as fixed have the greater handles. Later changes to the bodies do not show here.
    ///
    /// Their order may differ between strategies and releases.
    #[inline]
    pub fn contacts(&self) -> impl ExactSizeIterator<Item = BodyContact> + Clone {
        self.contacts.iter(&self.store)
    }

    /// The same contacts, in place of what `contacts` held, so that the world can be changed while
    /// they are read. A long list is written by all threads.
    pub fn contacts_into(&self, contacts: &mut Vec<BodyContact>) {
        self.contacts.copy_into(&self.store, contacts);
    }

    /// One body's contacts at the last update, with that body as `a`, in order of `b`.
    /// The first call after an update indexes the contacts, so later ones scan nothing.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn contacts_of(
        &self,
        body: BodyHandle,
    ) -> Result<impl Iterator<Item = BodyContact> + Clone, Error> {
        self.store.find(body)?;
        Ok(self.contacts.of(self.detector.isa(), &self.store, body))
    }

    /// The contacts that began or ended at the last update, in order of their handles.
    ///
    /// Every `Began` gets its `Ended`. A fast body that passed right through another gives
    /// both in one update.
    pub fn events(&self) -> &[Event] {
        &self.events.latest
    }

    /// The kinds of passable tile that bodies [which ask](crate::Body::tile_events) entered and
    /// left between the last two updates, in order of body and then along its path.
    ///
    /// Every `Entered` gets its `Left`. A body that went right through gives both in one update.
    pub fn tile_events(&self) -> &[TileEvent] {
        &self.tile_events.latest
    }

    /// What the [fast](crate::Body::fast) bodies met between the last two updates, in order of
    /// body and then of time.
    ///
    /// A body is taken to have moved in a straight line, with its final shape and rotation, unless
    /// it asks to be swept [along its moves](crate::Body::swept_along_moves) or
    /// [with rotation](crate::Body::swept_with_rotation). The list has each body along its path,
    /// and the first solid and first passable tile of each layer, up to where it
    /// [stops](crate::Body::stops_at_solids), if it does. Two fast bodies that meet have an impact
    /// each. Bodies that did not move relative to each other have none.
    pub fn impacts(&self) -> &[BodyImpact] {
        &self.impacts
    }
}
