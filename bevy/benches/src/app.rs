//! What every contender's app has: the scene's positions, a clock, and a count of events.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;

use crate::{Contender, Lap, Workload};

/// The length of a frame, which is also Bevy's default fixed time step.
pub const FRAME: Duration = Duration::from_micros(15_625);

/// The entity moves, and has this number in the scene.
#[derive(Component)]
pub struct Follows(pub usize);

/// A game's entities are of several kinds, so a query does not give them in the order of spawning.
#[derive(Component)]
struct OtherKind;

#[derive(Resource, Default)]
pub struct Positions(pub Vec<Vec2>);

#[derive(Resource, Default)]
pub struct Tally(pub Lap);

pub fn headless<B: Bundle>(start: Workload, collider_at: fn(Vec2) -> B) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .init_resource::<Positions>()
        .init_resource::<Tally>()
        .add_systems(Startup, {
            let (positions, stride) = (start.positions.to_vec(), start.stride);
            move |mut commands: Commands| {
                for (number, position) in positions.iter().enumerate() {
                    commands
                        .spawn((
                            collider_at(*position),
                            Transform::from_translation(position.extend(0.0)),
                        ))
                        .insert_if(Follows(number), || number.is_multiple_of(stride))
                        .insert_if(OtherKind, || number.is_multiple_of(3));
                }
            }
        });
    app
}

pub fn set_transforms(positions: Res<Positions>, mut movers: Query<(&Follows, &mut Transform)>) {
    for (follows, mut transform) in &mut movers {
        transform.translation = positions.0[follows.0].extend(0.0);
    }
}

pub fn count<M: Message>(mut messages: MessageReader<M>, mut tally: ResMut<Tally>) {
    tally.0.events += messages.read().map(std::hint::black_box).fold(0, |count, _| count + 1);
}

/// Handing over the positions is not timed.
pub fn contender(mut app: App) -> Contender {
    app.finish();
    app.cleanup();
    Box::new(move |workload| {
        workload.positions.clone_into(&mut app.world_mut().resource_mut::<Positions>().0);
        let started = Instant::now();
        app.update();
        let whole = started.elapsed();
        Lap { whole, ..std::mem::take(&mut app.world_mut().resource_mut::<Tally>().0) }
    })
}
