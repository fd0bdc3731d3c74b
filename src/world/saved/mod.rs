//! The saved form of a world: its true state, and the results of its last update.

mod bodies;
mod results;

use serde::{Deserialize, Serialize};

use self::bodies::SavedSet;
use self::results::SavedResults;
use super::tile_layers::HeldLayer;
use super::{Layers, World};
use crate::detector::saved::SavedSettings;
use crate::geometry::saved::{Loaded, Tables, saved_as_document};
use crate::ids::TileLayerId;
use crate::saved::{Checked, Refusal, require, saved_as};
use crate::tiles::saved::SavedLayer;

saved_as!(Layers => u32, save: |layers| layers.to_bits(), load: |bits| Layers::from_bits(bits));

#[derive(Serialize, Deserialize)]
#[serde(rename = "World", deny_unknown_fields)]
struct SavedWorld {
    settings: SavedSettings,
    moving: SavedSet,
    fixed: SavedSet,
    /// In order of id.
    tile_layers: Vec<SavedHeldLayer>,
    next_tile_layer: u32,
    last_update: SavedResults,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "HeldLayer", deny_unknown_fields)]
struct SavedHeldLayer {
    id: TileLayerId,
    layers: Layers,
    tiles: SavedLayer,
}

saved_as_document!(World => SavedWorld,
    save: |world, tables| SavedWorld::of(world, tables),
    load: |world, loaded| world.load(loaded),
);

impl SavedWorld {
    fn of(world: &World, tables: &mut Tables) -> Checked<Self> {
        let moving = SavedSet::of(&world.store.moving, tables)?;
        let fixed = SavedSet::of(world.store.fixed(), tables)?;
        let tile_layers = world.tile_layers().map(|(id, tiles, layers)| {
            Ok(SavedHeldLayer { id, layers, tiles: SavedLayer::of(tiles, tables)? })
        });
        Ok(Self {
            settings: SavedSettings::of(&world.detector),
            moving,
            fixed,
            tile_layers: tile_layers.collect::<Checked<_>>()?,
            next_tile_layer: world.tiles.next_id,
            last_update: SavedResults::of(world),
        })
    }

    fn load(self, loaded: &Loaded) -> Checked<World> {
        let detector = self.settings.load();
        let mut world = World { stats: detector.stats(), detector, ..World::new() };
        for (set, fixed, name) in [(self.moving, false, "moving"), (self.fixed, true, "fixed")] {
            let set = set.load(fixed, loaded).map_err(Refusal::within(name, "bodies"))?;
            *world.store.set_mut(fixed) = set;
        }

        let in_order = self.tile_layers.is_sorted_by(|a, b| a.id < b.id);
        require(in_order, "tile layers must be in order of id, once each")?;
        for SavedHeldLayer { id, layers, tiles } in self.tile_layers {
            let tiles = tiles.load(loaded).map_err(Refusal::within("tile layer", id))?;
            world.tiles.held.push(HeldLayer { id, tiles, layers });
        }
        world.tiles.next_id = self.next_tile_layer;

        self.last_update.load_into(&mut world)?;
        Ok(world)
    }
}
