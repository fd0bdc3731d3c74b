//! parry's bounding volume hierarchy.

use hitgrid::scenes::SceneKind;
use parry2d::bounding_volume::Aabb;
use parry2d::math::Vector;
use parry2d::partitioning::{Bvh, BvhBuildStrategy, BvhLeafUpdateStatus, BvhWorkspace};

use super::{Bounds, Index, Set};

/// Change detection needs a margin above zero. A wider one only adds candidates.
const CHANGE_MARGIN: f32 = 0.01;
/// Where few bodies move, the tree decays slowly, and optimizing it in every frame does not pay.
const FRAMES_PER_OPTIMIZATION: usize = 16;

pub struct Parry {
    tree: Bvh,
    workspace: BvhWorkspace,
    upkeep: Upkeep,
    /// The rest serves change detection.
    last_bounds: Vec<Bounds>,
    has_changed: Vec<bool>,
    /// All the leaves that overlap.
    pairs: Vec<[u32; 2]>,
    frames: usize,
}

/// How the tree follows the bodies. Each scene gets the way that is fastest on it.
#[derive(Clone, Copy, PartialEq)]
enum Upkeep {
    Refit,
    /// For bodies that keep no relation to last frame's tree.
    Rebuild,
    /// For bodies that mostly rest: only the changed parts of the tree are walked.
    DetectChanges,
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
        let upkeep = match scene {
            SceneKind::Teleport => Upkeep::Rebuild,
            SceneKind::Resting => Upkeep::DetectChanges,
            _ => Upkeep::Refit,
        };
        let (workspace, last_bounds, has_changed, pairs, frames) = Default::default();
        Self { tree: Bvh::new(), workspace, upkeep, last_bounds, has_changed, pairs, frames }
    }

    fn update(&mut self, set: impl Set) {
        if self.upkeep == Upkeep::Rebuild || self.tree.is_empty() {
            self.tree = build(set);
            return;
        }
        for (body, bounds) in set.all_bounds() {
            self.tree.insert_or_update_partially(aabb(bounds), body, 0.0);
        }
        self.tree.optimize_incremental(&mut self.workspace);
        self.tree.refit(&mut self.workspace);
    }

    /// The walk reports only pairs with a changed leaf, so the others are kept from the last frame.
    fn update_pairs(&mut self, set: impl Set) {
        let Self { tree, workspace, last_bounds, has_changed, pairs, frames, .. } = self;
        if tree.is_empty() {
            *tree = build(set);
            tree.refit(workspace);
            last_bounds.extend(set.all_bounds().map(|(_, bounds)| bounds));
            return tree
                .traverse_bvtt_single_tree::<false>(workspace, &mut |a, b| pairs.push([a, b]));
        }
        has_changed.clear();
        // Comparing with the last bounds spares a resting body the cache miss of finding its leaf.
        has_changed.extend(set.all_bounds().zip(last_bounds).map(|((body, bounds), last)| {
            std::mem::replace(last, bounds) != bounds
                && tree.insert_or_update_partially(aabb(bounds), body, CHANGE_MARGIN)
                    != BvhLeafUpdateStatus::Unchanged
        }));
        *frames += 1;
        if frames.is_multiple_of(FRAMES_PER_OPTIMIZATION) {
            tree.optimize_incremental(workspace);
        }
        tree.refit(workspace);
        pairs.retain(|&[a, b]| !(has_changed[a as usize] | has_changed[b as usize]));
        tree.traverse_bvtt_single_tree::<true>(workspace, &mut |a, b| pairs.push([a, b]));
    }
}

impl Index for Parry {
    fn pairs(&mut self, set: impl Set, mut found: impl FnMut(u32, u32)) {
        if self.upkeep == Upkeep::DetectChanges {
            self.update_pairs(set);
            return self.pairs.iter().for_each(|&[a, b]| found(a, b));
        }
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
