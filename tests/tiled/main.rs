//! Pixel masks, debug drawing, Tiled files and the `map` command.

#[cfg(feature = "cli")]
mod command;
mod drawing;
#[cfg(feature = "tiled")]
mod maps;
mod masks;
#[cfg(feature = "tiled")]
#[path = "../support/random.rs"]
mod random;
