//! Moving-platform state that later moves depend on.
//!
//! It records how far each platform has carried its riders, so that a character's step does not
//! apply that motion again. It also records which solids are presses. A press has already pushed
//! aside whatever it could, so anything still inside it is being crushed.

use std::hash::Hasher;

use super::World;
use super::buffers::clone_by_field;
use super::query::Target;
use super::store::BodyStore;
use crate::geometry::DVec2;
use crate::ids::{BodyHandle, TileLayerId};

/// A body that has moved as a platform, or been moved by one.
#[derive(Clone, Copy, Debug)]
pub(super) struct CarrierState {
    pub body: BodyHandle,
    /// The sum of its moves with its riders.
    pub travel: DVec2,
    /// Whether it crushes what it overlaps. That is so if, in its last such move, it was the
    /// platform itself or was left crushed.
    pub is_press: bool,
}

#[derive(Debug, Default)]
pub(super) struct Carriers {
    /// In order of slot. A removed body's entry stays until its slot is used by another carrier.
    bodies: Vec<CarrierState>,
    /// The tile layers that have moved as platforms, in order.
    pub layers: Vec<TileLayerId>,
}

clone_by_field!(Carriers { bodies, layers });

impl Carriers {
    fn find(&self, body: BodyHandle) -> Result<usize, usize> {
        self.bodies.binary_search_by_key(&body.slot, |carrier| carrier.body.slot)
    }

    fn get(&self, body: BodyHandle) -> CarrierState {
        let found = self.find(body).ok().map(|at| self.bodies[at]);
        let new = CarrierState { body, travel: DVec2::ZERO, is_press: false };
        found.filter(|carrier| carrier.body == body).unwrap_or(new)
    }

    pub fn set(&mut self, carrier: CarrierState) {
        match self.find(carrier.body) {
            Ok(at) => self.bodies[at] = carrier,
            Err(at) => self.bodies.insert(at, carrier),
        }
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

impl World {
    /// Whether a solid has pushed aside whatever it could, so that what it covers had no room.
    pub(crate) fn is_press(&self, solid: Target) -> bool {
        match solid {
            Target::Body(body) => self.carriers.get(body).is_press,
            Target::Tile(tile) => self.carriers.layers.binary_search(&tile.layer).is_ok(),
        }
    }

    pub(crate) fn mark_as_press(&mut self, body: BodyHandle) {
        self.carriers.set(CarrierState { is_press: true, ..self.carriers.get(body) });
    }

    pub(crate) fn mark_layer_as_press(&mut self, layer: TileLayerId) {
        if let Err(at) = self.carriers.layers.binary_search(&layer) {
            self.carriers.layers.insert(at, layer);
        }
    }

    /// How far a body has moved while taking its riders along.
    pub(crate) fn carried_travel(&self, body: BodyHandle) -> DVec2 {
        self.carriers.get(body).travel
    }

    /// Adds to a body's carried travel, and clears its mark as a press.
    pub(crate) fn add_carried_travel(&mut self, body: BodyHandle, by: DVec2) {
        self.carriers.set(CarrierState {
            body,
            travel: self.carried_travel(body) + by,
            is_press: false,
        });
    }
}
