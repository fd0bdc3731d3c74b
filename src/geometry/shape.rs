//! Shapes: how to make them and how to read them.

use std::fmt;
use std::hash::Hasher;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::Rotation;
use super::bounds::{core_bounds, turned_bounds};
use super::convex::Core;
use super::mask_shape::MaskShape;
use super::polygon::{MAX_CORNERS, Polygon};
use super::static_bvh::StaticBvh;
use super::{Aabb, Fault, PixelMask, Pose, Vec2, check_length, outline};
use crate::error::Error;

/// A solid in its own coordinates, which a [`Pose`] turns and moves. Clones share their data.
///
/// Shapes made of a few numbers are checked where they are used, so they can be written inline.
/// Shapes made from a list are checked as they are built.
///
/// ```
/// use hitgrid::{Shape, Vec2};
///
/// let ball = Shape::circle(2.0);
/// let ramp = Shape::polygon([[0.0, 0.0], [12.0, 0.0], [0.0, 9.0]])?;
/// let contact = ramp.at([0.0, 0.0])?.contact(ball.at([3.0, -1.5])?).unwrap();
/// assert_eq!((contact.normal, contact.depth), (Vec2::new(0.0, -1.0), 0.5));
/// assert!(Shape::circle(-1.0).at([0.0, 0.0]).is_err());
/// # Ok::<(), hitgrid::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Shape(pub(crate) ShapeKind);

#[derive(Clone, PartialEq)]
pub(crate) enum ShapeKind {
    Circle { center: Vec2, radius: f32 },
    Box(Aabb),
    Capsule { ends: [Vec2; 2], radius: f32 },
    Polygon(Polygon),
    Compound(Arc<Compound>),
    Mask(Arc<MaskShape>),
}

/// Convex parts that make one solid, in a tree, so that a test visits only those nearby.
pub(crate) struct Compound {
    /// At least one, and all convex.
    parts: Vec<Shape>,
    tree: StaticBvh<Aabb>,
    /// The number of each part, in the tree's order.
    order: Vec<u32>,
    has_thin_part: bool,
}

/// What a [`Shape`] is, in its own coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ShapeView<'a> {
    /// A circle, or a point if the radius is zero.
    Circle {
        /// The origin, unless the circle is part of a compound.
        center: Vec2,
        /// The radius.
        radius: f32,
    },
    /// A box, which turns with its pose.
    Box(Aabb),
    /// The points within a radius of a segment.
    Capsule {
        /// The ends of the segment.
        ends: [Vec2; 2],
        /// The radius.
        radius: f32,
    },
    /// A segment, by its ends.
    Segment([Vec2; 2]),
    /// A convex polygon. Its corners turn from +x to +y; none is repeated or collinear.
    Polygon(&'a [Vec2]),
    /// Convex parts that make one solid. None is a compound or a mask.
    Compound(&'a [Shape]),
    /// A pixel mask.
    Mask {
        /// The pixels.
        pixels: &'a PixelMask,
        /// The box that they are stretched over, with pixel (0, 0) at its `min`.
        area: Aabb,
    },
}

impl Shape {
    /// The most corners in one convex polygon.
    pub const MAX_CONVEX_POINTS: usize = MAX_CORNERS;
    /// The most points in the outline given to [`Self::polygon`].
    pub const MAX_OUTLINE_POINTS: usize = 8192;
    /// The most parts in a compound, and the most points in any other list.
    pub const MAX_PARTS: usize = 1 << 20;

    /// A circle around the origin.
    pub const fn circle(radius: f32) -> Self {
        Self(ShapeKind::Circle { center: Vec2::ZERO, radius })
    }

    /// The origin alone. It overlaps what it is strictly inside.
    pub const fn point() -> Self {
        Self::circle(0.0)
    }

    /// A box of this width and height, centered on the origin. It turns with its pose.
    pub fn rectangle(size: impl Into<Vec2>) -> Self {
        let half = size.into() * 0.5;
        Self::aabb(Aabb::new(Vec2::ZERO - half, half))
    }

    /// A box with exactly these edges, as long as its pose does not turn it.
    pub const fn aabb(edges: Aabb) -> Self {
        Self(ShapeKind::Box(edges))
    }

    /// The points within `radius` of the segment from `a` to `b`.
    pub fn capsule(a: impl Into<Vec2>, b: impl Into<Vec2>, radius: f32) -> Self {
        Self(ShapeKind::Capsule { ends: [a.into(), b.into()], radius })
    }

    /// The segment from `a` to `b`, which blocks from both sides.
    pub fn segment(a: impl Into<Vec2>, b: impl Into<Vec2>) -> Self {
        Self::capsule(a, b, 0.0)
    }

    /// The smallest convex polygon around some points, which may come in any order.
    ///
    /// # Errors
    /// If a point is invalid, or the polygon has no area or more than
    /// [`Self::MAX_CONVEX_POINTS`] corners.
    pub fn convex_hull(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Result<Self, Error> {
        let hull = checked_points(points, Self::MAX_PARTS).and_then(Polygon::around);
        hull.map(Self::from_polygon).map_err(Error::argument("convex hull"))
    }

    /// The area inside an outline, in either winding, with any repeated or collinear points.
    /// A concave outline becomes a compound, as does one with too many corners for one part.
    ///
    /// # Errors
    /// If a point is invalid, or the outline has no area, crosses itself or has more than
    /// [`Self::MAX_OUTLINE_POINTS`] points.
    pub fn polygon(outline: impl IntoIterator<Item = impl Into<Vec2>>) -> Result<Self, Error> {
        let pieces = checked_points(outline, Self::MAX_OUTLINE_POINTS).and_then(outline::split);
        let pieces = pieces.map_err(Error::argument("polygon"))?;
        Ok(match pieces.as_slice() {
            [whole] => Self::from_polygon(whole.clone()),
            _ => Self::from_parts(pieces.into_iter().map(Self::from_polygon).collect()),
        })
    }

    /// A compound whose part `i` is the segment from point `i` to the next. To close it, end
    /// with the first point; it stays hollow.
    ///
    /// # Errors
    /// If a point is invalid, or there are fewer than two or more than [`Self::MAX_PARTS`].
    pub fn polyline(points: impl IntoIterator<Item = impl Into<Vec2>>) -> Result<Self, Error> {
        let blame = Error::argument("polyline");
        let points = checked_points(points, Self::MAX_PARTS).map_err(&blame)?;
        if points.len() < 2 {
            return Err(blame(Fault::OutOfRange { name: "points", must_be: "two or more" }));
        }
        Ok(Self::from_parts(points.windows(2).map(|p| Self::segment(p[0], p[1])).collect()))
    }

    /// A mask's solid pixels, each one unit square, with the mask centered on the origin.
    pub fn mask(pixels: PixelMask) -> Self {
        let half = Vec2::new(pixels.width() as f32, pixels.height() as f32) * 0.5;
        Self::mask_in(pixels, Aabb::new(-half, half))
    }

    /// A mask's solid pixels, with the mask stretched over a box and pixel (0, 0) at its `min`.
    pub fn mask_in(pixels: PixelMask, area: Aabb) -> Self {
        Self(ShapeKind::Mask(Arc::new(MaskShape::new(pixels, area))))
    }

    /// What this shape is.
    pub fn view(&self) -> ShapeView<'_> {
        match &self.0 {
            &ShapeKind::Circle { center, radius } => ShapeView::Circle { center, radius },
            &ShapeKind::Box(edges) => ShapeView::Box(edges),
            &ShapeKind::Capsule { ends, radius: 0.0 } => ShapeView::Segment(ends),
            &ShapeKind::Capsule { ends, radius } => ShapeView::Capsule { ends, radius },
            ShapeKind::Polygon(polygon) => ShapeView::Polygon(polygon.points()),
            ShapeKind::Compound(compound) => ShapeView::Compound(compound.parts()),
            ShapeKind::Mask(mask) => ShapeView::Mask { pixels: &mask.pixels, area: mask.area },
        }
    }

    pub(super) fn from_polygon(polygon: Polygon) -> Self {
        Self(ShapeKind::Polygon(polygon))
    }

    pub(super) fn from_parts(parts: Vec<Shape>) -> Self {
        Self(ShapeKind::Compound(Arc::new(Compound::new(parts))))
    }

    /// The image of a checked shape under a flip or a quarter turn, which moves points exactly.
    pub(crate) fn flipped(
        &self,
        flip: &dyn Fn(Vec2) -> Vec2,
        flip_pixels: &dyn Fn(&PixelMask) -> PixelMask,
    ) -> Self {
        let flip_box = |edges: Aabb| {
            let [a, b] = [edges.min, edges.max].map(flip);
            Aabb::new(a, a).union(Aabb::new(b, b))
        };
        match &self.0 {
            &ShapeKind::Circle { center, radius } => {
                Self(ShapeKind::Circle { center: flip(center), radius })
            }
            &ShapeKind::Box(edges) => Self::aabb(flip_box(edges)),
            &ShapeKind::Capsule { ends: [a, b], radius } => Self::capsule(flip(a), flip(b), radius),
            ShapeKind::Polygon(polygon) => Self::from_polygon(polygon.flipped(flip)),
            ShapeKind::Compound(compound) => Self::from_parts(
                compound.parts().iter().map(|part| part.flipped(flip, flip_pixels)).collect(),
            ),
            ShapeKind::Mask(mask) => Self::mask_in(flip_pixels(&mask.pixels), flip_box(mask.area)),
        }
    }

    /// Accepts a shape whose values keep the rules of geometry, in constant time.
    #[inline]
    pub(crate) fn check(&self) -> Result<(), Fault> {
        match &self.0 {
            ShapeKind::Circle { center, radius } => {
                center.check().and(check_length("radius", *radius))
            }
            ShapeKind::Box(edges) => edges.check(),
            ShapeKind::Capsule { ends: [a, b], radius } => {
                a.check().and(b.check()).and(check_length("radius", *radius))
            }
            ShapeKind::Polygon(_) | ShapeKind::Compound(_) => Ok(()),
            ShapeKind::Mask(mask) => mask.check(),
        }
    }

    /// Accepts a shape and a pose. Their bounds may still reach past the coordinate limit.
    #[inline]
    pub(crate) fn check_at(&self, pose: Pose) -> Result<(), Fault> {
        self.check().and(pose.check())
    }

    /// The radius, if this is a circle around the origin.
    #[inline]
    pub(crate) fn as_circle(&self) -> Option<f32> {
        match self.0 {
            ShapeKind::Circle { center: Vec2::ZERO, radius } => Some(radius),
            _ => None,
        }
    }

    /// The core and the radius, if this is one convex part.
    #[inline]
    pub(crate) fn core(&self) -> Option<(Core<'_>, f32)> {
        (!matches!(self.0, ShapeKind::Compound(_) | ShapeKind::Mask(_))).then(|| self.envelope())
    }

    /// The core and the radius of one convex part that holds the whole shape.
    #[inline]
    pub(super) fn envelope(&self) -> (Core<'_>, f32) {
        match &self.0 {
            &ShapeKind::Circle { center, radius } => (Core::Point(center), radius),
            &ShapeKind::Box(edges) => (Core::Box(edges), 0.0),
            &ShapeKind::Capsule { ends, radius } => (Core::Segment(ends), radius),
            ShapeKind::Polygon(polygon) => (Core::Polygon(polygon.points()), 0.0),
            ShapeKind::Compound(compound) => (Core::Box(compound.bounds()), 0.0),
            ShapeKind::Mask(mask) => (Core::Box(mask.bounds()), 0.0),
        }
    }

    /// The bounding box of the rotated shape, relative to the shape's origin.
    #[inline]
    pub(crate) fn turned_bounds(&self, rotation: Rotation) -> Aabb {
        let (core, radius) = self.envelope();
        turned_bounds(&core, radius, rotation)
    }

    /// Whether some part has no area.
    pub(crate) fn has_thin_part(&self) -> bool {
        match &self.0 {
            ShapeKind::Compound(compound) => compound.has_thin_part,
            _ => self.core().is_some_and(|(core, radius)| radius == 0.0 && core.is_thin()),
        }
    }

    /// Hashes the shape as 32-bit words that are the same on every platform.
    pub(crate) fn hash_into(&self, hasher: &mut impl Hasher) {
        let mut write = |tag: u32, points: &[Vec2], radius: f32| {
            let numbers = points.iter().flat_map(|point| [point.x, point.y]).chain([radius]);
            hasher.write_u32((points.len() as u32) << 8 | tag);
            numbers.for_each(|number| hasher.write_u32(number.to_bits()));
        };
        match &self.0 {
            &ShapeKind::Circle { center, radius } => write(0, &[center], radius),
            ShapeKind::Box(edges) => write(1, &[edges.min, edges.max], 0.0),
            ShapeKind::Capsule { ends, radius } => write(2, ends, *radius),
            ShapeKind::Polygon(polygon) => write(3, polygon.points(), 0.0),
            ShapeKind::Compound(compound) => {
                write(4, &[], compound.parts().len() as f32);
                compound.parts().iter().for_each(|part| part.hash_into(hasher));
            }
            ShapeKind::Mask(mask) => {
                write(5, &[mask.area.min, mask.area.max], 0.0);
                mask.rectangles().for_each(|edges| write(6, &[edges.min, edges.max], 0.0));
            }
        }
    }
}

impl Compound {
    fn new(parts: Vec<Shape>) -> Self {
        let bounds = |(core, radius)| core_bounds(&core, radius, Pose::IDENTITY);
        let boxes: Vec<Aabb> = parts.iter().map(Shape::envelope).map(bounds).collect();
        let (tree, order) = StaticBvh::new(&boxes, 1);
        Self { has_thin_part: parts.iter().any(Shape::has_thin_part), parts, tree, order }
    }

    #[inline]
    pub fn parts(&self) -> &[Shape] {
        &self.parts
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        self.tree.bounds().unwrap_or_default()
    }

    /// Visits each part for which `wanted` accepts its bounds and those of all its ancestors.
    #[inline]
    pub fn visit<'a>(
        &'a self,
        wanted: impl Fn(Aabb) -> bool,
        mut visit: impl FnMut(u32, &'a Shape) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut numbers = self.tree.leaves(wanted).map(|leaf| self.order[leaf.start]);
        numbers.try_for_each(|part| visit(part, &self.parts[part as usize]))
    }
}

impl PartialEq for Compound {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl From<Aabb> for Shape {
    fn from(edges: Aabb) -> Self {
        Self::aabb(edges)
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(f)
    }
}

/// Stops at the limit, so that an endless iterator is an error too.
fn checked_points(
    points: impl IntoIterator<Item = impl Into<Vec2>>,
    limit: usize,
) -> Result<Vec<Vec2>, Fault> {
    // Adding zero turns -0 into 0, which sorting would tell apart.
    let points = points.into_iter().take(limit + 1).map(|point| point.into() + Vec2::ZERO);
    let points: Vec<Vec2> = points.collect();
    if points.len() > limit {
        return Err(Fault::TooMany("points", limit));
    }
    points.iter().try_for_each(|point| point.check())?;
    Ok(points)
}
