//! Collisions, spatial queries, characters, crowds and tile maps for 2D Bevy games, without a physics
//! engine.
//!
//! Add [`HitgridPlugin`], and spawn entities with a [`Collider`]. The manual is `docs/bevy.md` in
//! hitgrid's repository.
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_hitgrid::prelude::*;
//!
//! let mut app = App::new();
//! app.add_plugins((MinimalPlugins, HitgridPlugin::default()));
//! let rock = app.world_mut().spawn((Collider::circle(1.0), Transform::from_xyz(1.5, 0.0, 0.0))).id();
//! let ship = app.world_mut().spawn((Collider::circle(1.0), CollidingEntities::default())).id();
//! app.update();
//! assert!(app.world().get::<CollidingEntities>(ship).unwrap().contains(&rock));
//! ```

mod batch;
mod bodies;
mod character;
mod collider;
mod collision_world;
mod complaints;
mod events;
mod filter;
#[cfg(feature = "gizmos")]
mod gizmos;
mod hierarchy;
mod motion;
mod moving;
mod options;
mod placement;
mod plugin;
mod report;
mod spatial_query;
mod sync;
mod tiles;
mod write_back;

pub use hitgrid;
pub use prelude::*;

/// Everything in the crate, and the types of hitgrid that its tiles need.
pub mod prelude {
    pub use hitgrid::{Side, Sides, TileKind};

    pub use crate::character::CharacterController;
    pub use crate::collider::Collider;
    pub use crate::collision_world::CollisionWorld;
    pub use crate::events::{
        CollidingEntities, CollisionEnd, CollisionStart, Crushed, Impact, TileEntered, TileLeft,
    };
    pub use crate::filter::SpatialQueryFilter;
    #[cfg(feature = "gizmos")]
    pub use crate::gizmos::{HitgridDebugPlugin, HitgridGizmos};
    pub use crate::motion::{BlockedBy, CrowdProgress, LinearVelocity, Motion};
    pub use crate::options::{
        ColliderDisabled, CollisionEventsEnabled, CollisionLayers, CrowdPriority, OneWay, Pushable,
        Sensor, StaticCollider, SweptCcd, Teleport, TileEventsEnabled, WithoutContacts,
    };
    pub use crate::plugin::{HitgridPlugin, HitgridSystems};
    pub use crate::spatial_query::{CastHit, ColliderContact, NearCollider, SpatialQuery};
    pub use crate::sync::sync_colliders;
    pub use crate::tiles::TileCollider;
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/bevy.md")]
mod manual {}
