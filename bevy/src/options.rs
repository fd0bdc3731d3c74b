//! Components that change how a [`Collider`](crate::Collider) behaves. Each may be added, changed or
//! removed at any time.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use hitgrid::{BodyMut, Layers, Side, Sides};

use crate::events::CollidingEntities;
use crate::motion::Motion;

/// Makes a collider report overlaps without blocking anything. A sensor always has collision events.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Sensor;

/// Asks for [`CollisionStart`](crate::CollisionStart) and [`CollisionEnd`](crate::CollisionEnd) for a
/// collider that is no sensor, and for an [`Impact`](crate::Impact) whenever a solid stops its motion.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct CollisionEventsEnabled;

/// Asks for [`TileEntered`](crate::TileEntered) and [`TileLeft`](crate::TileLeft).
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct TileEventsEnabled;

/// Takes a collider or a tile collider out of collisions and queries. Nothing then stops its motion.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct ColliderDisabled;

/// Makes a collider scenery. It is never pushed or carried, and never collides with other scenery. You
/// can still move it.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct StaticCollider;

/// Lets characters and sliding entities push a collider, such as a crate.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct Pushable;

/// Saves the search for overlaps that you never read, such as those within a crowd. Two colliders that
/// both have it get no collision events for their overlap, but still block each other.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct WithoutContacts;

/// Decides who gives way in a [crowd](crate::Motion::Crowd): the lower does. It is zero by default.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CrowdPriority(pub i32);

/// Makes a collider block only what comes at these sides from outside.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct OneWay(pub Sides);

/// A ledge, which is solid from above.
impl Default for OneWay {
    fn default() -> Self {
        Self(Side::MaxY.into())
    }
}

/// The layers that a collider is on and that it meets, with a bit for each of 32 layers. Two colliders
/// meet only if each is on a layer in the other's `filters`. A tile collider uses only `memberships`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct CollisionLayers {
    /// The layers that it is on: by default, the lowest bit.
    pub memberships: u32,
    /// The layers that it meets: by default, all.
    pub filters: u32,
}

impl CollisionLayers {
    /// The layers that a collider is on, and those that it meets.
    pub const fn new(memberships: u32, filters: u32) -> Self {
        Self { memberships, filters }
    }
}

impl Default for CollisionLayers {
    fn default() -> Self {
        Self::new(Layers::DEFAULT.to_bits(), Layers::ALL.to_bits())
    }
}

/// Makes a collider a fast body: each step sweeps it from its previous place, so that it passes through
/// nothing unnoticed. It gets an [`Impact`](crate::Impact) for everything on its way.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct SweptCcd {
    stops_at_solids: bool,
    with_rotation: bool,
}

impl SweptCcd {
    /// Moves the entity back to the first solid that it hits, as for a bullet, and zeroes any
    /// [`LinearVelocity`](crate::LinearVelocity). Keep the shooter and other bullets out of its `filters`,
    /// since it stops at once if it starts inside a solid.
    pub const fn stops_at_solids(self) -> Self {
        Self { stops_at_solids: true, ..self }
    }

    /// Sweeps it through its turns too, as for a sword. Its origin still travels in a straight line, so
    /// put that at the pivot.
    pub const fn with_rotation(self) -> Self {
        Self { with_rotation: true, ..self }
    }
}

/// Insert this along with a new `Transform` when an entity appears somewhere, as on a respawn. That move
/// is not swept, and carries no rider. It applies to the entity's descendants too, and the next sync
/// removes it.
#[derive(Component, Clone, Copy, Debug, Default)]
#[component(storage = "SparseSet")]
pub struct Teleport;

/// Every component that [`Options`] reads.
pub(crate) type AnyOption = (
    (Sensor, CollisionEventsEnabled, CollidingEntities, TileEventsEnabled),
    (ColliderDisabled, Disabled, StaticCollider, Pushable, WithoutContacts),
    (CrowdPriority, OneWay, CollisionLayers, SweptCcd, Motion),
);

#[derive(QueryData)]
pub(crate) struct Options {
    is_sensor: Has<Sensor>,
    asks_for_events: Has<CollisionEventsEnabled>,
    lists_collisions: Has<CollidingEntities>,
    asks_for_tile_events: Has<TileEventsEnabled>,
    is_collider_disabled: Has<ColliderDisabled>,
    is_entity_disabled: Has<Disabled>,
    is_scenery: Has<StaticCollider>,
    motion: Option<&'static Motion>,
    is_pushable: Has<Pushable>,
    is_without_contacts: Has<WithoutContacts>,
    priority: Option<&'static CrowdPriority>,
    one_way: Option<&'static OneWay>,
    layers: Option<&'static CollisionLayers>,
    sweep: Option<&'static SweptCcd>,
}

impl OptionsItem<'_, '_> {
    pub fn is_enabled(&self) -> bool {
        !(self.is_collider_disabled || self.is_entity_disabled)
    }

    /// Platforms would otherwise push and carry each other.
    pub fn is_static(&self) -> bool {
        self.is_scenery || self.motion == Some(&Motion::Platform)
    }

    pub fn layers(&self) -> CollisionLayers {
        self.layers.copied().unwrap_or_default()
    }

    pub fn apply(&self, mut body: BodyMut<'_>) {
        let sweep = self.sweep.copied().unwrap_or_default();
        body.set_enabled(self.is_enabled())
            .set_layers(self.layers().memberships)
            .set_mask(self.layers().filters)
            .set_sensor(self.is_sensor)
            .set_events(self.asks_for_events || self.lists_collisions)
            .set_tile_events(self.asks_for_tile_events)
            .set_pushable(self.is_pushable)
            .set_without_contacts(self.is_without_contacts)
            .set_priority(self.priority.map_or(0, |priority| priority.0))
            .set_solid_sides(self.one_way.map_or(Sides::ALL, |one_way| one_way.0))
            .set_stops_at_solids(sweep.stops_at_solids)
            .set_swept_with_rotation(sweep.with_rotation)
            // A straight sweep would cut the corners that a slide went around.
            .set_swept_along_moves(self.sweep.is_some())
            .set_fast(self.sweep.is_some());
    }
}
