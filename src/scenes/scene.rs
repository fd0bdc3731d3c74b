//! A running scene of circles or boxes.

use super::kind::SceneKind;
use super::layout::{Circles, SceneBodies};
use super::random::Random;
use crate::broad::Bodies;
use crate::detector::{Contact, Detector};
use crate::error::Error;

/// Moving circles or boxes, held as the columns that a detector takes.
///
/// ```
/// use hitgrid::scenes::{Scene, SceneKind};
/// use hitgrid::{Detector, Strategy};
///
/// let mut scene = Scene::new(SceneKind::Dense, 1000, 7)?;
/// let mut detector = Detector::new(Strategy::Auto);
/// for _ in 0..3 {
///     assert!(scene.contacts(&mut detector)?.len() > 1000);
///     scene.step();
/// }
/// # Ok::<(), hitgrid::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    kind: SceneKind,
    layout: SceneBodies,
    random: Random,
}

/// The columns of one set of bodies, in either of the two forms that a detector takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Columns<'a> {
    /// `[xs, ys, radii]`.
    Circles([&'a [f32]; 3]),
    /// `[min_x, min_y, max_x, max_y]`.
    Boxes([&'a [f32]; 4]),
}

impl<'a> Columns<'a> {
    /// The three or four columns.
    pub fn as_slice(&self) -> &[&'a [f32]] {
        match self {
            Self::Circles(columns) => columns,
            Self::Boxes(columns) => columns,
        }
    }

    /// The number of bodies.
    pub fn len(self) -> usize {
        self.as_slice()[0].len()
    }

    /// Whether there are no bodies.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    fn of(circles: &'a Circles) -> Self {
        Self::Circles([&circles.centers.x.positions, &circles.centers.y.positions, &circles.radii])
    }
}

impl<'a> From<Columns<'a>> for Bodies<'a> {
    fn from(columns: Columns<'a>) -> Self {
        match columns {
            Columns::Circles([xs, ys, radii]) => Self::circles(xs, ys, radii),
            Columns::Boxes([min_x, min_y, max_x, max_y]) => Self::boxes(min_x, min_y, max_x, max_y),
        }
    }
}

pub(super) fn check_size(bodies: usize) -> Result<(), Error> {
    let limit = Scene::MAX_BODIES;
    if bodies > limit { Err(Error::TooManyBodies { limit }) } else { Ok(()) }
}

impl Scene {
    /// The most bodies in a scene.
    pub const MAX_BODIES: usize = 20_000_000;

    /// The first frame of a scene.
    ///
    /// # Errors
    /// If `bodies` is above [`Self::MAX_BODIES`].
    pub fn new(kind: SceneKind, bodies: usize, seed: u64) -> Result<Self, Error> {
        check_size(bodies)?;
        let mut random = Random::new(seed);
        Ok(Self { kind, layout: SceneBodies::new(kind, bodies, &mut random), random })
    }

    /// Which scene this is.
    pub fn kind(&self) -> SceneKind {
        self.kind
    }

    /// Moves on by one frame.
    pub fn step(&mut self) {
        match &mut self.layout {
            SceneBodies::Circles(circles) if self.kind == SceneKind::Teleport => {
                circles.centers.scatter(&mut self.random);
            }
            SceneBodies::Circles(circles) => circles.centers.step(),
            SceneBodies::Boxes(boxes) => boxes.step(),
            SceneBodies::Bullets { bullets, targets } => {
                bullets.step(&mut self.random);
                targets.centers.step();
            }
        }
    }

    /// Finds this frame's contacts: among the bodies, or between them and the targets.
    ///
    /// # Errors
    /// If there are more candidate pairs than the detector's limit.
    pub fn contacts<'d>(&self, detector: &'d mut Detector) -> Result<&'d [Contact], Error> {
        match self.targets() {
            Some(targets) => detector.contacts_between(self.bodies(), targets.into()),
            None => detector.contacts(self.bodies()),
        }
    }

    /// The bodies in this frame, for a detector.
    pub fn bodies(&self) -> Bodies<'_> {
        self.columns().into()
    }

    /// The bodies in this frame, to read.
    pub fn columns(&self) -> Columns<'_> {
        match &self.layout {
            SceneBodies::Circles(circles) => Columns::of(circles),
            SceneBodies::Boxes(boxes) => Columns::Boxes(boxes.edges.each_ref().map(Vec::as_slice)),
            SceneBodies::Bullets { bullets, .. } => {
                Columns::Circles([&bullets.xs, &bullets.ys, &bullets.radii])
            }
        }
    }

    /// The second set, in a scene whose bodies are tested against it and not against each other.
    pub fn targets(&self) -> Option<Columns<'_>> {
        match &self.layout {
            SceneBodies::Bullets { targets, .. } => Some(Columns::of(targets)),
            _ => None,
        }
    }
}
