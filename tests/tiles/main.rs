//! Tile layers, their questions and the mover.

mod abilities;
mod carrying;
mod cases;
mod character;
mod cocos;
mod escape;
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
mod seams;
mod short_slides;
mod snags;
mod steadiness;
mod support;
