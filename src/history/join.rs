//! A hash join with separate chaining. It works for any order of contacts, so it matches those that
//! the sliding window missed.

use std::collections::TryReserveError;
use std::mem;

use super::key::Matching;
use crate::profile::zone;
use crate::scratch::try_reserve;
use crate::simd::prefetch;

/// The end of a chain.
const NONE: u32 = u32::MAX;
/// This many keys go through each step together, so that their cache misses overlap.
const BATCH: usize = 64;

/// The contacts of both frames that have no match yet.
pub(super) struct Leftovers<K, T> {
    old: Vec<OldContact<K, T>>,
    /// Each with its position in the frame.
    pub new: Vec<(K, u32)>,
}

struct OldContact<K, T> {
    key: K,
    value: T,
    next_in_bucket: u32,
}

impl<K, T> Default for Leftovers<K, T> {
    fn default() -> Self {
        Self { old: Vec::new(), new: Vec::new() }
    }
}

impl<K, T> Leftovers<K, T> {
    /// Empties the lists, with room for a frame in which all `most` contacts are left over.
    pub fn reset(&mut self, most: usize) -> Result<(), TryReserveError> {
        self.old.clear();
        self.new.clear();
        try_reserve(&mut self.old, most).and(try_reserve(&mut self.new, most))
    }

    #[inline]
    pub fn push_old(&mut self, key: K, value: T) {
        self.old.push(OldContact { key, value, next_in_bucket: NONE });
    }

    pub fn append(&mut self, other: &mut Self) {
        self.old.append(&mut other.old);
        self.new.append(&mut other.new);
    }
}

#[derive(Default)]
pub(super) struct HashJoin {
    /// The first old contact in each bucket.
    heads: Vec<u32>,
}

/// Two to four buckets for each key keep most chains at one link.
fn bucket_count(keys: usize) -> usize {
    (2 * keys.max(1)).next_power_of_two()
}

impl HashJoin {
    /// Empties the buckets, with room for as many leftovers as the lists can hold.
    pub fn reset<K, T>(&mut self, leftovers: &Leftovers<K, T>) -> Result<(), TryReserveError> {
        self.heads.clear();
        self.heads.try_reserve_exact(bucket_count(leftovers.old.capacity()))
    }

    /// Moves each old value that has a match to its place in `values`, and drops the others.
    pub fn carry_over<K: Eq, T: Default, M: Matching<K>>(
        &mut self,
        Leftovers { old, new }: &mut Leftovers<K, T>,
        values: &mut [T],
        on_swap: fn(&mut T),
    ) {
        zone!("history join");
        let heads = &mut self.heads;
        heads.resize(bucket_count(old.len()), NONE);
        let shift = u64::BITS - heads.len().ilog2();
        let mut buckets = [0; BATCH];

        for (batch, contacts) in old.chunks_mut(BATCH).enumerate() {
            for (bucket, contact) in buckets.iter_mut().zip(&*contacts) {
                *bucket = (M::hash(&contact.key) >> shift) as usize;
                prefetch(heads, *bucket);
            }
            for (at, (&bucket, contact)) in buckets.iter().zip(contacts).enumerate() {
                contact.next_in_bucket = heads[bucket];
                heads[bucket] = (batch * BATCH + at) as u32;
            }
        }

        for contacts in new.chunks(BATCH) {
            for (bucket, (key, position)) in buckets.iter_mut().zip(contacts) {
                *bucket = (M::hash(key) >> shift) as usize;
                prefetch(heads, *bucket);
                prefetch(values, *position as usize);
            }
            for &bucket in &buckets[..contacts.len()] {
                prefetch(old, old.len().min(heads[bucket] as usize));
            }
            for (&bucket, (key, position)) in buckets.iter().zip(contacts) {
                let (mut previous, mut link) = (NONE, heads[bucket]);
                while let Some(contact) = old.get_mut(link as usize) {
                    let (is_equal, next) = (contact.key == *key, contact.next_in_bucket);
                    if is_equal || M::is_swapped(&contact.key, key) {
                        let value = &mut values[*position as usize];
                        *value = mem::take(&mut contact.value);
                        if !is_equal {
                            on_swap(value);
                        }
                        // Unlink the contact, so that a duplicate key cannot take its value again.
                        match old.get_mut(previous as usize) {
                            Some(previous) => previous.next_in_bucket = next,
                            None => heads[bucket] = next,
                        }
                        break;
                    }
                    (previous, link) = (link, next);
                }
            }
        }
        old.clear();
    }
}
