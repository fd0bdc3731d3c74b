//! Pickles, which hold the library's saved forms in postcard's encoding.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// What `__reduce__` returns: a function that loads, and its argument.
pub type Reduced<'py> = (Bound<'py, PyAny>, (Bound<'py, PyBytes>,));

pub fn save(value: &impl Serialize) -> PyResult<Vec<u8>> {
    postcard::to_allocvec(value)
        .map_err(|error| PyValueError::new_err(format!("the value cannot be saved: {error}")))
}

pub fn load<T: DeserializeOwned>(bytes: &[u8]) -> PyResult<T> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(PyValueError::new_err("the pickle is damaged, or is from a newer hitgrid")),
    }
}

/// Pickles an object as a call of its class's `_load`, whose name old pickles depend on.
pub fn reduce<'py, T>(object: &Bound<'py, T>, bytes: &[u8]) -> PyResult<Reduced<'py>> {
    let object = object.as_any();
    Ok((object.get_type().getattr("_load")?, (PyBytes::new(object.py(), bytes),)))
}
