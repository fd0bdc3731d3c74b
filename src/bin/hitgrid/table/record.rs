//! Splitting lines into the fields of rows.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use csv::{Reader, ReaderBuilder, StringRecord, Terminator};

use crate::failure::Failure;
use crate::input::{Lines, MAX_LINE_BYTES};

/// The most fields in one row.
pub const MAX_COLUMNS: usize = 1 << 16;

/// A cursor over the rows of a file.
pub struct Records {
    reader: Reader<LineReader>,
    record: StringRecord,
}

impl Records {
    /// A space as the separator stands for any run of spaces and tabs. Lines that start with
    /// `comment` are skipped.
    pub fn new(lines: Lines, separator: char, comment: Option<String>) -> Self {
        let line_reader = LineReader {
            row_line: lines.number,
            lines,
            separator,
            comment,
            ..LineReader::default()
        };
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).terminator(Terminator::Any(b'\n'));
        let reader = builder.delimiter(separator as u8).from_reader(line_reader);
        Self { reader, record: StringRecord::new() }
    }

    /// The fields of one line, or none if it is not a whole row.
    pub fn split(line: &str, separator: char) -> Vec<String> {
        let mut records = Self::new(Lines::of(line), separator, None);
        let is_row = records.advance().unwrap_or(false);
        records.fields().filter(|_| is_row).map(String::from).collect()
    }

    /// Moves to the next row, if there is one.
    pub fn advance(&mut self) -> Result<bool, Failure> {
        self.reader.get_mut().row_bytes = 0;
        let found = self.reader.read_record(&mut self.record);
        if let Some(failure) = self.reader.get_mut().failure.take() {
            return Err(failure);
        }
        if self.len() > MAX_COLUMNS {
            return Err(self.error(format_args!("more columns than the limit of {MAX_COLUMNS}")));
        }
        found.map_err(|error| self.error(error))
    }

    pub fn len(&self) -> usize {
        self.record.len()
    }

    /// A field without its padding; empty if the row is too short.
    #[inline]
    pub fn field(&self, index: usize) -> &str {
        let field = self.record.get(index).unwrap_or_default();
        match field.as_bytes() {
            // Most fields have no padding, and bytes are much quicker to test than characters.
            [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => field,
            _ => field.trim_matches(is_padding),
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.field(index))
    }

    pub fn starts_with_quote(&self) -> bool {
        self.reader.get_ref().starts_with_quote
    }

    /// Whether the row's line ends in a space.
    pub fn ends_with_space(&self) -> bool {
        self.reader.get_ref().ends_with_space
    }

    /// The line of the first comment among the rows that names a frame, as `# step 20` does.
    pub fn frame_comment(&self) -> Option<u64> {
        self.reader.get_ref().frame_comment
    }

    pub fn file(&self) -> &str {
        &self.reader.get_ref().lines.name
    }

    /// The line on which this row starts.
    pub fn line(&self) -> u64 {
        self.reader.get_ref().row_line
    }

    /// An error that names this row's line.
    pub fn error(&self, cause: impl Display) -> Failure {
        Failure::at_line(self.file(), self.line(), cause)
    }
}

/// Gives `csv` one line at a time, so that a row's line is known and its length has a limit.
#[derive(Default)]
struct LineReader {
    lines: Lines,
    separator: char,
    comment: Option<String>,
    unread: Cursor<Vec<u8>>,
    row_line: u64,
    row_bytes: usize,
    starts_with_quote: bool,
    ends_with_space: bool,
    has_rows: bool,
    frame_comment: Option<u64>,
    /// Why the input ended early.
    failure: Option<Failure>,
}

impl LineReader {
    fn refill(&mut self) -> Result<(), Failure> {
        self.unread.set_position(0);
        let out = self.unread.get_mut();
        out.clear();
        // `csv` asks for a second line of a row only while a quote is open.
        let in_quotes = self.row_bytes > 0;
        while let Some(line) = self.lines.next()? {
            let start = line.trim_start_matches(is_padding);
            let is_comment = self.comment.as_ref().is_some_and(|mark| start.starts_with(mark));
            let names_frame =
                !in_quotes && self.has_rows && start.strip_prefix('#').is_some_and(names_a_frame);
            self.has_rows |= !(start.is_empty() || start.starts_with('#'));
            if names_frame {
                self.frame_comment.get_or_insert(self.lines.number);
            } else if in_quotes || !(start.is_empty() || is_comment) {
                self.ends_with_space = line.ends_with(' ');
                if in_quotes && quoting(line, self.separator, true) == Quoting::Broken {
                    let cause = "a quote is never closed, or is closed in the middle of a later row's field";
                    return Err(self.lines.error(self.row_line, cause));
                } else if may_need_repair(line, self.separator) {
                    repair(line, self.separator, in_quotes, out);
                } else {
                    out.extend(line.as_bytes());
                }
                out.push(b'\n');
                break;
            }
        }
        self.row_bytes += out.len();
        if !in_quotes {
            (self.row_line, self.starts_with_quote) = (self.lines.number, out.starts_with(b"\""));
        } else if out.is_empty() {
            return Err(self.lines.error(self.row_line, "a quote is never closed"));
        } else if self.row_bytes > MAX_LINE_BYTES {
            let limit = format_args!("the line length limit of {MAX_LINE_BYTES} bytes");
            return Err(self
                .lines
                .error(self.row_line, format!("a quote is not closed within {limit}")));
        }
        Ok(())
    }
}

impl Read for LineReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.position() == self.unread.get_ref().len() as u64 {
            self.refill().map_err(|failure| {
                self.failure = Some(failure);
                io::ErrorKind::Other
            })?;
        }
        self.unread.read(buffer)
    }
}

fn names_a_frame(comment: &str) -> bool {
    let mut words = comment.split([' ', '\t', '=', ':']).filter(|word| !word.is_empty());
    let is_frame = |word: &str| {
        ["frame", "step", "timestep", "time", "t"]
            .iter()
            .any(|name| word.eq_ignore_ascii_case(name))
    };
    words.next().is_some_and(is_frame)
        && words.next().is_some_and(|number| number.parse::<f64>().is_ok())
}

/// Whether to trim a character from a field: whitespace, a stray byte-order mark, a zero-width
/// space or the DOS end-of-file mark.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}' | '\x1A')
}

/// A test with no branches, which spares most lines the slower `repair`.
fn may_need_repair(line: &str, separator: char) -> bool {
    let (bytes, is_spaced) = (line.as_bytes(), separator == ' ');
    let is_suspect = |(&byte, &next): (&u8, &u8)| {
        let before_quote = (next == b'"') & (!byte.is_ascii_graphic() | (byte == b'\\'));
        before_quote | is_spaced & ((byte == b'\t') | (byte == b' ') & (next == b' '))
    };
    is_spaced && line.trim().len() < line.len()
        || bytes
            .iter()
            .zip(bytes.get(1..).unwrap_or_default())
            .fold(false, |any, pair| any | is_suspect(pair))
}

/// How a line's quotes end, from worst to best.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Quoting {
    /// One closes in the middle of a field.
    Broken,
    Open,
    Closed,
}

fn quoting(line: &str, separator: char, mut in_quotes: bool) -> Quoting {
    let mut pieces = line.split('"').enumerate().peekable();
    let mut has_closed = false;
    while let Some((index, piece)) = pieces.next() {
        let is_last = pieces.peek().is_none();
        let bare = piece.trim_matches(|c| c != separator && is_padding(c));
        let is_doubled = has_closed && piece.is_empty() && !is_last;
        if has_closed && !(is_doubled || bare.starts_with(separator) || is_last && bare.is_empty())
        {
            return Quoting::Broken;
        } else if !is_last {
            let opens = is_doubled || bare.ends_with(separator) || index == 0 && bare.is_empty();
            (has_closed, in_quotes) = (in_quotes, !in_quotes && opens);
        }
    }
    if in_quotes { Quoting::Open } else { Quoting::Closed }
}

/// Copies a line, rewriting three forms that the `csv` crate has no option for. Padding before an
/// opening quote is dropped, since it would hide the quote. Where spaces separate the fields, a run
/// of them becomes one. And R's `\"` becomes the usual `""`, unless the line makes better sense without that.
fn repair(line: &str, separator: char, mut in_quotes: bool, out: &mut Vec<u8>) {
    let line = if separator == ' ' { line.trim_end() } else { line };
    let unescaped = line.contains("\\\"").then(|| line.replace("\\\"", "\"\""));
    let unescaped = unescaped
        .filter(|it| quoting(it, separator, in_quotes) > quoting(line, separator, in_quotes));
    let line = unescaped.as_deref().unwrap_or(line);
    for (index, piece) in line.split('"').enumerate() {
        out.extend((index > 0).then_some(b'"'));
        let bare = piece.trim_end_matches(|c| c != separator && is_padding(c));
        let opens_quote = !in_quotes && (bare.is_empty() || bare.ends_with(separator));
        if in_quotes || separator != ' ' {
            out.extend(if opens_quote { bare } else { piece }.as_bytes());
        } else {
            for byte in piece.bytes().map(|byte| if byte == b'\t' { b' ' } else { byte }) {
                if byte != b' ' || out.last().is_some_and(|&last| last != b' ') {
                    out.push(byte);
                }
            }
        }
        in_quotes = opens_quote;
    }
}
