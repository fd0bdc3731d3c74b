//! What a platformer asks for besides walking.

use hitgrid::{Body, Character, Layers, Mover, Response, Shape, Vec2, World};

use crate::levels::UP;
use crate::support::{Turn, assert_near, each_shape, level, v};

#[test]
fn corner_correction_lets_a_jump_past_a_corner_that_it_only_clips() {
    let table = [(19.0, 0.0, 2.0, Some(20.0)), (19.0, 0.0, 0.0, None), (17.0, 0.0, 2.0, None), (19.0, -0.01, 2.0, None)];
    for (turn, (x, run, most, aside)) in Turn::all().flat_map(|turn| table.map(|row| (turn, row))) {
        let (layer, shape) = (turn.layer(&level(16.0, &["#"])), turn.shape(&Shape::rectangle([8.0, 12.0])));
        let mut character = Character::new(turn.point(UP)).corner_correction(most);
        let (from, by) = (turn.point([x, 24.0]), turn.point([run, -5.0]));
        let moved = layer.move_character(&shape, from, &mut character, by, Response::Slide).unwrap();
        assert_near(turn.back(moved.position), aside.map_or(v(x, 22.0), |x| v(x, 19.0)), 0.02);
        assert_eq!((moved.velocity == by, character.ceiling().is_none()), (aside.is_some(), aside.is_some()));
    }
    let (capsule, mut character) = (&each_shape(8.0, 12.0)[2], Character::new(UP).corner_correction(3.0));
    let moved = level(16.0, &["#"]).move_character(capsule, [18.0, 24.0], &mut character, [0.0, -9.0], Response::Slide);
    assert_eq!(moved.unwrap().velocity, v(0.0, -9.0));
}

#[test]
fn it_names_the_wall_and_the_ceiling_that_it_touches() {
    let (layer, mut character) = (level(16.0, &["##", ".#"]), Character::new(UP));
    layer.move_character(&Shape::circle(4.0), [8.0, 24.0], &mut character, [9.0, -5.0], Response::Slide).unwrap();
    let cells = [character.wall(), character.ceiling()].map(|target| target.unwrap().tile().unwrap().cell);
    assert_eq!(cells, [[1, 1].into(), [0, 0].into()]);
}

#[test]
fn it_stands_up_under_a_one_way_tile_but_not_under_a_solid_one() {
    let (tall, layer) = (Shape::rectangle([8.0, 24.0]), level(16.0, &["#-~.", "....", "###-"]));
    for (x, fits) in [(8.0, false), (24.0, true), (40.0, true), (56.0, true)] {
        let mut world = World::new();
        world.insert_tile_layer(layer.clone(), Layers::DEFAULT);
        let body = world.insert(Body::new(Shape::rectangle([8.0, 12.0])).at([x, 26.0])).unwrap();
        assert_eq!(layer.fits(&tall, [x, 20.0], Response::Slide), Ok(fits));
        // About its middle it would grow into the floor, one-way or not.
        assert_eq!(world.can_set_shape(body, &tall, [x, 26.0], Response::Slide), Ok(false));
        assert_eq!(world.can_set_shape(body, &tall, [x, 20.0], Response::Pass), Ok(true));
        assert_eq!(world.try_set_shape(body, &tall, [x, 20.0], Response::Slide), Ok(fits));
        let body = world.body(body).unwrap();
        assert_eq!((body.shape() == &tall, body.position().y), (fits, if fits { 20.0 } else { 26.0 }));
    }
}

#[test]
fn crates_go_over_a_hill_only_if_the_character_pushes_up_slopes() {
    for (is_on, count, shape) in [(true, 1), (true, 2), (false, 1)].into_iter().flat_map(|(on, count)| each_shape(8.0, 20.0).map(|shape| (on, count, shape))) {
        let mut world = World::new();
        world.insert_tile_layer(level(16.0, &["..../##########", "###############"]), Layers::DEFAULT);
        let player = world.insert(Body::new(shape.clone()).at([8.0, 6.0])).unwrap();
        let add = |at| world.insert(Body::new(Shape::rectangle([6.0, 10.0])).at([20.0 + 8.0 * at as f32, 11.0]).pushable());
        let crates: Vec<_> = (0..count).map(add).map(Result::unwrap).collect();
        let mut character = Character::new(UP).push_up_slopes(is_on);
        for _ in 0..150 {
            world.move_character(player, &mut character, [0.9, 1.0], Mover::default().push_limit(2)).unwrap();
        }
        let front = world.body(crates[count - 1]).unwrap().position();
        assert_near(front, if is_on { v(144.0 + 6.0 * count as f32, -5.0) } else { v(61.0, 11.0) }, 0.1);
        world.update().unwrap();
        assert_eq!((world.contacts().len(), character.on_wall()), (0, !is_on), "{shape:?}");
    }
}

#[test]
fn a_mask_on_the_mover_stops_a_body_at_walls_and_lets_it_overlap_others() {
    const WALLS: u32 = 2;
    let mut world = World::new();
    world.insert_tile_layer(level(16.0, &["..#"]), WALLS);
    let [body, _] = [4.0, 26.0].map(|x| world.insert(Body::new(Shape::circle(3.0)).at([x, 8.0])).unwrap());
    assert_eq!(world.preview_move(body, [90.0, 0.0], Response::Slide).unwrap().position.x, 20.0);
    let moved = world.move_body(body, Vec2::X * 90.0, Mover::default().mask(WALLS)).unwrap();
    world.update().unwrap();
    assert_eq!((moved.position.x, world.contacts().len()), (29.0, 1));
}
