//! Misses one ball, keeps the next in play, and clears the court at turbo speed.

use hitgrid::QueryFilter;

use crate::arcade::{Game, Input, Result, Run};
use crate::rules::{Breakout, MAX_TURBO};

pub fn run() -> Result {
    let mut run = Run::<Breakout>::new()?;
    let bricks = run.game.bricks_left;
    run.hold(Input::UP, 1)?;
    run.hold_until(Input::LEFT, |game| Ok(game.heading.is_none()))?;
    run.expect("the closed side stops the paddle", run.game.position()?.x == 30.0)?;
    run.expect("a missed ball leaves by the open floor", run.game.balls == 2)?;

    run.hold(Input::UP, 1)?;
    run.steer(|game| {
        let lead = game.world().body(game.ball)?.position().x - game.position()?.x;
        Ok((game.bricks_left > bricks - 15).then_some(Input::arrows(lead.clamp(-1.0, 1.0), 0.0)))
    })?;
    run.expect("the paddle returns the ball while 15 bricks break", run.game.balls == 2)?;

    let (mut most_bounces, mut stayed_clear) = (0, true);
    run.steer(|game| {
        let ball = game.world().body(game.ball)?;
        let others = QueryFilter::new().ignore(game.ball);
        stayed_clear &= game.world().fits(ball.shape(), ball.pose(), others)?;
        most_bounces = most_bounces.max(game.path.len().saturating_sub(2));
        Ok(game.ending().is_none().then_some(Input::NONE.with_space()))
    })?;
    run.expect("the turbo reaches its top speed", run.game.turbo == MAX_TURBO)?;
    run.expect("a turbo ball bounces many times in one step", most_bounces >= 5)?;
    run.expect("it never ends in or beyond a wall", stayed_clear && run.game.balls == 2)?;
    run.expect_ending("Cleared!")
}

#[test]
fn the_scripted_run_ends_as_it_should() -> Result {
    run()
}

#[test]
fn random_keys_put_nothing_in_a_wall() -> Result {
    Run::<Breakout>::new()?.mash_keys(|_| true)
}
