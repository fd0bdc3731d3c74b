//! One convex part in `f64`, with its pose worked into its corners.

use smallvec::SmallVec;

use crate::geometry::convex::Core;
use crate::geometry::real::Real;
use crate::geometry::{Convex, Extent, Precise, Vec2};

/// All that is within a radius of a convex core.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    /// The bounds of the core.
    pub core: Extent,
    pub radius: f64,
    /// Turning from +x to +y. There are none if the core fills its bounds, as those of circles,
    /// unturned boxes and upright capsules do. Such parts meet each other in closed form.
    corners: SmallVec<[Precise; 4]>,
}

impl From<Extent> for Part {
    #[inline]
    fn from(core: Extent) -> Self {
        Self { core, radius: 0.0, corners: SmallVec::new() }
    }
}

impl Part {
    #[inline]
    pub fn new(convex: &Convex) -> Self {
        let core = match (convex.core, convex.as_box()) {
            (_, Some(edges)) => Extent::from(edges),
            (Core::Point(Vec2::ZERO), _) => Extent::at(Precise::ZERO),
            _ => return Self::from_corners(convex),
        };
        Self { radius: convex.radius.into(), ..core.moved(convex.position).into() }
    }

    fn from_corners(convex: &Convex) -> Self {
        let mut corners = SmallVec::new();
        convex.core.with_points(|points| {
            for &point in points {
                corners.push(Precise::from(point).turned(convex.rotation.into()) + convex.position);
            }
        });
        let core = Extent::around(corners.iter().copied());
        if core.is_flat() {
            corners.clear();
        }
        Self { core, radius: convex.radius.into(), corners }
    }

    #[inline]
    pub fn has_box_core(&self) -> bool {
        self.corners.is_empty()
    }

    #[inline]
    pub fn with_corners<T>(&self, read: impl FnOnce(&[Precise]) -> T) -> T {
        if self.has_box_core() { read(&self.core.corners()) } else { read(&self.corners) }
    }

    #[inline]
    pub fn bounds(&self) -> Extent {
        self.core.grown(self.radius)
    }

    /// The two ends of a part that has no area.
    #[inline]
    pub fn as_segment(&self) -> Option<[Precise; 2]> {
        match self.corners[..] {
            _ if self.radius > 0.0 => None,
            [] => self.core.is_flat().then_some([self.core.min, self.core.max]),
            [a, b] => Some([a, b]),
            [a, b, c, d] if a == b && c == d || b == c && d == a => Some([a, c]),
            _ => None,
        }
    }

    /// Gives it this much each way wherever it is thinner than that.
    #[inline]
    pub(super) fn thicken(&mut self, half_width: f64) {
        if self.radius >= half_width {
            return;
        }
        if self.has_box_core() {
            let Extent { min, max } = self.core;
            let lack = |size: f64| if size < half_width { half_width } else { 0.0 };
            let more = Precise::new(lack(max.x - min.x), lack(max.y - min.y));
            self.core = Extent { min: min - more, max: max + more };
        } else if self.corners.len() == 2 || self.as_segment().is_some() {
            self.radius = half_width;
        }
    }

    /// The support function: how far it reaches along a unit direction.
    #[inline]
    pub fn support(&self, direction: Precise) -> f64 {
        let heights = |corners: &[Precise]| {
            corners.iter().map(|corner| corner.dot(direction)).fold(f64::NEG_INFINITY, Real::most)
        };
        self.with_corners(heights) + self.radius
    }
}

/// The span along `along` of those corners that reach farthest in a direction.
pub(super) fn support_span(
    corners: impl Iterator<Item = Precise> + Clone,
    direction: Precise,
    along: Precise,
    tolerance: f64,
) -> [f64; 2] {
    let heights = corners.clone().map(|corner| corner.dot(direction));
    let least_height = heights.fold(f64::NEG_INFINITY, Real::most) - tolerance;
    let farthest = corners.filter(|corner| corner.dot(direction) >= least_height);
    farthest.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], corner| {
        [corner.dot(along).least(low), corner.dot(along).most(high)]
    })
}
