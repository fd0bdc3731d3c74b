//! What can be timed: a scene or a recording.

use std::rc::Rc;
use std::str::FromStr;

use hitgrid::scenes::{Scene, SceneKind, ShapesScene};
use hitgrid::{Detector, World};

use crate::bodies::{BodyFile, Description, Recording};
use crate::engine::Engine;
use crate::failure::Failure;
use crate::search::{Method, MethodStats, Searcher};

/// A run of frames, with an engine for each method being timed.
pub trait Workload {
    /// Moves on to the next frame of a scene, or of a file if it has one. This is not timed.
    fn advance(&mut self) -> Result<bool, Failure>;

    /// Hands the current frame to one engine and finds its contacts.
    fn detect(&mut self, engine: usize) -> Result<MethodStats, Failure>;
}

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Scene(SceneName, SceneSettings),
    File(&'a BodyFile),
    /// Some frames of a file.
    Part(&'a Rc<Recording>),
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
    pub fn name(self) -> &'a str {
        match (self, self.description()) {
            (Self::Scene(scene, _), _) => scene.name(),
            (_, file) => file
                .and_then(|it| it.contents.file.rsplit(std::path::is_separator).next())
                .unwrap_or_default(),
        }
    }

    pub fn description(self) -> Option<&'a Description> {
        match self {
            Self::Scene(..) => None,
            Self::File(file) => Some(&file.description),
            Self::Part(part) => Some(&part.description),
        }
    }

    /// The most bodies in a frame.
    pub fn bodies(self) -> usize {
        match self {
            Self::Scene(_, settings) => settings.bodies,
            Self::File(file) => file.most_bodies,
            Self::Part(part) => part.most_bodies(),
        }
    }

    /// A run with an engine for each method, and its number of frames if that is known.
    pub fn start(
        self,
        methods: &[Method],
        engine: Engine,
    ) -> Result<(Box<dyn Workload + 'a>, Option<usize>), Failure> {
        let strategies = methods.iter().filter_map(|method| method.strategy());
        let detectors =
            || strategies.map(|strategy| engine.detector(strategy)).collect::<Result<_, _>>();
        Ok(match self {
            Self::Scene(SceneName::Shapes, SceneSettings { bodies, frames, seed }) => (
                Box::new(ShapesRun::new(ShapesScene::new(bodies, seed)?, detectors()?)?),
                Some(frames),
            ),
            Self::Scene(SceneName::Plain(kind), SceneSettings { bodies, frames, seed }) => (
                Box::new(SceneRun {
                    scene: Scene::new(kind, bodies, seed)?,
                    detectors: detectors()?,
                }),
                Some(frames),
            ),
            Self::File(file) => (Box::new(Replay::new(file.parts()?, methods, engine)?), None),
            Self::Part(part) => {
                (Box::new(Replay::new([Ok(Rc::clone(part))].into_iter(), methods, engine)?), None)
            }
        })
    }
}

struct SceneRun {
    scene: Scene,
    detectors: Vec<Detector>,
}

impl Workload for SceneRun {
    fn advance(&mut self) -> Result<bool, Failure> {
        self.scene.step();
        Ok(true)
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
    fn advance(&mut self) -> Result<bool, Failure> {
        self.scene.step();
        Ok(true)
    }

    fn detect(&mut self, engine: usize) -> Result<MethodStats, Failure> {
        let world = &mut self.worlds[engine];
        self.scene.move_bodies(world)?;
        world.update()?;
        Ok(world.stats().into())
    }
}

struct Replay<Parts> {
    parts: Parts,
    part: Rc<Recording>,
    frame: usize,
    searchers: Vec<Searcher>,
}

impl<Parts: Iterator<Item = Result<Rc<Recording>, Failure>>> Replay<Parts> {
    fn new(mut parts: Parts, methods: &[Method], engine: Engine) -> Result<Self, Failure> {
        let part = Self::next_part(&mut parts)?
            .ok_or_else(|| Failure::Data("there are no bodies to time".into()))?;
        // The strategies compute normals and depths, so a fair comparison needs them of the point search too.
        let searchers = methods
            .iter()
            .map(|&method| Searcher::new(engine, method, true))
            .collect::<Result<_, _>>()?;
        Ok(Self { parts, part, frame: 0, searchers })
    }

    fn next_part(parts: &mut Parts) -> Result<Option<Rc<Recording>>, Failure> {
        parts.find(|part| !part.as_ref().is_ok_and(|part| part.frames.is_empty())).transpose()
    }
}

impl<Parts: Iterator<Item = Result<Rc<Recording>, Failure>>> Workload for Replay<Parts> {
    fn advance(&mut self) -> Result<bool, Failure> {
        self.frame += 1;
        if self.frame == self.part.frames.len() {
            let Some(part) = Self::next_part(&mut self.parts)? else { return Ok(false) };
            (self.part, self.frame) = (part, 0);
        }
        Ok(true)
    }

    fn detect(&mut self, engine: usize) -> Result<MethodStats, Failure> {
        self.searchers[engine].search(&self.part, &self.part.frames[self.frame], &mut ())
    }
}
