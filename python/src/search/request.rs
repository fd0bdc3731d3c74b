//! What `hitgrid._request` hands to a point search, and the same in the library's types.

use hitgrid::{Coordinate, Error, NearPoints, PeriodicCell, PointSearch, Reach};
use numpy::{Element, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::arrays::{self, Array};
use crate::errors::{SetNames, blame, blame_rows, invalid};
use crate::threads;

pub trait Float: Coordinate + Element + Copy + Into<f64> + 'static {
    fn rounded(value: f64) -> Self;

    fn of(value: impl Into<f64>) -> Self {
        Self::rounded(value.into())
    }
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

/// A cell's vectors, with `None` for an open axis.
pub type Vectors = Vec<Option<Vec<f64>>>;

pub fn cell_of<const D: usize>(vectors: &Vectors) -> Result<PeriodicCell<D>, Error> {
    PeriodicCell::new(std::array::from_fn(|axis| {
        let vector = vectors.get(axis)?.as_ref()?;
        Some(vector[..].try_into().unwrap_or([f64::NAN; D]))
    }))
}

#[pyfunction]
pub fn cell_from_lengths_and_angles(
    lengths: [f64; 3],
    degrees: [f64; 3],
) -> PyResult<[Option<[f64; 3]>; 3]> {
    Ok(PeriodicCell::from_lengths_and_angles(lengths, degrees).map_err(blame("box"))?.vectors())
}

/// The fields are those of `hitgrid._request.Request`.
#[derive(FromPyObject)]
pub struct Request<'py> {
    pub sets: Vec<Array<'py>>,
    distance: f64,
    sizes: Vec<Array<'py>>,
    pub cells: Vec<Vectors>,
    pub gives_float32: bool,
    pub pair_limit: usize,
}

/// A request's arrays, borrowed in the dtype of the search.
pub struct Borrowed<'py, T: Float> {
    sets: Vec<PyReadonlyArray2<'py, T>>,
    sizes: Vec<PyReadonlyArray1<'py, T>>,
    distance: T,
}

impl<'py> Request<'py> {
    pub fn borrow<T: Float>(&self) -> PyResult<Borrowed<'py, T>> {
        Ok(Borrowed {
            sets: self.sets.iter().map(|set| set.extract()).collect::<PyResult<_>>()?,
            sizes: self.sizes.iter().map(|sizes| sizes.extract()).collect::<PyResult<_>>()?,
            distance: T::rounded(self.distance),
        })
    }
}

/// What a request's sets and sizes are.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Points,
    Queries,
    Spheres,
}

impl<T: Float> Borrowed<'_, T> {
    pub fn sets<const D: usize>(&self, meaning: Meaning) -> PyResult<Sets<'_, D, T>> {
        let reach = match (&self.sizes[..], meaning) {
            ([], _) => Reach::Cutoff(self.distance),
            ([sizes], Meaning::Spheres) => Reach::Radii(sizes.as_slice()?),
            ([sizes], _) => Reach::Cutoffs(sizes.as_slice()?),
            ([own, others, ..], _) => Reach::RadiiBetween(own.as_slice()?, others.as_slice()?),
        };
        let first = self.sets.first().ok_or_else(|| invalid("points", "there are none"))?;
        let (first, second) =
            (arrays::columns(first)?, self.sets.get(1).map(arrays::columns).transpose()?);
        Ok(Sets { first, second, reach, meaning })
    }
}

#[derive(Clone, Copy)]
pub struct Sets<'a, const D: usize, T> {
    pub first: [&'a [T]; D],
    pub second: Option<[&'a [T]; D]>,
    pub reach: Reach<'a, T>,
    meaning: Meaning,
}

impl<const D: usize, T: Float> Sets<'_, D, T> {
    /// The number of points in the first set.
    pub fn len(&self) -> usize {
        self.first[0].len()
    }

    /// In both sets together.
    pub fn rows(&self) -> usize {
        self.len() + self.second.map_or(0, |set| set[0].len())
    }

    pub fn refused(&self, error: Error) -> PyErr {
        blame_rows(match self.meaning {
            Meaning::Points => ["points", "others"].map(SetNames::points),
            Meaning::Queries => ["queries", "points"].map(SetNames::points),
            Meaning::Spheres => [
                SetNames { positions: "centers", sizes: "radii" },
                SetNames { positions: "others[0]", sizes: "others[1]" },
            ],
        })(error)
    }

    /// Runs a call of the library on these sets, as [`threads::run`] does.
    pub fn run<R: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce() -> Result<R, Error> + Send,
    ) -> PyResult<R> {
        threads::run(py, self.rows(), call)?.map_err(|error| self.refused(error))
    }

    pub fn sort<'s>(
        &self,
        py: Python<'_>,
        search: &'s mut PointSearch<D, T>,
    ) -> PyResult<NearPoints<'s, D, T>> {
        self.run(py, || match self.second {
            Some(others) => search.between_reach(self.first, others, self.reach),
            None => search.within_reach(self.first, self.reach),
        })
    }
}

/// Calls a function with the dimension, the dtype of the search and that of its results.
macro_rules! in_form_of {
    ($request:expr, $($function:ident)::+($($argument:expr),*)) => {{
        let is_single = $request.sets.iter().any(|set| set.cast::<numpy::PyArray2<f32>>().is_ok());
        let first = $request.sets.first().and_then(|set| set.len().ok());
        match (first == Some(2), is_single, $request.gives_float32) {
            (true, true, _) => $($function)::+::<2, f32, f32>($($argument),*),
            (true, false, true) => $($function)::+::<2, f64, f32>($($argument),*),
            (true, false, false) => $($function)::+::<2, f64, f64>($($argument),*),
            (false, true, _) => $($function)::+::<3, f32, f32>($($argument),*),
            (false, false, true) => $($function)::+::<3, f64, f32>($($argument),*),
            (false, false, false) => $($function)::+::<3, f64, f64>($($argument),*),
        }
    }};
}
pub(super) use in_form_of;
