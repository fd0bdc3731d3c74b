//! A sliding-window join. It matches the contacts that are near their position in the last frame's
//! list, in a table small enough to stay in the cache.
//!
//! A window slides over the old list, a little ahead of the last match. Its keys go into a small
//! direct-mapped hash table, where a later key overwrites an earlier one. A key that is lost that
//! way, or lies outside the window, only costs time: it is left over for the hash join.

use std::hash::Hash;
use std::mem;

use super::join::Leftovers;
use super::key::quick_hash;

/// The most contacts of either frame that are matched in one pass, so that their positions fit a
/// `u16`.
pub(super) const CHUNK: usize = 1 << 16;
/// The table takes 32 KiB, and loses about one key in a hundred.
const TABLE_BITS: u32 = 14;
/// The window moves once for this many contacts.
const BLOCK: usize = 64;
/// How much later in the old list a contact may be. The grid's sweep shuffles runs of about 50.
const LOOKAHEAD: usize = 64;

/// A run of one frame's contacts.
pub(super) struct ContactSlice<'a, K, T> {
    pub keys: &'a mut [K],
    pub values: &'a mut [T],
}

impl<K, T> ContactSlice<'_, K, T> {
    /// Removes and returns the first `len` contacts.
    pub fn split_off(&mut self, len: usize) -> Self {
        let (keys, values);
        (keys, self.keys) = mem::take(&mut self.keys).split_at_mut(len);
        (values, self.values) = mem::take(&mut self.values).split_at_mut(len);
        Self { keys, values }
    }
}

pub(super) struct SlidingWindow {
    /// For each hash, the position of the latest old key that had it.
    table: Box<[u16; 1 << TABLE_BITS]>,
    /// Whether each old contact still has its value.
    unclaimed: Box<[bool; CHUNK]>,
}

impl Default for SlidingWindow {
    fn default() -> Self {
        Self { table: Box::new([0; _]), unclaimed: Box::new([false; _]) }
    }
}

#[inline]
fn slot(key: &impl Hash) -> usize {
    (quick_hash(key) >> (u64::BITS - TABLE_BITS)) as usize
}

impl SlidingWindow {
    /// Writes `keys` to `new`, and moves each value of `old` either there or to `leftovers`.
    /// `start` is the position of `new` in its frame.
    pub fn carry_over<K: Copy + Eq + Hash, T: Default>(
        &mut self,
        old: ContactSlice<'_, K, T>,
        new: ContactSlice<'_, K, T>,
        keys: impl Iterator<Item = K>,
        start: usize,
        leftovers: &mut Leftovers<K, T>,
    ) {
        let count = old.keys.len();
        let (old_keys, old_values) = (&*old.keys, &mut old.values[..count]);
        let (table, unclaimed) = (&mut *self.table, &mut self.unclaimed[..count]);
        table.fill(0);
        unclaimed.fill(true);
        let (mut keys, mut window_end, mut last_match) = (keys, 0, 0);
        let blocks = new.keys.chunks_mut(BLOCK).zip(new.values.chunks_mut(BLOCK));
        for (block, (new_keys, new_values)) in blocks.enumerate() {
            let wanted_end = count.min(last_match + BLOCK + LOOKAHEAD).max(window_end);
            for (position, key) in (window_end..).zip(&old_keys[window_end..wanted_end]) {
                table[slot(key)] = position as u16;
            }
            window_end = wanted_end;
            new_keys.iter_mut().zip(&mut keys).for_each(|(stored, key)| *stored = key);

            let misses_before = leftovers.new.len();
            for (at, (key, value)) in new_keys.iter().zip(new_values).enumerate() {
                let position = usize::from(table[slot(key)]);
                if old_keys.get(position) == Some(key) && unclaimed[position] {
                    unclaimed[position] = false;
                    *value = mem::take(&mut old_values[position]);
                    last_match = position;
                } else {
                    leftovers.new.push((*key, (start + block * BLOCK + at) as u32));
                }
            }
            // Many misses may mean that the window has fallen behind. Running ahead does less
            // harm, since the table remembers thousands of keys.
            if leftovers.new.len() - misses_before > BLOCK * 3 / 4 {
                last_match = last_match.max(window_end.saturating_sub(LOOKAHEAD)) + BLOCK;
            }
        }
        for (group, flags) in unclaimed.chunks(u64::BITS as usize).enumerate() {
            let mut bits = to_bits(flags);
            while bits != 0 {
                let position = group * u64::BITS as usize + bits.trailing_zeros() as usize;
                leftovers.push_old(old_keys[position], mem::take(&mut old_values[position]));
                bits &= bits - 1;
            }
        }
    }
}

/// A bit for each of up to 64 flags.
#[inline]
fn to_bits(flags: &[bool]) -> u64 {
    // The product gathers the lowest bit of each of eight bytes in its highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (eights, rest) = flags.as_chunks::<8>();
    let rest = rest.iter().rfold(0, |bits, &flag| bits << 1 | u64::from(flag));
    eights.iter().rfold(rest, |bits, eight| {
        bits << 8 | u64::from_le_bytes(eight.map(u8::from)).wrapping_mul(GATHER) >> 56
    })
}
