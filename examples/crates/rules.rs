//! The mover does the pushing, and each pad is a sensor that only crates set off.

use hitgrid::{Body, BodyHandle, Mover, Shape, TileKind, TileLayer, TileLayerId, Vec2, World};

use crate::arcade::{Game, Input, Result};

const CRATE: char = 'c';
const PAD: char = '_';
pub const TILE: f32 = 24.0;
const LEVEL: [&str; 11] = [
    "####################",
    "#..._....#.........#",
    "#........#.........#",
    "#...c.c..........__#",
    "#........#.........#",
    "#........#....##...#",
    "#........#.........#",
    "#..ccc...#..c......#",
    "#........#.........#",
    "#.._._...#......._.#",
    "####################",
];
const START: [i32; 2] = [2, 3];

const OTHERS: u32 = 0b01;
const CRATES: u32 = 0b10;

const SPEED: f32 = 100.0;
/// How many crates in a row the player can push.
const STRENGTH: u32 = 2;

pub struct Crates {
    world: World,
    pub walls: TileLayerId,
    pub player: BodyHandle,
    pub pads: Vec<BodyHandle>,
    pub pads_covered: usize,
    /// How many crates the last step moved.
    pub load: usize,
}

impl Game for Crates {
    const TITLE: &str = "crates";
    const SIZE: Vec2 = Vec2::new(20.0 * TILE, 11.0 * TILE);

    fn new() -> Result<Self> {
        let legend = [CRATE, PAD].map(|symbol| (symbol, TileKind::empty()));
        let level = TileLayer::from_rows([TILE, TILE], &LEVEL, legend)?;
        let square = |side: f32, cell| {
            Body::new(Shape::rectangle([side, side])).at(level.cell_bounds(cell).center())
        };
        let (mut world, mut pads) = (World::new(), Vec::new());
        for tile in level.tiles() {
            if tile.kind == CRATE {
                world.insert(square(20.0, tile.cell).pushable().layers(CRATES))?;
            } else if tile.kind == PAD {
                // Too small for one crate to cover two.
                pads.push(world.insert(square(2.0, tile.cell).fixed().sensor().mask(CRATES))?);
            }
        }
        let player = world.insert(square(14.0, START.into()).layers(OTHERS))?;
        let walls = world.insert_tile_layer(level, OTHERS);
        Ok(Self { world, walls, player, pads, pads_covered: 0, load: 0 })
    }

    fn step(&mut self, input: Input) -> Result {
        let mover = Mover::default().push_limit(STRENGTH);
        self.load = self.world.move_body(self.player, input.stride(SPEED), mover)?.pushed().len();
        self.world.update()?;
        self.pads_covered = 0;
        for &pad in &self.pads {
            self.pads_covered += usize::from(self.world.contacts_of(pad)?.next().is_some());
        }
        Ok(())
    }

    fn world(&self) -> &World {
        &self.world
    }

    fn player(&self) -> BodyHandle {
        self.player
    }

    fn status(&self) -> String {
        format!("pads covered {} of {}   pushing {}", self.pads_covered, self.pads.len(), self.load)
    }

    fn ending(&self) -> Option<&'static str> {
        (self.pads_covered == self.pads.len()).then_some("All stowed!")
    }
}
