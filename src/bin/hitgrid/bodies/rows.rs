//! The rows of a file of bodies, checked one by one and kept in the file's order.

use std::path::Path;

use super::labels::LabelColumn;
use super::origin::{Axis, Loss};
use crate::failure::{Failure, quoted, warn};
use crate::table::{Column, Field, Table};

const FRAME: Column = Column {
    name: "frame",
    aliases: &["frameid", "frameno", "framenumber", "frameindex", "frameidx"],
};
const ID: Column = Column {
    name: "id",
    aliases: &["bodyid", "objectid", "particleid", "agentid", "entityid", "trackid"],
};
const CIRCLE: &[Column] = &[
    Column { name: "x", aliases: &["cx", "centerx", "centrex", "posx", "xpos", "positionx"] },
    Column { name: "y", aliases: &["cy", "centery", "centrey", "posy", "ypos", "positiony"] },
    Column { name: "radius", aliases: &["r", "rad", "radii"] },
];
const BOX: &[Column] = &[Column::MIN_X, Column::MIN_Y, Column::MAX_X, Column::MAX_Y];
const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];

pub struct Rows {
    pub file: String,
    pub frames: Option<LabelColumn>,
    pub ids: Option<LabelColumn>,
    /// The three columns of a circle or the four of a box.
    pub columns: Vec<Vec<f64>>,
    pub lines: Vec<u32>,
}

impl Rows {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let mut table = Table::open(path, &[CIRCLE, BOX])?;
        let fields = table.layout();
        let mut frames = table.find(&FRAME)?.map(|field| (field, LabelColumn::default()));
        let mut ids = table.find(&ID)?.map(|field| (field, LabelColumn::default()));
        let mut columns = vec![Vec::new(); fields.len()];
        let mut lines = Vec::new();
        while table.next_row()? {
            for (column, &field) in columns.iter_mut().zip(&fields) {
                column.push(table.coordinate(field)?);
            }
            if let Err(cause) = check_row(&columns, lines.len()) {
                // A misread thousands separator would be the true cause.
                table.check_numbers()?;
                return Err(table.error(cause));
            }
            if let Some((field, frames)) = &mut frames {
                push_frame(&mut table, *field, frames)?;
            }
            if let Some((field, ids)) = &mut ids {
                ids.push(table.text(*field)?).map_err(|cause| table.error(cause))?;
            }
            lines.push(table.record.line() as u32);
        }
        columns.iter_mut().for_each(Vec::shrink_to_fit);
        let (frames, ids) = (frames.map(|(_, column)| column), ids.map(|(_, column)| column));
        let rows = Self { file: table.record.file().to_owned(), frames, ids, columns, lines };
        rows.refuse_totals()?;
        Ok(rows)
    }

    /// A spreadsheet's totals would pass for one more body.
    fn refuse_totals(&self) -> Result<(), Failure> {
        let label = self.ids.as_ref().and_then(LabelColumn::lone_text_at_end);
        match label.filter(|label| TOTALS.contains(&label.to_lowercase().trim_end_matches(':'))) {
            Some(label) => {
                let cause = format!("{} looks like a row of totals; remove it", quoted(label));
                Err(self.error(self.lines.len() - 1, cause))
            }
            None => Ok(()),
        }
    }

    /// What to take from each column before it is rounded to `f32`. Warns if detail is still lost.
    pub fn origins(&self) -> Vec<f64> {
        let fit = |columns: &[&[f64]], size: &dyn Fn(usize) -> f64| {
            let axis = Axis::new(columns, size);
            let origin = axis.best_origin();
            (origin, axis.first_loss(origin))
        };
        let column = |index: usize| self.columns[index].as_slice();
        let is_circles = self.columns.len() == CIRCLE.len();
        let [(x, x_loss), (y, y_loss)] = [0, 1].map(|axis| {
            if is_circles {
                fit(&[column(axis)], &|row| 2.0 * column(2)[row])
            } else {
                let (min, max) = (column(axis), column(axis + 2));
                fit(&[min, max], &|row| max[row] - min[row])
            }
        });
        if let Some(Loss { row, value, error }) = x_loss.or(y_loss) {
            warn(format_args!(
                "{}, line {}: precision is lost: the coordinates span more than 32-bit floats \
                 resolve, and {value} is rounded by {error:.1e}; pairs that nearly touch may be wrong",
                self.file, self.lines[row]
            ));
        }
        if is_circles { vec![x, y, 0.0] } else { vec![x, y, x, y] }
    }

    pub fn error(&self, row: usize, cause: String) -> Failure {
        Failure::at_line(&self.file, self.lines[row].into(), cause)
    }
}

/// The engine checks these too, but only after rounding, and without the line.
fn check_row(columns: &[Vec<f64>], row: usize) -> Result<(), String> {
    let in_order = |axis: &str, min: f64, max: f64| {
        if min <= max {
            Ok(())
        } else {
            Err(format!("min_{axis} ({min}) is above max_{axis} ({max})"))
        }
    };
    match columns {
        [_, _, radii] if radii[row] < 0.0 => Err(format!("radius is negative ({})", radii[row])),
        [min_x, min_y, max_x, max_y] => {
            in_order("x", min_x[row], max_x[row])?;
            in_order("y", min_y[row], max_y[row])
        }
        _ => Ok(()),
    }
}

/// Frames are numbers, so each gets one spelling. Integers skip `f64`, which would merge
/// timestamps in nanoseconds.
fn push_frame(table: &mut Table, field: Field, frames: &mut LabelColumn) -> Result<(), Failure> {
    let pushed = match table.text(field)?.parse::<i64>() {
        Ok(whole) => frames.push(itoa::Buffer::new().format(whole)),
        Err(_) => frames.push(&(table.number(field)? + 0.0).to_string()),
    };
    pushed.map_err(|cause| table.error(cause))
}
