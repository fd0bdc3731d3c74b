//! The painter: view culling, and the primitives that all of its drawing methods share.

use std::fmt;

use super::canvas::Canvas;
use super::role::Role;
use crate::geometry::{Aabb, MAX_COORDINATE, Side, Sides, Vec2, box_corners};

/// The size of markers and arrowheads, as a share of the view's longer side.
const MARK_SHARE: f32 = 1.0 / 200.0;
/// Tiles and masks below this share of the view are under two pixels on most screens, and are
/// drawn as plain boxes.
const DETAIL_SHARE: f32 = 1.0 / 1000.0;

/// Draws bodies, tiles and contacts on a [`Canvas`], leaving out those beyond its view.
pub struct Painter<'a> {
    canvas: &'a mut dyn Canvas,
    pub(super) view: Aabb,
    /// A bit for each role.
    hidden: u32,
}

impl<'a> Painter<'a> {
    /// A painter for the part of the world that is in `view`. The size of the view also sets that
    /// of markers and arrows, and how much detail small shapes get.
    pub fn new(canvas: &'a mut dyn Canvas, view: Aabb) -> Self {
        let limit = 2.0 * MAX_COORDINATE;
        let within =
            |point: Vec2| Vec2::new(point.x.clamp(-limit, limit), point.y.clamp(-limit, limit));
        let view = Aabb::new(within(view.min), within(view.max));
        Self { canvas, view, hidden: bit(Role::Bounds) | bit(Role::DisabledBody) }
    }

    /// Shows this role in later drawing calls.
    pub fn show(&mut self, role: Role) -> &mut Self {
        self.hidden &= !bit(role);
        self
    }

    /// Hides this role in later drawing calls.
    pub fn hide(&mut self, role: Role) -> &mut Self {
        self.hidden |= bit(role);
        self
    }

    /// Draws a cross, with a name beside it unless that is empty.
    pub fn marker(&mut self, position: impl Into<Vec2>, name: &str) -> &mut Self {
        let position = position.into();
        self.cross(position, Role::Marker);
        self.label(position, name, Role::Marker)
    }

    /// Writes text beside a point, unless it is empty.
    pub fn label(&mut self, position: impl Into<Vec2>, text: &str, role: Role) -> &mut Self {
        let position = position.into();
        if let Some(canvas) =
            self.canvas_for(around(position, 0.0), role).filter(|_| !text.is_empty())
        {
            canvas.label(position, text, role);
        }
        self
    }

    pub(super) fn shows(&self, role: Role) -> bool {
        self.hidden & bit(role) == 0
    }

    /// Whether some bounds are in view. Touching counts, since an outline on the view's edge is
    /// visible.
    pub(super) fn sees(&self, Aabb { min, max }: Aabb) -> bool {
        let view = self.view;
        min.x <= view.max.x && view.min.x <= max.x && min.y <= view.max.y && view.min.y <= max.y
    }

    /// The canvas, if something with these bounds and this role is to be drawn.
    pub(super) fn canvas_for(
        &mut self,
        bounds: Aabb,
        role: Role,
    ) -> Option<&mut (dyn Canvas + 'a)> {
        (self.shows(role) && self.sees(bounds)).then_some(&mut *self.canvas)
    }

    pub(super) fn is_too_small_for_detail(&self, bounds: Aabb) -> bool {
        longer_side(bounds) < longer_side(self.view) * DETAIL_SHARE
    }

    pub(super) fn line(&mut self, from: Vec2, to: Vec2, role: Role) {
        if let Some(canvas) = self.canvas_for(bounds_of(&[from, to]), role) {
            canvas.line(from, to, role);
        }
    }

    pub(super) fn polygon(&mut self, corners: &[Vec2], role: Role) {
        if let Some(canvas) = self.canvas_for(bounds_of(corners), role) {
            canvas.polygon(corners, role);
        }
    }

    pub(super) fn circle(&mut self, center: Vec2, radius: f32, role: Role) {
        if radius == 0.0 {
            self.cross(center, role);
        } else if let Some(canvas) = self.canvas_for(around(center, radius), role) {
            canvas.circle(center, radius, role);
        }
    }

    pub(super) fn aabb(&mut self, aabb: Aabb, role: Role) {
        if aabb.min == aabb.max {
            self.cross(aabb.min, role)
        } else {
            self.polygon(&box_corners(aabb), role)
        }
    }

    fn cross(&mut self, center: Vec2, role: Role) {
        let [a, b, c, d] = box_corners(around(center, longer_side(self.view) * MARK_SHARE / 2.0));
        self.line(a, c, role);
        self.line(b, d, role);
    }

    /// An arrow along a unit normal, long enough to see however small the depth.
    pub(super) fn normal(&mut self, from: Vec2, normal: Vec2, depth: f32) {
        let mark = longer_side(self.view) * MARK_SHARE;
        let tip = from + normal * depth.max(2.0 * mark);
        self.line(from, tip, Role::Contact);
        for barb in [normal.perpendicular(), -normal.perpendicular()] {
            self.line(tip, tip + (barb * 0.5 - normal) * (0.7 * mark), Role::Contact);
        }
    }

    /// Marks the solid sides of a one-way tile or body.
    pub(super) fn solid_sides(&mut self, bounds: Aabb, sides: Sides) {
        if sides != Sides::ALL {
            sides.iter().for_each(|side| self.side(bounds, side));
        }
    }

    pub(super) fn side(&mut self, Aabb { min, max }: Aabb, side: Side) {
        let (from, to) = match side {
            Side::MinY => (min, Vec2::new(max.x, min.y)),
            Side::MaxX => (Vec2::new(max.x, min.y), max),
            Side::MaxY => (Vec2::new(min.x, max.y), max),
            Side::MinX => (min, Vec2::new(min.x, max.y)),
        };
        self.line(from, to, Role::SolidSide);
    }
}

fn bit(role: Role) -> u32 {
    1 << role as u32
}

pub(super) fn longer_side(bounds: Aabb) -> f32 {
    bounds.size().x.max(bounds.size().y)
}

pub(super) fn around(center: Vec2, reach: f32) -> Aabb {
    Aabb::new(center - Vec2::new(reach, reach), center + Vec2::new(reach, reach))
}

pub(super) fn bounds_of(points: &[Vec2]) -> Aabb {
    points.iter().map(|&point| Aabb::new(point, point)).reduce(Aabb::union).unwrap_or_default()
}

impl fmt::Debug for Painter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Painter").field("view", &self.view).finish_non_exhaustive()
    }
}
