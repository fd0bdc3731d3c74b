//! The targets for `Detector`.

use hitgrid::scenes::{Scene, SceneKind};
use hitgrid::{Detector, SimdLevel, Strategy, Wrap};

use crate::figures::{grouped, milliseconds};
use crate::peers::{self, Peer};
use crate::race::{Lap, Race, Time, fastest, timed};
use crate::results::Target::{Faster, Within};
use crate::results::{Heat, Results, Target};
use crate::{Options, counting};

pub const BODIES: usize = 100_000;
pub const SEED: u64 = 1;
const BULLETS: usize = 50_000;
const STRATEGIES: [Strategy; 4] =
    [Strategy::Auto, Strategy::Grid, Strategy::Quadtree, Strategy::RTree];
const RIVALS: &[&str] = &["cell list", "hash grid", "parry", "broccoli"];
const FIXED_CHOICES: &[&str] = &["grid", "quadtree", "rtree"];

pub fn scene(kind: SceneKind, bodies: usize) -> Scene {
    Scene::new(kind, bodies, SEED).expect("the size is allowed")
}

/// Our strategies and, unless they are left out, the peers.
fn race_all(options: &Options, kind: SceneKind, bodies: usize, rivals: &[Peer]) -> Vec<Time> {
    let mut race = Race::new(scene(kind, bodies), Scene::step);
    for strategy in STRATEGIES {
        race = race.with(strategy.name(), peers::hitgrid(strategy));
    }
    for peer in rivals.iter().filter(|peer| !options.no_peers && peer.can_run(kind)) {
        race = race.with(peer.name(), peer.engine(kind));
    }
    race.run()
}

type Match<'a> = (&'static str, &'a str, &'a [&'a str], Target);
const AUTO_CHOOSES_WELL: Match =
    ("`auto` against the best fixed choice", "auto", FIXED_CHOICES, Within(1.15, 1.15));

fn compare(results: &mut Results, heat: &Heat, matches: &[Match]) {
    for &(name, ours, others, target) in matches {
        if let Some((ours, other)) = fastest(&heat.times, &[ours]).zip(fastest(&heat.times, others))
        {
            results.compare(name, &heat.label, ours, other, target);
        }
    }
}

/// The cell list is at its best on equal circles that are spread evenly, so less is asked there.
fn lead_on(kind: SceneKind) -> Target {
    match kind {
        SceneKind::Uniform => Faster(3.0, 5.0),
        SceneKind::Dense => Faster(2.5, 4.0),
        _ => Faster(5.0, 10.0),
    }
}

pub fn scenes(options: &Options, results: &mut Results) {
    for &kind in options.scenes() {
        let bodies = options.size(if kind == SceneKind::Bullets { BULLETS } else { BODIES });
        let heat =
            Heat { label: kind.to_string(), times: race_all(options, kind, bodies, &Peer::ALL) };
        let every_peer = Peer::ALL.map(Peer::name);
        if let (SceneKind::Uniform | SceneKind::Clustered, Some(peer)) =
            (kind, fastest(&heat.times, &every_peer))
        {
            results.program(
                format!("Contacts, {} {kind} circles", grouped(bodies)),
                heat.times[0],
                peer,
            );
        }
        let matches: &[Match] = if SceneKind::STANDARD.contains(&kind) {
            &[
                ("`auto` against the fastest peer", "auto", RIVALS, lead_on(kind)),
                (
                    "`quadtree` against the faster tree",
                    "quadtree",
                    &["parry", "broccoli"],
                    Faster(2.0, 4.0),
                ),
                ("`rtree` against rstar alone", "rtree", &["rstar"], Faster(4.0, 8.0)),
            ]
        } else {
            &[("No cliffs: `auto` against every peer", "auto", &every_peer, Faster(1.0, 5.0))]
        };
        compare(results, &heat, matches);
        compare(results, &heat, &[AUTO_CHOOSES_WELL]);
        results.scenes.push(heat);
    }
}

pub fn sizes(options: &Options, results: &mut Results) {
    for bodies in [1_000, 10_000, 1_000_000].map(|full| options.size(full)) {
        let rivals = [Peer::CellList, Peer::HashGrid, Peer::Parry, Peer::Broccoli];
        let heat = Heat {
            label: grouped(bodies),
            times: race_all(options, SceneKind::Uniform, bodies, &rivals),
        };
        let by_size =
            ("`auto` against the fastest peer, by size", "auto", RIVALS, Faster(4.0, 10.0));
        compare(results, &heat, &[by_size, AUTO_CHOOSES_WELL]);
        results.sizes.push(heat);
    }
    wrap(options, results);
}

pub fn threads(options: &Options, results: &mut Results) {
    // Where both run the same serial code, only noise tells them apart.
    const NO_SLOWER: Target = Faster(0.97, 0.97);
    let cases = [
        (Strategy::Auto, 1_000, NO_SLOWER),
        (Strategy::Auto, 10_000, NO_SLOWER),
        (Strategy::Auto, 30_000, Faster(1.2, 1.6)),
        (Strategy::Auto, 100_000, Faster(1.2, 1.6)),
        (Strategy::Auto, 1_000_000, Faster(1.5, 1.9)),
        (Strategy::Quadtree, 1_000_000, Faster(1.4, 1.8)),
        (Strategy::RTree, 1_000_000, Faster(1.4, 1.8)),
    ];
    for (strategy, full, target) in cases {
        let on_threads = |threads: usize| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            let (pool, mut detector) = (pool.expect("threads start"), Detector::new(strategy));
            move |scene: &Scene| {
                pool.install(|| timed(|| peers::count_contacts(scene, &mut detector)))
            }
        };
        let bodies = options.size(full);
        let times = Race::new(scene(SceneKind::Uniform, bodies), Scene::step)
            .with_own_clock("two", on_threads(2))
            .with_own_clock("one", on_threads(1))
            .run();
        let case = format!("`{strategy}`, {}", grouped(bodies));
        results.compare("Two threads against one", &case, times[0], times[1], target);
    }
}

/// The period is the square that the centers fill, so circles meet across every seam.
fn wrap(options: &Options, results: &mut Results) {
    for bodies in [BODIES, 10 * BODIES].map(|full| options.size(full)) {
        let half_side = (bodies as f32).sqrt();
        let along_x = Wrap::NONE.with_x(-half_side..half_side);
        let wrap = along_x.and_then(|wrap| wrap.with_y(-half_side..half_side));
        let mut wrapped = Detector::new(Strategy::Auto);
        wrapped.set_wrap(wrap.expect("the range is valid"));
        let times = Race::new(scene(SceneKind::Uniform, bodies), Scene::step)
            .unlike()
            .with("wrapped", |scene| peers::count_contacts(scene, &mut wrapped))
            .with("open", peers::hitgrid(Strategy::Auto))
            .run();
        let (case, target) = (grouped(bodies), Within(1.15, 1.15));
        results.compare("Circles in space that wraps", &case, times[0], times[1], target);
    }
}

pub fn scale(options: &Options, results: &mut Results) {
    let uniform = |full: usize| scene(SceneKind::Uniform, options.size(full));
    let (mut large, mut small) = (peers::hitgrid(Strategy::Auto), peers::hitgrid(Strategy::Auto));
    let times = Race::new([uniform(10 * BODIES), uniform(BODIES)], |both| {
        both.iter_mut().for_each(Scene::step)
    })
    .unlike()
    .with("1,000,000:", |[scene, _]| large(scene))
    .with("100,000:", |[_, scene]| small(scene))
    .run();
    results.compare("Ten times the bodies", "uniform", times[0], times[1], Within(15.0, 11.0));

    for full in [BODIES, 100 * BODIES] {
        let (scene, mut times) = (uniform(full), Vec::new());
        let bytes = counting::peak_bytes(|| {
            times =
                Race::new(scene, Scene::step).with("auto", peers::hitgrid(Strategy::Auto)).means(3);
        });
        let time = format!("auto {}", milliseconds(times[0].ms));
        let bodies = options.size(full);
        let each = (bytes as f64 / bodies as f64, " B");
        results.judge("Memory for each circle", &grouped(bodies), &time, each, Within(150.0, 80.0));
    }
}

pub const NARROW_PHASE: &str = "Narrow phase against our scalar path";

pub fn narrow(options: &Options, results: &mut Results) {
    let at_level = |level: SimdLevel| {
        let mut detector = Detector::new(Strategy::Auto);
        detector.set_simd(level).expect("the level is available");
        move |scene: &Scene| {
            let found = peers::count_contacts(scene, &mut detector);
            Lap { time: detector.stats().narrow_time, found }
        }
    };
    let times = Race::new(scene(SceneKind::Uniform, options.size(BODIES)), Scene::step)
        .with_own_clock(SimdLevel::best().name(), at_level(SimdLevel::best()))
        .with_own_clock("scalar", at_level(SimdLevel::Scalar))
        .run();
    results.compare(NARROW_PHASE, "circles", times[0], times[1], Faster(2.0, 4.0));
}
