//! The detector's narrow phase: circles and axis-aligned boxes, a block of pairs at a time.
//!
//! The kernels give the same bits as [`basic_overlap`], which also serves the scalar level,
//! circles against boxes, and the rare lane that `f32` cannot decide.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, u32x16};

use super::Contact;
use crate::broad::{CandidateBatch, Gather, Records, RowLayout};
use crate::geometry::Vec2;
use crate::geometry::basic_overlap::{self, Disc, NEAR_TANGENT, TINY_SQUARE};
use crate::ids::BodyIndex;
use crate::profile::zone;
use crate::simd::{LANES, bits, dispatch, lanes_below, prefetch, store, to_rows};

/// Appends what is found for each overlapping pair of the batch, in order.
pub(crate) fn test_batch(batch: &CandidateBatch<'_>, found: &mut Vec<Contact>) {
    let vectorized = !batch.isa.is_scalar();
    match (batch.first.kind, batch.second.kind) {
        (RowLayout::Circles, RowLayout::Circles) => test_circles(batch, found),
        (RowLayout::Boxes, RowLayout::Boxes) if vectorized => {
            zone!("narrow boxes");
            in_groups(batch, found, |pairs, group| {
                dispatch!(vector batch.isa, simd => {
                    boxes(simd, batch, pairs, group)
                })
            });
        }
        _ => {
            zone!("narrow scalar");
            test_each(batch, 0..batch.len, found);
        }
    }
}

/// As [`test_batch`], where every row that the batch names holds a circle.
pub(crate) fn test_circles(batch: &CandidateBatch<'_>, found: &mut Vec<Contact>) {
    if batch.isa.is_scalar() {
        zone!("narrow scalar");
        return test_each(batch, 0..batch.len, found);
    }
    zone!("narrow circles");
    in_groups(batch, found, |pairs, group| {
        dispatch!(vector batch.isa, simd => {
            circles(simd, batch, pairs, group)
        })
    });
}

/// Results are computed and then copied out in groups of this many pairs, one for each bit of a
/// `u64` mask.
const GROUP: usize = u64::BITS as usize;

/// What a kernel finds for a group of pairs.
#[repr(C, align(64))]
struct GroupResults {
    /// The two indices and the normal.
    rows: [[f32; 4]; GROUP],
    depths: [f32; GROUP],
    overlapping: u64,
    /// The pairs that `f32` cannot decide, which go to the scalar test.
    undecided: u64,
}

#[inline(always)]
fn in_groups(
    batch: &CandidateBatch<'_>,
    found: &mut Vec<Contact>,
    kernel: impl Fn(Range<usize>, &mut GroupResults),
) {
    let mut group = GroupResults {
        rows: [[0.0; 4]; GROUP],
        depths: [0.0; GROUP],
        overlapping: 0,
        undecided: 0,
    };
    for start in (0..batch.len).step_by(GROUP) {
        let pairs = start..batch.len.min(start + GROUP);
        // The list is written in bursts too short for the hardware prefetcher to follow.
        (0..GROUP).step_by(3).for_each(|item| prefetch(found, found.len() + GROUP + item));
        (group.overlapping, group.undecided) = (0, 0);
        kernel(pairs.clone(), &mut group);
        while group.undecided != 0 {
            let pair = group.undecided.trailing_zeros();
            group.undecided &= group.undecided - 1;
            group.copy_out((1 << pair) - 1, found);
            test_each(batch, start + pair as usize..start + pair as usize + 1, found);
        }
        group.copy_out(u64::MAX, found);
    }
}

impl GroupResults {
    #[inline(always)]
    fn put<S: Simd>(
        &mut self,
        at: usize,
        lanes: u32,
        [a, b]: [u32x16<S>; 2],
        [x, y, depth]: [f32x16<S>; 3],
    ) {
        to_rows([a.bitcast(), b.bitcast(), x, y], &mut self.rows[at..]);
        store(depth, &mut self.depths, at);
        self.overlapping |= u64::from(lanes) << at;
    }

    /// Appends the chosen pairs that overlap, except those already appended.
    #[inline(always)]
    fn copy_out(&mut self, chosen: u64, found: &mut Vec<Contact>) {
        let mut left = self.overlapping & chosen;
        self.overlapping &= !chosen;
        found.extend((0..left.count_ones()).map(|_| {
            let pair = left.trailing_zeros() as usize % GROUP;
            left &= left.wrapping_sub(1);
            let [a, b, x, y] = self.rows[pair];
            Contact {
                a: BodyIndex(a.to_bits()),
                b: BodyIndex(b.to_bits()),
                normal: Vec2::new(x, y),
                depth: self.depths[pair],
            }
        }));
    }
}

#[inline(never)]
fn test_each(batch: &CandidateBatch<'_>, pairs: Range<usize>, found: &mut Vec<Contact>) {
    let body = |records: &Records, position: u32| {
        (records.index(position), records.rows[position as usize])
    };
    let disc = |[x, y, radius, _]: [f32; 4]| Disc { center: Vec2::new(x, y), radius };
    let aabb = |row: [f32; 4]| RowLayout::Boxes.rough_bounds(row);
    for (&a, &b) in batch.a[pairs.clone()].iter().zip(&batch.b[pairs]) {
        let (a, b) = (body(batch.first, a), body(batch.second, b));
        let ((a, first), (b, second)) =
            if batch.same_set && b.0.0.cast_signed() < a.0.0.cast_signed() {
                (b, a)
            } else {
                (a, b)
            };
        let penetration =
            match (batch.first.kind == RowLayout::Boxes, batch.second.kind == RowLayout::Boxes) {
                (false, false) => basic_overlap::discs(disc(first), disc(second)),
                (false, true) => basic_overlap::disc_and_box(disc(first), aabb(second)),
                (true, false) => basic_overlap::box_and_disc(aabb(first), disc(second)),
                (true, true) => basic_overlap::boxes(aabb(first), aabb(second)),
            };
        if let Some(penetration) = penetration {
            found.push(Contact { a, b, normal: penetration.normal, depth: penetration.depth });
        }
    }
}

/// The first or the second bodies of a block of pairs.
#[derive(Clone, Copy)]
struct BodyLanes<S: Simd> {
    fields: [f32x16<S>; 4],
    indices: u32x16<S>,
}

impl<S: Simd> BodyLanes<S> {
    #[inline(always)]
    fn gather(
        simd: S,
        kind: RowLayout,
        records: &Records,
        positions: &[u32],
        start: usize,
    ) -> Self {
        let positions = &positions[start..][..LANES];
        let fields = Gather::new(simd, &records.rows, positions).columns(|_, _| {});
        if kind == RowLayout::Circles {
            return Self { fields, indices: fields[3].bitcast() };
        }
        let mut indices = [0; LANES];
        for (index, &position) in indices.iter_mut().zip(positions) {
            *index = records.indices[position as usize];
        }
        Self { fields, indices: u32x16::load_array(simd, indices) }
    }

    /// Both sides of a block, with the lower index first if they come from one set.
    #[inline(always)]
    fn both(simd: S, kind: RowLayout, batch: &CandidateBatch<'_>, start: usize) -> (Self, Self) {
        let a = Self::gather(simd, kind, batch.first, batch.a, start);
        let b = Self::gather(simd, kind, batch.second, batch.b, start);
        let swap = Self::is_reversed(batch, a, b);
        (b.or(swap, a), a.or(swap, b))
    }

    /// The lanes where `b` must come first. A signed comparison is cheaper, and puts passive labels
    /// first.
    #[inline(always)]
    fn is_reversed(batch: &CandidateBatch<'_>, a: Self, b: Self) -> mask32x16<S> {
        let (a, b): (i32x16<S>, i32x16<S>) = (a.indices.bitcast(), b.indices.bitcast());
        b.simd_lt(a) & mask32x16::splat(a.simd, batch.same_set)
    }

    /// This side in the chosen lanes, and the other in the rest.
    #[inline(always)]
    fn or(self, chosen: mask32x16<S>, mut other: Self) -> Self {
        for (field, own) in other.fields.iter_mut().zip(self.fields) {
            *field = chosen.select(own, *field);
        }
        Self { fields: other.fields, indices: chosen.select(self.indices, other.indices) }
    }
}

#[inline(always)]
fn circles<S: Simd>(
    simd: S,
    batch: &CandidateBatch<'_>,
    pairs: Range<usize>,
    group: &mut GroupResults,
) {
    for start in pairs.clone().step_by(LANES) {
        let live = lanes_below(batch.len - start);
        let a = BodyLanes::gather(simd, batch.first.kind, batch.first, batch.a, start);
        let b = BodyLanes::gather(simd, batch.second.kind, batch.second, batch.b, start);
        let ([a_x, a_y, a_radius, _], [b_x, b_y, b_radius, _]) = (a.fields, b.fields);
        // Reversing the offset is cheaper than swapping the circles. It is subtracted both ways,
        // because negating it could give -0.
        let swap = BodyLanes::is_reversed(batch, a, b);
        let (dx, dy) = (swap.select(a_x - b_x, b_x - a_x), swap.select(a_y - b_y, b_y - a_y));
        let indices = [swap.select(b.indices, a.indices), swap.select(a.indices, b.indices)];
        let radius_sum = a_radius + b_radius;
        let (distance_squared, radius_sum_squared) = (dx * dx + dy * dy, radius_sum * radius_sum);
        let near_tangent = (distance_squared - radius_sum_squared)
            .abs()
            .simd_le(radius_sum_squared * NEAR_TANGENT);
        let undecided = bits(near_tangent | distance_squared.simd_lt(TINY_SQUARE)) & live;
        group.undecided |= u64::from(undecided) << (start - pairs.start);
        let distance = distance_squared.sqrt();
        let depth = radius_sum - distance;
        let lanes = bits(distance_squared.simd_lt(radius_sum_squared)) & live & !undecided;
        group.put(start - pairs.start, lanes, indices, [dx / distance, dy / distance, depth]);
    }
}

/// The separating axis test for axis-aligned boxes: the normal is the axis of least penetration.
#[inline(always)]
fn boxes<S: Simd>(
    simd: S,
    batch: &CandidateBatch<'_>,
    pairs: Range<usize>,
    group: &mut GroupResults,
) {
    for start in pairs.clone().step_by(LANES) {
        let (a, b) = BodyLanes::both(simd, RowLayout::Boxes, batch, start);
        let ([a_min_x, a_min_y, a_max_x, a_max_y], [b_min_x, b_min_y, b_max_x, b_max_y]) =
            (a.fields, b.fields);
        let overlap = a_min_x.simd_lt(b_max_x)
            & b_min_x.simd_lt(a_max_x)
            & a_min_y.simd_lt(b_max_y)
            & b_min_y.simd_lt(a_max_y);
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let (mut depth, mut x, mut y) = (a_max_x - b_min_x, one, zero);
        let other_exits = [
            (b_max_x - a_min_x, -one, zero),
            (a_max_y - b_min_y, zero, one),
            (b_max_y - a_min_y, zero, -one),
        ];
        for (exit_depth, exit_x, exit_y) in other_exits {
            let shorter = exit_depth.simd_lt(depth);
            depth = shorter.select(exit_depth, depth);
            (x, y) = (shorter.select(exit_x, x), shorter.select(exit_y, y));
        }
        let lanes = bits(overlap) & lanes_below(batch.len - start);
        group.put(start - pairs.start, lanes, [a.indices, b.indices], [x, y, depth]);
    }
}
