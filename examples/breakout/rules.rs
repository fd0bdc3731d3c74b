//! The ball makes one move a step, however many bounces that takes.

use hitgrid::{Body, BodyHandle, Layers, MoveHit, Mover, Obstacle, Response, Shape, Side, Sides};
use hitgrid::{TileKind, TileLayer, TileLayerId, Vec2, World};

use crate::arcade::{Game, Input, Result, STEP};

pub const BRICK: char = 'b';
pub const HARD_BRICK: char = 'B';
const BUMPER: char = 'O';
const TILE: Vec2 = Vec2::new(32.0, 16.0);
const LEVEL: [&str; 17] = [
    "...............",
    "...............",
    ".bbbbbBBBbbbbb.",
    ".bbbbbbbbbbbbb.",
    ".bBbbbbObbbbBb.",
    ".bbbbbbbbbbbbb.",
    ".bbbBbb.bbBbbb.",
    "",
    "",
    "...O.......O...",
    "",
    "",
    "",
    "",
    "",
    "",
    "",
];

const PADDLE_SPEED: f32 = 300.0;
const PADDLE_REACH: f32 = 26.0;
const BALL_SPEED: f32 = 190.0;
/// At this many times its speed, the ball goes farther in a step than the court is wide.
pub const MAX_TURBO: f32 = 200.0;
/// The turbo grows by this factor in each step.
const WIND_UP: f32 = 1.05;
/// A ball that flies flatter than this would take too long to come back.
const MIN_CLIMB: f32 = 0.25;

pub struct Breakout {
    world: World,
    pub bricks: TileLayerId,
    pub paddle: BodyHandle,
    pub ball: BodyHandle,
    /// Where the ball is going, or `None` while it waits on the paddle.
    pub heading: Option<Vec2>,
    /// Where the ball started, bounced and ended in the last step.
    pub path: Vec<Vec2>,
    /// How many times its usual speed the ball has.
    pub turbo: f32,
    pub bricks_left: usize,
    pub balls: u32,
}

impl Breakout {
    fn fly(&mut self, heading: Vec2) -> Result {
        let (paddle, middle) = (self.paddle, self.position()?);
        let choose = |thing: Obstacle| match thing.target.body() {
            Some(body) if body == paddle => Response::Custom,
            _ => Response::Bounce(1.0),
        };
        // The farther from the paddle's middle the ball lands, the flatter it leaves.
        let aim = |hit: &MoveHit, motion: Vec2| {
            let way = Vec2::new((hit.point.x - middle.x) / PADDLE_REACH, 0.0) + hit.normal;
            way.normalized().unwrap_or(hit.normal) * motion.length()
        };
        let mover = Mover::default().velocity(heading).choose(&choose).custom(&aim);
        let speed = BALL_SPEED * self.turbo;

        self.path.push(self.world.body(self.ball)?.position());
        let moved = self.world.move_body(self.ball, heading * (speed * STEP), mover)?;
        self.path.extend(moved.hits().iter().map(|hit| hit.position).chain([moved.position]));
        let Vec2 { x, y } = moved.velocity;
        self.heading = Vec2::new(x, y.abs().max(MIN_CLIMB).copysign(y)).normalized();

        let bricks = self.world.tile_layer_mut(self.bricks)?;
        for tile in moved.hits().iter().filter_map(|hit| hit.target.tile()) {
            // An earlier bounce of this move may have changed the cell.
            if bricks.get(tile.cell) == HARD_BRICK {
                bricks.set(tile.cell, BRICK)?;
            } else if bricks.get(tile.cell) == BRICK {
                bricks.remove(tile.cell);
                self.bricks_left -= 1;
            }
        }
        if moved.position.y > Self::SIZE.y + TILE.y {
            (self.balls, self.heading) = (self.balls - 1, None);
        }
        Ok(())
    }
}

impl Game for Breakout {
    const TITLE: &str = "breakout";
    const SIZE: Vec2 = Vec2::new(15.0 * TILE.x, 17.0 * TILE.y);

    fn new() -> Result<Self> {
        let bumper = TileKind::shape(Shape::circle(TILE.y / 2.0)).at(TILE / 2.0);
        let legend = [(BRICK, TileKind::full()), (HARD_BRICK, TileKind::full()), (BUMPER, bumper)];
        let level = TileLayer::from_rows(TILE, &LEVEL, legend)?;
        let paddle = Shape::capsule([-PADDLE_REACH, 0.0], [PADDLE_REACH, 0.0], 4.0);
        let mut world = World::new();
        Ok(Self {
            bricks_left: level.tiles().filter(|tile| tile.kind != BUMPER).count(),
            bricks: world.insert_tile_layer(level, Layers::DEFAULT),
            paddle: world
                .insert(Body::new(paddle).at([Self::SIZE.x / 2.0, Self::SIZE.y - 18.0]))?,
            ball: world.insert(Body::new(Shape::circle(4.0)))?,
            world,
            heading: None,
            path: Vec::new(),
            turbo: 1.0,
            balls: 3,
        })
    }

    fn step(&mut self, input: Input) -> Result {
        // No one could return a turbo ball, so the floor closes for it.
        self.turbo = if input.space { (self.turbo * WIND_UP).min(MAX_TURBO) } else { 1.0 };
        let edges = if input.space { Sides::ALL } else { !Sides::from(Side::MaxY) };
        self.world.tile_layer_mut(self.bricks)?.set_closed_edges(edges)?;

        // Only walls stop the paddle. A ball that it runs into gets out on its own next move.
        let choose = |thing: Obstacle| match thing.target.tile() {
            Some(_) => Response::Slide,
            None => Response::Pass,
        };
        let slide = Vec2::X * (input.arrows.x * PADDLE_SPEED * STEP);
        let paddle = self.world.move_body(self.paddle, slide, Mover::default().choose(&choose))?;

        self.path.clear();
        if let Some(heading) = self.heading {
            self.fly(heading)?;
        } else {
            self.world.teleport(self.ball, paddle.position - Vec2::Y * 9.0)?;
            self.heading = (input.arrows.y < 0.0).then_some(Vec2::new(0.28, -0.96));
        }
        Ok(())
    }

    fn world(&self) -> &World {
        &self.world
    }

    fn player(&self) -> BodyHandle {
        self.paddle
    }

    fn status(&self) -> String {
        let Self { bricks_left, balls, turbo, .. } = self;
        format!("bricks left {bricks_left}   balls {balls}   speed x{turbo:.0}")
    }

    fn ending(&self) -> Option<&'static str> {
        (self.balls == 0)
            .then_some("Out of balls")
            .or((self.bricks_left == 0).then_some("Cleared!"))
    }
}
