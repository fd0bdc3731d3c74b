//! Testing many boxes against the tree at once.
//!
//! One walk waits for each node before it knows the next. Here a batch of walks advances in
//! step and without branches, so their cache misses overlap and a large tree costs little
//! more than a small one.

use std::sync::atomic::{AtomicUsize, Ordering};

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};

use super::gather::pack;
use super::node::{BRANCH, WIDTH};
use super::spatial_order::{SpatialOrder, unsorted};
use super::{Entry, Tree};
use crate::broad::sort::Keyed;
use crate::parallel;
use crate::scratch::room;
use crate::simd::{Isa, dispatch};
use crate::world::buffers::keep_headroom;
use crate::world::sort::PairSorter;

/// Walks that advance together.
const BATCH: usize = 128;
/// A tree with fewer nodes stays in cache in whatever order it is probed.
const LEAST_NODES_TO_SORT_FOR: usize = 2048;
const LEAST_PROBES_PER_TASK: usize = 4096;

/// The buffers for joining.
#[derive(Default)]
pub(in crate::world) struct Join {
    probes: Vec<Entry>,
    order: Vec<Keyed>,
    curve: SpatialOrder,
    tasks: Vec<Task>,
    pairs: PairSorter,
}

#[derive(Default)]
struct Task {
    /// Each probe's position with a node that it has yet to visit.
    pending: Columns,
    /// The ids of probes with the rows that one batch found.
    found: Columns,
    pairs: Vec<[u32; 2]>,
}

/// A list of pairs that takes a vector at a time.
#[derive(Default)]
struct Columns {
    firsts: Vec<u32>,
    seconds: Vec<u32>,
}

/// What every task shares.
struct Job<'a> {
    tree: &'a Tree,
    probes: &'a [Entry],
    keep: &'a (dyn Fn(u32, u32) -> bool + Sync),
    total: AtomicUsize,
    limit: usize,
}

impl Join {
    /// Each probe's id with the row of each body that it overlaps, can meet and `keep` accepts,
    /// in rising order. None if there are more than `limit`.
    pub fn run(
        &mut self,
        isa: Isa,
        tree: &Tree,
        probes: impl Iterator<Item = Entry>,
        keep: &(dyn Fn(u32, u32) -> bool + Sync),
        limit: usize,
    ) -> Option<&[[u32; 2]]> {
        self.probes.clear();
        let root = &tree.nodes[tree.root as usize];
        dispatch!(isa, simd => for probe in probes {
            // Most of a crowd inside four walls gets no further.
            if root.pairing(simd, &probe).any_true() {
                self.probes.push(probe);
            }
        });
        keep_headroom(&mut self.probes);
        let order = unsorted(&mut self.order, self.probes.len());
        if tree.nodes.len() >= LEAST_NODES_TO_SORT_FOR {
            self.curve.sort(isa, order, &self.probes);
        }

        let job = Job { tree, probes: &self.probes, keep, total: AtomicUsize::new(0), limit };
        let count = parallel::task_count(order.len(), LEAST_PROBES_PER_TASK);
        let tasks = parallel::states(&mut self.tasks, count);
        parallel::for_each(tasks, |index, task| {
            let order = &order[parallel::share(order.len(), index, count)];
            dispatch!(isa, simd => task.run(simd, &job, order));
            keep_headroom(&mut task.pairs);
        });
        if job.total.into_inner() > limit {
            return None;
        }
        self.pairs.clear();
        tasks.iter().flat_map(|task| &task.pairs).for_each(|&pair| self.pairs.push(pair));
        Some(self.pairs.sorted_by(isa, |row| row))
    }
}

impl Task {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, job: &Job, order: &[Keyed]) {
        self.pairs.clear();
        let (mut fresh, mut waiting) = (order.iter(), 0);
        let mut batch = [(0, 0); BATCH];
        loop {
            // Resuming the newest walks first keeps the list of pending ones short.
            let mut size = waiting.min(BATCH);
            waiting -= size;
            for (walk, pending) in batch.iter_mut().zip(self.pending.range(waiting, size)) {
                *walk = pending;
            }
            for (walk, &[_, position]) in batch[size..].iter_mut().zip(&mut fresh) {
                *walk = (position, job.tree.root);
                size += 1;
            }
            if size == 0 {
                return;
            }

            let mut pending = self.pending.writer(waiting);
            let mut found = self.found.writer(0);
            for &(position, node) in &batch[..size] {
                let (probe, node) =
                    (&job.probes[position as usize], &job.tree.nodes[node as usize]);
                let hits = node.pairing(simd, probe);
                let ids = u32x8::load_array_ref(simd, &node.ids);
                let bodies = (ids & BRANCH).simd_eq(0);
                pending.push(simd, position, ids & !BRANCH, hits & !bodies);
                found.push(simd, probe.id, ids, hits & bodies);
            }
            waiting = pending.len;

            let (found, before) = (found.len, self.pairs.len());
            let kept = self.found.range(0, found).filter(|&(id, row)| (job.keep)(id, row));
            self.pairs.extend(kept.map(|(id, row)| [id, row]));
            let added = self.pairs.len() - before;
            if added > 0 && job.total.fetch_add(added, Ordering::Relaxed) + added > job.limit {
                return;
            }
        }
    }
}

impl Columns {
    #[inline(always)]
    fn range(&self, start: usize, len: usize) -> impl Iterator<Item = (u32, u32)> {
        let range = start..start + len;
        self.firsts[range.clone()].iter().copied().zip(self.seconds[range].iter().copied())
    }

    /// Keeps the first `len` pairs, with room after them for all that one batch can add.
    #[inline(always)]
    fn writer(&mut self, len: usize) -> Writer<'_> {
        let most = len + BATCH * WIDTH;
        Writer { firsts: room(&mut self.firsts, most), seconds: room(&mut self.seconds, most), len }
    }
}

struct Writer<'a> {
    firsts: &'a mut [u32],
    seconds: &'a mut [u32],
    len: usize,
}

impl Writer<'_> {
    #[inline(always)]
    fn push<S: Simd>(&mut self, simd: S, first: u32, seconds: u32x8<S>, lanes: mask32x8<S>) {
        let range = self.len..self.len + WIDTH;
        u32x8::splat(simd, first).store_slice(&mut self.firsts[range.clone()]);
        self.len += pack(seconds, lanes, &mut self.seconds[range]);
    }
}
