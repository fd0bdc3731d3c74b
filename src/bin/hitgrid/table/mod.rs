//! Reading tables as people and programs save them: any common separator, line end and decimal mark.

mod given;
mod header;
mod names;
mod number;
mod record;
mod units;
mod width;

use std::fmt::Display;

use header::Header;
pub use header::is_header;
use names::without_brackets;
pub use names::{Column, Field, Layout, Name, Request};
pub use number::{Numbers, looks_numeric};
pub use record::MAX_COLUMNS;
use record::Records;
use units::is_length_unit;
pub use units::{Scale, scales};
use width::Widths;

use crate::failure::{Failure, quoted};
use crate::input::{Lines, check_decoded};

/// A file being read row by row.
pub struct Table {
    pub record: Records,
    header: Header,
    layout: Vec<Field>,
    /// The columns of `layout`.
    columns: Layout,
    widths: Widths,
    numbers: Numbers,
    has_rows: bool,
}

impl Table {
    /// Finds the header, which must have every column of one layout.
    pub fn open(mut file: Lines, request: Request) -> Result<Self, Failure> {
        let top = header::top_lines(&file)?;
        let header = match request.names {
            Some(names) => given::header(
                &file,
                &top,
                names,
                request.layout_in(names).map_err(Failure::Usage)?,
            )?,
            None => Header::find(&file, &top, request)?,
        };
        let blame = |cause| file.error(header.line, cause);
        let columns = request.layout_in(&header.names).map_err(blame)?;
        let layout = columns.iter().filter_map(|column| column.find(&header.names).transpose());
        let layout = layout.collect::<Result<Vec<_>, _>>().map_err(blame)?;
        while file.number < header.lines_above && file.next()?.is_some() {}
        Ok(Self {
            record: Records::new(file, header.separator, header.comment.clone()),
            widths: Widths::new(&header, &layout, request.names.is_some()),
            numbers: Numbers::default(),
            has_rows: false,
            header,
            layout,
            columns,
        })
    }

    /// The fields of the layout that the header has, in that layout's order.
    pub fn layout(&self) -> Vec<Field> {
        self.layout.clone()
    }

    /// Finds a column that may be absent.
    pub fn find(&self, column: &Column) -> Result<Option<Field>, Failure> {
        column.find(self.names()).map_err(|cause| self.header_error(cause))
    }

    /// Units from a row of units are known only after `next_row` has read past that row.
    pub fn names(&self) -> &[Name] {
        &self.header.names
    }

    /// Moves to the next row of data, if there is one. Read to the end before trusting the
    /// numbers: only then is it known whether one was ambiguous or out of place.
    pub fn next_row(&mut self) -> Result<bool, Failure> {
        while self.record.advance()? {
            if self.is_filler() || !self.has_rows && (self.repeats_names() || self.take_units()) {
                continue;
            }
            self.has_rows = true;
            return self.widths.check(&self.record).map(|()| true);
        }
        self.widths.finish(self.record.file())?;
        self.check_numbers().map(|()| false)
    }

    /// Whether this row names the columns again in other words, as TrackMate's second and third do.
    fn repeats_names(&self) -> bool {
        let is_named = |(column, field): (&Column, &Field)| {
            !column.positions(&[Name::new(self.record.field(field.position))]).is_empty()
        };
        self.columns.iter().zip(&self.layout).all(is_named)
    }

    /// Notes this row's units, if it is a row of units.
    fn take_units(&mut self) -> bool {
        let is_none = |cell: &str| matches!(cell, "" | "-");
        let cells = || self.layout.iter().map(|field| self.record.field(field.position));
        let is_units = (cells().any(is_length_unit) || self.record.fields().all(is_none))
            && cells().all(|cell| is_none(cell) || is_length_unit(cell))
            && !self.record.fields().any(looks_numeric);
        for (name, unit) in self.header.names.iter_mut().zip(self.record.fields()) {
            if is_units && !is_none(unit) {
                name.unit = without_brackets(unit).to_owned();
            }
        }
        is_units
    }

    /// Refuses a number that is ambiguous, going by the rows so far.
    pub fn check_numbers(&self) -> Result<(), Failure> {
        match self.numbers.ambiguity(self.header.separator) {
            Some((line, cause)) => Err(Failure::at_line(self.record.file(), line, cause)),
            None => Ok(()),
        }
    }

    /// Whether to skip this row, because it is empty, a comment or a Markdown code fence.
    fn is_filler(&self) -> bool {
        let first = self.record.field(0);
        (first.is_empty() || first.starts_with('#') || first == "```")
            && self.record.fields().skip(1).all(str::is_empty)
    }

    /// A field of this row, which must not be empty.
    pub fn text(&self, field: Field) -> Result<&str, Failure> {
        match self.record.field(field.position) {
            "" if field.position >= self.record.len() => {
                let mismatch = self.widths.mismatch(self.record.len());
                Err(self.error(format_args!("{mismatch}, so {} is missing", field.name)))
            }
            "" => Err(self.error(format_args!("{} is empty", field.name))),
            text => {
                check_decoded(field.name, text).map(|()| text).map_err(|cause| self.error(cause))
            }
        }
    }

    /// A field of this row as a finite number.
    #[inline]
    pub fn number(&mut self, field: Field) -> Result<f64, Failure> {
        let parsed = self.numbers.parse(self.record.field(field.position), self.record.line());
        match parsed {
            Some(value) if value.is_finite() => Ok(value),
            _ => {
                let (name, text) = (field.name, quoted(self.text(field)?));
                let number = if parsed.is_some() { "finite number" } else { "number" };
                Err(self.error(format_args!("{name} is {text}, which is not a {number}")))
            }
        }
    }

    /// A field of this row as a number within the engine's coordinate limit.
    pub fn coordinate(&mut self, field: Field) -> Result<f64, Failure> {
        check_coordinate(field, self.number(field)?).map_err(|cause| self.error(cause))
    }

    /// An error that names this row's line.
    pub fn error(&self, cause: impl Display) -> Failure {
        self.record.error(cause)
    }

    pub fn header_error(&self, cause: impl Display) -> Failure {
        Failure::at_line(self.record.file(), self.header.line, cause)
    }
}

#[inline]
pub fn check_coordinate(field: Field, value: f64) -> Result<f64, String> {
    let limit = hitgrid::MAX_COORDINATE;
    if value.abs() <= f64::from(limit) {
        return Ok(value);
    }
    Err(format!("{} is {value:e}, beyond the coordinate limit of ±{limit:e}", field.name))
}
