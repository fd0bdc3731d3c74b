//! Moving many bodies in one call, and pushing them apart.

use std::sync::PoisonError;

use super::World;
use crate::bodies::{Arrival, BodyCells, BodyRef};
use crate::crowd::{CrowdBuffers, Separation, Softness};
use crate::error::Error;
use crate::geometry::{DVec2, Vec2};
use crate::ids::BodyHandle;
use crate::mover::Surroundings;
use crate::query::Queries;

impl World {
    /// Moves each of some unfixed bodies by its displacement, as far as there is room, in parallel.
    ///
    /// They slide along tiles and fixed bodies and never enter them, as in
    /// [`move_body`](Self::move_body). They go around each other or wait, and ease out of any
    /// overlap, so a crowd packs without stacking however long it presses toward one point. Packed
    /// bodies overlap by about the [softness](Self::set_crowd_softness).
    ///
    /// A body shoves those of lower [priority](crate::Body::priority) aside, unless they are
    /// cornered. Bodies that are not listed stay, and the crowd goes around them, except for those
    /// that stop at solids. Sensors and bodies with open sides meet only tiles and fixed bodies. A
    /// move ends at the coordinate limit.
    ///
    /// A body takes a step for each two fifths of its radius that it covers, up to 32.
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
        let (softness, (world, cells, buffers)) = (self.crowd_softness, self.for_crowd());
        let CrowdBuffers { rounds, walker, .. } = buffers;
        walker.walk(&world, cells, rounds, softness, bodies, [dxs, dys])?;
        let walker = &self.scratch.crowd.walker;
        self.store.set_positions(
            self.detector.isa(),
            0,
            [&walker.xs, &walker.ys],
            Arrival::Unrecorded,
        );
        self.store.moving.paces.flat_mut().copy_from_slice(&walker.paces);
        Ok(())
    }

    /// As [`move_crowd`](Self::move_crowd), and replaces the contents of `progress` with how far each
    /// body got along its displacement. That is 1 for all of it or for a body that had none, about 0
    /// for one that is blocked, less for one that was pushed back, and more for one that was pushed along.
    ///
    /// # Errors
    /// As for [`move_crowd`](Self::move_crowd). `progress` is then empty.
    pub fn move_crowd_with_progress(
        &mut self,
        bodies: &[BodyHandle],
        dxs: &[f32],
        dys: &[f32],
        progress: &mut Vec<f32>,
    ) -> Result<(), Error> {
        progress.clear();
        let mut starts = std::mem::take(&mut self.scratch.crowd.starts);
        starts.clear();
        starts.extend(bodies.iter().flat_map(|&body| self.body(body)).map(BodyRef::position));
        let outcome = self.move_crowd(bodies, dxs, dys).map(|()| {
            let ends = bodies.iter().flat_map(|&body| self.body(body)).map(BodyRef::position);
            progress.extend(ends.zip(&starts).zip(dxs.iter().zip(dys)).map(
                |((end, &start), (&x, &y))| {
                    let (by, moved) =
                        (DVec2::from(Vec2::new(x, y)), DVec2::from(end) - start.into());
                    if end == start + Vec2::new(x, y) || by == DVec2::ZERO {
                        1.0
                    } else {
                        (moved.dot(by) / by.dot(by)) as f32
                    }
                },
            ));
        });
        self.scratch.crowd.starts = starts;
        outcome
    }

    /// The overlap at which a body in a crowd stops, as a share of its radius.
    pub fn crowd_softness(&self) -> f32 {
        self.crowd_softness.get()
    }

    /// Sets the overlap at which a body in a crowd stops, as a share of its radius. The default is a
    /// sixth. A softer crowd packs tighter, and flows a little faster through doors.
    ///
    /// # Errors
    /// If it is not from 0.01 to 1.
    pub fn set_crowd_softness(&mut self, softness: f32) -> Result<(), Error> {
        self.crowd_softness = Softness::new(softness)?;
        Ok(())
    }

    /// Pushes overlapping bodies apart, in up to `max_rounds` rounds. A pair parts in a round or two;
    /// a packed crowd takes many to get close.
    ///
    /// Fixed bodies stay, the body of lower [priority](crate::Body::priority) gives way, and equals
    /// share the move. Sensors and bodies with open sides take no part. A body in a tile or a fixed
    /// body comes out, and none is pushed into those that it meets, however thin. Unless two bodies are
    /// alike in place, size, priority and user data, the result does not depend on the order of
    /// insertion beyond rounding.
    ///
    /// Contacts and events change only at the next update.
    ///
    /// # Errors
    /// As for [`update`](Self::update). No body then moves.
    pub fn separate(&mut self, max_rounds: u32) -> Result<Separation, Error> {
        let (world, cells, CrowdBuffers { rounds, separator, .. }) = self.for_crowd();
        let separation = separator.separate(&world, cells, rounds, max_rounds)?;
        if separation.rounds > 0 {
            let separator = &self.scratch.crowd.separator;
            self.store.set_positions(
                self.detector.isa(),
                0,
                [&separator.xs, &separator.ys],
                Arrival::Unrecorded,
            );
        }
        Ok(separation)
    }

    fn for_crowd(&mut self) -> (Surroundings<'_>, &mut BodyCells, &mut CrowdBuffers) {
        let Self { store, tiles, carriers, detector, scratch, .. } = self;
        let queries =
            Queries { isa: detector.isa(), pair_limit: detector.pair_limit(), store, tiles };
        let scratch = &mut **scratch;
        let cells = scratch.cells.get_mut().unwrap_or_else(PoisonError::into_inner);
        (Surroundings { queries, carriers }, cells, &mut scratch.crowd)
    }
}
