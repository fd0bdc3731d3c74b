//! The spatial order of the bodies, and how steady the order of contacts is.

use hitgrid::{Bodies, Bounds, BroadPhase, Detector, Error, PairList, Strategy, Wrap};

use crate::oracle::*;
use crate::sets::Random;
use crate::threads::on_threads;

#[derive(Clone)]
struct FindsNothing;

impl BroadPhase for FindsNothing {
    fn name(&self) -> &'static str {
        "nothing"
    }

    fn find_pairs(&mut self, _: Bounds<'_>, _: &mut PairList) -> Result<(), Error> {
        Ok(())
    }
}

fn discs(seed: u64, count: usize) -> Vec<[f32; 3]> {
    let (random, side) = (&mut Random(seed), (count as f32).sqrt());
    (0..count)
        .map(|_| [random.unit() * side, random.unit() * side, 0.4 + 0.2 * random.unit()])
        .collect()
}

/// The order, which must name each of this many bodies once.
fn order_of(detector: &mut Detector, count: usize) -> Vec<usize> {
    let order: Vec<_> = detector.spatial_order().iter().map(|body| body.get()).collect();
    let mut sorted = order.clone();
    sorted.sort_unstable();
    assert!(sorted.into_iter().eq(0..count), "{detector:?}");
    order
}

#[test]
fn every_strategy_orders_each_body_once_and_keeps_near_ones_together() {
    let mut rows = discs(1, 5_000);
    // A giant lies in many of the grid's rows, and a far body stretches the curve.
    (rows[7][2], rows[9][0]) = (30.0, 9e8);
    let (set, other) = (Set::circles(rows.clone()), Set::circles(discs(2, 6_000)));
    let [xs, ys, radii, _] =
        set.columns.each_ref().map(|column| column.iter().map(|&v| v.into()).collect::<Vec<f64>>());
    let assert_near = |detector: &mut Detector| {
        let order = order_of(detector, rows.len());
        let apart = |pair: &[usize]| (xs[pair[0]] - xs[pair[1]]).hypot(ys[pair[0]] - ys[pair[1]]);
        let long_steps = order.windows(2).filter(|pair| apart(pair) > 10.0).count();
        assert!(long_steps < rows.len() / 20, "{long_steps} with {detector:?}");
    };
    for mut detector in each_strategy().chain([Detector::with_broad_phase(FindsNothing)]) {
        order_of(&mut detector, 0);
        detector.contacts(set.bodies()).unwrap();
        assert_near(&mut detector);
        detector.candidates_between(set.bodies(), other.bodies()).unwrap();
        assert_near(&mut detector);
        detector.contacts(Bodies::circles_f64(&xs, &ys, &radii)).unwrap();
        assert_near(&mut detector);
        detector.set_wrap(Wrap::NONE.with_y(0.0..71.0).unwrap());
        detector.contacts(set.bodies()).unwrap();
        assert_near(&mut detector);

        detector.contacts_between(other.bodies(), Bodies::circles(&[], &[], &[])).unwrap();
        order_of(&mut detector, other.len());
        detector.pairs_within(&set.columns[0], &set.columns[1], 1.0).unwrap();
        order_of(&mut detector, set.len());
        detector.circles(&[], &[], &[]).unwrap();
        order_of(&mut detector, 0);
    }
}

#[test]
fn the_spatial_order_is_the_same_on_any_number_of_threads() {
    let set = Set::circles(discs(3, 40_000));
    for strategy in [Strategy::Grid, Strategy::Quadtree, Strategy::RTree] {
        let mut detector = Detector::new(strategy);
        let [one, three] = [1, 3].map(|threads| {
            on_threads(threads, || {
                detector.contacts(set.bodies()).unwrap();
                order_of(&mut detector, set.len())
            })
        });
        assert!(one == three, "{strategy}");
    }
}

/// Removing a body changes the grid's sample. State that is kept for each contact is found fastest
/// if the contacts stay in about the same order all the same.
#[test]
fn removing_bodies_seldom_moves_the_grids_rows() {
    let (mut rows, mut detector) = (discs(4, 20_000), Detector::new(Strategy::Grid));
    let mut ranks = |rows: &[[f32; 3]]| {
        detector.contacts(Set::circles(rows.to_vec()).bodies()).unwrap();
        let mut ranks = vec![0; rows.len()];
        detector.spatial_order().iter().enumerate().for_each(|(rank, &body)| ranks[body] = rank);
        ranks
    };
    let mut before = ranks(&rows);
    let scrambled = (0..20).filter(|_| {
        rows.remove(0);
        let after = ranks(&rows);
        let moved = before[1..].iter().zip(&after).filter(|(a, b)| a.abs_diff(**b) > 32).count();
        before = after;
        moved > rows.len() / 100
    });
    assert!(scrambled.count() <= 4);
}
