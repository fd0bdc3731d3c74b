//! A list of neighbors for each point, written straight into its arrays.

use std::sync::{Mutex, PoisonError};

use hitgrid::{BodyIndex, PointNeighbor, PointSearch};
use numpy::PyReadwriteArrayDyn;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::intp;
use super::request::{Float, Sets};
use crate::arrays::{self, Array, column};
use crate::errors::{invalid, too_many_pairs};

/// This many lists share a lock. Tasks take the points in spatial order, and so seldom meet at one.
const LISTS_PER_LOCK: usize = 64;

/// The arrays of a result in which each point has a range of places.
pub struct ListArrays<'py, Out: Float> {
    distances: PyReadwriteArrayDyn<'py, Out>,
    indices: PyReadwriteArrayDyn<'py, isize>,
}

/// Lets any thread write any point's list.
pub struct ListWriter<'a, Out, Start> {
    parts: Vec<Mutex<(&'a mut [Out], &'a mut [isize])>>,
    start: Start,
    /// The index that follows the end of a short list.
    missing: isize,
}

impl<'py, Out: Float> ListArrays<'py, Out> {
    fn new(py: Python<'py>, shape: &[usize]) -> PyResult<Self> {
        Ok(Self { distances: arrays::empty(py, shape)?, indices: arrays::empty(py, shape)? })
    }

    /// With `k` places for each query.
    pub fn padded(py: Python<'py>, queries: usize, k: usize) -> PyResult<Self> {
        /// No machine has this many bytes to give.
        const MOST_PLACES: u64 = 1 << 40;
        if (queries.max(1) as u64).saturating_mul(k as u64) > MOST_PLACES {
            return Err(invalid(
                "k",
                format_args!(
                    "{k} neighbors for {queries} queries are beyond the limit of any memory"
                ),
            ));
        }
        Self::new(py, &[queries, k])
    }

    /// `start` gives the place at which a point's list starts, and for `len`, where the last one ends.
    pub fn writer<Start: Fn(usize) -> usize>(
        &mut self,
        len: usize,
        start: Start,
        missing: usize,
    ) -> PyResult<ListWriter<'_, Out, Start>> {
        let (mut distances, mut indices) =
            (self.distances.as_slice_mut()?, self.indices.as_slice_mut()?);
        let parts = (0..len).step_by(LISTS_PER_LOCK).map(|first| {
            let places = ..start(len.min(first + LISTS_PER_LOCK)) - start(first);
            Mutex::new((
                distances.split_off_mut(places).unwrap_or_default(),
                indices.split_off_mut(places).unwrap_or_default(),
            ))
        });
        Ok(ListWriter { parts: parts.collect(), start, missing: missing.cast_signed() })
    }

    pub fn into_arrays(self) -> Vec<Array<'py>> {
        vec![self.distances.as_any().clone(), self.indices.as_any().clone()]
    }
}

impl<Out: Float, Start: Fn(usize) -> usize> ListWriter<'_, Out, Start> {
    pub fn write<const D: usize, T: Float>(&self, point: usize, list: &[PointNeighbor<D, T>]) {
        let (part, start) = (point / LISTS_PER_LOCK, &self.start);
        let before = start(part * LISTS_PER_LOCK);
        let places = start(point) - before..start(point + 1) - before;
        let (distances, indices) =
            &mut *self.parts[part].lock().unwrap_or_else(PoisonError::into_inner);
        let (distances, indices) = (&mut distances[places.clone()], &mut indices[places]);
        for ((distance, index), near) in distances.iter_mut().zip(&mut *indices).zip(list) {
            (*distance, *index) = (Out::of(near.distance), intp(near.index));
        }
        distances[list.len()..].fill(Out::rounded(f64::INFINITY));
        indices[list.len()..].fill(self.missing);
    }
}

/// The distances, the indices, and where each list starts.
pub fn within<'py, const D: usize, T: Float, Out: Float>(
    py: Python<'py>,
    sets: &Sets<'_, D, T>,
    search: &mut PointSearch<D, T>,
    limit: usize,
) -> PyResult<Vec<Array<'py>>> {
    let (mut near, mut starts) = (sets.sort(py, search)?, vec![0; sets.len() + 1]);
    // The estimate refuses a pile far sooner than a count would.
    sets.run(py, || near.estimate_pairs().and_then(|_| near.count_neighbors(&mut starts[1..])))?;
    let total = starts.iter_mut().fold(0, |total, count| {
        *count += total;
        *count
    });
    if total / if sets.second.is_some() { 1 } else { 2 } > limit {
        return Err(PyValueError::new_err(too_many_pairs(limit)));
    }
    let mut arrays = ListArrays::<Out>::new(py, &[total])?;
    let writer = arrays.writer(sets.len(), |point| starts[point], 0)?;
    sets.run(py, || near.for_each_list(|point, list| writer.write(point.get(), list)))?;
    let mut arrays = arrays.into_arrays();
    arrays.push(column(py, &starts, |start| start.cast_signed())?);
    Ok(arrays)
}

pub fn check_k(k: i64) -> PyResult<usize> {
    let checked = usize::try_from(k).ok().filter(|&k| k > 0);
    checked.ok_or_else(|| invalid("k", format_args!("expected at least 1, not {k}")))
}

/// The distances and indices, with infinity and the number of points after the end of a short list.
pub fn nearest<'py, const D: usize, T: Float, Out: Float>(
    py: Python<'py>,
    sets: &Sets<'_, D, T>,
    search: &mut PointSearch<D, T>,
    k: usize,
    max_distance: Option<f64>,
) -> PyResult<Vec<Array<'py>>> {
    let (queries, points) = (sets.second.map(|_| sets.first), sets.second.unwrap_or(sets.first));
    let mut arrays = ListArrays::<Out>::padded(py, sets.len(), k)?;
    let writer = arrays.writer(sets.len(), |query| query * k, points[0].len())?;
    let visit = |query: BodyIndex, list: &[_]| writer.write(query.get(), list);
    sets.run(py, || {
        search.for_each_nearest(queries, points, k, max_distance.map(T::rounded), visit)
    })?;
    Ok(arrays.into_arrays())
}
