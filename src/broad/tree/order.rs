//! Sorting bodies along a curve, more finely where they crowd.

use std::ops::Range;

use super::partition::Partition;
use crate::broad::curve::{Centers, Curve, Keyer};
use crate::broad::sort::{Keyed, RadixSorter};
use crate::broad::table::Table;
use crate::broad::{Bodies, Filter, Records};
use crate::parallel;
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{Isa, LANES, dispatch, gather_rows, prefetch, store, to_columns};

/// With fewer bodies than this for each task, waking a thread costs more than it saves.
pub(super) const BODIES_PER_TASK: usize = 8_000;

#[derive(Debug, Default)]
pub(super) struct Order {
    pub isa: Isa,
    /// The number of tasks to split the bodies among.
    pub tasks: usize,
    curve: Curve,
    partition: Partition,
    /// The bodies, bucket by bucket.
    records: Records,
    /// Each body's key and its position in `records`, followed by a block of zeros.
    items: Vec<Keyed>,
    /// The fields of the bodies in the run being refined.
    run: [Vec<f32>; 4],
    keys: Vec<u32>,
    sorted: Vec<Keyed>,
    sorters: Vec<RadixSorter>,
}

impl Order {
    /// Sorts all the bodies once: into buckets that fit the cache, and then within each.
    pub fn start(&mut self, isa: Isa, curve: Curve, bodies: Bodies<'_>) {
        let (len, tasks) = (bodies.len(), parallel::task_count(bodies.len(), BODIES_PER_TASK));
        (self.isa, self.curve, self.tasks) = (isa, curve, tasks);
        let keys = room(&mut self.keys, len + LANES);
        let starts = self.partition.run(isa, (curve, tasks), bodies, (&mut self.records, keys));

        zone!("sort");
        let (mut rest, padding) = room(&mut self.items, len + LANES).split_at_mut(len);
        padding.fill([0, 0]);
        let sorters = parallel::states(&mut self.sorters, tasks);
        // Reserve room to refine any run, up to a size where allocating is cheap next to sorting.
        let usual_run = len.min(1 << 16);
        sorters[0].reserve(usual_run);
        room(&mut self.sorted, usual_run);
        self.run.iter_mut().for_each(|column| _ = room(column, usual_run + LANES));
        let first_from = |body: usize| starts.partition_point(|&start| start < body);
        let jobs = sorters.iter_mut().enumerate().map(|(task, sorter)| {
            let share = parallel::share(len, task, tasks);
            let starts = &starts[first_from(share.start)..=first_from(share.end)];
            (sorter, starts, parallel::take(&mut rest, starts[starts.len() - 1] - starts[0]))
        });
        parallel::for_each_job(jobs, |(sorter, starts, mut rest)| {
            for bucket in starts.windows(2) {
                let items = parallel::take(&mut rest, bucket[1] - bucket[0]);
                sorter.sort(isa, &keys[bucket[0]..bucket[1]], 0, items);
                items.iter_mut().for_each(|[_, position]| *position += bucket[0] as u32);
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
        let (isa, len) = (self.isa, run.len());
        let mut columns = self.run.each_mut().map(|column| room(column, len + LANES));
        dispatch!(isa, simd => for at in (0..len).step_by(LANES) {
            let items = &self.items[run.start + at..][..LANES];
            let rows = gather_rows(simd, &self.records.rows, |lane| items[lane][1]);
            for (field, column) in to_columns(rows).into_iter().zip(&mut columns) {
                store(field, column, at);
            }
        });
        let columns = columns.map(|column| &column[..len]);
        let bodies = Bodies::new(self.records.kind, columns);
        let keyer = Keyer::new(self.curve, Centers::of(isa, bodies, 0..len), len);
        keyer.fill(isa, bodies, 0..len, &mut self.keys);
        self.sort_run(run)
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
        let keys = &mut self.keys[..run.len()];
        for (key, &[_, position]) in keys.iter_mut().zip(&self.items[run.clone()]) {
            *key = filter.bits(self.records.index(position).0).sort_key();
        }
        if keys.iter().any(|&key| key != keys[0]) {
            self.sort_run(run);
        }
    }

    /// Sorts a run by the keys at the front of `keys`, and returns whether they differ.
    fn sort_run(&mut self, run: Range<usize>) -> bool {
        let (isa, len) = (self.isa, run.len());
        let (items, sorted) = (&mut self.items[run], room(&mut self.sorted, len));
        self.sorters[0].sort(isa, &self.keys[..len], 0, sorted);
        sorted.iter_mut().for_each(|[_, position]| *position = items[*position as usize][1]);
        items.copy_from_slice(sorted);
        items[0][0] != items[len - 1][0]
    }

    /// Copies the bodies into a table, in this order.
    pub fn fill(&self, table: &mut Table) {
        table.reset(self.records.kind, self.len());
        parallel::for_each_job(table.writers(self.tasks), |(run, mut writer)| {
            let (items, rows) = (&self.items[run.start..], &*self.records.rows);
            dispatch!(self.isa, simd => for at in (0..run.len()).step_by(LANES) {
                let coming = items.get(at + 2 * LANES..at + 3 * LANES).unwrap_or_default();
                coming.iter().for_each(|&[_, position]| prefetch(rows, position as usize));
                writer.gather(simd, at, &self.records, items);
            });
        });
    }
}
