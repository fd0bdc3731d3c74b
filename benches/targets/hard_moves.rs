//! Moves and queries whose cost could grow with what they do not touch, each against an easy twin.

use std::f32::consts::TAU;
use std::time::Duration;

use hitgrid::scenes::SceneKind;
use hitgrid::{
    Body, Mover, QueryFilter, Response, Rotation, Shape, TileFilter, TileKind, TileLayer, Vec2,
};

use crate::Options;
use crate::detector::scene;
use crate::race::Race;
use crate::results::Results;
use crate::results::Target::Within;
use crate::world::{bodies_of, circles, world_of};

type Work = Box<dyn FnMut(&()) -> usize>;

pub fn hard_moves(options: &Options, results: &mut Results) {
    let (fixed, side, parts) = (options.size(50_000), options.size(1000), options.size(2000));
    let cases = [
        ("1,000 circles in a square of side 30, against 63", [crowd(30.0), crowd(63.0)], 20.0),
        (
            "a move by 440 that stops at once, against one by 20",
            [440.0, 20.0].map(|by| stopped_move(fixed, by)),
            4.0,
        ),
        (
            "a diagonal segment on 1,000² tiles, against a level one",
            [1.0, 0.0].map(|slope| beam(side, slope)),
            6.0,
        ),
        ("rings of 2,000 parts, against 500", [parts, parts / 4].map(rings), 6.0),
    ];
    for (case, [hard, easy], most) in cases {
        let race = Race::new((), |()| {}).unlike().within(Duration::from_millis(500));
        let times = race.with("hard", hard).with("easy", easy).run();
        results.compare(
            "Hard moves against easy ones",
            case,
            times[0],
            times[1],
            Within(most, most),
        );
    }
}

/// Each body takes one short step. In a small square, most start inside others.
fn crowd(side: f32) -> Work {
    const BODIES: usize = 1000;
    let (scene, scale) = (scene(SceneKind::Uniform, BODIES), side / (4.0 * BODIES as f32).sqrt());
    let [xs, ys, _] = circles(&scene).0;
    let start = world_of(
        xs.iter().zip(ys).map(|(&x, &y)| Body::new(Shape::circle(0.5)).at(Vec2::new(x, y) * scale)),
    );
    Box::new(move |()| {
        let mut world = start.clone();
        let hits = |&body| {
            world.move_body(body, [0.1, 0.0], Mover::default()).expect("valid").hits().len()
        };
        start.handles().iter().map(hits).sum()
    })
}

/// From outside one corner of a field of fixed circles, toward the opposite one.
fn stopped_move(count: usize, by: f32) -> Work {
    let corner = Vec2::new(1.0, 1.0) * -((count as f32).sqrt() + 2.0);
    let world = world_of(bodies_of(&scene(SceneKind::Uniform, count)).map(Body::fixed));
    Box::new(move |()| {
        let moved = world.move_shape(
            &Shape::circle(1.5),
            corner,
            [by, by],
            Response::Stick,
            QueryFilter::new(),
        );
        moved.expect("valid").hits().len()
    })
}

fn beam(side: usize, slope: f32) -> Work {
    let layer =
        TileLayer::from_ids([1.0, 1.0], side, &vec![1u8; side * side], |_| TileKind::full());
    let (layer, length) = (layer.expect("the map is valid"), side as f32 - 1.0);
    let segment = Shape::segment([0.25, 0.5], [length, 0.5 + length * slope]);
    Box::new(move |()| {
        layer.query_shape(&segment, Vec2::ZERO, TileFilter::ALL).expect("valid").len()
    })
}

/// One ring inside another: their distance, a move, and an escape from where they cross.
fn rings(parts: usize) -> Work {
    let ring = |radius: f32| {
        let corner = |at| {
            Rotation::from_radians(TAU * (at % parts) as f32 / parts as f32).apply(Vec2::X * radius)
        };
        Shape::polyline((0..=parts).map(corner)).expect("the ring is valid")
    };
    let (inner, outer) = (ring(90.0), ring(100.0));
    let world = world_of([Body::new(outer.clone()).fixed()]);
    Box::new(move |()| {
        let [a, b] = [&inner, &outer].map(|ring| ring.at([0.0, 0.0]).expect("valid"));
        let hits = |from: [f32; 2]| {
            let moved =
                world.move_shape(&inner, from, [20.0, 0.0], Response::Stick, QueryFilter::new());
            moved.expect("valid").hits().len()
        };
        a.distance(b).distance as usize + hits([0.0, 0.0]) + hits([11.0, 0.0])
    })
}
