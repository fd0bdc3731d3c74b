//! A Lennard-Jones fluid in a periodic square, moved by velocity Verlet. The unit of length is an
//! atom's diameter, that of energy is the depth of the potential, and every mass is 1.

use hitgrid::{Error, PointSearch};

/// With this density, an atom has about 20 others within the cutoff.
const DENSITY: f32 = 0.75;
pub const CUTOFF: f32 = 3.0;
pub const TIME_STEP: f32 = 0.004;
const START_SPEED: f32 = 1.2;

/// The Lennard-Jones energy at a squared distance, and the force divided by the distance.
#[inline(always)]
const fn lennard_jones(square: f32) -> (f32, f32) {
    let inverse = 1.0 / square;
    let sixth = inverse * inverse * inverse;
    (4.0 * sixth * (sixth - 1.0), 24.0 * sixth * (1.0 - 2.0 * sixth) * inverse)
}

/// A force that jumped at the cutoff would make the energy drift, so `pull` and `pair_energy` are
/// both shifted to reach zero there. Shifting in the squared distance needs no square root.
const AT_CUTOFF: (f32, f32) = lennard_jones(CUTOFF * CUTOFF);

/// The force on an atom is this times the offset to its neighbor.
#[inline(always)]
pub fn pull(square: f32) -> f32 {
    lennard_jones(square).1 - AT_CUTOFF.1
}

#[inline(always)]
fn pair_energy(square: f32) -> f32 {
    lennard_jones(square).0 - AT_CUTOFF.0 - AT_CUTOFF.1 / 2.0 * (square - CUTOFF * CUTOFF)
}

pub fn find_forces(
    search: &mut PointSearch<2>,
    positions: [&[f32]; 2],
    forces: &mut [[f32; 2]],
) -> Result<(), Error> {
    search.within(positions, CUTOFF)?.sum(forces, |[dx, dy], square| {
        let pull = pull(square);
        [pull * dx, pull * dy]
    })
}

#[derive(Clone)]
pub struct Fluid {
    pub side: f32,
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    velocities: Vec<[f32; 2]>,
    pub forces: Vec<[f32; 2]>,
}

impl Fluid {
    /// A square lattice, which soon melts.
    pub fn new(count: usize) -> Result<Self, Error> {
        let side = (count as f32 / DENSITY).sqrt();
        let across = (count as f32).sqrt().ceil() as usize;
        let place = |line: usize| (line as f32 + 0.5) * side / across as f32;
        // Squares scatter the directions without a random number generator.
        let direction = |atom: usize| <[f64; 2]>::from((atom as f64).powi(2).sin_cos());
        let velocity = |atom| direction(atom).map(|along| along as f32 * START_SPEED);
        let mut fluid = Self {
            side,
            xs: (0..count).map(|atom| place(atom % across)).collect(),
            ys: (0..count).map(|atom| place(atom / across)).collect(),
            velocities: (0..count).map(velocity).collect(),
            forces: vec![[0.0; 2]; count],
        };
        find_forces(&mut fluid.new_search()?, [&fluid.xs, &fluid.ys], &mut fluid.forces)?;
        Ok(fluid)
    }

    pub fn new_search(&self) -> Result<PointSearch<2>, Error> {
        let mut search = PointSearch::new();
        search.set_periods([Some(0.0..self.side), Some(0.0..self.side)])?;
        Ok(search)
    }

    /// Half a kick, a drift, new forces and half a kick.
    pub fn step(
        &mut self,
        time_step: f32,
        find_forces: impl FnOnce([&[f32]; 2], &mut [[f32; 2]]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.kick(time_step / 2.0);
        // The search takes positions outside the square too, but the cell list does not.
        let side = self.side;
        let wrap =
            |at: f32| at + if at < 0.0 { side } else { 0.0 } - if at < side { 0.0 } else { side };
        for ((x, y), [vx, vy]) in self.xs.iter_mut().zip(&mut self.ys).zip(&self.velocities) {
            (*x, *y) = (wrap(*x + vx * time_step), wrap(*y + vy * time_step));
        }
        find_forces([&self.xs, &self.ys], &mut self.forces)?;
        self.kick(time_step / 2.0);
        Ok(())
    }

    fn kick(&mut self, time: f32) {
        let velocities = self.velocities.as_flattened_mut();
        for (velocity, force) in velocities.iter_mut().zip(self.forces.as_flattened()) {
            *velocity += force * time;
        }
    }

    /// Puts atoms that are near in space near in memory.
    pub fn sort(&mut self, search: &mut PointSearch<2>) -> Result<(), Error> {
        let mut near = search.within([&self.xs, &self.ys], CUTOFF)?;
        let order = near.spatial_order();
        for column in [&mut self.xs, &mut self.ys] {
            *column = order.iter().map(|&old| column[old]).collect();
        }
        for column in [&mut self.velocities, &mut self.forces] {
            *column = order.iter().map(|&old| column[old]).collect();
        }
        Ok(())
    }

    pub fn measure(&self, search: &mut PointSearch<2>) -> Result<Averages, Error> {
        let mut totals = vec![[0.0; 2]; self.xs.len()];
        // Both atoms of a pair see it, so each takes half of its energy.
        let mut near = search.within([&self.xs, &self.ys], CUTOFF)?;
        near.sum(&mut totals, |_, square| [pair_energy(square) / 2.0, 1.0])?;
        let kinetic = mean(self.velocities.iter().map(|[vx, vy]| (vx * vx + vy * vy) / 2.0));
        let [potential, neighbors] = [0, 1].map(|term| mean(totals.iter().map(|all| all[term])));
        Ok(Averages { energy: kinetic + potential, temperature: kinetic, neighbors })
    }
}

/// Means over the atoms.
pub struct Averages {
    pub energy: f64,
    /// In two dimensions, this equals the kinetic energy.
    pub temperature: f64,
    pub neighbors: f64,
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> f64 {
    let count = values.len() as f64;
    values.map(f64::from).sum::<f64>() / count
}
