//! Overlap with a mask a word at a time, and the way out of a mask as a whole.

use std::f64::consts::FRAC_1_SQRT_2;

use super::convex_contact::rounded_way_out;
use super::mask_shape::MaskShape;
use super::parts::SearchLimits;
use super::real::{DVec2, Real};
use super::shape::ShapeKind;
use super::{DAabb, Manifold, PlacedShape, Rotation};

/// The mask's own axes, in the order that wins ties.
const AXES: [[f64; 2]; 4] = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]];
const DIAGONALS: [[f64; 2]; 4] = [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];
/// After this many steps along one direction, the way out is taken to clear the bounds.
const MAX_STEPS: usize = 256;
/// An offset this near to a whole number of pixels has missed it by rounding.
const ON_PIXEL_LINE: f64 = 1e-9;

impl<'a> PlacedShape<'a> {
    fn as_mask(self) -> Option<&'a MaskShape> {
        if let ShapeKind::Mask(mask) = &self.shape.0 { Some(mask) } else { None }
    }

    /// The mask, if tests on its bits give the same answers as tests on its rectangles.
    fn as_aligned_mask(self) -> Option<&'a MaskShape> {
        self.as_mask().filter(|mask| mask.is_exact && self.rotation == Rotation::IDENTITY)
    }

    /// Both masks, and where the other's first pixel lies among ours, if their pixels are alike.
    fn like_masks(self, other: Self) -> Option<(&'a MaskShape, &'a MaskShape, [f64; 2])> {
        let (ours, theirs) = (self.as_aligned_mask()?, other.as_aligned_mask()?);
        let corner = (other.position - self.position) + theirs.area.min.into();
        (ours.pixel_size == theirs.pixel_size).then(|| (ours, theirs, ours.to_pixels(corner)))
    }

    /// The answer for an unturned mask against a like mask or an axis-aligned box with area.
    pub(super) fn overlaps_by_words(self, other: PlacedShape) -> Option<bool> {
        if let Some((ours, theirs, offset)) = self.like_masks(other) {
            return Some(ours.pixels.overlaps_mask_at(&theirs.pixels, offset));
        }
        let (holder, other) = if self.as_mask().is_some() { (self, other) } else { (other, self) };
        let mask = holder.as_aligned_mask()?;
        let edges = other.as_convex().filter(|part| !part.is_thin())?.as_box()?;
        let DAabb { min, max } = DAabb::from(edges).moved(other.position - holder.position);
        Some(mask.pixels.overlaps_edges(mask.to_pixels(min), mask.to_pixels(max)))
    }

    /// If either shape is a mask, replaces the way out of one rectangle, which may well lead
    /// into the next, by the shortest of a few ways out of the whole.
    pub(super) fn with_way_out_of_mask(self, other: PlacedShape, contact: Manifold) -> Manifold {
        let Some(holder) = [self, other].into_iter().find(|shape| shape.as_mask().is_some()) else {
            return contact;
        };
        let axes = AXES.map(|[x, y]| DVec2::new(x, y));
        let diagonals = DIAGONALS.map(|[x, y]| DVec2::new(x, y) * FRAC_1_SQRT_2);
        let compass = axes.into_iter().chain(diagonals).map(|d| d.turned(holder.rotation.into()));
        let mut best = (f64::INFINITY, axes[0]);
        // The likeliest direction goes first, so that the others can be given up early.
        let likeliest = DVec2::from(contact.normal);
        let fallback = self.way_along(other, likeliest, f64::INFINITY);
        for direction in compass {
            let distance = self.way_along(other, direction, fallback.least(best.0));
            if distance < best.0 {
                best = (distance, direction);
            }
        }
        if fallback < best.0 {
            best = (fallback, likeliest);
        }
        let way_out = rounded_way_out(best.1, best.0);
        let mut contact = contact;
        (contact.normal, contact.depth) = (way_out.normal, way_out.depth);
        contact
    }

    /// How far the other shape must go along a unit vector to be free, or else more than `limit`.
    fn way_along(self, other: PlacedShape, direction: DVec2, limit: f64) -> f64 {
        // Near the origin, steps are not lost to rounding.
        let (ours, other) = (self.moved(-self.position), other.moved(-self.position));
        let mut distance = 0.0;
        for _ in 0..MAX_STEPS {
            match ours.step_along(other, direction, distance) {
                Some(next) if next <= limit => distance = next,
                Some(_) => return f64::INFINITY,
                None => return distance,
            }
        }
        other.envelope().exit_distance(direction, &ours.envelope()).most(distance)
    }

    /// The next distance at which the other shape may be free, unless it is free at this one.
    fn step_along(self, other: PlacedShape, direction: DVec2, distance: f64) -> Option<f64> {
        if let Some((ours, theirs, start)) = self.like_masks(other) {
            let rates = [direction.x / ours.pixel_size.x, direction.y / ours.pixel_size.y];
            let [x, y] = [0, 1].map(|axis| next_pixel_line(start[axis], rates[axis], distance));
            let blocked = ours.pixels.overlaps_mask_at(&theirs.pixels, [x.0, y.0]);
            return blocked.then_some(x.1.least(y.1));
        }
        let mut farthest = 0.0;
        let mut rounding = 0.0;
        self.for_each_pair(
            other.moved(direction * distance),
            &SearchLimits::within(0.0),
            |_, a, b| {
                rounding = a.rounding_with(b).most(rounding);
                // A point in a seam overlaps neither part, but must pass them all the same.
                let is_thin = a.is_thin() || b.is_thin();
                if a.overlaps(b) || is_thin && a.gap(b, 0.0).width <= rounding {
                    farthest = b.exit_distance(direction, a).most(farthest);
                }
            },
        );
        (farthest > 4.0 * rounding).then_some(distance + farthest)
    }
}

/// For an offset in pixels that changes at some rate: its value at this distance, and the next
/// distance at which it is whole. Only there can two masks come apart.
fn next_pixel_line(start: f64, rate: f64, distance: f64) -> (f64, f64) {
    if rate == 0.0 {
        return (start, f64::INFINITY);
    }
    let mut offset = start + rate * distance;
    if distance > 0.0 && (offset - offset.round()).abs() < ON_PIXEL_LINE {
        offset = offset.round();
    }
    let line = if rate > 0.0 { offset.floor() + 1.0 } else { offset.ceil() - 1.0 };
    (offset, (line - start) / rate)
}
