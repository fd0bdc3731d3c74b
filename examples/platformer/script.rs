//! Falls down the pit once, and then goes all the way to the flag.

use hitgrid::Target;

use crate::arcade::{Game, Input, Result, Run};
use crate::rules::Platformer;

const JUMP: Input = Input::NONE.with_space();
/// From the player's middle to its feet.
const HALF_HEIGHT: f32 = 8.0;

pub fn run() -> Result {
    let mut run = Run::<Platformer>::new()?;
    run.hold(Input::LEFT, 60)?;
    let is_stopped = run.game.position()?.x == 6.0 && run.game.character.on_wall();
    run.expect("the closed side is a wall", is_stopped)?;
    cross_hills_and_pool(&mut run)?;
    run.hold(Input::RIGHT, 1)?;
    wait_for_platform(&mut run, 0, 1.0)?;
    run.hold_until(Input::RIGHT, |game| Ok(game.falls == 1))?;
    run.expect("the pit is open", run.game.position()? == run.game.start)?;

    run.hold(Input::NONE, 30)?;
    cross_hills_and_pool(&mut run)?;
    ride(&mut run, 0, Input::RIGHT)?;
    run.hold_until(Input::RIGHT, |game| Ok(game.position()?.x > 590.0))?;
    jump(&mut run)?;
    run.expect("it jumps up through a plank and lands on it", stands_at(&run.game, 192.0)?)?;
    run.hold(Input::DOWN, 1)?;
    run.hold(Input::NONE, 40)?;
    run.expect("it drops through the plank", stands_at(&run.game, 240.0)?)?;

    (0..3).try_for_each(|_| jump(&mut run))?;
    run.hold_until(Input::LEFT, |game| Ok(game.position()?.x < 460.0))?;
    ride(&mut run, 1, Input::LEFT)?;
    run.hold_until(Input::LEFT, |game| Ok(game.ending().is_some()))?;
    run.expect("it fell only once", run.game.falls == 1)?;
    run.expect_ending("Made it!")
}

fn cross_hills_and_pool(run: &mut Run<Platformer>) -> Result {
    let (mut summit, mut kept_footing) = (f32::INFINITY, true);
    run.steer(|game| {
        summit = summit.min(game.position()?.y + HALF_HEIGHT);
        kept_footing &= game.character.on_ground();
        Ok((game.position()?.x < 280.0).then_some(Input::RIGHT))
    })?;
    run.expect("it walks over slopes and curves", kept_footing && (summit - 208.0).abs() < 0.01)?;
    run.hold_until(Input::RIGHT, |game| Ok(game.is_swimming))?;
    run.hold(Input::RIGHT, 20)?;
    run.expect("it sinks slowly in water", run.game.is_swimming && run.game.velocity.y == 40.0)?;
    run.hold_until(Input::RIGHT.with_space(), |game| Ok(game.position()?.x > 372.0))?;
    run.hold_until(Input::NONE, |game| Ok(game.character.on_ground()))?;
    run.hold_until(Input::RIGHT, |game| Ok(game.position()?.x > 405.0))?;
    run.expect("it swims out onto the far bank", stands_at(&run.game, 240.0)?)
}

/// Boards a platform at its home, and stands still until its far end.
fn ride(run: &mut Run<Platformer>, index: usize, toward: Input) -> Result {
    wait_for_platform(run, index, 0.0)?;
    run.hold(toward, 20)?;
    let body = run.game.platforms[index].body;
    let seat = |game: &Platformer| -> Result<_> {
        Ok(game.position()? - game.world().body(body)?.position())
    };
    run.hold_until(Input::NONE, |game| Ok(game.character.on_ground()))?;
    let boarded_at = seat(&run.game)?;
    wait_for_platform(run, index, 1.0)?;
    let is_aboard = run.game.character.ground() == Some(Target::Body(body));
    run.expect("a platform carries it", is_aboard && (seat(&run.game)? - boarded_at).length() < 0.1)
}

fn wait_for_platform(run: &mut Run<Platformer>, index: usize, share_of_travel: f32) -> Result {
    run.hold_until(Input::NONE, |game| {
        let platform = &game.platforms[index];
        let stop = platform.home + platform.travel * share_of_travel;
        Ok((game.world().body(platform.body)?.position() - stop).length() < 0.5)
    })
}

fn jump(run: &mut Run<Platformer>) -> Result {
    run.hold(JUMP, 1)?;
    run.hold_until(Input::NONE, |game| Ok(game.character.on_ground()))
}

fn stands_at(game: &Platformer, y: f32) -> Result<bool> {
    Ok(game.character.on_ground() && (game.position()?.y + HALF_HEIGHT - y).abs() < 0.01)
}

#[test]
fn the_scripted_run_ends_as_it_should() -> Result {
    run()
}

#[test]
fn random_keys_put_nothing_in_a_wall() -> Result {
    const PLANK: u64 = 9;
    Run::<Platformer>::new()?.mash_keys(|tile| tile.user_data != PLANK)
}
