//! The parts of a world that a crowd moves in.

use crate::bodies::{BodyStore, TileLayers};
use crate::contacts::{Pipeline, RawContacts};
use crate::detector::Detector;
use crate::geometry::Vec2;
use crate::mover::{Carriers, Surroundings};
use crate::query::Queries;

pub(crate) struct Stage<'a> {
    pub store: &'a mut BodyStore,
    pub tiles: &'a TileLayers,
    pub carriers: &'a Carriers,
    pub detector: &'a mut Detector,
    pub pipeline: &'a mut Pipeline,
    pub found: &'a mut RawContacts,
}

impl Stage<'_> {
    pub(super) fn surroundings(&self) -> Surroundings<'_> {
        let (isa, pair_limit) = (self.detector.isa(), self.detector.pair_limit());
        let queries = Queries { isa, pair_limit, store: self.store, tiles: self.tiles };
        Surroundings { queries, carriers: self.carriers }
    }

    /// Puts the unfixed bodies at these positions.
    pub(super) fn place(&mut self, positions: &[Vec2]) {
        let set = &mut self.store.moving;
        for ((x, y), position) in set.xs.flat_mut().iter_mut().zip(set.ys.flat_mut()).zip(positions)
        {
            (*x, *y) = (*position).into();
        }
        set.discard_index();
    }
}
