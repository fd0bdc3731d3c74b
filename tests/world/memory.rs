//! What a warm world allocates, counted on the calling thread.

use hitgrid::{Body, BodyHandle, Ray, Rotation, Shape, Strategy, World};

use crate::counting::{ALLOCATIONS, BYTES};
use crate::long_run::Random;
use crate::{ALL, area, ball, on_threads};

const WARM_UP: usize = 3;

/// Runs frames on one thread, and counts the allocations of those after the first few.
fn warm_allocations(mut frame: impl FnMut() + Send) -> usize {
    on_threads(1, || {
        (0..WARM_UP).for_each(|_| frame());
        assert!(ALLOCATIONS.get() > 0);
        let before = ALLOCATIONS.get();
        (0..8).for_each(|_| frame());
        ALLOCATIONS.get() - before
    })
}

fn crowd(strategy: Strategy, only_circles: bool, layer_bits: u32) -> World {
    let (mut world, mut random) = (World::with_strategy(strategy), Random(9));
    for _ in 0..3000 {
        let shape = if only_circles { Shape::circle(1.0) } else { random.shape() };
        // A mask works out its rectangles once, at first need. A compound of it does so now.
        Shape::compound([(shape.clone(), [0.0, 0.0])]).ok();
        // Turned off the axes, since a sweep that exactly grazes a compound may allocate.
        let body = random.body(shape, 70.0, layer_bits).rotated(Rotation::from_degrees(10.0));
        world
            .insert(body.fast().mask(if layer_bits == 0 { !0 } else { random.below(256) as u32 }))
            .unwrap();
    }
    world
}

#[test]
fn a_warm_frame_with_events_sweeps_and_queries_allocates_nothing() {
    for strategy in [Strategy::Grid, Strategy::Quadtree] {
        for (only_circles, layer_bits) in [(true, 0), (true, 2), (false, 0), (false, 8)] {
            let (mut world, mut random) = (crowd(strategy, only_circles, layer_bits), Random(1));
            let (mut xs, ys) = (world.positions().0.to_vec(), world.positions().1.to_vec());
            let allocations = warm_allocations(|| {
                xs.iter_mut().for_each(|x| *x += random.within(0.6));
                world.set_positions(&xs, &ys).unwrap();
                world.update().unwrap();
                assert!(world.contacts().len() > 0);
                world.contacts_of(world.handles()[0]).unwrap().for_each(drop);
                world.query_box(area([0.0, 2.0], [0.0, 2.0]), ALL).unwrap();
                world.nearest([0.0, 0.0], 8, ALL).unwrap();
                world.cast_ray(Ray::new([0.0, 0.0], [1.0, 0.3]), ALL).unwrap();
            });
            assert_eq!(allocations, 0, "{strategy}, circles {only_circles}, {layer_bits} layers");
        }
    }
}

#[test]
fn short_lived_bullets_allocate_nothing() {
    let mut world = World::with_strategy(Strategy::Grid);
    world.insert(ball(0.0, 0.0, 1.0)).unwrap();
    let allocations = warm_allocations(|| {
        for _ in 0..5000 {
            world.insert(Body::new(Shape::circle(0.1)).layers(2).mask(1).user_data(1)).unwrap();
        }
        world.update().unwrap();
        world.retain(|body| body.user_data() == 0);
    });
    assert_eq!(allocations, 0);
}

#[test]
fn taking_and_restoring_a_snapshot_reuses_buffers() {
    let (mut world, mut snapshot) = (crowd(Strategy::Grid, false, 2), World::new());
    let allocations = warm_allocations(|| {
        world.update().unwrap();
        snapshot.clone_from(&world);
        world.separate(2).unwrap();
        world.clone_from(&snapshot);
    });
    assert_eq!(allocations, 0);
}

/// Dropping a snapshot frees what it alone holds, which grows once the world stops sharing.
#[test]
fn updating_and_separating_leave_fixed_bodies_shared_with_a_snapshot() {
    let freed_after = |change: fn(&mut World, BodyHandle)| {
        let mut world = World::new();
        let wall = world.insert(ball(0.0, 0.0, 1.0).fixed()).unwrap();
        world.insert(ball(1.0, 0.0, 1.0)).unwrap();
        let snapshot = world.clone();
        change(&mut world, wall);
        let before = BYTES.get();
        drop(snapshot);
        before - BYTES.get()
    };
    let shared = freed_after(|_, _| {});
    assert_eq!(freed_after(|world, _| world.update().unwrap()), shared);
    assert_eq!(freed_after(|world, _| _ = world.separate(4).unwrap()), shared);
    assert!(freed_after(|world, wall| world.set_position(wall, [5.0, 0.0]).unwrap()) > shared);
}
