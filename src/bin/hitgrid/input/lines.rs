//! Lines of text, decoded a block at a time, so that memory use does not grow with a file's size.

use std::fmt::Display;
use std::io::Read;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::failure::{Failure, quoted};

/// The most text in one row.
pub const MAX_LINE_BYTES: usize = 1 << 20;
const BLOCK_BYTES: u64 = 4 << 20;

#[derive(Default)]
pub struct Lines {
    /// The file's name, for messages.
    pub name: String,
    /// The number of the last line that was read.
    pub number: u64,
    /// The input as UTF-8, or `None` once all of it is read.
    source: Option<Box<dyn Read>>,
    /// What follows the last whole line that was read.
    rest: Vec<u8>,
    text: String,
    consumed: usize,
    lacks_last_line_end: bool,
}

impl Lines {
    /// Bytes that do not decode become U+FFFD, which matters only where the text is used.
    pub fn new(
        name: &str,
        bytes: Box<dyn Read>,
        encoding: &'static Encoding,
    ) -> Result<Self, Failure> {
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding))
            .bom_override(true)
            .build(bytes);
        let mut lines = Self { name: name.into(), source: Some(Box::new(text)), ..Self::default() };
        lines.read_block().map(|()| lines)
    }

    pub fn of(line: &str) -> Self {
        Self { text: format!("{line}\n"), ..Self::default() }
    }

    /// The lines that `next` will give, as far as they are read.
    pub fn ahead(&self) -> impl Iterator<Item = &str> {
        self.text[self.consumed..].lines()
    }

    /// Whether the file ended in the middle of the last line that was given.
    pub fn was_cut_short(&self) -> bool {
        self.lacks_last_line_end && self.consumed == self.text.len()
    }

    pub fn next(&mut self) -> Result<Option<&str>, Failure> {
        let length = loop {
            let rest = &self.text[self.consumed..];
            match rest.find('\n') {
                Some(length) => break length,
                None if rest.len() > MAX_LINE_BYTES => break rest.len(),
                None if self.source.is_none() => return Ok(None),
                None => self.read_block()?,
            }
        };
        self.number += 1;
        self.check_length(self.number, length)?;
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

    fn read_block(&mut self) -> Result<(), Failure> {
        let Some(source) = &mut self.source else { return Ok(()) };
        let read = source.take(BLOCK_BYTES).read_to_end(&mut self.rest);
        let count = read.map_err(|error| {
            Failure::in_file(&self.name, format_args!("cannot read it: {error}"))
        })?;
        let is_last = count < BLOCK_BYTES as usize;
        let end = last_line_end(&self.rest).filter(|_| !is_last).unwrap_or(self.rest.len());
        let mut block = String::from_utf8_lossy(&self.rest[..end]);
        if block.contains('\r') {
            block = block.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        self.text.drain(..std::mem::take(&mut self.consumed));
        self.text.push_str(&block);
        self.rest.drain(..end);
        if is_last {
            (self.source, self.lacks_last_line_end) = (None, !self.text.ends_with('\n'));
            self.text.extend(self.lacks_last_line_end.then_some('\n'));
        }
        Ok(())
    }
}

/// Where the last line end starts. A cut there splits neither a character nor a CRLF.
fn last_line_end(bytes: &[u8]) -> Option<usize> {
    let last = bytes.iter().rposition(|byte| matches!(byte, b'\n' | b'\r'))?;
    Some(last - usize::from(bytes[..=last].ends_with(b"\r\n")))
}

/// Refuses text that held bytes which did not decode.
#[inline]
pub fn check_decoded(what: &str, text: &str) -> Result<(), String> {
    if text.is_ascii() || !text.contains(char::REPLACEMENT_CHARACTER) {
        return Ok(());
    }
    let advice = "name the file's own with --encoding, such as --encoding windows-1252";
    Err(format!(
        "{what} is {}, which is not valid UTF-8 or is in another encoding; {advice}",
        quoted(text)
    ))
}
