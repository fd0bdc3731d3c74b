//! The detector, held to a plain oracle.

mod bad_input;
mod cases;
#[path = "../support/counting.rs"]
mod counting;
mod custom;
mod memory;
mod near;
mod oracle;
mod order;
mod precise;
mod properties;
#[path = "../support/random.rs"]
mod random;
mod scenes;
mod sets;
#[path = "../support/threads.rs"]
mod threads;
mod wrap;
