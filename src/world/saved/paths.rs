//! The saved forms of what bodies did since the last update, and of the tiles that they are in.

use serde::{Deserialize, Serialize};

use super::user_data::SavedUserData;
use super::user_data::check_issued;
use crate::bodies::Mark;
use crate::ccd::{TileEvent, TileEventKind, TileOverlap};
use crate::geometry::{Rotation, Vec2};
use crate::ids::{BodyHandle, TileRef};
use crate::saved::{Checked, load_each, require};
use crate::sort::ShortSort;
use crate::world::World;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "Paths", deny_unknown_fields)]
pub(super) struct SavedPaths {
    /// In the order in which things happened.
    log: Vec<(BodyHandle, SavedMark)>,
    /// The positions of the impacts at which bodies stopped.
    stops: Vec<u32>,
    /// The bodies that are in a kind of tile, in order of body, layer and kind.
    in_tiles: Vec<(BodyHandle, TileRef)>,
    tile_events: Vec<SavedTileEvent>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Mark", rename_all = "snake_case")]
enum SavedMark {
    Restart,
    Corner(Vec2),
    TurnedFrom(Rotation),
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "TileEvent", rename_all = "snake_case")]
enum SavedTileEvent {
    Entered(BodyHandle, TileRef),
    Left(BodyHandle, TileRef),
}

impl SavedPaths {
    pub fn of(world: &World) -> Self {
        let log = world.store.moving.path_log.marks.iter().map(|&(body, mark)| match mark {
            Mark::Restart => (body, SavedMark::Restart),
            Mark::Corner(position) => (body, SavedMark::Corner(position)),
            Mark::TurnedFrom(rotation) => (body, SavedMark::TurnedFrom(rotation)),
        });
        let stops = (0..).zip(world.impacts()).filter(|(_, impact)| impact.stopped);
        let tile_events = world.tile_events().iter().map(|event| match event.kind {
            TileEventKind::Entered => SavedTileEvent::Entered(event.body, event.tile),
            TileEventKind::Left => SavedTileEvent::Left(event.body, event.tile),
        });
        Self {
            log: log.collect(),
            stops: stops.map(|(at, _)| at).collect(),
            in_tiles: world
                .tile_events
                .running
                .iter()
                .map(|overlap| (overlap.body, overlap.tile))
                .collect(),
            tile_events: tile_events.collect(),
        }
    }

    pub fn load_into(self, world: &mut World, user_data: &SavedUserData) -> Checked<()> {
        for at in self.stops {
            let impact = world.impacts.get_mut(at as usize).map(|impact| impact.stopped = true);
            require(impact.is_some(), "a stop names an impact that does not exist")?;
        }
        let store = &world.store;
        world.tile_events.running = load_each("body in tiles", self.in_tiles, |(body, tile)| {
            check_issued(store, body).map(|()| TileOverlap { body, tile })
        })?;
        // Format 2 lists each flipped form of a tile by itself, and each is still owed its `Left`.
        let running = &mut world.tile_events.running;
        running.sort_short_by_key(|overlap| (overlap.key(), overlap.tile.kind));
        let are_distinct =
            running.is_sorted_by(|a, b| (a.key(), a.tile.kind) < (b.key(), b.tile.kind));
        require(are_distinct, "a body is listed twice in one kind of tile")?;
        world.tile_events.latest = load_each("tile event", self.tile_events, |event| {
            let (kind, body, tile) = match event {
                SavedTileEvent::Entered(body, tile) => (TileEventKind::Entered, body, tile),
                SavedTileEvent::Left(body, tile) => (TileEventKind::Left, body, tile),
            };
            check_issued(store, body)?;
            Ok(TileEvent { kind, body, user_data: user_data.at_last_update(store, body), tile })
        })?;
        world.store.moving.path_log.marks = load_each("mark", self.log, |(body, mark)| {
            check_issued(store, body)?;
            Ok(match mark {
                SavedMark::Restart => (body, Mark::Restart),
                SavedMark::Corner(position) => {
                    position.check().map(|()| (body, Mark::Corner(position)))?
                }
                SavedMark::TurnedFrom(rotation) => (body, Mark::TurnedFrom(rotation)),
            })
        })?;
        Ok(())
    }
}
