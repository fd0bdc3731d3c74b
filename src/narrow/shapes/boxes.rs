//! Axis-aligned boxes against each other, by the separating axis test on x and y.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::lanes::{ContactBlock, LaneRows, load_points, row};
use super::outcomes::{BatchSlot, Outcomes};
use super::posed::Posed;
use crate::geometry::box_contact::{BoxContact, box_contact, exits};
use crate::geometry::{ShapeKind, turn_box};
use crate::simd::{Isa, LANES, dispatch};

#[derive(Default)]
struct Gathered {
    positions: LaneRows,
    /// Of each side, relative to its position.
    corners: [LaneRows; 2],
}

pub(super) fn run(isa: Isa, pairs: &[Posed], slots: &[BatchSlot], outcomes: &mut Outcomes) {
    let mut block = Gathered::default();
    for slots in slots.chunks(LANES) {
        for (lane, &slot) in (0..LANES).zip(slots) {
            let pair = pairs[usize::from(slot)];
            block.positions[lane] = row(pair[0].1.position, pair[1].1.position);
            for (corners, (shape, pose)) in block.corners.iter_mut().zip(pair) {
                if let ShapeKind::Box(edges) = shape.0 {
                    let edges = turn_box(edges, pose.rotation);
                    corners[lane] = row(edges.min, edges.max);
                }
            }
        }
        dispatch!(vector isa, simd => contacts(simd, &block).record(slots, outcomes));
    }
}

#[inline(always)]
fn contacts<S: Simd>(simd: S, block: &Gathered) -> ContactBlock<S> {
    let [at_a, at_b] = load_points(simd, &block.positions);
    let [min_a, max_a] = load_points(simd, &block.corners[0]);
    let [min_b, max_b] = load_points(simd, &block.corners[1]);
    let along_x = precise_exits([at_a.x, min_a.x, max_a.x], [at_b.x, min_b.x, max_b.x]);
    let along_y = precise_exits([at_a.y, min_a.y, max_a.y], [at_b.y, min_b.y, max_b.y]);
    let BoxContact { normal, depth, points } =
        box_contact([along_x, along_y], [min_a + at_a, max_a + at_a], [min_b + at_b, max_b + at_b]);
    // A flat box that only touches a compound's part may lie in the seam between two parts, so a
    // depth of zero is left to the scalar test.
    ContactBlock { hit: depth.simd_gt(0.0), undecided: depth.simd_eq(0.0), normal, depth, points }
}

/// [`exits`] in `f64`, half a block at a time.
#[inline(always)]
pub(crate) fn precise_exits<S: Simd>(a: [f32x16<S>; 3], b: [f32x16<S>; 3]) -> [f32x16<S>; 2] {
    let simd = a[0].simd;
    let a = [simd.widen_f32x16(a[0]), simd.widen_f32x16(a[1]), simd.widen_f32x16(a[2])];
    let b = [simd.widen_f32x16(b[0]), simd.widen_f32x16(b[1]), simd.widen_f32x16(b[2])];
    let low = exits([a[0].0, a[1].0, a[2].0], [b[0].0, b[1].0, b[2].0]);
    let high = exits([a[0].1, a[1].1, a[2].1], [b[0].1, b[1].1, b[2].1]);
    [simd.narrow_f64x8(low[0], high[0]), simd.narrow_f64x8(low[1], high[1])]
}
