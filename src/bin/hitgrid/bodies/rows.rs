//! The rows of a file of bodies, checked one by one and kept in the file's order.

use std::path::Path;

use super::frames::Frames;
use super::labels::{Key, LabelColumn, Labels};
use super::options::Options;
use super::origin::{Axis, PrecisionLoss};
use super::schema::{BOX, CIRCLE, CIRCLE_BY_DIAMETER, DIAMETER, ID, POINT, POINT_3D};
use super::warnings;
use crate::failure::{Failure, quoted};
use crate::table::{Field, Name, Request, Table};

const TOTALS: [&str; 4] = ["total", "totals", "grand total", "sum"];

pub struct Rows {
    pub file: String,
    pub frames: Option<(Vec<Key>, Labels)>,
    pub ids: Option<(Vec<Key>, Labels)>,
    /// The three columns of a circle or the four of a box. With `--within`, a point is stored as a
    /// circle whose diameter is that distance, so that the circles of a pair overlap.
    pub columns: Vec<Vec<f64>>,
    /// The z coordinates, which are read only with `--3d`.
    pub zs: Option<Vec<f64>>,
    pub lines: Vec<u32>,
}

impl Rows {
    pub fn read(path: &Path, options: &Options) -> Result<Self, Failure> {
        let mut table = open(path, options)?;
        let fields = table.layout();
        let mut frames = Frames::of(&table)?;
        let mut ids = table.find(&ID)?.map(|field| (field, LabelColumn::default()));
        let mut columns = vec![Vec::new(); fields.len()];
        let mut lines = Vec::new();
        while table.next_row()? {
            for (column, &field) in columns.iter_mut().zip(&fields) {
                column.push(table.coordinate(field)?);
            }
            if !options.is_3d
                && let Err(cause) = check_row(&columns, &fields, lines.len())
            {
                // Report an ambiguous number first, since a misread thousands separator may have
                // caused this error.
                table.check_numbers()?;
                return Err(table.error(cause));
            }
            frames.push(&mut table)?;
            if let Some((field, ids)) = &mut ids {
                ids.push(table.text(*field)?).map_err(|cause| table.error(cause))?;
            }
            lines.push(table.record.line() as u32);
        }
        columns.iter_mut().for_each(Vec::shrink_to_fit);
        let zs = columns.pop_if(|_| options.is_3d);
        if let Some(radius) = options.radius.or(options.within.map(|distance| distance / 2.0)) {
            columns.push(vec![radius; lines.len()]);
        } else if fields[2].name == DIAMETER.name {
            columns[2].iter_mut().for_each(|diameter| *diameter /= 2.0);
        }

        let file = table.record.file().to_owned();
        let mut rows = Self { file, frames: None, ids: None, columns, zs, lines };
        if let Some((_, ids)) = ids {
            rows.refuse_totals(&ids)?;
            rows.ids = Some(ids.finish());
        }
        let id_keys = rows.ids.as_ref().map(|(keys, _)| keys.as_slice());
        rows.frames = frames.finish(&rows.file, id_keys)?.map(LabelColumn::finish);
        warnings::unused_facts(&table, options);
        Ok(rows)
    }

    /// Checks for a spreadsheet's row of totals, which would otherwise be read as one more body.
    fn refuse_totals(&self, ids: &LabelColumn) -> Result<(), Failure> {
        let label = ids.lone_text_at_end();
        match label.filter(|label| TOTALS.contains(&label.to_lowercase().trim_end_matches(':'))) {
            Some(label) => {
                let cause = format!("{} looks like a row of totals; remove it", quoted(label));
                Err(self.error(self.lines.len() - 1, cause))
            }
            None => Ok(()),
        }
    }

    /// The origin to subtract from each column before it is rounded to `f32`, and a warning if
    /// precision is still lost.
    pub fn origins(&self) -> (Vec<f64>, Option<String>) {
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
        let warning = x_loss.or(y_loss).map(|PrecisionLoss { row, value, error }| {
            format!(
                "{}, line {}: precision is lost: the coordinates span more than 32-bit floats \
                 resolve, and {value} is rounded by {error:.1e}; pairs that nearly touch may be wrong",
                self.file, self.lines[row]
            )
        });
        (if is_circles { vec![x, y, 0.0] } else { vec![x, y, x, y] }, warning)
    }

    pub fn error(&self, row: usize, cause: String) -> Failure {
        Failure::at_line(&self.file, self.lines[row].into(), cause)
    }
}

fn open(path: &Path, options: &Options) -> Result<Table, Failure> {
    options.check()?;
    let given: Vec<_> = options.columns.iter().map(|name| Name::new(name.trim())).collect();
    warnings::unknown_names(&given);
    let names = (!given.is_empty()).then_some(given.as_slice());
    let points = Request {
        layouts: if options.is_3d { &[POINT_3D] } else { &[POINT] },
        fallbacks: &[],
        names,
        advice: if names.is_some() { "" } else { "; for other names or no header, give --columns" },
    };
    let bodies = Request {
        layouts: &[CIRCLE, BOX],
        fallbacks: &[CIRCLE_BY_DIAMETER],
        names,
        advice: &format!("; without radii, give --radius or --within{}", points.advice),
    };
    Table::open_for(path, if options.radius.or(options.within).is_some() { points } else { bodies })
}

/// The library checks these values too, but only after rounding, and it cannot name the line.
fn check_row(columns: &[Vec<f64>], fields: &[Field], row: usize) -> Result<(), String> {
    let in_order = |axis: &str, min: f64, max: f64| {
        if min <= max {
            Ok(())
        } else {
            Err(format!("min_{axis} ({min}) is above max_{axis} ({max})"))
        }
    };
    match columns {
        [_, _, sizes] if sizes[row] < 0.0 => {
            Err(format!("{} is negative ({})", fields[2].name, sizes[row]))
        }
        [min_x, min_y, max_x, max_y] => {
            in_order("x", min_x[row], max_x[row])?;
            in_order("y", min_y[row], max_y[row])
        }
        _ => Ok(()),
    }
}
