//! Large scenes, on any number of threads.

use hitgrid::{Detector, Strategy};

use crate::oracle::*;
use crate::sets::Random;
use crate::threads::on_threads;

fn crowd(seed: u64, is_boxes: bool, count: usize) -> Set {
    let random = &mut Random(seed);
    let side = 2.5 * (count as f32).sqrt();
    let rows = (0..count).map(|_| {
        let (x, y, size) =
            (random.unit() * side, random.unit() * side, 0.4 / (random.unit() + 1e-3).sqrt());
        if is_boxes { [x, y, x + size, y + size] } else { [x, y, size / 2.0, 0.0] }
    });
    Set { is_boxes, ..Set::boxes(rows) }
}

#[test]
fn any_number_of_threads_gives_the_same_bits_in_the_same_order() {
    for (mut detector, is_boxes) in each_strategy().flat_map(|d| [(d.clone(), false), (d, true)]) {
        let count = if detector.strategy() == Some(Strategy::BruteForce) { 5_003 } else { 130_003 };
        let (first, second) = (crowd(1, is_boxes, count), crowd(2, false, count / 3));
        let runs = [1, 8, 2, 3].map(|threads| {
            on_threads(threads, || {
                let within = contact_bits(detector.contacts(first.bodies()).unwrap());
                let between = detector.contacts_between(first.bodies(), second.bodies());
                (
                    within,
                    contact_bits(between.unwrap()),
                    detector.candidates(first.bodies()).unwrap().to_vec(),
                )
            })
        });
        assert!(runs[0].0.len() > count / 10);
        assert!(runs.iter().all(|run| *run == runs[0]), "{detector:?}");
    }
}

#[test]
fn auto_leaves_the_grid_where_no_cell_size_fits() {
    // A fine vertical thread of bodies lies within one cell of the coarse ones.
    let random = &mut Random(3);
    let coarse = (0..20_000).map(|_| [random.unit() * 3e5, random.unit() * 3e5, 500.0]);
    let set = Set::circles(coarse.chain((0..20_000).map(|i| [0.0, i as f32 * 1e-3, 6e-4])));
    let mut auto = Detector::new(Strategy::Auto);
    let found = sorted_pairs(auto.contacts(set.bodies()).unwrap());
    assert_eq!(auto.stats().strategy, "quadtree");
    assert!(
        found == sorted_pairs(Detector::new(Strategy::BruteForce).contacts(set.bodies()).unwrap())
    );

    auto.contacts(crowd(4, false, 20_000).bodies()).unwrap();
    assert_eq!(auto.stats().strategy, "grid");
}

#[test]
fn auto_foresees_that_a_speck_of_tiny_bodies_among_large_ones_defeats_the_grid() {
    let random = &mut Random(7);
    let mut body = |side: f32, radius| [random.unit() * side, random.unit() * side, radius];
    let set = Set::circles(
        (0..40_000).map(|i| if i % 20 == 0 { body(1e5, 150.0) } else { body(4.0, 0.005) }),
    );
    let (mut auto, mut grid) = (Detector::new(Strategy::Auto), Detector::new(Strategy::Grid));
    assert!(
        sorted_pairs(auto.contacts(set.bodies()).unwrap())
            == sorted_pairs(grid.contacts(set.bodies()).unwrap())
    );
    assert_eq!([auto.stats().strategy, grid.stats().strategy], ["quadtree", "grid"]);
}

/// It holds on every platform. A change that is meant to alter the order of contacts updates it.
#[test]
fn the_bits_and_order_of_contacts_are_pinned() {
    let mut hash = 0u64;
    for (mut detector, is_boxes) in each_strategy().flat_map(|d| [(d.clone(), false), (d, true)]) {
        let bits = contact_bits(detector.contacts(crowd(8, is_boxes, 9_001).bodies()).unwrap());
        for &word in bits.as_flattened() {
            hash = (hash.rotate_left(5) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
    }
    assert_eq!(hash, 0x981b_a210_d6a4_de0e, "the hash is {hash:#x}");
}

#[test]
fn statistics_describe_the_last_frame() {
    let set = crowd(5, false, 3_000);
    for mut detector in each_strategy() {
        let candidates = detector.candidates(set.bodies()).unwrap().len();
        let contacts = detector.contacts(set.bodies()).unwrap().len();
        let stats = detector.stats();
        assert_eq!((stats.bodies, stats.candidates, stats.contacts), (3_000, candidates, contacts));
        assert_eq!(stats.simd, hitgrid::SimdLevel::best());
        assert!(contacts < candidates);
    }
}

#[test]
fn regions_cover_the_bodies_in_view_and_no_more() {
    let (set, view) = (crowd(6, false, 3_000), hitgrid::Aabb::new([20.0, 30.0], [60.0, 50.0]));
    for strategy in [Strategy::Grid, Strategy::Quadtree, Strategy::RTree] {
        let mut detector = Detector::new(strategy);
        detector.contacts(set.bodies()).unwrap();
        let mut regions = Vec::new();
        detector.regions(view, |region| regions.push(region));
        assert!(regions.len() > 4 && regions.iter().all(|region| region.overlaps(view)));
        for (&x, &y) in set.columns[0].iter().zip(&set.columns[1]) {
            let spot = hitgrid::Aabb::new([x, y], [x + 1e-3, y + 1e-3]);
            assert!(!spot.overlaps(view) || regions.iter().any(|region| region.overlaps(spot)));
        }
    }
}
