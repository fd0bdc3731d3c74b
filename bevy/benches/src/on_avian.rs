//! avian2d with kinematic bodies, in each way that it can move them, and without what the job does not need.

use avian2d::collision::narrow_phase::NarrowPhaseConfig;
use avian2d::physics_transform::PhysicsTransformConfig;
use avian2d::prelude::*;
use bevy::prelude::*;

use crate::app::{self, FRAME, Follows, Positions};
use crate::{Contender, RADIUS, Workload};

/// The component that the game writes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drive {
    Transform,
    Position,
    Velocity,
}

impl Drive {
    pub const ALL: [Self; 3] = [Self::Transform, Self::Position, Self::Velocity];
}

fn set_positions(positions: Res<Positions>, mut movers: Query<(&Follows, &mut Position)>) {
    for (follows, mut position) in &mut movers {
        position.0 = positions.0[follows.0];
    }
}

fn set_velocities(
    positions: Res<Positions>,
    mut movers: Query<(&Follows, &Position, &mut LinearVelocity)>,
) {
    for (follows, position, mut velocity) in &mut movers {
        velocity.0 = (positions.0[follows.0] - position.0) / FRAME.as_secs_f32();
    }
}

pub fn kinematic(start: Workload, drive: Drive, are_sensors: bool) -> Contender {
    fn body(at: Vec2) -> impl Bundle {
        (
            RigidBody::Kinematic,
            Collider::circle(RADIUS),
            CollisionEventsEnabled,
            Position(at),
            Rotation::IDENTITY,
        )
    }
    let mut app = if are_sensors {
        app::headless(start, |at| (body(at), Sensor))
    } else {
        app::headless(start, body)
    };
    let by_transform = drive == Drive::Transform;
    app.add_plugins(PhysicsPlugins::default().build().disable::<PhysicsInterpolationPlugin>())
        .insert_resource(SubstepCount(1))
        .insert_resource(Gravity::ZERO)
        .insert_resource(NarrowPhaseConfig {
            default_speculative_margin: 0.0,
            contact_tolerance: 0.0,
            match_contacts: false,
        })
        .insert_resource(PhysicsTransformConfig {
            propagate_before_physics: by_transform,
            transform_to_position: by_transform,
            position_to_transform: !by_transform,
            transform_to_collider_scale: false,
        })
        .add_systems(Last, (app::count::<CollisionStart>, app::count::<CollisionEnd>));
    match drive {
        Drive::Transform => app.add_systems(FixedUpdate, app::set_transforms),
        Drive::Position => app.add_systems(FixedUpdate, set_positions),
        Drive::Velocity => app.add_systems(FixedUpdate, set_velocities),
    };
    app::contender(app)
}
