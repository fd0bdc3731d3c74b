//! The trait that a renderer implements.

use super::role::Role;
use crate::geometry::{Rotation, Vec2};

/// Somewhere to draw, in the world's coordinates. Only [`Self::line`] is required.
///
/// Outlines and fills are separate calls. A shape that is partly in view is not clipped.
pub trait Canvas {
    /// Draws a straight line.
    fn line(&mut self, from: Vec2, to: Vec2, role: Role);

    /// Shades the inside of a convex polygon, in either winding. By default it does nothing.
    fn fill(&mut self, corners: &[Vec2], role: Role) {
        let _ = (corners, role);
    }

    /// Outlines and shades a convex polygon.
    fn polygon(&mut self, corners: &[Vec2], role: Role) {
        if role.is_area() {
            self.fill(corners, role);
        }
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            self.line(from, to, role);
        }
    }

    /// Outlines and shades a circle. By default it draws a polygon.
    fn circle(&mut self, center: Vec2, radius: f32, role: Role) {
        let corners: [Vec2; CIRCLE_SIDES] =
            std::array::from_fn(|step| center + around_circle(step).apply([radius, 0.0]));
        self.polygon(&corners, role);
    }

    /// Writes text beside a point. It may come from a user's file. By default it does nothing.
    fn label(&mut self, position: Vec2, text: &str, role: Role) {
        let _ = (position, text, role);
    }
}

pub(super) const CIRCLE_SIDES: usize = 32;

/// The rotation to this corner of the polygon that approximates a circle.
pub(super) fn around_circle(step: usize) -> Rotation {
    Rotation::from_degrees(step as f32 * (360.0 / CIRCLE_SIDES as f32))
}
