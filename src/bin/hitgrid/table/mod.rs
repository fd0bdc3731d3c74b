//! Reading CSV as people save it: any common separator, encoding, line end and decimal mark.

mod header;
mod lines;
mod number;
mod record;

use std::fmt::Display;
use std::path::Path;

pub use header::Column;
use header::{Header, listed};
use lines::Lines;
pub use number::Numbers;
use record::Records;

use crate::failure::{Failure, quoted};

/// The most rows of data in a file.
const MAX_ROWS: usize = 10_000_000;

/// Where a [`Column`] is in one table.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    name: &'static str,
    position: usize,
}

/// A file being read row by row.
pub struct Table {
    header: Header,
    layout: Vec<Field>,
    pub record: Records,
    numbers: Numbers,
    rows: usize,
}

impl Table {
    /// Opens a file, or standard input for `-`, whose header has every column of one layout.
    pub fn open(path: &Path, layouts: &[&[Column]]) -> Result<Self, Failure> {
        let mut lines = Lines::open(path)?;
        let header = Header::find(&lines, layouts)?;
        while lines.number < header.line && lines.next()?.is_some() {}
        let (record, numbers) = (Records::new(lines, header.separator), Numbers::default());
        let mut table = Self { header, layout: Vec::new(), record, numbers, rows: 0 };
        table.layout = table.choose_layout(layouts)?;
        Ok(table)
    }

    fn choose_layout(&self, layouts: &[&[Column]]) -> Result<Vec<Field>, Failure> {
        let is_present = |layout: &&&[Column]| self.header.missing(layout).next().is_none();
        match layouts.iter().filter(is_present).collect::<Vec<_>>()[..] {
            [layout] => layout.iter().filter_map(|column| self.find(column).transpose()).collect(),
            ref several => {
                let both: Vec<_> =
                    several.iter().map(|layout| listed(layout.iter(), ",")).collect();
                let both = both.join(" and ");
                Err(self.error(format_args!("the header has both {both}; rename one set")))
            }
        }
    }

    /// The fields of the layout that the header has, in that layout's order.
    pub fn layout(&self) -> Vec<Field> {
        self.layout.clone()
    }

    /// Finds a column that may be absent.
    pub fn find(&self, column: &Column) -> Result<Option<Field>, Failure> {
        match self.header.positions(column)[..] {
            [] => Ok(None),
            [position] => Ok(Some(Field { name: column.name, position })),
            [first, second, ..] => {
                let (name, first, second) = (column.name, first + 1, second + 1);
                Err(self.error(format_args!("columns {first} and {second} are both {name}")))
            }
        }
    }

    /// Moves to the next row of data, if there is one. Read to the end before trusting the
    /// numbers: only then is it known whether one was ambiguous.
    pub fn next_row(&mut self) -> Result<bool, Failure> {
        while self.record.advance()? {
            if self.is_filler() {
                continue;
            }
            self.rows += 1;
            if self.rows > MAX_ROWS {
                return Err(self.error(format_args!("more rows than the limit of {MAX_ROWS}")));
            }
            let (found, expected) = (self.record.len(), self.header.names.len());
            if (expected..found).any(|extra| !self.record.field(extra).is_empty()) {
                return Err(self.wrong_width("; a value that holds the separator needs quotes"));
            }
            return Ok(true);
        }
        self.check_numbers().map(|()| false)
    }

    /// Refuses a number that is ambiguous, going by the rows so far.
    pub fn check_numbers(&self) -> Result<(), Failure> {
        match self.numbers.doubt(self.header.separator) {
            Some((line, cause)) => Err(Failure::at_line(self.record.file(), line, cause)),
            None => Ok(()),
        }
    }

    /// An empty row, a comment or a Markdown code fence.
    fn is_filler(&self) -> bool {
        let first = self.record.field(0);
        (first.is_empty() || first.starts_with('#') || first == "```")
            && self.record.fields().skip(1).all(str::is_empty)
    }

    /// A field of this row, which must not be empty.
    pub fn text(&self, field: Field) -> Result<&str, Failure> {
        match self.record.field(field.position) {
            "" if field.position >= self.record.len() => {
                Err(self.wrong_width(format_args!(", so {} is missing", field.name)))
            }
            "" => Err(self.error(format_args!("{} is empty", field.name))),
            text => Ok(text),
        }
    }

    /// A field of this row as a finite number.
    #[inline]
    pub fn number(&mut self, field: Field) -> Result<f64, Failure> {
        match self.numbers.parse(self.record.field(field.position), self.record.line()) {
            Some(value) if value.is_finite() => Ok(value),
            parsed => {
                let (name, text) = (field.name, quoted(self.text(field)?));
                let number = if parsed.is_some() { "finite number" } else { "number" };
                Err(self.error(format_args!("{name} is {text}, which is not a {number}")))
            }
        }
    }

    /// A field of this row as a number within the engine's coordinate limit.
    #[inline]
    pub fn coordinate(&mut self, field: Field) -> Result<f64, Failure> {
        let (value, limit) = (self.number(field)?, hitgrid::MAX_COORDINATE);
        if value.abs() > f64::from(limit) {
            let name = field.name;
            let cause = format!("{name} is {value:e}, beyond the coordinate limit of ±{limit:e}");
            return Err(self.error(cause));
        }
        Ok(value)
    }

    /// Blames this row.
    pub fn error(&self, cause: impl Display) -> Failure {
        self.record.error(cause)
    }

    fn wrong_width(&self, more: impl Display) -> Failure {
        let (found, expected) = (self.record.len(), self.header.names.len());
        self.error(format_args!("the header has {expected} fields and this row has {found}{more}"))
    }
}
