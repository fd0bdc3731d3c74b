//! The formats of a file of bodies. Each gives its rows one at a time.

mod dump;
mod npy;
mod table;
mod time;
mod words;
mod xyz;

use std::fmt::Display;

pub use time::Time;

use super::cell::Cell;
use super::fields::Fields;
use super::frames::FrameNumber;
use super::options::Options;
use crate::failure::Failure;
use crate::input::{Content, Input};

#[derive(Clone, Debug, Default)]
pub struct Row {
    pub frame: FrameNumber,
    pub id: String,
    /// x, y and a radius, or the edges of a box, as far as the file has them. x is NaN in a row without a position.
    pub planar: [f64; 4],
    pub heights: [f64; 2],
    pub line: u64,
}

/// What the rows of a file hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contents {
    pub file: String,
    /// How many of a row's `planar` and `heights` are given.
    pub planar: usize,
    pub heights: usize,
    pub has_ids: bool,
    pub framing: Framing,
    /// An array has rows in place of lines.
    is_array: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Framing {
    #[default]
    OneFrame,
    /// Each row names its frame.
    ByRow,
    /// The rows of a frame come together, though the frames may be in any order.
    Whole,
}

impl Contents {
    fn new(file: &str, fields: &Fields, framing: Framing) -> Self {
        let (planar, heights, has_ids) =
            (fields.planar.len(), fields.heights.len(), fields.id.is_some());
        Self { file: file.into(), planar, heights, has_ids, framing, is_array: false }
    }

    pub fn is_boxes(&self) -> bool {
        self.planar == 4
    }

    /// Names a line, or an array's row.
    pub fn place(&self, line: u64) -> String {
        format!("{} {line}", if self.is_array { "row" } else { "line" })
    }

    pub fn error(&self, line: u64, cause: impl Display) -> Failure {
        Failure::in_file(format_args!("{}, {}", self.file, self.place(line)), cause)
    }
}

pub trait RowReader {
    fn contents(&self) -> Contents;

    /// Reads the next row, if there is one.
    fn advance(&mut self, row: &mut Row) -> Result<bool, Failure>;

    /// The cell of the last row's frame.
    fn cell(&self) -> Cell {
        Cell::default()
    }
}

/// Starts to read a file in the format that its content shows. `time` keeps what the first reading learns.
pub fn open(
    input: &Input,
    options: &Options,
    time: &mut Time,
) -> Result<Box<dyn RowReader>, Failure> {
    Ok(match input.read()? {
        Content::Npy(bytes) => Box::new(npy::Array::open(&input.name, bytes, options)?),
        Content::Text(lines) if dump::is_dump(&lines) => {
            Box::new(dump::Dump::open(lines, options)?)
        }
        Content::Text(lines) if xyz::is_xyz(input, &lines, options) => {
            Box::new(xyz::Xyz::open(lines, options)?)
        }
        Content::Text(lines) => Box::new(table::TableRows::open(input, lines, options, time)?),
    })
}
