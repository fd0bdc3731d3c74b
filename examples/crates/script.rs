//! Pushes two crates into a wall, fails to push three, and solves the level.

use crate::arcade::{Game, Input, Result, Run};
use crate::rules::{Crates, TILE};

pub fn run() -> Result {
    let mut run = Run::<Crates>::new()?;
    run.hold(Input::RIGHT, 100)?;
    run.expect("two crates move as a row", run.game.load == 2)?;
    run.hold(Input::RIGHT, 150)?;
    run.expect("the wall stops the whole row", run.game.position()?.x == 19.0 * TILE - 47.0)?;
    run.expect("each of the two covers a pad", run.game.pads_covered == 2)?;

    run.walk(TILE, &[[11, 3], [11, 7], [16, 7], [16, 6], [17, 6], [17, 8]])?;
    run.hold(Input::DOWN, 10)?;
    run.expect("a crate goes around a corner", run.game.pads_covered == 3)?;

    run.walk(TILE, &[[17, 4], [11, 4], [11, 3], [2, 3], [2, 7]])?;
    run.hold(Input::RIGHT, 60)?;
    let has_stalled = run.game.load == 0 && run.game.position()?.x < 3.5 * TILE;
    run.expect("three in a row are too heavy", has_stalled)?;

    run.walk(TILE, &[[2, 7], [2, 6], [5, 6], [5, 8]])?;
    run.hold(Input::DOWN, 10)?;
    run.walk(TILE, &[[6, 8], [6, 6], [3, 6], [3, 8]])?;
    run.hold(Input::DOWN, 10)?;
    run.walk(TILE, &[[4, 8]])?;
    run.hold(Input::UP, 120)?;
    let are_apart = run.game.world().contacts().all(|contact| contact.sensor);
    run.expect("no two solids overlap", are_apart)?;
    run.expect_ending("All stowed!")
}

#[test]
fn the_scripted_run_ends_as_it_should() -> Result {
    run()
}

#[test]
fn random_keys_put_nothing_in_a_wall() -> Result {
    Run::<Crates>::new()?.mash_keys(|_| true)
}
