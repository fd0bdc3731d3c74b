//! The second stage of a load: converts the model to tile layers and shapes.

mod builder;
mod geometry;
mod image;
mod mask;
mod object;
mod origin;
mod tile;
mod tile_layer;

use self::builder::MapBuilder;
use self::origin::MapBounds;
use super::affine::Point;
use super::error::{Result, quoted};
use super::files::LoadContext;
use super::layer::Layer;
use super::loader::Loader;
use super::map::Map;
use super::model::{LayerHeader, MapData};

pub(super) fn build<'a>(
    document: MapData,
    loader: &'a Loader,
    load: LoadContext<'a>,
) -> Result<Map> {
    let extent = MapBounds::of(&document);
    let MapData { location, grid, size, metadata, tilesets, tile_layers, object_layers } = document;
    let origin_cell = if loader.recenter { extent.best_origin(grid.step()) } else { [0; 2] };
    let (images, image_sizes, masks, solids, tiles) = Default::default();
    let mut builder = MapBuilder {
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
            "the map reaches so far from the origin that positions round to multiples of \
             {step} pixels"
        );
        builder.load.warn(&location, cause);
    }
    let tile_layers = builder.layers(tile_layers, MapBuilder::tile_layer)?;
    let object_layers = builder.layers(object_layers, |builder, header, objects| {
        objects.into_iter().map(|object| builder.object(object, header)).collect()
    })?;
    let (tiles, warnings) = (builder.tiles, builder.load.warnings);
    Ok(Map { grid, size, origin, metadata, tile_layers, object_layers, tiles, warnings })
}

impl MapBuilder<'_> {
    fn layers<Source, Content>(
        &mut self,
        sources: Vec<(LayerHeader, Source)>,
        mut build: impl FnMut(&mut Self, &LayerHeader, Source) -> Result<Content>,
    ) -> Result<Vec<Layer<Content>>> {
        let built = sources.into_iter().map(|(header, source)| {
            let content = build(self, &header, source).map_err(|error| {
                error.within(format_args!("layer {}", quoted(header.metadata.name())))
            })?;
            Ok(Layer { grid: self.grid, cell_shift: self.cell_shift(&header), header, content })
        });
        built.collect()
    }

    fn origin(&self) -> Point {
        [0, 1].map(|axis| self.origin_cell[axis] as f64 * self.grid.step()[axis])
    }
}
