//! Pushing overlapping bodies apart. In each round, a body sums the pushes of its neighbors, and moves
//! by that as far as the walls allow.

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
use crate::scratch::{reserve, room};
use crate::simd::{LANES, dispatch, set_lanes};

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
    roles: Vec<Role>,
    /// The bodies that take part, in the order of the first round's grids. Later rounds keep them so, since
    /// each then reads and writes memory nearly in order.
    rows: Vec<u32>,
    places: [Vec<f32>; 2],
    /// Whether each body may be in a wall. No push takes one in, so only those are looked at again.
    may_be_buried: Vec<bool>,
    buried: Vec<u32>,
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
    has_moved: bool,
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
        let set = &world.queries.store.moving;
        let Self { xs, ys, roles, rows, places: [own_xs, own_ys], may_be_buried, buried, work } =
            self;
        rounds.begin(world, cells);
        for (ours, column) in [(&mut *xs, &set.xs), (ys, &set.ys)] {
            ours.clear();
            ours.extend_from_slice(column.flat());
        }
        roles.clear();
        roles.extend(
            rounds.traits.roles.iter().map(|&role| role | Role::MOVING.when(role.has(Role::SOLID))),
        );
        may_be_buried.clear();
        may_be_buried.resize(set.len(), true);
        reserve(buried, set.len());
        let (rows, own_xs, own_ys) =
            (room(rows, set.len()), room(own_xs, set.len()), room(own_ys, set.len()));
        let mut len = 0;
        rounds.line_up_first(world, cells, roles);
        for round in 0.. {
            zone!("push apart");
            let (mut deepest, mut has_moved) = (0.0, false);
            let push = |task: &mut Task, block: &Round<'_>, pushes: &mut [Push]| {
                task.push(block, may_be_buried, round < max_rounds, pushes);
            };
            buried.clear();
            rounds.run(world, cells, work, push, |mut id, push| {
                if round == 0 {
                    (rows[len], id, len) = (id as u32, len, len + 1);
                }
                has_moved |= push.has_moved;
                if push.deepest > deepest {
                    deepest = push.deepest;
                }
                (own_xs[id], own_ys[id]) = push.end.into();
                if push.was_buried {
                    buried.push(rows[id]);
                }
            })?;
            let rows = &rows[..len];
            if !has_moved {
                for ((&row, &x), &y) in rows.iter().zip(&*own_xs).zip(&*own_ys) {
                    (xs[row as usize], ys[row as usize]) = (x, y);
                }
                return Ok(Separation { rounds: round, deepest });
            }
            may_be_buried.fill(false);
            buried.iter().for_each(|&row| may_be_buried[row as usize] = true);
            if round == 0 {
                roles.clear();
                roles.resize(len, Role::MOVING | Role::SOLID);
            }
            rounds.line_up_later(world, cells, Members { rows, xs: own_xs, ys: own_ys, roles });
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
        let (mut sums, mut deepest) = ([[0.0; BLOCK]; 3], [0.0; BLOCK]);
        self.neighbors.search(view, round.block, &|_| &[0.0; BLOCK], &mut |batch, _| {
            dispatch!(view.isa, _simd => for (at, vector) in batch.vectors.iter().enumerate() {
                let lanes = |column: &[f32]| column.as_chunks::<LANES>().0[at];
                let (away_xs, away_ys, depths) = (lanes(&batch.away[0]), lanes(&batch.away[1]), lanes(&batch.depths));
                let mut shares = [0.5; LANES];
                for lane in set_lanes(if flock.priorities.is_empty() { 0 } else { vector.lanes }) {
                    let order = view.precedence([vector.first + lane as u32, batch.other[at * LANES + lane]]);
                    shares[lane % LANES] = 0.5 * f64::from(order as i8 + 1);
                }
                let own = (vector.first as usize - first) / LANES;
                let [xs, ys, squares] = sums.each_mut().map(|column: &mut [f64; BLOCK]| &mut column.as_chunks_mut::<LANES>().0[own]);
                let deepest = &mut deepest.as_chunks_mut::<LANES>().0[own];
                for lane in 0..LANES {
                    // A lane with no pair has no depth, and may have any direction.
                    let (length, is_pair) = (f64::from(depths[lane]) * shares[lane], depths[lane] > 0.0);
                    xs[lane] += f64::from(if is_pair { away_xs[lane] } else { 0.0 }) * length;
                    ys[lane] += f64::from(if is_pair { away_ys[lane] } else { 0.0 }) * length;
                    squares[lane] += length * length;
                    deepest[lane] = depths[lane].most(deepest[lane]);
                }
            });
        });
        let sum_of =
            |at: usize| PushSum { sum: DVec2::new(sums[0][at], sums[1][at]), squares: sums[2][at] };
        let (mut ends, len) = ([[0.0; BLOCK]; 2], slots.len().min(BLOCK));
        let (xs, ys, pushes) =
            (&flock.xs[first..][..len], &flock.ys[first..][..len], &mut pushes[..len]);
        let [end_xs, end_ys] = ends.each_mut().map(|column| &mut column[..len]);
        end_xs.copy_from_slice(xs);
        end_ys.copy_from_slice(ys);
        dispatch!(view.isa, _simd => for at in 0..if moves { len } else { 0 } {
            let sum = PushSum { sum: DVec2::new(sums[0][at], sums[1][at]), squares: sums[2][at] }.combined();
            (end_xs[at], end_ys[at]) = (moved_at_least(end_xs[at], sum.x), moved_at_least(end_ys[at], sum.y));
        });
        for (at, push) in pushes.iter_mut().enumerate() {
            let end = Vec2::new(ends[0][at], ends[1][at]);
            *push = Push {
                end,
                deepest: deepest[at],
                was_buried: false,
                has_moved: (end.x != xs[at]) | (end.y != ys[at]),
            };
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
                let by = if free == from { of_walls } else { sum_of(at) }.combined();
                push.end = Vec2::new(moved_at_least(free.x, by.x), moved_at_least(free.y, by.y));
                from = free;
            }
            if push.end != from {
                push.end = walls.end_of_push(row, [from, push.end], &mut self.nearby);
            }
            push.has_moved = push.end != flock.position(first + at);
        }
    }
}

/// Adds `by` to a coordinate, rounding in the direction of the move. Otherwise an overlap smaller
/// than the spacing of floats would never be resolved.
#[inline(always)]
fn moved_at_least(from: f32, by: f32) -> f32 {
    let to = from + by;
    let falls_short = (f64::from(to) - f64::from(from)).abs() < f64::from(by.abs());
    // Adding one to a float's bits steps away from zero, and subtracting one steps toward it.
    // This has no branch, so that a loop over it becomes vector code.
    let step = ((to.to_bits() ^ by.to_bits()).cast_signed() >> 31 | 1)
        * i32::from(falls_short & (to != 0.0));
    f32::from_bits(to.to_bits().wrapping_add_signed(step))
        .most(-MAX_COORDINATE)
        .least(MAX_COORDINATE)
}
