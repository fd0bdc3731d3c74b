//! Linear passes over all the bodies, which measure their bounds and list the few that are near a
//! seam of the wrapping space.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::broad::{Bodies, RowLayout, Sets};
use crate::ids::BodyIndex;
use crate::simd::{Isa, LANES, bits, dispatch, lanes_below, set_lanes};

/// Where the bodies lie, with a margin for the rounding of their edges.
#[derive(Clone, Copy)]
pub(super) struct SetBounds {
    pub axes: [AxisBounds; 2],
}

#[derive(Clone, Copy)]
pub(super) struct AxisBounds {
    pub min: f64,
    pub max: f64,
    pub widest_body: f64,
}

impl SetBounds {
    pub fn meets(&self, kind: RowLayout, row: [f64; 4]) -> bool {
        (0..2).all(|axis| {
            let [min, max] = kind.span(row[axis], row[axis + 2]);
            min <= self.axes[axis].max && self.axes[axis].min <= max
        })
    }
}

pub(super) fn measure(isa: Isa, sets: Sets<'_>) -> SetBounds {
    let mut most = [f64::NEG_INFINITY; 6];
    for set in sets.iter() {
        let values = if set.precise.is_some() { greatest_precise(set) } else { greatest(isa, set) };
        most = std::array::from_fn(|at| most[at].max(values[at]));
    }
    let is_rough = sets.iter().any(|set| set.precise.is_none());
    let epsilon = if is_rough { f32::EPSILON.into() } else { f64::EPSILON };
    let axes = [0, 1].map(|axis| {
        let (min, max) = (-most[axis], most[axis + 2]);
        let margin = 4.0 * epsilon * (max.max(-min).max(0.0) + f64::from(f32::MIN_POSITIVE));
        AxisBounds { min: min - margin, max: max + margin, widest_body: most[axis + 4] + margin }
    });
    SetBounds { axes }
}

/// The greatest -min x, -min y, max x, max y, width and height.
fn greatest(isa: Isa, bodies: Bodies<'_>) -> [f64; 6] {
    let mut greatest = [0.0; 6];
    // One axis at a time, so that the accumulators fit in registers.
    dispatch!(isa, simd => for axis in 0..2 {
        let mut low = f32x16::splat(simd, f32::INFINITY);
        let (mut high, mut width) = (-low, -low);
        for start in (0..bodies.len()).step_by(LANES) {
            let [min, max] = bodies.span_block(simd, start, axis);
            (low, high, width) = (low.min(min), high.max(max), width.max(max - min));
        }
        greatest[axis] = -f64::from(low.reduce_min());
        greatest[axis + 2] = high.reduce_max().into();
        greatest[axis + 4] = width.reduce_max().into();
    });
    greatest
}

fn greatest_precise(bodies: Bodies<'_>) -> [f64; 6] {
    (0..bodies.len()).fold([f64::NEG_INFINITY; 6], |most, index| {
        let [[left, right], [top, bottom]] = spans(bodies, index);
        let values = [-left, -top, right, bottom, right - left, bottom - top];
        std::array::from_fn(|at| if values[at] > most[at] { values[at] } else { most[at] })
    })
}

#[inline(always)]
fn spans(bodies: Bodies<'_>, index: usize) -> [[f64; 2]; 2] {
    let [a, b, c, d] = bodies.precise_row(index);
    [bodies.kind.span(a, c), bodies.kind.span(b, d)]
}

/// Lists the bodies whose bounds are not strictly inside a range on each axis.
pub(super) fn not_inside(
    isa: Isa,
    bodies: Bodies<'_>,
    ranges: [[f64; 2]; 2],
    found: &mut Vec<BodyIndex>,
) {
    found.clear();
    if bodies.precise.is_some() {
        let is_outside = |&index: &usize| {
            let mut axes = spans(bodies, index).into_iter().zip(ranges);
            axes.any(|([min, max], [start, end])| min <= start || max >= end)
        };
        let outside = (0..bodies.len()).filter(is_outside);
        return found.extend(outside.map(|index| BodyIndex(index as u32)));
    }
    let [[left, right], [top, bottom]] = ranges.map(|range| range.map(|end| end as f32));
    dispatch!(isa, simd => for start in (0..bodies.len()).step_by(LANES) {
        let [min_x, max_x] = bodies.span_block(simd, start, 0);
        let [min_y, max_y] = bodies.span_block(simd, start, 1);
        let outside =
            min_x.simd_le(left) | min_y.simd_le(top) | max_x.simd_ge(right) | max_y.simd_ge(bottom);
        if outside.any_true() {
            for lane in set_lanes(bits(outside) & lanes_below(bodies.len() - start)) {
                found.push(BodyIndex((start + lane) as u32));
            }
        }
    });
}
