//! Vector passes that single out the few bodies that wrapping concerns.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::broad::Bodies;
use crate::geometry::{Aabb, Vec2};
use crate::simd::{Isa, LANES, bits, dispatch, lanes_below, set_lanes};

/// The bounds of a whole set, and the greatest width and height of a body in it.
pub(super) fn measure(isa: Isa, bodies: Bodies<'_>) -> (Aabb, Vec2) {
    let [left, top, right, bottom, width, height] = dispatch!(isa, simd => {
        let mut most = [f32x16::splat(simd, f32::NEG_INFINITY); 6];
        for start in (0..bodies.len()).step_by(LANES) {
            let [min_x, min_y, max_x, max_y] = bodies.kind.edges(bodies.block(simd, start));
            let values = [-min_x, -min_y, max_x, max_y, max_x - min_x, max_y - min_y];
            for (most, value) in most.iter_mut().zip(values) {
                *most = most.max(value);
            }
        }
        let mut greatest = [0.0; 6];
        for (greatest, most) in greatest.iter_mut().zip(most) {
            *greatest = most.reduce_max();
        }
        greatest
    });
    (Aabb { min: Vec2::new(-left, -top), max: Vec2::new(right, bottom) }, Vec2::new(width, height))
}

/// Lists the bodies whose bounds are not strictly inside a box.
pub(super) fn not_inside(isa: Isa, bodies: Bodies<'_>, inner: Aabb, found: &mut Vec<usize>) {
    found.clear();
    dispatch!(isa, simd => for start in (0..bodies.len()).step_by(LANES) {
        let [min_x, min_y, max_x, max_y] = bodies.kind.edges(bodies.block(simd, start));
        let outside = min_x.simd_le(inner.min.x)
            | min_y.simd_le(inner.min.y)
            | max_x.simd_ge(inner.max.x)
            | max_y.simd_ge(inner.max.y);
        for lane in set_lanes(bits(outside) & lanes_below(bodies.len() - start)) {
            found.push(start + lane);
        }
    });
}
