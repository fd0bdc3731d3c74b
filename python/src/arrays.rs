//! NumPy arrays, in and out.
//!
//! `hitgrid._input` checks the caller's arrays and copies them, so nothing here is shared with the
//! caller. Results are allocated by NumPy, so they own their memory and a failure is a `MemoryError`.

use hitgrid::{BodyHandle, MatchLists, Rotation, Vec2};
use numpy::{
    Element, PyArrayDyn, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArrayDyn,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::IntoPyDict;

use crate::arguments::check_vector;
use crate::errors::{invalid, invalid_row};
use crate::ids::Handle;
use crate::{rounding, threads};

/// Results are written in tasks of this many rows. A single task keeps the GIL.
pub const ROWS_PER_TASK: usize = 32_768;

/// Any NumPy array.
pub type Array<'py> = Bound<'py, PyAny>;

/// The rows of a `(W, N)` array, each of which is one column of the caller's.
pub fn columns<'a, const W: usize, T: Element>(
    array: &'a PyReadonlyArray2<'_, T>,
) -> PyResult<[&'a [T]; W]> {
    match *array.shape() {
        [width, len] if width == W && array.is_c_contiguous() => {
            let all = array.as_slice()?;
            Ok(std::array::from_fn(|column| &all[column * len..][..len]))
        }
        _ => Err(PyValueError::new_err(format!("expected {W} contiguous columns"))),
    }
}

fn input<'py>(py: Python<'py>, function: &str) -> PyResult<Bound<'py, PyAny>> {
    static INPUT: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let module = INPUT.get_or_try_init(py, || py.import("hitgrid._input").map(Bound::unbind))?;
    module.bind(py).getattr(function)
}

/// An `(N, 2)` argument, all within the coordinate limit, as it is.
pub fn precise_vectors(name: &str, value: &Bound<'_, PyAny>) -> PyResult<Vec<[f64; 2]>> {
    let copy = input(value.py(), "copy_vectors")?.call1((name, value))?.extract()?;
    let [xs, ys] = columns::<2, f64>(&copy)?;
    let vectors: Vec<[f64; 2]> = xs.iter().zip(ys).map(|(&x, &y)| [x, y]).collect();
    for (row, &vector) in vectors.iter().enumerate() {
        check_vector(vector).map_err(|fault| invalid_row(name, row, fault))?;
    }
    Ok(vectors)
}

/// The same, rounded for a world.
pub fn vectors(name: &str, value: &Bound<'_, PyAny>) -> PyResult<Vec<Vec2>> {
    let vectors = precise_vectors(name, value)?;
    rounding::warn_if_coarse(value.py(), vectors.as_flattened())?;
    Ok(vectors.into_iter().map(rounding::vector).collect())
}

/// An argument that is one angle, or one for each of `count` rows.
pub fn angles(name: &str, value: &Bound<'_, PyAny>, count: usize) -> PyResult<Vec<Rotation>> {
    let angles = precise_numbers(name, value, count)?;
    if let Some(row) = angles.iter().position(|angle| !angle.is_finite()) {
        return Err(invalid_row(name, row, "the angle is not a finite number"));
    }
    Ok(angles.into_iter().map(rounding::rotation).collect())
}

/// An argument that is one number, or one for each of `count` rows.
pub fn numbers(name: &str, value: &Bound<'_, PyAny>, count: usize) -> PyResult<Vec<f32>> {
    Ok(precise_numbers(name, value, count)?.into_iter().map(|number| number as f32).collect())
}

fn precise_numbers(name: &str, value: &Bound<'_, PyAny>, count: usize) -> PyResult<Vec<f64>> {
    let copy = input(value.py(), "copy_numbers")?.call1((name, value, count))?;
    Ok(copy.extract::<PyReadonlyArray1<f64>>()?.to_vec()?)
}

/// An `(N,)` argument of handles, which may be stale.
pub fn handles(name: &str, value: &Bound<'_, PyAny>) -> PyResult<Vec<BodyHandle>> {
    let copy = input(value.py(), "copy_handles")?.call1((name, value))?;
    let numbers = copy.extract::<PyReadonlyArray1<i64>>()?;
    Ok(numbers.as_slice()?.iter().map(|&number| Handle::from_number(number)).collect())
}

/// A `(rows, columns)` argument of integers.
pub fn grid<'py>(name: &str, value: &Bound<'py, PyAny>) -> PyResult<PyReadonlyArray2<'py, u32>> {
    input(value.py(), "copy_grid")?.call1((name, value))?.extract()
}

pub fn check_rows(name: &str, found: usize, expected: usize) -> PyResult<()> {
    if found == expected {
        return Ok(());
    }
    Err(invalid(name, format_args!("expected {expected} rows, not {found}")))
}

/// Accepts `k` places for each query. The library's own limit does not count the padding.
pub fn check_padded_size(queries: usize, k: usize, limit: usize) -> PyResult<()> {
    if k == 0 {
        return Err(invalid("k", "expected at least 1"));
    }
    if queries.max(1).checked_mul(k).is_some_and(|places| places <= limit) {
        return Ok(());
    }
    let cause = format_args!(
        "{k} neighbors for {queries} queries are more than the limit of {limit}; give a higher pair_limit"
    );
    Err(invalid("k", cause))
}

/// A new array, which the caller must fill.
pub fn empty<'py, T: Element>(
    py: Python<'py>,
    shape: &[usize],
) -> PyResult<PyReadwriteArrayDyn<'py, T>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let array = EMPTY.import(py, "numpy", "empty")?.call1((shape, T::get_dtype(py)))?;
    Ok(array.cast_into::<PyArrayDyn<T>>()?.try_readwrite()?)
}

/// Cuts an array that nothing else refers to down to its first rows, in place.
pub fn truncated<'py, T: Element>(
    array: PyReadwriteArrayDyn<'py, T>,
    rows: usize,
) -> PyResult<Array<'py>> {
    let (object, mut shape) = (array.as_any().clone(), array.shape().to_vec());
    drop(array);
    if std::mem::replace(&mut shape[0], rows) != rows {
        object.call_method(
            "resize",
            (shape,),
            Some(&[("refcheck", false)].into_py_dict(object.py())?),
        )?;
    }
    Ok(object)
}

/// An `(N, W)` array with a row for each item.
pub fn table<'py, const W: usize, Item: Sync, T: Element>(
    py: Python<'py>,
    items: &[Item],
    row: impl Fn(&Item) -> [T; W] + Sync,
) -> PyResult<Array<'py>> {
    fill(empty(py, &[items.len(), W])?, items, row)
}

/// An `(N,)` array with a value for each item.
pub fn column<'py, Item: Sync, T: Element>(
    py: Python<'py>,
    items: &[Item],
    value: impl Fn(&Item) -> T + Sync,
) -> PyResult<Array<'py>> {
    fill(empty(py, &[items.len()])?, items, |item| [value(item)])
}

/// An `(N, k)` array with a row for each list, and `missing` after the end of a short one.
pub fn padded<'py, Item, T: Element + Copy>(
    py: Python<'py>,
    lists: &MatchLists<Item>,
    k: usize,
    missing: T,
    value: impl Fn(&Item) -> T,
) -> PyResult<Array<'py>> {
    let mut array = empty(py, &[lists.iter().len(), k])?;
    for (row, list) in array.as_slice_mut()?.chunks_exact_mut(k).zip(lists.iter()) {
        let values = list.iter().map(&value).chain(std::iter::repeat(missing));
        row.iter_mut().zip(values).for_each(|(place, value)| *place = value);
    }
    Ok(array.as_any().clone())
}

fn fill<'py, const W: usize, Item: Sync, T: Element>(
    mut array: PyReadwriteArrayDyn<'py, T>,
    items: &[Item],
    row: impl Fn(&Item) -> [T; W] + Sync,
) -> PyResult<Array<'py>> {
    write_rows(array.py(), array.as_slice_mut()?, items, row)?;
    Ok(array.as_any().clone())
}

/// Writes a row for each item to the front of an array's values.
pub fn write_rows<const W: usize, Item: Sync, T: Element>(
    py: Python<'_>,
    values: &mut [T],
    items: &[Item],
    row: impl Fn(&Item) -> [T; W] + Sync,
) -> PyResult<()> {
    let (rows, _) = values.as_chunks_mut::<W>();
    let write = |(rows, items): (&mut [[T; W]], &[Item])| {
        rows.iter_mut().zip(items).for_each(|(place, item)| *place = row(item));
    };
    if items.len() <= ROWS_PER_TASK {
        write((rows, items));
    } else {
        let tasks = rows.chunks_mut(ROWS_PER_TASK).zip(items.chunks(ROWS_PER_TASK));
        threads::for_each(py, items.len(), tasks, write)?;
    }
    Ok(())
}
