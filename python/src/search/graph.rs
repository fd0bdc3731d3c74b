//! Pairs with the shifts of their periodic images, in one system or in many.

use hitgrid::{ImagePair, PeriodicCell, PointSearch, PointSystem};
use pyo3::prelude::*;

use super::intp;
use super::request::{Float, Sets, Vectors, cell_of};
use crate::arrays::{self, Array, ROWS_PER_TASK};
use crate::errors::{blame, invalid};
use crate::threads;

/// Some pairs of one system, and the rows that they fill.
struct Task<'a, const D: usize, Out> {
    found: &'a [ImagePair<D>],
    cell: &'a PeriodicCell<D>,
    pairs: &'a mut [[isize; 2]],
    shifts: &'a mut [[i32; D]],
    offsets: &'a mut [[Out; D]],
    distances: &'a mut [Out],
}

/// The pairs, shifts, offsets and distances. With `sizes`, there is a cell for each system.
pub fn graph<'py, const D: usize, T: Float, Out: Float>(
    py: Python<'py>,
    sets: &Sets<'_, D, T>,
    search: &mut PointSearch<D, T>,
    (cells, sizes): (&[Vectors], Option<&[usize]>),
    is_full: bool,
) -> PyResult<Vec<Array<'py>>> {
    let cell = |(system, vectors)| match sizes {
        Some(_) => cell_of(vectors).map_err(|error| blame(&format!("box: system {system}"))(error)),
        None => cell_of(vectors).map_err(blame("box")),
    };
    let cells: Vec<PeriodicCell<D>> =
        cells.iter().enumerate().map(cell).collect::<PyResult<_>>()?;
    if cells.len() != sizes.map_or(1, <[_]>::len) {
        return Err(invalid("box", "expected one for each system"));
    }
    let lists: Vec<&[ImagePair<D>]> = sets.run(py, || match sizes {
        None => Ok(vec![search.pairs_with_shifts(sets.first, sets.reach)?]),
        Some(sizes) => {
            let systems = Vec::from_iter(
                sizes.iter().zip(&cells).map(|(&len, &cell)| PointSystem::new(len, cell)),
            );
            Ok(search.pairs_in_systems(sets.first, sets.reach, &systems)?.iter().collect())
        }
    })?;

    let rows_per_pair = 1 + usize::from(is_full);
    let rows = rows_per_pair * lists.iter().map(|list| list.len()).sum::<usize>();
    let mut arrays = (
        arrays::empty(py, &[rows, 2])?,
        arrays::empty(py, &[rows, D])?,
        arrays::empty(py, &[rows, D])?,
        arrays::empty(py, &[rows])?,
    );
    let (mut pairs, mut shifts) =
        (arrays.0.as_slice_mut()?.as_chunks_mut().0, arrays.1.as_slice_mut()?.as_chunks_mut().0);
    let (mut offsets, mut distances) =
        (arrays.2.as_slice_mut()?.as_chunks_mut().0, arrays.3.as_slice_mut()?);
    let runs = lists
        .iter()
        .zip(&cells)
        .flat_map(|(list, cell)| list.chunks(ROWS_PER_TASK).map(move |run| (run, cell)));
    let tasks = runs.map(|(found, cell)| {
        let own = ..rows_per_pair * found.len();
        Task::<D, Out> {
            found,
            cell,
            pairs: pairs.split_off_mut(own).unwrap_or_default(),
            shifts: shifts.split_off_mut(own).unwrap_or_default(),
            offsets: offsets.split_off_mut(own).unwrap_or_default(),
            distances: distances.split_off_mut(own).unwrap_or_default(),
        }
    });
    // A few thousand pairs are written sooner than a thread wakes.
    threads::for_each(py, rows / 16, tasks, |task| match is_full {
        true => task.write::<2, T>(sets.first),
        false => task.write::<1, T>(sets.first),
    })?;
    Ok([arrays.0.as_any(), arrays.1.as_any(), arrays.2.as_any(), arrays.3.as_any()]
        .map(Bound::clone)
        .into())
}

impl<const D: usize, Out: Float> Task<'_, D, Out> {
    /// With two rows for each pair, the second is its reverse.
    fn write<const ROWS: usize, T: Float>(self, points: [&[T]; D]) {
        let indices = self
            .pairs
            .as_chunks_mut::<ROWS>()
            .0
            .iter_mut()
            .zip(self.shifts.as_chunks_mut::<ROWS>().0);
        let values = self
            .offsets
            .as_chunks_mut::<ROWS>()
            .0
            .iter_mut()
            .zip(self.distances.as_chunks_mut::<ROWS>().0);
        for ((pair, (pairs, shifts)), (offsets, distances)) in
            self.found.iter().zip(indices).zip(values)
        {
            let (from, to) = (
                points.map(|column| column[pair.a].into()),
                points.map(|column| column[pair.b].into()),
            );
            let offset = match pair.shift == [0; D] {
                true => std::array::from_fn(|axis| to[axis] - from[axis]),
                false => self.cell.offset(from, to, pair.shift),
            };
            *distances =
                [Out::rounded(offset.iter().map(|along| along * along).sum::<f64>().sqrt()); ROWS];
            (pairs[0], shifts[0], offsets[0]) =
                ([intp(pair.a), intp(pair.b)], pair.shift, offset.map(Out::rounded));
            if ROWS == 2 {
                pairs[ROWS - 1] = [intp(pair.b), intp(pair.a)];
                shifts[ROWS - 1] = pair.shift.map(|along| -along);
                offsets[ROWS - 1] = offset.map(|along| Out::rounded(0.0 - along));
            }
        }
    }
}
