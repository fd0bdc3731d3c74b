//! Global transforms, worked out when they are needed.
//!
//! Bevy's `GlobalTransform` is brought up to date only once a frame, which is too late for a fixed
//! schedule or for a sync in the middle of a frame.

use std::ops::Mul;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::system::SystemParam;
use bevy_math::Affine3A;
use bevy_transform::components::Transform;
use smallvec::SmallVec;

use crate::placement::affine_of;

/// Bevy allows a cycle of parents. A chain this long is taken for one.
const MOST_ANCESTORS: usize = 4096;
/// Lists of relatives that are this short need no allocation.
const USUAL_RELATIVES: usize = 8;

#[derive(SystemParam)]
pub(crate) struct Hierarchy<'w, 's> {
    transforms: Query<'w, 's, Ref<'static, Transform>, Allow<Disabled>>,
    parents: Query<'w, 's, &'static ChildOf, Allow<Disabled>>,
    children: Query<'w, 's, &'static Children, Allow<Disabled>>,
}

impl Hierarchy<'_, '_> {
    /// Not finite if the entity's parents form a cycle. It is multiplied from the root down, so that it
    /// rounds just as in [`Self::visit_descendants`].
    pub fn global(&self, entity: Entity) -> Affine3A {
        let line: SmallVec<[Entity; USUAL_RELATIVES]> =
            std::iter::once(entity).chain(self.ancestors(entity)).collect();
        let downward = line.iter().rev().map(|&entity| self.local(entity));
        downward
            .reduce(Affine3A::mul)
            .filter(|_| line.len() <= MOST_ANCESTORS)
            .unwrap_or(Affine3A::NAN)
    }

    /// The global transform of the entity's parent, or the identity if it has none.
    pub fn of_parent(&self, entity: Entity) -> Affine3A {
        self.ancestors(entity).next().map_or(Affine3A::IDENTITY, |parent| self.global(parent))
    }

    pub fn depth(&self, entity: Entity) -> usize {
        self.ancestors(entity).count()
    }

    /// Whether the transform of the entity or of an ancestor has changed since the system last ran.
    pub fn has_moved(&self, entity: Entity) -> bool {
        let is_changed =
            |entity| self.transforms.get(entity).is_ok_and(|transform| transform.is_changed());
        is_changed(entity) || self.ancestors(entity).any(is_changed)
    }

    /// Visits each descendant with its global transform. One for which `visit` returns false has its own
    /// descendants left out.
    pub fn visit_descendants(
        &self,
        entity: Entity,
        mut visit: impl FnMut(Entity, Affine3A) -> bool,
    ) {
        if !self.children.contains(entity) {
            return;
        }
        let mut parents = SmallVec::<[_; USUAL_RELATIVES]>::new();
        parents.push((entity, self.global(entity)));
        while let Some((parent, of_parent)) = parents.pop() {
            for &child in self.children.get(parent).into_iter().flatten() {
                let global = of_parent * self.local(child);
                // Each entity has one parent, so a cycle can only lead back to the start.
                if child != entity && visit(child, global) {
                    parents.push((child, global));
                }
            }
        }
    }

    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        self.parents.iter_ancestors(entity).take(MOST_ANCESTORS)
    }

    fn local(&self, entity: Entity) -> Affine3A {
        self.transforms.get(entity).map_or(Affine3A::IDENTITY, |transform| affine_of(&transform))
    }
}
