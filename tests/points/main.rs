//! The point search, held to a brute force in `f64`.

mod bad_input;
mod cases;
mod cells;
#[path = "../support/counting.rs"]
mod counting;
mod detector;
mod memory;
mod oracle;
mod outputs;
#[path = "../support/random.rs"]
mod random;
mod same_bits;
mod scenes;
mod systems;
#[path = "../support/threads.rs"]
mod threads;
mod verlet;
