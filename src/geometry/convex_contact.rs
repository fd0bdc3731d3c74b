//! Overlap, contact and distance of two convex parts.
//!
//! Circles and axis-aligned boxes have closed-form tests. Other pairs take the separating axis
//! test. For a contact it runs in `f32` first, and again in `f64` if rounding could have changed
//! the result.
//!
//! These are the reference implementations: the SIMD kernels must give the same bits.

use super::basic_overlap::{self, Disc, Penetration};
use super::box_contact::{box_contact, exits};
use super::convex::{Convex, Core};
use super::quick_contact::{QUICK_POINTS, QuickHull, quick_contact};
use super::real::{DVec2, Real, Vector};
use super::sat::{contact_points, separation};
use super::{Aabb, DAabb, Manifold, Vec2};

/// The signed distance between two parts, `a` and `b`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    /// Negative if they overlap.
    pub width: f64,
    /// From `a` to `b`.
    pub normal: DVec2,
    /// Midway between the surfaces; the middle of the stretch, where two faces are parallel.
    pub middle: DVec2,
}

impl Convex<'_> {
    /// True exactly when [`Self::contact`] finds one, and when a cast starts inside.
    #[inline]
    pub fn overlaps(&self, other: &Convex) -> bool {
        if let (Some(a), Some(b)) = (self.as_box(), other.as_box()) {
            return box_exits(a, self.position, b, other.position)
                .as_flattened()
                .iter()
                .all(|&exit| exit > 0.0);
        }
        match self.disc_contact(other) {
            Some(contact) => contact.is_some(),
            None => self.with_hulls(other, |a, b| {
                separation(a, b, a.radius + b.radius > 0.0, 0.0).is_some_and(|s| s.gap < 0.0)
            }),
        }
    }

    pub fn contact(&self, other: &Convex) -> Option<Manifold> {
        if let (Some(a), Some(b)) = (self.as_box(), other.as_box()) {
            return box_manifold(a, self.position, b, other.position);
        }
        self.disc_contact(other)
            .or_else(|| self.quick_contact(other))
            .unwrap_or_else(|| self.contact_f64(other))
    }

    /// The signed distance to another part. For [`Gap::middle`], two faces count as parallel if the
    /// gaps at their ends differ by less than `parallel_tolerance`.
    pub fn gap(&self, other: &Convex, parallel_tolerance: f64) -> Gap {
        let unbounded = self.with_hulls(other, |a, b| {
            let found = separation(a, b, true, f64::INFINITY)?;
            let [first, second] = contact_points(a, b, &found, found.gap + parallel_tolerance);
            let middle = self.position + (first + second) * 0.5;
            Some(Gap { width: found.gap, normal: found.normal, middle })
        });
        unbounded.unwrap_or(Gap {
            width: f64::INFINITY,
            normal: Vec2::X.into(),
            middle: self.position,
        })
    }

    /// The closed-form test for a circle against a circle or a box. The outer `None` means that it
    /// does not apply: the shapes are of other kinds, or `f32` would round them.
    #[inline]
    fn disc_contact(&self, other: &Convex) -> Option<Option<Manifold>> {
        Some(match (self.as_disc(), other.as_disc()) {
            (Some(a), Some(b)) => {
                basic_overlap::discs(a, b).map(|penetration| leaving_disc(a, penetration))
            }
            (Some(a), None) => basic_overlap::disc_and_box(a, other.as_exact_box()?)
                .map(|penetration| leaving_disc(a, penetration)),
            (None, Some(b)) => basic_overlap::box_and_disc(self.as_exact_box()?, b)
                .map(|penetration| entering_disc(b, penetration)),
            (None, None) => return None,
        })
    }

    #[inline]
    fn as_disc(&self) -> Option<Disc> {
        let Core::Point(Vec2::ZERO) = self.core else { return None };
        Some(Disc { center: to_exact_f32(self.position)?, radius: self.radius })
    }

    /// Its edges in the world, if it is an axis-aligned box and `f32` holds them.
    #[inline]
    pub fn as_exact_box(&self) -> Option<Aabb> {
        let local = DAabb::from(self.as_box()?);
        let world = local.moved(self.position);
        // Even in f64, adding a large position can round away the size of a tiny box.
        let kept = world.min - self.position == local.min && world.max - self.position == local.max;
        kept.then_some(Aabb::new(to_exact_f32(world.min)?, to_exact_f32(world.max)?))
    }

    /// The separating axis test in `f32`. The outer `None` means that rounding could have changed
    /// the result, or that a shape has too many points.
    #[inline]
    fn quick_contact(&self, other: &Convex) -> Option<Option<Manifold>> {
        let [buffer_a, buffer_b] = &mut [[[Vector::default(); QUICK_POINTS]; 2]; 2];
        let (a, b) = (self.quick_hull(buffer_a)?, other.quick_hull(buffer_b)?);
        let offset = (other.position - self.position).narrowed();
        let Some(found) = quick_contact(a, b, offset.into()) else { return Some(None) };
        let penetration = Penetration { normal: found.normal.vector(), depth: found.depth };
        let points = found.points.map(|point| point.vector() + self.position.narrowed());
        (!found.ambiguous).then(|| found.certain.then(|| Manifold::new(penetration, points)))
    }

    #[inline]
    fn quick_hull<'buffer>(
        &self,
        [points, edges]: &'buffer mut [[Vector<f32>; QUICK_POINTS]; 2],
    ) -> Option<QuickHull<'buffer, f32>> {
        self.core.with_points(|local| {
            let points = points.get_mut(..local.len())?;
            points.iter_mut().zip(local).for_each(|(point, &local)| *point = local.into());
            let edges = &mut edges[..local.len()];
            Some(QuickHull { points, edges, radius: self.radius, axis: self.rotation.into() })
        })
    }

    fn contact_f64(&self, other: &Convex) -> Option<Manifold> {
        self.with_hulls(other, |a, b| {
            let found = separation(a, b, a.radius + b.radius > 0.0, 0.0)?;
            (found.gap < 0.0).then(|| {
                let points = contact_points(a, b, &found, 0.0);
                let points = points.map(|point| (point + self.position).rounded());
                Manifold::new(rounded_penetration(found.normal, -found.gap), points)
            })
        })
    }
}

/// Rounds a penetration to `f32`, keeping the depth above zero however small it is.
#[inline]
pub(super) fn rounded_penetration(normal: DVec2, depth: f64) -> Penetration {
    Penetration { normal: normal.rounded(), depth: (depth as f32).most(0.0f32.next_up()) }
}

#[inline]
fn to_exact_f32(point: DVec2) -> Option<Vec2> {
    Some(point.narrowed()).filter(|&rounded| DVec2::from(rounded) == point)
}

/// The manifold of a pair whose first shape is this disc.
#[inline]
pub(crate) fn leaving_disc(disc: Disc, penetration: Penetration) -> Manifold {
    Manifold::new(
        penetration,
        [disc.center + penetration.normal * (disc.radius - penetration.depth * 0.5); 2],
    )
}

/// The manifold of a pair whose second shape is this disc.
#[inline]
fn entering_disc(disc: Disc, penetration: Penetration) -> Manifold {
    Manifold::new(
        penetration,
        [disc.center - penetration.normal * (disc.radius - penetration.depth * 0.5); 2],
    )
}

/// The penetration depths in both directions along x and y, for boxes with local edges at these
/// positions.
#[inline]
fn box_exits(a: Aabb, at_a: DVec2, b: Aabb, at_b: DVec2) -> [[f32; 2]; 2] {
    let (a, b) = (DAabb::from(a), DAabb::from(b));
    let along_x = exits([at_a.x, a.min.x, a.max.x], [at_b.x, b.min.x, b.max.x]);
    let along_y = exits([at_a.y, a.min.y, a.max.y], [at_b.y, b.min.y, b.max.y]);
    [along_x, along_y].map(|both| both.map(|exit| exit as f32))
}

#[inline]
fn box_manifold(a: Aabb, at_a: DVec2, b: Aabb, at_b: DVec2) -> Option<Manifold> {
    let corners = |edges: Aabb, at: DVec2| {
        [edges.min, edges.max].map(|corner| Vector::from(corner + at.narrowed()))
    };
    let found = box_contact(box_exits(a, at_a, b, at_b), corners(a, at_a), corners(b, at_b));
    let penetration = Penetration { normal: found.normal.vector(), depth: found.depth };
    (found.depth > 0.0).then(|| Manifold::new(penetration, found.points.map(Vector::vector)))
}
