//! Keeping a body out of tiles and fixed bodies as it moves.
//!
//! An occupancy grid passes the moves that have no wall nearby. The rest gather the obstacles
//! around them and slide along those.

use std::ops::Range;

use super::flock::{BLOCK, Flock, Role};
use super::nearby::{MoveKind, MovingBody, NearbyWalls};
use super::occupancy::{Lookup, WallOccupancy};
use crate::bodies::BodyRef;
use crate::geometry::real::Real;
use crate::geometry::{Aabb, DVec2, Vec2};
use crate::mover::Mover;
use crate::mover::Surroundings;
use crate::simd::{dispatch, set_lanes};

/// The longest move, in body widths, whose surrounding obstacles are gathered in one go.
const SHORT_MOVE: f32 = 2.0;
/// A longer push is split into substeps, up to this many.
const MOST_SUBSTEPS: f32 = 16.0;

const WORD: usize = u32::BITS as usize;

/// The tiles and fixed bodies of a world.
#[derive(Clone, Copy)]
pub(super) struct WorldWalls<'a> {
    pub world: &'a Surroundings<'a>,
    /// None if the world has no walls.
    occupancy: Option<&'a WallOccupancy>,
}

impl<'a> WorldWalls<'a> {
    pub fn new(world: &'a Surroundings<'a>, occupancy: &'a WallOccupancy) -> Self {
        Self { world, occupancy: world.queries.has_walls().then_some(occupancy) }
    }

    /// The positions in a block of the moving bodies that may come near a wall on their way to their
    /// goals.
    pub fn near_moves(
        self,
        flock: &Flock,
        slots: Range<usize>,
        [goal_xs, goal_ys]: &[[f32; BLOCK]; 2],
    ) -> impl Iterator<Item = usize> + use<> {
        let (mut near, len) = ([0; BLOCK / WORD], slots.len().min(BLOCK));
        if let Some(occupancy) = self.occupancy {
            let (discs, roles) =
                (&flock.discs[slots.start..][..len], &flock.roles[slots.start..][..len]);
            let (xs, ys) = (&flock.xs[slots.start..][..len], &flock.ys[slots.start..][..len]);
            let (mut words, mut masks) = ([0; BLOCK], [0; BLOCK]);
            dispatch!(self.world.queries.isa, _simd => for at in 0..len {
                let ([x, y, radius, _], by) = (discs[at], Vec2::new(goal_xs[at] - xs[at], goal_ys[at] - ys[at]));
                let reach = radius + (x.abs() + y.abs() + by.x.abs() + by.y.abs() + radius) * (8.0 * f32::EPSILON);
                let area = Aabb {
                    min: Vec2::new(x + by.x.least(0.0) - reach, y + by.y.least(0.0) - reach),
                    max: Vec2::new(x + by.x.most(0.0) + reach, y + by.y.most(0.0) + reach),
                };
                Lookup { word: words[at], mask: masks[at] } = occupancy.lookup(area);
            });
            for (first, near) in (0..len).step_by(WORD).zip(&mut near) {
                *near = (first..len.min(first + WORD)).rev().fold(0, |near, at| {
                    let is_clear = occupancy.is_clear(Lookup { word: words[at], mask: masks[at] });
                    near << 1 | u32::from(roles[at].has(Role::MOVING) & !is_clear)
                });
            }
        }
        (0..)
            .step_by(WORD)
            .zip(near)
            .flat_map(|(first, near)| set_lanes(near).map(move |at| first + at))
    }

    /// Where a crowd's move from one position toward another ends. The full mover takes it if the path
    /// is long, starts inside a wall, or is near a pixel mask or a one-way side.
    #[inline]
    pub fn end_of_walk(
        self,
        row: usize,
        path @ [from, goal]: [Vec2; 2],
        nearby: &mut NearbyWalls,
    ) -> Vec2 {
        if self.occupancy.is_none() {
            return goal;
        }
        let moving = self.moving_body(row, MoveKind::Walk);
        if substeps(&moving, path) == 1 {
            nearby.gather(&self.world.queries, &moving, path);
            if let Some(end) = (nearby.is_plain() && !nearby.contains_start())
                .then(|| nearby.slide_to(goal))
                .flatten()
            {
                return end;
            }
        }
        // A move that would pass the coordinate limit is not made.
        let moved = self.world.slide_among_fixed(moving.body, from, goal - from, &Mover::default());
        moved.map_or(from, |moved| moved.position)
    }

    /// Visits the shortest way out of each part of a wall that a body is in, if it is solid all round.
    pub fn for_each_way_out(
        self,
        row: usize,
        at: Vec2,
        nearby: &mut NearbyWalls,
        visit: impl FnMut(DVec2),
    ) {
        nearby.gather(&self.world.queries, &self.moving_body(row, MoveKind::Push), [at, at]);
        nearby.ways_out().for_each(visit);
    }

    /// Where a push from one position toward another ends. The body enters nothing, and goes no
    /// deeper into what it is in.
    #[inline]
    pub fn end_of_push(
        self,
        row: usize,
        [from, goal]: [Vec2; 2],
        nearby: &mut NearbyWalls,
    ) -> Vec2 {
        let moving = self.moving_body(row, MoveKind::Push);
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
