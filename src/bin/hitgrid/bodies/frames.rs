//! The numbers of frames.

use std::cmp::Ordering;
use std::fmt::{self, Display};

/// Integers are not kept as `f64`, which would merge timestamps in nanoseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrameNumber {
    Whole(i64),
    /// A finite number that is no `i64`.
    Other(f64),
}

impl FrameNumber {
    pub fn of(value: f64) -> Self {
        let is_whole = value.fract() == 0.0 && value.abs() < i64::MAX as f64;
        if is_whole { Self::Whole(value as i64) } else { Self::Other(value) }
    }

    /// The nearest `f64`, and an integer that breaks ties.
    fn key(self) -> (f64, i128) {
        match self {
            Self::Whole(whole) => (whole as f64, whole.into()),
            Self::Other(value) => (value, value as i128),
        }
    }
}

impl Default for FrameNumber {
    fn default() -> Self {
        Self::Whole(0)
    }
}

impl Eq for FrameNumber {}

impl Ord for FrameNumber {
    fn cmp(&self, other: &Self) -> Ordering {
        if let (Self::Whole(own), Self::Whole(other)) = (self, other) {
            return own.cmp(other);
        }
        let (own, other) = (self.key(), other.key());
        own.0.total_cmp(&other.0).then(own.1.cmp(&other.1))
    }
}

impl PartialOrd for FrameNumber {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Display for FrameNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Whole(whole) => whole.fmt(f),
            Self::Other(value) => value.fmt(f),
        }
    }
}
