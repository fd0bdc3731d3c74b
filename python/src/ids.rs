//! The integers that name bodies and tile layers in Python.

use std::fmt;

use hitgrid::{BodyHandle, TileLayerId};
use pyo3::prelude::*;

use crate::pickle;

/// A body's handle, which Python sees as an `int64`.
///
/// The library's bits often pass 2⁶³, and NumPy turns a list that mixes such numbers with small ones
/// into `float64`. With their halves swapped they stay small.
#[derive(Clone, Copy)]
pub struct Handle(pub BodyHandle);

impl Handle {
    /// Stands for no body in an array.
    pub const NONE: i64 = -1;

    pub fn from_number(number: i64) -> BodyHandle {
        BodyHandle::from_bits(number.cast_unsigned().rotate_left(32))
    }

    pub fn number(body: BodyHandle) -> i64 {
        body.to_bits().rotate_right(32).cast_signed()
    }
}

impl fmt::Display for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Self::number(self.0).fmt(f)
    }
}

/// A tile layer's id is saved as a plain number, which is the only public way to that number.
pub fn layer_number(id: TileLayerId) -> PyResult<u32> {
    pickle::load(&pickle::save(&id)?)
}

pub fn layer_id(number: u32) -> PyResult<TileLayerId> {
    pickle::load(&pickle::save(&number)?)
}
