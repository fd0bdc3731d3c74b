//! Overlap, contact and distance of two convex parts.
//!
//! These define the answers: the batched kernels give the same bits.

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
            .unwrap_or_else(|| self.precise_contact(other))
    }

    /// `slack` is how far from parallel, in units of length, faces may be for [`Gap::middle`].
    pub fn gap(&self, other: &Convex, slack: f64) -> Gap {
        let unbounded = self.with_hulls(other, |a, b| {
            let found = separation(a, b, true, f64::INFINITY)?;
            let [first, second] = contact_points(a, b, &found, found.gap + slack);
            let middle = self.position + (first + second) * 0.5;
            Some(Gap { width: found.gap, normal: found.normal, middle })
        });
        unbounded.unwrap_or(Gap {
            width: f64::INFINITY,
            normal: Vec2::X.into(),
            middle: self.position,
        })
    }

    /// The answer for a circle against a circle or a box, if `f32` holds both without rounding.
    #[inline]
    fn disc_contact(&self, other: &Convex) -> Option<Option<Manifold>> {
        Some(match (self.as_disc(), other.as_disc()) {
            (Some(a), Some(b)) => basic_overlap::discs(a, b).map(|way| leaving_disc(a, way)),
            (Some(a), None) => basic_overlap::disc_and_box(a, other.as_exact_box()?)
                .map(|way| leaving_disc(a, way)),
            (None, Some(b)) => basic_overlap::box_and_disc(self.as_exact_box()?, b)
                .map(|way| entering_disc(b, way)),
            (None, None) => return None,
        })
    }

    #[inline]
    fn as_disc(&self) -> Option<Disc> {
        let Core::Point(Vec2::ZERO) = self.core else { return None };
        Some(Disc { center: exactly(self.position)?, radius: self.radius })
    }

    /// Its edges in the world, if it is an axis-aligned box and `f32` holds them.
    #[inline]
    pub fn as_exact_box(&self) -> Option<Aabb> {
        let local = DAabb::from(self.as_box()?);
        let world = local.moved(self.position);
        // Even in f64, a far position can swallow a tiny box.
        let kept = world.min - self.position == local.min && world.max - self.position == local.max;
        kept.then_some(Aabb::new(exactly(world.min)?, exactly(world.max)?))
    }

    /// The answer in `f32`, unless that is in doubt or a shape has too many points.
    #[inline]
    fn quick_contact(&self, other: &Convex) -> Option<Option<Manifold>> {
        let [room_a, room_b] = &mut [[[Vector::default(); QUICK_POINTS]; 2]; 2];
        let (a, b) = (self.quick_hull(room_a)?, other.quick_hull(room_b)?);
        let offset = (other.position - self.position).narrowed();
        let Some(found) = quick_contact(a, b, offset.into()) else { return Some(None) };
        let way_out = Penetration { normal: found.normal.vector(), depth: found.depth };
        let points = found.points.map(|point| point.vector() + self.position.narrowed());
        (!found.doubtful).then(|| found.certain.then(|| Manifold::new(way_out, points)))
    }

    #[inline]
    fn quick_hull<'room>(
        &self,
        [points, edges]: &'room mut [[Vector<f32>; QUICK_POINTS]; 2],
    ) -> Option<QuickHull<'room, f32>> {
        self.core.with_points(|local| {
            let points = points.get_mut(..local.len())?;
            points.iter_mut().zip(local).for_each(|(point, &local)| *point = local.into());
            let edges = &mut edges[..local.len()];
            Some(QuickHull { points, edges, radius: self.radius, axis: self.rotation.into() })
        })
    }

    fn precise_contact(&self, other: &Convex) -> Option<Manifold> {
        self.with_hulls(other, |a, b| {
            let found = separation(a, b, a.radius + b.radius > 0.0, 0.0)?;
            (found.gap < 0.0).then(|| {
                let points = contact_points(a, b, &found, 0.0);
                let points = points.map(|point| (point + self.position).rounded());
                Manifold::new(rounded_way_out(found.normal, -found.gap), points)
            })
        })
    }
}

/// A depth too small for `f32` stays above zero.
#[inline]
pub(super) fn rounded_way_out(normal: DVec2, depth: f64) -> Penetration {
    Penetration { normal: normal.rounded(), depth: (depth as f32).most(0.0f32.next_up()) }
}

#[inline]
fn exactly(point: DVec2) -> Option<Vec2> {
    Some(point.narrowed()).filter(|&rounded| DVec2::from(rounded) == point)
}

/// The contact of a first shape that is a disc.
#[inline]
pub(crate) fn leaving_disc(disc: Disc, way: Penetration) -> Manifold {
    Manifold::new(way, [disc.center + way.normal * (disc.radius - way.depth * 0.5); 2])
}

/// The contact of a second shape that is a disc.
#[inline]
fn entering_disc(disc: Disc, way: Penetration) -> Manifold {
    Manifold::new(way, [disc.center - way.normal * (disc.radius - way.depth * 0.5); 2])
}

/// The ways out along x and y for boxes with local edges at these positions.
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
    let way_out = Penetration { normal: found.normal.vector(), depth: found.depth };
    (found.depth > 0.0).then(|| Manifold::new(way_out, found.points.map(Vector::vector)))
}
