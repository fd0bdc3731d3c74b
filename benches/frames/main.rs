//! Whole frames on one thread, by scene, engine and size, named as in `uniform/grid/100000`.
//!
//!     cargo bench --bench frames -- uniform/.*/100000$

#[allow(dead_code, reason = "the silo of the other benchmark uses more of the cell list")]
#[path = "../peers/mod.rs"]
mod peers;

use std::cell::{LazyCell, RefCell};
use std::time::{Duration, Instant};

use criterion::{Bencher, BenchmarkId, Criterion, SamplingMode, Throughput};
use hitgrid::Strategy;
use hitgrid::scenes::{Scene, SceneKind};
use peers::{Engine, Peer};

const SEED: u64 = 1;
const MOST_FOR_BRUTE_FORCE: usize = 10_000;

fn sizes(kind: SceneKind) -> &'static [usize] {
    match kind {
        SceneKind::Uniform => &[1_000, 10_000, 100_000, 1_000_000],
        SceneKind::Bullets => &[50_000],
        _ => &[100_000],
    }
}

/// A scene and an engine that has seen its first frame, and got it right.
fn warmed(kind: SceneKind, bodies: usize, name: &str, mut engine: Engine) -> (Scene, Engine) {
    let scene = Scene::new(kind, bodies, SEED).expect("the size is allowed");
    let expected = peers::hitgrid(Strategy::Auto)(&scene);
    peers::assert_agree(("auto", expected), (name, engine(&scene)));
    (scene, engine)
}

/// Times the frames, but not the moves between them.
fn time_frames(bencher: &mut Bencher, (scene, engine): &mut (Scene, Engine)) {
    bencher.iter_custom(|frames| {
        let frame = |_| {
            scene.step();
            let started = Instant::now();
            engine(scene);
            started.elapsed()
        };
        (0..frames).map(frame).sum()
    });
}

fn frames(criterion: &mut Criterion, kind: SceneKind) {
    let mut group = criterion.benchmark_group(kind.name());
    group.sampling_mode(SamplingMode::Flat);
    for &bodies in sizes(kind) {
        group.throughput(Throughput::Elements(bodies as u64));
        let ours = Strategy::ALL
            .iter()
            .filter(|&&strategy| strategy != Strategy::BruteForce || bodies <= MOST_FOR_BRUTE_FORCE)
            .map(|&strategy| (strategy.name(), peers::hitgrid(strategy)));
        let theirs = Peer::ALL.into_iter().filter(|peer| peer.can_run(kind));
        for (name, engine) in ours.chain(theirs.map(|peer| (peer.name(), peer.engine(kind)))) {
            // Lazy, so that a benchmark that is filtered out costs nothing.
            let run = LazyCell::new(|| RefCell::new(warmed(kind, bodies, name, engine)));
            let id = BenchmarkId::new(name, bodies);
            group.bench_function(id, |bencher| time_frames(bencher, &mut run.borrow_mut()));
        }
    }
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("no pool exists yet");
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    SceneKind::ALL.iter().for_each(|&kind| frames(&mut criterion, kind));
    criterion.final_summary();
}
