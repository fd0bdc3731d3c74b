//! What a frame allocates, counted on the calling thread.

use hitgrid::scenes::{Scene, SceneKind};
use hitgrid::{Detector, Strategy};

use crate::counting::{ALLOCATIONS, BYTES};
use crate::threads::on_threads;

#[test]
fn a_warm_frame_on_one_thread_allocates_nothing() {
    on_threads(1, || {
        for (&kind, bodies) in
            SceneKind::ALL.iter().flat_map(|kind| [(kind, 1_000), (kind, 20_000)])
        {
            for strategy in [Strategy::Auto, Strategy::Grid, Strategy::Quadtree] {
                let (mut scene, mut detector) =
                    (Scene::new(kind, bodies, 1).unwrap(), Detector::new(strategy));
                let allocations: Vec<_> = (0..10)
                    .map(|_| {
                        scene.step();
                        let before = ALLOCATIONS.get();
                        scene.contacts(&mut detector).unwrap();
                        ALLOCATIONS.get() - before
                    })
                    .collect();
                assert!(allocations[0] > 0);
                assert_eq!(allocations[1..], [0; 9], "{strategy} on {bodies} of {kind:?}");
            }
        }
    });
}

#[test]
fn a_circle_takes_under_eighty_bytes() {
    on_threads(1, || {
        let scene = Scene::new(SceneKind::Uniform, 100_000, 1).unwrap();
        let before = BYTES.get();
        let mut detector = Detector::default();
        scene.contacts(&mut detector).unwrap();
        let bytes = (BYTES.get() - before) / 100_000;
        assert!((20..80).contains(&bytes), "{bytes} bytes for each circle");
    });
}
