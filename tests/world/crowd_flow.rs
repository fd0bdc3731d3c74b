//! Crowds get where they are going: past each other and around corners.
//!
//! The script of the `armies` example checks doors, and groups that cross.

use hitgrid::{Body, BodyHandle, Error, Shape, TileKind, TileLayer, Vec2, World};

use crate::{add, ball, block, position};

fn step_toward(from: Vec2, goal: Vec2, speed: f32) -> Vec2 {
    (goal - from) * (speed / from.distance(goal).max(speed))
}

/// Moves every unfixed body by what `wish` makes of its row and its position.
fn walk(world: &mut World, mut wish: impl FnMut(usize, Vec2) -> Vec2) {
    let (crowd, (xs, ys)) = (world.handles().to_vec(), world.positions());
    let wishes = (0..crowd.len()).map(|row| wish(row, Vec2::new(xs[row], ys[row])));
    let (dxs, dys): (Vec<_>, Vec<_>) = wishes.map(<(f32, f32)>::from).unzip();
    world.move_crowd(&crowd, &dxs, &dys).unwrap();
}

/// The first bodies walk to their goals at a speed of one, and the rest stand.
#[track_caller]
fn assert_arrives(world: &mut World, goals: &[Vec2], calls: usize) {
    for _ in 0..calls {
        walk(world, |row, at| {
            goals.get(row).map_or(Vec2::ZERO, |&goal| step_toward(at, goal, 1.0))
        });
    }
    for (&body, &goal) in world.handles().iter().zip(goals) {
        assert!(position(world, body).distance(goal) < 1.0, "{:?}", world.body(body));
    }
}

fn world_of(bodies: &[Body]) -> World {
    let mut world = World::new();
    world.insert_many(bodies).unwrap();
    world
}

#[test]
fn any_two_convex_bodies_pass_each_other() {
    let shapes = [
        Shape::circle(5.0),
        Shape::circle(1.0),
        Shape::rectangle([10.0, 10.0]),
        Shape::rectangle([4.0, 24.0]),
        Shape::capsule([0.0, -6.0], [0.0, 6.0], 3.0),
        Shape::convex_hull([[-6.0, -6.0], [-6.0, 6.0], [7.0, 0.0]]).unwrap(),
    ];
    for (a, b) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
        for (lane, priority) in [(0.0, 0), (4.0, 0), (-0.3, 0), (0.0, 1)] {
            let right = Body::new(b.clone()).at([100.0, lane]).priority(priority);
            let mut world = world_of(&[Body::new(a.clone()), right]);
            assert_arrives(&mut world, &[Vec2::X * 100.0, Vec2::Y * lane], 400);
        }
    }
}

#[test]
fn idle_bodies_make_way() {
    let mut world = world_of(&[ball(0.0, 0.0, 5.0).priority(1), ball(50.0, 0.0, 5.0)]);
    assert_arrives(&mut world, &[Vec2::X * 100.0], 120);
    assert!(world.positions().0[1] < 75.0, "{:?}", world.positions());

    let mut world = world_of(&[ball(0.0, 0.0, 20.0), ball(50.0, 4.0, 3.0), ball(50.0, -4.0, 3.0)]);
    assert_arrives(&mut world, &[Vec2::X * 100.0], 200);
}

#[test]
fn three_of_mixed_priority_do_not_lock_at_a_corner() {
    let unit = |x, y, radius: f32| ball(x, y, radius).priority(radius as i32);
    let mut world = world_of(&[unit(-9.0, 8.0, 6.0), unit(-11.0, -8.0, 6.0), unit(-4.0, 0.0, 4.0)]);
    let mut tiles =
        TileLayer::from_ids([32.0, 32.0], 1, &[true; 10], |_| TileKind::full()).unwrap();
    tiles.set_origin([0.0, -320.0]).unwrap();
    world.insert_tile_layer(tiles, 1);
    (0..200).for_each(|_| walk(&mut world, |row, _| if row == 0 { Vec2::X } else { Vec2::Y }));
    assert!(world.positions().0[0] > 100.0, "{:?}", world.positions());
}

#[test]
fn a_column_that_moves_as_one_is_not_compressed() {
    let mut world = world_of(&Vec::from_iter((0..10).map(|at| ball(9.5 * at as f32, 0.0, 5.0))));
    for _ in 0..100 {
        walk(&mut world, |_, _| Vec2::X * 3.0);
        assert!(world.separate(0).unwrap().deepest <= 0.501);
    }
}

#[test]
fn mixed_priorities_that_march_together_ease_apart() {
    let units = [(0.0, 18.0, 1), (18.0, 9.0, 2), (13.0, 18.0, 1), (6.0, 18.0, 0)];
    let mut world = world_of(&units.map(|(x, y, priority)| ball(x, y, 5.0).priority(priority)));
    (0..400).for_each(|_| walk(&mut world, |_, _| Vec2::X * 1.5));
    assert!(world.separate(0).unwrap().deepest < 0.1, "{:?}", world.positions());
}

#[test]
fn bodies_do_not_block_each_other_through_a_wall() {
    let wall = block([-500.0, 500.0], [-0.5, 0.5]).fixed();
    let mut world = world_of(&[ball(-30.0, 5.5, 5.0), ball(0.0, -5.5, 5.0), wall]);
    (0..200).for_each(|_| walk(&mut world, |row, _| [Vec2::new(0.5, -3.0), Vec2::ZERO][row]));
    assert_eq!(world.positions(), (&[70.0, 0.0][..], &[5.5, -5.5][..]));
}

#[test]
fn a_quick_or_tiny_body_jumps_nothing() {
    for (radius, speed) in [(1.0, 100.0), (0.05, 11.0), (1.0, 1e6), (3.0, 12.0)] {
        for listed in [1, 2] {
            let mut world = World::new();
            let pair =
                add(&mut world, [ball(0.0, 0.0, radius), block([10.0, 10.5], [-99.0, 99.0])]);
            world
                .move_crowd(&pair[..listed], &[speed, 0.0][..listed], &[0.0; 2][..listed])
                .unwrap();
            let [runner, wall] = pair.map(|body| position(&world, body).x);
            assert!(runner < wall + 10.0, "{runner} for {radius} at {speed}, {listed} listed");
        }
    }
}

#[test]
fn progress_shows_who_is_blocked() {
    let mut world = World::new();
    let wall = block([5.0, 9.0], [-99.0, 20.0]).fixed();
    let [stuck, halted, free, idle, _] = add(
        &mut world,
        [
            ball(0.0, 0.0, 5.0),
            ball(-1.0, -50.0, 5.0),
            ball(0.0, 50.0, 5.0),
            ball(0.0, 90.0, 5.0),
            wall,
        ],
    );
    let (crowd, mut progress): ([BodyHandle; 4], _) = ([free, stuck, halted, idle], vec![7.0]);
    world
        .move_crowd_with_progress(&crowd, &[2.0, 2.0, 2.0, 0.0], &[0.0; 4], &mut progress)
        .unwrap();
    assert_eq!(progress, [1.0, 0.0, 0.5, 1.0]);
    assert!(
        world.move_crowd_with_progress(&crowd, &[], &[], &mut progress).is_err()
            && progress.is_empty()
    );
}

#[test]
fn a_softer_crowd_packs_tighter() {
    let packed = |softness: f32| {
        let place = |at: u16| {
            ball(f32::from(at % 20) * 12.0 - 120.0, f32::from(at / 20) * 12.1 - 120.0, 5.0)
        };
        let mut world = world_of(&Vec::from_iter((0..400).map(place)));
        world.set_crowd_softness(softness).unwrap();
        (0..300).for_each(|_| walk(&mut world, |_, at| step_toward(at, Vec2::ZERO, 1.0)));
        world.bodies().filter(|body| body.position().length() < 70.0).count()
    };
    let counts = [0.02, 0.2, 0.6].map(packed);
    assert!(counts[0] < counts[1] && counts[1] < counts[2], "{counts:?}");
    let mut world = World::new();
    for bad in [0.0, 1.5, f32::NAN] {
        assert!(matches!(world.set_crowd_softness(bad), Err(Error::InvalidArgument { .. })));
    }
    assert_eq!(world.crowd_softness(), 1.0 / 6.0);
}
