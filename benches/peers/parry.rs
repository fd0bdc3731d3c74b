//! parry's bounding volume hierarchy.

use hitgrid::scenes::SceneKind;
use parry2d::bounding_volume::Aabb;
use parry2d::math::Vector;
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};

use super::{Bounds, Index, Set};

pub struct Parry {
    tree: Bvh,
    workspace: BvhWorkspace,
    /// Updating in place is faster, unless the bodies keep no relation to last frame's tree.
    always_rebuild: bool,
}

pub fn aabb([min_x, min_y, max_x, max_y]: Bounds) -> Aabb {
    Aabb::new(Vector::new(min_x, min_y), Vector::new(max_x, max_y))
}

pub fn build(set: impl Set) -> Bvh {
    let leaves = set.all_bounds().map(|(body, bounds)| (body as usize, aabb(bounds)));
    Bvh::from_iter(BvhBuildStrategy::Binned, leaves)
}

impl Parry {
    pub fn for_scene(scene: SceneKind) -> Self {
        let always_rebuild = scene == SceneKind::Teleport;
        Self { tree: Bvh::new(), workspace: BvhWorkspace::default(), always_rebuild }
    }

    fn update(&mut self, set: impl Set) {
        if self.always_rebuild || self.tree.is_empty() {
            self.tree = build(set);
            return;
        }
        for (body, bounds) in set.all_bounds() {
            self.tree.insert_or_update_partially(aabb(bounds), body, 0.0);
        }
        self.tree.optimize_incremental(&mut self.workspace);
        self.tree.refit(&mut self.workspace);
    }
}

impl Index for Parry {
    fn pairs(&mut self, set: impl Set, mut found: impl FnMut(u32, u32)) {
        self.update(set);
        self.tree.traverse_bvtt_single_tree::<false>(&mut self.workspace, &mut found);
    }

    fn pairs_between(&mut self, many: impl Set, few: impl Set, mut found: impl FnMut(u32, u32)) {
        self.update(few);
        for (a, bounds) in many.all_bounds() {
            self.tree.intersect_aabb(&aabb(bounds)).for_each(|b| found(a, b));
        }
    }
}
