//! Building a tree from bodies that are sorted along a Hilbert curve.
//!
//! The upper levels cut the curve at its largest jumps, as a quadtree would, so their boxes hardly
//! overlap. A run that fits one node's leaves is packed into them as it lies.

use std::ops::Range;

use super::node::{BRANCH, BvhEntry, BvhNode, WIDTH};

use super::{Bvh, NodeLane};
use crate::broad::curve::SpatialOrder;
use crate::broad::sort::Keyed;
use crate::simd::{Isa, prefetch};
use crate::world::buffers::keep_headroom;

/// The most bodies in the leaves of one node.
const PACKED: usize = WIDTH * WIDTH;
/// Small trees are not worth building again and again.
const LEAST_EDITS: usize = 64;
/// Entries are asked for this far ahead of the leaf that is being filled.
const FETCH_AHEAD: usize = 32;

/// The buffers for building.
#[derive(Debug, Default)]
pub(in crate::world) struct BvhBuilder {
    entries: Vec<BvhEntry>,
    order: Vec<Keyed>,
    curve: SpatialOrder,
}

impl BvhBuilder {
    /// Replaces the contents of a tree that is not [shared](Tree::shared). Every entry's id is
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
        tree.seats.fill_to(rows, NodeLane::default());
        (tree.root, tree.len, tree.edits_left) = (0, count, count / 2 + LEAST_EDITS);
        self.add_node(isa, tree, 0..count);
        tree.nodes.keep_headroom();
        tree.seats.keep_headroom();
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
            tree.seat(NodeLane { node, lane: lane as u8 }, entry);
            whole = whole.including(entry);
        }
        tree.nodes[node as usize].built_girth = whole.girth();
        whole
    }

    #[inline]
    fn add_leaf(&self, tree: &mut Bvh, range: Range<usize>) -> BvhEntry {
        let node = tree.nodes.len() as u32;
        tree.nodes.push(BvhNode::EMPTY);
        let (leaf, seats) = (&mut tree.nodes.flat_mut()[node as usize], tree.seats.flat_mut());
        let mut whole = BvhEntry { id: node | BRANCH, ..BvhEntry::VACANT };
        for (lane, at) in (0..WIDTH).zip(range) {
            if let Some(&[_, coming]) = self.order.get(at + FETCH_AHEAD) {
                // An entry's position is its row, unless some rows were left out.
                prefetch(&self.entries, coming as usize);
                prefetch(seats, coming as usize);
            }
            let entry = self.entries[self.order[at][1] as usize];
            leaf.set(lane, entry);
            seats[entry.id as usize] = NodeLane { node, lane: lane as u8 };
            whole = whole.including(entry);
        }
        leaf.built_girth = whole.girth();
        whole
    }

    /// The edges of the fewest leaves that hold a run, and how many they are.
    fn pack(&mut self, isa: Isa, range: Range<usize>) -> ([usize; WIDTH + 1], usize) {
        let bounds = |at: usize| self.entries[at].bounds;
        self.curve.sort_crowded_cells(isa, &mut self.order[range.clone()], &bounds);
        let (len, leaves) = (range.len() as u32, range.len().div_ceil(WIDTH));
        let edge = |leaf: usize| range.start + (len * leaf as u32 / leaves as u32) as usize;
        (std::array::from_fn(edge), leaves)
    }

    /// The edges of the parts that become a node's lanes, and how many parts there are.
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

    /// Where the highest bit that differs within the range turns on.
    fn split(&mut self, isa: Isa, range: Range<usize>) -> usize {
        let order = &mut self.order[range.clone()];
        let differing = |order: &[Keyed]| order[0][0] ^ order[order.len() - 1][0];
        if differing(order) == 0 {
            // A crowd has fallen into a single cell.
            self.curve.sort(isa, order, |at| self.entries[at].bounds);
        }
        let offset = match differing(order).checked_ilog2() {
            Some(bit) => order.partition_point(|&[key, _]| key >> bit & 1 == 0),
            None => order.len() / 2,
        };
        range.start + offset
    }
}
