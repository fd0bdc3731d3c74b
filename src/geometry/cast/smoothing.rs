//! Estimating the slope of a pixel mask, whose real faces are all horizontal or vertical.
//!
//! The slope is a finite difference of the heights at which the mover would rest on either side.
//! Those come from casts of the mover itself, so the estimate works for any shape, and across the
//! edges of tiles.

use super::obstacles::Obstacles;
use super::path::Path;
use crate::geometry::DVec2;
use crate::geometry::real::Real;

/// A slope is measured over this many pixels on each side.
const RUN_IN_PIXELS: f64 = 4.0;
/// Keeps a slope such as 45 degrees from being rounded up to the next whole pixel.
const PIXEL_TOLERANCE: f64 = 1e-3;

/// The height that a gradient gains over some pixels, in whole pixels.
fn rise_over(pixels: f64, roughness: f32, gradient: f64) -> f64 {
    libm::ceil(pixels * gradient - PIXEL_TOLERANCE).most(0.0) * f64::from(roughness)
}

/// The tallest single bump in a surface of this roughness that is no steeper than a gradient.
#[inline]
pub(crate) fn tallest_bump(roughness: f32, gradient: f64) -> f64 {
    if roughness > 0.0 { rise_over(1.0, roughness, gradient) } else { 0.0 }
}

/// The estimated slope of a rough surface under a mover.
pub(crate) enum Slope {
    /// Within the given gradient. Holds the surface's unit normal.
    Gentle(DVec2),
    /// Steeper than the gradient. Holds the horizontal direction that leads downhill.
    Steep(DVec2),
}

impl Slope {
    /// How far from the mover's position [`Self::measure`] looks.
    pub fn reach(roughness: f32, gradient: f64) -> f64 {
        rise_over(RUN_IN_PIXELS, roughness, gradient) + (RUN_IN_PIXELS + 1.0) * f64::from(roughness)
    }

    /// The slope under a mover that rests at the start of a path. It is steep only if it both
    /// rises and falls by more than the gradient: one alone is the foot of a wall, or a cliff.
    pub fn measure(
        obstacles: &impl Obstacles,
        at: &Path,
        up: DVec2,
        roughness: f32,
        gradient: f64,
    ) -> Self {
        let run = RUN_IN_PIXELS * f64::from(roughness);
        let max_rise = rise_over(RUN_IN_PIXELS, roughness, gradient) + 0.5 * f64::from(roughness);
        let blocked_at = |from: DVec2, by: DVec2| {
            let path = Path { from, by, limit: 1.0, ..at.among(max_rise + run) };
            obstacles
                .first_impact(&path)
                .map(|impact| impact.t)
                .filter(|&t| path.order(t, 1.0).is_lt())
        };
        let lift = max_rise * blocked_at(at.from, up * max_rise).unwrap_or(1.0);
        let (top, across) = (at.from + up * lift, up.outward());
        let [ahead, behind] =
            [across, -across].map(|direction| match blocked_at(top, direction * run) {
                Some(_) => f64::INFINITY,
                None => blocked_at(top + direction * run, -up * (lift + max_rise))
                    .map_or(f64::NEG_INFINITY, |t| lift - (lift + max_rise) * t),
            });
        let rise = match (ahead.is_finite(), behind.is_finite()) {
            (true, true) => (ahead - behind) * 0.5,
            (true, false) => ahead,
            (false, true) => -behind,
            (false, false) => {
                let downhill = if ahead < behind { across } else { -across };
                if ahead != behind && blocked_at(at.from, downhill * run).is_none() {
                    return Self::Steep(downhill);
                }
                0.0
            }
        };
        let normal = up * run - across * rise;
        Self::Gentle(normal / normal.length())
    }
}
