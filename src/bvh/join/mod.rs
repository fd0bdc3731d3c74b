//! A spatial join: testing many boxes, the probes, against one BVH.
//!
//! Probes that are dense relative to a large tree use packet traversal (`packets.rs`), which shares
//! nodes among neighbors. Otherwise they use interleaved traversal (`in_step.rs`). Where each is
//! used, it makes a whole update 1.2 to 1.4 times as fast as the other would.

mod found;
mod in_step;
mod packets;

use fearless_simd::prelude::*;

use self::found::{Job, Task};
use super::node::BvhEntry;
use super::tree::Bvh;
use crate::broad::Budget;
use crate::broad::curve::{SpatialOrder, unsorted};
use crate::broad::pair_sort::PairSorter;
use crate::broad::sort::Keyed;
use crate::parallel;
use crate::scratch::keep_headroom;
use crate::simd::{Isa, dispatch};

/// A tree with fewer nodes stays in cache, and is walked in less time than sorting probes takes.
const LEAST_NODES_TO_SORT_FOR: usize = 1024;
/// With more nodes than this per probe, neighboring probes share too few nodes for packets.
const MOST_NODES_PER_PACKED_PROBE: usize = 1;
const LEAST_PROBES_PER_TASK: usize = 4096;

/// The buffers for joining.
#[derive(Default)]
pub(crate) struct Join {
    probes: Vec<BvhEntry>,
    order: Vec<Keyed>,
    curve: SpatialOrder,
    tasks: Vec<Task>,
    pairs: PairSorter,
}

impl Join {
    /// The sorted `[probe id, row]` pairs whose boxes overlap, whose layer filters match and that
    /// `keep` accepts. `None` if there are more than `limit`.
    pub fn run(
        &mut self,
        isa: Isa,
        tree: &Bvh,
        probes: impl Iterator<Item = BvhEntry>,
        keep: &(dyn Fn(u32, u32) -> bool + Sync),
        limit: usize,
    ) -> Option<&[[u32; 2]]> {
        self.probes.clear();
        let root = &tree.nodes[tree.root as usize];
        dispatch!(isa, simd => for probe in probes {
            // Most bodies inside four walls overlap none of the root's children, so reject them
            // here.
            if root.pairing(simd, &probe).any_true() {
                self.probes.push(probe);
            }
        });
        keep_headroom(&mut self.probes);
        let order = unsorted(&mut self.order, self.probes.len());
        let is_sorted = tree.nodes.len() >= LEAST_NODES_TO_SORT_FOR;
        let in_packets = is_sorted && tree.nodes.len() <= order.len() * MOST_NODES_PER_PACKED_PROBE;
        if is_sorted {
            self.curve.sort(isa, order, |at| self.probes[at].bounds);
        }

        let job = Job { tree, probes: &self.probes, keep, pairs: Budget::of_pairs(limit as u64) };
        let count = parallel::task_count(order.len(), LEAST_PROBES_PER_TASK);
        let tasks = parallel::states(&mut self.tasks, count);
        parallel::for_each(tasks, |index, task| {
            let order = &order[parallel::share(order.len(), index, count)];
            task.found.pairs.clear();
            // A traversal stops early only if the limit is exceeded, which is checked below.
            let _ = if in_packets {
                dispatch!(isa, simd => task.walk_packets(simd, &job, order))
            } else {
                dispatch!(isa, simd => task.walk_in_step(simd, &job, order))
            };
            keep_headroom(&mut task.found.pairs);
        });
        if job.pairs.is_exceeded() {
            return None;
        }
        self.pairs.clear();
        tasks.iter().flat_map(|task| &task.found.pairs).for_each(|&pair| self.pairs.push(pair));
        Some(self.pairs.sorted_by(isa, |row| row))
    }
}
