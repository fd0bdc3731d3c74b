//! Inserting, changing and removing bodies by handle.

use super::World;
use crate::bodies::{Body, BodyId, BodyMut, BodyRef, BodySet, FIXED, LastMove};
use crate::error::{Culprit, Error};
use crate::geometry::Pose;
use crate::geometry::{Rotation, Shape, Vec2};
use crate::ids::{BodyHandle, BodyIndex};

/// A bulk removal prefetches bodies this many handles ahead.
const FETCH_AHEAD: usize = 6;

/// Bodies by handle. A stale handle gives [`Error::NoSuchBody`], and a value that breaks the
/// rules of geometry gives [`Error::InvalidBody`]. Neither changes anything.
impl World {
    /// The number of bodies, fixed and disabled ones included.
    pub fn len(&self) -> usize {
        self.store.len()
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
        self.store.id_of(handle)?;
        let now = self.store.clock.advance();
        let (set, row) = self.row_to_edit(handle)?;
        Ok(BodyMut { set, row, now })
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
        self.store.check_room(body.fixed, 1, 1)?;
        Ok(self.store.insert(&body))
    }

    /// Adds all the bodies and returns their handles, or adds none and names the first bad one
    /// by its position in the slice.
    ///
    /// # Errors
    /// If a body breaks the rules of geometry, or they do not all [fit](Self::MAX_BODIES).
    pub fn insert_many(&mut self, bodies: &[Body]) -> Result<Vec<BodyHandle>, Error> {
        let fixed = bodies.iter().filter(|body| body.fixed).count();
        for (fixed, count) in [(true, fixed), (false, bodies.len() - fixed)] {
            self.store.check_room(fixed, count, count)?;
        }
        for (index, body) in (0..).zip(bodies) {
            body.check().map_err(Error::body(Culprit::Index(BodyIndex(index))))?;
        }
        Ok(bodies.iter().map(|body| self.store.insert(body)).collect())
    }

    /// Takes a body out and returns it. Its running contacts end at the next update.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove(&mut self, handle: BodyHandle) -> Result<Body, Error> {
        let body = self.store.find(handle)?;
        body.set.prefetch_row(body.row);
        let removed = body.set.body(body.row);
        self.remove_id(body.id());
        Ok(removed)
    }

    #[inline]
    fn remove_id(&mut self, id: BodyId) {
        self.contacts.preserve_for_removal(&self.store, id);
        // Only the event that ends a running overlap reads a removed body's user data.
        if self.events.running.may_have_any() || !self.tile_events.running.is_empty() {
            let body = self.store.get(id);
            let (handle, user_data) = (body.handle(), body.user_data());
            self.store.removed.note(handle, user_data);
        }
        self.store.remove(id);
    }

    /// Removes all the bodies, or none if a handle is stale. A handle may be listed twice.
    ///
    /// # Errors
    /// If a handle is stale.
    pub fn remove_many(&mut self, handles: &[BodyHandle]) -> Result<(), Error> {
        handles.iter().try_for_each(|&handle| self.store.find(handle).map(drop))?;
        for (at, &handle) in handles.iter().enumerate() {
            if let Some(Ok(coming)) =
                handles.get(at + FETCH_AHEAD).map(|&next| self.store.find(next))
            {
                coming.set.prefetch_row(coming.row);
                // This row will fill the gap.
                coming.set.prefetch_row(coming.set.len().saturating_sub(FETCH_AHEAD + 1));
            }
            // Every handle was checked above, so this fails only for one that is listed twice.
            if let Ok(id) = self.store.id_of(handle) {
                self.remove_id(id);
            }
        }
        Ok(())
    }

    /// Removes the bodies for which `keep` is false. It sees each body once.
    pub fn retain(&mut self, mut keep: impl FnMut(BodyRef<'_>) -> bool) {
        for fixed in [false, true] {
            // Going backward, the row that fills a gap has been seen already.
            for row in (0..self.store.set(fixed).len()).rev() {
                let body = BodyRef { set: self.store.set(fixed), row };
                if !keep(body) {
                    self.remove_id(body.id());
                }
            }
        }
    }

    /// Makes a body fixed or unfixed. It keeps its handle, and so its place in the order of
    /// handles. It leaves the [columns](Self::handles) as a removed body does, or joins them as a
    /// new one does, and its motion since the last update is not swept.
    ///
    /// # Errors
    /// If the handle is stale, or the world already holds the [maximum](Self::MAX_BODIES) of fixed
    /// or of unfixed bodies, whichever this one would join.
    pub fn set_fixed(&mut self, handle: BodyHandle, fixed: bool) -> Result<(), Error> {
        let body = self.store.find(handle)?;
        if body.is_fixed() != fixed {
            self.store.check_room(fixed, 1, 0)?;
            self.contacts.preserve_for_removal(&self.store, body.id());
            self.store.switch(body.id());
        }
        Ok(())
    }

    /// Frees the memory that the present bodies do not need, such as after most were removed. The
    /// last update's results are kept, so update first. The table of handles keeps twelve bytes a
    /// body at the world's peak body count, so that old handles stay stale.
    pub fn shrink_to_fit(&mut self) {
        // Cloning drops the scratch buffers and the spare capacity of every list.
        *self = self.clone();
        self.store.shrink_fixed();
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
        let (id, position) = (self.store.id_of(handle)?, position.into());
        position.check().map_err(Error::body(Culprit::Handle(handle)))?;
        if id & FIXED != 0 {
            self.contacts.preserve(&self.store, id);
        }
        self.store.set_position(id, position);
        Ok(())
    }

    /// Moves a body without sweeping it: its path for the next update starts here. It takes no
    /// rider along, and any ride of its own ends.
    ///
    /// # Errors
    /// If the handle is stale, or the new value breaks the rules of geometry.
    pub fn teleport(&mut self, handle: BodyHandle, position: impl Into<Vec2>) -> Result<(), Error> {
        self.set_position(handle, position)?;
        let now = self.store.clock;
        let (set, row) = self.row_to_edit(handle)?;
        set.restart(row, now);
        Ok(())
    }

    /// Puts a body where the mover has left it. Even if it has not moved, no solid that moved
    /// earlier can have run into it.
    pub(crate) fn finish_move(&mut self, handle: BodyHandle, position: Vec2) -> Result<(), Error> {
        let motion = position - self.store.find(handle)?.position();
        self.set_position(handle, position)?;
        let at = self.store.clock;
        let (set, row) = self.store.get_mut(self.store.id_of(handle)?);
        set.arrivals.record(row, LastMove { motion, at });
        Ok(())
    }

    /// Turns a body about its position.
    ///
    /// # Errors
    /// If the handle is stale, or the new value breaks the rules of geometry.
    pub fn set_rotation(&mut self, handle: BodyHandle, rotation: Rotation) -> Result<(), Error> {
        let id = self.store.id_of(handle)?;
        rotation.check().map_err(Error::body(Culprit::Handle(handle)))?;
        self.store.set_rotation(id, rotation);
        Ok(())
    }

    /// Moves and turns a body, as [`set_position`](Self::set_position) and
    /// [`set_rotation`](Self::set_rotation) do. A bare position is an unturned pose.
    ///
    /// # Errors
    /// If the handle is stale, or the new value breaks the rules of geometry.
    pub fn set_pose(&mut self, handle: BodyHandle, pose: impl Into<Pose>) -> Result<(), Error> {
        let (id, pose) = (self.store.id_of(handle)?, pose.into());
        pose.check().map_err(Error::body(Culprit::Handle(handle)))?;
        self.store.set_rotation(id, pose.rotation);
        self.set_position(handle, pose.position)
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

    /// A body's set and row, for editing. The last update's contacts read that row lazily, so its
    /// present values are preserved for them first.
    fn row_to_edit(&mut self, handle: BodyHandle) -> Result<(&mut BodySet, usize), Error> {
        let id = self.store.id_of(handle)?;
        self.contacts.preserve(&self.store, id);
        Ok(self.store.edit(id))
    }
}

// A unit test that updates a world would compile every kernel a second time, so the check that an
// update leaves fixed bodies shared is in `tests/world/memory.rs`.
#[cfg(test)]
mod tests {
    use crate::{Body, Shape, World};

    #[test]
    fn clones_share_fixed_bodies_until_one_changes_them() {
        let mut world = World::new();
        let wall = world.insert(Body::new(Shape::circle(1.0)).fixed()).unwrap();
        let ball = world.insert(Body::new(Shape::circle(1.0))).unwrap();
        let snapshot = world.clone();
        let shares = |world: &World| std::ptr::eq(world.store.fixed(), snapshot.store.fixed());

        world.set_position(ball, [1.0, 0.0]).unwrap();
        world.retain(|_| true);
        assert!(world.set_position(wall, [f32::NAN, 0.0]).is_err());
        assert!(shares(&world));
        world.set_position(wall, [5.0, 0.0]).unwrap();
        assert!(!shares(&world));
        world.clone_from(&snapshot);
        assert!(shares(&world));
    }
}
