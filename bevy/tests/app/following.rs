//! Colliders follow transforms.

use std::f32::consts::{FRAC_PI_2, PI};

use bevy_hitgrid::hitgrid::{Rotation, Shape};

use crate::support::*;

#[test]
fn a_hurtbox_follows_its_ancestors_scale_flip_and_turn() {
    let mut game = Game::new();
    let knight = game.spawn([100.0, 0.0], ());
    let arm = game.spawn([2.0, 0.0], ChildOf(knight));
    let blade = game.spawn([1.0, 0.0], (Collider::segment(Vec2::ZERO, Vec2::X), ChildOf(arm)));
    let mut ends_after = |edit: fn(&mut Transform)| {
        edit(&mut game.edit::<Transform>(knight));
        game.run(1);
        let body = game.0.world().resource::<CollisionWorld>().body(blade).unwrap();
        let bounds = game.world().body(body).unwrap().bounds();
        [bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y].map(|edge| edge.round() + 0.0)
    };
    assert_eq!(ends_after(|_| {}), [103.0, 0.0, 104.0, 0.0]);
    assert_eq!(ends_after(|t| t.scale = Vec3::new(3.0, 3.0, 0.0)), [109.0, 0.0, 112.0, 0.0]);
    assert_eq!(ends_after(|t| t.scale.x = -1.0), [96.0, 0.0, 97.0, 0.0]);
    assert_eq!(ends_after(|t| t.rotate_y(PI)), [103.0, 0.0, 104.0, 0.0]);
    assert_eq!(ends_after(|t| t.rotate_z(FRAC_PI_2)), [100.0, 3.0, 100.0, 4.0]);

    game.entity(arm).remove::<ChildOf>();
    game.run(1);
    assert_eq!(
        game.ask(|query| query.rect_intersections(Rect::new(3.4, -1.0, 3.6, 1.0), &default())),
        [blade]
    );
}

#[test]
fn rounding_neither_reshapes_a_turning_child_nor_tilts_a_quarter_turn() {
    let mut game = Game::new();
    let wheel = game.spawn([0.0, 0.0], Collider::rectangle(4.0, 2.0));
    let ball = game.spawn([5.0, 0.0], (Collider::circle(1.0), ChildOf(wheel)));
    let body =
        |game: &Game, entity| game.0.world().resource::<CollisionWorld>().body(entity).unwrap();
    for _ in 0..2000 {
        // This never normalizes the quaternion, so its length drifts.
        game.edit::<Transform>(wheel).rotate_z(0.37);
        game.edit::<Transform>(ball).rotate_z(0.11);
        game.run(1);
        let shape = game.world().body(body(&game, ball)).unwrap().shape();
        assert!(
            matches!(shape.view(), bevy_hitgrid::hitgrid::ShapeView::Circle { .. }),
            "{shape:?}"
        );
    }
    for quarters in 1..8u8 {
        game.edit::<Transform>(wheel).rotation =
            Quat::from_rotation_z(f32::from(quarters) * FRAC_PI_2);
        game.run(1);
        let turned = game.world().body(body(&game, wheel)).unwrap();
        assert_eq!(turned.rotation(), Rotation::from_degrees(f32::from(quarters) * 90.0));
        assert_eq!(turned.shape(), &Shape::rectangle([4.0, 2.0]));
    }
}

#[test]
fn a_sword_that_is_mirrored_is_not_swept_through_half_a_turn() {
    let mut game = Game::new();
    let sword = game.spawn(
        [0.0, 0.0],
        (Collider::segment(Vec2::ZERO, Vec2::X * 9.0), SweptCcd::default().with_rotation()),
    );
    let bats = [5.0, -5.0].map(|y| game.spawn([0.0, y], Collider::circle(1.0)));
    game.run(1);
    game.edit::<Transform>(sword).scale.x = -1.0;
    game.run(1);
    assert_eq!(game.drain::<Impact>(), []);
    game.edit::<Transform>(sword).rotate_z(2.5);
    game.run(1);
    assert_eq!(Vec::from_iter(game.drain::<Impact>().iter().map(|impact| impact.other)), [bats[1]]);
}

#[test]
fn only_the_colliders_that_changed_are_searched() {
    let mut game = Game::new();
    let row = Vec::from_iter(
        (0..200u8).map(|at| game.spawn([f32::from(at) * 1.5, 0.0], Collider::circle(1.0))),
    );
    game.run(2);
    assert_eq!((game.world().stats().contacts, game.world().stats().candidates), (199, 0));
    game.put(row[0], [0.25, 0.0]);
    game.edit::<Transform>(row[9]).translation.z = 7.0;
    game.run(1);
    assert_eq!((game.world().stats().contacts, game.world().stats().candidates), (199, 1));
}

#[test]
fn queries_see_a_change_after_the_step_or_a_sync() {
    #[derive(Resource, Default)]
    struct Counts(Vec<usize>);
    fn count(query: SpatialQuery, mut counts: ResMut<Counts>) {
        counts.0.push(query.point_intersections(Vec2::ZERO, &default()).len());
    }
    fn spawn(mut commands: Commands) {
        commands.spawn(Collider::circle(1.0));
    }
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, HitgridPlugin::default()))
        .init_resource::<Counts>()
        .add_systems(Startup, spawn)
        .add_systems(Update, (count, spawn, count, sync_colliders, count, spawn).chain())
        .add_systems(Last, count)
        .update();
    assert_eq!(app.world().resource::<Counts>().0, [1, 1, 2, 3]);
}

#[test]
fn a_teleport_is_not_swept_and_neither_are_its_children() {
    let mut game = Game::new();
    let fast = (Collider::circle(1.0), SweptCcd::default());
    let runner = game.spawn([0.0, 0.0], fast.clone());
    game.spawn([0.0, 3.0], (fast, ChildOf(runner)));
    game.spawn([10.0, 0.0], block(1.0, 20.0));
    game.run(1);
    game.entity(runner).insert((Transform::from_xyz(20.0, 0.0, 0.0), Teleport));
    game.run(1);
    assert_eq!(game.drain::<Impact>(), []);
    game.put(runner, [0.0, 0.0]);
    game.run(1);
    assert_eq!(game.drain::<Impact>().len(), 2);
}

#[test]
fn a_sword_swings_about_its_origin_and_flips_without_passing_through_its_owner() {
    let mut game = Game::new();
    let knight = game.spawn([0.0, 0.0], ());
    let blade =
        Collider::compound([(Vec2::X * 30.0, 0.0, Collider::rectangle(20.0, 2.0))]).unwrap();
    let sword =
        game.spawn([3.0, 0.0], (blade, SweptCcd::default().with_rotation(), ChildOf(knight)));
    let [tip, _] = [[29.0, 26.0], [13.0, 10.0]].map(|at| game.spawn(at, Collider::circle(1.0)));
    game.spawn([0.0, 30.0], Collider::circle(1.0));
    game.run(1);
    game.edit::<Transform>(sword).rotate_z(FRAC_PI_2);
    game.run(1);
    assert_eq!(Vec::from_iter(game.drain::<Impact>().iter().map(|impact| impact.other)), [tip]);
    game.edit::<Transform>(knight).scale.x = -1.0;
    game.run(1);
    assert_eq!(game.drain::<Impact>(), []);
}
