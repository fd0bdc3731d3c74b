//! Pushing bodies.

use hitgrid::{Body, BodyHandle, Character, Layers, Mover, Response, Shape, Side, Vec2, World};

use crate::support::{assert_near, each_shape, level, v};

fn add(world: &mut World, at: impl Into<Vec2>, is_pushable: bool) -> BodyHandle {
    let body = Body::new(Shape::rectangle([10.0, 10.0])).at(at);
    world.insert(if is_pushable { body.pushable() } else { body }).unwrap()
}

fn xs<const N: usize>(world: &World, bodies: [BodyHandle; N]) -> [f32; N] {
    bodies.map(|body| world.body(body).unwrap().position().x)
}

#[test]
fn a_push_moves_a_body_in_each_direction_without_blocking() {
    for (way, shape) in
        Side::ALL.iter().flat_map(|s| each_shape(10.0, 10.0).map(|p| (s.normal(), p)))
    {
        let mut world = World::new();
        let player = world.insert(Body::new(shape)).unwrap();
        let parcel = add(&mut world, way * 12.0, true);
        let preview = world.preview_move(player, way * 50.0, Response::Slide).unwrap();
        let moved = world.move_body(player, way * 50.0, Response::Slide).unwrap();
        assert_eq!((moved.position, moved.velocity), (way * 50.0, way * 50.0));
        assert!(!moved.blocked_x && !moved.blocked_y && moved == preview);
        assert_eq!((moved.pushed()[0].body, moved.pushed().len()), (parcel, 1));
        assert_eq!(world.body(parcel).unwrap().position(), way * 60.0);
    }
}

#[test]
fn a_row_moves_only_if_it_is_within_the_limit() {
    let table = [
        (0, [0.0, 10.0, 23.0, 33.0]),
        (1, [3.0, 13.0, 23.0, 33.0]),
        (2, [3.0, 13.0, 23.0, 33.0]),
        (3, [30.0, 40.0, 50.0, 60.0]),
    ];
    for (limit, expected) in table {
        let mut world = World::new();
        let row = [0.0, 10.0, 23.0, 33.0].map(|x| add(&mut world, [x, 0.0], x > 0.0));
        let moved =
            world.move_body(row[0], [30.0, 0.0], Mover::default().push_limit(limit)).unwrap();
        assert_eq!((xs(&world, row), moved.blocked_x), (expected, limit < 3));
    }
}

#[test]
fn a_wall_or_a_plain_body_stops_the_whole_row_flush() {
    for with_wall in [true, false] {
        let mut world = World::new();
        let row = [5.0, 16.0, 29.0].map(|x| add(&mut world, [x, 8.0], x > 5.0));
        if with_wall {
            world.insert_tile_layer(level(16.0, &["....#"]), Layers::DEFAULT);
        } else {
            add(&mut world, [69.0, 8.0], false);
        }
        let moved = world.move_body(row[0], [999.0, 2.0], Mover::default().push_limit(9)).unwrap();
        assert_eq!((xs(&world, row), moved.position.y), ([39.0, 49.0, 59.0], 10.0));
        assert_eq!((moved.velocity, moved.blocked_x), (v(0.0, 2.0), true));
    }
}

#[test]
fn bodies_side_by_side_move_together_or_not_at_all() {
    let mut world = World::new();
    let bodies = [[0.0, 0.0], [10.0, -5.0], [10.0, 5.0]].map(|at| add(&mut world, at, at[0] > 0.0));
    add(&mut world, [27.0, 9.0], false);
    world.move_body(bodies[0], [20.0, 0.0], Response::Slide).unwrap();
    assert_eq!(xs(&world, bodies), [7.0, 17.0, 17.0]);
}

#[test]
fn only_a_slide_pushes() {
    for response in [Response::Stick, Response::Bounce(1.0), Response::Pass] {
        let mut world = World::new();
        let (ball, parcel) =
            (add(&mut world, [0.0, 0.0], false), add(&mut world, [12.0, 0.0], true));
        assert_eq!(world.move_body(ball, [9.0, 0.0], response).unwrap().pushed(), []);
        assert_eq!(xs(&world, [parcel]), [12.0]);
    }
}

#[test]
fn a_character_pushes_a_row_along_the_floor_at_an_awkward_pace() {
    for shape in each_shape(6.6, 9.0) {
        let mut world = World::new();
        world.insert_tile_layer(level(16.0, &["...........#", "############"]), Layers::DEFAULT);
        let player = world.insert(Body::new(shape).at([5.1, 11.0])).unwrap();
        let row = [20.3, 33.7].map(|x| add(&mut world, [x, 11.0], true));
        let mut character = Character::new([0.0, -1.0]);
        for frame in 0..250 {
            let mover = Mover::default().push_limit(2);
            let moved = world.move_character(player, &mut character, [0.7, 2.0], mover).unwrap();
            assert!(character.on_ground());
            if frame < 200 {
                assert!(!moved.blocked_x && !character.on_wall(), "frame {frame}: {moved:?}");
                assert_near(v(moved.position.x, 0.0), [5.1 + 0.7 * (frame + 1) as f32, 0.0], 0.01);
            }
        }
        assert!(character.on_wall());
        assert_eq!(xs(&world, row), [161.0, 171.0]);
    }
}
