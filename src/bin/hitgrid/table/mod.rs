//! Reading CSV as people save it: any common separator, encoding, line end and decimal mark.

mod header;
mod number;
mod record;
mod text;

use std::fmt::Display;
use std::path::Path;

pub use header::Column;
use header::{Header, listed};
use number::Numbers;
use record::Record;
use text::Text;

use crate::failure::{Failure, quoted};

/// The most rows of data in a file.
const MAX_ROWS: usize = 10_000_000;
/// The most lines, so that an endless stream of empty ones is refused too.
const MAX_LINES: u64 = 4 * MAX_ROWS as u64;

/// Where a [`Column`] is in one table.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    name: &'static str,
    position: usize,
}

/// A file being read row by row.
pub struct Table {
    name: String,
    text: Text,
    header: Header,
    layout: Vec<Field>,
    record: Record,
    numbers: Numbers,
    /// The line on which the current row starts.
    line: u64,
    /// The lines that `record` has not seen: the header, those above it and empty ones.
    lines_skipped: u64,
    rows: usize,
}

impl Table {
    /// Opens a file, or standard input for `-`, whose header has every column of one layout.
    pub fn open(path: &Path, layouts: &[&[Column]]) -> Result<Self, Failure> {
        let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
        let mut text = Text::open(path).map_err(|error| Failure::in_file(&name, error))?;
        let start = text.peek().map_err(|error| Failure::in_file(&name, error))?;
        let header = Header::find(start, layouts)
            .map_err(|(line, cause)| Failure::at_line(&name, line, cause))?;
        text.consume(header.end);
        let mut table = Self {
            name,
            text,
            layout: Vec::new(),
            record: Record::new(header.separator),
            numbers: Numbers::default(),
            line: header.line,
            lines_skipped: header.line,
            rows: 0,
            header,
        };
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

    /// The file's name, for messages.
    pub fn name(&self) -> &str {
        &self.name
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
        while self.next_record()? {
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
            Some((line, cause)) => Err(Failure::at_line(&self.name, line, cause)),
            None => Ok(()),
        }
    }

    fn next_record(&mut self) -> Result<bool, Failure> {
        let mut begun = false;
        loop {
            if !begun {
                self.line = self.lines_skipped + self.record.lines_fed() + 1;
            }
            if self.line > MAX_LINES {
                return Err(self.error(format_args!("more lines than the limit of {MAX_LINES}")));
            }
            let input = self.text.peek().map_err(|error| Failure::in_file(&self.name, error))?;
            match input {
                [] if begun => return Err(self.error("a quote is never closed")),
                [] => return Ok(false),
                [b'\n', ..] if !begun => {
                    self.text.consume(1);
                    self.lines_skipped += 1;
                }
                _ => {
                    let (used, complete) = self.record.feed(input).map_err(|e| self.error(e))?;
                    self.text.consume(used);
                    if complete {
                        return Ok(true);
                    }
                    begun = true;
                }
            }
        }
    }

    /// An empty row, a comment or a Markdown code fence.
    fn is_filler(&self) -> bool {
        let first = self.record.field(0);
        (first.is_empty() || first.starts_with('#') || first == "```")
            && self.record.fields().skip(1).all(str::is_empty)
    }

    /// The line on which this row starts.
    pub fn line(&self) -> u64 {
        self.line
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
        match self.numbers.parse(self.record.field(field.position), self.line) {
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
        Failure::at_line(&self.name, self.line, cause)
    }

    fn wrong_width(&self, more: impl Display) -> Failure {
        let (found, expected) = (self.record.len(), self.header.names.len());
        self.error(format_args!("the header has {expected} fields and this row has {found}{more}"))
    }
}
