//! What queries cost and where they run. Their answers are held to the oracle elsewhere.

use std::cell::Cell;

use hitgrid::{Error, Ray, Shape, Target, World};

use crate::long_run::Random;
use crate::{ALL, add, area, ball, bodies_in, on_threads, oracle};

fn lattice(side: usize) -> World {
    let mut world = World::new();
    for i in 0..side * side {
        world.insert(ball((i % side) as f32 * 4.0, (i / side) as f32 * 4.0, 1.0)).unwrap();
    }
    world
}

#[test]
fn a_long_ray_visits_only_what_lies_along_it() {
    let (world, asked) = (lattice(100), Cell::new(0));
    let count = |_: Target| {
        asked.set(asked.get() + 1);
        true
    };
    let (diagonal, filter) = (Ray::new([-9.0, -9.0], [1.0, 1.0]), ALL.predicate(&count));
    assert_eq!(world.cast_ray_all(diagonal, filter).unwrap().len(), 100);
    assert_eq!(asked.take(), 100);
    world.cast_ray(diagonal, filter).unwrap().unwrap();
    assert!(asked.take() < 4);
    assert_eq!(world.nearest([201.0, 201.0], 3, filter).unwrap().len(), 3);
    assert!(asked.take() < 30);
}

#[test]
fn a_batch_of_rays_gives_what_single_rays_do() {
    let (world, mut random) = (lattice(30), Random(1));
    let mut rays =
        Vec::from_iter((0..3001).map(|_| Ray::new(random.point(150.0), random.point(1.0))));
    let expected = Vec::from_iter(rays.iter().map(|&ray| world.cast_ray(ray, ALL).unwrap()));
    assert!(expected.iter().flatten().count() > 500);
    for threads in [1, 2, 8] {
        on_threads(threads, || {
            let (mut hits, caller) = (vec![None; 5000], std::thread::current().id());
            world.clone().cast_rays(&rays, ALL, &mut hits).unwrap();
            assert_eq!(hits, expected);
            let on_calling_thread = |_| std::thread::current().id() == caller;
            world.cast_rays(&rays, ALL.predicate(&on_calling_thread), &mut hits).unwrap();
            assert_eq!(hits, expected);
        });
    }
    rays[7] = Ray::new([0.0, f32::NAN], [1.0, 0.0]);
    let mut hits = vec![None];
    assert!(matches!(
        world.cast_rays(&rays, ALL, &mut hits),
        Err(Error::InvalidRay { index: 7, .. })
    ));
    assert_eq!(hits, [None]);
}

#[test]
fn threads_can_query_one_world_before_it_has_an_index() {
    let world = &lattice(60);
    std::thread::scope(|scope| {
        for (i, &body) in world.handles().iter().enumerate().take(8) {
            let here = [i as f32 * 4.0, 0.0];
            scope.spawn(move || {
                assert_eq!(world.query_point(here, ALL).unwrap()[..], [Target::Body(body)])
            });
        }
    });
}

#[test]
fn the_index_follows_insertions_in_a_line_and_on_one_spot() {
    for step in [3.0, 0.0] {
        let mut world = lattice(70);
        for i in 1..=2000 {
            let x = -9.0 - i as f32 * step;
            let [body] = add(&mut world, [ball(x, 0.0, 1.0)]);
            let found = bodies_in(&world, area([x, x], [0.0, 0.0]));
            assert_eq!((found.len(), found.last()), (if step > 0.0 { 1 } else { i }, Some(&body)));
        }
    }
}

#[test]
fn queries_stay_right_at_every_scale_at_once() {
    let (mut world, mut random) = (World::new(), Random(5));
    for i in 0..700 {
        let scale = 2f32.powi(i % 170 - 141);
        let at = random.point(1.0) * scale;
        world.insert(hitgrid::Body::new(Shape::circle(scale * 0.1)).at(at)).unwrap();
    }
    for i in 0..60 {
        let at = random.point(2f32.powi(i - 40));
        oracle::check_query(&world, &mut random, at);
    }
}

/// Enough bodies that walks overflow their queues, and that a guessed radius is sometimes wrong.
#[test]
fn boxes_and_nearest_bodies_in_a_crowd_match_testing_every_body() {
    let random = &mut Random(11);
    for all_circles in [true, false] {
        let mut world = World::new();
        for i in 0..4_000 {
            let shape =
                if all_circles { Shape::circle(i as f32 % 3.0 / 2.0) } else { random.shape() };
            let at = random.point([3.0, 60.0, 200.0][i % 3]);
            let body = hitgrid::Body::new(shape).at([at.x.round(), at.y]).layers(1 << (i % 2));
            world.insert(if i % 5 == 0 { body.fixed() } else { body }).unwrap();
        }
        for round in 0..60 {
            let (at, reach) = (random.point(220.0), [2.0, 20.0, 300.0][round % 3]);
            let region = area([at.x.round(), at.x + reach], [at.y, at.y + reach]);
            let (probe, point) = (Shape::aabb(region), Shape::point());
            let (probe, point) = (probe.at([0.0, 0.0]).unwrap(), point.at(at).unwrap());
            let inside = world.bodies().filter(|body| probe.overlaps(body.placed()));
            let mut inside: Vec<_> = inside.map(|body| body.handle()).collect();
            inside.sort();
            assert_eq!(bodies_in(&world, region), inside);

            let (mask, count) = ([1, 3][round % 2], 1 + random.below(24));
            let seen = world.bodies().filter(|body| body.layers().to_bits() & mask != 0);
            let mut distances: Vec<_> =
                seen.map(|body| point.distance(body.placed()).distance).collect();
            distances.sort_by(f32::total_cmp);
            let nearest = world.nearest(at, count, ALL.mask(mask)).unwrap();
            assert_eq!(nearest.len(), count);
            assert!(
                nearest
                    .zip(distances)
                    .all(|(near, distance)| (near.distance - distance).abs() < 1e-4)
            );
        }
    }
}
