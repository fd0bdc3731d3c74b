//! Responses, reports, and moves among bodies.

use hitgrid::{
    Body, Character, Error, Layers, Mover, Obstacle, PixelMask, QueryFilter, Ray, Response, Shape,
    Side, Sides, TileFilter, TileKind, Vec2, World,
};
use rayon::prelude::*;

use crate::maps::Map;
use crate::support::{Random, assert_near, corner_box, each_shape, level, seeds, slide, v};

#[test]
fn each_response_spends_the_rest_of_the_move_and_the_velocity_its_own_way() {
    let layer = level(16.0, &["..#"; 3]);
    let sideways = |_: &_, motion: Vec2| v(0.0, -motion.x);
    let table = [
        (Response::Slide, v(28.0, 24.0), v(0.0, 40.0)),
        (Response::Bounce(1.0), v(8.0, 24.0), v(-100.0, 40.0)),
        (Response::Bounce(0.5), v(18.0, 24.0), v(-50.0, 40.0)),
        (Response::Stick, v(28.0, 16.0), Vec2::ZERO),
        (Response::Pass, v(48.0, 24.0), v(100.0, 40.0)),
        (Response::Custom, v(28.0, -4.0), v(0.0, -100.0)),
    ];
    for (response, position, velocity) in table {
        for shape in each_shape(8.0, 12.0) {
            let mover = Mover::new(response).velocity([100.0, 40.0]).custom(&sideways);
            let moved = layer.move_shape(&shape, [8.0, 8.0], [40.0, 16.0], mover).unwrap();
            assert_eq!((moved.position, moved.velocity), (position, velocity), "{response:?}");
            assert_eq!((moved.blocked_x, moved.blocked_y), (response != Response::Pass, false));
            let hit = moved.hits()[0];
            assert_eq!(
                (hit.response, hit.side, hit.position),
                (response, Side::MinX, v(28.0, 16.0))
            );
        }
    }
}

#[test]
fn the_response_can_differ_for_each_thing_and_hits_come_in_order() {
    let mut world = World::new();
    world.insert_tile_layer(level(16.0, &[".~~...#"]), Layers::DEFAULT);
    let mut add = |body: Body, x: f32| world.insert(body.at([x, 8.0])).unwrap();
    add(Body::new(Shape::circle(2.0)).user_data(2), 80.0);
    add(Body::new(Shape::circle(2.0)).sensor().user_data(1), 60.0);
    let ball = add(Body::new(Shape::circle(2.0)), 4.0);
    let choose = |obstacle: Obstacle| match obstacle.user_data {
        2 => Response::Pass,
        _ => Response::Bounce(1.0),
    };
    let moved = world.move_body(ball, [160.0, 0.0], Mover::default().choose(&choose)).unwrap();
    let met: Vec<_> = moved.hits().iter().map(|hit| (hit.user_data, hit.position.x)).collect();
    assert_eq!(met, [(7, 14.0), (7, 30.0), (1, 56.0), (2, 76.0), (0, 94.0)]);
    assert_eq!(world.body(ball).unwrap().position(), v(24.0, 8.0));

    let resting = world.move_body(ball, [0.0, 0.0], Response::Slide).unwrap();
    assert!(matches!(resting.hits(), [water] if water.started_inside && water.user_data == 7));
}

#[test]
fn a_ball_at_any_speed_stays_in_its_room() {
    let layer = level(16.0, &["######", "#....#", "#./..#", "#....#", "######"]);
    for speed in [1.0, 1e2, 1e4, 1e8] {
        let (mut position, mut velocity) = (v(24.0, 24.0), v(0.8, 0.6) * speed);
        for _ in 0..20 {
            let ball = Shape::circle(3.0);
            let moved = layer.move_shape(&ball, position, velocity, Response::Bounce(1.0)).unwrap();
            (position, velocity) = (moved.position, moved.velocity);
            assert!((19.0..=77.0).contains(&position.x) && (19.0..=61.0).contains(&position.y));
            assert!(moved.hits().len() <= Mover::MAX_HITS);
        }
        assert!((velocity.length() / speed - 1.0).abs() < 1e-3);
    }
}

#[test]
fn a_slide_comes_to_rest_in_a_valley_and_in_a_funnel() {
    let valley = level(16.0, &["\\/", "##"]);
    let mut world = World::new();
    let funnel = Shape::polyline([[6.0, -60.0], [16.0, 40.0], [26.0, -60.0]]).unwrap();
    world.insert(Body::new(funnel).fixed()).unwrap();
    for shape in each_shape(4.0, 6.0) {
        let moved = slide(&valley, &shape, [7.0, -9.0], [0.0, 90.0]);
        assert_near(v(moved.position.x, moved.velocity.length()), [16.0, 0.0], 1e-4);
        let (by, all) = ([0.0, 200.0], QueryFilter::new());
        let moved = world.move_shape(&shape, [13.0, -50.0], by, Response::Slide, all).unwrap();
        assert_near(v(moved.position.x, moved.velocity.length()), [16.0, 0.0], 1e-4);
        assert_eq!(moved.hits().len(), 2);
    }
}

#[test]
fn bodies_block_on_their_solid_sides_and_layers_only() {
    for side in Side::ALL {
        let mut world = World::new();
        let gate = Body::new(Shape::rectangle([4.0, 4.0])).solid_sides(Sides::from(side));
        world.insert(gate.layers(2).mask(1)).unwrap();
        for (from, shape) in
            Side::ALL.into_iter().flat_map(|from| each_shape(2.0, 2.0).map(|s| (from, s)))
        {
            for (layers, mask) in [(1, 2), (1, 1), (2, 2)] {
                let body =
                    Body::new(shape.clone()).at(from.normal() * 9.0).layers(layers).mask(mask);
                let body = world.insert(body).unwrap();
                let end = world.move_body(body, from.normal() * -18.0, Response::Slide).unwrap();
                let is_stopped = from == side && (layers, mask) == (1, 2);
                assert_eq!(end.position, from.normal() * if is_stopped { 3.0 } else { -9.0 });
                world.remove(body).unwrap();
            }
        }
    }
}

#[test]
fn a_circle_partway_through_a_one_way_row_is_not_caught_by_the_next_tile() {
    let moved = slide(&level(16.0, &["----"]), &Shape::circle(6.0), [8.0, -5.0], [40.0, 0.5]);
    assert_eq!((moved.position, moved.hits()), (v(48.0, -4.5), &[][..]));
}

#[test]
fn a_body_thinner_than_the_floats_does_not_round_its_way_through_a_wall() {
    let mut layer = level(0.25, &[".#"]);
    layer.set_origin([1e7, 0.0]).unwrap();
    for by in [0.2, 0.6, 1.0, 7.0] {
        let moved = slide(&layer, &corner_box(0.1, 0.1), [1e7, 0.1], [by, 0.0]);
        assert_eq!(moved.position.x, 1e7);
    }
    let back = slide(&layer, &corner_box(0.1, 0.1), [1e7 + 1.0, 0.1], [-3.0, 0.0]);
    assert_eq!(back.position.x, 1e7 + 1.0);
}

#[test]
fn a_world_never_finds_a_contact_after_a_move() {
    for seed in seeds(500) {
        let random = &mut Random(seed);
        let (map, mut world) = (Map::random(random), World::new());
        world.insert_tile_layer(map.layer.clone(), Layers::DEFAULT);
        let mut bodies = Vec::new();
        for _ in 0..30 {
            let (shape, at) = (map.shape(random), map.place(random));
            let turn = hitgrid::Rotation::from_degrees(random.pick(&[0.0, 0.0, 30.0]));
            if world.fits(&shape, hitgrid::Pose::new(at, turn), QueryFilter::new()).unwrap() {
                let body = Body::new(shape).at(at).rotated(turn);
                bodies.push(
                    world.insert(if seed % 2 == 0 { body } else { body.pushable() }).unwrap(),
                );
            }
        }
        for &body in bodies.iter().cycle().take(60) {
            let mover = Mover::default().push_limit(3);
            let moved = world.move_body(body, map.motion(random), mover).unwrap();
            assert!(moved.hits().iter().all(|hit| !hit.started_inside), "seed {seed}");
            world.update().unwrap();
            assert_eq!(world.contacts().count(), 0, "seed {seed}: {moved:?}");
        }
    }
}

#[test]
fn previews_run_in_parallel_and_agree_with_moves() {
    let mut world = World::new();
    world.insert_tile_layer(level(16.0, &["#......#"; 40]), Layers::DEFAULT);
    let add =
        |row| world.insert(Body::new(Shape::circle(3.0)).at([50.0, row as f32 * 9.0])).unwrap();
    let bodies: Vec<_> = (0..64).map(add).collect();
    let hash = world.state_hash();
    let preview = |&body: &_| world.preview_move(body, [99.0, 0.0], Response::Slide).unwrap();
    let previews: Vec<_> = bodies.par_iter().map(preview).collect();
    assert_eq!(world.state_hash(), hash);
    for (&body, preview) in bodies.iter().zip(previews) {
        assert_eq!(preview.position.x, 109.0);
        assert_eq!(world.move_body(body, [99.0, 0.0], Response::Slide).unwrap(), preview);
    }
}

#[test]
fn masks_and_compounds_move_by_their_own_outline() {
    let layer = level(4.0, &["", "", "..#"]);
    let arch = PixelMask::from_rows(&["########", "#......#", "#......#", "#......#"]).unwrap();
    let parts = arch.rectangles().map(|edges| (Shape::aabb(edges), [-4.0, -2.0]));
    for shape in [Shape::compound(parts).unwrap(), Shape::mask(arch.clone())] {
        let moved = slide(&layer, &shape, [10.0, 0.0], [0.0, 20.0]);
        assert_eq!(moved.position, v(10.0, 9.0));
        assert_eq!(slide(&layer, &shape, moved.position, [9.0, 0.0]).position, v(11.0, 9.0));
    }
}

#[test]
fn a_refused_move_changes_nothing() {
    let mut world = World::new();
    let body = world.insert(Body::new(Shape::circle(1.0))).unwrap();
    let wall = world.insert(Body::new(Shape::circle(1.0)).at([5.0, 0.0])).unwrap();
    let (hash, broken) = (world.state_hash(), |_: &_, _| v(f32::NAN, 0.0));
    let refusals = [
        world.move_body(body, [9.0, 0.0], Mover::new(Response::Custom).custom(&broken)),
        world.move_body(body, [9.0, 0.0], Mover::default().choose(&|_| Response::Bounce(f32::NAN))),
        world.move_body(body, [9.0, 0.0], Mover::default().velocity([f32::INFINITY, 0.0])),
        world.move_body(body, [9.0, 0.0], Mover::default().max_escape(-1.0)),
    ];
    assert!(refusals.iter().all(Result::is_err) && world.state_hash() == hash);
    world.remove(wall).unwrap();
    assert_eq!(world.move_body(wall, [0.0; 2], Response::Slide), Err(Error::NoSuchBody(wall)));
}

#[test]
fn extreme_values_neither_panic_nor_end_inside() {
    let lengths = [0.0, 1e-45, 1e-30, 1e-8, 0.3, 1.0, 16.0, 1e5, 1e9];
    let mut moves = 0;
    for seed in seeds(3000) {
        let random = &mut Random(seed);
        let size = random.pick(&[1e-8, 0.3, 16.0, 1e8]);
        let mut layer = level(size, &["#/.~", "-.\\#"]);
        layer.set_closed_edges(random.pick(&[Sides::NONE, Side::MaxY.into(), Sides::ALL])).unwrap();
        let mut number = || random.pick(&lengths) * random.pick(&[1.0, -1.0]);
        let (from, by) = (v(number(), number()), v(number(), number()));
        let (width, height) = (random.pick(&lengths), random.pick(&lengths));
        let shape = random.pick(&each_shape(width, height));
        let response = random.pick(&[Response::Slide, Response::Bounce(1.0)]);
        let mut character = Character::new([0.0, -1.0]).step_height(random.pick(&lengths));
        let results = [
            layer.move_shape(&shape, from, by, response),
            layer.move_character(&shape, from, &mut character, by, response),
        ];
        // A mover may well end inside a one-way tile.
        let mut walls = layer.clone();
        walls.define('-', TileKind::empty()).unwrap();
        for moved in results.into_iter().flatten().filter(|moved| !moved.crushed) {
            let inside = walls.query_shape(&shape, moved.position, TileFilter::SOLID).unwrap();
            let inside: Vec<_> = inside.collect();
            assert_eq!(
                inside,
                [],
                "seed {seed}: {size} {shape:?} at {from:?} by {by:?}: {moved:?}"
            );
            moves += 1;
        }
        let hits = layer.cast_ray_all(Ray::new(from, by), TileFilter::ALL).unwrap();
        let cast = layer.cast_shape(&shape, from, by, TileFilter::ALL).unwrap();
        for hit in hits.chain(cast) {
            assert!(
                hit.t >= 0.0 && (hit.normal.length() - 1.0).abs() < 1e-6,
                "seed {seed}: {hit:?}"
            );
        }
    }
    assert!(moves > 2000, "only {moves} moves");
}

#[test]
fn a_bounce_may_turn_the_longest_diagonal_onto_an_axis() {
    let mut world = World::new();
    let wall = Shape::segment([-100.0, -41.0], [100.0, 41.0]);
    world.insert(Body::new(wall)).unwrap();
    let (ball, bounce) = (Shape::circle(1.0), Response::Bounce(1.0));
    world.insert(Body::new(Shape::segment([200.0, -99.0], [200.0, 99.0]))).unwrap();
    let choose = |thing: Obstacle| {
        let is_first = thing.target.body() == Some(world.handles()[0]);
        if is_first { bounce } else { Response::Stick }
    };
    let mover = Mover::default().choose(&choose);
    let moved = world.move_shape(&ball, [-9.0, -9.0], [9e8, 9e8], mover, QueryFilter::new());
    assert_eq!(moved.unwrap().position.x, 199.0);
}
