//! `hitgrid pairs`: the overlapping pairs in a file.

mod printer;

use std::path::PathBuf;

use hitgrid::Strategy;
use hitgrid::draw::{Painter, Role, Svg};
use printer::Printer;

use crate::bodies::{self, BodyFile, Frame, Recording};
use crate::engine::{self, Engine};
use crate::failure::{Failure, warn};
use crate::output::OutputFile;
use crate::picture::View;
use crate::search::{Method, Searcher};
use crate::sketch::Sketch;
use crate::tracy;

/// More normals than this would hide the bodies in a picture.
const MOST_ARROWS: usize = 2000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A table with id,x,y,radius or id,min_x,min_y,max_x,max_y, and perhaps frame; a LAMMPS dump, an XYZ
    /// file or a NumPy array; any of these in gzip; - is standard input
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
    let file = BodyFile::open(&args.file, &args.reading)?;
    let uses_strategy = args.reading.within.is_none() && file.description.suits_strategies();
    if !uses_strategy && args.strategy != Strategy::Auto {
        warn(
            "--strategy has no effect with --within, on spheres or in a tilted cell, which use the point search",
        );
    }
    let method = if uses_strategy { Method::Detector(args.strategy) } else { Method::Points };
    let mut searcher = Searcher::new(args.engine, method, args.contacts)?;
    let (mut printer, mut last) = (Printer::new(&file.description, args.contacts)?, None);
    for part in file.parts_once()? {
        let part = part?;
        printer.count_unplaced(&part);
        for frame in &part.frames {
            searcher.search(&part, frame, &mut printer)?;
            tracy::mark_frame();
        }
        last = Some(part).filter(|part| svg.is_some() && !part.frames.is_empty()).or(last);
    }
    if let Some(file) = svg {
        let drawn = last
            .and_then(|part| Some(picture(&mut searcher, method, &part, part.frames.last()?)))
            .transpose()?;
        file.write(
            drawn.unwrap_or_else(|| Svg::new(Default::default()).title("no bodies")).to_string(),
        )?;
    }
    printer.finish()
}

fn picture(
    searcher: &mut Searcher,
    method: Method,
    recording: &Recording,
    frame: &Frame,
) -> Result<Svg, Failure> {
    let sketch = Sketch::of(searcher, recording, frame)?;
    let (view, place, pairs) = (View::of(sketch.columns()), recording.place(frame), sketch.pairs);
    let (file, bodies) = (&recording.description.contents.file, frame.len());
    let title =
        format!("{file}: {bodies} bodies, {pairs} pairs{place}{}{}", sketch.remark, view.remark());
    let mut svg = Svg::new(view.area).title(title);
    let area = svg.view();
    let mut painter = Painter::new(&mut svg, area);
    if pairs > MOST_ARROWS {
        painter.hide(Role::Contact);
    }
    if let Some(strategy) = method.strategy() {
        sketch.paint_regions(&mut painter, strategy);
    }
    sketch.paint(&mut painter);
    Ok(svg)
}
