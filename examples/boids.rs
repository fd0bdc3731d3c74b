//! Flocking in a world that wraps around, with forces summed in parallel over neighbor lists.
//!
//!     cargo run --release --example boids

mod profiling;

use hitgrid::{Detector, Error, Neighbor, Strategy, Vec2, Wrap};
use rayon::prelude::*;

const BOIDS: usize = 5_000;
const SIDE: f32 = 120.0;
const SIGHT: f32 = 4.0;
const PERSONAL_SPACE: f32 = 1.2;
const SPEED: f32 = 0.4;
const FRAMES: usize = 600;

/// A boid's next heading: with its neighbors, toward them, and away from those too close.
fn steer(heading: Vec2, neighbors: &[Neighbor], headings: &[Vec2]) -> Vec2 {
    let mut pull = Vec2::ZERO;
    for neighbor in neighbors {
        let crowding = (PERSONAL_SPACE - neighbor.distance).max(0.0);
        pull += headings[neighbor.index] + neighbor.direction * (0.1 - 8.0 * crowding);
    }
    (heading + pull * (0.3 / neighbors.len().max(1) as f32)).normalized().unwrap_or(heading)
}

/// 0 when the headings cancel out, and 1 when all are the same.
fn alignment(headings: &[Vec2]) -> f32 {
    headings.iter().fold(Vec2::ZERO, |sum, &heading| sum + heading).length() / BOIDS as f32
}

fn main() -> Result<(), Error> {
    // Multiples of irrational numbers scatter the boids without a random number generator.
    let scatter = |step: f32| (0..BOIDS).map(move |boid| (boid as f32 * step).fract());
    let mut xs: Vec<f32> = scatter(0.754_877_7).map(|x| x * SIDE).collect();
    let mut ys: Vec<f32> = scatter(0.569_840_3).map(|y| y * SIDE).collect();
    let mut headings: Vec<Vec2> = (0..BOIDS).map(|boid| (boid as f32).sin_cos().into()).collect();

    let mut detector = Detector::new(Strategy::Auto);
    detector.set_wrap(Wrap::NONE.with_x(0.0..SIDE)?.with_y(0.0..SIDE)?);
    for frame in 0..=FRAMES {
        let neighbors = detector.neighbors(&xs, &ys, SIGHT)?;
        if frame % 100 == 0 {
            let each = neighbors.iter().map(<[_]>::len).sum::<usize>() / BOIDS;
            println!(
                "frame {frame:3}: alignment {:.2}, {each} neighbors each",
                alignment(&headings)
            );
        }
        let turn = |boid: usize| steer(headings[boid], neighbors.of(boid), &headings);
        headings = (0..BOIDS).into_par_iter().map(turn).collect();
        for ((x, y), heading) in xs.iter_mut().zip(&mut ys).zip(&headings) {
            *x = (*x + heading.x * SPEED).rem_euclid(SIDE);
            *y = (*y + heading.y * SPEED).rem_euclid(SIDE);
        }
        profiling::mark_frame();
    }
    Ok(())
}
