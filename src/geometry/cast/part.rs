//! One convex part, measured in `f64`.

use smallvec::SmallVec;

use crate::geometry::convex::Core;
use crate::geometry::real::Real;
use crate::geometry::{Convex, DAabb, DVec2, Rotation, Shape, Vec2};

/// A convex core grown by a radius.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConvexPart<'a> {
    /// The bounds of the core.
    pub core: DAabb,
    pub radius: f64,
    /// None if the core fills its bounds, as those of circles, unturned boxes and upright capsules
    /// do. Such parts meet each other in closed form.
    polygon: Option<Convex<'a>>,
}

impl From<DAabb> for ConvexPart<'_> {
    #[inline]
    fn from(core: DAabb) -> Self {
        Self { core, radius: 0.0, polygon: None }
    }
}

impl Convex<'_> {
    #[inline(always)]
    fn corner(&self, point: Vec2) -> DVec2 {
        match self.rotation {
            Rotation::IDENTITY => DVec2::from(point) + self.position,
            rotation => DVec2::from(point).turned(rotation.into()) + self.position,
        }
    }

    /// Not inlined, since the buffer for the largest polygon makes a large stack frame.
    #[inline(never)]
    fn with_corners<T>(&self, read: impl FnOnce(&[DVec2]) -> T) -> T {
        let mut corners = SmallVec::<[DVec2; Shape::MAX_CONVEX_POINTS]>::new();
        self.core.with_points(|points| corners.extend(points.iter().map(|&it| self.corner(it))));
        read(&corners)
    }
}

impl<'a> ConvexPart<'a> {
    #[inline(always)]
    pub fn new(convex: &Convex<'a>) -> Self {
        let core = match (convex.core, convex.as_box()) {
            (_, Some(edges)) => DAabb::from(edges).moved(convex.position),
            (Core::Point(Vec2::ZERO), _) => DAabb::at(DVec2::ZERO).moved(convex.position),
            (core, _) => {
                let corners =
                    |points: &[Vec2]| DAabb::around(points.iter().map(|&it| convex.corner(it)));
                let core = core.with_points(corners);
                let polygon = (!core.is_flat()).then_some(*convex);
                return Self { core, radius: convex.radius.into(), polygon };
            }
        };
        Self { core, radius: convex.radius.into(), polygon: None }
    }

    /// A circle around the origin.
    #[inline]
    pub const fn circle(radius: f64) -> Self {
        Self { core: DAabb::at(DVec2::ZERO), radius, polygon: None }
    }

    #[inline]
    pub fn has_box_core(&self) -> bool {
        self.polygon.is_none()
    }

    /// Calls `read` with the corners of the core, which wind from +x to +y.
    #[inline]
    pub fn with_corners<T>(&self, read: impl FnOnce(&[DVec2]) -> T) -> T {
        match &self.polygon {
            None => read(&self.core.corners()),
            Some(polygon) => polygon.with_corners(read),
        }
    }

    #[inline]
    pub fn bounds(&self) -> DAabb {
        self.core.grown(self.radius)
    }

    /// The two ends of a part that has no area.
    #[inline]
    pub fn as_segment(&self) -> Option<[DVec2; 2]> {
        match &self.polygon {
            _ if self.radius > 0.0 => None,
            None => self.core.is_flat().then_some([self.core.min, self.core.max]),
            Some(polygon) => polygon.with_corners(|corners| match *corners {
                [a, b] => Some([a, b]),
                [a, b, c, d] if a == b && c == d || b == c && d == a => Some([a, c]),
                _ => None,
            }),
        }
    }

    /// Grows the part by `half_width` on both sides, in each direction in which it is thinner than
    /// that.
    #[inline]
    pub(super) fn thicken(&mut self, half_width: f64) {
        if self.radius >= half_width {
            return;
        }
        if self.has_box_core() {
            let DAabb { min, max } = self.core;
            let padding = |size: f64| if size < half_width { half_width } else { 0.0 };
            let more = DVec2::new(padding(max.x - min.x), padding(max.y - min.y));
            self.core = DAabb { min: min - more, max: max + more };
        } else if (Self { radius: 0.0, ..*self }).as_segment().is_some() {
            self.radius = half_width;
        }
    }

    /// The support function: how far it reaches along a unit direction.
    #[inline]
    pub fn support(&self, direction: DVec2) -> f64 {
        let heights = |corners: &[DVec2]| {
            corners.iter().map(|corner| corner.dot(direction)).fold(f64::NEG_INFINITY, Real::most)
        };
        self.with_corners(heights) + self.radius
    }
}

/// The span along `along` of those corners that reach farthest in a direction.
pub(super) fn support_span(
    corners: impl Iterator<Item = DVec2> + Clone,
    direction: DVec2,
    along: DVec2,
    tolerance: f64,
) -> [f64; 2] {
    let heights = corners.clone().map(|corner| corner.dot(direction));
    let least_height = heights.fold(f64::NEG_INFINITY, Real::most) - tolerance;
    let farthest = corners.filter(|corner| corner.dot(direction) >= least_height);
    farthest.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], corner| {
        [corner.dot(along).least(low), corner.dot(along).most(high)]
    })
}
