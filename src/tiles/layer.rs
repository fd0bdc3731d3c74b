//! A layer of tiles: building it, editing it and reading its cells.

use std::fmt;
use std::hash::Hasher;
use std::sync::Arc;

use super::bits::LazyBits;
use super::kind::{FittedKind, TileKind};
use super::store::TileStore;
use super::walk::floor;
use crate::error::Error;
use crate::geometry::real::Real;
use crate::geometry::{Aabb, DAabb, DVec2, Fault, MAX_COORDINATE, Sides, Vec2, check_positive};
use crate::hash::Digest;
use crate::hash::HashMap;
use crate::ids::{Cell, CellRange, TileId, TileLayerId, TileRef};

/// A sparse grid of tiles, which acts as one solid: nothing catches on a seam between two tiles,
/// and nothing leaks through one.
///
/// Use it alone, or put it in a [`World`](crate::World). A clone shares its tiles with the
/// original until one of them is edited.
///
/// ```
/// use hitgrid::{Ray, Side, TileFilter, TileKind, TileLayer};
///
/// let rows = ["#....#",
///             "#~~..#",
///             "######"];
/// let legend = [('~', TileKind::full().passable())];
/// let mut layer = TileLayer::from_rows([16.0, 16.0], &rows, legend)?;
/// layer.set([4, 1], '#')?;
///
/// let hit = layer.cast_ray(Ray::new([20.0, 24.0], [1.0, 0.0]), TileFilter::SOLID)?.unwrap();
/// assert_eq!((hit.tile.cell, hit.side, hit.t), ([4, 1].into(), Side::MinX, 44.0));
/// # Ok::<(), hitgrid::Error>(())
/// ```
#[derive(Clone)]
pub struct TileLayer {
    name: Arc<str>,
    tile_size: Vec2,
    origin: Vec2,
    pub(super) extent: Option<CellRange>,
    closed_edges: Sides,
    pub(super) store: TileStore,
    pub(super) kinds: Arc<HashMap<TileId, FittedKind>>,
    /// The sum of the kinds' digests.
    kinds_digest: u64,
    /// The farthest that any kind has ever reached out of its cell. Searches are widened by this,
    /// so a value that is too large costs only time.
    pub(super) overhang: DVec2,
    /// One over the tile size.
    pub(super) cells_per_unit: DVec2,
    /// Clones share them until one is edited.
    pub(super) bits: Arc<LazyBits>,
}

impl TileLayer {
    /// A layer with no tiles, no kinds and no name, whose cells have this width and height.
    ///
    /// # Errors
    /// If either is not above zero, or is beyond the coordinate limit.
    pub fn new(tile_size: impl Into<Vec2>) -> Result<Self, Error> {
        let tile_size = tile_size.into();
        check_positive("width", tile_size.x).map_err(Error::argument("tile_size"))?;
        check_positive("height", tile_size.y).map_err(Error::argument("tile_size"))?;
        Ok(Self {
            name: "".into(),
            tile_size,
            origin: Vec2::ZERO,
            extent: None,
            closed_edges: Sides::NONE,
            store: TileStore::default(),
            kinds: Arc::default(),
            kinds_digest: 0,
            overhang: DVec2::ZERO,
            bits: Arc::default(),
            cells_per_unit: DVec2::new(
                f64::from(tile_size.x).recip(),
                f64::from(tile_size.y).recip(),
            ),
        })
    }

    /// The caller's name for it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Names it.
    pub fn set_name(&mut self, name: impl AsRef<str>) {
        self.name = name.as_ref().into();
    }

    /// The width and height of a cell.
    #[inline]
    pub fn tile_size(&self) -> Vec2 {
        self.tile_size
    }

    /// The least corner of cell (0, 0).
    #[inline]
    pub fn origin(&self) -> Vec2 {
        self.origin
    }

    /// Moves the whole layer, so that cell (0, 0) starts here.
    ///
    /// # Errors
    /// If the point is not finite, or is beyond the coordinate limit.
    pub fn set_origin(&mut self, origin: impl Into<Vec2>) -> Result<(), Error> {
        let origin = origin.into();
        origin.check().map_err(Error::argument("origin"))?;
        self.origin = origin;
        Ok(())
    }

    /// The cells whose outline is the layer's edges. It does not limit where tiles may be.
    #[inline]
    pub fn extent(&self) -> Option<CellRange> {
        self.extent
    }

    /// Says where the layer's edges are. Building from rows or ids does this too.
    ///
    /// # Errors
    /// If the range is inside out, or reaches beyond the coordinate limit.
    pub fn set_extent(&mut self, extent: CellRange) -> Result<(), Error> {
        let CellRange { min, max } = extent;
        for (axis, is_reversed) in [("column", min.column > max.column), ("row", min.row > max.row)]
        {
            if is_reversed {
                return Err(Error::argument("extent")(Fault::MinAboveMax(axis)));
            }
        }
        self.check_cell(min).and(self.check_cell(max)).map_err(Error::argument("extent"))?;
        self.extent = Some(extent);
        Ok(())
    }

    /// The edges that are closed. At first none is.
    #[inline]
    pub fn closed_edges(&self) -> Sides {
        self.closed_edges
    }

    /// Closes these edges of the [extent](Self::extent), and opens the others. Everything beyond
    /// a closed edge is solid, however far along it, so a closed side cannot be jumped over.
    ///
    /// # Errors
    /// If an edge is to be closed and the layer has no extent.
    pub fn set_closed_edges(&mut self, edges: impl Into<Sides>) -> Result<(), Error> {
        let edges = edges.into();
        if self.extent.is_none() && !edges.is_empty() {
            let fault = Fault::OutOfRange { name: "the layer's extent", must_be: "set first" };
            return Err(Error::argument("edges")(fault));
        }
        self.closed_edges = edges;
        Ok(())
    }

    /// Gives an id its meaning. Tiles that already have the id change with it.
    ///
    /// # Errors
    /// If the id is [`TileId::EMPTY`], or the kind's shape or offset is not valid.
    pub fn define(&mut self, id: impl Into<TileId>, kind: TileKind) -> Result<(), Error> {
        let id = id.into();
        if id == TileId::EMPTY {
            let must_be = "other than 0, '.' and ' ', which mean no tile";
            return Err(Error::argument("id")(Fault::OutOfRange { name: "a kind's id", must_be }));
        }
        let kind = kind.fitted(id, self.tile_size).map_err(Error::argument("kind"))?;
        self.bits = Arc::default();
        let DVec2 { x, y } = kind.overhang;
        self.overhang = DVec2::new(x.most(self.overhang.x), y.most(self.overhang.y));
        self.kinds_digest = self.kinds_digest.wrapping_add(kind.digest);
        if let Some(old) = Arc::make_mut(&mut self.kinds).insert(id, kind) {
            self.kinds_digest = self.kinds_digest.wrapping_sub(old.digest);
        }
        Ok(())
    }

    /// The kind that an id was defined as.
    pub fn kind(&self, id: impl Into<TileId>) -> Option<&TileKind> {
        self.kinds.get(&id.into()).map(|fitted| &fitted.kind)
    }

    /// The id in a cell, which is [`TileId::EMPTY`] if it has no tile.
    pub fn get(&self, cell: impl Into<Cell>) -> TileId {
        self.store.get(cell.into())
    }

    /// Puts a tile in a cell in constant time, and returns the id that was there.
    ///
    /// # Errors
    /// If the id is not defined, or the cell is beyond the coordinate limit.
    pub fn set(&mut self, cell: impl Into<Cell>, id: impl Into<TileId>) -> Result<TileId, Error> {
        let (cell, id) = (cell.into(), id.into());
        if id != TileId::EMPTY {
            if !self.kinds.contains_key(&id) {
                return Err(Error::UndefinedTile { id, cell });
            }
            self.check_cell(cell).map_err(Error::argument("cell"))?;
        }
        Ok(self.put(cell, id))
    }

    /// Empties a cell, and returns the id that was there.
    pub fn remove(&mut self, cell: impl Into<Cell>) -> TileId {
        self.put(cell.into(), TileId::EMPTY)
    }

    fn put(&mut self, cell: Cell, id: TileId) -> TileId {
        let old = self.store.set(cell, id);
        if old != id {
            match Arc::get_mut(&mut self.bits) {
                Some(bits) => {
                    bits.edit(cell, || self.kinds.get(&id).map(|fitted| fitted.kind.passable))
                }
                None => self.bits = Arc::default(),
            }
        }
        old
    }

    /// The number of cells that hold a tile.
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// Whether no cell holds a tile.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every tile. The order depends only on which cells are filled.
    pub fn tiles(&self) -> impl Iterator<Item = TileRef> {
        self.store.iter().map(|(cell, id)| tile_ref(cell, id, &self.kinds[&id].kind))
    }

    /// The smallest range that holds every tile. This visits them all.
    pub fn filled_range(&self) -> Option<CellRange> {
        self.store.iter().fold(None, |range, (cell, _)| Some(CellRange::around(cell, range)))
    }

    /// The cell that holds a point. A cell includes its least edges.
    pub fn cell_at(&self, point: impl Into<Vec2>) -> Cell {
        self.cell_holding(point.into().into())
    }

    /// A cell's edges, rounded to `f32`. The layer itself uses them unrounded.
    pub fn cell_bounds(&self, cell: impl Into<Cell>) -> Aabb {
        let DAabb { min, max } = self.cell_extent(cell.into());
        Aabb::new(min.rounded(), max.rounded())
    }

    /// A hash of all but the name, in constant time. It is the same on every platform, and
    /// for any order of edits with the same outcome.
    pub fn state_hash(&self) -> u64 {
        let mut digest = Digest::default();
        for value in [self.tile_size.x, self.tile_size.y, self.origin.x, self.origin.y] {
            digest.write_u32((value + 0.0).to_bits());
        }
        for corner in self.extent.iter().flat_map(|extent| [extent.min, extent.max]) {
            digest.write_u32(corner.column as u32);
            digest.write_u32(corner.row as u32);
        }
        digest.write_u32(self.closed_edges.bits().into());
        digest.write_u64(self.kinds_digest);
        digest.write_u64(self.store.digest());
        digest.finish()
    }

    pub(super) fn cell_holding(&self, point: DVec2) -> Cell {
        let (offset, size) = (point - self.origin.into(), DVec2::from(self.tile_size));
        Cell::new(floor(offset.x / size.x), floor(offset.y / size.y))
    }

    #[inline]
    pub(super) fn cell_extent(&self, cell: Cell) -> DAabb {
        let size = DVec2::from(self.tile_size);
        let offset = DVec2::new(f64::from(cell.column) * size.x, f64::from(cell.row) * size.y);
        let min = offset + self.origin.into();
        DAabb { min, max: min + size }
    }

    fn check_cell(&self, cell: Cell) -> Result<(), Fault> {
        let farthest = self.cell_extent(cell).scale();
        if farthest <= f64::from(MAX_COORDINATE) {
            Ok(())
        } else {
            Err(Fault::BeyondLimit("the cell's far edge", farthest as f32))
        }
    }
}

#[inline]
pub(super) fn tile_ref(cell: Cell, id: TileId, kind: &TileKind) -> TileRef {
    let (user_data, passable) = (kind.user_data, kind.passable);
    TileRef { layer: TileLayerId::default(), cell, kind: id, user_data, passable }
}

impl fmt::Debug for TileLayer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TileLayer")
            .field("name", &self.name)
            .field("tile_size", &self.tile_size)
            .field("origin", &self.origin)
            .field("extent", &self.extent)
            .field("closed_edges", &self.closed_edges)
            .field("tiles", &self.len())
            .field("kinds", &self.kinds.len())
            .finish()
    }
}
