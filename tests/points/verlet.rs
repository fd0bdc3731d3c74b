//! A Verlet skin changes when the points are sorted, and never the pairs.

use hitgrid::PointSearch;

use crate::outputs::{check_all, seeds};
use crate::scenes::{Float, Random, Scene, in_every_form};

#[test]
fn moving_points_keep_the_right_pairs() {
    fn check<const D: usize, T: Float>() {
        let mut reused = 0;
        for seed in seeds(24) {
            println!("seed {seed} in {D}D");
            let mut scene =
                if seed == 0 { Scene::fluid(500) } else { Scene::<D, T>::awkward(seed, 120) };
            let (mut search, random, skin) =
                (scene.search(), &mut Random(seed), 0.5 * scene.cutoff.into());
            search.set_skin(T::of(skin)).unwrap();
            for _ in 0..6 {
                check_all(&scene, &mut scene.sort(&mut search));
                reused += usize::from(!search.stats().rebuilt);
                for value in
                    scene.queries.iter_mut().chain(scene.points.iter_mut().flatten()).flatten()
                {
                    *value = T::of((*value).into() + skin * 0.3 * f64::from(random.unit() - 0.5));
                }
            }
        }
        assert!(reused > 30, "{reused}");
    }
    in_every_form!(check());
}

#[test]
fn lists_are_rebuilt_only_when_a_point_has_moved_half_the_skin() {
    let mut search = PointSearch::<2>::new();
    search.set_periods([Some(0.0..16.0), None]).unwrap();
    search.set_skin(1.0).unwrap();
    let mut step = |xs: &[f32], cutoff: f32| {
        let pairs =
            search.within([xs, &vec![0.0; xs.len()]], cutoff).unwrap().pairs().unwrap().len();
        (search.stats().rebuilt, pairs)
    };
    assert_eq!(step(&[0.25, 13.375], 2.0), (true, 0));
    // The first crosses the seam, and each has moved exactly half the skin.
    assert_eq!(step(&[15.75, 13.875], 2.0), (false, 1));
    assert_eq!(step(&[-0.25, 13.875], 2.0), (false, 1));
    assert_eq!(step(&[15.7, 13.875], 2.0), (true, 1));
    assert_eq!(step(&[15.7, 13.875], 1.0), (true, 0));
    assert_eq!(step(&[15.7, 13.875, 14.0], 1.0), (true, 1));
    assert_eq!(step(&[15.7, 13.875, 14.0], 1.0), (false, 1));
}

#[test]
fn a_search_for_the_nearest_leaves_the_lists_alone() {
    let scene = Scene::<2, f32>::fluid(300);
    let mut search = scene.search();
    search.set_skin(0.2).unwrap();
    scene.sort(&mut search);
    Scene::fluid(200).nearest(&mut search, 3, None);
    check_all(&scene, &mut scene.sort(&mut search));
    assert!(!search.stats().rebuilt);
}
