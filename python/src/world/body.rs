//! A view of one body.

use hitgrid::{BodyHandle, BodyMut, BodyRef, Error, Layers, Rotation, Shape, Sides, Vec2, World};
use pyo3::prelude::*;

use super::{PyShape, PyWorld};
use crate::arguments::{Arg, named};
use crate::errors::refused;
use crate::ids::Handle;
use crate::records::{Object, Point, corners, point, side_names};

/// A view of a body in a world, from `World.body`. Assigning to a property changes the body.
///
/// Queries see a change at once, and contacts and events at the next update.
///
/// >>> world = hitgrid.World()
/// >>> ball = world.body(world.insert(hitgrid.Shape.circle(1)))
/// >>> ball.position = (3, 4)
/// >>> ball.bounds
/// ((2.0, 3.0), (4.0, 5.0))
#[pyclass(frozen, name = "Body", module = "hitgrid")]
pub struct PyBody {
    pub(super) world: Py<PyWorld>,
    pub(super) handle: BodyHandle,
}

impl PyBody {
    fn read<T>(&self, py: Python<'_>, read: impl FnOnce(BodyRef<'_>) -> T) -> PyResult<T> {
        self.world.get().lock(py)?.body(self.handle).map(read).map_err(refused)
    }

    fn change(
        &self,
        py: Python<'_>,
        change: impl FnOnce(&mut World, BodyHandle) -> Result<(), Error>,
    ) -> PyResult<()> {
        change(&mut *self.world.get().lock(py)?, self.handle).map_err(refused)
    }

    fn edit(&self, py: Python<'_>, edit: impl FnOnce(&mut BodyMut<'_>)) -> PyResult<()> {
        self.change(py, |world, body| world.body_mut(body).map(|mut body| edit(&mut body)))
    }
}

#[pymethods]
impl PyBody {
    /// Its handle.
    #[getter]
    fn handle(&self) -> i64 {
        Handle::number(self.handle)
    }

    /// Its shape, about its own origin.
    #[getter]
    fn shape(&self, py: Python<'_>) -> PyResult<PyShape> {
        self.read(py, |body| PyShape(body.shape().clone()))
    }

    #[setter]
    fn set_shape(&self, py: Python<'_>, shape: Arg<Shape>) -> PyResult<()> {
        named!(shape);
        self.change(py, |world, body| world.set_shape(body, shape))
    }

    /// Where its shape's origin is. Setting it moves the body, whatever is in the way.
    #[getter]
    fn position(&self, py: Python<'_>) -> PyResult<Point> {
        self.read(py, |body| point(body.position()))
    }

    #[setter]
    fn set_position(&self, py: Python<'_>, position: Arg<Vec2>) -> PyResult<()> {
        named!(position);
        self.change(py, |world, body| world.set_position(body, position))
    }

    /// Sets the position so that a fast body is not swept over the move.
    fn teleport(&self, py: Python<'_>, position: Arg<Vec2>) -> PyResult<()> {
        named!(position);
        self.change(py, |world, body| world.teleport(body, position))
    }

    /// Its turn about its position, in radians from +x toward +y. It reads as from -pi to pi.
    #[getter]
    fn angle(&self, py: Python<'_>) -> PyResult<f32> {
        self.read(py, |body| body.rotation().radians())
    }

    #[setter]
    fn set_angle(&self, py: Python<'_>, angle: Arg<Rotation>) -> PyResult<()> {
        named!(angle);
        self.change(py, |world, body| world.set_rotation(body, angle))
    }

    /// Sets the position and the angle together, or neither if one is invalid.
    fn set_pose(&self, py: Python<'_>, position: Arg<Vec2>, angle: Arg<Rotation>) -> PyResult<()> {
        named!(position, angle);
        self.change(py, |world, body| world.set_pose(body, hitgrid::Pose::new(position, angle)))
    }

    /// The least and the greatest corner of a box around it.
    #[getter]
    fn bounds(&self, py: Python<'_>) -> PyResult<(Point, Point)> {
        self.read(py, |body| corners(body.bounds()))
    }

    /// Whether it is scenery, which costs nothing while unchanged and never pairs with other scenery.
    #[getter]
    fn fixed(&self, py: Python<'_>) -> PyResult<bool> {
        self.read(py, |body| body.is_fixed())
    }

    #[setter]
    fn set_fixed(&self, py: Python<'_>, fixed: Arg<bool>) -> PyResult<()> {
        named!(fixed);
        self.change(py, |world, body| world.set_fixed(body, fixed))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Object<'py>, (Py<PyWorld>, i64))> {
        Ok((py.get_type::<PyWorld>().getattr("body")?, (self.world.clone_ref(py), self.handle())))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        match self.position(py) {
            Ok(position) => format!("<Body {} at {position:?}>", Handle(self.handle)),
            Err(_) => format!("<Body {}, removed>", Handle(self.handle)),
        }
    }
}

/// Each entry is a property's name and types, how to read it, and the method of `BodyMut` that sets it.
macro_rules! properties {
    ($(#[doc = $doc:literal] $name:ident: $given:ty => $shown:ty, $read:expr, $set:ident;)*) => {
        #[pymethods]
        impl PyBody {$(
            #[doc = $doc]
            #[getter]
            fn $name(&self, py: Python<'_>) -> PyResult<$shown> {
                self.read(py, $read)
            }

            #[setter]
            fn $set(&self, py: Python<'_>, $name: Arg<$given>) -> PyResult<()> {
                named!($name);
                self.edit(py, |body| _ = body.$set($name))
            }
        )*}
    };
}

properties! {
    /// Whether it reports overlaps and their events, but blocks nothing.
    sensor: bool => bool, |body| body.is_sensor(), set_sensor;
    /// Whether it asks for an event when one of its contacts begins or ends.
    events: bool => bool, |body| body.has_events(), set_events;
    /// Whether it is swept between updates, which gives impacts.
    fast: bool => bool, |body| body.is_fast(), set_fast;
    /// Whether it asks for an event when it enters or leaves a kind of passable tile.
    tile_events: bool => bool, |body| body.has_tile_events(), set_tile_events;
    /// Whether an update moves it back to its first impact on something solid, if it is fast.
    stops_at_solids: bool => bool, |body| body.stops_at_solids(), set_stops_at_solids;
    /// Whether it is swept along the path that its moves took, not in a straight line, if it is fast.
    swept_along_moves: bool => bool, |body| body.is_swept_along_moves(), set_swept_along_moves;
    /// Whether it is swept through its turn too, if it is fast.
    swept_with_rotation: bool => bool, |body| body.is_swept_with_rotation(), set_swept_with_rotation;
    /// Whether it has no contacts with others that do without. It still blocks, crowds and is hit.
    without_contacts: bool => bool, |body| body.is_without_contacts(), set_without_contacts;
    /// Whether a moving body can push it.
    pushable: bool => bool, |body| body.is_pushable(), set_pushable;
    /// Whether it takes part in contacts and queries. It does by default.
    enabled: bool => bool, |body| body.is_enabled(), set_enabled;
    /// The layers that it is on, as 32 bits: 1 by default.
    layers: Layers => u32, |body| body.layers().to_bits(), set_layers;
    /// The layers that it meets: all by default. Two bodies meet if each is in the other's mask.
    mask: Layers => u32, |body| body.mask().to_bits(), set_mask;
    /// The sides that stop moves and casts: all by default. Just "min_y" makes a one-way platform.
    solid_sides: Sides => Vec<&'static str>, |body| side_names(body.solid_sides()), set_solid_sides;
    /// In a crowd, the body of lower priority gives way. It is 0 by default.
    priority: i32 => i32, |body| body.priority(), set_priority;
    /// An integer of your own, from 0 to 2**64 - 1, which results carry.
    user_data: u64 => u64, |body| body.user_data(), set_user_data;
}
