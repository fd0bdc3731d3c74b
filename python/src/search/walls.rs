//! Walls.

use hitgrid::{BodyIndex, SegmentId, Wall, Walls};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use super::intp;
use crate::arguments::{Angle, Arg, named};
use crate::arrays::{self, Array, column, columns, table};
use crate::errors::{SetNames, blame, blame_rows, invalid, refused};
use crate::shared::Shared;
use crate::threads;

#[pyclass(frozen, module = "hitgrid._native")]
pub struct WallEngine(Shared<Walls>);

#[pymethods]
impl WallEngine {
    #[new]
    fn new(
        py: Python<'_>,
        lines: Vec<Bound<'_, PyAny>>,
        position: Arg<[f64; 2]>,
        angle: Arg<Angle>,
    ) -> PyResult<Self> {
        named!(position, angle);
        let mut polylines = Vec::new();
        for (wall, line) in lines.iter().enumerate() {
            let name = format!("lines[{wall}]");
            match arrays::precise_vectors(&name, line)? {
                points if points.len() < 2 => {
                    return Err(invalid(&name, "a wall needs two points"));
                }
                points => polylines.push(Wall::polyline_f64(points)),
            }
        }
        let walls = threads::run(py, 0, || Walls::new(polylines))?;
        let mut walls = walls.map_err(blame("lines"))?;
        walls.set_pose_f64(position, angle.0).map_err(refused)?;
        Ok(Self(Shared::new(walls)))
    }

    fn contacts<'py>(
        &self,
        circles: PyReadonlyArray2<'py, f64>,
        position: Arg<[f64; 2]>,
        angle: Arg<Angle>,
    ) -> PyResult<Vec<Array<'py>>> {
        named!(position, angle);
        let (py, [xs, ys, radii]) = (circles.py(), columns(&circles)?);
        let walls = &mut *self.0.lock(py)?;
        walls.set_pose_f64(position, angle.0).map_err(refused)?;
        let found = threads::run(py, xs.len(), || walls.contacts_f64(xs, ys, radii))?
            .map_err(blame_rows([SetNames { positions: "centers", sizes: "radii" }; 2]))?;
        to_arrays(py, found, |it| (it.body, it.segment, it.point, it.normal, it.depth))
    }

    fn nearest<'py>(
        &self,
        points: PyReadonlyArray2<'py, f64>,
        max_distance: f64,
        position: Arg<[f64; 2]>,
        angle: Arg<Angle>,
    ) -> PyResult<Vec<Array<'py>>> {
        named!(position, angle);
        let (py, [xs, ys]) = (points.py(), columns(&points)?);
        let walls = &mut *self.0.lock(py)?;
        walls.set_pose_f64(position, angle.0).map_err(refused)?;
        let found = threads::run(py, xs.len(), || walls.nearest_f64(xs, ys, max_distance))?
            .map_err(blame_rows([SetNames::points("points"); 2]))?;
        to_arrays(py, found, |it| (it.body, it.segment, it.point, it.normal, it.distance))
    }
}

/// `fields` gives an item's body, segment, point, normal, and depth or distance.
fn to_arrays<'py, Item: Sync>(
    py: Python<'py>,
    items: &[Item],
    fields: impl Fn(&Item) -> (BodyIndex, SegmentId, [f64; 2], [f64; 2], f64) + Sync,
) -> PyResult<Vec<Array<'py>>> {
    Ok(vec![
        column(py, items, |item| intp(fields(item).0))?,
        column(py, items, |item| fields(item).1.wall().cast_signed())?,
        column(py, items, |item| fields(item).1.index().cast_signed())?,
        table(py, items, |item| fields(item).2)?,
        table(py, items, |item| fields(item).3)?,
        column(py, items, |item| fields(item).4)?,
    ])
}
