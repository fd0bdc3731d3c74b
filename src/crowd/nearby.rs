//! The tiles and fixed bodies around one body's short move, as configuration-space obstacles.
//!
//! Each pair of convex parts gives a Minkowski difference, so the slide can treat the body as a
//! point.

use std::ops::{ControlFlow, Range};

use super::flock::takes_part;
use crate::bodies::BodyRef;
use crate::broad::layers::LayerFilter;
use crate::geometry::cast::{ConvexPart, GO_ON, MinkowskiDifference, MovingShape, Solid};
use crate::geometry::{Aabb, DAabb, DVec2, Sides, Vec2};
use crate::query::Queries;

/// The capacity reserved up front, so that a busier place later causes no allocation.
const USUAL_OBSTACLES: usize = 128;
/// A margin, relative to the coordinates, for the rounding of a position and the area around it.
const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// A part of zero width is thickened by this much, relative to its coordinates, so that it cannot
/// slip into the seam between two walls.
const LEAST_HALF_WIDTH: f64 = 1.0 / (1u64 << 36) as f64;

/// Offsets from the start at which one of the body's parts overlaps one part of a wall.
pub(super) struct CSpaceObstacle {
    pub core_shape: ObstacleCore,
    pub radius: f64,
    pub sides: Sides,
}

pub(super) enum ObstacleCore {
    Box(DAabb),
    /// A convex hull, as a range in the list of corners. They wind from +x toward +y.
    Hull(Range<usize>),
}

pub(super) struct NearbyWalls {
    start: Vec2,
    /// In no particular order.
    obstacles: Vec<CSpaceObstacle>,
    corners: Vec<DVec2>,
    is_plain: bool,
    /// How many of the obstacles are of tiles. They come first.
    pub of_tiles: usize,
}

impl Default for NearbyWalls {
    fn default() -> Self {
        Self {
            start: Vec2::ZERO,
            obstacles: Vec::with_capacity(USUAL_OBSTACLES),
            corners: Vec::with_capacity(8 * USUAL_OBSTACLES),
            is_plain: true,
            of_tiles: 0,
        }
    }
}

/// Why a body moves, which decides what stops it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MoveKind {
    /// It moves as part of a crowd, under the mover's rules.
    Walk,
    /// Unfixed bodies push it.
    Push,
}

/// The body that moves.
#[derive(Clone, Copy)]
pub(super) struct MovingBody<'a> {
    pub body: BodyRef<'a>,
    /// The radius of a circle, or zero for any other shape. It saves fetching a circle's record.
    pub radius: f32,
    /// Its bounds, relative to its position.
    pub bounds: Aabb,
    pub kind: MoveKind,
}

impl<'a> MovingBody<'a> {
    #[inline(always)]
    fn shape(&self, position: Vec2) -> MovingShape<'a> {
        if self.radius > 0.0 {
            return ConvexPart::circle(self.radius.into()).into();
        }
        let half_width = (DVec2::from(position).extent() + 1.0) * LEAST_HALF_WIDTH;
        MovingShape::thickened(self.body.placed(), half_width)
    }

    fn is_stopped_by(&self, wall: BodyRef) -> bool {
        match self.kind {
            MoveKind::Walk => !wall.is_sensor(),
            MoveKind::Push => takes_part(wall),
        }
    }
}

impl NearbyWalls {
    #[inline]
    pub fn start(&self) -> Vec2 {
        self.start
    }

    #[inline]
    pub fn obstacles(&self) -> &[CSpaceObstacle] {
        &self.obstacles
    }

    pub fn corners(&self, hull: &Range<usize>) -> &[DVec2] {
        &self.corners[hull.clone()]
    }

    /// Whether no obstacle is one-way or part of a pixel mask. The mover has special rules for
    /// those.
    pub fn is_plain(&self) -> bool {
        self.is_plain
    }

    /// Collects every obstacle that could stop the move, however the body is deflected.
    #[inline]
    pub fn gather(&mut self, world: &Queries, moving: &MovingBody, [start, goal]: [Vec2; 2]) {
        self.obstacles.clear();
        self.corners.clear();
        (self.start, self.is_plain) = (start, true);

        // A slide stays within the circle that has the straight path as its diameter.
        let (MovingBody { body, bounds, .. }, half) = (*moving, (goal - start) * 0.5);
        let magnitude = |point: Vec2| point.x.abs() + point.y.abs();
        let scale =
            magnitude(start) + magnitude(goal) + magnitude(bounds.min) + magnitude(bounds.max);
        let reach = Vec2::new(1.0, 1.0) * (magnitude(half) + scale * ROUNDING);
        let travel = Aabb::new(half - reach, half + reach);
        let area = Aabb::new(start + bounds.min + travel.min, start + bounds.max + travel.max);
        // A disabled body meets no other, but walls still stop it.
        let filter = match body.set.layer_filters[body.row] {
            LayerFilter::NONE => body.record().properties.layer_filter,
            filter => filter,
        };

        let (isa, set) = (world.isa, world.store.fixed());
        let (shape, travel) = (&moving.shape(start), DAabb::from(travel));
        world.tiles.for_each_near(
            isa,
            || area,
            filter.mask,
            |layer| {
                layer.tiles.for_each_solid_in(area, |tile, solid| {
                    if !tile.passable {
                        self.add(shape, travel, solid);
                    }
                });
            },
        );
        self.of_tiles = self.obstacles.len();
        let Some(tree) = set.tree(isa) else { return };
        let _ = tree.gather(isa, area, filter.mask, &mut |rows| {
            for wall in rows.iter().map(|&row| BodyRef { set, row: row as usize }) {
                if filter.meets(set.layer_filters[wall.row]) && moving.is_stopped_by(wall) {
                    self.add(shape, travel, &Solid::placed(wall.placed(), wall.solid_sides()));
                }
            }
            ControlFlow::Continue(())
        });
    }

    /// Adds the obstacles that a wall makes, for offsets from the start within `travel`.
    #[inline(always)]
    fn add(&mut self, shape: &MovingShape, travel: DAabb, wall: &Solid) {
        let (start, sides) = (DVec2::from(self.start), wall.sides);
        self.is_plain &= !wall.is_one_way() && wall.roughness() == 0.0;
        let here = shape.resting_at(start).among(travel.scale());
        shape.visit_colliders_around(
            wall,
            (),
            &here,
            travel,
            #[inline(always)]
            |collider| {
                let MinkowskiDifference { core, radius, edges } = collider.difference;
                let core_shape = if edges.is_empty() {
                    ObstacleCore::Box(core.moved(-start))
                } else {
                    let first = self.corners.len();
                    self.corners.extend(edges.iter().map(|edge| edge.start - start));
                    ObstacleCore::Hull(first..self.corners.len())
                };
                self.obstacles.push(CSpaceObstacle { core_shape, radius, sides });
                GO_ON
            },
        );
    }
}
