//! Many queries in one call, with arrays in and out.

use hitgrid::{
    Aabb, BodyHandle, Error, Hit, MatchLists, Overlaps, Pose, QueryFilter, Ray, Target, TileRef,
    Vec2, World,
};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::PyWorld;
use super::bodies::shapes_for;
use super::queries::{Filter, Limit};
use crate::arguments::{Arg, named};
use crate::arrays::{self, Array, check_rows, column, table};
use crate::errors::{invalid_row, refused};
use crate::ids::{Handle, layer_number};
use crate::records::{Object, record};

/// A filter whose `ignore` may name a body for each query.
struct BatchFilter {
    shared: Filter,
    ignored: Option<Vec<BodyHandle>>,
    rows: usize,
}

impl BatchFilter {
    fn read(keywords: Option<&Bound<'_, PyDict>>, rows: usize) -> PyResult<Self> {
        let mut ignored = None;
        let keywords = keywords.map(|keywords| keywords.copy()).transpose()?;
        if let Some(keywords) = &keywords
            && let Some(each) = keywords.get_item("ignore")?.filter(|it| it.len().is_ok())
        {
            check_rows("ignore", ignored.insert(arrays::handles("ignore", &each)?).len(), rows)?;
            keywords.del_item("ignore")?;
        }
        Ok(Self { shared: Filter::read(keywords.as_ref())?, ignored, rows })
    }
}

impl PyWorld {
    /// `name` is the argument that is at fault if a query is refused.
    fn ask(
        &self,
        py: Python<'_>,
        name: &str,
        filter: &BatchFilter,
        call: impl FnOnce(&World, QueryFilter<'_>) -> Result<(), Error> + Send,
    ) -> PyResult<()> {
        let done = self.in_bulk(py, filter.rows, |world| {
            let shared = filter.shared.build();
            let Some(ignored) = &filter.ignored else { return call(world, shared) };
            let is_seen = |query: usize, target| target != Target::Body(ignored[query]);
            call(world, shared.batch_predicate(&is_seen))
        })?;
        done.map_err(|error| match error {
            Error::InvalidQuery { index, fault, .. } | Error::InvalidRay { index, fault, .. } => {
                invalid_row(name, index, fault)
            }
            other => refused(other),
        })
    }

    fn overlaps<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        filter: &BatchFilter,
        call: impl FnOnce(&World, QueryFilter<'_>, &mut Overlaps) -> Result<(), Error> + Send,
    ) -> PyResult<Object<'py>> {
        let mut all = Vec::new();
        self.ask(py, name, filter, |world, filter| {
            let mut found = Overlaps::new();
            call(world, filter, &mut found)?;
            all.reserve(found.bodies.items().len() + found.tiles.items().len());
            for (query, bodies) in found.bodies.iter().enumerate() {
                for &body in bodies {
                    all.push((query, Target::Body(body), world.body(body)?.user_data()));
                }
                let tiles = found.tiles.of(query).iter();
                all.extend(tiles.map(|&tile| (query, Target::Tile(tile), tile.user_data)));
            }
            Ok(())
        })?;
        let [bodies, tile_layers, cells] = targets(py, &all, |it| Some(it.1))?;
        let queries = column(py, &all, |it| it.0.cast_signed())?;
        record(py, "Overlaps", (queries, bodies, tile_layers, cells, column(py, &all, |it| it.2)?))
    }
}

/// The arrays `bodies`, `tile_layers` and `cells`.
fn targets<'py, Item: Sync>(
    py: Python<'py>,
    items: &[Item],
    target: impl Fn(&Item) -> Option<Target> + Sync,
) -> PyResult<[Array<'py>; 3]> {
    let body = |item: &Item| target(item).and_then(Target::body);
    let tile = |item: &Item| target(item).and_then(Target::tile);
    let layer = |tile: TileRef| layer_number(tile.layer).ok().map(i64::from);
    Ok([
        column(py, items, |item| body(item).map_or(Handle::NONE, Handle::number))?,
        column(py, items, |item| tile(item).and_then(layer).unwrap_or(-1))?,
        table(py, items, |item| tile(item).map_or([0; 2], |it| [it.cell.column, it.cell.row]))?,
    ])
}

fn hit_arrays<'py>(py: Python<'py>, hits: &[Option<Hit>]) -> PyResult<Object<'py>> {
    let [bodies, tile_layers, cells] = targets(py, hits, |hit| hit.map(|hit| hit.target))?;
    let fields = (
        column(py, hits, |hit| hit.map_or(f32::INFINITY, |hit| hit.t))?,
        table(py, hits, |hit| hit.map_or([f32::NAN; 2], |hit| hit.point.into()))?,
        table(py, hits, |hit| hit.map_or([f32::NAN; 2], |hit| hit.normal.into()))?,
        bodies,
        tile_layers,
        cells,
        column(py, hits, |hit| hit.map_or(0, |hit| hit.user_data))?,
    );
    record(py, "Hits", fields)
}

/// Two `(N, 2)` arguments with the same N.
fn both(arguments: [(&str, &Bound<'_, PyAny>); 2]) -> PyResult<[Vec<Vec2>; 2]> {
    let [(first_name, first), (second_name, second)] = arguments;
    let both = [arrays::vectors(first_name, first)?, arrays::vectors(second_name, second)?];
    check_rows(second_name, both[1].len(), both[0].len()).map(|()| both)
}

#[pymethods]
impl PyWorld {
    /// What `query_point` finds at each of (N, 2) points, as `Overlaps` arrays.
    ///
    /// Every batch takes the keywords of `query_point`. Here `ignore` may also be a handle for each query.
    ///
    /// >>> world = hitgrid.World()
    /// >>> balls = world.insert_many(hitgrid.Shape.circle(2), [[0, 0], [9, 0]], user_data=[7, 8])
    /// >>> found = world.query_points([[9, 1], [5, 5], [1, 0]])
    /// >>> found.queries.tolist(), found.user_data.tolist()
    /// ([0, 2], [8, 7])
    #[pyo3(signature = (points, **filter))]
    fn query_points<'py>(
        &self,
        py: Python<'py>,
        points: &Bound<'_, PyAny>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        let points = arrays::vectors("points", points)?;
        let filter = BatchFilter::read(filter, points.len())?;
        self.overlaps(py, "points", &filter, |world, filter, found| {
            world.query_points(&points, filter, found)
        })
    }

    /// Like `query_points`, for boxes whose least and greatest corners are two (N, 2) arrays.
    #[pyo3(signature = (mins, maxs, **filter))]
    fn query_boxes<'py>(
        &self,
        py: Python<'py>,
        mins: &Bound<'_, PyAny>,
        maxs: &Bound<'_, PyAny>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        let [mins, maxs] = both([("mins", mins), ("maxs", maxs)])?;
        let boxes: Vec<_> =
            mins.into_iter().zip(maxs).map(|(min, max)| Aabb::new(min, max)).collect();
        let filter = BatchFilter::read(filter, boxes.len())?;
        self.overlaps(py, "mins", &filter, |world, filter, found| {
            world.query_boxes(&boxes, filter, found)
        })
    }

    /// Like `query_points`, for circles. `radii` is an (N,) array, or one radius for all.
    #[pyo3(signature = (centers, radii, **filter))]
    fn query_circles<'py>(
        &self,
        py: Python<'py>,
        centers: &Bound<'_, PyAny>,
        radii: &Bound<'_, PyAny>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        let centers = arrays::vectors("centers", centers)?;
        let radii = arrays::numbers("radii", radii, centers.len())?;
        let filter = BatchFilter::read(filter, centers.len())?;
        self.overlaps(py, "radii", &filter, |world, filter, found| {
            world.query_circles(&centers, &radii, filter, found)
        })
    }

    /// What `cast_ray` finds for each of (N, 2) origins and directions, as `Hits` arrays.
    ///
    /// `max_t` is an (N,) array, or one limit for all.
    #[pyo3(signature = (origins, directions, *, max_t = None, **filter))]
    fn cast_rays<'py>(
        &self,
        py: Python<'py>,
        origins: &Bound<'_, PyAny>,
        directions: &Bound<'_, PyAny>,
        max_t: Option<&Bound<'_, PyAny>>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        let [origins, directions] = both([("origins", origins), ("directions", directions)])?;
        let mut rays: Vec<_> =
            origins.iter().zip(directions).map(|(&at, by)| Ray::new(at, by)).collect();
        if let Some(max_t) = max_t {
            let limits = arrays::numbers("max_t", max_t, rays.len())?;
            rays.iter_mut().zip(limits).for_each(|(ray, limit)| *ray = ray.with_max_t(limit));
        }
        let (filter, mut hits) = (BatchFilter::read(filter, rays.len())?, Vec::new());
        self.ask(py, "max_t", &filter, |world, filter| world.cast_rays(&rays, filter, &mut hits))?;
        hit_arrays(py, &hits)
    }

    /// What `cast_shape` finds for each of (N, 2) positions and motions, as `Hits` arrays.
    ///
    /// `shapes` and `angles` are one for all or one for each.
    #[pyo3(signature = (shapes, positions, motions, *, angles = None, **filter))]
    fn cast_shapes<'py>(
        &self,
        py: Python<'py>,
        shapes: &Bound<'_, PyAny>,
        positions: &Bound<'_, PyAny>,
        motions: &Bound<'_, PyAny>,
        angles: Option<&Bound<'_, PyAny>>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        let [positions, motions] = both([("positions", positions), ("motions", motions)])?;
        let shapes = shapes_for(shapes, positions.len())?;
        let mut poses: Vec<_> = positions.into_iter().map(Pose::from).collect();
        if let Some(angles) = angles {
            let rotations = arrays::angles("angles", angles, poses.len())?;
            poses.iter_mut().zip(rotations).for_each(|(pose, rotation)| pose.rotation = rotation);
        }
        let (filter, mut hits) = (BatchFilter::read(filter, poses.len())?, Vec::new());
        self.ask(py, "angles", &filter, |world, filter| {
            world.cast_shapes(&shapes, &poses, &motions, filter, &mut hits)
        })?;
        hit_arrays(py, &hits)
    }

    /// What `nearest` finds for each of (N, 2) points, as `NearBodies` arrays.
    #[pyo3(signature = (points, k, *, max_distance = Arg::of(Limit::NONE), **filter))]
    fn nearest_many<'py>(
        &self,
        py: Python<'py>,
        points: &Bound<'_, PyAny>,
        k: Arg<usize>,
        max_distance: Arg<Limit>,
        filter: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Object<'py>> {
        named!(k, max_distance);
        let points = arrays::vectors("points", points)?;
        let (rows, limit) = (points.len(), self.lock(py)?.pair_limit());
        arrays::check_padded_size(rows, k, limit)?;
        let (filter, mut found) = (BatchFilter::read(filter, rows)?, MatchLists::new());
        self.ask(py, "points", &filter, |world, filter| {
            world.nearest_many(&points, k, max_distance.0, filter, &mut found)
        })?;
        let fields = (
            arrays::padded(py, &found, k, f32::INFINITY, |near| near.distance)?,
            arrays::padded(py, &found, k, Handle::NONE, |near| Handle::number(near.body))?,
            arrays::padded(py, &found, k, 0, |near| near.user_data)?,
        );
        record(py, "NearBodies", fields)
    }
}
