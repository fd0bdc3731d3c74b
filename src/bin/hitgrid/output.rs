//! Writes results to files and standard output so that an error leaves no partial output.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::failure::Failure;

/// Standard output is held back up to this size, so that a late error usually prints nothing.
const HELD_BYTES: usize = 32 << 20;

/// A file that is written atomically: it appears whole or not at all.
#[derive(Debug)]
pub struct OutputFile(PathBuf);

impl OutputFile {
    /// Checks that the file can be written, so that a bad path stops a long run before it starts.
    /// `input` is the file being read, which must not be overwritten.
    pub fn new(path: &Path, input: Option<&Path>) -> Result<Self, Failure> {
        if path == "-" {
            let cause = "- cannot be an output file: standard output is for the results";
            return Err(Failure::Usage(cause.into()));
        }
        // Resolve symbolic links, so that the rename replaces their target and not the link.
        let file = Self(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()));
        if input.is_some_and(|input| file.is(input)) {
            return Err(Failure::Usage(format!("{} is also the input file", path.display())));
        }
        if file.0.is_dir() {
            return Err(file.failure(io::ErrorKind::IsADirectory.into()));
        }
        if !file.is_device() {
            file.draft().map_err(|error| file.failure(error))?;
        }
        Ok(file)
    }

    /// Writes a temporary file beside the target, with the target's permissions, then renames it.
    pub fn write(self, contents: impl AsRef<[u8]>) -> Result<(), Failure> {
        let replace = || {
            let mut draft = self.draft()?;
            if let Ok(old) = fs::metadata(&self.0) {
                draft.as_file().set_permissions(old.permissions())?;
            }
            draft.write_all(contents.as_ref())?;
            Ok(draft.persist(&self.0).map(drop)?)
        };
        let written = if self.is_device() { fs::write(&self.0, &contents) } else { replace() };
        written.map_err(|error| self.failure(error))
    }

    fn is(&self, input: &Path) -> bool {
        if input == "-" {
            is_standard_input(&self.0).unwrap_or(false)
        } else {
            fs::canonicalize(input).is_ok_and(|input| input == self.0)
        }
    }

    /// A device or a pipe must be written to, not replaced.
    fn is_device(&self) -> bool {
        fs::metadata(&self.0).is_ok_and(|metadata| !metadata.is_file())
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        // `File` gives the usual permissions, where `tempfile` would let only the owner read.
        let folder = self.0.parent().unwrap_or(&self.0);
        tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
    }

    fn failure(&self, error: io::Error) -> Failure {
        Failure::in_file(self.0.display(), format_args!("cannot write: {error}"))
    }
}

/// Whether the shell has redirected this file to standard input.
#[cfg(unix)]
fn is_standard_input(path: &Path) -> io::Result<bool> {
    use std::os::{fd::AsFd, unix::fs::MetadataExt};
    let input = File::from(io::stdin().as_fd().try_clone_to_owned()?).metadata()?;
    let file = fs::metadata(path)?;
    Ok(file.is_file() && (file.dev(), file.ino()) == (input.dev(), input.ino()))
}

/// Outside Unix, the standard library cannot tell which file a handle refers to.
#[cfg(not(unix))]
fn is_standard_input(_: &Path) -> io::Result<bool> {
    Ok(false)
}

/// Buffered standard output. What it still holds when dropped is discarded.
#[derive(Debug, Default)]
pub struct Stdout(Vec<u8>);

impl Stdout {
    /// Prints what is still held.
    pub fn finish(mut self) -> Result<(), Failure> {
        self.flush().map_err(Failure::stdout)
    }
}

impl Write for Stdout {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > HELD_BYTES {
            self.flush()?;
        }
        self.0.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        print_bytes(&self.0)?;
        self.0.clear();
        Ok(())
    }
}

fn print_bytes(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes)?;
    stdout.flush()
}

/// Prints a finished result.
pub fn print(text: &str) -> Result<(), Failure> {
    print_bytes(text.as_bytes()).map_err(Failure::stdout)
}
