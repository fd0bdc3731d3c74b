//! Tile layers, with a kind for each gid in use.

use super::Builder;
use super::affine::{Affine, add, narrow};
use super::figure::Part;
use super::tile::{Frame, Solid};
use crate::geometry::{Aabb, Shape, ShapeView, Sides, Vec2};
use crate::hash::HashMap;
use crate::ids::{Cell, CellRange, TileId};
use crate::tiled::error::{Location, Result};
use crate::tiled::limits::Limit;
use crate::tiled::map::Tile;
use crate::tiled::model::{Block, Heading, NUMBER_BITS, clean_gid};
use crate::tiles::{TileKind, TileLayer};

/// A layer stores its cells in blocks of 2⁵ by 2⁵, and its memory grows with their number.
const BLOCK_SHIFT: u32 = 5;

impl Builder<'_> {
    pub(super) fn tile_layer(
        &mut self,
        heading: &Heading,
        blocks: Vec<Block>,
    ) -> Result<TileLayer> {
        let blame = |error| heading.location.invalid(error);
        let mut layer = TileLayer::new(narrow(self.tile_size.map(f64::from))).map_err(blame)?;
        layer.set_name(heading.label.name());
        let shift = self.cell_shift(heading);
        let moved = [0, 1].map(|axis| {
            -((shift[axis] + self.origin_cell[axis]) as f64) * f64::from(self.tile_size[axis])
        });
        layer.set_origin(narrow(add(heading.offset, moved))).map_err(blame)?;
        let cell_at = |place: [i64; 2]| {
            // Cells that do not fit are beyond the coordinate limit, which the layer refuses.
            let fit = |axis: usize| {
                (place[axis] + shift[axis]).clamp(i32::MIN.into(), i32::MAX.into()) as i32
            };
            Cell::new(fit(0), fit(1))
        };
        if let Some([columns, rows]) = self.size.filter(|size| !size.contains(&0)) {
            let extent = CellRange::new(
                cell_at([0, 0]),
                cell_at([columns, rows].map(|count| i64::from(count) - 1)),
            );
            layer.set_extent(extent).map_err(blame)?;
        }

        let mut filled_blocks = HashMap::default();
        let (mut last_gid, mut last_block) = (0, None);
        for Block { location, corner, width, gids } in blocks {
            for (row, gids) in (i64::from(corner[1])..).zip(gids.chunks(width.max(1) as usize)) {
                for (column, gid) in
                    (i64::from(corner[0])..).zip(gids.iter().copied().map(clean_gid))
                {
                    if gid == 0 {
                        continue;
                    }
                    let in_cell = |error: crate::tiled::LoadError| {
                        error.within(format_args!("cell ({column}, {row})"))
                    };
                    if std::mem::replace(&mut last_gid, gid) != gid && layer.kind(gid).is_none() {
                        let kind = self.kind(gid, heading, &location).map_err(in_cell)?;
                        layer
                            .define(gid, kind)
                            .map_err(|error| in_cell(location.invalid(error)))?;
                    }
                    let cell = cell_at([column, row]);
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

    /// What to add to a layer's cells. Where the map is moved, the whole cells of the layer's
    /// offset go here too, so that the layer's origin stays small.
    fn cell_shift(&self, heading: &Heading) -> [i64; 2] {
        [0, 1].map(|axis| match self.origin_cell[axis] {
            0 => 0,
            origin => {
                i64::from((heading.offset[axis] / f64::from(self.tile_size[axis])) as i32) - origin
            }
        })
    }

    fn kind(&mut self, gid: u32, heading: &Heading, at: &Location) -> Result<TileKind> {
        self.load.budget.spend(Limit::Kinds, 1, at)?;
        let tile = self.tilesets.tile(gid, at)?;
        let cell = Aabb::new(Vec2::ZERO, narrow(self.tile_size.map(f64::from)));
        let kind = match self.tile_solid(
            &tile,
            self.loader.solid_in(heading.label.name()),
            Frame::Cell,
            at,
        )? {
            Solid::Nothing => TileKind::empty(),
            Solid::WholeCell => TileKind::full(),
            Solid::Part(Part { shape, offset: [0.0, 0.0] }) if shape == Shape::aabb(cell) => {
                TileKind::full()
            }
            Solid::Part(Part { shape, offset }) => {
                self.spend_on_use(&shape, at)?;
                TileKind::shape(shape).at(narrow(offset))
            }
        };
        let label = tile.label();
        let (own, shared) = (label.behavior, heading.label.behavior);
        // A tile's own sides flip with it; those that its layer sets do not.
        let sides = own.solid_sides.map(|sides| Affine::flip(tile.flips).sides(sides));
        let kind = kind.solid_sides(sides.or(shared.solid_sides).unwrap_or(Sides::ALL));
        let kind = kind.user_data((gid & NUMBER_BITS).into());
        let tileset = tile.tileset.label.name.clone();
        self.tiles.insert(TileId::new(gid), Tile { tileset, index: tile.index, label });
        Ok(if own.over(shared).passable == Some(true) { kind.passable() } else { kind })
    }

    /// A layer goes through all of a shape when a kind is defined.
    fn spend_on_use(&mut self, shape: &Shape, at: &Location) -> Result<()> {
        let (limit, amount) = match shape.view() {
            ShapeView::Mask { pixels, .. } => (Limit::TotalPixels, 4 * pixels.rectangles().len()),
            ShapeView::Compound(parts) => (Limit::TotalPoints, parts.len()),
            _ => return Ok(()),
        };
        self.load.budget.spend(limit, amount as u64, at)
    }
}
