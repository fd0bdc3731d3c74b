//! Fast 2D collision detection.
#![allow(dead_code, unused_imports, unused_macros)]

mod error;
mod geometry;
mod hash;
mod ids;
mod parallel;
mod profile;
mod scratch;
mod simd;

pub use error::*;
pub use geometry::*;
pub use ids::*;
pub use simd::SimdLevel;
