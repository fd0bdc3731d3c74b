//! Rounding Python's numbers to the `f32` of a world, and saying so where that shows.

use std::f64::consts::TAU;

use hitgrid::{Rotation, Vec2};
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;

/// Rounding moves no coordinate below 32,768 by this much. It is a millimeter, or a thousandth of a
/// pixel.
const VISIBLE_ERROR: f64 = 1e-3;

pub fn vector([x, y]: [f64; 2]) -> Vec2 {
    Vec2::new(x as f32, y as f32)
}

/// Whole turns are taken off first, since an angle that has grown for long has no digits to spare.
pub fn rotation(angle: f64) -> Rotation {
    let is_exact = f64::from(angle as f32) == angle;
    let turns = if is_exact { 0.0 } else { (angle / TAU).round() };
    // A whole turn that was computed in `f64` leaves only its rounding.
    let rest =
        Some(angle - turns * TAU).filter(|rest| rest.abs() > angle.abs() * 4.0 * f64::EPSILON);
    Rotation::from_radians(rest.unwrap_or(0.0) as f32)
}

/// The text names no value, so that Python shows it once for each line of the caller's.
pub fn warn_if_coarse(py: Python<'_>, coordinates: &[f64]) -> PyResult<()> {
    if coordinates.iter().all(|&value| (f64::from(value as f32) - value).abs() <= VISIBLE_ERROR) {
        return Ok(());
    }
    let text =
        c"a world holds float32, which rounds a coordinate this far from the origin by more \
        than 0.001; subtract a nearby origin from your coordinates, or pass float32";
    PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), text, 1)
}
