//! The scenes, and their CSV.

use hitgrid::scenes::{Scene, SceneKind};
use hitgrid::{Detector, Strategy};
use sha2::{Digest, Sha256};

use crate::support::{hitgrid, pairs};

fn contacts(scene: &Scene) -> usize {
    scene.contacts(&mut Detector::new(Strategy::Auto)).unwrap().len()
}

#[test]
fn scenes_have_their_stated_density_and_keep_it() {
    const BODIES: usize = 10_000;
    let densities = [
        (SceneKind::Uniform, 0.4),
        (SceneKind::Dense, 1.5),
        (SceneKind::Clustered, 0.8),
        (SceneKind::Islands, 0.8),
        (SceneKind::Mixed, 0.35),
        (SceneKind::Resting, 0.4),
        (SceneKind::Thin, 0.45),
        (SceneKind::Far, 0.4),
        (SceneKind::Line, 0.5),
        (SceneKind::Shaft, 0.5),
        (SceneKind::Giants, 0.75),
        (SceneKind::Teleport, 0.4),
    ];
    for (kind, expected) in densities {
        let mut scene = Scene::new(kind, BODIES, 3).unwrap();
        for frame in [0, 1000] {
            (0..frame).for_each(|_| scene.step());
            let each = contacts(&scene) as f32 / BODIES as f32;
            // In `mixed`, one large body more or less changes the count by much.
            let tolerance = if kind == SceneKind::Mixed { 0.35 } else { 0.15 };
            assert!((each / expected - 1.0).abs() < tolerance, "{kind}, frame {frame}: {each}");
        }
    }
}

#[test]
fn one_resting_body_in_twenty_moves_and_by_a_quarter_at_most() {
    let before = Scene::new(SceneKind::Resting, 2000, 1).unwrap();
    let mut after = before.clone();
    after.step();
    let (before, after) = (before.columns(), after.columns());
    let moved =
        |axis: usize, body: usize| after.as_slice()[axis][body] - before.as_slice()[axis][body];
    let distances = (0..2000).map(|body| moved(0, body).hypot(moved(1, body)));
    assert_eq!(distances.clone().filter(|&distance| distance > 0.0).count(), 100);
    assert!(distances.fold(0.0, f32::max) <= 0.2501);
}

#[test]
fn every_scene_runs_at_tiny_sizes_and_refuses_huge_ones() {
    for &kind in SceneKind::ALL {
        for bodies in 0..4 {
            let mut scene = Scene::new(kind, bodies, 0).unwrap();
            scene.step();
            assert_eq!(scene.columns().len(), bodies);
            assert!(scene.contacts(&mut Detector::new(Strategy::Auto)).is_ok());
        }
        assert!(Scene::new(kind, usize::MAX, 0).is_err());
    }
}

#[test]
fn scenes_have_the_same_bits_on_every_platform() {
    let mut digest = Sha256::new();
    for &kind in SceneKind::ALL {
        digest.update(
            hitgrid(&["scene", kind.name(), "--bodies", "200", "--frames", "40"], "").success(),
        );
    }
    assert_eq!(digest.finalize()[..8], [79, 133, 95, 249, 245, 171, 108, 127]);
}

#[test]
fn the_seed_chooses_the_scene() {
    let seeded = |seed| hitgrid(&["scene", "dense", "--bodies", "5", "--seed", seed], "").success();
    assert_eq!(seeded("7"), seeded("7"));
    assert_ne!(seeded("7"), seeded("8"));
}

#[test]
fn a_written_scene_reads_back_with_the_same_bits_and_no_warning() {
    for &kind in SceneKind::ALL.iter().filter(|&&kind| kind != SceneKind::Bullets) {
        let file = hitgrid(&["scene", kind.name(), "--bodies", "3000"], "").success();
        let scene = Scene::new(kind, 3000, 1).unwrap();
        // The file has the shortest decimals that give the scene's `f32`s, and a search reads them as `f64`.
        let mut exact = file.lines().next().unwrap().to_owned();
        for (body, row) in file.lines().skip(1).enumerate() {
            exact += &format!("\n{body}");
            for (text, column) in row.split(',').skip(1).zip(scene.columns().as_slice()) {
                assert_eq!(text.parse(), Ok(column[body]), "{kind}");
                exact += &format!(",{}", f64::from(column[body]));
            }
        }
        assert_eq!(pairs(exact).quiet_success().lines().count() - 1, contacts(&scene), "{kind}");
    }
}
