//! The library's results as the classes of `hitgrid._results`, whose fields they must match in order.

use hitgrid::{
    Aabb, BodyContact, BodyHandle, BodyImpact, Cell, Event, EventKind, Hit, MoveHit, Moved,
    NearBody, PlatformMoved, Response, Side, Sides, Target, TileEvent, TileEventKind, TileRef,
    Vec2,
};
use pyo3::IntoPyObjectExt;
use pyo3::call::PyCallArgs;
use pyo3::exceptions::PyNotImplementedError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::arguments::SIDES;
use crate::ids::{Handle, layer_number};

pub type Object<'py> = Bound<'py, PyAny>;
pub type Point = (f32, f32);

pub fn point(vector: Vec2) -> Point {
    (vector.x, vector.y)
}

pub fn corners(bounds: Aabb) -> (Point, Point) {
    (point(bounds.min), point(bounds.max))
}

pub fn column_and_row(cell: Cell) -> (i32, i32) {
    (cell.column, cell.row)
}

pub fn side_names(sides: Sides) -> Vec<&'static str> {
    SIDES.iter().filter(|(_, side)| sides.contains(*side)).map(|&(name, _)| name).collect()
}

fn side_name(side: Side) -> &'static str {
    side_names(side.into())[0]
}

/// For a variant that the library has gained and this package has not.
pub fn unknown(variant: impl std::fmt::Debug) -> PyErr {
    PyNotImplementedError::new_err(format!("{variant:?} has no form in Python"))
}

/// An instance of the named class.
pub fn record<'py>(
    py: Python<'py>,
    class: &str,
    fields: impl PyCallArgs<'py>,
) -> PyResult<Object<'py>> {
    static RESULTS: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let module =
        RESULTS.get_or_try_init(py, || py.import("hitgrid._results").map(Bound::unbind))?;
    module.bind(py).getattr(class)?.call1(fields)
}

pub trait ToPython {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>>;
}

impl<T: ToPython> ToPython for Option<T> {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.as_ref().map(|item| item.to_python(py)).transpose()?.into_bound_py_any(py)
    }
}

impl<T: ToPython> ToPython for [T] {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let items: PyResult<Vec<_>> = self.iter().map(|item| item.to_python(py)).collect();
        items?.into_bound_py_any(py)
    }
}

impl ToPython for BodyHandle {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        Handle::number(*self).into_bound_py_any(py)
    }
}

impl ToPython for TileRef {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let (layer, cell) = (layer_number(self.layer)?, column_and_row(self.cell));
        record(py, "Tile", (layer, cell, self.kind.get(), self.user_data, self.passable))
    }
}

impl ToPython for Target {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        match self {
            Self::Body(body) => body.to_python(py),
            Self::Tile(tile) => tile.to_python(py),
            other => Err(unknown(other)),
        }
    }
}

/// As `a` sees it.
impl ToPython for BodyContact {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let points: Vec<_> = self.points().iter().copied().map(point).collect();
        let (other, normal) = (Handle::number(self.b), point(self.normal));
        record(py, "Contact", (other, self.user_data_b, normal, self.depth, points, self.sensor))
    }
}

impl ToPython for Event {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let kind = match self.kind {
            EventKind::Began => "began",
            EventKind::Ended => "ended",
            other => return Err(unknown(other)),
        };
        let bodies = (Handle::number(self.a), Handle::number(self.b));
        record(py, "Event", (kind, bodies, (self.user_data_a, self.user_data_b)))
    }
}

impl ToPython for TileEvent {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let kind = match self.kind {
            TileEventKind::Entered => "entered",
            TileEventKind::Left => "left",
            other => return Err(unknown(other)),
        };
        let (body, tile) = (Handle::number(self.body), self.tile.to_python(py)?);
        record(py, "TileEvent", (kind, body, self.user_data, tile))
    }
}

impl ToPython for Hit {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let fields = (
            self.target.to_python(py)?,
            self.user_data,
            self.t,
            point(self.point),
            point(self.normal),
            side_name(self.side),
            self.started_inside,
        );
        record(py, "Hit", fields)
    }
}

impl ToPython for BodyImpact {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let (body, hit) = (Handle::number(self.body), self.hit.to_python(py)?);
        record(py, "Impact", (body, self.user_data, point(self.position), hit, self.stopped))
    }
}

impl ToPython for NearBody {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        record(py, "NearBody", (Handle::number(self.body), self.user_data, self.distance))
    }
}

impl ToPython for MoveHit {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let response = match self.response {
            Response::Slide => "slide",
            Response::Bounce(_) => "bounce",
            Response::Stick => "stick",
            Response::Pass => "pass",
            other => return Err(unknown(other)),
        };
        let fields = (
            self.target.to_python(py)?,
            self.user_data,
            response,
            point(self.position),
            point(self.point),
            point(self.normal),
            side_name(self.side),
            self.started_inside,
        );
        record(py, "MoveHit", fields)
    }
}

impl ToPython for Moved {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let pushed: Vec<_> = self.pushed().iter().map(|it| Handle::number(it.body)).collect();
        let fields = (
            point(self.position),
            point(self.velocity),
            self.blocked_x,
            self.blocked_y,
            self.crushed,
            self.hits().to_python(py)?,
            pushed,
        );
        record(py, "Moved", fields)
    }
}

impl ToPython for PlatformMoved {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let [carried, pushed, crushed] =
            [self.carried(), self.pushed(), self.crushed()].map(|bodies| bodies.to_python(py));
        record(py, "PlatformMoved", (carried?, pushed?, crushed?))
    }
}
