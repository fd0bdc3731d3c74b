//! The saved form of what the last update found. Bodies may have been removed since.

use serde::{Deserialize, Serialize};

use super::user_data::SavedUserData;
use super::user_data::check_issued;
use crate::bodies::BodyStore;
use crate::ccd::BodyImpact;
use crate::contacts::{BodyContact, Event, EventKind};
use crate::geometry::basic_overlap::Penetration;
use crate::geometry::{Manifold, Side, Vec2};
use crate::ids::{BodyHandle, TileRef};
use crate::query::{Hit, Target};
use crate::saved::{Checked, load_each, require, saved_as};
use crate::world::World;

/// Gives the user data that a body had at the last update.
type UserData<'a> = &'a dyn Fn(BodyHandle) -> u64;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Target", rename_all = "snake_case")]
enum SavedTarget {
    Body(BodyHandle),
    Tile(TileRef),
}

saved_as!(Target => SavedTarget,
    save: |&target| match target {
        Target::Body(handle) => SavedTarget::Body(handle),
        Target::Tile(tile) => SavedTarget::Tile(tile),
    },
    load: |target| match target {
        SavedTarget::Body(handle) => Target::Body(handle),
        SavedTarget::Tile(tile) => Target::Tile(tile),
    },
);

#[derive(Serialize, Deserialize)]
#[serde(rename = "LastUpdate", deny_unknown_fields)]
pub(super) struct SavedResults {
    /// The pairs that began and have not ended, in order.
    running: Vec<[BodyHandle; 2]>,
    contacts: Vec<SavedContact>,
    events: Vec<SavedEvent>,
    impacts: Vec<SavedImpact>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Contact", deny_unknown_fields)]
struct SavedContact {
    bodies: [BodyHandle; 2],
    normal: Vec2,
    depth: f32,
    sensor: bool,
    /// A single point is given twice.
    points: [Vec2; 2],
    parts: [u32; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Event", rename_all = "snake_case")]
enum SavedEvent {
    Began([BodyHandle; 2]),
    Ended([BodyHandle; 2]),
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Impact", deny_unknown_fields)]
struct SavedImpact {
    body: BodyHandle,
    position: Vec2,
    target: Target,
    t: f32,
    point: Vec2,
    normal: Vec2,
    side: Side,
    started_inside: bool,
    part: u32,
}

impl SavedResults {
    pub fn of(world: &World) -> Self {
        Self {
            running: world.events.running.iter().map(|(a, b)| [a, b]).collect(),
            contacts: world.contacts().map(SavedContact::of).collect(),
            events: world.events().iter().copied().map(SavedEvent::of).collect(),
            impacts: world.impacts().iter().copied().map(SavedImpact::of).collect(),
        }
    }

    pub fn load_into(self, world: &mut World, user_data: &SavedUserData) -> Checked<()> {
        let store = &world.store;
        let user_data = &|body| user_data.at_last_update(store, body);
        let in_order = self.running.is_sorted_by(|a, b| a < b);
        require(in_order, "running pairs must be in order, once each")?;
        *world.events.running.settle(&mut Vec::new()) =
            load_each("running pair", self.running, |pair| load_pair(store, pair))?;
        world.events.latest =
            load_each("event", self.events, |event| event.load(store, user_data))?;
        *world.contacts.settled.refill() =
            load_each("contact", self.contacts, |contact| contact.load(store, user_data))?;
        world.impacts = load_each("impact", self.impacts, |impact| impact.load(store, user_data))?;
        Ok(())
    }
}

impl SavedContact {
    fn of(contact: BodyContact) -> Self {
        let (BodyContact { a, b, normal, depth, sensor, .. }, points) = (contact, contact.points());
        let points = [points[0], points[points.len() - 1]];
        let parts = [contact.part_a() as u32, contact.part_b() as u32];
        Self { bodies: [a, b], normal, depth, sensor, points, parts }
    }

    fn load(self, store: &BodyStore, user_data: UserData) -> Checked<BodyContact> {
        let Self { bodies, normal, depth, sensor, points, parts } = self;
        load_pair(store, bodies)?;
        check_finite([normal, points[0], points[1]])?;
        require(depth.is_finite() && depth >= 0.0, "depth must be finite, and zero or more")?;
        let manifold = Manifold::new(Penetration { normal, depth }, points).with_parts(parts);
        Ok(BodyContact::new(bodies, bodies.map(user_data), sensor, manifold))
    }
}

impl SavedEvent {
    fn of(Event { kind, a, b, .. }: Event) -> Self {
        match kind {
            EventKind::Began => Self::Began([a, b]),
            EventKind::Ended => Self::Ended([a, b]),
        }
    }

    fn load(self, store: &BodyStore, user_data: UserData) -> Checked<Event> {
        let (kind, pair) = match self {
            Self::Began(pair) => (EventKind::Began, pair),
            Self::Ended(pair) => (EventKind::Ended, pair),
        };
        let [user_data_a, user_data_b] = pair.map(user_data);
        load_pair(store, pair).map(|(a, b)| Event { kind, a, b, user_data_a, user_data_b })
    }
}

impl SavedImpact {
    fn of(BodyImpact { body, position, hit, .. }: BodyImpact) -> Self {
        let Hit { target, t, point, normal, side, started_inside, part, .. } = hit;
        Self { body, position, target, t, point, normal, side, started_inside, part: part as u32 }
    }

    fn load(self, store: &BodyStore, user_data: UserData) -> Checked<BodyImpact> {
        let Self { body, position, target, t, point, normal, side, started_inside, part } = self;
        target.body().into_iter().chain([body]).try_for_each(|body| check_issued(store, body))?;
        check_finite([position, point, normal])?;
        require((0.0..=1.0).contains(&t), "t must be from 0 to 1")?;
        let of_target = match target {
            Target::Body(other) => user_data(other),
            Target::Tile(tile) => tile.user_data,
        };
        let hit = Hit {
            target,
            user_data: of_target,
            t,
            point,
            normal,
            side,
            started_inside,
            part: part as usize,
        };
        Ok(BodyImpact { body, user_data: user_data(body), position, hit, stopped: false })
    }
}

fn load_pair(store: &BodyStore, [a, b]: [BodyHandle; 2]) -> Checked<(BodyHandle, BodyHandle)> {
    check_issued(store, a).and(check_issued(store, b))?;
    require(a.slot < b.slot, "a pair must be of two bodies, the lesser handle first")?;
    Ok((a, b))
}

fn check_finite(points: [Vec2; 3]) -> Checked<()> {
    let is_finite = points.iter().all(|point| point.x.is_finite() && point.y.is_finite());
    require(is_finite, "a point or a normal is not finite")
}
