//! Characters.

use hitgrid::{Character, MAX_COORDINATE, Vec2};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::arguments::{Arg, named};
use crate::errors::invalid;
use crate::pickle::{self, Reduced};
use crate::records::{Object, Point, ToPython, point};
use crate::shared::Shared;

/// What one walker knows about ground, walls and ceilings. Give it to `World.move_character`.
///
/// Gravity and jumping are the caller's. A character is not part of a world, so copy or pickle both.
///
/// Args:
///     up: Which way is up: (0, -1) where y runs down the screen.
///     max_slope_degrees: The steepest slope that is ground, below 90. Anything steeper is a wall.
///     step_height: The tallest step that it walks up, or down without leaving the ground.
///     corner_correction: How far it is moved aside when a jump clips the corner of a ceiling.
///
/// >>> world = hitgrid.World()
/// >>> level = world.insert_tile_layer(["....", "####"], (16, 16))
/// >>> player = world.insert(hitgrid.Shape.rectangle((8, 12)), (8, 0))
/// >>> hero = hitgrid.Character((0, -1))
/// >>> world.move_character(player, hero, (4, 100)).position[1], hero.on_ground
/// (10.0, True)
#[pyclass(frozen, name = "Character", module = "hitgrid")]
pub struct PyCharacter(pub(super) Shared<Character>);

pub fn check_up(up: Vec2) -> PyResult<Vec2> {
    up.normalized().map(|_| up).ok_or_else(|| invalid("up", "expected a direction, not zero"))
}

#[pymethods]
impl PyCharacter {
    #[new]
    #[pyo3(
        signature = (
            up, *, max_slope_degrees = Arg::of(50.0), step_height = Arg::of(0.0),
            corner_correction = Arg::of(0.0)
        ),
        text_signature = "(up, *, max_slope_degrees=50.0, step_height=0.0, corner_correction=0.0)"
    )]
    fn new(
        up: Arg<Vec2>,
        max_slope_degrees: Arg<f32>,
        step_height: Arg<f32>,
        corner_correction: Arg<f32>,
    ) -> PyResult<Self> {
        named!(up, max_slope_degrees, step_height, corner_correction);
        // The library would refuse these only at the first move.
        if !(0.0..90.0).contains(&max_slope_degrees) {
            return Err(invalid("max_slope_degrees", "expected at least 0 and below 90"));
        }
        for (name, length) in
            [("step_height", step_height), ("corner_correction", corner_correction)]
        {
            if !(0.0..=MAX_COORDINATE).contains(&length) {
                return Err(invalid(name, "expected a number from 0 to 1e9"));
            }
        }
        let character = Character::new(check_up(up)?).max_slope_degrees(max_slope_degrees);
        Ok(Self(Shared::new(
            character.step_height(step_height).corner_correction(corner_correction),
        )))
    }

    /// Which way is up. It may be changed, as when gravity turns.
    #[getter]
    fn up(&self, py: Python<'_>) -> PyResult<Point> {
        Ok(point(self.0.lock(py)?.up()))
    }

    #[setter]
    fn set_up(&self, py: Python<'_>, up: Arg<Vec2>) -> PyResult<()> {
        named!(up);
        self.0.lock(py)?.set_up(check_up(up)?);
        Ok(())
    }

    /// Whether it stands on something.
    #[getter]
    fn on_ground(&self, py: Python<'_>) -> PyResult<bool> {
        Ok(self.0.lock(py)?.on_ground())
    }

    /// Whether a wall has stopped it, and it still touches that wall.
    #[getter]
    fn on_wall(&self, py: Python<'_>) -> PyResult<bool> {
        Ok(self.0.lock(py)?.on_wall())
    }

    /// Whether a ceiling has stopped it, and it still touches that ceiling.
    #[getter]
    fn on_ceiling(&self, py: Python<'_>) -> PyResult<bool> {
        Ok(self.0.lock(py)?.on_ceiling())
    }

    /// The handle of the body or the `Tile` that it stands on, or None.
    #[getter]
    fn ground<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let ground = self.0.lock(py)?.ground();
        ground.to_python(py)
    }

    /// The normal of the ground, or None.
    #[getter]
    fn ground_normal(&self, py: Python<'_>) -> PyResult<Option<Point>> {
        Ok(self.0.lock(py)?.ground_normal().map(point))
    }

    /// How far the ground under its feet moved between its last two steps, for a jump to keep.
    #[getter]
    fn ground_velocity(&self, py: Python<'_>) -> PyResult<Point> {
        Ok(point(self.0.lock(py)?.ground_velocity()))
    }

    /// The normal of the wall, which is the way to jump off it, or None.
    #[getter]
    fn wall_normal(&self, py: Python<'_>) -> PyResult<Option<Point>> {
        Ok(self.0.lock(py)?.wall_normal().map(point))
    }

    /// Lets it fall through one-way platforms for the next quarter of its height.
    fn drop_through(&self, py: Python<'_>) -> PyResult<()> {
        self.0.lock(py)?.drop_through();
        Ok(())
    }

    /// Forgets what it touches. Call this after a teleport, or the platform that it left carries it.
    fn reset(&self, py: Python<'_>) -> PyResult<()> {
        self.0.lock(py)?.reset();
        Ok(())
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Reduced<'py>> {
        let bytes = pickle::save(&*this.get().0.lock(this.py())?)?;
        pickle::reduce(this, &bytes)
    }

    #[classmethod]
    fn _load(_class: &Bound<'_, PyType>, bytes: &[u8]) -> PyResult<Self> {
        Ok(Self(Shared::new(pickle::load(bytes)?)))
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(format!(
            "<Character {}>",
            if self.on_ground(py)? { "on the ground" } else { "in the air" }
        ))
    }
}
