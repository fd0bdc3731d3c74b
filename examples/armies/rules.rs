//! Two armies of mixed units on a field that a wall with one gate divides.

use hitgrid::{Aabb, Body, BodyHandle, Shape, Vec2, World};

use crate::arcade::Result;
use crate::random::Random;

pub const SIZE: Vec2 = Vec2::new(1000.0, 520.0);
pub const UNITS_IN_ARMY: usize = 169;
const GATE: Vec2 = Vec2::new(SIZE.x / 2.0, SIZE.y / 2.0);
const GATE_WIDTH: f32 = 64.0;
const WALL_THICKNESS: f32 = 32.0;
/// The distance between the places of a formation, at which a foot soldier can slip between two riders.
const SPACING: f32 = 28.0;
/// In lengths a step.
pub const SPEED: f32 = 1.5;

#[derive(Clone, Copy, PartialEq)]
pub enum Army {
    Blue,
    Red,
}

pub struct Unit {
    pub body: BodyHandle,
    pub army: Army,
    pub goal: Vec2,
    /// Where it stands in its formation.
    post: Vec2,
}

pub struct Field {
    pub world: World,
    pub units: Vec<Unit>,
    /// How far each unit got along its last stride.
    pub progress: Vec<f32>,
}

pub fn stride_toward(from: Vec2, goal: Vec2) -> Vec2 {
    (goal - from) * (SPEED / from.distance(goal).max(SPEED))
}

/// The two halves of a wall along y, with a gap in it.
pub fn wall_with_gate(gate: Vec2, width: f32) -> [Body; 2] {
    const LENGTH: f32 = 9000.0;
    let half = Body::new(Shape::rectangle([WALL_THICKNESS, LENGTH])).fixed();
    [-0.5, 0.5].map(|way| half.clone().at(gate + Vec2::Y * (way * (LENGTH + width))))
}

/// A crowd finds no paths, so a unit whose goal is beyond the wall heads for the gate first.
pub fn stride_by(gate: Vec2, from: Vec2, goal: Vec2) -> Vec2 {
    let onward = (goal.x - gate.x).signum();
    match (from.x - gate.x) * onward {
        past if past > WALL_THICKNESS => stride_toward(from, goal),
        past if past > -WALL_THICKNESS / 2.0 => Vec2::X * (SPEED * onward),
        _ => stride_toward(from, gate),
    }
}

/// Foot soldiers make way for riders, and both for wagons.
fn recruit(random: &mut Random) -> Body {
    match random.below(20) {
        0 => Body::new(Shape::rectangle([14.0, 14.0])).priority(2),
        1..4 => Body::new(Shape::circle(7.0 + random.share() * 3.0)).priority(1),
        _ => Body::new(Shape::circle(4.0 + random.share() * 1.5)),
    }
}

impl Field {
    pub fn new() -> Result<Self> {
        let (mut world, mut units, mut random) = (World::new(), Vec::new(), Random(3));
        world.insert_many(&wall_with_gate(GATE, GATE_WIDTH))?;
        let side = UNITS_IN_ARMY.isqrt();
        for (army, x) in [(Army::Blue, 0.22), (Army::Red, 0.78)] {
            for at in 0..UNITS_IN_ARMY {
                let place = |line: usize| (line as f32 - (side - 1) as f32 / 2.0) * SPACING;
                let post = Vec2::new(place(at % side), place(at / side));
                let goal = Vec2::new(SIZE.x * x, GATE.y) + post;
                units.push(Unit {
                    body: world.insert(recruit(&mut random).at(goal))?,
                    army,
                    goal,
                    post,
                });
            }
        }
        Ok(Self { world, units, progress: Vec::new() })
    }

    /// Sends an army to form up around a point, on that side of the wall.
    pub fn send(&mut self, army: Army, to: Vec2) {
        let reach = UNITS_IN_ARMY.isqrt() as f32 * SPACING / 2.0;
        let across = (to.x - GATE.x).abs().clamp(reach + 1.5 * WALL_THICKNESS, GATE.x - reach);
        let center =
            Vec2::new(GATE.x + across.copysign(to.x - GATE.x), to.y.clamp(reach, SIZE.y - reach));
        for unit in self.units.iter_mut().filter(|unit| unit.army == army) {
            unit.goal = center + unit.post;
        }
    }

    pub fn step(&mut self) -> Result {
        let bodies = Vec::from_iter(self.units.iter().map(|unit| unit.body));
        let strides =
            self.units.iter().zip(self.places()).map(|(unit, at)| stride_by(GATE, at, unit.goal));
        let (dxs, dys): (Vec<f32>, Vec<f32>) = strides.map(<(f32, f32)>::from).unzip();
        Ok(self.world.move_crowd_with_progress(&bodies, &dxs, &dys, &mut self.progress)?)
    }

    /// In the order of the units.
    pub fn places(&self) -> impl Iterator<Item = Vec2> {
        let (xs, ys) = self.world.positions();
        xs.iter().zip(ys).map(|(&x, &y)| Vec2::new(x, y))
    }

    /// How many units of an army are within a place of their own.
    pub fn arrived(&self, army: Army) -> usize {
        let has_arrived =
            |(unit, at): &(&Unit, Vec2)| unit.army == army && at.distance(unit.goal) < SPACING;
        self.units.iter().zip(self.places()).filter(has_arrived).count()
    }

    pub fn bounds() -> Aabb {
        Aabb::new(Vec2::ZERO, SIZE)
    }
}
