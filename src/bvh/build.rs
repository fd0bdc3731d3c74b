//! Building a linear BVH (LBVH) from bodies sorted along a Hilbert curve.
//!
//! The upper levels split a range at the highest bit in which its keys differ, as a quadtree would,
//! so their boxes hardly overlap. A range that fits in one node's leaves is divided evenly among
//! them in curve order, as in a packed Hilbert R-tree.

use std::ops::Range;

use super::node::{BRANCH, BvhEntry, BvhNode, NodeLane, WIDTH};
use super::tree::Bvh;
use crate::broad::curve::SpatialOrder;
use crate::broad::sort::Keyed;
use crate::scratch::keep_headroom;
use crate::simd::{Isa, prefetch};

/// The most bodies in the leaves of one node.
const PACKED: usize = WIDTH * WIDTH;
/// Every tree tolerates at least this many edits, so that small ones are not rebuilt constantly.
const LEAST_EDITS: usize = 64;
/// The prefetch distance, in entries, while leaves are filled.
const FETCH_AHEAD: usize = 32;

/// The buffers for building.
#[derive(Debug, Default)]
pub(crate) struct BvhBuilder {
    entries: Vec<BvhEntry>,
    order: Vec<Keyed>,
    curve: SpatialOrder,
}

impl BvhBuilder {
    /// Replaces the contents of a tree that is not [shared](Bvh::shared). Every entry's id is
    /// below `rows`.
    pub fn build(
        &mut self,
        isa: Isa,
        tree: &mut Bvh,
        rows: usize,
        entries: impl Iterator<Item = BvhEntry>,
    ) {
        self.entries.clear();
        self.entries.extend(entries);
        self.arrange(isa, tree, rows);
    }

    /// As [`Self::build`], for entries whose ids count up from zero. If the tree held the same rows
    /// and they have not moved much, it is only refitted.
    pub fn refresh(&mut self, isa: Isa, tree: &mut Bvh, fill: impl FnOnce(&mut Vec<BvhEntry>)) {
        fill(&mut self.entries);
        if !tree.refit(&self.entries) {
            self.arrange(isa, tree, self.entries.len());
        }
    }

    fn arrange(&mut self, isa: Isa, tree: &mut Bvh, rows: usize) {
        let count = self.entries.len();
        self.curve.sort_all(isa, &mut self.order, count, |at| self.entries[at].bounds);
        tree.nodes.clear();
        tree.locations.fill_to(rows, NodeLane::default());
        (tree.root, tree.len, tree.edits_left) = (0, count, count / 2 + LEAST_EDITS);
        self.add_node(isa, tree, 0..count);
        tree.nodes.keep_headroom();
        tree.locations.keep_headroom();
        keep_headroom(&mut self.entries);
    }

    /// Returns the entry that stands for the new node.
    fn add_node(&mut self, isa: Isa, tree: &mut Bvh, range: Range<usize>) -> BvhEntry {
        if range.len() <= WIDTH {
            return self.add_leaf(tree, range);
        }
        let node = tree.nodes.len() as u32;
        tree.nodes.push(BvhNode::EMPTY);
        let (edges, parts) =
            if range.len() <= PACKED { self.pack(isa, range) } else { self.cut(isa, range) };
        let mut whole = BvhEntry { id: node | BRANCH, ..BvhEntry::VACANT };
        for lane in 0..parts {
            let part = edges[lane]..edges[lane + 1];
            let entry = match part.len() {
                1 => self.entries[self.order[part.start][1] as usize],
                _ => self.add_node(isa, tree, part),
            };
            tree.set_lane(NodeLane { node, lane: lane as u8 }, entry);
            whole = whole.including(entry);
        }
        tree.nodes[node as usize].built_half_perimeter = whole.half_perimeter();
        whole
    }

    #[inline]
    fn add_leaf(&self, tree: &mut Bvh, range: Range<usize>) -> BvhEntry {
        let node = tree.nodes.len() as u32;
        tree.nodes.push(BvhNode::EMPTY);
        let (leaf, locations) =
            (&mut tree.nodes.flat_mut()[node as usize], tree.locations.flat_mut());
        let mut whole = BvhEntry { id: node | BRANCH, ..BvhEntry::VACANT };
        for (lane, at) in (0..WIDTH).zip(range) {
            if let Some(&[_, coming]) = self.order.get(at + FETCH_AHEAD) {
                // An entry's position is its row, unless some rows were left out.
                prefetch(&self.entries, coming as usize);
                prefetch(locations, coming as usize);
            }
            let entry = self.entries[self.order[at][1] as usize];
            leaf.set(lane, entry);
            locations[entry.id as usize] = NodeLane { node, lane: lane as u8 };
            whole = whole.including(entry);
        }
        leaf.built_half_perimeter = whole.half_perimeter();
        whole
    }

    /// Divides a range evenly among the fewest leaves that hold it. Returns the boundaries and the
    /// number of leaves.
    fn pack(&mut self, isa: Isa, range: Range<usize>) -> ([usize; WIDTH + 1], usize) {
        let bounds = |at: usize| self.entries[at].bounds;
        self.curve.sort_crowded_cells(isa, &mut self.order[range.clone()], &bounds);
        let (len, leaves) = (range.len() as u32, range.len().div_ceil(WIDTH));
        let edge = |leaf: usize| range.start + (len * leaf as u32 / leaves as u32) as usize;
        (std::array::from_fn(edge), leaves)
    }

    /// Divides a range among a node's children by repeatedly splitting the largest part. Returns
    /// the boundaries and the number of parts.
    fn cut(&mut self, isa: Isa, range: Range<usize>) -> ([usize; WIDTH + 1], usize) {
        let mut edges = [range.end; WIDTH + 1];
        edges[0] = range.start;
        for parts in 1..WIDTH {
            let size = |part: usize| edges[part + 1] - edges[part];
            let largest = (0..parts).max_by_key(|&part| size(part)).unwrap_or(0);
            if size(largest) <= PACKED {
                return (edges, parts);
            }
            let middle = self.split(isa, edges[largest]..edges[largest + 1]);
            edges.copy_within(largest + 1..WIDTH, largest + 2);
            edges[largest + 1] = middle;
        }
        (edges, WIDTH)
    }

    /// The split position: the first key that has the range's highest differing bit set.
    fn split(&mut self, isa: Isa, range: Range<usize>) -> usize {
        let order = &mut self.order[range.clone()];
        let differing = |order: &[Keyed]| order[0][0] ^ order[order.len() - 1][0];
        if differing(order) == 0 {
            // All the keys are equal, so sort this range again on a curve fitted to it alone.
            self.curve.sort(isa, order, |at| self.entries[at].bounds);
        }
        let offset = match differing(order).checked_ilog2() {
            Some(bit) => order.partition_point(|&[key, _]| key >> bit & 1 == 0),
            None => order.len() / 2,
        };
        range.start + offset
    }
}
