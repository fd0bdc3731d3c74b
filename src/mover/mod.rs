//! Kinematic movement: collide and slide for shapes, with a character controller and moving
//! platforms built on it.
//!
//! A move is a series of straight legs. Each leg is a shape cast in `f64`, so no speed tunnels
//! through a wall. It ends on an `f32` position that has been checked to be free, so the next leg
//! never starts inside an obstacle and no skin width is needed.
//!
//! Start at `calls`, the entry points. `respond` has the collide-and-slide loop, `sweep` casts one
//! leg, `settle` rounds its end, and `escape` depenetrates, on the side that `intruders` finds. The
//! character controller is in `step`, `walk`, `ground` and `ride`; `push` and `platform` move other
//! bodies.

mod calls;
mod carriers;
mod character;
mod displaced;
mod escape;
mod exits;
mod fit;
mod ground;
mod intruders;
mod moved;
mod nearby;
mod platform;
mod push;
mod respond;
mod response;
mod ride;
mod rules;
#[cfg(feature = "serde")]
mod saved;
mod scene;
mod settle;
mod short_slide;
mod step;
mod support;
mod sweep;
mod walk;

#[cfg(feature = "serde")]
pub(crate) use carriers::{CarrierState, Intrusion, SolidId};
pub(crate) use carriers::{Carriers, Surroundings};
pub use character::Character;
pub use moved::{MoveHit, Moved, Pushed};
pub use platform::PlatformMoved;
pub(crate) use platform::PlatformPlan;
pub use response::Response;
pub use rules::{Mover, Obstacle};
