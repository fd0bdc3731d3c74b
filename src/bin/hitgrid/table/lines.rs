//! Reads a file or standard input as lines of text. It is decoded a block at a time, so that memory
//! use does not grow with its size.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::failure::Failure;
use crate::progress;
use crate::text::{NotText, decode};

/// The most text in one row.
pub const MAX_LINE_BYTES: usize = 1 << 20;
/// The most lines, so that an endless stream of empty ones is refused too.
const MAX_LINES: u64 = 40_000_000;
const BLOCK_BYTES: u64 = 4 << 20;

/// The magic bytes of formats that are often mistaken for CSV, with advice for each.
const NOT_TEXT: [(&[u8], &str); 4] = [
    (b"PK\x03\x04", "a spreadsheet or a zip archive; save it as CSV"),
    (b"\xD0\xCF\x11\xE0", "an Excel workbook; save it as CSV"),
    (b"\x1F\x8B", "compressed with gzip; unpack it first"),
    (b"PAR1\x15", "a Parquet file; export it as CSV"),
];

#[derive(Default)]
pub struct Lines {
    /// The file's name, for messages.
    pub name: String,
    /// The number of the last line that was read.
    pub number: u64,
    /// The input, or `None` once all of it is decoded.
    source: Option<Box<dyn Read>>,
    undecoded: Vec<u8>,
    text: String,
    consumed: usize,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
        let (source, length): (Box<dyn Read>, _) = if path == "-" {
            (Box::new(io::stdin()), None)
        } else {
            let file = File::open(path).map_err(|error| Failure::in_file(&name, error))?;
            let length = file.metadata().map_or(0, |metadata| metadata.len());
            (Box::new(file), (length > 0).then_some(length))
        };
        let source = progress::bar("reading", length).wrap_read(source);
        let mut lines = Self { name, source: Some(Box::new(source)), ..Self::default() };
        lines.decode_block().map(|()| lines)
    }

    pub fn of(line: &str) -> Self {
        Self { text: format!("{line}\n"), ..Self::default() }
    }

    /// The lines that `next` will give, as far as they are decoded.
    pub fn ahead(&self) -> impl Iterator<Item = &str> {
        self.text[self.consumed..].lines()
    }

    pub fn next(&mut self) -> Result<Option<&str>, Failure> {
        let length = loop {
            let rest = &self.text[self.consumed..];
            match rest.find('\n') {
                Some(length) => break length,
                None if rest.len() > MAX_LINE_BYTES => break rest.len(),
                None if self.source.is_none() => return Ok(None),
                None => self.decode_block()?,
            }
        };
        self.number += 1;
        self.check_length(self.number, length)?;
        if self.number > MAX_LINES {
            return Err(
                self.error(self.number, format!("more lines than the limit of {MAX_LINES}"))
            );
        }
        let start = self.consumed;
        self.consumed += length + 1;
        Ok(Some(&self.text[start..start + length]))
    }

    pub fn check_length(&self, line: u64, length: usize) -> Result<(), Failure> {
        let cause = format_args!("the line is longer than the limit of {MAX_LINE_BYTES} bytes");
        if length > MAX_LINE_BYTES { Err(self.error(line, cause)) } else { Ok(()) }
    }

    pub fn error(&self, line: u64, cause: impl Display) -> Failure {
        Failure::at_line(&self.name, line, cause)
    }

    fn decode_block(&mut self) -> Result<(), Failure> {
        let Some(source) = &mut self.source else { return Ok(()) };
        let read = source.take(BLOCK_BYTES).read_to_end(&mut self.undecoded);
        let is_last = read.map_err(|error| Failure::in_file(&self.name, error))? < BLOCK_BYTES as _;
        let bytes = &self.undecoded;
        if let Some((_, what)) = NOT_TEXT.iter().find(|(start, _)| bytes.starts_with(start)) {
            return Err(Failure::in_file(&self.name, format_args!("this is {what}")));
        }
        let end = last_line_end(bytes).filter(|_| !is_last).unwrap_or(bytes.len());
        let block = decode(&bytes[..end]).map_err(|fault| match fault {
            NotText::Utf32 => Failure::in_file(&self.name, "this is UTF-32 text; save it as UTF-8"),
            NotText::Malformed { encoding, line } => {
                self.error(self.number + line as u64, format_args!("this is not valid {encoding}"))
            }
        })?;
        self.text.drain(..std::mem::take(&mut self.consumed));
        self.text.push_str(&block);
        self.undecoded.drain(..end);
        if is_last {
            self.source = None;
            self.text.extend((!self.text.ends_with('\n')).then_some('\n'));
        }
        Ok(())
    }
}

/// Where the last run of line ends starts. A cut there splits neither a character nor a CRLF.
fn last_line_end(bytes: &[u8]) -> Option<usize> {
    // Only UTF-16 has zero bytes.
    let width = if bytes.contains(&0) { 2 } else { 1 };
    let is_end =
        |unit: &[u8]| matches!(unit, [b'\n' | b'\r'] | [b'\n' | b'\r', 0] | [0, b'\n' | b'\r']);
    let mut units = bytes.chunks(width);
    units.rposition(is_end)?;
    Some((units.rposition(|unit| !is_end(unit))? + 1) * width)
}
