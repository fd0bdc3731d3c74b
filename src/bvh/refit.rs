//! BVH refitting: after all the bodies have moved, the boxes are recomputed bottom-up and the
//! topology is kept.
//!
//! As the bodies of a node drift apart its box grows, and queries open it more often, in proportion
//! to its area. So each node's box is compared with the one that it was built with, and the refit
//! is abandoned if the total change is too large. This needs no record of what happened since the
//! tree was last up to date.

use super::node::{BRANCH, BvhEntry, BvhNode, WIDTH};
use super::tree::Bvh;
use crate::simd::prefetch;

/// The mean relative change in the nodes' areas at which a rebuild is worthwhile.
const MOST_DRIFT: f32 = 0.4;
/// The prefetch distance, in nodes. A build stores nodes in traversal order, so the next ones in
/// memory are the next to be refitted.
const FETCH_AHEAD: usize = 6;

impl Bvh {
    /// Takes a new entry for each row. If it returns false, the tree has to be built.
    pub(super) fn refit(&mut self, entries: &[BvhEntry]) -> bool {
        if self.len != entries.len() || self.is_worn_out() {
            return false;
        }
        let nodes = self.nodes.flat_mut();
        let drift_left = nodes.len() as f32 * MOST_DRIFT;
        Refit { nodes, entries, drift_left }.subtree(self.root).is_some()
    }
}

struct Refit<'a> {
    nodes: &'a mut [BvhNode],
    entries: &'a [BvhEntry],
    drift_left: f32,
}

impl Refit<'_> {
    /// Returns the entry that stands for a node, unless the tree has drifted too far.
    fn subtree(&mut self, node: u32) -> Option<BvhEntry> {
        let mut whole = BvhEntry { id: node | BRANCH, ..BvhEntry::VACANT };
        for lane in 0..WIDTH {
            let old = self.nodes[node as usize].get(lane);
            let entry = match old.branch() {
                Some(child) if self.nodes[child as usize].is_leaf() => self.leaf(child),
                Some(child) => self.subtree(child)?,
                None => *self.entries.get(old.id as usize).unwrap_or(&BvhEntry::VACANT),
            };
            self.nodes[node as usize].set(lane, entry);
            whole = whole.including(entry);
        }
        self.note_drift(node, whole);
        (self.drift_left >= 0.0).then_some(whole)
    }

    #[inline(always)]
    fn leaf(&mut self, node: u32) -> BvhEntry {
        if let Some(later) = self.nodes.get(node as usize + 3 * FETCH_AHEAD) {
            later.prefetch_whole();
        }
        if let Some(coming) = self.nodes.get(node as usize + FETCH_AHEAD) {
            for id in coming.ids {
                prefetch(self.entries, (id as usize).min(self.entries.len()));
            }
        }
        let leaf = &mut self.nodes[node as usize];
        let mut whole = BvhEntry { id: node | BRANCH, ..BvhEntry::VACANT };
        for lane in 0..WIDTH {
            let entry = *self.entries.get(leaf.ids[lane] as usize).unwrap_or(&BvhEntry::VACANT);
            leaf.set(lane, entry);
            whole = whole.including(entry);
        }
        self.note_drift(node, whole);
        whole
    }

    /// Charges a node's change in size to the drift budget. Shrinking counts too: otherwise a
    /// contracting crowd would hide that its bodies have mixed.
    #[inline(always)]
    fn note_drift(&mut self, node: u32, whole: BvhEntry) {
        let ratio = whole.half_perimeter() / self.nodes[node as usize].built_half_perimeter;
        let change = ratio.max(ratio.recip());
        self.drift_left -= change * change - 1.0;
    }
}
