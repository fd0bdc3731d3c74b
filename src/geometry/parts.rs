//! The midphase: finding which convex parts of two shapes can meet.
//!
//! The bounding box of one part is taken into the other shape's coordinates, and searched for in
//! the BVH of a compound or the R-tree of a mask.

use std::cell::Cell;
use std::ops::ControlFlow;

use super::convex::{Convex, Core};
use super::real::{DVec2, Real};
use super::shape::ShapeKind;
use super::{Aabb, DAabb, PlacedShape, Shape};

/// Searches are widened by this fraction of their coordinates. It is far larger than both `f64`
/// rounding and the tolerances of the exact tests that follow, so no part is missed.
const SEARCH_TOLERANCE: f64 = 1e-12;
/// A rotation's length differs from 1 by less than this, which bounds the relative error of a
/// radius in a rotated frame.
const UNIT_ERROR: f64 = 1e-6;

/// How far a search for pairs of parts goes. A visitor may tighten the limits as it learns more.
pub(super) struct SearchLimits {
    /// The motion of the first shape.
    motion: DVec2,
    pub max_t: Cell<f64>,
    /// The widest gap of interest.
    pub margin: Cell<f64>,
}

impl SearchLimits {
    pub fn within(margin: f64) -> Self {
        Self { motion: DVec2::ZERO, max_t: Cell::new(0.0), margin: Cell::new(margin) }
    }

    pub fn along(motion: DVec2, max_t: f64) -> Self {
        Self { motion, max_t: Cell::new(max_t), margin: Cell::new(0.0) }
    }
}

/// A moving box, in the coordinates of the shape that is searched.
pub(super) struct PartSearch<'a> {
    start: DAabb,
    pub motion: DVec2,
    limits: &'a SearchLimits,
}

impl PartSearch<'_> {
    pub fn max_t(&self) -> f64 {
        self.limits.max_t.get()
    }

    pub fn width(&self) -> f64 {
        (self.start.max - self.start.min).extent()
    }

    fn widened(&self) -> DAabb {
        self.start.grown(self.limits.margin.get() * (1.0 + UNIT_ERROR))
    }

    /// What the box covers between two times.
    pub fn covered(&self, from: f64, to: f64) -> DAabb {
        let [from, to] = [from, to].map(|t| self.widened().moved(self.motion * t));
        DAabb::around([from.min, from.max, to.min, to.max])
    }

    /// Whether the box ever touches some bounds.
    #[inline]
    pub fn touches(&self, bounds: Aabb) -> bool {
        if self.motion != DVec2::ZERO {
            return self.span(bounds).is_some();
        }
        // The gap is measured in a straight line, or a wide margin would let in all that is near
        // the corners of its box.
        let DAabb { min, max } = DAabb::from(bounds).minus(self.start);
        let gap = DVec2::new(min.x.most(-max.x).most(0.0), min.y.most(-max.y).most(0.0));
        let margin = self.limits.margin.get() * (1.0 + UNIT_ERROR);
        gap.dot(gap) <= margin * margin
    }

    /// When the box first and last touches some bounds.
    #[inline]
    pub fn span(&self, bounds: Aabb) -> Option<(f64, f64)> {
        DAabb::from(bounds)
            .minus(self.widened())
            .crossed_by(self.motion, self.max_t())
            .map(Into::into)
    }
}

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
