//! What the walkers and the bullets want and suffer, apart from any collision engine.

use std::ops::Range;

use hitgrid::Vec2;

use super::level::{Level, Random, spot_in};

pub const WALKER_RADIUS: f32 = 5.0;
pub const BULLET_RADIUS: f32 = 1.5;
pub const TOWER_RADIUS: f32 = 14.0;
/// How far a homing bullet looks for an enemy.
pub const HOMING_RANGE: f32 = 120.0;
/// The first walker. All the others are enemies.
pub const PLAYER: usize = 0;
pub const PLAYER_HEALTH: i32 = 2000;
pub const ENEMY_HEALTH: i32 = 150;

// Speeds are lengths a step.
const WALK: f32 = 0.9;
const CHARGE: f32 = 1.6;
const BULLET_SPEED: f32 = 12.0;
/// The steps that a bullet flies if it hits nothing.
const BULLET_LIFE: u32 = 40;
/// Each enemy looks for the player once in this many steps.
const STEPS_BETWEEN_LOOKS: usize = 4;

#[derive(Clone, Copy)]
pub struct Walker {
    pub health: i32,
    pub is_burning: bool,
    pub sees_player: bool,
}

impl Walker {
    pub fn stride(&self, at: Vec2, player: Vec2) -> Vec2 {
        let (way, speed) = (player - at, if self.sees_player { CHARGE } else { WALK });
        way * (speed / way.length_squared().sqrt().max(speed))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Bullet {
    pub velocity: Vec2,
    pub steps_left: u32,
}

impl Bullet {
    pub fn turn_toward(&mut self, way: Vec2) {
        let pull = way.normalized().unwrap_or(Vec2::ZERO) * (BULLET_SPEED / 8.0);
        self.velocity = (self.velocity + pull).normalized().unwrap_or(Vec2::X) * BULLET_SPEED;
    }
}

#[derive(Clone, Copy)]
pub struct Tally {
    pub steps: usize,
    pub kills: usize,
    pub random: Random,
}

pub struct Actors {
    pub walkers: Vec<Walker>,
    pub bullets: Vec<Bullet>,
    pub tally: Tally,
}

impl Actors {
    /// With a bullet for every four enemies.
    pub fn new(enemies: usize) -> Self {
        let enemy = Walker { health: ENEMY_HEALTH, is_burning: false, sees_player: false };
        let mut walkers = vec![enemy; 1 + enemies];
        walkers[PLAYER].health = PLAYER_HEALTH;
        let tally = Tally { steps: 0, kills: 0, random: Random(1) };
        Self { walkers, bullets: vec![Bullet::default(); enemies / 4], tally }
    }

    /// The first this many bullets are the player's, and home in. The towers fire the rest.
    pub fn homing(&self) -> usize {
        self.bullets.len() / 5
    }

    /// The enemies whose turn it is to look for the player.
    pub fn lookouts(&self) -> Range<usize> {
        let count = (self.walkers.len() - 1) / STEPS_BETWEEN_LOOKS;
        let first = 1 + self.tally.steps % STEPS_BETWEEN_LOOKS * count;
        first..first + count
    }

    /// Ends a step. Dead enemies come back at the rim, and spent bullets are fired again. `place`
    /// gets each one's number, counting the walkers and then the bullets, and where it starts.
    pub fn respawn(&mut self, level: &Level, player: Vec2, mut place: impl FnMut(usize, Vec2)) {
        let (homing, Tally { steps, kills, random }) = (self.homing(), &mut self.tally);
        *steps += 1;
        for (number, walker) in self.walkers.iter_mut().enumerate() {
            walker.health -= i32::from(walker.is_burning);
            if walker.health <= 0 && number != PLAYER {
                (walker.health, *kills) = (ENEMY_HEALTH, *kills + 1);
                place(number, spot_in(&level.rim, random));
            }
        }
        for (number, bullet) in self.bullets.iter_mut().enumerate() {
            bullet.steps_left = bullet.steps_left.saturating_sub(1);
            if bullet.steps_left == 0 {
                let gun = if number < homing {
                    player
                } else {
                    level.towers[number % level.towers.len()]
                };
                let heading = random.direction();
                *bullet = Bullet { velocity: heading * BULLET_SPEED, steps_left: BULLET_LIFE };
                place(self.walkers.len() + number, gun + heading * (WALKER_RADIUS - BULLET_RADIUS));
            }
        }
    }
}

impl Clone for Actors {
    fn clone(&self) -> Self {
        Self { walkers: self.walkers.clone(), bullets: self.bullets.clone(), tally: self.tally }
    }

    /// Unlike a derived one, this reuses the buffers.
    fn clone_from(&mut self, source: &Self) {
        self.walkers.clone_from(&source.walkers);
        self.bullets.clone_from(&source.bullets);
        self.tally = source.tally;
    }
}
