//! Rectangles, ellipses, capsules, polygons and polylines as shapes.

use std::f64::consts::FRAC_PI_2;

use super::Builder;
use super::origin::FAR;
use crate::geometry::{Shape, Vec2};
use crate::tiled::affine::{Affine, add, narrow, subtract};
use crate::tiled::error::{Location, Result};
use crate::tiled::limits::Limit;
use crate::tiled::model::{Figure, Object, Point};

/// A shape, and where its own origin is.
#[derive(Clone)]
pub struct Part {
    pub shape: Shape,
    pub offset: Point,
}

impl From<Shape> for Part {
    fn from(shape: Shape) -> Self {
        Self { shape, offset: [0.0; 2] }
    }
}

/// Radii that differ by less than this share are the same in `f32`.
const ROUND: f64 = 1e-7;

/// Cutting a polygon into convex parts takes quadratic time, and counts against the limit so.
const CUTTING_STEPS_PER_POINT: u64 = 1024;

impl Builder<'_> {
    /// An object's figure under `place`, without the object's own position and rotation.
    pub(super) fn figure(&mut self, object: &Object, place: Affine) -> Result<Option<Part>> {
        let (at, [width, height]) = (&object.location, object.size);
        let radii = object.size.map(|side| side.abs() / 2.0);
        self.load.budget.spend(Limit::TotalPoints, 4, at)?;
        Ok(Some(match &object.figure {
            Figure::Point | Figure::Text(_) | Figure::Tile(_) => return Ok(None),
            Figure::Polygon(points) => return self.outline(points, true, place, at),
            Figure::Polyline(points) => return self.outline(points, false, place, at),
            _ if width == 0.0 && height == 0.0 => return Ok(None),
            _ if width == 0.0 || height == 0.0 => {
                return self.outline(&[[0.0; 2], object.size], false, place, at);
            }
            Figure::Rectangle if place.keeps_axes() => Shape::aabb(place.aabb(object.size)).into(),
            Figure::Rectangle => {
                return self.outline(
                    &[[0.0; 2], [width, 0.0], object.size, [0.0, height]],
                    true,
                    place,
                    at,
                );
            }
            Figure::Ellipse => return self.rounded(object, radii, place),
            Figure::Capsule => return self.rounded(object, [radii[0].min(radii[1]); 2], place),
        }))
    }

    /// A box whose corners are quarters of an ellipse with these radii.
    fn rounded(&mut self, object: &Object, radii: Point, place: Affine) -> Result<Option<Part>> {
        let half = object.size.map(|side| side / 2.0);
        let straight = subtract(half.map(f64::abs), radii);
        let [least, most] = Affine::stretch(radii).then(place).stretch_range();
        if most - least <= most * ROUND {
            let (end, radius) = (narrow(place.direction(straight)), most as f32);
            let shape = if end == Vec2::ZERO {
                Shape::circle(radius)
            } else {
                Shape::capsule(-end, end, radius)
            };
            return Ok(Some(Part { shape, offset: place.point(half) }));
        }
        // A chord across the angle t strays at most r t² / 8 from a curve of radius r.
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
        self.outline(&points.collect::<Vec<_>>(), true, place, &object.location)
    }

    fn outline(
        &mut self,
        points: &[Point],
        is_closed: bool,
        place: Affine,
        at: &Location,
    ) -> Result<Option<Part>> {
        let count = points.len() as u64;
        let cutting = if is_closed { count * count / CUTTING_STEPS_PER_POINT } else { 0 };
        self.load.budget.spend(Limit::TotalPoints, count + cutting, at)?;
        // Converted maps leave an object at (0, 0) and put far coordinates in its points.
        let first = points.first().map(|&first| place.point(first));
        let offset =
            first.filter(|first| first.iter().any(|value| value.abs() >= FAR)).unwrap_or_default();
        let mut points: Vec<_> =
            points.iter().map(|&point| narrow(subtract(place.point(point), offset))).collect();
        points.iter().try_for_each(|point| point.check()).map_err(|fault| at.invalid(fault))?;
        points.dedup();
        if points.len() < 2 {
            self.load.warn(at, "a polygon or polyline has fewer than two points, and is not solid");
            return Ok(None);
        }
        if is_closed {
            match Shape::polygon(points.iter().copied()) {
                Ok(shape) => return Ok(Some(Part { shape, offset })),
                // Tiled lets people draw these, and one should not cost them the whole map.
                Err(error) => {
                    self.load.warn(at, format_args!("{error}; only its outline is solid"))
                }
            }
            points.push(points[0]);
        }
        let shape = Shape::polyline(points).map_err(|error| at.invalid(error))?;
        Ok(Some(Part { shape, offset }))
    }
}
