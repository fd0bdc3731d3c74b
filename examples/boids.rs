//! Flocking in a world that wraps around, with one sum over each boid's neighbors and no list.
//!
//!     cargo run --release --example boids
//!
//! It checks that the flock aligns.

mod profiling;

use hitgrid::{PointSearch, Vec2};

const BOIDS: usize = 5_000;
const SIDE: f32 = 120.0;
const SIGHT: f32 = 4.0;
const PERSONAL_SPACE: f32 = 1.2;
const SPEED: f32 = 0.4;
const FRAMES: usize = 600;
const LEAST_ALIGNMENT: f32 = 0.9;

/// What one neighbor asks of a boid: to fly its way, to come nearer, and not to come too near.
#[inline(always)]
fn pull(offset: Vec2, distance: f32, heading: Vec2) -> Vec2 {
    let crowding = (PERSONAL_SPACE - distance).max(0.0);
    // Two boids in one place are neighbors too, so the divisor must not be zero.
    heading + offset * ((0.1 - 8.0 * crowding) / distance.max(1e-6))
}

/// 0 when the headings cancel out, and 1 when all are the same.
fn alignment(headings: &[Vec2]) -> f32 {
    headings.iter().fold(Vec2::ZERO, |sum, &heading| sum + heading).length() / BOIDS as f32
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Multiples of irrational numbers scatter the boids without a random number generator.
    let scatter = |step: f32| (0..BOIDS).map(move |boid| (boid as f32 * step).fract());
    let mut xs: Vec<f32> = scatter(0.754_877_7).map(|x| x * SIDE).collect();
    let mut ys: Vec<f32> = scatter(0.569_840_3).map(|y| y * SIDE).collect();
    let mut headings: Vec<Vec2> = (0..BOIDS).map(|boid| (boid as f32).sin_cos().into()).collect();
    let mut totals = vec![[0.0; 3]; BOIDS];

    let mut search = PointSearch::<2>::new();
    search.set_periods([Some(0.0..SIDE), Some(0.0..SIDE)])?;
    for frame in 0..=FRAMES {
        let mut near = search.within([&xs, &ys], SIGHT)?;
        near.sum_with(&mut totals, &headings, &headings, |offset, square, _, heading| {
            let pull = pull(offset.into(), square.sqrt(), heading);
            // The last term counts the neighbors.
            [pull.x, pull.y, 1.0]
        })?;
        if frame % 100 == 0 {
            let each = totals.iter().map(|[.., count]| count).sum::<f32>() / BOIDS as f32;
            let alignment = alignment(&headings);
            println!("frame {frame:3}: alignment {alignment:.2}, {each:.0} neighbors each");
        }
        for (boid, (heading, &[x, y, count])) in headings.iter_mut().zip(&totals).enumerate() {
            let turned = *heading + Vec2::new(x, y) * (0.3 / count.max(1.0));
            *heading = turned.normalized().unwrap_or(*heading);
            // A boid may leave the square: the search finds it at its place inside.
            xs[boid] += heading.x * SPEED;
            ys[boid] += heading.y * SPEED;
        }
        profiling::mark_frame();
    }
    if alignment(&headings) >= LEAST_ALIGNMENT {
        Ok(())
    } else {
        Err("the flock did not align".into())
    }
}
