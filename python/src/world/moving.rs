//! The mover.

use std::collections::HashMap;

use hitgrid::{BodyHandle, Culprit, Error, Moved, Mover, Obstacle, Response, Shape, Vec2};
use pyo3::prelude::*;

use super::bodies::{chosen, chosen_or_all};
use super::{PyCharacter, PyWorld};
use crate::arguments::{Arg, Parse, choose, named};
use crate::arrays::{self, Array, check_rows, column};
use crate::errors::{blame, invalid, invalid_row, refused};
use crate::records::{Object, ToPython};
use crate::threads;

impl Parse for Response {
    fn parse(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        let choices = [
            ("slide", Self::Slide),
            ("bounce", Self::Bounce(1.0)),
            ("stick", Self::Stick),
            ("pass", Self::Pass),
        ];
        choose(object, &choices)
    }
}

/// The keywords that make a `Mover`.
struct Rules {
    response: Response,
    /// By user data.
    responses: Option<HashMap<u64, Response>>,
    restitution: f32,
    velocity: Option<Vec2>,
    push_limit: u32,
}

impl Rules {
    fn apply(&self, call: impl FnOnce(Mover<'_>) -> Result<Moved, Error>) -> PyResult<Moved> {
        let with_restitution = |response| match response {
            Response::Bounce(_) => Response::Bounce(self.restitution),
            other => other,
        };
        let response_to = |obstacle: Obstacle| {
            let special = self.responses.as_ref().and_then(|all| all.get(&obstacle.user_data));
            with_restitution(*special.unwrap_or(&self.response))
        };
        let mover = Mover::new(with_restitution(self.response)).push_limit(self.push_limit);
        let mover = self.velocity.map_or(mover, |velocity| mover.velocity(velocity));
        let mover = if self.responses.is_some() { mover.choose(&response_to) } else { mover };
        call(mover).map_err(|error| match error {
            Error::NoSuchBody(_) => blame("body")(error),
            other => refused(other),
        })
    }
}

#[pymethods]
impl PyWorld {
    /// Moves a body by a displacement as far as it can go, and returns a `Moved`.
    ///
    /// The move is swept, so no speed goes through a wall, and it never ends inside what blocks it.
    ///
    /// Args:
    ///     response: What to do at a hit: "slide" (the default), "bounce", "stick" or "pass".
    ///     responses: Other responses, by the user data of the body or of the tile's kind that is hit.
    ///     restitution: The share of the speed into a surface that a bounce keeps, 1 by default.
    ///     velocity: What `Moved.velocity` starts from, in any unit. By default it is the displacement.
    ///     push_limit: How many pushable bodies in a row a slide moves, 1 by default.
    ///     preview: If true, nothing moves, and the result tells what would happen.
    ///
    /// >>> world = hitgrid.World()
    /// >>> ball = world.insert(hitgrid.Shape.circle(1))
    /// >>> wall = world.insert(hitgrid.Shape.box((5, -9), (6, 9)), fixed=True)
    /// >>> moved = world.move_body(ball, (10, 0), response="bounce")
    /// >>> moved.position, moved.velocity
    /// ((-2.0, 0.0), (-10.0, 0.0))
    #[pyo3(signature = (
        body, displacement, *, response = Arg::of(Response::Slide), responses = Arg::of(None),
        restitution = Arg::of(1.0), velocity = Arg::of(None), push_limit = Arg::of(1), preview = false
    ))]
    fn move_body<'py>(
        &self,
        py: Python<'py>,
        body: Arg<BodyHandle>,
        displacement: Arg<Vec2>,
        response: Arg<Response>,
        responses: Arg<Option<HashMap<u64, Response>>>,
        restitution: Arg<f32>,
        velocity: Arg<Option<Vec2>>,
        push_limit: Arg<u32>,
        preview: bool,
    ) -> PyResult<Object<'py>> {
        named!(body, displacement, response, responses, restitution, velocity, push_limit);
        if !(restitution >= 0.0 && restitution.is_finite()) {
            return Err(invalid("restitution", "expected a finite number that is zero or more"));
        }
        let mut world = self.lock(py)?;
        let moved =
            Rules { response, responses, restitution, velocity, push_limit }.apply(|mover| {
                if preview {
                    world.preview_move(body, displacement, mover)
                } else {
                    world.move_body(body, displacement, mover)
                }
            })?;
        drop(world);
        moved.to_python(py)
    }

    /// Moves a body by one step of a `Character`, and returns a `Moved`.
    ///
    /// The platform that it stood on carries it first, so move platforms before characters. On the
    /// ground it covers the sideways part of the displacement and follows the surface. The downward
    /// part counts only in the air, and any upward part is a jump.
    ///
    /// The keywords are those of `move_body`. Of the responses, "pass" passes and all others block.
    #[pyo3(signature = (
        body, character, displacement, *, responses = Arg::of(None), velocity = Arg::of(None),
        push_limit = Arg::of(1)
    ))]
    fn move_character<'py>(
        &self,
        py: Python<'py>,
        body: Arg<BodyHandle>,
        character: &PyCharacter,
        displacement: Arg<Vec2>,
        responses: Arg<Option<HashMap<u64, Response>>>,
        velocity: Arg<Option<Vec2>>,
        push_limit: Arg<u32>,
    ) -> PyResult<Object<'py>> {
        named!(body, displacement, responses, velocity, push_limit);
        let rules =
            Rules { response: Response::Slide, responses, restitution: 1.0, velocity, push_limit };
        let (mut world, mut character) = (self.lock(py)?, character.0.lock(py)?);
        let moved =
            rules.apply(|mover| world.move_character(body, &mut character, displacement, mover))?;
        drop((world, character));
        moved.to_python(py)
    }

    /// Gives a body another shape and position if it fits there, as for standing up. Returns whether it did.
    ///
    /// Unlike for `fits`, the mover's own rules apply, so a one-way platform overhead is not in the way.
    fn try_set_shape(
        &self,
        py: Python<'_>,
        body: Arg<BodyHandle>,
        shape: Arg<Shape>,
        position: Arg<Vec2>,
    ) -> PyResult<bool> {
        named!(body, shape, position);
        self.lock(py)?.try_set_shape(body, &shape, position, Response::Slide).map_err(blame("body"))
    }

    /// Moves `bodies`, or by default `handles()`, by (N, 2) displacements as far as there is room.
    ///
    /// They slide along tiles and fixed bodies and never enter them. They go around each other or
    /// wait, so a crowd packs without stacking. A body shoves those of lower priority aside.
    ///
    /// Returns how far each got along its displacement: 1 for all of it, and about 0 if it is blocked.
    ///
    /// >>> world = hitgrid.World()
    /// >>> runners = world.insert_many(hitgrid.Shape.circle(5), [[0, 0], [-30, 0]])
    /// >>> wall = world.insert(hitgrid.Shape.rectangle((2, 99)), (21, 0), fixed=True)
    /// >>> world.move_crowd([[20, 0], [25, 0]]).tolist()
    /// [0.75, 1.0]
    /// >>> world.positions().round().tolist()
    /// [[15.0, 0.0], [-5.0, 0.0]]
    #[pyo3(signature = (displacements, *, bodies = None))]
    fn move_crowd<'py>(
        &self,
        py: Python<'py>,
        displacements: &Bound<'_, PyAny>,
        bodies: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Array<'py>> {
        let (moves, chosen) = (arrays::vectors("displacements", displacements)?, chosen(bodies)?);
        let (dxs, dys): (Vec<_>, Vec<_>) = moves.iter().map(|by| (by.x, by.y)).unzip();
        let (mut guard, mut progress) = (self.lock(py)?, Vec::new());
        let world = &mut *guard;
        let bodies = chosen_or_all(world, &chosen)?.to_vec();
        check_rows("displacements", moves.len(), bodies.len())?;
        let done = threads::run(py, world.len(), || {
            world.move_crowd_with_progress(&bodies, &dxs, &dys, &mut progress)
        })?;
        drop(guard);
        done.map_err(|error| match error {
            Error::InvalidBody { body: Culprit::Handle(body), fault, .. } => {
                let row = bodies.iter().rposition(|&listed| listed == body).unwrap_or_default();
                invalid_row("bodies", row, fault)
            }
            other => refused(other),
        })?;
        column(py, &progress, |&share| share)
    }

    /// The overlap at which a body in a crowd stops, as a share of its radius, from 0.01 to 1.
    #[getter]
    fn crowd_softness(&self, py: Python<'_>) -> PyResult<f32> {
        Ok(self.lock(py)?.crowd_softness())
    }

    #[setter]
    fn set_crowd_softness(&self, py: Python<'_>, crowd_softness: Arg<f32>) -> PyResult<()> {
        named!(crowd_softness);
        self.lock(py)?.set_crowd_softness(crowd_softness).map_err(blame("crowd_softness"))
    }

    /// Pushes overlapping bodies apart in up to `max_rounds` rounds, and returns the deepest overlap left.
    ///
    /// Fixed bodies stay, the body of lower priority gives way, and none is pushed into tiles.
    fn separate(&self, py: Python<'_>, max_rounds: Arg<u32>) -> PyResult<f32> {
        named!(max_rounds);
        Ok(self.in_bulk(py, 0, |world| world.separate(max_rounds))?.map_err(refused)?.deepest)
    }
}
