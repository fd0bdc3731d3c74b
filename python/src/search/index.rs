//! A cloud that is sorted once. It is held in `f64`, so that no query is ever rounded.

use std::ops::Range;

use hitgrid::{Culprit, Error, IndexAnswers, PointIndex, PointSearch, Reach};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::lists::{ListArrays, check_k};
use super::request::{Float, Meaning, Request, Sets, cell_of};
use crate::arguments::{Arg, named};
use crate::arrays::{self, Array};
use crate::errors::{SetNames, blame, invalid_row, refused, too_many_pairs};
use crate::threads;

/// Queries are answered in runs of about this many neighbors, which bounds the memory besides the result.
const NEIGHBORS_PER_RUN: usize = 1 << 17;

enum Index {
    Flat(PointIndex<2, f64>),
    Solid(PointIndex<3, f64>),
}

#[pyclass(frozen, module = "hitgrid._native")]
pub struct IndexEngine(Index);

#[pymethods]
impl IndexEngine {
    #[new]
    fn new(py: Python<'_>, request: Request<'_>) -> PyResult<Self> {
        Ok(Self(match request.cells.first().map(Vec::len) {
            Some(2) => Index::Flat(build(py, &request)?),
            _ => Index::Solid(build(py, &request)?),
        }))
    }

    fn nearest<'py>(
        &self,
        py: Python<'py>,
        request: Request<'py>,
        k: Arg<i64>,
        max_distance: Option<f64>,
    ) -> PyResult<Vec<Array<'py>>> {
        named!(k);
        let (request, k) = (&request, check_k(k)?);
        match (&self.0, request.gives_float32) {
            (Index::Flat(index), true) => nearest::<2, f32>(py, index, request, k, max_distance),
            (Index::Flat(index), false) => nearest::<2, f64>(py, index, request, k, max_distance),
            (Index::Solid(index), true) => nearest::<3, f32>(py, index, request, k, max_distance),
            (Index::Solid(index), false) => nearest::<3, f64>(py, index, request, k, max_distance),
        }
    }

    fn pairs<'py>(&self, py: Python<'py>, request: Request<'py>) -> PyResult<Array<'py>> {
        match &self.0 {
            Index::Flat(index) => pairs(py, index, &request),
            Index::Solid(index) => pairs(py, index, &request),
        }
    }
}

fn build<const D: usize>(py: Python<'_>, request: &Request<'_>) -> PyResult<PointIndex<D, f64>> {
    let (borrowed, mut search) = (request.borrow()?, PointSearch::new());
    let sets = borrowed.sets(Meaning::Points)?;
    for vectors in &request.cells {
        search.set_cell(cell_of(vectors).map_err(blame("box"))?);
    }
    search.set_pair_limit(usize::MAX);
    sets.run(py, move || search.index(sets.first))
}

/// Runs a call on some of the queries. An error names its row among all of them.
fn run_on<const D: usize, R: Send>(
    py: Python<'_>,
    sets: &Sets<'_, D, f64>,
    rows: Range<usize>,
    call: impl FnOnce([&[f64]; D]) -> Result<R, Error> + Send,
) -> PyResult<R> {
    let queries = sets.first.map(|column| &column[rows.clone()]);
    crate::shared::run_signal_handlers(py)?;
    threads::run(py, rows.len(), || call(queries))?.map_err(|error| match error {
        Error::InvalidBody { body: Culprit::Index(row), fault, .. } => {
            invalid_row(SetNames::points("queries").holding(fault), rows.start + row.get(), fault)
        }
        other => sets.refused(other),
    })
}

fn nearest<'py, const D: usize, Out: Float>(
    py: Python<'py>,
    index: &PointIndex<D, f64>,
    request: &Request<'py>,
    k: usize,
    max_distance: Option<f64>,
) -> PyResult<Vec<Array<'py>>> {
    let borrowed = request.borrow()?;
    let (sets, answers) = (borrowed.sets(Meaning::Queries)?, &mut IndexAnswers::new());
    let mut arrays = ListArrays::<Out>::padded(py, sets.len(), k)?;
    let writer = arrays.writer(sets.len(), |query| query * k, index.len())?;
    // Longer runs find more of the index in the cache.
    let per_run = NEIGHBORS_PER_RUN.div_ceil(k).max(sets.len() / 32);
    for first in (0..sets.len()).step_by(per_run) {
        run_on(py, &sets, first..sets.len().min(first + per_run), |queries| {
            let lists = index.nearest(queries, k, max_distance, answers)?;
            (first..).zip(lists.iter()).for_each(|(query, list)| writer.write(query, list));
            Ok(())
        })?;
    }
    Ok(arrays.into_arrays())
}

fn pairs<'py, const D: usize>(
    py: Python<'py>,
    index: &PointIndex<D, f64>,
    request: &Request<'py>,
) -> PyResult<Array<'py>> {
    const FIRST_RUN: usize = 16;
    let borrowed = request.borrow()?;
    let (sets, answers) = (borrowed.sets(Meaning::Queries)?, &mut IndexAnswers::new());
    // Until their number is known, the pairs are kept as each run's points and each query's count.
    let (mut runs, mut counts, mut total) =
        (Vec::<Vec<u32>>::new(), Vec::with_capacity(sets.len()), 0);
    let mut per_run = FIRST_RUN;
    while counts.len() < sets.len() {
        let rows = counts.len()..sets.len().min(counts.len() + per_run);
        let reach = match sets.reach {
            Reach::Cutoffs(each) => Reach::Cutoffs(&each[rows.clone()]),
            one => one,
        };
        let mut points = Vec::new();
        run_on(py, &sets, rows, |queries| {
            let lists = index.within(queries, reach, answers)?;
            points.try_reserve_exact(lists.items().len())?;
            points.extend(lists.items().iter().map(|near| near.index.get() as u32));
            counts.extend(lists.iter().map(<[_]>::len));
            Ok(())
        })?;
        total += points.len();
        if total > request.pair_limit {
            return Err(PyValueError::new_err(too_many_pairs(request.pair_limit)));
        }
        per_run = (per_run.saturating_mul(NEIGHBORS_PER_RUN) / points.len().max(1))
            .clamp(1, (16 * per_run).min(NEIGHBORS_PER_RUN));
        runs.try_reserve(1).map_err(|error| refused(error.into()))?;
        runs.push(points);
    }
    let mut array = arrays::empty::<isize>(py, &[total, 2])?;
    let queries = (0..).zip(counts).flat_map(|(query, count)| std::iter::repeat_n(query, count));
    let found = queries.zip(runs.into_iter().flatten());
    let rows = array.as_slice_mut()?.as_chunks_mut().0;
    py.detach(|| {
        rows.iter_mut().zip(found).for_each(|(row, (query, point))| *row = [query, point as isize])
    });
    Ok(array.as_any().clone())
}
