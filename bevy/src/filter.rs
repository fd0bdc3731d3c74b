//! What a spatial query sees.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use hitgrid::{Layers, QueryFilter, Target};

use crate::collision_world::CollisionWorld;

/// Narrows a [`SpatialQuery`](crate::SpatialQuery). By default, a query sees every enabled collider and
/// tile, sensors and passable tiles included.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct SpatialQueryFilter {
    mask: Layers,
    excluded: EntityHashSet,
    solid_only: bool,
}

impl Default for SpatialQueryFilter {
    fn default() -> Self {
        Self::from_mask(Layers::ALL.to_bits())
    }
}

impl SpatialQueryFilter {
    /// Sees only what is on one of these layers. This is the cheapest way to narrow a query.
    pub fn from_mask(mask: u32) -> Self {
        Self { mask: mask.into(), excluded: EntityHashSet::new(), solid_only: false }
    }

    /// Sees everything but these colliders and tile colliders.
    pub fn from_excluded_entities(entities: impl IntoIterator<Item = Entity>) -> Self {
        Self::default().with_excluded_entities(entities)
    }

    /// Replaces the layers that it sees.
    pub fn with_mask(self, mask: u32) -> Self {
        Self { mask: mask.into(), ..self }
    }

    /// Skips these too.
    pub fn with_excluded_entities(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.excluded.extend(entities);
        self
    }

    /// Skips sensors and passable tiles.
    pub fn solid_only(self) -> Self {
        Self { solid_only: true, ..self }
    }

    /// Lends hitgrid's form of the filter.
    pub(crate) fn with<T>(
        &self,
        collisions: &CollisionWorld,
        ask: impl FnOnce(QueryFilter) -> T,
    ) -> T {
        let is_seen = |_: usize, target: Target| {
            collisions.entity(target).is_some_and(|entity| !self.excluded.contains(&entity))
        };
        let filter = QueryFilter::new().mask(self.mask);
        let filter = if self.solid_only { filter.solid_only() } else { filter };
        ask(if self.excluded.is_empty() { filter } else { filter.batch_predicate(&is_seen) })
    }
}
