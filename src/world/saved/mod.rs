//! The saved form of a world: the state that cannot be derived, and the results of its last update.

mod arrivals;
mod bodies;
mod paths;
mod results;
mod user_data;

use serde::{Deserialize, Serialize};

use self::arrivals::SavedArrivals;
use self::bodies::SavedSet;
use self::paths::SavedPaths;
use self::results::SavedResults;
use self::user_data::{SavedUserData, check_issued};
use super::World;
use crate::bodies::WorldTileLayer;
use crate::broad::layers::Layers;
use crate::detector::saved::SavedSettings;
use crate::geometry::DVec2;
use crate::geometry::saved::{Loaded, Tables, saved_as_document};
use crate::ids::{BodyHandle, TileLayerId};
use crate::mover::CarrierState;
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

#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "WorldExtras", deny_unknown_fields)]
struct SavedWorldExtras {
    user_data: SavedUserData,
    paths: SavedPaths,
    /// In order of handle.
    carriers: Vec<SavedCarrier>,
    /// The tile layers that have moved as platforms.
    platform_layers: Vec<TileLayerId>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Carrier", deny_unknown_fields)]
struct SavedCarrier {
    body: BodyHandle,
    /// The bits of two `f64` values, since a text format might round them as numbers.
    travel: [u64; 2],
    is_press: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "WorldExtras3", deny_unknown_fields)]
struct SavedWorldExtras3 {
    arrivals: SavedArrivals,
    /// The bodies that have changed since the last update, if they are known and few.
    changed: Option<Vec<BodyHandle>>,
    crowd_softness: f32,
    /// For each body in the columns.
    paces: Vec<f32>,
}

impl SavedWorldExtras3 {
    fn of(world: &World) -> Self {
        Self {
            arrivals: SavedArrivals::of(world),
            changed: world.store.changes.few().map(<[_]>::to_vec),
            crowd_softness: world.crowd_softness(),
            paces: world.store.moving.paces.flat().to_vec(),
        }
    }

    fn load_into(self, world: &mut World) -> Checked<()> {
        self.arrivals.load_into(world)?;
        world.set_crowd_softness(self.crowd_softness)?;
        let are_shares = self.paces.iter().all(|pace| (0.0..=1.0).contains(pace));
        require(
            are_shares && self.paces.len() == world.handles().len(),
            "each unfixed body must have a pace from 0 to 1",
        )?;
        world.store.moving.paces.flat_mut().copy_from_slice(&self.paces);
        if let Some(changed) = self.changed {
            changed.iter().try_for_each(|&body| check_issued(&world.store, body))?;
            (world.store.changes.bodies, world.store.changes.is_complete) = (changed, true);
        }
        Ok(())
    }
}

saved_as_document!(World => SavedWorld, extras: (SavedWorldExtras, SavedWorldExtras3),
    save: |world, tables| {
        let extras_3 = SavedWorldExtras3::of(world);
        SavedWorld::of(world, tables).map(|form| (form, SavedWorldExtras::of(world), extras_3))
    },
    load: |world, (extras, extras_3), loaded| {
        world.load(extras.unwrap_or_default(), loaded).and_then(|mut world| {
            extras_3.map(|extras| extras.load_into(&mut world)).transpose()?;
            Ok(world)
        })
    },
);

impl SavedWorldExtras {
    fn of(world: &World) -> Self {
        let carriers =
            world.carriers.living(&world.store).map(|CarrierState { body, travel, is_press }| {
                SavedCarrier { body, travel: [travel.x, travel.y].map(f64::to_bits), is_press }
            });
        Self {
            user_data: SavedUserData::of(world),
            paths: SavedPaths::of(world),
            carriers: carriers.collect(),
            platform_layers: world.carriers.layers.clone(),
        }
    }

    fn load_into(self, world: &mut World) -> Checked<()> {
        self.paths.load_into(world, &self.user_data)?;
        self.user_data.load_into(&mut world.store)?;
        let in_order = self.carriers.is_sorted_by(|a, b| a.body < b.body);
        require(in_order, "platforms must be in order of handle, once each")?;
        for SavedCarrier { body, travel, is_press } in self.carriers {
            world.store.find(body)?;
            let [x, y] = travel.map(f64::from_bits);
            require(x.is_finite() && y.is_finite(), "a platform's travel is not finite")?;
            world.carriers.set(CarrierState { body, travel: DVec2::new(x, y), is_press });
        }
        for layer in self.platform_layers {
            world.tiles.get(layer)?;
            world.carriers.mark_layer_as_press(layer);
        }
        Ok(())
    }
}

impl SavedWorld {
    fn of(world: &World, tables: &mut Tables) -> Checked<Self> {
        let moving = SavedSet::of(&world.store, false, tables)?;
        let fixed = SavedSet::of(&world.store, true, tables)?;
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

    fn load(self, extras: SavedWorldExtras, loaded: &Loaded) -> Checked<World> {
        let detector = self.settings.load();
        let store = SavedSet::load_both([self.moving, self.fixed], loaded)?;
        let mut world = World { store, stats: detector.stats(), detector, ..World::new() };

        let in_order = self.tile_layers.is_sorted_by(|a, b| a.id < b.id);
        require(in_order, "tile layers must be in order of id, once each")?;
        for SavedHeldLayer { id, layers, tiles } in self.tile_layers {
            let tiles = tiles.load(loaded).map_err(Refusal::within("tile layer", id))?;
            world.tiles.held.push(WorldTileLayer::new(id, tiles, layers));
        }
        world.tiles.next_id = self.next_tile_layer;

        self.last_update.load_into(&mut world, &extras.user_data)?;
        extras.load_into(&mut world)?;
        Ok(world)
    }
}
