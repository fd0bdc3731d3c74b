//! Single queries.

use hitgrid::{Aabb, BodyHandle, Layers, Pose, QueryFilter, Ray, Rotation, Shape, Vec2};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::PyWorld;
use crate::arguments::{Arg, Parse, named, with_prefix};
use crate::errors::{blame, invalid, refused};
use crate::records::{Object, ToPython};

/// The keywords that every query takes. Unlike a `QueryFilter`, it can go to another thread.
#[derive(Clone, Copy, Default)]
pub struct Filter {
    mask: Option<Layers>,
    ignore: Option<BodyHandle>,
    solid_only: bool,
}

impl Filter {
    pub fn read(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        let mut filter = Self::default();
        for (key, value) in keywords.into_iter().flatten() {
            let key = String::parse(&key)?;
            let read = match key.as_str() {
                "mask" => Parse::parse(&value).map(|mask| filter.mask = mask),
                "ignore" => Parse::parse(&value).map(|body| filter.ignore = body),
                "solid_only" => Parse::parse(&value).map(|only| filter.solid_only = only),
                _ => {
                    return Err(PyTypeError::new_err(format!(
                        "unexpected keyword argument '{key}'"
                    )));
                }
            };
            read.map_err(|error| with_prefix(&key, error))?;
        }
        Ok(filter)
    }

    pub fn build<'a>(self) -> QueryFilter<'a> {
        let filter = QueryFilter::new().mask(self.mask.unwrap_or(Layers::ALL));
        let filter = self.ignore.map_or(filter, |body| filter.ignore(body));
        if self.solid_only { filter.solid_only() } else { filter }
    }
}

/// A distance or a `t` past which nothing counts.
pub struct Limit(pub f32);

impl Limit {
    pub const NONE: Self = Self(f32::INFINITY);
}

impl Parse for Limit {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        match f32::parse(object)? {
            limit if limit >= 0.0 => Ok(Self(limit)),
            limit => Err(invalid("expected zero or more", limit)),
        }
    }
}

#[pymethods]
impl PyWorld {
    /// The bodies and tiles that a point is strictly inside, as a list of handles and then of `Tile`.
    ///
    /// Every query takes these keywords:
    ///     mask: Sees only what is on one of these layers.
    ///     ignore: Skips this body, such as the one that is asking.
    ///     solid_only: Skips sensors and passable tiles.
    ///
    /// >>> world = hitgrid.World()
    /// >>> ball = world.insert(hitgrid.Shape.circle(2), layers=0b10)
    /// >>> world.query_point((1, 0)) == [ball], world.query_point((1, 0), mask=0b01)
    /// (True, [])
    #[pyo3(signature = (point, **filter))]
    fn query_point<'py>(
        &self,
        py: Python<'py>,
        point: Arg<Vec2>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        named!(point);
        let filter = Filter::read(filter)?.build();
        let found = self.lock(py)?.query_point(point, filter).map_err(refused)?;
        found.to_python(py)
    }

    /// Like `query_point`, for what overlaps the box with this least and this greatest corner.
    #[pyo3(signature = (min, max, **filter))]
    fn query_box<'py>(
        &self,
        py: Python<'py>,
        min: Arg<Vec2>,
        max: Arg<Vec2>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        named!(min, max);
        let filter = Filter::read(filter)?.build();
        let found = self.lock(py)?.query_box(Aabb::new(min, max), filter).map_err(blame("min"))?;
        found.to_python(py)
    }

    /// Like `query_point`, for what a shape would overlap at a position.
    #[pyo3(signature = (shape, position, *, angle = Arg::of(Rotation::IDENTITY), **filter))]
    fn query_shape<'py>(
        &self,
        py: Python<'py>,
        shape: Arg<Shape>,
        position: Arg<Vec2>,
        angle: Arg<Rotation>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        named!(shape, position, angle);
        let (pose, filter) = (Pose::new(position, angle), Filter::read(filter)?.build());
        let found = self.lock(py)?.query_shape(&shape, pose, filter).map_err(refused)?;
        found.to_python(py)
    }

    /// Whether a shape would be clear of everything solid at a position.
    #[pyo3(signature = (shape, position, *, angle = Arg::of(Rotation::IDENTITY), **filter))]
    fn fits(
        &self,
        py: Python<'_>,
        shape: Arg<Shape>,
        position: Arg<Vec2>,
        angle: Arg<Rotation>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<bool> {
        named!(shape, position, angle);
        let (pose, filter) = (Pose::new(position, angle), Filter::read(filter)?.build());
        self.lock(py)?.fits(&shape, pose, filter).map_err(refused)
    }

    /// The first `Hit` along `origin + t * direction`, for `t` up to `max_t`, or None.
    ///
    /// By default the ray has no end. `t` is a distance only if the direction is of unit length.
    ///
    /// >>> world = hitgrid.World()
    /// >>> wall = world.insert(hitgrid.Shape.rectangle((10, 80)), (90, 0), fixed=True)
    /// >>> hit = world.cast_ray((35, 4), (1, 0))
    /// >>> hit.target == wall, hit.t, hit.side
    /// (True, 50.0, 'min_x')
    #[pyo3(signature = (origin, direction, *, max_t = Arg::of(Limit::NONE), **filter))]
    fn cast_ray<'py>(
        &self,
        py: Python<'py>,
        origin: Arg<Vec2>,
        direction: Arg<Vec2>,
        max_t: Arg<Limit>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        named!(origin, direction, max_t);
        let (ray, filter) =
            (Ray::new(origin, direction).with_max_t(max_t.0), Filter::read(filter)?);
        let hit = self.lock(py)?.cast_ray(ray, filter.build()).map_err(refused)?;
        hit.to_python(py)
    }

    /// Like `cast_ray`, with a list of every hit, earliest first.
    #[pyo3(signature = (origin, direction, *, max_t = Arg::of(Limit::NONE), **filter))]
    fn cast_ray_all<'py>(
        &self,
        py: Python<'py>,
        origin: Arg<Vec2>,
        direction: Arg<Vec2>,
        max_t: Arg<Limit>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        named!(origin, direction, max_t);
        let (ray, filter) =
            (Ray::new(origin, direction).with_max_t(max_t.0), Filter::read(filter)?);
        let hits = self.lock(py)?.cast_ray_all(ray, filter.build()).map_err(refused)?;
        hits.to_python(py)
    }

    /// The first `Hit` of a shape that moves from a position by `motion` without turning, or None.
    #[pyo3(signature = (shape, position, motion, *, angle = Arg::of(Rotation::IDENTITY), **filter))]
    fn cast_shape<'py>(
        &self,
        py: Python<'py>,
        shape: Arg<Shape>,
        position: Arg<Vec2>,
        motion: Arg<Vec2>,
        angle: Arg<Rotation>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        named!(shape, position, motion, angle);
        let (pose, filter) = (Pose::new(position, angle), Filter::read(filter)?.build());
        let hit = self.lock(py)?.cast_shape(&shape, pose, motion, filter).map_err(refused)?;
        hit.to_python(py)
    }

    /// The `k` bodies whose surfaces are nearest to a point, as a list of `NearBody`, nearest first.
    ///
    /// Only those at most `max_distance` away count.
    #[pyo3(signature = (point, k, *, max_distance = Arg::of(Limit::NONE), **filter))]
    fn nearest<'py>(
        &self,
        py: Python<'py>,
        point: Arg<Vec2>,
        k: Arg<usize>,
        max_distance: Arg<Limit>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        named!(point, k, max_distance);
        let filter = Filter::read(filter)?.build();
        let found =
            self.lock(py)?.nearest_within(point, k, max_distance.0, filter).map_err(refused)?;
        found.to_python(py)
    }
}
