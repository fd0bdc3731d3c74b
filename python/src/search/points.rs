//! The point search's engine, which keeps its memory and passes each question on.

use std::any::Any;

use hitgrid::PointSearch;
use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::request::{Float, Meaning, Request, cell_of, in_form_of};
use super::{graph, lists, pairs, summaries};
use crate::arguments::{Arg, named};
use crate::arrays::Array;
use crate::errors::blame;
use crate::shared::Shared;

enum Question {
    Pairs,
    Offsets,
    Contacts,
    Lists,
    Counts,
    Clusters,
    Histogram { edges: Vec<f64> },
    Graph { is_full: bool, sizes: Option<Vec<usize>> },
    Nearest { k: usize, max_distance: Option<f64> },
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
    state: Shared<State>,
}

type Answer<'py> = PyResult<Vec<Array<'py>>>;

#[pymethods]
impl PointEngine {
    #[new]
    #[pyo3(signature = (skin = 0.0))]
    fn new(skin: f64) -> Self {
        Self { skin, state: Shared::new(State { search: Box::new(()), rebuilt: true, rows: 0 }) }
    }

    #[getter]
    fn rebuilt(&self, py: Python<'_>) -> PyResult<bool> {
        Ok(self.state.lock(py)?.rebuilt)
    }

    /// The number of points, and of pairs that it had to store, in the last search.
    #[getter]
    fn rows(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.state.lock(py)?.rows)
    }

    fn pairs<'py>(&self, py: Python<'py>, request: Request<'py>) -> Answer<'py> {
        self.answer(py, &request, &Question::Pairs)
    }

    fn offsets<'py>(&self, py: Python<'py>, request: Request<'py>) -> Answer<'py> {
        self.answer(py, &request, &Question::Offsets)
    }

    fn contacts<'py>(&self, py: Python<'py>, request: Request<'py>) -> Answer<'py> {
        self.answer(py, &request, &Question::Contacts)
    }

    fn lists<'py>(&self, py: Python<'py>, request: Request<'py>) -> Answer<'py> {
        self.answer(py, &request, &Question::Lists)
    }

    fn counts<'py>(&self, py: Python<'py>, request: Request<'py>) -> Answer<'py> {
        self.answer(py, &request, &Question::Counts)
    }

    fn clusters<'py>(&self, py: Python<'py>, request: Request<'py>) -> Answer<'py> {
        self.answer(py, &request, &Question::Clusters)
    }

    fn histogram<'py>(
        &self,
        py: Python<'py>,
        request: Request<'py>,
        edges: Vec<f64>,
    ) -> Answer<'py> {
        self.answer(py, &request, &Question::Histogram { edges })
    }

    fn graph<'py>(
        &self,
        py: Python<'py>,
        request: Request<'py>,
        full: bool,
        sizes: Option<Vec<usize>>,
    ) -> Answer<'py> {
        self.answer(py, &request, &Question::Graph { is_full: full, sizes })
    }

    fn nearest<'py>(
        &self,
        py: Python<'py>,
        request: Request<'py>,
        k: Arg<i64>,
        max_distance: Option<f64>,
    ) -> Answer<'py> {
        named!(k);
        self.answer(py, &request, &Question::Nearest { k: lists::check_k(k)?, max_distance })
    }
}

impl PointEngine {
    fn answer<'py>(
        &self,
        py: Python<'py>,
        request: &Request<'py>,
        question: &Question,
    ) -> Answer<'py> {
        in_form_of!(request, Self::answer_in(self, py, request, question))
    }

    /// The search runs in `T`, and its results are in `Out`.
    fn answer_in<'py, const D: usize, T: Float, Out: Float>(
        &self,
        py: Python<'py>,
        request: &Request<'py>,
        question: &Question,
    ) -> Answer<'py> {
        let borrowed = request.borrow::<T>()?;
        let sets = &borrowed.sets::<D>(match question {
            Question::Contacts => Meaning::Spheres,
            Question::Nearest { .. } if request.sets.len() > 1 => Meaning::Queries,
            _ => Meaning::Points,
        })?;
        let state = &mut *self.state.lock(py)?;
        if !state.search.is::<PointSearch<D, T>>() {
            state.search = Box::new(PointSearch::<D, T>::new());
        }
        let search: &mut PointSearch<D, T> = state.search.downcast_mut().expect("it was just made");
        search.set_pair_limit(request.pair_limit);
        search.set_skin(T::rounded(self.skin)).map_err(blame("skin"))?;
        if let [vectors] = &request.cells[..] {
            search.set_cell(cell_of(vectors).map_err(blame("box"))?);
        }
        state.rows = sets.rows();
        let found = match question {
            Question::Pairs => pairs::pairs(py, sets, search),
            Question::Offsets => pairs::offsets::<D, T, Out>(py, sets, search),
            Question::Contacts => pairs::contacts::<D, T, Out>(py, sets, search),
            Question::Lists => lists::within::<D, T, Out>(py, sets, search, request.pair_limit),
            Question::Counts => summaries::counts(py, sets, search),
            Question::Clusters => summaries::clusters(py, sets, search),
            Question::Histogram { edges } => {
                summaries::histogram::<D, T, Out>(py, sets, search, edges)
            }
            Question::Graph { is_full, sizes } => {
                let found = graph::graph::<D, T, Out>(
                    py,
                    sets,
                    search,
                    (&request.cells, sizes.as_deref()),
                    *is_full,
                )?;
                state.rows += found[0].cast::<PyUntypedArray>()?.shape()[0];
                Ok(found)
            }
            &Question::Nearest { k, max_distance } => {
                lists::nearest::<D, T, Out>(py, sets, search, k, max_distance)
            }
        }?;
        state.rebuilt = search.stats().rebuilt;
        Ok(found)
    }
}
