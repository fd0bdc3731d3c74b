//! Resolving overlaps among many bodies at once, by Jacobi iteration on their positions.
//!
//! Each round finds every overlap first and then moves every body, so no body has the advantage of
//! going first. A task owns a range of rows, and combines their overlaps with order-independent
//! operations, so the contacts need no sorting.
//!
//! In this module, a wall is a tile or a fixed body.

mod extremes;
mod half_planes;
mod nearby;
mod occupancy;
mod overlaps;
mod push;
mod push_sum;
mod walk;
mod walls;

use std::ops::Range;

use self::occupancy::WallOccupancy;
use self::overlaps::Piles;
use super::World;
use super::set::BodySet;
use crate::error::Error;
use crate::geometry::Vec2;
use crate::parallel;

/// With fewer bodies than this for each task, waking a thread costs more than it saves.
const LEAST_BODIES_PER_TASK: usize = 2048;

/// How far [`World::separate`] got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// The number of rounds that moved something.
    pub rounds: u32,
    /// The depth of the deepest overlap that is left: zero if none is.
    pub deepest: f32,
}

/// The buffers for separating bodies and for moving crowds.
#[derive(Default)]
pub(super) struct Separator {
    /// The positions of the unfixed bodies when the call began, and their current positions.
    original: Vec<Vec2>,
    positions: Vec<Vec2>,
    priorities: Priorities,
    piles: Piles,
    occupancy: WallOccupancy,
    push: push::Buffers,
    walk: walk::Buffers,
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

impl World {
    /// Calls `run` with the buffers, whose positions start as the bodies'. `run` must write its
    /// result to the bodies; if it fails, they are put back where they were.
    fn with_separator<T>(
        &mut self,
        run: impl FnOnce(&mut Self, &mut Separator) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut separator = std::mem::take(&mut self.scratch.separator);
        let (xs, ys) = self.positions();
        separator.original.clear();
        separator.original.extend(xs.iter().zip(ys).map(|(&x, &y)| Vec2::new(x, y)));
        separator.positions.clone_from(&separator.original);
        let outcome = run(self, &mut separator);
        if outcome.is_err() {
            place(&mut self.store.moving, &separator.original);
        }
        self.scratch.separator = separator;
        outcome
    }
}

fn place(set: &mut BodySet, positions: &[Vec2]) {
    for ((x, y), position) in set.xs.flat_mut().iter_mut().zip(set.ys.flat_mut()).zip(positions) {
        (*x, *y) = (*position).into();
    }
    set.discard_index();
}

/// Splits a column among parallel tasks. Each gets its own state, its range of rows and their
/// items.
fn for_each_share<State: Default + Send, Item: Send>(
    states: &mut Vec<State>,
    mut column: &mut [Item],
    run: impl Fn(&mut State, Range<usize>, &mut [Item]) + Sync,
) {
    let len = column.len();
    let count = parallel::task_count(len, LEAST_BODIES_PER_TASK);
    let jobs = parallel::states(states, count).iter_mut().enumerate().map(|(task, state)| {
        let rows = parallel::share(len, task, count);
        (state, parallel::take(&mut column, rows.len()), rows)
    });
    parallel::for_each_job(jobs, |(state, items, rows)| run(state, rows, items));
}
