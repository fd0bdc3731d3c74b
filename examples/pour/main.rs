//! Spheres of radii 1 to 4 are poured into a box, with friction.
//!
//!     cargo run --release --example pour -- [PICTURE.svg]
//!
//! It checks that they stay in the box, do not sink into each other and come to rest, and draws a cut
//! through them at three moments. Start reading at `spheres.rs`.

#[path = "../profiling/mod.rs"]
mod profiling;
mod spheres;

use std::process::ExitCode;

use hitgrid::draw::{Canvas, Role, Svg};
use hitgrid::{Aabb, Vec2};
use spheres::{SIDE, Spheres, TIME_STEP, dot, mass};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const COUNT: usize = 1_500;
const FRICTION: f64 = 0.5;
const DROP_HEIGHT: f64 = 50.0;
const STEPS_PER_DROP: u32 = 8;
const LONGEST_SETTLING: f64 = 60.0;
/// The spheres rest when their root mean square speed, weighted by mass, is below this. They land at about 10.
const RESTING_SPEED: f64 = 0.002;
const DEEPEST_AT_REST: f64 = 0.05;
const MARGIN: f64 = 5.0;

fn main() -> ExitCode {
    let outcome = run();
    if let Err(error) = &outcome {
        eprintln!("pour: {error}");
    }
    ExitCode::from(u8::from(outcome.is_err()))
}

fn run() -> Outcome<()> {
    let path = std::env::args().nth(1).unwrap_or("pour.svg".into());
    let size = [3.0 * (SIDE + MARGIN) + MARGIN, DROP_HEIGHT + 2.0 * MARGIN];
    let title = format!("A cut through {COUNT} spheres that are poured into a box");
    let (mut svg, mut spheres) = (
        Svg::new(Aabb::new([0.0, 0.0], size.map(|length| length as f32))).title(title),
        Spheres::new(FRICTION),
    );
    pour(&mut spheres, COUNT / 2)?;
    draw(&mut svg, &spheres, 0, "half poured");
    pour(&mut spheres, COUNT)?;
    draw(&mut svg, &spheres, 1, "all poured");
    settle(&mut spheres, LONGEST_SETTLING)?;
    draw(&mut svg, &spheres, 2, "at rest");
    std::fs::write(&path, svg.to_string()).map_err(|error| format!("{path}: {error}"))?;
    println!("drew {path}");
    Ok(())
}

/// Pours until there are `count` spheres.
fn pour(spheres: &mut Spheres, count: usize) -> Outcome<()> {
    let mut attempt = 2 * spheres.radii.len() as u32;
    while spheres.radii.len() < count {
        attempt += 1;
        spheres.drop_one(attempt, DROP_HEIGHT);
        (0..STEPS_PER_DROP).try_for_each(|_| step(spheres))?;
    }
    Ok(())
}

fn step(spheres: &mut Spheres) -> Outcome<()> {
    spheres.step()?;
    profiling::mark_frame();
    let is_inside =
        |[x, y, z]: [f64; 3]| (0.0..SIDE).contains(&x) && (0.0..SIDE).contains(&y) && z > 0.0;
    match (0..spheres.radii.len())
        .map(|sphere| spheres.center(sphere))
        .find(|&center| !is_inside(center))
    {
        Some(center) => Err(format!("a sphere left the box, and is at {center:?}").into()),
        None => Ok(()),
    }
}

fn typical_speed(spheres: &Spheres) -> f64 {
    let masses = spheres.radii.iter().map(|&radius| mass(radius));
    let weighted = masses
        .clone()
        .zip(&spheres.motions)
        .map(|(mass, motion)| mass * dot(motion.velocity, motion.velocity));
    (weighted.sum::<f64>() / masses.sum::<f64>()).sqrt()
}

fn settle(spheres: &mut Spheres, longest: f64) -> Outcome<()> {
    let mut time = 0.0;
    while typical_speed(spheres) > RESTING_SPEED {
        if time > longest {
            return Err(format!(
                "the spheres still move, at a speed of {}",
                typical_speed(spheres)
            )
            .into());
        }
        step(spheres)?;
        time += TIME_STEP;
    }
    let (count, deepest) = (spheres.radii.len(), spheres.deepest);
    println!(
        "{count} spheres came to rest in a time of {time:.1}, and overlap by at most {deepest:.3}"
    );
    if deepest > DEEPEST_AT_REST { Err("two spheres sank into each other".into()) } else { Ok(()) }
}

/// Draws where the spheres meet the upright plane through the middle of the box.
fn draw(svg: &mut Svg, spheres: &Spheres, panel: usize, label: &str) {
    let left = MARGIN + panel as f64 * (SIDE + MARGIN);
    // The picture has y down.
    let place = |x: f64, z: f64| Vec2::new((left + x) as f32, (MARGIN + DROP_HEIGHT - z) as f32);
    let outline =
        [place(0.0, DROP_HEIGHT), place(0.0, 0.0), place(SIDE, 0.0), place(SIDE, DROP_HEIGHT)];
    outline.windows(2).for_each(|ends| svg.line(ends[0], ends[1], Role::FixedBody));
    for (sphere, radius) in spheres.radii.iter().enumerate() {
        let [x, y, z] = spheres.center(sphere);
        let square = radius.powi(2) - (y - SIDE / 2.0).powi(2);
        if square > 0.0 {
            svg.circle(place(x, z), square.sqrt() as f32, Role::Body);
        }
    }
    svg.label(place(0.0, -3.0), label, Role::FixedBody);
}

#[cfg(test)]
fn poured(count: usize, friction: f64) -> Spheres {
    let mut spheres = Spheres::new(friction);
    pour(&mut spheres, count).unwrap();
    spheres
}

#[test]
fn a_few_spheres_come_to_rest_and_friction_is_what_stops_them() {
    settle(&mut poured(150, FRICTION), LONGEST_SETTLING).unwrap();
    let skids = |friction: f64| {
        let mut spheres = poured(1, friction);
        spheres.motions[0].velocity[1] = -0.1;
        settle(&mut spheres, LONGEST_SETTLING)
            .is_err_and(|error| error.to_string().contains("still move"))
    };
    assert!(skids(0.0) && !skids(FRICTION));
}

#[test]
fn each_check_can_fail() {
    let mut spheres = poured(2, FRICTION);
    spheres.motions.fill(Default::default());
    spheres.deepest = 0.5;
    assert!(settle(&mut spheres, 1.0).unwrap_err().to_string().contains("sank"));
    spheres.centers[2][0] = -9.0;
    assert!(step(&mut spheres).unwrap_err().to_string().contains("left the box"));
}
