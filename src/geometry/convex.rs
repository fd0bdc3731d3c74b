//! One convex part, placed in the world. Nothing here allocates.

use super::polygon::MAX_CORNERS;
use super::quick_contact::QUICK_POINTS;
use super::real::DVec2;
use super::sat::Hull;
use super::{Aabb, Rotation, Vec2};

/// What is left of a convex shape without its radius, in local coordinates.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Core<'a> {
    Point(Vec2),
    Segment([Vec2; 2]),
    Box(Aabb),
    /// Strictly convex, turning from +x to +y.
    Polygon(&'a [Vec2]),
}

impl Core<'_> {
    /// Calls `read` with the corners, which wind from +x to +y.
    #[inline(always)]
    pub fn with_points<T>(&self, read: impl FnOnce(&[Vec2]) -> T) -> T {
        let corners;
        read(match self {
            Self::Point(point) => std::slice::from_ref(point),
            Self::Segment(ends) => ends,
            Self::Box(aabb) => {
                corners = box_corners(*aabb);
                &corners
            }
            Self::Polygon(points) => points,
        })
    }

    #[inline]
    pub fn is_thin(&self) -> bool {
        match self {
            Self::Point(_) | Self::Segment(_) => true,
            Self::Box(Aabb { min, max }) => min.x == max.x || min.y == max.y,
            Self::Polygon(_) => false,
        }
    }

    #[inline]
    pub fn point_count(&self) -> usize {
        self.with_points(<[Vec2]>::len)
    }
}

/// A box's corners, ordered so that the first edge faces +x and so wins ties in the separating axis
/// test.
#[inline(always)]
pub(crate) fn box_corners(Aabb { min, max }: Aabb) -> [Vec2; 4] {
    [Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y), min]
}

/// A convex shape with a pose. Its values must have been checked.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Convex<'a> {
    pub core: Core<'a>,
    pub radius: f32,
    pub position: DVec2,
    pub rotation: Rotation,
}

impl<'a> Convex<'a> {
    /// A box with exactly these edges.
    #[inline]
    pub fn aabb(aabb: Aabb) -> Self {
        let core = Core::Box(aabb);
        Self { core, radius: 0.0, position: DVec2::ZERO, rotation: Rotation::IDENTITY }
    }

    #[inline]
    #[must_use]
    pub fn moved(self, by: DVec2) -> Self {
        Self { position: self.position + by, ..self }
    }

    /// Its edges relative to its position, if it is an axis-aligned box.
    #[inline]
    pub fn as_box(&self) -> Option<Aabb> {
        match self.core {
            Core::Box(aabb) if self.rotation.keeps_axes() => Some(turn_box(aabb, self.rotation)),
            _ => None,
        }
    }

    /// Whether it has no area: a point, a segment or a flat box.
    #[inline]
    pub(super) fn is_thin(&self) -> bool {
        self.radius == 0.0 && self.core.is_thin()
    }

    /// Calls `test` with both shapes as hulls in `f64`, relative to this one's position.
    #[inline]
    pub(super) fn with_hulls<T>(
        &self,
        other: &Convex,
        test: impl FnOnce(Hull<f64>, Hull<f64>) -> T,
    ) -> T {
        if self.core.point_count().max(other.core.point_count()) <= QUICK_POINTS {
            self.with_hull_buffers::<QUICK_POINTS, T>(other, test)
        } else {
            self.with_hull_buffers::<MAX_CORNERS, T>(other, test)
        }
    }

    // Not inlined, so that small shapes do not pay for the stack frame of large ones.
    #[inline(never)]
    fn with_hull_buffers<const POINTS: usize, T>(
        &self,
        other: &Convex,
        test: impl FnOnce(Hull<f64>, Hull<f64>) -> T,
    ) -> T {
        let [points_a, edges_a, points_b, edges_b] = &mut [[DVec2::ZERO; POINTS]; 4];
        let a = self.hull(DVec2::ZERO, points_a, edges_a);
        test(a, other.hull(other.position - self.position, points_b, edges_b))
    }

    fn hull<'buffer>(
        &self,
        offset: DVec2,
        points: &'buffer mut [DVec2],
        edges: &'buffer mut [DVec2],
    ) -> Hull<'buffer, f64> {
        let count = self.core.with_points(|local| {
            for (point, &local) in points.iter_mut().zip(local) {
                *point = DVec2::from(local).turned(self.rotation.into()) + offset;
            }
            local.len()
        });
        let (points, edges) = (&points[..count], &mut edges[..count]);
        for (edge, ends) in edges.iter_mut().zip(points.windows(2)) {
            *edge = ends[1] - ends[0];
        }
        edges[count - 1] = points[0] - points[count - 1];
        Hull { points, edges, radius: self.radius.into() }
    }
}

/// A box after a whole number of quarter turns, which is exact.
#[inline]
pub(crate) fn turn_box(aabb: Aabb, rotation: Rotation) -> Aabb {
    if rotation == Rotation::IDENTITY {
        return aabb;
    }
    let (p, q) = (rotation.apply(aabb.min), rotation.apply(aabb.max));
    Aabb::new(p, p).union(Aabb::new(q, q))
}
