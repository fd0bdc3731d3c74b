//! The resource that holds hitgrid's world.

use std::fmt;

use bevy_ecs::prelude::*;
use hitgrid::{BodyHandle, Error, Strategy, Target, TileLayerId};

use crate::bodies::BodyLinks;
use crate::complaints::Complaints;
use crate::tiles::TileLinks;

/// The [`hitgrid::World`] that mirrors the colliders. Use it to change a setting, or for a call that
/// [`SpatialQuery`](crate::SpatialQuery) lacks.
#[derive(Resource, Default)]
pub struct CollisionWorld {
    /// The user data of each body is the bits of its entity.
    pub(crate) world: hitgrid::World,
    pub(crate) bodies: BodyLinks,
    pub(crate) tiles: TileLinks,
    pub(crate) complaints: Complaints,
    /// The entities that were given a new `CollidingEntities` while they may be in collisions.
    pub(crate) unlisted: Vec<Entity>,
}

impl CollisionWorld {
    /// The world, with its queries, contacts and statistics.
    pub fn world(&self) -> &hitgrid::World {
        &self.world
    }

    /// The body for an entity's [`Collider`](crate::Collider), once that has been synced.
    pub fn body(&self, entity: Entity) -> Option<BodyHandle> {
        self.bodies.get(entity).map(|link| link.body)
    }

    /// The layer for an entity's [`TileCollider`](crate::TileCollider), once that has been synced.
    pub fn tile_layer(&self, entity: Entity) -> Option<TileLayerId> {
        self.tiles.id_of(entity)
    }

    /// The entity of a body, or of the layer that holds a tile.
    pub fn entity(&self, target: Target) -> Option<Entity> {
        match target {
            Target::Body(body) => {
                self.world.body(body).ok().map(|body| Entity::from_bits(body.user_data()))
            }
            _ => self.tiles.entity_of(target.tile()?.layer),
        }
    }

    /// Chooses the broad phase.
    pub fn set_strategy(&mut self, strategy: Strategy) {
        self.world.set_strategy(strategy);
    }

    /// Sets the most candidate pairs that a step may have.
    pub fn set_pair_limit(&mut self, limit: usize) {
        self.world.set_pair_limit(limit);
    }

    /// Sets how far the members of a crowd may overlap, as a share of their radius.
    ///
    /// # Errors
    /// As for [`hitgrid::World::set_crowd_softness`].
    pub fn set_crowd_softness(&mut self, softness: f32) -> Result<(), Error> {
        self.world.set_crowd_softness(softness)
    }
}

impl fmt::Debug for CollisionWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("CollisionWorld").field(&self.world).finish()
    }
}
