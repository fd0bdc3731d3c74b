//! The `horde` example with its collision written by hand: std only, safe, scalar, one thread.
//!
//! The level, the rules and the six phases are the example's. Walls are a byte grid, sight is a DDA,
//! and one counting sort of the walkers per step serves the homing, the crowd and the bullets.

mod grid;
mod level;
mod vector;

use std::time::{Duration, Instant};

use self::grid::Grid;
use self::level::{Level, Random, WALL};
pub use self::vector::V;
use self::vector::{time_to_circle, time_to_tile};

const TILE: f32 = 32.0;
pub const WALKER_RADIUS: f32 = 5.0;
const BULLET_RADIUS: f32 = 1.5;
const TOWER_RADIUS: f32 = 14.0;
const HOMING_RANGE: f32 = 120.0;
const PLAYER: usize = 0;
const ENEMY_HEALTH: i32 = 150;
const BULLET_SPEED: f32 = 12.0;
const BITE_DISTANCE: f32 = 25.0;
const STEPS_BETWEEN_BITES: usize = 12;
const SNAPSHOTS: usize = 8;

/// The side of a grid cell: two walkers that overlap are in neighboring cells.
const CELL: f32 = 2.0 * WALKER_RADIUS;
/// No walker moves farther in a step, so none can cross a wall's surface with its center.
const MAX_MOVE: f32 = 2.5;
/// A walker stops walking once those ahead of it overlap it by this much in all.
const FULL_STOP: f32 = 0.8;
/// The share of an overlap that each of the two walkers undoes in a step.
const EASE: f32 = 0.3;
/// How quickly a walker regains or loses its pace. Less than 1 damps the jitter of a packed crowd.
const AGILITY: f32 = 0.3;

#[derive(Clone, Copy)]
pub struct Walker {
    pub health: i32,
    pub is_burning: bool,
    pub sees_player: bool,
    is_biting: bool,
    /// The share of its speed that it has room for.
    pace: f32,
}

#[derive(Clone, Copy, Default)]
struct Bullet {
    at: V,
    velocity: V,
    steps_left: u32,
}

/// All that a rollback restores.
#[derive(Clone)]
pub struct State {
    pub places: Vec<V>,
    pub walkers: Vec<Walker>,
    pub kills: usize,
    bullets: Vec<Bullet>,
    steps: usize,
    random: Random,
}

/// What a walker wants and what its neighbors do to it, by slot.
#[derive(Clone, Copy)]
struct Intent {
    heading: V,
    speed: f32,
    push: V,
    blocked: f32,
}

pub struct Horde {
    pub state: State,
    pub times: [Duration; 6],
    level: Level,
    snapshots: Vec<State>,
    grid: Grid,
    pairs: Vec<[u32; 2]>,
    intents: Vec<Intent>,
    /// How far each slot's walker moved in this step.
    moves: Vec<V>,
}

type Phase = fn(&mut Horde, V);
const PHASES: [(&str, Phase); 6] = [
    ("snapshot", Horde::take_snapshot),
    ("sight rays", Horde::look),
    ("homing (and the grid)", Horde::home_in),
    ("crowd", Horde::walk),
    ("update", Horde::shoot),
    ("damage", Horde::suffer),
];

impl Horde {
    /// Scale 4 has 20,000 enemies and 5,000 bullets.
    pub fn at_scale(scale: usize) -> Self {
        let (level, enemies, mut random) = (Level::new(scale), 1250 * scale * scale, Random(1));
        let mut places = vec![level.size * 0.5];
        places.extend((0..enemies).map(|_| random.spot_in(&level.floor)));
        let enemy = Walker {
            health: ENEMY_HEALTH,
            is_burning: false,
            sees_player: false,
            is_biting: false,
            pace: 1.0,
        };
        let mut walkers = vec![enemy; 1 + enemies];
        walkers[PLAYER].health = 2000;
        let bullets = vec![Bullet { at: places[PLAYER], ..Bullet::default() }; enemies / 4];
        let state = State { places, walkers, kills: 0, bullets, steps: 0, random };
        let snapshots = vec![state.clone(); SNAPSHOTS];
        let (times, grid, pairs, intents, moves) = Default::default();
        Self { state, times, level, snapshots, grid, pairs, intents, moves }
    }

    /// `stride` is how far the player wants to move.
    pub fn step(&mut self, stride: V) {
        for (number, (_, phase)) in PHASES.iter().enumerate() {
            let started = Instant::now();
            phase(self, stride);
            self.times[number] = started.elapsed();
        }
    }

    fn take_snapshot(&mut self, _: V) {
        let (from, to) = (&self.state, &mut self.snapshots[self.state.steps % SNAPSHOTS]);
        to.places.clone_from(&from.places);
        to.walkers.clone_from(&from.walkers);
        to.bullets.clone_from(&from.bullets);
        (to.kills, to.steps, to.random) = (from.kills, from.steps, from.random);
    }

    fn look(&mut self, _: V) {
        let State { places, walkers, steps, .. } = &mut self.state;
        let count = (walkers.len() - 1) / 4;
        for enemy in (1 + *steps % 4 * count..).take(count) {
            walkers[enemy].sees_player = self.level.is_clear_between(places[enemy], places[PLAYER]);
        }
    }

    fn home_in(&mut self, _: V) {
        self.grid.build(self.level.size, &self.state.places);
        let homing = self.state.bullets.len() / 5;
        for bullet in &mut self.state.bullets[..homing] {
            if let Some(enemy) = self.grid.nearest_enemy(bullet.at) {
                let pull = (enemy - bullet.at).unit() * (BULLET_SPEED / 8.0);
                bullet.velocity = (bullet.velocity + pull).unit() * BULLET_SPEED;
            }
        }
    }

    /// Overlapping walkers ease apart, and each slows down for those ahead, so pressure never builds up.
    fn walk(&mut self, stride: V) {
        let Self { state, grid, intents, moves, .. } = self;
        let player = state.places[PLAYER];
        intents.clear();
        intents.extend(grid.places.iter().zip(&grid.walkers).map(|(&at, &walker)| {
            let speed = if state.walkers[walker as usize].sees_player { 1.6 } else { 0.9 };
            Intent { heading: (player - at).unit(), speed, push: V::default(), blocked: 0.0 }
        }));
        let count = grid.pairs(&mut self.pairs);
        for &[a, b] in &self.pairs[..count] {
            let (a, b) = (a as usize, b as usize);
            // The offset parts two walkers on one spot.
            let way = grid.places[b] - grid.places[a] + V(1e-5, 0.0);
            let push = way * (2.0 * WALKER_RADIUS / way.length() - 1.0);
            for (slot, push) in [(a, push * -1.0), (b, push)] {
                let intent = &mut intents[slot];
                intent.push = intent.push + push;
                intent.blocked += (-intent.heading.dot(push)).max(0.0);
            }
        }
        moves.clear();
        for ((intent, &at), &walker) in intents.iter().zip(&grid.places).zip(&grid.walkers) {
            let pace = &mut state.walkers[walker as usize].pace;
            *pace += AGILITY * ((1.0 - intent.blocked * (1.0 / FULL_STOP)).max(0.01) - *pace);
            let speed = intent.speed * *pace;
            let wanted = if walker as usize == PLAYER {
                stride
            } else {
                intent.heading * speed + intent.push * EASE
            };
            let aim = at + wanted.at_most(MAX_MOVE);
            let mut to = self.level.push_out(aim);
            if to != aim && self.level.push_out(to) != to {
                to = at; // One wall has pushed it into another.
            }
            state.places[walker as usize] = to;
            moves.push(to - at);
        }
    }

    /// Sweeps each bullet against the walls and the moving enemies, and finds who is in lava or biting.
    fn shoot(&mut self, _: V) {
        let Self { state, grid, level, moves, .. } = self;
        for bullet in &mut state.bullets {
            let (from, motion) = (bullet.at, bullet.velocity);
            let (low, high) = (from.min(from + motion), from.max(from + motion));
            let (mut first, mut victim) = (1.0_f32, None);
            level.visit(
                low.shifted(-BULLET_RADIUS),
                high.shifted(BULLET_RADIUS),
                WALL,
                |_, corner| {
                    first = first.min(time_to_tile(from, motion, BULLET_RADIUS, corner));
                },
            );
            let radius = BULLET_RADIUS + WALKER_RADIUS;
            grid.visit(low.shifted(-radius - MAX_MOVE), high.shifted(radius + MAX_MOVE), |slot| {
                let time = time_to_circle(grid.places[slot] - from, motion - moves[slot], radius);
                if time < first && grid.walkers[slot] as usize != PLAYER {
                    (first, victim) = (time, Some(grid.walkers[slot] as usize));
                }
            });
            bullet.at = from + motion * first;
            if first < 1.0 {
                bullet.steps_left = 0;
            }
            if let Some(victim) = victim {
                state.walkers[victim].health -= 1;
            }
        }
        let (player, mut bites) = (state.places[PLAYER], 0);
        for (walker, &at) in state.walkers.iter_mut().zip(&state.places) {
            walker.is_burning = level.touches_lava(at);
            let square = (at - player).dot(at - player);
            let is_biting = at != player && square < CELL * CELL;
            bites += i32::from(is_biting && !walker.is_biting);
            if state.steps.is_multiple_of(STEPS_BETWEEN_BITES) {
                bites += i32::from(at != player && square < BITE_DISTANCE * BITE_DISTANCE);
            }
            walker.is_biting = is_biting;
        }
        state.walkers[PLAYER].health -= bites;
    }

    fn suffer(&mut self, _: V) {
        let State { places, walkers, kills, bullets, steps, random } = &mut self.state;
        *steps += 1;
        for (number, walker) in walkers.iter_mut().enumerate() {
            walker.health -= i32::from(walker.is_burning);
            if walker.health <= 0 && number != PLAYER {
                (walker.health, *kills) = (ENEMY_HEALTH, *kills + 1);
                places[number] = random.spot_in(&self.level.rim);
            }
        }
        let (homing, towers) = (bullets.len() / 5, &self.level.towers);
        for (number, bullet) in bullets.iter_mut().enumerate() {
            bullet.steps_left = bullet.steps_left.saturating_sub(1);
            if bullet.steps_left == 0 {
                let gun =
                    if number < homing { places[PLAYER] } else { towers[number % towers.len()] };
                let (sin, cos) = (random.share() * std::f32::consts::TAU).sin_cos();
                let at = gun + V(cos, sin) * (WALKER_RADIUS - BULLET_RADIUS);
                *bullet = Bullet { at, velocity: V(cos, sin) * BULLET_SPEED, steps_left: 40 };
            }
        }
    }
}
