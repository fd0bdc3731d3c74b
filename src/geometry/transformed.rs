//! The image of a shape under a linear map: scaled, mirrored, sheared or turned.

use super::compound::hull_or_segment;
use super::real::DVec2;
use super::shape::ShapeKind;
use super::{Aabb, Fault, Rotation, Shape, Vec2};
use crate::error::Error;

/// A polygon with this many corners lies within an eight-hundredth of its ellipse's radius.
const ELLIPSE_CORNERS: u8 = 64;
/// A map whose axes miss being perpendicular and of one length by this share still keeps circles.
const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// Where the unit vectors along x and y go.
#[derive(Clone, Copy)]
struct LinearMap {
    x_axis: Vec2,
    y_axis: Vec2,
}

impl Shape {
    /// The shape with each point (x, y) moved to `x * x_axis + y * y_axis`. To scale it, pass
    /// `[scale_x, 0.0]` and `[0.0, scale_y]`; a negative scale mirrors it.
    ///
    /// A circle or a capsule that is stretched more one way than another becomes a polygon, with 64
    /// corners for a full turn. A mask whose axes do not stay in place becomes a compound of its
    /// rectangles. A part that is flattened becomes a segment.
    ///
    /// ```
    /// use hitgrid::Shape;
    ///
    /// let mirrored = Shape::segment([1.0, 1.0], [4.0, 2.0]).transformed([-2.0, 0.0], [0.0, 1.0])?;
    /// assert_eq!(mirrored, Shape::segment([-2.0, 1.0], [-8.0, 2.0]));
    /// # Ok::<(), hitgrid::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the shape, an axis or the result breaks the rules of geometry.
    pub fn transformed(
        &self,
        x_axis: impl Into<Vec2>,
        y_axis: impl Into<Vec2>,
    ) -> Result<Self, Error> {
        let map = LinearMap { x_axis: x_axis.into(), y_axis: y_axis.into() };
        map.x_axis.check().map_err(Error::argument("x_axis"))?;
        map.y_axis.check().map_err(Error::argument("y_axis"))?;
        self.check().and_then(|()| map.shape(self)).map_err(Error::argument("shape"))
    }
}

impl LinearMap {
    fn shape(self, shape: &Shape) -> Result<Shape, Fault> {
        let image = match &shape.0 {
            _ if (self.x_axis, self.y_axis) == (Vec2::X, Vec2::Y) => shape.clone(),
            &ShapeKind::Circle { center, radius } => match self.radius(radius) {
                Some(radius) => Shape(ShapeKind::Circle { center: self.point(center), radius }),
                None => self.ellipses(&[center], radius)?,
            },
            &ShapeKind::Capsule { ends: [a, b], radius } => match self.radius(radius) {
                Some(radius) => Shape::capsule(self.point(a), self.point(b), radius),
                None => self.ellipses(&[a, b], radius)?,
            },
            &ShapeKind::Box(edges) if self.keeps_axes() => Shape::aabb(self.aabb(edges)),
            &ShapeKind::Box(Aabb { min, max }) => {
                self.hull([min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)])?
            }
            ShapeKind::Polygon(polygon) => self.hull(polygon.points().iter().copied())?,
            ShapeKind::Compound(compound) => {
                let parts = compound.parts().iter().map(|part| self.shape(part));
                Shape::from_parts(parts.collect::<Result<_, _>>()?)
            }
            ShapeKind::Mask(mask) if self.keeps_axes() && self.x_axis.x * self.y_axis.y != 0.0 => {
                let mut pixels = mask.pixels.clone();
                if self.x_axis.x < 0.0 {
                    pixels = pixels.flipped_horizontally();
                }
                if self.y_axis.y < 0.0 {
                    pixels = pixels.flipped_vertically();
                }
                Shape::mask_in(pixels, self.aabb(mask.area))
            }
            ShapeKind::Mask(mask) => match mask.pixels.rectangles().len() {
                0 => shape.clone(),
                1..=Shape::MAX_PARTS => {
                    let parts = mask.rectangles().map(|edges| self.shape(&Shape::aabb(edges)));
                    Shape::from_parts(parts.collect::<Result<_, _>>()?)
                }
                _ => return Err(Fault::TooMany("parts", Shape::MAX_PARTS)),
            },
        };
        image.check().map(|()| image)
    }

    /// Equal points round alike, so parts that shared a corner still share it.
    fn point(self, Vec2 { x, y }: Vec2) -> Vec2 {
        let image =
            DVec2::from(self.x_axis) * f64::from(x) + DVec2::from(self.y_axis) * f64::from(y);
        // Adding zero turns -0 into 0, which sorting would tell apart.
        image.rounded() + Vec2::ZERO
    }

    fn keeps_axes(self) -> bool {
        self.x_axis.y == 0.0 && self.y_axis.x == 0.0
    }

    fn aabb(self, edges: Aabb) -> Aabb {
        let [a, b] = [edges.min, edges.max].map(|corner| self.point(corner));
        Aabb::new(a, a).union(Aabb::new(b, b))
    }

    /// The radius of a circle's image, if that is a circle.
    fn radius(self, radius: f32) -> Option<f32> {
        let (scale, across) = (self.x_axis.length(), self.x_axis.perpendicular());
        let miss = self.y_axis.distance(across).min(self.y_axis.distance(-across));
        (radius == 0.0 || miss <= scale * ROUNDING).then_some(radius * scale)
    }

    /// The hull of the images of some circles.
    fn ellipses(self, centers: &[Vec2], radius: f32) -> Result<Shape, Fault> {
        let degrees =
            (0..ELLIPSE_CORNERS).map(|at| f32::from(at) * 360.0 / f32::from(ELLIPSE_CORNERS));
        let rim = degrees.map(|angle| Rotation::from_degrees(angle).apply([radius, 0.0]));
        self.hull(rim.flat_map(|offset| centers.iter().map(move |&center| center + offset)))
    }

    fn hull(self, points: impl IntoIterator<Item = Vec2>) -> Result<Shape, Fault> {
        hull_or_segment(points.into_iter().map(|point| self.point(point)).collect())
    }
}
