//! The first pass of a most-significant-digit radix sort, which tasks can share.
//!
//! It moves the bodies along with their keys, so that later work on a bucket stays in the cache.

use crate::broad::curve::{Centers, Curve, Keyer};
use crate::broad::table::block_share;
use crate::broad::{Bodies, Records};
use crate::parallel::{self, CountingScatter, Scatter};
use crate::profile::zone;
use crate::simd::Isa;

/// Up to this many bodies fit the second-level cache together, and make one bucket.
const CACHED_BODIES: usize = 16_384;
const BUCKET_BITS: u32 = 8;

#[derive(Debug, Default)]
pub(super) struct Partition {
    /// The centers of each task's share of the bodies.
    centers: Vec<Centers>,
    buckets: CountingScatter<u32>,
    whole: [usize; 2],
}

pub(super) struct Buckets<'a> {
    /// Where each bucket starts, and where the last ends.
    pub starts: &'a [usize],
    /// The number of low bits in which the keys of one bucket may differ.
    pub key_bits: u32,
}

impl Partition {
    /// Fills `records` and `keys` bucket by bucket, each in the order of the bodies.
    pub fn run(
        &mut self,
        isa: Isa,
        curve: Curve,
        tasks: usize,
        bodies: Bodies<'_>,
        records: &mut Records,
        keys: &mut [u32],
    ) -> Buckets<'_> {
        zone!("keys");
        let len = bodies.len();
        if len <= CACHED_BODIES {
            records.copy(isa, bodies);
            let keyer = Keyer::new(curve, Centers::of(isa, bodies, 0..len), len);
            keyer.fill(isa, bodies, 0..len, keys);
            self.whole = [0, len];
            return Buckets { starts: &self.whole, key_bits: keyer.key_bits() };
        }
        let (centers, share) =
            (parallel::states(&mut self.centers, tasks), |task| block_share(len, task, tasks));
        parallel::for_each(centers, |task, centers| {
            *centers = Centers::of(isa, bodies, share(task))
        });
        let keyer =
            Keyer::new(curve, centers.iter().fold(centers[0], |all, &own| all.union(own)), len);
        let shift = keyer.key_bits() - BUCKET_BITS;
        let bucket = move |key: u32| (key >> shift) as usize;
        let fill_keys = |share, keys: &mut [u32]| keyer.fill(isa, bodies, share, keys);
        self.buckets.count((0..tasks).map(share), 1 << BUCKET_BITS, fill_keys, bucket);

        records.reset(bodies.kind, len);
        let (rows, indices) = (Scatter::new(&mut records.rows), Scatter::new(&mut records.indices));
        let keys = Scatter::new(keys);
        self.buckets.scatter(tasks, bucket, move |index, key, place| {
            let ([a, b, c, d], label) = (&bodies.columns, bodies.label(index));
            let last = if bodies.kind.fills_row() { d[index] } else { f32::from_bits(label) };
            // SAFETY: each body has a place of its own.
            unsafe {
                rows.write(place, [a[index], b[index], c[index], last]);
                keys.write(place, key);
                if bodies.kind.fills_row() {
                    indices.write(place, label);
                }
            }
            // The hardware prefetcher cannot follow this many streams.
            rows.prefetch(place + 8);
            keys.prefetch(place + 16);
        });
        Buckets { starts: self.buckets.starts(), key_bits: shift }
    }
}
