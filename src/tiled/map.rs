//! A loaded map.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::error::Warning;
use super::grid::{MapGrid, Orientation};
use super::layer::Layer;
use super::model::Metadata;
use super::object::Object;
use super::properties::Properties;
use crate::bodies::Body;
use crate::broad::layers::Layers;
use crate::error::Error;
use crate::ids::{BodyHandle, TileId, TileLayerId};
use crate::tiles::TileLayer;
use crate::world::World;

/// The collision data of a Tiled map. Layers are in document order, with groups flattened and image
/// layers left out.
#[derive(Clone, Debug)]
pub struct Map {
    pub(super) grid: MapGrid,
    pub(super) size: Option<[u32; 2]>,
    pub(super) origin: [f64; 2],
    pub(super) metadata: Metadata,
    pub(super) tile_layers: Vec<Layer<TileLayer>>,
    pub(super) object_layers: Vec<Layer<Vec<Object>>>,
    pub(super) tiles: BTreeMap<TileId, Tile>,
    pub(super) warnings: Vec<Warning>,
}

/// What a tileset says about a tile.
#[derive(Clone, Debug)]
pub struct Tile {
    pub(super) tileset: Option<Arc<str>>,
    pub(super) index: u32,
    pub(super) metadata: Metadata,
}

/// What [`Map::insert_into`] added to a world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inserted<'map> {
    /// The id of each of [`Map::tile_layers`], in the same order.
    pub tile_layers: Vec<TileLayerId>,
    /// Each object that was given a body, in document order.
    pub bodies: Vec<(BodyHandle, &'map Object)>,
}

impl Map {
    /// The shape of its cells, and how they are laid out.
    pub fn orientation(&self) -> Orientation {
        self.grid.orientation
    }

    /// The width and height of one of Tiled's cells, in pixels.
    pub fn tile_size(&self) -> [u32; 2] {
        self.grid.tile_size
    }

    /// The number of columns and rows, unless the map is infinite.
    pub fn size(&self) -> Option<[u32; 2]> {
        self.size
    }

    /// The map pixel that became (0, 0), a whole number of layer cells from the map's own. It is
    /// `[0.0, 0.0]` unless [`Loader::recenter`](super::Loader::recenter) moved the map.
    pub fn origin(&self) -> [f64; 2] {
        self.origin
    }

    /// The class, or an empty string.
    pub fn class(&self) -> &str {
        self.metadata.class()
    }

    /// The map's own custom properties.
    pub fn properties(&self) -> &Properties {
        &self.metadata.properties
    }

    /// The tile layers.
    pub fn tile_layers(&self) -> &[Layer<TileLayer>] {
        &self.tile_layers
    }

    /// The object layers.
    pub fn object_layers(&self) -> &[Layer<Vec<Object>>] {
        &self.object_layers
    }

    /// The first tile layer with this name.
    pub fn tile_layer(&self, name: &str) -> Option<&Layer<TileLayer>> {
        self.tile_layers.iter().find(|layer| layer.name() == name)
    }

    /// The first object layer with this name.
    pub fn object_layer(&self, name: &str) -> Option<&Layer<Vec<Object>>> {
        self.object_layers.iter().find(|layer| layer.name() == name)
    }

    /// The objects of all layers.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.object_layers.iter().flat_map(Layer::objects)
    }

    /// The tile behind an id that one of the tile layers uses, such as the kind in a hit.
    pub fn tile(&self, id: TileId) -> Option<&Tile> {
        self.tiles.get(&id)
    }

    /// What was loaded, but perhaps not as meant: a polygon without area, say.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Adds every tile layer and every object's [`body`](Object::body) to a world. To leave tile
    /// layers out, or to set their layer bits, add them one by one.
    ///
    /// # Errors
    /// If the world is full. It then keeps none of the map's bodies or layers.
    pub fn insert_into(&self, world: &mut World) -> Result<Inserted<'_>, Error> {
        self.insert_into_with(world, Object::body)
    }

    /// As [`insert_into`](Self::insert_into), with the body that `body_of` gives for each object,
    /// or none. It sees every object in document order, markers too.
    ///
    /// # Errors
    /// If a body breaks the rules of geometry, or the world is full. The world then keeps none of
    /// the map's bodies or layers.
    pub fn insert_into_with(
        &self,
        world: &mut World,
        mut body_of: impl FnMut(&Object) -> Option<Body>,
    ) -> Result<Inserted<'_>, Error> {
        let solid = self.objects().filter_map(|object| Some((body_of(object)?, object)));
        let (bodies, objects): (Vec<_>, Vec<_>) = solid.unzip();
        let bodies = world.insert_many(&bodies)?.into_iter().zip(objects).collect();
        let insert = |layer: &Layer<TileLayer>| {
            world.insert_tile_layer(layer.tiles().clone(), Layers::DEFAULT)
        };
        Ok(Inserted { tile_layers: self.tile_layers.iter().map(insert).collect(), bodies })
    }
}

impl Tile {
    /// The name of its tileset.
    pub fn tileset(&self) -> &str {
        self.tileset.as_deref().unwrap_or_default()
    }

    /// Its number within the tileset, which Tiled shows as its ID.
    pub fn index(&self) -> u32 {
        self.index
    }

    /// The class, or an empty string.
    pub fn class(&self) -> &str {
        self.metadata.class()
    }

    /// Its custom properties, including those inherited from its tileset.
    pub fn properties(&self) -> &Properties {
        &self.metadata.properties
    }
}
