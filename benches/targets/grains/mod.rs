//! The targets for granular simulations.

mod by_hand;
mod floor_plans;
#[expect(clippy::module_inception, reason = "the example's files find it by this name")]
#[path = "../../../examples/silo/grains.rs"]
mod grains;
#[path = "../../../examples/silo/hopper.rs"]
mod hopper;
#[path = "../../../examples/silo/silo.rs"]
mod silo;

use std::hint::black_box;

use hitgrid::scenes::{Columns, Scene, SceneKind};
use hitgrid::{Contact, ContactHistory, ContactTracker, Detector, Vec2, Walls};

use self::by_hand::{HandSilo, Search};
use self::grains::Grains;
use self::hopper::Hopper;
use self::silo::{SKIN, Silo};
use crate::figures::grouped;
use crate::race::{Race, Time, fastest};
use crate::results::Results;
use crate::results::Target::{Faster, Within};
use crate::{Options, turns};

const VALID: &str = "the input is valid";
/// Settling would take a large silo hours. Grains at this spacing press on each other from the
/// start, and after these steps each has about three contacts, as in a settled one.
const PACKED_SPACING: f32 = 1.04;
const RELAXING_STEPS: usize = 100;
/// A turn of the whole step is this many, so that it includes the remaking of Verlet lists.
const STEPS_PER_TURN: usize = 40;
const STEPS_COMPARED: usize = 5;

pub fn grains(options: &Options, results: &mut Results) {
    history(options, results);
    nearest_wall(options, results);
    whole_step(options, results);
}

/// An open silo with its grains in spatial order.
fn packed_silo(count: usize) -> (Silo, Hopper) {
    let hopper = Hopper::holding(count);
    let walls = silo::walls(hopper, true).expect(VALID);
    let mut silo = Silo::new(hopper.fill(count, PACKED_SPACING), walls).expect(VALID);
    silo.grains.keep(&silo.grains.spatial_order().expect(VALID));
    for _ in 0..RELAXING_STEPS {
        silo.step().expect(VALID);
    }
    (silo, hopper)
}

/// A running silo, and its contacts as they are after each step.
struct Frames {
    silo: Silo,
    detector: Detector,
    contacts: Vec<Contact>,
}

impl Frames {
    fn step(&mut self) {
        self.silo.step().expect(VALID);
        let Grains { xs, ys, radii, .. } = &self.silo.grains;
        self.contacts.clear();
        self.contacts.extend(self.detector.circles(xs, ys, radii).expect(VALID));
    }
}

/// The example's force loop, with its springs and with springs that start afresh in every step.
pub fn history(options: &Options, results: &mut Results) {
    let count = options.size(1_000_000);
    let (packed, _) = packed_silo(count);
    for (case, order) in [
        ("spatial", packed.grains.spatial_order().expect(VALID)),
        ("random", turns::shuffled(count, 0)),
    ] {
        let mut grains = packed.grains.clone();
        grains.keep(&order);
        let silo = Silo::new(grains.clone(), packed.walls.clone()).expect(VALID);
        let mut frames = Frames { silo, detector: Detector::default(), contacts: Vec::new() };
        frames.step();
        let (mut plain, mut springs) = (grains.clone(), ContactHistory::new());
        let times = Race::new(frames, Frames::step)
            .with("history", |Frames { contacts, .. }| {
                let ids = &grains.ids[..];
                let stretches = springs.update(contacts, |one| (ids[one.a], ids[one.b]));
                add_forces(&mut grains, contacts, stretches.expect(VALID))
            })
            .with("none", |Frames { contacts, .. }| add_forces_afresh(&mut plain, contacts))
            .run();
        let (case, target) =
            (format!("{} grains in {case} order", grouped(count)), Within(1.5, 1.5));
        results.compare("A force loop with history", &case, times[0], times[1], target);
        let times = search_and_forces(grains, packed.walls.clone());
        results.compare("The search and a force loop", &case, times[0], times[1], target);
    }
}

/// A tracker's history cannot be timed apart from its search, so here both sides search. The times
/// are means over one turn: a median would leave out the steps that remake the Verlet list.
fn search_and_forces(grains: Grains, walls: Walls) -> Vec<Time> {
    let (mut tracked, mut plain) = (grains.clone(), grains.clone());
    let (mut tracker, mut detector) =
        (ContactTracker::new(SKIN).expect(VALID), Detector::default());
    Race::new(Silo::new(grains, walls).expect(VALID), |silo| _ = silo.step().expect(VALID))
        .with("tracker", |Silo { grains: Grains { ids, xs, ys, radii, .. }, .. }| {
            let (contacts, stretches) = tracker.circles(ids, xs, ys, radii).expect(VALID);
            add_forces(&mut tracked, contacts, stretches)
        })
        .with(
            "detector with no history",
            |Silo { grains: Grains { xs, ys, radii, .. }, .. }| {
                add_forces_afresh(&mut plain, detector.circles(xs, ys, radii).expect(VALID))
            },
        )
        .means(STEPS_PER_TURN)
}

fn add_forces(grains: &mut Grains, contacts: &[Contact], stretches: &mut [f32]) -> usize {
    for (one, stretch) in contacts.iter().zip(stretches) {
        grains.collide([one.a.get(), one.b.get()], one.normal, one.depth, stretch);
    }
    black_box(grains);
    contacts.len()
}

fn add_forces_afresh(grains: &mut Grains, contacts: &[Contact]) -> usize {
    for one in contacts {
        grains.collide([one.a.get(), one.b.get()], one.normal, one.depth, &mut 0.0);
    }
    black_box(grains);
    contacts.len()
}

fn centers(scene: &Scene) -> (&[f32], &[f32]) {
    let Columns::Circles([xs, ys, _]) = scene.columns() else { unreachable!("it has circles") };
    (xs, ys)
}

pub fn nearest_wall(options: &Options, results: &mut Results) {
    for (name, plan) in floor_plans::ALL {
        for distance in [2.0, 20.0] {
            let scene = Scene::new(SceneKind::Uniform, options.size(100_000), 1).expect(VALID);
            let half_side = centers(&scene).0.iter().fold(0.0, |most, x| x.abs().max(most));
            let (mut walls, mut detector) =
                (Walls::new(plan(half_side)).expect(VALID), Detector::default());
            let case = format!("{name}, {} segments", grouped(walls.segments().count()));
            let times = Race::new(scene, Scene::step)
                .unlike()
                .with("nearest", |scene| {
                    let (xs, ys) = centers(scene);
                    black_box(walls.nearest(xs, ys, distance).expect(VALID)).len()
                })
                .with("detector", |scene| scene.contacts(&mut detector).expect(VALID).len())
                .run();
            let (target, case) = (Within(2.0, 2.0), format!("{case}, within {distance}"));
            results.compare("The nearest wall, in frames", &case, times[0], times[1], target);
        }
    }
}

/// Both sides have their grains in spatial order. That lasts for hundreds of steps and costs both
/// the same, so the sort is not timed.
pub fn whole_step(options: &Options, results: &mut Results) {
    for count in [10_000, 100_000, 1_000_000].map(|count| options.size(count)) {
        let (Silo { grains, walls, .. }, hopper) = packed_silo(count);
        let mut peers = [Search::EveryStep, Search::Verlet]
            .map(|search| HandSilo::new(grains.clone(), hopper, search));
        let mut ours = Silo::new(grains, walls).expect(VALID);
        assert_same_motion(&mut ours, &mut peers);
        let [cell_list, verlet] = &mut peers;
        let turn = |step: &mut dyn FnMut() -> usize| (0..STEPS_PER_TURN).map(|_| step()).sum();
        // Each adds forces in its own order, and a granular flow is chaotic, so they drift apart.
        let mut times = Race::new((), |()| {})
            .unlike()
            .with("hitgrid", |()| turn(&mut || ours.step().expect(VALID)))
            .with("cell list", |()| turn(&mut || cell_list.step()))
            .with("Verlet list", |()| turn(&mut || verlet.step()))
            .run();
        times.iter_mut().for_each(|time| time.ms /= STEPS_PER_TURN as f64);
        let (case, target) = (format!("{} grains", grouped(count)), Faster(1.5, 2.5));
        for &peer in &times[1..] {
            results.compare("A silo's whole step", &case, times[0], peer, target);
        }
        let peer = fastest(&times, &["cell list", "Verlet list"]).expect("both ran");
        results.program(format!("A silo with friction, {case}"), times[0], peer);
    }
}

/// Panics unless a few steps give all the same velocities. Rounding may make a contact begin a
/// step sooner on one side, which changes a few grains by more.
fn assert_same_motion(ours: &mut Silo, peers: &mut [HandSilo]) {
    for _ in 0..STEPS_COMPARED {
        ours.step().expect(VALID);
        peers.iter_mut().for_each(|peer| _ = peer.step());
    }
    for peer in peers {
        let pairs = ours.grains.motions.iter().zip(&peer.grains.motions);
        let errors = pairs.map(|(ours, theirs)| Vec2::length(ours.velocity - theirs.velocity));
        let differing = errors.filter(|&error| error > 0.01).count();
        assert!(differing <= ours.grains.len() / 2_000, "{differing} grains move differently");
    }
}

/// The time of a step that keeps its list, and the most bytes for each grain, in a packing with three contacts each.
pub fn tracker_memory(options: &Options, results: &mut Results) {
    for count in [1_000_000, 10_000_000].map(|full| options.size(full)) {
        let (across, ids) = (count.isqrt(), Vec::from_iter(0..count as u32));
        let xs = Vec::from_iter(
            (0..count).map(|at| (at % across) as f32 + (at / across % 2) as f32 / 2.0),
        );
        let ys = Vec::from_iter((0..count).map(|at| (at / across) as f32 * 0.866));
        let (radii, mut time) = (vec![0.51; count], 0.0);
        let bytes = crate::counting::peak_bytes(|| {
            let mut tracker = ContactTracker::<u32, f32>::new(0.5).expect(VALID);
            for _ in 0..3 {
                let step = || tracker.circles(&ids, &xs, &ys, &radii).expect(VALID).0.len();
                time = crate::race::timed(step).time.as_secs_f64() * 1e3;
            }
        });
        let (time, each) =
            (crate::figures::milliseconds(time), (bytes as f64 / count as f64, " B"));
        results.judge(
            "A tracker's memory for each grain",
            &grouped(count),
            &time,
            each,
            Within(305.0, 305.0),
        );
    }
}
