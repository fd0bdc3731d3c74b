//! Everything but the walls and the gate is a sensor, and the game runs on their events.

use hitgrid::{Body, BodyHandle, BodyRef, EventKind, QueryFilter, Response, Shape};
use hitgrid::{TileKind, TileLayer, TileLayerId, Vec2, World};

use crate::arcade::{Game, Input, Result, swing};

pub const TILE: f32 = 16.0;
const LEVEL: [&str; 17] = [
    "##############################",
    "#....................#.......#",
    "#..o....o....o....o..#.......#",
    "#....................#..o.o..#",
    "#....####....####....#.......#",
    "#....#..........#....#.......#",
    "#....#..^^^^^^..#....#.......#",
    "#.......^....^...............#",
    "#.......^.o..^....s....._..s.#",
    "#.......^....^...............#",
    "#....#..^^...^..#....#.......#",
    "#....#..........#....#.......#",
    "#....####....####....#.......#",
    "#....................#..o.o..#",
    "#..o....o....o.._....#.......#",
    "#....................#.......#",
    "##############################",
];
const START: [i32; 2] = [2, 8];
const GATE: [i32; 2] = [21, 8];

const SCENERY: u32 = 0b01;
const PLAYER: u32 = 0b10;

const SPEED: f32 = 110.0;
const SAW_TRAVEL: f32 = 12.0 * TILE;
const SAW_PERIOD: u32 = 300;
const SHIELD_STEPS: u32 = 60;
const GATE_STEPS: u32 = 240;

/// What a sensor is. Its user data is its symbol in the level.
#[derive(Clone, Copy, PartialEq)]
pub enum Thing {
    Coin,
    Spike,
    Saw,
    Plate,
}

impl Thing {
    const SYMBOLS: [(char, Self); 4] =
        [('o', Self::Coin), ('^', Self::Spike), ('s', Self::Saw), ('_', Self::Plate)];

    pub fn of(body: BodyRef) -> Option<Self> {
        let known = Self::SYMBOLS.iter().find(|(symbol, _)| u64::from(*symbol) == body.user_data());
        known.map(|&(_, thing)| thing)
    }

    fn body(self) -> Result<Body> {
        let body = match self {
            Self::Coin => Body::new(Shape::circle(4.5)).fixed(),
            Self::Spike => {
                Body::new(Shape::convex_hull([[-6.0, 6.0], [0.0, -6.0], [6.0, 6.0]])?).fixed()
            }
            Self::Saw => Body::new(Shape::circle(10.0)),
            Self::Plate => Body::new(Shape::rectangle([14.0, 14.0])).fixed(),
        };
        Ok(body.sensor().mask(PLAYER))
    }
}

pub struct Coins {
    world: World,
    pub walls: TileLayerId,
    pub player: BodyHandle,
    pub gate: BodyHandle,
    /// Each saw, and the middle of its track.
    pub saws: Vec<(BodyHandle, Vec2)>,
    pub steps: u32,
    pub coins_left: usize,
    pub hearts: u32,
    /// The steps until the player can be hurt again.
    pub shield: u32,
    /// The steps until the gate tries to shut.
    gate_timer: u32,
    hazards_touched: i32,
    plates_pressed: i32,
}

impl Coins {
    fn read_events(&mut self) -> Result {
        for event in self.world.events().to_vec() {
            // A collected coin is gone by the time that its contact ends.
            let other = event.other(self.player).and_then(|other| self.world.body(other).ok());
            let Some(other) = other else { continue };
            let change = if event.kind == EventKind::Began { 1 } else { -1 };
            match Thing::of(other) {
                Some(Thing::Coin) => {
                    self.world.remove(other.handle())?;
                    self.coins_left -= 1;
                }
                Some(Thing::Spike | Thing::Saw) => self.hazards_touched += change,
                Some(Thing::Plate) => self.plates_pressed += change,
                None => {}
            }
        }
        Ok(())
    }

    fn work_gate(&mut self) -> Result {
        self.gate_timer =
            if self.plates_pressed > 0 { GATE_STEPS } else { self.gate_timer.saturating_sub(1) };
        let gate = self.world.body(self.gate)?;
        let is_clear =
            self.world.fits(gate.shape(), gate.pose(), QueryFilter::new().mask(PLAYER))?;
        self.world.body_mut(self.gate)?.set_enabled(self.gate_timer == 0 && is_clear);
        Ok(())
    }
}

impl Game for Coins {
    const TITLE: &str = "coins";
    const SIZE: Vec2 = Vec2::new(30.0 * TILE, 17.0 * TILE);

    fn new() -> Result<Self> {
        let legend = Thing::SYMBOLS.map(|(symbol, _)| (symbol, TileKind::empty()));
        let level = TileLayer::from_rows([TILE, TILE], &LEVEL, legend)?;
        let (mut world, mut saws, mut coins_left) = (World::new(), Vec::new(), 0);
        for (symbol, thing) in Thing::SYMBOLS {
            for tile in level.tiles().filter(|tile| tile.kind == symbol) {
                let center = level.cell_bounds(tile.cell).center();
                let handle = world.insert(thing.body()?.at(center).user_data(symbol.into()))?;
                saws.extend((thing == Thing::Saw).then_some((handle, center)));
                coins_left += usize::from(thing == Thing::Coin);
            }
        }
        let player = Body::new(Shape::circle(6.0)).at(level.cell_bounds(START).center());
        let gate = Body::new(Shape::rectangle([6.0, 3.0 * TILE]));
        Ok(Self {
            player: world.insert(player.layers(PLAYER))?,
            gate: world.insert(gate.at(level.cell_bounds(GATE).center()).layers(SCENERY))?,
            walls: world.insert_tile_layer(level, SCENERY),
            world,
            saws,
            steps: 0,
            coins_left,
            hearts: 3,
            shield: 0,
            gate_timer: 0,
            hazards_touched: 0,
            plates_pressed: 0,
        })
    }

    fn step(&mut self, input: Input) -> Result {
        self.steps += 1;
        let along_track = Vec2::Y * (SAW_TRAVEL * (swing(self.steps, SAW_PERIOD) - 0.5));
        for &(saw, middle) in &self.saws {
            self.world.set_position(saw, middle + along_track)?;
        }
        self.world.move_body(self.player, input.stride(SPEED), Response::Slide)?;
        self.world.update()?;
        self.read_events()?;

        self.shield = self.shield.saturating_sub(1);
        if self.hazards_touched > 0 && self.shield == 0 {
            (self.hearts, self.shield) = (self.hearts.saturating_sub(1), SHIELD_STEPS);
        }
        self.work_gate()
    }

    fn world(&self) -> &World {
        &self.world
    }

    fn player(&self) -> BodyHandle {
        self.player
    }

    fn status(&self) -> String {
        format!("coins left {}   hearts {}", self.coins_left, self.hearts)
    }

    fn ending(&self) -> Option<&'static str> {
        (self.hearts == 0).then_some("Out of hearts").or((self.coins_left == 0).then_some("Rich!"))
    }
}
