//! Sorting boxes along a curve, and again wherever they crowd, so that a run of them makes a compact
//! node of a tree.

use super::{Centers, Curve, Keyer};
use crate::broad::Bodies;
use crate::broad::sort::{Keyed, RadixSorter};
use crate::geometry::Aabb;
use crate::scratch::room;
use crate::simd::{Isa, LANES};

/// From this many doublings above the typical size, an entry would bloat the boxes of its
/// neighbors, so it sorts after all of them.
const OVERSIZED_DOUBLINGS: u32 = 4;
/// A cell with up to this many items is not worth a curve of its own.
const UNCROWDED: usize = 12;

/// The memory for sorting.
#[derive(Debug, Default)]
pub(crate) struct SpatialOrder {
    pub curve: Curve,
    xs: Vec<f32>,
    ys: Vec<f32>,
    /// The exponent of each entry's size.
    scales: Vec<f32>,
    keys: Vec<u32>,
    sorted: Vec<Keyed>,
    sorter: RadixSorter,
}

/// Lists the positions up to `count`, without keys.
pub(crate) fn unsorted(order: &mut Vec<Keyed>, count: usize) -> &mut [Keyed] {
    let order = room(order, count);
    order.iter_mut().zip(0..).for_each(|(keyed, position)| *keyed = [0, position]);
    order
}

impl SpatialOrder {
    /// Makes room to sort this many boxes without allocating.
    pub fn reserve(&mut self, count: usize) {
        [&mut self.xs, &mut self.ys, &mut self.scales]
            .into_iter()
            .for_each(|column| _ = room(column, count));
        room(&mut self.keys, count.next_multiple_of(LANES));
        room(&mut self.sorted, count);
        self.sorter.reserve(count);
    }

    /// Lists the positions up to `count` in the order of their boxes, each with its key on a curve
    /// that spans them all.
    pub fn sort_all<'a>(
        &mut self,
        isa: Isa,
        order: &'a mut Vec<Keyed>,
        count: usize,
        bounds: impl Fn(usize) -> Aabb,
    ) -> &'a mut [Keyed] {
        let order = room(order, count);
        self.make_keys(isa, (0..count).map(bounds));
        self.sorter.sort(isa, &self.keys[..count], 0, order);
        order
    }

    /// Sorts the items of each crowded cell of a sorted list along a curve of their own, and so on
    /// down. This leaves the keys themselves unsorted.
    pub fn sort_crowded_cells(
        &mut self,
        isa: Isa,
        order: &mut [Keyed],
        bounds: &impl Fn(usize) -> Aabb,
    ) {
        let (mut done, mut at) = (0, 0);
        while at + UNCROWDED < order.len() {
            let key = order[at][0];
            if key != order[at + UNCROWDED][0] {
                at += UNCROWDED / 2;
                continue;
            }
            let in_cell = |keyed: &&Keyed| keyed[0] == key;
            let start = at - order[done..at].iter().rev().take_while(in_cell).count();
            at += order[at..].iter().take_while(in_cell).count();
            done = at;
            let cell = &mut order[start..at];
            self.sort(isa, cell, bounds);
            if cell[0][0] != cell[cell.len() - 1][0] {
                self.sort_crowded_cells(isa, cell, bounds);
            }
        }
    }

    /// Gives the listed boxes keys on a curve that spans just them, and sorts the list.
    pub fn sort(&mut self, isa: Isa, order: &mut [Keyed], bounds: impl Fn(usize) -> Aabb) {
        self.make_keys(isa, order.iter().map(|&[_, position]| bounds(position as usize)));
        self.apply_keys(isa, order);
    }

    /// Gives the listed positions other keys and sorts them by those, unless they are all alike.
    pub fn sort_by_key(&mut self, isa: Isa, order: &mut [Keyed], key: impl Fn(usize) -> u32) {
        let keys = room(&mut self.keys, order.len());
        keys.iter_mut().zip(&*order).for_each(|(slot, &[_, at])| *slot = key(at as usize));
        if keys.iter().any(|&key| key != keys[0]) {
            self.apply_keys(isa, order);
        }
    }

    fn apply_keys(&mut self, isa: Isa, order: &mut [Keyed]) {
        let sorted = room(&mut self.sorted, order.len());
        self.sorter.sort(isa, &self.keys[..order.len()], 0, sorted);
        for [_, position] in sorted.iter_mut() {
            *position = order[*position as usize][1];
        }
        order.copy_from_slice(sorted);
    }

    fn make_keys(&mut self, isa: Isa, boxes: impl ExactSizeIterator<Item = Aabb>) {
        let count = boxes.len();
        let [xs, ys, scales] =
            [&mut self.xs, &mut self.ys, &mut self.scales].map(|c| room(c, count));
        // Reserve room to sort any subset of these boxes later.
        room(&mut self.sorted, count);
        let (mut total_scale, mut sized) = (0u64, 0u64);
        for (at, bounds) in (0..count).zip(boxes) {
            let half_perimeter = bounds.size().x + bounds.size().y;
            let scale = half_perimeter.abs().to_bits() >> (f32::MANTISSA_DIGITS - 1);
            (xs[at], ys[at], scales[at]) = (bounds.center().x, bounds.center().y, scale as f32);
            total_scale += u64::from(scale);
            sized += u64::from(scale > 0);
        }
        let oversized = ((total_scale / sized.max(1)) as u32 + OVERSIZED_DOUBLINGS) as f32;
        let keys = room(&mut self.keys, count.next_multiple_of(LANES));
        fill_keys(isa, self.curve, [xs, ys, scales], oversized, keys);
    }
}

/// Not generic, so that it is compiled once.
fn fill_keys(
    isa: Isa,
    curve: Curve,
    [xs, ys, scales]: [&[f32]; 3],
    oversized: f32,
    keys: &mut [u32],
) {
    if xs.is_empty() {
        return;
    }
    // Only the centers of these circles are read.
    let (centers, all) = (Bodies::circles(xs, ys, scales), 0..xs.len());
    let keyer = Keyer::fine(curve, Centers::of(isa, centers, all.clone()), xs.len());
    keyer.fill(isa, centers, all, keys);
    for (key, &scale) in keys.iter_mut().zip(scales) {
        *key |= u32::from(scale > oversized) << keyer.key_bits();
    }
}
