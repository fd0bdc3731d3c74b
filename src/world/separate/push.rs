//! The rounds of `World::separate`: each body moves by the sum of its pushes.

use std::cmp::Ordering;
use std::ops::Range;

use super::nearby::Nearby;
use super::walls::{Motive, Walls};
use super::{Separation, Separator, for_each_share, place};
use crate::error::Error;
use crate::geometry::real::Real;
use crate::geometry::{MAX_COORDINATE, Precise, Vec2};
use crate::profile::zone;
use crate::world::World;
use crate::world::buffers::keep_headroom;
use crate::world::slots::FIXED;

/// A body's pushes are summed as integers, in which the longest has this many bits: all that an
/// `f32` holds.
const PUSH_BITS: u64 = 25;
/// Their squares lose this many low bits, so that a sum over every body in a world fits.
const SQUARE_SHIFT: u32 = 18;

#[derive(Default)]
pub(super) struct Buffers {
    /// For each row. It is empty if all are equal.
    priorities: Vec<i32>,
    tasks: Vec<Task>,
}

#[derive(Default)]
struct Task {
    by_walls: Vec<Push>,
    by_bodies: Vec<Push>,
    sums: Sums,
    nearby: Nearby,
    has_moved: bool,
}

/// One body's share of getting out of another.
#[derive(Clone, Copy)]
struct Push {
    /// Counted from the task's first row.
    body: u32,
    by: Vec2,
}

/// A sum for each of a task's bodies. They are all zero between uses.
#[derive(Default)]
struct Sums {
    sums: Vec<Sum>,
    /// A bit for each sum that has a push.
    pushed: Vec<u64>,
}

/// Pushes in fixed point, where addition gives the same bits in any order.
#[derive(Clone, Copy, Default)]
struct Sum {
    x: i64,
    y: i64,
    squares: i64,
    /// The largest coordinate of any push, which sets the scale.
    largest: f32,
}

impl World {
    /// Pushes overlapping bodies apart, in up to `max_rounds` rounds that each cost about as much
    /// as two updates. A pair parts in a round or two; a packed crowd takes many to get close.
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
        zone!("separate");
        self.with_separator(|world, Separator { positions, piles, push, .. }| {
            let mut rounds = 0;
            loop {
                let deepest = world.find_overlaps(piles)?;
                if rounds == max_rounds || deepest == 0.0 {
                    return Ok(Separation { rounds, deepest });
                }
                if rounds == 0 {
                    push.read_priorities(world);
                }
                if !push.round(Walls::new(world), positions) {
                    return Ok(Separation { rounds, deepest });
                }
                place(&mut world.store.moving, positions);
                rounds += 1;
            }
        })
    }
}

impl Buffers {
    fn read_priorities(&mut self, world: &World) {
        let records = world.store.moving.records.flat();
        let priorities = records.iter().map(|record| record.properties.priority);
        self.priorities.clear();
        if priorities.clone().any(|priority| priority != records[0].properties.priority) {
            self.priorities.extend(priorities);
        }
    }

    /// Returns whether anything moved.
    fn round(&mut self, walls: Walls, positions: &mut [Vec2]) -> bool {
        zone!("push apart");
        self.tasks.iter_mut().for_each(|task| task.has_moved = false);
        for_each_share(&mut self.tasks, positions, |task, rows, positions| {
            task.list_pushes(walls.world, rows.clone(), &self.priorities);
            // A body first gets out of the fixed ones, so that no crowd can press it through.
            for (pushes, motive) in
                [(&task.by_walls, Motive::Exit), (&task.by_bodies, Motive::Push)]
            {
                task.sums.add(pushes, rows.len());
                task.sums.drain(|body, push| {
                    let from = positions[body];
                    let way = [from, moved_at_least(from, push)];
                    positions[body] =
                        walls.end_of_push(rows.start + body, way, motive, &mut task.nearby);
                    task.has_moved |= positions[body] != from;
                });
            }
        });
        self.tasks.iter().any(|task| task.has_moved)
    }
}

impl Task {
    fn list_pushes(&mut self, world: &World, rows: Range<usize>, priorities: &[i32]) {
        self.by_walls.clear();
        self.by_bodies.clear();
        world.for_each_overlap(rows.clone(), |overlap| {
            let (body, by) = ((overlap.row - rows.start) as u32, overlap.away * overlap.depth);
            if overlap.other & FIXED != 0 {
                return self.by_walls.push(Push { body, by });
            }
            match priorities.get(overlap.row).cmp(&priorities.get(overlap.other as usize)) {
                Ordering::Less => self.by_bodies.push(Push { body, by }),
                Ordering::Equal => self.by_bodies.push(Push { body, by: by * 0.5 }),
                Ordering::Greater => {}
            }
        });
        keep_headroom(&mut self.by_walls);
        keep_headroom(&mut self.by_bodies);
    }
}

impl Sums {
    fn add(&mut self, pushes: &[Push], bodies: usize) {
        self.sums.resize(bodies, Sum::default());
        self.pushed.resize(bodies.div_ceil(64), 0);
        for &Push { body, by } in pushes {
            let largest = &mut self.sums[body as usize].largest;
            *largest = by.x.abs().most(by.y.abs()).most(*largest);
            self.pushed[body as usize / 64] |= 1 << (body % 64);
        }
        for &Push { body, by } in pushes {
            let sum = &mut self.sums[body as usize];
            let scaled = Precise::from(by) * sum.scale();
            let (x, y) = (scaled.x as i64, scaled.y as i64);
            (sum.x, sum.y) = (sum.x + x, sum.y + y);
            sum.squares += (x * x + y * y) >> SQUARE_SHIFT;
        }
    }

    /// Visits each body that has a push, in order, with the total.
    #[inline(always)]
    fn drain(&mut self, mut visit: impl FnMut(usize, Vec2)) {
        for (word, bits) in self.pushed.iter_mut().enumerate() {
            while *bits != 0 {
                let body = word * 64 + bits.trailing_zeros() as usize;
                *bits &= *bits - 1;
                visit(body, std::mem::take(&mut self.sums[body]).total());
            }
        }
    }
}

impl Sum {
    /// The power of two that gives the largest coordinate [`PUSH_BITS`] bits.
    #[inline]
    fn scale(&self) -> f64 {
        const BIAS: u64 = f64::MAX_EXP as u64 - 1;
        const MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS - 1;
        let exponent = f64::from(self.largest.most(f32::MIN_POSITIVE)).to_bits() >> MANTISSA_BITS;
        f64::from_bits((2 * BIAS + PUSH_BITS - 1 - exponent) << MANTISSA_BITS)
    }

    /// The sum, scaled down by as much as the pushes repeat each other: two floor boxes lift a
    /// body once, while a floor and a wall both have their full effect.
    #[inline]
    fn total(&self) -> Vec2 {
        let sum = Precise::new(self.x as f64, self.y as f64);
        let squares = self.squares as f64 * f64::from(1 << SQUARE_SHIFT);
        let share = (squares / sum.dot(sum).most(1.0)).least(1.0);
        (sum * (share / self.scale())).rounded()
    }
}

/// Rounds onward, or an overlap below the spacing of floats would never end.
#[inline]
fn moved_at_least(position: Vec2, by: Vec2) -> Vec2 {
    let axis = |from: f32, by: f32| {
        let to = from + by;
        let falls_short = (f64::from(to) - f64::from(from)).abs() < f64::from(by.abs());
        // Away from zero, the next float has the next bits. This has no branch to mispredict.
        let step = if (to < 0.0) == (by < 0.0) { 1 } else { u32::MAX };
        let step = std::hint::select_unpredictable(falls_short & (to != 0.0), step, 0);
        f32::from_bits(to.to_bits().wrapping_add(step)).clamp(-MAX_COORDINATE, MAX_COORDINATE)
    };
    Vec2::new(axis(position.x, by.x), axis(position.y, by.y))
}
