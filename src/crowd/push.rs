//! The Jacobi iterations (rounds) of `World::separate`: each body combines the pushes from its
//! overlaps, and then moves by the result as far as the walls allow.

use std::cmp::Ordering;
use std::ops::Range;

use super::nearby::{MoveKind, NearbyWalls};
use super::push_sum::{PushSum, Scale};
use super::shares::for_each_share;
use super::walls::{Moves, WorldWalls};
use crate::bodies::FIXED;
use crate::detector::Contact;
use crate::geometry::{MAX_COORDINATE, Vec2};
use crate::ids::BodyIndex;
use crate::profile::zone;
use crate::scratch::keep_headroom;
use crate::simd::prefetch;

/// How far [`World::separate`](crate::World::separate) got.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// The number of rounds that moved something.
    pub rounds: u32,
    /// The depth of the deepest overlap that is left: zero if none is.
    pub deepest: f32,
}

#[derive(Default)]
pub(super) struct PushBuffers {
    tasks: Vec<Task>,
}

#[derive(Default)]
struct Task {
    /// The pushes of fixed bodies, each with the row that it is for.
    by_walls: Vec<(u32, Vec2)>,
    /// The combined pushes of unfixed bodies for each of the task's rows, and a bit for each row that
    /// has any. Both are all zero between rounds.
    by_bodies: Vec<PushSum>,
    pushed: Vec<u64>,
    moves: Moves,
    nearby: NearbyWalls,
    has_moved: bool,
}

impl PushBuffers {
    /// Returns whether anything moved.
    pub fn round(
        &mut self,
        walls: WorldWalls,
        contacts: &[Contact],
        priorities: &[i32],
        scale: Scale,
        positions: &mut [Vec2],
    ) -> bool {
        zone!("push apart");
        self.tasks.iter_mut().for_each(|task| task.has_moved = false);
        for_each_share(&mut self.tasks, positions, |task, rows, positions| {
            task.gather_pushes(contacts, rows.clone(), priorities, scale);
            // Push a body out of fixed bodies first, so that a crowd cannot press it through them.
            task.leave_walls(walls, scale, rows.start, positions);
            task.leave_bodies(walls, scale, rows.start, positions);
        });
        self.tasks.iter().any(|task| task.has_moved)
    }
}

impl Task {
    fn gather_pushes(
        &mut self,
        contacts: &[Contact],
        rows: Range<usize>,
        priorities: &[i32],
        scale: Scale,
    ) {
        const FETCH_AHEAD: usize = 48;
        // Pushes for other tasks' rows go to a dummy entry after the last row, which saves a branch.
        let spare = rows.len();
        self.by_walls.clear();
        self.by_bodies.resize(spare + 1, PushSum::default());
        self.pushed.resize(spare / 64 + 1, 0);
        let (by_bodies, pushed) = (&mut self.by_bodies[..=spare], &mut self.pushed[..]);
        let place = |body: BodyIndex| body.get().wrapping_sub(rows.start).min(spare);
        for (at, &Contact { a, b, normal, depth }) in contacts.iter().enumerate() {
            if let Some(coming) = contacts.get(at + FETCH_AHEAD) {
                prefetch(by_bodies, place(coming.a));
                prefetch(by_bodies, place(coming.b));
            }
            let (mut first, mut second, mut share) = (place(a), place(b), 0.5);
            if first.min(second) == spare {
                continue;
            }
            if (a.0 | b.0) & FIXED != 0 {
                self.by_walls.push(if first == spare {
                    (b.0, normal * depth)
                } else {
                    (a.0, -normal * depth)
                });
                continue;
            }
            if !priorities.is_empty() {
                match priorities[a].cmp(&priorities[b]) {
                    Ordering::Less => (second, share) = (spare, 1.0),
                    Ordering::Greater => (first, share) = (spare, 1.0),
                    Ordering::Equal => {}
                }
            }
            let push = PushSum::of(normal * (depth * share), scale);
            for (body, push) in [(first, push.reversed()), (second, push)] {
                by_bodies[body].add(push);
                pushed[body / 64] |= 1 << (body % 64);
            }
        }
        by_bodies[spare] = PushSum::default();
        pushed[spare / 64] &= !(1 << (spare % 64));
        keep_headroom(&mut self.by_walls);
    }

    fn leave_walls(
        &mut self,
        walls: WorldWalls,
        scale: Scale,
        first: usize,
        positions: &mut [Vec2],
    ) {
        self.by_walls.sort_unstable_by_key(|&(row, _)| row);
        for pushes in self.by_walls.chunk_by(|a, b| a.0 == b.0) {
            let row = pushes[0].0 as usize;
            let from = positions[row - first];
            let mut sum = PushSum::default();
            pushes.iter().for_each(|&(_, push)| sum.add(PushSum::of(push, scale)));
            let goal = moved_at_least(from, sum.combined(scale));
            positions[row - first] =
                walls.end_of_push(row, [from, goal], MoveKind::Exit, &mut self.nearby);
            self.has_moved |= positions[row - first] != from;
        }
    }

    fn leave_bodies(
        &mut self,
        walls: WorldWalls,
        scale: Scale,
        first: usize,
        positions: &mut [Vec2],
    ) {
        self.moves.restart(positions.len());
        for (word, bits) in self.pushed.iter_mut().enumerate() {
            let mut bits = std::mem::take(bits);
            while bits != 0 {
                let body = word * 64 + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let (from, push) = (positions[body], std::mem::take(&mut self.by_bodies[body]));
                let goal = moved_at_least(from, push.combined(scale));
                self.moves.push(first + body, goal);
            }
        }
        let mut has_moved = walls.make_clear_moves(&mut self.moves, first, positions);
        for (row, goal) in self.moves.iter() {
            let from = positions[row - first];
            positions[row - first] =
                walls.end_of_push(row, [from, goal], MoveKind::Push, &mut self.nearby);
            has_moved |= positions[row - first] != from;
        }
        self.has_moved |= has_moved;
    }
}

/// Adds `by` to a position, rounding in the direction of the move. Otherwise an overlap smaller
/// than the spacing of floats would never be resolved.
#[inline(always)]
fn moved_at_least(position: Vec2, by: Vec2) -> Vec2 {
    let axis = |from: f32, by: f32| {
        let to = from + by;
        let falls_short = (f64::from(to) - f64::from(from)).abs() < f64::from(by.abs());
        // Adding one to a float's bits steps away from zero, and subtracting one steps toward it.
        // This has no branch to mispredict.
        let step = if (to < 0.0) == (by < 0.0) { 1 } else { u32::MAX };
        let step = std::hint::select_unpredictable(falls_short & (to != 0.0), step, 0);
        f32::from_bits(to.to_bits().wrapping_add(step)).clamp(-MAX_COORDINATE, MAX_COORDINATE)
    };
    Vec2::new(axis(position.x, by.x), axis(position.y, by.y))
}
