//! Interleaved BVH traversal, for probes that are far apart.
//!
//! A single traversal must wait for each node to load before it knows the next. Here a batch of
//! traversals advances in lockstep and without branches, so their cache misses overlap and a large
//! tree costs little more than a small one.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::found::{Job, Task};
use crate::broad::sort::Keyed;
use crate::bvh::node::{BRANCH, WIDTH};

/// Walks that advance together.
const BATCH: usize = 128;

impl Task {
    #[inline(always)]
    pub(super) fn walk_in_step<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        order: &[Keyed],
    ) -> ControlFlow<()> {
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
                return ControlFlow::Continue(());
            }

            batch[..size].iter().for_each(|&(_, node)| job.tree.prefetch_whole(node));
            let mut pending = self.pending.writer(waiting, BATCH * WIDTH);
            let mut found = self.found.fresh.writer(0, BATCH * WIDTH);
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
            let found = found.len;
            self.found.take(job, found, |id| id)?;
        }
    }
}
