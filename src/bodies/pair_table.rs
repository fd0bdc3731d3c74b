//! A parallel most-significant-digit (MSD) radix sort of body pairs, by handle.
//!
//! Tasks scatter pairs into buckets by the slot of their first handle. Each task then takes a range
//! of buckets, sorts one at a time with a counting sort, and consumes it while it is still in the
//! cache. An insertion sort orders the few pairs that share a first body.

use std::ops::Range;

use super::slots::FIXED;
use super::store::BodyStore;
use crate::broad::sort::counts_to_starts;
use crate::parallel;
use crate::profile::zone;
use crate::scratch::{CACHE_LINE, room_of};
use crate::simd::{Isa, prefetch};

/// The counts for this many slots, and the pairs that they usually have, fit the first-level cache.
const SLOTS_PER_BUCKET: usize = 4096;
/// A bucket of up to this many pairs uses a comparison sort, which costs less than clearing and
/// summing the counts.
const FEW_PAIRS: usize = 200;
/// If the insertion sort moves a pair further than this, all of that body's pairs are sorted with
/// `sort_unstable`, to avoid quadratic time.
const LONGEST_INSERTION: usize = 12;
/// The initial capacity of a bucket, so that an occasional pair allocates nothing.
const LEAST_ROOM: usize = 32;

pub(crate) trait SlotPair: Copy + Send + Sync {
    /// The sort key. The upper half is the first body's slot, and the lower half orders the pairs
    /// of that body.
    fn key(&self) -> u64;
}

/// Maps the slots of both handle tables, unfixed and fixed, to consecutive numbers in the order of
/// handles.
#[derive(Clone, Copy, Default)]
struct SlotRanks {
    first_fixed: usize,
}

impl SlotRanks {
    #[inline(always)]
    fn of(self, pair: &impl SlotPair) -> usize {
        let slot = (pair.key() >> 32) as u32;
        (slot & !FIXED) as usize + if slot & FIXED != 0 { self.first_fixed } else { 0 }
    }
}

/// One task's pairs.
pub(crate) struct Buckets<T> {
    lists: Vec<Vec<T>>,
    ranks: SlotRanks,
}

impl<T> Default for Buckets<T> {
    fn default() -> Self {
        Self { lists: Vec::new(), ranks: SlotRanks::default() }
    }
}

impl<T: SlotPair> Buckets<T> {
    #[inline(always)]
    pub fn push(&mut self, pair: T) {
        let list = &mut self.lists[self.ranks.of(&pair) / SLOTS_PER_BUCKET];
        // The hardware prefetcher cannot follow this many write streams.
        prefetch(list, list.len() + 2 * CACHE_LINE / size_of::<T>());
        list.push(pair);
    }
}

/// The pairs whose first slots are in one range, in order.
pub(crate) struct Bucket<'a, T> {
    pub pairs: &'a mut [T],
    index: usize,
    ranks: SlotRanks,
}

impl<T: SlotPair> Bucket<'_, T> {
    /// The part of another sorted list that has the same range of slots.
    pub fn part_of<'a>(&self, list: &'a [T]) -> &'a [T] {
        let start_of =
            |index| list.partition_point(|pair| self.ranks.of(pair) / SLOTS_PER_BUCKET < index);
        &list[start_of(self.index)..start_of(self.index + 1)]
    }
}

pub(crate) struct PairTable<T> {
    inputs: Vec<Buckets<T>>,
    inputs_in_use: usize,
    /// The number of pairs before each bucket, and in all.
    starts: Vec<usize>,
    sorters: Vec<BucketSorter<T>>,
}

impl<T> Default for PairTable<T> {
    fn default() -> Self {
        Self { inputs: Vec::new(), inputs_in_use: 0, starts: Vec::new(), sorters: Vec::new() }
    }
}

impl<T: SlotPair> PairTable<T> {
    /// Replaces the pairs with those that `list` gives when it is called for each of the tasks.
    pub fn fill(
        &mut self,
        store: &BodyStore,
        tasks: usize,
        list: impl Fn(usize, &mut Buckets<T>) + Sync,
    ) {
        zone!("list pairs");
        let ranks = SlotRanks { first_fixed: store.slots(0).slots.len() };
        let buckets =
            (ranks.first_fixed + store.slots(FIXED).slots.len()).div_ceil(SLOTS_PER_BUCKET);
        let inputs = parallel::states(&mut self.inputs, tasks);
        parallel::for_each(inputs, |task, input| {
            input.ranks = ranks;
            input
                .lists
                .resize_with(buckets.max(input.lists.len()), || Vec::with_capacity(LEAST_ROOM));
            input.lists.iter_mut().for_each(Vec::clear);
            let capacity: usize = input.lists.iter().map(Vec::capacity).sum();
            list(task, input);
            if input.lists.iter().map(Vec::capacity).sum::<usize>() != capacity {
                // Doubling may have left next to no room, and a busier frame should need no more.
                input.lists.iter_mut().for_each(|pairs| pairs.reserve(pairs.len() / 2));
            }
        });
        self.inputs_in_use = tasks;
        self.starts.clear();
        self.starts.push(0);
        self.starts.extend((0..buckets).scan(0, |total, bucket| {
            *total += inputs.iter().map(|input| input.lists[bucket].len()).sum::<usize>();
            Some(*total)
        }));
    }

    /// Calls `visit` with every bucket, and the state of its task. The first task has `first`, and
    /// the states of the others are returned in order.
    pub fn visit<'s, S: Default + Send>(
        &mut self,
        isa: Isa,
        least_per_task: usize,
        (first, states): (&mut S, &'s mut Vec<S>),
        visit: impl Fn(&mut S, Bucket<'_, T>) + Sync,
    ) -> &'s mut [S] {
        let (inputs, starts) = (&self.inputs[..self.inputs_in_use], &self.starts);
        let tasks = parallel::task_count(starts[starts.len() - 1], least_per_task);
        let states = parallel::states(states, tasks);
        std::mem::swap(first, &mut states[0]);
        let jobs =
            parallel::states(&mut self.sorters, tasks).iter_mut().zip(&mut *states).enumerate();
        parallel::for_each_job(jobs, |(task, (sorter, state))| {
            for index in buckets_of_task(starts, task, tasks) {
                let ranks = inputs[0].ranks;
                let pairs =
                    sorter.sort(isa, ranks, inputs.iter().map(|input| &input.lists[index][..]));
                visit(state, Bucket { pairs, index, ranks });
            }
        });
        std::mem::swap(first, &mut states[0]);
        &mut states[1..]
    }
}

/// Cuts the buckets into runs with about as many pairs each.
fn buckets_of_task(starts: &[usize], task: usize, tasks: usize) -> Range<usize> {
    let (buckets, total) = (starts.len() - 1, starts[starts.len() - 1]);
    let edge = |task: usize| {
        let pairs = parallel::share(total, task, tasks).start;
        let is_before = |&bucket: &usize| starts[bucket] + starts[bucket + 1] < 2 * pairs;
        if task == tasks { buckets } else { (0..buckets).take_while(is_before).count() }
    };
    edge(task)..edge(task + 1)
}

struct BucketSorter<T> {
    counts: Vec<u32>,
    sorted: Vec<T>,
}

impl<T> Default for BucketSorter<T> {
    fn default() -> Self {
        Self { counts: vec![0; SLOTS_PER_BUCKET], sorted: Vec::new() }
    }
}

impl<T: SlotPair> BucketSorter<T> {
    fn sort<'a>(
        &mut self,
        isa: Isa,
        ranks: SlotRanks,
        lists: impl Iterator<Item = &'a [T]> + Clone,
    ) -> &mut [T]
    where
        T: 'a,
    {
        let Some(&any) = lists.clone().flatten().next() else { return &mut [] };
        let len = lists.clone().map(<[T]>::len).sum();
        let sorted = &mut room_of(&mut self.sorted, len + FEW_PAIRS, any)[..len];
        if len <= FEW_PAIRS {
            sorted.iter_mut().zip(lists.flatten()).for_each(|(slot, &pair)| *slot = pair);
            sorted.sort_unstable_by_key(T::key);
            return sorted;
        }
        let counts = &mut self.counts[..SLOTS_PER_BUCKET];
        let digit = |pair: &T| ranks.of(pair) % SLOTS_PER_BUCKET;
        counts.fill(0);
        for list in lists.clone() {
            for pair in list {
                counts[digit(pair)] += 1;
            }
        }
        counts_to_starts(isa, counts);
        for list in lists {
            for pair in list {
                let place = counts[digit(pair)];
                counts[digit(pair)] = place + 1;
                sorted[place as usize] = *pair;
            }
        }
        sort_within_slots(sorted);
        sorted
    }
}

/// An insertion sort, since most bodies have a pair or two.
fn sort_within_slots<T: SlotPair>(pairs: &mut [T]) {
    let mut next = 1;
    while let Some(&pair) = pairs.get(next) {
        if pairs[next - 1].key() <= pair.key() {
            next += 1;
            continue;
        }
        let mut at = next;
        while at > 0 && pair.key() < pairs[at - 1].key() {
            pairs[at] = pairs[at - 1];
            at -= 1;
        }
        pairs[at] = pair;
        if next - at > LONGEST_INSERTION {
            let slot = pair.key() >> 32;
            let start = pairs.partition_point(|other| other.key() >> 32 < slot);
            let end = pairs.partition_point(|other| other.key() >> 32 <= slot);
            pairs[start..end].sort_unstable_by_key(T::key);
            next = end;
        } else {
            next += 1;
        }
    }
}
