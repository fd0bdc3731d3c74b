//! Keeping a body out of tiles and fixed bodies as it moves.

use std::hint::select_unpredictable;

use super::nearby::{Nearby, Subject};
use super::occupancy::{Footprint, Occupancy};
use crate::geometry::real::Real;
use crate::geometry::{Aabb, Vec2};

use crate::world::World;
use crate::world::view::BodyRef;

/// A move of up to this many times a body's width is short: all that is around it is gathered.
const SHORT_MOVE: f32 = 2.0;
/// A longer push is cut into short legs, but into no more than this many.
const MOST_LEGS: f32 = 16.0;

/// Why a body moves, which decides what stops it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Motive {
    /// It is in a crowd that moves, by the mover's rules.
    Walk,
    /// Unfixed bodies push it.
    Push,
    /// The fixed bodies that it is in push it out.
    Exit,
}

/// The tiles and fixed bodies of a world.
#[derive(Clone, Copy)]
pub(super) struct Walls<'a> {
    pub world: &'a World,
    /// None if the world has no walls.
    occupancy: Option<&'a Occupancy>,
}

/// Moves that have yet to be made: each one's row and goal.
#[derive(Default)]
pub(super) struct Moves(Vec<(u32, Vec2)>);

impl Moves {
    /// Empties the list, and makes room for this many.
    pub fn restart(&mut self, most: usize) {
        self.0.clear();
        self.0.reserve(most);
    }

    #[inline(always)]
    pub fn push(&mut self, row: usize, goal: Vec2) {
        self.0.push((row as u32, goal));
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, Vec2)> {
        self.0.iter().map(|&(row, goal)| (row as usize, goal))
    }
}

impl World {
    pub(super) fn has_walls(&self) -> bool {
        self.tile_layers().len() + self.store.fixed().len() > 0
    }
}

impl<'a> Walls<'a> {
    pub fn new(world: &'a World, occupancy: &'a Occupancy) -> Self {
        Self { world, occupancy: world.has_walls().then_some(occupancy) }
    }

    /// Makes the moves that have no wall near their way, and leaves the others in the list. The
    /// `positions` start at the row `first`. Returns whether any changed.
    pub fn make_clear_moves(
        self,
        Moves(moves): &mut Moves,
        first: usize,
        positions: &mut [Vec2],
    ) -> bool {
        const RUN: usize = 64;
        let (set, mut has_moved, mut left) = (&self.world.store.moving, false, 0);
        let (radii, reaches) = (set.radii.flat(), set.reaches.flat());
        let mut footprints = [Footprint::BLOCKED; RUN];
        for start in (0..moves.len()).step_by(RUN) {
            let run = start..moves.len().min(start + RUN);
            if let Some(occupancy) = self.occupancy {
                for (footprint, &(row, goal)) in footprints.iter_mut().zip(&moves[run.clone()]) {
                    let (row, from) = (row as usize, positions[row as usize - first]);
                    let min = Vec2::new(from.x.least(goal.x), from.y.least(goal.y));
                    let max = Vec2::new(from.x.most(goal.x), from.y.most(goal.y));
                    let own = if set.counts.not_circles == 0 {
                        Aabb::new([-radii[row]; 2], [radii[row]; 2])
                    } else {
                        reaches[row].local()
                    };
                    *footprint = occupancy.footprint(Aabb::new(min + own.min, max + own.max));
                }
            }
            for (at, footprint) in run.zip(footprints) {
                let (row, goal) = moves[at];
                let position = &mut positions[row as usize - first];
                let is_clear = self.occupancy.is_none_or(|occupancy| occupancy.is_clear(footprint));
                has_moved |= is_clear & ((position.x != goal.x) | (position.y != goal.y));
                *position = select_unpredictable(is_clear, goal, *position);
                moves[left] = (row, goal);
                left += usize::from(!is_clear);
            }
        }
        moves.truncate(left);
        has_moved
    }

    /// Where a walk from one position toward another ends. None if it takes the mover to say: the
    /// way is long, starts inside something, or is near a mask or a one-way side.
    #[inline]
    pub fn end_of_walk(self, row: usize, way: [Vec2; 2], nearby: &mut Nearby) -> Option<Vec2> {
        let subject = self.subject(row, Motive::Walk);
        if legs(&subject, way) > 1 {
            return None;
        }
        nearby.gather(self.world, &subject, way);
        (nearby.is_plain() && !nearby.holds_start()).then(|| nearby.slide_to(way[1]))?
    }

    /// Where a push from one position toward another ends. The body enters nothing, and goes no
    /// deeper into what it is in.
    #[inline]
    pub fn end_of_push(
        self,
        row: usize,
        [from, goal]: [Vec2; 2],
        motive: Motive,
        nearby: &mut Nearby,
    ) -> Vec2 {
        let subject = self.subject(row, motive);
        let mut at = from;
        for left in (1..=legs(&subject, [from, goal])).rev() {
            let stop = if left == 1 { goal } else { at + (goal - at) / left as f32 };
            nearby.gather(self.world, &subject, [at, stop]);
            at = nearby.slide_to(stop).unwrap_or(at);
            if at != stop {
                break;
            }
        }
        at
    }

    #[inline(always)]
    fn subject(self, row: usize, motive: Motive) -> Subject<'a> {
        let set = &self.world.store.moving;
        let radius = set.radii[row];
        let bounds = match radius > 0.0 {
            true => Aabb::new([-radius; 2], [radius; 2]),
            false => set.reaches[row].bounds_at(Vec2::ZERO),
        };
        Subject { body: BodyRef { set, row }, radius, bounds, motive }
    }
}

/// How many short moves a way makes.
#[inline]
fn legs(subject: &Subject, [from, goal]: [Vec2; 2]) -> u32 {
    let extent = |Vec2 { x, y }: Vec2| x.abs().most(y.abs());
    let (length, short) = (extent(goal - from), extent(subject.bounds.size()) * SHORT_MOVE);
    if length <= short { 1 } else { (length / short).least(MOST_LEGS).ceil() as u32 }
}
