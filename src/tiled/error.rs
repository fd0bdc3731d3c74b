//! What can be wrong with a map's files, and where.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::limits::Limit;

/// Why a map could not be loaded. It displays as `file, line 12: cause`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadError {
    kind: LoadErrorKind,
    location: Location,
    cause: String,
}

/// The category of a [`LoadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoadErrorKind {
    /// A file is missing or could not be read.
    Unreadable,
    /// A file is broken, or holds a value that makes no sense.
    Invalid,
    /// A file uses something that is not supported, such as an oblique grid.
    Unsupported,
    /// The map is past a limit.
    TooLarge(Limit),
}

/// Something in a map that was loaded, but perhaps not as its author meant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    location: Location,
    cause: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Location {
    pub file: Arc<Path>,
    pub line: Option<u32>,
}

pub(super) type Result<T> = std::result::Result<T, LoadError>;

impl LoadError {
    /// The category of the error.
    pub fn kind(&self) -> LoadErrorKind {
        self.kind
    }

    /// The file at fault. For a missing file, this is the one that refers to it.
    pub fn file(&self) -> &Path {
        &self.location.file
    }

    /// The line at fault, counting from 1, if there is one.
    pub fn line(&self) -> Option<u32> {
        self.location.line
    }

    pub(super) fn cause(&self) -> &str {
        &self.cause
    }

    /// Prefixes the message with what was being read, such as a layer's name.
    pub(super) fn within(self, what: impl fmt::Display) -> Self {
        Self { cause: format!("{what}: {}", self.cause), ..self }
    }
}

impl Location {
    pub fn whole(file: &Path) -> Self {
        Self { file: file.into(), line: None }
    }

    pub fn at_line(&self, line: u32) -> Self {
        Self { file: self.file.clone(), line: Some(line) }
    }

    pub fn error(&self, kind: LoadErrorKind, cause: impl fmt::Display) -> LoadError {
        LoadError { kind, location: self.clone(), cause: cause.to_string() }
    }

    pub fn invalid(&self, cause: impl fmt::Display) -> LoadError {
        self.error(LoadErrorKind::Invalid, cause)
    }

    pub fn unsupported(&self, cause: impl fmt::Display) -> LoadError {
        self.error(LoadErrorKind::Unsupported, cause)
    }

    pub fn too_large(&self, limit: Limit) -> LoadError {
        self.error(LoadErrorKind::TooLarge(limit), format_args!("past the limit of {limit}"))
    }

    pub fn warning(&self, cause: impl fmt::Display) -> Warning {
        Warning { location: self.clone(), cause: cause.to_string() }
    }
}

/// Text from a file, made short and safe to print.
pub(super) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        self.line.map_or(Ok(()), |line| write!(f, ", line {line}"))
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.cause)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.location, self.cause)
    }
}

impl std::error::Error for LoadError {}
