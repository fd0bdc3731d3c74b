//! Bullets that fly from a few guns, expire and are fired again.

use super::random::Random;
use crate::geometry::Vec2;

const GUNS: usize = 8;
const RADIUS: f32 = 0.25;
/// How many frames a bullet lives.
const LIFETIME: usize = 30;

#[derive(Clone, Debug)]
pub(super) struct Bullets {
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    pub radii: Vec<f32>,
    velocities: Vec<Vec2>,
    ages: Vec<usize>,
    guns: [Vec2; GUNS],
    top_speed: f32,
}

impl Bullets {
    /// Bullets of all ages, which fly up to half way across a square of this side.
    pub fn new(count: usize, side: f32, random: &mut Random) -> Self {
        let mut bullets = Self {
            xs: vec![0.0; count],
            ys: vec![0.0; count],
            radii: vec![RADIUS; count],
            velocities: vec![Vec2::ZERO; count],
            ages: vec![0; count],
            guns: std::array::from_fn(|_| random.point_in_square(side)),
            top_speed: side / 2.0 / LIFETIME as f32,
        };
        for bullet in 0..count {
            bullets.fire(bullet, random.below(LIFETIME), random);
        }
        bullets
    }

    fn fire(&mut self, bullet: usize, age: usize, random: &mut Random) {
        let velocity = random.direction() * (self.top_speed * random.between(0.5, 1.0));
        let flown = velocity * (age as f32 + random.unit());
        (self.xs[bullet], self.ys[bullet]) = (self.guns[random.below(GUNS)] + flown).into();
        self.velocities[bullet] = velocity;
        self.ages[bullet] = age;
    }

    pub fn step(&mut self, random: &mut Random) {
        for bullet in 0..self.ages.len() {
            self.ages[bullet] += 1;
            if self.ages[bullet] == LIFETIME {
                self.fire(bullet, 0, random);
            } else {
                self.xs[bullet] += self.velocities[bullet].x;
                self.ys[bullet] += self.velocities[bullet].y;
            }
        }
    }
}
