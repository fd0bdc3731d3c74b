//! Grains of mixed sizes, with friction, settle in a closed silo and then drain through its hopper.
//!
//!     cargo run --release --example silo -- [GRAINS] [PICTURE.svg]
//!
//! It checks that no grain passes a wall and that the closed silo comes to rest, prints the
//! discharge rate, and draws the flow. Start reading at `silo.rs`.

mod grains;
mod hopper;
#[path = "../profiling/mod.rs"]
mod profiling;
mod silo;

use std::ops::RangeInclusive;
use std::process::ExitCode;

use grains::{GRAVITY, Grains, RADII, TIME_STEP};
use hitgrid::draw::{Painter, Role, Svg};
use hitgrid::{Aabb, Shape};
use hopper::Hopper;
use silo::Silo;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const DEFAULT_GRAINS: usize = 2_000;
/// With fewer, the outlet is narrow enough to jam. More take many minutes to settle.
const GRAINS: RangeInclusive<usize> = 500..=10_000;
/// The run looks at the grains, and sorts them, once in this many steps.
const STEPS_PER_ROUND: usize = 250;
const ROUND: f32 = STEPS_PER_ROUND as f32 * TIME_STEP;
const TIME_LIMIT: f32 = 1_000.0;
/// The silo is at rest once no grain has been faster than this for `REST_TIME`. In that time, a
/// free fall would gain 200 times this speed.
const REST_SPEED: f32 = 0.01;
const REST_TIME: f32 = 2.0;

fn main() -> ExitCode {
    let outcome = run();
    if let Err(error) = &outcome {
        eprintln!("silo: {error}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}

fn run() -> Outcome<()> {
    let mut arguments = std::env::args().skip(1);
    let count = arguments.next().map_or(Ok(DEFAULT_GRAINS), |text| {
        let count = text.parse().ok().filter(|count| GRAINS.contains(count));
        let (least, most) = GRAINS.into_inner();
        count.ok_or(format!("the number of grains must be from {least} to {most}, not {text:?}"))
    })?;
    let path = arguments.next().unwrap_or("silo.svg".into());
    let picture = simulate(count)?;
    std::fs::write(&path, picture.to_string()).map_err(|error| format!("{path}: {error}"))?;
    println!("drew {path}");
    Ok(())
}

fn simulate(count: usize) -> Outcome<Svg> {
    let hopper = Hopper::holding(count);
    let mut silo = Silo::new(hopper.fill(count, 2.0 * RADII.end), silo::walls(hopper, false)?)?;
    let time = settle(&mut silo, hopper)?;
    println!("{count} grains came to rest in the closed silo by time {time}");

    // The flow is steady between its start and the time when the level reaches the funnel.
    silo.walls = silo::walls(hopper, true)?;
    let (_, left_at_start) = drain_to(&mut silo, hopper, count * 9 / 10)?;
    let (first_half, _) = drain_to(&mut silo, hopper, count * 6 / 10)?;
    let picture = draw(&silo, hopper);
    let (second_half, left_at_end) = drain_to(&mut silo, hopper, count * 3 / 10)?;
    drain_to(&mut silo, hopper, 0)?;
    println!("all of them drained, and none passed a wall");

    let rate = (left_at_start - left_at_end) as f32 / (first_half + second_half);
    let outlet = 2.0 * hopper.half_outlet;
    let summary = format!("{rate:.1} grains in a unit of time, through an outlet {outlet:.1} wide");
    // Beverloo's law in two dimensions: the rate is C √g (outlet - k)^1.5, with k about 2.
    let coefficient = rate / (GRAVITY.sqrt() * (outlet - 2.0).powf(1.5));
    println!("discharge rate: {summary} (Beverloo's coefficient {coefficient:.2})");
    Ok(picture.title(summary))
}

/// Runs until the grains rest, and returns the time that this took.
fn settle(silo: &mut Silo, hopper: Hopper) -> Outcome<f32> {
    let (mut time, mut still_for) = (0.0, 0.0);
    while still_for < REST_TIME {
        run_round(silo, hopper, false)?;
        let is_still = silo.grains.motions.iter().all(|grain| grain.velocity.length() < REST_SPEED);
        (time, still_for) = (time + ROUND, if is_still { still_for + ROUND } else { 0.0 });
        if time > TIME_LIMIT {
            return Err("the closed silo did not come to rest".into());
        }
    }
    Ok(time)
}

/// Runs until at most `target` grains are above the outlet. Returns the time taken and their number.
fn drain_to(silo: &mut Silo, hopper: Hopper, target: usize) -> Outcome<(f32, usize)> {
    let mut time = 0.0;
    loop {
        let left = silo.grains.ys.iter().filter(|&&y| y < 0.0).count();
        if left <= target {
            return Ok((time, left));
        }
        if time > TIME_LIMIT {
            return Err(format!("the outlet jammed with {left} grains left").into());
        }
        run_round(silo, hopper, true)?;
        time += ROUND;
    }
}

fn run_round(silo: &mut Silo, hopper: Hopper, is_open: bool) -> Outcome<()> {
    for _ in 0..STEPS_PER_ROUND {
        silo.step()?;
        check_walls(&silo.grains, hopper, is_open)?;
        profiling::mark_frame();
    }
    // Neighbors that are close in memory make the force loop faster. The springs are kept by id,
    // so they survive both the sort and the removal of the grains that have fallen out of view.
    let mut order = silo.grains.spatial_order()?;
    order.retain(|&at| silo.grains.ys[at] < hopper.half_width);
    silo.grains.keep(&order);
    Ok(())
}

/// Judges by the silo's shape alone, so that it does not rely on the contacts that it checks.
fn check_walls(grains: &Grains, hopper: Hopper, is_open: bool) -> Outcome<()> {
    for ((id, &x), &y) in grains.ids.iter().zip(&grains.xs).zip(&grains.ys) {
        let is_allowed = if y < 0.0 { x.abs() < hopper.half_width_at(y) } else { is_open };
        if !is_allowed {
            return Err(format!("grain {id} passed a wall, and is at ({x}, {y})").into());
        }
    }
    Ok(())
}

fn draw(Silo { grains, walls, .. }: &Silo, hopper: Hopper) -> Svg {
    let side = hopper.half_width;
    let view = Aabb::new([-2.0 * side, -4.0 * side], [2.0 * side, side]);
    let mut svg = Svg::new(view);
    let mut painter = Painter::new(&mut svg, view);
    for ((&x, &y), &radius) in grains.xs.iter().zip(&grains.ys).zip(&grains.radii) {
        painter.shape(&Shape::circle(radius), [x, y], Role::Body);
    }
    for (_, [start, end]) in walls.segments() {
        painter.shape(&Shape::segment(start, end), [0.0, 0.0], Role::FixedBody);
    }
    svg
}

#[test]
fn a_small_silo_rests_and_drains() {
    simulate(*GRAINS.start()).unwrap();
}

#[test]
fn a_grain_that_leaves_a_closed_silo_is_noticed() {
    let hopper = Hopper::holding(500);
    let mut silo = Silo::new(hopper.fill(500, 1.2), silo::walls(hopper, true).unwrap()).unwrap();
    assert!(settle(&mut silo, hopper).unwrap_err().to_string().contains("passed a wall"));
}
