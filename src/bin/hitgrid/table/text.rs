//! A file or standard input as chunks of bytes with LF line ends, however it was saved.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use indicatif::ProgressBar;

use crate::progress;

const CHUNK_BYTES: usize = 4 << 20;

/// How files begin that are often mistaken for CSV.
const NOT_TEXT: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", "a spreadsheet or a zip archive; save it as CSV"),
    (b"\xD0\xCF\x11\xE0", "an Excel workbook; save it as CSV"),
    (b"\x1F\x8B", "compressed with gzip; unpack it first"),
    (b"PAR1\x15", "a Parquet file; export it as CSV"),
    (b"\xFF\xFE\0\0", "UTF-32 text; save it as UTF-8"),
    (b"\0\0\xFE\xFF", "UTF-32 text; save it as UTF-8"),
];

pub struct Text {
    source: Box<dyn Read>,
    progress: ProgressBar,
    /// Only UTF-16 is decoded here. Other encodings agree on separators, and are left to `decode`.
    utf16: Option<Decoder>,
    chunk: Vec<u8>,
    consumed: usize,
    after_carriage_return: bool,
    ended: bool,
}

impl Text {
    pub fn open(path: &Path) -> io::Result<Self> {
        let (source, length): (Box<dyn Read>, _) = if path == "-" {
            (Box::new(io::stdin()), None)
        } else {
            let file = File::open(path)?;
            let length = file.metadata()?.len();
            (Box::new(file), (length > 0).then_some(length))
        };
        let mut text = Self {
            source,
            progress: progress::bar("reading", length),
            utf16: None,
            chunk: Vec::new(),
            consumed: 0,
            after_carriage_return: false,
            ended: false,
        };
        text.read_chunk()?;
        text.recognize_encoding()?;
        text.normalize_chunk();
        Ok(text)
    }

    /// The unread bytes of this chunk; empty only at the end. The last line always has its LF.
    pub fn peek(&mut self) -> io::Result<&[u8]> {
        while self.consumed == self.chunk.len() && !self.ended {
            self.read_chunk()?;
            self.normalize_chunk();
        }
        Ok(&self.chunk[self.consumed..])
    }

    pub fn consume(&mut self, bytes: usize) {
        self.consumed += bytes;
    }

    fn read_chunk(&mut self) -> io::Result<()> {
        self.chunk.clear();
        self.consumed = 0;
        let read = self.source.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut self.chunk)?;
        self.ended = read < CHUNK_BYTES;
        if self.ended {
            self.progress.finish_and_clear();
        } else {
            self.progress.inc(read as u64);
        }
        Ok(())
    }

    fn recognize_encoding(&mut self) -> io::Result<()> {
        if let Some((_, what)) = NOT_TEXT.iter().find(|(start, _)| self.chunk.starts_with(start)) {
            return Err(io::Error::other(format!("this is {what}")));
        }
        let (encoding, mark) = Encoding::for_bom(&self.chunk).unwrap_or(match self.chunk[..] {
            [1..=255, 0, 1..=255, 0, ..] => (UTF_16LE, 0),
            [0, 1..=255, 0, 1..=255, ..] => (UTF_16BE, 0),
            _ => (UTF_8, 0),
        });
        self.chunk.drain(..mark);
        self.utf16 = (encoding != UTF_8).then(|| encoding.new_decoder_without_bom_handling());
        Ok(())
    }

    fn normalize_chunk(&mut self) {
        if let Some(decoder) = &mut self.utf16 {
            let room = decoder.max_utf8_buffer_length(self.chunk.len());
            let mut decoded = String::with_capacity(room.expect("a chunk is small"));
            // With that much room, all of the chunk is decoded.
            let _ = decoder.decode_to_string(&self.chunk, &mut decoded, self.ended);
            self.chunk = decoded.into_bytes();
        }
        if self.after_carriage_return || self.chunk.contains(&b'\r') {
            self.chunk.retain_mut(|byte| {
                let completes_crlf = self.after_carriage_return && *byte == b'\n';
                self.after_carriage_return = *byte == b'\r';
                if self.after_carriage_return {
                    *byte = b'\n';
                }
                !completes_crlf
            });
        }
        if self.ended {
            self.chunk.push(b'\n');
        }
    }
}

/// Reads bytes as UTF-8 if they are, and otherwise as Windows-1252.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => Cow::Borrowed(text),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}
