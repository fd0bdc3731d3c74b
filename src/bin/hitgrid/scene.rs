//! `hitgrid scene`: a benchmark scene as CSV.

use std::io::{self, BufWriter, Write};

use hitgrid::scenes::{Columns, Scene, SceneKind};

use crate::engine::{count, named};
use crate::failure::Failure;
use crate::progress;

pub const DEFAULT_BODIES: usize = 100_000;
pub const DEFAULT_SEED: u64 = 1;
pub const MAX_FRAMES: usize = 1_000_000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The scene to write
    #[arg(ignore_case = true, value_parser = named::<SceneKind>(SceneKind::ALL.iter().map(|kind| kind.name())))]
    name: SceneKind,
    /// How many bodies it has
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BODIES, value_parser = count(0, Scene::MAX_BODIES))]
    bodies: usize,
    /// Write a recording of this many frames [default: one frame, with no frame column]
    #[arg(long, value_name = "N", value_parser = count(1, MAX_FRAMES))]
    frames: Option<usize>,
    /// The same seed gives the same scene
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let scene = Scene::new(args.name, args.bodies, args.seed)?;
    write(scene, args.frames, &mut BufWriter::new(io::stdout().lock())).map_err(Failure::stdout)
}

fn write(mut scene: Scene, frames: Option<usize>, out: &mut impl Write) -> io::Result<()> {
    let header = match scene.columns() {
        Columns::Circles(_) => "id,x,y,radius",
        Columns::Boxes(_) => "id,min_x,min_y,max_x,max_y",
    };
    writeln!(out, "{}{header}", if frames.is_some() { "frame," } else { "" })?;
    let count = frames.unwrap_or(1);
    for frame in progress::bar("writing", Some(count as u64)).wrap_iter(0..count) {
        let prefix = frames.map(|_| format!("{frame},")).unwrap_or_default();
        write_set(scene.columns(), &prefix, 0, out)?;
        if let Some(targets) = scene.targets() {
            write_set(targets, &prefix, scene.columns().len(), out)?;
        }
        scene.step();
    }
    out.flush()
}

fn write_set(set: Columns, prefix: &str, first_id: usize, out: &mut impl Write) -> io::Result<()> {
    for body in 0..set.len() {
        write!(out, "{prefix}{}", first_id + body)?;
        set.as_slice().iter().try_for_each(|column| write!(out, ",{}", column[body]))?;
        out.write_all(b"\n")?;
    }
    Ok(())
}
