//! What each feature of a world adds to the detector's frame, and what a second thread takes off.

use std::f32::consts::TAU;
use std::time::Duration;

use hitgrid::scenes::{Scene, SceneKind};
use hitgrid::{Body, Rotation, Shape, Strategy, Vec2};

use crate::detector::{BODIES, scene};
use crate::features::{Player, WORKLOADS};
use crate::figures::grouped;
use crate::race::{Race, Time, timed};
use crate::results::Target::{Faster, Within};
use crate::results::{Heat, Results};
use crate::world::{bodies_of, circles, follow, world_of};
use crate::{Options, peers};

/// The races are many, so each is short.
const BUDGET: Duration = Duration::from_millis(700);

pub fn workloads(options: &Options, results: &mut Results) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("threads start");
    let settings = [
        ("A world's frame over the detector's", SceneKind::Uniform, BODIES),
        ("A world's frame, on `clustered`", SceneKind::Clustered, BODIES),
        ("A world's frame, with 1,000,000", SceneKind::Uniform, 10 * BODIES),
    ];
    for (setting, (title, kind, count)) in settings.into_iter().enumerate() {
        let start = scene(kind, options.size(count));
        for workload in WORKLOADS {
            let [mut one, mut two] = [(); 2].map(|()| Player::new(workload, &start));
            let mut race = Race::new(start.clone(), Scene::step)
                .unlike()
                .within(BUDGET)
                .with_own_clock("world", |scene| one.frame(scene))
                .with("detector", peers::hitgrid(Strategy::Auto));
            if setting > 0 {
                race = race.with_own_clock("two", |scene| pool.install(|| two.frame(scene)));
            }
            let times = race.run();
            if let Some((most, aim)) = workload.goal {
                results.compare(title, workload.name, times[0], times[1], Within(most, aim));
            }
            if let Some(&on_two) = times.get(2) {
                assert!(one.world.contacts().eq(two.world.contacts()));
                let case = format!(
                    "{}, `{}`, {}",
                    workload.name,
                    kind.name(),
                    grouped(options.size(count))
                );
                let one = Time { name: "one", ..times[0] };
                results.compare(
                    "A world: two threads against one",
                    &case,
                    on_two,
                    one,
                    Faster(1.4, 1.4),
                );
            } else {
                results.workloads.push(Heat { label: workload.name.into(), times });
            }
        }
    }
}

/// Bodies that are long, slanted or hollow, and a crowd that moves as one, against plainer ones.
pub fn awkward(options: &Options, results: &mut Results) {
    const TITLE: &str = "Awkward bodies against plain ones";
    let start = scene(SceneKind::Uniform, options.size(BODIES / 2));
    let half = (start.columns().len() as f32).sqrt();
    let among = |walls: Vec<Shape>| {
        let mut world = world_of(
            bodies_of(&start).chain(walls.into_iter().map(|wall| Body::new(wall).fixed())),
        );
        move |scene: &Scene| follow(&mut world, scene)
    };
    let lines = |slant: f32| {
        let x = |at: u8| (f32::from(at) / 50.0 - 1.0) * half;
        (0..100)
            .map(|at| {
                Shape::segment(
                    [x(at) * (1.0 - slant) - slant * half, -half],
                    [x(at) * (1.0 - slant) + slant * half, half],
                )
            })
            .collect()
    };
    let ring = Vec::from_iter(
        (0..=240u8)
            .map(|at| Rotation::from_radians(TAU * f32::from(at) / 240.0).apply(Vec2::X * half)),
    );
    let shifting = |shift: f32| {
        let mut world = world_of(
            bodies_of(&start)
                .enumerate()
                .map(|(at, body)| if at % 10 == 0 { body.fast() } else { body }),
        );
        let mut offset = 0.0;
        move |scene: &Scene| {
            offset = shift - offset;
            let [xs, ys] = [0, 1]
                .map(|axis| Vec::from_iter(circles(scene).0[axis].iter().map(|at| at + offset)));
            timed(|| {
                world
                    .set_positions(&xs, &ys)
                    .and_then(|()| world.update())
                    .expect("the scene is valid");
                world.impacts().len()
            })
        }
    };
    let times = Race::new(start.clone(), Scene::step)
        .unlike()
        .within(3 * BUDGET)
        .with("slanted", among(lines(0.5)))
        .with("upright", among(lines(0.0)))
        .with("polyline", among(vec![Shape::polyline(ring.clone()).expect("the ring is valid")]))
        .with(
            "segments",
            among(ring.windows(2).map(|ends| Shape::segment(ends[0], ends[1])).collect()),
        )
        .with_own_clock("shifted", shifting(1000.0))
        .with_own_clock("in place", shifting(0.0))
        .run();
    results.compare(TITLE, "100 long fixed segments", times[0], times[1], Within(3.0, 3.0));
    results.compare(TITLE, "a fixed ring of 240 sides", times[2], times[3], Within(2.0, 2.0));
    results.compare(
        TITLE,
        "one in ten fast, all shifted by 1,000",
        times[4],
        times[5],
        Within(1.5, 1.1),
    );
}
