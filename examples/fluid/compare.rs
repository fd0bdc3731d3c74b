//! Times whole steps with hitgrid's forces, and with those of a hand-written cell list.

use std::time::Instant;

use hitgrid::{Error, PointSearch};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Outcome;
use crate::fluid::{self, CUTOFF, Fluid, TIME_STEP};
use crate::point_cells::PointCells;

const ROUNDS: usize = 7;
/// A turn is timed as a whole, since a median of single steps would hide a skin's rebuilds.
const STEPS_PER_TURN: usize = 30;
const SKIN: f32 = 0.1 * CUTOFF;
/// The most that two methods' forces may differ by, as a root mean square. A usual force is about 10.
const FORCE_TOLERANCE: f64 = 2e-3;

enum Method {
    CellList(PointCells<2>),
    Hitgrid(Box<PointSearch<2>>),
}

impl Method {
    fn find_forces(
        &mut self,
        positions: [&[f32]; 2],
        forces: &mut [[f32; 2]],
    ) -> Result<(), Error> {
        match self {
            Self::CellList(cells) => cells.forces(positions, forces, fluid::pull),
            Self::Hitgrid(search) => fluid::find_forces(search, positions, forces)?,
        }
        Ok(())
    }
}

pub struct Contender {
    name: &'static str,
    method: Method,
    pool: ThreadPool,
    milliseconds: Vec<f64>,
}

impl Contender {
    fn new(name: &'static str, method: Method, threads: usize) -> Outcome<Self> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build()?;
        Ok(Self { name, method, pool, milliseconds: Vec::new() })
    }

    /// Fails unless it finds the forces that the fluid holds.
    pub fn check_forces(&mut self, fluid: &Fluid) -> Outcome<()> {
        let mut forces = vec![[0.0; 2]; fluid.xs.len()];
        self.pool.install(|| self.method.find_forces([&fluid.xs, &fluid.ys], &mut forces))?;
        let mut error = 0.0;
        for (&found, &held) in forces.as_flattened().iter().zip(fluid.forces.as_flattened()) {
            error += f64::from(found - held).powi(2);
        }
        let difference = (error / forces.len() as f64).sqrt();
        if difference < FORCE_TOLERANCE {
            return Ok(());
        }
        Err(format!("{}: the forces differ by {difference:.1e}", self.name).into())
    }

    fn take_turn(&mut self, mut fluid: Fluid) -> Result<(), Error> {
        self.pool.install(|| {
            let started = Instant::now();
            for _ in 0..STEPS_PER_TURN {
                fluid.step(TIME_STEP, |at, forces| self.method.find_forces(at, forces))?;
            }
            self.milliseconds.push(started.elapsed().as_secs_f64() * 1e3 / STEPS_PER_TURN as f64);
            Ok(())
        })
    }

    fn median(&mut self) -> f64 {
        self.milliseconds.sort_by(f64::total_cmp);
        self.milliseconds[ROUNDS / 2]
    }
}

/// The cell list comes first.
pub fn contenders(fluid: &Fluid) -> Outcome<Vec<Contender>> {
    let cells = Method::CellList(PointCells::new(fluid.side, CUTOFF));
    let mut contenders = vec![Contender::new("cell list", cells, 1)?];
    let mut thread_counts = vec![1, rayon::current_num_threads()];
    thread_counts.dedup();
    for threads in thread_counts {
        for (name, skin) in [("hitgrid", 0.0), ("hitgrid with a skin", SKIN)] {
            let mut search = fluid.new_search()?;
            search.set_skin(skin)?;
            contenders.push(Contender::new(name, Method::Hitgrid(search.into()), threads)?);
        }
    }
    Ok(contenders)
}

/// Every turn starts from the same fluid, in the spatial order.
pub fn print_speeds(mut fluid: Fluid) -> Outcome<()> {
    fluid.sort(&mut fluid.new_search()?)?;
    let mut contenders = contenders(&fluid)?;
    for contender in &mut contenders {
        contender.check_forces(&fluid)?;
    }
    for _ in 0..ROUNDS {
        for contender in &mut contenders {
            contender.take_turn(fluid.clone())?;
        }
    }
    println!("\nthe forces agree; median of {ROUNDS} turns of {STEPS_PER_TURN} whole steps:");
    println!("{:20} threads  ms a step  speedup", "");
    let baseline = contenders[0].median();
    for contender in &mut contenders {
        let (name, threads) = (contender.name, contender.pool.current_num_threads());
        let time = contender.median();
        println!("{name:20} {threads:7} {time:10.3} {:7.2}x", baseline / time);
    }
    Ok(())
}
