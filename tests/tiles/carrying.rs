//! Moving bodies and tile layers as platforms.

use hitgrid::{
    Aabb, Body, BodyHandle, Character, Layers, Moved, Mover, Response, Rotation, Shape, Side,
    Sides, Vec2, World,
};

use crate::levels::UP;
use crate::support::{Turn, assert_near, each_shape, level, v};

fn block(world: &mut World, [left, right]: [f32; 2], [top, bottom]: [f32; 2]) -> BodyHandle {
    world.insert(Body::new(Shape::aabb(Aabb::new([left, top], [right, bottom])))).unwrap()
}

fn wall(world: &mut World, xs: [f32; 2], ys: [f32; 2]) {
    let body = block(world, xs, ys);
    world.set_fixed(body, true).unwrap();
}

fn position(world: &World, body: BodyHandle) -> Vec2 {
    world.body(body).unwrap().position()
}

/// An 8 by 12 character that has taken one step.
struct Hero(BodyHandle, Character);

impl Hero {
    fn new(world: &mut World, at: [f32; 2]) -> Self {
        let body = world.insert(Body::new(Shape::rectangle([8.0, 12.0])).at(at)).unwrap();
        let mut hero = Self(body, Character::new(UP));
        hero.step(world);
        hero
    }

    fn step(&mut self, world: &mut World) -> Moved {
        world.move_character(self.0, &mut self.1, [0.0, 0.3], Response::Slide).unwrap()
    }
}

#[test]
fn a_rider_stays_on_a_one_way_plank_that_turns() {
    for (x, pace) in [(0.0, 1.0), (300.0, -1.0), (-40.0, 0.2)] {
        let mut world = World::new();
        let plank = block(&mut world, [-900.0, 900.0], [0.0, 2.0]);
        world.body_mut(plank).unwrap().set_solid_sides(Side::MinY);
        let mut hero = Hero::new(&mut world, [x, -6.0]);
        for frame in 1..=30 {
            world.set_rotation(plank, Rotation::from_degrees(frame as f32 * pace)).unwrap();
            hero.step(&mut world);
            assert!(hero.1.on_ground(), "{x} {frame}");
        }
    }
}

#[test]
fn a_stack_of_characters_rises_with_a_plank_whichever_steps_first() {
    for (is_platform, order) in [true, false]
        .into_iter()
        .flat_map(|way| [(way, [0, 1, 2]), (way, [2, 1, 0]), (way, [1, 2, 0])])
    {
        let mut world = World::new();
        let plank = block(&mut world, [-900.0, 900.0], [0.0, 2.0]);
        let mut heroes = [-6.0, -18.0, -30.0].map(|y| Hero::new(&mut world, [0.0, y]));
        for frame in 1..=20 {
            let shift = v(0.5, -1.0) * frame as f32;
            match is_platform {
                true => assert_eq!(
                    world.move_platform(plank, [0.5, -1.0], UP).unwrap().carried().len(),
                    3
                ),
                false => world.set_position(plank, shift).unwrap(),
            }
            order.iter().for_each(|&index| assert!(!heroes[index].step(&mut world).crushed));
            for (hero, y) in heroes.iter().zip([-6.0, -18.0, -30.0]) {
                assert_near(position(&world, hero.0), shift + v(0.0, y), 1e-3);
                assert!(hero.1.on_ground());
            }
        }
    }
}

#[test]
fn a_wall_pushes_a_row_at_any_speed() {
    for (turn, speed) in Turn::all().flat_map(|turn| [(turn, 12.0), (turn, 500.0)]) {
        for shape in each_shape(12.0, 12.0) {
            let mut world = World::new();
            let wall = world.insert(Body::new(turn.shape(&Shape::rectangle([8.0, 60.0])))).unwrap();
            let row = [11.0, 26.0].map(|x| {
                world.insert(Body::new(turn.shape(&shape)).at(turn.point([x, 0.0]))).unwrap()
            });
            let moved =
                world.move_platform(wall, turn.point([speed, 1.0]), turn.point(UP)).unwrap();
            assert_eq!(
                (moved.pushed(), moved.carried(), moved.crushed()),
                (&row[..], &[][..], &[][..])
            );
            assert_eq!(
                row.map(|body| turn.back(position(&world, body))),
                [10.0, 22.0].map(|x| v(x + speed, 0.0))
            );
        }
    }
}

#[test]
fn a_press_crushes_what_has_no_room_and_a_one_way_lift_does_not() {
    let mut world = World::new();
    world.insert_tile_layer(level(16.0, &["", "########"]), Layers::DEFAULT);
    let (hero, press) =
        (Hero::new(&mut world, [64.0, 10.0]), block(&mut world, [40.0, 88.0], [-20.0, 0.0]));
    assert_eq!(world.move_platform(press, [0.0, 4.0], UP).unwrap().crushed(), []);
    for _ in 0..3 {
        assert_eq!(world.move_platform(press, [0.0, 3.0], UP).unwrap().crushed(), [hero.0]);
        assert_eq!(position(&world, hero.0), v(64.0, 10.0));
    }
    for sides in [Sides::ALL, Side::MinY.into()] {
        let mut world = World::new();
        let lift = block(&mut world, [-20.0, 20.0], [0.0, 2.0]);
        world.body_mut(lift).unwrap().set_solid_sides(sides);
        wall(&mut world, [-20.0, 20.0], [-30.0, -15.0]);
        let hero = Hero::new(&mut world, [0.0, -6.0]);
        let moved = world.move_platform(lift, [0.0, -5.0], UP).unwrap();
        assert_eq!(
            (moved.crushed().len(), position(&world, hero.0)),
            (usize::from(sides == Sides::ALL), v(0.0, -9.0))
        );
    }
}

#[test]
fn a_pushed_body_goes_up_a_slope_and_is_crushed_against_a_crate_at_a_wall() {
    let mut world = World::new();
    world.insert_tile_layer(level(16.0, &["../", "###"]), Layers::DEFAULT);
    let (hero, ram) =
        (Hero::new(&mut world, [20.0, 10.0]), block(&mut world, [0.0, 8.0], [-20.0, 16.0]));
    assert_eq!(world.move_platform(ram, [24.0, 0.0], UP).unwrap().crushed(), []);
    assert_near(position(&world, hero.0), [36.0, 2.0], 1e-3);

    let mut world = World::new();
    let (hero, ram) =
        (Hero::new(&mut world, [12.0, 0.0]), block(&mut world, [0.0, 8.0], [-9.0, 9.0]));
    let parcel = block(&mut world, [16.0, 26.0], [-5.0, 5.0]);
    wall(&mut world, [28.0, 40.0], [-9.0, 9.0]);
    assert_eq!(world.move_platform(ram, [5.0, 0.0], UP).unwrap().crushed(), [hero.0, parcel]);
}

#[test]
fn a_lift_and_a_layer_carry_a_rider_once_and_it_knows_how_fast() {
    for is_layer in [false, true] {
        let mut world = World::new();
        let lift =
            block(&mut world, [0.0, 32.0], if is_layer { [900.0, 901.0] } else { [0.0, 16.0] });
        let layer = world
            .insert_tile_layer(level(16.0, &[if is_layer { "##" } else { "" }]), Layers::DEFAULT);
        let (mut hero, mut seat) = (Hero::new(&mut world, [16.0, -6.0]), v(16.0, -6.0));
        for by in [v(3.0, -20.0), v(-0.25, 40.0), v(7.0, 0.0), Vec2::ZERO] {
            let moved = if is_layer {
                world.move_tile_platform(layer, by, UP)
            } else {
                world.move_platform(lift, by, UP)
            };
            assert_eq!(moved.unwrap().carried(), [hero.0]);
            seat += by;
            assert_eq!((hero.step(&mut world).position, hero.1.ground_velocity()), (seat, by));
        }
    }
}

#[test]
fn a_plain_move_of_the_platform_or_the_rider_adds_to_being_carried() {
    let mut world = World::new();
    let lift = block(&mut world, [-90.0, 90.0], [0.0, 2.0]);
    let mut hero = Hero::new(&mut world, [0.0, -6.0]);
    world.move_platform(lift, [2.0, 0.0], UP).unwrap();
    world.move_body(hero.0, [4.0, 0.0], Response::Slide).unwrap();
    world.set_position(lift, [10.0, 0.0]).unwrap();
    assert_eq!(
        (hero.step(&mut world).position, hero.1.ground_velocity()),
        (v(14.0, -6.0), v(10.0, 0.0))
    );
}

#[test]
fn crates_keep_their_seats_for_long_and_a_wall_holds_back_a_stack() {
    let mut world = World::new();
    let deck = block(&mut world, [-50.0, 50.0], [0.0, 2.0]);
    let crates = [[0.0, -8.0], [8.0, -8.0], [0.0, -16.0]]
        .map(|[x, y]| block(&mut world, [x, x + 8.0], [y, y + 8.0]));
    for frame in 0..1000 {
        let angle = frame as f32 * 0.1;
        let moved = world.move_platform(deck, v(angle.cos() * 3.3, angle.sin() * 7.7), UP).unwrap();
        assert_eq!((moved.carried(), moved.crushed()), (&crates[..], &[][..]));
    }
    let at = position(&world, deck);
    crates.iter().for_each(|&body| assert_near(position(&world, body), at, 0.01));
    wall(&mut world, [at.x + 18.0, at.x + 30.0], [at.y - 4.0, at.y - 1.0]);
    assert_eq!(world.move_platform(deck, [10.0, 0.0], UP).unwrap().crushed(), []);
    assert_near(position(&world, crates[1]), at + v(2.0, 0.0), 0.01);
    assert_near(position(&world, crates[0]), at + v(2.0, 0.0), 0.01);
    assert_near(position(&world, crates[2]), at + v(2.0, 0.0), 0.01);
}

#[test]
fn a_platform_leaves_alone_what_it_does_not_meet_and_refuses_bad_input() {
    let mut world = World::new();
    let (ram, disc) = (block(&mut world, [0.0, 8.0], [-9.0, 9.0]), || {
        Body::new(Shape::circle(1.0)).at([12.0, 0.0])
    });
    world
        .insert_many(&[disc().fixed(), disc().sensor(), disc().mask(0), disc().disabled()])
        .unwrap();
    assert_eq!(world.move_platform(ram, [9.0, 0.0], UP).unwrap(), Default::default());
    let hash = world.state_hash();
    for (by, up, cause) in [([f32::NAN, 0.0], UP, "displacement"), ([1.0; 2], Vec2::ZERO, "up")] {
        assert!(world.move_platform(ram, by, up).unwrap_err().to_string().contains(cause));
    }
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn a_character_under_a_press_stays_crushed_in_its_own_steps() {
    for speed in [1.0, 7.0] {
        let mut world = World::new();
        let slab = |size: [f32; 2], y: f32| Body::new(Shape::rectangle(size)).at([0.0, y]);
        world.insert(slab([400.0, 8.0], 4.0).fixed()).unwrap();
        let press = world.insert(slab([48.0, 32.0], -28.0).fixed()).unwrap();
        let body = world.insert(slab([8.0, 12.0], -6.0)).unwrap();
        let mut character = Character::new([0.0, -1.0]);
        for _ in 0..(12.0 / speed) as usize {
            assert_eq!(
                world.move_platform(press, [0.0, speed], [0.0, -1.0]).unwrap().crushed(),
                [body]
            );
            let moved =
                world.move_character(body, &mut character, [0.0, 0.25], Mover::default()).unwrap();
            assert_eq!((moved.crushed, moved.position), (true, Vec2::new(0.0, -6.0)));
        }
    }
}

#[test]
fn a_character_under_a_moving_tile_layer_stays_crushed_in_its_own_steps() {
    let mut world = World::new();
    wall(&mut world, [-200.0, 200.0], [0.0, 8.0]);
    let mut tiles = level(16.0, &["###", "###"]);
    tiles.set_origin([-24.0, -44.0]).unwrap();
    let press = world.insert_tile_layer(tiles, Layers::DEFAULT);
    let mut hero = Hero::new(&mut world, [0.0, -6.0]);
    for _ in 0..12 {
        assert_eq!(world.move_tile_platform(press, [0.0, 1.0], UP).unwrap().crushed(), [hero.0]);
        let moved = hero.step(&mut world);
        assert_eq!((moved.crushed, moved.position), (true, v(0.0, -6.0)));
    }
}

#[test]
fn a_body_gets_out_of_a_crate_that_once_rode_a_lift() {
    let mut world = World::new();
    let lift = block(&mut world, [-90.0, 90.0], [0.0, 8.0]);
    let parcel = block(&mut world, [-20.0, 20.0], [-60.0, 0.0]);
    assert_eq!(world.move_platform(lift, [0.0, -1.0], UP).unwrap().carried(), [parcel]);
    let body = world.insert(Body::new(Shape::rectangle([8.0, 12.0])).at([2.0, -30.0])).unwrap();
    let moved = world.move_body(body, Vec2::ZERO, Response::Slide).unwrap();
    assert_eq!((moved.crushed, moved.position), (false, v(24.0, -30.0)));
}

#[test]
fn a_platform_carries_thousands_of_riders_as_it_does_one() {
    let mut world = World::new();
    let rider = |at: u16| {
        Body::new(Shape::rectangle([8.0, 8.0]))
            .at([f32::from(at / 2) * 8.0, -4.0 - f32::from(at % 2) * 8.0])
    };
    let riders = world.insert_many(&Vec::from_iter((0..3000).map(rider))).unwrap();
    let deck = world.insert(Body::new(Shape::rectangle([30_000.0, 8.0])).at([0.0, 4.0])).unwrap();
    for by in [Vec2::new(3.0, 0.0), Vec2::new(-50.0, -2.0), Vec2::new(1.0, 20.0)] {
        let before = world.clone();
        assert_eq!(world.move_platform(deck, by, -Vec2::Y).unwrap().carried(), riders);
        assert!(
            world
                .bodies()
                .zip(before.bodies())
                .all(|(now, then)| now.position() == then.position() + by)
        );
    }
}
