//! Finding the header row, and with it the separator.

use super::record::{Record, check_length};
use crate::failure::quoted;

/// How far down a header may be.
const MAX_HEADER_LINE: usize = 1000;
/// Spaces come last, for all lines, because a title could pass for a header split at spaces.
const SEPARATORS: [&[u8]; 2] = [b",;\t|", b" "];

/// A column that a command reads.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// Its documented name.
    pub name: &'static str,
    /// Its other names, best first, in lower case and without punctuation.
    pub aliases: &'static [&'static str],
}

impl Column {
    pub const MIN_X: Self = Self { name: "min_x", aliases: &["xmin"] };
    pub const MIN_Y: Self = Self { name: "min_y", aliases: &["ymin"] };
    pub const MAX_X: Self = Self { name: "max_x", aliases: &["xmax"] };
    pub const MAX_Y: Self = Self { name: "max_y", aliases: &["ymax"] };
}

pub struct Header {
    pub line: u64,
    /// Where the text after the header starts.
    pub end: usize,
    pub separator: u8,
    /// As `simplified` gives them.
    pub names: Vec<String>,
}

impl Header {
    /// The first line of `text` with every column of one of the layouts. An error has its line.
    pub fn find(text: &[u8], layouts: &[&[Column]]) -> Result<Self, (u64, String)> {
        let mut nearest: Option<(usize, Self, &[Column])> = None;
        let lines = || (1..).zip(text.split_inclusive(|&byte| byte == b'\n').take(MAX_HEADER_LINE));
        for separators in SEPARATORS {
            let mut records: Vec<_> = separators.iter().map(|&byte| Record::new(byte)).collect();
            let mut end = 0;
            for (line, bytes) in lines() {
                check_length(bytes.trim_ascii_end()).map_err(|cause| (line, cause))?;
                end += bytes.len();
                for record in &mut records {
                    record.reset();
                    if !record.feed(bytes).is_ok_and(|(_, complete)| complete) {
                        continue;
                    }
                    for &layout in layouts {
                        let names = record.fields().map(simplified).collect();
                        let header = Self { line, end, separator: record.separator(), names };
                        let found = layout.len() - header.missing(layout).count();
                        if found == layout.len() {
                            return Ok(header);
                        }
                        if found > nearest.as_ref().map_or(0, |(most, ..)| *most) {
                            nearest = Some((found, header, layout));
                        }
                    }
                }
            }
        }
        let expected: Vec<_> = layouts.iter().map(|layout| listed(layout.iter(), ",")).collect();
        let expected = format!("expected the columns {}", expected.join(" or "));
        if let Some((_, header, layout)) = nearest {
            let missing = listed(header.missing(layout), " or ");
            return Err((header.line, format!("the header has no {missing} column; {expected}")));
        }
        Err(match lines().find(|(_, bytes)| !bytes.trim_ascii().is_empty()) {
            None => (1, format!("the file is empty; {expected}")),
            Some((line, bytes)) => {
                let found = quoted(super::text::decode(bytes).trim());
                let within = match lines().count() {
                    MAX_HEADER_LINE => format!(" within the limit of {MAX_HEADER_LINE} lines"),
                    _ => String::new(),
                };
                (line, format!("no header row{within}: {expected}, but found {found}"))
            }
        })
    }

    pub fn missing<'a>(&self, layout: &'a [Column]) -> impl Iterator<Item = &'a Column> {
        layout.iter().filter(|column| self.positions(column).is_empty())
    }

    /// Every position of the column's best name that is present.
    pub fn positions(&self, column: &Column) -> Vec<usize> {
        let own = simplified(column.name);
        let named =
            |name: &str| (0..self.names.len()).filter(|&at| self.names[at] == name).collect();
        let names = std::iter::once(own.as_str()).chain(column.aliases.iter().copied());
        names.map(named).find(|found: &Vec<usize>| !found.is_empty()).unwrap_or_default()
    }
}

pub fn listed<'a>(columns: impl Iterator<Item = &'a Column>, between: &str) -> String {
    columns.map(|column| column.name).collect::<Vec<_>>().join(between)
}

/// A name without case, punctuation or a unit in brackets: `Min X (m)` gives `minx`.
fn simplified(name: &str) -> String {
    let before_unit = name.split(['(', '[']).find(|part| !part.is_empty()).unwrap_or_default();
    before_unit.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
