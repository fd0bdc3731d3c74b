//! Where each scene puts its bodies, and how large they are.

use super::bullets::Bullets;
use super::kind::SceneKind;
use super::motion::Drift;
use super::random::Random;
use crate::geometry::Vec2;

const RADIUS: f32 = 0.5;
const ISLANDS_SIDE: f32 = 100_000.0;
const FAR_AWAY: Vec2 = Vec2::new(9e8, -9e8);
const RESTING_PER_MOVER: usize = 20;
const GIANTS: usize = 8;
const TARGETS: usize = 16;
const THICKNESS: f32 = 0.25;

#[derive(Clone, Debug)]
pub(super) struct Circles {
    pub centers: Drift,
    pub radii: Vec<f32>,
}

#[derive(Clone, Debug)]
pub(super) struct Boxes {
    centers: Drift,
    half_sizes: Vec<Vec2>,
    /// `min_x`, `min_y`, `max_x` and `max_y`.
    pub edges: [Vec<f32>; 4],
}

impl Boxes {
    fn thin(count: usize, side: f32, random: &mut Random) -> Self {
        let half_size = |_| {
            let length = libm::exp2f(random.between(2.0, 6.0));
            let along_x = Vec2::new(length, THICKNESS) / 2.0;
            if random.below(2) == 0 { along_x } else { Vec2::new(along_x.y, along_x.x) }
        };
        let mut boxes = Self {
            half_sizes: (0..count).map(half_size).collect(),
            centers: Drift::in_square(count, side, random),
            edges: std::array::from_fn(|_| vec![0.0; count]),
        };
        boxes.place_edges();
        boxes
    }

    pub fn step(&mut self) {
        self.centers.step();
        self.place_edges();
    }

    fn place_edges(&mut self) {
        let [min_x, min_y, max_x, max_y] = &mut self.edges;
        for (body, &half_size) in self.half_sizes.iter().enumerate() {
            let center = self.centers.position(body);
            (min_x[body], min_y[body]) = (center - half_size).into();
            (max_x[body], max_y[body]) = (center + half_size).into();
        }
    }
}

#[derive(Clone, Debug)]
pub(super) enum SceneBodies {
    Circles(Circles),
    Boxes(Boxes),
    Bullets { bullets: Bullets, targets: Circles },
}

impl SceneBodies {
    pub fn new(kind: SceneKind, count: usize, random: &mut Random) -> Self {
        let s = (count as f32).sqrt();
        let line = 2.0 * count as f32;
        let centers = match kind {
            SceneKind::Uniform
            | SceneKind::Resting
            | SceneKind::Far
            | SceneKind::Giants
            | SceneKind::Teleport => Drift::in_square(count, 2.0 * s, random),
            SceneKind::Dense => Drift::in_square(count, s, random),
            SceneKind::Mixed => Drift::in_square(count, 3.0 * s, random),
            SceneKind::Clustered => Drift::in_clusters(count, 16.0 * s, s / 14.0, random),
            SceneKind::Islands => Drift::in_clusters(count, ISLANDS_SIDE, s / 14.0, random),
            SceneKind::Line => Drift::in_rectangle(count, Vec2::X * line, random),
            SceneKind::Shaft => Drift::in_rectangle(count, Vec2::Y * line, random),
            SceneKind::Thin => return Self::Boxes(Boxes::thin(count, 16.0 * s, random)),
            SceneKind::Bullets => {
                let centers = Drift::in_square(TARGETS, 2.0 * s, random);
                let targets = Circles { centers, radii: vec![s / 20.0; TARGETS] };
                return Self::Bullets { bullets: Bullets::new(count, 2.0 * s, random), targets };
            }
        };
        let mut circles = Circles { centers, radii: vec![RADIUS; count] };
        circles.apply_special_cases(kind, random);
        Self::Circles(circles)
    }
}

impl Circles {
    /// Applies a scene's special cases: unequal radii, or bodies that do not move.
    fn apply_special_cases(&mut self, kind: SceneKind, random: &mut Random) {
        let count = self.radii.len();
        match kind {
            SceneKind::Mixed => self.radii.fill_with(|| (0.25 / random.unit().sqrt()).min(64.0)),
            SceneKind::Resting => {
                for body in (0..count).filter(|body| body % RESTING_PER_MOVER != 0) {
                    self.centers.pin(body, self.centers.position(body));
                }
            }
            SceneKind::Far if count > 0 => self.centers.pin(random.below(count), FAR_AWAY),
            SceneKind::Giants if count > 0 => {
                for _ in 0..GIANTS {
                    self.radii[random.below(count)] = (count as f32).sqrt() / 4.0;
                }
            }
            _ => {}
        }
    }
}
