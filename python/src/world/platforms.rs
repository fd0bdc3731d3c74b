//! Moving platforms.

use hitgrid::{BodyHandle, Error, TileLayerId, Vec2};
use pyo3::prelude::*;

use super::PyWorld;
use super::character::check_up;
use crate::arguments::{Arg, named};
use crate::errors::{blame, refused};
use crate::records::{Object, ToPython};

fn blame_platform(error: Error) -> PyErr {
    match error {
        Error::NoSuchBody(_) => blame("body")(error),
        Error::NoSuchTileLayer(_) => blame("layer")(error),
        other => refused(other),
    }
}

#[pymethods]
impl PyWorld {
    /// Moves a body the whole way as a platform, and returns a `PlatformMoved`.
    ///
    /// It carries the bodies that stand on it, as seen with this direction `up`, and pushes those
    /// in its way at any speed. A rider's next `move_character` does not carry it again.
    ///
    /// >>> world = hitgrid.World()
    /// >>> lift = world.insert(hitgrid.Shape.rectangle((40, 4)), (0, 2))
    /// >>> parcel = world.insert(hitgrid.Shape.rectangle((8, 8)), (0, -4))
    /// >>> world.move_platform(lift, (3, -20), up=(0, -1)).carried == [parcel]
    /// True
    /// >>> world.body(parcel).position
    /// (3.0, -24.0)
    #[pyo3(signature = (body, displacement, *, up))]
    fn move_platform<'py>(
        &self,
        py: Python<'py>,
        body: Arg<BodyHandle>,
        displacement: Arg<Vec2>,
        up: Arg<Vec2>,
    ) -> PyResult<Object<'py>> {
        named!(body, displacement, up);
        let moved = self.lock(py)?.move_platform(body, displacement, check_up(up)?);
        moved.map_err(blame_platform)?.to_python(py)
    }

    /// Like `move_platform`, for the tile layer with this id, whose origin moves.
    #[pyo3(signature = (layer, displacement, *, up))]
    fn move_tile_platform<'py>(
        &self,
        py: Python<'py>,
        layer: Arg<TileLayerId>,
        displacement: Arg<Vec2>,
        up: Arg<Vec2>,
    ) -> PyResult<Object<'py>> {
        named!(layer, displacement, up);
        let moved = self.lock(py)?.move_tile_platform(layer, displacement, check_up(up)?);
        moved.map_err(blame_platform)?.to_python(py)
    }
}
