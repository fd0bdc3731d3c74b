//! The physics: discs with a linear spring and dashpot along the normal, and Cundall and Strack's
//! friction spring along the tangent. The mean grain's diameter and mass are 1, and y runs down.

use std::ops::Range;

use hitgrid::{Detector, Error, Vec2};

pub const GRAVITY: f32 = 1.0;
/// About a tenth of the time that a collision lasts.
pub const TIME_STEP: f32 = 0.002;
pub const RADII: Range<f32> = 0.4..0.6;
const STIFFNESS: f32 = 10_000.0;
const DAMPING: f32 = 40.0;
const SHEAR_STIFFNESS: f32 = STIFFNESS / 2.0;
const FRICTION: f32 = 0.5;
/// The share of its spin that a grain loses in a unit of time. Perfect discs would roll for ever.
const ROLLING_RESISTANCE: f32 = 1.0;

/// What a contact reads and writes of a grain, kept together to share a cache line.
#[derive(Clone, Copy, Default)]
pub struct Motion {
    pub velocity: Vec2,
    /// The spin times the radius.
    rim_speed: f32,
    force: Vec2,
    /// The torque over the radius.
    rim_force: f32,
}

#[derive(Clone, Default)]
pub struct Grains {
    /// A grain keeps its id when it changes its place in these arrays.
    pub ids: Vec<u32>,
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    pub radii: Vec<f32>,
    pub motions: Vec<Motion>,
}

impl Grains {
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn push(&mut self, center: Vec2, radius: f32) {
        self.ids.push(self.len() as u32);
        self.xs.push(center.x);
        self.ys.push(center.y);
        self.radii.push(radius);
        self.motions.push(Motion::default());
    }

    /// Adds the forces of a contact whose normal points from `a` to `b`.
    #[inline]
    pub fn collide(&mut self, [a, b]: [usize; 2], normal: Vec2, depth: f32, stretch: &mut f32) {
        let (first, second) = (&self.motions[a], &self.motions[b]);
        let (velocity, rim_speed) =
            (second.velocity - first.velocity, first.rim_speed + second.rim_speed);
        let (force, shear) = contact_force(velocity, rim_speed, normal, depth, stretch);
        self.motions[a].force -= force;
        self.motions[a].rim_force -= shear;
        self.motions[b].force += force;
        self.motions[b].rim_force -= shear;
    }

    /// Adds the force of a wall at rest, whose normal points at the grain.
    #[inline]
    pub fn collide_with_wall(&mut self, grain: usize, normal: Vec2, depth: f32, stretch: &mut f32) {
        let grain = &mut self.motions[grain];
        let (force, shear) = contact_force(grain.velocity, grain.rim_speed, normal, depth, stretch);
        grain.force += force;
        grain.rim_force -= shear;
    }

    /// Spends the forces, by the semi-implicit Euler method.
    pub fn advance(&mut self) {
        let centers = self.xs.iter_mut().zip(&mut self.ys);
        for (((x, y), radius), grain) in centers.zip(&self.radii).zip(&mut self.motions) {
            let time_over_mass = TIME_STEP / (4.0 * radius * radius);
            grain.velocity += grain.force * time_over_mass + Vec2::Y * (GRAVITY * TIME_STEP);
            grain.rim_speed *= 1.0 - ROLLING_RESISTANCE * TIME_STEP;
            // A disc's moment of inertia is half of its mass times its radius squared.
            grain.rim_speed += 2.0 * grain.rim_force * time_over_mass;
            (grain.force, grain.rim_force) = (Vec2::ZERO, 0.0);
            *x += grain.velocity.x * TIME_STEP;
            *y += grain.velocity.y * TIME_STEP;
        }
    }

    /// The grains' positions in the arrays, in an order that keeps near ones together.
    pub fn spatial_order(&self) -> Result<Vec<usize>, Error> {
        let mut detector = Detector::default();
        detector.circles(&self.xs, &self.ys, &self.radii)?;
        Ok(detector.spatial_order().iter().map(|grain| grain.get()).collect())
    }

    /// Keeps the grains at these positions, in this order.
    pub fn keep(&mut self, order: &[usize]) {
        fn pick<T: Copy>(column: &[T], order: &[usize]) -> Vec<T> {
            order.iter().map(|&at| column[at]).collect()
        }
        *self = Self {
            ids: pick(&self.ids, order),
            xs: pick(&self.xs, order),
            ys: pick(&self.ys, order),
            radii: pick(&self.radii, order),
            motions: pick(&self.motions, order),
        };
    }
}

/// The force on the body that the normal points at, and its part along the tangent.
///
/// `stretch` is measured along the normal's perpendicular. If the two bodies trade places, that
/// and their relative velocity both turn around, so the stretch keeps its sign.
#[inline]
fn contact_force(
    velocity: Vec2,
    rim_speed: f32,
    normal: Vec2,
    depth: f32,
    stretch: &mut f32,
) -> (Vec2, f32) {
    let tangent = normal.perpendicular();
    let pressure = at_least(STIFFNESS * depth - DAMPING * velocity.dot(normal), 0.0);
    // Past Coulomb's limit the contact slides, and the spring stretches no further.
    let limit = pressure * (FRICTION / SHEAR_STIFFNESS);
    let slip = velocity.dot(tangent) - rim_speed;
    *stretch = at_most(at_least(*stretch + slip * TIME_STEP, -limit), limit);
    let shear = -SHEAR_STIFFNESS * *stretch;
    (normal * pressure + tangent * shear, shear)
}

/// One instruction, where `f32::max` spends three more on NaN.
fn at_least(value: f32, least: f32) -> f32 {
    if value > least { value } else { least }
}

fn at_most(value: f32, most: f32) -> f32 {
    if value < most { value } else { most }
}
