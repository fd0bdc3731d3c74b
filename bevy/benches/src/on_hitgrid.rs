//! The plug-in, and the same work on a world with no Bevy around it.

use std::time::Instant;

use bevy::prelude::*;
use bevy_hitgrid::hitgrid::{self, Body, Shape};
use bevy_hitgrid::prelude::*;

use crate::app::{self, Tally};
use crate::{Contender, Lap, RADIUS, Workload};

#[derive(Resource)]
struct StepStarted(Instant);

pub fn plugin(start: Workload) -> Contender {
    // These are exclusive, as the step is, so that nothing else runs between them.
    let before = |world: &mut World| world.insert_resource(StepStarted(Instant::now()));
    let after = |world: &mut World| {
        world.resource_mut::<Tally>().0.step = world.resource::<StepStarted>().0.elapsed()
    };
    let mut app = app::headless(start, |_| (Collider::circle(RADIUS), CollisionEventsEnabled));
    app.add_plugins(HitgridPlugin::default())
        .add_systems(Update, app::set_transforms)
        .add_systems(
            PostUpdate,
            (
                before.before(HitgridSystems),
                after.after(HitgridSystems).before(TransformSystems::Propagate),
            ),
        )
        .add_systems(Last, (app::count::<CollisionStart>, app::count::<CollisionEnd>));
    app::contender(app)
}

pub fn bare_world(start: Workload) -> Contender {
    let mut world = hitgrid::World::new();
    let body = |position: &Vec2| Body::new(Shape::circle(RADIUS)).at(position.to_array()).events();
    let bodies = world
        .insert_many(&Vec::from_iter(start.positions.iter().map(body)))
        .expect("the bodies are valid");
    let movers = Vec::from_iter(bodies.into_iter().step_by(start.stride));
    Box::new(move |workload| {
        let positions = workload.positions.iter().step_by(workload.stride);
        let (xs, ys): (Vec<f32>, Vec<f32>) =
            positions.map(|position| (position.x, position.y)).unzip();
        let started = Instant::now();
        world
            .set_positions_of(&movers, &xs, &ys)
            .and_then(|()| world.update())
            .expect("the scene is valid");
        Lap { whole: started.elapsed(), events: world.events().len(), ..default() }
    })
}
