//! Contact history and walls, each against a plain oracle.

#[path = "../support/counting.rs"]
mod counting;
mod history;
mod joints;
mod memory;
mod meshes;
#[path = "../support/random.rs"]
mod random;
mod support;
#[path = "../support/threads.rs"]
mod threads;
mod tracker;
mod walls;
