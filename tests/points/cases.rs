//! Small inputs with known answers, and inputs that would take quadratic time if mishandled.

use hitgrid::{BodyIndex, PointSearch};

use crate::scenes::{Scene, columns};
use crate::threads::on_threads;

#[test]
fn equal_to_the_cutoff_is_no_pair() {
    let mut search = PointSearch::<3>::new();
    let points: [&[f32]; 3] = [&[0.0, 2.0], &[0.0, 3.0], &[0.0, 6.0]];
    assert_eq!(search.within(points, 7.0).unwrap().pairs().unwrap().len(), 0);
    assert_eq!(search.within(points, 7.0f32.next_up()).unwrap().pairs().unwrap().len(), 1);
    assert_eq!(search.nearest(points, 1, Some(7.0)).unwrap().of(0usize), []);
}

#[test]
fn map_coordinates_in_f64_have_the_pairs_of_the_origin() {
    let mut scene = Scene::<2, f64>::fluid(5_000);
    let mut search = PointSearch::<2, f64>::new();
    let mut pairs = |scene: &Scene<2, f64>| {
        let mut pairs =
            search.within(columns(&scene.queries), 1.0).unwrap().pairs().unwrap().to_vec();
        pairs.sort_unstable();
        pairs
    };
    let at_origin = pairs(&scene);
    for (column, shift) in scene.queries.iter_mut().zip([500_000.0, 5_400_000.0]) {
        column.iter_mut().for_each(|value| *value += shift);
    }
    assert!(at_origin.len() > 40_000 && pairs(&scene) == at_origin);
}

#[test]
fn an_offset_across_a_far_seam_is_exact() {
    let mut search = PointSearch::<2>::new();
    search.set_periods([Some(0.0..65_536.0), None]).unwrap();
    let mut near = search.within([&[0.000_976_562_5, 65_535.5], &[0.0; 2]], 1.0).unwrap();
    assert_eq!(near.pairs_with_offsets().unwrap()[0].offset, [-0.500_976_56, 0.0]);
}

#[test]
fn a_pile_has_no_pairs_at_a_cutoff_of_zero_and_its_nearest_are_the_lowest() {
    let pile = vec![3.0; 100_000];
    let mut search = PointSearch::<2>::new();
    assert_eq!(search.within([&pile, &pile], 0.0).unwrap().pairs().unwrap(), []);
    let nearest = search.nearest([&pile, &pile], 2, None).unwrap();
    let indices =
        |query: usize| nearest.of(query).iter().map(|near| near.index).collect::<Vec<_>>();
    assert_eq!(indices(1), [0, 2].map(BodyIndex::new));
    assert_eq!(indices(99_999), [0, 1].map(BodyIndex::new));
}

#[test]
fn the_statistics_count_each_pair_once() {
    let scene = Scene::<3, f32>::fluid(30_000);
    on_threads(3, || {
        let mut search = scene.search();
        let pairs = scene.sort(&mut search).pairs().unwrap().len();
        assert_eq!((search.stats().points, search.stats().pairs), (30_000, pairs));
        scene.sort(&mut search).neighbors().unwrap();
        assert_eq!(search.stats().pairs, pairs);
        scene.sort(&mut search).sum(&mut vec![[0.0]; 30_000], |_, square| [square]).unwrap();
        assert_eq!(search.stats().pairs, pairs);
        scene.sort(&mut search).for_each_batch(|_| ());
        assert_eq!(search.stats().pairs, pairs);
        scene.nearest(&mut search, 3, None);
        assert_eq!(search.stats().pairs, 90_000);
    });
}

#[test]
fn the_spatial_order_keeps_near_points_together() {
    let scene = Scene::<2, f32>::fluid(10_000);
    let (mut search, [xs, ys]) = (scene.search(), &scene.queries);
    let mut near = scene.sort(&mut search);
    let step = |two: &[BodyIndex]| (xs[two[0]] - xs[two[1]]).hypot(ys[two[0]] - ys[two[1]]);
    let path: f32 = near.spatial_order().windows(2).map(step).sum();
    assert!(path < 10_000.0 * scene.cutoff, "{path}");
}
