//! Tiled maps.

use std::collections::HashMap;
use std::path::PathBuf;

use hitgrid::tiled::{self, Layer, LoadErrorKind, Loader, Map, Properties, Property, TileSolid};
use hitgrid::{Cell, Layers, TileId, TileLayer};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::PyWorld;
use crate::arguments::{Arg, Parse, choose, named};
use crate::errors::{blame, invalid};
use crate::ids::Handle;
use crate::records::{Object, ToPython, column_and_row, point, record, unknown};
use crate::threads;

impl Parse for TileSolid {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        let choices = [
            ("cell", Self::Cell),
            ("shapes", Self::Shapes),
            ("shapes_or_cell", Self::ShapesOrCell),
            ("alpha", Self::Alpha),
        ];
        choose(object, &choices)
    }
}

impl Parse for PathBuf {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        object.extract()
    }
}

impl ToPython for Properties {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let all = PyDict::new(py);
        self.iter().try_for_each(|(name, value)| all.set_item(name, value.to_python(py)?))?;
        Ok(all.into_any())
    }
}

impl ToPython for Property {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        match self {
            Self::Bool(value) => value.into_bound_py_any(py),
            Self::Int(value) => value.into_bound_py_any(py),
            Self::Float(value) => value.into_bound_py_any(py),
            Self::String(text) | Self::Color(text) | Self::File(text) => text.into_bound_py_any(py),
            Self::Object(id) => id.into_bound_py_any(py),
            Self::Class(members) => members.to_python(py),
            Self::List(values) => values.to_python(py),
            other => Err(unknown(other)),
        }
    }
}

impl<Content> ToPython for Layer<Content> {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let properties = self.properties().to_python(py)?;
        record(py, "TiledLayer", (self.name(), self.class(), self.is_visible(), properties))
    }
}

/// An object, and the name of its layer.
struct Placed<'a>(&'a tiled::Object, &'a str);

impl ToPython for Placed<'_> {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let Self(object, layer) = *self;
        let fields = (
            object.id(),
            object.name(),
            object.class(),
            layer,
            point(object.position()),
            point(object.size()),
            object.rotation().radians(),
            object.properties().to_python(py)?,
        );
        record(py, "TiledObject", fields)
    }
}

/// A map from the Tiled editor, loaded from a .tmx or .tmj file. `World.insert_map` makes it solid.
///
/// Coordinates are the map's pixels, with y down. A file that cannot be read is an OSError and a
/// broken one a ValueError. What was loaded, but perhaps not as its author meant, gives a warning.
///
/// Args:
///     path: The map's file.
///     solid: What part of a tile is solid: its "cell" (the default), the "shapes" from the collision
///         editor, "shapes_or_cell", or the pixels that are opaque in "alpha".
///     layer_solids: Other choices of `solid`, by the name of the layer.
///     alpha_threshold: The least alpha that is opaque, 128 by default.
#[pyclass(frozen, name = "TiledMap", module = "hitgrid")]
pub struct PyTiledMap(Map);

impl PyTiledMap {
    fn all_objects(&self) -> impl Iterator<Item = Placed<'_>> {
        let layers = self.0.object_layers().iter();
        layers.flat_map(|layer| layer.objects().iter().map(|object| Placed(object, layer.name())))
    }

    fn tile_layer(&self, layer: Arg<String>) -> PyResult<&Layer<TileLayer>> {
        named!(layer);
        let found = self.0.tile_layer(&layer);
        found.ok_or_else(|| invalid("layer", format_args!("no tile layer is named {layer:?}")))
    }

    fn check_layer_names<'a>(
        &self,
        argument: &str,
        mut names: impl Iterator<Item = &'a String>,
    ) -> PyResult<()> {
        let is_unknown =
            |name| self.0.tile_layer(name).is_none() && self.0.object_layer(name).is_none();
        match names.find(|name| is_unknown(name.as_str())) {
            Some(name) => {
                Err(invalid(argument, format_args!("the map has no layer named {name:?}")))
            }
            None => Ok(()),
        }
    }
}

#[pymethods]
impl PyTiledMap {
    #[new]
    #[pyo3(
        signature = (
            path, *, solid = Arg::of(TileSolid::Cell), layer_solids = Arg::of(None),
            alpha_threshold = Arg::of(128)
        ),
        text_signature = "(path, *, solid='cell', layer_solids=None, alpha_threshold=128)"
    )]
    fn new(
        py: Python<'_>,
        path: Arg<PathBuf>,
        solid: Arg<TileSolid>,
        layer_solids: Arg<Option<HashMap<String, TileSolid>>>,
        alpha_threshold: Arg<u8>,
    ) -> PyResult<Self> {
        named!(path, solid, layer_solids, alpha_threshold);
        let mut loader = Loader::new().solid(solid).alpha_threshold(alpha_threshold);
        for (layer, &solid) in layer_solids.iter().flatten() {
            loader = loader.layer_solid(layer, solid);
        }
        // Python's own call raises the exact error, such as FileNotFoundError.
        py.import("os")?.call_method1("stat", (&path,))?;
        let map =
            threads::run(py, 0, || loader.load(&path))?.map_err(|error| match error.kind() {
                LoadErrorKind::Unreadable => PyOSError::new_err(error.to_string()),
                _ => PyValueError::new_err(error.to_string()),
            })?;
        for warning in map.warnings() {
            py.import("warnings")?.call_method1("warn", (warning.to_string(),))?;
        }
        let map = Self(map);
        map.check_layer_names("layer_solids", layer_solids.iter().flat_map(HashMap::keys))?;
        Ok(map)
    }

    /// The width and height of one of Tiled's cells, in pixels.
    #[getter]
    fn tile_size(&self) -> (u32, u32) {
        self.0.tile_size().into()
    }

    /// The number of columns and rows, or None if the map is infinite.
    #[getter]
    fn size(&self) -> Option<(u32, u32)> {
        self.0.size().map(Into::into)
    }

    /// The map's own custom properties, as a dict.
    #[getter]
    fn properties<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.0.properties().to_python(py)
    }

    /// A `TiledLayer` for each tile layer, in the order of the file.
    #[getter]
    fn tile_layers<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.0.tile_layers().to_python(py)
    }

    /// A `TiledLayer` for each object layer, in the order of the file.
    #[getter]
    fn object_layers<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.0.object_layers().to_python(py)
    }

    /// A `TiledObject` for each object of all layers, points and text included.
    #[getter]
    fn objects<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.all_objects().collect::<Vec<_>>().to_python(py)
    }

    /// The `TiledTile` behind a `Tile.id`, or None if no layer of the map uses that id.
    fn tile<'py>(&self, py: Python<'py>, id: Arg<u32>) -> PyResult<Option<Object<'py>>> {
        named!(id);
        let Some(tile) = self.0.tile(TileId::new(id)) else { return Ok(None) };
        let properties = tile.properties().to_python(py)?;
        record(py, "TiledTile", (tile.tileset(), tile.index(), tile.class(), properties)).map(Some)
    }

    /// The column and row that Tiled shows for a cell of the named layer, such as a `Tile.cell`.
    ///
    /// The two differ in isometric, staggered and hexagonal maps.
    fn tiled_cell(&self, layer: Arg<String>, cell: Arg<Cell>) -> PyResult<(i32, i32)> {
        named!(cell);
        Ok(column_and_row(self.tile_layer(layer)?.tiled_cell(cell)))
    }

    /// The reverse of `tiled_cell`.
    fn layer_cell(&self, layer: Arg<String>, cell: Arg<Cell>) -> PyResult<(i32, i32)> {
        named!(cell);
        Ok(column_and_row(self.tile_layer(layer)?.layer_cell(cell)))
    }
}

#[pymethods]
impl PyWorld {
    /// Adds a `TiledMap`'s tile layers, and a fixed body for each of its objects that has a shape.
    ///
    /// Returns a dict from each new body's handle to its `TiledObject`. `tile_layer` finds the new tile
    /// layers by their names in Tiled.
    ///
    /// Args:
    ///     only: The names of the map's layers to add. By default all are added, hidden ones included.
    ///     layers: The collision layers to put them on, 1 by default.
    #[pyo3(signature = (map, *, only = Arg::of(None), layers = Arg::of(Layers::DEFAULT)))]
    fn insert_map<'py>(
        &self,
        py: Python<'py>,
        map: &PyTiledMap,
        only: Arg<Option<Vec<String>>>,
        layers: Arg<Layers>,
    ) -> PyResult<Bound<'py, PyDict>> {
        named!(only, layers);
        map.check_layer_names("only", only.iter().flatten())?;
        let is_wanted =
            |name: &str| only.as_ref().is_none_or(|only| only.iter().any(|it| it == name));
        let (bodies, objects): (Vec<_>, Vec<_>) = (map.all_objects())
            .filter(|placed| is_wanted(placed.1))
            .filter_map(|placed| Some((placed.0.body()?.layers(layers), placed)))
            .unzip();

        let mut world = self.lock(py)?;
        let handles = world.insert_many(&bodies).map_err(blame("map"))?;
        for layer in map.0.tile_layers().iter().filter(|layer| is_wanted(layer.name())) {
            world.insert_tile_layer(layer.tiles().clone(), layers);
        }
        drop(world);

        let inserted = PyDict::new(py);
        for (body, object) in handles.into_iter().zip(objects) {
            inserted.set_item(Handle::number(body), object.to_python(py)?)?;
        }
        Ok(inserted)
    }
}
