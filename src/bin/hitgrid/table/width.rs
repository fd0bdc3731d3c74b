//! Checking that each row lines up with the header. One that does not has its values in the wrong
//! columns.

use super::header::Header;
use super::names::Field;
use super::number::looks_numeric;
use super::record::Records;
use crate::failure::Failure;

/// How closely rows must follow the header.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WidthRule {
    /// A row may leave out columns of text at its end, as people do with notes.
    Loose,
    /// A row has a field for each name.
    Exact,
    /// A row has its name in quotes, and then a field for each name.
    RowNames,
}

/// Tracks how many fields a file's rows have had so far.
pub struct Widths {
    width_rule: WidthRule,
    is_spaced: bool,
    /// The start of a message, which says how many fields are expected and why.
    expectation: String,
    /// `named` counts the columns up to the last that has a name, and `columns` counts all of them.
    named: usize,
    columns: usize,
    /// The width and line of the shortest row.
    shortest: (usize, u64),
    longest: usize,
    /// The number of columns up to the last that has held a number.
    numeric: usize,
    /// Whether the columns that every row needs come first, so that a short row can lack only later ones.
    needs_first_columns: bool,
    /// While the rows could be R's, each with its number in front and its last value missing: how many there
    /// have been, and the first one's line.
    numbered_rows: Option<(u64, u64)>,
    /// Whether the first column is no coordinate or size, and so perhaps an id.
    starts_with_label: bool,
}

impl Widths {
    pub fn new(header: &Header, layout: &[Field], names_are_given: bool) -> Self {
        let (width_rule, named, columns) =
            (header.width_rule, header.named_width(), header.names.len());
        let expectation = match width_rule {
            _ if names_are_given => format!("--columns names {columns} fields"),
            WidthRule::RowNames => {
                format!("with their names in quotes, rows have {columns} fields")
            }
            _ => format!("the header has {columns} fields"),
        };
        Self {
            width_rule,
            is_spaced: header.separator == ' ',
            expectation,
            named,
            columns,
            shortest: (named, 0),
            longest: 0,
            numeric: 0,
            needs_first_columns: layout.iter().all(|field| field.position < layout.len()),
            numbered_rows: (width_rule == WidthRule::Loose
                && layout.iter().all(|field| field.position + 1 < named))
            .then_some((0, 0)),
            starts_with_label: layout.iter().all(|field| field.position > 0),
        }
    }

    pub fn check(&mut self, row: &Records) -> Result<(), Failure> {
        let width = row.len();
        if (self.columns..width).any(|extra| !row.field(extra).is_empty()) {
            let advice = "; a value that holds the separator needs quotes, and every column a name, in the header or with --columns";
            return Err(row.error(self.mismatch(width) + advice));
        }
        if self.width_rule == WidthRule::RowNames && !row.starts_with_quote() {
            return Err(
                row.error("the first row starts with its name in quotes, and this one does not")
            );
        }
        if self.width_rule != WidthRule::Loose && width < self.named {
            return Err(row.error(self.mismatch(width)));
        }
        self.numbered_rows = self.numbered_rows.and_then(|(count, first)| {
            let ends_open = width == self.columns + 1
                || self.is_spaced && width == self.columns && row.ends_with_space();
            let could_be_id = |text: &str| text.parse::<i64>().is_ok() || !looks_numeric(text);
            let is_numbered = !row.starts_with_quote() && row.field(0).parse() == Ok(count + 1);
            (ends_open && is_numbered && (!self.starts_with_label || could_be_id(row.field(1))))
                .then(|| (count + 1, if count == 0 { row.line() } else { first }))
        });
        self.shortest = self.shortest.min((width, row.line()));
        self.longest = self.longest.max(width);
        let last_number = (self.numeric..width).rfind(|&at| looks_numeric(row.field(at)));
        self.numeric = last_number.map_or(self.numeric, |at| at + 1);
        Ok(())
    }

    /// Checks the shortest row, once all are read. A row that stops before a numeric column is
    /// refused, because there is no telling which of its values is missing.
    pub fn finish(&self, file: &str) -> Result<(), Failure> {
        let (width, line) = self.shortest;
        if width < self.numeric.min(self.named) {
            return Err(Failure::at_line(
                file,
                line,
                self.mismatch(width) + ", so a value is missing",
            ));
        }
        if (1..self.named).contains(&self.longest) && (self.is_spaced || !self.needs_first_columns)
        {
            let advice = if self.is_spaced {
                "; if a name has a space in it, put it in quotes or give --columns"
            } else {
                ", and no row has them all; name the columns that are there with --columns"
            };
            return Err(Failure::at_line(file, line, self.mismatch(width) + advice));
        }
        if let Some((1.., line)) = self.numbered_rows {
            let cause = "each row starts with its number and ends in a separator, so the first field may be a row \
                         name from R that the header lacks; name the columns with --columns";
            return Err(Failure::at_line(file, line, cause));
        }
        Ok(())
    }

    pub fn mismatch(&self, width: usize) -> String {
        format!("{} and this row has {width}", self.expectation)
    }
}
