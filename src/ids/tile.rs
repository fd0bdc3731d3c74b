//! The names of cells, kinds, layers and placed tiles.

use std::fmt;

/// A place in a layer's grid. Cell (0, 0) starts at the layer's origin; columns count along +x
/// and rows along +y. Cells sort by row, then by column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// The position along y.
    pub row: i32,
    /// The position along x.
    pub column: i32,
}

impl Cell {
    /// The cell in this column and row.
    #[inline]
    pub const fn new(column: i32, row: i32) -> Self {
        Self { row, column }
    }
}

impl From<[i32; 2]> for Cell {
    #[inline]
    fn from([column, row]: [i32; 2]) -> Self {
        Self::new(column, row)
    }
}

impl From<(i32, i32)> for Cell {
    #[inline]
    fn from((column, row): (i32, i32)) -> Self {
        Self::new(column, row)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.column, self.row)
    }
}

/// A rectangle of cells, which includes both corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CellRange {
    /// The cell with the least column and row.
    pub min: Cell,
    /// The cell with the greatest column and row.
    pub max: Cell,
}

impl CellRange {
    /// The cells from `min` to `max`.
    #[inline]
    pub fn new(min: impl Into<Cell>, max: impl Into<Cell>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// Whether the cell is one of these.
    #[inline]
    pub fn contains(self, cell: impl Into<Cell>) -> bool {
        let cell = cell.into();
        (self.min.column..=self.max.column).contains(&cell.column)
            && (self.min.row..=self.max.row).contains(&cell.row)
    }

    /// The smallest range that holds a cell, and another range if there is one.
    pub(crate) fn around(cell: Cell, others: Option<Self>) -> Self {
        let Self { min, max } = others.unwrap_or(Self::new(cell, cell));
        Self::new(
            [min.column.min(cell.column), min.row.min(cell.row)],
            [max.column.max(cell.column), max.row.max(cell.row)],
        )
    }
}

/// Names a [`TileKind`](crate::TileKind) within a layer. The caller chooses the numbers.
///
/// A `char` converts to the id that [`TileLayer::from_rows`](crate::TileLayer::from_rows) gives
/// it, and compares with it: `tile.kind == '~'`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileId(u32);

impl TileId {
    /// In an id from a Tiled map, the bits that number the tile. The others flip and turn it.
    pub(crate) const NUMBER_BITS: u32 = (1 << 28) - 1;

    /// No tile: the number 0.
    pub const EMPTY: Self = Self(0);

    /// The id with this number.
    #[inline]
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// The id as a plain number.
    #[inline]
    pub const fn get(self) -> u32 {
        self.0
    }
}

impl From<u32> for TileId {
    fn from(number: u32) -> Self {
        Self(number)
    }
}

/// A full stop and a space are [`TileId::EMPTY`]; any other character is its code point.
impl From<char> for TileId {
    fn from(symbol: char) -> Self {
        if matches!(symbol, '.' | ' ') { Self::EMPTY } else { Self(symbol.into()) }
    }
}

impl PartialEq<char> for TileId {
    fn eq(&self, symbol: &char) -> bool {
        *self == Self::from(*symbol)
    }
}

impl fmt::Display for TileId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Names a tile layer in a [`World`](crate::World). A layer that is asked on its own answers
/// with the default value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileLayerId(pub(crate) u32);

impl fmt::Display for TileLayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A tile in its place. Tiles sort by layer, then by cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct TileRef {
    /// The layer that holds it.
    pub layer: TileLayerId,
    /// Its cell. For a closed edge, the cell beyond the edge where it was met.
    pub cell: Cell,
    /// Its kind. A closed edge has [`TileId::EMPTY`].
    pub kind: TileId,
    /// Its kind's user data.
    pub user_data: u64,
    /// Whether its kind is reported without blocking.
    pub passable: bool,
}

impl TileRef {
    /// Whether this is the solid beyond a closed edge of the layer, rather than a placed tile.
    pub fn is_closed_edge(self) -> bool {
        self.kind == TileId::EMPTY
    }

    /// Its kind, without the flips that a Tiled map keeps in an id's high bits. A kind from such a
    /// map is known by its user data, which is the rest of its id.
    #[inline]
    pub(crate) fn unflipped_kind(self) -> TileId {
        let number = self.kind.get() & TileId::NUMBER_BITS;
        let is_from_map = number != 0 && self.user_data == u64::from(number);
        if is_from_map { TileId::new(number) } else { self.kind }
    }

    #[inline]
    pub(crate) fn in_layer(self, layer: TileLayerId) -> Self {
        Self { layer, ..self }
    }
}
