//! What the sandbox and the games share: a window, a canvas, and scripted runs without either.

#![allow(dead_code, unused_imports, reason = "no one example uses all of this")]

mod game;
#[path = "../profiling/mod.rs"]
mod profiling;
mod screen;
mod script;
mod window;

pub use game::{Game, Input, Result, STEP, swing};
pub use profiling::mark_frame;
pub use screen::{BACKDROP, DIM_TEXT, Screen, TEXT, role_color, write};
pub use script::{Run, expect};
pub use window::{Clock, arrows, is_held, launch, next_frame, play};
