//! The standard Lennard-Jones melt, as in `benches/melt`: forces with a skin, as means that count the rebuilds.

use std::hint::black_box;

use hitgrid::{NearPoints, PointSearch};

use crate::Options;
use crate::race::{Lap, Race, Time, timed};
use crate::random::Random;
use crate::results::Results;
use crate::results::Target::{Faster, Within};

const DENSITY: f32 = 0.8442;
const TEMPERATURE: f32 = 1.44;
const CUTOFF: f32 = 2.5;
const SKIN: f32 = 0.3;
const TIME_STEP: f32 = 0.005;
const MELTING_STEPS: usize = 200;
const TIMED_STEPS: usize = 96;

type Forces = [[f32; 3]];

struct Melt {
    side: f32,
    steps: usize,
    positions: [Vec<f32>; 3],
    velocities: Vec<[f32; 3]>,
    forces: Vec<[f32; 3]>,
    search: PointSearch<3>,
}

#[inline(always)]
fn attraction(square: f32) -> f32 {
    let inverse = 1.0 / square;
    let sixth = inverse * inverse * inverse;
    24.0 * sixth * (1.0 - 2.0 * sixth) * inverse
}

#[inline(always)]
fn scaled([x, y, z]: [f32; 3], scale: f32) -> [f32; 3] {
    [x * scale, y * scale, z * scale]
}

fn lennard_jones(near: &mut NearPoints<3>, forces: &mut Forces) {
    near.sum(forces, |offset, square| scaled(offset, attraction(square)))
        .expect("the lengths agree");
}

fn search(skin: f32) -> PointSearch<3> {
    let mut search = PointSearch::new();
    search.set_skin(skin).expect("the skin is valid");
    search
}

fn sort<'a>(
    search: &'a mut PointSearch<3>,
    positions: &[Vec<f32>; 3],
    side: f32,
) -> NearPoints<'a, 3> {
    search.set_periods([(); 3].map(|()| Some(0.0..side))).expect("the side is valid");
    search.within(positions.each_ref().map(Vec::as_slice), CUTOFF).expect("the atoms are valid")
}

impl Melt {
    /// A face-centered cubic crystal, with random velocities.
    fn new(atoms: usize) -> Self {
        const BASIS: [[f32; 3]; 4] = [[0.0; 3], [0.5, 0.5, 0.0], [0.5, 0.0, 0.5], [0.0, 0.5, 0.5]];
        let (across, edge) =
            (((atoms as f32 / 4.0).cbrt().round() as usize).max(4), (4.0 / DENSITY).cbrt());
        let (atoms, random) = (4 * across.pow(3), &mut Random(1));
        let positions = [0, 1, 2].map(|axis| {
            let cell = |atom: usize| atom / 4 / across.pow(axis as u32) % across;
            (0..atoms).map(|atom| (cell(atom) as f32 + BASIS[atom % 4][axis]) * edge).collect()
        });
        let speed = (3.0 * TEMPERATURE).sqrt();
        let velocities =
            (0..atoms).map(|_| [(); 3].map(|()| random.between(-speed, speed))).collect();
        let (side, forces) = (across as f32 * edge, vec![[0.0; 3]; atoms]);
        Self { side, steps: 0, positions, velocities, forces, search: search(SKIN) }
    }

    fn molten(atoms: usize) -> Self {
        let mut melt = Self::new(atoms);
        (0..MELTING_STEPS).for_each(|_| melt.step());
        melt
    }

    /// A step of the leapfrog method.
    fn step(&mut self) {
        lennard_jones(&mut sort(&mut self.search, &self.positions, self.side), &mut self.forces);
        for (axis, column) in self.positions.iter_mut().enumerate() {
            for ((along, velocity), force) in
                column.iter_mut().zip(&mut self.velocities).zip(&self.forces)
            {
                velocity[axis] += force[axis] * TIME_STEP;
                *along += velocity[axis] * TIME_STEP;
            }
        }
        self.steps += 1;
    }
}

/// A contender that keeps a search of its own. With `breathes`, its box changes a little in every step.
fn forces(
    skin: f32,
    breathes: bool,
    sum: impl Fn(&mut NearPoints<3>, &mut Forces) + Send,
) -> impl FnMut(&Melt) -> Lap + Send {
    let (mut search, mut forces) = (search(skin), Vec::new());
    move |melt| {
        let scale = if breathes { 1.0 + 1e-3 * (melt.steps as f32 / 10.0).sin() } else { 1.0 };
        let positions = melt
            .positions
            .each_ref()
            .map(|column| column.iter().map(|along| along * scale).collect());
        forces.resize(melt.forces.len(), [0.0; 3]);
        timed(|| {
            sum(&mut sort(&mut search, &positions, melt.side * scale), &mut forces);
            black_box(&forces).len()
        })
    }
}

/// The recipe of docs/simulation.md, for three species and molecules of four atoms.
fn mixture(atoms: usize) -> impl Fn(&mut NearPoints<3>, &mut Forces) + Send {
    const DEPTHS: [f32; 16] =
        [1.0, 1.5, 0.8, 0.0, 1.5, 0.5, 0.9, 0.0, 0.8, 0.9, 1.2, 0.0, 0.0, 0.0, 0.0, 0.0];
    const REACHES: [f32; 16] =
        [6.25, 4.0, 5.0, 0.0, 4.0, 4.8, 6.0, 0.0, 5.0, 6.0, 3.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let labels: Vec<u32> = (0..atoms as u32).map(|atom| atom / 4 * 4 + atom % 3).collect();
    move |near, forces| {
        near.sum_with(
            forces,
            &labels,
            &labels,
            #[inline(always)]
            |offset, square: f32, own: u32, other: u32| {
                let pair = (own % 4 * 4 + other % 4) as usize;
                let strength = DEPTHS[pair] * attraction(square);
                scaled(
                    offset,
                    if (square < REACHES[pair]) & (own / 4 != other / 4) { strength } else { 0.0 },
                )
            },
        )
        .expect("the lengths agree");
    }
}

pub fn melt(options: &Options, results: &mut Results) {
    const NAME: &str = "The melt's forces";
    let melt = Melt::molten(options.size(32_000));
    let (atoms, mut whole) = (melt.forces.len(), Melt::molten(options.size(32_000)));
    let table: Vec<f32> = (0..1024).map(|at| attraction(0.5 + at as f32 / 160.0)).collect();
    let exp = |near: &mut NearPoints<3>, forces: &mut Forces| {
        near.sum(forces, |offset, square| scaled(offset, (-2.0 * square.sqrt()).exp()))
            .expect("the lengths agree");
    };
    let look_up = |near: &mut NearPoints<3>, forces: &mut Forces| {
        near.sum(forces, |offset, square| {
            scaled(offset, table[((square * 160.0) as usize).min(1023)])
        })
        .expect("the lengths agree");
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("threads start");
    let mut on_two = forces(SKIN, false, lennard_jones);
    let times = Race::new(melt, Melt::step)
        .with_own_clock("skin", forces(SKIN, false, lennard_jones))
        .with_own_clock("no skin", forces(0.0, false, lennard_jones))
        .with_own_clock("changing box", forces(SKIN, true, lennard_jones))
        .with_own_clock("two threads", |melt| pool.install(|| on_two(melt)))
        .with_own_clock("`exp`", forces(SKIN, false, exp))
        .with_own_clock("table", forces(SKIN, false, look_up))
        .with_own_clock("mixture", forces(SKIN, false, mixture(atoms)))
        .with("whole step", |_| {
            whole.step();
            atoms
        })
        .means(TIMED_STEPS);
    let [skin, no_skin, changing, two, ref others @ ..]: [Time; 8] =
        times.try_into().expect("there are eight");
    results.compare(NAME, "with a skin", skin, no_skin, Faster(1.5, 2.3));
    results.compare(NAME, "in a box that changes", changing, skin, Within(1.1, 1.1));
    results.compare(NAME, "on two threads", two, skin, Faster(1.6, 1.9));
    for &other in others {
        results.compare(NAME, "with more work", other, skin, Within(3.0, 1.5));
    }
}
