//! Logging bad data once, however long it lasts.

use std::collections::HashSet;
use std::fmt::Display;

use bevy_ecs::prelude::*;

/// Why something could not be done.
pub(crate) type Cause = Box<dyn std::error::Error>;

/// What could not be done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Failure {
    Collider(Entity),
    TileCollider(Entity),
    Motion(Entity),
    Crowd,
    Update,
}

/// The failures of this step and of the last. One that was in the last step is not logged again.
#[derive(Debug, Default)]
pub(crate) struct Complaints {
    now: HashSet<Failure>,
    before: HashSet<Failure>,
}

impl Complaints {
    #[cold]
    pub fn log(&mut self, failure: Failure, cause: impl Display) {
        if !self.now.insert(failure) || self.before.contains(&failure) {
            return;
        }
        match failure {
            Failure::Collider(entity) => {
                log::error!("The Collider of {entity} is left out: {cause}")
            }
            Failure::TileCollider(entity) => {
                log::error!("The TileCollider of {entity} is left out: {cause}")
            }
            Failure::Motion(entity) => log::error!("{entity} is not moved: {cause}"),
            Failure::Crowd => log::error!("The crowd is not moved: {cause}"),
            Failure::Update => log::error!("Collisions are not updated: {cause}"),
        }
    }

    pub fn end_step(&mut self) {
        std::mem::swap(&mut self.now, &mut self.before);
        self.now.clear();
    }
}
