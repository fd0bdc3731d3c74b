//! A batch of pairs, and what the kernels find for them.

use super::groups::{Family, Groups, ShapeClass};
use super::{Colliders, Posed, boxes, circles, hulls};
use crate::geometry::basic_overlap::Penetration;
use crate::geometry::{Manifold, Pose, Shape, Vec2};
use crate::profile::zone;
use crate::simd::Isa;

/// Enough pairs to fill most blocks of a mixed scene, and few enough for the first-level cache.
pub(super) const CAPACITY: usize = 512;

/// A pair's position in its batch.
pub(super) type Slot = u16;

/// It borrows shapes, so it lives on the stack rather than among the reused buffers.
pub(super) struct Batch<'a> {
    pairs: [Posed<'a>; CAPACITY],
    classes: [[ShapeClass; 2]; CAPACITY],
    len: usize,
}

impl<'a> Batch<'a> {
    pub fn new() -> Self {
        static UNUSED: Shape = Shape::point();
        Self {
            pairs: [[(&UNUSED, Pose::IDENTITY); 2]; CAPACITY],
            classes: [Default::default(); CAPACITY],
            len: 0,
        }
    }

    /// Takes as many pairs as fit from the front of a list, and writes their `ids` as tested.
    #[inline]
    pub fn fill(
        &mut self,
        pairs: &[[u32; 2]],
        colliders: &'a impl Colliders,
        ids: &mut [[u32; 2]; CAPACITY],
    ) {
        /// Enough for as many cache misses as the processor can have under way.
        const FETCH_AHEAD: usize = 16;
        self.len = pairs.len().min(CAPACITY);
        for at in 0..self.len {
            if let Some(&coming) = pairs.get(at + FETCH_AHEAD) {
                colliders.prefetch(coming);
            }
            let pair = colliders.get(pairs[at]);
            (ids[at], self.pairs[at], self.classes[at]) = (pair.ids, pair.posed, pair.classes);
        }
    }

    #[inline]
    pub fn push(&mut self, pair: Posed<'a>) {
        self.pairs[self.len] = pair;
        self.classes[self.len] = pair.map(|(shape, pose)| ShapeClass::of(shape, pose.rotation));
        self.len += 1;
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline]
    pub fn pairs(&self) -> &[Posed<'a>] {
        &self.pairs[..self.len]
    }

    /// Runs each family's kernel, and leaves open the pairs that none can decide.
    pub fn run(&self, isa: Isa, outcomes: &mut Outcomes) {
        let pairs = self.pairs();
        let groups = Groups::of(pairs, &self.classes);
        (outcomes.hit, outcomes.open) = Default::default();
        {
            zone!("narrow circles");
            circles::run(isa, pairs, groups.slots(Family::Circles), outcomes);
        }
        {
            zone!("narrow boxes");
            boxes::run(isa, pairs, groups.slots(Family::Boxes), outcomes);
        }
        {
            zone!("narrow capsules");
            hulls::run(isa, pairs, groups.slots(Family::Capsules), outcomes);
        }
        {
            zone!("narrow polygons");
            hulls::run(isa, pairs, groups.slots(Family::Polygons), outcomes);
        }
        groups.slots(Family::Other).iter().for_each(|&slot| outcomes.open.insert(slot.into()));
    }
}

/// A set of slots.
#[derive(Clone, Copy, Default)]
pub(super) struct Slots([u64; CAPACITY / 64]);

impl Slots {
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

/// What is known of each pair of a batch. One that is neither hit nor open does not overlap.
pub(super) struct Outcomes {
    /// Stale but for the hits.
    contacts: Box<[Manifold; CAPACITY]>,
    hit: Slots,
    pub open: Slots,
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
        Self { contacts, hit: Slots::default(), open: Slots::default() }
    }
}
