//! Overlap of circles and axis-aligned boxes, one pair at a time.
//!
//! These define the answers: the batched kernels give the same bits.

use super::{Aabb, Vec2};

/// A circle in world coordinates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Disc {
    pub center: Vec2,
    pub radius: f32,
}

/// Moving the second shape by `normal * depth` is its shortest way out of the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Penetration {
    pub normal: Vec2,
    pub depth: f32,
}

/// Squared distances within this share of the squared reach may be misjudged in `f32`,
/// whose errors here add up to 7 parts in 2²⁴.
pub(crate) const NEAR_TANGENT: f32 = 1.0 / (1 << 20) as f32;
/// Squared distances below this have lost bits to underflow.
pub(crate) const TINY_SQUARE: f32 = 1e-30;

#[inline]
pub(crate) fn discs(a: Disc, b: Disc) -> Option<Penetration> {
    let offset = b.center - a.center;
    let reach = a.radius + b.radius;
    let (distance_squared, reach_squared) = (offset.dot(offset), reach * reach);
    let margin = reach_squared * NEAR_TANGENT;
    if (distance_squared - reach_squared).abs() <= margin || distance_squared < TINY_SQUARE {
        let reach = f64::from(a.radius) + f64::from(b.radius);
        return precise_way_out(a.center, b.center, reach);
    }
    (distance_squared < reach_squared).then(|| {
        let distance = distance_squared.sqrt();
        Penetration { normal: offset / distance, depth: reach - distance }
    })
}

/// The way out for two points that must be `reach` apart, free of `f32` rounding and underflow.
fn precise_way_out(a: Vec2, b: Vec2, reach: f64) -> Option<Penetration> {
    let dx = f64::from(b.x) - f64::from(a.x);
    let dy = f64::from(b.y) - f64::from(a.y);
    let distance_squared = dx * dx + dy * dy;
    let shortfall = reach * reach - distance_squared;
    (shortfall > 0.0).then(|| {
        let distance = distance_squared.sqrt();
        let normal = if distance > 0.0 {
            Vec2::new((dx / distance) as f32, (dy / distance) as f32)
        } else {
            Vec2::X
        };
        let depth = (shortfall / (reach + distance)) as f32;
        Penetration { normal, depth: depth.max(0.0f32.next_up()) }
    })
}

/// Ties go to +x, then -x, +y and -y.
#[inline]
pub(crate) fn boxes(a: Aabb, b: Aabb) -> Option<Penetration> {
    a.overlaps(b).then(|| {
        shortest_exit([a.max.x - b.min.x, b.max.x - a.min.x, a.max.y - b.min.y, b.max.y - a.min.y])
    })
}

/// Picks from the distances along +x, -x, +y and -y.
#[inline]
fn shortest_exit(depths: [f32; 4]) -> Penetration {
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
    let exit = shortest_exit([to_max.x, to_min.x, to_max.y, to_min.y].map(|d| d + b.radius));
    (exit.depth > 0.0).then_some(exit)
}

#[inline]
pub(crate) fn disc_and_box(a: Disc, b: Aabb) -> Option<Penetration> {
    let (nearest, inside) = nearest_in_box(b, a.center);
    if !inside {
        return discs(a, Disc { center: nearest, radius: 0.0 });
    }
    let (to_max, to_min) = (b.max - a.center, a.center - b.min);
    let exit = shortest_exit([to_min.x, to_max.x, to_min.y, to_max.y].map(|d| d + a.radius));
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
