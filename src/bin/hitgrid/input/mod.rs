//! A file or standard input, which can be read from its start more than once.

mod lines;
mod signatures;
mod spool;

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;
pub use lines::{Lines, MAX_LINE_BYTES, check_decoded};
use spool::{Spool, SpoolReader};

use crate::failure::Failure;
use crate::progress;

pub struct Input {
    /// For messages.
    pub name: String,
    encoding: &'static Encoding,
    origin: Origin,
}

enum Origin {
    File(PathBuf),
    Pipe(Rc<RefCell<Spool>>),
}

/// What an input holds, once it is unpacked.
pub enum Content {
    Text(Lines),
    Npy(Box<dyn Read>),
}

impl Input {
    /// `-` is standard input. Text is UTF-8 unless a byte-order mark or `encoding` says otherwise.
    pub fn open(path: &Path, encoding: Option<&'static Encoding>) -> Result<Self, Failure> {
        let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
        let pipe = |source: Box<dyn Read>| Origin::Pipe(Rc::new(RefCell::new(Spool::new(source))));
        let origin = if path == "-" {
            pipe(Box::new(io::stdin()))
        } else if path.is_file() {
            Origin::File(path.to_owned())
        } else {
            pipe(Box::new(File::open(path).map_err(|error| Failure::in_file(&name, error))?))
        };
        Ok(Self { name, encoding: encoding.unwrap_or(encoding_rs::UTF_8), origin })
    }

    /// Promises that the next reading is the last, so that no more of a pipe is kept.
    pub fn expect_last_reading(&self) {
        if let Origin::Pipe(spool) = &self.origin {
            spool.borrow_mut().stop_copying();
        }
    }

    /// Whether the name has this extension, or this one and `.gz`.
    pub fn has_extension(&self, extension: &str) -> bool {
        self.name
            .to_lowercase()
            .trim_end_matches(".gz")
            .rsplit_once('.')
            .is_some_and(|(_, own)| own == extension)
    }

    /// Starts a reading.
    pub fn read(&self) -> Result<Content, Failure> {
        let (start, bytes) =
            self.unpacked().map_err(|error| Failure::in_file(&self.name, error))?;
        if start.starts_with(signatures::NPY) {
            return Ok(Content::Npy(bytes));
        }
        match signatures::unreadable(&start) {
            Some(what) => Err(Failure::in_file(&self.name, format_args!("this is {what}"))),
            None => Lines::new(&self.name, bytes, self.encoding).map(Content::Text),
        }
    }

    pub fn lines(&self) -> Result<Lines, Failure> {
        match self.read()? {
            Content::Text(lines) => Ok(lines),
            Content::Npy(_) => {
                Err(Failure::in_file(&self.name, "this is a NumPy array; save it as CSV"))
            }
        }
    }

    /// The first few bytes, and a reader of all of them.
    fn unpacked(&self) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
        let (source, length): (Box<dyn Read>, _) = match &self.origin {
            Origin::Pipe(spool) => (Box::new(SpoolReader::new(spool)), None),
            Origin::File(path) => (Box::new(File::open(path)?), Some(path.metadata()?.len())),
        };
        let (start, bytes) = peek(progress::bar("reading", length).wrap_read(source))?;
        if start.starts_with(signatures::GZIP) {
            peek(MultiGzDecoder::new(bytes))
        } else {
            Ok((start, bytes))
        }
    }
}

fn peek(mut source: impl Read + 'static) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut start = Vec::new();
    source.by_ref().take(signatures::LONGEST).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(source))))
}

/// Parses `--encoding`.
pub fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a name such as windows-1252, windows-1251, shift_jis or utf-16le")
}
