//! A checksum of a world's state that is the same on every platform.

use std::hash::Hasher;

use super::World;
use crate::hash::Digest;

impl World {
    /// A checksum of the bodies, their handles, the running contacts and the tiles, to spot two
    /// copies of a simulation drifting apart.
    ///
    /// It is the same on every platform and for every strategy, SIMD level and thread count, but
    /// may change between releases. It is not cryptographic.
    pub fn state_hash(&self) -> u64 {
        let mut hasher = Digest::default();
        self.store.hash_into(&mut hasher);
        self.events.hash_into(&mut hasher);
        self.tile_events.hash_into(&mut hasher);
        self.carriers.hash_into(&self.store, &mut hasher);
        self.tiles.hash_into(&mut hasher);
        hasher.finish()
    }
}
