//! Saved user data that results refer to but that cannot be read from the bodies, because they have
//! since been changed or removed. Format 1 lacks it, so there a removed body's user data is zero.

use serde::{Deserialize, Serialize};

use crate::bodies::FIXED;
use crate::bodies::{BodyRef, BodyStore};
use crate::ids::BodyHandle;
use crate::saved::Refusal;
use crate::saved::{Checked, require};
use crate::world::World;

/// Each list is in order of handle.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "UserData", deny_unknown_fields)]
pub(super) struct SavedUserData {
    /// For the results of the last update.
    at_last_update: Vec<(BodyHandle, u64)>,
    /// For the `Ended` and `Left` events that the next update will give for removed bodies.
    at_removal: Vec<(BodyHandle, u64)>,
}

impl SavedUserData {
    pub fn of(world: &World) -> Self {
        let store = &world.store;
        let contacts = world.contacts().flat_map(|c| [(c.a, c.user_data_a), (c.b, c.user_data_b)]);
        let events =
            world.events().iter().flat_map(|e| [(e.a, e.user_data_a), (e.b, e.user_data_b)]);
        let impacts = world.impacts().iter().flat_map(|impact| {
            let other = impact.hit.target.body().map(|body| (body, impact.hit.user_data));
            other.into_iter().chain([(impact.body, impact.user_data)])
        });
        let tile_events = world.tile_events().iter().map(|event| (event.body, event.user_data));
        let reported = contacts.chain(events).chain(impacts).chain(tile_events);
        let running = world.events.running.iter().flat_map(|(a, b)| [a, b]);
        let in_tiles = world.tile_events.running.iter().map(|overlap| overlap.body);
        let removed = running.chain(in_tiles).map(|body| (body, store.removed.user_data(body)));
        Self {
            at_last_update: in_order(reported.filter(|&(body, data)| data != present(store, body))),
            at_removal: in_order(removed.filter(|&(_, data)| data != 0)),
        }
    }

    pub fn at_last_update(&self, store: &BodyStore, body: BodyHandle) -> u64 {
        let found = self.at_last_update.binary_search_by_key(&body, |&(body, _)| body);
        found.map_or_else(|_| present(store, body), |at| self.at_last_update[at].1)
    }

    pub fn load_into(self, store: &mut BodyStore) -> Checked<()> {
        for list in [&self.at_last_update, &self.at_removal] {
            require(list.is_sorted_by(|a, b| a.0 < b.0), "user data must be in order of handle")?;
            list.iter().try_for_each(|&(body, _)| check_issued(store, body))?;
        }
        for (body, user_data) in self.at_removal {
            require(store.find(body).is_err(), "a body that is listed as removed is still there")?;
            store.removed.note(body, user_data);
        }
        Ok(())
    }
}

fn present(store: &BodyStore, body: BodyHandle) -> u64 {
    store.find(body).map_or(0, BodyRef::user_data)
}

fn in_order(entries: impl Iterator<Item = (BodyHandle, u64)>) -> Vec<(BodyHandle, u64)> {
    let mut entries: Vec<_> = entries.collect();
    entries.sort_unstable();
    entries.dedup();
    entries
}

/// Accepts the handle of a body that is in the world, or once was.
pub(super) fn check_issued(store: &BodyStore, handle: BodyHandle) -> Checked<()> {
    let slot = store.slots(handle.slot).slots.get((handle.slot & !FIXED) as usize);
    let is_past =
        slot.is_some_and(|s| handle.generation < s.generation || s.generation == u32::MAX);
    if is_past || store.find(handle).is_ok() {
        Ok(())
    } else {
        Err(Refusal::new(format_args!("the world never had a body {handle}")))
    }
}
