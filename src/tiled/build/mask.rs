//! A tile's opaque pixels as a shape.

use super::builder::MapBuilder;
use super::builder::OffsetShape;
use super::builder::TileFrame;
use crate::geometry::{Aabb, PixelMask, Shape};
use crate::tiled::affine::Flips;
use crate::tiled::affine::{Affine, add, narrow};
use crate::tiled::error::{Location, Result, quoted};
use crate::tiled::limits::Limit;
use crate::tiled::model::PlacedTile;

/// The part of an image that is one tile.
struct Picture<'a> {
    image: PixelMask,
    location: &'a Location,
    corner: [u32; 2],
    size: [u32; 2],
}

impl Picture<'_> {
    fn is_solid(&self, x: u32, y: u32) -> bool {
        let [left, top] = self.corner;
        x < self.size[0] && y < self.size[1] && self.image.is_solid(left + x, top + y)
    }
}

impl MapBuilder<'_> {
    pub(super) fn alpha(
        &mut self,
        tile: &PlacedTile,
        frame: TileFrame,
    ) -> Result<Option<OffsetShape>> {
        let picture = self.picture(tile)?;
        let size = picture.size.map(f64::from);
        let transform = self.placement(tile, size, frame);
        let (mask, bounds) = if transform.keeps_axes() {
            let key = (tile.tileset.serial, tile.index, transform.flips());
            let mask = match self.masks.get(&key) {
                Some(known) => known.clone(),
                None => self.cut(&picture, transform.flips())?,
            };
            self.masks.insert(key, mask.clone());
            (mask, transform.aabb(size))
        } else {
            self.resample(&picture, transform)?
        };
        Ok(match mask.solid_count() {
            0 => None,
            _ if mask.is_full() => Some(Shape::aabb(bounds).into()),
            _ => Some(Shape::mask_in(mask, bounds).into()),
        })
    }

    fn picture<'t>(&mut self, tile: &'t PlacedTile) -> Result<Picture<'t>> {
        let (tileset, index) = (&tile.tileset, tile.index);
        let problem = |at: &Location, problem: &str| {
            let name = quoted(tileset.metadata.name());
            at.invalid(format_args!("tile {index} of tileset {name} {problem}"))
        };
        let own = tile.details().and_then(|details| Some((details, details.image.as_ref()?)));
        let (source, image, corner, size) = match (own, &tileset.sheet) {
            (Some((details, source)), _) => {
                let image = self.image_mask(source)?;
                let size = details.size.unwrap_or([image.width(), image.height()]);
                (source, image, details.corner.map(u64::from), size)
            }
            (None, Some(sheet)) => {
                let (image, size) = (self.image_mask(&sheet.image)?, tileset.tile_size);
                // Tiled takes the number of columns from the image's actual width, whatever the
                // tileset says.
                let columns = sheet.fitting(image.width(), size[0]).max(1);
                let start = |count: u32, side: u32| {
                    let step = u64::from(side) + u64::from(sheet.spacing);
                    step.saturating_mul(count.into()).saturating_add(sheet.margin.into())
                };
                let corner = [start(index % columns, size[0]), start(index / columns, size[1])];
                (&sheet.image, image, corner, size)
            }
            (None, None) => return Err(problem(&tileset.location, "has no image")),
        };
        let (location, [width, height]) = (&source.location, [image.width(), image.height()]);
        let end = |axis: usize| corner[axis].saturating_add(size[axis].into());
        if end(0) > width.into() || end(1) > height.into() {
            let cause = format!("lies outside its image of {width} by {height} pixels");
            return Err(problem(location, &cause));
        }
        Ok(Picture { image, location, corner: corner.map(|start| start as u32), size })
    }

    fn cut(&mut self, picture: &Picture<'_>, flips: Flips) -> Result<PixelMask> {
        let Picture { image, location, size, .. } = picture;
        if *size == [image.width(), image.height()] && flips == Flips::default() {
            return Ok(image.clone());
        }
        let mask = self.new_mask(*size, location, |x, y| picture.is_solid(x, y))?;
        let mask = if flips.diagonal { mask.flipped_diagonally() } else { mask };
        let mask = if flips.horizontal { mask.flipped_horizontally() } else { mask };
        Ok(if flips.vertical { mask.flipped_vertically() } else { mask })
    }

    /// Rasterizes a picture that is rotated by a multiple of 60 degrees, with nearest-neighbor
    /// sampling at the center of each map pixel, as Tiled does.
    fn resample(&mut self, picture: &Picture<'_>, transform: Affine) -> Result<(PixelMask, Aabb)> {
        let [width, height] = picture.size.map(f64::from);
        let corners = [[0.0; 2], [width, 0.0], [0.0, height], [width, height]];
        let along = |axis: usize| corners.iter().map(move |&corner| transform.point(corner)[axis]);
        let min = [0, 1].map(|axis| along(axis).fold(f64::INFINITY, f64::min).floor());
        let max = [0, 1].map(|axis| along(axis).fold(f64::NEG_INFINITY, f64::max).ceil());
        let size = [0, 1].map(|axis| (max[axis] - min[axis]) as u32);
        let back = Affine::shift(add(min, [0.5; 2])).then(transform.inverse());
        let mask = self.new_mask(size, picture.location, |x, y| {
            let [x, y] = back.point([x.into(), y.into()]);
            x >= 0.0 && y >= 0.0 && picture.is_solid(x as u32, y as u32)
        })?;
        Ok((mask, Aabb::new(narrow(min), narrow(max))))
    }

    fn new_mask(
        &mut self,
        [width, height]: [u32; 2],
        at: &Location,
        is_solid: impl FnMut(u32, u32) -> bool,
    ) -> Result<PixelMask> {
        self.load.budget.spend(Limit::TotalPixels, u64::from(width) * u64::from(height), at)?;
        PixelMask::from_fn(width, height, is_solid).map_err(|error| at.invalid(error))
    }
}
