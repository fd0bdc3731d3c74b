//! A batch of shape pairs, and the running of each kernel on its share of them.

use super::groups::{Family, Groups, ShapeClass};
use super::outcomes::{CAPACITY, Outcomes};
use super::posed::Posed;
use super::{boxes, circles, hulls};
use crate::geometry::{Pose, Shape};
use crate::profile::zone;
use crate::simd::Isa;

/// Two bodies in the order in which they are tested.
pub(crate) struct ShapePair<'a> {
    pub ids: [u32; 2],
    pub posed: Posed<'a>,
    pub classes: [ShapeClass; 2],
}

/// Holds the shapes of bodies, by their ids.
pub(crate) trait Colliders: Sync {
    /// Prefetches the cache lines that [`get`](Self::get) reads.
    fn prefetch(&self, pair: [u32; 2]);

    /// Looks up a pair's shapes and poses. It may swap the two bodies.
    fn get(&self, pair: [u32; 2]) -> ShapePair<'_>;
}

/// Up to [`CAPACITY`] pairs. It borrows shapes, so it lives on the stack rather than among the
/// reused buffers.
pub(super) struct ShapeBatch<'a> {
    pairs: [Posed<'a>; CAPACITY],
    classes: [[ShapeClass; 2]; CAPACITY],
    len: usize,
}

impl<'a> ShapeBatch<'a> {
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

    /// Runs each family's kernel, and marks the pairs that none can decide as undecided.
    pub fn run(&self, isa: Isa, outcomes: &mut Outcomes) {
        let pairs = self.pairs();
        let groups = Groups::of(pairs, &self.classes);
        (outcomes.hit, outcomes.undecided) = Default::default();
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
        groups.slots(Family::Other).iter().for_each(|&slot| outcomes.undecided.insert(slot.into()));
    }
}
