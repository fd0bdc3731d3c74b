//! A column of water collapses in a tank: the dam break, a usual test of SPH.
//!
//!     cargo run --release --example dam_break -- [PICTURE.svg]
//!
//! It checks that the water stays in the tank, that its density stays near the rest density and
//! that its front advances as in an experiment, and draws six moments. Start reading at `water.rs`.

#[path = "../profiling/mod.rs"]
mod profiling;
mod water;

use std::process::ExitCode;

use hitgrid::draw::{Canvas, Role, Svg};
use hitgrid::{Aabb, Vec2};
use water::{COLUMN, GRAVITY, TANK, Water};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const PARTICLES_ACROSS: usize = 40;
/// Martin and Moyce (1952) measured the front of a column twice as high as its width `a`. These are
/// times in units of √(a / 2g), each with the front's distance from the back wall in units of `a`,
/// as PySPH reads them from the paper's figure 3.
const MEASURED_FRONTS: [(f32, f32); 4] = [(1.22, 1.47), (2.0, 2.29), (2.55, 3.0), (3.35, 4.13)];
/// The simulated front tends to start ahead, since it has no gate to wait for.
const FRONT_TOLERANCE: f32 = 0.2;
/// An impact compresses water by its speed over that of sound, which is about 0.11 at the far wall.
const MOST_DENSITY: f32 = 1.15;
const LEAST_MEAN_DENSITY: f32 = 0.9;
/// The seconds at which the picture shows the water, in two columns.
const MOMENTS: [f32; 6] = [0.0, 0.4, 0.8, 1.2, 1.8, 2.2];
const MARGIN: f32 = 0.3;

fn main() -> ExitCode {
    let outcome = run();
    if let Err(error) = &outcome {
        eprintln!("dam_break: {error}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}

fn run() -> Outcome<()> {
    let path = std::env::args().nth(1).unwrap_or("dam_break.svg".into());
    let picture = simulate(Water::new(PARTICLES_ACROSS)?)?;
    std::fs::write(&path, picture.to_string()).map_err(|error| format!("{path}: {error}"))?;
    println!("drew {path}");
    Ok(())
}

fn simulate(mut water: Water) -> Outcome<Svg> {
    let size = [2.0 * (TANK.x + MARGIN) + MARGIN, 3.0 * (TANK.y + MARGIN) + MARGIN];
    let title = format!("A dam break with {} particles", water.xs.len());
    let mut svg = Svg::new(Aabb::new([0.0, 0.0], size)).title(title);

    let time_step = water.time_step();
    let step_at = |seconds: f32| (seconds / time_step).round() as usize;
    let time_unit = (COLUMN.x / (2.0 * GRAVITY)).sqrt();
    let (mut peak, mut least_mean) = (1.0f32, 1.0f32);
    for step in 0..=step_at(MOMENTS[MOMENTS.len() - 1]) {
        if let Some(panel) = MOMENTS.iter().position(|&moment| step_at(moment) == step) {
            draw(&mut svg, &water, panel);
        }
        for (time, measured) in MEASURED_FRONTS {
            if step_at(time * time_unit) == step {
                check_front(&water, time * time_unit, measured * COLUMN.x)?;
            }
        }
        water.step()?;
        check_tank(&water)?;
        let (most, mean) = check_density(&water)?;
        (peak, least_mean) = (peak.max(most), least_mean.min(mean));
        profiling::mark_frame();
    }
    println!("all {} particles stayed in the tank", water.xs.len());
    println!(
        "the density was at most {peak:.3} of that at rest, and its mean at least {least_mean:.3}"
    );
    Ok(svg)
}

fn check_tank(water: &Water) -> Outcome<()> {
    for (x, y) in water.xs.iter().zip(&water.ys) {
        if !((0.0..TANK.x).contains(x) && (0.0..TANK.y).contains(y)) {
            return Err(format!("a particle left the tank, and is at ({x}, {y})").into());
        }
    }
    Ok(())
}

/// Returns the greatest and the mean density. The least says nothing, since spray has no neighbors.
fn check_density(water: &Water) -> Outcome<(f32, f32)> {
    let densities = water.densities.as_flattened();
    let most = densities.iter().copied().fold(0.0, f32::max);
    let mean = densities.iter().sum::<f32>() / densities.len() as f32;
    if most < MOST_DENSITY && mean > LEAST_MEAN_DENSITY {
        return Ok((most, mean));
    }
    Err(format!("the density is up to {most:.3} of that at rest, and its mean is {mean:.3}").into())
}

fn check_front(water: &Water, time: f32, measured: f32) -> Outcome<()> {
    let front = water.xs.iter().copied().fold(0.0, f32::max) + water.spacing / 2.0;
    println!(
        "after {time:.2} s the front is at {front:.2} m; the experiment gives {measured:.2} m"
    );
    if (front / measured - 1.0).abs() > FRONT_TOLERANCE {
        return Err("the front is too far from the experiment's".into());
    }
    Ok(())
}

fn draw(svg: &mut Svg, water: &Water, panel: usize) {
    let (column, row) = ((panel % 2) as f32, (panel / 2) as f32);
    let corner = Vec2::new(column * (TANK.x + MARGIN) + MARGIN, row * (TANK.y + MARGIN) + MARGIN);
    // The picture has y down.
    let place = |point: Vec2| corner + Vec2::new(point.x, TANK.y - point.y);
    for (_, [start, end]) in water.walls.segments() {
        svg.line(place(start), place(end), Role::FixedBody);
    }
    for (&x, &y) in water.xs.iter().zip(&water.ys) {
        svg.circle(place(Vec2::new(x, y)), water.spacing / 2.0, Role::Body);
    }
    svg.label(corner + Vec2::new(0.1, 0.25), &format!("{:.1} s", MOMENTS[panel]), Role::FixedBody);
}

#[test]
fn a_coarse_dam_break_passes_its_checks() {
    simulate(Water::new(12).unwrap()).unwrap();
}

#[test]
fn each_check_can_fail() {
    let failure = |spoil: fn(&mut Water)| {
        let mut water = Water::new(12).unwrap();
        spoil(&mut water);
        simulate(water).unwrap_err().to_string()
    };
    assert!(failure(|water| water.ys[0] = -1.0).contains("left the tank"));
    assert!(failure(|water| water.xs.iter_mut().for_each(|x| *x *= 0.8)).contains("density"));
    assert!(failure(|water| water.xs[0] = 3.0).contains("front"));
}
