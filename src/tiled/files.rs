//! Finding and fetching the files that a map refers to.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use super::budget::LoadBudget;
use super::error::{LoadErrorKind, Location, Result, Warning};
use super::limits::Limit;

/// What every stage of one load shares.
pub(super) struct LoadContext<'a> {
    resolver: &'a mut dyn FnMut(&Path) -> io::Result<Vec<u8>>,
    pub budget: LoadBudget,
    pub warnings: Vec<Warning>,
}

/// Warnings past this many are dropped, so that the first ones stay easy to find.
const MAX_WARNINGS: usize = 100;

impl<'a> LoadContext<'a> {
    pub fn new(resolver: &'a mut dyn FnMut(&Path) -> io::Result<Vec<u8>>) -> Self {
        Self { resolver, budget: LoadBudget::default(), warnings: Vec::new() }
    }

    /// The bytes of a file, or an error at the place that refers to it.
    pub fn fetch(&mut self, what: &str, path: &Path, from: &Location) -> Result<Vec<u8>> {
        let bytes = (self.resolver)(path).map_err(|error| unreadable(&error, from));
        let bytes = bytes.and_then(|b| Limit::FileBytes.check(b.len() as u64, from).map(|()| b));
        bytes.map_err(|error| error.within(format_args!("cannot read {what} {path:?}")))
    }

    pub fn warn(&mut self, at: &Location, cause: impl std::fmt::Display) {
        match self.warnings.len() {
            ..MAX_WARNINGS => self.warnings.push(at.warning(cause)),
            MAX_WARNINGS => self.warnings.push(at.warning("further warnings are left out")),
            _ => {}
        }
    }
}

pub(super) fn unreadable(error: &io::Error, at: &Location) -> super::LoadError {
    match error.kind() {
        io::ErrorKind::FileTooLarge => at.too_large(Limit::FileBytes),
        _ => at.error(LoadErrorKind::Unreadable, error),
    }
}

/// Reads a file or pipe, but never much more than the limit.
pub(super) fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > Limit::FileBytes.max() {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(Limit::FileBytes.max() + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The resolver that [`Loader::load`](super::Loader::load) uses: it reads a file from disk.
///
/// # Errors
/// If the file cannot be read, is past [`Limit::FileBytes`], or is a pipe or a device, which
/// might never end.
pub fn read_from_disk(path: &Path) -> io::Result<Vec<u8>> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    read_limited(path)
}

/// Resolves a path relative to the file that contains it. As in Tiled, `..` is resolved lexically,
/// without asking the file system.
pub(super) fn resolve(reference: &str, from: &Location) -> Result<PathBuf> {
    const LONGEST_PATH: usize = 4096;
    if reference.len() > LONGEST_PATH {
        return Err(from.invalid(format_args!("a path is longer than {LONGEST_PATH} bytes")));
    }
    let folder = from.file.parent().unwrap_or(Path::new(""));
    let mut path = PathBuf::new();
    for component in folder.join(reference.replace('\\', "/")).components() {
        match (component, path.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = path.pop(),
            _ => path.push(component),
        }
    }
    Ok(path)
}
