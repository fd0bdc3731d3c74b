//! Walls stop both feet and eyes; glass stops only feet.

use hitgrid::{Body, BodyHandle, Layers, QueryFilter, Ray, Response, Rotation, Shape, Target};
use hitgrid::{TileKind, TileLayer, TileLayerId, Vec2, World};

use crate::arcade::{Game, Input, Result, STEP};

pub const GLASS: char = '=';
pub const EXIT: char = 'E';
const SENTRY: char = 's';
pub const TILE: f32 = 16.0;
const LEVEL: [&str; 16] = [
    "###############################",
    "#..#F......7#F......7#F......7#",
    "#..#........#........#........#",
    "#..#..####..#..####..#..####..#",
    "#..#..#........#.....#..#.....#",
    "#..#..#.......J#....s#..#....s#",
    "#..#..#..#######..####..#..####",
    "#.....#..=........#.....#.....#",
    "#L...J#..=.s......#....J#L....#",
    "#######..#..####..#..#######..#",
    "#F.......#.....#.....#F...7#..#",
    "#.......J#L....#L...J#.....#..#",
    "#..##########..#######..#..=..#",
    "#.......................#..=..#",
    "#L.................s...J#s.=EE#",
    "###############################",
];
pub const START: Vec2 = Vec2::new(1.5 * TILE, 1.5 * TILE);

const SPEED: f32 = 100.0;
pub const SIGHT: f32 = 90.0;
pub const CONE_DEGREES: u16 = 60;
const DEGREES_A_SECOND: f32 = 60.0;
/// The player is caught after this many steps in sight.
const ALARM_STEPS: u32 = 30;

pub struct Sentry {
    pub position: Vec2,
    pub degrees: f32,
    pub sees_player: bool,
}

pub struct Maze {
    world: World,
    pub walls: TileLayerId,
    pub player: BodyHandle,
    pub sentries: Vec<Sentry>,
    pub alarm: u32,
    pub times_caught: u32,
    has_escaped: bool,
}

fn is_opaque(target: Target) -> bool {
    target.tile().is_some_and(|tile| !tile.passable && tile.kind != GLASS)
}

impl Maze {
    /// Where sight ends, for each degree of a cone.
    pub fn horizon(&self, eye: Vec2, middle: f32, width: u16, reach: f32) -> Result<Vec<Vec2>> {
        let opaque = QueryFilter::new().predicate(&is_opaque);
        let end_of_ray = |degree: u16| {
            let turn = Rotation::from_degrees(middle + f32::from(degree) - f32::from(width) / 2.0);
            let ray = Ray::new(eye, turn.apply(Vec2::X)).with_max_t(reach);
            Ok(self.world.cast_ray(ray, opaque)?.map_or(ray.point_at(reach), |hit| hit.point))
        };
        (0..=width).map(end_of_ray).collect()
    }

    fn keep_watch(&mut self, player: Vec2) -> Result {
        let opaque = QueryFilter::new().predicate(&is_opaque);
        let cone_edge = Rotation::from_degrees(f32::from(CONE_DEGREES) / 2.0);
        for sentry in &mut self.sentries {
            sentry.degrees = (sentry.degrees + DEGREES_A_SECOND * STEP) % 360.0;
            let facing = Rotation::from_degrees(sentry.degrees).apply(Vec2::X);
            let way = player - sentry.position;
            sentry.sees_player = way.length() < SIGHT
                && way.dot(facing) >= way.length() * cone_edge.cos()
                && self.world.cast_ray(Ray::between(sentry.position, player), opaque)?.is_none();
        }
        let is_seen = self.sentries.iter().any(|sentry| sentry.sees_player);
        self.alarm = if is_seen { self.alarm + 1 } else { self.alarm.saturating_sub(1) };
        if self.alarm == ALARM_STEPS {
            self.world.teleport(self.player, START)?;
            (self.alarm, self.times_caught) = (0, self.times_caught + 1);
        }
        Ok(())
    }
}

impl Game for Maze {
    const TITLE: &str = "maze";
    const SIZE: Vec2 = Vec2::new(31.0 * TILE, 16.0 * TILE);

    fn new() -> Result<Self> {
        // Each of these letters looks like the corner that it fills.
        let corner = TileKind::shape(Shape::convex_hull([[0.0, 0.0], [TILE, 0.0], [0.0, TILE]])?);
        let legend = [
            ('7', corner.clone().flipped_horizontally()),
            ('L', corner.clone().flipped_vertically()),
            ('J', corner.clone().flipped_horizontally().flipped_vertically()),
            ('F', corner),
            (GLASS, TileKind::full()),
            (EXIT, TileKind::full().passable()),
            (SENTRY, TileKind::empty()),
        ];
        let level = TileLayer::from_rows([TILE, TILE], &LEVEL, legend)?;
        let posts = level.tiles().filter(|tile| tile.kind == SENTRY);
        let sentries = posts.map(|tile| Sentry {
            position: level.cell_bounds(tile.cell).center(),
            degrees: tile.cell.column as f32 * 10.0,
            sees_player: false,
        });
        let mut world = World::new();
        Ok(Self {
            sentries: sentries.collect(),
            walls: world.insert_tile_layer(level, Layers::DEFAULT),
            player: world.insert(Body::new(Shape::circle(6.0)).at(START))?,
            world,
            alarm: 0,
            times_caught: 0,
            has_escaped: false,
        })
    }

    fn step(&mut self, input: Input) -> Result {
        let moved = self.world.move_body(self.player, input.stride(SPEED), Response::Slide)?;
        let mut tiles_met = moved.hits().iter().filter_map(|hit| hit.target.tile());
        self.has_escaped |= tiles_met.any(|tile| tile.kind == EXIT);
        self.keep_watch(moved.position)
    }

    fn world(&self) -> &World {
        &self.world
    }

    fn player(&self) -> BodyHandle {
        self.player
    }

    fn status(&self) -> String {
        format!("alarm {:3}%   times caught {}", 100 * self.alarm / ALARM_STEPS, self.times_caught)
    }

    fn ending(&self) -> Option<&'static str> {
        self.has_escaped.then_some("Escaped!")
    }
}
