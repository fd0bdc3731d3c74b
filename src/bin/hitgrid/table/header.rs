//! Finding the header, and with it the separator and the line on which the rows start.

use std::iter::repeat;

use super::names::{Name, Request};
use super::record::Records;
use super::width::WidthRule;
use crate::failure::{Failure, quoted};
use crate::input::Lines;

/// How far down a header may be.
const MAX_HEADER_LINE: usize = 1000;
/// The separators to try, in two passes over the lines. Spaces get the second pass, because a title
/// that is split at spaces could be mistaken for a header.
const SEPARATORS: [&str; 2] = [",;\t|", " "];
/// What programs put before a header to make it a comment.
const COMMENT_MARKS: [char; 3] = ['#', '%', '/'];

/// A line's number and its text.
pub type Line<'a> = (u64, &'a str);

pub struct Header {
    /// The line that errors about the column names refer to.
    pub line: u64,
    /// How many lines come before the rows.
    pub lines_above: u64,
    pub separator: char,
    pub names: Vec<Name>,
    pub width_rule: WidthRule,
    /// What starts a comment among the rows, even one that holds the separator.
    pub comment: Option<String>,
}

/// The non-empty lines at the top of the file, where the header may be.
pub fn top_lines(file: &Lines) -> Result<Vec<Line<'_>>, Failure> {
    let check = |(line, text): (u64, &str)| {
        file.check_length(line, text.len())?;
        let cause = "this is not text, or it is UTF-16 with no byte-order mark; for that, give --encoding utf-16le or utf-16be";
        if line == 1 && text.contains('\0') { Err(file.error(line, cause)) } else { Ok(()) }
    };
    let checked =
        (1..).zip(file.ahead().take(MAX_HEADER_LINE)).map(|line| check(line).map(|()| line));
    checked.filter(|line| !line.as_ref().is_ok_and(|(_, text)| text.trim().is_empty())).collect()
}

impl Header {
    pub fn new(line: u64, separator: char, names: Vec<Name>, width_rule: WidthRule) -> Self {
        Self { line, lines_above: line, separator, names, width_rule, comment: None }
    }

    /// The first line with every column of one of the layouts.
    pub fn find(file: &Lines, lines: &[Line], request: Request) -> Result<Self, Failure> {
        let readings = || {
            let tries =
                SEPARATORS.into_iter().flat_map(|set| repeat(set).zip(lines.iter().enumerate()));
            tries.flat_map(|(set, (at, &line))| repeat(at).zip(Self::readings(line, set.chars())))
        };
        let Some((at, header)) = readings().find(|(_, header)| header.serves(request)) else {
            return Err(refusal(file, lines, readings().map(|(_, header)| header), request));
        };
        let first_row = (at + 1..lines.len()).find(|&row| comment_mark(lines[row].1).is_none());
        Ok(match first_row {
            None => header,
            Some(row) if comment_mark(lines[at].1).is_some() => {
                Self::among_comments(&lines[..row], lines[row], request).unwrap_or(header)
            }
            Some(row) => header.with_row_names(lines[at].1, lines[row].1),
        })
    }

    /// Each header that a line could be, for each separator and with or without its comment mark.
    fn readings(
        (line, text): Line,
        separators: impl Iterator<Item = char>,
    ) -> impl Iterator<Item = Self> {
        let mark = comment_mark(text);
        let unmarked = text.trim_start().trim_start_matches(COMMENT_MARKS).trim_start();
        // In a header with tabs, spaces belong to the names, as in `speed x`.
        let splits = move |&it: &char| {
            text.contains(it) && (it != ' ' || !unmarked.trim_end().contains('\t'))
        };
        separators.filter(splits).flat_map(move |separator| {
            // Before a tab, `#` may also be the name of a column of row numbers.
            let as_it_is = (mark.is_none() || separator == '\t').then_some(text);
            as_it_is.into_iter().chain(mark.map(|_| unmarked)).map(move |names| {
                let (width_rule, comment) = match (mark, separator) {
                    (Some(mark), ' ') => (WidthRule::Exact, Some(mark.into())),
                    (Some(mark), _) if text.starts_with(&format!("{mark} ")) => {
                        (WidthRule::Loose, Some(format!("{mark} ")))
                    }
                    _ => (WidthRule::Loose, (separator == ' ').then(|| "# ".into())),
                };
                Self {
                    comment,
                    ..Self::new(line, separator, names_in(names, separator), width_rule)
                }
            })
        })
    }

    fn serves(&self, request: Request) -> bool {
        !request.layouts_in(&self.names).is_empty()
    }

    /// Picks the header when the first match is a comment, since a comment such as
    /// `#X,Y: the position` can look like one. The true header is the line below the comments, or
    /// else the last comment that lines up with that line.
    fn among_comments(above: &[Line], below: Line, request: Request) -> Option<Self> {
        let serving = |line| Self::readings(line, separators()).filter(|it| it.serves(request));
        let comments = above.iter().filter(|(_, text)| comment_mark(text).is_some());
        let lined_up = comments.flat_map(|&line| serving(line)).filter_map(|header| {
            // NumPy writes the header as it was typed, whatever separates the numbers.
            let mut all = std::iter::once(header.separator).chain(separators());
            let separator = all.find(|&it| header.lines_up(&Records::split(below.1, it)))?;
            let rank = (header.separator != ' ', header.line);
            Some((std::cmp::Reverse(rank), Self { separator, ..header }))
        });
        serving(below).next().or_else(|| Some(lined_up.min_by_key(|(rank, _)| *rank)?.1))
    }

    pub fn lines_up(&self, row: &[String]) -> bool {
        row.len() >= self.named_width() && row.iter().skip(self.names.len()).all(String::is_empty)
    }

    /// The number of columns, without those that a separator at the header's end adds.
    pub fn named_width(&self) -> usize {
        self.names.iter().rposition(|name| !name.text.is_empty()).map_or(0, |last| last + 1)
    }

    /// Detects the row names of R's `write.table`, and adds a column for them. R starts each row
    /// with its name in quotes, and has no field for that in the header.
    fn with_row_names(mut self, header: &str, row: &str) -> Self {
        let fields = Records::split(row, self.separator);
        let (width, is_spaced) = (self.names.len() + 1, self.separator == ' ');
        let is_like_r = header.starts_with('"')
            && fields.first().is_some_and(|name| name.parse::<u64>().is_ok())
            && row.matches('"').count() < 2 * self.names.len();
        // A trailing separator is ambiguous: R may have left a missing value empty, or the row may
        // simply end that way.
        let ends_open = row.trim_end_matches(' ').ends_with(self.separator);
        let has_them = fields.len() == width && (!ends_open || is_like_r)
            || is_spaced && row.ends_with(' ') && fields.len() + 1 == width && is_like_r;
        if has_them && row.starts_with('"') {
            self.names.insert(0, Name::default());
            self.width_rule = WidthRule::RowNames;
        }
        self
    }
}

/// Whether a line names every column of one of the layouts.
pub fn is_header(line: &str, request: Request) -> bool {
    Header::readings((1, line), separators()).any(|header| header.serves(request))
}

pub fn separators() -> impl Iterator<Item = char> {
    SEPARATORS.into_iter().flat_map(str::chars)
}

fn comment_mark(line: &str) -> Option<char> {
    line.trim_start().chars().next().filter(|first| COMMENT_MARKS.contains(first))
}

fn names_in(line: &str, separator: char) -> Vec<Name> {
    let mut names: Vec<String> = Vec::new();
    for field in Records::split(line, separator) {
        let is_unit = separator == ' ' && field.starts_with(['(', '[']);
        match names.last_mut() {
            // Splitting at spaces cut `x [m]` in two, so join the unit to its name again.
            Some(name) if is_unit && !name.contains(['(', '[']) => *name += &field,
            _ => names.push(field),
        }
    }
    names.iter().map(|name| Name::new(name)).collect()
}

/// The error for a file with no usable header. It names the columns that the closest match lacks.
fn refusal(
    file: &Lines,
    lines: &[Line],
    readings: impl Iterator<Item = Header>,
    request: Request,
) -> Failure {
    let (expected, advice) = (request.expectation(), request.advice);
    let closest = readings.map(|header| (request.closest(&header.names), header.line));
    match (closest.min_by_key(|((found, _), _)| std::cmp::Reverse(*found)), lines.first()) {
        (Some(((1.., missing), line)), _) => file.error(line, request.lack(&missing)),
        (_, Some(&(line, text))) => {
            let (within, found) = (within_limit(file), quoted(text.trim()));
            file.error(
                line,
                format!("no header row{within}: {expected}, but found {found}{advice}"),
            )
        }
        (_, None) => file.error(1, format!("the file is empty; {expected}")),
    }
}

pub fn within_limit(file: &Lines) -> String {
    let last = file.ahead().nth(MAX_HEADER_LINE - 1);
    last.map(|_| format!(" within the limit of {MAX_HEADER_LINE} lines")).unwrap_or_default()
}
