//! Refusals name their cause, and leave the detector usable.

use hitgrid::{Detector, Error, Grid, Quadtree, RTree, Strategy, Wrap};

use crate::oracle::*;

fn chain(count: usize) -> Set {
    Set::boxes((0..count).map(|i| [3.0 * i as f32, 0.0, 3.0 * i as f32 + 4.0, 1.0]))
}

fn refusal(set: &Set) -> String {
    let mut messages: Vec<_> = at_each_level(&Detector::default())
        .map(|mut detector| detector.contacts(set.bodies()).unwrap_err().to_string())
        .collect();
    messages.dedup();
    assert_eq!(messages.len(), 1);
    messages.remove(0)
}

#[test]
fn a_nan_box_is_refused_and_later_frames_are_right() {
    let (good, mut bad) = (chain(12), chain(12));
    bad.columns[0][5] = f32::NAN;
    assert_eq!(refusal(&bad), "body 5: min_x is not a finite number");
    for mut detector in each_strategy() {
        assert!(detector.contacts(bad.bodies()).is_err());
        let expected: Vec<_> = (0..11).map(|i| (i, i + 1)).collect();
        assert_eq!(sorted_pairs(detector.contacts(good.bodies()).unwrap()), expected);
    }
}

#[test]
fn a_bad_value_is_found_in_any_column_at_any_position() {
    for (is_boxes, columns) in [(false, 3), (true, 4)] {
        for (column, index) in (0..columns).flat_map(|column| [0, 15, 16, 36].map(|i| (column, i)))
        {
            for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1.1e9, -1.1e9] {
                let mut set = Set { is_boxes, ..chain(37) };
                set.columns[column][index] = value;
                assert!(refusal(&set).starts_with(&format!("body {index}: ")));
            }
        }
    }
}

#[test]
fn each_fault_is_named() {
    assert!(refusal(&Set::boxes([[2e38, 0.0, 3e38, 1.0]; 20])).contains("coordinate limit"));
    assert_eq!(refusal(&Set::boxes([[0.0, 2.0, 1.0, 1.0]])), "body 0: min_y is above max_y");
    assert_eq!(refusal(&Set::circles([[0.0, 0.0, -1.0]])), "body 0: radius is negative (-1)");
    let mut short = chain(3);
    short.columns[2].pop();
    assert_eq!(refusal(&short), "max_x has 2 values for 3 bodies");
    let error = Detector::default()
        .contacts_between(chain(2).bodies(), Set::circles([[f32::NAN; 3]]).bodies())
        .map(drop);
    assert_eq!(
        error.unwrap_err().to_string(),
        "body 0 of the second set: x is not a finite number"
    );
}

#[test]
fn the_pair_limit_is_exact_for_every_strategy() {
    let set = chain(5_000);
    for mut detector in each_strategy() {
        detector.set_pair_limit(4_998);
        assert!(matches!(
            detector.contacts(set.bodies()),
            Err(Error::TooManyPairs { limit: 4_998, .. })
        ));
        detector.set_pair_limit(4_999);
        assert_eq!(detector.contacts(set.bodies()).unwrap().len(), 4_999);
    }
}

#[test]
fn a_vast_pile_is_refused_without_listing_its_pairs() {
    let pile = Set::circles(vec![[1.0; 3]; 200_000]);
    for mut detector in each_strategy() {
        detector.set_pair_limit(100_000);
        assert!(matches!(detector.contacts(pile.bodies()), Err(Error::TooManyPairs { .. })));
    }
}

#[test]
fn bad_settings_are_refused() {
    for size in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(Grid::with_cell_size(size).unwrap_err().to_string().contains("cell_size"));
        assert!(Wrap::NONE.with_y(0.0..size).is_err());
    }
    assert!(Quadtree::with_leaf_size(0).is_err() && RTree::with_leaf_size(0).is_err());
    assert!("octree".parse::<Strategy>().unwrap_err().to_string().contains("quadtree"));
    assert!(Detector::default().pairs_within(&[0.0], &[0.0], -1.0).is_err());
}
