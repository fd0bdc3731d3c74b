//! Scaling and mirroring a whole layer.

use super::flip::Flip;
use super::kind::{Fill, TileKind};
use super::layer::TileLayer;
use crate::error::Error;
use crate::geometry::{Vec2, check_positive};
use crate::ids::{Cell, CellRange};

impl TileLayer {
    /// A copy in which each point (x, y) is at (x × `scale.x`, y × `scale.y`). This visits every
    /// tile.
    ///
    /// Tiles keep their ids. A negative scale mirrors the kinds and the closed edges, and turns
    /// column or row `n` into `-1 - n`. So `[1.0, -1.0]` converts a map with y down to y up.
    ///
    /// ```
    /// use hitgrid::TileLayer;
    ///
    /// let y_up = TileLayer::from_rows([16.0, 16.0], &["#.", ".#"], [])?.scaled([1.0, -1.0])?;
    /// assert_eq!(y_up.get(y_up.cell_at([24.0, -24.0])), '#');
    /// # Ok::<(), hitgrid::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a scale is zero or not finite, or the result passes the coordinate limit.
    pub fn scaled(&self, scale: impl Into<Vec2>) -> Result<Self, Error> {
        let scale = scale.into();
        let size = Vec2::new(scale.x.abs(), scale.y.abs());
        let is_valid =
            check_positive("the size of x", size.x).and(check_positive("the size of y", size.y));
        is_valid.map_err(Error::argument("scale"))?;
        let flip = Flip { swap: false, reverse_x: scale.x < 0.0, reverse_y: scale.y < 0.0 };
        let line = |at: i32, is_reversed: bool| if is_reversed { -1 - at } else { at };
        let image = |cell: Cell| {
            Cell::new(line(cell.column, flip.reverse_x), line(cell.row, flip.reverse_y))
        };

        let mut layer = Self::new(times(self.tile_size(), size))?;
        layer.set_name(self.name());
        layer.set_origin(times(self.origin(), scale) + Vec2::ZERO)?;
        if let Some(CellRange { min, max }) = self.extent {
            layer.set_extent(CellRange::around(
                image(max),
                Some(CellRange::around(image(min), None)),
            ))?;
        }
        layer.set_closed_edges(flip.sides(self.closed_edges()))?;
        // The order decides which error is reported, so it must not be that of the hash table.
        let mut kinds = Vec::from_iter(self.kinds.iter());
        kinds.sort_unstable_by_key(|&(&id, _)| id);
        for (&id, fitted) in kinds {
            layer.define(id, fitted.kind.stretched(size)?.flipped(flip))?;
        }
        for tile in self.tiles() {
            layer.set(image(tile.cell), tile.kind)?;
        }
        Ok(layer)
    }
}

impl TileKind {
    /// The kind for a cell that is larger by a positive scale.
    fn stretched(&self, scale: Vec2) -> Result<Self, Error> {
        // The shape and the offset are stored as they were before any swap of the axes.
        let scale = if self.flip.swap { Vec2::new(scale.y, scale.x) } else { scale };
        let fill = match &self.fill {
            Fill::Shape(shape) => Fill::Shape(shape.transformed([scale.x, 0.0], [0.0, scale.y])?),
            fitted_to_the_cell => fitted_to_the_cell.clone(),
        };
        Ok(Self { fill, offset: times(self.offset, scale), ..*self })
    }
}

fn times(a: Vec2, b: Vec2) -> Vec2 {
    Vec2::new(a.x * b.x, a.y * b.y)
}
