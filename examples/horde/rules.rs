//! Each phase of a step hands the world all of its work in one call.

use std::time::{Duration, Instant};

use hitgrid::{Aabb, Body, BodyHandle, EventKind, Hit, MatchLists, NearBody, QueryFilter, Ray};
use hitgrid::{Shape, TileEventKind, Vec2, World};

use super::actors::{Actors, BULLET_RADIUS, HOMING_RANGE, PLAYER, TOWER_RADIUS, WALKER_RADIUS};
use super::arcade::{Game, Input, Result};
use super::level::{Level, spot_in};

pub const WALLS: u32 = 1;
pub const ENEMIES: u32 = 2;
pub const TOWERS: u32 = 4;
const HERO: u32 = 8;
const BULLETS: u32 = 16;

/// The scale at which there are 20,000 enemies.
pub const FULL_SCALE: usize = 4;
pub const SNAPSHOTS: usize = 8;
const PLAYER_SPEED: f32 = 150.0;
const BITE_REACH: f32 = 20.0;
const STEPS_BETWEEN_BITES: usize = 12;

type Phase = fn(&mut Horde, Input) -> Result;
pub const PHASES: [(&str, Phase); 6] = [
    ("snapshot", Horde::take_snapshot),
    ("sight rays", Horde::look),
    ("homing", Horde::home_in),
    ("crowd", Horde::walk),
    ("update", Horde::shoot),
    ("damage", Horde::suffer),
];

/// The world's columns hold the walkers and then the bullets. Each one's user data is its row.
pub struct Horde {
    pub level: Level,
    pub world: World,
    pub actors: Actors,
    pub times: [Duration; PHASES.len()],
    snapshots: Vec<(World, Actors)>,
    handles: Vec<BodyHandle>,
    buffers: Buffers,
}

#[derive(Default)]
struct Buffers {
    columns: (Vec<f32>, Vec<f32>),
    respawned: Vec<BodyHandle>,
    rays: Vec<Ray>,
    hits: Vec<Option<Hit>>,
    seekers: Vec<Vec2>,
    targets: MatchLists<NearBody>,
}

fn refill<T>(buffer: &mut Vec<T>, items: impl Iterator<Item = T>) -> &[T] {
    buffer.clear();
    buffer.extend(items);
    buffer
}

/// The positions from a row on.
pub fn places(world: &World, first: usize) -> impl Iterator<Item = Vec2> {
    let (xs, ys) = world.positions();
    xs[first..].iter().zip(&ys[first..]).map(|(&x, &y)| Vec2::new(x, y))
}

impl Buffers {
    fn columns(&mut self, vectors: impl Iterator<Item = Vec2>) -> (&[f32], &[f32]) {
        self.columns.0.clear();
        self.columns.1.clear();
        self.columns.extend(vectors.map(<(f32, f32)>::from));
        (&self.columns.0, &self.columns.1)
    }
}

impl Horde {
    pub fn at_scale(scale: usize) -> Result<Self> {
        let (level, mut actors) = (Level::new(scale)?, Actors::new(1250 * scale * scale));
        let walker = Body::new(Shape::circle(WALKER_RADIUS)).at(level.size / 2.0).tile_events();
        let hero = walker.clone().layers(HERO).mask(WALLS | TOWERS | ENEMIES).priority(1).events();
        // Only contacts with the player matter, so no others are looked for.
        let enemy = walker.layers(ENEMIES).without_contacts();
        let bullet = Body::new(Shape::circle(BULLET_RADIUS)).layers(BULLETS).mask(WALLS | ENEMIES);
        let bullet = bullet.at(level.size / 2.0).stops_at_solids().without_contacts();
        let tower =
            Body::new(Shape::circle(TOWER_RADIUS)).layers(TOWERS).fixed().without_contacts();

        let mut bodies = vec![hero];
        let mut spot = || spot_in(&level.floor, &mut actors.tally.random);
        bodies.extend(actors.walkers[1..].iter().map(|_| enemy.clone().at(spot())));
        bodies.extend(actors.bullets.iter().map(|_| bullet.clone()));
        bodies.extend(level.towers.iter().map(|&at| tower.clone().at(at)));
        let bodies =
            Vec::from_iter(bodies.into_iter().zip(0..).map(|(body, row)| body.user_data(row)));
        let mut world = World::new();
        world.insert_tile_layer(level.tiles.clone(), WALLS);
        let handles = world.insert_many(&bodies)?;
        let snapshots = vec![(world.clone(), actors.clone()); SNAPSHOTS];
        let (times, buffers) = Default::default();
        Ok(Self { level, world, actors, times, snapshots, handles, buffers })
    }

    /// Goes back by [`SNAPSHOTS`] steps.
    pub fn roll_back(&mut self) {
        let (world, actors) = &self.snapshots[self.actors.tally.steps % SNAPSHOTS];
        self.world.clone_from(world);
        self.actors.clone_from(actors);
    }

    fn take_snapshot(&mut self, _: Input) -> Result {
        let (world, actors) = &mut self.snapshots[self.actors.tally.steps % SNAPSHOTS];
        world.clone_from(&self.world);
        actors.clone_from(&self.actors);
        Ok(())
    }

    fn look(&mut self, _: Input) -> Result {
        let (player, lookouts) = (self.position()?, self.actors.lookouts());
        let eyes = places(&self.world, lookouts.start).take(lookouts.len());
        let rays = refill(&mut self.buffers.rays, eyes.map(|eye| Ray::between(eye, player)));
        let walls = QueryFilter::new().mask(WALLS).solid_only();
        self.world.cast_rays(rays, walls, &mut self.buffers.hits)?;
        for (enemy, hit) in self.actors.walkers[lookouts].iter_mut().zip(&self.buffers.hits) {
            enemy.sees_player = hit.is_none();
        }
        Ok(())
    }

    fn home_in(&mut self, _: Input) -> Result {
        let Buffers { seekers, targets, .. } = &mut self.buffers;
        let bullets = places(&self.world, self.actors.walkers.len());
        let seekers = refill(seekers, bullets.take(self.actors.homing()));
        self.world.nearest_many(
            seekers,
            1,
            HOMING_RANGE,
            QueryFilter::new().mask(ENEMIES),
            targets,
        )?;
        for ((bullet, &at), found) in
            self.actors.bullets.iter_mut().zip(seekers).zip(targets.iter())
        {
            found.iter().for_each(|enemy| bullet.turn_toward(enemy.point - at));
        }
        Ok(())
    }

    fn walk(&mut self, input: Input) -> Result {
        let (player, walkers) = (self.position()?, &self.actors.walkers);
        let enemies = walkers[1..].iter().zip(places(&self.world, 1));
        let strides = enemies.map(|(enemy, at)| enemy.stride(at, player));
        let (dxs, dys) =
            self.buffers.columns([input.stride(PLAYER_SPEED)].into_iter().chain(strides));
        Ok(self.world.move_crowd(&self.handles[..walkers.len()], dxs, dys)?)
    }

    fn shoot(&mut self, _: Input) -> Result {
        let first = self.actors.walkers.len();
        let bullets = self.actors.bullets.iter().zip(places(&self.world, first));
        let (xs, ys) = self.buffers.columns(bullets.map(|(bullet, at)| at + bullet.velocity));
        self.world.set_positions_of(&self.handles[first..][..xs.len()], xs, ys)?;
        Ok(self.world.update()?)
    }

    fn suffer(&mut self, _: Input) -> Result {
        let (player, Actors { walkers, bullets, tally }) = (self.position()?, &mut self.actors);
        for impact in self.world.impacts().iter().filter(|impact| impact.stopped) {
            bullets[impact.user_data as usize - walkers.len()].steps_left = 0;
            if impact.hit.target.body().is_some() {
                walkers[impact.hit.user_data as usize].health -= 1;
            }
        }
        for event in self.world.tile_events() {
            walkers[event.user_data as usize].is_burning = event.kind == TileEventKind::Entered;
        }
        let arrivals = self.world.events().iter().filter(|event| event.kind == EventKind::Began);
        let mut bites = arrivals.count();
        // The player's bullets let few enemies touch, so those that are near also bite now and then.
        if tally.steps.is_multiple_of(STEPS_BETWEEN_BITES) {
            let enemies = QueryFilter::new().mask(ENEMIES);
            bites += self.world.query_shape(&Shape::circle(BITE_REACH), player, enemies)?.count();
        }
        walkers[PLAYER].health -= bites as i32;

        let Buffers { respawned, columns, .. } = &mut self.buffers;
        respawned.clear();
        columns.0.clear();
        columns.1.clear();
        self.actors.respawn(&self.level, player, |row, at| {
            respawned.push(self.handles[row]);
            columns.extend([(at.x, at.y)]);
        });
        Ok(self.world.teleport_many(respawned, &columns.0, &columns.1)?)
    }
}

impl Game for Horde {
    const TITLE: &str = "horde";
    const SIZE: Vec2 = Vec2::new(640.0, 360.0);

    fn new() -> Result<Self> {
        Self::at_scale(FULL_SCALE)
    }

    fn step(&mut self, input: Input) -> Result {
        for (number, (_, phase)) in PHASES.iter().enumerate() {
            let started = Instant::now();
            phase(self, input)?;
            self.times[number] = started.elapsed();
        }
        Ok(())
    }

    fn world(&self) -> &World {
        &self.world
    }

    fn player(&self) -> BodyHandle {
        self.handles[PLAYER]
    }

    fn view(&self) -> Result<Aabb> {
        let (at, half, size) = (self.position()?, Self::SIZE * 1.25, self.level.size);
        let center =
            Vec2::new(at.x.min(size.x - half.x).max(half.x), at.y.min(size.y - half.y).max(half.y));
        Ok(Aabb::new(center - half, center + half))
    }

    fn status(&self) -> String {
        let Actors { walkers, tally, .. } = &self.actors;
        format!("health {:4}   kills {}", walkers[PLAYER].health.max(0), tally.kills)
    }

    fn ending(&self) -> Option<&'static str> {
        (self.actors.walkers[PLAYER].health <= 0).then_some("Overrun!")
    }
}
