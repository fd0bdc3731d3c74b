//! Tile layers, their queries and the mover.

mod abilities;
mod carrying;
mod cases;
mod character;
mod cocos;
#[path = "../support/counting.rs"]
mod counting;
mod escape;
mod intruders;
mod layers;
mod level_properties;
mod levels;
mod maps;
mod memory;
mod moves;
mod oracle;
mod platforms;
mod properties;
mod pushing;
mod questions;
#[path = "../support/random.rs"]
mod random;
mod rides;
mod scaled;
mod seams;
mod short_slides;
mod snags;
mod steadiness;
mod support;
