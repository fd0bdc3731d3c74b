//! Measures each of the project's speed targets against the peers, and prints Markdown tables.

#[path = "../../tests/support/counting.rs"]
mod counting;
mod detector;
mod features;
#[path = "../../src/bin/hitgrid/bench/figures.rs"]
mod figures;
mod games;
mod grains;
mod hard_moves;
mod headline;
mod horde;
#[path = "../../src/bin/hitgrid/bench/machine.rs"]
mod machine;
mod melt;
mod mover;
#[path = "../peers/mod.rs"]
mod peers;
#[path = "../peers/point_cells.rs"]
mod point_cells;
mod points;
mod queries;
mod race;
#[path = "../../tests/support/random.rs"]
mod random;
mod rapier;
mod results;
mod separation;
#[path = "../peers/sphere_levels.rs"]
mod sphere_levels;
mod spheres;
mod tile_events;
#[path = "../../src/bin/hitgrid/bench/turns.rs"]
mod turns;
mod walkers;
mod workloads;
mod world;

use std::path::Path;

use clap::{Parser, ValueEnum};
use hitgrid::scenes::SceneKind;
use results::Results;

/// Measures hitgrid's speed targets. Run as `cargo bench --bench targets -- [SECTIONS]`.
#[derive(Debug, Parser)]
pub struct Options {
    /// The sections to run [default: all]
    sections: Vec<Section>,
    /// The scenes of the `scenes` section [default: all]
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    scene: Vec<SceneKind>,
    /// Leave the peers out of `scenes` and `sizes`, for a quick look at our own times
    #[arg(long)]
    no_peers: bool,
    /// Divide every size by this, to try the harness itself
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    shrink: u16,
    /// After a full run, rewrite the figures in docs/performance.md and docs/images/headline.svg
    #[arg(long, conflicts_with_all = ["sections", "scene", "no_peers"])]
    write: bool,
    /// Passed by `cargo bench`, and not by `cargo test`
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Section {
    /// Every strategy and peer on every scene
    Scenes,
    /// Auto and the peers from a thousand to a million bodies
    Sizes,
    /// Two threads against one
    Threads,
    /// A million and ten million bodies against 100,000, and memory
    Scale,
    /// Vector code against scalar code in the narrow phase
    Narrow,
    /// A world against the detector, against rapier, and among many fixed bodies
    World,
    /// A world with events, teams, shapes, fast or fixed bodies, on one thread and on two
    Workloads,
    /// The point search's whole steps against a hand-written cell list
    Points,
    /// The Lennard-Jones melt with a skin
    Melt,
    /// Spheres of mixed sizes against a hand-written grid of several levels
    Spheres,
    /// Contact history, walls and a silo's whole step
    Grains,
    /// Rays, boxes and nearest bodies against parry and rstar
    Queries,
    /// The mover on a small and a large map, and against rapier
    Mover,
    /// A round of separation, and the horde example against the same game by hand and on rapier
    Horde,
    /// Worlds at rest, rays among tiles, long bullets and a crowded platform
    Games,
}

impl Options {
    fn size(&self, full: usize) -> usize {
        (full / usize::from(self.shrink)).max(16)
    }

    fn scenes(&self) -> &[SceneKind] {
        if self.scene.is_empty() { SceneKind::ALL } else { &self.scene }
    }
}

fn main() -> std::io::Result<()> {
    let mut options = Options::parse();
    if !options.bench {
        options.shrink = options.shrink.max(100);
    }
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().expect("no pool exists yet");
    let sections = match &options.sections[..] {
        [] if options.scene.is_empty() => Section::value_variants(),
        [] => &[Section::Scenes],
        chosen => chosen,
    };
    let mut results = Results::default();
    for section in sections {
        let parts: &[fn(&Options, &mut Results)] = match section {
            Section::Scenes => &[detector::scenes],
            Section::Sizes => &[detector::sizes],
            Section::Threads => &[detector::threads],
            Section::Scale => &[detector::scale],
            Section::Narrow => &[detector::narrow, world::narrow_polygons],
            Section::World => &[world::against_detector, world::shapes, world::among_fixed],
            Section::Workloads => {
                &[workloads::workloads, workloads::awkward, tile_events::tile_events]
            }
            Section::Points => &[points::points],
            Section::Melt => &[melt::melt],
            Section::Spheres => &[spheres::spheres],
            Section::Grains => &[grains::grains, grains::tracker_memory],
            Section::Queries => &[queries::queries],
            Section::Horde => &[separation::separation, horde::against_hand, horde::against_rapier],
            Section::Games => &[
                games::resting,
                games::moving_share,
                games::tile_rays,
                games::long_bullets,
                games::riders,
            ],
            Section::Mover => &[mover::mover, hard_moves::hard_moves],
        };
        parts.iter().for_each(|part| part(&options, &mut results));
    }
    println!("{}", results.markdown(&options));
    if options.write {
        let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
        results::replace_figures(&docs.join("performance.md"), &results.summary(&options))?;
        std::fs::create_dir_all(docs.join("images"))?;
        let chart = headline::chart(&results.programs);
        std::fs::write(docs.join("images/headline.svg"), chart)?;
    }
    Ok(())
}
