//! The two sets of bodies, and finding a body in them.

use std::hash::Hasher;
use std::sync::{Arc, OnceLock};

use super::body::Flags;
use super::buffers::clone_by_field;
use super::set::BodySet;
use super::slots::FIXED;
use super::view::BodyRef;
use crate::error::Error;
use crate::hash::Digest;
use crate::ids::BodyHandle;

/// Names a body until the next removal: its row, with [`FIXED`] set if it is fixed.
pub(super) type BodyId = u32;

#[derive(Debug, Default)]
pub(super) struct Store {
    pub moving: BodySet,
    fixed: Arc<FixedBodies>,
}
clone_by_field!(Store { moving, fixed });

/// Shared between clones, index and all, until one of them changes it.
#[derive(Debug, Default)]
struct FixedBodies {
    set: BodySet,
    hash: OnceLock<u64>,
}

impl Clone for FixedBodies {
    fn clone(&self) -> Self {
        let set = BodySet { index: self.set.index.duplicate(), ..self.set.clone() };
        Self { set, hash: self.hash.clone() }
    }
}

impl Store {
    #[inline]
    pub fn fixed(&self) -> &BodySet {
        &self.fixed.set
    }

    #[inline]
    pub fn sets(&self) -> [&BodySet; 2] {
        [&self.moving, self.fixed()]
    }

    #[inline]
    pub fn set(&self, fixed: bool) -> &BodySet {
        if fixed { self.fixed() } else { &self.moving }
    }

    #[inline]
    pub fn set_mut(&mut self, fixed: bool) -> &mut BodySet {
        if !fixed {
            return &mut self.moving;
        }
        let own = Arc::make_mut(&mut self.fixed);
        own.hash.take();
        &mut own.set
    }

    #[inline]
    pub fn find(&self, handle: BodyHandle) -> Result<BodyRef<'_>, Error> {
        let set = self.set(handle.is_fixed());
        match set.slots.row(handle) {
            Some(row) => Ok(BodyRef { set, row }),
            None => Err(Error::NoSuchBody(handle)),
        }
    }

    #[inline]
    pub fn get(&self, id: BodyId) -> BodyRef<'_> {
        BodyRef { set: self.set(id & FIXED != 0), row: (id & !FIXED) as usize }
    }

    #[inline]
    pub fn handle(&self, id: BodyId) -> BodyHandle {
        self.get(id).handle()
    }

    #[inline]
    pub fn has_flag(&self, id: BodyId, flag: Flags) -> bool {
        let body = self.get(id);
        body.set.flags[body.row].any(flag)
    }

    /// The handle of the body in an open slot.
    #[inline]
    pub fn handle_in(&self, slot: u32) -> BodyHandle {
        self.set(slot & FIXED != 0).slots.current(slot)
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        self.moving.hash_into(hasher);
        hasher.write_u64(*self.fixed.hash.get_or_init(|| {
            let mut hasher = Digest::default();
            self.fixed().hash_into(&mut hasher);
            hasher.finish()
        }));
    }
}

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
        world.update().unwrap();
        world.separate(4).unwrap();
        world.retain(|_| true);
        assert!(world.set_position(wall, [f32::NAN, 0.0]).is_err());
        assert!(shares(&world));
        world.set_position(wall, [5.0, 0.0]).unwrap();
        assert!(!shares(&world));
        world.clone_from(&snapshot);
        assert!(shares(&world));
    }
}
