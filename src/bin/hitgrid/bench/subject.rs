//! What can be timed: a scene or a recording.

use hitgrid::scenes::{Scene, SceneKind};
use hitgrid::{Detector, FrameStats, Strategy};

use super::measure::{Timing, Workload, measure};
use crate::bodies::Recording;
use crate::engine::Engine;
use crate::failure::Failure;

#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    Scene(SceneKind, Extent),
    Recording(&'a Recording),
}

/// How much of a scene to run.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    pub bodies: usize,
    pub frames: usize,
    pub seed: u64,
}

impl Subject<'_> {
    pub fn name(&self) -> &str {
        match self {
            Self::Scene(kind, _) => kind.name(),
            Self::Recording(recording) => &recording.file,
        }
    }

    /// The most bodies in a frame.
    pub fn bodies(self) -> usize {
        match self {
            Self::Scene(_, extent) => extent.bodies,
            Self::Recording(recording) => recording.busiest_frame().map_or(0, |frame| frame.len()),
        }
    }

    pub fn time(self, strategies: &[Strategy], engine: Engine) -> Result<Vec<Timing>, Failure> {
        let detectors = strategies
            .iter()
            .map(|&strategy| engine.detector(strategy))
            .collect::<Result<_, _>>()?;
        let (mut workload, frames): (Box<dyn Workload>, _) = match self {
            Self::Scene(kind, Extent { bodies, frames, seed }) => {
                (Box::new(SceneRun { scene: Scene::new(kind, bodies, seed)?, detectors }), frames)
            }
            Self::Recording(recording) => {
                (Box::new(Replay { recording, frame: 0, detectors }), recording.frames.len())
            }
        };
        measure(workload.as_mut(), strategies, frames, self.name())
    }
}

struct SceneRun {
    scene: Scene,
    detectors: Vec<Detector>,
}

impl Workload for SceneRun {
    fn advance(&mut self, frame: usize) {
        if frame > 0 {
            self.scene.step();
        }
    }

    fn detect(&mut self, engine: usize) -> Result<FrameStats, Failure> {
        self.scene.contacts(&mut self.detectors[engine])?;
        Ok(self.detectors[engine].stats())
    }
}

struct Replay<'a> {
    recording: &'a Recording,
    frame: usize,
    detectors: Vec<Detector>,
}

impl Workload for Replay<'_> {
    fn advance(&mut self, frame: usize) {
        self.frame = frame;
    }

    fn detect(&mut self, engine: usize) -> Result<FrameStats, Failure> {
        let detector = &mut self.detectors[engine];
        self.recording.contacts(&self.recording.frames[self.frame], detector)?;
        Ok(detector.stats())
    }
}
