//! Building a tree from the top down, by cutting a Morton order at its largest jumps.

use std::ops::Range;

use super::node::{BRANCH, Entry, Node, WIDTH};
use super::spatial_order::{SpatialOrder, unsorted};
use super::{Seat, Tree};
use crate::broad::sort::Keyed;
use crate::simd::{Isa, prefetch};
use crate::world::buffers::keep_headroom;

/// A cut leaves parts of between half and all of a target size, so targets that grow by
/// this much a level fill most lanes of most nodes.
const GROWTH_PER_LEVEL: usize = 6;
/// Small trees are not worth building again and again.
const LEAST_EDITS: usize = 64;
/// Entries are asked for this far ahead of the leaf that is being filled.
const FETCH_AHEAD: usize = 32;

/// The buffers for building.
#[derive(Debug, Default)]
pub(in crate::world) struct Builder {
    entries: Vec<Entry>,
    order: Vec<Keyed>,
    curve: SpatialOrder,
}

impl Builder {
    /// Replaces the contents of `tree`. Every entry's id is below `rows`.
    pub fn build(
        &mut self,
        isa: Isa,
        tree: &mut Tree,
        rows: usize,
        entries: impl Iterator<Item = Entry>,
    ) {
        self.entries.clear();
        self.entries.extend(entries);
        let count = self.entries.len();
        self.curve.sort(isa, unsorted(&mut self.order, count), &self.entries);

        tree.nodes.clear();
        tree.seats.fill_to(rows, Seat::default());
        tree.root = 0;
        tree.edits_left = count / 2 + LEAST_EDITS;
        self.add_node(isa, tree, 0..count);
        tree.nodes.keep_headroom();
        tree.seats.keep_headroom();
        keep_headroom(&mut self.entries);
    }

    /// Returns the entry that stands for the new node.
    fn add_node(&mut self, isa: Isa, tree: &mut Tree, range: Range<usize>) -> Entry {
        let node = tree.nodes.len() as u32;
        tree.nodes.push(Node::EMPTY);
        let mut whole = Entry { id: node | BRANCH, ..Entry::VACANT };
        let mut place = |tree: &mut Tree, lane: usize, entry: Entry| {
            tree.seat(Seat { node, lane: lane as u8 }, entry);
            whole = whole.including(entry);
        };
        if range.len() <= WIDTH {
            for (lane, at) in range.enumerate() {
                if let Some(&[_, coming]) = self.order.get(at + FETCH_AHEAD) {
                    // An entry's position is its row, unless some rows were left out.
                    prefetch(&self.entries, coming as usize);
                    tree.seats.prefetch(coming as usize);
                }
                place(tree, lane, self.entries[self.order[at][1] as usize]);
            }
        } else {
            let (edges, parts) = self.cut(isa, range);
            for lane in 0..parts {
                let part = edges[lane]..edges[lane + 1];
                let entry = match part.len() {
                    1 => self.entries[self.order[part.start][1] as usize],
                    _ => self.add_node(isa, tree, part),
                };
                place(tree, lane, entry);
            }
        }
        whole
    }

    /// The edges of the parts that become a node's lanes, and how many parts there are.
    fn cut(&mut self, isa: Isa, range: Range<usize>) -> ([usize; WIDTH + 1], usize) {
        let mut target = WIDTH;
        while target.saturating_mul(GROWTH_PER_LEVEL) < range.len() {
            target *= GROWTH_PER_LEVEL;
        }
        let mut edges = [range.end; WIDTH + 1];
        edges[0] = range.start;
        for parts in 1..WIDTH {
            let size = |part: usize| edges[part + 1] - edges[part];
            let largest = (0..parts).max_by_key(|&part| size(part)).unwrap_or(0);
            if size(largest) <= target {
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
            self.curve.sort(isa, order, &self.entries);
        }
        let offset = match differing(order).checked_ilog2() {
            Some(bit) => order.partition_point(|&[key, _]| key >> bit & 1 == 0),
            None => order.len() / 2,
        };
        range.start + offset
    }
}
