//! Points that move in straight lines and bounce, which preserves their spatial distribution.

use super::random::Random;
use crate::geometry::Vec2;

/// The most that a drifting body moves in a frame.
const TOP_SPEED: f32 = 0.25;
const CLUSTERS: usize = 32;

/// The range of an axis within which a point bounces.
#[derive(Clone, Copy, Debug)]
struct BounceRange {
    low: f32,
    high: f32,
}

impl BounceRange {
    fn around(center: f32, half_width: f32) -> Self {
        Self { low: center - half_width, high: center + half_width }
    }
}

/// One coordinate of every point.
#[derive(Clone, Debug, Default)]
pub(super) struct AxisMotion {
    pub positions: Vec<f32>,
    speeds: Vec<f32>,
    /// One range for each point, or a single one for all.
    ranges: Vec<BounceRange>,
}

impl AxisMotion {
    fn scatter(&mut self, random: &mut Random) {
        for (position, range) in self.positions.iter_mut().zip(self.ranges.iter().cycle()) {
            *position = random.between(range.low, range.high);
        }
    }

    fn step(&mut self) {
        let points = self.positions.iter_mut().zip(&mut self.speeds);
        for ((position, speed), range) in points.zip(self.ranges.iter().cycle()) {
            let next = *position + *speed;
            if (range.low..=range.high).contains(&next) {
                *position = next;
            } else {
                *speed = -*speed;
            }
        }
    }
}

/// The centers of a scene's bodies.
#[derive(Clone, Debug, Default)]
pub(super) struct Drift {
    pub x: AxisMotion,
    pub y: AxisMotion,
}

impl Drift {
    /// Spread evenly over a rectangle centered on the origin.
    pub fn in_rectangle(count: usize, size: Vec2, random: &mut Random) -> Self {
        let mut drift = Self::default();
        drift.x.ranges.push(BounceRange::around(0.0, size.x / 2.0));
        drift.y.ranges.push(BounceRange::around(0.0, size.y / 2.0));
        drift.launched(count, random)
    }

    pub fn in_square(count: usize, side: f32, random: &mut Random) -> Self {
        Self::in_rectangle(count, Vec2::new(side, side), random)
    }

    /// Gaussian clusters. A point that is uniform in a range whose half-width follows the Maxwell
    /// distribution is Gaussian. Each point bounces within its own such range, so the clusters
    /// never spread out.
    pub fn in_clusters(count: usize, side: f32, sigma: f32, random: &mut Random) -> Self {
        let centers: [Vec2; CLUSTERS] = std::array::from_fn(|_| random.point_in_square(side));
        let mut drift = Self::default();
        for _ in 0..count {
            let center = centers[random.below(CLUSTERS)];
            drift.x.ranges.push(BounceRange::around(center.x, sigma * random.maxwell()));
            drift.y.ranges.push(BounceRange::around(center.y, sigma * random.maxwell()));
        }
        drift.launched(count, random)
    }

    fn launched(mut self, count: usize, random: &mut Random) -> Self {
        let velocities = (0..count).map(|_| random.direction() * (TOP_SPEED * random.unit()));
        (self.x.speeds, self.y.speeds) = velocities.map(|v| (v.x, v.y)).unzip();
        self.x.positions = vec![0.0; count];
        self.y.positions = vec![0.0; count];
        self.scatter(random);
        self
    }

    pub fn position(&self, point: usize) -> Vec2 {
        Vec2::new(self.x.positions[point], self.y.positions[point])
    }

    /// Fixes a point at this position, with zero velocity.
    pub fn pin(&mut self, point: usize, position: Vec2) {
        (self.x.positions[point], self.y.positions[point]) = position.into();
        (self.x.speeds[point], self.y.speeds[point]) = (0.0, 0.0);
    }

    /// Gives every point a new position.
    pub fn scatter(&mut self, random: &mut Random) {
        self.x.scatter(random);
        self.y.scatter(random);
    }

    pub fn step(&mut self) {
        self.x.step();
        self.y.step();
    }
}
