//! `bench --report`: one page of HTML that needs no other file.

mod advice;
mod chart;
mod page;
mod thumbnail;

use std::rc::Rc;

use hitgrid::Strategy;

use super::measure::{Timing, measure};
use super::subject::{SceneSettings, Subject};
use crate::bodies::{BodyFile, Recording};
use crate::engine::Engine;
use crate::failure::Failure;
use crate::search::Method;

/// The chart of time against bodies has this many sizes, each a quarter of the next.
const SIZES: u32 = 5;
/// The most frames that the report runs for a size or a scene that was not asked for by name.
const EXTRA_FRAMES: usize = 30;

/// A scene or recording, and how each method did on it.
pub struct Trial<'a> {
    pub subject: Subject<'a>,
    pub timings: Vec<Timing>,
}

/// Times the main subject at smaller sizes and the other subjects at their own, and renders the
/// page.
pub fn build(main: Trial, others: &[Subject], engine: Engine) -> Result<String, Failure> {
    let methods: Vec<Method> = main.timings.iter().map(|timing| timing.method).collect();
    let part =
        if let Subject::File(file) = main.subject { Some(busiest_part(file)?) } else { None };
    let main = Trial { subject: part.as_ref().map_or(main.subject, Subject::Part), ..main };
    let mut by_size: Vec<Timing> = Vec::new();
    for bodies in (1..SIZES).rev().map(|step| main.subject.bodies() >> (2 * step)) {
        by_size.extend(match &part {
            _ if bodies == 0 => continue,
            Some(part) => measure(Subject::Part(&Rc::new(slice(part, bodies))), &methods, engine)?,
            None => measure(shortened(main.subject, bodies), &methods, engine)?,
        });
    }
    by_size.extend(&main.timings);
    // Several cuts of a recording can keep the same number of bodies, as when they fall on one
    // plane of a lattice. Keep only the last timings for each size.
    let sizes = by_size.chunk_by(|a, b| a.bodies == b.bodies);
    let by_size: Vec<_> =
        sizes.flat_map(|same| same[same.len() - methods.len()..].to_vec()).collect();

    let mut trials = vec![main];
    for &subject in others {
        let subject = shortened(subject, subject.bodies());
        trials.push(Trial { subject, timings: measure(subject, &methods, engine)? });
    }
    page::render(&trials, &chart::time_against_bodies(&methods, &by_size)?, engine)
}

fn shortened(subject: Subject, bodies: usize) -> Subject {
    let Subject::Scene(name, settings) = subject else { return subject };
    Subject::Scene(
        name,
        SceneSettings { bodies, frames: settings.frames.min(EXTRA_FRAMES), ..settings },
    )
}

/// The part of a file that has its busiest frame.
fn busiest_part(file: &BodyFile) -> Result<Rc<Recording>, Failure> {
    let mut busiest: Option<Rc<Recording>> = None;
    for part in file.parts()? {
        let part = part?;
        busiest = busiest.filter(|best| best.most_bodies() >= part.most_bodies()).or(Some(part));
    }
    Ok(busiest.expect("a file has a part"))
}

/// A smaller recording: the frames around the busiest one, cut along x so that about `bodies` of
/// its bodies remain. A random sample would be less crowded than the recording.
fn slice(recording: &Recording, bodies: usize) -> Recording {
    let busiest = recording.busiest_frame().expect("a timed recording has a frame");
    let [xs] = recording.planar(busiest);
    let cut = *xs.to_vec().select_nth_unstable_by(bodies - 1, f64::total_cmp).1;
    let at = recording.frames.partition_point(|frame| frame.number < busiest.number);
    let around = &recording.frames[at.saturating_sub(EXTRA_FRAMES / 2)..];
    recording.subset(&around[..around.len().min(EXTRA_FRAMES)], |_, x| x <= cut)
}

/// Each method keeps its color throughout the page.
fn color(method: Method) -> [u8; 3] {
    match method.strategy() {
        None => [0x5F, 0x3D, 0xC4],
        Some(Strategy::Auto) => [0xD5, 0x5E, 0x00],
        Some(Strategy::Grid) => [0x00, 0x72, 0xB2],
        Some(Strategy::Quadtree) => [0x00, 0x9E, 0x73],
        Some(Strategy::RTree) => [0xCC, 0x79, 0xA7],
        _ => [0x66, 0x66, 0x66],
    }
}
