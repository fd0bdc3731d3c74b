//! Closed-form overlap tests for circles and axis-aligned boxes, one pair at a time.
//!
//! These are the reference implementations: the SIMD kernels must give the same bits.

use super::{Aabb, Vec2};

/// A circle in world coordinates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Disc {
    pub center: Vec2,
    pub radius: f32,
}

/// The minimum translation vector: moving the second shape by `normal * depth` separates it from
/// the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Penetration {
    pub normal: Vec2,
    pub depth: f32,
}

/// If the squared distance is within this fraction of the squared sum of radii, the test is
/// repeated in `f64`. The errors of `f32` here add up to 7 parts in 2²⁴.
pub(crate) const NEAR_TANGENT: f32 = 1.0 / (1 << 20) as f32;
/// Squared distances below this have lost bits to underflow.
pub(crate) const TINY_SQUARE: f32 = 1e-30;

#[inline]
pub(crate) fn discs(a: Disc, b: Disc) -> Option<Penetration> {
    let offset = b.center - a.center;
    let radius_sum = a.radius + b.radius;
    let (distance_squared, radius_sum_squared) = (offset.dot(offset), radius_sum * radius_sum);
    let margin = radius_sum_squared * NEAR_TANGENT;
    if (distance_squared - radius_sum_squared).abs() <= margin || distance_squared < TINY_SQUARE {
        let radius_sum = f64::from(a.radius) + f64::from(b.radius);
        return penetration_f64(a.center, b.center, radius_sum);
    }
    (distance_squared < radius_sum_squared).then(|| {
        let distance = distance_squared.sqrt();
        Penetration { normal: offset / distance, depth: radius_sum - distance }
    })
}

/// The penetration of two points that must be `radius_sum` apart, computed in `f64` to avoid the
/// rounding and underflow of `f32`.
fn penetration_f64(a: Vec2, b: Vec2, radius_sum: f64) -> Option<Penetration> {
    let dx = f64::from(b.x) - f64::from(a.x);
    let dy = f64::from(b.y) - f64::from(a.y);
    let distance_squared = dx * dx + dy * dy;
    let shortfall = radius_sum * radius_sum - distance_squared;
    (shortfall > 0.0).then(|| {
        let distance = distance_squared.sqrt();
        let normal = if distance > 0.0 {
            Vec2::new((dx / distance) as f32, (dy / distance) as f32)
        } else {
            Vec2::X
        };
        let depth = (shortfall / (radius_sum + distance)) as f32;
        Penetration { normal, depth: depth.max(0.0f32.next_up()) }
    })
}

/// Ties go to +x, then -x, +y and -y.
#[inline]
pub(crate) fn boxes(a: Aabb, b: Aabb) -> Option<Penetration> {
    a.overlaps(b).then(|| {
        least_penetration([
            a.max.x - b.min.x,
            b.max.x - a.min.x,
            a.max.y - b.min.y,
            b.max.y - a.min.y,
        ])
    })
}

/// Picks the least of the penetration depths along +x, -x, +y and -y.
#[inline]
fn least_penetration(depths: [f32; 4]) -> Penetration {
    const NORMALS: [Vec2; 4] = [Vec2::X, Vec2::new(-1.0, 0.0), Vec2::Y, Vec2::new(0.0, -1.0)];
    let best = (1..4).fold(0, |best, side| if depths[side] < depths[best] { side } else { best });
    Penetration { normal: NORMALS[best], depth: depths[best] }
}

#[inline]
pub(crate) fn box_and_disc(a: Aabb, b: Disc) -> Option<Penetration> {
    let (nearest, inside) = nearest_in_box(a, b.center);
    if !inside {
        return discs(Disc { center: nearest, radius: 0.0 }, b);
    }
    let (to_max, to_min) = (a.max - b.center, b.center - a.min);
    let exit = least_penetration([to_max.x, to_min.x, to_max.y, to_min.y].map(|d| d + b.radius));
    (exit.depth > 0.0).then_some(exit)
}

#[inline]
pub(crate) fn disc_and_box(a: Disc, b: Aabb) -> Option<Penetration> {
    let (nearest, inside) = nearest_in_box(b, a.center);
    if !inside {
        return discs(a, Disc { center: nearest, radius: 0.0 });
    }
    let (to_max, to_min) = (b.max - a.center, a.center - b.min);
    let exit = least_penetration([to_min.x, to_max.x, to_min.y, to_max.y].map(|d| d + a.radius));
    (exit.depth > 0.0).then_some(exit)
}

/// The box's nearest point, and whether that is the point itself.
#[inline]
fn nearest_in_box(aabb: Aabb, point: Vec2) -> (Vec2, bool) {
    let clamp = |v: f32, min: f32, max: f32| {
        let v = if v < min { min } else { v };
        if v > max { max } else { v }
    };
    let nearest =
        Vec2::new(clamp(point.x, aabb.min.x, aabb.max.x), clamp(point.y, aabb.min.y, aabb.max.y));
    (nearest, nearest == point)
}
