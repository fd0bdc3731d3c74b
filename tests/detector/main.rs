//! The detector, held to a plain oracle.

mod bad_input;
mod cases;
mod custom;
mod memory;
mod near;
mod oracle;
mod properties;
mod scenes;
mod sets;
mod wrap;
