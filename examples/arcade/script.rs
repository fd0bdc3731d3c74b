//! Playing a game from a script.

use hitgrid::{QueryFilter, Target, TileRef, Vec2};

use super::{Game, Input, Result, mark_frame};

/// A goal that takes more steps than this, a minute of play, has been missed.
const PATIENCE: usize = 3600;
/// About half an hour of play.
const RANDOM_PRESSES: usize = 3600;
/// A walker this close to a waypoint has reached it.
const NEAR_ENOUGH: f32 = 1.5;

/// Prints a claim that holds, and fails on one that does not.
pub fn expect(claim: &str, holds: bool) -> Result {
    if !holds {
        return Err(format!("expected: {claim}").into());
    }
    println!("ok: {claim}");
    Ok(())
}

pub struct Run<G> {
    pub game: G,
}

impl<G: Game> Run<G> {
    pub fn new() -> Result<Self> {
        Ok(Self { game: G::new()? })
    }

    pub fn hold(&mut self, input: Input, steps: usize) -> Result {
        for _ in 0..steps {
            self.game.step(input)?;
            mark_frame();
        }
        Ok(())
    }

    pub fn hold_until(&mut self, input: Input, is_done: impl Fn(&G) -> Result<bool>) -> Result {
        self.steer(|game| Ok((!is_done(game)?).then_some(input)))
    }

    /// Asks the pilot for each step's input, until it has none.
    pub fn steer(&mut self, mut pilot: impl FnMut(&G) -> Result<Option<Input>>) -> Result {
        for _ in 0..PATIENCE {
            let Some(input) = pilot(&self.game)? else { return Ok(()) };
            self.hold(input, 1)?;
        }
        Err(format!("stuck {}", self.whereabouts()?).into())
    }

    /// Walks straight to the middle of each cell in turn, as `[column, row]`.
    pub fn walk(&mut self, tile: f32, cells: &[[u8; 2]]) -> Result {
        cells.iter().try_for_each(|cell| {
            let goal = Vec2::from(cell.map(|index| (f32::from(index) + 0.5) * tile));
            self.steer(|game| {
                let way = goal - game.position()?;
                Ok(way
                    .normalized()
                    .filter(|_| way.length() > NEAR_ENOUGH)
                    .map(|heading| Input::arrows(heading.x, heading.y)))
            })
        })
    }

    /// Plays with seeded random keys, and fails if a solid body ever ends a step in a wall.
    pub fn mash_keys(&mut self, is_wall: fn(TileRef) -> bool) -> Result {
        let is_wall = |target: Target| target.tile().is_some_and(is_wall);
        let walls = QueryFilter::new().predicate(&is_wall);
        let mut state = 1_u64;
        let mut roll = |sides: u64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) % sides
        };
        for _ in 0..RANDOM_PRESSES {
            let arrows = Vec2::new(roll(3) as f32 - 1.0, roll(3) as f32 - 1.0);
            let input = Input { arrows, space: roll(3) == 0 };
            for _ in 0..=roll(60) {
                if self.game.ending().is_some() {
                    self.game = G::new()?;
                }
                self.game.step(input)?;
                let world = self.game.world();
                for body in world.bodies().filter(|body| !body.is_sensor()) {
                    if !world.fits(body.shape(), body.pose(), walls)? {
                        return Err(format!("{body:?} is in a wall").into());
                    }
                }
            }
        }
        Ok(())
    }

    pub fn expect(&self, claim: &str, holds: bool) -> Result {
        let whereabouts = self.whereabouts()?;
        expect(claim, holds).map_err(|error| format!("{error}, {whereabouts}").into())
    }

    /// Checks how the game ended, and prints the score.
    pub fn expect_ending(&self, ending: &str) -> Result {
        self.expect(&format!("it ends with \"{ending}\""), self.game.ending() == Some(ending))?;
        println!("{}: {}", G::TITLE, self.game.status());
        Ok(())
    }

    fn whereabouts(&self) -> Result<String> {
        let Vec2 { x, y } = self.game.position()?;
        Ok(format!("at ({x}, {y}) with {}", self.game.status()))
    }
}
