//! A file of bodies, sorted by frame and id and ready for a search.

mod frames;
mod labels;
mod options;
mod origin;
mod rows;
mod schema;
mod warnings;

use std::ops::Range;
use std::path::Path;

use hitgrid::scenes::Columns;
use hitgrid::{Contact, Detector, Wrap};
pub use labels::{Key, Labels};
pub use options::{Options, Periods};
use rayon::slice::ParallelSliceMut;
use rows::Rows;

use crate::failure::{Failure, quoted, warn};

/// The bodies of one frame.
#[derive(Clone, Debug)]
pub struct Frame {
    pub number: Key,
    rows: Range<usize>,
}

impl Frame {
    pub fn len(&self) -> usize {
        self.rows.len()
    }
}

/// A file of bodies. Without a `frame` column, it is a recording of one frame.
#[derive(Debug)]
pub struct Recording {
    pub file: String,
    pub options: Options,
    pub frames: Vec<Frame>,
    /// Absent if the file has no `frame` column.
    pub frame_labels: Option<Labels>,
    pub id_labels: Labels,
    ids: Vec<Key>,
    /// The detector's input, in `f32`. Coordinates may be measured from a shifted origin.
    columns: Vec<Vec<f32>>,
    wrap: Wrap,
    rounding_warning: Option<String>,
    /// For the point search, with `--within`: the coordinates on each axis, as the file has them.
    points: Vec<Vec<f64>>,
}

impl Recording {
    pub fn read(path: &Path, options: &Options) -> Result<Self, Failure> {
        let mut rows = Rows::read(path, options)?;
        let (frame_keys, frame_labels) = rows.frames.take().unzip();
        let (id_keys, id_labels) = rows.ids.take().unzip();
        let frame_of = |row: u32| frame_keys.as_ref().map_or(Key(0), |keys| keys[row as usize]);
        let id_of = |row: u32| id_keys.as_ref().map_or(Key(row.into()), |keys| keys[row as usize]);
        let id_labels = id_labels.unwrap_or_default();

        let mut order: Vec<u32> = (0..rows.lines.len() as u32).collect();
        order.par_sort_unstable_by_key(|&row| (frame_of(row), id_of(row), row));
        let (mut frames, mut ids) = (Vec::new(), Vec::with_capacity(order.len()));
        for members in order.chunk_by(|&a, &b| frame_of(a) == frame_of(b)) {
            let (number, start) = (frame_of(members[0]), ids.len());
            match id_keys {
                Some(_) => ids.extend(members.iter().map(|&row| id_of(row))),
                None => ids.extend((0..members.len() as i64).map(Key)),
            }
            if let Some(at) = ids[start..].windows(2).position(|pair| pair[0] == pair[1]) {
                let id = quoted(&id_labels.text(ids[start + at]));
                let place = in_frame(frame_labels.as_ref(), number);
                let first = rows.lines[members[at] as usize];
                let cause = format!("the id {id} is repeated{place}; it is also on line {first}");
                return Err(rows.error(members[at + 1] as usize, cause));
            }
            frames.push(Frame { number, rows: start..ids.len() });
        }

        let (origins, rounding_warning) = rows.origins();
        let wrap = wrap_from(&origins, options.periods())?;
        let axes = rows.columns[..2].iter().chain(&rows.zs).filter(|_| options.within.is_some());
        let points =
            axes.map(|axis| order.iter().map(|&row| axis[row as usize]).collect()).collect();
        let narrowed = |(column, origin): (Vec<f64>, f64)| {
            order.iter().map(|&row| (column[row as usize] - origin) as f32).collect()
        };
        let columns = rows.columns.into_iter().zip(origins).map(narrowed).collect();
        Ok(Self {
            file: rows.file,
            options: options.clone(),
            frames,
            frame_labels,
            id_labels,
            ids,
            columns,
            wrap,
            rounding_warning,
            points,
        })
    }

    /// Warns if the detector's `f32` cannot hold the coordinates.
    pub fn warn_of_rounding(&self) {
        self.rounding_warning.iter().for_each(warn);
    }

    /// A frame's ids, ascending, in the order of its columns.
    pub fn ids(&self, frame: &Frame) -> &[Key] {
        &self.ids[frame.rows.clone()]
    }

    pub fn columns(&self, frame: &Frame) -> Columns<'_> {
        let column = |index: usize| &self.columns[index][frame.rows.clone()];
        match self.columns.len() {
            3 => Columns::Circles(std::array::from_fn(column)),
            _ => Columns::Boxes(std::array::from_fn(column)),
        }
    }

    /// A frame's coordinates on each axis. Only a file that was read for `--within` has them.
    pub fn points<const D: usize>(&self, frame: &Frame) -> [&[f64]; D] {
        std::array::from_fn(|axis| &self.points[axis][frame.rows.clone()])
    }

    pub fn busiest_frame(&self) -> Option<&Frame> {
        self.frames.iter().max_by_key(|frame| frame.len())
    }

    pub fn contacts<'d>(
        &self,
        frame: &Frame,
        detector: &'d mut Detector,
    ) -> Result<&'d [Contact], Failure> {
        detector.set_wrap(self.wrap);
        detector.contacts(self.columns(frame).into()).map_err(|error| self.refusal(frame, &error))
    }

    /// Text that names a frame in a message. It is empty if the file is not a recording.
    pub fn place(&self, frame: &Frame) -> String {
        in_frame(self.frame_labels.as_ref(), frame.number)
    }

    /// Copies some frames, without their labels. `keep` selects bodies, given a frame's columns and
    /// a body's index in them.
    pub fn subset(&self, frames: &[&Frame], keep: impl Fn(Columns, usize) -> bool) -> Self {
        let mut rows = Vec::new();
        let kept = |frame: &&Frame| {
            let (start, columns) = (rows.len(), self.columns(frame));
            rows.extend(frame.rows.clone().filter(|row| keep(columns, row - frame.rows.start)));
            Frame { number: frame.number, rows: start..rows.len() }
        };
        let frames = frames.iter().map(kept).collect();
        Self {
            file: self.file.clone(),
            options: self.options.clone(),
            frames,
            frame_labels: None,
            id_labels: Labels::default(),
            ids: picked(&self.ids, &rows),
            columns: self.columns.iter().map(|column| picked(column, &rows)).collect(),
            wrap: self.wrap,
            rounding_warning: None,
            points: self.points.iter().map(|axis| picked(axis, &rows)).collect(),
        }
    }

    pub fn refusal(&self, frame: &Frame, error: &hitgrid::Error) -> Failure {
        let place = self.place(frame);
        let advice = match error {
            hitgrid::Error::TooManyPairs { .. } => {
                "; look for many bodies in one place, or raise --pair-limit"
            }
            _ => "",
        };
        Failure::in_file(&self.file, format_args!("{error}{place}{advice}"))
    }
}

fn picked<T: Copy>(column: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| column[row]).collect()
}

/// The detector's wrap, for coordinates that are measured from these origins.
fn wrap_from(origins: &[f64], [x, y, _]: Periods) -> Result<Wrap, Failure> {
    // Only a range's length affects the pairs, and `f32` keeps that best near zero.
    let near_zero = |range: Range<f64>, origin: f64| {
        let length = range.end - range.start;
        let start = (range.start - origin) % length;
        start as f32..(start + length) as f32
    };
    let wrap = x.map_or(Ok(Wrap::NONE), |x| Wrap::NONE.with_x(near_zero(x, origins[0])));
    let wrap = wrap.and_then(|wrap| y.map_or(Ok(wrap), |y| wrap.with_y(near_zero(y, origins[1]))));
    wrap.map_err(|error| Failure::Usage(format!("--wrap: {error}")))
}

fn in_frame(labels: Option<&Labels>, number: Key) -> String {
    labels.map(|labels| format!(" in frame {}", labels.text(number))).unwrap_or_default()
}
