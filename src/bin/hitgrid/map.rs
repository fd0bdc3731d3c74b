//! `hitgrid map`: what a Tiled map gives the engine.

mod picture;
mod probe;
mod summary;

use std::io::{self, Read};
use std::path::PathBuf;

use hitgrid::tiled::{Limit, LoadError, Loader, Map, TileSolid, read_from_disk};

use crate::failure::{Failure, warn};
use crate::input::Input;
use crate::output::{OutputFile, print};

#[derive(clap::Args)]
pub struct Args {
    /// A map from Tiled (.tmx or .tmj), or - for standard input
    file: PathBuf,
    /// Print the description as JSON
    #[arg(long, conflicts_with = "probe")]
    json: bool,
    /// Draw the map's solids and objects to this file
    #[arg(long, value_name = "OUT")]
    svg: Option<PathBuf>,
    /// What part of a tile the picture shows as solid
    #[arg(long, value_enum, default_value = "shapes-or-cell", requires = "svg")]
    solid: Solid,
    /// Test each row of layer,min_x,min_y,max_x,max_y, and print coarse,precise: whether the box
    /// overlaps a filled cell, and a pixel with alpha of 128 or more
    #[arg(long, value_name = "BOXES.csv")]
    probe: Option<PathBuf>,
    /// The encoding of the boxes, if they have no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME", requires = "probe", value_parser = crate::input::encoding)]
    encoding: Option<&'static encoding_rs::Encoding>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Solid {
    /// The whole cell
    Cell,
    /// Its collision shapes, if it has any
    Shapes,
    /// Its collision shapes, or else the whole cell
    ShapesOrCell,
    /// Its opaque pixels
    Alpha,
}

impl From<Solid> for TileSolid {
    fn from(solid: Solid) -> Self {
        match solid {
            Solid::Cell => Self::Cell,
            Solid::Shapes => Self::Shapes,
            Solid::ShapesOrCell => Self::ShapesOrCell,
            Solid::Alpha => Self::Alpha,
        }
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        Self::Data(error.to_string())
    }
}

pub fn run(args: Args) -> Result<(), Failure> {
    if args.file == *"-" && args.probe.as_deref().is_some_and(|probe| probe == "-") {
        return Err(Failure::Usage("the map and the probes cannot both be standard input".into()));
    }
    if let Some((svg, probe)) = args.svg.as_ref().zip(args.probe.as_ref()) {
        OutputFile::new(svg, Some(probe))?;
    }
    let svg = args.svg.map(|path| OutputFile::new(&path, Some(&args.file))).transpose()?;
    let source = Source::open(args.file)?;

    let map = source.load(Loader::new().solid(if svg.is_some() {
        args.solid.into()
    } else {
        TileSolid::Cell
    }))?;
    map.warnings().iter().for_each(warn);
    let picture = svg.is_some().then(|| picture::draw(&map, &source.name)).transpose()?;
    let text = match args.probe.map(|path| Input::open(&path, args.encoding)).transpose()? {
        Some(boxes) if picture.is_some() => {
            drop(map);
            probe::answer(&boxes, source.load(Loader::new())?, &source)?
        }
        Some(boxes) => probe::answer(&boxes, map, &source)?,
        None if args.json => summary::json(&map),
        None => summary::table(&map),
    };
    if let Some((file, picture)) = svg.zip(picture) {
        file.write(picture)?;
    }
    print(&text)
}

/// A map that can be loaded more than once, even from a pipe.
struct Source {
    name: PathBuf,
    piped: Option<Vec<u8>>,
}

impl Source {
    fn open(path: PathBuf) -> Result<Self, Failure> {
        let (name, pipe): (_, io::Result<Box<dyn Read>>) = if path == *"-" {
            ("standard input".into(), Ok(Box::new(io::stdin())))
        } else if path.is_file() {
            return Ok(Self { name: path, piped: None });
        } else {
            let file = std::fs::File::open(&path);
            (path, file.map(|file| Box::new(file) as _))
        };
        let mut bytes = Vec::new();
        let read =
            pipe.and_then(|pipe| pipe.take(Limit::FileBytes.max() + 1).read_to_end(&mut bytes));
        read.map_err(|error| {
            Failure::in_file(name.display(), format_args!("cannot read the map: {error}"))
        })?;
        Ok(Self { name, piped: Some(bytes) })
    }

    fn load(&self, loader: Loader) -> Result<Map, LoadError> {
        let loader = loader.recenter(true);
        match &self.piped {
            Some(bytes) => loader.load_bytes(bytes, &self.name, read_from_disk),
            None => loader.load(&self.name),
        }
    }
}
