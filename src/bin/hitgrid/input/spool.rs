//! A copy of what has come through a pipe, so that it can be read again.

use std::cell::RefCell;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::rc::Rc;

use tempfile::SpooledTempFile;

/// A longer copy goes to a temporary file.
const MOST_IN_MEMORY: usize = 16 << 20;

pub struct Spool {
    pipe: Box<dyn Read>,
    copy: SpooledTempFile,
    copied: u64,
    is_copying: bool,
}

impl Spool {
    pub fn new(pipe: Box<dyn Read>) -> Self {
        Self { pipe, copy: SpooledTempFile::new(MOST_IN_MEMORY), copied: 0, is_copying: true }
    }

    pub fn stop_copying(&mut self) {
        self.is_copying = false;
    }

    fn read_at(&mut self, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
        if position < self.copied {
            self.copy.seek(SeekFrom::Start(position))?;
            return self.copy.read(buffer);
        }
        let count = self.pipe.read(buffer)?;
        if self.is_copying {
            let written = self
                .copy
                .seek(SeekFrom::End(0))
                .and_then(|_| self.copy.write_all(&buffer[..count]));
            written.map_err(|error| {
                io::Error::other(format!("cannot keep a copy in the temporary folder: {error}"))
            })?;
            self.copied += count as u64;
        }
        Ok(count)
    }
}

/// One reading of a pipe, from its start.
pub struct SpoolReader {
    spool: Rc<RefCell<Spool>>,
    position: u64,
}

impl SpoolReader {
    pub fn new(spool: &Rc<RefCell<Spool>>) -> Self {
        Self { spool: Rc::clone(spool), position: 0 }
    }
}

impl Read for SpoolReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.spool.borrow_mut().read_at(self.position, buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}
