//! Reading and setting the poses of many bodies at once.

use super::World;
use crate::bodies::Arrival;
use crate::bodies::BodyId;
use crate::bodies::most_searched_alone;
use crate::bodies::{FIXED, for_each_axis};
use crate::error::{Culprit, Error};
use crate::geometry::{MAX_COORDINATE, Rotation, Vec2};
use crate::ids::BodyHandle;
use crate::profile::zone;
use crate::simd::dispatch;

/// How a body gets to a new position.
#[derive(Clone, Copy, PartialEq)]
enum Travel {
    Swept,
    Teleport,
}

/// The columns hold every body that is not fixed, disabled ones included. A new body goes at the
/// end, and a removal moves the last body into the gap, as `Vec::swap_remove` does.
impl World {
    /// The bodies in the columns, in order.
    pub fn handles(&self) -> &[BodyHandle] {
        self.store.moving.handles.flat()
    }

    /// A body's place in the columns. Fixed and removed bodies have none.
    #[inline]
    pub fn index_of(&self, handle: BodyHandle) -> Option<usize> {
        self.store.find(handle).ok().filter(|body| !body.is_fixed()).map(|body| body.row)
    }

    /// The columns of x and of y.
    pub fn positions(&self) -> (&[f32], &[f32]) {
        (self.store.moving.xs.flat(), self.store.moving.ys.flat())
    }

    /// Moves every body in the columns.
    ///
    /// # Errors
    /// A slice of the wrong length, or a bad coordinate. No body then moves.
    pub fn set_positions(&mut self, xs: &[f32], ys: &[f32]) -> Result<(), Error> {
        zone!("set positions");
        self.check_positions(self.handles(), xs, ys)?;
        self.store.set_positions(self.detector.isa(), 0, [xs, ys], Arrival::Recorded);
        Ok(())
    }

    /// Moves some bodies, fixed or not, as [`set_position`](Self::set_position) would one by one.
    ///
    /// # Errors
    /// A stale handle, a slice of the wrong length, or a bad coordinate. No body then moves.
    pub fn set_positions_of(
        &mut self,
        bodies: &[BodyHandle],
        xs: &[f32],
        ys: &[f32],
    ) -> Result<(), Error> {
        self.place_each(bodies, xs, ys, Travel::Swept)
    }

    /// Moves some bodies, fixed or not, as [`teleport`](Self::teleport) would one by one.
    ///
    /// # Errors
    /// A stale handle, a slice of the wrong length, or a bad coordinate. No body then moves.
    pub fn teleport_many(
        &mut self,
        bodies: &[BodyHandle],
        xs: &[f32],
        ys: &[f32],
    ) -> Result<(), Error> {
        self.place_each(bodies, xs, ys, Travel::Teleport)
    }

    /// Turns every body in the columns.
    ///
    /// # Errors
    /// A slice of the wrong length, or a bad rotation. No body then turns.
    pub fn set_rotations(&mut self, rotations: &[Rotation]) -> Result<(), Error> {
        zone!("set rotations");
        check_rotations(self.handles(), rotations)?;
        (0..).zip(rotations).for_each(|(row, &rotation)| self.turn_among_many(row, rotation));
        Ok(())
    }

    /// Turns some bodies, fixed or not, as [`set_rotation`](Self::set_rotation) would one by one.
    ///
    /// # Errors
    /// A stale handle, a slice of the wrong length, or a bad rotation. No body then turns.
    pub fn set_rotations_of(
        &mut self,
        bodies: &[BodyHandle],
        rotations: &[Rotation],
    ) -> Result<(), Error> {
        zone!("set rotations");
        check_rotations(bodies, rotations)?;
        bodies.iter().try_for_each(|&body| self.store.id_of(body).map(drop))?;
        for (&body, &rotation) in bodies.iter().zip(rotations) {
            self.turn_among_many(self.store.id_of(body)?, rotation);
        }
        Ok(())
    }

    #[inline]
    fn turn_among_many(&mut self, id: BodyId, rotation: Rotation) {
        // Once many bodies have changed, building the index again costs less than editing it.
        if !self.store.changes.is_complete
            && id & FIXED == 0
            && self.store.moving.index.get().is_some()
        {
            self.store.moving.discard_index();
        }
        self.store.set_rotation(id, rotation);
    }

    fn place_each(
        &mut self,
        bodies: &[BodyHandle],
        xs: &[f32],
        ys: &[f32],
        travel: Travel,
    ) -> Result<(), Error> {
        zone!("set positions");
        self.check_positions(bodies, xs, ys)?;
        if travel == Travel::Swept
            && bodies.len() > most_searched_alone(self.store.moving.len())
            && let Some(rows) = self.store.run_of(bodies)
        {
            self.store.set_positions(self.detector.isa(), rows.start, [xs, ys], Arrival::Recorded);
            return Ok(());
        }
        let mut fixed = 0;
        for &handle in bodies {
            fixed += usize::from(self.store.id_of(handle)? & FIXED != 0);
        }
        self.store.expect_moves(false, bodies.len() - fixed);
        self.store.expect_moves(true, fixed);
        for ((&handle, &x), &y) in bodies.iter().zip(xs).zip(ys) {
            let id = self.store.id_of(handle)?;
            if travel == Travel::Teleport || id & FIXED != 0 {
                self.contacts.preserve(&self.store, id);
            }
            self.store.set_position(id, Vec2::new(x, y));
            if travel == Travel::Teleport {
                let now = self.store.clock;
                let (set, row) = self.store.edit(id);
                set.restart(row, now);
            }
        }
        Ok(())
    }

    fn check_positions(&self, bodies: &[BodyHandle], xs: &[f32], ys: &[f32]) -> Result<(), Error> {
        Error::check_len("xs", xs.len(), bodies.len())?;
        Error::check_len("ys", ys.len(), bodies.len())?;
        let (isa, mut are_valid) = (self.detector.isa(), [false; 2]);
        for_each_axis(xs.len(), &mut are_valid, |axis, is_valid| {
            *is_valid = dispatch!(isa, _simd => within_limit([xs, ys][axis]));
        });
        if are_valid != [true; 2] {
            for ((&x, &y), &handle) in xs.iter().zip(ys).zip(bodies) {
                Vec2::new(x, y).check().map_err(Error::body(Culprit::Handle(handle)))?;
            }
        }
        Ok(())
    }
}

fn check_rotations(bodies: &[BodyHandle], rotations: &[Rotation]) -> Result<(), Error> {
    Error::check_len("rotations", rotations.len(), bodies.len())?;
    let mut pairs = rotations.iter().zip(bodies);
    pairs.try_for_each(|(rotation, &body)| {
        rotation.check().map_err(Error::body(Culprit::Handle(body)))
    })
}

/// Whether every value is within the coordinate limit. Absolute values order as their bits do, with
/// NaN greatest, so this takes an integer maximum, which vectorizes.
#[inline(always)]
fn within_limit(values: &[f32]) -> bool {
    let mut largest = 0;
    for value in values {
        largest = largest.max(value.abs().to_bits());
    }
    largest <= MAX_COORDINATE.to_bits()
}
