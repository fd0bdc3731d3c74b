//! What each feature of a world adds to a frame of plain circles.

use hitgrid::scenes::{Scene, SceneKind};
use hitgrid::{Body, QueryFilter, Ray, Shape, Vec2, World};

use crate::Options;
use crate::detector::{BODIES, SEED, scene};
use crate::race::{Race, Time};
use crate::results::{Heat, Results};
use crate::world::{bodies_of, circles, follow, world_of};

#[derive(Clone, Copy)]
struct Workload {
    name: &'static str,
    /// Makes a body of the scene's circle with this number.
    body: fn(usize, Body) -> Body,
    /// Fixed circles in the same square, for each 100 that move.
    fixed_percent: usize,
    rays: usize,
}

const PLAIN: Workload =
    Workload { name: "Plain circles", body: |_, body| body, fixed_percent: 0, rays: 0 };

const WORKLOADS: [Workload; 12] = [
    PLAIN,
    Workload { name: "All ask for events", body: |_, body| body.events(), ..PLAIN },
    Workload {
        name: "One is a box",
        body: |at, body| if at == 0 { square() } else { body },
        ..PLAIN
    },
    Workload { name: "All are boxes", body: |_, _| square(), ..PLAIN },
    Workload { name: "Two teams, each meeting only the other", body: team::<2>, ..PLAIN },
    Workload { name: "Eight such teams", body: team::<8>, ..PLAIN },
    Workload {
        name: "One in 100 is fast",
        body: |at, body| if at % 100 == 0 { body.fast() } else { body },
        ..PLAIN
    },
    Workload { name: "All are fast", body: |_, body| body.fast(), ..PLAIN },
    Workload { name: "Among a hundredth as many fixed", fixed_percent: 1, ..PLAIN },
    Workload { name: "Among as many fixed", fixed_percent: 100, ..PLAIN },
    Workload { name: "Then 10 rays", rays: 10, ..PLAIN },
    Workload { name: "Then 1,000 rays", rays: 1000, ..PLAIN },
];

fn square() -> Body {
    Body::new(Shape::rectangle([1.0, 1.0]))
}

fn team<const TEAMS: usize>(at: usize, body: Body) -> Body {
    let own = 1u32 << (at % TEAMS);
    body.layers(own).mask(!own)
}

fn cast_from_bodies(world: &World, scene: &Scene, rays: usize) -> usize {
    let cast = |&(at, &body): &(u32, _)| {
        let [x, y, _] = circles(scene).get(at);
        let ray = Ray::new([x, y], Vec2::new(0.6, 0.8));
        world.cast_ray(ray, QueryFilter::new().ignore(body)).expect("the ray is valid").is_some()
    };
    (0..).zip(world.handles()).take(rays).filter(cast).count()
}

pub fn workloads(options: &Options, results: &mut Results) {
    let count = options.size(BODIES);
    let start = scene(SceneKind::Uniform, count);
    let ground = Scene::new(SceneKind::Uniform, count, SEED + 1).expect("the size is allowed");
    let mut race = Race::new(start.clone(), Scene::step).unlike();
    for Workload { name, body, fixed_percent, rays } in WORKLOADS {
        let moving = bodies_of(&start).enumerate().map(|(at, circle)| body(at, circle));
        let fixed = bodies_of(&ground).take(count * fixed_percent / 100).map(Body::fixed);
        let mut world = world_of(moving.chain(fixed));
        race = race.with(name, move |scene| {
            follow(&mut world, scene) + cast_from_bodies(&world, scene, rays)
        });
    }
    let heat =
        |time: Time| Heat { label: time.name.into(), times: vec![Time { name: "world", ..time }] };
    results.workloads.extend(race.run().into_iter().map(heat));
}
