//! Keeping a body out of tiles and fixed bodies as it moves.
//!
//! An occupancy grid passes the moves that have no wall nearby. The rest gather the obstacles
//! around them and slide along those.

use std::hint::select_unpredictable;

use super::nearby::{MoveKind, MovingBody, NearbyWalls};
use super::occupancy::{Footprint, WallOccupancy};
use crate::bodies::BodyRef;
use crate::geometry::real::Real;
use crate::geometry::{Aabb, Vec2};
use crate::mover::Surroundings;

/// The longest move, in body widths, whose surrounding obstacles are gathered in one go.
const SHORT_MOVE: f32 = 2.0;
/// A longer push is split into substeps, up to this many.
const MOST_SUBSTEPS: f32 = 16.0;

/// The tiles and fixed bodies of a world.
#[derive(Clone, Copy)]
pub(super) struct WorldWalls<'a> {
    pub world: &'a Surroundings<'a>,
    /// None if the world has no walls.
    occupancy: Option<&'a WallOccupancy>,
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

impl<'a> WorldWalls<'a> {
    pub fn new(world: &'a Surroundings<'a>, occupancy: &'a WallOccupancy) -> Self {
        Self { world, occupancy: world.queries.has_walls().then_some(occupancy) }
    }

    /// Applies the moves that have no wall near their path, and leaves the others in the list.
    /// `positions` starts at the row `first`. Returns whether any position changed.
    pub fn make_clear_moves(
        self,
        Moves(moves): &mut Moves,
        first: usize,
        positions: &mut [Vec2],
    ) -> bool {
        const RUN: usize = 64;
        let (set, mut has_moved, mut left) = (&self.world.queries.store.moving, false, 0);
        let (radii, local_bounds) = (set.radii.flat(), set.local_bounds.flat());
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
                        local_bounds[row].local()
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

    /// Where a crowd move from one position toward another ends. `None` if it needs the full mover:
    /// the path is long, starts inside a wall, or is near a pixel mask or a one-way side.
    #[inline]
    pub fn end_of_walk(
        self,
        row: usize,
        path: [Vec2; 2],
        nearby: &mut NearbyWalls,
    ) -> Option<Vec2> {
        let moving = self.moving_body(row, MoveKind::Walk);
        if substeps(&moving, path) > 1 {
            return None;
        }
        nearby.gather(&self.world.queries, &moving, path);
        (nearby.is_plain() && !nearby.contains_start()).then(|| nearby.slide_to(path[1]))?
    }

    /// Where a push from one position toward another ends. The body enters nothing, and goes no
    /// deeper into what it is in.
    #[inline]
    pub fn end_of_push(
        self,
        row: usize,
        [from, goal]: [Vec2; 2],
        kind: MoveKind,
        nearby: &mut NearbyWalls,
    ) -> Vec2 {
        let moving = self.moving_body(row, kind);
        let mut at = from;
        for left in (1..=substeps(&moving, [from, goal])).rev() {
            let stop = if left == 1 { goal } else { at + (goal - at) / left as f32 };
            nearby.gather(&self.world.queries, &moving, [at, stop]);
            at = nearby.slide_to(stop).unwrap_or(at);
            if at != stop {
                break;
            }
        }
        at
    }

    #[inline(always)]
    fn moving_body(self, row: usize, kind: MoveKind) -> MovingBody<'a> {
        let set = &self.world.queries.store.moving;
        let radius = set.radii[row];
        let bounds = match radius > 0.0 {
            true => Aabb::new([-radius; 2], [radius; 2]),
            false => set.local_bounds[row].bounds_at(Vec2::ZERO),
        };
        MovingBody { body: BodyRef { set, row }, radius, bounds, kind }
    }
}

/// How many substeps a path needs.
#[inline]
fn substeps(moving: &MovingBody, [from, goal]: [Vec2; 2]) -> u32 {
    let extent = |Vec2 { x, y }: Vec2| x.abs().most(y.abs());
    let (length, short) = (extent(goal - from), extent(moving.bounds.size()) * SHORT_MOVE);
    if length <= short { 1 } else { (length / short).least(MOST_SUBSTEPS).ceil() as u32 }
}
