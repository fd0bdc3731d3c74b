//! Weakly compressible smoothed-particle hydrodynamics (SPH), with Wendland's kernel, Tait's
//! equation of state and Monaghan's artificial viscosity. Units are meters and seconds, y is up,
//! and densities are relative to that of water at rest.

use std::f32::consts::PI;

use hitgrid::{Error, PointSearch, Vec2, Wall, Walls};

pub const GRAVITY: f32 = 9.81;
/// The width and height of the closed tank, and of the column of water in its left corner.
pub const TANK: Vec2 = Vec2::new(5.0, 3.0);
pub const COLUMN: Vec2 = Vec2::new(1.0, 2.0);
/// Ten times the speed of a fall from the column's top, so the density varies by about 1%.
const SOUND_SPEED: f32 = 63.0;
const VISCOSITY: f32 = 0.05;
/// The smoothing length, in spacings of the particles. The kernel reaches twice as far.
const SMOOTHING: f32 = 1.5;

/// What the sum of forces needs to know about each of two particles.
#[derive(Clone, Copy)]
struct State {
    velocity: Vec2,
    /// The pressure divided by the squared density.
    pressure_term: f32,
}

/// The particles, followed by their mirror images in the walls that they are near. Without these
/// ghosts, a particle by a wall would lack half of its neighbors, and so of its density.
struct Mirrored {
    positions: [Vec<f32>; 2],
    /// The particle behind each position, and the sign of its velocity. A ghost moves against its
    /// particle, so the water does not slip along a wall.
    sources: Vec<(usize, f32)>,
}

impl Mirrored {
    fn new(xs: &[f32], ys: &[f32], reach: f32) -> Self {
        let mut positions = [xs.to_vec(), ys.to_vec()];
        let mut sources: Vec<_> = (0..xs.len()).map(|particle| (particle, 1.0)).collect();
        // The later walls mirror the ghosts of the earlier ones too, which fills the corners.
        for (axis, wall) in [(0, 0.0), (0, TANK.x), (1, 0.0), (1, TANK.y)] {
            for at in 0..sources.len() {
                let (along, across) = (positions[axis][at], positions[1 - axis][at]);
                if (along - wall).abs() < reach {
                    positions[axis].push(2.0 * wall - along);
                    positions[1 - axis].push(across);
                    let (particle, sign) = sources[at];
                    sources.push((particle, -sign));
                }
            }
        }
        Self { positions, sources }
    }

    fn states(&self, states: &[State]) -> Vec<State> {
        let mirror = |&(particle, sign): &(usize, f32)| {
            let state = states[particle];
            State { velocity: state.velocity * sign, ..state }
        };
        self.sources.iter().map(mirror).collect()
    }
}

pub struct Water {
    pub spacing: f32,
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    pub densities: Vec<[f32; 1]>,
    states: Vec<State>,
    accelerations: Vec<[f32; 2]>,
    search: PointSearch<2>,
    pub walls: Walls,
}

impl Water {
    /// The column at rest, with this many particles across it.
    pub fn new(across: usize) -> Result<Self, Error> {
        let spacing = COLUMN.x / across as f32;
        let count = across * (COLUMN.y / spacing).round() as usize;
        let place = |line: usize| (line as f32 + 0.5) * spacing;
        let tank = Wall::outline([[0.0, 0.0], [TANK.x, 0.0], [TANK.x, TANK.y], [0.0, TANK.y]]);
        Ok(Self {
            spacing,
            xs: (0..count).map(|particle| place(particle % across)).collect(),
            ys: (0..count).map(|particle| place(particle / across)).collect(),
            densities: vec![[1.0]; count],
            states: vec![State { velocity: Vec2::ZERO, pressure_term: 0.0 }; count],
            accelerations: vec![[0.0; 2]; count],
            search: PointSearch::new(),
            walls: Walls::new([tank])?,
        })
    }

    /// Sound must cross only a part of the smoothing length in one step.
    pub fn time_step(&self) -> f32 {
        0.25 * SMOOTHING * self.spacing / SOUND_SPEED
    }

    pub fn step(&mut self) -> Result<(), Error> {
        let (smoothing, time_step) = (SMOOTHING * self.spacing, self.time_step());
        let per_reach = 0.5 / smoothing;
        // A particle's mass times the kernel's peak, which is its share of its own density.
        let own_density = 7.0 / (4.0 * PI * SMOOTHING * SMOOTHING);
        let mirrored = Mirrored::new(&self.xs, &self.ys, 2.0 * smoothing);
        let [all_xs, all_ys] = &mirrored.positions;
        // Each particle is in both sets, so it finds itself too, as the density sum needs.
        let mut near =
            self.search.between([&self.xs, &self.ys], [all_xs, all_ys], 2.0 * smoothing)?;

        near.sum(&mut self.densities, |_, square| {
            // Powers are written out, since `powi` would make the sum take twice as long.
            let gap = 1.0 - square.sqrt() * per_reach;
            [own_density * (gap * gap) * (gap * gap) * (5.0 - 4.0 * gap)]
        })?;
        for ([density], state) in self.densities.iter().zip(&mut self.states) {
            // At the surface the sum lacks neighbors. That must not turn into suction.
            let pressure = (SOUND_SPEED.powi(2) / 7.0 * (density.powi(7) - 1.0)).max(0.0);
            state.pressure_term = pressure / density.powi(2);
        }

        let steepness = 20.0 * own_density * per_reach * per_reach;
        near.sum_with(
            &mut self.accelerations,
            &self.states,
            &mirrored.states(&self.states),
            #[inline(always)]
            |[dx, dy], square, own, other| {
                let closing = (own.velocity - other.velocity).dot(Vec2::new(dx, dy)).max(0.0);
                let viscosity = VISCOSITY * SOUND_SPEED * smoothing * closing
                    / (square + 0.01 * smoothing * smoothing);
                let gap = 1.0 - square.sqrt() * per_reach;
                // The mass times the kernel's slope, divided by the distance.
                let slope = -steepness * gap * gap * gap;
                let pull = slope * (own.pressure_term + other.pressure_term + viscosity);
                [pull * dx, pull * dy]
            },
        )?;

        self.push_off_walls(time_step)?;
        for (at, state) in self.states.iter_mut().enumerate() {
            state.velocity += (Vec2::from(self.accelerations[at]) - Vec2::Y * GRAVITY) * time_step;
            self.xs[at] += state.velocity.x * time_step;
            self.ys[at] += state.velocity.y * time_step;
        }
        Ok(())
    }

    /// Spray has no pressure, so its ghosts cannot stop it. A spring as stiff as the water does.
    fn push_off_walls(&mut self, time_step: f32) -> Result<(), Error> {
        let stiffness = (SOUND_SPEED / self.spacing).powi(2);
        let radii = vec![self.spacing / 2.0; self.xs.len()];
        for contact in self.walls.contacts(&self.xs, &self.ys, &radii)? {
            let push = contact.normal * (stiffness * contact.depth);
            self.states[contact.body].velocity += push * time_step;
        }
        Ok(())
    }
}
