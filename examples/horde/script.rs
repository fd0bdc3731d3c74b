//! Stands while the horde closes in, runs from it, and replays the last steps after a rollback.

use hitgrid::{Overlaps, QueryFilter};

use crate::actors::{PLAYER, WALKER_RADIUS};
use crate::arcade::{Input, Result, Run};
use crate::rules::{ENEMIES, FULL_SCALE, Horde, PHASES, SNAPSHOTS, TOWERS, WALLS, places};

/// In a perfect packing, a disc of this radius holds the centers of this many enemies.
const DISC: f32 = 100.0;
const FIT_IN_DISC: usize = 363;
/// The steps between two checks.
const STRETCH: usize = 25;

pub fn run() -> Result {
    play(FULL_SCALE)
}

fn play(scale: usize) -> Result {
    let mut run = Run { game: Horde::at_scale(scale)? };
    let route = [Input::RIGHT, Input::UP, Input::LEFT, Input::DOWN];
    let (mut densest, mut in_walls, mut have_burned) = (0, 0, false);
    let (standing, mut health_lost) = (4 + 6 * scale, 0);
    for (stretch, input) in std::iter::repeat_n(Input::NONE, standing).chain(route).enumerate() {
        let health = run.game.actors.walkers[PLAYER].health;
        run.hold(input, STRETCH)?;
        if stretch + 1 == standing {
            health_lost = health - run.game.actors.walkers[PLAYER].health;
        }
        densest = densest.max(most_in_a_disc(&run.game)?);
        in_walls += walls_entered(&run.game)?;
        have_burned |= run.game.actors.walkers.iter().any(|walker| walker.is_burning);
    }
    let packed = FIT_IN_DISC * 8 / 10..=FIT_IN_DISC * 13 / 10;
    let claim = format!("they pack without stacking: {densest} where {FIT_IN_DISC} fit");
    run.expect(&claim, packed.contains(&densest))?;
    run.expect("a player who stands still goes on being bitten", health_lost > 0)?;
    run.expect("nobody is ever in a wall or a tower", in_walls == 0)?;
    run.expect("lava burns, and enemies fall", have_burned && run.game.actors.tally.kills > 0)?;

    let before = run.game.world.state_hash();
    run.hold(Input::LEFT, SNAPSHOTS)?;
    let after = run.game.world.state_hash();
    run.game.roll_back();
    let is_back = before != after && run.game.world.state_hash() == before;
    run.expect(&format!("a rollback undoes {SNAPSHOTS} steps"), is_back)?;
    run.hold(Input::LEFT, SNAPSHOTS)?;
    run.expect("replaying them gives the same hash", run.game.world.state_hash() == after)?;

    for ((name, _), time) in PHASES.iter().zip(run.game.times) {
        println!("{name:12}{:6.2} ms", time.as_secs_f64() * 1e3);
    }
    Ok(())
}

/// Of the discs around some of the enemies.
fn most_in_a_disc(game: &Horde) -> Result<usize> {
    let centers = places(&game.world, 0).take(game.actors.walkers.len()).step_by(50);
    let (enemies, mut found) = (QueryFilter::new().mask(ENEMIES), Overlaps::new());
    game.world.query_circles(
        &Vec::from_iter(centers),
        &[DISC - WALKER_RADIUS],
        enemies,
        &mut found,
    )?;
    Ok(found.bodies.iter().map(<[_]>::len).max().unwrap_or(0))
}

fn walls_entered(game: &Horde) -> Result<usize> {
    let walkers = Vec::from_iter(places(&game.world, 0).take(game.actors.walkers.len()));
    let (walls, mut found) =
        (QueryFilter::new().mask(WALLS | TOWERS).solid_only(), Overlaps::new());
    game.world.query_circles(&walkers, &[WALKER_RADIUS], walls, &mut found)?;
    Ok(found.bodies.items().len() + found.tiles.items().len())
}

#[test]
fn the_scripted_run_holds_with_a_sixteenth_of_the_horde() -> Result {
    play(1)
}
