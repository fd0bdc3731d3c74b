//! The solid part of a tile, placed as Tiled draws it.

use super::builder::MapBuilder;
use super::builder::OffsetShape;
use super::builder::TileCollider;
use super::builder::TileFrame;
use crate::geometry::{Pose, Shape};
use crate::tiled::affine::Flips;
use crate::tiled::affine::Point;
use crate::tiled::affine::{Affine, narrow};
use crate::tiled::error::{Location, Result, quoted};
use crate::tiled::grid::isometric;
use crate::tiled::limits::Limit;
use crate::tiled::loader::TileSolid;
use crate::tiled::model::{PlacedTile, Tileset};

impl MapBuilder<'_> {
    /// A tile past its tileset's count still exists if the image has grown to hold it.
    pub(super) fn check_exists(&mut self, tile: &PlacedTile) -> Result<()> {
        let PlacedTile { location, number, tileset, index, .. } = tile;
        if tileset.count.is_none_or(|count| *index < count) || tile.details().is_some() {
            return Ok(());
        }
        let measured = tileset.sheet.as_ref().map(|sheet| {
            self.image_size(&sheet.image).map(|size| sheet.tile_count(size, tileset.tile_size))
        });
        let detail = match measured {
            Some(Ok(count)) if *index < count => return Ok(()),
            Some(Err(error)) => format!(" unless its image has grown: {}", error.cause()),
            _ => String::new(),
        };
        let name = quoted(tileset.metadata.name());
        Err(location.invalid(format_args!(
            "gid {number} is tile {index} of tileset {name}, which has no such tile{detail}"
        )))
    }

    pub(super) fn tile_solid(
        &mut self,
        tile: &PlacedTile,
        choice: TileSolid,
        frame: TileFrame,
        at: &Location,
    ) -> Result<TileCollider> {
        if choice == TileSolid::ShapesOrCell {
            return match self.tile_solid(tile, TileSolid::Shapes, frame, at)? {
                TileCollider::Nothing => self.tile_solid(tile, TileSolid::Cell, frame, at),
                solid => Ok(solid),
            };
        }
        let has_shapes = tile.details().is_some_and(|details| !details.collision.is_empty());
        if choice == TileSolid::Shapes && !has_shapes {
            return Ok(TileCollider::Nothing);
        }
        if choice == TileSolid::Cell && frame == TileFrame::Cell {
            return Ok(TileCollider::WholeCell);
        }
        let key = ((tile.tileset.serial, tile.index, tile.flips), choice, frame);
        if let Some(known) = self.solids.get(&key) {
            return Ok(known.clone());
        }
        self.load.budget.spend(Limit::TotalPoints, 4, at)?;
        let part = match choice {
            TileSolid::Alpha => self.alpha(tile, frame)?,
            TileSolid::Shapes => self.collision_shapes(tile, frame, at)?,
            _ => {
                // Use the object's box, however the picture is fitted or rotated within it.
                let (size, flips) =
                    (self.stated_size(tile), Flips { sixth_turns: 0, ..tile.flips });
                Some(
                    Shape::aabb(self.fitted(&tile.tileset, flips, false, size, frame).aabb(size))
                        .into(),
                )
            }
        };
        let solid = part.map_or(TileCollider::Nothing, TileCollider::Shape);
        self.solids.insert(key, solid.clone());
        Ok(solid)
    }

    /// The size of a tile's picture, as far as it is known without reading the image.
    pub(super) fn stated_size(&self, tile: &PlacedTile) -> Point {
        let own = tile.details().and_then(|details| {
            let image = details.image.as_ref()?;
            details.size.or(image.size)
        });
        let shared = Some(tile.tileset.tile_size).filter(|size| !size.contains(&0));
        own.or(shared).unwrap_or(self.grid.tile_size).map(f64::from)
    }

    /// From the pixels of a tile's picture to the frame's coordinates.
    pub(super) fn placement(&self, tile: &PlacedTile, picture: Point, frame: TileFrame) -> Affine {
        self.fitted(&tile.tileset, tile.flips, tile.tileset.keeps_aspect, picture, frame)
    }

    fn fitted(
        &self,
        tileset: &Tileset,
        flips: Flips,
        keeps_aspect: bool,
        picture: Point,
        frame: TileFrame,
    ) -> Affine {
        let (size, [left, bottom]) = match frame {
            TileFrame::Cell => {
                let size =
                    if tileset.fits_grid { self.grid.tile_size.map(f64::from) } else { picture };
                (size, [0.0, self.grid.cell_size()[1]])
            }
            TileFrame::Object(bits) => {
                let ([width, height], [x, y]) = (bits.map(f64::from_bits), tileset.anchor);
                ([width, height], [-x * width, (1.0 - y) * height])
            }
        };
        let mut scale = [size[0] / picture[0], size[1] / picture[1]];
        if keeps_aspect {
            scale = [scale[0].min(scale[1]); 2];
        }
        let [width, height] = if flips.diagonal { [size[1], size[0]] } else { size };
        // Center after scaling, using the frame's own size, so that the edges stay exact.
        let drawn = if keeps_aspect { Affine::stretch(scale).point(picture) } else { size };
        Affine::stretch(scale)
            .then(Affine::shift(drawn.map(|side| -side / 2.0)))
            .then(Affine::flip(flips))
            .then(Affine::shift([left + width / 2.0, bottom - height / 2.0]))
            .then(Affine::shift(Affine::stretch(scale).point(tileset.drawing_offset)))
    }

    fn collision_shapes(
        &mut self,
        tile: &PlacedTile,
        frame: TileFrame,
        at: &Location,
    ) -> Result<Option<OffsetShape>> {
        let picture = self.stated_size(tile);
        let transform = self.placement(tile, picture, frame);
        // An isometric collision editor shows one cell, at the bottom left of the picture.
        let projection = tile.tileset.isometric_cell.map_or(Affine::IDENTITY, |cell| {
            isometric(cell, 1).then(Affine::shift([0.0, picture[1] - f64::from(cell[1])]))
        });
        let mut parts = Vec::new();
        for object in tile.details().map_or(&[][..], |details| &details.collision) {
            parts.extend(self.geometry(object, object.placement(projection).then(transform))?);
        }
        if parts.len() <= 1 {
            return Ok(parts.pop());
        }
        let parts = parts.into_iter().map(|part| (part.shape, Pose::from(narrow(part.offset))));
        Ok(Some(Shape::compound(parts).map_err(|error| at.invalid(error))?.into()))
    }
}
