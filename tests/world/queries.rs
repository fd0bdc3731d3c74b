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
