//! Components that have the plug-in move an entity.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_math::Vec2;
use bevy_transform::components::Transform;

/// A velocity in the world's units a second. Each step moves the entity by it, as its [`Motion`] or its
/// [`CharacterController`](crate::CharacterController) says, and writes its `Transform`.
///
/// There is no gravity or friction: those are yours to add. A slide, a bounce or a walk updates the
/// velocity for what it hit, so gravity does not build up on the ground.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform)]
pub struct LinearVelocity(pub Vec2);

impl Deref for LinearVelocity {
    type Target = Vec2;

    fn deref(&self) -> &Vec2 {
        &self.0
    }
}

impl DerefMut for LinearVelocity {
    fn deref_mut(&mut self) -> &mut Vec2 {
        &mut self.0
    }
}

/// How an entity moves by its [`LinearVelocity`]. Sensors and passable tiles block no motion, and neither
/// do the colliders of the entity's own descendants.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(LinearVelocity)]
#[non_exhaustive]
pub enum Motion {
    /// Through everything. It is the default, and the only motion that needs no collider.
    #[default]
    Free,
    /// Along whatever is in the way, pushing what is [`Pushable`](crate::Pushable).
    Slide,
    /// Off whatever is in the way, keeping this share of its speed into the surface.
    Bounce(f32),
    /// Up to whatever is in the way, where its velocity becomes zero.
    Stick,
    /// Along walls, and around the other members of the crowd, which may be thousands. The velocity is
    /// what it would like, and is left unchanged.
    Crowd,
    /// By its whole velocity, carrying what stands on it and pushing what is in the way. It also works
    /// for a [`TileCollider`](crate::TileCollider). A platform counts as a
    /// [`StaticCollider`](crate::StaticCollider), so platforms pass through each other.
    Platform,
}

/// Narrows the layers that stop a slide, a bounce or a walk. A player can then stop at walls, and still
/// overlap enemies and have collision events with them.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockedBy(pub u32);

/// Add this to a member of a crowd to learn how much of its last move it made: 1 for all of it, about 0
/// if it is blocked, and less if it was pushed back.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct CrowdProgress(pub f32);

impl Default for CrowdProgress {
    fn default() -> Self {
        Self(1.0)
    }
}
