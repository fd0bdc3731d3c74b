//! The ways a value can break the rules of geometry.

use std::fmt;

/// The largest magnitude of any coordinate or length.
pub const MAX_COORDINATE: f32 = 1e9;

/// What is wrong with a value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fault {
    /// The named value is NaN or infinite.
    NotFinite(&'static str),
    /// The named value lies beyond [`MAX_COORDINATE`].
    BeyondLimit(&'static str, f32),
    /// The named value is below zero.
    Negative(&'static str, f32),
    /// The named value breaks a requirement, given in words.
    #[non_exhaustive]
    OutOfRange {
        /// The value's name.
        name: &'static str,
        /// What it must be, such as "above zero".
        must_be: &'static str,
    },
    /// A box's minimum is above its maximum on the named axis.
    MinAboveMax(&'static str),
    /// A polygon's points all lie on one line.
    NoArea,
    /// A polygon's outline crosses itself.
    CrossesItself,
    /// There are more of the named things than this limit.
    TooMany(&'static str, usize),
}

/// Accepts a finite number within the coordinate limit.
#[inline]
pub(crate) fn check_coordinate(name: &'static str, value: impl Into<f64>) -> Result<(), Fault> {
    let value: f64 = value.into();
    if value.abs() <= MAX_COORDINATE.into() { Ok(()) } else { Err(beyond_limit(name, value)) }
}

#[cold]
fn beyond_limit(name: &'static str, value: f64) -> Fault {
    match value as f32 {
        _ if !value.is_finite() => Fault::NotFinite(name),
        shown if shown.is_finite() && shown.abs() > MAX_COORDINATE => {
            Fault::BeyondLimit(name, shown)
        }
        // As an `f32`, it would seem to be within the limit, or infinite.
        _ => Fault::OutOfRange { name, must_be: "within the coordinate limit of ±1e9" },
    }
}

/// Accepts a coordinate that is zero or more.
#[inline]
pub(crate) fn check_length(name: &'static str, value: impl Into<f64>) -> Result<(), Fault> {
    let value: f64 = value.into();
    check_coordinate(name, value)?;
    if value < 0.0 { Err(Fault::Negative(name, value as f32)) } else { Ok(()) }
}

/// Accepts a coordinate that is above zero.
#[inline]
pub(crate) fn check_positive(name: &'static str, value: f32) -> Result<(), Fault> {
    check_coordinate(name, value)?;
    if value > 0.0 { Ok(()) } else { Err(Fault::OutOfRange { name, must_be: "above zero" }) }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFinite(name) => write!(f, "{name} is not a finite number"),
            Self::BeyondLimit(name, value) => {
                write!(f, "{name} is {value:e}, beyond the coordinate limit of ±{MAX_COORDINATE:e}")
            }
            Self::Negative(name, value) => write!(f, "{name} is negative ({value})"),
            Self::OutOfRange { name, must_be } => write!(f, "{name} must be {must_be}"),
            Self::MinAboveMax(axis) => write!(f, "min_{axis} is above max_{axis}"),
            Self::NoArea => f.write_str("the points enclose no area"),
            Self::CrossesItself => f.write_str("the outline crosses itself"),
            Self::TooMany(name, limit) => write!(f, "more {name} than the limit of {limit}"),
        }
    }
}

impl std::error::Error for Fault {}
