//! The command, run as a user runs it, and the scenes behind it.
#![cfg(feature = "cli")]

mod arrays;
mod bench;
mod dumps;
mod fuzz;
mod limits;
mod output_files;
mod pairs;
mod points;
mod precision;
mod profiling;
mod real_data;
mod recordings;
mod saved_files;
mod scenes;
mod simulation_files;
mod support;
mod xyz;
