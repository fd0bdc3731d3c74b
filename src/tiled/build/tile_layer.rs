//! Tile layers, with a kind for each gid in use.

use super::builder::MapBuilder;
use super::builder::OffsetShape;
use super::builder::TileCollider;
use super::builder::TileFrame;
use crate::geometry::{Aabb, Shape, ShapeView, Sides, Vec2};
use crate::hash::HashMap;
use crate::ids::{CellRange, TileId};
use crate::tiled::affine::{Affine, add, narrow};
use crate::tiled::error::{Location, Result};
use crate::tiled::grid::{WideCell, nearest_cell};
use crate::tiled::limits::Limit;
use crate::tiled::map::Tile;
use crate::tiled::model::{GidBlock, LayerHeader, NUMBER_BITS, clean_gid};
use crate::tiles::{TileKind, TileLayer};

/// A layer stores its cells in blocks of 2⁵ by 2⁵, and its memory grows with their number.
const BLOCK_SHIFT: u32 = 5;

impl MapBuilder<'_> {
    pub(super) fn tile_layer(
        &mut self,
        header: &LayerHeader,
        blocks: Vec<GidBlock>,
    ) -> Result<TileLayer> {
        let blame = |error| header.location.invalid(error);
        let (grid, step) = (self.grid, self.grid.step());
        let mut layer = TileLayer::new(narrow(step)).map_err(blame)?;
        layer.set_name(header.metadata.name());
        let shift = self.cell_shift(header);
        let moved =
            [0, 1].map(|axis| -((shift[axis] + self.origin_cell[axis]) as f64) * step[axis]);
        layer.set_origin(narrow(add(header.offset, moved))).map_err(blame)?;
        // Cells that do not fit are beyond the coordinate limit, which the layer refuses.
        let cell_at = |cell: WideCell| nearest_cell([cell[0] + shift[0], cell[1] + shift[1]]);
        if let Some(size) = self.size.filter(|size| !size.contains(&0)) {
            let [first, last] = grid.lattice_range([0, 0], size.map(i64::from)).map(cell_at);
            let extent = CellRange::new(first, last);
            layer.set_extent(extent).map_err(blame)?;
        }

        let mut filled_blocks = HashMap::default();
        let (mut last_gid, mut last_block) = (0, None);
        for GidBlock { location, corner, width, gids } in blocks {
            for (row, gids) in (i64::from(corner[1])..).zip(gids.chunks(width.max(1) as usize)) {
                for (column, gid) in (i64::from(corner[0])..).zip(gids) {
                    let gid = clean_gid(*gid, grid.orientation);
                    if gid == 0 {
                        continue;
                    }
                    let in_cell = |error: crate::tiled::LoadError| {
                        error.within(format_args!("cell ({column}, {row})"))
                    };
                    if std::mem::replace(&mut last_gid, gid) != gid && layer.kind(gid).is_none() {
                        let kind = self.kind(gid, header, &location).map_err(in_cell)?;
                        layer
                            .define(gid, kind)
                            .map_err(|error| in_cell(location.invalid(error)))?;
                    }
                    let cell = cell_at(grid.lattice_cell([column, row]));
                    let block = (cell.column >> BLOCK_SHIFT, cell.row >> BLOCK_SHIFT);
                    if last_block.replace(block) != Some(block)
                        && filled_blocks.insert(block, ()).is_none()
                    {
                        self.load.budget.spend(Limit::Blocks, 1, &location)?;
                    }
                    layer.set(cell, gid).map_err(|error| in_cell(location.invalid(error)))?;
                }
            }
        }
        Ok(layer)
    }

    /// The offset to add to a layer's cell coordinates. On a recentered axis it includes the whole
    /// cells of the layer's own offset, so that the layer's origin stays small.
    pub(super) fn cell_shift(&self, header: &LayerHeader) -> WideCell {
        [0, 1].map(|axis| match self.origin_cell[axis] {
            0 => 0,
            origin => i64::from((header.offset[axis] / self.grid.step()[axis]) as i32) - origin,
        })
    }

    fn kind(&mut self, gid: u32, header: &LayerHeader, at: &Location) -> Result<TileKind> {
        self.load.budget.spend(Limit::Kinds, 1, at)?;
        let tile = self.tilesets.tile(gid, self.grid.orientation, at)?;
        self.check_exists(&tile)?;
        let cell = Aabb::new(Vec2::ZERO, narrow(self.grid.step()));
        let kind = match self.tile_solid(
            &tile,
            self.loader.solid_in(header.metadata.name()),
            TileFrame::Cell,
            at,
        )? {
            TileCollider::Nothing => TileKind::empty(),
            TileCollider::WholeCell => match self.grid.outline() {
                Some(corners) => TileKind::shape(
                    Shape::polygon(corners.map(narrow)).map_err(|error| at.invalid(error))?,
                ),
                None => TileKind::full(),
            },
            TileCollider::Shape(OffsetShape { shape, offset: [0.0, 0.0] })
                if shape == Shape::aabb(cell) =>
            {
                TileKind::full()
            }
            TileCollider::Shape(OffsetShape { shape, offset }) => {
                self.spend_on_use(&shape, at)?;
                TileKind::shape(shape).at(narrow(offset))
            }
        };
        let metadata = tile.metadata();
        let (own, shared) = (metadata.behavior, header.metadata.behavior);
        // A tile's own sides flip with it; those that its layer sets do not.
        let sides = own.solid_sides.map(|sides| Affine::flip(tile.flips).sides(sides));
        let kind = kind.solid_sides(sides.or(shared.solid_sides).unwrap_or(Sides::ALL));
        let kind = kind.user_data((gid & NUMBER_BITS).into());
        let tileset = tile.tileset.metadata.name.clone();
        self.tiles.insert(TileId::new(gid), Tile { tileset, index: tile.index, metadata });
        Ok(if own.over(shared).passable == Some(true) { kind.passable() } else { kind })
    }

    /// Charges a shape's size to the limits for each use, because a layer traverses the whole shape
    /// whenever a kind is defined.
    fn spend_on_use(&mut self, shape: &Shape, at: &Location) -> Result<()> {
        let (limit, amount) = match shape.view() {
            ShapeView::Mask { pixels, .. } => (Limit::TotalPixels, 4 * pixels.rectangles().len()),
            ShapeView::Compound(parts) => (Limit::TotalPoints, parts.len()),
            _ => return Ok(()),
        };
        self.load.budget.spend(limit, amount as u64, at)
    }
}
