//! Seeded scenes of moving bodies, shared by the tests, benchmarks, examples and command.
//!
//! A scene has the same bits on every platform and keeps its density however long it runs.
//! What a seed produces may change between releases.

mod bullets;
mod kind;
mod layout;
mod motion;
mod random;
mod scene;
mod shapes;

pub use kind::SceneKind;
pub use scene::{Columns, Scene};
pub use shapes::ShapesScene;
