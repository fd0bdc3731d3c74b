//! The two hash functions: one for tables, and one for checksums.

use std::hash::Hasher;

/// A hash map that uses FxHash. Key it with tuples, not packed integers, because the hash barely
/// mixes high bits. Its iteration order differs between platforms, so no result may depend on it.
pub(crate) type HashMap<K, V> = fxhash::FxHashMap<K, V>;

pub(crate) type HashSet<T> = fxhash::FxHashSet<T>;

/// 2⁶⁴ over the golden ratio: odd, with well-spread bits.
const MULTIPLIER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A checksum that is the same on every platform, which fxhash is not. It mixes by multiplication
/// and xorshift.
///
/// Each step is a bijection of the state, so one changed word always changes the result.
#[derive(Default)]
pub(crate) struct Digest(u64);

impl Hasher for Digest {
    #[inline]
    fn write_u64(&mut self, word: u64) {
        let mixed = (self.0 ^ word).wrapping_add(1).wrapping_mul(MULTIPLIER);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(MULTIPLIER);
        self.0 = mixed ^ mixed >> 32;
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub(crate) fn digest(words: [u32; 3]) -> u64 {
    let mut digest = Digest::default();
    words.into_iter().for_each(|word| digest.write_u32(word));
    digest.finish()
}

/// A map whose `clone_from` reuses its table. A plain map's allocates whenever the capacities
/// differ.
#[derive(Debug)]
pub(crate) struct ReusedMap<K, V>(pub HashMap<K, V>);

impl<K, V> Default for ReusedMap<K, V> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Copy + Eq + std::hash::Hash, V: Copy> Clone for ReusedMap<K, V> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clear();
        self.0.extend(&source.0);
    }
}
