//! What can be timed: a scene or a recording.

use std::str::FromStr;

use hitgrid::scenes::{Scene, SceneKind, ShapesScene};
use hitgrid::{Detector, FrameStats, Strategy, World};

use crate::bodies::Recording;
use crate::engine::Engine;
use crate::failure::Failure;

/// A run of frames, with an engine for each strategy being timed.
pub trait Workload {
    /// Moves on to the next frame. This is not timed.
    fn advance(&mut self);

    /// Hands the current frame to one engine and finds its contacts.
    fn detect(&mut self, engine: usize) -> Result<FrameStats, Failure>;
}

#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    Scene(SceneName, Extent),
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
pub struct Extent {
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
            Self::Scene(_, extent) => extent.bodies,
            Self::Recording(recording) => recording.busiest_frame().map_or(0, |frame| frame.len()),
        }
    }

    /// A run with an engine for each strategy, and its number of frames.
    pub fn start(
        self,
        strategies: &[Strategy],
        engine: Engine,
    ) -> Result<(Box<dyn Workload + 'a>, usize), Failure> {
        let detectors = strategies
            .iter()
            .map(|&strategy| engine.detector(strategy))
            .collect::<Result<_, _>>()?;
        Ok(match self {
            Self::Scene(SceneName::Shapes, Extent { bodies, frames, seed }) => {
                (Box::new(ShapesRun::new(ShapesScene::new(bodies, seed)?, detectors)?), frames)
            }
            Self::Scene(SceneName::Plain(kind), Extent { bodies, frames, seed }) => {
                (Box::new(SceneRun { scene: Scene::new(kind, bodies, seed)?, detectors }), frames)
            }
            Self::Recording(recording) => {
                (Box::new(Replay { recording, frame: 0, detectors }), recording.frames.len())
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

    fn detect(&mut self, engine: usize) -> Result<FrameStats, Failure> {
        self.scene.contacts(&mut self.detectors[engine])?;
        Ok(self.detectors[engine].stats())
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

    fn detect(&mut self, engine: usize) -> Result<FrameStats, Failure> {
        let world = &mut self.worlds[engine];
        self.scene.move_bodies(world)?;
        world.update()?;
        Ok(world.stats())
    }
}

struct Replay<'a> {
    recording: &'a Recording,
    frame: usize,
    detectors: Vec<Detector>,
}

impl Workload for Replay<'_> {
    fn advance(&mut self) {
        self.frame += 1;
    }

    fn detect(&mut self, engine: usize) -> Result<FrameStats, Failure> {
        let detector = &mut self.detectors[engine];
        self.recording.contacts(&self.recording.frames[self.frame], detector)?;
        Ok(detector.stats())
    }
}
