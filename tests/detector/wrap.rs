//! Space that wraps around, against trying every image.

use hitgrid::{Bodies, Contact, Wrap};
use proptest::prelude::*;

use crate::oracle::*;
use crate::properties::config;
use crate::sets::Random;

/// Bodies on a lattice of eighths, so that wrapping them is exact; in some sets a few are larger
/// than the period.
fn bodies(random: &mut Random, is_boxes: bool) -> Set {
    let largest = random.pick(&[16, 48, 96, 400]);
    let rows = (0..random.below(150)).map(|_| {
        let most = random.pick(&[16, 16, 16, 16, largest]);
        let [x, y] = [(); 2].map(|()| random.below(800) as f32 / 8.0 - 50.0);
        let [width, height] = [(); 2].map(|()| random.below(most) as f32 / 8.0);
        if is_boxes { [x, y, x + width, y + height] } else { [x, y, width, 0.0] }
    });
    Set { is_boxes, ..Set::boxes(rows) }
}

/// The image of `b` that lies deepest in `a`, and those as deep.
fn deepest(a: Rounded, b: Rounded, periods: [f64; 2]) -> Vec<Rounded> {
    let turns = |axis: usize| if periods[axis] > 0.0 { -8..=8 } else { 0..=0 };
    let shifts = turns(0).flat_map(|x| {
        turns(1).map(move |y| [f64::from(x) * periods[0], f64::from(y) * periods[1]])
    });
    let images: Vec<_> = shifts.map(|shift| b.moved(shift)).collect();
    let most = images.iter().map(|&image| a.depth(image)).fold(f64::MIN, f64::max);
    images.into_iter().filter(|&image| a.depth(image) == most).collect()
}

fn assert_nearest(contacts: &[Contact], first: &Set, second: &Set, periods: [f64; 2]) {
    for contact in contacts {
        let a = first.body(contact.a.get());
        let images = deepest(a, second.body(contact.b.get()), periods);
        let depth = a.depth(images[0]);
        let way_out = [contact.normal.x, contact.normal.y].map(|n| f64::from(n) * depth);
        assert!((f64::from(contact.depth) - depth).abs() < 1e-4);
        assert!(images.iter().any(|image| a.depth(image.moved(way_out)) < 1e-4));
    }
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn each_pair_is_found_once_between_its_nearest_images(seed: u64, is_boxes: bool, wraps: [bool; 2]) {
        let random = &mut Random(seed);
        let (first, second) = (bodies(random, is_boxes), bodies(random, false));
        let wrap = if wraps[0] { Wrap::NONE.with_x(-4.0..20.0).unwrap() } else { Wrap::NONE };
        let wrap = if wraps[1] { wrap.with_y(0.0..30.0).unwrap() } else { wrap };
        let periods = [24.0 * f64::from(wraps[0]), 30.0 * f64::from(wraps[1])];
        let expected = |second: &Set| -> Vec<_> {
            let all = (0..first.len()).flat_map(|a| (0..second.len()).map(move |b| (a, b)));
            all.filter(|&(a, b)| first.body(a).depth(deepest(first.body(a), second.body(b), periods)[0]) > 0.0).collect()
        };
        let within: Vec<_> = expected(&first).into_iter().filter(|(a, b)| a < b).collect();
        let between = expected(&second);
        for mut detector in each_strategy() {
            detector.set_wrap(wrap);
            let contacts = detector.contacts(first.bodies()).unwrap();
            prop_assert!(sorted_pairs(contacts) == within);
            assert_nearest(contacts, &first, &first, periods);
            let contacts = detector.contacts_between(first.bodies(), second.bodies()).unwrap();
            prop_assert!(sorted_pairs(contacts) == between);
            assert_nearest(contacts, &first, &second, periods);
            prop_assert!(!is_boxes || detector.candidates(first.bodies()).unwrap().len() == within.len());
        }
    }
}

#[test]
fn a_set_against_an_empty_one_or_a_pair_across_a_far_seam_is_no_trouble() {
    for start in [0.0, -0.3, 1000.1, -4e6] {
        let end: f32 = start + 64.0;
        let (xs, none) = ([start, end.next_down()], Bodies::circles(&[], &[], &[]));
        let pair = Bodies::circles(&xs, &[5.0; 2], &[0.3; 2]);
        for mut detector in each_strategy() {
            detector.set_wrap(Wrap::NONE.with_x(start..end).unwrap());
            assert_eq!(sorted_pairs(detector.contacts(pair).unwrap()), [(0, 1)], "from {start}");
            assert_eq!(detector.contacts_between(pair, pair).unwrap().len(), 4, "from {start}");
            assert!(detector.contacts_between(none, pair).unwrap().is_empty());
            assert!(detector.contacts_between(pair, none).unwrap().is_empty());
        }
    }
}
