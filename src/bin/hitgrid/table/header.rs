//! Finding the header row, and with it the separator.

use std::iter::repeat;

use super::lines::Lines;
use super::record::Records;
use crate::failure::{Failure, quoted};

/// How far down a header may be.
const MAX_HEADER_LINE: usize = 1000;
/// Spaces come last, for all lines, because a title could pass for a header split at spaces.
const SEPARATORS: [&str; 2] = [",;\t|", " "];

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
    pub separator: char,
    /// As `simplified` gives them.
    pub names: Vec<String>,
}

impl Header {
    /// The first line with every column of one of the layouts.
    pub fn find(file: &Lines, layouts: &[&[Column]]) -> Result<Self, Failure> {
        let mut nearest: Option<(usize, Self, &[Column])> = None;
        let lines = || (1..).zip(file.ahead().take(MAX_HEADER_LINE));
        for (separators, (line, text)) in SEPARATORS.iter().flat_map(|s| repeat(s).zip(lines())) {
            file.check_length(line, text.len())?;
            for separator in separators.chars() {
                let names: Vec<_> =
                    Records::split(text, separator).iter().map(|name| simplified(name)).collect();
                for &layout in layouts {
                    let header = Self { line, separator, names: names.clone() };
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
        let expected: Vec<_> = layouts.iter().map(|layout| listed(layout.iter(), ",")).collect();
        let expected = format!("expected the columns {}", expected.join(" or "));
        if let Some((_, header, layout)) = nearest {
            let missing = listed(header.missing(layout), " or ");
            return Err(
                file.error(header.line, format!("the header has no {missing} column; {expected}"))
            );
        }
        Err(match lines().find(|(_, text)| !text.trim().is_empty()) {
            None => file.error(1, format!("the file is empty; {expected}")),
            Some((line, text)) => {
                let found = quoted(text.trim());
                let within = match lines().count() {
                    MAX_HEADER_LINE => format!(" within the limit of {MAX_HEADER_LINE} lines"),
                    _ => String::new(),
                };
                file.error(line, format!("no header row{within}: {expected}, but found {found}"))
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
