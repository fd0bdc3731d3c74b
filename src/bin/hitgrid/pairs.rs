//! `hitgrid pairs`: the overlapping pairs in a file.

use std::io::{self, Write};
use std::path::PathBuf;

use hitgrid::draw::{Painter, Role, Svg};
use hitgrid::{Contact, Detector, Strategy};

use crate::bodies::{self, Frame, Recording};
use crate::engine::{self, Engine};
use crate::failure::{Failure, note};
use crate::output::{OutputFile, Stdout};
use crate::picture::View;
use crate::{progress, tracy};

/// More normals than this would hide the bodies in a picture.
const MOST_ARROWS: usize = 2000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// CSV with id,x,y,radius or id,min_x,min_y,max_x,max_y, and perhaps frame; - is standard input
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
    let mut detector = args.engine.detector(args.strategy)?;
    let svg = args.svg.map(|path| OutputFile::new(&path, Some(&args.file))).transpose()?;
    let recording = Recording::read(&args.file, &args.reading)?;
    recording.warn_of_rounding();
    let mut printer =
        Printer { recording: &recording, with_contacts: args.contacts, out: Stdout::default() };
    printer.header().map_err(Failure::stdout)?;

    let (mut bodies, mut pairs) = (0, 0);
    let frames = recording.frames.len();
    for frame in progress::bar("pairing", Some(frames as u64)).wrap_iter(recording.frames.iter()) {
        let contacts = recording.contacts(frame, &mut detector)?;
        printer.frame(frame, contacts).map_err(Failure::stdout)?;
        bodies += frame.len();
        pairs += contacts.len();
        tracy::mark_frame();
    }
    if let Some(file) = svg {
        file.write(picture(&recording, &mut detector)?)?;
    }
    printer.out.finish()?;
    match recording.frame_labels {
        Some(_) => note(format_args!("frames: {frames}, rows: {bodies}, pairs: {pairs}")),
        None => note(format_args!("bodies: {bodies}, pairs: {pairs}")),
    }
    Ok(())
}

/// The last frame, on which the detector has just run.
fn picture(recording: &Recording, detector: &mut Detector) -> Result<String, Failure> {
    let Some(frame) = recording.frames.last() else {
        return Ok(Svg::new(Default::default()).title("no bodies").to_string());
    };
    let (columns, stats) = (recording.columns(frame), detector.stats());
    let view = View::of(columns);
    let (bodies, pairs, place) = (stats.bodies, stats.contacts, recording.place(frame));
    let title =
        format!("{}: {bodies} bodies, {pairs} pairs{place}{}", recording.file, view.remark());
    let mut svg = Svg::new(view.area).title(title);
    let area = svg.view();
    let mut painter = Painter::new(&mut svg, area);
    if pairs > MOST_ARROWS {
        painter.hide(Role::Contact);
    }
    painter.regions(detector).bodies(columns.into(), recording.contacts(frame, detector)?);
    Ok(svg.to_string())
}

struct Printer<'a> {
    recording: &'a Recording,
    with_contacts: bool,
    out: Stdout,
}

impl Printer<'_> {
    fn header(&mut self) -> io::Result<()> {
        let frame = if self.recording.frame_labels.is_some() { "frame," } else { "" };
        let contact = if self.with_contacts { ",normal_x,normal_y,depth" } else { "" };
        writeln!(self.out, "{frame}a,b{contact}")
    }

    fn frame(&mut self, frame: &Frame, contacts: &[Contact]) -> io::Result<()> {
        let Self { recording, with_contacts, out } = self;
        let ids = recording.ids(frame);
        for at in sorted_order(contacts, ids.len()) {
            let contact = &contacts[at];
            if let Some(labels) = &recording.frame_labels {
                labels.write(frame.number, out)?;
                out.write_all(b",")?;
            }
            recording.id_labels.write(ids[contact.a], out)?;
            out.write_all(b",")?;
            recording.id_labels.write(ids[contact.b], out)?;
            if *with_contacts {
                // Adding zero turns -0 into 0.
                let (x, y) = (contact.normal.x + 0.0, contact.normal.y + 0.0);
                write!(out, ",{x},{y},{}", contact.depth)?;
            }
            out.write_all(b"\n")?;
        }
        Ok(())
    }
}

/// The positions of the contacts by (a, b), which is by id, since a frame's bodies are.
/// A counting sort of positions takes a fifth of the memory of a sorted copy.
fn sorted_order(contacts: &[Contact], bodies: usize) -> impl Iterator<Item = usize> + use<> {
    let mut next = vec![0u32; bodies];
    contacts.iter().for_each(|contact| next[contact.a] += 1);
    let mut start = 0;
    next.iter_mut().for_each(|count| start += std::mem::replace(count, start));
    let mut order = vec![0u32; contacts.len()];
    for (at, contact) in (0..).zip(contacts) {
        order[next[contact.a] as usize] = at;
        next[contact.a] += 1;
    }
    let contact = |at: &u32| &contacts[*at as usize];
    for partners in order.chunk_by_mut(|first, second| contact(first).a == contact(second).a) {
        partners.sort_unstable_by_key(|at| contact(at).b);
    }
    order.into_iter().map(|at| at as usize)
}
