//! The solid part of a tile, placed as Tiled draws it.

use super::Builder;
use super::affine::{Affine, narrow};
use super::figure::Part;
use super::image::{ImageKey, read_mask};
use crate::geometry::{PixelMask, Pose, Shape};
use crate::tiled::error::{Location, Result, quoted};
use crate::tiled::limits::Limit;
use crate::tiled::loader::TileSolid;
use crate::tiled::model::{Flips, Image, PlacedTile, Point};

/// A flipped tile of a tileset.
pub type TileKey = (usize, u32, Flips);

pub fn key_of(tile: &PlacedTile) -> TileKey {
    (tile.tileset.serial, tile.index, tile.flips)
}

/// Where a tile is drawn.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Frame {
    /// In a cell of a tile layer, whose top left is the origin.
    Cell,
    /// As an object whose anchor is the origin. It holds the bits of the object's size.
    Object([u64; 2]),
}

#[derive(Clone)]
pub enum Solid {
    Nothing,
    WholeCell,
    Part(Part),
}

impl Builder<'_> {
    pub(super) fn tile_solid(
        &mut self,
        tile: &PlacedTile,
        choice: TileSolid,
        frame: Frame,
        at: &Location,
    ) -> Result<Solid> {
        let has_shapes = tile.details().is_some_and(|details| !details.collision.is_empty());
        let choice = match choice {
            TileSolid::ShapesOrCell if has_shapes => TileSolid::Shapes,
            TileSolid::ShapesOrCell => TileSolid::Cell,
            other => other,
        };
        if choice == TileSolid::Cell && frame == Frame::Cell {
            return Ok(Solid::WholeCell);
        }
        let key = (key_of(tile), choice, frame);
        if let Some(known) = self.solids.get(&key) {
            return Ok(known.clone());
        }
        self.load.budget.spend(Limit::TotalPoints, 4, at)?;
        let size = self.stated_size(tile);
        let part = match choice {
            TileSolid::Alpha => self.alpha(tile, frame)?,
            TileSolid::Shapes => {
                self.collision_shapes(tile, self.placement(tile, size, frame), at)?
            }
            _ => Some(Shape::aabb(self.placement(tile, size, frame).aabb(size)).into()),
        };
        let solid = part.map_or(Solid::Nothing, Solid::Part);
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
        own.or(shared).unwrap_or(self.tile_size).map(f64::from)
    }

    /// From the pixels of a tile's picture to the frame's coordinates.
    fn placement(&self, tile: &PlacedTile, picture: Point, frame: Frame) -> Affine {
        let (tileset, cell) = (&tile.tileset, self.tile_size.map(f64::from));
        let (size, [left, bottom]) = match frame {
            Frame::Cell => (if tileset.fits_grid { cell } else { picture }, [0.0, cell[1]]),
            Frame::Object(bits) => {
                let ([width, height], [x, y]) = (bits.map(f64::from_bits), tileset.anchor);
                ([width, height], [-x * width, (1.0 - y) * height])
            }
        };
        let mut scale = [size[0] / picture[0], size[1] / picture[1]];
        if tileset.keeps_aspect {
            scale = [scale[0].min(scale[1]); 2];
        }
        let [width, height] = if tile.flips.diagonal { [size[1], size[0]] } else { size };
        // Centering after the stretch, on the frame's own numbers, keeps its edges exact.
        let drawn = if tileset.keeps_aspect { Affine::stretch(scale).point(picture) } else { size };
        Affine::stretch(scale)
            .then(Affine::shift(drawn.map(|side| -side / 2.0)))
            .then(Affine::flip(tile.flips))
            .then(Affine::shift([left + width / 2.0, bottom - height / 2.0]))
            .then(Affine::shift(Affine::stretch(scale).point(tileset.drawing_offset)))
    }

    fn collision_shapes(
        &mut self,
        tile: &PlacedTile,
        place: Affine,
        at: &Location,
    ) -> Result<Option<Part>> {
        let mut parts = Vec::new();
        for object in tile.details().map_or(&[][..], |details| &details.collision) {
            let in_tile = Affine::turn(object.degrees).then(Affine::shift(object.position));
            parts.extend(self.figure(object, in_tile.then(place))?);
        }
        if parts.len() <= 1 {
            return Ok(parts.pop());
        }
        let parts = parts.into_iter().map(|part| (part.shape, Pose::from(narrow(part.offset))));
        Ok(Some(Shape::compound(parts).map_err(|error| at.invalid(error))?.into()))
    }

    fn alpha(&mut self, tile: &PlacedTile, frame: Frame) -> Result<Option<Part>> {
        let mask = match self.masks.get(&key_of(tile)) {
            Some(known) => known.clone(),
            None => self.cut_mask(tile)?,
        };
        self.masks.insert(key_of(tile), mask.clone());
        let mut picture = [mask.width(), mask.height()].map(f64::from);
        if tile.flips.diagonal {
            picture.reverse();
        }
        let bounds = self.placement(tile, picture, frame).aabb(picture);
        Ok(match mask.solid_count() {
            0 => None,
            _ if mask.is_full() => Some(Shape::aabb(bounds).into()),
            _ => Some(Shape::mask_in(mask, bounds).into()),
        })
    }

    fn cut_mask(&mut self, tile: &PlacedTile) -> Result<PixelMask> {
        let (tileset, index) = (&tile.tileset, tile.index);
        let problem = |at: &Location, problem: &str| {
            at.invalid(format_args!(
                "tile {index} of tileset {} {problem}",
                quoted(tileset.label.name())
            ))
        };
        let own = tile.details().and_then(|details| Some((details, details.image.as_ref()?)));
        let (image, whole, corner, size) = match (own, &tileset.sheet) {
            (Some((details, image)), _) => {
                let whole = self.image_mask(image)?;
                let size = details.size.unwrap_or([whole.width(), whole.height()]);
                (image, whole, details.corner.map(u64::from), size)
            }
            (None, Some(sheet)) => {
                let (whole, size) = (self.image_mask(&sheet.image)?, tileset.tile_size);
                // The gids were saved for the image as it was then, which may have grown since.
                let width = sheet.image.size.map_or(whole.width(), |[width, _]| width);
                let columns = sheet.columns.unwrap_or(sheet.fitting(width, size[0])).max(1);
                let start = |count: u32, side: u32| {
                    let step = u64::from(side) + u64::from(sheet.spacing);
                    step.saturating_mul(count.into()).saturating_add(sheet.margin.into())
                };
                (
                    &sheet.image,
                    whole,
                    [start(index % columns, size[0]), start(index / columns, size[1])],
                    size,
                )
            }
            (None, None) => return Err(problem(&tileset.location, "has no image")),
        };
        let (at, whole_size) = (&image.location, [whole.width(), whole.height()]);
        if (0..2)
            .any(|axis| corner[axis].saturating_add(size[axis].into()) > whole_size[axis].into())
        {
            let [width, height] = whole_size;
            return Err(problem(
                at,
                &format!("lies outside its image of {width} by {height} pixels"),
            ));
        }
        if size == whole_size && tile.flips == Flips::default() {
            return Ok(whole);
        }
        self.load.budget.spend(Limit::TotalPixels, u64::from(size[0]) * u64::from(size[1]), at)?;
        let [left, top] = corner.map(|start| start as u32);
        let cut = PixelMask::from_fn(size[0], size[1], |x, y| whole.is_solid(left + x, top + y));
        Ok(flipped(cut.map_err(|error| at.invalid(error))?, tile.flips))
    }

    fn image_mask(&mut self, image: &Image) -> Result<PixelMask> {
        let key = ImageKey::of(image);
        if let Some(known) = self.images.get(&key) {
            return Ok(known.clone());
        }
        let mask = read_mask(image, self.loader.alpha_threshold, &mut self.load)?;
        self.images.insert(key, mask.clone());
        Ok(mask)
    }
}

fn flipped(mask: PixelMask, flips: Flips) -> PixelMask {
    let mask = if flips.diagonal { mask.flipped_diagonally() } else { mask };
    let mask = if flips.horizontal { mask.flipped_horizontally() } else { mask };
    if flips.vertical { mask.flipped_vertically() } else { mask }
}
