//! Shapes and the tests on them.

mod against_parry;
mod bad_input;
mod casts;
mod contacts;
mod kernels;
mod masks;
mod outlines;
mod poses;
#[path = "../support/random.rs"]
mod random;
mod rounding;
mod seams;
mod support;
mod transformed;
