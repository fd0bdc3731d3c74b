//! The targets for granular simulations.

mod by_hand;
mod cell_list;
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
use hitgrid::{Contact, ContactHistory, Detector, Vec2, Walls};

use self::by_hand::HandSilo;
use self::grains::Grains;
use self::hopper::Hopper;
use self::silo::Silo;
use crate::figures::grouped;
use crate::race::Race;
use crate::results::Results;
use crate::results::Target::{Faster, Within};
use crate::{Options, turns};

const VALID: &str = "the input is valid";
/// Settling would take a large silo hours. Grains at this spacing press on each other from the
/// start, and after these steps each has about four contacts, as in a settled one.
const PACKED_SPACING: f32 = 1.04;
const RELAXING_STEPS: usize = 100;
/// A turn of the whole step is this many, so that most find the caches as the last one left them.
const STEPS_PER_TURN: usize = 5;

pub fn grains(options: &Options, results: &mut Results) {
    history(options, results);
    nearest_wall(options, results);
    whole_step(options, results);
}

/// An open silo with its grains in spatial order.
fn packed_silo(count: usize) -> (Silo, Hopper) {
    let hopper = Hopper::holding(count);
    let walls = silo::walls(hopper, true).expect(VALID);
    let mut silo = Silo::new(hopper.fill(count, PACKED_SPACING), walls);
    silo.grains.keep(&silo.grains.spatial_order());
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
    for (case, order) in
        [("spatial", packed.grains.spatial_order()), ("random", turns::shuffled(count, 0))]
    {
        let mut grains = packed.grains.clone();
        grains.keep(&order);
        let silo = Silo::new(grains.clone(), packed.walls.clone());
        let mut frames = Frames { silo, detector: Detector::default(), contacts: Vec::new() };
        frames.step();
        let (mut plain, mut springs) = (grains.clone(), ContactHistory::new());
        let times = Race::new(frames, Frames::step)
            .with("with history", |Frames { contacts, .. }| {
                let ids = &grains.ids[..];
                let stretches = springs.update(contacts, |one| (ids[one.a], ids[one.b]));
                for (one, stretch) in contacts.iter().zip(stretches.expect(VALID)) {
                    grains.collide([one.a.get(), one.b.get()], one.normal, one.depth, stretch);
                }
                black_box(&grains);
                contacts.len()
            })
            .with("without", |Frames { contacts, .. }| {
                for one in contacts {
                    plain.collide([one.a.get(), one.b.get()], one.normal, one.depth, &mut 0.0);
                }
                black_box(&plain);
                contacts.len()
            })
            .run();
        let case = format!("{} grains in {case} order", grouped(count));
        results.compare("A force loop with history", &case, times[0], times[1], Within(1.5, 1.5));
    }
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
        let (mut ours, mut theirs) =
            (Silo::new(grains.clone(), walls), HandSilo::new(grains, hopper));
        assert_same_motion(&mut ours, &mut theirs);
        // The two add forces in different orders, and a granular flow is chaotic, so they drift.
        let mut times = Race::new((), |()| {})
            .unlike()
            .with("hitgrid", |()| (0..STEPS_PER_TURN).map(|_| ours.step().expect(VALID)).sum())
            .with("by hand", |()| (0..STEPS_PER_TURN).map(|_| theirs.step()).sum())
            .run();
        times.iter_mut().for_each(|time| time.ms /= STEPS_PER_TURN as f64);
        let case = format!("{} grains", grouped(count));
        results.compare("A silo's whole step", &case, times[0], times[1], Faster(1.5, 2.5));
    }
}

/// Panics unless a few steps give both the same velocities. Rounding may make a contact begin a
/// step sooner on one side, which changes a few grains by more.
fn assert_same_motion(ours: &mut Silo, theirs: &mut HandSilo) {
    for _ in 0..STEPS_PER_TURN {
        ours.step().expect(VALID);
        theirs.step();
    }
    let pairs = ours.grains.motions.iter().zip(&theirs.grains.motions);
    let errors = pairs.map(|(ours, theirs)| Vec2::length(ours.velocity - theirs.velocity));
    let differing = errors.filter(|&error| error > 0.01).count();
    assert!(differing <= ours.grains.len() / 2_000, "{differing} grains move differently");
}
