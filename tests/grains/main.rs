//! Contact history and walls, each against a plain oracle.

#[path = "../support/counting.rs"]
mod counting;
mod history;
mod joints;
mod memory;
mod support;
mod tracker;
mod walls;
