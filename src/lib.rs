//! Fast 2D collision detection.
#![allow(dead_code, unused_imports, unused_macros)]

mod broad;
mod detector;
pub mod draw;
mod error;
mod geometry;
mod hash;
mod ids;
mod mover;
mod narrow;
mod parallel;
mod profile;
pub mod scenes;
mod scratch;
mod simd;
#[cfg(feature = "tiled")]
pub mod tiled;
mod tiles;
mod world;

pub use broad::*;
pub use detector::*;
pub use error::*;
pub use geometry::*;
pub use ids::*;
pub use mover::*;
pub use simd::SimdLevel;
pub use tiles::*;
pub use world::*;
