//! The tile layers in a world.

use std::hash::Hasher;

use super::World;
use super::buffers::clone_by_field;
use super::layers::Layers;
use crate::error::Error;
use crate::ids::TileLayerId;
use crate::tiles::TileLayer;

#[derive(Clone, Debug)]
pub(super) struct HeldLayer {
    pub id: TileLayerId,
    pub tiles: TileLayer,
    pub layers: Layers,
}

#[derive(Debug, Default)]
pub(super) struct TileLayers {
    /// In order of id.
    pub held: Vec<HeldLayer>,
    pub next_id: u32,
}
clone_by_field!(TileLayers { held, next_id });

impl TileLayers {
    #[inline]
    pub fn in_mask(&self, mask: Layers) -> impl Iterator<Item = &HeldLayer> {
        self.held.iter().filter(move |held| held.layers.intersects(mask))
    }

    fn position(&self, id: TileLayerId) -> Result<usize, Error> {
        self.held.binary_search_by_key(&id, |held| held.id).map_err(|_| Error::NoSuchTileLayer(id))
    }

    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        hasher.write_u32(self.next_id);
        for held in &self.held {
            hasher.write_u32(held.id.0);
            hasher.write_u32(held.layers.to_bits());
            hasher.write_u64(held.tiles.state_hash());
        }
    }
}

/// Tile layers stop movers and are seen by queries, fast bodies and separation. They give no
/// contacts or events. An unknown id gives [`Error::NoSuchTileLayer`].
impl World {
    /// Adds a tile layer on the given collision layers. Whatever has one of those in its mask
    /// meets the tiles.
    pub fn insert_tile_layer(
        &mut self,
        tiles: TileLayer,
        layers: impl Into<Layers>,
    ) -> TileLayerId {
        let TileLayers { held, next_id } = &mut self.tiles;
        // An id comes round again only after 2³² insertions, and never while it is in use.
        loop {
            let id = TileLayerId(*next_id);
            *next_id = next_id.wrapping_add(1);
            if let Err(position) = held.binary_search_by_key(&id, |held| held.id) {
                held.insert(position, HeldLayer { id, tiles, layers: layers.into() });
                return id;
            }
        }
    }

    /// Takes a tile layer out and returns it.
    ///
    /// # Errors
    /// If the world has no tile layer with this id.
    pub fn remove_tile_layer(&mut self, id: TileLayerId) -> Result<TileLayer, Error> {
        let position = self.tiles.position(id)?;
        Ok(self.tiles.held.remove(position).tiles)
    }

    /// The tile layer with this id.
    ///
    /// # Errors
    /// If the world has no tile layer with this id.
    pub fn tile_layer(&self, id: TileLayerId) -> Result<&TileLayer, Error> {
        Ok(&self.tiles.held[self.tiles.position(id)?].tiles)
    }

    /// The tile layer with this id, to edit.
    ///
    /// # Errors
    /// If the world has no tile layer with this id.
    pub fn tile_layer_mut(&mut self, id: TileLayerId) -> Result<&mut TileLayer, Error> {
        let position = self.tiles.position(id)?;
        Ok(&mut self.tiles.held[position].tiles)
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
        let position = self.tiles.position(id)?;
        self.tiles.held[position].layers = layers.into();
        Ok(())
    }

    /// Every tile layer with its id and its collision layers, in order of id.
    pub fn tile_layers(&self) -> impl ExactSizeIterator<Item = (TileLayerId, &TileLayer, Layers)> {
        self.tiles.held.iter().map(|held| (held.id, &held.tiles, held.layers))
    }
}
