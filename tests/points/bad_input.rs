//! Bad input is refused with its cause, and changes nothing.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hitgrid::{Error, NearPoints, PeriodicCell, PointSearch, PointSystem, Reach};

use crate::scenes::{Scene, columns};
use crate::threads::on_threads;

fn message<T>(result: Result<T, Error>) -> String {
    result.err().expect("it is refused").to_string()
}

#[test]
fn a_bad_coordinate_is_named() {
    let (mut search, good) = (PointSearch::<3, f64>::new(), [0.0; 21]);
    for (value, cause) in [
        (f64::NAN, "z is not a finite number"),
        (f64::NEG_INFINITY, "z is not a finite number"),
        (-2e9, "z is -2e9, beyond the coordinate limit of ±1e9"),
        (1e9 + 1.0, "z must be within the coordinate limit of ±1e9"),
        (1e300, "z must be within the coordinate limit of ±1e9"),
    ] {
        for index in [0, 9, 20] {
            let mut bad = good;
            bad[index] = value;
            let (bad, good) = ([&good[..], &good, &bad], [&good[..]; 3]);
            assert_eq!(message(search.within(bad, 1.0)), format!("body {index}: {cause}"));
            assert_eq!(message(search.nearest(bad, 1, None)), format!("body {index}: {cause}"));
            assert_eq!(
                message(search.between(good, bad, 1.0)),
                format!("body {index} of the second set: {cause}")
            );
        }
    }
}

#[test]
fn a_search_works_again_after_a_closure_has_panicked() {
    let scene = Scene::<2, f32>::fluid(30_000);
    let counts = |search: &mut PointSearch<2>| {
        let mut counts = vec![[0.0]; 30_000];
        scene.sort(search).sum(&mut counts, |_, _| [1.0]).unwrap();
        (counts, scene.sort(search).pairs().unwrap().to_vec())
    };
    let expected = counts(&mut PointSearch::new());
    for (threads, skin) in [(1, 0.0), (3, 0.0), (3, 0.2)] {
        on_threads(threads, || {
            let mut search = PointSearch::new();
            search.set_skin(skin).unwrap();
            let (mut near, mut totals) = (scene.sort(&mut search), vec![[0.0]; 30_000]);
            let fail = || std::panic::resume_unwind(Box::new("the caller's fault"));
            let mut panics = |call: &mut dyn FnMut(&mut NearPoints<2>)| {
                assert!(catch_unwind(AssertUnwindSafe(|| call(&mut near))).is_err());
            };
            panics(&mut |near| {
                _ = near.sum(&mut totals, |_, square| if square < 1e-3 { fail() } else { [1.0] })
            });
            panics(&mut |near| near.for_each_batch(|_| _ = fail()));
            panics(&mut |near| _ = near.fold_batches(&mut [(); 3], |(), _| _ = fail()));
            assert_eq!(near.pairs().unwrap().len(), expected.1.len());
            search.set_skin(0.0).unwrap();
            assert!(counts(&mut search) == expected);
        });
    }
}

#[test]
fn a_bad_argument_is_named() {
    let (mut search, two) = (PointSearch::<2>::new(), [&[0.0, 1.0][..]; 2]);
    assert_eq!(message(search.within([&[0.0], &[]], 1.0)), "ys has 0 values for 1 bodies");
    assert_eq!(message(search.within(two, -1.0)), "cutoff: cutoff is negative (-1)");
    assert_eq!(message(search.within(two, f32::NAN)), "cutoff: cutoff is not a finite number");
    assert_eq!(
        message(search.nearest(two, 1, Some(-1.0))),
        "max_distance: max_distance is negative (-1)"
    );
    assert_eq!(message(search.set_skin(f32::INFINITY)), "skin: skin is not a finite number");
    search.set_periods([None, Some(0.0..4.0)]).unwrap();
    assert_eq!(
        message(search.set_periods([Some(0.0..1.0), Some(1.0..1.0)])),
        "period of y: end must be above start"
    );
    assert_eq!(
        message(search.set_periods([Some(f32::NAN..1.0), None])),
        "period of x: start is not a finite number"
    );

    let mut near = search.between([&[0.0], &[0.0]], two, 2.0).unwrap();
    let (mut totals, term) = ([[7.0]], |_, _, a: f32, b: f32| [a + b]);
    assert_eq!(
        message(near.sum(&mut [[0.0]; 2], |_, square| [square])),
        "totals has 2 values for 1 bodies"
    );
    assert_eq!(
        message(near.sum_with(&mut totals, &[], &[0.0; 2], term)),
        "query_values has 0 values for 1 bodies"
    );
    assert_eq!(
        message(near.sum_with(&mut totals, &[0.0], &[0.0], term)),
        "point_values has 1 values for 2 bodies"
    );
    assert_eq!(
        message(near.fold_batches(&mut [(); 0], |(), _| ())),
        "states: its length must be at least 1"
    );
    assert_eq!(totals, [[7.0]]);
}

#[test]
fn refused_points_leave_the_verlet_lists_and_the_statistics() {
    let mut scene = Scene::<2, f32>::fluid(100);
    let mut search = scene.search();
    search.set_skin(0.1).unwrap();
    scene.sort(&mut search);
    let (stats, last) = (search.stats(), std::mem::replace(&mut scene.queries[1][99], f32::NAN));
    assert!(search.within(columns(&scene.queries), 1.0).is_err());
    assert_eq!(search.stats(), stats);
    scene.queries[1][99] = last;
    scene.sort(&mut search);
    assert!(!search.stats().rebuilt);
}

#[test]
fn a_list_may_reach_the_pair_limit_and_not_pass_it() {
    let scene = Scene::<2, f32>::fluid(20_000);
    for threads in [1, 3] {
        on_threads(threads, || {
            let mut search = scene.search();
            let pairs = scene.sort(&mut search).pairs().unwrap().len();
            for limit in [pairs, pairs - 1] {
                search.set_pair_limit(limit);
                let mut near = scene.sort(&mut search);
                let refused = [
                    near.pairs().is_err(),
                    near.pairs_with_offsets().is_err(),
                    near.neighbors().is_err(),
                ];
                assert_eq!(refused, [limit < pairs; 3]);
                near.sum(&mut vec![[0.0]; 20_000], |_, square| [square]).unwrap();
            }
            search.set_pair_limit(1);
            search.set_skin(0.2).unwrap();
            assert!(search.nearest(columns(&scene.queries), 3, None).is_ok());
            scene.sort(&mut search).sum(&mut vec![[0.0]; 20_000], |_, square| [square]).unwrap();
        });
    }
}

#[test]
fn a_pile_is_refused_without_visiting_all_its_pairs() {
    let ones = vec![1.0; 300_000];
    let pile = [&ones[..]; 2];
    for threads in [1, 3] {
        on_threads(threads, || {
            let mut search = PointSearch::<2>::new();
            search.set_pair_limit(100_000);
            let mut near = search.within(pile, 1.0).unwrap();
            assert!(near.pairs().is_err() && near.neighbors().is_err());
            search.set_skin(0.5).unwrap();
            let mut near = search.within(pile, 1.0).unwrap();
            assert!(matches!(near.pairs(), Err(Error::TooManyPairs { .. })));
            assert!(matches!(near.estimate_pairs(), Err(Error::TooManyPairs { .. })));
        });
    }
}

#[test]
fn a_bad_cell_or_size_is_named() {
    let flat = "cell: the periodic vectors must be independent, but the cell is flat: one is zero or lies along the others";
    for second in [[0.0; 3], [2.0, 2.0, 0.0], [1.0, 1.0, 1e-12]] {
        assert_eq!(message(PeriodicCell::new([Some([1.0, 1.0, 0.0]), Some(second), None])), flat);
    }
    assert!(
        message(PeriodicCell::new([Some([f64::NAN, 0.0]), None])).contains("not a finite number")
    );
    assert!(message(PeriodicCell::from_lengths_and_angles([1.0; 3], [120.0; 3])).contains("flat"));

    let (mut search, two) = (PointSearch::<2>::new(), [&[0.0, 1.0][..]; 2]);
    assert_eq!(
        message(search.within_reach(two, Reach::Radii(&[1.0]))),
        "radii has 1 values for 2 bodies"
    );
    assert_eq!(
        message(search.within_reach(two, Reach::Radii(&[1.0, -1.0]))),
        "body 1: radius is negative (-1)"
    );
    assert_eq!(
        message(search.between_reach(two, two, Reach::RadiiBetween(&[1.0; 2], &[f32::NAN; 2]))),
        "body 0 of the second set: radius is not a finite number"
    );
    let tiny = PeriodicCell::new([Some([1e-4, 0.0]), Some([0.0, 1e-4])]).unwrap();
    let systems = [PointSystem::new(1, PeriodicCell::OPEN), PointSystem::new(1, tiny)];
    let text = message(search.pairs_in_systems(two, Reach::Cutoff(9.0), &systems));
    assert!(text.starts_with("system 1") && text.contains("images"), "{text}");
    assert!(
        message(search.pairs_in_systems(two, Reach::Cutoff(9.0), &systems[..1]))
            .starts_with("systems")
    );
    search.set_cell(tiny);
    assert!(message(search.within(two, 9.0)).contains("images"));
    let (index, answers) = (search.index(two).unwrap(), &mut hitgrid::IndexAnswers::new());
    assert!(message(index.within(two, Reach::Cutoff(9.0), answers)).contains("images"));
}
