//! Moving a shape through tiles and bodies, and a character step on top of that.
//!
//! A move is a series of straight legs. Each is swept in `f64`, and ends on an `f32` position
//! that has been checked to be free, so no leg starts inside what blocks it.

mod calls;
mod character;
mod escape;
mod exits;
mod footing;
mod journey;
mod moved;
mod push;
mod respond;
mod ride;
mod rules;
#[cfg(feature = "serde")]
mod saved;
mod scene;
mod settle;
mod short_slide;
mod step;

pub use character::Character;
pub use moved::{MoveHit, Moved, Pushed};
pub use rules::{Mover, Obstacle, Response};
