//! Bodies that start inside something.

use hitgrid::{
    Body, Layers, Mover, Ray, Response, Shape, Side, TileFilter, TileKind, TileLayer, World,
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

#[test]
fn no_free_place_is_nearer_than_the_way_out() {
    let mut escapes = 0;
    for seed in seeds(250) {
        let random = &mut Random(seed);
        let map = Map::random(random);
        let (shape, from) = (map.shape(random), map.place(random));
        let (body, moved) = (Blob::of(&shape), slide(&map.layer, &shape, from, [0.0, 0.0]));
        if moved.crushed || moved.position == from {
            assert_eq!(moved.position, from);
            assert_eq!(moved.crushed, map.depth(&body.at(wide(from))) > map.noise(), "seed {seed}");
            continue;
        }
        assert!(map.depth(&body.at(wide(moved.position))) <= map.noise(), "seed {seed}");
        let distance = (moved.position - from).length() - 2.0 * map.spacing as f32;
        let samples = (0..150).map(|_| {
            let way = v(random.between(-1.0, 1.0), random.between(-1.0, 1.0)).normalized().unwrap();
            from + way * (distance * random.between(0.6, 0.999))
        });
        let nearer: Vec<_> = samples.filter(|&at| map.depth(&body.at(wide(at))) <= 0.0).collect();
        // The exception is a pocket that its center would have to go through solid to get to.
        let is_hidden = |&at: &_| {
            let wall = map.layer.cast_ray(Ray::between(from, at), TileFilter::ALL).unwrap();
            wall.is_some_and(|hit| !hit.started_inside)
        };
        assert!(nearer.is_empty() || nearer.iter().any(is_hidden), "seed {seed}: {nearer:?}");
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
