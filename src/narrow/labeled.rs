//! The first step of the world's narrow phase, on a batch whose labels say what each body is.
//!
//! The row of a circle or of a centered box holds all that its contact needs, so those pairs are
//! decided without a look at the bodies.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::shapes::precise_exits;
use super::{Contact, basic};
use crate::broad::{CandidateBatch, Gather, RowLayout};
use crate::geometry::basic_overlap::Penetration;
use crate::geometry::box_contact::{BoxContact, box_contact};
use crate::geometry::real::Vector;
use crate::geometry::{Manifold, Vec2};
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{LANES, bits, dispatch, lanes_below, prefetch, set_lanes};

/// What an entry's row says of its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum RowShape {
    /// Its center and radius.
    Circle = 0,
    /// Its position and half its size: it is an axis-aligned box centered on its position.
    Box = 1,
    /// Only its bounds.
    Bounds = 2,
    /// Only the bounds of a piece of it, so the same pair of bodies may be found again.
    Piece = 3,
}

impl RowShape {
    const SHIFT: u32 = 28;
    const BITS: u32 = 3 << Self::SHIFT;

    /// The label of a body's entry. The id must leave bits 28 and 29 clear.
    #[inline(always)]
    pub fn label(self, id: u32) -> u32 {
        id | (self as u32) << Self::SHIFT
    }
}

/// What a task makes of its batches. Each list names bodies by id, and is in the order of the
/// candidates, so it does not depend on where batches end.
#[derive(Default)]
pub(crate) struct PartitionedPairs {
    pub circles: Vec<Contact>,
    /// Either body may come first: swapping them changes only the sign of the normal.
    pub boxes: Vec<([u32; 2], Manifold)>,
    /// Boxes that penetrate equally in both directions along the normal, so that the order of the
    /// bodies must pick the sign.
    pub ties: Vec<[u32; 2]>,
    /// Pairs that need their shapes.
    pub shapes: Vec<[u32; 2]>,
    /// Pairs with a [`RowShape::Piece`]. They also need their shapes, and may repeat or pair a body
    /// with itself.
    pub pieces: Vec<[u32; 2]>,
    /// For circle pairs and for box pairs, the table positions of the first and second bodies.
    positions: [[Vec<u32>; 2]; 2],
}

impl PartitionedPairs {
    pub fn add(&mut self, batch: &CandidateBatch<'_>) {
        if batch.first.kind == RowLayout::Circles {
            return basic::test_batch(batch, &mut self.circles);
        }
        let [circles, boxes] = self.partition(batch);
        let [[circle_a, circle_b], [box_a, box_b]] = &self.positions;
        let circles = CandidateBatch { len: circles, a: circle_a, b: circle_b, ..*batch };
        basic::test_circles(&circles, &mut self.circles);
        let boxes = CandidateBatch { len: boxes, a: box_a, b: box_b, ..*batch };
        test_all_boxes(&boxes, &mut self.boxes, &mut self.ties);
    }

    /// As [`Self::add`], where every row is known to be a [`RowShape::Box`].
    pub fn add_boxes(&mut self, batch: &CandidateBatch<'_>) {
        test_all_boxes(batch, &mut self.boxes, &mut self.ties);
    }

    /// Partitions the pairs by row shape, without branching on circle or box. Returns the numbers
    /// of circle pairs and box pairs.
    fn partition(&mut self, batch: &CandidateBatch<'_>) -> [usize; 2] {
        const BOX: u32 = (RowShape::Box as u32) << RowShape::SHIFT;
        zone!("narrow groups");
        // Leave room for a block of padding. It is filled with zero below, which is always in
        // range.
        let [[circle_a, circle_b], [box_a, box_b]] = self.positions.each_mut().map(|ends| {
            ends.each_mut().map(|end| room(end, batch.len.max(CandidateBatch::USUAL_LEN) + LANES))
        });
        let (mut circles, mut boxes, mut shapes) = (0, 0, self.shapes.len());
        self.shapes.resize(shapes + batch.len, [0; 2]);
        let (firsts, seconds) = (&batch.first.indices[..], &batch.second.indices[..]);
        for (&a, &b) in batch.a[..batch.len].iter().zip(batch.b) {
            let labels = [firsts[a as usize], seconds[b as usize]];
            let [first, second] = labels.map(|label| label & RowShape::BITS);
            let ids = labels.map(|label| label & !RowShape::BITS);
            if (first == RowShape::BITS) | (second == RowShape::BITS) {
                self.pieces.push(ids);
                continue;
            }
            (circle_a[circles], circle_b[circles], box_a[boxes], box_b[boxes]) = (a, b, a, b);
            self.shapes[shapes] = ids;
            let (are_circles, are_boxes) = (first | second == 0, first & second == BOX);
            circles += usize::from(are_circles);
            boxes += usize::from(are_boxes);
            shapes += usize::from(!(are_circles | are_boxes));
        }
        self.shapes.truncate(shapes);
        for (end, len) in [(circle_a, circles), (circle_b, circles), (box_a, boxes), (box_b, boxes)]
        {
            end[len..len + LANES].fill(0);
        }
        [circles, boxes]
    }
}

fn test_all_boxes(
    batch: &CandidateBatch<'_>,
    found: &mut Vec<([u32; 2], Manifold)>,
    ties: &mut Vec<[u32; 2]>,
) {
    zone!("narrow boxes");
    dispatch!(batch.isa, simd => for start in (0..batch.len).step_by(LANES) {
        test_boxes(simd, batch, start).record(batch, start, found, ties);
    });
}

/// The contacts of a block of boxes.
struct BoxBlock {
    /// The normal, the depth and the two points.
    columns: [[f32; LANES]; 7],
    hits: u32,
    ties: u32,
}

#[inline(always)]
fn test_boxes<S: Simd>(simd: S, batch: &CandidateBatch<'_>, start: usize) -> BoxBlock {
    let [a_x, a_y, a_width, a_height] =
        Gather::new(simd, &batch.first.rows, &batch.a[start..]).columns(|_, _| {});
    let [b_x, b_y, b_width, b_height] =
        Gather::new(simd, &batch.second.rows, &batch.b[start..]).columns(|_, _| {});
    let zero = f32x16::splat(simd, 0.0);
    let (at_a, max_a) = (Vector::new(a_x, a_y), Vector::new(a_width, a_height));
    let (at_b, max_b) = (Vector::new(b_x, b_y), Vector::new(b_width, b_height));
    let (min_a, min_b) = (Vector::new(zero, zero) - max_a, Vector::new(zero, zero) - max_b);
    let along_x = precise_exits([at_a.x, min_a.x, max_a.x], [at_b.x, min_b.x, max_b.x]);
    let along_y = precise_exits([at_a.y, min_a.y, max_a.y], [at_b.y, min_b.y, max_b.y]);
    let BoxContact { normal, depth, points: [first, second] } =
        box_contact([along_x, along_y], [min_a + at_a, max_a + at_a], [min_b + at_b, max_b + at_b]);
    let on_y = normal.x.simd_eq(0.0);
    let is_tie = on_y.select(along_y[0], along_x[0]).simd_eq(on_y.select(along_y[1], along_x[1]));
    let hits = bits(depth.simd_gt(0.0)) & lanes_below(batch.len - start);
    BoxBlock {
        columns: [
            normal.x.to_array(),
            normal.y.to_array(),
            depth.to_array(),
            first.x.to_array(),
            first.y.to_array(),
            second.x.to_array(),
            second.y.to_array(),
        ],
        hits: hits & !bits(is_tie),
        ties: hits & bits(is_tie),
    }
}

impl BoxBlock {
    /// Not inlined, so that it is compiled once rather than for each instruction set.
    #[inline(never)]
    fn record(
        &self,
        batch: &CandidateBatch<'_>,
        start: usize,
        found: &mut Vec<([u32; 2], Manifold)>,
        ties: &mut Vec<[u32; 2]>,
    ) {
        let (a, b) = (&batch.a[start..start + LANES], &batch.b[start..start + LANES]);
        let (firsts, seconds) = (&batch.first.indices[..], &batch.second.indices[..]);
        let ids = |lane: usize| {
            [firsts[a[lane] as usize], seconds[b[lane] as usize]].map(|id| id & !RowShape::BITS)
        };
        // The list is written in bursts too short for the hardware prefetcher to follow.
        (2 * LANES..3 * LANES).for_each(|item| prefetch(found, found.len() + item));
        let mut left = self.hits;
        found.extend((0..left.count_ones()).map(|_| {
            let lane = left.trailing_zeros() as usize % LANES;
            left &= left.wrapping_sub(1);
            let vector = |at: usize| Vec2::new(self.columns[at][lane], self.columns[at + 1][lane]);
            let penetration = Penetration { normal: vector(0), depth: self.columns[2][lane] };
            (ids(lane), Manifold::new(penetration, [vector(3), vector(5)]))
        }));
        ties.extend(set_lanes(self.ties).map(ids));
    }
}
