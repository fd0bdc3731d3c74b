//! Inserting, changing and removing bodies by handle.

use super::World;
use super::body::Body;
use super::set::BodySet;
use super::slots::MAX_WORLD_BODIES;
use super::view::{BodyMut, BodyRef};
use crate::error::{Culprit, Error};
use crate::geometry::{Rotation, Shape, Vec2};
use crate::ids::{BodyHandle, BodyIndex};

/// Bodies by handle. A stale handle gives [`Error::NoSuchBody`], and a value that breaks the
/// rules of geometry gives [`Error::InvalidBody`]. Neither changes anything.
impl World {
    /// The number of bodies, fixed and disabled ones included.
    pub fn len(&self) -> usize {
        self.store.moving.len() + self.store.fixed().len()
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the handle names a body in this world.
    pub fn contains(&self, handle: BodyHandle) -> bool {
        self.store.find(handle).is_ok()
    }

    /// The body with this handle.
    ///
    /// # Errors
    /// If the handle is stale.
    #[inline]
    pub fn body(&self, handle: BodyHandle) -> Result<BodyRef<'_>, Error> {
        self.store.find(handle)
    }

    /// The body with this handle, to change its properties.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn body_mut(&mut self, handle: BodyHandle) -> Result<BodyMut<'_>, Error> {
        let (set, row) = self.row_to_edit(handle)?;
        Ok(BodyMut { set, row })
    }

    /// Every body: those in the columns, in [their order](Self::handles), then the fixed ones.
    pub fn bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        let sets = self.store.sets().into_iter();
        sets.flat_map(|set| (0..set.len()).map(move |row| BodyRef { set, row }))
    }

    /// Adds a body.
    ///
    /// # Errors
    /// If the body breaks the rules of geometry, or the world is [full](Self::MAX_BODIES).
    pub fn insert(&mut self, body: Body) -> Result<BodyHandle, Error> {
        body.check().map_err(Error::body(Culprit::New))?;
        self.check_room(body.fixed, 1)?;
        Ok(self.store.set_mut(body.fixed).push(body))
    }

    /// Adds all the bodies and returns their handles, or adds none and names the first bad one
    /// by its position in the slice.
    ///
    /// # Errors
    /// If a body breaks the rules of geometry, or they do not all [fit](Self::MAX_BODIES).
    pub fn insert_many(&mut self, bodies: &[Body]) -> Result<Vec<BodyHandle>, Error> {
        let fixed = bodies.iter().filter(|body| body.fixed).count();
        self.check_room(true, fixed)?;
        self.check_room(false, bodies.len() - fixed)?;
        for (index, body) in (0..).zip(bodies) {
            body.check().map_err(Error::body(Culprit::Index(BodyIndex(index))))?;
        }
        Ok(bodies.iter().map(|body| self.store.set_mut(body.fixed).push(body.clone())).collect())
    }

    /// Takes a body out and returns it. Its running contacts end at the next update.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove(&mut self, handle: BodyHandle) -> Result<Body, Error> {
        let (set, row) = self.row_to_edit(handle)?;
        Ok(set.swap_remove(row))
    }

    /// Removes all the bodies, or none if a handle is stale. A handle may be listed twice.
    ///
    /// # Errors
    /// If a handle is stale.
    pub fn remove_many(&mut self, handles: &[BodyHandle]) -> Result<(), Error> {
        handles.iter().try_for_each(|&handle| self.store.find(handle).map(drop))?;
        for &handle in handles {
            // Only a repeat can fail now.
            let _ = self.remove(handle);
        }
        Ok(())
    }

    /// Removes the bodies for which `keep` is false. It sees each body once.
    pub fn retain(&mut self, mut keep: impl FnMut(BodyRef<'_>) -> bool) {
        for fixed in [false, true] {
            // Going backward, the row that fills a gap has been seen already.
            for row in (0..self.store.set(fixed).len()).rev() {
                if !keep(BodyRef { set: self.store.set(fixed), row }) {
                    self.contacts.settle(&self.store);
                    self.store.set_mut(fixed).swap_remove(row);
                }
            }
        }
    }

    /// Moves a body, whatever is in the way. The next update sweeps fast bodies over such moves.
    ///
    /// # Errors
    /// If the handle is stale, or the new value breaks the rules of geometry.
    #[inline]
    pub fn set_position(
        &mut self,
        handle: BodyHandle,
        position: impl Into<Vec2>,
    ) -> Result<(), Error> {
        let (row, position) = (self.store.find(handle)?.row, position.into());
        position.check().map_err(Error::body(Culprit::Handle(handle)))?;
        self.store.set_mut(handle.is_fixed()).set_position(row, position);
        Ok(())
    }

    /// Moves a body so that nothing is swept: its way since the last update now starts here.
    ///
    /// # Errors
    /// If the handle is stale, or the new value breaks the rules of geometry.
    pub fn teleport(&mut self, handle: BodyHandle, position: impl Into<Vec2>) -> Result<(), Error> {
        self.set_position(handle, position)?;
        let (set, row) = self.row_to_edit(handle)?;
        set.restart(row);
        Ok(())
    }

    /// Turns a body about its position.
    ///
    /// # Errors
    /// If the handle is stale, or the new value breaks the rules of geometry.
    pub fn set_rotation(&mut self, handle: BodyHandle, rotation: Rotation) -> Result<(), Error> {
        let row = self.store.find(handle)?.row;
        rotation.check().map_err(Error::body(Culprit::Handle(handle)))?;
        self.store.set_mut(handle.is_fixed()).set_rotation(row, rotation);
        Ok(())
    }

    /// Gives a body another shape.
    ///
    /// # Errors
    /// If the handle is stale, or the new value breaks the rules of geometry.
    pub fn set_shape(&mut self, handle: BodyHandle, shape: Shape) -> Result<(), Error> {
        self.store.find(handle)?;
        shape.check().map_err(Error::body(Culprit::Handle(handle)))?;
        let (set, row) = self.row_to_edit(handle)?;
        set.set_shape(row, shape);
        Ok(())
    }

    /// For a change to something that contacts read until they are settled.
    fn row_to_edit(&mut self, handle: BodyHandle) -> Result<(&mut BodySet, usize), Error> {
        let row = self.store.find(handle)?.row;
        self.contacts.settle(&self.store);
        Ok((self.store.set_mut(handle.is_fixed()), row))
    }

    fn check_room(&self, fixed: bool, count: usize) -> Result<(), Error> {
        if count > self.store.set(fixed).slots.room() {
            return Err(Error::TooManyBodies { limit: MAX_WORLD_BODIES });
        }
        Ok(())
    }
}
