//! What a character keeps in its extras.

use hitgrid::{Body, Character, Response, Shape, Vec2, World};

use crate::reloaded;

const UP: [f32; 2] = [0.0, -1.0];

#[test]
fn a_loaded_rider_keeps_its_options_and_is_not_carried_twice() {
    let mut world = World::new();
    let lift = world.insert(Body::new(Shape::rectangle([40.0, 4.0])).at([0.0, 2.0])).unwrap();
    let hero = world.insert(Body::new(Shape::rectangle([8.0, 12.0])).at([0.0, -6.0])).unwrap();
    let mut character = Character::new(UP).corner_correction(2.5).push_up_slopes(true);
    for _ in 0..3 {
        world.move_character(hero, &mut character, [0.0, 1.0], Response::Slide).unwrap();
        world.move_platform(lift, [2.0, -1.0], UP).unwrap();
    }
    for (mut world, mut copy) in reloaded(&(world, character.clone())) {
        assert_eq!((&copy, copy.ground_velocity()), (&character, Vec2::new(2.0, -1.0)));
        let moved = world.move_character(hero, &mut copy, [0.0, 1.0], Response::Slide).unwrap();
        assert_eq!(moved.position, Vec2::new(6.0, -9.0));
    }
}

#[test]
fn a_rider_of_format_1_is_carried_by_what_its_platform_moved_before_the_save() {
    let (mut world, mut character, hero): crate::level::Level =
        serde_json::from_str(include_str!("samples/level-v1.json")).unwrap();
    let moved = world.move_character(hero, &mut character, [0.0, 1.0], Response::Slide).unwrap();
    assert_eq!((moved.position, character.on_ground()), (Vec2::new(1.0, -12.5), true));
    assert_eq!(character.ground_velocity(), Vec2::new(1.0, -0.5));
}

#[test]
fn a_bad_option_is_refused_by_name() {
    let mut saved = serde_json::to_value(Character::new(UP)).unwrap();
    saved["value_extras"]["corner_correction"] = (-1.0).into();
    let error = serde_json::from_value::<Character>(saved).unwrap_err();
    assert!(error.to_string().contains("corner_correction"), "{error}");
}

#[test]
fn a_loaded_world_knows_what_was_teleported_and_who_is_crushed_from_where() {
    let mut world = World::new();
    let block = |size: [f32; 2], at: [f32; 2]| Body::new(Shape::rectangle(size)).at(at);
    let bodies = [
        block([99.0, 40.0], [0.0, 20.0]).fixed(),
        block([99.0, 2.0], [0.0, -13.0]),
        block([8.0, 12.0], [0.0, -6.0]),
        block([40.0, 4.0], [500.0, 2.0]).fixed(),
        block([8.0, 12.0], [500.0, -6.0]),
    ];
    let [_, slab, victim, lift, rider] = world.insert_many(&bodies).unwrap()[..] else { panic!() };
    let mut character = Character::new(UP);
    world.move_character(rider, &mut character, [0.0, 1.0], Response::Slide).unwrap();
    world.teleport(lift, [900.0, 2.0]).unwrap();
    for y in -12..-2 {
        world.set_position(slab, [0.0, y as f32]).unwrap();
        world.move_body(victim, Vec2::ZERO, Response::Slide).unwrap();
    }
    for (mut world, mut character) in reloaded(&(world, character)) {
        assert!(world.move_body(victim, Vec2::ZERO, Response::Slide).unwrap().crushed);
        let moved =
            world.move_character(rider, &mut character, [0.0, 1.0], Response::Slide).unwrap();
        assert_eq!(moved.position, Vec2::new(500.0, -5.0));
    }
}
