//! Pushing overlapping bodies apart. In each round, a body sums the pushes of its neighbors, and moves
//! by that as far as the walls allow.

use std::cmp::Ordering;

use super::flock::{BLOCK, Members, Role};
use super::nearby::NearbyWalls;
use super::neighbors::Neighbors;
use super::rounds::{Round, Rounds};
use crate::bodies::BodyCells;
use crate::error::Error;
use crate::geometry::real::Real;
use crate::geometry::{DVec2, MAX_COORDINATE, Vec2};
use crate::mover::Surroundings;
use crate::profile::zone;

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
pub(crate) struct Separator {
    /// Where each unfixed body ends.
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    next: [Vec<f32>; 2],
    roles: Vec<Role>,
    /// Whether each body may be in a wall. No push takes one in, so only those are looked at again.
    may_be_buried: Vec<bool>,
    next_buried: Vec<bool>,
    work: (Vec<Task>, Vec<Push>),
}

#[derive(Default)]
struct Task {
    neighbors: Neighbors,
    nearby: NearbyWalls,
}

/// The outcome of a round for one body.
#[derive(Clone, Copy, Default)]
struct Push {
    end: Vec2,
    /// Its deepest overlap before the round, and whether it was in a wall then.
    deepest: f32,
    was_buried: bool,
}

/// The pushes on a body.
#[derive(Clone, Copy)]
struct PushSum {
    sum: DVec2,
    squares: f64,
}

impl PushSum {
    const NONE: Self = Self { sum: DVec2::ZERO, squares: 0.0 };

    #[inline(always)]
    fn add(&mut self, direction: DVec2, length: f64) {
        *self =
            Self { sum: self.sum + direction * length, squares: self.squares + length * length };
    }

    /// The sum, scaled down by as much as the pushes repeat each other: two bodies side by side lift a
    /// third once, while pushes at right angles both have their full effect, however they are turned.
    #[inline(always)]
    fn combined(self) -> Vec2 {
        // Pushes that cancel give NaN or infinity here, which the comparison turns into one.
        (self.sum * (self.squares / self.sum.dot(self.sum)).least(1.0)).rounded()
    }
}

impl Separator {
    /// Works out where every unfixed body ends. The world is not changed.
    pub fn separate(
        &mut self,
        world: &Surroundings<'_>,
        cells: &mut BodyCells,
        rounds: &mut Rounds,
        max_rounds: u32,
    ) -> Result<Separation, Error> {
        zone!("separate");
        let (
            set,
            Self { xs, ys, next: [next_xs, next_ys], roles, may_be_buried, next_buried, work },
        ) = (&world.queries.store.moving, self);
        rounds.begin(world, cells);
        for (ours, column) in
            [&mut *xs, ys, next_xs, next_ys].into_iter().zip([&set.xs, &set.ys].into_iter().cycle())
        {
            ours.clear();
            ours.extend_from_slice(column.flat());
        }
        roles.clear();
        roles.extend(
            rounds.traits.roles.iter().map(|&role| role | Role::MOVING.when(role.has(Role::SOLID))),
        );
        may_be_buried.clear();
        may_be_buried.resize(set.len(), true);
        next_buried.resize(set.len(), true);
        rounds.line_up_first(world, cells, roles);
        for round in 0.. {
            zone!("push apart");
            let (mut deepest, mut has_moved) = (0.0, false);
            let push = |task: &mut Task, block: &Round<'_>, pushes: &mut [Push]| {
                task.push(block, may_be_buried, round < max_rounds, pushes);
            };
            rounds.run(world, cells, work, push, |row, push| {
                deepest = push.deepest.most(deepest);
                has_moved |= push.end != Vec2::new(xs[row], ys[row]);
                (next_xs[row], next_ys[row]) = push.end.into();
                next_buried[row] = push.was_buried;
            })?;
            if !has_moved {
                return Ok(Separation { rounds: round, deepest });
            }
            std::mem::swap(may_be_buried, next_buried);
            std::mem::swap(xs, next_xs);
            std::mem::swap(ys, next_ys);
            rounds.line_up_later(world, cells, Members { rows: &[], xs, ys, roles });
        }
        unreachable!("the last round moves nothing")
    }
}

impl Task {
    /// Measures the overlaps of a block's bodies, and works out their moves if `moves`.
    fn push(
        &mut self,
        round: &Round<'_>,
        may_be_buried: &[bool],
        moves: bool,
        pushes: &mut [Push],
    ) {
        let Round { view, walls, block: (_, slots) } = round;
        let (flock, first) = (view.flock, slots.start);
        let (mut sums, mut deepest) = ([PushSum::NONE; BLOCK], [0.0; BLOCK]);
        self.neighbors.search(view, round.block, &|_| &[0.0; BLOCK], &mut |batch, _| {
            batch.for_each(|pair, slots| {
                let order = match flock.priorities.is_empty() {
                    true => Ordering::Equal,
                    false => view.precedence(slots),
                };
                let (at, depth) = ((slots[0] as usize - first) % BLOCK, batch.depths[pair]);
                let away = DVec2::from(Vec2::new(batch.away[0][pair], batch.away[1][pair]));
                sums[at].add(away, f64::from(depth) * 0.5 * f64::from(order as i8 + 1));
                deepest[at] = depth.most(deepest[at]);
            });
        });
        let mut ends = [[0.0; BLOCK]; 2];
        for (at, push) in pushes[..slots.len()].iter_mut().enumerate() {
            let from = flock.position(first + at);
            let end = if moves { moved_at_least(from, sums[at].combined()) } else { from };
            *push = Push { end, deepest: deepest[at], was_buried: false };
            (ends[0][at], ends[1][at]) = end.into();
        }
        for at in walls.near_moves(flock, slots.clone(), &ends) {
            let (push, row) = (&mut pushes[at], flock.rows[first + at] as usize);
            let (mut from, mut of_walls) = (flock.position(first + at), PushSum::NONE);
            if may_be_buried[row] {
                walls.for_each_way_out(row, from, &mut self.nearby, |way| {
                    of_walls.add(way / way.length(), way.length());
                    (push.deepest, push.was_buried) =
                        ((way.length() as f32).most(push.deepest), true);
                });
            }
            // A body leaves the walls first, so that a crowd cannot press it through them. A tile's own
            // way out may lead into the next, so there the mover finds one.
            if push.was_buried && moves {
                let free = match self.nearby.of_tiles {
                    0 => from,
                    _ => walls.end_of_walk(row, [from, from], &mut self.nearby),
                };
                push.end =
                    moved_at_least(free, if free == from { of_walls } else { sums[at] }.combined());
                from = free;
            }
            if push.end != from {
                push.end = walls.end_of_push(row, [from, push.end], &mut self.nearby);
            }
        }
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
