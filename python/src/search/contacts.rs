//! The detector.

use std::borrow::Cow;

use hitgrid::{Bodies, Contact, Detector, Strategy, Wrap};
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::intp;
use super::request::Float;
use crate::arguments::{Arg, named};
use crate::arrays::{Array, columns, empty, write_rows};
use crate::errors::{SetNames, blame, blame_rows};
use crate::shared::Shared;
use crate::threads;

/// The detector keeps the memory of a list of up to this many contacts, for its next search.
const LONGEST_KEPT: usize = 1 << 20;
const ROWS_AT_ONCE: usize = 1 << 18;

/// The three columns of circles, or the four of boxes.
#[derive(FromPyObject)]
enum Set<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

impl Set<'_> {
    fn is_circles(&self) -> bool {
        match self {
            Self::Double(array) => array.shape()[0] == 3,
            Self::Single(array) => array.shape()[0] == 3,
        }
    }

    fn bodies(&self) -> PyResult<Bodies<'_>> {
        match (self, self.is_circles()) {
            (Self::Double(set), true) => columns(set).map(|[x, y, r]| Bodies::circles_f64(x, y, r)),
            (Self::Single(set), true) => columns(set).map(|[x, y, r]| Bodies::circles(x, y, r)),
            (Self::Double(set), false) => {
                columns(set).map(|[a, b, c, d]| Bodies::boxes_f64(a, b, c, d))
            }
            (Self::Single(set), false) => {
                columns(set).map(|[a, b, c, d]| Bodies::boxes(a, b, c, d))
            }
        }
    }
}

#[pyclass(frozen, module = "hitgrid._native")]
pub struct ContactEngine(Shared<Detector>);

#[pymethods]
impl ContactEngine {
    #[new]
    fn new(strategy: Arg<Strategy>) -> PyResult<Self> {
        named!(strategy);
        Ok(Self(Shared::new(Detector::new(strategy))))
    }

    /// The number of bodies and of candidate pairs in the last search.
    #[getter]
    fn rows(&self, py: Python<'_>) -> PyResult<usize> {
        let stats = self.0.lock(py)?.stats();
        Ok(stats.bodies + stats.candidates)
    }

    fn contacts<'py>(
        &self,
        py: Python<'py>,
        first: Set<'py>,
        second: Option<Set<'py>>,
        periods: [Option<f64>; 2],
        pair_limit: usize,
        gives_float32: bool,
    ) -> PyResult<Vec<Array<'py>>> {
        let [positions, sizes] =
            if first.is_circles() { ["centers", "radii"] } else { ["mins", "maxs"] };
        let others = SetNames { positions: "others[0]", sizes: "others[1]" };
        let (first, second) = (first.bodies()?, second.as_ref().map(Set::bodies).transpose()?);

        let detector = &mut *self.0.lock(py)?;
        detector.set_pair_limit(pair_limit);
        detector.set_wrap(Wrap::of_periods(periods).map_err(blame("box"))?);
        let rows = first.len() + second.map_or(0, |set| set.len());
        let found = threads::run(py, rows, || match second {
            Some(second) => detector.contacts_between(first, second),
            None => detector.contacts(first),
        })?;
        let found = found.map_err(blame_rows([SetNames { positions, sizes }, others]))?;
        let found = if found.len() <= LONGEST_KEPT {
            Cow::Borrowed(found)
        } else {
            Cow::Owned(detector.take_contacts())
        };
        if gives_float32 { arrays::<f32>(py, found) } else { arrays::<f64>(py, found) }
    }
}

/// Fills the arrays from their ends. A list that is owned shrinks as they grow, so the two never take their
/// whole memory at once.
fn arrays<'py, Out: Float>(
    py: Python<'py>,
    mut found: Cow<'_, [Contact]>,
) -> PyResult<Vec<Array<'py>>> {
    let len = found.len();
    let mut pairs = empty::<isize>(py, &[len, 2])?;
    let (mut normals, mut depths) = (empty::<Out>(py, &[len, 2])?, empty::<Out>(py, &[len])?);
    for start in (0..len).step_by(ROWS_AT_ONCE).rev() {
        let part = &found[start..len.min(start + ROWS_AT_ONCE)];
        write_rows(py, &mut pairs.as_slice_mut()?[2 * start..], part, |contact| {
            [intp(contact.a), intp(contact.b)]
        })?;
        write_rows(py, &mut normals.as_slice_mut()?[2 * start..], part, |contact| {
            [contact.normal.x, contact.normal.y].map(Out::of)
        })?;
        write_rows(py, &mut depths.as_slice_mut()?[start..], part, |contact| {
            [Out::of(contact.depth)]
        })?;
        if let Cow::Owned(list) = &mut found {
            list.truncate(start);
            list.shrink_to_fit();
        }
    }
    Ok([pairs.as_any(), normals.as_any(), depths.as_any()].map(Clone::clone).into())
}
