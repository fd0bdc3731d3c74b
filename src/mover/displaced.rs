//! What a move has done to other bodies so far. The world is read-only while a move is computed.

use smallvec::SmallVec;

use super::moved::Pushed;
use crate::bodies::BodyRef;
use crate::geometry::{DAabb, DVec2, PlacedShape, Vec2};
use crate::hash::HashMap;
use crate::ids::BodyHandle;

/// The new positions of the bodies that were pushed or carried. They override the world's.
#[derive(Clone, Default)]
pub(super) struct Displaced {
    pub bodies: Vec<Pushed>,
    /// Each one's place in the list, by slot.
    places: HashMap<u32, usize>,
    /// A box around every displacement, so that the world's index can still find the bodies.
    pub shifts: Option<DAabb>,
}

impl Displaced {
    #[inline]
    pub fn find(&self, body: BodyRef) -> Option<usize> {
        self.shifts.and_then(|_| self.places.get(&body.handle().slot).copied())
    }

    /// A body's position, including any displacement so far.
    #[inline]
    pub fn position(&self, body: BodyRef) -> Vec2 {
        self.find(body).map_or(body.position(), |index| self.bodies[index].position)
    }

    #[inline]
    pub fn placed<'a>(&self, body: BodyRef<'a>) -> PlacedShape<'a> {
        PlacedShape { position: self.position(body).into(), ..body.placed() }
    }

    /// Returns whether the position changed. One beyond the coordinate limit is ignored.
    pub fn set(&mut self, body: BodyRef, position: Vec2) -> bool {
        if self.position(body) == position || position.check().is_err() {
            return false;
        }
        let index = *self.places.entry(body.handle().slot).or_insert(self.bodies.len());
        match self.bodies.get_mut(index) {
            Some(pushed) => pushed.position = position,
            None => self.bodies.push(Pushed { body: body.handle(), position }),
        }
        let shift = DVec2::from(position) - body.position().into();
        let DAabb { min, max } = self.shifts.unwrap_or(DAabb { min: shift, max: shift });
        self.shifts = Some(DAabb::around([min, max, shift]));
        true
    }
}

/// The bodies that move along with the mover, and so cannot block it.
#[derive(Default)]
pub(super) struct Ignored {
    /// The platform and those that are passing on its push, in that order.
    pub chain: SmallVec<[BodyHandle; 2]>,
    /// In order of handle.
    riders: Vec<BodyHandle>,
}

impl Ignored {
    #[inline]
    pub fn contains(&self, body: BodyHandle) -> bool {
        self.chain.contains(&body) || self.riders.binary_search(&body).is_ok()
    }

    pub fn set_riders(&mut self, riders: impl IntoIterator<Item = BodyHandle>) {
        self.riders.clear();
        self.riders.extend(riders);
        self.riders.sort_unstable();
    }
}
