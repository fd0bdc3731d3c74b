//! The `horde` example, against the same game written by hand and on rapier.

#[path = "../../examples/horde/actors.rs"]
mod actors;
#[allow(dead_code, reason = "the window uses the rest")]
#[path = "../../examples/arcade/game.rs"]
mod arcade;
mod by_hand;
#[path = "../../examples/horde/level.rs"]
mod level;
mod on_rapier;
#[allow(dead_code, reason = "the window and the script use the rest")]
#[path = "../../examples/horde/rules.rs"]
mod rules;

use std::time::Duration;

use self::arcade::{Game, Input};
use self::on_rapier::{Crowding, RapierHorde};
use self::rules::{FULL_SCALE, Horde, PHASES};
use crate::Options;
use crate::figures::grouped;
use crate::race::{Race, Time, fastest, timed};
use crate::results::Results;
use crate::results::Target::{Faster, Within};

/// By this step, the enemies have packed around the player.
const WARM_STEPS: usize = 800;

fn scale(options: &Options) -> usize {
    if options.shrink == 1 { FULL_SCALE } else { 1 }
}

fn step(game: &mut Horde) -> usize {
    game.step(Input::NONE).expect("the step is valid");
    game.actors.tally.kills
}

fn packed(options: &Options) -> (Horde, String) {
    let mut game = Horde::at_scale(scale(options)).expect("the level is valid");
    (0..options.size(WARM_STEPS)).for_each(|_| _ = step(&mut game));
    let case = format!("{} enemies", grouped(game.actors.walkers.len() - 1));
    (game, case)
}

pub fn against_hand(options: &Options, results: &mut Results) {
    let ((mut game, case), mut rival) = (packed(options), by_hand::Horde::at_scale(scale(options)));
    (0..options.size(WARM_STEPS)).for_each(|_| rival.step(by_hand::V::default()));
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    let times = Race::new((), |()| {})
        .unlike()
        .with("hitgrid", |()| {
            ours.push(game.times);
            step(&mut game)
        })
        .with("a game by hand", |()| {
            theirs.push(rival.times);
            rival.step(by_hand::V::default());
            rival.state.kills
        })
        .run();
    results.compare("The horde's whole step", &case, times[0], times[1], Within(1.0, 0.5));
    results.program(format!("The horde game, {case}"), times[0], times[1]);
    for (phase, &(name, _)) in PHASES.iter().enumerate() {
        let median = |steps: &mut [[Duration; PHASES.len()]], whole: Time| {
            steps.sort_unstable_by_key(|step| step[phase]);
            Time { ms: steps[steps.len() / 2][phase].as_secs_f64() * 1e3, ..whole }
        };
        let target = match name {
            "crowd" => Within(1.0, 0.5),
            "update" => Within(1.5, 0.8),
            _ => Within(1.0, 1.0),
        };
        let (ours, theirs) = (median(&mut ours, times[0]), median(&mut theirs, times[1]));
        results.compare("A phase of the horde", name, ours, theirs, target);
    }

    let on_threads = |threads: usize, mut game: Horde| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.expect("threads start");
        move |(): &()| pool.install(|| timed(|| step(&mut game)))
    };
    let times = Race::new((), |()| {})
        .with_own_clock("two", on_threads(2, packed(options).0))
        .with_own_clock("one", on_threads(1, packed(options).0))
        .run();
    results.compare(
        "The horde: two threads against one",
        &case,
        times[0],
        times[1],
        Faster(1.4, 1.4),
    );
}

pub fn against_rapier(options: &Options, results: &mut Results) {
    let (mut game, case) = packed(options);
    let [mut solved, mut by_hand] =
        [Crowding::Solver, Crowding::ByHand].map(|how| RapierHorde::new(&game, how));
    let names = ["rapier's solver", "rapier's contacts"];
    let times = Race::new((), |()| {})
        .unlike()
        .with("hitgrid", |()| step(&mut game))
        .with(names[0], |()| solved.step())
        .with(names[1], |()| by_hand.step())
        .run();
    let rapier = fastest(&times, &names).expect("both ran");
    results.compare("The horde against rapier", &case, times[0], rapier, Faster(1.0, 1.0));
}
