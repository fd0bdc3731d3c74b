//! Reading and setting the poses of all moving bodies at once.

use super::World;
use crate::error::{Culprit, Error};
use crate::geometry::{MAX_COORDINATE, Rotation, Vec2};
use crate::ids::BodyHandle;
use crate::profile::zone;
use crate::simd::dispatch;

/// The columns hold every body that is not fixed, disabled ones included. A new body goes at the
/// end, and a removal moves the last body into the gap, as `Vec::swap_remove` does.
impl World {
    /// The bodies in the columns, in order.
    pub fn handles(&self) -> &[BodyHandle] {
        &self.store.moving.handles
    }

    /// A body's place in the columns. Fixed and removed bodies have none.
    pub fn index_of(&self, handle: BodyHandle) -> Option<usize> {
        self.store.find(handle).ok().filter(|_| !handle.is_fixed()).map(|body| body.row)
    }

    /// The columns of x and of y.
    pub fn positions(&self) -> (&[f32], &[f32]) {
        (&self.store.moving.xs, &self.store.moving.ys)
    }

    /// Moves every body in the columns.
    ///
    /// # Errors
    /// A slice of the wrong length, or a bad coordinate. No body then moves.
    pub fn set_positions(&mut self, xs: &[f32], ys: &[f32]) -> Result<(), Error> {
        zone!("set positions");
        self.check_length("xs", xs.len())?;
        self.check_length("ys", ys.len())?;
        if !dispatch!(self.detector.isa(), _simd => within_limit(xs) & within_limit(ys)) {
            for ((&x, &y), &handle) in xs.iter().zip(ys).zip(self.handles()) {
                Vec2::new(x, y).check().map_err(Error::body(Culprit::Handle(handle)))?;
            }
        }
        let set = &mut self.store.moving;
        set.xs.copy_from_slice(xs);
        set.ys.copy_from_slice(ys);
        set.discard_index();
        Ok(())
    }

    /// Turns every body in the columns.
    ///
    /// # Errors
    /// A slice of the wrong length, or a bad rotation. No body then turns.
    pub fn set_rotations(&mut self, rotations: &[Rotation]) -> Result<(), Error> {
        zone!("set rotations");
        self.check_length("rotations", rotations.len())?;
        for (rotation, &handle) in rotations.iter().zip(self.handles()) {
            rotation.check().map_err(Error::body(Culprit::Handle(handle)))?;
        }
        let set = &mut self.store.moving;
        set.discard_index();
        for (row, &rotation) in rotations.iter().enumerate() {
            set.set_rotation(row, rotation);
        }
        Ok(())
    }

    fn check_length(&self, column: &'static str, found: usize) -> Result<(), Error> {
        let expected = self.store.moving.len();
        if found == expected {
            Ok(())
        } else {
            Err(Error::LengthMismatch { column, found, expected })
        }
    }
}

/// Magnitudes order as their bits do, with NaN on top, and a maximum of integers vectorizes.
#[inline(always)]
fn within_limit(values: &[f32]) -> bool {
    let mut largest = 0;
    for value in values {
        largest = largest.max(value.abs().to_bits());
    }
    largest <= MAX_COORDINATE.to_bits()
}
