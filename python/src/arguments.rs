//! Reading single arguments, with errors that name them.

use std::collections::HashMap;
use std::hash::Hash;

use hitgrid::{
    Aabb, BodyHandle, Cell, Fault, Layers, MAX_COORDINATE, Rotation, Side, Sides, Strategy, TileId,
    Vec2,
};
use pyo3::exceptions::{PyMemoryError, PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyMapping, PyString};

use crate::errors::refused;
use crate::ids::Handle;
use crate::rounding;

/// A value that can be read from a Python object.
pub trait Parse: Sized {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self>;
}

/// An argument that was read, or the reason that it could not be.
///
/// PyO3 puts an argument's name only into a note on the error, and raises `OverflowError` for an
/// integer out of range. So the error is held back until [`named!`] can reword it.
pub struct Arg<T>(PyResult<T>);

impl<T> Arg<T> {
    /// For the default in a signature.
    pub fn of(value: T) -> Self {
        Self(Ok(value))
    }

    pub fn named(self, name: &str) -> PyResult<T> {
        self.0.map_err(|error| with_prefix(name, error))
    }
}

impl<T: Parse> FromPyObject<'_, '_> for Arg<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self(T::parse(&object)))
    }
}

/// Replaces each [`Arg`] by its value, or returns its error.
macro_rules! named {
    ($($name:ident),+) => {
        $(let $name = $name.named(stringify!($name))?;)+
    };
}
pub(crate) use named;

/// Says where a `TypeError` or `ValueError` arose. Any other error passes unchanged.
pub fn with_prefix(place: &str, error: PyErr) -> PyErr {
    Python::attach(|py| {
        let text = format!("{place}: {}", error.value(py));
        if error.is_instance_of::<PyTypeError>(py) {
            PyTypeError::new_err(text)
        } else if error.is_instance_of::<PyValueError>(py)
            || error.is_instance_of::<PyOverflowError>(py)
        {
            PyValueError::new_err(text)
        } else {
            error
        }
    })
}

pub fn wrong_type(expected: &str, object: &Bound<'_, PyAny>) -> PyErr {
    match object.get_type().name() {
        Ok(found) => PyTypeError::new_err(format!("expected {expected}, not {found}")),
        Err(error) => error,
    }
}

/// The choice that a string names.
pub fn choose<T: Copy>(object: &Bound<'_, PyAny>, choices: &[(&str, T)]) -> PyResult<T> {
    let given = String::parse(object)?;
    let found = choices.iter().find(|(name, _)| *name == given);
    found.map(|&(_, choice)| choice).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| name).collect();
        PyValueError::new_err(format!("expected one of {names:?}, not {given:?}"))
    })
}

macro_rules! parse_as_pyo3_does {
    ($($type:ty),*) => {$(
        impl Parse for $type {
            fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
                object.extract()
            }
        }
    )*};
}
parse_as_pyo3_does!(bool, f32, f64, String);

macro_rules! parse_integers {
    ($($type:ty),*) => {$(
        impl Parse for $type {
            fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
                object.extract().map_err(|error: PyErr| {
                    if !error.is_instance_of::<PyOverflowError>(object.py()) {
                        return error;
                    }
                    let (min, max) = (Self::MIN, Self::MAX);
                    PyValueError::new_err(format!("expected an integer from {min} to {max}"))
                })
            }
        }
    )*};
}
parse_integers!(u8, i32, u32, i64, u64, usize);

impl<T: Parse> Parse for Option<T> {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        if object.is_none() { Ok(None) } else { T::parse(object).map(Some) }
    }
}

impl<T: Parse> Parse for Vec<T> {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() {
            return Err(wrong_type("a list", object));
        }
        let mut items = Self::new();
        for (row, item) in object.try_iter()?.enumerate() {
            items.try_reserve(1).map_err(|error| PyMemoryError::new_err(error.to_string()))?;
            items
                .push(T::parse(&item?).map_err(|error| with_prefix(&format!("row {row}"), error))?);
        }
        Ok(items)
    }
}

impl<A: Parse, B: Parse> Parse for (A, B) {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        match object.len() {
            Ok(2) => Ok((A::parse(&object.get_item(0)?)?, B::parse(&object.get_item(1)?)?)),
            Ok(len) => Err(PyValueError::new_err(format!("expected 2 values, not {len}"))),
            Err(_) => Err(wrong_type("a pair of values", object)),
        }
    }
}

impl<K: Parse + Eq + Hash, V: Parse> Parse for HashMap<K, V> {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        let mapping = object.cast::<PyMapping>().map_err(|_| wrong_type("a dict", object))?;
        mapping.items()?.iter().map(|item| Parse::parse(&item)).collect()
    }
}

/// The library makes this check too, but under its own names for the arguments.
pub fn check_vector([x, y]: [f64; 2]) -> Result<(), Fault> {
    for (axis, value) in [("x", x as f32), ("y", y as f32)] {
        if !value.is_finite() {
            return Err(Fault::NotFinite(axis));
        } else if value.abs() > MAX_COORDINATE {
            return Err(Fault::BeyondLimit(axis, value));
        }
    }
    Ok(())
}

/// A point, as it is.
impl Parse for [f64; 2] {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        let vector = <(f64, f64)>::parse(object)?.into();
        check_vector(vector).map_err(|fault| PyValueError::new_err(fault.to_string()))?;
        Ok(vector)
    }
}

impl Parse for Vec2 {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        let vector = <[f64; 2]>::parse(object)?;
        rounding::warn_if_coarse(object.py(), &vector)?;
        Ok(rounding::vector(vector))
    }
}

impl Parse for Aabb {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (min, max) = <(Vec2, Vec2)>::parse(object)?;
        if min.x > max.x || min.y > max.y {
            return Err(PyValueError::new_err("the least corner must come first"));
        }
        Ok(Self::new(min, max))
    }
}

/// A finite angle in radians, as it is.
pub struct Angle(pub f64);

impl Parse for Angle {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        match f64::parse(object)? {
            angle if angle.is_finite() => Ok(Self(angle)),
            angle => Err(PyValueError::new_err(format!("expected a finite number, not {angle}"))),
        }
    }
}

impl Parse for Rotation {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        Angle::parse(object).map(|Angle(angle)| rounding::rotation(angle))
    }
}

impl Parse for BodyHandle {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        i64::parse(object).map(Handle::from_number)
    }
}

/// Python's `~bits` is negative, and stands for the other layers.
impl Parse for Layers {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        match i64::parse(object)? {
            bits if (-1 << 32..1 << 32).contains(&bits) => Ok(Self::from_bits(bits as u32)),
            bits => Err(PyValueError::new_err(format!("{bits} has more than 32 bits"))),
        }
    }
}

pub const SIDES: [(&str, Side); 4] =
    [("min_x", Side::MinX), ("max_x", Side::MaxX), ("min_y", Side::MinY), ("max_y", Side::MaxY)];

impl Parse for Side {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        choose(object, &SIDES)
    }
}

impl Parse for Sides {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() {
            return Side::parse(object).map(Self::from);
        }
        Ok(Vec::<Side>::parse(object)?.into_iter().collect())
    }
}

impl Parse for Strategy {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        String::parse(object)?.parse().map_err(refused)
    }
}

impl Parse for Cell {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        <(i32, i32)>::parse(object).map(Self::from)
    }
}

impl Parse for TileId {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyString>() {
            // These two are empty in rows of text, so they are here too.
            return match object.extract::<char>()? {
                '.' | ' ' => Ok(Self::EMPTY),
                symbol => Ok(symbol.into()),
            };
        }
        u32::parse(object).map(Self::new)
    }
}
