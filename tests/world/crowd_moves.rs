//! Moving a crowd in one call.

use hitgrid::{
    Body, BodyHandle, Error, MAX_COORDINATE, PixelMask, QueryFilter, Response, Shape, Side,
    SimdLevel, Target, TileKind, TileLayer, Vec2, World,
};

use crate::counting::ALLOCATIONS;
use crate::long_run::Random;
use crate::{add, assert_near, ball, block, on_threads, position, worlds};

const TILE: f32 = 4.0;
/// Of a level, in tiles.
const SIDE: i32 = 12;

fn walk(world: &mut World, bodies: &[BodyHandle], mut wish: impl FnMut(Vec2) -> Vec2) {
    let wishes = bodies.iter().map(|&body| wish(position(world, body)));
    let (dxs, dys): (Vec<_>, Vec<_>) = wishes.map(|by| (by.x, by.y)).unzip();
    world.move_crowd(bodies, &dxs, &dys).unwrap();
}

fn toward(goal: Vec2, speed: f32) -> impl Fn(Vec2) -> Vec2 {
    move |from| (goal - from) * (speed / (goal - from).length().max(speed))
}

/// Bodies on a square lattice around the origin, a little out of line.
fn lattice(side: usize, spacing: f32, mut body: impl FnMut(usize) -> Body) -> Vec<Body> {
    let mut random = Random(3);
    let place = |index: usize| (index as f32 - side as f32 / 2.0) * spacing;
    let at = |id: usize| Vec2::new(place(id % side), place(id / side));
    Vec::from_iter((0..side * side).map(|id| body(id).at(at(id) + random.point(spacing / 16.0))))
}

/// A closed room with full, slanted, round and pixel tiles, water, and fixed bodies of all shapes.
pub fn level(mut world: World, random: &mut Random, origin: Vec2) -> World {
    let slope = Shape::convex_hull([[0.0, 0.0], [TILE, 0.0], [0.0, TILE]]).unwrap();
    let stairs = PixelMask::from_bits(2, 2, &[true, false, true, true]).unwrap();
    let kinds = [
        TileKind::full(),
        TileKind::full(),
        TileKind::shape(slope.clone()),
        TileKind::shape(slope).flipped_vertically(),
        TileKind::shape(Shape::circle(1.5)).at([2.0, 2.0]),
        TileKind::mask(stairs),
        TileKind::full().passable(),
    ];
    let mut tiles = TileLayer::new([TILE, TILE]).unwrap();
    tiles.set_origin(origin).unwrap();
    kinds.iter().zip(1u32..).for_each(|(kind, id)| tiles.define(id, kind.clone()).unwrap());
    for (column, row) in (0..SIDE * SIDE).map(|cell| (cell % SIDE, cell / SIDE)) {
        if column % (SIDE - 1) == 0 || row % (SIDE - 1) == 0 {
            tiles.set([column, row], 1u32).unwrap();
        } else if random.one_in(6) {
            tiles.set([column, row], 1 + random.below(kinds.len()) as u32).unwrap();
        }
    }
    world.insert_tile_layer(tiles, 1);
    for _ in 0..12 {
        let wall = Body::new(random.shape()).at(inside(random, origin)).rotated(random.rotation());
        world.insert(wall.fixed()).unwrap();
    }
    world
}

fn inside(random: &mut Random, origin: Vec2) -> Vec2 {
    let half = SIDE as f32 * TILE / 2.0;
    origin + Vec2::new(half, half) + random.point(half - TILE)
}

pub fn is_in_a_wall(world: &World, body: BodyHandle) -> bool {
    let is_wall =
        |target: Target| target.body().is_none_or(|it| world.body(it).unwrap().is_fixed());
    let body = world.body(body).unwrap();
    !world.fits(body.shape(), body.pose(), QueryFilter::new().predicate(&is_wall)).unwrap()
}

/// Adds bodies of mixed sizes, shapes and priorities, which overlap each other but no wall.
pub fn populate(world: &mut World, random: &mut Random, origin: Vec2, count: usize) {
    while world.handles().len() < count {
        let radius = [0.25, 1.0, 1.0, 2.0, 0.4 + random.within(1.0).abs()][random.below(5)];
        let shape = if random.one_in(4) { random.shape() } else { Shape::circle(radius) };
        let body = Body::new(shape).at(inside(random, origin)).rotated(random.rotation());
        let body = world.insert(body.priority(random.below(8) as i32 / 6)).unwrap();
        if is_in_a_wall(world, body) {
            world.remove(body).unwrap();
        }
    }
}

#[test]
fn steady_pressure_packs_a_crowd_without_stacking() {
    let circle = |_| Body::new(Shape::circle(5.0));
    let ranked = |id: usize| circle(id).priority(id as i32 % 3);
    let boxes = |_| Body::new(Shape::rectangle([9.0, 9.0]));
    type Case<'a> = (&'a dyn Fn(usize) -> Body, f32, usize);
    let cases: [Case; 5] = [
        (&circle, 1.0, 400),
        (&circle, 3.7, 200),
        (&circle, 30.0, 25),
        (&ranked, 1.5, 300),
        (&boxes, 2.0, 150),
    ];
    for (case, (body, speed, frames)) in cases.into_iter().enumerate() {
        let mut world = World::new();
        let crowd = world.insert_many(&lattice(24, 14.0, body)).unwrap();
        (0..frames).for_each(|_| walk(&mut world, &crowd, toward(Vec2::ZERO, speed)));
        let within = world.bodies().filter(|body| body.position().length() < 80.0).count();
        // In a perfect packing, 232 such circles or 248 such boxes fit.
        assert!((190..=300).contains(&within), "{within} in case {case}");
        let deepest = world.separate(0).unwrap().deepest;
        assert!(deepest < if case == 3 { 7.5 } else { 3.0 }, "{deepest} in case {case}");
    }
}

#[test]
fn a_packed_crowd_comes_to_rest() {
    let mut world = World::new();
    let crowd = world.insert_many(&lattice(16, 12.0, |_| ball(0.0, 0.0, 5.0))).unwrap();
    (0..300).for_each(|_| walk(&mut world, &crowd, toward(Vec2::ZERO, 1.5)));
    let before = world.clone();
    walk(&mut world, &crowd, toward(Vec2::ZERO, 1.5));
    let moves =
        crowd.iter().map(|&body| (position(&world, body) - position(&before, body)).length());
    let mean = moves.sum::<f32>() / crowd.len() as f32;
    assert!(mean < 0.15, "they still move by {mean}");
}

#[test]
fn a_crowd_flows_through_a_door() {
    let mut world = World::new();
    let crowd = world.insert_many(&lattice(10, 12.0, |_| ball(0.0, 0.0, 5.0))).unwrap();
    add(&mut world, [[-900.0, -16.0], [16.0, 900.0]].map(|ys| block([70.0, 86.0], ys).fixed()));
    let door = toward(Vec2::new(80.0, 0.0), 1.5);
    for _ in 0..700 {
        walk(&mut world, &crowd, |at| if at.x > 70.0 { Vec2::X * 1.5 } else { door(at) });
    }
    assert_eq!(crowd.iter().filter(|&&body| position(&world, body).x < 86.0).count(), 0);
}

#[test]
fn a_formation_that_meets_nothing_moves_by_exactly_its_displacement() {
    for by in [Vec2::new(0.5, -0.25), Vec2::new(96.0, 32.0), Vec2::new(-4096.0, 0.0)] {
        let places = (0..25).map(|id| Vec2::new((id % 5) as f32, (id / 5) as f32) * 10.0);
        let mut world = World::new();
        let bodies = Vec::from_iter(places.clone().map(|at| ball(at.x, at.y, 5.0)));
        let crowd = world.insert_many(&bodies).unwrap();
        walk(&mut world, &crowd, |_| by);
        crowd
            .iter()
            .zip(places)
            .for_each(|(&body, at)| assert_near(position(&world, body), at + by));
    }
    let mut world = World::new();
    let lone = add(&mut world, [ball(0.1, 0.7, 0.3)]);
    walk(&mut world, &lone, |_| Vec2::new(1.7, -2.9));
    assert_eq!(position(&world, lone[0]), Vec2::new(0.1 + 1.7, 0.7 - 2.9));
}

#[test]
fn priorities_layers_and_the_list_decide_who_gives_way() {
    // In a corridor, since with room they would pass each other.
    let ends = |left: Body, right: Body, listed: usize| {
        let mut world = World::new();
        let pair = add(&mut world, [left.at([-10.0, 0.0]), right.at([10.0, 0.0])]);
        add(&mut world, [[-9.0, -5.0], [5.0, 9.0]].map(|ys| block([-99.0, 99.0], ys).fixed()));
        for _ in 0..20 {
            world.move_crowd(&pair[..listed], &[1.0, -1.0][..listed], &[0.0; 2][..listed]).unwrap();
        }
        pair.map(|body| position(&world, body).x)
    };
    let plain = || ball(0.0, 0.0, 5.0);
    let [left, right] = ends(plain(), plain(), 2);
    assert!(left == -right && (4.5..=5.0).contains(&right), "{left} and {right}");
    let [left, right] = ends(plain().priority(1), plain(), 2);
    assert!(left > 8.0 && right > left + 7.0, "{left} and {right}");
    assert_eq!(ends(plain().priority(i32::MAX), plain().priority(-9), 1), [0.0, 10.0]);
    assert_eq!(ends(plain(), plain().stops_at_solids(), 1), [10.0, 10.0]);
    let ghosts =
        [plain().sensor(), plain().mask(2), plain().disabled(), plain().solid_sides(Side::MaxX)];
    for ghost in ghosts {
        assert_eq!(ends(ghost, plain(), 2), [10.0, -10.0]);
    }
}

#[test]
fn a_boss_wades_through_a_crowd_but_does_not_crush_one_against_a_wall() {
    let mut world = World::new();
    let crowd = world.insert_many(&lattice(12, 11.0, |_| ball(0.0, 0.0, 5.0))).unwrap();
    let [boss] = add(&mut world, [ball(-100.0, 0.0, 12.0).priority(1)]);
    let all = [&crowd[..], &[boss]].concat();
    let dxs = Vec::from_iter(all.iter().map(|&body| f32::from(body == boss)));
    (0..200).for_each(|_| world.move_crowd(&all, &dxs, &vec![0.0; all.len()]).unwrap());
    assert!(position(&world, boss).distance(Vec2::new(100.0, 0.0)) < 1.0);

    let mut world = World::new();
    let wall = block([5.0, 9.0], [-99.0, 99.0]).fixed();
    let [boss, victim, _] =
        add(&mut world, [ball(-20.0, 0.0, 5.0).priority(1), ball(0.0, 0.0, 5.0), wall]);
    for _ in 0..99 {
        world.move_crowd(&[boss, victim], &[1.0, 0.0], &[0.0; 2]).unwrap();
        assert!(position(&world, boss).distance(position(&world, victim)) >= 5.0);
        assert!(!is_in_a_wall(&world, victim));
    }
}

#[test]
fn a_crowd_spawned_on_one_spot_spreads_in_every_direction() {
    let mut world = World::new();
    let crowd = world.insert_many(&vec![ball(3.0, 3.0, 1.0); 60]).unwrap();
    (0..500).for_each(|_| walk(&mut world, &crowd, |_| Vec2::ZERO));
    assert!(world.separate(0).unwrap().deepest < 0.2);
    assert!(world.bodies().all(|body| (body.position() - Vec2::new(3.0, 3.0)).length() < 12.0));
}

#[test]
fn no_body_of_any_shape_or_speed_enters_a_wall() {
    for seed in 0..24 {
        let mut random = Random(seed);
        let origin =
            [Vec2::ZERO, Vec2::new(-20.3, 7.1), Vec2::new(30_000.0, -9000.0)][seed as usize % 3];
        let mut world = level(World::new(), &mut random, origin);
        // The larger crowd looks its walls up in a grid first.
        populate(&mut world, &mut random, origin, if seed % 4 == 0 { 130 } else { 30 });
        let crowd = world.handles().to_vec();
        for frame in 0..24 {
            let speed = [0.1, 0.3, 0.5, 1.0, 0.2, 300.0][frame / 4];
            let pull = toward(inside(&mut random, origin), speed);
            walk(&mut world, &crowd, |at| pull(at) + random.point(speed));
            for &body in &crowd {
                let at = (position(&world, body) - origin) / TILE;
                let is_in_room = [at.x, at.y].iter().all(|at| (0.0..SIDE as f32).contains(at));
                let is_free = is_in_room && !is_in_a_wall(&world, body);
                assert!(is_free, "seed {seed}, frame {frame}: {:?}", world.body(body));
            }
        }
    }
}

#[test]
fn a_lone_circle_slides_as_the_mover_has_it() {
    let (mut moves, mut blocked, mut alike) = (0, 0, 0);
    for seed in 0..40 {
        let mut random = Random(seed);
        let mut world = level(World::new(), &mut random, Vec2::ZERO);
        let radius = [0.5, 1.3, 2.0][seed as usize % 3];
        let lone = add(&mut world, [ball(24.0, 24.0, radius)]);
        let mut by = Vec2::ZERO;
        for step in 0..400 {
            by = if step % 40 == 0 { random.point(0.5) * radius } else { by };
            let from = position(&world, lone[0]);
            let expected = world.preview_move(lone[0], by, Response::Slide).unwrap();
            walk(&mut world, &lone, |_| by);
            // Around a corner, the two take their tangents at different points of the stride.
            let difference = position(&world, lone[0]) - expected.position;
            let (error, lag) = (difference.length(), -difference.dot(by));
            assert!(lag <= by.dot(by) * 0.5 + 1e-4, "seed {seed}, {from:?} by {by:?}: {error} off");
            assert_eq!(is_in_a_wall(&world, lone[0]), expected.crushed);
            moves += 1;
            blocked += usize::from(expected.blocked_x || expected.blocked_y);
            alike += usize::from(error < 0.02 * radius);
        }
    }
    assert!(blocked > moves / 4 && alike > moves * 97 / 100, "{blocked} and {alike} of {moves}");
}

#[test]
fn a_body_passes_a_corridor_of_its_own_width_and_no_narrower_gap() {
    let rows = ["#########", "....#####", ".........", "#########"];
    for shape in [Shape::circle(8.0), Shape::rectangle([16.0, 16.0])] {
        let mut world = World::new();
        world.insert_tile_layer(TileLayer::from_rows([16.0, 16.0], &rows, []).unwrap(), 1);
        let lone = add(&mut world, [Body::new(shape).at([8.0, 30.0])]);
        (0..40).for_each(|_| walk(&mut world, &lone, |_| Vec2::new(3.0, 1.0)));
        assert_eq!(position(&world, lone[0]), Vec2::new(128.0, 40.0));
    }
    let mut world = World::new();
    let post = |y: f32| Body::new(Shape::segment([0.0, y], [0.0, y * 9.0])).fixed();
    let [circle, ..] = add(&mut world, [ball(-9.0, 0.0, 5.0), post(4.99), post(-4.99)]);
    (0..40).for_each(|_| walk(&mut world, &[circle], |_| Vec2::new(3.7, 0.0)));
    assert!((-1.0..0.0).contains(&position(&world, circle).x));
}

#[test]
fn no_seam_in_a_floor_catches_a_body() {
    let kite = Shape::convex_hull([[0.0, 4.0], [-6.0, 0.0], [0.0, -4.0], [6.0, 0.0]]).unwrap();
    let shapes = [Shape::circle(4.0), Shape::rectangle([8.0, 8.0]), kite];
    for (shape, by) in
        shapes.iter().flat_map(|shape| [0.5, 1.0, 2.0].map(|y| (shape, Vec2::new(1.0, y))))
    {
        let mut world = World::new();
        world.insert_tile_layer(TileLayer::from_rows([8.0, 8.0], &["####"], []).unwrap(), 1);
        add(&mut world, [32.0, 40.0, 48.0].map(|x| block([x, x + 8.0], [0.0, 8.0]).fixed()));
        let lone = add(&mut world, [Body::new(shape.clone()).at([4.0, -4.0])]);
        (0..48).for_each(|_| walk(&mut world, &lone, |_| by));
        assert_near(position(&world, lone[0]), [52.0, -4.0]);
    }
}

#[test]
fn one_way_tiles_and_bodies_stop_a_crowd_from_one_side() {
    let ledge = [('-', TileKind::full().solid_sides(Side::MinY))];
    let (mut tiled, mut planked) = (World::new(), World::new());
    tiled.insert_tile_layer(TileLayer::from_rows([8.0, 8.0], &["--------"], ledge).unwrap(), 1);
    planked.insert(block([0.0, 64.0], [0.0, 8.0]).solid_sides(Side::MinY).fixed()).unwrap();
    for mut world in [tiled, planked] {
        let square = Body::new(Shape::rectangle([4.0, 4.0])).at([40.0, 20.0]);
        let pair = add(&mut world, [ball(16.0, 20.0, 2.0), square]);
        for (speed, end) in [(-1.0, -10.0), (1.0, -2.0)] {
            (0..30).for_each(|_| walk(&mut world, &pair, |_| Vec2::Y * speed));
            assert_eq!(pair.map(|body| position(&world, body).y), [end; 2]);
        }
    }
}

#[test]
fn a_body_that_starts_in_a_wall_gets_out() {
    let mut world = World::new();
    world.insert_tile_layer(TileLayer::from_rows([8.0, 8.0], &["####"], []).unwrap(), 1);
    let wall = block([0.0, 32.0], [40.0, 48.0]).fixed();
    let [a, b, _] = add(&mut world, [ball(16.0, 1.0, 2.0), ball(16.0, 49.0, 2.0), wall]);
    walk(&mut world, &[a, b], |_| Vec2::ZERO);
    assert_eq!(world.positions().1, [-2.0, 50.0]);
}

#[test]
fn every_strategy_level_thread_count_and_replay_gives_the_same_bits() {
    let mut random = Random(5);
    let mut start = level(World::new(), &mut random, Vec2::ZERO);
    populate(&mut start, &mut random, Vec2::ZERO, 60);
    let outside =
        |id: usize| ball(0.0, 0.0, 1.0 + (id % 3) as f32 / 4.0).priority((id % 50 / 49) as i32);
    start.insert_many(&lattice(70, 2.2, outside)).unwrap();
    start.insert_many(&vec![ball(-99.0, 0.0, 1.0); 5]).unwrap();
    let play = |world: &mut World, crowd: &[BodyHandle]| {
        for _ in 0..2 {
            walk(world, crowd, toward(Vec2::ZERO, 0.1));
            world.separate(1).unwrap();
        }
        world.state_hash()
    };
    let mut crowd = start.handles()[3..].to_vec();
    let mut world = start.clone();
    let expected = on_threads(1, || play(&mut world, &crowd));
    assert_ne!(expected, start.state_hash());
    crowd.reverse();
    world.clone_from(&start);
    assert_eq!(on_threads(3, || play(&mut world, &crowd)), expected);
    for strategy in worlds().filter_map(|world| world.strategy()) {
        world.clone_from(&start);
        world.set_strategy(strategy);
        assert_eq!(play(&mut world, &crowd), expected, "{strategy}");
    }
    for level in SimdLevel::available() {
        world.clone_from(&start);
        world.set_simd(level).unwrap();
        assert_eq!(play(&mut world, &crowd), expected, "{level}");
    }
}

#[test]
fn a_warm_move_allocates_nothing() {
    let rows = ["#..#..#..#", "", "", "#..#..#..#", "", "", "#..#..#..#"];
    let mut world = World::new();
    world.insert_tile_layer(TileLayer::from_rows([16.0, 16.0], &rows, []).unwrap(), 1);
    world.insert(ball(-40.0, 9.0, 12.0).fixed()).unwrap();
    let body = |id: usize| match id % 8 {
        0 => Body::new(Shape::rectangle([8.0, 8.0])).priority(1),
        _ => ball(0.0, 0.0, 5.0),
    };
    let crowd = world.insert_many(&lattice(20, 11.0, body)).unwrap();
    (0..60).for_each(|_| walk(&mut world, &crowd, toward(Vec2::ZERO, 1.0)));
    let (dxs, dys) = (vec![0.5; crowd.len()], vec![-0.25; crowd.len()]);
    on_threads(1, || {
        world.move_crowd(&crowd, &dxs, &dys).unwrap();
        let before = ALLOCATIONS.get();
        (0..20).for_each(|_| world.move_crowd(&crowd, &dxs, &dys).unwrap());
        assert_eq!(ALLOCATIONS.get(), before);
    });
}

#[test]
fn bad_input_names_its_cause_and_moves_nothing() {
    let mut world = World::new();
    let bodies = [
        ball(0.0, 0.0, 1.0),
        ball(9.0, 0.0, 1.0),
        ball(0.0, 9.0, 1.0).fixed(),
        ball(0.0, 0.0, 1.0),
    ];
    let [a, b, wall, gone] = add(&mut world, bodies);
    world.remove(gone).unwrap();
    let hash = world.state_hash();
    let mut refusal = |bodies: [BodyHandle; 2], dxs: &[f32]| {
        let error = world.move_crowd(&bodies, dxs, &[0.0; 2]).unwrap_err();
        assert_eq!(world.state_hash(), hash);
        error.to_string()
    };
    assert_eq!(refusal([a, b], &[1.0]), "dxs has 1 values for 2 bodies");
    assert_eq!(refusal([a, gone], &[1.0; 2]), format!("no such body: {gone}"));
    assert_eq!(refusal([a, b], &[1.0, f32::NAN]), format!("body {b}: x is not a finite number"));
    assert!(refusal([a, wall], &[1.0; 2]).ends_with("must be unfixed"));
    assert!(refusal([a, a], &[1.0; 2]).ends_with("must be listed only once"));

    // They meet only after some steps.
    world.set_pair_limit(0);
    let refused = world.move_crowd(&[a, b], &[9.0, 0.0], &[0.0; 2]);
    assert!(matches!(refused, Err(Error::TooManyPairs { .. })));
    assert_eq!(world.state_hash(), hash);
}

#[test]
fn a_move_ends_at_the_coordinate_limit() {
    let mut world = World::new();
    let lone = add(&mut world, [ball(9e8, 0.0, 1.0)]);
    walk(&mut world, &lone, |_| Vec2::new(1e9, -1e9));
    assert_eq!(position(&world, lone[0]), Vec2::new(MAX_COORDINATE, -MAX_COORDINATE));
}
