//! Adding, changing and removing tile layers.

use super::World;
use crate::broad::layers::Layers;
use crate::error::Error;
use crate::ids::TileLayerId;
use crate::tiles::TileLayer;

/// Tile layers stop movers and are seen by queries, fast bodies and separation. They give no
/// contacts, but have [events](World::tile_events) of their own. An unknown id gives
/// [`Error::NoSuchTileLayer`].
impl World {
    /// Adds a tile layer on the given collision layers. Whatever has one of those in its mask
    /// meets the tiles.
    pub fn insert_tile_layer(
        &mut self,
        tiles: TileLayer,
        layers: impl Into<Layers>,
    ) -> TileLayerId {
        self.tiles.insert(tiles, layers.into())
    }

    /// Takes a tile layer out and returns it.
    ///
    /// # Errors
    /// If the world has no tile layer with this id.
    pub fn remove_tile_layer(&mut self, id: TileLayerId) -> Result<TileLayer, Error> {
        let tiles = self.tiles.remove(id)?;
        self.carriers.forget_layer(id);
        Ok(tiles)
    }

    /// The tile layer with this id.
    ///
    /// # Errors
    /// If the world has no tile layer with this id.
    pub fn tile_layer(&self, id: TileLayerId) -> Result<&TileLayer, Error> {
        Ok(&self.tiles.get(id)?.tiles)
    }

    /// The tile layer with this id, to edit.
    ///
    /// # Errors
    /// If the world has no tile layer with this id.
    pub fn tile_layer_mut(&mut self, id: TileLayerId) -> Result<&mut TileLayer, Error> {
        self.tiles.lend(id, &mut self.store.clock)
    }

    /// The first tile layer with this name.
    pub fn find_tile_layer(&self, name: &str) -> Option<TileLayerId> {
        self.tiles.held.iter().find(|held| held.tiles.name() == name).map(|held| held.id)
    }

    /// Puts a tile layer on other collision layers. [`Layers::NONE`] switches it off.
    ///
    /// # Errors
    /// If the world has no tile layer with this id.
    pub fn set_tile_layer_bits(
        &mut self,
        id: TileLayerId,
        layers: impl Into<Layers>,
    ) -> Result<(), Error> {
        self.tiles.edit(id)?.layers = layers.into();
        Ok(())
    }

    /// Every tile layer with its id and its collision layers, in order of id.
    pub fn tile_layers(&self) -> impl ExactSizeIterator<Item = (TileLayerId, &TileLayer, Layers)> {
        self.tiles.held.iter().map(|held| (held.id, &held.tiles, held.layers))
    }
}
