//! Generational handles, and the row that each one names.

use std::hash::Hasher;

use super::buffers::clone_by_field;
use crate::ids::BodyHandle;

/// Set in the slot of a fixed body's handle. Fixed bodies have a table of their own, so that
/// clones can share it.
pub(super) const FIXED: u32 = 1 << 31;

/// The most bodies that a world holds of each sort, fixed and not.
pub(crate) const MAX_WORLD_BODIES: usize = 1 << 26;

pub(super) const NO_ROW: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub generation: u32,
    pub row: u32,
}

#[derive(Debug, Default)]
pub(super) struct Slots {
    pub slots: Vec<Slot>,
    pub free: Vec<u32>,
}
clone_by_field!(Slots { slots, free });

impl BodyHandle {
    #[inline]
    pub(super) fn is_fixed(self) -> bool {
        self.slot & FIXED != 0
    }
}

#[inline]
fn index_of(slot: u32) -> usize {
    (slot & !FIXED) as usize
}

impl Slots {
    /// How many more handles there is room for.
    pub fn room(&self) -> usize {
        MAX_WORLD_BODIES - self.slots.len() + self.free.len()
    }

    #[inline]
    pub fn open(&mut self, row: usize, fixed: bool) -> BodyHandle {
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot { generation: 0, row: NO_ROW });
            self.slots.len() as u32 - 1
        });
        self.slots[index as usize].row = row as u32;
        self.current(if fixed { index | FIXED } else { index })
    }

    /// A slot that has run out of generations is never used again.
    #[inline]
    pub fn close(&mut self, handle: BodyHandle) {
        let slot = &mut self.slots[index_of(handle.slot)];
        slot.row = NO_ROW;
        if let Some(next) = slot.generation.checked_add(1) {
            slot.generation = next;
            self.free.push(handle.slot & !FIXED);
        }
    }

    #[inline]
    pub fn row(&self, handle: BodyHandle) -> Option<usize> {
        let slot = self.slots.get(index_of(handle.slot))?;
        (slot.generation == handle.generation && slot.row != NO_ROW).then_some(slot.row as usize)
    }

    #[inline]
    pub fn relocate(&mut self, handle: BodyHandle, row: usize) {
        self.slots[index_of(handle.slot)].row = row as u32;
    }

    /// The handle of the body in an open slot.
    #[inline]
    pub fn current(&self, slot: u32) -> BodyHandle {
        BodyHandle { slot, generation: self.slots[index_of(slot)].generation }
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        hasher.write_u64(self.slots.len() as u64);
        for slot in &self.slots {
            hasher.write_u64(u64::from(slot.generation) << 32 | u64::from(slot.row));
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
        let mut slots = Slots::default();
        let first = slots.open(0, false);
        slots.slots[0].generation = u32::MAX;
        let last = slots.current(first.slot);
        slots.close(last);
        assert_eq!(slots.row(last), None);
        assert_ne!(slots.open(0, false).slot, first.slot);
    }
}
