//! The saved forms of a body and of a set of bodies. A set includes its slot generations and free
//! list, so that stale handles stay stale and later insertions get the same handles.

use std::mem;

use serde::{Deserialize, Serialize};

use crate::bodies::{
    Body, BodyProperties, BodyStore, FIXED, Flags, HandleSlot, MAX_WORLD_BODIES, NO_BODY, SlotMap,
};
use crate::broad::layers::Layers;
use crate::geometry::saved::{Loaded, ShapeNumber, Tables, saved_as_document};
use crate::geometry::{Pose, Shape, Sides, Vec2};
use crate::saved::{Checked, Refusal, load_each, require};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Body", deny_unknown_fields)]
struct SavedBody {
    shape: ShapeNumber,
    pose: Pose,
    layers: Layers,
    mask: Layers,
    solid_sides: Sides,
    priority: i32,
    user_data: u64,
    flags: Vec<SavedFlag>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Flag", rename_all = "snake_case")]
enum SavedFlag {
    Fixed,
    Sensor,
    Events,
    Fast,
    Pushable,
    Disabled,
    // The flags below exist from format 2 on.
    FaceContacts,
    TileEvents,
    StopsAtSolids,
    SweptAlongMoves,
    SweptWithRotation,
    // This one exists from format 3 on.
    WithoutContacts,
}

const FLAGS: [(SavedFlag, Flags); 11] = [
    (SavedFlag::Sensor, Flags::SENSOR),
    (SavedFlag::Events, Flags::EVENTS),
    (SavedFlag::Fast, Flags::FAST),
    (SavedFlag::Pushable, Flags::PUSHABLE),
    (SavedFlag::Disabled, Flags::DISABLED),
    (SavedFlag::FaceContacts, Flags::FACE_CONTACTS),
    (SavedFlag::TileEvents, Flags::TILE_EVENTS),
    (SavedFlag::StopsAtSolids, Flags::STOPS_AT_SOLIDS),
    (SavedFlag::SweptAlongMoves, Flags::SWEPT_ALONG_MOVES),
    (SavedFlag::SweptWithRotation, Flags::SWEPT_WITH_ROTATION),
    (SavedFlag::WithoutContacts, Flags::WITHOUT_CONTACTS),
];

saved_as_document!(Body => SavedBody,
    save: |body, tables| SavedBody::of(&body.shape, body.pose, body.fixed, body.properties, tables),
    load: |body, loaded| body.load(loaded),
);

impl SavedBody {
    fn of(
        shape: &Shape,
        pose: Pose,
        fixed: bool,
        properties: BodyProperties,
        tables: &mut Tables,
    ) -> Checked<Self> {
        pose.check()?;
        let BodyProperties { user_data, layer_filter, priority, flags, solid_sides } = properties;
        let flags = FLAGS.into_iter().filter_map(|(saved, flag)| flags.any(flag).then_some(saved));
        Ok(Self {
            shape: tables.shape(shape)?,
            pose,
            layers: layer_filter.layers,
            mask: layer_filter.mask,
            solid_sides,
            priority,
            user_data,
            flags: fixed.then_some(SavedFlag::Fixed).into_iter().chain(flags).collect(),
        })
    }

    fn load(self, loaded: &Loaded) -> Checked<Body> {
        let mut body = Body::new(loaded.shape(self.shape)?)
            .layers(self.layers)
            .mask(self.mask)
            .solid_sides(self.solid_sides)
            .priority(self.priority)
            .user_data(self.user_data);
        body.pose = self.pose;
        body.fixed = self.flags.contains(&SavedFlag::Fixed);
        for (saved, flag) in FLAGS {
            body.properties.flags.set(flag, self.flags.contains(&saved));
        }
        body.check()?;
        Ok(body)
    }
}

/// Each slot has a body, is free, or has used up its generations.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Bodies", deny_unknown_fields)]
pub(super) struct SavedSet {
    /// For each slot, the generation of its body, or else of its next one.
    generations: Vec<u32>,
    /// The last is the next to be used.
    free_slots: Vec<u32>,
    /// In the order of the columns.
    bodies: Vec<SavedMember>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Member", deny_unknown_fields)]
struct SavedMember {
    /// From format 2 on, the top bit is set if the slot is in the other set's table, which is
    /// where the body was inserted.
    slot: u32,
    /// Where it was at the last update, if it has moved since.
    moved_from: Option<Vec2>,
    body: SavedBody,
}

impl SavedSet {
    pub fn of(store: &BodyStore, fixed: bool, tables: &mut Tables) -> Checked<Self> {
        let (set, slots) = (store.set(fixed), store.slots(table_of(fixed)));
        let bits = |point: Vec2| [point.x.to_bits(), point.y.to_bits()];
        let rows = set.records.iter().zip(set.handles.iter()).enumerate();
        let bodies = rows.map(|(row, (record, handle))| {
            let pose = set.pose(row);
            Ok(SavedMember {
                slot: handle.slot ^ table_of(fixed),
                moved_from: Some(set.start(row))
                    .filter(|&start| bits(start) != bits(pose.position)),
                body: SavedBody::of(&record.shape, pose, fixed, record.properties, tables)?,
            })
        });
        Ok(Self {
            generations: slots.slots.iter().map(|slot| slot.generation).collect(),
            free_slots: slots.free.iter().copied().collect(),
            bodies: bodies.collect::<Checked<_>>()?,
        })
    }

    /// Loads the unfixed bodies and the fixed ones. Either may have slots in the other's table.
    pub fn load_both(sets: [Self; 2], loaded: &Loaded) -> Checked<BodyStore> {
        let within = |fixed| Refusal::within(if fixed { "fixed" } else { "moving" }, "bodies");
        let mut store = BodyStore::default();
        for (set, fixed) in sets.iter().zip([false, true]) {
            let taken = sets.iter().zip([false, true]).flat_map(|(set, is_fixed)| {
                let slots = set.bodies.iter().map(move |member| member.slot ^ table_of(is_fixed));
                slots.filter(|slot| slot & FIXED == table_of(fixed)).map(|slot| slot & !FIXED)
            });
            let listed = set.free_slots.iter().copied().chain(taken);
            check_slots(&set.generations, listed).map_err(within(fixed))?;
            let SlotMap { slots, free } = store.slots_mut(table_of(fixed));
            slots.extend(
                set.generations.iter().map(|&generation| HandleSlot { generation, body: NO_BODY }),
            );
            free.extend(set.free_slots.iter().copied());
        }
        for (set, fixed) in sets.into_iter().zip([false, true]) {
            store.check_room(fixed, set.bodies.len(), 0)?;
            load_each("body", set.bodies, |member| member.load_into(&mut store, fixed, loaded))
                .map_err(within(fixed))?;
        }
        Ok(store)
    }
}

impl SavedMember {
    fn load_into(self, store: &mut BodyStore, fixed: bool, loaded: &Loaded) -> Checked<()> {
        let body = self.body.load(loaded)?;
        require(body.fixed == fixed, "the fixed bodies, and only those, have the flag \"fixed\"")?;
        let start = self.moved_from.unwrap_or(body.pose.position);
        start.check()?;
        let id = store.attach(store.handle_in(self.slot ^ table_of(fixed)), &body);
        let (set, row) = store.get_mut(id);
        (set.start_xs[row], set.start_ys[row]) = start.into();
        Ok(())
    }
}

fn table_of(fixed: bool) -> u32 {
    if fixed { FIXED } else { 0 }
}

fn check_slots(generations: &[u32], listed: impl Iterator<Item = u32>) -> Checked<()> {
    require(generations.len() <= MAX_WORLD_BODIES, "there are more slots than a world can hold")?;
    let refuse = |slot: usize, cause| Err(Refusal::new(format_args!("slot {slot} {cause}")));
    let mut is_listed = vec![false; generations.len()];
    for slot in listed.map(|slot| slot as usize) {
        match is_listed.get_mut(slot).map(|seen| mem::replace(seen, true)) {
            None => return refuse(slot, "has no generation"),
            Some(true) => return refuse(slot, "is used twice"),
            Some(false) => {}
        }
    }
    let is_lost = |&slot: &usize| !is_listed[slot] && generations[slot] != u32::MAX;
    let lost = (0..generations.len()).find(is_lost);
    lost.map_or(Ok(()), |slot| refuse(slot, "has no body and is not free"))
}
