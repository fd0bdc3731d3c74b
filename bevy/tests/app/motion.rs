//! Sliding, characters, platforms, crowds and fast bodies, with y up.

use bevy_hitgrid::hitgrid::{self, Body, Shape};

use crate::support::*;

fn fall(mut characters: Query<&mut LinearVelocity, With<CharacterController>>) {
    characters.iter_mut().for_each(|mut velocity| velocity.y -= RATE);
}

fn with_gravity() -> Game {
    let mut game = Game::new();
    game.0.add_systems(Update, fall);
    game
}

#[test]
fn each_response_ends_where_it_should_and_updates_the_velocity() {
    let cases = [
        (Motion::Free, [8.0, 4.0], [8.0, 4.0]),
        (Motion::Slide, [4.0, 4.0], [0.0, 4.0]),
        (Motion::Bounce(0.5), [2.0, 4.0], [-4.0, 4.0]),
        (Motion::Stick, [4.0, 2.0], [0.0, 0.0]),
    ];
    for (motion, end, [x, y]) in cases {
        let mut game = Game::new();
        let wall = game.spawn([6.0, 0.0], block(2.0, 99.0));
        let ball = game.spawn(
            [0.0, 0.0],
            (Collider::circle(1.0), motion, each_frame(8.0, 4.0), CollisionEventsEnabled),
        );
        game.edit::<Transform>(ball).translation.z = 3.0;
        game.run(1);
        assert_eq!((game.position(ball), *game.get(ball)), (end, each_frame(x, y)), "{motion:?}");
        assert_eq!(game.get::<Transform>(ball).translation.z, 3.0);
        let impacts = Vec::from_iter(
            game.drain::<Impact>().iter().map(|i| (i.entity, i.other, i.normal, i.point)),
        );
        assert_eq!(
            impacts,
            Vec::from_iter((motion != Motion::Free).then_some((
                ball,
                wall,
                Vec2::NEG_X,
                Vec2::new(5.0, 2.0)
            )))
        );
    }
}

#[test]
fn a_slide_pushes_crates_and_passes_what_does_not_block_it() {
    let mut game = Game::new();
    let ghost = game.spawn(
        [3.0, 0.0],
        (Collider::circle(0.5), CollisionLayers::new(2, 1), CollisionEventsEnabled),
    );
    let parcel = game
        .spawn([4.0, 0.0], (Collider::rectangle(2.0, 2.0), Pushable, CollisionLayers::new(1, 1)));
    let player = game.spawn(
        [0.0, 0.0],
        (Collider::rectangle(2.0, 2.0), Motion::Slide, BlockedBy(1), each_frame(3.5, 0.0)),
    );
    assert_eq!(game.step().0, [pair(ghost, player)]);
    assert_eq!([player, parcel].map(|entity| game.position(entity)), [[3.5, 0.0], [5.5, 0.0]]);
}

#[test]
fn a_solid_child_goes_along_and_does_not_block_its_parent() {
    for motion in [Motion::Slide, Motion::Crowd, Motion::Platform] {
        let mut game = Game::new();
        let knight = game.spawn([0.0, 0.0], (Collider::circle(4.0), motion, each_frame(1.0, 0.0)));
        let shield = game.spawn([4.0, 0.0], (Collider::rectangle(1.0, 4.0), ChildOf(knight)));
        let bell = game.spawn([14.6, 0.0], (Collider::circle(0.5), Sensor));
        game.run(9);
        assert_eq!(game.step().0, [pair(shield, bell)], "{motion:?}");
        assert_eq!(
            [knight, shield].map(|entity| game.position(entity)),
            [[10.0, 0.0], [14.0, 0.0]],
            "{motion:?}"
        );
    }
}

#[test]
fn a_child_moves_in_the_worlds_coordinates() {
    for (motion, end) in [(Motion::Free, 110.0), (Motion::Slide, 104.0)] {
        let mut game = Game::new();
        let room = game.spawn([100.0, 0.0], ());
        *game.edit::<Transform>(room) = Transform::from_xyz(100.0, 0.0, 0.0)
            .with_rotation(Quat::from_rotation_z(1.0))
            .with_scale(Vec3::new(2.0, 2.0, 0.0));
        let ball = game.spawn(
            [0.0, 0.0],
            (Collider::circle(1.0), motion, each_frame(1.0, 0.0), ChildOf(room)),
        );
        game.spawn([107.0, 0.0], (block(2.0, 99.0), CollisionEventsEnabled));
        game.run(10);
        assert_near(game.position(ball), [end, 0.0]);
        assert_eq!(game.drain::<CollisionEnd>().len(), usize::from(motion == Motion::Free));
    }
}

#[test]
fn a_character_lands_climbs_jumps_and_drops_through_a_ledge() {
    let mut game = with_gravity();
    let floor = game.spawn([0.0, -1.0], block(200.0, 2.0));
    let step = game.spawn([30.0, 1.0], block(40.0, 2.0));
    let ledge = game.spawn([20.0, 19.0], (block(20.0, 2.0), OneWay::default()));
    let hero = game.spawn(
        [0.0, 9.0],
        (Collider::rectangle(4.0, 8.0), CharacterController::default().step_height(3.0)),
    );
    let standing =
        |game: &Game| (game.get::<CharacterController>(hero).ground(), game.position(hero));
    game.run(10);
    assert_eq!(standing(&game), (Some(floor), [0.0, 4.0]));
    assert_eq!(game.get::<LinearVelocity>(hero).0, Vec2::ZERO);

    game.edit::<LinearVelocity>(hero).x = 2.0 * RATE;
    game.run(10);
    assert_eq!(standing(&game), (Some(step), [20.0, 6.0]));
    *game.edit(hero) = each_frame(0.0, 8.0);
    game.run(20);
    assert_eq!(standing(&game), (Some(ledge), [20.0, 24.0]));
    game.edit::<CharacterController>(hero).drop_through();
    game.run(20);
    assert_eq!(standing(&game), (Some(step), [20.0, 6.0]));
}

#[test]
fn a_character_rides_every_kind_of_lift_once() {
    let deck = || Collider::rectangle(20.0, 2.0);
    for kind in ["platform", "free", "child of a platform", "parent of its rider", "tiles"] {
        let mut game = with_gravity();
        let mut tiles = TileCollider::from_rows(Vec2::new(20.0, 2.0), &["#"], []).unwrap();
        tiles.set_origin([-10.0, -1.0]).unwrap();
        let lift = game.spawn([0.0, -1.0], Motion::Platform);
        let hero =
            game.spawn([0.0, 4.0], (Collider::rectangle(4.0, 8.0), CharacterController::default()));
        match kind {
            "platform" => _ = game.entity(lift).insert(deck()),
            "free" => _ = game.entity(lift).insert((deck(), Motion::Free)),
            "child of a platform" => {
                _ = game.entity(lift).insert(Collider::circle(0.5)).with_child(deck())
            }
            "parent of its rider" => _ = game.entity(lift).insert(deck()).add_child(hero),
            _ => _ = game.entity(lift).insert(tiles),
        }
        game.run(3);
        *game.edit(lift) = each_frame(1.0, 0.5);
        game.run(30);
        let controller = game.get::<CharacterController>(hero);
        assert_eq!(
            (controller.on_ground(), controller.ground_velocity()),
            (true, each_frame(1.0, 0.5).0),
            "{kind}"
        );
        assert_eq!(
            [lift, hero].map(|entity| game.position(entity)),
            [[30.0, 14.0], [30.0, 19.0]],
            "{kind}"
        );
    }
}

#[test]
fn a_platform_carries_a_crate_and_crushes_it_against_the_ceiling() {
    let mut game = Game::new();
    game.spawn([0.0, -1.0], (block(20.0, 2.0), Motion::Platform, each_frame(0.0, 1.0)));
    let parcel = game.spawn([0.0, 1.0], Collider::rectangle(2.0, 2.0));
    game.spawn([0.0, 6.0], block(20.0, 2.0));
    game.run(3);
    assert_eq!((game.position(parcel), game.drain::<Crushed>()), ([0.0, 4.0], vec![]));
    game.run(1);
    assert_eq!(game.drain::<Crushed>()[0].entity, parcel);
}

#[test]
fn a_crowd_moves_just_as_it_does_in_a_bare_world() {
    let stride = |at: [f32; 2]| -Vec2::from(at).normalize();
    let starts = Vec::from_iter(
        (0..60u8).map(|at| (Vec2::from_angle(at.into()) * (60.0 + f32::from(at))).to_array()),
    );
    let (mut game, mut world) = (Game::new(), hitgrid::World::new());
    game.spawn([0.0, 0.0], (Collider::circle(10.0), StaticCollider));
    world.insert(Body::new(Shape::circle(10.0)).fixed()).unwrap();
    let (mut crowd, mut bodies, mut progress) = (Vec::new(), Vec::new(), Vec::new());
    for (at, priority) in starts.into_iter().zip([0, 1].into_iter().cycle()) {
        crowd.push(game.spawn(
            at,
            (
                Collider::circle(3.0),
                Motion::Crowd,
                CrowdPriority(priority),
                CrowdProgress::default(),
            ),
        ));
        bodies.push(world.insert(Body::new(Shape::circle(3.0)).at(at).priority(priority)).unwrap());
    }
    for _ in 0..150 {
        let (xs, ys) = world.positions();
        let (dxs, dys): (Vec<f32>, Vec<f32>) =
            xs.iter().zip(ys).map(|(&x, &y)| <(f32, f32)>::from(stride([x, y]))).unzip();
        (0..60).for_each(|at| *game.edit(crowd[at]) = each_frame(dxs[at], dys[at]));
        world.move_crowd_with_progress(&bodies, &dxs, &dys, &mut progress).unwrap();
        game.run(1);
    }
    for ((member, body), &share) in crowd.into_iter().zip(bodies).zip(&progress) {
        assert_eq!(game.position(member), <[f32; 2]>::from(world.body(body).unwrap().position()));
        assert_eq!(game.get::<CrowdProgress>(member).0, share);
    }
    assert!(progress.iter().any(|&share| share < 0.1));
}

#[test]
fn a_bullet_stops_at_the_wall_and_reports_the_sensor_on_its_way() {
    let mut game = Game::new();
    let bullet = game.spawn(
        [0.0, 0.0],
        (Collider::circle(1.0), SweptCcd::default().stops_at_solids(), each_frame(500.0, 0.0)),
    );
    let glow = game.spawn([0.0, 0.0], ChildOf(bullet));
    let gate = game.spawn([20.0, 0.0], (Collider::circle(1.0), Sensor));
    let wall = game.spawn([50.0, 0.0], block(2.0, 9.0));
    game.spawn([90.0, 0.0], (Collider::circle(1.0), Sensor));
    assert_eq!(game.step(), (vec![pair(bullet, gate)], vec![pair(bullet, gate)]));
    assert_eq!(
        Vec::from_iter(game.drain::<Impact>().iter().map(|i| (i.other, i.blocked))),
        [(gate, false), (wall, true)]
    );
    assert_eq!([bullet, glow].map(|entity| game.position(entity)), [[48.0, 0.0]; 2]);
}

#[test]
fn a_stopped_bullet_strikes_once() {
    let mut game = Game::new();
    game.spawn(
        [0.0, 0.0],
        (Collider::circle(1.0), SweptCcd::default().stops_at_solids(), each_frame(9.0, 0.0)),
    );
    game.spawn([5.0, 0.0], (block(2.0, 9.0), CollisionEventsEnabled));
    assert_eq!((game.step().0.len(), game.drain::<Impact>().len()), (1, 1));
    assert_eq!((game.step(), game.drain::<Impact>()), ((vec![], vec![]), vec![]));
}

#[test]
fn a_fast_bodys_collisions_start_in_the_order_of_its_path() {
    let mut game = Game::new();
    let [far, near, middle] =
        [60.0, 20.0, 40.0].map(|x| game.spawn([x, 0.0], (Collider::circle(1.0), Sensor)));
    let bullet =
        game.spawn([0.0, 0.0], (Collider::circle(1.0), SweptCcd::default(), each_frame(60.0, 0.0)));
    assert_eq!(game.step().0, [near, middle, far].map(|target| pair(bullet, target)));
}

#[test]
fn a_character_moves_once_with_a_parent_that_it_shares_with_its_floor() {
    let mut game = with_gravity();
    let ship = game.spawn([0.0, 0.0], ());
    let deck = game.spawn([0.0, -1.0], (Collider::rectangle(200.0, 2.0), ChildOf(ship)));
    let hero = game.spawn(
        [0.0, 4.0],
        (Collider::rectangle(4.0, 8.0), CharacterController::default(), ChildOf(ship)),
    );
    game.run(3);
    game.put(ship, [100.0, 0.0]);
    game.run(2);
    assert_eq!(game.position(hero), [100.0, 4.0]);
    game.edit::<LinearVelocity>(hero).x = RATE;
    for rise in [2.0, -2.0] {
        game.entity(ship).insert(each_frame(3.0, rise));
        for _ in 0..10 {
            game.run(1);
            assert_eq!(game.get::<CharacterController>(hero).ground(), Some(deck));
        }
    }
    assert_eq!(game.get::<Transform>(hero).translation.xy(), Vec2::new(20.0, 4.0));
}

#[test]
fn nothing_stops_a_disabled_collider() {
    let mut game = Game::new();
    game.spawn([0.0, -2.0], block(200.0, 2.0));
    let falling = (Collider::circle(1.0), each_frame(0.0, -1.0));
    let entities = [
        game.spawn([0.0, 0.0], (falling.clone(), CharacterController::default())),
        game.spawn([10.0, 0.0], (falling.clone(), Motion::Slide)),
        game.spawn([20.0, 0.0], (falling, Motion::Crowd)),
    ];
    game.run(2);
    entities.into_iter().for_each(|entity| {
        _ = game.entity(entity).insert((ColliderDisabled, each_frame(0.0, -1.0)))
    });
    game.run(9);
    assert_eq!(entities.map(|entity| game.position(entity)[1]), [-9.0; 3]);
    assert!(!game.get::<CharacterController>(entities[0]).on_ground());
}

#[test]
fn a_platform_moves_neither_another_platform_nor_a_part_of_an_entity() {
    let mut game = Game::new();
    let lift =
        |rise: f32| (Collider::rectangle(20.0, 2.0), Motion::Platform, each_frame(0.0, rise));
    let lifts = [game.spawn([0.0, 0.0], lift(1.0)), game.spawn([0.0, 10.0], lift(-1.0))];
    let [knight, level] =
        [game.spawn([50.0, 0.0], Collider::circle(1.0)), game.spawn([0.0, 0.0], ())];
    let shield = game.spawn([-45.0, 15.0], (Collider::circle(1.0), ChildOf(knight)));
    let parcel = game.spawn([-5.0, 15.0], (Collider::circle(1.0), ChildOf(level)));
    game.run(20);
    assert_eq!(
        [lifts[0], lifts[1], shield, parcel].map(|entity| game.position(entity)[1]),
        [20.0, -10.0, 15.0, 22.0]
    );
    assert_eq!(game.at([5.0, 15.0]), [shield]);
}
