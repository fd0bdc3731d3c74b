//! Cutting a file's rows into parts of whole frames.

use std::collections::BTreeMap;

use super::cell::Cell;
use super::formats::{Contents, Framing, Row, RowReader};
use super::frames::FrameNumber;
use super::labels::LabelColumn;
use crate::failure::Failure;

/// The most rows that are held at once: those of one frame, or of a recording whose frames are not in order.
pub const MAX_ROWS: usize = 10_000_000;
/// A part ends at the first frame after this many rows. Sorting small frames together takes less time.
const ROWS_PER_PART: usize = 50_000;

/// Some rows, in the file's order.
#[derive(Default)]
pub struct Rows {
    /// Empty if the file is one frame.
    pub frames: Vec<FrameNumber>,
    pub ids: LabelColumn,
    pub planar: Vec<Vec<f64>>,
    pub heights: Vec<Vec<f64>>,
    pub lines: Vec<u64>,
    /// The cell of each frame that is not open.
    pub cells: BTreeMap<FrameNumber, Cell>,
    /// How many rows have no position. Without ids they are kept, since they count in the numbering.
    pub unplaced: usize,
}

/// A frame that comes after a later one.
#[derive(Clone, Copy)]
pub struct Disorder {
    pub line: u64,
    pub frames: [FrameNumber; 2],
}

pub struct Parts {
    reader: Box<dyn RowReader>,
    pub contents: Contents,
    /// The first row of the next part, unless the file has ended.
    row: Row,
    pub has_ended: bool,
    pub disorder: Option<Disorder>,
}

impl Parts {
    pub fn new(mut reader: Box<dyn RowReader>) -> Result<Self, Failure> {
        let (contents, mut row) = (reader.contents(), Row::default());
        let has_ended = !reader.advance(&mut row)?;
        Ok(Self { reader, contents, row, has_ended, disorder: None })
    }

    pub fn next(&mut self) -> Result<Rows, Failure> {
        self.take(ROWS_PER_PART)
    }

    pub fn rest(&mut self) -> Result<Rows, Failure> {
        self.take(usize::MAX)
    }

    fn take(&mut self, least: usize) -> Result<Rows, Failure> {
        let Self { reader, contents, row, has_ended, disorder } = self;
        let (planar, heights) =
            (vec![Vec::new(); contents.planar], vec![Vec::new(); contents.heights]);
        let (mut rows, mut starts_frame) = (Rows { planar, heights, ..Rows::default() }, true);
        while !*has_ended {
            if starts_frame && !reader.cell().is_open() {
                rows.cells.insert(row.frame, reader.cell());
            }
            rows.push(contents, row).map_err(|cause| contents.error(row.line, cause))?;
            let before = row.frame;
            *has_ended = !reader.advance(row)?;
            starts_frame = row.frame != before;
            if starts_frame && row.frame < before {
                disorder.get_or_insert(Disorder { line: row.line, frames: [before, row.frame] });
            }
            if starts_frame && rows.lines.len() >= least {
                break;
            }
        }
        Ok(rows)
    }
}

impl Rows {
    #[inline]
    fn push(&mut self, contents: &Contents, row: &Row) -> Result<(), String> {
        self.unplaced += usize::from(row.planar[0].is_nan());
        if row.planar[0].is_nan() && contents.has_ids {
            return Ok(());
        } else if self.lines.len()
            >= MAX_ROWS + ROWS_PER_PART * usize::from(contents.framing != Framing::OneFrame)
        {
            return Err(format!("more rows than the limit of {MAX_ROWS} in one frame"));
        }
        self.lines.push(row.line);
        self.frames.extend((contents.framing != Framing::OneFrame).then_some(row.frame));
        self.planar.iter_mut().zip(row.planar).for_each(|(column, value)| column.push(value));
        self.heights.iter_mut().zip(row.heights).for_each(|(column, value)| column.push(value));
        if contents.has_ids { self.ids.push(&row.id) } else { Ok(()) }
    }
}
