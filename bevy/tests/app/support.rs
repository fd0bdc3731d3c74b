//! An app whose frames each last a sixty-fourth of a second, so that moves are exact.

use std::time::Duration;

use bevy::ecs::system::RunSystemOnce;
pub use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
pub use bevy_hitgrid::prelude::*;

pub const RATE: f32 = 64.0;

pub struct Game(pub App);

impl Game {
    pub fn new() -> Self {
        Self::with(HitgridPlugin::default())
    }

    pub fn with(plugin: HitgridPlugin) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, TransformPlugin, plugin)).insert_resource(
            TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(1.0 / RATE)),
        );
        // No time passes in the first frame.
        app.update();
        Self(app)
    }

    pub fn spawn(&mut self, [x, y]: [f32; 2], bundle: impl Bundle) -> Entity {
        self.0.world_mut().spawn((Transform::from_xyz(x, y, 0.0), bundle)).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.0.world_mut().entity_mut(entity)
    }

    pub fn get<T: Component>(&self, entity: Entity) -> &T {
        self.0.world().get(entity).unwrap()
    }

    pub fn edit<T: Component<Mutability = bevy::ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, T> {
        self.0.world_mut().get_mut(entity).unwrap()
    }

    pub fn put(&mut self, entity: Entity, [x, y]: [f32; 2]) {
        self.edit::<Transform>(entity).translation = Vec3::new(x, y, 0.0);
    }

    /// Where Bevy draws it.
    pub fn position(&self, entity: Entity) -> [f32; 2] {
        self.get::<GlobalTransform>(entity).translation().xy().into()
    }

    pub fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.0.update());
    }

    pub fn drain<M: Message>(&mut self) -> Vec<M> {
        self.0.world_mut().resource_mut::<Messages<M>>().drain().collect()
    }

    /// Runs a frame, and gives the pairs that started and those that ended.
    pub fn step(&mut self) -> (Vec<[Entity; 2]>, Vec<[Entity; 2]>) {
        self.run(1);
        let starts =
            self.drain::<CollisionStart>().into_iter().map(|e| pair(e.collider1, e.collider2));
        let ends = self.drain::<CollisionEnd>().into_iter().map(|e| pair(e.collider1, e.collider2));
        (starts.collect(), ends.collect())
    }

    pub fn ask<T: 'static>(
        &mut self,
        ask: impl Fn(&SpatialQuery) -> T + Send + Sync + 'static,
    ) -> T {
        self.0.world_mut().run_system_once(move |query: SpatialQuery| ask(&query)).unwrap()
    }

    pub fn at(&mut self, point: [f32; 2]) -> Vec<Entity> {
        self.ask(move |query| query.point_intersections(point.into(), &default()))
    }

    pub fn world(&self) -> &bevy_hitgrid::hitgrid::World {
        self.0.world().resource::<CollisionWorld>().world()
    }
}

pub fn pair(a: Entity, b: Entity) -> [Entity; 2] {
    [a.min(b), a.max(b)]
}

/// The velocity that covers this much in a frame.
pub fn each_frame(x: f32, y: f32) -> LinearVelocity {
    LinearVelocity(Vec2::new(x, y) * RATE)
}

pub fn block(width: f32, height: f32) -> impl Bundle {
    (Collider::rectangle(width, height), StaticCollider)
}

pub fn assert_near(found: [f32; 2], expected: [f32; 2]) {
    assert!(Vec2::from(found).distance(expected.into()) < 1e-3, "{found:?} is not {expected:?}");
}
