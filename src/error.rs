//! The crate's error type.

use std::collections::TryReserveError;
use std::fmt;

use crate::caller;
use crate::fault::Fault;
use crate::ids::{BodyHandle, BodyIndex, Cell, TileId, TileLayerId};

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A body has a value that breaks the rules of geometry.
    #[non_exhaustive]
    InvalidBody {
        /// Which body.
        body: Culprit,
        /// What is wrong with it.
        fault: Fault,
    },
    /// An argument that is not a body has such a value.
    #[non_exhaustive]
    InvalidArgument {
        /// The argument's name.
        name: &'static str,
        /// What is wrong with it.
        fault: Fault,
    },
    /// Slices that describe the same bodies differ in length.
    #[non_exhaustive]
    LengthMismatch {
        /// The slice whose length is off.
        column: &'static str,
        /// Its length.
        found: usize,
        /// The number of bodies.
        expected: usize,
    },
    /// The handle's body was removed, or never existed.
    NoSuchBody(BodyHandle),
    /// The world has no tile layer with this id.
    NoSuchTileLayer(TileLayerId),
    /// A ray in a batch has a value that breaks the rules of geometry.
    #[non_exhaustive]
    InvalidRay {
        /// The ray's position in the batch.
        index: usize,
        /// What is wrong with it.
        fault: Fault,
    },
    /// Any other query in a batch has such a value.
    #[non_exhaustive]
    InvalidQuery {
        /// The query's position in the batch.
        index: usize,
        /// What is wrong with it.
        fault: Fault,
    },
    /// There are more candidate pairs than the limit allows.
    #[non_exhaustive]
    TooManyPairs {
        /// The limit in force.
        limit: usize,
    },
    /// There are more bodies than can be numbered.
    #[non_exhaustive]
    TooManyBodies {
        /// The most that fit.
        limit: usize,
    },
    /// A custom broad phase reported a body that does not exist, or paired one with itself.
    #[non_exhaustive]
    InvalidPair {
        /// The first index reported.
        a: usize,
        /// The second index reported.
        b: usize,
    },
    /// Text that names no known choice, such as a misspelt strategy.
    #[non_exhaustive]
    UnknownName {
        /// What was being named.
        what: &'static str,
        /// The text given.
        name: String,
        /// The names that exist.
        expected: Vec<&'static str>,
    },
    /// A cell was given an id that its layer has no kind for.
    #[non_exhaustive]
    UndefinedTile {
        /// The id.
        id: TileId,
        /// The cell.
        cell: Cell,
    },
    /// A row of tiles has a character that is not in the legend.
    #[non_exhaustive]
    UnknownTileSymbol {
        /// The character.
        symbol: char,
        /// Its column and row, from 0.
        cell: Cell,
    },
    /// This processor cannot run the named SIMD level.
    UnsupportedSimd(&'static str),
    /// The caller [asked](crate::interruptible) for the call to end.
    Interrupted,
    /// The system refused the memory for a result.
    OutOfMemory,
    /// One of many systems of points cannot be searched.
    #[non_exhaustive]
    InvalidSystem {
        /// The system's position in the list.
        index: usize,
        /// What is wrong with it.
        fault: Fault,
    },
}

/// The body that an [`Error`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Culprit {
    /// The body at this position in the only set given, or in the first of two.
    Index(BodyIndex),
    /// The body at this position in the second of two sets.
    SecondSetIndex(BodyIndex),
    /// A body in a world.
    Handle(BodyHandle),
    /// The body being inserted.
    New,
}

impl Error {
    /// For `map_err`: turns a fault into an error that names an argument.
    #[inline]
    pub(crate) fn argument(name: &'static str) -> impl Fn(Fault) -> Self {
        move |fault| Self::InvalidArgument { name, fault }
    }

    /// The error of a search that gave up: the caller interrupted it, or it passed the pair limit.
    #[cold]
    pub(crate) fn gave_up(limit: usize) -> Self {
        if caller::has_stopped() { Self::Interrupted } else { Self::TooManyPairs { limit } }
    }

    /// Fails if the caller wants the call to end, as it does once any task has stopped for that.
    #[inline]
    pub(crate) fn check_interrupt() -> Result<(), Self> {
        if caller::should_stop() { Err(Self::Interrupted) } else { Ok(()) }
    }

    /// Refuses a slice that has another length than the call needs.
    pub(crate) fn check_len(
        column: &'static str,
        found: usize,
        expected: usize,
    ) -> Result<(), Self> {
        if found == expected {
            Ok(())
        } else {
            Err(Self::LengthMismatch { column, found, expected })
        }
    }

    /// For `map_err`: turns a fault into an error that names a body.
    #[inline]
    pub(crate) fn body(body: Culprit) -> impl Fn(Fault) -> Self {
        move |fault| Self::InvalidBody { body, fault }
    }
}

/// Finds the choice with this name, for `FromStr`.
pub(crate) fn choice_named<T: Copy>(
    what: &'static str,
    text: &str,
    choices: &[T],
    name_of: fn(T) -> &'static str,
) -> Result<T, Error> {
    let choices = choices.iter().copied();
    let found = choices.clone().find(|&choice| name_of(choice).eq_ignore_ascii_case(text));
    found.ok_or_else(|| Error::UnknownName {
        what,
        name: text.to_owned(),
        expected: choices.map(name_of).collect(),
    })
}

impl fmt::Display for Culprit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "body {index}"),
            Self::SecondSetIndex(index) => write!(f, "body {index} of the second set"),
            Self::Handle(handle) => write!(f, "body {handle}"),
            Self::New => f.write_str("the new body"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidBody { body, fault } => write!(f, "{body}: {fault}"),
            Self::InvalidArgument { name, fault } => write!(f, "{name}: {fault}"),
            Self::LengthMismatch { column, found, expected } => {
                write!(f, "{column} has {found} values for {expected} bodies")
            }
            Self::NoSuchBody(handle) => write!(f, "no such body: {handle}"),
            Self::NoSuchTileLayer(id) => write!(f, "no such tile layer: {id}"),
            Self::InvalidRay { index, fault } => write!(f, "ray {index}: {fault}"),
            Self::InvalidQuery { index, fault } => write!(f, "query {index}: {fault}"),
            Self::TooManyPairs { limit } => {
                write!(f, "more candidate pairs than the limit of {limit}")
            }
            Self::TooManyBodies { limit } => write!(f, "more bodies than the limit of {limit}"),
            Self::InvalidPair { a, b } => {
                write!(f, "the broad phase reported ({a}, {b}), which is not a pair of bodies")
            }
            Self::UnknownName { what, name, expected } => {
                write!(f, "unknown {what} \"{name}\"; expected one of {}", expected.join(", "))
            }
            Self::UndefinedTile { id, cell: Cell { column, row } } => {
                write!(f, "no kind of tile is defined for id {id}, at column {column}, row {row}")
            }
            Self::UnknownTileSymbol { symbol, cell: Cell { column, row } } => {
                write!(f, "{symbol:?} at column {column}, row {row} is not in the legend")
            }
            Self::UnsupportedSimd(level) => write!(f, "this processor cannot run {level}"),
            Self::OutOfMemory => f.write_str("there is not enough memory for the result"),
            Self::InvalidSystem { index, fault } => write!(f, "system {index}: {fault}"),
            Self::Interrupted => f.write_str("the call was interrupted"),
        }
    }
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}

impl std::error::Error for Error {}
