//! Moving-platform state that later moves depend on.
//!
//! It records how far each platform has carried its riders, so that a character's step does not
//! apply that motion again. It also records which solids are presses. A press has already pushed
//! aside whatever it could, so anything still inside it is being crushed. For each body that
//! is crushed, it records the side from which each solid came.

use std::hash::Hasher;
use std::ops::Range;

use crate::bodies::{BodyRef, BodyStore, LastMove, Tick};
use crate::error::Error;
use crate::geometry::{DVec2, Pose, Vec2};
use crate::ids::{BodyHandle, TileLayerId};
use crate::query::{Queries, Target};
use crate::scratch::clone_by_field;

/// A body, or a tile layer, which is one solid however many tiles it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SolidId {
    Body(BodyHandle),
    Layer(TileLayerId),
}

impl From<Target> for SolidId {
    fn from(target: Target) -> Self {
        match target {
            Target::Body(body) => Self::Body(body),
            Target::Tile(tile) => Self::Layer(tile.layer),
        }
    }
}

/// A solid that is crushing a mover. The mover may leave it only on the side where it came in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Intrusion {
    pub solid: SolidId,
    /// The mover's position. The record means nothing once the mover is elsewhere.
    pub mover_at: Vec2,
    /// The last place outside the solid of the mover's center, in the solid's frame of reference.
    pub outside: DVec2,
}

/// A body that has moved as a platform, or been moved by one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CarrierState {
    pub body: BodyHandle,
    /// The sum of its moves with its riders.
    pub travel: DVec2,
    /// Whether it crushes what it overlaps. That is so if, in its last such move, it was the
    /// platform itself or was left crushed.
    pub is_press: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Carriers {
    /// In order of slot. A removed body's entry stays until its slot is used by another carrier.
    bodies: Vec<CarrierState>,
    /// The tile layers that have moved as platforms, in order.
    pub layers: Vec<TileLayerId>,
    /// The bodies that their last move left crushed, in order of handle, each with what crushes it.
    pub crushed: Vec<(BodyHandle, Intrusion)>,
}

clone_by_field!(Carriers { bodies, layers, crushed });

impl Carriers {
    fn find(&self, body: BodyHandle) -> Result<usize, usize> {
        self.bodies.binary_search_by_key(&body.slot, |carrier| carrier.body.slot)
    }

    fn get(&self, body: BodyHandle) -> CarrierState {
        let found = self.find(body).ok().map(|at| self.bodies[at]);
        let new = CarrierState { body, travel: DVec2::ZERO, is_press: false };
        found.filter(|carrier| carrier.body == body).unwrap_or(new)
    }

    fn places_of(&self, body: BodyHandle) -> Range<usize> {
        let start = self.crushed.partition_point(|entry| entry.0 < body);
        start..self.crushed.partition_point(|entry| entry.0 <= body)
    }

    pub fn set(&mut self, carrier: CarrierState) {
        match self.find(carrier.body) {
            Ok(at) => self.bodies[at] = carrier,
            Err(at) => self.bodies.insert(at, carrier),
        }
    }

    #[inline]
    pub fn set_intrusions(
        &mut self,
        store: &BodyStore,
        body: BodyHandle,
        intrusions: &[Intrusion],
    ) {
        if self.crushed.is_empty() && intrusions.is_empty() {
            return;
        }
        let places = self.places_of(body);
        let is_new = places.is_empty() && !intrusions.is_empty();
        self.crushed.splice(places, intrusions.iter().map(|&intrusion| (body, intrusion)));
        if is_new {
            // A game often removes what is crushed, so clear those out as others come.
            self.crushed.retain(|&(body, _)| store.find(body).is_ok());
        }
    }

    pub fn mark_as_press(&mut self, body: BodyHandle) {
        self.set(CarrierState { is_press: true, ..self.get(body) });
    }

    pub fn mark_layer_as_press(&mut self, layer: TileLayerId) {
        if let Err(at) = self.layers.binary_search(&layer) {
            self.layers.insert(at, layer);
        }
    }

    /// Adds to a body's carried travel, and clears its mark as a press.
    pub fn add_carried_travel(&mut self, body: BodyHandle, by: DVec2) {
        self.set(CarrierState { body, travel: self.get(body).travel + by, is_press: false });
    }

    pub fn forget_layer(&mut self, layer: TileLayerId) {
        self.layers.retain(|&other| other != layer);
    }

    pub fn living(&self, store: &BodyStore) -> impl Iterator<Item = CarrierState> {
        self.bodies.iter().copied().filter(|carrier| store.find(carrier.body).is_ok())
    }

    pub fn hash_into(&self, store: &BodyStore, hasher: &mut impl Hasher) {
        for CarrierState { body, travel, is_press } in self.living(store) {
            for word in [body.to_bits(), travel.x.to_bits(), travel.y.to_bits(), is_press.into()] {
                hasher.write_u64(word);
            }
        }
        self.layers.iter().for_each(|layer| hasher.write_u32(layer.0));
    }
}

/// The parts of a world that a move reads.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub queries: Queries<'a>,
    pub carriers: &'a Carriers,
}

impl<'a> Surroundings<'a> {
    #[inline]
    pub fn body(&self, handle: BodyHandle) -> Result<BodyRef<'a>, Error> {
        self.queries.store.find(handle)
    }

    /// Whether a solid has pushed aside whatever it could, so that what it covers had no room.
    pub fn is_press(&self, solid: SolidId) -> bool {
        match solid {
            SolidId::Body(body) => self.carriers.get(body).is_press,
            SolidId::Layer(layer) => self.carriers.layers.binary_search(&layer).is_ok(),
        }
    }

    /// Where a solid is, and its last move.
    pub fn whereabouts(&self, solid: SolidId) -> Option<(Pose, LastMove)> {
        match solid {
            SolidId::Body(body) => self.body(body).ok().map(|body| (body.pose(), body.last_move())),
            SolidId::Layer(layer) => self
                .queries
                .tiles
                .get(layer)
                .ok()
                .map(|held| (held.tiles.origin().into(), held.last_move())),
        }
    }

    pub fn now(&self) -> Tick {
        self.queries.store.clock
    }

    /// Whether a body was inserted, teleported or enabled after a time.
    #[inline]
    pub fn was_placed_after(&self, body: BodyRef, time: Tick) -> bool {
        body.set.arrivals.placed_at[body.row].is_after(time, self.now())
    }

    /// What crushed a body in its last move.
    pub fn intrusions_into(&self, body: BodyHandle) -> impl Iterator<Item = Intrusion> {
        self.carriers.crushed[self.carriers.places_of(body)].iter().map(|entry| entry.1)
    }

    /// How far a body has moved while taking its riders along.
    pub fn carried_travel(&self, body: BodyHandle) -> DVec2 {
        self.carriers.get(body).travel
    }
}
