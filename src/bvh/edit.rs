//! Incremental BVH updates: inserting, removing and moving single bodies without a rebuild.
//!
//! As in an R-tree, an insertion descends to the child that grows least, and a full node splits
//! upward. Boxes are never shrunk, so an edit touches one path and the depth stays logarithmic.
//! Each edit that degrades the tree counts toward a rebuild.

use super::node::{BRANCH, BvhEntry, BvhNode, NodeLane, WIDTH};
use super::tree::Bvh;
use crate::geometry::Aabb;
use crate::sort::ShortSort;

impl Bvh {
    /// Whether edits have degraded the tree enough that it should be rebuilt.
    pub fn is_worn_out(&self) -> bool {
        self.edits_left == 0
    }

    pub fn insert(&mut self, entry: BvhEntry) {
        self.locations.fill_to(entry.id as usize + 1, NodeLane::default());
        let mut node = self.root;
        while let Some(branch) = self.closest_lane(node, entry.bounds).and_then(BvhEntry::branch) {
            node = branch;
        }
        self.widen_ancestors(node, entry);
        self.add_to(node, entry);
        self.len += 1;
        self.count_edit();
    }

    pub fn remove(&mut self, row: u32) {
        let location = self.locations[row as usize];
        self.nodes[location.node as usize].set(location.lane.into(), BvhEntry::VACANT);
        self.len -= 1;
        self.count_edit();
    }

    /// Updates the bounds or the layer filter of a body that is in the tree.
    pub fn replace(&mut self, entry: BvhEntry) {
        let location = self.locations[entry.id as usize];
        let node_bounds =
            self.nodes[location.node as usize].parent.map(|parent| self.at(parent).bounds);
        if node_bounds.is_some_and(|node_bounds| !is_near(node_bounds, entry.bounds)) {
            self.remove(entry.id);
            return self.insert(entry);
        }
        self.set_lane(location, entry);
        if self.widen_ancestors(location.node, entry) {
            self.count_edit();
        }
    }

    /// Records that a body has moved to a lower row.
    pub fn renumber(&mut self, from: u32, to: u32) {
        let location = self.locations[from as usize];
        self.set_lane(location, BvhEntry { id: to, ..self.at(location) });
    }

    /// Writes an entry to a lane, and updates the back link of its child node or body.
    #[inline]
    pub(super) fn set_lane(&mut self, location: NodeLane, entry: BvhEntry) {
        self.nodes[location.node as usize].set(location.lane.into(), entry);
        match entry.branch() {
            Some(child) => self.nodes[child as usize].parent = Some(location),
            None => self.locations[entry.id as usize] = location,
        }
    }

    fn at(&self, location: NodeLane) -> BvhEntry {
        self.nodes[location.node as usize].get(location.lane.into())
    }

    fn count_edit(&mut self) {
        self.edits_left = self.edits_left.saturating_sub(1);
    }

    /// The occupied lane that would grow least, and of those the smallest.
    fn closest_lane(&self, node: u32, bounds: Aabb) -> Option<BvhEntry> {
        let half_perimeter = |bounds: Aabb| bounds.size().x + bounds.size().y;
        let lanes = (0..WIDTH).map(|lane| self.nodes[node as usize].get(lane));
        let costs = lanes.filter(|entry| !entry.is_vacant()).map(|entry| {
            let before = half_perimeter(entry.bounds);
            ((half_perimeter(entry.bounds.union(bounds)) - before, before), entry)
        });
        costs.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|best| best.1)
    }

    /// Grows the ancestors of `start` to cover `entry`. Returns whether any had to grow.
    fn widen_ancestors(&mut self, start: u32, entry: BvhEntry) -> bool {
        let mut node = start;
        while let Some(parent) = self.nodes[node as usize].parent {
            let old = self.at(parent);
            let new = old.including(entry);
            if new.bounds == old.bounds && new.layer_filter == old.layer_filter {
                break;
            }
            self.nodes[parent.node as usize].set(parent.lane.into(), new);
            node = parent.node;
        }
        node != start
    }

    /// Adds an entry that the node's ancestors already cover.
    fn add_to(&mut self, node: u32, entry: BvhEntry) {
        let lanes = &self.nodes[node as usize];
        if let Some(lane) = (0..WIDTH).find(|&lane| lanes.get(lane).is_vacant()) {
            return self.set_lane(NodeLane { node, lane: lane as u8 }, entry);
        }
        let parent = lanes.parent;
        let mut all: [BvhEntry; WIDTH + 1] =
            std::array::from_fn(|lane| if lane < WIDTH { lanes.get(lane) } else { entry });
        sort_along_longer_axis(&mut all);
        let (low, high) = all.split_at(WIDTH / 2);
        let halves = [self.fill(node, low), self.fill(self.nodes.len() as u32, high)];
        match parent {
            Some(parent) => {
                self.set_lane(parent, halves[0]);
                self.add_to(parent.node, halves[1]);
            }
            None => {
                self.root = self.nodes.len() as u32;
                self.fill(self.root, &halves);
            }
        }
    }

    /// Overwrites or appends a node, and returns the entry that stands for it.
    fn fill(&mut self, node: u32, entries: &[BvhEntry]) -> BvhEntry {
        self.nodes.fill_to(node as usize + 1, BvhNode::EMPTY);
        self.nodes[node as usize] = BvhNode::EMPTY;
        let mut whole = BvhEntry { id: node | BRANCH, ..BvhEntry::VACANT };
        for (lane, &entry) in (0..).zip(entries) {
            self.set_lane(NodeLane { node, lane }, entry);
            whole = whole.including(entry);
        }
        self.nodes[node as usize].built_half_perimeter = whole.half_perimeter();
        whole
    }
}

/// Whether growing `node_bounds` to hold `bounds` leaves it about the size that it was.
fn is_near(node_bounds: Aabb, bounds: Aabb) -> bool {
    let margin = node_bounds.size() * 0.5;
    let around = Aabb::new(node_bounds.min - margin, node_bounds.max + margin);
    around.union(bounds) == around
}

fn sort_along_longer_axis(entries: &mut [BvhEntry]) {
    let size = entries.iter().copied().fold(BvhEntry::VACANT, BvhEntry::including).bounds.size();
    let along = |entry: &BvhEntry| {
        let center = entry.bounds.center();
        if size.x > size.y { center.x } else { center.y }
    };
    entries.sort_short_by(|a, b| along(a).total_cmp(&along(b)));
}
