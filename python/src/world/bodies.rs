//! Adding and removing bodies, and reading and moving them in bulk.

use hitgrid::{Body, BodyHandle, Error, Layers, Rotation, Shape, Sides, Vec2, World};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyList};

use super::{PyBody, PyShape, PyWorld, check_handles};
use crate::arguments::{Arg, Parse, named, with_prefix};
use crate::arrays::{self, Array, check_rows, column, table};
use crate::errors::{SetNames, blame, blame_rows, invalid_row, refused};
use crate::ids::Handle;

type Setter = fn(Body, &Bound<'_, PyAny>) -> PyResult<Body>;

fn flag(body: Body, value: &Bound<'_, PyAny>, set: fn(Body) -> Body) -> PyResult<Body> {
    Ok(if bool::parse(value)? { set(body) } else { body })
}

/// What a keyword of `insert` does.
fn setter(option: &str) -> PyResult<Setter> {
    Ok(match option {
        "angle" => |body, value| Ok(body.rotated(Rotation::parse(value)?)),
        "fixed" => |body, value| flag(body, value, Body::fixed),
        "sensor" => |body, value| flag(body, value, Body::sensor),
        "events" => |body, value| flag(body, value, Body::events),
        "fast" => |body, value| flag(body, value, Body::fast),
        "tile_events" => |body, value| flag(body, value, Body::tile_events),
        "stops_at_solids" => |body, value| flag(body, value, Body::stops_at_solids),
        "swept_along_moves" => |body, value| flag(body, value, Body::swept_along_moves),
        "swept_with_rotation" => |body, value| flag(body, value, Body::swept_with_rotation),
        "without_contacts" => |body, value| flag(body, value, Body::without_contacts),
        "pushable" => |body, value| flag(body, value, Body::pushable),
        "enabled" => |body, value| Ok(if bool::parse(value)? { body } else { body.disabled() }),
        "layers" => |body, value| Ok(body.layers(Layers::parse(value)?)),
        "mask" => |body, value| Ok(body.mask(Layers::parse(value)?)),
        "solid_sides" => |body, value| Ok(body.solid_sides(Sides::parse(value)?)),
        "priority" => |body, value| Ok(body.priority(i32::parse(value)?)),
        "user_data" => |body, value| Ok(body.user_data(u64::parse(value)?)),
        _ => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{option}'"))),
    })
}

/// Gives every body the one value of an option, or each its own.
fn set_for_all(bodies: Vec<Body>, option: &str, value: &Bound<'_, PyAny>) -> PyResult<Vec<Body>> {
    let set = setter(option)?;
    let Some(len) = value.len().ok().filter(|_| option != "solid_sides") else {
        let all: PyResult<_> = bodies.into_iter().map(|body| set(body, value)).collect();
        return all.map_err(|error| with_prefix(option, error));
    };
    check_rows(option, len, bodies.len())?;
    let mut values = value.try_iter()?;
    let set_row = |(row, body)| {
        let value =
            values.next().ok_or_else(|| invalid_row(option, row, "there is no value"))??;
        set(body, &value).map_err(|error| with_prefix(&format!("{option}: row {row}"), error))
    };
    bodies.into_iter().enumerate().map(set_row).collect()
}

/// One shape for all rows, or one for each.
pub fn shapes_for(shapes: &Bound<'_, PyAny>, rows: usize) -> PyResult<Vec<Shape>> {
    if let Ok(shape) = shapes.cast::<PyShape>() {
        return Ok(vec![shape.get().0.clone()]);
    }
    let shapes = Vec::parse(shapes).map_err(|error| with_prefix("shapes", error))?;
    check_rows("shapes", shapes.len(), rows).map(|()| shapes)
}

/// The `bodies` argument of a bulk call.
pub fn chosen(bodies: Option<&Bound<'_, PyAny>>) -> PyResult<Option<Vec<BodyHandle>>> {
    bodies.map(|bodies| arrays::handles("bodies", bodies)).transpose()
}

/// The chosen bodies, which must exist, or else all that are not fixed.
pub fn chosen_or_all<'a>(
    world: &'a World,
    chosen: &'a Option<Vec<BodyHandle>>,
) -> PyResult<&'a [BodyHandle]> {
    match chosen {
        Some(bodies) => check_handles(world, "bodies", bodies).map(|()| &bodies[..]),
        None => Ok(world.handles()),
    }
}

#[pymethods]
impl PyWorld {
    /// Adds a body with its shape's origin at `position`, and returns its handle.
    ///
    /// The keywords are the properties of `Body`: angle, fixed, sensor, events, tile_events, fast,
    /// stops_at_solids, swept_along_moves, swept_with_rotation, without_contacts, pushable, enabled,
    /// layers, mask, solid_sides, priority and user_data.
    /// The three after fast also make the body fast.
    #[pyo3(signature = (shape, position = Arg::of(Vec2::ZERO), **options))]
    fn insert(
        &self,
        py: Python<'_>,
        shape: Arg<Shape>,
        position: Arg<Vec2>,
        options: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<i64> {
        named!(shape, position);
        let mut body = Body::new(shape).at(position);
        for (option, value) in options.into_iter().flatten() {
            let option = String::parse(&option)?;
            body = setter(&option)?(body, &value).map_err(|error| with_prefix(&option, error))?;
        }
        self.lock(py)?.insert(body).map(Handle::number).map_err(refused)
    }

    /// Adds a body at each of (N, 2) positions, and returns an array of their handles.
    ///
    /// `shapes`, and each keyword of `insert` but solid_sides, is one value for all or one for each.
    ///
    /// >>> world = hitgrid.World()
    /// >>> balls = world.insert_many(hitgrid.Shape.circle(1), [[0, 0], [1.5, 0]], user_data=[7, 8])
    /// >>> world.update()
    /// >>> world.contacts().user_data.tolist()
    /// [[7, 8]]
    #[pyo3(signature = (shapes, positions, **options))]
    fn insert_many<'py>(
        &self,
        py: Python<'py>,
        shapes: &Bound<'py, PyAny>,
        positions: &Bound<'py, PyAny>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Array<'py>> {
        let positions = arrays::vectors("positions", positions)?;
        if positions.len() > World::MAX_BODIES {
            return Err(invalid_row(
                "positions",
                World::MAX_BODIES,
                "a world holds no more bodies",
            ));
        }
        let shapes = shapes_for(shapes, positions.len())?.into_iter().cycle();
        let mut bodies: Vec<_> =
            shapes.zip(positions).map(|(shape, position)| Body::new(shape).at(position)).collect();
        for (option, value) in options.into_iter().flatten() {
            bodies = set_for_all(bodies, &String::parse(&option)?, &value)?;
        }
        let handles = self.in_bulk(py, bodies.len(), |world| world.insert_many(&bodies))?;
        let handles = handles.map_err(blame_rows([SetNames::points("positions"); 2]))?;
        column(py, &handles, |&body| Handle::number(body))
    }

    /// Takes a body out. Its handle never names another, and its contacts end at the next update.
    fn remove(&self, py: Python<'_>, body: Arg<BodyHandle>) -> PyResult<()> {
        named!(body);
        self.lock(py)?.remove(body).map(drop).map_err(blame("body"))
    }

    /// Takes all these bodies out, or none if one does not exist. A handle may be listed twice.
    fn remove_many(&self, py: Python<'_>, bodies: &Bound<'_, PyAny>) -> PyResult<()> {
        let bodies = arrays::handles("bodies", bodies)?;
        let mut world = self.lock(py)?;
        check_handles(&world, "bodies", &bodies)?;
        world.remove_many(&bodies).map_err(blame("bodies"))
    }

    /// A view of the body with this handle, through which to read and change it.
    fn body(this: &Bound<'_, Self>, body: Arg<BodyHandle>) -> PyResult<PyBody> {
        named!(body);
        this.get().lock(this.py())?.body(body).map_err(blame("body"))?;
        Ok(PyBody { world: this.clone().unbind(), handle: body })
    }

    /// The handles of the bodies that are not fixed, in the order that the bulk calls use by default.
    ///
    /// A new body goes at the end, and a removal moves the last body into the gap.
    fn handles<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        let handles = self.lock(py)?.handles().to_vec();
        column(py, &handles, |&body| Handle::number(body))
    }

    /// A new (N, 2) array of the positions of `bodies`, or by default of `handles()`.
    #[pyo3(signature = (*, bodies = None))]
    fn positions<'py>(
        &self,
        py: Python<'py>,
        bodies: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Array<'py>> {
        let bodies = chosen(bodies)?;
        let world = self.lock(py)?;
        let positions: Vec<Vec2> = if bodies.is_some() {
            let found = chosen_or_all(&world, &bodies)?.iter().flat_map(|&body| world.body(body));
            found.map(|body| body.position()).collect()
        } else {
            let (xs, ys) = world.positions();
            xs.iter().zip(ys).map(|(&x, &y)| Vec2::new(x, y)).collect()
        };
        drop(world);
        table(py, &positions, |position| [position.x, position.y])
    }

    /// Puts `bodies`, or by default `handles()`, at (N, 2) positions, whatever is in the way.
    ///
    /// The next update sweeps fast bodies over such moves, unless `teleport` is true.
    #[pyo3(signature = (positions, *, bodies = None, teleport = false))]
    fn set_positions(
        &self,
        py: Python<'_>,
        positions: &Bound<'_, PyAny>,
        bodies: Option<&Bound<'_, PyAny>>,
        teleport: bool,
    ) -> PyResult<()> {
        let (positions, chosen) = (arrays::vectors("positions", positions)?, chosen(bodies)?);
        let (xs, ys): (Vec<_>, Vec<_>) = positions.iter().map(|at| (at.x, at.y)).unzip();
        let mut world = self.lock(py)?;
        let bodies = chosen_or_all(&world, &chosen)?.to_vec();
        check_rows("positions", positions.len(), bodies.len())?;
        let done = match (teleport, chosen) {
            (true, _) => world.teleport_many(&bodies, &xs, &ys),
            (false, Some(_)) => world.set_positions_of(&bodies, &xs, &ys),
            (false, None) => world.set_positions(&xs, &ys),
        };
        done.map_err(blame("positions"))
    }

    /// Turns `bodies`, or by default `handles()`, to (N,) angles in radians.
    #[pyo3(signature = (angles, *, bodies = None))]
    fn set_angles(
        &self,
        py: Python<'_>,
        angles: &Bound<'_, PyAny>,
        bodies: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<()> {
        let chosen = chosen(bodies)?;
        let count = chosen_or_all(&*self.lock(py)?, &chosen)?.len();
        let rotations = arrays::angles("angles", angles, count)?;
        let mut world = self.lock(py)?;
        let done: Result<(), Error> = match chosen {
            Some(bodies) => {
                check_handles(&world, "bodies", &bodies)?;
                world.set_rotations_of(&bodies, &rotations)
            }
            None => world.set_rotations(&rotations),
        };
        done.map_err(blame("angles"))
    }

    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        Ok(self.lock(py)?.len())
    }

    fn __contains__(&self, py: Python<'_>, body: Arg<BodyHandle>) -> PyResult<bool> {
        let Ok(body) = body.named("body") else { return Ok(false) };
        Ok(self.lock(py)?.contains(body))
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        let all: Vec<_> = self.lock(py)?.bodies().map(|it| Handle::number(it.handle())).collect();
        PyList::new(py, all)?.try_iter()
    }
}
