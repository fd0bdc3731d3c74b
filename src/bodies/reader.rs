//! Fast random access to body columns, for tight loops over pairs.

use super::body::Flags;
use super::slots::{BodyId, FIXED, HandleSlot};
use super::store::BodyStore;
use super::view::BodyRef;
use crate::geometry::Vec2;
use crate::ids::BodyHandle;
use crate::simd::prefetch;

/// The columns of the unfixed bodies as plain slices, which stay in registers. The id of a fixed
/// body lies beyond every slice, so one bounds check also sends it to the store's paged columns.
#[derive(Clone, Copy)]
pub(crate) struct BodyReader<'a> {
    pub store: &'a BodyStore,
    handles: &'a [BodyHandle],
    user_data: &'a [u64],
    xs: &'a [f32],
    ys: &'a [f32],
    radii: &'a [f32],
    flags: &'a [Flags],
    slots: &'a [HandleSlot],
}

impl BodyStore {
    #[inline(always)]
    pub fn reader(&self) -> BodyReader<'_> {
        let (set, len) = (&self.moving, self.moving.handles.len());
        BodyReader {
            store: self,
            handles: &set.handles.flat()[..len],
            user_data: &set.user_data.flat()[..len],
            xs: &set.xs.flat()[..len],
            ys: &set.ys.flat()[..len],
            radii: &set.radii.flat()[..len],
            flags: &set.flags.flat()[..len],
            slots: self.slots(0).slots.flat(),
        }
    }
}

impl BodyReader<'_> {
    #[inline(always)]
    pub fn handle(&self, id: BodyId) -> BodyHandle {
        self.handles.get(id as usize).copied().unwrap_or_else(|| self.store.handle(id))
    }

    #[inline(always)]
    pub fn user_data(&self, id: BodyId) -> u64 {
        self.user_data.get(id as usize).copied().unwrap_or_else(|| self.store.get(id).user_data())
    }

    #[inline(always)]
    pub fn has_flag(&self, id: BodyId, flag: Flags) -> bool {
        self.flags
            .get(id as usize)
            .map_or_else(|| self.store.has_flag(id, flag), |own| own.any(flag))
    }

    /// A body's position, and its radius if it is a circle or else zero.
    #[inline(always)]
    pub fn circle(&self, id: BodyId) -> (Vec2, f32) {
        let row = id as usize;
        if row < self.xs.len() {
            return (Vec2::new(self.xs[row], self.ys[row]), self.radii[row]);
        }
        let body @ BodyRef { set, row } = self.store.get(id);
        (body.position(), set.radii[row])
    }

    /// As [`BodyStore::user_data`].
    #[inline(always)]
    pub fn user_data_of(&self, handle: BodyHandle) -> u64 {
        let slot = self.slots.get(handle.slot as usize);
        let slot = slot.filter(|slot| slot.generation == handle.generation);
        let found = slot.and_then(|slot| self.user_data.get(slot.body as usize));
        found.copied().unwrap_or_else(|| self.store.user_data(handle))
    }

    #[inline(always)]
    pub fn prefetch_handles(&self, [a, b]: [BodyId; 2]) {
        if (a | b) & FIXED == 0 {
            prefetch(self.handles, a as usize);
            prefetch(self.handles, b as usize);
        } else {
            let (a, b) = (self.store.get(a), self.store.get(b));
            a.set.handles.prefetch(a.row);
            b.set.handles.prefetch(b.row);
        }
    }

    /// [`Self::user_data_of`] makes two dependent loads. This prefetches the first, the slot.
    #[inline(always)]
    pub fn prefetch_slot(&self, handle: BodyHandle) {
        prefetch(self.slots, self.slots.len().min(handle.slot as usize));
    }

    /// Prefetches the second load of [`Self::user_data_of`], the user data itself.
    #[inline(always)]
    pub fn prefetch_user_data_of(&self, handle: BodyHandle) {
        if let Some(slot) = self.slots.get(handle.slot as usize) {
            prefetch(self.user_data, self.user_data.len().min(slot.body as usize));
        }
    }
}
