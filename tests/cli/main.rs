//! The command, run as a user runs it, and the scenes behind it.
#![cfg(feature = "cli")]

mod bench;
mod fuzz;
mod limits;
mod pairs;
mod precision;
mod profiling;
mod real_data;
mod saved_files;
mod scenes;
mod support;
