//! The first pass of a most-significant-digit radix sort, which tasks can share.
//!
//! It moves the bodies along with their keys, so that later work on a bucket stays in the cache.

use crate::broad::curve::{Centers, Curve, Keyer};
use crate::broad::table::block_share;
use crate::broad::{Bodies, Records, RowLayout};
use crate::parallel::{self, Scatter};
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{Isa, LANES};

/// Up to this many bodies fit the second-level cache together, and make one bucket.
const CACHED_BODIES: usize = 16_384;
const BUCKET_BITS: u32 = 8;
const BUCKETS: usize = 1 << BUCKET_BITS;

#[derive(Debug, Default)]
pub(super) struct Partition {
    tasks: Vec<Task>,
    starts: Vec<usize>,
}

#[derive(Debug, Default)]
struct Task {
    centers: Centers,
    /// The keys of this task's share of the bodies.
    keys: Vec<u32>,
    /// For each bucket, how many of them are in it, and then where the next one goes.
    places: Vec<u32>,
}

impl Partition {
    /// Fills `records` and `keys` bucket by bucket, each in the order of the bodies. Returns where
    /// each bucket starts, and where the last ends.
    pub fn run(
        &mut self,
        isa: Isa,
        (curve, tasks): (Curve, usize),
        bodies: Bodies<'_>,
        (records, keys): (&mut Records, &mut [u32]),
    ) -> &[usize] {
        zone!("keys");
        let len = bodies.len();
        self.starts.clear();
        if len <= CACHED_BODIES {
            records.copy(isa, bodies);
            Keyer::new(curve, Centers::of(isa, bodies, 0..len), len).fill(
                isa,
                bodies,
                0..len,
                keys,
            );
            self.starts.extend([0, len]);
            return &self.starts;
        }
        let (states, share) =
            (parallel::states(&mut self.tasks, tasks), |task| block_share(len, task, tasks));
        parallel::for_each(states, |task, state| {
            state.centers = Centers::of(isa, bodies, share(task))
        });
        let centers = states.iter().fold(states[0].centers, |all, state| all.union(state.centers));
        let keyer = Keyer::new(curve, centers, len);
        let shift = keyer.key_bits() - BUCKET_BITS;
        let bucket = move |key: u32| (key >> shift) as usize % BUCKETS;
        parallel::for_each(states, |task, Task { keys, places, .. }| {
            let (range, counts) = (share(task), room(places, BUCKETS));
            keyer.fill(isa, bodies, range.clone(), room(keys, range.len() + LANES));
            counts.fill(0);
            keys[..range.len()].iter().for_each(|&key| counts[bucket(key)] += 1);
        });
        let mut total = 0;
        for bucket in 0..BUCKETS {
            self.starts.push(total as usize);
            for state in &mut *states {
                total += std::mem::replace(&mut state.places[bucket], total);
            }
        }
        self.starts.push(len);

        records.reset(bodies.kind, len);
        let (rows, indices) = (Scatter::new(&mut records.rows), Scatter::new(&mut records.indices));
        let keys = Scatter::new(keys);
        parallel::for_each(states, |task, state| {
            let (kind, places) = (bodies.kind, &mut state.places[..BUCKETS]);
            let (rows, indices, keys) = (rows, indices, keys);
            let [a, b, c, d] = bodies.columns.map(|column| &column[share(task)]);
            let fields = a.iter().zip(b).zip(c.iter().zip(d));
            let numbered = state.keys.iter().zip(share(task));
            for (((&a, &b), (&c, &d)), (&key, index)) in fields.zip(numbered) {
                let place = places[bucket(key)] as usize;
                places[bucket(key)] += 1;
                let label = bodies.label(index);
                let last = if kind == RowLayout::Circles { f32::from_bits(label) } else { d };
                // SAFETY: the counts gave each task its own places in each bucket, one for each
                // key.
                unsafe {
                    rows.write(place, [a, b, c, last]);
                    keys.write(place, key);
                    if kind.fills_row() {
                        indices.write(place, label);
                    }
                }
                // The hardware prefetcher cannot follow this many streams.
                rows.prefetch(place + 8);
                keys.prefetch(place + 16);
            }
        });
        &self.starts
    }
}
