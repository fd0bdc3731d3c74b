//! Pixel masks.
