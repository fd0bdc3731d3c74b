//! Overlap, contact and distance for compounds and masks, each treated as the union of its parts.

use std::ops::ControlFlow;

use super::convex::Convex;
use super::convex_contact::{Gap, rounded_penetration};
use super::part_search::SearchLimits;
use super::real::{DVec2, Real};
use super::{Manifold, PlacedShape, Vec2};

/// Rounding in `f64` stays below this share of the largest coordinate involved.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// The search for the nearest part starts with a margin of this fraction of the shapes' size, and
/// widens it until a part is found.
const FIRST_MARGIN: f64 = 1.0 / 256.0;

pub(super) fn stop_if(found: bool) -> ControlFlow<()> {
    if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

impl PlacedShape<'_> {
    pub(super) fn solids_overlap(self, other: PlacedShape) -> bool {
        self.overlaps_by_words(other)
            .unwrap_or_else(|| self.parts_overlap(other) || self.seam_contact(other).is_some())
    }

    pub(super) fn parts_overlap(self, other: PlacedShape) -> bool {
        self.visit_pairs(other, &SearchLimits::within(0.0), |_, a, b| stop_if(a.overlaps(b)))
            .is_break()
    }

    pub(super) fn solid_contact(self, other: PlacedShape) -> Option<Manifold> {
        if self.overlaps_by_words(other) == Some(false) {
            return None;
        }
        let mut deepest = None::<Manifold>;
        self.for_each_pair(other, &SearchLimits::within(0.0), |parts, a, b| {
            if let Some(contact) = a.contact(b).map(|contact| contact.with_parts(parts))
                && deepest.is_none_or(|deepest| contact.outranks(&deepest))
            {
                deepest = Some(contact);
            }
        });
        let contact = deepest.or_else(|| self.seam_contact(other))?;
        Some(self.with_mask_penetration(other, contact))
    }

    /// The contact of a point or a segment that lies in the seam between two parts. It overlaps
    /// neither, yet is inside the solid. It only touches the reported part, so the depth is the
    /// smallest positive `f32`.
    fn seam_contact(self, other: PlacedShape) -> Option<Manifold> {
        let fits_seam = |thin: PlacedShape, solid: PlacedShape| {
            thin.shape.has_thin_part() && solid.as_convex().is_none()
        };
        if !fits_seam(self, other) && !fits_seam(other, self) {
            return None;
        }
        let mut found = None;
        let _ = self.visit_pairs(other, &SearchLimits::within(0.0), |parts, a, b| {
            let solid = match (a.is_thin(), b.is_thin()) {
                (true, false) if other.as_convex().is_none() => other,
                (false, true) if self.as_convex().is_none() => self,
                _ => return ControlFlow::Continue(()),
            };
            let rounding = a.rounding_with(b);
            // Work near the origin. Far from it, rounding would move the point off the seam.
            let back = -a.position;
            let gap = a.moved(back).gap(&b.moved(back), rounding);
            if gap.width <= rounding && solid.moved(back).buries(gap.middle, rounding) {
                let point = (gap.middle - back).rounded();
                let contact = Manifold::new(rounded_penetration(gap.normal, 0.0), [point; 2]);
                found = Some(contact.with_parts(parts));
            }
            stop_if(found.is_some())
        });
        found
    }

    /// The gap between the nearest two parts, or between the two that overlap most deeply.
    pub(super) fn narrowest_gap(self, other: PlacedShape) -> Gap {
        let (ours, theirs) = (self.envelope(), other.envelope());
        let outer = ours.gap(&theirs, ours.rounding_with(&theirs));
        if self.as_convex().is_some() && other.as_convex().is_some() {
            return outer;
        }
        let mut best = Gap { width: f64::INFINITY, normal: Vec2::X.into(), middle: outer.middle };
        let mut best_parts = [0; 2];
        let size = ours.size() + theirs.size();
        let mut beyond = size * FIRST_MARGIN;
        loop {
            let margin = outer.width.most(0.0) + beyond;
            let limits = SearchLimits::within(margin);
            self.for_each_pair(other, &limits, |parts, a, b| {
                let gap = a.gap(b, a.rounding_with(b));
                if (gap.width, parts) < (best.width, best_parts) {
                    (best, best_parts) = (gap, parts);
                    limits.margin.set(gap.width.most(0.0).least(margin));
                }
            });
            // No part is farther from its envelope's nearest point than three times the size.
            if best.width <= margin || beyond >= 3.0 * size {
                return best;
            }
            beyond *= 4.0;
        }
    }
}

impl Convex<'_> {
    /// How far it reaches from its position along a local axis.
    #[inline]
    pub(super) fn size(&self) -> f64 {
        let extent = |&point: &Vec2| DVec2::from(point).extent();
        let core = self.core.with_points(|points| points.iter().map(extent).fold(0.0, Real::most));
        core + f64::from(self.radius)
    }

    /// A bound on the rounding of lengths in a test against another part.
    #[inline]
    pub(super) fn rounding_with(&self, other: &Convex) -> f64 {
        (self.size() + other.size() + (other.position - self.position).extent()) * ROUNDING
    }
}
