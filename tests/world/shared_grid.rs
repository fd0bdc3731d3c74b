//! The searches that use a step's grid or a layer's bitmaps, against those that use neither.

use hitgrid::{Body, MatchLists, Ray, Shape, Side, TileKind, TileLayer, Vec2, World};

use crate::long_run::Random;
use crate::{ALL, add, ball, oracle, position};

/// Full tiles, water, slopes and ledges.
fn tiles(random: &mut Random, size: Vec2, origin: Vec2) -> TileLayer {
    let slope = Shape::convex_hull([[0.0, 0.0], [size.x, 0.0], [0.0, size.y]]).unwrap();
    let (columns, one_in) = ([1, 9, 70][random.below(3)], [2, 6, 40][random.below(3)]);
    let id = |_| if random.one_in(one_in) { 1 + random.below(12) as u32 } else { 0 };
    let kind = |id: u32| match id {
        1 | 2 => TileKind::full().passable(),
        3 => TileKind::shape(slope.clone()),
        4 => TileKind::full().solid_sides(Side::MinY),
        _ => TileKind::full(),
    };
    let ids = Vec::from_iter((0..columns * 20).map(id));
    let mut tiles = TileLayer::from_ids(size, columns, &ids, kind).unwrap();
    tiles.set_origin(origin).unwrap();
    tiles
}

#[test]
fn a_quick_ray_has_the_first_hit_of_the_general_cast() {
    let (mut hits, mut count) = (Vec::new(), 0);
    for seed in 0..60 {
        let mut random = Random(seed);
        let size =
            [Vec2::new(1.0, 1.0), Vec2::new(16.0, 8.0), Vec2::new(0.3, 0.7)][seed as usize % 3];
        let origin =
            [Vec2::ZERO, Vec2::new(-7.3, 2.1), Vec2::new(9000.0, -30_000.0), Vec2::X * 3e6]
                [seed as usize % 4];
        let make = |cleared: &[[i32; 2]]| {
            let (mut world, mut random) = (World::new(), Random(!seed));
            let layer = world.insert_tile_layer(tiles(&mut random, size, origin), 1);
            if seed % 5 == 0 {
                world.insert_tile_layer(tiles(&mut random, size, origin + size * 0.5), 1);
            }
            let tiles = world.tile_layer_mut(layer).unwrap();
            if seed % 7 == 0 {
                tiles.set_closed_edges(Side::MaxY).unwrap();
            }
            cleared.iter().for_each(|&cell| _ = tiles.set(cell, 0u32).unwrap());
            (world, layer)
        };
        let ((mut world, layer), mut cleared) = (make(&[]), Vec::new());
        for filter in [ALL, ALL.solid_only()] {
            // Half of the coordinates lie on a seam, or within rounding of one.
            let mut point = || {
                let mut along = |cells: usize, size: f32, origin: f32| {
                    let at = origin + (random.below(cells + 4) as f32 - 2.0) * size;
                    [
                        at,
                        at,
                        at.next_up(),
                        at.next_down(),
                        at + size * 0.5,
                        at + random.within(size),
                        at + random.within(size),
                        at + random.within(size * 1e-4),
                    ][random.below(8)]
                };
                Vec2::new(
                    along([9, 70][seed as usize / 3 % 2], size.x, origin.x),
                    along(20, size.y, origin.y),
                )
            };
            let ray = |at: usize| {
                let (from, to) = (point(), point());
                let to =
                    [to, to, Vec2::new(to.x, from.y), Vec2::new(from.x, to.y), from + size * 3.0]
                        [at % 5];
                Ray::between(from, to).with_max_t([1.0, 0.25, f32::INFINITY][at % 3])
            };
            let rays = Vec::from_iter((0..700).map(ray));
            world.cast_rays(&rays, filter, &mut hits).unwrap();
            // A layer makes its bitmaps only after more rays than these.
            for (rays, hits) in rays.chunks(30).zip(hits.chunks(30)) {
                let (fresh, _) = make(&cleared);
                for (&ray, &hit) in rays.iter().zip(hits) {
                    assert_eq!(hit, fresh.cast_ray(ray, filter).unwrap(), "seed {seed}: {ray:?}");
                    assert_eq!(hit, world.cast_ray(ray, filter).unwrap());
                    count += usize::from(hit.is_some_and(|hit| hit.t > 0.0));
                }
            }
            let cell = [random.below(9) as i32, random.below(24) as i32 - 2];
            world.tile_layer_mut(layer).unwrap().set(cell, 0u32).unwrap();
            cleared.push(cell);
        }
    }
    assert!(count > 10_000, "{count}");
}

/// Mostly circles of like size, in one clump or in two that are far apart.
fn throng(random: &mut Random, seed: u64) -> World {
    let (mut world, center) = (World::new(), Vec2::X * [0.0, 5e4][seed as usize % 2]);
    for at in 0..600 {
        let shape = match random.below(if seed.is_multiple_of(3) { 8 } else { 200 }) {
            0 => random.shape(),
            1 => Shape::circle(9.0),
            _ => Shape::circle(0.6 + random.within(0.4)),
        };
        let far = Vec2::Y * if seed % 4 < 2 && at % 3 == 0 { 7777.0 } else { 0.0 };
        let layers = if seed % 5 < 2 { 1 << random.below(5) } else { 1 };
        world
            .insert(Body::new(shape).at(center + far + random.point(25.0)).layers(layers))
            .unwrap();
    }
    world
}

#[test]
fn a_batch_of_nearest_searches_in_the_grid_finds_what_single_ones_do() {
    for seed in 0..60 {
        let (mut random, mut found) = (Random(seed), MatchLists::new());
        let world = throng(&mut random, seed);
        let points = Vec::from_iter(
            (0..36).map(|at| position(&world, world.handles()[at]) + random.point(6.0)),
        );
        for (count, reach, filter) in [(1, 3.0, ALL), (5, 9.0, ALL.mask(3)), (8, 0.0, ALL)] {
            world.clone().nearest_many(&points, count, reach, filter, &mut found).unwrap();
            for (&point, found) in points.iter().zip(found.iter()) {
                let expected = world
                    .nearest(point, count, filter)
                    .unwrap()
                    .filter(|near| near.distance <= reach);
                assert_eq!(found, Vec::from_iter(expected), "seed {seed}");
            }
        }
    }
}

#[test]
fn a_crowd_finds_the_overlaps_that_an_update_does() {
    for seed in 0..20 {
        let mut world = throng(&mut Random(seed), seed);
        world.update().unwrap();
        let deepest = world.contacts().map(|contact| contact.depth).fold(0.0, f32::max);
        let mut after = world.clone();
        assert!((after.separate(0).unwrap().deepest - deepest).abs() < 1e-4);
        after.separate(1).unwrap();
        for &body in world.handles() {
            let has_moved = position(&after, body) != position(&world, body);
            assert_eq!(has_moved, world.contacts_of(body).unwrap().count() > 0, "seed {seed}");
        }
    }
}

#[test]
fn bullets_among_a_moving_crowd_hit_what_a_cast_against_each_body_does() {
    let mut count = 0;
    for seed in 0..20 {
        let mut random = Random(seed);
        let mut world = throng(&mut random, seed);
        let crowd = world.handles().to_vec();
        let bullet = |_| ball(0.0, 0.0, 0.2).layers(1 << 9).mask(0xff).fast().without_contacts();
        let bullets = world.insert_many(&Vec::from_iter((0..100).map(bullet))).unwrap();
        for frame in 0..3 {
            for (&bullet, &body) in bullets.iter().zip(&crowd) {
                world.teleport(bullet, position(&world, body) + random.point(4.0)).unwrap();
            }
            let before = world.clone();
            let strides = Vec::from_iter(crowd.iter().map(|_| random.within(0.2)));
            world.move_crowd(&crowd, &strides, &strides).unwrap();
            for &body in bullets.iter().chain(&crowd[..frame * 10]) {
                world.set_position(body, position(&world, body) + random.point(7.0)).unwrap();
            }
            world.update().unwrap();
            let way = |body| {
                (
                    before.body(body).unwrap().placed(),
                    position(&world, body) - position(&before, body),
                )
            };
            for &bullet in &bullets {
                let found = world.impacts().iter().filter(|impact| impact.body == bullet);
                let found = Vec::from_iter(found.map(|impact| oracle::strike_of(impact.hit)));
                let targets = Vec::from_iter(crowd.iter().map(|&body| world.body(body).unwrap()));
                let ((own, by), cast) =
                    (way(bullet), |other: hitgrid::BodyRef| way(other.handle()));
                let expected = oracle::strikes(&targets, true, &found, |other| {
                    own.cast_both(by, cast(other).0, cast(other).1)
                        .unwrap()
                        .filter(|_| by != cast(other).1)
                });
                assert_eq!(found, expected, "seed {seed}");
                count += found.len();
            }
        }
    }
    assert!(count > 5000, "{count}");
}

#[test]
fn bodies_without_contacts_still_block_and_are_hit() {
    let mut world = World::new();
    let aloof = |x| ball(x, 0.0, 1.0).without_contacts().events();
    let [a, b, plain] = add(&mut world, [aloof(0.0), aloof(1.0), ball(2.5, 0.0, 1.0)]);
    assert_eq!((crate::pairs(&mut world), world.events().len()), (vec![(b, plain)], 1));
    let [bullet] = add(&mut world, [aloof(-9.0).stops_at_solids()]);
    world.set_position(bullet, [9.0, 0.0]).unwrap();
    world.update().unwrap();
    assert_eq!(world.impacts()[0].hit.target.body(), Some(a));
    assert!(world.move_body(bullet, [5.0, 0.0], hitgrid::Response::Slide).unwrap().blocked_x);
    assert!(world.separate(0).unwrap().deepest == 1.0);
}
