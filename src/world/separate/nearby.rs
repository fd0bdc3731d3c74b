//! The tiles and fixed bodies around one body's short move, in configuration space: each pair of
//! convex parts gives a Minkowski difference, against which the body is a point.

use std::ops::{ControlFlow, Range};

use super::overlaps::takes_part;
use super::walls::Motive;
use crate::geometry::cast;
use crate::geometry::real::Real;
use crate::geometry::{Aabb, Convex, Extent, Kind, Precise, Sides, Vec2};
use crate::world::World;
use crate::world::layers::Class;
use crate::world::tile_layers::HeldLayer;
use crate::world::view::BodyRef;

/// Room for this many obstacles is made at once, so that a busier corner later allocates nothing.
const USUAL_OBSTACLES: usize = 128;
/// A share of the coordinates that covers the rounding of a position and of the area around it.
const ROUNDING: f32 = 4.0 * f32::EPSILON;
/// A part without width gets this share of its coordinates as a radius, so that no seam lets it in.
const LEAST_RADIUS: f64 = 1.0 / (1u64 << 36) as f64;

/// Offsets from the start at which one of the body's parts overlaps one part of a wall.
pub(super) struct Obstacle {
    pub outline: Outline,
    pub radius: f64,
    pub sides: Sides,
}

pub(super) enum Outline {
    Box(Extent),
    /// Its place in the list of corners. They turn from +x to +y.
    Hull(Range<usize>),
}

pub(super) struct Nearby {
    start: Vec2,
    /// In no set order.
    obstacles: Vec<Obstacle>,
    corners: Vec<Precise>,
    is_plain: bool,
    /// The two outlines whose difference is being taken.
    operands: [Vec<Precise>; 2],
}

impl Default for Nearby {
    fn default() -> Self {
        Self {
            start: Vec2::ZERO,
            obstacles: Vec::with_capacity(USUAL_OBSTACLES),
            corners: Vec::with_capacity(8 * USUAL_OBSTACLES),
            is_plain: true,
            operands: [(); 2].map(|()| Vec::with_capacity(USUAL_OBSTACLES)),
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

impl Subject<'_> {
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

    pub fn corners(&self, hull: &Range<usize>) -> &[Precise] {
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
            Class::NONE => body.record().properties.class,
            class => class,
        };

        let (isa, set) = (world.detector.isa(), world.store.fixed());
        let mut add_tiles = |held: &HeldLayer| {
            held.tiles.for_each_solid_in(area, |tile, solid| {
                if !tile.passable {
                    self.is_plain &= !solid.is_one_way() && solid.roughness() == 0.0;
                    solid.for_each_part(area.into(), |piece| {
                        self.add(subject, travel, piece, solid.sides);
                    });
                }
            });
        };
        // For a single layer, listing the near ones costs as much as walking it.
        match world.tile_layers().len() {
            0 | 1 => world.tiles.in_mask(class.mask).for_each(&mut add_tiles),
            _ => world.tiles.near(isa, area, class.mask).for_each(&mut add_tiles),
        }

        let Some(tree) = set.tree(isa) else { return };
        let _ = tree.gather(isa, area, class.mask, &mut |rows| {
            for wall in rows.iter().map(|&row| BodyRef { set, row: row as usize }) {
                if class.meets(set.classes[wall.row]) && subject.is_stopped_by(wall, start) {
                    let sides = wall.solid_sides();
                    self.is_plain &=
                        sides == Sides::ALL && !matches!(wall.shape().0, Kind::Mask(_));
                    wall.placed().for_each_part_near(area, |_, part| {
                        self.add(subject, travel, &part, sides);
                    });
                }
            }
            ControlFlow::Continue(())
        });
    }

    /// Adds the obstacles that one part of a wall makes, for offsets within `travel`.
    #[inline]
    fn add(&mut self, subject: &Subject, travel: Aabb, wall: &impl Part, sides: Sides) {
        let back = -Precise::from(self.start);
        let edges = wall.edges().map(|edges| edges.moved(back));
        if subject.radius > 0.0 {
            let outline = edges.map_or_else(
                || {
                    let first = self.corners.len();
                    wall.list_corners(back, &mut self.corners);
                    Outline::Hull(first..self.corners.len())
                },
                Outline::Box,
            );
            let radius = wall.radius() + f64::from(subject.radius);
            return self.obstacles.push(Obstacle { outline, radius, sides });
        }

        let [theirs, ours] = &mut self.operands;
        theirs.clear();
        wall.list_corners(back, theirs);
        let difference = |a: Extent, b: Extent| Extent { min: a.min - b.max, max: a.max - b.min };
        let reached = difference(Extent::around(theirs.iter().copied()), travel.into());
        let shape = subject.body.set.placed_at(subject.body.row, Vec2::ZERO);
        shape.for_each_part_near(reached.grown(wall.radius()).enclosing(), |_, own| {
            let outline = if let (Some(edges), Some(own)) = (edges, own.edges()) {
                Outline::Box(difference(edges, own))
            } else {
                let first = self.corners.len();
                ours.clear();
                own.list_corners(Precise::ZERO, ours);
                ours.iter_mut().for_each(|corner| *corner = -*corner);
                minkowski_sum(theirs, ours, &mut self.corners);
                Outline::Hull(first..self.corners.len())
            };
            let least = if own.core.is_thin() { (back.extent() + 1.0) * LEAST_RADIUS } else { 0.0 };
            let radius = wall.radius() + own.radius().most(least);
            self.obstacles.push(Obstacle { outline, radius, sides });
        });
    }
}

/// A convex part in its place, without its radius.
trait Part {
    /// If it is an axis-aligned box.
    fn edges(&self) -> Option<Extent>;
    fn list_corners(&self, moved_by: Precise, corners: &mut Vec<Precise>);
    fn radius(&self) -> f64;
}

impl Part for Convex<'_> {
    fn edges(&self) -> Option<Extent> {
        self.as_box().map(|edges| Extent::from(edges).moved(self.position))
    }

    fn list_corners(&self, moved_by: Precise, corners: &mut Vec<Precise>) {
        let (axis, offset) = (self.rotation.into(), self.position + moved_by);
        let place = |&corner: &Vec2| Precise::from(corner).turned(axis) + offset;
        self.core.with_points(|points| corners.extend(points.iter().map(place)));
    }

    fn radius(&self) -> f64 {
        self.radius.into()
    }
}

impl Part for cast::Part {
    fn edges(&self) -> Option<Extent> {
        (self.has_box_core() && self.radius == 0.0).then_some(self.core)
    }

    fn list_corners(&self, moved_by: Precise, corners: &mut Vec<Precise>) {
        self.with_corners(|points| corners.extend(points.iter().map(|&point| point + moved_by)));
    }

    fn radius(&self) -> f64 {
        self.radius
    }
}

/// Appends the corners of the sum of two convex outlines, by merging their edges in order of angle.
fn minkowski_sum(a: &[Precise], b: &[Precise], sum: &mut Vec<Precise>) {
    let lowest = |of: &[Precise]| {
        (0..of.len()).fold(0, |best, at| {
            if (of[at].y, of[at].x) < (of[best].y, of[best].x) { at } else { best }
        })
    };
    let (first_a, first_b) = (lowest(a), lowest(b));
    let corner_a = |at: usize| a[(first_a + at) % a.len()];
    let corner_b = |at: usize| b[(first_b + at) % b.len()];
    let (mut i, mut j) = (0, 0);
    while i < a.len() || j < b.len() {
        let (edge_a, edge_b) = (corner_a(i + 1) - corner_a(i), corner_b(j + 1) - corner_b(j));
        if i < a.len() && edge_a == Precise::ZERO {
            i += 1;
        } else if j < b.len() && edge_b == Precise::ZERO {
            j += 1;
        } else {
            sum.push(corner_a(i) + corner_b(j));
            let turn = edge_a.cross(edge_b);
            let takes_a = i < a.len() && (j == b.len() || turn >= 0.0);
            let takes_b = j < b.len() && (i == a.len() || turn <= 0.0);
            (i, j) = (i + usize::from(takes_a), j + usize::from(takes_b));
        }
    }
    if a.iter().all(|&corner| corner == a[0]) && b.iter().all(|&corner| corner == b[0]) {
        sum.push(a[0] + b[0]);
    }
}
