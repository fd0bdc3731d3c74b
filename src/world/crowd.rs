//! Moving many bodies in one call, and pushing them apart.

use super::World;
use crate::crowd::{Separation, Separator, Stage};
use crate::error::Error;
use crate::ids::BodyHandle;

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
        let (separator, mut stage) = self.stage();
        separator.walk(&mut stage, bodies, [dxs, dys])
    }

    /// Pushes overlapping bodies apart, in up to `max_rounds` rounds. A round costs about one and a
    /// half to three [`Detector`](crate::Detector) frames, the more among walls. A pair parts in a
    /// round or two; a packed crowd takes many to get close.
    ///
    /// Fixed bodies stay, the body of lower [priority](crate::Body::priority) gives way, and equals
    /// share the move. Sensors and bodies with open sides take no part. No body is pushed into the
    /// tiles or the fixed bodies that it meets, however thin. Unless two bodies are alike in place,
    /// size, priority and user data, the result does not depend on the order of insertion beyond
    /// rounding.
    ///
    /// Contacts and events change only at the next update.
    ///
    /// # Errors
    /// As for [`update`](Self::update). Every body is then back where it was.
    pub fn separate(&mut self, max_rounds: u32) -> Result<Separation, Error> {
        let (separator, mut stage) = self.stage();
        separator.separate(&mut stage, max_rounds)
    }

    fn stage(&mut self) -> (&mut Separator, Stage<'_>) {
        let Self { store, tiles, carriers, detector, pipeline, scratch, .. } = self;
        let scratch = &mut **scratch;
        let found = &mut scratch.found;
        (&mut scratch.separator, Stage { store, tiles, carriers, detector, pipeline, found })
    }
}
