//! Circles against circles and against axis-aligned boxes.
//!
//! A circle's center is taken as a box of no size, so each side has a point nearest to the other,
//! and the pair is two discs around those points.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::lanes::{ContactBlock, LaneRows, load_points, row};
use super::outcomes::{BatchSlot, Outcomes};
use super::posed::Posed;
use crate::geometry::basic_overlap::{NEAR_TANGENT, TINY_SQUARE};
use crate::geometry::real::{Real, Vector};
use crate::geometry::{ShapeKind, turn_box};
use crate::simd::{Isa, LANES, dispatch};

#[derive(Default)]
struct CircleLanes {
    corners: LaneRows,
    radius: [f32; LANES],
    /// One for a box and zero for a circle.
    is_box: [f32; LANES],
}

pub(super) fn run(isa: Isa, pairs: &[Posed], slots: &[BatchSlot], outcomes: &mut Outcomes) {
    let mut sides = <[CircleLanes; 2]>::default();
    for slots in slots.chunks(LANES) {
        gather(pairs, slots, &mut sides);
        dispatch!(vector isa, simd => contacts(simd, &sides).record(slots, outcomes));
    }
}

fn gather(pairs: &[Posed], slots: &[BatchSlot], sides: &mut [CircleLanes; 2]) {
    for (lane, &slot) in (0..LANES).zip(slots) {
        for (side, (shape, pose)) in sides.iter_mut().zip(pairs[usize::from(slot)]) {
            let at = pose.position;
            (side.corners[lane], side.radius[lane], side.is_box[lane]) = match shape.0 {
                ShapeKind::Box(edges) => {
                    let edges = turn_box(edges, pose.rotation);
                    (row(edges.min + at, edges.max + at), 0.0, 1.0)
                }
                _ => (row(at, at), shape.as_circle().unwrap_or_default(), 0.0),
            };
        }
    }
}

/// The SIMD form of [`discs`](crate::geometry::basic_overlap::discs). It leaves undecided the lanes
/// for which that needs `f64`, and those with a center inside a box.
#[inline(always)]
fn contacts<S: Simd>(simd: S, [a, b]: &[CircleLanes; 2]) -> ContactBlock<S> {
    let (box_a, box_b) = (load_points(simd, &a.corners), load_points(simd, &b.corners));
    let (center_a, center_b) = (nearest(box_a, box_b[0]), nearest(box_b, box_a[0]));
    let a_is_box = f32x16::load_array(simd, a.is_box).simd_gt(0.0);
    let b_is_box = f32x16::load_array(simd, b.is_box).simd_gt(0.0);
    let center_a = Vector::select(a_is_box, center_a, box_a[0]);
    let center_b = Vector::select(b_is_box, center_b, box_b[0]);
    let (radius_a, radius_b) =
        (f32x16::load_array(simd, a.radius), f32x16::load_array(simd, b.radius));

    let (offset, radius_sum) = (center_b - center_a, radius_a + radius_b);
    let (distance_squared, radius_sum_squared) = (offset.dot(offset), radius_sum * radius_sum);
    let undecided =
        (distance_squared - radius_sum_squared).abs().simd_le(radius_sum_squared * NEAR_TANGENT)
            | distance_squared.simd_lt(TINY_SQUARE);
    let distance = distance_squared.sqrt();
    let (normal, depth) = (offset / distance, radius_sum - distance);
    let from_a = center_a + normal * (radius_a - depth * 0.5);
    let from_b = center_b - normal * (radius_b - depth * 0.5);
    let point = Vector::select(a_is_box, from_b, from_a);
    let hit = distance_squared.simd_lt(radius_sum_squared) & !undecided;
    ContactBlock { hit, undecided, normal, depth, points: [point; 2] }
}

#[inline(always)]
fn nearest<R: Real>([min, max]: [Vector<R>; 2], to: Vector<R>) -> Vector<R> {
    Vector::new(max.x.least(min.x.most(to.x)), max.y.least(min.y.most(to.y)))
}
