//! rstar alone, bulk-loaded each frame.

use std::ops::ControlFlow;

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::{Bounds, Index, Set};

pub struct Rstar;

pub fn envelope([min_x, min_y, max_x, max_y]: Bounds) -> AABB<[f32; 2]> {
    AABB::from_corners([min_x, min_y], [max_x, max_y])
}

fn build(set: impl Set) -> RTree<GeomWithData<Rectangle<[f32; 2]>, u32>> {
    let leaf = |(body, bounds)| GeomWithData::new(Rectangle::from_aabb(envelope(bounds)), body);
    RTree::bulk_load(set.all_bounds().map(leaf).collect())
}

impl Index for Rstar {
    fn pairs(&mut self, set: impl Set, mut found: impl FnMut(u32, u32)) {
        let tree = build(set);
        let both_ways = tree.intersection_candidates_with_other_tree(&tree);
        both_ways.filter(|(a, b)| a.data < b.data).for_each(|(a, b)| found(a.data, b.data));
    }

    fn pairs_between(&mut self, many: impl Set, few: impl Set, mut found: impl FnMut(u32, u32)) {
        let tree = build(few);
        for (a, bounds) in many.all_bounds() {
            let _ = tree.locate_in_envelope_intersecting_int(envelope(bounds), |b| {
                found(a, b.data);
                ControlFlow::<()>::Continue(())
            });
        }
    }
}
