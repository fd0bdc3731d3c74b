//! The midphase: finding which convex parts of two shapes can meet.
//!
//! The bounding box of one part is taken into the other shape's coordinates, and searched for in
//! the BVH of a compound or a mask.

use std::ops::ControlFlow;

use super::convex::{Convex, Core};
use super::part_search::{PartSearch, SearchLimits, UNIT_ERROR};
use super::real::DVec2;
use super::shape::ShapeKind;
use super::{Aabb, DAabb, PlacedShape, Shape};

/// Searches are widened by this fraction of their coordinates. It is far larger than both `f64`
/// rounding and the tolerances of the exact tests that follow, so no part is missed.
const SEARCH_TOLERANCE: f64 = 1e-12;

impl<'a> PlacedShape<'a> {
    /// The shape itself, if it is one convex part.
    #[inline]
    pub(crate) fn as_convex(self) -> Option<Convex<'a>> {
        self.shape.core().map(|(core, radius)| self.part(core, radius))
    }

    #[inline]
    fn part(self, core: Core<'a>, radius: f32) -> Convex<'a> {
        Convex { core, radius, position: self.position, rotation: self.rotation }
    }

    /// One convex part that holds the whole shape.
    #[inline]
    pub(super) fn envelope(self) -> Convex<'a> {
        let (core, radius) = self.shape.envelope();
        self.part(core, radius)
    }

    /// Visits every convex part in order, with its number. A mask's rectangles all have zero.
    pub(crate) fn for_each_part(self, mut visit: impl FnMut(u32, Convex<'a>)) {
        match &self.shape.0 {
            ShapeKind::Compound(compound) => (0..)
                .zip(compound.parts().iter().map(Shape::envelope))
                .for_each(|(index, (core, radius))| visit(index, self.part(core, radius))),
            ShapeKind::Mask(mask) => {
                mask.rectangles().for_each(|edges| visit(0, self.part(Core::Box(edges), 0.0)));
            }
            _ => visit(0, self.envelope()),
        }
    }

    /// Visits, in no set order, at least those parts that touch a box in the world.
    pub(crate) fn for_each_part_near(self, region: Aabb, mut visit: impl FnMut(u32, Convex<'a>)) {
        let (region, limits) = (Convex::aabb(region), SearchLimits::within(0.0));
        let _ = self.visit_parts(&region, DVec2::ZERO, &limits, &mut |index, part| {
            visit(index, part);
            ControlFlow::Continue(())
        });
    }

    /// Visits at least the pairs of parts within the limits, in no set order and perhaps
    /// repeatedly.
    pub(super) fn visit_pairs(
        self,
        other: PlacedShape,
        limits: &SearchLimits,
        mut visit: impl FnMut([u32; 2], &Convex, &Convex) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.visit_parts(&other.envelope(), -limits.motion, limits, &mut |ours, part| {
            other.visit_parts(&part, limits.motion, limits, &mut |theirs, other_part| {
                visit([ours, theirs], &part, &other_part)
            })
        })
    }

    /// [`Self::visit_pairs`] without an early end.
    pub(super) fn for_each_pair(
        self,
        other: PlacedShape,
        limits: &SearchLimits,
        mut visit: impl FnMut([u32; 2], &Convex, &Convex),
    ) {
        let _ = self.visit_pairs(other, limits, |parts, a, b| {
            visit(parts, a, b);
            ControlFlow::Continue(())
        });
    }

    /// Visits at least the parts that a moving convex part reaches.
    pub(super) fn visit_parts(
        self,
        query: &Convex,
        motion: DVec2,
        limits: &SearchLimits,
        visit: &mut dyn FnMut(u32, Convex<'a>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        match &self.shape.0 {
            ShapeKind::Compound(compound) => {
                let search = self.search(query, motion, limits);
                compound.visit(
                    |bounds| search.touches(bounds),
                    |index, part| {
                        let (core, radius) = part.envelope();
                        visit(index, self.part(core, radius))
                    },
                )
            }
            ShapeKind::Mask(mask) => mask.visit(&self.search(query, motion, limits), |edges| {
                visit(0, self.part(Core::Box(edges), 0.0))
            }),
            _ => visit(0, self.envelope()),
        }
    }

    fn search<'r>(self, query: &Convex, motion: DVec2, limits: &'r SearchLimits) -> PartSearch<'r> {
        let (axis, offset) = (self.rotation.into(), query.position - self.position);
        let core = query.core.with_points(|points| {
            let turned = points.iter().map(|&p| DVec2::from(p).turned(query.rotation.into()));
            DAabb::around(turned.map(|point| (point + offset).turned_back(axis)))
        });
        let scale = core.scale() + offset.extent() + self.envelope().size();
        let start =
            core.grown(f64::from(query.radius) * (1.0 + UNIT_ERROR) + scale * SEARCH_TOLERANCE);
        PartSearch { start, motion: motion.turned_back(axis), limits }
    }
}
