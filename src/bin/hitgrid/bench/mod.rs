//! `hitgrid bench`: times the strategies.

mod figures;
mod machine;
mod measure;
mod method;
mod report;
mod subject;
mod summary;
mod turns;

use std::path::PathBuf;
use std::time::Duration;

use hitgrid::Strategy;
use hitgrid::scenes::{Scene, SceneKind};
use measure::{Timing, measure};
use method::Method;
use subject::{SceneName, SceneSettings, Subject};

use crate::bodies::{self, Recording};
use crate::engine::{self, Engine, count, named};
use crate::failure::{Failure, note, warn};
use crate::output::OutputFile;
use crate::scene::{DEFAULT_BODIES, DEFAULT_SEED, MAX_FRAMES};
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
        let cause = "--radius, --within, --3d, --wrap and --columns need --input";
        return Err(Failure::Usage(cause.into()));
    }
    if args.reading.is_3d && !args.strategy.is_empty() {
        return Err(Failure::Usage("--3d takes no --strategy: the strategies work in 2D".into()));
    }
    args.engine.start_threads()?;
    let report =
        args.report.map(|path| OutputFile::new(&path, args.input.as_deref())).transpose()?;
    let recording = args.input.map(|path| Recording::read(&path, &args.reading)).transpose()?;
    let settings = SceneSettings { bodies: args.bodies, frames: args.frames, seed: args.seed };
    let scene = args.scene.unwrap_or(SceneName::Plain(SceneKind::Uniform));
    let subject = match &recording {
        Some(recording) if recording.frames.is_empty() => {
            return Err(Failure::in_file(&recording.file, "there are no bodies to time"));
        }
        Some(recording) => Subject::Recording(recording),
        None => Subject::Scene(scene, settings),
    };
    let mut strategies = args.strategy;
    if strategies.is_empty() && !args.reading.is_3d {
        let brute_force_is_quick = subject.bodies() <= MOST_FOR_BRUTE_FORCE;
        strategies.extend(Strategy::ALL);
        strategies.retain(|&strategy| strategy != Strategy::BruteForce || brute_force_is_quick);
    }
    recording.iter().filter(|_| !strategies.is_empty()).for_each(Recording::warn_of_rounding);
    let points = args.reading.within.map(|_| Method::Points);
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
    warn_of_near_ties(&timings);
    if let Some(file) = report {
        let wants_all = args.scene.is_none() && recording.is_none();
        let others = SceneName::all().filter(|&other| wants_all && other != scene);
        let others: Vec<_> = others.map(|other| Subject::Scene(other, settings)).collect();
        file.write(report::build(
            report::Trial { subject, timings: timings.clone() },
            &others,
            args.engine,
        )?)?;
    }
    note(format_args!("{}; {}", subject.name(), summary::conditions(&timings[0])));
    output::print(&if args.json { summary::json(&timings) } else { summary::table(&timings) })
}

fn warn_of_near_ties(timings: &[Timing]) {
    if let [points @ Timing { method: Method::Points, .. }, circles, ..] = timings
        && points.total_contacts != circles.total_contacts
    {
        let [exact, rounded] = [points, circles].map(|it| figures::grouped(it.total_contacts));
        warn(format_args!(
            "in all frames, the point search finds {exact} pairs and the strategies {rounded}; they \
             round to 32-bit floats, which can move a pair that is almost exactly at the distance"
        ));
    }
}
