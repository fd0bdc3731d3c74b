//! Moving a shape through tiles and bodies, and characters and platforms on top of that.
//!
//! A move is a series of straight legs. Each is cast in `f64`, and ends on an `f32` position that
//! has been checked to be free, so no leg starts inside what blocks it.

mod calls;
mod character;
mod escape;
mod exits;
mod fit;
mod ground;
mod moved;
mod nearby;
mod platform;
mod push;
mod respond;
mod ride;
mod rules;
#[cfg(feature = "serde")]
mod saved;
mod scene;
mod settle;
mod step;
mod sweep;
mod walk;

pub use character::Character;
pub use moved::{MoveHit, Moved, Pushed};
pub use platform::PlatformMoved;
pub use rules::{Mover, Obstacle, Response};
