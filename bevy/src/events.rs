//! What a step reports. Each event is written as a message, and then triggered for observers.

use std::ops::Deref;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use hitgrid::TileRef;

/// Two colliders have come to overlap, where either is a [`Sensor`](crate::Sensor), or has
/// [`CollisionEventsEnabled`](crate::CollisionEventsEnabled) or [`CollidingEntities`]. Touching is not
/// overlapping.
///
/// There is one message for the pair. Observers are triggered twice, with each entity as `collider1`.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollisionStart {
    /// One entity, which is the target for observers.
    #[event_target]
    pub collider1: Entity,
    /// The other.
    pub collider2: Entity,
}

/// The overlap of a [`CollisionStart`] has ended. Every start gets one, so either entity may have been
/// despawned.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollisionEnd {
    /// One entity, which is the target for observers.
    #[event_target]
    pub collider1: Entity,
    /// The other.
    pub collider2: Entity,
}

/// The entities that this one overlapped at the last step. Add it to a collider, and the plug-in fills it.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq)]
pub struct CollidingEntities(pub(crate) EntityHashSet);

impl Deref for CollidingEntities {
    type Target = EntityHashSet;

    fn deref(&self) -> &EntityHashSet {
        &self.0
    }
}

/// An entity ran into something. One with [`SweptCcd`](crate::SweptCcd) gets this for all that its sweep
/// meets. One with [`CollisionEventsEnabled`](crate::CollisionEventsEnabled) gets it in each step in which a
/// solid stops or deflects its slide, bounce or walk.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The entity that moved.
    pub entity: Entity,
    /// The collider or tile collider that it hit.
    pub other: Entity,
    /// The tile, if it hit one.
    pub tile: Option<TileRef>,
    /// Where they touched.
    pub point: Vec2,
    /// A unit vector out of what it hit.
    pub normal: Vec2,
    /// Whether this stopped or deflected the entity.
    pub blocked: bool,
}

/// An entity is inside a solid and has no way out, or a platform has pressed it against one. This is sent
/// in each step in which either tries to move.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crushed {
    /// The entity that has no room.
    pub entity: Entity,
}

/// An entity with [`TileEventsEnabled`](crate::TileEventsEnabled) has come to overlap a kind of passable
/// tile. A walk across a lake gives one, however many tiles the lake has.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TileEntered {
    /// The entity that entered.
    pub entity: Entity,
    /// The entity with the [`TileCollider`](crate::TileCollider).
    pub tile_collider: Entity,
    /// The tile by which it entered.
    pub tile: TileRef,
}

/// The overlap of a [`TileEntered`] has ended. Each of those gets one, with the same fields.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TileLeft {
    /// The entity that left, which may have been despawned.
    pub entity: Entity,
    /// The entity with the [`TileCollider`](crate::TileCollider), which may have been despawned.
    pub tile_collider: Entity,
    /// The tile by which it entered.
    pub tile: TileRef,
}
