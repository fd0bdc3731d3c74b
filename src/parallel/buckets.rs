//! A stable counting sort into buckets, which tasks share. It is the first pass of the larger sorts,
//! so that their later passes run in the cache.

use std::ops::Range;

use super::tasks::{for_each, states};
use crate::scratch::{reserve, room};

/// The memory for the sort, with keys of type `K`.
#[derive(Debug, Default)]
pub(crate) struct CountingScatter<K> {
    tasks: Vec<BucketTask<K>>,
    starts: Vec<usize>,
}

#[derive(Debug, Default)]
struct BucketTask<K> {
    items: Range<usize>,
    keys: Vec<K>,
    /// For each bucket, how many of the task's items are in it, and then where the next one goes.
    places: Vec<u32>,
}

impl<K: Copy + Default + Send> CountingScatter<K> {
    /// Gives each task its share of the items, in order, and counts them by bucket. `fill_keys`
    /// writes the keys of a share, in a buffer that has room for whole vectors.
    pub fn count(
        &mut self,
        shares: impl ExactSizeIterator<Item = Range<usize>>,
        buckets: usize,
        fill_keys: impl Fn(Range<usize>, &mut [K]) + Sync,
        bucket: impl Fn(K) -> usize + Sync,
    ) {
        const WIDEST_VECTOR: usize = 16;
        let count = shares.len();
        let tasks = states(&mut self.tasks, count);
        tasks.iter_mut().zip(shares).for_each(|(task, share)| task.items = share);
        for_each(tasks, |_, BucketTask { items, keys, places }| {
            let counts = room(places, buckets);
            fill_keys(items.clone(), room(keys, items.len() + WIDEST_VECTOR));
            counts.fill(0);
            keys[..items.len()].iter().for_each(|&key| counts[bucket(key)] += 1);
        });
        self.starts.clear();
        reserve(&mut self.starts, buckets + 1);
        let mut total = 0;
        for bucket in 0..buckets {
            self.starts.push(total as usize);
            for task in &mut *tasks {
                total += std::mem::replace(&mut task.places[bucket], total);
            }
        }
        self.starts.push(total as usize);
    }

    /// Calls `put` with each counted item, its key and its place. No two items get the same place.
    /// `tasks` and `bucket` must be those of the count.
    pub fn scatter(
        &mut self,
        tasks: usize,
        bucket: impl Fn(K) -> usize + Sync,
        put: impl Fn(usize, K, usize) + Sync,
    ) {
        for_each(&mut self.tasks[..tasks], |_, task| {
            let places = &mut task.places[..];
            for (item, &key) in task.items.clone().zip(&task.keys) {
                let next = &mut places[bucket(key)];
                put(item, key, std::mem::replace(next, *next + 1) as usize);
            }
        });
    }

    /// Where each bucket starts, and where the last one ends.
    pub fn starts(&self) -> &[usize] {
        &self.starts
    }
}
