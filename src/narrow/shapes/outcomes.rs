//! What the kernels have found for each pair of a batch.

use crate::geometry::basic_overlap::Penetration;
use crate::geometry::{Manifold, Vec2};

/// Enough pairs to fill most blocks of a mixed scene, and few enough for the first-level cache.
pub(super) const CAPACITY: usize = 512;

/// A pair's position in its batch.
pub(super) type BatchSlot = u16;

/// A bit set of the slots of a batch.
#[derive(Clone, Copy, Default)]
pub(super) struct SlotSet([u64; CAPACITY / 64]);

impl SlotSet {
    #[inline]
    pub fn insert(&mut self, slot: usize) {
        self.0[slot / 64] |= 1 << (slot % 64);
    }

    #[inline]
    pub fn contains(&self, slot: usize) -> bool {
        self.0[slot / 64] >> (slot % 64) & 1 == 1
    }

    /// In rising order.
    #[inline]
    pub fn iter(mut self) -> impl ExactSizeIterator<Item = usize> {
        let (count, mut word) = (self.0.iter().map(|word| word.count_ones()).sum(), 0);
        (0..count).map(move |_: u32| {
            while self.0[word] == 0 {
                word += 1;
            }
            let bit = self.0[word].trailing_zeros() as usize;
            self.0[word] &= self.0[word] - 1;
            word * 64 + bit
        })
    }
}

/// The result for each pair of a batch. One that is neither hit nor undecided does not overlap.
pub(super) struct Outcomes {
    /// Valid only for the slots in `hit`.
    contacts: Box<[Manifold; CAPACITY]>,
    pub hit: SlotSet,
    pub undecided: SlotSet,
}

impl Outcomes {
    #[inline]
    pub fn record(&mut self, slot: usize, contact: Manifold) {
        self.contacts[slot] = contact;
        self.hit.insert(slot);
    }

    #[inline]
    pub fn get(&self, slot: usize) -> Option<Manifold> {
        self.hit.contains(slot).then(|| self.contacts[slot])
    }

    #[inline]
    pub fn hits(&self) -> impl Iterator<Item = (usize, Manifold)> {
        self.hit.iter().map(|slot| (slot, self.contacts[slot]))
    }
}

impl Default for Outcomes {
    fn default() -> Self {
        let unused = Manifold::new(Penetration { normal: Vec2::X, depth: 0.0 }, [Vec2::ZERO; 2]);
        let contacts = Box::new([unused; CAPACITY]);
        Self { contacts, hit: SlotSet::default(), undecided: SlotSet::default() }
    }
}
