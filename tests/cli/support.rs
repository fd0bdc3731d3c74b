//! Running the command.

use std::io::Write;
use std::process::{Child, Command, Stdio};

pub const STRATEGIES: [&str; 5] = ["auto", "grid", "quadtree", "rtree", "brute"];

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn spawn(args: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_hitgrid"));
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

pub fn hitgrid(args: &[&str], input: impl AsRef<[u8]>) -> Run {
    let (mut child, input) = (spawn(args), input.as_ref());
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A refusal may come before all of the input is read.
        scope.spawn(move || stdin.write_all(input).is_ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

pub fn pairs(input: impl AsRef<[u8]>) -> Run {
    hitgrid(&["pairs", "-"], input)
}

/// `options` are separated by spaces.
pub fn pairs_with(options: &str, input: impl AsRef<[u8]>) -> Run {
    hitgrid(&["pairs", "-"].into_iter().chain(options.split(' ')).collect::<Vec<_>>(), input)
}

impl Run {
    /// The output of a run that gave no warning.
    #[track_caller]
    pub fn quiet_success(self) -> String {
        assert!(!self.stderr.contains("warning"), "{}", self.stderr);
        self.success()
    }

    /// The output of a run that gave a warning with each of these parts.
    #[track_caller]
    pub fn warning(self, parts: &[&str]) -> String {
        for part in ["warning: "].iter().chain(parts) {
            assert!(self.stderr.contains(part), "no {part:?} in {:?}", self.stderr);
        }
        self.success()
    }

    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }

    /// Checks for exit code 1, no output, and a message with each of these parts.
    #[track_caller]
    pub fn refusal(self, parts: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (Some(1), ""), "{parts:?}: {}", self.stderr);
        for part in parts {
            assert!(self.stderr.contains(part), "no {part:?} in {:?}", self.stderr);
        }
    }
}
