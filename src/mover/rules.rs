//! The settings of a move, and its collision responses.

use std::fmt;

use super::moved::MoveHit;
use super::response::Response;
use crate::broad::layers::Layers;
use crate::error::Error;
use crate::geometry::{Fault, Vec2, check_length};
use crate::query::Target;

/// Something that a mover may meet, as [`Mover::choose`] sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Obstacle {
    /// The body or the tile.
    pub target: Target,
    /// The user data of the body, or of the tile's kind.
    pub user_data: u64,
}

type Choose<'a> = &'a dyn Fn(Obstacle) -> Response;
type Redirect<'a> = &'a dyn Fn(&MoveHit, Vec2) -> Vec2;

/// The rules of one move. A bare [`Response`] converts to a mover with the other defaults.
///
/// ```
/// use hitgrid::{Mover, Response, Shape, TileLayer, Vec2};
///
/// let walls = TileLayer::from_rows([16.0, 16.0], &["...#"], [])?;
/// let bounce = Mover::new(Response::Bounce(1.0)).velocity([600.0, 0.0]);
/// let moved = walls.move_shape(&Shape::circle(4.0), [8.0, 8.0], [50.0, 0.0], bounce)?;
/// assert_eq!((moved.position, moved.velocity), (Vec2::new(30.0, 8.0), Vec2::new(-600.0, 0.0)));
/// # Ok::<(), hitgrid::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Mover<'a> {
    response: Response,
    pub(super) velocity: Option<Vec2>,
    choose: Option<Choose<'a>>,
    pub(super) custom: Option<Redirect<'a>>,
    pub(super) push_limit: u32,
    pub(super) max_escape: Option<f32>,
    pub(super) mask: Layers,
}

impl<'a> Mover<'a> {
    /// The most hits that one move responds to. Any displacement that remains is dropped.
    pub const MAX_HITS: usize = 1024;
    /// The most bodies that one push moves. With more in the way, it is blocked.
    pub const MAX_PUSHED: usize = 256;
    /// The most convex pieces, such as tiles, that depenetration takes into account. A body that is
    /// buried deeper than that, under some 15 full tiles, is crushed.
    pub const MAX_ESCAPE_PIECES: usize = 1024;

    /// A mover that uses one response for every obstacle.
    #[inline]
    pub const fn new(response: Response) -> Self {
        Self {
            response,
            velocity: None,
            choose: None,
            custom: None,
            push_limit: 1,
            max_escape: None,
            mask: Layers::ALL,
        }
    }

    /// Sets the velocity that [`Moved::velocity`](super::Moved::velocity) starts from, in any unit.
    /// By default it is the displacement.
    #[inline]
    pub fn velocity(self, velocity: impl Into<Vec2>) -> Self {
        Self { velocity: Some(velocity.into()), ..self }
    }

    /// Sets the function that chooses the response to each obstacle. Sensors and passable tiles are
    /// always passed.
    ///
    /// The function is also called for obstacles that are only near, and more than once for each,
    /// so it must give the same answer each time.
    pub fn choose(self, response_to: &'a dyn Fn(Obstacle) -> Response) -> Self {
        Self { choose: Some(response_to), ..self }
    }

    /// Says what [`Response::Custom`] does. At each such hit, `redirect` is given the rest of the
    /// move and then the velocity, and returns what each becomes.
    pub fn custom(self, redirect: &'a dyn Fn(&MoveHit, Vec2) -> Vec2) -> Self {
        Self { custom: Some(redirect), ..self }
    }

    /// Sets how many pushable bodies in a row can be moved: 1 by default, and 0 for none.
    pub fn push_limit(self, push_limit: u32) -> Self {
        Self { push_limit, ..self }
    }

    /// Sets how far a body that starts inside something may be moved to get out, before it counts
    /// as crushed. By default that is the diagonal of its bounds, plus the motion of a solid that has
    /// run into it. It is any distance for a body that was placed with its center inside, unless that
    /// is inside a moving platform or a body that one has crushed.
    pub fn max_escape(self, distance: f32) -> Self {
        Self { max_escape: Some(distance), ..self }
    }

    /// Sets the layers on which it meets a world's bodies and tile layers, besides what the body's
    /// own mask or the filter asks. The body's contacts and events are not affected, so it can stop
    /// at walls and still overlap other bodies.
    pub fn mask(self, mask: impl Into<Layers>) -> Self {
        Self { mask: mask.into(), ..self }
    }

    #[inline]
    pub(super) fn always_slides(&self) -> bool {
        self.choose.is_none() && matches!(self.response, Response::Slide)
    }

    #[inline]
    pub(super) fn response_to(&self, obstacle: Obstacle) -> Response {
        self.choose.map_or(self.response, |choose| choose(obstacle))
    }

    #[inline]
    pub(super) fn check(&self) -> Result<(), Error> {
        self.velocity.map_or(Ok(()), Vec2::check).map_err(Error::argument("velocity"))?;
        let max_escape = self.max_escape.filter(|&distance| distance != f32::INFINITY);
        check_length("max_escape", max_escape.unwrap_or(0.0)).map_err(Error::argument("mover"))?;
        self.check_response(self.response)
    }

    #[inline]
    pub(super) fn check_response(&self, response: Response) -> Result<(), Error> {
        let checked = match response {
            Response::Bounce(restitution) => check_length("restitution", restitution),
            Response::Custom if self.custom.is_none() => {
                Err(Fault::OutOfRange { name: "Custom", must_be: "defined with Mover::custom" })
            }
            _ => Ok(()),
        };
        checked.map_err(Error::argument("response"))
    }
}

impl Default for Mover<'_> {
    #[inline]
    fn default() -> Self {
        Self::new(Response::Slide)
    }
}

impl From<Response> for Mover<'_> {
    #[inline]
    fn from(response: Response) -> Self {
        Self::new(response)
    }
}

impl fmt::Debug for Mover<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mover")
            .field("response", &self.response)
            .field("velocity", &self.velocity)
            .field("push_limit", &self.push_limit)
            .field("max_escape", &self.max_escape)
            .field("mask", &self.mask)
            .finish_non_exhaustive()
    }
}
