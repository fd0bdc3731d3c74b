//! Molecular dynamics of a Lennard-Jones fluid in a periodic square.
//!
//!     cargo run --release --example fluid -- [POINTS] [STEPS] [PICTURE.svg] [--tracy]
//!
//! It checks that energy is conserved, draws the fluid, and times a step beside a hand-written cell
//! list. With `--tracy` it waits for a viewer first, and times nothing. Start reading at `fluid.rs`.

mod compare;
mod fluid;
#[allow(dead_code, reason = "the benchmarks use the rest")]
#[path = "../../benches/peers/point_cells.rs"]
mod point_cells;
#[path = "../profiling/mod.rs"]
mod profiling;

use std::ops::RangeInclusive;
use std::process::ExitCode;

use fluid::{Averages, Fluid, TIME_STEP};
use hitgrid::Aabb;
use hitgrid::draw::{Canvas, Role, Svg};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "the arguments are [POINTS] [STEPS] [PICTURE.svg] [--tracy]";
/// Fewer fill too small a square for the cell list. More need `f64` positions.
const POINTS: RangeInclusive<usize> = 100..=1_000_000;
const STEPS: RangeInclusive<usize> = 1..=100_000;
/// The run checks the energy, and sorts the atoms, once in this many steps.
const STEPS_PER_ROUND: usize = 100;
/// The most that the energy may change by, relative to the kinetic energy at the start.
const ENERGY_TOLERANCE: f64 = 2e-3;
/// The picture shows a corner of at most this side, so that single atoms can be seen.
const PICTURE_SIDE: f32 = 70.0;

fn main() -> ExitCode {
    let outcome = run();
    if let Err(error) = &outcome {
        eprintln!("fluid: {error}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}

fn run() -> Outcome<()> {
    let (flags, arguments): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    if arguments.len() > 3 || flags.iter().any(|flag| flag != "--tracy") {
        return Err(USAGE.into());
    }
    let count = arguments.first().map_or(Ok(100_000), |text| number(text, "points", POINTS))?;
    let steps = arguments.get(1).map_or(Ok(500), |text| number(text, "steps", STEPS))?;
    let path = arguments.get(2).map_or("fluid.svg", String::as_str);
    let is_profiled = !flags.is_empty();
    if is_profiled {
        profiling::wait_for_viewer()?;
    }
    let fluid = simulate(count, steps, TIME_STEP)?;
    std::fs::write(path, draw(&fluid).to_string()).map_err(|error| format!("{path}: {error}"))?;
    println!("drew {path}");
    if is_profiled { Ok(()) } else { compare::print_speeds(fluid) }
}

fn number(text: &str, name: &str, range: RangeInclusive<usize>) -> Result<usize, String> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    let (least, most) = range.into_inner();
    number.ok_or(format!("the number of {name} must be from {least} to {most}, not {text:?}"))
}

fn simulate(count: usize, steps: usize, time_step: f32) -> Outcome<Fluid> {
    let mut fluid = Fluid::new(count)?;
    let mut search = fluid.new_search()?;
    let start = fluid.measure(&mut search)?;
    let mut worst: f64 = 0.0;
    for step in 1..=steps {
        fluid.step(time_step, |at, forces| fluid::find_forces(&mut search, at, forces))?;
        if step % STEPS_PER_ROUND == 0 || step == steps {
            let change = (fluid.measure(&mut search)?.energy - start.energy) / start.temperature;
            if change.is_nan() || change.abs() > ENERGY_TOLERANCE {
                return Err(format!("the energy changed by {change:.1e} in {step} steps").into());
            }
            worst = worst.max(change.abs());
            fluid.sort(&mut search)?;
        }
        profiling::mark_frame();
    }
    let Averages { temperature, neighbors, .. } = fluid.measure(&mut search)?;
    println!("{count} points, {neighbors:.1} neighbors each, at temperature {temperature:.2}");
    println!("in {steps} steps, the energy changed by at most {worst:.1e} of the kinetic energy");
    Ok(fluid)
}

fn draw(fluid: &Fluid) -> Svg {
    let side = fluid.side.min(PICTURE_SIDE);
    let title =
        format!("A Lennard-Jones fluid: {side:.0} of its {:.0} diameters across", fluid.side);
    let mut svg = Svg::new(Aabb::new([0.0, 0.0], [side, side])).title(title);
    for (&x, &y) in fluid.xs.iter().zip(&fluid.ys).filter(|&(&x, &y)| x.max(y) < side + 0.5) {
        svg.circle([x, y].into(), 0.5, Role::Body);
    }
    svg
}

#[test]
fn a_small_fluid_keeps_its_energy_and_every_method_finds_its_forces() {
    let mut fluid = simulate(400, 300, TIME_STEP).unwrap();
    for mut contender in compare::contenders(&fluid).unwrap() {
        contender.check_forces(&fluid).unwrap();
    }
    fluid.forces[0][0] += 1.0;
    assert!(compare::contenders(&fluid).unwrap()[0].check_forces(&fluid).is_err());
}

#[test]
fn too_long_a_time_step_is_noticed() {
    let error = simulate(400, 300, 9.0 * TIME_STEP).err().unwrap();
    assert!(error.to_string().contains("the energy changed"), "{error}");
}
