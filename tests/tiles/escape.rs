//! Bodies that start inside something.

use hitgrid::{
    Body, Layers, Mover, Ray, Response, Shape, Side, Sides, TileFilter, TileKind, TileLayer, Vec2,
    World,
};

use crate::maps::Map;
use crate::oracle::{Blob, wide};
use crate::support::{Random, each_shape, level, seeds, slide, v};

#[test]
fn the_way_out_of_a_floor_is_never_along_a_seam() {
    let layer = level(16.0, &["#....", "#####", "#####"]);
    for shape in each_shape(8.0, 8.0) {
        let moved = slide(&layer, &shape, [35.5, 19.0], [5.0, 0.0]);
        assert_eq!((moved.position, moved.crushed), (v(40.5, 12.0), false));
        assert!(moved.hits().iter().all(|hit| hit.started_inside && hit.side == Side::MinY));
        assert_eq!(slide(&layer, &shape, [18.0, 15.0], [0.0, 0.0]).position, v(20.0, 12.0));
    }
}

fn any_way(random: &mut Random) -> Vec2 {
    v(random.between(-1.0, 1.0), random.between(-1.0, 1.0)).normalized().unwrap()
}

/// Whether a free place is in a pocket whose nearer end the body's center cannot get to without
/// going into something. It feels its way there through free places.
fn is_behind_something(map: &Map, body: &Blob, from: Vec2, mut at: Vec2) -> bool {
    let random = &mut Random(0);
    (0..2000).any(|_| {
        let distance = (at - from).length();
        let next = at + any_way(random) * (distance * random.pick(&[0.1, 0.02, 0.004]));
        let wall = map.layer.cast_ray(Ray::between(from, at), TileFilter::ALL).unwrap();
        let is_hidden = wall.is_some_and(|hit| !hit.started_inside);
        if (next - from).length() < distance && map.depth(&body.at(wide(next))) <= 0.0 {
            at = next;
        }
        is_hidden
    })
}

#[test]
fn no_free_place_is_nearer_than_the_way_out() {
    let mut escapes = 0;
    // In the last three, a nearer pocket is only partly hidden.
    for seed in seeds(250).chain([893, 2060, 3910]) {
        let random = &mut Random(seed);
        let map = Map::random(random);
        let (shape, from) = (map.shape(random), map.place(random));
        let (body, moved) = (Blob::of(&shape), slide(&map.layer, &shape, from, [0.0, 0.0]));
        let depth = |at: Vec2| map.depth(&body.at(wide(at)));
        let distance = if moved.crushed {
            assert!(moved.position == from && depth(from) > map.noise(), "seed {seed}");
            shape.at(Vec2::ZERO).unwrap().bounds().size().length()
        } else {
            assert!(depth(moved.position) <= map.noise(), "seed {seed}");
            assert!(moved.position == from || depth(from) > 0.0, "seed {seed}");
            (moved.position - from).length()
        };
        let distance = distance - 2.0 * map.spacing as f32;
        if distance <= 0.0 {
            continue;
        }
        for _ in 0..150 {
            let at = from + any_way(random) * (distance * random.between(0.6, 0.999));
            let is_ruled_out = depth(at) > 0.0 || is_behind_something(&map, &body, from, at);
            assert!(is_ruled_out, "seed {seed}: {at:?} is nearer than {moved:?}");
        }
        escapes += 1;
    }
    assert!(escapes > 100, "only {escapes} escapes");
}

#[test]
fn a_body_with_no_room_is_crushed_and_stays_where_it_is() {
    let cell = level(16.0, &["###", "#.#", "###"]);
    let moved = slide(&cell, &Shape::rectangle([20.0, 8.0]), [24.0, 24.0], [3.0, 3.0]);
    assert_eq!((moved.crushed, moved.position, moved.hits().len()), (true, v(24.0, 24.0), 2));

    let mut world = World::new();
    world.insert_tile_layer(level(16.0, &["", "########"]), Layers::DEFAULT);
    let press = world.insert(Body::new(Shape::rectangle([96.0, 2.0])).at([64.0, 8.0])).unwrap();
    let body = world.insert(Body::new(Shape::rectangle([8.0, 8.0])).at([64.0, 12.0])).unwrap();
    let moved = world.move_body(body, [1.0, 0.0], Response::Slide).unwrap();
    assert_eq!((moved.crushed, moved.hits()[0].target.body()), (true, Some(press)));
    let moved = world.move_body(body, [0.0, 0.0], Mover::default().max_escape(60.0)).unwrap();
    assert_eq!((moved.crushed, moved.position), (false, v(116.0, 12.0)));
}

#[test]
fn a_deeply_buried_body_gets_out_or_is_crushed_in_bounded_time() {
    let rock = TileLayer::from_ids([1.0; 2], 300, &[1u8; 90_000], |_| TileKind::full()).unwrap();
    for shape in each_shape(1.0, 1.0) {
        assert_eq!(slide(&rock, &shape, [150.2, 12.0], [0.0; 2]).position, v(150.2, -0.5));
        assert!(slide(&rock, &shape, [150.2, 150.0], [0.0; 2]).crushed);
    }
    let giant = slide(&rock, &Shape::rectangle([280.0, 200.0]), [150.0, -80.0], [0.0; 2]);
    assert_eq!((giant.position, giant.hits().len()), (v(150.0, -100.0), Mover::MAX_HITS));
}

#[test]
fn a_body_past_a_closed_edge_with_no_room_inside_is_crushed() {
    let mut room = level(16.0, &["."]);
    room.set_closed_edges(Sides::ALL).unwrap();
    for shape in each_shape(20.0, 24.0) {
        let moved = slide(&room, &shape, [-5.0, 8.0], [1.0, 0.0]);
        assert_eq!((moved.crushed, moved.position), (true, v(-5.0, 8.0)));
    }
}
