//! Hashing and comparing the keys of contacts.

use std::hash::{Hash, Hasher};

/// Odd, with well-spread bits: the fractions of the golden ratio and of √3.
const MULTIPLIERS: [u64; 2] = [0x9e37_79b9_7f4a_7c15, 0xbb67_ae85_84ca_a73b];

/// A polynomial hash, which costs a pair of ids two multiplications. Unlike fxhash, it is the same
/// on every platform for keys made of integers.
struct Polynomial(u64);

impl Hasher for Polynomial {
    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = self.0.wrapping_mul(MULTIPLIERS[1]).wrapping_add(word);
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0.wrapping_mul(MULTIPLIERS[0])
    }
}

/// A hash whose high bits are good enough where a collision costs little.
#[inline]
pub(super) fn quick_hash(key: &impl Hash) -> u64 {
    let mut hasher = Polynomial(0);
    key.hash(&mut hasher);
    hasher.finish()
}

/// A hash whose high bits keep no pattern of the key, so that regular ids make no long chains.
#[inline]
fn mixed_hash(key: &impl Hash) -> u64 {
    let hash = quick_hash(key);
    (hash ^ hash >> 32).wrapping_mul(MULTIPLIERS[1])
}

/// Decides which keys identify the same contact. Equal keys always do.
pub(super) trait Matching<K> {
    /// A hash that is equal for all the keys that identify one contact.
    fn hash(key: &K) -> u64;
    /// Whether these name one contact, with its bodies in opposite orders.
    fn is_swapped(old: &K, new: &K) -> bool;
}

pub(super) struct Exact;

impl<K: Hash> Matching<K> for Exact {
    #[inline]
    fn hash(key: &K) -> u64 {
        mixed_hash(key)
    }

    #[inline]
    fn is_swapped(_: &K, _: &K) -> bool {
        false
    }
}

pub(super) struct Unordered;

impl<Id: Eq + Hash> Matching<(Id, Id)> for Unordered {
    #[inline]
    fn hash((a, b): &(Id, Id)) -> u64 {
        mixed_hash(a).wrapping_add(mixed_hash(b))
    }

    #[inline]
    fn is_swapped(old: &(Id, Id), new: &(Id, Id)) -> bool {
        (old.0 == new.1) & (old.1 == new.0)
    }
}
