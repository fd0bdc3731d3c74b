//! A detector's near pairs are those that brute force finds among circles.

use hitgrid::{Aabb, Detector, Error, Strategy, Wrap};

use crate::outputs::seeds;
use crate::scenes::Scene;
use crate::threads::on_threads;

/// Every neighbor of every point, in order.
fn neighbors(detector: &mut Detector, scene: &Scene<2, f32>) -> Vec<(usize, usize, [f32; 3])> {
    let lists = detector.neighbors(&scene.queries[0], &scene.queries[1], scene.cutoff).unwrap();
    let all = lists
        .iter()
        .enumerate()
        .flat_map(|(point, list)| list.iter().map(move |near| (point, near)));
    all.map(|(point, near)| {
        (point, near.index.get(), [near.direction.x, near.direction.y, near.distance])
    })
    .collect()
}

/// The oracle is brute force on circles whose radius is half the distance.
fn assert_agree(scene: &Scene<2, f32>, wrap: Wrap) {
    let ([xs, ys], mut detector) = (&scene.queries, Detector::new(Strategy::BruteForce));
    detector.set_wrap(wrap);
    let contacts = detector.circles(xs, ys, &vec![scene.cutoff / 2.0; xs.len()]).unwrap();
    let expected: Vec<_> = contacts
        .iter()
        .map(|c| (c.a.get(), c.b.get(), [c.normal.x, c.normal.y, scene.cutoff - c.depth]))
        .collect();
    let reversed = expected.iter().map(|&(a, b, [x, y, distance])| (b, a, [-x, -y, distance]));
    let both_ways = expected.iter().copied().chain(reversed).collect();

    let pairs = detector.pairs_within(xs, ys, scene.cutoff).unwrap().iter();
    let pairs: Vec<_> = pairs
        .map(|pair| {
            (pair.a.get(), pair.b.get(), [pair.direction.x, pair.direction.y, pair.distance])
        })
        .collect();
    let lists = neighbors(&mut detector, scene);
    assert_eq!((detector.stats().bodies, detector.stats().contacts), (xs.len(), pairs.len()));
    for (mut found, mut expected) in [(pairs, expected), (lists, both_ways)] {
        found.sort_unstable_by_key(|&(a, b, _)| (a, b));
        expected.sort_unstable_by_key(|&(a, b, _)| (a, b));
        assert_eq!(found.len(), expected.len());
        for (found, right) in found.iter().zip(&expected) {
            let scales = [1.0, 1.0, scene.cutoff.max(1.0)];
            let is_close = (0..3).all(|at| (found.2[at] - right.2[at]).abs() <= 1e-6 * scales[at]);
            assert!((found.0, found.1) == (right.0, right.1) && is_close, "{found:?} {right:?}");
        }
    }
}

#[test]
fn near_ties_get_the_same_verdict() {
    seeds(100).for_each(|seed| assert_agree(&Scene::awkward(seed, 200), Wrap::NONE));
}

#[test]
fn a_distance_may_be_more_than_half_a_wrap() {
    let mut scene = Scene::<2, f32>::fluid(200);
    // On this lattice, wrapping is exact and no two points are half a period apart.
    scene
        .queries
        .iter_mut()
        .flatten()
        .for_each(|value| *value = (*value * 16.0).round() / 8.0 - 3.0);
    let wrap = Wrap::NONE.with_x(0.0..5.125).unwrap().with_y(-1.0..2.375).unwrap();
    for cutoff in [0.5, 2.0, 3.0, 50.0] {
        assert_agree(&Scene { cutoff, ..scene.clone() }, wrap);
    }
}

#[test]
fn lists_are_the_same_on_any_number_of_threads_and_keep_the_limit() {
    let scene = Scene::fluid(20_000);
    let [one, three] =
        [1, 3].map(|threads| on_threads(threads, || neighbors(&mut Detector::default(), &scene)));
    assert!(one == three);
    let mut detector = Detector::default();
    detector.set_pair_limit(one.len() / 2 - 1);
    let refused = detector.neighbors(&scene.queries[0], &scene.queries[1], 1.0);
    assert!(matches!(refused, Err(Error::TooManyPairs { .. })));
}

#[test]
fn regions_are_those_of_the_last_search() {
    let ([xs, ys], mut detector) = (Scene::<2, f32>::fluid(500).queries, Detector::default());
    let count = |detector: &Detector, left: f32| {
        let mut count = 0;
        detector.regions(Aabb::new([left, 0.0], [left + 9.0, 9.0]), |_| count += 1);
        count
    };
    let moved: Vec<f32> = xs.iter().map(|x| x + 1000.0).collect();
    detector.pairs_within(&xs, &ys, 1.0).unwrap();
    assert!(count(&detector, 0.0) > 0 && count(&detector, 1000.0) == 0);
    detector.circles(&moved, &ys, &[0.1; 500]).unwrap();
    assert!(count(&detector, 0.0) == 0 && count(&detector, 1000.0) > 0);
}
