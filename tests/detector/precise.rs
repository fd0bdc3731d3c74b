//! Bodies in `f64`, against testing every pair in `f64`.

use hitgrid::{Aabb, Bodies, Detector, Strategy, Wrap};
use proptest::prelude::*;

use crate::oracle::*;
use crate::properties::config;
use crate::sets::Random;
use crate::threads::on_threads;

struct PreciseSet {
    is_boxes: bool,
    columns: [Vec<f64>; 4],
}

impl PreciseSet {
    /// Bodies up to `size` wide, in squares of this side at each of the corners.
    fn new(
        random: &mut Random,
        (is_boxes, count): (bool, usize),
        corners: &[[f64; 2]],
        [side, size]: [f64; 2],
    ) -> Self {
        let mut columns: [Vec<f64>; 4] = Default::default();
        for _ in 0..count {
            let [x, y] = random.pick(corners).map(|start| start + side * f64::from(random.unit()));
            let size = random.pick(&[size, size, size, size / 3.0, 0.0]);
            let [width, height] = [(); 2].map(|()| size * f64::from(random.unit()));
            let row =
                if is_boxes { [x, y, x + width, y + height] } else { [x, y, width / 2.0, 0.0] };
            columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
        }
        Self { is_boxes, columns }
    }

    fn bodies(&self) -> Bodies<'_> {
        let [a, b, c, d] = &self.columns;
        if self.is_boxes { Bodies::boxes_f64(a, b, c, d) } else { Bodies::circles_f64(a, b, c) }
    }

    fn shapes(&self) -> Vec<Rounded> {
        let shape = |index: usize| match self.columns.each_ref().map(|column| column[index]) {
            [a, b, c, d] if self.is_boxes => Rounded { min: [a, b], max: [c, d], radius: 0.0 },
            [a, b, radius, _] => Rounded { min: [a, b], max: [a, b], radius },
        };
        (0..self.columns[0].len()).map(shape).collect()
    }
}

fn pairs_where(
    (first, second): (&[Rounded], &[Rounded]),
    meet: impl Fn(Rounded, Rounded) -> bool,
) -> Vec<(usize, usize)> {
    let all = (0..first.len()).flat_map(|a| (0..second.len()).map(move |b| (a, b)));
    all.filter(|&(a, b)| meet(first[a], second[b])).collect()
}

fn lower_first(pairs: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
    pairs.into_iter().filter(|(a, b)| a < b).collect()
}

const PLACES: [&[[f64; 2]]; 5] = [
    &[[0.0, 0.0]],
    &[[500_000.0, 5_400_000.0]],
    &[[-9e8, 9e8]],
    &[[-9e8, 3.0], [9e8, 3.0]],
    &[[0.0, 0.0], [1e3, -1e5], [-9e8, 9e8], [7e8, 9e8]],
];

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn contacts_and_candidates_are_those_of_f64(seed: u64, are_boxes: [bool; 2]) {
        let random = &mut Random(seed);
        let (corners, size) = (random.pick(&PLACES), random.pick(&[1e-4, 0.5, 300.0]));
        let [first, second] = are_boxes.map(|is_boxes| {
            let count = random.below(400);
            PreciseSet::new(random, (is_boxes, count), corners, [6.0 * size, size])
        });
        let (ones, others) = (first.shapes(), second.shapes());
        let overlap = |a: Rounded, b| a.depth(b) > 0.0;
        let within = lower_first(pairs_where((&ones, &ones), overlap));
        let between = pairs_where((&ones, &others), overlap);
        for mut detector in each_strategy() {
            let contacts = detector.contacts(first.bodies()).unwrap();
            prop_assert!(sorted_pairs(contacts) == within);
            contacts.iter().for_each(|one| assert_way_out(one, ones[one.a], ones[one.b]));
            let contacts = detector.contacts_between(first.bodies(), second.bodies()).unwrap();
            prop_assert!(sorted_pairs(contacts) == between);
            contacts.iter().for_each(|one| assert_way_out(one, ones[one.a], others[one.b]));
            let candidates = detector.candidates(first.bodies()).unwrap();
            let mut candidates: Vec<_> = candidates.iter().map(|p| (p.a.get(), p.b.get())).collect();
            candidates.sort_unstable();
            prop_assert!(within.iter().all(|pair| candidates.binary_search(pair).is_ok()));
            prop_assert!(!first.is_boxes || candidates == within);
        }
    }

    #[test]
    fn wrapped_pairs_are_those_of_the_nearest_images(seed: u64, are_boxes: [bool; 2]) {
        const PERIOD: f64 = 8.0;
        let random = &mut Random(seed);
        let (side, size) = (random.pick(&[PERIOD, 5.0 * PERIOD]), random.pick(&[1.0, 7.0]));
        let [first, second] = are_boxes.map(|is_boxes| {
            let count = random.below(200);
            PreciseSet::new(random, (is_boxes, count), PLACES[1], [side, size])
        });
        let (ones, others) = (first.shapes(), second.shapes());
        let overlap = |a: Rounded, b: Rounded| {
            let apart = |axis: usize| (a.min[axis] + a.max[axis] - b.min[axis] - b.max[axis]) / 2.0;
            a.depth(b.moved([0, 1].map(|axis| (apart(axis) / PERIOD).round() * PERIOD))) > 0.0
        };
        let mut detector = Detector::new(random.pick(Strategy::ALL));
        let along_x = Wrap::NONE.with_x(500_000.0..500_008.0).unwrap();
        detector.set_wrap(along_x.with_y(5_400_000.0..5_400_008.0).unwrap());
        let within = sorted_pairs(detector.contacts(first.bodies()).unwrap());
        prop_assert!(within == lower_first(pairs_where((&ones, &ones), overlap)));
        let between = detector.contacts_between(first.bodies(), second.bodies()).unwrap();
        prop_assert!(sorted_pairs(between) == pairs_where((&ones, &others), overlap));
    }
}

/// The discs lie on a fine lattice, so that moving them is exact.
#[test]
fn discs_far_away_have_the_contacts_that_they_have_at_the_origin() {
    let random = &mut Random(1);
    let [xs, ys] = [(); 2].map(|()| -> Vec<f32> {
        (0..50_000).map(|_| random.below(200 << 10) as f32 / 1024.0).collect()
    });
    let mut detector = Detector::default();
    let expected = sorted_pairs(detector.circles(&xs, &ys, &[0.25; 50_000]).unwrap());
    // Bodies that swelled to the precision of `f32` would be far more candidates than this.
    detector.set_pair_limit(2 * expected.len());
    let radii = vec![0.25; 50_000];
    let moved = |values: &[f32], by: f64| -> Vec<f64> {
        values.iter().map(|&value| f64::from(value) + by).collect()
    };
    for [x, y] in [[500_000.0, 5_400_000.0], [-9e8, 9e8]] {
        let (xs, ys) = (moved(&xs, x), moved(&ys, y));
        let found = detector.contacts(Bodies::circles_f64(&xs, &ys, &radii)).unwrap();
        assert!(sorted_pairs(found) == expected);
    }
}

#[test]
fn crowds_far_apart_add_no_candidates_and_keep_their_bits_on_any_threads_and_level() {
    for corners in [PLACES[1], PLACES[4]] {
        let set = PreciseSet::new(&mut Random(2), (false, 40_000), corners, [60.0, 0.5]);
        let mut detector = Detector::default();
        let expected = on_threads(1, || contact_bits(detector.contacts(set.bodies()).unwrap()));
        assert!(expected.len() > 500 && detector.stats().candidates < 2 * expected.len());
        for mut detector in at_each_level(&detector) {
            assert!(
                on_threads(3, || contact_bits(detector.contacts(set.bodies()).unwrap()))
                    == expected
            );
        }
    }
}

#[test]
fn the_two_precisions_meet_and_touching_is_not_overlapping() {
    let (xs, mut detector) = ([2.0, 2.0f64.next_down(), 0.0], Detector::default());
    let precise = Bodies::circles_f64(&xs, &[0.0; 3], &[1.0; 3]);
    let found =
        detector.contacts_between(Bodies::circles(&[0.0], &[0.0], &[1.0]), precise).unwrap();
    assert_eq!(sorted_pairs(found), [(0, 1), (0, 2)]);
    assert!(found.iter().all(|one| one.depth > 0.0 && one.normal == hitgrid::Vec2::X));
}

#[test]
fn a_bad_value_is_named_even_where_f32_would_round_it_to_a_good_one() {
    let mut detector = Detector::default();
    let mut assert_refused = |bodies: Bodies<'_>, cause: &str| {
        let message = detector.contacts(bodies).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    };
    assert_refused(Bodies::circles_f64(&[f64::NAN], &[0.0], &[1.0]), "not a finite");
    assert_refused(Bodies::circles_f64(&[0.0], &[1e9 + 1.0], &[1.0]), "beyond");
    assert_refused(Bodies::circles_f64(&[-1e300], &[0.0], &[1.0]), "beyond");
    assert_refused(Bodies::circles_f64(&[0.0], &[0.0], &[-1e-60]), "negative");
    assert_refused(Bodies::circles_f64(&[0.0], &[0.0], &[]), "radii");
    assert_refused(Bodies::boxes_f64(&[0.0], &[1e8 + 0.2], &[1.0], &[1e8 + 0.1]), "min_y is above");
}

#[test]
fn regions_lie_where_the_bodies_are() {
    let set = PreciseSet::new(&mut Random(3), (false, 2_000), PLACES[1], [100.0, 1.0]);
    let mut detector = Detector::new(Strategy::Quadtree);
    detector.contacts(set.bodies()).unwrap();
    let (view, mut regions) = (Aabb::new([499_990.0, 5_399_990.0], [500_110.0, 5_400_110.0]), 0);
    detector.regions(view, |region| regions += usize::from(region.overlaps(view)));
    assert!(regions > 60);
}
