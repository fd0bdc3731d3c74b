//! A simulation that owns its arrays: a hot gas and a cold one mix in a box.
//!
//!     cargo run --release --example particles

mod profiling;

use hitgrid::{Contact, Detector, Error, Strategy, Vec2};

const PER_SIDE: usize = 100;
const SPACING: f32 = 1.6;
const BOX_SIDE: f32 = PER_SIDE as f32 * SPACING;
const FRAMES: usize = 600;

#[derive(Default)]
struct Gas {
    xs: Vec<f32>,
    ys: Vec<f32>,
    radii: Vec<f32>,
    velocities: Vec<Vec2>,
}

impl Gas {
    /// A lattice whose even columns are hot and whose odd columns stand still.
    fn new() -> Self {
        let mut gas = Self::default();
        for particle in 0..PER_SIDE * PER_SIDE {
            let (sin, cos) = (particle as f32).sin_cos();
            let speed = if particle % 2 == 0 { 0.2 } else { 0.0 };
            gas.xs.push(((particle % PER_SIDE) as f32 + 0.5) * SPACING);
            gas.ys.push(((particle / PER_SIDE) as f32 + 0.5) * SPACING);
            gas.radii.push(0.5);
            gas.velocities.push(Vec2::new(cos, sin) * speed);
        }
        gas
    }

    fn fly(&mut self) {
        let along = |position: &mut f32, speed: &mut f32| {
            if !(0.0..=BOX_SIDE).contains(&(*position + *speed)) {
                *speed = -*speed;
            }
            *position += *speed;
        };
        for ((x, y), velocity) in self.xs.iter_mut().zip(&mut self.ys).zip(&mut self.velocities) {
            along(x, &mut velocity.x);
            along(y, &mut velocity.y);
        }
    }

    /// Equal masses trade the parts of their velocities that lie along the normal.
    fn bounce(&mut self, contact: &Contact) -> bool {
        let closing = (self.velocities[contact.a] - self.velocities[contact.b]).dot(contact.normal);
        if closing > 0.0 {
            self.velocities[contact.a] -= contact.normal * closing;
            self.velocities[contact.b] += contact.normal * closing;
        }
        closing > 0.0
    }

    /// The energy of the particles that began hot, and of those that began cold.
    fn energies(&self) -> [f32; 2] {
        [0, 1]
            .map(|first| self.velocities[first..].iter().step_by(2).map(|&v| v.dot(v) / 2.0).sum())
    }
}

fn main() -> Result<(), Error> {
    let mut gas = Gas::new();
    let [hot, cold] = gas.energies();
    println!("energy at the start: hot {hot:.1}, cold {cold:.1}");

    let mut detector = Detector::new(Strategy::Auto);
    let mut bounces = 0;
    for _ in 0..FRAMES {
        gas.fly();
        // The contacts borrow the detector, not the arrays, so the gas is free to change.
        for contact in detector.circles(&gas.xs, &gas.ys, &gas.radii)? {
            bounces += usize::from(gas.bounce(contact));
        }
        profiling::mark_frame();
    }
    let [hot, cold] = gas.energies();
    println!("after {bounces} bounces in {FRAMES} frames: hot {hot:.1}, cold {cold:.1}");
    Ok(())
}
