//! Sorting bodies along a curve, more finely where they crowd.

use std::ops::Range;

use super::partition::{Buckets, Partition};
use crate::broad::curve::{Curve, SpatialOrder};
use crate::broad::sort::{Keyed, RadixSorter};
use crate::broad::table::Table;
use crate::broad::{Bodies, Filter, Records};
use crate::parallel;
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{Isa, LANES, dispatch, prefetch};

/// With fewer bodies than this for each task, waking a thread costs more than it saves.
pub(super) const BODIES_PER_TASK: usize = 8_000;

/// The bits of key that are sorted by, beyond those that evenly spread bodies need.
const SPARE_BITS: u32 = 1;

#[derive(Debug, Default)]
pub(super) struct Order {
    pub isa: Isa,
    /// The number of tasks to split the bodies among.
    pub tasks: usize,
    partition: Partition,
    /// The bodies, bucket by bucket.
    records: Records,
    /// Each body's key and its position in `records`, followed by a block of zeros.
    items: Vec<Keyed>,
    keys: Vec<u32>,
    runs: SpatialOrder,
    sorters: Vec<RadixSorter>,
}

impl Order {
    /// Sorts all the bodies once: into buckets that fit the cache, and then within each.
    pub fn start(&mut self, isa: Isa, curve: Curve, bodies: Bodies<'_>) {
        let (len, tasks) = (bodies.len(), parallel::task_count(bodies.len(), BODIES_PER_TASK));
        (self.isa, self.runs.curve, self.tasks) = (isa, curve, tasks);
        let keys = room(&mut self.keys, len + LANES);
        let Buckets { starts, key_bits } =
            self.partition.run(isa, curve, tasks, bodies, &mut self.records, keys);

        zone!("sort");
        let (mut rest, padding) = room(&mut self.items, len + LANES).split_at_mut(len);
        padding.fill([0, 0]);
        let sorters = parallel::states(&mut self.sorters, tasks);
        // Reserve room to refine any run, up to a size where allocating is cheap next to sorting.
        self.runs.reserve(len.min(1 << 16));
        let first_from = |body: usize| starts.partition_point(|&start| start < body);
        let jobs = sorters.iter_mut().enumerate().map(|(task, sorter)| {
            let share = parallel::share(len, task, tasks);
            let starts = &starts[first_from(share.start)..=first_from(share.end)];
            (sorter, starts, parallel::take(&mut rest, starts[starts.len() - 1] - starts[0]))
        });
        parallel::for_each_job(jobs, |(sorter, starts, mut rest)| {
            for bucket in starts.windows(2) {
                let items = parallel::take(&mut rest, bucket[1] - bucket[0]);
                // A leaf needs no order within it, so about as many keys as bodies are enough, and
                // those take one pass.
                let ignored_bits = key_bits.saturating_sub(items.len().max(1).ilog2() + SPARE_BITS);
                sorter.sort(isa, &keys[bucket[0]..bucket[1]], ignored_bits, items);
                for [key, position] in items {
                    (*key, *position) =
                        (*key >> ignored_bits << ignored_bits, *position + bucket[0] as u32);
                }
            }
        });
    }

    pub fn len(&self) -> usize {
        self.records.len
    }

    #[inline]
    pub fn items(&self, run: Range<usize>) -> &[Keyed] {
        &self.items[run]
    }

    /// Gives a run new keys that span its own bounds, and sorts it by them.
    /// Returns whether they differ, which they do unless every center is the same.
    pub fn refine(&mut self, run: Range<usize>) -> bool {
        let (Records { kind, rows, .. }, items) = (&self.records, &mut self.items[run]);
        self.runs.sort(self.isa, items, |at| kind.rough_bounds(rows[at]));
        items[0][0] != items[items.len() - 1][0]
    }

    /// Whether a run's first, middle and last bodies overlap, so that probably most of them do.
    pub fn is_crowd(&self, run: Range<usize>) -> bool {
        let [first, middle, last] = [run.start, run.start + run.len() / 2, run.end - 1].map(|at| {
            self.records.kind.rough_bounds(self.records.rows[self.items[at][1] as usize])
        });
        first.overlaps(middle) && middle.overlaps(last) && first.overlaps(last)
    }

    /// Sorts a run by its bodies' filter data, unless that is the same for all.
    pub fn group(&mut self, run: Range<usize>, filter: Filter<'_>) {
        let key = |at: usize| filter.bits(self.records.index(at as u32).0).sort_key();
        self.runs.sort_by_key(self.isa, &mut self.items[run], key);
    }

    /// Copies the bodies into a table, in this order.
    pub fn fill(&self, table: &mut Table) {
        table.reset(self.records.kind, self.len());
        parallel::for_each_job(table.writers(self.tasks), |(run, mut writer)| {
            let (items, rows) = (&self.items[run.start..], &*self.records.rows);
            dispatch!(scalar self.isa, simd => for at in (0..run.len()).step_by(LANES) {
                let coming = items.get(at + 2 * LANES..at + 3 * LANES).unwrap_or_default();
                coming.iter().for_each(|&[_, position]| prefetch(rows, position as usize));
                writer.gather(simd, at, &self.records, items);
            });
        });
    }
}
