//! Compiles and runs the Rust code in the README and the manual.

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("../docs/detector.md")]
mod detector {}

#[doc = include_str!("../docs/drawing.md")]
mod drawing {}

#[doc = include_str!("../docs/geometry.md")]
mod geometry {}

#[cfg(feature = "serde")]
#[doc = include_str!("../docs/saving.md")]
mod saving {}

#[doc = include_str!("../docs/simulation.md")]
mod simulation {}

#[doc = include_str!("../docs/strategies.md")]
mod strategies {}

#[cfg(feature = "tiled")]
#[doc = include_str!("../docs/tiled.md")]
mod tiled {}

#[doc = include_str!("../docs/tiles.md")]
mod tiles {}

#[doc = include_str!("../docs/world.md")]
mod world {}

#[doc = include_str!("../docs/grains.md")]
mod grains {}

#[doc = include_str!("../docs/queries.md")]
mod queries {}

#[doc = include_str!("../docs/crowds.md")]
mod crowds {}

#[doc = include_str!("../docs/moving.md")]
mod moving {}

#[doc = include_str!("../docs/paths.md")]
mod paths {}
