//! Shapes.

use hitgrid::{Aabb, Error, PixelMask, Pose, Rotation, Shape, ShapeView, Vec2};
use numpy::PyUntypedArrayMethods;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::arguments::{Arg, Parse, named, wrong_type};
use crate::arrays;
use crate::errors::blame;
use crate::pickle::{self, Reduced};
use crate::records::{Point, corners, unknown};

/// A solid in its own coordinates, which a body's position and angle move and turn.
///
/// Shapes are immutable, so any number of bodies can share one.
///
/// >>> hitgrid.Shape.capsule((0, -4), (0, 4), 5).bounds
/// ((-5.0, -9.0), (5.0, 9.0))
#[pyclass(frozen, eq, name = "Shape", module = "hitgrid")]
#[derive(PartialEq)]
pub struct PyShape(pub Shape);

impl PyShape {
    /// The library checks a simple shape only where it is used, which is too late to name the cause.
    fn checked(name: &str, shape: Result<Shape, Error>) -> PyResult<Self> {
        let shape = shape.map_err(blame(name))?;
        shape.at(Vec2::ZERO).map_err(blame(name))?;
        Ok(Self(shape))
    }
}

impl Parse for Shape {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        let shape = object.cast::<PyShape>().map_err(|_| wrong_type("a Shape", object))?;
        Ok(shape.get().0.clone())
    }
}

struct Part(Shape, Pose);

impl Parse for Part {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        let rotation = match object.len() {
            Ok(2) => Rotation::IDENTITY,
            Ok(3) => Rotation::parse(&object.get_item(2)?)?,
            _ => return Err(wrong_type("(shape, position) or (shape, position, angle)", object)),
        };
        let position = Vec2::parse(&object.get_item(1)?)?;
        Ok(Self(Shape::parse(&object.get_item(0)?)?, Pose::new(position, rotation)))
    }
}

#[pymethods]
impl PyShape {
    /// A circle around the origin. With a radius of zero, it is a point.
    #[staticmethod]
    fn circle(radius: Arg<f32>) -> PyResult<Self> {
        named!(radius);
        Self::checked("radius", Ok(Shape::circle(radius)))
    }

    /// A box with this `(width, height)`, centered on the origin.
    #[staticmethod]
    fn rectangle(size: Arg<Vec2>) -> PyResult<Self> {
        named!(size);
        if size.x < 0.0 || size.y < 0.0 {
            return Err(PyValueError::new_err("size: the width or the height is negative"));
        }
        Self::checked("size", Ok(Shape::rectangle(size)))
    }

    /// A box with exactly this least and this greatest corner.
    #[staticmethod]
    #[pyo3(name = "box")]
    fn aabb(min: Arg<Vec2>, max: Arg<Vec2>) -> PyResult<Self> {
        named!(min, max);
        Self::checked("min", Ok(Shape::aabb(Aabb::new(min, max))))
    }

    /// The points within `radius` of the segment from `a` to `b`.
    #[staticmethod]
    fn capsule(a: Arg<Vec2>, b: Arg<Vec2>, radius: Arg<f32>) -> PyResult<Self> {
        named!(a, b, radius);
        Self::checked("radius", Ok(Shape::capsule(a, b, radius)))
    }

    /// The segment from `a` to `b`, which blocks from both sides.
    #[staticmethod]
    fn segment(a: Arg<Vec2>, b: Arg<Vec2>) -> PyResult<Self> {
        named!(a, b);
        Ok(Self(Shape::segment(a, b)))
    }

    /// The area inside an outline of (N, 2) points, in either winding. It may be concave.
    #[staticmethod]
    fn polygon(points: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::checked("points", Shape::polygon(arrays::vectors("points", points)?))
    }

    /// The smallest convex polygon around (N, 2) points.
    #[staticmethod]
    fn convex_hull(points: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::checked("points", Shape::convex_hull(arrays::vectors("points", points)?))
    }

    /// A chain of segments through (N, 2) points. If it ends with its first point, it is a hollow ring.
    #[staticmethod]
    fn polyline(points: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::checked("points", Shape::polyline(arrays::vectors("points", points)?))
    }

    /// One solid made of parts, each `(shape, position)` or `(shape, position, angle)`.
    #[staticmethod]
    fn compound(parts: Arg<Vec<Part>>) -> PyResult<Self> {
        named!(parts);
        Self::checked("parts", Shape::compound(parts.into_iter().map(|part| (part.0, part.1))))
    }

    /// The pixels that are true in a 2D array, which is indexed by row and then by column.
    ///
    /// They are stretched over `bounds`, a least and a greatest corner. By default each is one unit
    /// square, and the mask is centered on the origin.
    #[staticmethod]
    #[pyo3(signature = (pixels, *, bounds = Arg::of(None)))]
    fn mask(pixels: &Bound<'_, PyAny>, bounds: Arg<Option<Aabb>>) -> PyResult<Self> {
        named!(bounds);
        let grid = arrays::grid("pixels", pixels)?;
        let side = |axis: usize| u32::try_from(grid.shape()[axis]).unwrap_or(u32::MAX);
        let (width, values) = (side(1), grid.as_slice()?);
        let is_solid = |x: u32, y: u32| values[y as usize * width as usize + x as usize] != 0;
        let mask = PixelMask::from_fn(width, side(0), is_solid).map_err(blame("pixels"))?;
        match bounds {
            Some(bounds) => Self::checked("bounds", Ok(Shape::mask_in(mask, bounds))),
            None => Self::checked("pixels", Ok(Shape::mask(mask))),
        }
    }

    /// The least and the greatest corner of a box around it, in its own coordinates.
    #[getter]
    fn bounds(&self) -> PyResult<(Point, Point)> {
        Ok(corners(self.0.at(Vec2::ZERO).map_err(blame("shape"))?.bounds()))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
        pickle::reduce(this, &pickle::save(&this.get().0)?)
    }

    #[classmethod]
    fn _load(_class: &Bound<'_, PyType>, bytes: &[u8]) -> PyResult<Self> {
        pickle::load(bytes).map(Self)
    }

    fn __repr__(&self) -> PyResult<String> {
        let kind = match self.0.view() {
            ShapeView::Circle { .. } => "circle",
            ShapeView::Box(_) => "box",
            ShapeView::Capsule { .. } => "capsule",
            ShapeView::Segment(_) => "segment",
            ShapeView::Polygon(_) => "polygon",
            ShapeView::Compound(_) => "compound",
            ShapeView::Mask { .. } => "mask",
            other => return Err(unknown(other)),
        };
        let (min, max) = self.bounds()?;
        Ok(format!("<Shape: a {kind} from {min:?} to {max:?}>"))
    }
}
