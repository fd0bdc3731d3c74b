//! `hitgrid pairs`: the overlapping pairs in a file.

mod printer;

use std::path::PathBuf;

use hitgrid::draw::{Painter, Role, Svg};
use hitgrid::{Shape, Strategy, Vec2};
use printer::Printer;

use crate::bodies::{self, Frame, Recording};
use crate::engine::{self, Engine};
use crate::failure::{Failure, warn};
use crate::output::OutputFile;
use crate::picture::View;
use crate::{progress, tracy};

/// More normals than this would hide the bodies in a picture.
const MOST_ARROWS: usize = 2000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A table with id,x,y,radius or id,min_x,min_y,max_x,max_y, and perhaps frame, or a LAMMPS
    /// dump; - is standard input
    file: PathBuf,
    /// How to find the pairs; every strategy gives the same answer
    #[arg(long, value_name = "S", default_value = "auto", ignore_case = true, value_parser = engine::strategy())]
    strategy: Strategy,
    #[command(flatten)]
    engine: Engine,
    /// Also print each pair's normal, from a to b, and depth
    #[arg(long)]
    contacts: bool,
    /// Draw the bodies, their contacts and the strategy's cells; of a recording, the last frame
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    reading: bodies::Options,
}

pub fn run(args: Args) -> Result<(), Failure> {
    args.engine.start_threads()?;
    let svg = args.svg.as_ref().map(|path| OutputFile::new(path, Some(&args.file))).transpose()?;
    let recording = Recording::read(&args.file, &args.reading)?;
    let mut printer = Printer::new(&recording, args.contacts)?;
    let picture = match args.reading.within {
        None => pair_bodies(&args, &recording, &mut printer)?,
        Some(cutoff) if args.reading.is_3d => {
            pair_points::<3>(&args, cutoff, &recording, &mut printer)?
        }
        Some(cutoff) => pair_points::<2>(&args, cutoff, &recording, &mut printer)?,
    };
    if let Some(file) = svg {
        let blank = || Svg::new(Default::default()).title("no bodies");
        file.write(picture.unwrap_or_else(blank).to_string())?;
    }
    printer.finish()
}

/// Prints the contacts, and draws the last frame if that is asked for.
fn pair_bodies(
    args: &Args,
    recording: &Recording,
    printer: &mut Printer,
) -> Result<Option<Svg>, Failure> {
    recording.warn_of_rounding();
    let mut detector = args.engine.detector(args.strategy)?;
    for frame in with_progress(recording) {
        printer.frame(frame, recording.contacts(frame, &mut detector)?)?;
        tracy::mark_frame();
    }
    let Some(frame) = recording.frames.last().filter(|_| args.svg.is_some()) else {
        return Ok(None);
    };
    let pairs = detector.stats().contacts;
    let mut svg = canvas(recording, frame, pairs);
    let area = svg.view();
    let mut painter = Painter::new(&mut svg, area);
    if pairs > MOST_ARROWS {
        painter.hide(Role::Contact);
    }
    painter.regions(&detector);
    painter.bodies(recording.columns(frame).into(), recording.contacts(frame, &mut detector)?);
    Ok(Some(svg))
}

/// Prints the pairs for `--within`. In the picture, points are circles that overlap where they form
/// a pair.
fn pair_points<const D: usize>(
    args: &Args,
    cutoff: f64,
    recording: &Recording,
    printer: &mut Printer,
) -> Result<Option<Svg>, Failure> {
    if args.strategy != Strategy::Auto {
        warn("--strategy has no effect with --within, which uses the point search");
    }
    let mut search = args.engine.point_search::<D>(args.reading.periods())?;
    for frame in with_progress(recording) {
        let refusal = |error| recording.refusal(frame, &error);
        let mut near = search.within(recording.points(frame), cutoff).map_err(refusal)?;
        if args.contacts {
            printer.frame(frame, near.pairs_with_offsets().map_err(refusal)?)?;
        } else {
            printer.frame(frame, near.pairs().map_err(refusal)?)?;
        }
        tracy::mark_frame();
    }
    let Some(frame) = recording.frames.last().filter(|_| args.svg.is_some()) else {
        return Ok(None);
    };
    let mut near = search.within(recording.points(frame), cutoff)?;
    let (pairs, mut roles) = (near.pairs()?, vec![Role::Body; frame.len()]);
    for pair in pairs {
        (roles[pair.a], roles[pair.b]) = (Role::BodyInContact, Role::BodyInContact);
    }
    let mut svg = canvas(recording, frame, pairs.len());
    let (area, columns) = (svg.view(), recording.columns(frame));
    let (mut painter, circle) = (Painter::new(&mut svg, area), Shape::circle(cutoff as f32 / 2.0));
    for (point, role) in roles.into_iter().enumerate() {
        let [x, y] = [0, 1].map(|axis| columns.as_slice()[axis][point]);
        painter.shape(&circle, Vec2::new(x, y), role);
    }
    Ok(Some(svg))
}

fn with_progress(recording: &Recording) -> impl Iterator<Item = &Frame> {
    progress::bar("pairing", Some(recording.frames.len() as u64)).wrap_iter(recording.frames.iter())
}

/// An empty picture that fits a frame, with its title.
fn canvas(recording: &Recording, frame: &Frame, pairs: usize) -> Svg {
    let (view, place) = (View::of(recording.columns(frame)), recording.place(frame));
    let (file, bodies, remark) = (&recording.file, frame.len(), view.remark());
    let side = if recording.options.is_3d { ", seen along z" } else { "" };
    Svg::new(view.area)
        .title(format!("{file}: {bodies} bodies, {pairs} pairs{place}{side}{remark}"))
}
