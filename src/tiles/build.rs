//! Building a whole layer from text or from ids.

use super::kind::TileKind;
use super::layer::TileLayer;
use crate::error::Error;
use crate::geometry::{Fault, Vec2};
use crate::ids::{Cell, CellRange, TileId};

impl TileLayer {
    /// A layer with a tile for each character; the first is cell (0, 0).
    ///
    /// `.` and a space are empty, and `#` is full unless the legend says otherwise. A tile's id
    /// is its character. Rows may differ in length; the extent is as wide as the longest.
    ///
    /// # Errors
    /// If a character is not in the legend, or as for [`Self::new`] and [`Self::define`].
    pub fn from_rows(
        tile_size: impl Into<Vec2>,
        rows: &[impl AsRef<str>],
        legend: impl IntoIterator<Item = (char, TileKind)>,
    ) -> Result<Self, Error> {
        let mut layer = Self::new(tile_size)?;
        layer.define('#', TileKind::full())?;
        for (symbol, kind) in legend {
            layer.define(symbol, kind)?;
        }
        let width = rows.iter().map(|row| row.as_ref().chars().count()).max();
        layer.set_extent_to(width.unwrap_or(0), rows.len())?;
        for (text, row) in rows.iter().zip(0..) {
            for (symbol, column) in text.as_ref().chars().zip(0..) {
                if TileId::from(symbol) != TileId::EMPTY && layer.kind(symbol).is_none() {
                    return Err(Error::UnknownTileSymbol { symbol, cell: Cell::new(column, row) });
                }
                layer.set([column, row], symbol)?;
            }
        }
        Ok(layer)
    }

    /// A layer from ids, row after row; the first is cell (0, 0), and 0 is empty.
    /// `kind_of` is called once for each other id that occurs.
    ///
    /// # Errors
    /// If the ids do not make whole rows, or as for [`Self::new`] and [`Self::define`].
    pub fn from_ids<T: Copy + Into<u32>>(
        tile_size: impl Into<Vec2>,
        columns: usize,
        ids: &[T],
        mut kind_of: impl FnMut(T) -> TileKind,
    ) -> Result<Self, Error> {
        let mut layer = Self::new(tile_size)?;
        if !ids.len().is_multiple_of(columns) {
            let must_be = "a multiple of the number of columns";
            return Err(Error::argument("ids")(Fault::OutOfRange { name: "the length", must_be }));
        }
        let columns = columns.max(1);
        layer.set_extent_to(columns, ids.len() / columns)?;
        for (ids, row) in ids.chunks(columns).zip(0..) {
            for (&number, column) in ids.iter().zip(0..) {
                let id = TileId::new(number.into());
                if id != TileId::EMPTY {
                    if layer.kind(id).is_none() {
                        layer.define(id, kind_of(number))?;
                    }
                    layer.store.set(Cell::new(column, row), id);
                }
            }
        }
        Ok(layer)
    }

    fn set_extent_to(&mut self, columns: usize, rows: usize) -> Result<(), Error> {
        match (i32::try_from(columns), i32::try_from(rows)) {
            (Ok(0), _) | (_, Ok(0)) => Ok(()),
            (Ok(columns), Ok(rows)) => {
                self.set_extent(CellRange::new([0, 0], [columns - 1, rows - 1]))
            }
            _ => {
                let fault = Fault::OutOfRange { name: "each side", must_be: "below 2³¹ cells" };
                Err(Error::argument("extent")(fault))
            }
        }
    }
}
