//! Finding the line of a place in a file.

use crate::tiled::error::Location;

/// A file's text, with an index from byte offsets to line numbers.
pub(super) struct Source<'a> {
    pub text: &'a str,
    pub file: Location,
    /// The line on which each block of the text starts. Every object asks for its line, and
    /// counting from the top each time would take quadratic time.
    block_lines: Vec<u32>,
}

const BLOCK_BYTES: usize = 256;

fn line_ends(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte == b'\n').count() as u32
}

impl<'a> Source<'a> {
    pub fn new(whole: &'a str, file: &Location) -> Self {
        let (blank, text) = whole.split_at(whole.len() - whole.trim_start().len());
        // Some tools pad a file with NUL, or end it with DOS's end-of-file mark.
        let text = text.trim_end_matches(['\0', '\x1a']);
        let mut block_lines = vec![1 + line_ends(blank.as_bytes())];
        for (index, block) in text.as_bytes().chunks(BLOCK_BYTES).enumerate() {
            block_lines.push(block_lines[index] + line_ends(block));
        }
        Self { text, file: file.clone(), block_lines }
    }

    pub fn at_offset(&self, offset: usize) -> Location {
        let block = offset / BLOCK_BYTES;
        let within = line_ends(&self.text.as_bytes()[block * BLOCK_BYTES..offset]);
        self.file.at_line(self.block_lines[block] + within)
    }

    /// Converts a parser's line number, which omits the file's leading blank lines, to a location.
    pub fn at_line(&self, line: u32) -> Location {
        self.file.at_line(self.block_lines[0] + line.saturating_sub(1))
    }
}
