//! Tile layers: adding them to a world, and a view of one.

use std::collections::{BTreeMap, HashMap};

use hitgrid::{Cell, Error, Layers, Sides, TileId, TileKind, TileLayer, TileLayerId, Vec2};
use numpy::PyUntypedArrayMethods;
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyList, PyString, PyTuple};

use super::PyWorld;
use crate::arguments::{Arg, Parse, named, with_prefix};
use crate::arrays;
use crate::errors::{blame, invalid, refused};
use crate::ids::{layer_id, layer_number};
use crate::records::{Object, Point, ToPython, column_and_row, corners, point, side_names};

impl Parse for TileLayerId {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        layer_id(u32::parse(object)?)
    }
}

fn is_text(tiles: &Bound<'_, PyAny>) -> bool {
    let is_list = tiles.is_instance_of::<PyList>() || tiles.is_instance_of::<PyTuple>();
    is_list && tiles.get_item(0).map_or(true, |row| row.is_instance_of::<PyString>())
}

fn build(
    tiles: &Bound<'_, PyAny>,
    tile_size: Vec2,
    kinds: BTreeMap<TileId, TileKind>,
) -> PyResult<TileLayer> {
    // An empty layer takes the kinds first, so that an error is laid to the right argument.
    let mut trial = TileLayer::new(tile_size).map_err(blame("tile_size"))?;
    let define_all = |layer: &mut TileLayer| {
        kinds
            .iter()
            .try_for_each(|(&id, kind)| layer.define(id, kind.clone()))
            .map_err(blame("kinds"))
    };
    define_all(&mut trial)?;
    let layer = if is_text(tiles) {
        let rows = Vec::<String>::parse(tiles).map_err(|error| with_prefix("tiles", error))?;
        let symbol = |id: &TileId| char::from_u32(id.get());
        let legend = kinds.iter().filter_map(|(id, kind)| Some((symbol(id)?, kind.clone())));
        TileLayer::from_rows(tile_size, &rows, legend)
    } else {
        let ids = arrays::grid("tiles", tiles)?;
        TileLayer::from_ids(tile_size, ids.shape()[1], ids.as_slice()?, |_| TileKind::full())
    };
    let mut layer = layer.map_err(|error| match error {
        Error::UnknownTileSymbol { symbol, cell, .. } => {
            let Cell { row, column } = cell;
            invalid(
                "tiles",
                format_args!("row {row}: {symbol:?} in column {column} is not in kinds"),
            )
        }
        other => blame("tiles")(other),
    })?;
    define_all(&mut layer).map(|()| layer)
}

#[pymethods]
impl PyWorld {
    /// Adds a grid of tiles, which acts as one solid with no seams, and returns the layer's id.
    ///
    /// Args:
    ///     tiles: A list of strings, in which "." and " " are empty and "#" is full. Or a 2D array of
    ///         integer ids, indexed by row and then by column, in which 0 is empty and the rest are full.
    ///     tile_size: The width and height of a cell.
    ///     kinds: The `TileKind` of other characters or ids. None is a tile that nothing meets.
    ///     origin: The least corner of cell (0, 0), by default (0, 0).
    ///     name: A name by which `tile_layer` finds it.
    ///     layers: The collision layers that it is on, 1 by default.
    ///     closed_edges: The sides of the grid beyond which everything is solid.
    ///
    /// >>> world = hitgrid.World()
    /// >>> water = hitgrid.TileKind(passable=True)
    /// >>> level = world.insert_tile_layer(["#~~#", "####"], (16, 16), kinds={"~": water})
    /// >>> [(tile.cell, chr(tile.id)) for tile in world.query_point((20, 8))]
    /// [((1, 0), '~')]
    #[pyo3(signature = (
        tiles, tile_size, *, kinds = Arg::of(None), origin = Arg::of(Vec2::ZERO), name = "",
        layers = Arg::of(Layers::DEFAULT), closed_edges = Arg::of(Sides::NONE)
    ))]
    fn insert_tile_layer(
        &self,
        tiles: &Bound<'_, PyAny>,
        tile_size: Arg<Vec2>,
        kinds: Arg<Option<HashMap<TileId, TileKind>>>,
        origin: Arg<Vec2>,
        name: &str,
        layers: Arg<Layers>,
        closed_edges: Arg<Sides>,
    ) -> PyResult<u32> {
        named!(tile_size, kinds, origin, layers, closed_edges);
        let mut layer = build(tiles, tile_size, kinds.into_iter().flatten().collect())?;
        layer.set_name(name);
        layer.set_origin(origin).map_err(blame("origin"))?;
        layer.set_closed_edges(closed_edges).map_err(blame("closed_edges"))?;
        layer_number(self.lock(tiles.py())?.insert_tile_layer(layer, layers))
    }

    /// Takes out the tile layer with this id.
    fn remove_tile_layer(&self, py: Python<'_>, layer: Arg<TileLayerId>) -> PyResult<()> {
        named!(layer);
        self.lock(py)?.remove_tile_layer(layer).map(drop).map_err(blame("layer"))
    }

    /// A view of the tile layer with this id, or of the first with this name.
    fn tile_layer(this: &Bound<'_, Self>, layer: &Bound<'_, PyAny>) -> PyResult<PyTileLayer> {
        let id = if let Ok(name) = String::parse(layer) {
            let found = this.get().lock(this.py())?.find_tile_layer(&name);
            found
                .ok_or_else(|| invalid("layer", format_args!("no tile layer is named {name:?}")))?
        } else {
            TileLayerId::parse(layer).map_err(|error| with_prefix("layer", error))?
        };
        this.get().lock(this.py())?.tile_layer(id).map_err(blame("layer"))?;
        Ok(PyTileLayer { world: this.clone().unbind(), id })
    }

    /// The ids of the tile layers, in the order that they were added.
    fn tile_layers(&self, py: Python<'_>) -> PyResult<Vec<u32>> {
        self.lock(py)?.tile_layers().map(|(id, ..)| layer_number(id)).collect()
    }
}

/// A view of a tile layer in a world, from `World.tile_layer`. Iterating gives each `Tile`.
///
/// A cell is `(column, row)`. Any cell can hold a tile, also outside the grid that made the layer.
///
/// >>> world = hitgrid.World()
/// >>> bricks = world.tile_layer(world.insert_tile_layer(["##"], (16, 8)))
/// >>> bricks.set(bricks.cell_at((20, 4)), 0)
/// >>> [tile.cell for tile in bricks]
/// [(0, 0)]
#[pyclass(frozen, name = "TileLayer", module = "hitgrid")]
pub struct PyTileLayer {
    world: Py<PyWorld>,
    id: TileLayerId,
}

impl PyTileLayer {
    fn read<T>(&self, py: Python<'_>, read: impl FnOnce(&TileLayer) -> T) -> PyResult<T> {
        self.world.get().lock(py)?.tile_layer(self.id).map(read).map_err(refused)
    }

    /// `name` is the argument that is at fault if the edit is refused.
    fn edit(
        &self,
        py: Python<'_>,
        name: &str,
        edit: impl FnOnce(&mut TileLayer) -> Result<(), Error>,
    ) -> PyResult<()> {
        let mut world = self.world.get().lock(py)?;
        edit(world.tile_layer_mut(self.id).map_err(refused)?).map_err(blame(name))
    }
}

#[pymethods]
impl PyTileLayer {
    /// Its id in the world.
    #[getter]
    fn id(&self) -> PyResult<u32> {
        layer_number(self.id)
    }

    /// Its name, or an empty string.
    #[getter]
    fn name(&self, py: Python<'_>) -> PyResult<String> {
        self.read(py, |layer| layer.name().to_owned())
    }

    /// The width and height of a cell.
    #[getter]
    fn tile_size(&self, py: Python<'_>) -> PyResult<Point> {
        self.read(py, |layer| point(layer.tile_size()))
    }

    /// The least corner of cell (0, 0). Setting it moves the whole layer.
    #[getter]
    fn origin(&self, py: Python<'_>) -> PyResult<Point> {
        self.read(py, |layer| point(layer.origin()))
    }

    #[setter]
    fn set_origin(&self, py: Python<'_>, origin: Arg<Vec2>) -> PyResult<()> {
        named!(origin);
        self.edit(py, "origin", |layer| layer.set_origin(origin))
    }

    /// The collision layers that it is on, as 32 bits. Zero switches it off.
    #[getter]
    fn layers(&self, py: Python<'_>) -> PyResult<u32> {
        let world = self.world.get().lock(py)?;
        let found = world.tile_layers().find(|&(id, ..)| id == self.id);
        found.map(|(.., layers)| layers.to_bits()).ok_or(refused(Error::NoSuchTileLayer(self.id)))
    }

    #[setter]
    fn set_layers(&self, py: Python<'_>, layers: Arg<Layers>) -> PyResult<()> {
        named!(layers);
        self.world.get().lock(py)?.set_tile_layer_bits(self.id, layers).map_err(refused)
    }

    /// The sides of its grid beyond which everything is solid.
    #[getter]
    fn closed_edges(&self, py: Python<'_>) -> PyResult<Vec<&'static str>> {
        self.read(py, |layer| side_names(layer.closed_edges()))
    }

    #[setter]
    fn set_closed_edges(&self, py: Python<'_>, closed_edges: Arg<Sides>) -> PyResult<()> {
        named!(closed_edges);
        self.edit(py, "closed_edges", |layer| layer.set_closed_edges(closed_edges))
    }

    /// The id of the tile in a cell, or 0 if it is empty.
    fn get(&self, py: Python<'_>, cell: Arg<Cell>) -> PyResult<u32> {
        named!(cell);
        self.read(py, |layer| layer.get(cell).get())
    }

    /// Puts the tile with this id or character, which must have a kind, in a cell. 0 empties it.
    fn set(&self, py: Python<'_>, cell: Arg<Cell>, id: Arg<TileId>) -> PyResult<()> {
        named!(cell, id);
        let mut world = self.world.get().lock(py)?;
        let layer = world.tile_layer_mut(self.id).map_err(refused)?;
        layer.set(cell, id).map(drop).map_err(|error| match error {
            Error::UndefinedTile { .. } => blame("id")(error),
            other => blame("cell")(other),
        })
    }

    /// Gives an id or a character its `TileKind`. Tiles that already have it change with it.
    fn define(&self, py: Python<'_>, id: Arg<TileId>, kind: Arg<TileKind>) -> PyResult<()> {
        named!(id, kind);
        let name = if id == TileId::EMPTY { "id" } else { "kind" };
        self.edit(py, name, |layer| layer.define(id, kind))
    }

    /// The cell that holds a point.
    fn cell_at(&self, py: Python<'_>, point: Arg<Vec2>) -> PyResult<(i32, i32)> {
        named!(point);
        self.read(py, |layer| column_and_row(layer.cell_at(point)))
    }

    /// The least and the greatest corner of a cell.
    fn cell_bounds(&self, py: Python<'_>, cell: Arg<Cell>) -> PyResult<(Point, Point)> {
        named!(cell);
        self.read(py, |layer| corners(layer.cell_bounds(cell)))
    }

    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        self.read(py, TileLayer::len)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        let mut tiles: Vec<_> = self.read(py, |layer| layer.tiles().collect())?;
        // A layer does not know its own id.
        tiles.iter_mut().for_each(|tile| tile.layer = self.id);
        tiles.to_python(py)?.try_iter()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, (Py<PyWorld>, u32))> {
        let arguments = (self.world.clone_ref(py), self.id()?);
        Ok((py.get_type::<PyWorld>().getattr("tile_layer")?, arguments))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        match self.read(py, TileLayer::len) {
            Ok(tiles) => format!("<TileLayer {} of {tiles} tiles>", self.id),
            Err(_) => format!("<TileLayer {}, removed>", self.id),
        }
    }
}
