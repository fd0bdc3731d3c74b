//! From the model to tile layers and shapes.

mod affine;
mod figure;
mod image;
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
    tile_size: [u32; 2],
    size: Option<[u32; 2]>,
    tilesets: Tilesets,
    /// The map's cell that becomes cell (0, 0).
    origin_cell: [i64; 2],
    images: HashMap<ImageKey, PixelMask>,
    masks: HashMap<TileKey, PixelMask>,
    solids: HashMap<(TileKey, TileSolid, Frame), Solid>,
    tiles: BTreeMap<TileId, Tile>,
}

pub(super) fn build<'a>(document: Document, loader: &'a Loader, load: Load<'a>) -> Result<Map> {
    let extent = Extent::of(&document);
    let Document { location, tile_size, size, label, tilesets, tile_layers, object_layers } =
        document;
    let origin_cell = if loader.recenter { extent.best_origin(tile_size) } else { [0; 2] };
    let (images, masks, solids, tiles) = Default::default();
    let mut builder = Builder {
        loader,
        load,
        tile_size,
        size,
        tilesets,
        origin_cell,
        images,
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
    let tile_layers = layers(tile_layers, |heading, blocks| builder.tile_layer(heading, blocks))?;
    let object_layers = layers(object_layers, |heading, objects| {
        objects.into_iter().map(|object| builder.object(object, heading)).collect()
    })?;
    let (tiles, warnings) = (builder.tiles, builder.load.warnings);
    Ok(Map { tile_size, size, origin, label, tile_layers, object_layers, tiles, warnings })
}

fn layers<Source, Content>(
    sources: Vec<(Heading, Source)>,
    mut build: impl FnMut(&Heading, Source) -> Result<Content>,
) -> Result<Vec<Layer<Content>>> {
    let built = sources.into_iter().map(|(heading, source)| match build(&heading, source) {
        Ok(content) => Ok(Layer { heading, content }),
        Err(error) => Err(error.within(format_args!("layer {}", quoted(heading.label.name())))),
    });
    built.collect()
}

impl Builder<'_> {
    fn origin(&self) -> Point {
        [0, 1].map(|axis| self.origin_cell[axis] as f64 * f64::from(self.tile_size[axis]))
    }
}
