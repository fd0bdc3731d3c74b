//! What the tests on shapes report.

use super::Vec2;
use super::basic_overlap::Penetration;

/// How two shapes, `a` and `b`, overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Manifold {
    /// A unit vector from `a` to `b`.
    pub normal: Vec2,
    /// Moving `b` by `normal * depth` is its shortest way out of `a`. For compounds, that holds
    /// for the named parts, which are the pair that overlaps most deeply. For a pixel mask, it is
    /// the shortest among nine directions.
    pub depth: f32,
    /// A single point is stored twice.
    points: [Vec2; 2],
    parts: [u32; 2],
}

impl Manifold {
    #[inline]
    pub(crate) fn new(penetration: Penetration, points: [Vec2; 2]) -> Self {
        Self { normal: penetration.normal, depth: penetration.depth, points, parts: [0; 2] }
    }

    /// Whether this contact takes priority over another between the same two shapes. The deeper one
    /// wins, and then the one with lower part numbers.
    #[inline]
    pub(crate) fn outranks(&self, other: &Self) -> bool {
        (-self.depth, self.parts) < (-other.depth, other.parts)
    }

    #[inline]
    pub(crate) fn with_parts(self, parts: [u32; 2]) -> Self {
        Self { parts, ..self }
    }

    #[inline]
    pub(crate) fn with_points(self, points: [Vec2; 2]) -> Self {
        Self { points, ..self }
    }

    /// One or two points in world coordinates, midway between the two surfaces, deepest first.
    #[inline]
    pub fn points(&self) -> &[Vec2] {
        &self.points[..if self.points[0] == self.points[1] { 1 } else { 2 }]
    }

    /// The position of `a`'s part in its [compound](crate::ShapeView::Compound), or else zero.
    #[inline]
    pub fn part_a(&self) -> usize {
        self.parts[0] as usize
    }

    /// The position of `b`'s part in its compound, or else zero.
    #[inline]
    pub fn part_b(&self) -> usize {
        self.parts[1] as usize
    }

    /// The same contact with `a` and `b` exchanged.
    #[inline]
    #[must_use]
    pub fn swapped(self) -> Self {
        Self { normal: Vec2::ZERO - self.normal, parts: [self.parts[1], self.parts[0]], ..self }
    }
}

/// How near two shapes, `a` and `b`, are.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Proximity {
    /// The width of the gap: zero if they touch or overlap.
    pub distance: f32,
    /// The point of `a` that is nearest to `b`. If they overlap, a contact point.
    pub point_a: Vec2,
    /// The point of `b` that is nearest to `a`. If they overlap, the same contact point.
    pub point_b: Vec2,
}

/// Where a ray or a moving shape first meets a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeHit {
    /// The ray's `t`, or the fraction of the move.
    pub t: f32,
    /// Where they meet, in world coordinates.
    pub point: Vec2,
    /// A unit vector out of what was hit. After a start inside, the shortest way out.
    pub normal: Vec2,
    /// Whether they overlapped from the start. Then `t` is zero.
    pub started_inside: bool,
    /// The position of the part that was hit in its compound, or else zero.
    pub part: usize,
}
