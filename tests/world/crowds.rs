//! The ways through a world that only large or busy ones take, held to the oracle.

use hitgrid::{Body, Error, Response, Shape, Strategy, World};

use crate::long_run::Random;
use crate::{ALL, ball, on_threads, oracle};

/// Circles of all sizes down to none, on random layers if `layer_bits` is above zero.
fn add_circles(world: &mut World, random: &mut Random, count: usize, layer_bits: u32) {
    for _ in 0..count {
        let circle = Shape::circle(random.within(1.5).abs());
        world.insert(random.body(circle, 40.0, layer_bits)).unwrap();
    }
}

#[test]
fn a_few_other_shapes_among_circles_change_no_contact() {
    for (seed, layer_bits) in [0, 0, 1, 2, 3, 8].into_iter().enumerate() {
        let strategy = Strategy::ALL[seed % Strategy::ALL.len()];
        let (mut world, mut random) = (World::with_strategy(strategy), Random(seed as u64));
        add_circles(&mut world, &mut random, 900, layer_bits);
        // The same few bodies keep changing kind, while their layers stay as they are.
        for _ in 0..6 {
            world.update().unwrap();
            assert!(oracle::check_contacts(&world).len() > 20);
            for row in 0..8 {
                let shape = if random.one_in(2) { Shape::circle(2.0) } else { random.shape() };
                world.set_shape(world.handles()[row], shape).unwrap();
            }
        }
    }
}

#[test]
fn a_crowd_among_as_many_fixed_bodies_meets_the_right_ones() {
    const EACH: usize = 6000;
    let (mut world, mut random) = (World::new(), Random(3));
    let mut insert = |random: &mut Random, traits: &dyn Fn(Body, u32) -> Body| {
        let radius = if random.one_in(500) { 40.0 } else { random.within(1.5).abs() };
        let body = Body::new(Shape::circle(radius)).at(random.point(90.0));
        world.insert(traits(body, random.below(4) as u32)).unwrap()
    };
    // The crowd's own layers keep it from meeting itself.
    let fixed = [(); EACH].map(|()| insert(&mut random, &|body, bits| body.fixed().layers(bits)));
    let moving =
        [(); EACH + 7].map(|()| insert(&mut random, &|body, bits| body.layers(4).mask(bits)));
    let body = |&handle| world.body(handle).unwrap();
    let fixed =
        Vec::from_iter(fixed.iter().map(body).map(|b| (b.handle(), b.layers(), b.placed())));
    let mut expected = Vec::new();
    for a in moving.iter().map(body) {
        let (mask, placed) = (a.mask(), a.placed());
        let met = fixed.iter().filter(|b| b.1.intersects(mask) && placed.overlaps(b.2));
        expected.extend(met.map(|b| (a.handle(), b.0)));
    }
    assert!(expected.len() > 5000);
    for threads in [1, 2] {
        let mut world = world.clone();
        on_threads(threads, || {
            assert_eq!(crate::pairs(&mut world), expected);
            world.set_pair_limit(world.stats().candidates);
            world.update().unwrap();
            world.set_pair_limit(world.stats().candidates - 1);
            assert!(matches!(world.update(), Err(Error::TooManyPairs { .. })));
        });
    }
}

#[test]
fn a_few_queries_after_each_bulk_move_get_the_answers_that_an_index_gives() {
    for seed in 0..12 {
        let (mut world, mut random) = (World::new(), Random(seed));
        for _ in 0..[1, 7, 64, 65, 130, 200][seed as usize % 6] {
            let shape = if seed < 6 { random.shape() } else { Shape::circle(1.5) };
            world.insert(random.body(shape, 20.0, 3)).unwrap();
        }
        let walker = world.insert(ball(0.0, 0.0, 1.0)).unwrap();
        for _ in 0..30 {
            let places = Vec::from_iter(world.handles().iter().map(|_| random.point(20.0)));
            let (xs, ys): (Vec<f32>, Vec<f32>) = places.iter().map(|at| (at.x, at.y)).unzip();
            world.set_positions(&xs, &ys).unwrap();
            let (at, motion) = (random.point(20.0), random.point(9.0));
            oracle::check_query(&world, &mut random, at);
            // A clone's first query always builds its index.
            let indexed = world.clone();
            assert_eq!(world.nearest(at, 4, ALL), indexed.nearest(at, 4, ALL));
            let slide = |world: &World| world.preview_move(walker, motion, Response::Slide);
            assert_eq!(slide(&world), slide(&indexed));
        }
    }
}
