//! Contact history and walls, each against a plain oracle.

mod history;
mod joints;
mod memory;
mod support;
mod tracker;
mod walls;
