//! Covers a large body that fills little of its AABB with several small boxes, called pieces
//! (spatial splitting, as in early split clipping for BVHs).
//!
//! One box around a long slanted wall, or around a ring, would make a candidate of every body near
//! it. A convex part is clipped into strips, and a compound uses the nodes of its own tree.

use std::cell::RefCell;
use std::ops::ControlFlow;

use crate::bodies::{BodyId, BodyRef, BodySet, grown};
use crate::broad::layers::LayerFilter;
use crate::geometry::{Aabb, PlacedShape, Pose, Shape, ShapeKind, ShapeView, Vec2, box_corners};
use crate::narrow::labeled::RowShape;
use crate::scratch::keep_headroom;

/// A piece is up to this many typical bodies long. Shorter pieces give fewer false candidates, but
/// cost more entries.
const BODIES_PER_PIECE: f32 = 2.0;
/// Each set, unfixed or fixed, is allowed one piece for every this many unfixed bodies.
const BODIES_PER_ALLOWED_PIECE: usize = 2;
/// Each set is allowed this many more pieces, however few the bodies are.
const SPARE_PIECES: usize = 64;
/// Bodies are checked for their size this many at a time.
const RUN: usize = 64;

/// The size and the greatest number of pieces. Both are rounded, so that the rule seldom changes
/// and the fixed bodies' cached pieces stay valid from frame to frame.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PieceRule {
    size: f32,
    most_pieces: usize,
}

impl PieceRule {
    /// The rule that suits a search among these unfixed bodies.
    pub fn fitting(set: &BodySet) -> Self {
        const MANTISSA: u32 = (1 << 23) - 1;
        let size = set.median(|row| longer_side(set.local_bounds[row].local())) * BODIES_PER_PIECE;
        let most_pieces = set.len().next_power_of_two() / BODIES_PER_ALLOWED_PIECE + SPARE_PIECES;
        // The margin keeps a size that was rounded just below a power of two from being halved.
        Self { size: f32::from_bits((size * 1.01).to_bits() & !MANTISSA), most_pieces }
    }
}

#[derive(Default)]
pub(super) struct Pieces {
    rows: Vec<u32>,
    boxes: Vec<(BodyId, Aabb)>,
    large: Vec<u32>,
}

impl Pieces {
    /// The rows of the bodies that were cut, in rising order.
    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    pub fn boxes(&self) -> &[(BodyId, Aabb)] {
        &self.boxes
    }

    /// Cuts those bodies of a set whose pieces cover much less area than their AABB. With no rule,
    /// it cuts none.
    pub fn cut(&mut self, set: &BodySet, rule: Option<PieceRule>) {
        self.rows.clear();
        self.boxes.clear();
        let Some(rule) = rule.filter(|_| set.counts.bounds_only > 0) else { return };
        self.large.clear();
        let (mut length, mut first) = (0.0, 0);
        for run in set.local_bounds.slices().flat_map(|slice| slice.chunks(RUN)) {
            // This test vectorizes, and nearly every run fails it.
            if run
                .iter()
                .fold(false, |any, local_bounds| any | is_large(local_bounds.local(), rule.size))
            {
                for (local_bounds, row) in run.iter().zip(first..) {
                    if is_large(local_bounds.local(), rule.size)
                        && set.row_shapes[row] == RowShape::Bounds
                        && set.layer_filters[row].meets(LayerFilter::ALL)
                    {
                        self.large.push(row as u32);
                        length += longer_side(local_bounds.local());
                    }
                }
            }
            first += run.len();
        }
        let mut size = rule.size.max(length / rule.most_pieces as f32).max(f32::MIN_POSITIVE);
        while self.cut_large(set, PieceRule { size, ..rule }).is_break() {
            size *= 2.0;
        }
        keep_headroom(&mut self.large);
        keep_headroom(&mut self.rows);
        keep_headroom(&mut self.boxes);
    }

    /// Breaks off if the pieces are too many.
    fn cut_large(&mut self, set: &BodySet, rule: PieceRule) -> ControlFlow<()> {
        self.rows.clear();
        self.boxes.clear();
        for &row in &self.large {
            let (body, first) = (BodyRef { set, row: row as usize }, self.boxes.len());
            if !is_large(body.bounds(), rule.size) || fills_its_bounds(body) {
                continue;
            }
            cover(body.shape(), body.pose(), rule.size, &mut |bounds| {
                self.boxes.push((body.id(), bounds));
                self.boxes.len() <= rule.most_pieces
            });
            if self.boxes.len() > rule.most_pieces {
                return ControlFlow::Break(());
            }
            // The area in which a typical body would become a candidate.
            let area = |bounds: Aabb| {
                let margin = rule.size / BODIES_PER_PIECE;
                (bounds.size().x + margin) * (bounds.size().y + margin)
            };
            let covered: f32 = self.boxes[first..].iter().map(|&(_, bounds)| area(bounds)).sum();
            if 2.0 * covered < area(body.bounds()) {
                self.rows.push(row);
            } else {
                self.boxes.truncate(first);
            }
        }
        ControlFlow::Continue(())
    }
}

#[inline]
fn longer_side(bounds: Aabb) -> f32 {
    bounds.size().x.max(bounds.size().y)
}

/// Whether a box is large on both axes. One that is narrow on either holds little empty space, so
/// cutting it gains nothing.
#[inline]
fn is_large(bounds: Aabb, piece_size: f32) -> bool {
    (bounds.size().x > 2.0 * piece_size) & (bounds.size().y > 2.0 * piece_size)
}

/// Whether it is one convex part that fills so much of its bounds that pieces cannot halve them.
fn fills_its_bounds(body: BodyRef) -> bool {
    let area = match body.shape().view() {
        ShapeView::Box(edges) => edges.size().x * edges.size().y,
        ShapeView::Capsule { ends: [from, to], radius } => {
            2.0 * radius * ((to - from).length() + radius)
        }
        ShapeView::Polygon(corners) => {
            let fan =
                corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]));
            fan.sum::<f32>() / 2.0
        }
        _ => 0.0,
    };
    let size = body.bounds().size();
    3.0 * area > size.x * size.y
}

/// Calls `add` with boxes that hold the shape strictly inside them, so that no overlap is missed at
/// a seam between two. `add` returns false to stop.
fn cover(shape: &Shape, pose: Pose, size: f32, add: &mut dyn FnMut(Aabb) -> bool) {
    let whole = |shape: &Shape| grown(PlacedShape::new(shape, pose).bounds(), f32::MIN_POSITIVE);
    if let ShapeKind::Compound(compound) = &shape.0 {
        let state = RefCell::new((add, true));
        let is_opened = |node: Aabb| {
            let (add, wants_more) = &mut *state.borrow_mut();
            let is_small = longer_side(node) <= size;
            *wants_more = *wants_more && (!is_small || add(whole(&Shape::aabb(node))));
            *wants_more && !is_small
        };
        let _ = compound.visit(is_opened, |_, part| {
            let (add, wants_more) = &mut *state.borrow_mut();
            cover(part, pose, size, &mut |bounds| {
                *wants_more = add(bounds);
                *wants_more
            });
            ControlFlow::Continue(())
        });
        return;
    }
    let bounds = whole(shape);
    let strips = (bounds.size().x.min(bounds.size().y) / size).ceil() as usize;
    match shape.view() {
        _ if strips < 2 => _ = add(bounds),
        ShapeView::Segment(ends) => cover_convex(&ends, 0.0, pose, strips, add),
        ShapeView::Capsule { ends, radius } => cover_convex(&ends, radius, pose, strips, add),
        ShapeView::Box(edges) => cover_convex(&box_corners(edges), 0.0, pose, strips, add),
        ShapeView::Polygon(corners) => cover_convex(corners, 0.0, pose, strips, add),
        _ => _ = add(bounds),
    }
}

/// Cuts a convex outline into strips across its longer side, and grows each by the radius.
fn cover_convex(
    corners: &[Vec2],
    radius: f32,
    Pose { position, rotation }: Pose,
    strips: usize,
    add: &mut dyn FnMut(Aabb) -> bool,
) {
    let (cos, sin) = (f64::from(rotation.cos()), f64::from(rotation.sin()));
    let turned = |&Vec2 { x, y }: &Vec2| {
        let (x, y) = (f64::from(x), f64::from(y));
        [cos * x - sin * y, sin * x + cos * y]
    };
    let span = |axis: usize| range(corners.iter().map(|corner| turned(corner)[axis]));
    let spans = [span(0), span(1)];
    let along = usize::from(spans[0][1] - spans[0][0] < spans[1][1] - spans[1][0]);
    let (across, [start, end]) = (1 - along, spans[along]);
    // The margin is far larger than the `f64` rounding error here or in an exact test.
    let scale =
        spans.as_flattened().iter().fold(f64::from(radius), |most, edge| most.max(edge.abs()));
    let margin = f64::from(radius) + scale * 1e-9;
    for strip in 0..strips {
        let [low, high] = [strip, strip + 1].map(|at| match at == strips {
            true => end,
            false => start + (end - start) * (at as f64 / strips as f64),
        });
        let edges = corners.iter().zip(corners.iter().cycle().skip(1));
        let clipped = edges.flat_map(|(from, to)| {
            let (from, to) = (turned(from), turned(to));
            let crossing = move |line: f64| {
                let share = (line - from[along]) / (to[along] - from[along]);
                (0.0..=1.0)
                    .contains(&share)
                    .then(|| from[across] + (to[across] - from[across]) * share)
            };
            [
                (low..=high).contains(&from[along]).then_some(from[across]),
                crossing(low),
                crossing(high),
            ]
        });
        let mut sides = [[low, high]; 2];
        sides[across] = range(clipped.flatten());
        let place = |[low, high]: [f64; 2], at: f32| {
            let (low, high) = (low - margin + f64::from(at), high + margin + f64::from(at));
            ((low as f32).next_down(), (high as f32).next_up())
        };
        let ((left, right), (top, bottom)) =
            (place(sides[0], position.x), place(sides[1], position.y));
        if !add(Aabb::new([left, top], [right, bottom])) {
            return;
        }
    }
}

fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| {
        [low.min(value), high.max(value)]
    })
}
