//! Moving the bodies of a set, one at a time or all at once.

use fearless_simd::prelude::*;

use super::arrivals::{LastMove, Tick};
use super::set::BodySet;
use crate::bvh::Bvh;
use crate::geometry::Vec2;
use crate::parallel;
use crate::simd::{Isa, LANES, bits, dispatch, lanes_below, load_padded};

/// A pass that only copies columns needs this many rows to repay waking a thread.
const ROWS_PER_COPY_TASK: usize = 100_000;

impl BodySet {
    /// Moves a body. One that stays where it is keeps its last move.
    #[inline]
    pub fn set_position(&mut self, row: usize, position: Vec2, now: Tick) {
        let (mut motion, last) = (position - self.position(row), self.arrivals.last_move(row));
        if motion != Vec2::ZERO {
            // No mover has moved between two moves in a row, so to a mover they are one.
            if last.at.0.wrapping_add(1) == now.0 {
                motion += last.motion;
            }
            self.arrivals.record(row, LastMove { motion, at: now });
        }
        self.relocate(row, position);
    }

    /// Changes a body's position, and records no move.
    #[inline]
    pub fn relocate(&mut self, row: usize, position: Vec2) {
        (self.xs[row], self.ys[row]) = position.into();
        self.positions_version.outdate();
        self.reindex(row, Bvh::replace);
    }

    /// As [`Self::set_position`] for the unfixed bodies from a row on, or with no time as
    /// [`Self::relocate`].
    pub fn set_positions(
        &mut self,
        isa: Isa,
        first: usize,
        [xs, ys]: [&[f32]; 2],
        now: Option<Tick>,
    ) {
        self.positions_version.outdate();
        self.discard_index();
        let (own_xs, own_ys) = (&mut self.xs.flat_mut()[first..], &mut self.ys.flat_mut()[first..]);
        let Some(now) = now else { return copy_axes([own_xs, own_ys], [xs, ys]) };
        let ([motion_xs, motion_ys], moved_at) = self.arrivals.columns_mut();
        let (mut motion_xs, mut motion_ys, mut moved_at) =
            (&mut motion_xs[first..], &mut motion_ys[first..], &mut moved_at[first..]);
        let (mut own_xs, mut own_ys) = (own_xs, own_ys);
        let tasks = parallel::task_count(xs.len(), ROWS_PER_COPY_TASK);
        let jobs = (0..tasks).map(|task| {
            let rows = parallel::share(xs.len(), task, tasks);
            let columns = [&mut own_xs, &mut own_ys, &mut motion_xs, &mut motion_ys]
                .map(|column| parallel::take(column, rows.len()));
            (columns, parallel::take(&mut moved_at, rows.len()), rows)
        });
        parallel::for_each_job(jobs, |([own_xs, own_ys, motion_xs, motion_ys], moved_at, rows)| {
            let (xs, ys) = (&xs[rows.clone()], &ys[rows]);
            dispatch!(isa, _simd => {
                move_rows(xs, ys, own_xs, own_ys, motion_xs, motion_ys, moved_at, now)
            });
        });
    }

    /// Takes the body to have appeared where it is now, so that the next sweep starts from here.
    pub fn restart(&mut self, row: usize, now: Tick) {
        self.start_here(row);
        self.paces[row] = 1.0;
        self.arrivals.record(row, LastMove { motion: Vec2::ZERO, at: now });
        self.arrivals.placed_at[row] = now;
        self.path_log.restart(self.handles[row], self.flags[row]);
    }

    #[inline]
    pub fn start_here(&mut self, row: usize) {
        (self.start_xs[row], self.start_ys[row]) = self.position(row).into();
    }

    pub fn start_all_here(&mut self) {
        copy_axes(
            [self.start_xs.flat_mut(), self.start_ys.flat_mut()],
            [self.xs.flat(), self.ys.flat()],
        );
    }

    /// How many unfixed bodies from a row on are not at these positions. It stops counting soon after `most`.
    pub fn count_moved(&self, isa: Isa, first: usize, new: [&[f32]; 2], most: usize) -> usize {
        let (len, mut count) = (new[0].len(), 0);
        dispatch!(isa, simd => for start in (0..len).step_by(LANES) {
            count += self.moved_lanes(simd, first, new, start).count_ones() as usize;
            if count > most {
                break;
            }
        });
        count
    }

    /// The next of those positions, from `next` on, at which its body is not.
    pub fn next_moved(
        &self,
        isa: Isa,
        first: usize,
        new: [&[f32]; 2],
        next: usize,
    ) -> Option<usize> {
        dispatch!(isa, simd => {
            for start in (next..new[0].len()).step_by(LANES) {
                let lanes = self.moved_lanes(simd, first, new, start);
                if lanes != 0 {
                    return Some(start + lanes.trailing_zeros() as usize);
                }
            }
            None
        })
    }

    #[inline(always)]
    fn moved_lanes<S: Simd>(
        &self,
        simd: S,
        first: usize,
        [xs, ys]: [&[f32]; 2],
        start: usize,
    ) -> u32 {
        let x = load_padded(simd, xs, start).to_bits()
            ^ load_padded(simd, self.xs.flat(), first + start).to_bits();
        let y = load_padded(simd, ys, start).to_bits()
            ^ load_padded(simd, self.ys.flat(), first + start).to_bits();
        !bits((x | y).simd_eq(0)) & lanes_below(xs.len() - start)
    }
}

/// Calls `run` for x and for y: on a thread each, if there are enough rows to repay that.
pub(crate) fn for_each_axis<T: Send>(
    rows: usize,
    axes: &mut [T; 2],
    run: impl Fn(usize, &mut T) + Sync,
) {
    if parallel::task_count(rows, ROWS_PER_COPY_TASK) > 1 {
        parallel::for_each(axes, run);
    } else {
        axes.iter_mut().enumerate().for_each(|(axis, state)| run(axis, state));
    }
}

/// Each column is an argument of its own, so that the compiler knows that none overlap.
#[inline(always)]
#[expect(clippy::too_many_arguments)]
fn move_rows(
    new_xs: &[f32],
    new_ys: &[f32],
    xs: &mut [f32],
    ys: &mut [f32],
    motion_xs: &mut [f32],
    motion_ys: &mut [f32],
    moved_at: &mut [Tick],
    now: Tick,
) {
    let len = new_xs.len();
    let (new_ys, xs, ys) = (&new_ys[..len], &mut xs[..len], &mut ys[..len]);
    let (motion_xs, motion_ys) = (&mut motion_xs[..len], &mut motion_ys[..len]);
    for (at, moved_at) in moved_at[..len].iter_mut().enumerate() {
        let (x, y) = (new_xs[at] - xs[at], new_ys[at] - ys[at]);
        let has_moved = (x != 0.0) | (y != 0.0);
        (xs[at], ys[at]) = (new_xs[at], new_ys[at]);
        let is_continued = moved_at.0.wrapping_add(1) == now.0;
        let (x, y) = if is_continued { (x + motion_xs[at], y + motion_ys[at]) } else { (x, y) };
        motion_xs[at] = if has_moved { x } else { motion_xs[at] };
        motion_ys[at] = if has_moved { y } else { motion_ys[at] };
        moved_at.0 = if has_moved { now.0 } else { moved_at.0 };
    }
}

fn copy_axes(mut to: [&mut [f32]; 2], from: [&[f32]; 2]) {
    for_each_axis(from[0].len(), &mut to, |axis, to| {
        to[..from[axis].len()].copy_from_slice(from[axis])
    });
}
