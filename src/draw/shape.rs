//! Drawing a shape of any kind.

use std::iter;

use super::canvas::{CIRCLE_SIDES, around_circle};
use super::painter::{Painter, bounds_of};
use super::role::Role;
use crate::geometry::{Aabb, PixelMask, PlacedShape, Pose, Shape, ShapeView, Vec2, box_corners};

/// Takes points between a shape's own coordinates and the world's, keeping their distances.
pub(super) trait Placement {
    fn to_world(&self, local: Vec2) -> Vec2;
    fn to_local(&self, world: Vec2) -> Vec2;
}

impl Placement for Pose {
    fn to_world(&self, local: Vec2) -> Vec2 {
        Pose::to_world(*self, local)
    }

    fn to_local(&self, world: Vec2) -> Vec2 {
        Pose::to_local(*self, world)
    }
}

impl Painter<'_> {
    /// Draws a shape, such as that of a query. One that is not valid is left out.
    pub fn shape(&mut self, shape: &Shape, pose: impl Into<Pose>, role: Role) -> &mut Self {
        let pose = pose.into();
        if let Ok(bounds) = shape.at(pose).map(PlacedShape::bounds) {
            self.shape_within(bounds, shape, &pose, role);
        }
        self
    }

    pub(super) fn shape_within(
        &mut self,
        bounds: Aabb,
        shape: &Shape,
        place: &impl Placement,
        role: Role,
    ) {
        if !(self.shows(role) && self.sees(bounds)) {
            return;
        }
        match shape.view() {
            ShapeView::Compound(_) | ShapeView::Mask { .. }
                if self.is_too_small_for_detail(bounds) =>
            {
                self.aabb(bounds, role);
            }
            view => self.part(view, place, role),
        }
    }

    fn part(&mut self, view: ShapeView<'_>, place: &impl Placement, role: Role) {
        let to_world = |point| place.to_world(point);
        match view {
            ShapeView::Circle { center, radius } => self.circle(to_world(center), radius, role),
            ShapeView::Box(edges) if edges.min == edges.max => {
                self.circle(to_world(edges.min), 0.0, role)
            }
            ShapeView::Box(edges) => self.polygon(&box_corners(edges).map(to_world), role),
            ShapeView::Capsule { ends, radius } => self.capsule(ends.map(to_world), radius, role),
            ShapeView::Segment([a, b]) => self.line(to_world(a), to_world(b), role),
            ShapeView::Polygon(points) => {
                let mut corners = [Vec2::ZERO; Shape::MAX_CONVEX_POINTS];
                corners
                    .iter_mut()
                    .zip(points)
                    .for_each(|(corner, &point)| *corner = to_world(point));
                self.polygon(&corners[..points.len()], role);
            }
            ShapeView::Compound(parts) => {
                parts.iter().for_each(|part| self.part(part.view(), place, role))
            }
            ShapeView::Mask { pixels, area } => self.mask(pixels, area, place, role),
        }
    }

    fn capsule(&mut self, [a, b]: [Vec2; 2], radius: f32, role: Role) {
        const HALF: usize = CIRCLE_SIDES / 2;
        let side = (b - a).normalized().unwrap_or(Vec2::X).perpendicular() * radius;
        let corners: [Vec2; CIRCLE_SIDES + 2] = std::array::from_fn(|index| {
            let (end, step) = if index <= HALF { (a, index) } else { (b, index - 1) };
            end + around_circle(step).apply(side)
        });
        self.polygon(&corners, role);
    }

    /// Shades the mask's rectangles, and outlines only where solid meets clear.
    fn mask(&mut self, mask: &PixelMask, area: Aabb, place: &impl Placement, role: Role) {
        let pixel =
            Vec2::new(area.size().x / mask.width() as f32, area.size().y / mask.height() as f32);
        let to_world =
            |at: Vec2| place.to_world(area.min + Vec2::new(at.x * pixel.x, at.y * pixel.y));
        let to_pixels = |world| {
            let local = place.to_local(world) - area.min;
            Vec2::new(local.x / pixel.x, local.y / pixel.y)
        };
        let region = bounds_of(&box_corners(self.view).map(to_pixels));
        for rectangle @ Aabb { min, max } in mask.rectangles_near(region) {
            let corners = box_corners(rectangle).map(to_world);
            if let Some(canvas) = self.canvas_for(bounds_of(&corners), role) {
                canvas.fill(&corners, role);
            }
            for x in [min.x, max.x] {
                self.line(to_world(Vec2::new(x, min.y)), to_world(Vec2::new(x, max.y)), role);
            }
            for (y, row_beyond) in [(min.y, (min.y as u32).wrapping_sub(1)), (max.y, max.y as u32)]
            {
                for ends in clear_runs(mask, row_beyond, min.x as u32, max.x as u32) {
                    let [from, to] = ends.map(|x| to_world(Vec2::new(x as f32, y)));
                    self.line(from, to, role);
                }
            }
        }
    }
}

fn clear_runs(
    mask: &PixelMask,
    row: u32,
    mut from: u32,
    end: u32,
) -> impl Iterator<Item = [u32; 2]> {
    iter::from_fn(move || {
        let start = (from..end).find(|&x| !mask.is_solid(x, row))?;
        from = (start..end).find(|&x| mask.is_solid(x, row)).unwrap_or(end);
        Some([start, from])
    })
}
