//! From the model to tile layers and shapes.

mod figure;
mod image;
mod mask;
mod object;
mod origin;
mod tile;
mod tile_layer;

use std::collections::BTreeMap;

use self::image::ImageKey;
use self::origin::Extent;
use self::tile::{Frame, Solid, TileKey};
use super::error::{Result, quoted};
use super::files::Load;
use super::grid::{Grid, Place};
use super::layer::Layer;
use super::loader::{Loader, TileSolid};
use super::map::{Map, Tile};
use super::model::{Document, Heading, Point, Tilesets};
use crate::geometry::PixelMask;
use crate::hash::HashMap;
use crate::ids::TileId;

struct Builder<'a> {
    loader: &'a Loader,
    load: Load<'a>,
    grid: Grid,
    size: Option<[u32; 2]>,
    tilesets: Tilesets,
    /// The lattice cell that becomes cell (0, 0).
    origin_cell: Place,
    images: HashMap<ImageKey, PixelMask>,
    image_sizes: HashMap<ImageKey, [u32; 2]>,
    masks: HashMap<TileKey, PixelMask>,
    solids: HashMap<(TileKey, TileSolid, Frame), Solid>,
    tiles: BTreeMap<TileId, Tile>,
}

pub(super) fn build<'a>(document: Document, loader: &'a Loader, load: Load<'a>) -> Result<Map> {
    let extent = Extent::of(&document);
    let Document { location, grid, size, label, tilesets, tile_layers, object_layers } = document;
    let origin_cell = if loader.recenter { extent.best_origin(grid.step()) } else { [0; 2] };
    let (images, image_sizes, masks, solids, tiles) = Default::default();
    let mut builder = Builder {
        loader,
        load,
        grid,
        size,
        tilesets,
        origin_cell,
        images,
        image_sizes,
        masks,
        solids,
        tiles,
    };
    let origin = builder.origin();
    if let Some(step) = extent.coarse_step(origin) {
        let cause = format!(
            "the map reaches so far from the origin that positions round to multiples of {step} pixels"
        );
        builder.load.warn(&location, cause);
    }
    let tile_layers = builder.layers(tile_layers, Builder::tile_layer)?;
    let object_layers = builder.layers(object_layers, |builder, heading, objects| {
        objects.into_iter().map(|object| builder.object(object, heading)).collect()
    })?;
    let (tiles, warnings) = (builder.tiles, builder.load.warnings);
    Ok(Map { grid, size, origin, label, tile_layers, object_layers, tiles, warnings })
}

impl Builder<'_> {
    fn layers<Source, Content>(
        &mut self,
        sources: Vec<(Heading, Source)>,
        mut build: impl FnMut(&mut Self, &Heading, Source) -> Result<Content>,
    ) -> Result<Vec<Layer<Content>>> {
        let built = sources.into_iter().map(|(heading, source)| {
            let content = build(self, &heading, source).map_err(|error| {
                error.within(format_args!("layer {}", quoted(heading.label.name())))
            })?;
            Ok(Layer { grid: self.grid, cell_shift: self.cell_shift(&heading), heading, content })
        });
        built.collect()
    }

    fn origin(&self) -> Point {
        [0, 1].map(|axis| self.origin_cell[axis] as f64 * self.grid.step()[axis])
    }
}
