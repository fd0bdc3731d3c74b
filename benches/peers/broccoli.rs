//! broccoli's tree, rebuilt each frame from the order that the last frame left.

use broccoli::Tree;
use broccoli::aabb::pin::AabbPin;
use broccoli::axgeom::Rect;

use super::{Bounds, Index, Set};

#[derive(Default)]
pub struct Broccoli(Vec<(Rect<f32>, u32)>);

fn rect([min_x, min_y, max_x, max_y]: Bounds) -> Rect<f32> {
    Rect::new(min_x, max_x, min_y, max_y)
}

impl Broccoli {
    fn tree(&mut self, set: impl Set) -> Tree<'_, (Rect<f32>, u32)> {
        if self.0.is_empty() {
            self.0.extend(set.all_bounds().map(|(body, bounds)| (rect(bounds), body)));
        }
        self.0.iter_mut().for_each(|(bounds, body)| *bounds = rect(set.bounds(*body)));
        Tree::new(&mut self.0)
    }
}

impl Index for Broccoli {
    fn pairs(&mut self, set: impl Set, mut found: impl FnMut(u32, u32)) {
        self.tree(set).find_colliding_pairs(|a, b| found(a.1, b.1));
    }

    fn pairs_between(&mut self, many: impl Set, few: impl Set, mut found: impl FnMut(u32, u32)) {
        // `find_colliding_pairs_with` reports only bodies that lie wholly inside another.
        let mut tree = self.tree(few);
        for (a, bounds) in many.all_bounds() {
            tree.find_all_intersect_rect(AabbPin::new(&mut rect(bounds)), |_, b| found(a, b.1));
        }
    }
}
