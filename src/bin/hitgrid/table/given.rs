//! A header from `--columns`, for a file with other names or none.

use super::header::{Header, Line, separators, within_limit};
use super::names::{Layout, Name, listed};
use super::number::looks_numeric;
use super::record::Records;
use super::units::is_convertible;
use super::width::WidthRule;
use crate::failure::Failure;
use crate::input::Lines;

/// Builds a header from the user's names. It picks the separator that puts the most numbers where
/// the layout needs them. The rows start at the first line that has a number; what is above it is a
/// title or the file's own header.
pub fn header(
    file: &Lines,
    lines: &[Line],
    names: &[Name],
    layout: Layout,
) -> Result<Header, Failure> {
    let mut header = Header::new(1, ' ', names.to_vec(), WidthRule::Exact);
    let places: Vec<_> = layout.iter().flat_map(|column| column.positions(names)).collect();
    let numbers = |row: &[String]| {
        places.iter().filter(|&&at| row.get(at).is_some_and(|it| looks_numeric(it))).count()
    };
    // An id may start with `#`, where no number does.
    let comment = if places.contains(&0) || names[0].text == "-" { "#" } else { "# " };
    let is_row = |text: &str| {
        let marked = text.trim_start().strip_prefix('#');
        marked.is_none_or(|rest| {
            comment != "#"
                && rest.starts_with(char::is_alphanumeric)
                && separators().any(|it| numbers(&Records::split(text, it)) == places.len())
        })
    };
    let rows = || lines.iter().filter(|(_, text)| is_row(text));
    let splits = rows().flat_map(|(_, text)| {
        separators().filter(|&it| text.contains(it)).map(|it| (it, Records::split(text, it)))
    });
    let rank = |row: &[String]| std::cmp::Reverse((numbers(row), header.lines_up(row)));
    let separator = splits.min_by_key(|(_, row)| rank(row)).map_or(' ', |(it, _)| it);
    let first = rows().find(|(_, text)| {
        let row = Records::split(text, separator);
        numbers(&row) > 0 || header.lines_up(&row) && row.iter().any(|it| looks_numeric(it))
    });
    let Some(&(line, _)) = first else {
        let cause = format!("no row has numbers where --columns puts {}", listed(layout, ","));
        return Err(file.error(1, cause + &within_limit(file)));
    };
    (header.line, header.lines_above) = (line, line - 1);
    let at = lines.partition_point(|&(other, _)| other < line);
    let row = |at: Option<usize>| {
        at.and_then(|at| lines.get(at))
            .map(|(_, text)| Records::split(text, separator))
            .unwrap_or_default()
    };
    if separator == ',' && is_pandas_header(&row(Some(at)), &row(Some(at + 1))) {
        return Err(file.error(line, "this row may be pandas' numbers for the columns; if it is, save the file with header=False, and if not, write its numbers as 0.0"));
    }
    // The file's own header may give units.
    let own = Vec::from_iter(row(at.checked_sub(1)).iter().map(|name| Name::new(name)));
    let has_unit = |&at: &usize| {
        names[at].unit.is_empty() && own.get(at).is_some_and(|name| is_convertible(&name.unit))
    };
    if own.len() == names.len() && places.iter().all(has_unit) {
        for (name, own) in header.names.iter_mut().zip(own).filter(|(name, _)| name.unit.is_empty())
        {
            name.unit = own.unit;
        }
    }
    Ok(Header { separator, comment: Some(comment.into()), ..header })
}

/// Whether a row counts its columns from 0, above one that is written in floats.
fn is_pandas_header(row: &[String], next: &[String]) -> bool {
    let index = usize::from(row.first().is_some_and(String::is_empty));
    let counts = row[index..].iter().zip(0..).all(|(field, number)| field.parse() == Ok(number));
    counts
        && (index == 1 || next.len() == row.len() && next.iter().all(|field| field.contains('.')))
}
