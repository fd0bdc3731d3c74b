//! Rectangles, ellipses, capsules, polygons and polylines as shapes.

use std::f64::consts::FRAC_PI_2;

use super::builder::MapBuilder;
use super::builder::OffsetShape;
use super::origin::FAR;
use crate::geometry::{Shape, Vec2};
use crate::tiled::affine::Point;
use crate::tiled::affine::{Affine, add, narrow, subtract};
use crate::tiled::error::{Location, Result};
use crate::tiled::limits::Limit;
use crate::tiled::model::{ObjectData, ObjectGeometry};

impl From<Shape> for OffsetShape {
    fn from(shape: Shape) -> Self {
        Self { shape, offset: [0.0; 2] }
    }
}

/// An ellipse is a circle if its radii differ by less than this fraction, which `f32` cannot
/// resolve.
const CIRCLE_TOLERANCE: f64 = 1e-7;

/// Convex decomposition takes quadratic time, so a polygon of n points counts as n² divided by this
/// many extra points against the limit.
const CUTTING_STEPS_PER_POINT: u64 = 1024;

impl MapBuilder<'_> {
    /// An object's shape, transformed by `transform`. The object's own position and rotation are
    /// not applied.
    pub(super) fn geometry(
        &mut self,
        object: &ObjectData,
        transform: Affine,
    ) -> Result<Option<OffsetShape>> {
        let (at, [width, height]) = (&object.location, object.size);
        let radii = object.size.map(|side| side.abs() / 2.0);
        self.load.budget.spend(Limit::TotalPoints, 4, at)?;
        Ok(Some(match &object.geometry {
            ObjectGeometry::Point | ObjectGeometry::Text(_) | ObjectGeometry::Tile(_) => {
                return Ok(None);
            }
            ObjectGeometry::Polygon(points) => return self.outline(points, true, transform, at),
            ObjectGeometry::Polyline(points) => return self.outline(points, false, transform, at),
            _ if width == 0.0 && height == 0.0 => return Ok(None),
            _ if width == 0.0 || height == 0.0 => {
                return self.outline(&[[0.0; 2], object.size], false, transform, at);
            }
            ObjectGeometry::Rectangle if transform.keeps_axes() => {
                Shape::aabb(transform.aabb(object.size)).into()
            }
            ObjectGeometry::Rectangle => {
                return self.outline(
                    &[[0.0; 2], [width, 0.0], object.size, [0.0, height]],
                    true,
                    transform,
                    at,
                );
            }
            ObjectGeometry::Ellipse => return self.rounded(object, radii, transform),
            ObjectGeometry::Capsule => {
                return self.rounded(object, [radii[0].min(radii[1]); 2], transform);
            }
        }))
    }

    /// A box whose corners are quarters of an ellipse with these radii.
    fn rounded(
        &mut self,
        object: &ObjectData,
        radii: Point,
        transform: Affine,
    ) -> Result<Option<OffsetShape>> {
        let half = object.size.map(|side| side / 2.0);
        let straight = subtract(half.map(f64::abs), radii);
        let [least, most] = Affine::stretch(radii).then(transform).singular_values();
        if most - least <= most * CIRCLE_TOLERANCE {
            let (end, radius) = (narrow(transform.direction(straight)), most as f32);
            let shape = if end == Vec2::ZERO {
                Shape::circle(radius)
            } else {
                Shape::capsule(-end, end, radius)
            };
            return Ok(Some(OffsetShape { shape, offset: transform.point(half) }));
        }
        // A chord across the angle t deviates by at most r t² / 8 (the sagitta) from a curve of
        // radius r.
        let widest_angle = (8.0 * f64::from(self.loader.curve_tolerance) / most).sqrt();
        let steps = ((FRAC_PI_2 / widest_angle).ceil() as u32).max(2);
        Limit::PolygonPoints.check(4 * (u64::from(steps) + 1), &object.location)?;
        let quarters = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
        let points = quarters.into_iter().flat_map(|signs| {
            (0..=steps).map(move |step| {
                let step = if signs[0] == signs[1] { step } else { steps - step };
                let [cos, sin] =
                    Affine::turn(90.0 * f64::from(step) / f64::from(steps)).point([1.0, 0.0]);
                let corner = add(straight, [radii[0] * cos, radii[1] * sin]);
                add(half, Affine::stretch(signs).point(corner))
            })
        });
        self.outline(&points.collect::<Vec<_>>(), true, transform, &object.location)
    }

    fn outline(
        &mut self,
        points: &[Point],
        is_closed: bool,
        transform: Affine,
        at: &Location,
    ) -> Result<Option<OffsetShape>> {
        let count = points.len() as u64;
        let cutting = if is_closed { count * count / CUTTING_STEPS_PER_POINT } else { 0 };
        self.load.budget.spend(Limit::TotalPoints, count + cutting, at)?;
        // Maps converted from other formats leave an object at (0, 0) and put large coordinates in
        // its points. Make those relative to the first point, to keep precision in `f32`.
        let first = points.first().map(|&first| transform.point(first));
        let offset =
            first.filter(|first| first.iter().any(|value| value.abs() >= FAR)).unwrap_or_default();
        let mut points: Vec<_> =
            points.iter().map(|&point| narrow(subtract(transform.point(point), offset))).collect();
        points.iter().try_for_each(|point| point.check()).map_err(|fault| at.invalid(fault))?;
        points.dedup();
        if points.len() < 2 {
            self.load.warn(at, "a polygon or polyline has fewer than two points, and is not solid");
            return Ok(None);
        }
        if is_closed {
            match Shape::polygon(points.iter().copied()) {
                Ok(shape) => return Ok(Some(OffsetShape { shape, offset })),
                // Tiled allows invalid polygons, and one of them should not fail the whole load.
                Err(error) => {
                    self.load.warn(at, format_args!("{error}; only its outline is solid"))
                }
            }
            points.push(points[0]);
        }
        let shape = Shape::polyline(points).map_err(|error| at.invalid(error))?;
        Ok(Some(OffsetShape { shape, offset }))
    }
}
