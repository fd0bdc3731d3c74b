//! `hitgrid bench`: times the strategies.

mod figures;
mod machine;
mod measure;
mod report;
mod subject;
mod summary;
mod turns;

use std::path::PathBuf;
use std::time::Duration;

use hitgrid::Strategy;
use hitgrid::scenes::{Scene, SceneKind};
use measure::measure;
use subject::{SceneName, SceneSettings, Subject};

use crate::bodies::{self, BodyFile};
use crate::engine::{self, Engine, count, named};
use crate::failure::{Failure, note, warn};
use crate::output::OutputFile;
use crate::scene::{DEFAULT_BODIES, DEFAULT_SEED, MAX_FRAMES};
use crate::search::Method;
use crate::{output, tracy};

/// Above this many bodies, brute force runs only when asked for: it would take all the time.
const MOST_FOR_BRUTE_FORCE: usize = 5_000;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The scene to run [default: uniform]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = named::<SceneName>(SceneName::all().map(SceneName::name)))]
    scene: Option<SceneName>,
    /// Run every frame of this file of bodies once, in order; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["scene", "bodies", "frames", "seed"])]
    input: Option<PathBuf>,
    /// How many bodies the scene has
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BODIES, value_parser = count(0, Scene::MAX_BODIES))]
    bodies: usize,
    /// How many frames of the scene to run
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = count(1, MAX_FRAMES))]
    frames: usize,
    /// The scene's seed
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// The strategies to compare [default: all, but brute only up to 5000 bodies]
    #[arg(long, value_name = "S,S", value_delimiter = ',', ignore_case = true, value_parser = engine::strategy())]
    strategy: Vec<Strategy>,
    #[command(flatten)]
    engine: Engine,
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    /// Also write a page of charts and advice; it covers every scene unless one is named
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// Wait for a Tracy viewer before starting; needs a build with the `tracy` feature
    #[arg(long)]
    tracy: bool,
    /// How long to wait for the viewer
    #[arg(long, value_name = "SECONDS", default_value_t = 30, requires = "tracy")]
    tracy_wait: u64,
    #[command(flatten)]
    reading: bodies::Options,
}

pub fn run(args: Args) -> Result<(), Failure> {
    if args.input.is_none() && args.reading != bodies::Options::default() {
        let cause = "--radius, --within, --2d, --3d, --wrap, --columns and --encoding need --input";
        return Err(Failure::Usage(cause.into()));
    }
    args.engine.start_threads()?;
    let report =
        args.report.map(|path| OutputFile::new(&path, args.input.as_deref())).transpose()?;
    let file = args.input.map(|path| BodyFile::open(&path, &args.reading)).transpose()?;
    let settings = SceneSettings { bodies: args.bodies, frames: args.frames, seed: args.seed };
    let scene = args.scene.unwrap_or(SceneName::Plain(SceneKind::Uniform));
    let subject = match &file {
        Some(file) if file.most_bodies == 0 => {
            return Err(Failure::in_file(
                &file.description.contents.file,
                "there are no bodies to time",
            ));
        }
        Some(file) => Subject::File(file),
        None => Subject::Scene(scene, settings),
    };
    let (mut strategies, suits_strategies) =
        (args.strategy, file.iter().all(|file| file.description.suits_strategies()));
    if !strategies.is_empty() && !suits_strategies {
        let cause = "only the point search takes points or spheres in 3D, or a tilted cell; leave out --strategy";
        return Err(Failure::Usage(cause.into()));
    }
    if strategies.is_empty() && suits_strategies {
        let brute_force_is_quick = subject.bodies() <= MOST_FOR_BRUTE_FORCE;
        strategies.extend(Strategy::ALL);
        strategies.retain(|&strategy| strategy != Strategy::BruteForce || brute_force_is_quick);
    }
    let points = (args.reading.within.is_some() || !suits_strategies).then_some(Method::Points);
    let methods: Vec<_> =
        points.into_iter().chain(strategies.into_iter().map(Method::Detector)).collect();
    if cfg!(debug_assertions) {
        warn("this is a debug build, many times slower than one made with --release");
    }

    let timings = if args.tracy {
        tracy::wait_for_viewer(Duration::from_secs(args.tracy_wait))?;
        // A Tracy timeline is easier to read if the strategies run one after another than if they
        // take turns in each frame.
        let runs = methods.iter().map(|&method| measure(subject, &[method], args.engine));
        runs.collect::<Result<Vec<_>, _>>()?.concat()
    } else {
        measure(subject, &methods, args.engine)?
    };
    if let Some(page) = report {
        let wants_all = args.scene.is_none() && file.is_none();
        let others = SceneName::all().filter(|&other| wants_all && other != scene);
        let others: Vec<_> = others.map(|other| Subject::Scene(other, settings)).collect();
        page.write(report::build(
            report::Trial { subject, timings: timings.clone() },
            &others,
            args.engine,
        )?)?;
    }
    note(format_args!("{}; {}", subject.name(), summary::conditions(&timings[0])));
    output::print(&if args.json { summary::json(&timings) } else { summary::table(&timings) })
}
