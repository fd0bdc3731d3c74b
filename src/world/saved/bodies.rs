//! The saved forms of a body, and of a set of bodies with its handles past and future.

use std::mem;

use serde::{Deserialize, Serialize};

use crate::geometry::saved::{Loaded, ShapeNumber, Tables, saved_as_document};
use crate::geometry::{Pose, Shape, Sides, Vec2};
use crate::saved::{Checked, Refusal, load_each, require};
use crate::world::body::{Flags, Properties};
use crate::world::set::BodySet;
use crate::world::slots::{FIXED, NO_ROW, Slot, Slots};
use crate::world::{Body, Layers, MAX_WORLD_BODIES};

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
}

const FLAGS: [(SavedFlag, Flags); 5] = [
    (SavedFlag::Sensor, Flags::SENSOR),
    (SavedFlag::Events, Flags::EVENTS),
    (SavedFlag::Fast, Flags::FAST),
    (SavedFlag::Pushable, Flags::PUSHABLE),
    (SavedFlag::Disabled, Flags::DISABLED),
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
        properties: Properties,
        tables: &mut Tables,
    ) -> Checked<Self> {
        pose.check()?;
        let Properties { user_data, class, priority, flags, solid_sides } = properties;
        let flags = FLAGS.into_iter().filter_map(|(saved, flag)| flags.any(flag).then_some(saved));
        Ok(Self {
            shape: tables.shape(shape)?,
            pose,
            layers: class.layers,
            mask: class.mask,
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
    slot: u32,
    /// Where it was at the last update, if it has moved since.
    moved_from: Option<Vec2>,
    body: SavedBody,
}

impl SavedSet {
    pub fn of(set: &BodySet, tables: &mut Tables) -> Checked<Self> {
        let bits = |point: Vec2| [point.x.to_bits(), point.y.to_bits()];
        let rows = set.records.iter().zip(&set.handles).enumerate();
        let bodies = rows.map(|(row, (record, handle))| {
            let pose = set.pose(row);
            Ok(SavedMember {
                slot: handle.slot & !FIXED,
                moved_from: Some(set.start(row))
                    .filter(|&start| bits(start) != bits(pose.position)),
                body: SavedBody::of(
                    &record.shape,
                    pose,
                    handle.is_fixed(),
                    record.properties,
                    tables,
                )?,
            })
        });
        Ok(Self {
            generations: set.slots.slots.iter().map(|slot| slot.generation).collect(),
            free_slots: set.slots.free.clone(),
            bodies: bodies.collect::<Checked<_>>()?,
        })
    }

    pub fn load(self, fixed: bool, loaded: &Loaded) -> Checked<BodySet> {
        // With the bodies' own slots on top of the free ones, inserting gives each its handle.
        let mut free = self.free_slots;
        free.extend(self.bodies.iter().rev().map(|member| member.slot));
        check_slots(&self.generations, &free)?;
        let slots = self.generations.into_iter().map(|generation| Slot { generation, row: NO_ROW });
        let mut set =
            BodySet { slots: Slots { slots: slots.collect(), free }, ..BodySet::default() };

        load_each("body", self.bodies, |member| {
            let body = member.body.load(loaded)?;
            require(
                body.fixed == fixed,
                "the fixed bodies, and only those, have the flag \"fixed\"",
            )?;
            let start = member.moved_from.unwrap_or(body.pose.position);
            start.check()?;
            let row = set.len();
            set.push(body);
            (set.start_xs[row], set.start_ys[row]) = start.into();
            Ok(())
        })?;
        Ok(set)
    }
}

fn check_slots(generations: &[u32], listed: &[u32]) -> Checked<()> {
    require(generations.len() <= MAX_WORLD_BODIES, "there are more slots than a world can hold")?;
    let refuse = |slot: usize, cause| Err(Refusal::new(format_args!("slot {slot} {cause}")));
    let mut is_listed = vec![false; generations.len()];
    for slot in listed.iter().map(|&slot| slot as usize) {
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
