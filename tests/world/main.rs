//! The world, through its public API.

mod batches;
mod bodies;
mod bullets;
mod casts;
mod contacts;
#[path = "../support/counting.rs"]
mod counting;
mod crowd_flow;
mod crowd_moves;
mod crowds;
mod entities;
mod events;
mod faces;
mod fast;
mod filters;
mod interrupts;
mod long_run;
mod memory;
mod options;
mod oracle;
mod pipeline;
mod queries;
#[path = "../support/random.rs"]
mod random;
mod random_operations;
mod replay;
mod separation;
mod shared_grid;
#[path = "../support/threads.rs"]
mod threads;
mod tile_events;
mod tiles;

use hitgrid::{Aabb, Body, BodyHandle, QueryFilter, Shape, Strategy, Target, Vec2, World};

use crate::threads::on_threads;

const ALL: QueryFilter = QueryFilter::new();

/// An empty world for each strategy.
fn worlds() -> impl Iterator<Item = World> {
    Strategy::ALL.iter().map(|&strategy| World::with_strategy(strategy))
}

fn area([left, right]: [f32; 2], [top, bottom]: [f32; 2]) -> Aabb {
    Aabb::new([left, top], [right, bottom])
}

/// A box by its range of x and its range of y.
fn block(xs: [f32; 2], ys: [f32; 2]) -> Body {
    Body::new(Shape::aabb(area(xs, ys)))
}

fn ball(x: f32, y: f32, radius: f32) -> Body {
    Body::new(Shape::circle(radius)).at([x, y])
}

fn add<const N: usize>(world: &mut World, bodies: [Body; N]) -> [BodyHandle; N] {
    bodies.map(|body| world.insert(body).unwrap())
}

/// Updates, and lists the pairs in contact in order.
fn pairs(world: &mut World) -> Vec<(BodyHandle, BodyHandle)> {
    world.update().unwrap();
    let mut pairs: Vec<_> = world.contacts().map(|contact| (contact.a, contact.b)).collect();
    pairs.sort();
    pairs
}

fn bodies_in(world: &World, area: Aabb) -> Vec<BodyHandle> {
    world.query_box(area, ALL).unwrap().filter_map(Target::body).collect()
}

fn position(world: &World, body: BodyHandle) -> Vec2 {
    world.body(body).unwrap().position()
}

#[track_caller]
fn assert_near(found: Vec2, expected: impl Into<Vec2>) {
    let expected = expected.into();
    assert!((found - expected).length() < 1e-4, "{found:?} is not {expected:?}");
}
