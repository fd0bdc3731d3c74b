//! Pixel masks: a bit for each pixel, tested a word at a time.

mod bits;
mod overlap;
mod pixel_mask;
mod rectangles;

pub use pixel_mask::PixelMask;
