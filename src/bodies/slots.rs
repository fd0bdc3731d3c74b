//! A generational index (slot map) from handles to bodies.
//!
//! Bodies move within the columns as others are removed, so a handle names a slot that points to
//! the body's row. Removal increments the slot's generation, which makes old handles stale.

use std::hash::Hasher;

use crate::ids::BodyHandle;
use crate::paged::PagedVec;
use crate::scratch::clone_by_field;

/// Names a body until the next removal: its row, with [`FIXED`] set if it is fixed.
pub(crate) type BodyId = u32;

/// Set in the id of a fixed body, and in the slot of one that was inserted as fixed. Those slots
/// have a table of their own, so that clones can share it.
pub(crate) const FIXED: u32 = 1 << 31;

/// The most fixed bodies that a world can hold, and also the most unfixed ones.
pub(crate) const MAX_WORLD_BODIES: usize = 1 << 26;

pub(crate) const NO_BODY: BodyId = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) struct HandleSlot {
    pub generation: u32,
    pub body: BodyId,
}

#[derive(Debug)]
pub(crate) struct SlotMap {
    pub slots: PagedVec<HandleSlot>,
    pub free: PagedVec<u32>,
}
clone_by_field!(SlotMap { slots, free });

#[inline]
fn index_of(slot: u32) -> usize {
    (slot & !FIXED) as usize
}

impl SlotMap {
    pub fn new(shared: bool) -> Self {
        Self { slots: PagedVec::shared(shared), free: PagedVec::shared(shared) }
    }

    /// How many more handles there is room for.
    pub fn room(&self) -> usize {
        MAX_WORLD_BODIES - self.slots.len() + self.free.len()
    }

    /// A new handle, which names no body yet. `table` is [`FIXED`] or zero.
    #[inline]
    pub fn open(&mut self, table: u32) -> BodyHandle {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(HandleSlot { generation: 0, body: NO_BODY });
            self.slots.len() as u32 - 1
        });
        self.current(index | table)
    }

    /// Frees a handle's slot. A slot that has run out of generations is never used again.
    #[inline]
    pub fn close(&mut self, handle: BodyHandle) {
        let slot = &mut self.slots[index_of(handle.slot)];
        slot.body = NO_BODY;
        if let Some(next) = slot.generation.checked_add(1) {
            slot.generation = next;
            self.free.push(handle.slot & !FIXED);
        }
    }

    #[inline]
    pub fn body(&self, handle: BodyHandle) -> Option<BodyId> {
        let slot = self.slots.get(index_of(handle.slot))?;
        (slot.generation == handle.generation && slot.body != NO_BODY).then_some(slot.body)
    }

    #[inline]
    pub fn relocate(&mut self, handle: BodyHandle, body: BodyId) {
        self.slots[index_of(handle.slot)].body = body;
    }

    /// The handle of the body in an open slot.
    #[inline]
    pub fn current(&self, slot: u32) -> BodyHandle {
        BodyHandle { slot, generation: self.slots[index_of(slot)].generation }
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        hasher.write_u64(self.slots.len() as u64);
        for slot in self.slots.iter() {
            hasher.write_u64(u64::from(slot.generation) << 32 | u64::from(slot.body));
        }
        hasher.write_u64(self.free.len() as u64);
        self.free.iter().for_each(|&index| hasher.write_u32(index));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_retires_rather_than_repeat_a_generation() {
        let mut slots = SlotMap::new(false);
        let first = slots.open(0);
        slots.slots[0].generation = u32::MAX;
        let last = slots.current(first.slot);
        slots.relocate(last, 0);
        slots.close(last);
        assert_eq!(slots.body(last), None);
        assert_ne!(slots.open(0).slot, first.slot);
    }
}
