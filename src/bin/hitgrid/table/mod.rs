//! Reading tables as people and programs save them: any common separator, encoding, line end and
//! decimal mark.

mod dump;
mod given;
mod header;
mod lines;
mod names;
mod number;
mod record;
mod width;

use std::fmt::Display;
use std::path::Path;

pub use dump::Dump;
use header::Header;
use lines::Lines;
pub use names::{Column, Layout, Name, Request};
use names::{is_length_unit, listed, without_brackets};
pub use number::Numbers;
use number::looks_numeric;
use record::Records;
use width::Widths;

use crate::failure::{Failure, quoted};

/// The most rows of data in a file.
const MAX_ROWS: usize = 10_000_000;

/// Where a [`Column`] is in one table.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: &'static str,
    position: usize,
}

/// A file being read row by row.
pub struct Table {
    pub record: Records,
    /// Present if the file is a LAMMPS dump.
    pub dump: Option<Dump>,
    header: Header,
    layout: Vec<Field>,
    widths: Widths,
    numbers: Numbers,
    rows: usize,
}

impl Table {
    /// Opens a file, or standard input for `-`, whose header has every column of one layout.
    pub fn open(path: &Path, layouts: &[Layout]) -> Result<Self, Failure> {
        Self::open_for(path, Request { layouts, ..Request::default() })
    }

    pub fn open_for(path: &Path, request: Request) -> Result<Self, Failure> {
        let given_layout = request.names.map(|names| {
            let usage = || {
                Failure::Usage(format!("--columns: {}{}", request.expectation(), request.advice))
            };
            request.layouts_in(names).first().copied().ok_or_else(usage)
        });
        let given = request.names.zip(given_layout.transpose()?);
        let mut file = Lines::open(path)?;
        let top = header::top_lines(&file)?;
        let (dump, header) = match (Dump::open(&file, &top, request.names)?, given) {
            (Some((dump, header)), _) if header.serves(request) => (Some(dump), header),
            (Some((_, header)), _) => {
                return Err(header::refusal(&file, &top, std::iter::once(header), request));
            }
            (None, Some((names, layout))) => (None, given::header(&file, &top, names, layout)?),
            (None, None) => (None, Header::find(&file, &top, request)?),
        };
        while file.number < header.lines_above && file.next()?.is_some() {}
        let mut table = Self {
            record: Records::new(file, header.separator, header.comment.clone()),
            dump,
            layout: Vec::new(),
            widths: Widths::new(&header, given.is_some()),
            numbers: Numbers::default(),
            rows: 0,
            header,
        };
        table.layout = table.choose_layout(request)?;
        Ok(table)
    }

    fn choose_layout(&self, request: Request) -> Result<Vec<Field>, Failure> {
        match request.layouts_in(&self.header.names)[..] {
            [layout] => layout.iter().filter_map(|column| self.find(column).transpose()).collect(),
            ref several => {
                let both: Vec<_> = several.iter().map(|layout| listed(*layout, ",")).collect();
                let both = both.join(" and ");
                Err(self.header_error(format_args!("the header has both {both}; rename one set")))
            }
        }
    }

    /// The fields of the layout that the header has, in that layout's order.
    pub fn layout(&self) -> Vec<Field> {
        self.layout.clone()
    }

    /// Finds a column that may be absent.
    pub fn find(&self, column: &Column) -> Result<Option<Field>, Failure> {
        match column.positions(&self.header.names)[..] {
            [] => Ok(None),
            [position] => Ok(Some(Field { name: column.name, position })),
            [first, second, ..] => {
                let (name, first, second) = (column.name, first + 1, second + 1);
                Err(self.header_error(format_args!("columns {first} and {second} are both {name}")))
            }
        }
    }

    /// The file's name and unit for a field. Units from a row of units are known only after
    /// `next_row` has read past that row.
    pub fn name(&self, field: Field) -> &Name {
        &self.header.names[field.position]
    }

    /// Moves to the next row of data, if there is one. Read to the end before trusting the
    /// numbers: only then is it known whether one was ambiguous or out of place.
    pub fn next_row(&mut self) -> Result<bool, Failure> {
        while self.record.advance()? {
            let is_row = self.dump.as_mut().map_or(Ok(true), |dump| dump.take(&mut self.record))?;
            if !is_row || self.is_filler() || self.rows == 0 && self.take_units() {
                continue;
            }
            self.rows += 1;
            if self.rows > MAX_ROWS {
                return Err(self.error(format_args!("more rows than the limit of {MAX_ROWS}")));
            }
            return self.widths.check(&self.record).map(|()| true);
        }
        self.dump.as_mut().map_or(Ok(()), |dump| dump.finish(&self.record))?;
        self.widths.finish(self.record.file())?;
        self.check_numbers().map(|()| false)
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
            text => Ok(text),
        }
    }

    /// A field of this row as a finite number.
    #[inline]
    pub fn number(&mut self, field: Field) -> Result<f64, Failure> {
        let parsed = self.numbers.parse(self.record.field(field.position), self.record.line());
        self.finite(field, parsed)
    }

    /// The value that was parsed from a field of this row, if it is a finite number.
    #[inline]
    pub fn finite(&self, field: Field, parsed: Option<f64>) -> Result<f64, Failure> {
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
    #[inline]
    pub fn coordinate(&mut self, field: Field) -> Result<f64, Failure> {
        let (mut value, limit) = (self.number(field)?, hitgrid::MAX_COORDINATE);
        if let Some(dump) = &self.dump
            && let Some(axis) = dump.scaled_axis(field.position)
        {
            value = dump.unscaled(axis, &self.record)?;
        }
        if value.is_nan() || value.abs() > f64::from(limit) {
            let name = field.name;
            let cause = format!("{name} is {value:e}, beyond the coordinate limit of ±{limit:e}");
            return Err(self.error(cause));
        }
        Ok(value)
    }

    /// An error that names this row's line.
    pub fn error(&self, cause: impl Display) -> Failure {
        self.record.error(cause)
    }

    fn header_error(&self, cause: impl Display) -> Failure {
        Failure::at_line(self.record.file(), self.header.line, cause)
    }
}
