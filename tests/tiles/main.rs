//! Tile layers, their questions and the mover.

mod cases;
mod character;
mod cocos;
mod escape;
mod layers;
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
mod steadiness;
mod support;
