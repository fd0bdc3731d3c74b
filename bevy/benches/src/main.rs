//! Times whole frames of headless apps against avian2d, and the plug-in's step against a bare world.
//!
//! Run it with `cargo run --release -p bevy_hitgrid_benches`, and add `-- --no-peers` to leave avian out.
//! Contenders take turns on each frame, and are judged by the median.

mod app;
mod on_avian;
mod on_hitgrid;

use std::time::Duration;

use bevy::math::Vec2;
use bevy_hitgrid::hitgrid::scenes::{Columns, Scene, SceneKind};

use crate::on_avian::Drive;

const COLLIDERS: usize = 20_000;
const RADIUS: f32 = 0.5;
const SEED: u64 = 1;
/// These are not counted. They give avian's resting bodies time to fall asleep.
const WARM_FRAMES: usize = 60;
const FRAMES: usize = 101;
/// avian reports a collision a frame late if it moves the bodies itself.
const EVENT_TOLERANCE: f64 = 0.02;

/// One contender's frame.
#[derive(Clone, Copy, Default)]
struct Lap {
    whole: Duration,
    /// The plug-in's step, if it is hitgrid's.
    step: Duration,
    events: usize,
}

/// The colliders that move are those whose numbers are multiples of `stride`.
#[derive(Clone, Copy)]
struct Workload<'a> {
    positions: &'a [Vec2],
    stride: usize,
}

type Contender = Box<dyn FnMut(Workload) -> Lap>;

fn positions(scene: &Scene) -> Vec<Vec2> {
    let Columns::Circles([xs, ys, _]) = scene.columns() else {
        unreachable!("the scene has circles")
    };
    xs.iter().zip(ys).map(|(&x, &y)| Vec2::new(x, y)).collect()
}

fn median_ms(laps: &[Lap], part: impl Fn(&Lap) -> Duration) -> f64 {
    let mut times = Vec::from_iter(laps.iter().map(part));
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1e3
}

/// Each contender's counted frames. The one that goes first changes with each frame.
fn race(mut scene: Scene, stride: usize, contenders: &mut [Contender]) -> Vec<Vec<Lap>> {
    let mut laps = vec![Vec::new(); contenders.len()];
    for frame in 0..WARM_FRAMES + FRAMES {
        scene.step();
        let positions = &positions(&scene);
        let count = contenders.len();
        for turn in (0..count).map(|turn| (turn + frame) % count) {
            let lap = contenders[turn](Workload { positions, stride });
            laps[turn].extend((frame >= WARM_FRAMES).then_some(lap));
        }
    }
    laps
}

fn main() {
    let with_avian = !std::env::args().any(|argument| argument == "--no-peers");
    for (title, stride) in [("All move", 1), ("1% move", 100)] {
        let scene = Scene::new(SceneKind::Uniform, COLLIDERS, SEED).expect("the size is allowed");
        let start = Workload { positions: &positions(&scene), stride };
        let mut names = vec!["bevy_hitgrid".to_owned(), "a bare world".to_owned()];
        let mut contenders = vec![on_hitgrid::plugin(start), on_hitgrid::bare_world(start)];
        for drive in Drive::ALL.into_iter().filter(|_| with_avian) {
            for are_sensors in [false, true] {
                names.push(format!(
                    "avian2d, by {drive:?}{}",
                    if are_sensors { ", sensors" } else { "" }
                ));
                contenders.push(on_avian::kinematic(start, drive, are_sensors));
            }
        }
        let laps = race(scene, stride, &mut contenders);

        println!("{title}, of {COLLIDERS} colliders with events");
        let events =
            |laps: &[Lap]| laps.iter().map(|lap| lap.events).sum::<usize>() as f64 / FRAMES as f64;
        let whole = |laps: &Vec<Lap>| median_ms(laps, |lap| lap.whole);
        for (name, own) in names.iter().zip(&laps) {
            println!("  {name:34} {:8.3} ms {:8.1} events", whole(own), events(own));
            assert!(
                (events(own) / events(&laps[0]) - 1.0).abs() < EVENT_TOLERANCE,
                "{name} disagrees"
            );
        }
        let step = median_ms(&laps[0], |lap| lap.step);
        println!(
            "  The step takes {step:.3} ms, {:.2} times a bare world's frame",
            step / whole(&laps[1])
        );
        if let Some(best) = laps[2..].iter().map(whole).reduce(f64::min) {
            println!(
                "  The app is {:.1} times as fast as avian2d's fastest",
                best / whole(&laps[0])
            );
        }
    }
}
