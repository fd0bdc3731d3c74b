//! Layers, masks, fixed bodies and the choice of broad phase.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use hitgrid::{Body, Bounds, BroadPhase, Error, Layers, PairList, Shape, Strategy, World};

use crate::long_run::Random;
use crate::{add, area, ball, block, oracle, pairs, worlds};

const BULLETS: Layers = Layers::from_bits(2);

/// Tries every pair, and counts the bodies that it is given.
#[derive(Clone, Default)]
struct Counting(Arc<AtomicUsize>);

impl BroadPhase for Counting {
    fn name(&self) -> &'static str {
        "counting"
    }

    fn find_pairs(&mut self, bounds: Bounds<'_>, pairs: &mut PairList) -> Result<(), Error> {
        self.0.fetch_add(bounds.len(), Ordering::Relaxed);
        for (b, second) in bounds.iter().enumerate() {
            let earlier = bounds.iter().take(b).enumerate();
            earlier
                .filter(|(_, first)| first.overlaps(second))
                .try_for_each(|(a, _)| pairs.push(a, b))?;
        }
        Ok(())
    }
}

#[test]
fn each_body_must_be_in_the_others_mask_and_fixed_bodies_never_pair() {
    for mut world in worlds() {
        let body = |layers: u32, mask: u32| ball(0.0, 0.0, 1.0).layers(layers).mask(mask);
        let [a, b, _, d, e] = add(
            &mut world,
            [body(1, 2), body(2, 3), body(1, 4), body(3, 2).fixed(), body(2, 3).fixed()],
        );
        assert_eq!(pairs(&mut world), [(a, b), (a, e), (b, d), (b, e)]);
        assert_eq!((world.stats().bodies, world.stats().candidates), (5, 4));
    }
}

#[test]
fn bullets_from_one_point_that_ignore_each_other_are_never_candidates() {
    for shape in [Shape::circle(0.5), Shape::rectangle([1.0, 1.0])] {
        for mut world in worlds() {
            world.set_pair_limit(50_000);
            add(&mut world, [ball(0.0, 1.0, 1.0), ball(9.0, 0.0, 1.0)]);
            let bullet = Body::new(shape.clone()).layers(BULLETS).mask(!BULLETS).fast();
            let bullets = world.insert_many(&vec![bullet; 50_000]).unwrap();
            world.update().unwrap();
            assert_eq!((world.stats().candidates, world.contacts().len()), (50_000, 50_000));
            world.remove_many(&bullets).unwrap();
            assert_eq!(pairs(&mut world), []);
        }
    }
}

#[test]
fn a_crowd_with_hundreds_of_masks_counts_only_pairs_that_can_meet() {
    for mut world in worlds().filter(|world| world.strategy() != Some(Strategy::BruteForce)) {
        let target = |bit: u32| ball(5.0 * bit as f32, 0.0, 1.0).layers(4 << bit).mask(BULLETS);
        world.insert_many(&Vec::from_iter((0..10).map(target))).unwrap();
        let bullet = |i: u32| ball(0.0, 0.0, 0.5).layers(BULLETS).mask((i % 1024) << 2);
        world.insert_many(&Vec::from_iter((0..20_480).map(bullet))).unwrap();
        world.set_pair_limit(10_240);
        world.update().unwrap();
        assert_eq!((world.stats().candidates, world.contacts().len()), (10_240, 10_240));
        world.set_pair_limit(10_239);
        assert!(matches!(world.update(), Err(Error::TooManyPairs { limit: 10_239, .. })));
    }
}

#[test]
fn any_mix_of_layers_agrees_with_brute_force() {
    let mut random = Random(3);
    for (layer_bits, reach) in [(1, 9.0), (2, 9.0), (3, 9.0), (5, 9.0), (12, 20.0), (12, 3.0)] {
        for only_circles in [true, false] {
            let bodies = Vec::from_iter((0..250).map(|_| {
                let shape = if only_circles { Shape::circle(1.0) } else { random.shape() };
                random.body(shape, reach, layer_bits)
            }));
            let mut custom = World::new();
            custom.set_broad_phase(Counting::default());
            for mut world in worlds().chain([custom]) {
                world.insert_many(&bodies).unwrap();
                world.update().unwrap();
                assert!(!oracle::check_contacts(&world).is_empty());
            }
        }
    }
}

#[test]
fn a_custom_broad_phase_never_sees_fixed_disabled_or_lonely_bodies() {
    let (mut world, counting) = (World::new(), Counting::default());
    world.set_broad_phase(counting.clone());
    let body = block([0.0, 1.0], [0.0, 1.0]);
    let others = [body.clone().fixed(), body.clone().disabled(), body.clone().mask(Layers::NONE)];
    add(&mut world, others);
    add(&mut world, [body.clone(), body]);
    assert_eq!(pairs(&mut world).len(), 3);
    assert_eq!(counting.0.load(Ordering::Relaxed), 2);
    assert_eq!((world.strategy(), world.stats().strategy), (None, "counting"));
}

#[test]
fn many_moving_bodies_among_many_fixed_ones_find_their_own() {
    let mut world = World::with_strategy(Strategy::Grid);
    let spot = |i: usize| ball((i % 200) as f32 * 3.0, (i / 200) as f32 * 3.0, 1.0);
    let fixed = world.insert_many(&Vec::from_iter((0..40_000).map(|i| spot(i).fixed()))).unwrap();
    let scattered = Vec::from_iter((0..9_000).map(|i| i * 7919 % 40_000));
    let moving = world.insert_many(&Vec::from_iter(scattered.iter().map(|&i| spot(i)))).unwrap();
    let expected = Vec::from_iter(moving.into_iter().zip(scattered.iter().map(|&i| fixed[i])));
    let orders = [1, 2].map(|threads| {
        let mut world = world.clone();
        assert_eq!(crate::on_threads(threads, || pairs(&mut world)), expected);
        let mut regions = 0;
        world.regions(area([0.0, 30.0], [0.0, 30.0]), |_| regions += 1);
        assert!(regions > 0);
        Vec::from_iter(world.contacts())
    });
    assert_eq!(orders[0], orders[1]);
}

#[test]
fn circles_of_very_many_classes_count_their_candidates_toward_the_limit() {
    let mut world = World::new();
    // The bounds of each two overlap, but the circles do not.
    for i in 0..200u32 {
        for offset in [0.0, 1.8] {
            let circle = crate::ball(10.0 * i as f32 + offset, offset, 1.0);
            world.insert(circle.layers(1 | i << 2).mask(2 | i << 2)).unwrap();
        }
    }
    world.update().unwrap();
    assert_eq!((world.stats().candidates, world.stats().contacts), (199, 0));
    world.insert(Body::new(Shape::rectangle([5000.0, 0.2])).layers(Layers::ALL).fixed()).unwrap();
    world.set_pair_limit(399);
    world.update().unwrap();
    world.set_pair_limit(398);
    assert!(matches!(world.update(), Err(Error::TooManyPairs { limit: 398, .. })));
}
