//! Following single changes without building again.
//!
//! Boxes only grow and full nodes split upward as in an R-tree, so an edit touches one path
//! and the depth stays logarithmic. Each edit that loosens the tree counts toward a rebuild.

use super::node::{BRANCH, BvhEntry, BvhNode, WIDTH};
use super::{Bvh, NodeLane};
use crate::geometry::Aabb;

impl Bvh {
    pub fn is_worn_out(&self) -> bool {
        self.edits_left == 0
    }

    pub fn insert(&mut self, entry: BvhEntry) {
        self.seats.fill_to(entry.id as usize + 1, NodeLane::default());
        let mut node = self.root;
        while let Some(branch) = self.closest_lane(node, entry.bounds).and_then(BvhEntry::branch) {
            node = branch;
        }
        self.widen_ancestors(node, entry);
        self.add_to(node, entry);
        self.len += 1;
        self.wear();
    }

    pub fn remove(&mut self, row: u32) {
        let seat = self.seats[row as usize];
        self.nodes[seat.node as usize].set(seat.lane.into(), BvhEntry::VACANT);
        self.len -= 1;
        self.wear();
    }

    /// Takes new bounds or a new class for a body that is in the tree.
    pub fn replace(&mut self, entry: BvhEntry) {
        let seat = self.seats[entry.id as usize];
        let home = self.nodes[seat.node as usize].parent.map(|parent| self.at(parent).bounds);
        if home.is_some_and(|home| !is_near(home, entry.bounds)) {
            self.remove(entry.id);
            return self.insert(entry);
        }
        self.seat(seat, entry);
        if self.widen_ancestors(seat.node, entry) {
            self.wear();
        }
    }

    /// Follows a body to a lower row.
    pub fn renumber(&mut self, from: u32, to: u32) {
        let seat = self.seats[from as usize];
        self.seat(seat, BvhEntry { id: to, ..self.at(seat) });
    }

    /// Writes a lane, and tells its occupant where it is.
    #[inline]
    pub(super) fn seat(&mut self, seat: NodeLane, entry: BvhEntry) {
        self.nodes[seat.node as usize].set(seat.lane.into(), entry);
        match entry.branch() {
            Some(child) => self.nodes[child as usize].parent = Some(seat),
            None => self.seats[entry.id as usize] = seat,
        }
    }

    fn at(&self, seat: NodeLane) -> BvhEntry {
        self.nodes[seat.node as usize].get(seat.lane.into())
    }

    fn wear(&mut self) {
        self.edits_left = self.edits_left.saturating_sub(1);
    }

    /// The occupied lane that would grow least, and of those the smallest.
    fn closest_lane(&self, node: u32, bounds: Aabb) -> Option<BvhEntry> {
        let girth = |bounds: Aabb| bounds.size().x + bounds.size().y;
        let lanes = (0..WIDTH).map(|lane| self.nodes[node as usize].get(lane));
        let costs = lanes.filter(|entry| !entry.is_vacant()).map(|entry| {
            let before = girth(entry.bounds);
            ((girth(entry.bounds.union(bounds)) - before, before), entry)
        });
        costs.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|best| best.1)
    }

    /// Returns whether any had to grow.
    fn widen_ancestors(&mut self, start: u32, entry: BvhEntry) -> bool {
        let mut node = start;
        while let Some(parent) = self.nodes[node as usize].parent {
            let old = self.at(parent);
            let new = old.including(entry);
            if new.bounds == old.bounds && new.class == old.class {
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
            return self.seat(NodeLane { node, lane: lane as u8 }, entry);
        }
        let parent = lanes.parent;
        let mut all: [BvhEntry; WIDTH + 1] =
            std::array::from_fn(|lane| if lane < WIDTH { lanes.get(lane) } else { entry });
        sort_along_longer_axis(&mut all);
        let (low, high) = all.split_at(WIDTH / 2);
        let halves = [self.fill(node, low), self.fill(self.nodes.len() as u32, high)];
        match parent {
            Some(parent) => {
                self.seat(parent, halves[0]);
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
            self.seat(NodeLane { node, lane }, entry);
            whole = whole.including(entry);
        }
        self.nodes[node as usize].built_girth = whole.girth();
        whole
    }
}

/// Whether growing `home` to hold `bounds` leaves it about the size that it was.
fn is_near(home: Aabb, bounds: Aabb) -> bool {
    let margin = home.size() * 0.5;
    let around = Aabb::new(home.min - margin, home.max + margin);
    around.union(bounds) == around
}

fn sort_along_longer_axis(entries: &mut [BvhEntry]) {
    let size = entries.iter().copied().fold(BvhEntry::VACANT, BvhEntry::including).bounds.size();
    let along = |entry: &BvhEntry| {
        let center = entry.bounds.center();
        if size.x > size.y { center.x } else { center.y }
    };
    entries.sort_unstable_by(|a, b| along(a).total_cmp(&along(b)));
}
