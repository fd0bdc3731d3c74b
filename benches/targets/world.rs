//! The targets for `World::update`.

use std::f32::consts::TAU;

use hitgrid::scenes::{Columns, Scene, SceneKind, ShapesScene};
use hitgrid::{Body, Rotation, Shape, SimdLevel, Strategy, Vec2, World};

use crate::Options;
use crate::detector::{BODIES, NARROW_PHASE, SEED, scene};
use crate::figures::grouped;
use crate::peers::{self, Circles, Set};
use crate::race::{Lap, Race, timed};
use crate::rapier::Rapier;
use crate::results::Results;
use crate::results::Target::{Faster, Within};

const MOVERS: usize = 10_000;

pub fn circles(scene: &Scene) -> Circles<'_> {
    let Columns::Circles(columns) = scene.columns() else { unreachable!("the scene has circles") };
    Circles(columns)
}

/// A body for each of a scene's circles.
pub fn bodies_of(scene: &Scene) -> impl Iterator<Item = Body> {
    let set = circles(scene);
    (0..set.count())
        .map(move |body| set.get(body))
        .map(|[x, y, radius]| Body::new(Shape::circle(radius)).at([x, y]))
}

pub fn world_of(bodies: impl IntoIterator<Item = Body>) -> World {
    let mut world = World::new();
    world.insert_many(&bodies.into_iter().collect::<Vec<_>>()).expect("the bodies are valid");
    world
}

fn move_and_update(world: &mut World, xs: &[f32], ys: &[f32]) -> usize {
    world.set_positions(xs, ys).and_then(|()| world.update()).expect("the scene is valid");
    world.contacts().len()
}

pub fn follow(world: &mut World, scene: &Scene) -> usize {
    let Circles([xs, ys, _]) = circles(scene);
    move_and_update(world, xs, ys)
}

pub fn against_detector(options: &Options, results: &mut Results) {
    for kind in [SceneKind::Uniform, SceneKind::Mixed] {
        let scene = scene(kind, options.size(BODIES));
        let mut world = world_of(bodies_of(&scene));
        let times = Race::new(scene, Scene::step)
            .with("world", |scene| follow(&mut world, scene))
            .with("detector", peers::hitgrid(Strategy::Auto))
            .run();
        results.compare(
            "`World` against `Detector`",
            kind.name(),
            times[0],
            times[1],
            Within(1.3, 1.1),
        );
    }
}

pub fn shapes(options: &Options, results: &mut Results) {
    let scene = ShapesScene::new(options.size(BODIES), SEED).expect("the size is allowed");
    let mut world = world_of(scene.bodies());
    let body = |&handle| world.body(handle).expect("the handle is fresh");
    let mut rapier =
        Rapier::new(world.handles().iter().map(body).map(|body| (body.shape(), body.pose())));
    let frame = |world: &mut World, scene: &ShapesScene| {
        scene.move_bodies(world).and_then(|()| world.update()).expect("the scene is valid");
        world.contacts().len()
    };
    let mut referee = world.clone();
    let theirs = |scene: &ShapesScene| {
        let lap = timed(|| {
            rapier.detect(scene.positions(), scene.rotations());
            0
        });
        let found = frame(&mut referee, scene);
        rapier.assert_agrees(&referee);
        Lap { found, ..lap }
    };
    let times = Race::new(scene, ShapesScene::step)
        .with("world", |scene| frame(&mut world, scene))
        .with_own_clock("rapier", theirs)
        .run();
    results.compare("`World` against rapier", "shapes", times[0], times[1], Faster(10.0, 25.0));
}

/// Regular polygons of 3 to 8 corners, turned every way, in place of the circles of `uniform`.
pub fn narrow_polygons(options: &Options, results: &mut Results) {
    let scene = scene(SceneKind::Uniform, options.size(BODIES));
    let polygon = |corners: u8| {
        let corner = |at: u8| {
            Rotation::from_radians(TAU * f32::from(at) / f32::from(corners)).apply(Vec2::X * 0.6)
        };
        Shape::convex_hull((0..corners).map(corner)).expect("the polygon has area")
    };
    let polygons: Vec<Shape> = (3..=8).map(polygon).collect();
    let at_level = |level: SimdLevel| {
        let shapes = polygons.iter().cycle().take(scene.columns().len()).enumerate();
        let mut world = world_of(shapes.map(|(at, shape)| {
            Body::new(shape.clone()).rotated(Rotation::from_radians(at as f32))
        }));
        world.set_simd(level).expect("the level is available");
        move |scene: &Scene| {
            let found = follow(&mut world, scene);
            Lap { time: world.stats().narrow_time, found }
        }
    };
    let (best, scalar) = (at_level(SimdLevel::best()), at_level(SimdLevel::Scalar));
    let times = Race::new(scene, Scene::step)
        .with_own_clock(SimdLevel::best().name(), best)
        .with_own_clock("scalar", scalar)
        .run();
    results.compare(NARROW_PHASE, "polygons", times[0], times[1], Faster(2.0, 4.0));
}

pub fn among_fixed(options: &Options, results: &mut Results) {
    let movers = scene(SceneKind::Uniform, options.size(MOVERS));
    let start = movers.clone();
    // The movers start spread over all of the fixed bodies, and keep their own speeds.
    let among = |fixed: usize| {
        let ground = Scene::new(SceneKind::Uniform, fixed, SEED + 1).expect("the size is allowed");
        let mut world = world_of(bodies_of(&ground).map(Body::fixed).chain(bodies_of(&start)));
        let spread = (fixed as f32 / start.columns().len() as f32).sqrt() - 1.0;
        let starts = circles(&start).0;
        move |movers: &Scene| {
            let column = |axis: usize| -> Vec<f32> {
                circles(movers).0[axis]
                    .iter()
                    .zip(starts[axis])
                    .map(|(now, start)| now + spread * start)
                    .collect()
            };
            let (xs, ys) = (column(0), column(1));
            timed(|| move_and_update(&mut world, &xs, &ys))
        }
    };
    let times = Race::new(movers, Scene::step)
        .unlike()
        .with_own_clock("1,000,000:", among(options.size(10 * BODIES)))
        .with_own_clock("100,000:", among(options.size(BODIES)))
        .run();
    let case = format!("{} moving", grouped(options.size(MOVERS)));
    results.compare("Ten times the fixed bodies", &case, times[0], times[1], Within(2.0, 1.2));
}
