//! Contacts among packed spheres of radii 1 to 10, against a hand-written grid of several levels.

use std::f32::consts::PI;

use hitgrid::{PointSearch, Reach};

use crate::Options;
use crate::figures::grouped;
use crate::race::Race;
use crate::random::Random;
use crate::results::Results;
use crate::results::Target::Faster;
use crate::sphere_levels::SphereLevels;

/// The share of the cube that the spheres fill.
const PACKING: f32 = 0.68;
/// Spheres that were pushed wholly apart would all be near-ties, on which a plain test in `f32` errs.
const RESTING_DEPTH: f32 = 0.01;
const SETTLING_STEPS: usize = 150;

struct Packing {
    side: f32,
    centers: [Vec<f32>; 3],
    radii: Vec<f32>,
    search: PointSearch<3>,
}

impl Packing {
    fn new(count: usize, radius: fn(f32) -> f32) -> Self {
        let random = &mut Random(1);
        let radii: Vec<f32> = (0..count).map(|_| radius(random.unit())).collect();
        let side = (radii.iter().map(|radius| 4.0 / 3.0 * PI * radius.powi(3)).sum::<f32>()
            / PACKING)
            .cbrt();
        let centers = [(); 3].map(|()| (0..count).map(|_| random.between(0.0, side)).collect());
        let mut packing = Self { side, centers, radii, search: PointSearch::new() };
        (0..SETTLING_STEPS).for_each(|_| packing.step());
        packing
    }

    fn columns(&self) -> [&[f32]; 3] {
        self.centers.each_ref().map(Vec::as_slice)
    }

    /// Pushes the spheres apart, the lighter one of each pair the more.
    fn step(&mut self) {
        let centers = self.centers.each_ref().map(Vec::as_slice);
        let mut near =
            self.search.within_reach(centers, Reach::Radii(&self.radii)).expect("they are valid");
        for contact in near.contacts().expect("they are within the limit") {
            let [a, b] = [contact.a, contact.b].map(|index| self.radii[index].powi(3));
            for (column, along) in self.centers.iter_mut().zip(contact.normal) {
                let push = 0.5 * along * (contact.depth - RESTING_DEPTH).max(0.0) / (a + b);
                column[contact.a] -= push * b;
                column[contact.b] += push * a;
            }
        }
        for (along, &radius) in
            self.centers.iter_mut().flat_map(|column| column.iter_mut().zip(&self.radii))
        {
            *along = along.min(self.side - radius).max(radius);
        }
    }
}

pub fn spheres(options: &Options, results: &mut Results) {
    let count = options.size(50_000);
    // The number of spheres falls with the cube of the radius.
    let power_law: fn(f32) -> f32 = |unit| (1.0 - 0.99 * unit).powf(-0.5);
    // Each of the two sizes has half of the volume.
    let two_sizes: fn(f32) -> f32 = |unit| if unit < 0.001 { 10.0 } else { 1.0 };
    for (case, radius) in [("a power law", power_law), ("two sizes", two_sizes)] {
        let (mut search, mut levels, mut contacts) =
            (PointSearch::new(), SphereLevels::default(), Vec::new());
        let times = Race::new(Packing::new(count, radius), Packing::step)
            .with("hitgrid", |packing| {
                let near = search.within_reach(packing.columns(), Reach::Radii(&packing.radii));
                near.expect("they are valid").contacts().expect("they are within the limit").len()
            })
            .with("grid of levels", |packing| {
                levels.contacts(packing.columns(), &packing.radii, &mut contacts);
                std::hint::black_box(&contacts).len()
            })
            .run();
        results.compare("Spheres of radii 1 to 10", case, times[0], times[1], Faster(2.0, 4.0));
        results.program(
            format!("Contacts, {} spheres, {case}", grouped(count)),
            times[0],
            times[1],
        );
    }
}
