//! A layer of a loaded map.

use super::grid::{MapGrid, WideCell, nearest_cell};
use super::model::LayerHeader;
use super::object::Object;
use super::properties::Properties;
use crate::ids::Cell;
use crate::tiles::TileLayer;

/// A layer of tiles or of objects. Its offset and those of its groups are already applied.
#[derive(Clone, Debug)]
pub struct Layer<Content> {
    pub(super) header: LayerHeader,
    pub(super) content: Content,
    pub(super) grid: MapGrid,
    /// What recentering added to each lattice cell.
    pub(super) cell_shift: WideCell,
}

impl<Content> Layer<Content> {
    /// The name, which need not be unique.
    pub fn name(&self) -> &str {
        self.header.metadata.name()
    }

    /// The class, or an empty string.
    pub fn class(&self) -> &str {
        self.header.metadata.class()
    }

    /// The layer's own custom properties.
    pub fn properties(&self) -> &Properties {
        &self.header.metadata.properties
    }

    /// The names of the groups around it, outermost first.
    pub fn groups(&self) -> impl ExactSizeIterator<Item = &str> {
        self.header.groups.iter().map(|name| &**name)
    }

    /// Whether it and all its groups are shown in the editor. A hidden layer is solid too.
    pub fn is_visible(&self) -> bool {
        self.header.is_visible
    }
}

impl Layer<TileLayer> {
    /// The tiles, to query directly or to clone into a world. Each tile's id is its gid with the
    /// flip bits, and its user data is the gid without them.
    ///
    /// Unless the map is orthogonal, the layer's cells are not Tiled's. They are about half as
    /// wide and high, and each tile is kept in the one at the top left of the box around its
    /// diamond or hexagon. [`Self::tiled_cell`] and [`Self::layer_cell`] convert.
    pub fn tiles(&self) -> &TileLayer {
        &self.content
    }

    /// The column and row that Tiled shows for a cell of [`Self::tiles`], such as the one in a
    /// hit. It also undoes [`Loader::recenter`](super::Loader::recenter). In a map that is not
    /// orthogonal, the cell at a point may keep a neighbor of the tile that covers the point.
    ///
    /// ```
    /// use hitgrid::tiled::Loader;
    /// use hitgrid::{Cell, Ray, TileFilter};
    ///
    /// let level = r#"<map orientation="isometric" width="2" height="2"
    ///     tilewidth="64" tileheight="32">
    ///   <tileset firstgid="1"/>
    ///   <layer name="Walls"><data encoding="csv">0,1,0,0</data></layer>
    /// </map>"#;
    /// let map = Loader::new().load_bytes(level.as_bytes(), "level.tmx", |_| unreachable!())?;
    /// let walls = &map.tile_layers()[0];
    ///
    /// let ray = Ray::new([0.0, 24.0], [1.0, 0.0]);
    /// let hit = walls.tiles().cast_ray(ray,  TileFilter::SOLID)?.unwrap();
    /// assert_eq!((hit.t, walls.tiled_cell(hit.tile.cell)), (80.0, Cell::new(1, 0)));
    /// assert_eq!(walls.layer_cell([1, 0]), hit.tile.cell);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tiled_cell(&self, cell: impl Into<Cell>) -> Cell {
        let (Cell { column, row }, [x, y]) = (cell.into(), self.cell_shift);
        nearest_cell(self.grid.tiled_cell([i64::from(column) - x, i64::from(row) - y]))
    }

    /// The cell of [`Self::tiles`] that keeps the tile of a column and row in Tiled. Use it to
    /// get, set or remove that tile.
    pub fn layer_cell(&self, tiled_cell: impl Into<Cell>) -> Cell {
        let (Cell { column, row }, [x, y]) = (tiled_cell.into(), self.cell_shift);
        let [column, row] = self.grid.lattice_cell([column.into(), row.into()]);
        nearest_cell([column + x, row + y])
    }
}

impl Layer<Vec<Object>> {
    /// The objects in document order, markers included.
    pub fn objects(&self) -> &[Object] {
        &self.content
    }
}
