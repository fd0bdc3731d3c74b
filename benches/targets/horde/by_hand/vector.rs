//! A vector, and the times at which a moving circle meets things.

use std::ops::{Add, Mul, Sub};

use super::TILE;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct V(pub f32, pub f32);

impl Add for V {
    type Output = V;
    fn add(self, other: V) -> V {
        V(self.0 + other.0, self.1 + other.1)
    }
}
impl Sub for V {
    type Output = V;
    fn sub(self, other: V) -> V {
        V(self.0 - other.0, self.1 - other.1)
    }
}
impl Mul<f32> for V {
    type Output = V;
    fn mul(self, by: f32) -> V {
        V(self.0 * by, self.1 * by)
    }
}
impl V {
    pub fn dot(self, other: V) -> f32 {
        self.0 * other.0 + self.1 * other.1
    }
    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }
    pub fn unit(self) -> V {
        self * (1.0 / self.length().max(1e-12))
    }
    pub fn at_most(self, length: f32) -> V {
        self * (length / self.length().max(length))
    }
    pub fn min(self, other: V) -> V {
        V(self.0.min(other.0), self.1.min(other.1))
    }
    pub fn max(self, other: V) -> V {
        V(self.0.max(other.0), self.1.max(other.1))
    }
    pub fn shifted(self, by: f32) -> V {
        V(self.0 + by, self.1 + by)
    }
}

/// When a point that moves by `motion` first comes within `radius` of a center at `offset` from it.
pub fn time_to_circle(offset: V, motion: V, radius: f32) -> f32 {
    let (a, b, c) = (motion.dot(motion), offset.dot(motion), offset.dot(offset) - radius * radius);
    let root = b * b - a * c;
    if c < 0.0 {
        0.0
    } else if b > 0.0 && root > 0.0 {
        (b - root.sqrt()) / a
    } else {
        f32::INFINITY
    }
}

/// When a moving circle first touches the tile with this least corner.
pub fn time_to_tile(from: V, motion: V, radius: f32, corner: V) -> f32 {
    let (low, high) = (corner.shifted(-radius) - from, corner.shifted(TILE + radius) - from);
    let (a, b) = (V(low.0 / motion.0, low.1 / motion.1), V(high.0 / motion.0, high.1 / motion.1));
    let (enter, leave) = (a.min(b), a.max(b));
    let time = enter.0.max(enter.1).max(0.0);
    if time >= leave.0.min(leave.1) {
        return f32::INFINITY;
    }
    let at = from + motion * time;
    let nearest = at.max(corner).min(corner.shifted(TILE));
    let is_corner = nearest.0 != at.0 && nearest.1 != at.1;
    if is_corner { time_to_circle(nearest - from, motion, radius) } else { time }
}
