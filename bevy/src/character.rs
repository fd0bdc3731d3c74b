//! The character controller as a component.

use bevy_ecs::prelude::*;
use bevy_math::{Dir2, Vec2};
use hitgrid::Character;

use crate::motion::LinearVelocity;
use crate::placement::to_bevy;

/// Walks an entity over slopes, steps and platforms by its [`LinearVelocity`], in place of any
/// [`Motion`](crate::Motion). Add gravity to the velocity in every frame, and set its y to jump.
///
/// What it says of the ground, walls and ceiling is as of the last step.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(LinearVelocity)]
#[must_use]
pub struct CharacterController {
    pub(crate) character: Character,
    pub(crate) ground: Option<Entity>,
    pub(crate) ground_velocity: Vec2,
}

/// Up is +y, slopes of up to 50° are ground, and it climbs no steps.
impl Default for CharacterController {
    fn default() -> Self {
        Self { character: Character::new([0.0, 1.0]), ground: None, ground_velocity: Vec2::ZERO }
    }
}

impl CharacterController {
    /// Sets the steepest slope that it can stand on.
    pub fn max_slope_degrees(self, degrees: f32) -> Self {
        Self { character: self.character.max_slope_degrees(degrees), ..self }
    }

    /// Sets the highest step that it walks up or down.
    pub fn step_height(self, height: f32) -> Self {
        Self { character: self.character.step_height(height), ..self }
    }

    /// Lets a jump that clips the corner of a ceiling by up to this distance go on past it.
    pub fn corner_correction(self, distance: f32) -> Self {
        Self { character: self.character.corner_correction(distance), ..self }
    }

    /// Lets it push crates up the slopes that it can walk on.
    pub fn push_up_slopes(self, on: bool) -> Self {
        Self { character: self.character.push_up_slopes(on), ..self }
    }

    pub(crate) fn touch_nothing(&mut self) {
        self.character.reset();
        (self.ground, self.ground_velocity) = (None, Vec2::ZERO);
    }

    /// Changes which way is up.
    pub fn set_up(&mut self, up: Dir2) {
        self.character.set_up(up.to_array());
    }

    /// Drops through the one-way ledge that it stands on.
    pub fn drop_through(&mut self) {
        self.character.drop_through();
    }

    /// Whether it stands on something.
    pub fn on_ground(&self) -> bool {
        self.character.on_ground()
    }

    /// Whether a wall stopped it, and it still touches that wall.
    pub fn on_wall(&self) -> bool {
        self.character.on_wall()
    }

    /// Whether a ceiling stopped it, and it still touches that ceiling.
    pub fn on_ceiling(&self) -> bool {
        self.character.on_ceiling()
    }

    /// The collider or tile collider that it stands on.
    pub fn ground(&self) -> Option<Entity> {
        self.ground
    }

    /// A unit vector out of the ground.
    pub fn ground_normal(&self) -> Option<Vec2> {
        self.character.ground_normal().map(to_bevy)
    }

    /// The velocity of the ground, which a jump can add to its own.
    pub fn ground_velocity(&self) -> Vec2 {
        self.ground_velocity
    }

    /// A unit vector out of the wall, as for a wall jump.
    pub fn wall_normal(&self) -> Option<Vec2> {
        self.character.wall_normal().map(to_bevy)
    }
}
