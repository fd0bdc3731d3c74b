//! Some frames of a file, sorted by frame and id and ready for a search.

use std::ops::Range;
use std::rc::Rc;

use rayon::slice::ParallelSliceMut;

use super::Description;
use super::cell::Cell;
use super::frames::FrameNumber;
use super::labels::{Key, Labels};
use super::rows::Rows;
use crate::failure::{Failure, quoted};

/// The bodies of one frame.
#[derive(Clone, Debug)]
pub struct Frame {
    pub number: FrameNumber,
    rows: Range<usize>,
    /// Its cell's place among those of the recording.
    cell: usize,
}

impl Frame {
    pub fn len(&self) -> usize {
        self.rows.len()
    }
}

#[derive(Debug)]
pub struct Recording {
    pub description: Rc<Description>,
    pub frames: Vec<Frame>,
    pub id_labels: Labels,
    /// How many rows were left out for having no position.
    pub unplaced: usize,
    ids: Vec<Key>,
    /// The three columns of circles or the four of boxes. With `--within`, a point is a circle whose
    /// diameter is that distance, so that the circles of a pair overlap.
    planar: Vec<Vec<f64>>,
    /// In 3D, the z of the centers, or the two of the boxes.
    heights: Vec<Vec<f64>>,
    cells: Vec<Cell>,
}

impl Recording {
    pub fn new(rows: Rows, description: &Rc<Description>) -> Result<Self, Failure> {
        let Description { contents, options, space, has_text_ids, .. } = &**description;
        let Rows { frames: numbers, ids, planar, heights, lines, cells: own_cells, unplaced } =
            rows;
        let (keys, id_labels) = ids.finish(*has_text_ids);
        let frame_of = |row: u32| numbers.get(row as usize).copied().unwrap_or_default();
        let mut order: Vec<u32> = (0..lines.len() as u32).collect();
        order.par_sort_unstable_by_key(|&row| (frame_of(row), keys.get(row as usize), row));

        let (mut frames, mut ids, mut cells) =
            (Vec::new(), Vec::with_capacity(order.len()), Vec::new());
        let is_placed = |row: &u32| !planar[0][*row as usize].is_nan();
        for members in order.chunk_by(|&a, &b| frame_of(a) == frame_of(b)) {
            let (number, start) = (frame_of(members[0]), ids.len());
            let refusal = |member: usize, cause: String| {
                contents.error(lines[members[member] as usize], cause)
            };
            let placed = (0..).zip(members).filter(|(_, row)| is_placed(row));
            ids.extend(
                placed.map(|(rank, &row)| keys.get(row as usize).copied().unwrap_or(Key(rank))),
            );
            if let Some(at) = ids[start..].windows(2).position(|pair| pair[0] == pair[1]) {
                let (id, first) = (
                    quoted(&id_labels.text(ids[start + at])),
                    contents.place(lines[members[at] as usize]),
                );
                return Err(refusal(
                    at + 1,
                    format!(
                        "the id {id} is repeated{}; it is also on {first}",
                        place(description, number)
                    ),
                ));
            }
            let height = |member: usize| heights[0][members[member] as usize];
            if let Some(member) = (0..members.len())
                .filter(|_| !space.is_3d && !heights.is_empty())
                .find(|&member| height(member) != height(0))
            {
                return Err(refusal(
                    member,
                    "z varies here, but not at the start of the file; give --3d or --2d".into(),
                ));
            }
            let cell = description.cell(own_cells.get(&number).copied().unwrap_or_default()).ok_or_else(|| {
                refusal(0, "this frame's cell is tilted out of the plane, so it has no flat form; give --3d, or --wrap".into())
            })?;
            if cells.last() != Some(&cell) {
                cells.push(cell);
            }
            frames.extend((ids.len() > start).then(|| Frame {
                number,
                rows: start..ids.len(),
                cell: cells.len() - 1,
            }));
        }

        order.retain(is_placed);
        let sorted =
            |column: Vec<f64>| Vec::from_iter(order.iter().map(|&row| column[row as usize]));
        let mut planar = Vec::from_iter(planar.into_iter().map(sorted));
        planar.extend(
            options
                .radius
                .or(options.within.map(|distance| distance / 2.0))
                .map(|radius| vec![radius; order.len()]),
        );
        let heights = heights.into_iter().filter(|_| space.is_3d).map(sorted).collect();
        Ok(Self {
            description: Rc::clone(description),
            frames,
            id_labels,
            unplaced,
            ids,
            planar,
            heights,
            cells,
        })
    }

    /// A frame's ids, ascending, in the order of its columns.
    pub fn ids(&self, frame: &Frame) -> &[Key] {
        &self.ids[frame.rows.clone()]
    }

    /// The first `N` of a frame's columns in the plane.
    pub fn planar<const N: usize>(&self, frame: &Frame) -> [&[f64]; N] {
        std::array::from_fn(|column| &self.planar[column][frame.rows.clone()])
    }

    pub fn heights<const N: usize>(&self, frame: &Frame) -> [&[f64]; N] {
        std::array::from_fn(|column| &self.heights[column][frame.rows.clone()])
    }

    pub fn cell(&self, frame: &Frame) -> &Cell {
        &self.cells[frame.cell]
    }

    pub fn busiest_frame(&self) -> Option<&Frame> {
        self.frames.iter().max_by_key(|frame| frame.len())
    }

    pub fn most_bodies(&self) -> usize {
        self.busiest_frame().map_or(0, Frame::len)
    }

    /// Text that names a frame in a message. It is empty if the file is not a recording.
    pub fn place(&self, frame: &Frame) -> String {
        place(&self.description, frame.number)
    }

    /// Copies some frames, without their labels. `keep` selects bodies, given a body's index and its x.
    pub fn subset(&self, frames: &[Frame], keep: impl Fn(usize, f64) -> bool) -> Self {
        let mut rows = Vec::new();
        let kept = |frame: &Frame| {
            let start = rows.len();
            rows.extend(
                frame.rows.clone().filter(|&row| keep(row - frame.rows.start, self.planar[0][row])),
            );
            Frame { rows: start..rows.len(), ..*frame }
        };
        let frames = frames.iter().map(kept).collect();
        let picked = |columns: &[Vec<f64>]| {
            columns.iter().map(|column| rows.iter().map(|&row| column[row]).collect()).collect()
        };
        Self {
            description: Rc::clone(&self.description),
            frames,
            id_labels: Labels::default(),
            unplaced: 0,
            ids: rows.iter().map(|&row| self.ids[row]).collect(),
            planar: picked(&self.planar),
            heights: picked(&self.heights),
            cells: self.cells.clone(),
        }
    }

    pub fn refusal(&self, frame: &Frame, error: &hitgrid::Error) -> Failure {
        let advice = match error {
            hitgrid::Error::TooManyPairs { .. } => {
                "; look for many bodies in one place, or raise --pair-limit"
            }
            _ => "",
        };
        Failure::in_file(
            &self.description.contents.file,
            format_args!("{error}{}{advice}", self.place(frame)),
        )
    }
}

fn place(description: &Description, number: FrameNumber) -> String {
    if description.has_frames() { format!(" in frame {number}") } else { String::new() }
}
