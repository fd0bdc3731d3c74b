//! Running one round: sorting its bodies, and sharing their blocks among tasks.

use std::ops::Range;

use super::flock::{Flock, Members, Role, Traits};
use super::neighbors::FlockView;
use super::occupancy::WallOccupancy;
use super::walls::WorldWalls;
use crate::bodies::{BodyCells, CellGroups, Discs};
use crate::broad::Budget;
use crate::broad::layers::LayerFilter;
use crate::error::Error;
use crate::mover::Surroundings;
use crate::parallel::{self, Scatter};
use crate::scratch::{keep_headroom, room};
use crate::simd::LANES;

/// With fewer blocks than this for each task, waking a thread costs more than it saves.
const BLOCKS_PER_TASK: usize = 4;

#[derive(Default)]
pub(crate) struct Rounds {
    pub(super) traits: Traits,
    pub(super) flock: Flock,
    occupancy: WallOccupancy,
    /// The grids for the rounds after the first, whose bodies are no longer where the world has them.
    later: LaterGrids,
    is_later: bool,
}

#[derive(Default)]
struct LaterGrids {
    groups: CellGroups,
    radii: Vec<f32>,
    filters: Vec<LayerFilter>,
    centers: [Vec<f32>; 2],
}

impl Rounds {
    /// Readies what every round of a call reads.
    pub(super) fn begin(&mut self, world: &Surroundings<'_>, cells: &mut BodyCells) {
        let set = &world.queries.store.moving;
        cells.regroup(set);
        self.traits.refresh(set, cells.radii(set));
        self.occupancy.refresh(&world.queries);
    }

    /// Lines the bodies up for the first round, in the step's own grids.
    pub(super) fn line_up_first(
        &mut self,
        world: &Surroundings<'_>,
        cells: &mut BodyCells,
        roles: &[Role],
    ) {
        let set = &world.queries.store.moving;
        self.is_later = false;
        self.flock.choose_parts(&cells.groups, roles);
        self.flock.parts.iter().for_each(|part| cells.sort(world.queries.isa, set, part.group));
        let members = Members { rows: &[], xs: set.xs.flat(), ys: set.ys.flat(), roles };
        self.flock.fill(world.queries.isa, &cells.groups, members, &self.traits);
    }

    /// Lines some bodies up for a later round. They must be the same in each.
    pub(super) fn line_up_later(
        &mut self,
        world: &Surroundings<'_>,
        cells: &BodyCells,
        members: Members<'_>,
    ) {
        let (set, len) = (&world.queries.store.moving, members.roles.len());
        let rows = (0..len).map(|id| members.rows.get(id).map_or(id, |&row| row as usize));
        let LaterGrids { groups, radii, filters, centers } = &mut self.later;
        if !std::mem::replace(&mut self.is_later, true) {
            radii.clear();
            filters.clear();
            radii.extend(rows.clone().map(|row| cells.radii(set)[row]));
            filters.extend(rows.clone().map(|row| set.layer_filters[row]));
            keep_headroom(radii);
            keep_headroom(filters);
            groups.regroup(radii, filters);
        }
        let (mut xs, mut ys) = (members.xs, members.ys);
        if !cells.offsets().is_empty() {
            let [center_xs, center_ys] = centers.each_mut().map(|column| room(column, len));
            for (id, offset) in rows.map(|row| cells.offset(row)).enumerate() {
                (center_xs[id], center_ys[id]) = (xs[id] + offset.x, ys[id] + offset.y);
            }
            (xs, ys) = (center_xs, center_ys);
        }
        self.flock.choose_parts(groups, members.roles);
        self.flock
            .parts
            .iter()
            .for_each(|part| groups.sort(world.queries.isa, part.group, Discs { xs, ys, radii }));
        self.flock.fill(world.queries.isa, groups, members, &self.traits);
    }

    /// Calls `run` with each block of moving bodies, and its part of `outcomes`, in whole vectors. Then calls `take`
    /// with each moving body's id and outcome.
    pub(super) fn run<Task: Default + Send, Outcome: Copy + Default + Send>(
        &self,
        world: &Surroundings<'_>,
        cells: &BodyCells,
        (tasks, outcomes): &mut (Vec<Task>, Vec<Outcome>),
        run: impl Fn(&mut Task, &Round<'_>, &mut [Outcome]) + Sync,
        mut take: impl FnMut(usize, Outcome),
    ) -> Result<(), Error> {
        let (queries, flock) = (&world.queries, &self.flock);
        let groups = if self.is_later { &self.later.groups } else { &cells.groups };
        let set = &queries.store.moving;
        let pairs = &Budget::of_pairs((queries.pair_limit as u64).saturating_mul(2));
        let view = FlockView { isa: queries.isa, set, groups, flock, pairs };
        let walls = WorldWalls::new(world, &self.occupancy);
        let outcomes = room(outcomes, flock.padded_len());
        let (count, places) = (
            parallel::uneven_task_count(flock.blocks.len(), BLOCKS_PER_TASK),
            Scatter::new(outcomes),
        );
        parallel::for_each(parallel::states(tasks, count), move |index, task| {
            for block in &flock.blocks[parallel::share(flock.blocks.len(), index, count)] {
                if !pairs.is_exceeded() {
                    // SAFETY: the blocks start on whole vectors, so they do not overlap when padded, and each belongs to one task.
                    let outcomes =
                        unsafe { places.part(block.1.start..block.1.end.next_multiple_of(LANES)) };
                    run(task, &Round { view, walls, block }, outcomes);
                }
            }
        });
        if pairs.is_exceeded() {
            return Err(Error::gave_up(queries.pair_limit));
        }
        for part in flock.parts.iter().filter(|part| part.roles.has(Role::MOVING)) {
            let slots = outcomes[part.slots.clone()].iter().zip(&flock.roles[part.slots.clone()]);
            for ((&outcome, role), &id) in slots.zip(&groups.grids()[part.group].ids) {
                if role.has(Role::MOVING) {
                    take(id as usize, outcome);
                }
            }
        }
        Ok(())
    }
}

/// One block of a round.
pub(super) struct Round<'a> {
    pub view: FlockView<'a>,
    pub walls: WorldWalls<'a>,
    /// Its part, and its slots.
    pub block: &'a (usize, Range<usize>),
}
