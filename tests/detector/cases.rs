//! Small inputs with known answers, on which other engines have failed.

use hitgrid::Vec2;

use crate::oracle::*;

fn assert_pairs(set: &Set, expected: &[(usize, usize)]) {
    for mut detector in each_strategy() {
        assert_eq!(
            sorted_pairs(detector.contacts(set.bodies()).unwrap()),
            expected,
            "{detector:?}"
        );
    }
}

#[test]
fn coincident_bodies_do_not_split_for_ever() {
    let all: Vec<_> = (0..40).flat_map(|a| (a + 1..40).map(move |b| (a, b))).collect();
    assert_eq!(all.len(), 780);
    assert_pairs(&Set::boxes([[37.0, 91.0, 38.0, 92.0]; 40]), &all);
    assert_pairs(&Set::boxes([[37.3, 91.3, 37.3, 91.3]; 40]), &[]);
}

#[test]
fn a_list_that_was_taken_is_whole_and_the_next_search_does_without_it() {
    let (set, mut detector) =
        (Set::boxes([[0.0, 0.0, 1.0, 1.0]; 40]), hitgrid::Detector::default());
    let expected = detector.contacts(set.bodies()).unwrap().to_vec();
    assert_eq!(detector.take_contacts(), expected);
    assert_eq!(detector.take_contacts(), []);
    assert_eq!(detector.contacts(set.bodies()).unwrap(), expected);
}

#[test]
fn many_coincident_points_are_not_tested_against_each_other() {
    let boxes = Set::boxes(vec![[37.3, 91.3, 37.3, 91.3]; 300_000]);
    for points in [boxes, Set::circles(vec![[37.3, 91.3, 0.0]; 300_000])] {
        for mut detector in each_strategy().take(4) {
            assert_eq!(detector.contacts(points.bodies()).unwrap(), []);
            assert_ne!(detector.stats().strategy, "grid");
        }
    }
}

#[test]
fn a_pair_is_reported_once_and_touching_is_not_overlapping() {
    let boxes = [[5.0, 5.0, 35.0, 35.0], [15.0, 15.0, 45.0, 45.0], [45.0, 15.0, 55.0, 45.0]];
    assert_pairs(&Set::boxes(boxes), &[(0, 1)]);
    assert_pairs(&Set::circles([[0.0, 0.0, 2.0], [3.0, 4.0, 3.0]]), &[]);
}

#[test]
fn a_huge_body_pairs_only_with_what_it_overlaps() {
    let few = [[-1e9, 0.0, 1e9, 1e9], [3.0, -0.5, 4.0, 0.5], [6.0, -1.0, 7.0, 0.0]];
    assert_pairs(&Set::boxes(few), &[(0, 1)]);
    let small = (0..10_000).map(|i| [(i % 100) as f32 * 2.0, -5.0 - (i / 100) as f32 * 2.0]);
    let all = few.into_iter().chain(small.map(|[x, y]| [x, y, x + 1.0, y + 1.0]));
    assert_pairs(&Set::boxes(all), &[(0, 1)]);
}

#[test]
fn bounds_lose_no_pair_to_rounding() {
    assert_pairs(&Set::circles([[1e7, 1e7, 0.5]; 2]), &[(0, 1)]);
    assert_pairs(&Set::circles([[1e9, -1e9, 1e-20], [1e9, -1e9, 0.0]]), &[(0, 1)]);
    let circle = Set::circles([[1e7, 0.0, 0.25]]);
    let walls = Set::boxes([[0.0, -1.0, 1e7, 1.0], [1e7, -1.0, 2e7, 1.0]]);
    for mut detector in each_strategy() {
        assert_eq!(detector.contacts_between(circle.bodies(), walls.bodies()).unwrap().len(), 2);
    }
}

#[test]
fn a_point_overlaps_what_it_is_strictly_inside() {
    let boxes = [[0.0, 0.0, 2.0, 2.0], [1.0, 1.0, 1.0, 1.0], [2.0, 1.0, 2.0, 1.0]];
    assert_pairs(&Set::boxes(boxes), &[(0, 1)]);
    assert_pairs(&Set::circles([[0.0, 0.0, 1.0], [0.5, 0.0, 0.0], [1.0, 0.0, 0.0]]), &[(0, 1)]);
}

#[test]
fn where_every_direction_is_as_good_the_normal_is_along_x() {
    for set in [Set::circles([[3.0, 4.0, 1.0]; 2]), Set::boxes([[3.0, 4.0, 5.0, 6.0]; 2])] {
        for mut detector in each_strategy() {
            let contact = detector.contacts(set.bodies()).unwrap()[0];
            assert_eq!((contact.normal, contact.depth), (Vec2::X, 2.0));
        }
    }
}
