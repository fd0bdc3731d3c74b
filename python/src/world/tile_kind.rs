//! Kinds of tile.

use hitgrid::{Shape, Sides, TileKind};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::arguments::{Arg, Parse, named, wrong_type};
use crate::pickle::{self, Reduced};

/// What a tile is: its solid, the sides on which it blocks, and your data.
///
/// Args:
///     shape: The solid, whose origin is the cell's least corner. By default it fills the cell.
///     solid_sides: The sides that block: all by default. Just "min_y" makes a one-way platform.
///     passable: Whether it is reported but never blocks, as water and ladders are.
///     user_data: An integer that every report of the tile carries, 0 by default.
///
/// >>> slope = hitgrid.TileKind(hitgrid.Shape.polygon([[0, 16], [16, 0], [16, 16]]))
/// >>> water = hitgrid.TileKind(passable=True, user_data=7)
#[pyclass(frozen, name = "TileKind", module = "hitgrid")]
pub struct PyTileKind(TileKind);

/// None is a tile that nothing meets.
impl Parse for TileKind {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        if object.is_none() {
            return Ok(Self::empty());
        }
        let kind = object.cast::<PyTileKind>().map_err(|_| wrong_type("a TileKind", object))?;
        Ok(kind.get().0.clone())
    }
}

#[pymethods]
impl PyTileKind {
    #[new]
    #[pyo3(signature = (
        shape = Arg::of(None), *, solid_sides = Arg::of(Sides::ALL), passable = false,
        user_data = Arg::of(0)
    ))]
    fn new(
        shape: Arg<Option<Shape>>,
        solid_sides: Arg<Sides>,
        passable: bool,
        user_data: Arg<u64>,
    ) -> PyResult<Self> {
        named!(shape, solid_sides, user_data);
        let kind = shape.map_or_else(TileKind::full, TileKind::shape);
        let kind = kind.solid_sides(solid_sides).user_data(user_data);
        Ok(Self(if passable { kind.passable() } else { kind }))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
        pickle::reduce(this, &pickle::save(&this.get().0)?)
    }

    #[classmethod]
    fn _load(_class: &Bound<'_, PyType>, bytes: &[u8]) -> PyResult<Self> {
        pickle::load(bytes).map(Self)
    }
}
