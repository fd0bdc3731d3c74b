//! One run that loses on the spikes, and one that collects every coin.

use crate::arcade::{Game, Input, Result, Run};
use crate::rules::{Coins, TILE};

pub fn run() -> Result {
    let mut run = Run::<Coins>::new()?;
    run.walk(TILE, &[[8, 8]])?;
    run.expect("spikes take one heart at a time", run.game.hearts == 2)?;
    run.hold(Input::NONE, 120)?;
    run.expect_ending("Out of hearts")?;

    let mut run = Run::<Coins>::new()?;
    run.walk(TILE, &[[3, 2], [13, 2]])?;
    run.expect("three coins are each collected once", run.game.coins_left == 9)?;
    wait_for_saws(&mut run, 13)?;
    run.walk(TILE, &[[18, 2], [20, 2], [20, 8]])?;
    run.hold(Input::RIGHT, 20)?;
    run.expect("the shut gate blocks", run.game.position()?.x == 21.5 * TILE - 9.0)?;
    wait_for_saws(&mut run, 13)?;
    run.walk(TILE, &[[15, 8], [15, 11], [11, 11], [10, 8], [11, 11], [11, 14], [3, 14], [16, 14]])?;
    run.expect("the plate opens the gate", !is_shut(&run.game)?)?;
    wait_for_saws(&mut run, 2)?;
    run.walk(TILE, &[[20, 14], [20, 8], [21, 8]])?;
    run.hold(Input::NONE, 300)?;
    run.expect("the gate does not shut on the player", !is_shut(&run.game)?)?;
    run.walk(TILE, &[[22, 8], [22, 3]])?;
    run.expect("it shuts behind them", is_shut(&run.game)?)?;
    wait_for_saws(&mut run, 13)?;
    run.walk(TILE, &[[26, 3], [24, 3], [24, 13]])?;
    wait_for_saws(&mut run, 2)?;
    run.walk(TILE, &[[26, 13]])?;
    run.expect("no hazard was touched", run.game.hearts == 3)?;
    run.expect_ending("Rich!")
}

fn is_shut(game: &Coins) -> Result<bool> {
    Ok(game.world().body(game.gate)?.is_enabled())
}

fn wait_for_saws(run: &mut Run<Coins>, row: i32) -> Result {
    run.hold_until(Input::NONE, |game| {
        let saw = game.world().body(game.saws[0].0)?.position();
        Ok(game.world().tile_layer(game.walls)?.cell_at(saw).row == row)
    })
}

#[test]
fn the_scripted_run_ends_as_it_should() -> Result {
    run()
}

#[test]
fn random_keys_put_nothing_in_a_wall() -> Result {
    Run::<Coins>::new()?.mash_keys(|_| true)
}
