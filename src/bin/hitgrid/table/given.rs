//! A header from `--columns`, for a file with other names or none.

use super::header::{Header, Line, separators, within_limit};
use super::names::{Layout, Name, listed};
use super::number::looks_numeric;
use super::record::Records;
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
    Ok(Header { separator, comment: Some(comment.into()), ..header })
}
