//! The `hitgrid` command. It uses only the library's public API.

mod bench;
mod bodies;
mod engine;
mod failure;
mod input;
mod map;
mod output;
mod pairs;
mod picture;
mod progress;
mod scene;
mod search;
mod sketch;
mod table;
mod tracy;

use std::process::ExitCode;

use clap::Parser;

/// Fast collision detection and neighbor search.
#[derive(Parser)]
#[command(name = "hitgrid", version)]
enum Command {
    /// Print the overlapping pairs in a file of circles, spheres, boxes or points
    Pairs(pairs::Args),
    /// Time the strategies on a scene or on your own recording
    Bench(bench::Args),
    /// Write a benchmark scene as CSV
    Scene(scene::Args),
    /// Describe, draw or probe what a Tiled map gives the engine
    Map(map::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Pairs(args) => pairs::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Scene(args) => scene::run(args),
        Command::Map(args) => map::run(args),
    };
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
