//! The plug-in, and the order of its step.

use bevy_app::{App, Plugin, PostStartup, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_time::Time;
use bevy_transform::TransformSystems;

use crate::collision_world::CollisionWorld;
use crate::events::{CollisionEnd, CollisionStart, Crushed, Impact, TileEntered, TileLeft};
use crate::moving::{crowd, free, single};
use crate::report::{self, Reports};
use crate::sync::{self, sync_colliders};
use crate::write_back::{Arrivals, write_back};

/// Steps collisions once each time a schedule runs: by default `PostUpdate`, before transforms are
/// propagated.
#[derive(Clone, Copy, Debug)]
pub struct HitgridPlugin {
    schedule: InternedScheduleLabel,
}

impl HitgridPlugin {
    /// Steps in another schedule, such as `FixedPostUpdate` for a game whose rules are in `FixedUpdate`.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern() }
    }
}

impl Default for HitgridPlugin {
    fn default() -> Self {
        Self::new(PostUpdate)
    }
}

/// The plug-in's step. Order your systems before or after it, or give it a run condition to pause it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct HitgridSystems;

impl Plugin for HitgridPlugin {
    fn build(&self, app: &mut App) {
        app.init_resource::<CollisionWorld>()
            .init_resource::<Arrivals>()
            .init_resource::<Reports>()
            .init_resource::<Time>()
            .add_message::<CollisionStart>()
            .add_message::<CollisionEnd>()
            .add_message::<Impact>()
            .add_message::<Crushed>()
            .add_message::<TileEntered>()
            .add_message::<TileLeft>()
            .add_observer(sync::on_option::<Insert>)
            .add_observer(sync::on_option::<Remove>)
            .add_observer(sync::on_parent::<Insert>)
            .add_observer(sync::on_parent::<Remove>)
            .add_observer(report::on_new_list)
            .configure_sets(self.schedule, HitgridSystems.before(TransformSystems::Propagate))
            .add_systems(PostStartup, sync_colliders)
            .add_systems(self.schedule, step.in_set(HitgridSystems));
    }
}

/// Its parts run one after another on the same data, so scheduling each would only add waiting.
fn step(world: &mut World) {
    // A new body is placed before it moves, so that its first move is swept too.
    sync_colliders(world);
    if run(world, free::move_freely) == Some(true) {
        sync_colliders(world);
    }
    // Characters then stand on platforms where those end, and the crowd goes around everyone else.
    run(world, single::move_platforms);
    settle(world);
    run(world, single::move_bodies);
    run(world, crowd::move_crowd);
    settle(world);
    // The update moves the fast bodies that stop.
    run(world, report::update);
    settle(world);
    run(world, report::list_collisions);
    run(world, report::write_messages);
    report::trigger_observers(world);
    if let Some(mut collisions) = world.get_resource_mut::<CollisionWorld>() {
        collisions.complaints.end_step();
    }
}

/// Brings transforms up to date with the bodies that have moved, and then their descendants' bodies.
fn settle(world: &mut World) {
    if run(world, write_back) == Some(true) {
        sync_colliders(world);
    }
}

/// Runs a system that keeps its state from call to call.
pub(crate) fn run<Out: 'static, Marker>(
    world: &mut World,
    system: impl IntoSystem<(), Out, Marker> + 'static,
) -> Option<Out> {
    let outcome = world.run_system_cached(system);
    outcome
        .inspect_err(|cause| log::error!("hitgrid cannot run; was HitgridPlugin added? {cause}"))
        .ok()
}
