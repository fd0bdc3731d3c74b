//! What can be timed: a scene or a recording.

use std::str::FromStr;

use hitgrid::scenes::{Scene, SceneKind, ShapesScene};
use hitgrid::{Detector, World};

use super::method::{Method, MethodStats};
use crate::bodies::{Frame, Recording};
use crate::engine::Engine;
use crate::failure::Failure;

/// A run of frames, with an engine for each method being timed.
pub trait Workload {
    /// Moves on to the next frame. This is not timed.
    fn advance(&mut self);

    /// Hands the current frame to one engine and finds its contacts.
    fn detect(&mut self, engine: usize) -> Result<MethodStats, Failure>;
}

#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    Scene(SceneName, SceneSettings),
    Recording(&'a Recording),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SceneName {
    Plain(SceneKind),
    Shapes,
}

impl SceneName {
    pub fn all() -> impl Iterator<Item = Self> {
        SceneKind::ALL.iter().copied().map(Self::Plain).chain([Self::Shapes])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain(kind) => kind.name(),
            Self::Shapes => "shapes",
        }
    }
}

impl FromStr for SceneName {
    type Err = hitgrid::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.eq_ignore_ascii_case(Self::Shapes.name()) {
            Ok(Self::Shapes)
        } else {
            text.parse().map(Self::Plain)
        }
    }
}

/// How much of a scene to run.
#[derive(Clone, Copy, Debug)]
pub struct SceneSettings {
    pub bodies: usize,
    pub frames: usize,
    pub seed: u64,
}

impl<'a> Subject<'a> {
    pub fn name(&self) -> &str {
        match self {
            Self::Scene(scene, _) => scene.name(),
            Self::Recording(Recording { file, .. }) => {
                file.rsplit(std::path::is_separator).next().unwrap_or(file)
            }
        }
    }

    /// The most bodies in a frame.
    pub fn bodies(self) -> usize {
        match self {
            Self::Scene(_, settings) => settings.bodies,
            Self::Recording(recording) => recording.busiest_frame().map_or(0, |frame| frame.len()),
        }
    }

    /// A run with an engine for each method, and its number of frames.
    pub fn start(
        self,
        methods: &[Method],
        engine: Engine,
    ) -> Result<(Box<dyn Workload + 'a>, usize), Failure> {
        let strategies = methods.iter().filter_map(|method| method.strategy());
        let detectors =
            || strategies.map(|strategy| engine.detector(strategy)).collect::<Result<_, _>>();
        Ok(match self {
            Self::Scene(SceneName::Shapes, SceneSettings { bodies, frames, seed }) => {
                (Box::new(ShapesRun::new(ShapesScene::new(bodies, seed)?, detectors()?)?), frames)
            }
            Self::Scene(SceneName::Plain(kind), SceneSettings { bodies, frames, seed }) => (
                Box::new(SceneRun {
                    scene: Scene::new(kind, bodies, seed)?,
                    detectors: detectors()?,
                }),
                frames,
            ),
            Self::Recording(recording) => {
                let engines = methods.iter().map(|&method| replayer(recording, method, engine));
                let engines = engines.collect::<Result<_, _>>()?;
                (Box::new(Replay { frames: &recording.frames, engines }), recording.frames.len())
            }
        })
    }
}

struct SceneRun {
    scene: Scene,
    detectors: Vec<Detector>,
}

impl Workload for SceneRun {
    fn advance(&mut self) {
        self.scene.step();
    }

    fn detect(&mut self, engine: usize) -> Result<MethodStats, Failure> {
        self.scene.contacts(&mut self.detectors[engine])?;
        Ok(self.detectors[engine].stats().into())
    }
}

struct ShapesRun {
    scene: ShapesScene,
    worlds: Vec<World>,
}

impl ShapesRun {
    fn new(scene: ShapesScene, detectors: Vec<Detector>) -> Result<Self, Failure> {
        let bodies = scene.bodies();
        let filled = |detector: Detector| {
            let mut world = World::with_strategy(detector.strategy().unwrap_or_default());
            world.set_simd(detector.simd())?;
            world.set_pair_limit(detector.pair_limit());
            world.insert_many(&bodies).map(|_| world)
        };
        Ok(Self { scene, worlds: detectors.into_iter().map(filled).collect::<Result<_, _>>()? })
    }
}

impl Workload for ShapesRun {
    fn advance(&mut self) {
        self.scene.step();
    }

    fn detect(&mut self, engine: usize) -> Result<MethodStats, Failure> {
        let world = &mut self.worlds[engine];
        self.scene.move_bodies(world)?;
        world.update()?;
        Ok(world.stats().into())
    }
}

/// Finds the pairs in a frame of one recording.
type Replayer<'a> = Box<dyn FnMut(&Frame) -> Result<MethodStats, Failure> + 'a>;

fn replayer(
    recording: &Recording,
    method: Method,
    engine: Engine,
) -> Result<Replayer<'_>, Failure> {
    match method {
        Method::Points if recording.options.is_3d => point_replayer::<3>(recording, engine),
        Method::Points => point_replayer::<2>(recording, engine),
        Method::Detector(strategy) => {
            let mut detector = engine.detector(strategy)?;
            Ok(Box::new(move |frame| {
                recording.contacts(frame, &mut detector)?;
                Ok(detector.stats().into())
            }))
        }
    }
}

fn point_replayer<const D: usize>(
    recording: &Recording,
    engine: Engine,
) -> Result<Replayer<'_>, Failure> {
    let mut search = engine.point_search::<D>(recording.options.periods())?;
    let cutoff = recording.options.within.expect("the point search runs only with --within");
    Ok(Box::new(move |frame| {
        // The strategies compute normals and depths, so a fair comparison needs offsets and
        // distances.
        let near = search.within(recording.points(frame), cutoff);
        let found = near.and_then(|mut near| near.pairs_with_offsets().map(|_| ()));
        found.map_err(|error| recording.refusal(frame, &error))?;
        Ok(search.stats().into())
    }))
}

struct Replay<'a> {
    /// The frames that remain, starting with the current one.
    frames: &'a [Frame],
    engines: Vec<Replayer<'a>>,
}

impl Workload for Replay<'_> {
    fn advance(&mut self) {
        self.frames = &self.frames[1..];
    }

    fn detect(&mut self, engine: usize) -> Result<MethodStats, Failure> {
        self.engines[engine](&self.frames[0])
    }
}
