//! A walking character's settings, and what it remembers from step to step.

use super::carriers::Intrusion;
use crate::bodies::Tick;
use crate::error::Error;
use crate::geometry::{DVec2, Fault, Pose, Vec2, check_length};
use crate::ids::BodyHandle;
use crate::query::Target;

const DEFAULT_MAX_SLOPE_DEGREES: f32 = 50.0;

/// A body under the character, with its pose at the last step. The next step compares poses to find
/// how far the body has moved.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct PlatformAnchor {
    pub body: BodyHandle,
    pub pose: Pose,
    /// Where the character stands on it, or would land.
    pub point: Vec2,
    /// The body's `World::carried_travel` at that step: motion already applied to its riders.
    pub travel: DVec2,
}

/// A surface that the character touches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Surface {
    pub target: Target,
    pub normal: Vec2,
}

/// The surfaces that the character touched at the end of its last step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Footing {
    pub ground: Option<Surface>,
    pub wall: Option<Surface>,
    pub ceiling: Option<Surface>,
    /// The body that it stands on, or is above.
    pub support: Option<PlatformAnchor>,
    /// The nearest other one-way body below, which may rise past what it stands on.
    pub lift: Option<PlatformAnchor>,
    /// The origin of the tile layer that it stands on, kept to detect the layer's motion.
    pub layer_origin: Option<Vec2>,
    pub ground_velocity: Vec2,
}

/// How a character's last step in a world ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct LastStep {
    pub position: Vec2,
    pub at: Tick,
}

/// The steepest slope that is ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct MaxSlope {
    pub degrees: f32,
    /// Its cosine and sine.
    pub direction: DVec2,
}

impl MaxSlope {
    fn new(degrees: f32) -> Self {
        let (sin, cos) = libm::sincos(f64::from(degrees).to_radians());
        Self { degrees, direction: DVec2::new(cos, sin) }
    }
}

/// A kinematic character controller: ground, walls and ceilings, slopes, steps and platforms.
///
/// Keep one for each character, and give it to
/// [`World::move_character`](crate::World::move_character) or
/// [`TileLayer::move_character`](crate::TileLayer::move_character) once a frame. The caller applies
/// gravity and jumping.
///
/// ```
/// use hitgrid::{Character, Mover, Shape, TileLayer, Vec2};
///
/// let level = TileLayer::from_rows([16.0, 16.0], &["....", "####"], [])?;
/// let (shape, dt) = (Shape::rectangle([8.0, 12.0]), 1.0 / 60.0);
/// let mut hero = Character::new([0.0, -1.0]).step_height(4.0);
/// let (mut position, mut velocity) = (Vec2::new(8.0, 0.0), Vec2::new(30.0, 0.0));
/// for _ in 0..60 {
///     velocity.y += 900.0 * dt;
///     let mover = Mover::default().velocity(velocity);
///     let moved = level.move_character(&shape, position, &mut hero, velocity * dt, mover)?;
///     (position, velocity) = (moved.position, moved.velocity);
/// }
/// assert!(hero.on_ground());
/// assert_eq!((position.y, velocity), (10.0, Vec2::new(30.0, 0.0)));
/// # Ok::<(), hitgrid::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Character {
    pub(super) up: Vec2,
    pub(super) max_slope: MaxSlope,
    pub(super) step_height: f32,
    pub(super) corner_correction: f32,
    pub(super) pushes_up_slopes: bool,
    pub(super) footing: Footing,
    /// The fraction of a drop through one-way platforms that remains.
    pub(super) drop_left: f32,
    pub(super) last_step: Option<LastStep>,
    /// What crushed it in that step.
    pub(super) intrusions: Vec<Intrusion>,
}

impl Character {
    /// A character for whom this direction is up: `[0.0, -1.0]` where y runs down the screen.
    ///
    /// Its settings are checked where it is moved.
    pub fn new(up: impl Into<Vec2>) -> Self {
        Self {
            up: up.into(),
            max_slope: MaxSlope::new(DEFAULT_MAX_SLOPE_DEGREES),
            step_height: 0.0,
            corner_correction: 0.0,
            pushes_up_slopes: false,
            footing: Footing::default(),
            drop_left: 0.0,
            last_step: None,
            intrusions: Vec::new(),
        }
    }

    /// Sets the steepest slope that is ground, from 0 up to but not including 90. It is 50 by
    /// default. Anything steeper is a wall, which the character slides down.
    #[must_use]
    pub fn max_slope_degrees(self, max_slope_degrees: f32) -> Self {
        Self { max_slope: MaxSlope::new(max_slope_degrees), ..self }
    }

    /// Sets the tallest step that it walks up, or down without leaving the ground. It is 0 by
    /// default. The single pixels of a mask's slope need none.
    #[must_use]
    pub fn step_height(self, step_height: f32) -> Self {
        Self { step_height, ..self }
    }

    /// Sets how far it is moved aside when a jump clips the corner of a ceiling, so that the jump
    /// goes on. It is 0 by default. It is never moved against its sideways motion.
    #[must_use]
    pub fn corner_correction(self, distance: f32) -> Self {
        Self { corner_correction: distance, ..self }
    }

    /// Sets whether the bodies that it pushes follow the ground, up and down the slopes that it can
    /// walk on. By default they go straight, and the foot of a slope stops them.
    #[must_use]
    pub fn push_up_slopes(self, on: bool) -> Self {
        Self { pushes_up_slopes: on, ..self }
    }

    /// Which way is up.
    pub fn up(&self) -> Vec2 {
        self.up
    }

    /// Changes which way is up, as when gravity turns.
    pub fn set_up(&mut self, up: impl Into<Vec2>) {
        self.up = up.into();
    }

    /// Whether it stands on something.
    pub fn on_ground(&self) -> bool {
        self.footing.ground.is_some()
    }

    /// Whether a wall has stopped it, and it still touches that wall.
    pub fn on_wall(&self) -> bool {
        self.footing.wall.is_some()
    }

    /// Whether a ceiling has stopped it, and it still touches that ceiling.
    pub fn on_ceiling(&self) -> bool {
        self.footing.ceiling.is_some()
    }

    /// What it stands on.
    pub fn ground(&self) -> Option<Target> {
        self.footing.ground.map(|ground| ground.target)
    }

    /// The normal of the ground. On a mask, it is smoothed over a few pixels.
    pub fn ground_normal(&self) -> Option<Vec2> {
        self.footing.ground.map(|ground| ground.normal)
    }

    /// How far the ground under its feet moved between its last two steps: a velocity in distance
    /// per step, for a jump to keep. It is zero in the air.
    pub fn ground_velocity(&self) -> Vec2 {
        self.footing.ground_velocity
    }

    /// The wall that it is [on](Self::on_wall).
    pub fn wall(&self) -> Option<Target> {
        self.footing.wall.map(|wall| wall.target)
    }

    /// The ceiling that it is [on](Self::on_ceiling).
    pub fn ceiling(&self) -> Option<Target> {
        self.footing.ceiling.map(|ceiling| ceiling.target)
    }

    /// The normal of the wall, which is the direction of a wall jump.
    pub fn wall_normal(&self) -> Option<Vec2> {
        self.footing.wall.map(|wall| wall.normal)
    }

    /// Lets it fall through one-way platforms for the next quarter of its height. A jump, or
    /// standing on solid ground, ends that.
    pub fn drop_through(&mut self) {
        self.drop_left = 1.0;
    }

    /// Forgets what it was touching, as when it goes to another world or tile layer. A
    /// [teleport](crate::World::teleport) of its body does this by itself.
    pub fn reset(&mut self) {
        (self.footing, self.drop_left, self.last_step) = (Footing::default(), 0.0, None);
        self.intrusions.clear();
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let out_of_range = |name, must_be| Err(Fault::OutOfRange { name, must_be });
        let checked = if self.up.normalized().is_none() {
            out_of_range("up", "finite and not zero")
        } else if !(0.0..90.0).contains(&self.max_slope.degrees) {
            out_of_range("max_slope_degrees", "at least 0 and below 90")
        } else {
            check_length("step_height", self.step_height)
                .and(check_length("corner_correction", self.corner_correction))
        };
        checked.map_err(Error::argument("character"))
    }
}
