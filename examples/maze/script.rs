//! Slides along a wall, hides behind one, is caught through the glass, and then gets out.

use crate::arcade::{Game, Input, Result, Run};
use crate::rules::{Maze, SIGHT, START, TILE};

const TO_THE_FORK: [[u8; 2]; 5] = [[2, 7], [4, 7], [5, 2], [10, 2], [10, 5]];
/// The steps in one turn of a sentry.
const FULL_TURN: usize = 360;

pub fn run() -> Result {
    let mut run = Run::<Maze>::new()?;
    run.hold(Input::arrows(-1.0, 1.0), 60)?;
    let slid = run.game.position()?;
    run.expect("it ends flush with the wall", slid.x == TILE + 6.0)?;
    run.expect("no seam slows its slide", (slid.y - START.y - 70.71).abs() < 0.01)?;
    run.hold(Input::DOWN, 90)?;
    run.expect("a slanted corner turns it aside", run.game.position()?.x > 2.0 * TILE)?;

    run.walk(TILE, &TO_THE_FORK)?;
    let player = run.game.position()?;
    let is_near =
        run.game.sentries.iter().any(|sentry| (sentry.position - player).length() < SIGHT);
    run.hold(Input::NONE, FULL_TURN)?;
    run.expect("a wall hides it from a sentry in range", is_near && run.game.times_caught == 0)?;

    run.walk(TILE, &[[8, 5], [8, 8]])?;
    run.hold(Input::RIGHT, 10)?;
    run.expect("glass stops it", run.game.position()?.x == 9.0 * TILE - 6.0)?;
    run.hold_until(Input::NONE, |game| Ok(game.times_caught == 1))?;
    run.expect("it is seen through the glass and sent back", run.game.position()? == START)?;

    run.walk(TILE, &TO_THE_FORK)?;
    run.walk(TILE, &[[13, 4], [14, 2], [17, 2]])?;
    wait_for_turned_back(&mut run, 20)?;
    run.walk(TILE, &[[19, 2], [19, 4], [17, 4], [17, 10], [19, 10], [20, 7], [22, 7], [23, 2]])?;
    wait_for_turned_back(&mut run, 29)?;
    run.walk(TILE, &[[28, 2], [28, 4], [26, 4], [26, 7], [28, 7], [29, 11]])?;
    run.hold(Input::DOWN, 30)?;
    run.expect("it is not caught again", run.game.times_caught == 1)?;
    run.expect_ending("Escaped!")
}

/// Waits until the sentry in this column has just looked past the corridor above it.
fn wait_for_turned_back(run: &mut Run<Maze>, column: u8) -> Result {
    run.hold_until(Input::NONE, |game| {
        let mut sentries = game.sentries.iter();
        Ok(sentries.any(|sentry| {
            (sentry.position.x / TILE) as u8 == column && (300.0..310.0).contains(&sentry.degrees)
        }))
    })
}

#[test]
fn the_scripted_run_ends_as_it_should() -> Result {
    run()
}

#[test]
fn random_keys_put_nothing_in_a_wall() -> Result {
    Run::<Maze>::new()?.mash_keys(|_| true)
}
