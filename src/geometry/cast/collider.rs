//! A collider: one convex part of the moving shape paired with one of a solid. This file finds
//! their contact point, and applies the rule for one-way sides.

use super::edges::Edge;
use super::impact::{ContactFeature, Face, Impact};
use super::minkowski::{Crossing, MinkowskiDifference, edge_before};
use super::part::{ConvexPart, support_span};
use super::path::{NOISE, Path};
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2, Side, Sides};

/// Describes the solid's part in a collider. `N` identifies the solid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ColliderInfo<N> {
    pub name: N,
    pub part: u32,
    pub sides: Sides,
    /// As in [`Face::roughness`].
    pub roughness: f32,
    /// The largest coordinate used to compute the part, which scales the tolerance.
    pub scale: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Collider<'a, N> {
    pub difference: MinkowskiDifference<'a>,
    /// The mover's part, relative to the mover's position.
    pub own: &'a ConvexPart<'a>,
    pub source: &'a ColliderInfo<N>,
    /// Set if either part is a point or a segment, which could slip into a seam of the other shape.
    pub thin_part: Option<ThinPart>,
}

impl<N: Copy> Collider<'_, N> {
    #[inline]
    pub fn is_one_way(&self) -> bool {
        self.source.sides != Sides::ALL
    }

    /// Whether the parts overlap with the mover at a position.
    #[inline(always)]
    pub fn contains(&self, position: DVec2) -> bool {
        self.difference.contains(position, 0.0)
    }

    /// Where a path goes in through a solid side.
    #[inline(always)]
    pub fn entry(&self, path: &Path) -> Option<Crossing> {
        let entry = self.difference.entry(&path.among(self.source.scale))?;
        if !self.is_one_way() {
            return Some(entry);
        }
        let [left, right] = entry.normals;
        let normals = match entry.normals.map(|normal| self.is_solid(normal, entry.feature)) {
            [true, true] => [left, right],
            [true, false] => [left; 2],
            [false, true] => [right; 2],
            [false, false] => return None,
        };
        Some(Crossing { normals, ..entry })
    }

    /// Whether a one-way part blocks at a contact with this normal.
    ///
    /// A slanted face belongs to both sides that it leans toward, and an arc belongs to the nearer
    /// side. Two exceptions keep a round mover from sinking through the joints: an arc also blocks
    /// up to the normal of a solid face next to it, and a mask's corners count as slanted faces.
    pub(super) fn is_solid(&self, normal: DVec2, feature: ContactFeature) -> bool {
        let is_on = |side: Side| {
            let axis = DVec2::from(side.normal());
            let leads_to =
                |face: &Edge| (NOISE..=normal.dot(axis)).contains(&face.normal().dot(axis));
            if feature != ContactFeature::Arc || self.source.roughness > 0.0 {
                return normal.dot(axis) > NOISE;
            }
            let edges = self.difference.edges;
            let height = |&index: &usize| edges[index].start.dot(normal);
            let corner = (0..edges.len()).max_by(|a, b| height(a).total_cmp(&height(b)));
            side == Side::facing(normal.rounded())
                || corner.is_some_and(|at| leads_to(&edges[at]) || leads_to(edge_before(edges, at)))
        };
        self.source.sides.iter().any(is_on)
    }

    #[inline(always)]
    pub fn impact(&self, entry: &Crossing, path: &Path) -> Impact<N> {
        let face = self.face(entry, path);
        Impact { t: entry.t, faces: [face, Face { normal: entry.normals[1], ..face }] }
    }

    /// The face that is entered: at a corner, the one to the left of the path.
    #[inline(always)]
    pub fn face(&self, entry: &Crossing, path: &Path) -> Face<N> {
        let Crossing { position, normals: [normal, _], feature, .. } = *entry;
        let ColliderInfo { name, part, roughness, scale, .. } = *self.source;
        let point = self.contact_point(position, normal, path.among(scale).tolerance);
        Face { normal, position, point, roughness, feature, name, part }
    }

    /// The middle of where the parts touch, with the mover at a position on the boundary.
    #[inline(always)]
    fn contact_point(&self, position: DVec2, normal: DVec2, tolerance: f64) -> DVec2 {
        let MinkowskiDifference { radius, edges, .. } = self.difference;
        if !edges.is_empty() {
            return polygon_contact_point(self.own, edges, position, normal, tolerance);
        }
        let on_core = self.own.core.moved(position - normal * radius);
        on_core.shared_middle(self.target_core()) + normal * (radius - self.own.radius)
    }

    #[inline]
    fn target_core(&self) -> DAabb {
        let (core, own) = (self.difference.core, self.own.core);
        DAabb { min: core.min + own.max, max: core.max + own.min }
    }

    /// The center of the intersection of the two parts' bounds.
    pub fn shared_point(&self, position: DVec2) -> DVec2 {
        let target = self.target_core().grown(self.difference.radius - self.own.radius);
        self.own.bounds().moved(position).shared_middle(target)
    }

    /// Whether a point is in the solid's part, or on its boundary.
    pub(super) fn target_touches(&self, point: DVec2, tolerance: f64) -> bool {
        let radius = self.difference.radius + tolerance;
        let is_behind = |edge: &Edge| {
            edge.normal().dot(point - edge.start) + self.own.support(-edge.normal()) <= radius
        };
        self.target_core().grown(radius - self.own.radius).holds(point)
            && self.difference.edges.iter().all(is_behind)
    }
}

/// [`Collider::contact_point`] for a Minkowski difference that is not a box.
fn polygon_contact_point(
    own: &ConvexPart,
    edges: &[Edge],
    position: DVec2,
    normal: DVec2,
    tolerance: f64,
) -> DVec2 {
    let along = normal.outward();
    let own_span =
        |corners: &[DVec2]| support_span(corners.iter().copied(), -normal, along, tolerance);
    let [first, last] = own.with_corners(own_span);
    let corners = edges.iter().map(|edge| edge.start - position);
    let [low, high] = support_span(corners, normal, along, tolerance);
    let middle = (first.most(low + last) + last.least(high + first)) * 0.5;
    position + along * middle - normal * own.support(-normal)
}

/// A part with no area: a point or a segment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ThinPart {
    /// From one end to the other.
    pub(super) run: DVec2,
    /// Its index among the mover's parts, or `None` if the thin part belongs to the solid.
    pub(super) own_part: Option<u32>,
}
