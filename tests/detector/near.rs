//! Pairs within a distance, and neighbor lists.

use hitgrid::Vec2;

use crate::oracle::*;
use crate::sets::{Random, awkward};

#[test]
fn neighbor_lists_hold_every_point_within_the_distance() {
    for seed in 0..12 {
        let [xs, ys, ..] = awkward(&mut Random(seed), false, 333).columns;
        let points = Set::circles(xs.iter().zip(&ys).map(|(&x, &y)| [x, y, 1.0]));
        let expected: Vec<_> =
            pairs_between(&points, &points).into_iter().filter(|(a, b)| a != b).collect();
        for mut detector in each_strategy() {
            assert_eq!(detector.pairs_within(&xs, &ys, 2.0).unwrap().len() * 2, expected.len());
            let neighbors = detector.neighbors(&xs, &ys, 2.0).unwrap();
            let mut found = Vec::new();
            for (point, list) in neighbors.iter().enumerate() {
                assert_eq!(list, neighbors.of(point));
                for neighbor in list {
                    let offset =
                        Vec2::new(xs[neighbor.index] - xs[point], ys[neighbor.index] - ys[point]);
                    let error = (neighbor.direction * neighbor.distance - offset).length();
                    assert!(error <= 1e-5 * offset.length() + 1e-18, "{neighbor:?} {offset:?}");
                    found.push((point, neighbor.index.get()));
                }
            }
            found.sort_unstable();
            assert!(found == expected);
            assert_eq!(neighbors.of(usize::MAX), []);
        }
    }
}
