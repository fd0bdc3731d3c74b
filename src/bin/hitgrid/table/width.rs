//! Checking that each row lines up with the header. One that does not has its values in the wrong
//! columns.

use super::header::Header;
use super::number::looks_numeric;
use super::record::Records;
use crate::failure::{Failure, warn};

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
}

impl Widths {
    pub fn new(header: &Header, names_are_given: bool) -> Self {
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
        }
    }

    pub fn check(&mut self, row: &Records) -> Result<(), Failure> {
        let width = row.len();
        if (self.columns..width).any(|extra| !row.field(extra).is_empty()) {
            let advice = "; a value that holds the separator needs quotes, and every column a name";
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
        if self.longest == 0
            && width == self.columns + 1
            && row.field(0) == "1"
            && !row.starts_with_quote()
        {
            warn(format_args!(
                "{}, line {}: {}; its empty last field is dropped, but if its first is a row \
                 name from R, give --columns",
                row.file(),
                row.line(),
                self.mismatch(width)
            ));
        }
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
        if (1..self.named).contains(&self.longest) {
            if self.is_spaced {
                let advice = "; if a name has a space in it, put it in quotes or give --columns";
                return Err(Failure::at_line(file, line, self.mismatch(width) + advice));
            }
            let (expectation, longest) = (&self.expectation, self.longest);
            warn(format_args!(
                "{file}: {expectation} and no row has more than {longest}; they are read as the \
                 first {longest} columns"
            ));
        }
        Ok(())
    }

    pub fn mismatch(&self, width: usize) -> String {
        format!("{} and this row has {width}", self.expectation)
    }
}
