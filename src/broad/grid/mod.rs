//! The uniform grid, as sweep and prune within each row of cells.
//!
//! A body gets an entry in each row that it overlaps, keyed by the row and by the column of its
//! lower edge. The rows are distributed among bands: groups of rows whose entries fit the cache.
//! Radix sorting a band by key puts an entry's possible partners right after it, where a SIMD sweep
//! finds them. Sorting takes the place of cell lists, so empty cells are never stored.

mod band;
mod chunk;
mod layout;
mod sample;
mod scatter;
mod sweep;

use std::ops::Range;

use self::band::Band;
use self::layout::{BEGINS_HERE, GridLayout};
use self::sample::Sample;
use self::scatter::Pool;
use super::hits::HitBuffer;
use super::{Budget, PairSearch, Sets};
use crate::geometry::Aabb;
use crate::ids::BodyIndex;
use crate::parallel;
use crate::profile::zone;
use crate::simd::Isa;

/// With fewer bodies than this for each task, waking a thread costs more than it saves.
const BODIES_PER_TASK: usize = 6_000;
/// Rows grow until the bodies have at most this many entries each, on average, beyond their first.
const EXTRA_ENTRIES_PER_BODY: u64 = 3;
/// Converts predicted tests to wasted steps. A step makes 16 tests, but predicted waste counts
/// fourfold, because giving up before the sweep throws no work away.
const TESTS_PER_PREDICTED_STEP: f32 = 4.0;

#[derive(Debug, Default)]
pub(super) struct GridSpace {
    sample: Sample,
    layout: Option<GridLayout>,
    /// For each task, the entries that it made for each set.
    pools: Vec<[Pool; 2]>,
    /// How many of those the last search used.
    pools_in_use: usize,
    /// The number of entries before each band.
    band_starts: Vec<usize>,
    tasks: Vec<Task>,
}

#[derive(Debug, Default)]
struct Task {
    bands: [Band; 2],
    buffer: HitBuffer,
}

impl GridSpace {
    /// `waste` counts the sweep steps that find nothing. The search stops early once that exceeds
    /// its limit, or the sample predicts that it will.
    pub fn search(&mut self, search: &mut PairSearch<'_>, cell_size: Option<f32>, waste: &Budget) {
        let (isa, sets) = (search.isa, search.sets);
        self.layout = None;
        if sets.iter().any(|set| set.is_empty()) {
            return;
        }
        let tasks = parallel::task_count(sets.body_count(), BODIES_PER_TASK);
        let mut layout = self.sample.fit(sets, cell_size);
        let predicted =
            self.sample.fruitless_tests(&layout, sets.body_count()) * sets.body_count() as f32;
        let predicted = (predicted / TESTS_PER_PREDICTED_STEP) as u64;
        if sets.second.is_none() && !waste.allows(predicted) {
            waste.spend(predicted);
            return;
        }
        while !self.scatter(isa, sets, &layout, tasks) {
            layout = layout.with_taller_rows();
        }
        (self.layout, self.pools_in_use) = (Some(layout), tasks);
        self.count_entries(layout.bands(), tasks);
        let (pools, band_starts) = (&self.pools[..tasks], &self.band_starts);
        let room = layout.usual_band_room(sets.body_count());
        search.run_tasks(parallel::states(&mut self.tasks, tasks), |task, outlet| {
            let [first, second] = &mut task.bands;
            for band in bands_of_task(band_starts, outlet.task, tasks) {
                first.fill(isa, &layout, pools.iter().map(|pools| &pools[0]), band, room);
                if outlet.same_set {
                    if first.has_beginnings() {
                        first.table.fill_filters(outlet.filter, room);
                        sweep::within(&outlet, &mut task.buffer, &layout, first, waste)?;
                    }
                } else {
                    second.fill(isa, &layout, pools.iter().map(|pools| &pools[1]), band, room);
                    if first.has_beginnings() || second.has_beginnings() {
                        first.table.fill_filters(outlet.filter, room);
                        second.table.fill_filters(outlet.filter, room);
                        sweep::between(&outlet, &mut task.buffer, &layout, [first, second], waste)?;
                    }
                }
            }
            Ok(())
        });
    }

    /// Makes every body's entries. Returns false if they are too many, so that rows must be taller.
    fn scatter(&mut self, isa: Isa, sets: Sets<'_>, layout: &GridLayout, tasks: usize) -> bool {
        zone!("keys");
        let extra_entries = Budget::new(EXTRA_ENTRIES_PER_BODY * sets.body_count() as u64);
        parallel::for_each(parallel::states(&mut self.pools, tasks), |task, pools| {
            pools[1].clear();
            for (pool, bodies) in pools.iter_mut().zip(sets.iter()) {
                pool.fill(isa, layout, bodies, (task, tasks), &extra_entries);
            }
        });
        !extra_entries.is_exceeded()
    }

    fn count_entries(&mut self, bands: usize, tasks: usize) {
        self.band_starts.clear();
        self.band_starts.push(0);
        let pools = self.pools[..tasks].as_flattened();
        self.band_starts.extend((0..bands).scan(0, |total, band| {
            *total += pools.iter().map(|pool| pool.len(band)).sum::<usize>();
            Some(*total)
        }));
    }

    /// Appends the first set's bodies in the order in which the sweep met them. The bands are
    /// sorted again, so that a search pays nothing for an order that nobody asks for.
    pub fn spatial_order(&mut self, isa: Isa, order: &mut Vec<BodyIndex>) {
        let Some(layout) = &self.layout else { return };
        let pools = self.pools[..self.pools_in_use].iter().map(|pools| &pools[0]);
        let sorted = &mut self.tasks[0].bands[0];
        for band in 0..layout.bands() {
            sorted.fill(isa, layout, pools.clone(), band, 0);
            let entries = sorted.keys[..sorted.table.len()].iter().zip(0..);
            let firsts = entries.filter(|&(key, _)| key & BEGINS_HERE != 0);
            order.extend(firsts.map(|(_, position)| sorted.table.records.index(position)));
        }
    }

    pub fn regions(&self, view: Aabb, visit: &mut dyn FnMut(Aabb)) {
        if let Some(layout) = &self.layout {
            layout.regions(view, visit);
        }
    }
}

/// Cuts the bands into runs with about as many entries each.
fn bands_of_task(band_starts: &[usize], task: usize, tasks: usize) -> Range<usize> {
    let (&total, starts) = band_starts.split_last().unwrap_or((&0, &[]));
    let entries = parallel::share(total, task, tasks);
    let first_from = |entry: usize| starts.partition_point(|&start| start < entry);
    first_from(entries.start)..first_from(entries.end)
}
