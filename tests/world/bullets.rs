//! Fast bodies that stop at solids, follow the mover's path, or turn.

use hitgrid::{
    Aabb, Body, BodyHandle, EventKind, Pose, Response, Rotation, Shape, Side, Sides, Target,
    TileKind, TileLayer, Vec2, World,
};

use crate::long_run::Random;
use crate::{ALL, add, area, assert_near, ball, block, position};

/// The bodies with which this one began a contact at the last update.
fn began(world: &World, body: BodyHandle) -> Vec<BodyHandle> {
    let events = world.events().iter().filter(|event| event.kind == EventKind::Began);
    events.filter_map(|event| event.other(body)).collect()
}

fn with_tiles(rows: &[&str]) -> World {
    let mut world = World::new();
    let legend = [('w', TileKind::full().passable())];
    world.insert_tile_layer(TileLayer::from_rows([16.0; 2], rows, legend).unwrap(), 1);
    world
}

fn turned(degrees: f32) -> Pose {
    Pose::new([0.0, 0.0], Rotation::from_degrees(degrees))
}

#[test]
fn a_bullet_that_stops_at_a_wall_gives_no_event_beyond_it() {
    let mut world = with_tiles(&["..#.w..."]);
    let [bullet, coin, ..] = add(
        &mut world,
        [
            ball(0.0, 8.0, 1.0).events().tile_events().stops_at_solids(),
            ball(16.0, 8.0, 2.0).sensor(),
            ball(56.0, 8.0, 4.0).fast().events(),
            ball(100.0, 8.0, 4.0),
        ],
    );
    world.set_position(bullet, [100.0, 8.0]).unwrap();
    world.update().unwrap();
    assert_eq!(
        (position(&world, bullet), began(&world, bullet)),
        (Vec2::new(31.0, 8.0), vec![coin])
    );
    let impacts = world
        .impacts()
        .iter()
        .map(|impact| (impact.body, impact.hit.target.body(), impact.stopped));
    assert!(
        impacts.eq([(bullet, Some(coin), false), (bullet, None, true)]),
        "{:?}",
        world.impacts()
    );
    assert_eq!((world.contacts().len(), world.tile_events()), (0, &[][..]));

    world.set_position(bullet, [100.0, 8.0]).unwrap();
    world.update().unwrap();
    assert_eq!((position(&world, bullet).x, world.impacts()[0].hit.t), (31.0, 0.0));
}

#[test]
fn a_bullet_that_has_stopped_does_not_stop_another_on_its_old_way() {
    let mut world = World::new();
    let [across, down, _] = add(
        &mut world,
        [
            ball(0.0, 0.0, 1.0).stops_at_solids(),
            ball(50.0, -50.0, 1.0).stops_at_solids(),
            block([11.0, 12.0], [-5.0, 5.0]).fixed(),
        ],
    );
    world.set_positions(&[100.0, 50.0], &[0.0, 50.0]).unwrap();
    world.update().unwrap();
    assert_eq!(
        [position(&world, across), position(&world, down)],
        [[10.0, 0.0].into(), [50.0, 50.0].into()]
    );
    assert_eq!(world.impacts().len(), 1);
}

#[test]
fn a_refused_update_leaves_a_bullet_where_it_was_put() {
    let mut world = World::new();
    let [bullet, _] =
        add(&mut world, [ball(0.0, 0.0, 1.0).stops_at_solids(), ball(10.0, 0.0, 1.0).fixed()]);
    add(&mut world, [(); 9].map(|()| ball(500.0, 0.0, 1.0)));
    world.set_position(bullet, [20.0, 0.0]).unwrap();
    world.set_pair_limit(5);
    let before = world.state_hash();
    assert!(world.update().is_err());
    assert_eq!((position(&world, bullet).x, world.state_hash()), (20.0, before));
}

#[test]
fn bullets_stop_where_a_cast_says_and_never_inside() {
    let mut stopped = 0;
    for seed in 0..8 {
        let (mut world, mut random) = (with_tiles(&["#..#", ".w..", "..#."]), Random(seed));
        for _ in 0..30 {
            let body = Body::new(random.shape()).at([random.within(60.0), random.within(60.0)]);
            let body = body.rotated(Rotation::from_degrees(random.within(180.0))).fixed();
            world.insert(if random.below(4) == 0 { body.sensor() } else { body }).unwrap();
        }
        let solids = ALL.solid_only().mask(1);
        let mut shots = Vec::new();
        while shots.len() < 60 {
            let (shape, [from, to]) = (
                random.shape(),
                [(); 2].map(|()| Vec2::new(random.within(70.0), random.within(70.0))),
            );
            if world.fits(&shape, from, solids).unwrap() {
                let hit = world.cast_shape(&shape, from, to - from, solids).unwrap();
                let bullet = world
                    .insert(Body::new(shape).at(from).layers(2).mask(1).stops_at_solids())
                    .unwrap();
                world.set_position(bullet, to).unwrap();
                shots.push((bullet, hit.map_or(to, |hit| from + (to - from) * hit.t), hit));
            }
        }
        world.update().unwrap();
        for (bullet, end, hit) in shots {
            let body = world.body(bullet).unwrap();
            assert!((body.position() - end).length() < 1e-3, "seed {seed}");
            assert!(world.fits(body.shape(), body.pose(), solids).unwrap(), "seed {seed}");
            let last =
                world.impacts().iter().rfind(|impact| impact.body == bullet && impact.stopped);
            assert_eq!(last.map(|impact| impact.hit.target), hit.map(|hit| hit.target));
            stopped += usize::from(hit.is_some());
        }
    }
    assert!(stopped > 100, "{stopped}");
}

#[test]
fn on_request_events_follow_the_movers_path_and_not_the_chord() {
    for (follows, coins_are_fixed) in [(true, true), (true, false), (false, true)] {
        let mut world = World::new();
        let coin = |x, y| {
            if coins_are_fixed {
                ball(x, y, 2.0).sensor().fixed()
            } else {
                ball(x, y, 2.0).sensor().fast()
            }
        };
        let [body, on_path, on_chord, _] = add(
            &mut world,
            [
                ball(0.0, 0.0, 1.0).fast().events(),
                coin(75.0, 25.0),
                coin(50.0, 0.0),
                block([-99.0, 199.0], [51.0, 60.0]).fixed(),
            ],
        );
        world.body_mut(body).unwrap().set_swept_along_moves(follows);
        world.move_body(body, [100.0, 100.0], Response::Bounce(1.0)).unwrap();
        world.update().unwrap();
        assert_eq!(began(&world, body), [if follows { on_path } else { on_chord }]);
        if follows {
            let impact = world.impacts().iter().find(|impact| impact.body == body).unwrap();
            let short = 3.0 / 2f32.sqrt();
            assert_near(impact.position, [75.0 - short, 25.0 + short]);
            assert!((impact.hit.t - (75.0 - short) / 100.0).abs() < 1e-6);
        }
    }
}

#[test]
fn a_body_that_comes_back_to_its_start_is_still_swept() {
    let mut world = with_tiles(&["..w"]);
    let [body, coin] =
        add(&mut world, [ball(0.0, 8.0, 1.0).swept_along_moves(), ball(20.0, 8.0, 1.0).sensor()]);
    world.move_body(body, [40.0, 0.0], Response::Slide).unwrap();
    world.move_body(body, [-40.0, 0.0], Response::Slide).unwrap();
    world.update().unwrap();
    assert_eq!((began(&world, body), world.impacts().len()), (vec![coin], 2));
}

#[test]
fn a_sword_that_turns_misses_nothing() {
    let blades =
        [Shape::aabb(area([10.0, 120.0], [-1.0, 1.0])), Shape::segment([10.0, 0.0], [120.0, 0.0])];
    for (blade, fixed) in blades.iter().flat_map(|blade| [(blade, false), (blade, true)]) {
        let mut world = World::new();
        for degrees in 0..360 {
            let at = Rotation::from_degrees(degrees as f32).apply([110.0, 0.0]);
            let target = ball(at.x, at.y, 5.0).layers(2).mask(1);
            world.insert(if fixed { target.fixed() } else { target }).unwrap();
        }
        let [sword] = add(&mut world, [Body::new(blade.clone()).events().swept_with_rotation()]);
        let (mut by_query, mut by_event) = (Vec::new(), Vec::new());
        for frame in 0..12 {
            let [from, to] = [frame, frame + 1].map(|frame| turned(frame as f32 * 30.0));
            let hits = world.cast_turning_all(blade, from, to, ALL.ignore(sword)).unwrap();
            assert!(hits.len() < 40 && hits[..].is_sorted_by(|a, b| a.t <= b.t));
            by_query.extend(hits.filter_map(|hit| hit.target.body()));
            world.set_rotation(sword, to.rotation).unwrap();
            world.update().unwrap();
            by_event.extend(began(&world, sword));
        }
        for mut hit in [by_query, by_event] {
            hit.sort_unstable();
            hit.dedup();
            assert_eq!(hit.len(), 360);
        }
    }
}

#[test]
fn a_turning_cast_keeps_the_rules_of_casts() {
    let bar = Shape::aabb(area([0.0, 10.0], [-1.0, 0.0]));
    let first = |target: Body, to: Pose| {
        let mut world = World::new();
        world.insert(target).unwrap();
        world
            .cast_turning(&bar, turned(0.0), to, ALL)
            .unwrap()
            .map(|hit| (hit.t, hit.started_inside))
    };
    let floor = || block([1.0, 50.0], [0.0, 9.0]);
    assert_eq!(first(floor(), turned(20.0)), Some((0.0, false)));
    assert_eq!(first(floor(), turned(-90.0)), None);
    assert_eq!(first(floor(), Pose::new([30.0, 0.0], Rotation::from_degrees(-0.01))), None);
    assert_eq!(first(floor().at([0.0, -0.5]), turned(-20.0)), Some((0.0, true)));
    assert_eq!(first(floor().at([0.0, -0.5]).solid_sides(Side::MinY), turned(20.0)), None);
    assert_eq!(first(floor().at([0.0, 5.0]).solid_sides(Side::MaxY), turned(60.0)), None);
    let (t, _) = first(floor().at([0.0, 5.0]).solid_sides(Side::MinY), turned(60.0)).unwrap();
    assert!((t - 0.5).abs() < 1e-5, "{t}");

    let mut world = World::new();
    world.insert(Body::new(Shape::point()).at([3.0, 3.0])).unwrap();
    let thin = Shape::segment([0.0, 0.0], [10.0, 0.0]);
    let hit = world.cast_turning(&thin, turned(0.0), turned(90.0), ALL).unwrap().unwrap();
    assert!((hit.t - 0.5).abs() < 1e-4, "{hit:?}");
    let error = world.cast_turning(&thin, turned(0.0), turned(f32::NAN), ALL).unwrap_err();
    assert!(error.to_string().starts_with("to: "), "{error}");
}

#[test]
fn a_sword_that_stops_keeps_the_rotation_of_its_impact_on_a_closed_edge() {
    let mut tiles = TileLayer::from_rows([16.0; 2], &["..", ".."], []).unwrap();
    tiles.set_closed_edges(Sides::ALL).unwrap();
    let mut world = World::new();
    world.insert_tile_layer(tiles, 1);
    let blade = Shape::segment([0.0, 0.0], [20.0, 0.0]);
    let [sword] = add(
        &mut world,
        [Body::new(blade.clone()).at([4.0, 22.0]).swept_with_rotation().stops_at_solids()],
    );
    world.set_rotation(sword, Rotation::from_degrees(90.0)).unwrap();
    world.update().unwrap();
    let pose = world.body(sword).unwrap().pose();
    assert!((pose.rotation.radians().to_degrees() - 30.0).abs() < 1e-3, "{pose:?}");
    assert!(world.fits(&blade, pose, ALL.ignore(sword)).unwrap());
}

/// The oracle tests for overlap at many times. A reported hit must also be a real touch.
#[test]
fn turning_casts_and_bodies_agree_with_overlap_tests_along_the_way() {
    const SAMPLES: usize = 100;
    let mut hits = 0;
    for seed in 0..40 {
        let (mut world, mut random) = (World::new(), Random(seed));
        let legend =
            [('/', TileKind::shape(Shape::polygon([[0.0, 3.0], [3.0, 0.0], [3.0, 3.0]]).unwrap()))];
        let layer = world
            .insert_tile_layer(TileLayer::from_rows([3.0; 2], &["#./", "./#"], legend).unwrap(), 1);
        let pose = |random: &mut Random| {
            Pose::new(
                [random.within(12.0), random.within(12.0)],
                Rotation::from_degrees(random.within(85.0)),
            )
        };
        for _ in 0..25 {
            let at = pose(&mut random);
            world
                .insert(Body::new(random.shape()).at(at.position).rotated(at.rotation).mask(2))
                .unwrap();
        }
        let arm = Shape::aabb(Aabb::new([2.0, -0.1], [7.0, 0.1]));
        let shape = if seed % 2 == 0 { arm } else { random.shape() };
        let (from, to) = (pose(&mut random), pose(&mut random));
        let pose_at = |t: f32| {
            let angle =
                from.rotation.radians() + (to.rotation.radians() - from.rotation.radians()) * t;
            Pose::new(
                from.position + (to.position - from.position) * t,
                Rotation::from_radians(angle),
            )
        };
        let found = world.cast_turning_all(&shape, from, to, ALL).unwrap();
        assert_eq!(world.cast_turning(&shape, from, to, ALL).unwrap(), found.first().copied());
        for t in (0..=SAMPLES).map(|step| step as f32 / SAMPLES as f32) {
            for target in world.query_shape(&shape, pose_at(t), ALL).unwrap() {
                let hit = found.iter().find(|hit| hit.target == target);
                assert!(
                    hit.is_some_and(|hit| hit.t <= t + 1e-4),
                    "seed {seed}: {target:?} at {t}, {hit:?}"
                );
            }
        }
        for hit in found.iter() {
            let placed = shape.at(pose_at(hit.t)).unwrap();
            let gap = match hit.target {
                Target::Body(body) => placed.distance(world.body(body).unwrap().placed()).distance,
                target => {
                    let cell = Shape::aabb(
                        world.tile_layer(layer).unwrap().cell_bounds(target.tile().unwrap().cell),
                    );
                    placed.distance(cell.at([0.0, 0.0]).unwrap()).distance
                }
            };
            assert!(gap < 1e-3, "seed {seed}: {hit:?} is {gap} away");
        }
        hits += found.len();

        let body = Body::new(shape).at(from.position).rotated(from.rotation).layers(2).mask(1);
        let [body] = add(&mut world, [body.swept_with_rotation()]);
        world.set_position(body, to.position).unwrap();
        world.set_rotation(body, to.rotation).unwrap();
        world.update().unwrap();
        let on_bodies = |hits: Vec<hitgrid::Hit>| {
            let mut bodies: Vec<_> =
                hits.iter().filter_map(|hit| Some((hit.target.body()?, hit.t))).collect();
            bodies.sort_by_key(|&(body, _)| body);
            bodies
        };
        assert_eq!(
            on_bodies(world.impacts().iter().map(|impact| impact.hit).collect()),
            on_bodies(found.to_vec()),
            "seed {seed}"
        );
    }
    assert!(hits > 100, "{hits}");
}

#[test]
fn two_swords_meet_where_both_have_turned_to() {
    let mut world = World::new();
    let blade = Shape::capsule([0.0, 0.0], [10.0, 0.0], 0.001);
    let sword = |x: f32, degrees| {
        Body::new(blade.clone())
            .at([x, 0.0])
            .rotated(Rotation::from_degrees(degrees))
            .swept_with_rotation()
    };
    let [left, right] = add(&mut world, [sword(0.0, -90.0), sword(10.0, -90.0)]);
    world.set_rotation(left, Rotation::from_degrees(0.0)).unwrap();
    world.set_rotation(right, Rotation::from_degrees(-180.0)).unwrap();
    world.update().unwrap();
    // Their tips meet when each has turned by 30 degrees.
    assert_eq!(world.impacts().len(), 2);
    assert!(world.impacts().iter().all(|impact| (impact.hit.t - 1.0 / 3.0).abs() < 1e-3));
}

#[test]
fn a_bullet_that_a_solid_comes_at_ends_against_its_near_face_and_can_leave() {
    for wall_end in [[45.0, 0.0], [0.0, 0.0], [-30.0, 20.0]] {
        let mut world = World::new();
        let plate = Body::new(Shape::rectangle([2.0, 100.0])).at([50.0, 0.0]);
        let [bullet, wall] = add(&mut world, [ball(0.0, 0.0, 1.0).stops_at_solids(), plate]);
        world.set_position(bullet, [100.0, 0.0]).unwrap();
        world.set_position(wall, wall_end).unwrap();
        world.update().unwrap();
        assert_near(position(&world, bullet), [wall_end[0] - 2.0, 0.0]);
        assert_eq!(
            (world.impacts()[0].position, world.contacts().len()),
            (position(&world, bullet), 0)
        );

        world.set_position(bullet, [-99.0, 0.0]).unwrap();
        world.update().unwrap();
        assert_eq!(position(&world, bullet), Vec2::new(-99.0, 0.0));
    }
}

#[test]
fn a_stopped_bullet_is_not_pushed_through_a_wall_or_left_in_a_solid_that_turns() {
    for mut world in [with_tiles(&["#"]), World::new()] {
        if world.tile_layers().len() == 0 {
            add(&mut world, [block([15.0, 16.0], [0.0, 16.0]).fixed()]);
        }
        let [bullet, ram] =
            add(&mut world, [ball(30.0, 8.0, 1.0).stops_at_solids(), ball(60.0, 8.0, 4.0)]);
        world.set_position(ram, [-40.0, 8.0]).unwrap();
        world.update().unwrap();
        assert_near(position(&world, bullet), [17.0, 8.0]);
    }

    let mut world = World::new();
    let paddle = block([0.0, 50.0], [-1.0, 1.0]).swept_with_rotation();
    let [bullet, paddle] =
        add(&mut world, [block([29.0, 31.0], [9.0, 11.0]).stops_at_solids(), paddle]);
    world.set_rotation(paddle, Rotation::from_degrees(60.0)).unwrap();
    world.update().unwrap();
    let [bullet, paddle] = [bullet, paddle].map(|body| world.body(body).unwrap());
    assert!(!bullet.placed().overlaps(paddle.placed()));
    assert!(bullet.placed().distance(paddle.placed()).distance < 1.0);
    assert!(paddle.pose().to_local(bullet.position() + Vec2::new(30.0, 10.0)).y > 0.0);
}
