//! What a search allocates, counted on the calling thread.

use hitgrid::Detector;

use crate::counting::{ALLOCATIONS, BYTES};
use crate::scenes::{Float, Random, Scene, in_every_form};
use crate::threads::on_threads;

#[test]
fn a_warm_step_allocates_nothing() {
    fn check<const D: usize, T: Float>(count: usize, skin: f64) {
        let (mut scene, random) = (Scene::<D, T>::fluid(count), &mut Random(1));
        let (mut search, mut totals) = (scene.search(), vec![[T::of(0.0)]; count]);
        search.set_skin(T::of(skin)).unwrap();
        let mut step = || {
            let mut moved = |value: T| T::of(value.into() + 0.1 * f64::from(random.unit() - 0.5));
            scene.queries.iter_mut().flatten().for_each(|value| *value = moved(*value));
            let before = ALLOCATIONS.get();
            let mut near = scene.sort(&mut search);
            near.sum(&mut totals, |_, square| [square]).unwrap();
            near.for_each_batch(|_| ());
            near.fold_batches(&mut [(); 3], |(), _| ()).unwrap();
            near.pairs().unwrap();
            near.pairs_with_offsets().unwrap();
            near.neighbors().unwrap();
            near.neighbors_with_offsets().unwrap();
            near.spatial_order();
            scene.nearest(&mut search, 10, None);
            ALLOCATIONS.get() - before
        };
        let allocations: Vec<_> = (0..8).map(|_| step()).collect();
        assert!(allocations[0] > 0 && allocations[1..] == [0; 7], "{allocations:?} in {D}D");
    }
    on_threads(1, || {
        in_every_form!(check(500, 0.0));
        in_every_form!(check(4_000, 0.3));
    });
}

#[test]
fn a_detectors_warm_lists_allocate_nothing() {
    on_threads(1, || {
        let ([xs, ys], mut detector) = (Scene::<2, f32>::fluid(5_000).queries, Detector::default());
        let allocations = [[&xs, &ys], [&ys, &xs]].map(|[xs, ys]| {
            let before = ALLOCATIONS.get();
            detector.pairs_within(xs, ys, 1.0).unwrap();
            detector.neighbors(xs, ys, 1.0).unwrap();
            ALLOCATIONS.get() - before
        });
        assert!(allocations[0] > 0 && allocations[1] == 0, "{allocations:?}");
    });
}

#[test]
fn a_sum_takes_at_most_forty_bytes_a_point_wherever_the_points_are() {
    const POINTS: usize = 100_000;
    on_threads(1, || {
        for (is_periodic, stray) in [(true, 0.0), (true, -1.0), (false, 1e9)] {
            let mut scene = Scene::<2, f32>::fluid(POINTS);
            scene.periods = if is_periodic { scene.periods } else { [None, None] };
            scene.queries.iter_mut().for_each(|column| column[7] = stray);
            let mut totals = vec![[0.0; 2]; POINTS];
            let (before, mut search) = (BYTES.get(), scene.search());
            scene.sort(&mut search).sum(&mut totals, |offset, _| offset).unwrap();
            let bytes = (BYTES.get() - before) as f64 / POINTS as f64;
            assert!((20.0..=40.0).contains(&bytes), "{bytes} bytes with a point at {stray}");
        }
    });
}
