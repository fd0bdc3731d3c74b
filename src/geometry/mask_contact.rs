//! Overlap with a pixel mask, 64 pixels at a time, and the penetration of a mask as a whole.
//!
//! A mask is not convex, so the minimum translation is approximated: the other shape is stepped
//! along a few directions until it is free, and the shortest distance wins.

use std::f64::consts::FRAC_1_SQRT_2;

use super::convex_contact::rounded_penetration;
use super::mask_shape::MaskShape;
use super::part_search::SearchLimits;
use super::real::{DVec2, Real};
use super::shape::ShapeKind;
use super::{DAabb, Manifold, PlacedShape, Rotation};

/// The mask's own axes, in the order that wins ties.
const AXES: [[f64; 2]; 4] = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]];
const DIAGONALS: [[f64; 2]; 4] = [[1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]];
/// After this many steps along one direction, the search stops and returns the distance that
/// separates the shapes' envelopes.
const MAX_STEPS: usize = 256;
/// An offset this close to a whole number of pixels is snapped to it, since the difference is
/// rounding error.
const ON_PIXEL_LINE: f64 = 1e-9;

impl<'a> PlacedShape<'a> {
    fn as_mask(self) -> Option<&'a MaskShape> {
        if let ShapeKind::Mask(mask) = &self.shape.0 { Some(mask) } else { None }
    }

    /// The mask, if tests on its bits give the same answers as tests on its rectangles.
    fn as_aligned_mask(self) -> Option<&'a MaskShape> {
        self.as_mask().filter(|mask| mask.is_exact && self.rotation == Rotation::IDENTITY)
    }

    /// If both shapes are aligned masks with the same pixel size, returns them and the other's
    /// offset in this one's pixels.
    fn same_scale_masks(self, other: Self) -> Option<(&'a MaskShape, &'a MaskShape, [f64; 2])> {
        let (ours, theirs) = (self.as_aligned_mask()?, other.as_aligned_mask()?);
        let corner = (other.position - self.position) + theirs.area.min.into();
        (ours.pixel_size == theirs.pixel_size).then(|| (ours, theirs, ours.to_pixels(corner)))
    }

    /// Tests overlap directly on the bits. That works for an unrotated mask against a mask with the
    /// same pixel size, or against an axis-aligned box with area. Other pairs give `None`.
    pub(super) fn overlaps_by_words(self, other: PlacedShape) -> Option<bool> {
        if let Some((ours, theirs, offset)) = self.same_scale_masks(other) {
            return Some(ours.pixels.overlaps_mask_at(&theirs.pixels, offset));
        }
        let (masked, other) = if self.as_mask().is_some() { (self, other) } else { (other, self) };
        let mask = masked.as_aligned_mask()?;
        let edges = other.as_convex().filter(|part| !part.is_thin())?.as_box()?;
        let DAabb { min, max } = DAabb::from(edges).moved(other.position - masked.position);
        Some(mask.pixels.overlaps_edges(mask.to_pixels(min), mask.to_pixels(max)))
    }

    /// If either shape is a mask, replaces the contact's normal and depth by the shortest of a few
    /// translations out of the whole mask. The translation out of one rectangle may lead into the
    /// next.
    pub(super) fn with_mask_penetration(self, other: PlacedShape, contact: Manifold) -> Manifold {
        let Some(masked) = [self, other].into_iter().find(|shape| shape.as_mask().is_some()) else {
            return contact;
        };
        let axes = AXES.map(|[x, y]| DVec2::new(x, y));
        let diagonals = DIAGONALS.map(|[x, y]| DVec2::new(x, y) * FRAC_1_SQRT_2);
        let compass = axes.into_iter().chain(diagonals).map(|d| d.turned(masked.rotation.into()));
        let mut best = (f64::INFINITY, axes[0]);
        // The likeliest direction goes first, so that the others can be given up early.
        let likeliest = DVec2::from(contact.normal);
        let fallback = self.separation_along(other, likeliest, f64::INFINITY);
        for direction in compass {
            let distance = self.separation_along(other, direction, fallback.least(best.0));
            if distance < best.0 {
                best = (distance, direction);
            }
        }
        if fallback < best.0 {
            best = (fallback, likeliest);
        }
        let penetration = rounded_penetration(best.1, best.0);
        let mut contact = contact;
        (contact.normal, contact.depth) = (penetration.normal, penetration.depth);
        contact
    }

    /// How far the other shape must move along a unit vector to stop overlapping. If that is beyond
    /// `limit`, the result is only some value above `limit`.
    fn separation_along(self, other: PlacedShape, direction: DVec2, limit: f64) -> f64 {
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

    /// The next distance to try, or `None` if the other shape is already free at this one.
    fn step_along(self, other: PlacedShape, direction: DVec2, distance: f64) -> Option<f64> {
        if let Some((ours, theirs, start)) = self.same_scale_masks(other) {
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
                // A point in the seam between two parts overlaps neither, but must still move past
                // both.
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
