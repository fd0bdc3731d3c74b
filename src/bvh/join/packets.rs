//! Packet traversal, for probes that are close together: a block of neighboring probes, one per
//! SIMD lane, shares one traversal of the BVH, so each node is loaded once for all of them.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::found::{Job, Task};
use crate::broad::EdgeBlock;
use crate::broad::sort::Keyed;
use crate::bvh::node::{BRANCH, BvhEntry, WIDTH, lanes_in};
use crate::scratch::room;
use crate::simd::{LANES, bits, prefetch};

/// A packet's pairs are flushed early once there are this many.
const MOST_FRESH: usize = 512;
/// The prefetch distance, in probes, while packets are filled.
const FETCH_AHEAD: usize = 2 * LANES;

/// A block of probes.
struct Packet<S: Simd> {
    edges: EdgeBlock<S>,
    layers: u32x16<S>,
    masks: u32x16<S>,
    ids: [u32; LANES],
    /// The union of the probes' boxes and layer filters.
    whole: BvhEntry,
}

impl<S: Simd> Packet<S> {
    /// Packs the probes at the front of `order`. Lanes past its end are vacant.
    #[inline(always)]
    fn new(simd: S, probes: &[BvhEntry], order: &[Keyed]) -> Self {
        let (mut edges, mut words) = ([[0.0; LANES]; 4], [[0; LANES]; 3]);
        let mut whole = BvhEntry::VACANT;
        for (lane, &[_, position]) in order.iter().enumerate().take(LANES) {
            let probe = probes[position as usize];
            let (min, max, layer_filter) = (probe.bounds.min, probe.bounds.max, probe.layer_filter);
            for (column, edge) in edges.iter_mut().zip([min.x, min.y, max.x, max.y]) {
                column[lane] = edge;
            }
            (words[0][lane], words[1][lane]) =
                (layer_filter.layers.to_bits(), layer_filter.mask.to_bits());
            words[2][lane] = probe.id;
            whole = whole.including(probe);
        }
        let ([min_x, min_y, max_x, max_y], [layers, masks, ids]) = (edges, words);
        Self {
            edges: EdgeBlock([
                f32x16::load_array(simd, min_x),
                f32x16::load_array(simd, min_y),
                f32x16::load_array(simd, max_x),
                f32x16::load_array(simd, max_y),
            ]),
            layers: u32x16::load_array(simd, layers),
            masks: u32x16::load_array(simd, masks),
            ids,
            whole,
        }
    }

    /// A bit for each probe that overlaps an entry and can meet it.
    #[inline(always)]
    fn pairing(&self, simd: S, BvhEntry { bounds, layer_filter, .. }: BvhEntry) -> u32 {
        bits(
            self.edges.overlaps(EdgeBlock::splat(simd, bounds))
                & (self.layers & layer_filter.mask.to_bits()).simd_ne(0)
                & (self.masks & layer_filter.layers.to_bits()).simd_ne(0),
        )
    }
}

impl Task {
    #[inline(always)]
    pub(super) fn walk_packets<S: Simd>(
        &mut self,
        simd: S,
        job: &Job,
        order: &[Keyed],
    ) -> ControlFlow<()> {
        for start in (0..order.len()).step_by(LANES) {
            for &[_, coming] in order.iter().skip(start + FETCH_AHEAD).take(LANES) {
                prefetch(job.probes, coming as usize);
            }
            self.walk_packet(simd, job, &Packet::new(simd, job.probes, &order[start..]))?;
        }
        ControlFlow::Continue(())
    }

    /// The traversal is breadth first, so that a node's prefetch has time to finish before it is
    /// read.
    #[inline(always)]
    fn walk_packet<S: Simd>(&mut self, simd: S, job: &Job, packet: &Packet<S>) -> ControlFlow<()> {
        let id_of = |lane: u32| packet.ids[lane as usize % LANES];
        room(&mut self.queue, 1)[0] = job.tree.root;
        let (mut done, mut queued, mut fresh) = (0, 1, 0);
        while done < queued {
            let queue = room(&mut self.queue, queued + WIDTH);
            let node = &job.tree.nodes[queue[done] as usize];
            let mut found = self.found.fresh.writer(fresh, WIDTH * LANES);
            for lane in lanes_in(node.pairing(simd, &packet.whole).to_bitmask()) {
                let entry = node.get(lane);
                let (hits, is_body) = (packet.pairing(simd, entry), entry.id & BRANCH == 0);
                if is_body {
                    found.push_lanes(simd, hits, entry.id);
                } else {
                    queue[queued] = entry.id & !BRANCH;
                    queued += usize::from(hits != 0);
                    job.tree.prefetch_whole(entry.id & !BRANCH);
                }
            }
            (done, fresh) = (done + 1, found.len);
            if fresh >= MOST_FRESH {
                self.found.take(job, std::mem::take(&mut fresh), id_of)?;
            }
        }
        self.found.take(job, fresh, id_of)
    }
}
