//! The point search.

use std::any::Any;

use hitgrid::{Coordinate, Nearest, PointSearch};
use numpy::{Element, PyReadonlyArray2, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::intp;
use crate::arguments::{Arg, Parse, choose, named};
use crate::arrays::{self, Array, ROWS_PER_TASK, column, table};
use crate::errors::{SetNames, blame, blame_rows, invalid};
use crate::shared::Shared;
use crate::threads;

trait Float: Coordinate + Element + Copy + 'static {
    fn rounded(value: f64) -> Self;
}

impl Float for f32 {
    fn rounded(value: f64) -> Self {
        value as Self
    }
}

impl Float for f64 {
    fn rounded(value: f64) -> Self {
        value
    }
}

#[derive(Clone, Copy)]
enum Output {
    Pairs,
    Offsets,
    Lists,
}

impl Parse for Output {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        choose(
            object,
            &[("pairs", Self::Pairs), ("offsets", Self::Offsets), ("lists", Self::Lists)],
        )
    }
}

#[derive(Clone, Copy)]
enum Question {
    Within { distance: f64, output: Output },
    Nearest { k: usize, max_distance: Option<f64> },
}

/// Copies of the points and of a second set, each with a row for each axis.
struct Request<'py> {
    points: Bound<'py, PyUntypedArray>,
    second: Option<Bound<'py, PyUntypedArray>>,
    periods: Vec<Option<f64>>,
    question: Question,
}

struct State {
    /// A `PointSearch` for the dimension and dtype of the last points.
    search: Box<dyn Any + Send>,
    rebuilt: bool,
    rows: usize,
}

#[pyclass(frozen, module = "hitgrid._native")]
pub struct PointEngine {
    skin: f64,
    pair_limit: usize,
    state: Shared<State>,
}

#[pymethods]
impl PointEngine {
    #[new]
    fn new(skin: f64, pair_limit: Arg<usize>) -> PyResult<Self> {
        named!(pair_limit);
        let state = Shared::new(State { search: Box::new(()), rebuilt: true, rows: 0 });
        Ok(Self { skin, pair_limit, state })
    }

    #[getter]
    fn rebuilt(&self, py: Python<'_>) -> PyResult<bool> {
        Ok(self.state.lock(py)?.rebuilt)
    }

    /// The number of points and of results in the last search.
    #[getter]
    fn rows(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.state.lock(py)?.rows)
    }

    fn within<'py>(
        &self,
        points: Bound<'py, PyUntypedArray>,
        others: Option<Bound<'py, PyUntypedArray>>,
        periods: Vec<Option<f64>>,
        distance: f64,
        output: Arg<Output>,
    ) -> PyResult<Vec<Array<'py>>> {
        named!(output);
        let question = Question::Within { distance, output };
        self.answer(&Request { points, second: others, periods, question })
    }

    fn nearest<'py>(
        &self,
        points: Bound<'py, PyUntypedArray>,
        queries: Option<Bound<'py, PyUntypedArray>>,
        periods: Vec<Option<f64>>,
        k: Arg<i64>,
        max_distance: Option<f64>,
    ) -> PyResult<Vec<Array<'py>>> {
        named!(k);
        let Some(k) = usize::try_from(k).ok().filter(|&k| k > 0) else {
            return Err(invalid("k", format_args!("expected at least 1, not {k}")));
        };
        let question = Question::Nearest { k, max_distance };
        self.answer(&Request { points, second: queries, periods, question })
    }
}

impl PointEngine {
    fn answer<'py>(&self, request: &Request<'py>) -> PyResult<Vec<Array<'py>>> {
        let is_single = request.points.cast::<numpy::PyArray2<f32>>().is_ok();
        match (request.periods.len(), is_single) {
            (2, true) => self.answer_in::<2, f32>(request),
            (2, false) => self.answer_in::<2, f64>(request),
            (_, true) => self.answer_in::<3, f32>(request),
            (_, false) => self.answer_in::<3, f64>(request),
        }
    }

    fn answer_in<'py, const D: usize, T: Float>(
        &self,
        request: &Request<'py>,
    ) -> PyResult<Vec<Array<'py>>> {
        let py = request.points.py();
        let points: PyReadonlyArray2<T> = request.points.extract()?;
        let second: Option<PyReadonlyArray2<T>> =
            request.second.as_ref().map(|set| set.extract()).transpose()?;
        let rows = points.shape()[1] + second.as_ref().map_or(0, |set| set.shape()[1]);
        let sets = Sets {
            points: arrays::columns(&points)?,
            second: second.as_ref().map(arrays::columns).transpose()?,
            rows,
        };
        let period = |axis: usize| request.periods.get(axis).copied().flatten();
        let ranges =
            std::array::from_fn(|axis| period(axis).map(|end| T::rounded(0.0)..T::rounded(end)));

        let state = &mut *self.state.lock(py)?;
        if !state.search.is::<PointSearch<D, T>>() {
            state.search = Box::new(PointSearch::<D, T>::new());
        }
        let search: &mut PointSearch<D, T> = state.search.downcast_mut().expect("it was just made");
        search.set_pair_limit(self.pair_limit);
        search.set_skin(T::rounded(self.skin)).map_err(blame("skin"))?;
        search.set_periods(ranges).map_err(blame("box"))?;
        let found = match request.question {
            Question::Within { distance, output } => {
                sets.within(py, search, T::rounded(distance), output)?
            }
            Question::Nearest { k, max_distance } => {
                sets.nearest(py, search, k, max_distance.map(T::rounded), self.pair_limit)?
            }
        };
        let stats = search.stats();
        let results = match request.question {
            Question::Within { output: Output::Lists, .. } => 2 * stats.pairs,
            Question::Within { .. } => stats.pairs,
            Question::Nearest { .. } => found[0].cast::<PyUntypedArray>()?.len(),
        };
        (state.rebuilt, state.rows) = (stats.rebuilt, rows + results);
        Ok(found)
    }
}

struct Sets<'a, const D: usize, T> {
    points: [&'a [T]; D],
    second: Option<[&'a [T]; D]>,
    /// In both together.
    rows: usize,
}

impl<const D: usize, T: Float> Sets<'_, D, T> {
    fn within<'py>(
        &self,
        py: Python<'py>,
        search: &mut PointSearch<D, T>,
        distance: T,
        output: Output,
    ) -> PyResult<Vec<Array<'py>>> {
        let refused = blame_rows(["points", "others"].map(SetNames::points));
        let near = threads::run(py, self.rows, || match self.second {
            Some(others) => search.between(self.points, others, distance),
            None => search.within(self.points, distance),
        })?;
        let mut near = near.map_err(&refused)?;
        Ok(match output {
            Output::Pairs => {
                let pairs = threads::run(py, self.rows, || near.pairs())?.map_err(refused)?;
                vec![table(py, pairs, |pair| [intp(pair.a), intp(pair.b)])?]
            }
            Output::Offsets => {
                let pairs = threads::run(py, self.rows, || near.pairs_with_offsets())?;
                let pairs = pairs.map_err(refused)?;
                vec![
                    table(py, pairs, |pair| [intp(pair.a), intp(pair.b)])?,
                    table(py, pairs, |pair| pair.offset)?,
                    column(py, pairs, |pair| pair.distance)?,
                ]
            }
            Output::Lists => {
                let lists = threads::run(py, self.rows, || near.neighbors_with_offsets())?;
                let lists = lists.map_err(refused)?;
                vec![
                    column(py, lists.items(), |neighbor| neighbor.distance)?,
                    column(py, lists.items(), |neighbor| intp(neighbor.index))?,
                    column(py, lists.starts(), |start| start.cast_signed())?,
                ]
            }
        })
    }

    fn nearest<'py>(
        &self,
        py: Python<'py>,
        search: &mut PointSearch<D, T>,
        k: usize,
        max_distance: Option<T>,
        limit: usize,
    ) -> PyResult<Vec<Array<'py>>> {
        let queries = self.second.unwrap_or(self.points)[0].len();
        arrays::check_padded_size(queries, k, limit)?;
        let found = threads::run(py, self.rows, || match self.second {
            Some(queries) => search.nearest_between(queries, self.points, k, max_distance),
            None => search.nearest(self.points, k, max_distance),
        })?;
        let first = if self.second.is_some() { "queries" } else { "points" };
        let found = found.map_err(blame_rows([first, "points"].map(SetNames::points)))?;
        padded(py, found, [queries, k], self.points[0].len().cast_signed())
    }
}

/// The distances and indices, with infinity and `missing` after the end of a short list.
fn padded<'py, const D: usize, T: Float>(
    py: Python<'py>,
    found: Nearest<'_, D, T>,
    shape @ [queries, k]: [usize; 2],
    missing: isize,
) -> PyResult<Vec<Array<'py>>> {
    let (mut distances, mut indices) = (arrays::empty(py, &shape)?, arrays::empty(py, &shape)?);
    let per_task = ROWS_PER_TASK.div_ceil(k);
    let tasks = (distances.as_slice_mut()?.chunks_mut(per_task * k))
        .zip(indices.as_slice_mut()?.chunks_mut(per_task * k))
        .zip((0..).step_by(per_task));
    let write = |((distances, indices), first): ((&mut [T], &mut [isize]), usize)| {
        let rows = distances.chunks_exact_mut(k).zip(indices.chunks_exact_mut(k));
        for (query, (distances, indices)) in (first..).zip(rows) {
            let neighbors = found.of(query);
            for ((distance, index), near) in distances.iter_mut().zip(&mut *indices).zip(neighbors)
            {
                (*distance, *index) = (near.distance, intp(near.index));
            }
            distances[neighbors.len()..].fill(T::rounded(f64::INFINITY));
            indices[neighbors.len()..].fill(missing);
        }
    };
    threads::for_each(py, queries, tasks, write)?;
    Ok(vec![distances.as_any().clone(), indices.as_any().clone()])
}
