//! Moving the entities that nothing stops.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use bevy_math::Vec2;
use bevy_time::Time;
use bevy_transform::components::Transform;

use super::displacement;
use crate::character::CharacterController;
use crate::collision_world::CollisionWorld;
use crate::complaints::Failure;
use crate::hierarchy::Hierarchy;
use crate::motion::{LinearVelocity, Motion};
use crate::options::ColliderDisabled;
use crate::placement::Placement;
use crate::write_back::{Goal, Transforms};

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Flier {
    entity: Entity,
    velocity: &'static LinearVelocity,
    transform: &'static mut Transform,
    motion: Option<&'static Motion>,
    is_character: Has<CharacterController>,
    is_disabled: Has<ColliderDisabled>,
    is_child: Has<ChildOf>,
}

/// It changes only transforms, and returns whether there were any for a sync to follow.
pub(crate) fn move_freely(
    time: Res<Time>,
    mut collisions: ResMut<CollisionWorld>,
    mut access: ParamSet<(Query<Flier>, Hierarchy, Transforms)>,
    mut children: Local<Vec<Goal>>,
) -> bool {
    let mut has_moved = false;
    access.p0().iter_mut().for_each(|flier| {
        let FlierItem {
            entity,
            velocity,
            mut transform,
            motion,
            is_character,
            is_disabled,
            is_child,
        } = flier;
        let is_free = is_disabled || !is_character && matches!(motion, None | Some(Motion::Free));
        if !is_free {
            return;
        }
        match displacement(velocity, &time) {
            Ok(Vec2::ZERO) => return,
            Ok(by) if is_child => children.push(Goal { entity, position: by }),
            Ok(by) => transform.translation += by.extend(0.0),
            Err(cause) => return collisions.complaints.log(Failure::Motion(entity), cause),
        }
        has_moved = true;
    });
    // So far each goal is relative to where its entity is.
    let hierarchy = access.p1();
    for goal in &mut *children {
        goal.position += Placement::from(hierarchy.global(goal.entity)).position;
    }
    access.p2().place(&mut children, |_| {});
    has_moved
}
