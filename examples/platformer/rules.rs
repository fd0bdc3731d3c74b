//! The ground is solid wherever its image is opaque. Gravity, jumping and swimming are the game's
//! own; slopes, planks and riding are the character's.

use std::io;

use hitgrid::tiled::{Loader, Map, Object, Property, TileSolid};
use hitgrid::{Body, BodyHandle, Character, Mover, QueryFilter, Shape, Side};
use hitgrid::{TileLayerId, Vec2, World};

use crate::arcade::{Game, Input, Result, STEP, swing};

const LEVEL: &[u8] = include_bytes!("level.tmx");
pub const TILESET: &[u8] = include_bytes!("tiles.png");

const LAND: u32 = 0b01;
const WATER: u32 = 0b10;

const JUMP_SPEED: f32 = 335.0;
const STROKE_SPEED: f32 = 180.0;

/// How the player moves in air or in water.
struct Medium {
    run_speed: f32,
    gravity: f32,
    max_fall_speed: f32,
}

const IN_AIR: Medium = Medium { run_speed: 110.0, gravity: 900.0, max_fall_speed: 420.0 };
const IN_WATER: Medium = Medium { run_speed: 60.0, gravity: 400.0, max_fall_speed: 40.0 };

/// A platform that goes to and fro.
pub struct Platform {
    pub body: BodyHandle,
    pub home: Vec2,
    pub travel: Vec2,
    period: u32,
}

impl Platform {
    fn insert(object: &Object, world: &mut World) -> Result<Self> {
        let number = |name: &str| {
            let value = object.properties().get(name).and_then(Property::as_f64);
            value.ok_or_else(|| format!("platform {} has no number named {name}", object.id()))
        };
        let (shape, pose) = object.shape().ok_or("a platform has no shape")?;
        let body = Body::new(shape.clone()).at(pose.position).solid_sides(Side::MinY);
        Ok(Self {
            body: world.insert(body)?,
            home: pose.position,
            travel: Vec2::new(number("travel_x")? as f32, number("travel_y")? as f32),
            period: ((number("seconds")? as f32 / STEP).round() as u32).max(1),
        })
    }
}

pub struct Platformer {
    world: World,
    pub ground: TileLayerId,
    pub water: TileLayerId,
    pub platforms: Vec<Platform>,
    pub flag: BodyHandle,
    pub player: BodyHandle,
    pub character: Character,
    pub start: Vec2,
    pub velocity: Vec2,
    pub is_swimming: bool,
    pub falls: u32,
    steps: u32,
    has_won: bool,
}

fn load_map() -> Result<Map> {
    let resolver = |path: &std::path::Path| match path.to_str() {
        Some("tiles.png") => Ok(TILESET.to_vec()),
        _ => Err(io::ErrorKind::NotFound.into()),
    };
    Ok(Loader::new().solid(TileSolid::Alpha).load_bytes(LEVEL, "level.tmx", resolver)?)
}

impl Game for Platformer {
    const TITLE: &str = "platformer";
    const SIZE: Vec2 = Vec2::new(640.0, 320.0);

    fn new() -> Result<Self> {
        let (map, mut world) = (load_map()?, World::new());
        let missing = |name| format!("the level has no {name}");
        let tiles = |name| map.tile_layer(name).map(|layer| layer.tiles()).ok_or(missing(name));
        let object = |name| map.objects().find(|it| it.name() == name).ok_or(missing(name));

        // The sides are walls at any height. The bottom stays open, which makes the pit.
        let mut ground = tiles("Ground")?.clone();
        ground.set_closed_edges(Side::MinX | Side::MaxX)?;
        let platforms = map.objects().filter(|object| object.class() == "platform");
        let platforms = platforms.map(|object| Platform::insert(object, &mut world));
        let start = object("start")?.position();
        let player = Body::new(Shape::capsule([0.0, -2.0], [0.0, 2.0], 6.0)).at(start);
        Ok(Self {
            platforms: platforms.collect::<Result<_>>()?,
            ground: world.insert_tile_layer(ground, LAND),
            water: world.insert_tile_layer(tiles("Water")?.clone(), WATER),
            flag: world.insert(object("flag")?.body().ok_or("the flag has no shape")?)?,
            player: world.insert(player.mask(LAND))?,
            world,
            character: Character::new([0.0, -1.0]),
            start,
            velocity: Vec2::ZERO,
            is_swimming: false,
            falls: 0,
            steps: 0,
            has_won: false,
        })
    }

    fn step(&mut self, input: Input) -> Result {
        // Platforms move first, so that the character can follow the one that it stands on.
        self.steps += 1;
        for Platform { body, home, travel, period } in &self.platforms {
            self.world.set_position(*body, *home + *travel * swing(self.steps, *period))?;
        }

        let water = QueryFilter::new().mask(WATER);
        self.is_swimming = self.world.query_point(self.position()?, water)?.next().is_some();
        let medium = if self.is_swimming { IN_WATER } else { IN_AIR };
        self.velocity.x = input.arrows.x * medium.run_speed;
        self.velocity.y = (self.velocity.y + medium.gravity * STEP).min(medium.max_fall_speed);
        if input.space && self.is_swimming {
            self.velocity.y = -STROKE_SPEED;
        } else if input.space && self.character.on_ground() {
            self.velocity.y = -JUMP_SPEED;
        } else if input.arrows.y > 0.0 {
            self.character.drop_through();
        }

        let (by, mover) = (self.velocity * STEP, Mover::default().velocity(self.velocity));
        let moved = self.world.move_character(self.player, &mut self.character, by, mover)?;
        self.velocity = moved.velocity;
        self.has_won |= moved.hits().iter().any(|hit| hit.target.body() == Some(self.flag));
        if moved.position.y > Self::SIZE.y + 40.0 {
            self.world.teleport(self.player, self.start)?;
            self.character.reset();
            (self.velocity, self.falls) = (Vec2::ZERO, self.falls + 1);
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
        let doing = match (self.is_swimming, self.character.on_ground()) {
            (true, _) => "swimming",
            (false, true) => "on the ground",
            (false, false) => "in the air",
        };
        format!("time {:.1} s   falls {}   {doing}", self.steps as f32 * STEP, self.falls)
    }

    fn ending(&self) -> Option<&'static str> {
        self.has_won.then_some("Made it!")
    }
}
