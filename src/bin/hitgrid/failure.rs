//! Why the command stopped, and how it tells the user.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

/// Why the command stopped early.
#[derive(Debug)]
pub enum Failure {
    /// The input was bad, or a file could not be read or written.
    Data(String),
    /// The arguments make no sense.
    Usage(String),
    /// The reader closed standard output, as `head` does once it has enough lines.
    ClosedPipe,
}

impl Failure {
    /// An error about a file as a whole.
    pub fn in_file(file: impl Display, cause: impl Display) -> Self {
        Self::Data(format!("{file}: {cause}"))
    }

    /// An error that names a line of a file.
    pub fn at_line(file: impl Display, line: u64, cause: impl Display) -> Self {
        Self::Data(format!("{file}, line {line}: {cause}"))
    }

    /// For `map_err` on writes to standard output.
    pub fn stdout(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::in_file("standard output", error),
        }
    }

    /// Prints the message and gives the exit code.
    pub fn report(self) -> ExitCode {
        let (message, code) = match self {
            Self::Data(message) => (message, 1),
            Self::Usage(message) => (message, 2),
            Self::ClosedPipe => return ExitCode::SUCCESS,
        };
        note(format_args!("error: {message}"));
        ExitCode::from(code)
    }
}

impl From<hitgrid::Error> for Failure {
    fn from(error: hitgrid::Error) -> Self {
        Self::Data(error.to_string())
    }
}

/// Prints a line on standard error. Unlike `eprintln!`, it survives a closed pipe.
pub fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// Prints a warning on standard error.
pub fn warn(message: impl Display) {
    note(format_args!("warning: {message}"));
}

/// Text from a user's file, made short and safe for a terminal.
pub fn quoted(text: &str) -> String {
    const MOST_CHARS: usize = 60;
    let shown: String = text.chars().take(MOST_CHARS).collect();
    let cut = if shown.len() < text.len() { "…" } else { "" };
    format!("{shown:?}{cut}")
}
