//! How far each platform has carried its riders, so that a character's step does not do it again.

use std::hash::Hasher;

use super::World;
use super::buffers::clone_by_field;
use super::store::Store;
use crate::geometry::Precise;
use crate::ids::BodyHandle;

/// A running sum for each body that has moved as a platform, in order of slot. A removed body's
/// entry stays until its slot is used by another platform.
#[derive(Debug, Default)]
pub(super) struct CarriedTravel {
    sums: Vec<(BodyHandle, Precise)>,
}
clone_by_field!(CarriedTravel { sums });

impl CarriedTravel {
    fn find(&self, body: BodyHandle) -> Result<usize, usize> {
        self.sums.binary_search_by_key(&body.slot, |(platform, _)| platform.slot)
    }

    pub fn of_living(&self, store: &Store) -> impl Iterator<Item = (BodyHandle, Precise)> {
        self.sums.iter().copied().filter(|&(body, _)| store.find(body).is_ok())
    }

    pub fn hash_into(&self, store: &Store, hasher: &mut impl Hasher) {
        for (body, sum) in self.of_living(store) {
            for word in [body.to_bits(), sum.x.to_bits(), sum.y.to_bits()] {
                hasher.write_u64(word);
            }
        }
    }
}

impl World {
    /// Whether a body has ever moved as a platform, or been moved by one.
    pub(crate) fn is_platform(&self, body: BodyHandle) -> bool {
        self.carried.find(body).is_ok_and(|at| self.carried.sums[at].0 == body)
    }

    /// How far a body has moved while taking its riders along.
    pub(crate) fn carried_travel(&self, body: BodyHandle) -> Precise {
        let entry = self.carried.find(body).ok().map(|at| self.carried.sums[at]);
        entry.filter(|&(platform, _)| platform == body).map_or(Precise::ZERO, |(_, sum)| sum)
    }

    pub(crate) fn add_carried_travel(&mut self, body: BodyHandle, by: Precise) {
        let entry = (body, self.carried_travel(body) + by);
        match self.carried.find(body) {
            Ok(at) => self.carried.sums[at] = entry,
            Err(at) => self.carried.sums.insert(at, entry),
        }
    }
}
