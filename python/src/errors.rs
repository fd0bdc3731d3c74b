//! The library's errors as Python's, in the terms of the Python call.

use std::fmt::Display;

use hitgrid::{Culprit, Error, Fault};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

use crate::ids::Handle;

/// A `ValueError` about the named argument.
pub fn invalid(name: &str, cause: impl Display) -> PyErr {
    PyValueError::new_err(format!("{name}: {cause}"))
}

/// A `ValueError` about one row of the named argument.
pub fn invalid_row(name: &str, row: impl Display, cause: impl Display) -> PyErr {
    invalid(name, format_args!("row {row}: {cause}"))
}

pub fn too_many_pairs(limit: usize) -> String {
    format!("there are more pairs than the limit of {limit}; give a higher pair_limit")
}

fn describe(error: Error) -> String {
    match error {
        Error::NoSuchBody(body) => format!("there is no body with the handle {}", Handle(body)),
        Error::InvalidBody { body: Culprit::Handle(body), fault, .. } => {
            format!("body {}: {fault}", Handle(body))
        }
        Error::TooManyPairs { limit, .. } => too_many_pairs(limit),
        other => other.to_string(),
    }
}

/// For `map_err`, where the library's own words name what is wrong.
pub fn refused(error: Error) -> PyErr {
    match error {
        Error::OutOfMemory => PyMemoryError::new_err(describe(error)),
        _ => PyValueError::new_err(describe(error)),
    }
}

/// For `map_err`, where only the named argument can be at fault.
pub fn blame(name: &str) -> impl Fn(Error) -> PyErr {
    move |error| match error {
        Error::InvalidArgument { fault, .. } => invalid(name, fault),
        Error::OutOfMemory => refused(error),
        other => invalid(name, describe(other)),
    }
}

/// The arguments that make up one set of points, circles or boxes.
#[derive(Clone, Copy)]
pub struct SetNames {
    pub positions: &'static str,
    /// The radii, the distances, or the greatest corners.
    pub sizes: &'static str,
}

impl SetNames {
    pub const fn points(name: &'static str) -> Self {
        Self { positions: name, sizes: "distance" }
    }

    pub fn holding(self, fault: Fault) -> &'static str {
        match fault {
            Fault::NotFinite(value)
            | Fault::BeyondLimit(value, _)
            | Fault::Negative(value, _)
            | Fault::OutOfRange { name: value, .. }
                if value == "radius" || value == "cutoff" || value.starts_with("max") =>
            {
                self.sizes
            }
            _ => self.positions,
        }
    }
}

/// For `map_err`, after a search of one or two sets.
pub fn blame_rows([first, second]: [SetNames; 2]) -> impl Fn(Error) -> PyErr {
    move |error| match error {
        Error::InvalidBody { body: Culprit::Index(row), fault, .. } => {
            invalid_row(first.holding(fault), row, fault)
        }
        Error::InvalidBody { body: Culprit::SecondSetIndex(row), fault, .. } => {
            invalid_row(second.holding(fault), row, fault)
        }
        Error::InvalidArgument { name: "cell", fault, .. } => invalid("box", fault),
        Error::InvalidArgument { name: "cutoff", fault, .. } => invalid(first.sizes, fault),
        Error::InvalidSystem { .. } => invalid("box", error),
        other => refused(other),
    }
}
