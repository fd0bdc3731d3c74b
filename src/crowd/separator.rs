//! The two calls, and the buffers that they share.

use super::occupancy::WallOccupancy;
use super::overlaps::Piles;
use super::push::{PushBuffers, Separation};
use super::push_sum::Scale;
use super::stage::Stage;
use super::walk::WalkBuffers;
use super::walls::WorldWalls;
use crate::bodies::BodySet;
use crate::error::Error;
use crate::geometry::Vec2;
use crate::ids::BodyHandle;
use crate::profile::zone;

/// The buffers for separating bodies and for moving crowds.
#[derive(Default)]
pub(crate) struct Separator {
    /// The positions of the unfixed bodies when the call began, and their current positions.
    original: Vec<Vec2>,
    positions: Vec<Vec2>,
    priorities: Priorities,
    piles: Piles,
    occupancy: WallOccupancy,
    push: PushBuffers,
    walk: WalkBuffers,
}

/// The priority of each unfixed body. Reading them from the records is slow, so they are kept until
/// those change.
#[derive(Default)]
struct Priorities {
    values: Vec<i32>,
    version: Option<u64>,
}

impl Priorities {
    /// The priorities by row, or an empty slice if all are zero.
    fn of(&mut self, set: &BodySet) -> &[i32] {
        if self.version.replace(set.version.get()) != Some(set.version.get()) {
            self.values.clear();
            if set.counts.ranked > 0 {
                self.values
                    .extend(set.records.flat().iter().map(|record| record.properties.priority));
            }
        }
        &self.values
    }
}

impl Separator {
    pub fn separate(&mut self, stage: &mut Stage, max_rounds: u32) -> Result<Separation, Error> {
        zone!("separate");
        self.run(stage, |stage, Self { positions, priorities, piles, occupancy, push, .. }| {
            let mut rounds = 0;
            loop {
                let deepest = stage.find_overlaps(piles)?;
                if rounds == max_rounds || deepest == 0.0 {
                    return Ok(Separation { rounds, deepest });
                }
                let world = &stage.surroundings();
                if rounds == 0 {
                    occupancy.build(&world.queries);
                }
                let (scale, walls) =
                    (Scale::for_depths_up_to(deepest), WorldWalls::new(world, occupancy));
                let priorities = priorities.of(&stage.store.moving);
                if !push.round(walls, stage.overlaps(), priorities, scale, positions) {
                    return Ok(Separation { rounds, deepest });
                }
                stage.place(positions);
                rounds += 1;
            }
        })
    }

    pub fn walk(
        &mut self,
        stage: &mut Stage,
        bodies: &[BodyHandle],
        displacements: [&[f32]; 2],
    ) -> Result<(), Error> {
        zone!("move crowd");
        self.run(
            stage,
            |stage, Self { original, positions, priorities, piles, occupancy, walk, .. }| {
                let priorities = priorities.of(&stage.store.moving);
                let steps = walk.register_agents(stage.store, priorities, bodies, displacements)?;
                occupancy.build(&stage.surroundings().queries);
                for step in 0..steps {
                    walk.predict_positions(
                        &mut stage.store.moving,
                        [original, positions],
                        step,
                        steps,
                    );
                    stage.find_overlaps(piles)?;
                    walk.step(
                        WorldWalls::new(&stage.surroundings(), occupancy),
                        stage.overlaps(),
                        positions,
                    );
                }
                stage.place(positions);
                Ok(())
            },
        )
    }

    /// Calls `run` with the buffers, whose positions start as the bodies'. `run` must write its
    /// result to the bodies; if it fails, they are put back where they were.
    fn run<T>(
        &mut self,
        stage: &mut Stage,
        run: impl FnOnce(&mut Stage, &mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let set = &stage.store.moving;
        self.original.clear();
        self.original
            .extend(set.xs.flat().iter().zip(set.ys.flat()).map(|(&x, &y)| Vec2::new(x, y)));
        self.positions.clone_from(&self.original);
        run(stage, self).inspect_err(|_| stage.place(&self.original))
    }
}
