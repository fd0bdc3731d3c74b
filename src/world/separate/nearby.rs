//! The tiles and fixed bodies around one body's short move, in configuration space: each pair of
//! convex parts gives a Minkowski difference, against which the body is a point.

use std::ops::{ControlFlow, Range};

use super::overlaps::takes_part;
use super::walls::Motive;
use crate::geometry::cast::{ConvexPart, GO_ON, MinkowskiDifference, MovingShape, Solid};
use crate::geometry::{Aabb, DAabb, DVec2, Sides, Vec2};
use crate::world::World;
use crate::world::layers::LayerFilter;

use crate::world::view::BodyRef;

/// Room for this many obstacles is made at once, so that a busier corner later allocates nothing.
const USUAL_OBSTACLES: usize = 128;
/// A share of the coordinates that covers the rounding of a position and of the area around it.
const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// A part without width gets this share of its coordinates each way, so that no seam lets it in.
const LEAST_HALF_WIDTH: f64 = 1.0 / (1u64 << 36) as f64;

/// Offsets from the start at which one of the body's parts overlaps one part of a wall.
pub(super) struct Obstacle {
    pub outline: Outline,
    pub radius: f64,
    pub sides: Sides,
}

pub(super) enum Outline {
    Box(DAabb),
    /// Its place in the list of corners. They turn from +x to +y.
    Hull(Range<usize>),
}

pub(super) struct Nearby {
    start: Vec2,
    /// In no set order.
    obstacles: Vec<Obstacle>,
    corners: Vec<DVec2>,
    is_plain: bool,
}

impl Default for Nearby {
    fn default() -> Self {
        Self {
            start: Vec2::ZERO,
            obstacles: Vec::with_capacity(USUAL_OBSTACLES),
            corners: Vec::with_capacity(8 * USUAL_OBSTACLES),
            is_plain: true,
        }
    }
}

/// The body that moves.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub body: BodyRef<'a>,
    /// Zero unless it is a circle, whose record need not be fetched.
    pub radius: f32,
    /// About its position.
    pub bounds: Aabb,
    pub motive: Motive,
}

impl<'a> Subject<'a> {
    #[inline(always)]
    fn figure(&self, position: Vec2) -> MovingShape<'a> {
        if self.radius > 0.0 {
            return ConvexPart::circle(self.radius.into()).into();
        }
        let half_width = (DVec2::from(position).extent() + 1.0) * LEAST_HALF_WIDTH;
        MovingShape::thickened(self.body.placed(), half_width)
    }

    fn is_stopped_by(&self, wall: BodyRef, position: Vec2) -> bool {
        match self.motive {
            Motive::Walk => !wall.is_sensor(),
            Motive::Push => takes_part(wall),
            // The way out for one part may lead other parts in, if either shape has several.
            Motive::Exit => {
                let placed = self.body.set.placed_at(self.body.row, position);
                let is_tangled = match placed.as_convex() {
                    Some(_) => wall.placed().contains_unchecked(position + self.bounds.center()),
                    None => wall.placed().overlaps(placed),
                };
                takes_part(wall) && !is_tangled
            }
        }
    }
}

impl Nearby {
    #[inline]
    pub fn start(&self) -> Vec2 {
        self.start
    }

    #[inline]
    pub fn obstacles(&self) -> &[Obstacle] {
        &self.obstacles
    }

    pub fn corners(&self, hull: &Range<usize>) -> &[DVec2] {
        &self.corners[hull.clone()]
    }

    /// Whether none is one-way or part of a mask, for which the mover has rules of its own.
    pub fn is_plain(&self) -> bool {
        self.is_plain
    }

    /// Finds what can stop a body on its way, however it is deflected.
    #[inline]
    pub fn gather(&mut self, world: &World, subject: &Subject, [start, goal]: [Vec2; 2]) {
        self.obstacles.clear();
        self.corners.clear();
        (self.start, self.is_plain) = (start, true);

        // A slide stays within the circle that has the straight way as its diameter.
        let (Subject { body, bounds, .. }, half) = (*subject, (goal - start) * 0.5);
        let magnitude = |point: Vec2| point.x.abs() + point.y.abs();
        let scale =
            magnitude(start) + magnitude(goal) + magnitude(bounds.min) + magnitude(bounds.max);
        let reach = Vec2::new(1.0, 1.0) * (magnitude(half) + scale * ROUNDING);
        let travel = Aabb::new(half - reach, half + reach);
        let area = Aabb::new(start + bounds.min + travel.min, start + bounds.max + travel.max);
        // A disabled body meets no other, but walls still stop it.
        let class = match body.set.classes[body.row] {
            LayerFilter::NONE => body.record().properties.class,
            class => class,
        };

        let (isa, set) = (world.detector.isa(), world.store.fixed());
        let (figure, travel) = (&subject.figure(start), DAabb::from(travel));
        world.tiles.for_each_near(
            isa,
            || area,
            class.mask,
            |held| {
                held.tiles.for_each_solid_in(area, |tile, solid| {
                    if !tile.passable {
                        self.add(figure, travel, solid);
                    }
                });
            },
        );
        let Some(tree) = set.tree(isa) else { return };
        let _ = tree.gather(isa, area, class.mask, &mut |rows| {
            for wall in rows.iter().map(|&row| BodyRef { set, row: row as usize }) {
                if class.meets(set.classes[wall.row]) && subject.is_stopped_by(wall, start) {
                    self.add(figure, travel, &Solid::placed(wall.placed(), wall.solid_sides()));
                }
            }
            ControlFlow::Continue(())
        });
    }

    /// Adds the obstacles that a wall makes, for offsets from the start within `travel`.
    #[inline(always)]
    fn add(&mut self, figure: &MovingShape, travel: DAabb, wall: &Solid) {
        let (start, sides) = (DVec2::from(self.start), wall.sides);
        self.is_plain &= !wall.is_one_way() && wall.roughness() == 0.0;
        let here = figure.resting_at(start).among(travel.scale());
        figure.visit_colliders_around(
            wall,
            (),
            &here,
            travel,
            #[inline(always)]
            |collider| {
                let MinkowskiDifference { core, radius, edges } = collider.difference;
                let outline = if edges.is_empty() {
                    Outline::Box(core.moved(-start))
                } else {
                    let first = self.corners.len();
                    self.corners.extend(edges.iter().map(|edge| edge.start - start));
                    Outline::Hull(first..self.corners.len())
                };
                self.obstacles.push(Obstacle { outline, radius, sides });
                GO_ON
            },
        );
    }
}
