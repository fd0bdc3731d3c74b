//! The public entry point for moving a crowd.
//!
//! The algorithm is in `world/separate/walk.rs`. This module supplies its fallback: the mover, for
//! the moves that a short slide along the walls cannot resolve.

use crate::error::Error;
use crate::geometry::Vec2;
use crate::ids::BodyHandle;
use crate::mover::Mover;
use crate::profile::zone;
use crate::world::{BodyRef, World};

impl World {
    /// Moves each of some unfixed bodies by its displacement, as far as there is room, in parallel.
    ///
    /// They slide along tiles and fixed bodies and never enter them, as in
    /// [`move_body`](Self::move_body). They go around each other or wait, and ease out of any
    /// overlap, so a crowd packs without stacking however long it presses toward one point. Packed
    /// bodies overlap by about a sixth of their radius.
    ///
    /// A body shoves those of lower [priority](crate::Body::priority) aside, unless they are
    /// cornered. Bodies that are not listed stay, and the crowd gives way to them. Sensors and
    /// bodies with open sides meet only tiles and fixed bodies. A move ends at the coordinate
    /// limit.
    ///
    /// It takes one step for each three quarters of its radius that the quickest body covers, up
    /// to 32, and a step costs about as much as a round of [`separate`](Self::separate).
    ///
    /// ```
    /// use hitgrid::{Body, Shape, World};
    ///
    /// let mut world = World::new();
    /// let runner = |x| Body::new(Shape::circle(5.0)).at([x, 0.0]);
    /// let runners = world.insert_many(&[runner(0.0), runner(-30.0)])?;
    /// world.insert(Body::new(Shape::rectangle([2.0, 99.0])).at([21.0, 0.0]).fixed())?;
    ///
    /// world.move_crowd(&runners, &[25.0, 25.0], &[4.0, 4.0])?;
    /// assert_eq!(world.positions().0, [15.0, -5.0]);
    /// # Ok::<(), hitgrid::Error>(())
    /// ```
    ///
    /// # Errors
    /// A stale handle, a body that is fixed or is listed twice, a slice of the wrong length, a bad
    /// displacement, or as for [`update`](Self::update). No body then moves.
    pub fn move_crowd(
        &mut self,
        bodies: &[BodyHandle],
        dxs: &[f32],
        dys: &[f32],
    ) -> Result<(), Error> {
        zone!("move crowd");
        self.walk_crowd(bodies, [dxs, dys], slide)
    }
}

/// A move that would pass the coordinate limit is not made.
fn slide(world: &World, body: BodyRef, from: Vec2, by: Vec2) -> Vec2 {
    let moved = world.slide_among_fixed(body, from, by, &Mover::default());
    moved.map_or(from, |moved| moved.position)
}
