//! Capsules and small polygons against each other, and against circles and boxes.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::lanes::{ContactBlock, LaneRows, load_points, row};
use super::outcomes::{BatchSlot, Outcomes};
use super::posed::Posed;
use crate::geometry::quick_contact::{QUICK_POINTS, QuickHull, quick_contact};
use crate::geometry::real::Vector;
use crate::geometry::{Pose, Shape, ShapeKind, Vec2, box_corners};
use crate::simd::{Isa, LANES, dispatch};

/// One shape of each pair of a block.
#[derive(Default)]
struct HullLanes {
    /// The position, and where the rotation takes +x.
    poses: LaneRows,
    radius: [f32; LANES],
    /// Two points to a row. Each lane is padded with its first point.
    points: [LaneRows; QUICK_POINTS / 2],
    /// The most points in any lane.
    count: usize,
}

/// Storage for the points and the edges of one shape of each pair.
type HullStorage<S> = [[Vector<f32x16<S>>; QUICK_POINTS]; 2];

pub(super) fn run(isa: Isa, pairs: &[Posed], slots: &[BatchSlot], outcomes: &mut Outcomes) {
    if !slots.is_empty() {
        dispatch!(vector isa, simd => blocks(simd, pairs, slots, outcomes));
    }
}

#[inline(always)]
fn blocks<S: Simd>(simd: S, pairs: &[Posed], slots: &[BatchSlot], outcomes: &mut Outcomes) {
    let mut sides = <[HullLanes; 2]>::default();
    let zero = f32x16::splat(simd, 0.0);
    let [storage_a, storage_b] = &mut [[[Vector::new(zero, zero); QUICK_POINTS]; 2]; 2];
    for slots in slots.chunks(LANES) {
        gather(pairs, slots, &mut sides);
        let ((a, at_a), (b, at_b)) =
            (sides[0].load(simd, storage_a), sides[1].load(simd, storage_b));
        if let Some(found) = quick_contact(a, b, at_b - at_a) {
            let points = [found.points[0] + at_a, found.points[1] + at_a];
            let (hit, undecided) = (found.certain, found.ambiguous);
            ContactBlock { hit, undecided, normal: found.normal, depth: found.depth, points }
                .record(slots, outcomes);
        }
    }
}

/// Not inlined, so that it is compiled once rather than for each instruction set.
#[inline(never)]
fn gather(pairs: &[Posed], slots: &[BatchSlot], sides: &mut [HullLanes; 2]) {
    for (end, side) in sides.iter_mut().enumerate() {
        side.count = 1;
        for (lane, &slot) in (0..LANES).zip(slots) {
            side.set(lane, pairs[usize::from(slot)][end]);
        }
    }
}

impl HullLanes {
    #[inline(always)]
    fn set(&mut self, lane: usize, (shape, Pose { position, rotation }): (&Shape, Pose)) {
        self.poses[lane] = row(position, Vec2::new(rotation.cos(), rotation.sin()));
        let (count, radius) = match &shape.0 {
            &ShapeKind::Circle { center, radius } => (self.set_points(lane, &[center]), radius),
            ShapeKind::Capsule { ends, radius } => (self.set_points(lane, ends), *radius),
            &ShapeKind::Box(edges) => (self.set_points(lane, &box_corners(edges)), 0.0),
            ShapeKind::Polygon(polygon) => {
                self.set_points(lane, &polygon.padded()[..QUICK_POINTS]);
                (polygon.count(), 0.0)
            }
            ShapeKind::Compound(_) | ShapeKind::Mask(_) => return,
        };
        self.radius[lane] = radius;
        self.count = self.count.max(count);
    }

    /// Returns how many points there are.
    #[inline(always)]
    fn set_points(&mut self, lane: usize, points: &[Vec2]) -> usize {
        let point = |index: usize| *points.get(index).unwrap_or(&points[0]);
        for (index, rows) in self.points.iter_mut().enumerate() {
            rows[lane] = row(point(2 * index), point(2 * index + 1));
        }
        points.len()
    }

    /// The shapes and their positions.
    #[inline(always)]
    fn load<'storage, S: Simd>(
        &self,
        simd: S,
        [points, edges]: &'storage mut HullStorage<S>,
    ) -> (QuickHull<'storage, f32x16<S>>, Vector<f32x16<S>>) {
        let used = &self.points[..self.count.div_ceil(2)];
        for (two, rows) in points.as_chunks_mut().0.iter_mut().zip(used) {
            *two = load_points(simd, rows);
        }
        let [position, axis] = load_points(simd, &self.poses);
        let (points, edges) = (&mut points[..self.count], &mut edges[..self.count]);
        (QuickHull { points, edges, radius: f32x16::load_array(simd, self.radius), axis }, position)
    }
}
