//! The steps of `World::move_crowd`.
//!
//! Pushing alone cannot hold up a crowd that keeps pressing inward, because a push crosses one body
//! in a round. So a walker does not press: the overlaps are found where the bodies are about to be,
//! and each takes back its own part of them. One that is already squeezed waits for room.

use std::cmp::Ordering;

use super::nearby::Nearby;
use super::overlaps::{Overlap, takes_part};
use super::walls::Walls;
use super::{Separator, for_each_share, place};
use crate::error::{Culprit, Error};
use crate::geometry::real::Real;
use crate::geometry::{Fault, MAX_COORDINATE, Precise, Vec2};
use crate::ids::BodyHandle;
use crate::profile::zone;
use crate::world::World;
use crate::world::body::Flags;
use crate::world::slots::FIXED;
use crate::world::view::BodyRef;

// Lengths here are shares of an inner radius. They were chosen on circles that press toward a point
// and through a door, for the least overlap and jitter that still lets the crowd flow.

/// The longest stride. Two that meet head-on then cannot pass each other's centers.
const LONGEST_STRIDE: f32 = 0.75;
/// A move is cut into at most this many strides, however long they then are.
const MOST_STEPS: f32 = 32.0;
/// An overlap this deep stops a walker that is heading into it.
const STOPPING_DEPTH: f32 = 0.15;
/// It slows one that is heading along it by this share, which rises with the cosine at this rate.
const SIDEWAYS_SLOWING: f32 = 0.6;
const SLOWING_PER_COSINE: f32 = 2.0;
/// The share of an old overlap that a step removes. With all of it, a packed crowd shakes.
const RELAXATION: f32 = 0.5;
/// A body that is this deep in one of lower priority takes that one to be cornered.
const CORNERED_DEPTH: f32 = 0.8;
/// A cornered body holds back a higher one by this many times the depth that it is pinched by.
const HOLD_PER_PINCH: f32 = 8.0;
/// A shallower overlap than this is rounding, which must not slow a formation.
const LEAST_DEPTH: f32 = 1.0 / 1024.0;

/// Where the mover takes a body among tiles and fixed bodies, from a position by a displacement.
pub(crate) type Slide = fn(&World, BodyRef, Vec2, Vec2) -> Vec2;

#[derive(Default)]
pub(super) struct Buffers {
    /// These have an item for each row.
    walkers: Vec<Walker>,
    displacements: Vec<Vec2>,
    /// What bodies of higher rank push each body by. It is empty if all walkers are equals.
    pressures: Vec<Extremes>,
    tasks: Vec<Task>,
}

#[derive(Default)]
struct Task {
    responses: Vec<Response>,
    nearby: Nearby,
}

/// What a step reads of a body.
#[derive(Clone, Copy)]
struct Walker {
    stride: Vec2,
    /// One over the stride's length, or zero.
    per_length: f32,
    radius: f32,
    /// Its priority.
    rank: i64,
}

impl Walker {
    /// A body that is not in the crowd stands still, and outranks all that are.
    const BYSTANDER: Self =
        Self { stride: Vec2::ZERO, per_length: 0.0, radius: f32::INFINITY, rank: i64::MAX };

    fn is_listed(&self) -> bool {
        self.rank != Self::BYSTANDER.rank
    }
}

/// The farthest that any of some vectors reaches along +x, +y, -x and -y. Unlike a sum, it has the
/// same bits in any order, and two neighbors on one side do not count twice.
#[derive(Clone, Copy, Default)]
struct Extremes([f32; 4]);

impl Extremes {
    #[inline(always)]
    fn add(&mut self, Vec2 { x, y }: Vec2) {
        let reach = [x, y, -x, -y];
        self.0 = std::array::from_fn(|side| reach[side].most(self.0[side]));
    }

    #[inline]
    fn net(self) -> Vec2 {
        Vec2::new(self.0[0] - self.0[2], self.0[1] - self.0[3])
    }

    /// How far they reach both ways along one axis.
    fn opposed(self) -> f32 {
        self.0[0].least(self.0[2]).most(self.0[1].least(self.0[3]))
    }

    /// The part of a vector that lies within them.
    #[inline]
    fn clamp(self, Vec2 { x, y }: Vec2) -> Vec2 {
        Vec2::new(x.least(self.0[0]).most(-self.0[2]), y.least(self.0[1]).most(-self.0[3]))
    }
}

/// What a body's neighbors do to its stride.
#[derive(Clone, Copy, Default)]
struct Response {
    /// The parts of the stride that lead into them.
    brakes: Extremes,
    pushes: Extremes,
    /// Motion that cornered bodies of lower priority cancel. They never move it.
    holds: Extremes,
    /// The share of the stride that it gives up.
    slowing: f32,
}

impl World {
    /// [`World::move_crowd`], with the mover to call on.
    pub(crate) fn walk_crowd(
        &mut self,
        bodies: &[BodyHandle],
        displacements: [&[f32]; 2],
        slide: Slide,
    ) -> Result<(), Error> {
        self.with_separator(|world, Separator { original, positions, piles, walk, .. }| {
            let steps = walk.enlist(world, bodies, displacements)?;
            for step in 0..steps {
                walk.aim(world, [original, positions], step, steps);
                world.find_overlaps(piles)?;
                walk.step(Walls::new(world), slide, positions);
            }
            place(&mut world.store.moving, positions);
            Ok(())
        })
    }
}

impl Buffers {
    /// Checks the arguments, and returns the number of steps that the move takes.
    fn enlist(
        &mut self,
        world: &World,
        bodies: &[BodyHandle],
        [dxs, dys]: [&[f32]; 2],
    ) -> Result<u32, Error> {
        for (column, found) in [("dxs", dxs.len()), ("dys", dys.len())] {
            if found != bodies.len() {
                return Err(Error::LengthMismatch { column, found, expected: bodies.len() });
            }
        }
        let rows = world.store.moving.len();
        self.walkers.clear();
        self.walkers.resize(rows, Walker::BYSTANDER);
        self.displacements.resize(rows, Vec2::ZERO);
        let (mut radii_squared, mut lowest, mut highest) = (0.0, i64::MAX, i64::MIN);
        for ((&handle, &x), &y) in bodies.iter().zip(dxs).zip(dys) {
            let (body, displacement) = (world.store.find(handle)?, Vec2::new(x, y));
            let blame = Error::body(Culprit::Handle(handle));
            if body.is_fixed() || self.walkers[body.row].is_listed() {
                let must_be = if body.is_fixed() { "unfixed" } else { "listed only once" };
                return Err(blame(Fault::OutOfRange { name: "a body in a crowd", must_be }));
            }
            displacement.check().map_err(blame)?;
            let (radius, rank) = (inner_radius(body), i64::from(body.priority()));
            self.walkers[body.row] = Walker { radius, rank, ..Walker::BYSTANDER };
            self.displacements[body.row] = displacement;
            if radius > 0.0 && takes_part(body) && !body.set.flags[body.row].any(Flags::DISABLED) {
                let in_radii = displacement / radius;
                radii_squared = in_radii.dot(in_radii).most(radii_squared);
            }
            (lowest, highest) = (lowest.min(rank), highest.max(rank));
        }
        self.pressures.resize(if lowest < highest { rows } else { 0 }, Extremes::default());
        let steps = (radii_squared.sqrt() / LONGEST_STRIDE).least(MOST_STEPS).ceil().most(1.0);
        Ok(if bodies.is_empty() { 0 } else { steps as u32 })
    }

    /// Puts each walker of the world at the end of its next stride.
    fn aim(&mut self, world: &mut World, [original, now]: [&[Vec2]; 2], step: u32, steps: u32) {
        let share = |step: u32| f64::from(step) / f64::from(steps);
        let (done, due) = (share(step), share(step + 1));
        let set = &mut world.store.moving;
        let (xs, ys) = (set.xs.flat_mut(), set.ys.flat_mut());
        for (row, walker) in self.walkers.iter_mut().enumerate() {
            if walker.is_listed() {
                // Measured from the start, a move that meets nothing is rounded only once.
                let plan = |share| {
                    Precise::from(original[row]) + Precise::from(self.displacements[row]) * share
                };
                let lag = Precise::from(now[row]) - plan(done).rounded().into();
                let goal = within_limit((plan(due) + lag).rounded());
                (xs[row], ys[row]) = goal.into();
                walker.stride = goal - now[row];
                let length = walker.stride.dot(walker.stride).sqrt();
                walker.per_length = if length > 0.0 { length.recip() } else { 0.0 };
            }
        }
        set.discard_index();
    }

    fn step(&mut self, walls: Walls, slide: Slide, positions: &mut [Vec2]) {
        zone!("crowd step");
        let (world, walkers) = (walls.world, &self.walkers[..]);
        if !self.pressures.is_empty() {
            for_each_share(&mut Vec::new(), &mut self.pressures, |(), rows, pressures| {
                pressures.fill(Extremes::default());
                world.for_each_overlap(rows.clone(), |Overlap { row, other, away, depth }| {
                    if walkers.get(other as usize).is_some_and(|it| it.rank > walkers[row].rank) {
                        pressures[row - rows.start].add(away * depth);
                    }
                });
            });
        }
        for_each_share(&mut self.tasks, positions, |task, rows, positions| {
            task.responses.clear();
            task.responses.resize(rows.len(), Response::default());
            let responses = &mut task.responses[..];
            world.for_each_overlap(rows.clone(), |overlap| {
                // Fixed bodies are swept instead.
                if overlap.other & FIXED == 0 {
                    responses[overlap.row - rows.start].add(overlap, walkers, &self.pressures);
                }
            });
            let (goal_xs, goal_ys) = world.positions();
            for ((row, position), response) in rows.zip(positions).zip(&*responses) {
                if walkers[row].is_listed() {
                    let motion = response.apply(walkers[row].stride);
                    let goal = match motion == walkers[row].stride {
                        true => Vec2::new(goal_xs[row], goal_ys[row]),
                        false => within_limit(*position + motion),
                    };
                    let (from, body) = (*position, world.store.get(row as u32));
                    let end = walls.end_of_walk(row, [from, goal], &mut task.nearby);
                    *position = end.unwrap_or_else(|| slide(world, body, from, goal - from));
                }
            }
        });
    }
}

impl Response {
    /// Answers an overlap between the ends of two strides.
    #[inline(always)]
    fn add(&mut self, overlap: Overlap, walkers: &[Walker], pressures: &[Extremes]) {
        let Overlap { row, other, away, depth } = overlap;
        let (own, theirs) = (&walkers[row], &walkers[other as usize]);
        let (inward, their_inward) = (-own.stride.dot(away), theirs.stride.dot(away));
        let old_depth = (depth - (inward + their_inward)).most(0.0);
        let radius = own.radius.least(theirs.radius);
        if depth <= radius * LEAST_DEPTH {
            return;
        }
        let advance = inward.most(0.0);
        let (brake, push) = match own.rank.cmp(&theirs.rank) {
            Ordering::Equal => {
                let closing = (advance + their_inward.most(0.0)).most(depth);
                (advance * (depth / closing), old_depth.least(depth) * (0.5 * RELAXATION))
            }
            Ordering::Less => {
                let brake = advance.least(depth);
                (brake, (depth - brake - old_depth * (1.0 - RELAXATION)).most(0.0))
            }
            Ordering::Greater => {
                let pinch = pressures.get(other as usize).map_or(0.0, |pushes| pushes.opposed());
                let pinch = pinch.most(old_depth - radius * CORNERED_DEPTH);
                return self.holds.add(away * (-pinch * HOLD_PER_PINCH));
            }
        };
        self.brakes.add(away * brake);
        self.pushes.add(away * push);
        let squeeze = old_depth / (radius * STOPPING_DEPTH).most(old_depth).most(f32::MIN_POSITIVE);
        let ahead = (SIDEWAYS_SLOWING + inward * own.per_length * SLOWING_PER_COSINE).least(1.0);
        self.slowing = (squeeze * ahead).most(self.slowing);
    }

    #[inline]
    fn apply(&self, stride: Vec2) -> Vec2 {
        let motion = (stride + self.brakes.net()) * (1.0 - self.slowing) + self.pushes.net();
        motion - self.holds.clamp(motion)
    }
}

#[inline]
fn within_limit(Vec2 { x, y }: Vec2) -> Vec2 {
    let clamp = |value: f32| value.least(MAX_COORDINATE).most(-MAX_COORDINATE);
    Vec2::new(clamp(x), clamp(y))
}

/// The radius of the largest disc that fits around the mean corner of one of a body's parts.
#[inline]
fn inner_radius(body: BodyRef) -> f32 {
    let mut largest = body.set.radii[body.row];
    if largest > 0.0 {
        return largest;
    }
    body.placed().for_each_part(|_, part| {
        let of_core = part.core.with_points(|points| {
            let mean =
                points.iter().fold(Vec2::ZERO, |sum, &point| sum + point) / points.len() as f32;
            let edges = points.iter().zip(points.iter().cycle().skip(1));
            let depth = |(&from, &to): (&Vec2, &Vec2)| {
                (to - from).normalized().map_or(0.0, |along| along.cross(mean - from).abs())
            };
            edges.map(depth).fold(f32::INFINITY, f32::least)
        });
        largest = largest.most(of_core + part.radius);
    });
    largest
}
