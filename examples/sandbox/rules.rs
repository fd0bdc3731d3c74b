//! A benchmark scene, moved through a world so that it can be queried.

use hitgrid::scenes::{Columns, Scene, SceneKind};
use hitgrid::{Aabb, Body, BodyHandle, Hit, QueryFilter, Ray, Shape, Strategy, Vec2, World};

use crate::arcade::Result;

const COUNTS: [usize; 6] = [1_000, 5_000, 20_000, 50_000, 100_000, 200_000];
/// With more bodies than this, brute force would freeze the window.
const MAX_BRUTE_FORCE_BODIES: usize = 20_000;
const PROBES: [Probe; 4] = [Probe::Circle, Probe::Box, Probe::Capsule, Probe::Arrow];
const SEED: u64 = 1;

const BODIES: u32 = 0b01;
const TARGETS: u32 = 0b10;

/// The shape that the mouse drags.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    Circle,
    Box,
    Capsule,
    Arrow,
}

impl Probe {
    fn shape(self, reach: f32) -> Result<Shape> {
        let arrow = [[1.0, 0.0], [-1.0, 1.0], [-0.4, 0.0], [-1.0, -1.0]];
        Ok(match self {
            Self::Circle => Shape::circle(reach),
            Self::Box => Shape::rectangle([2.0 * reach, 1.5 * reach]),
            Self::Capsule => Shape::capsule([-reach, reach / 2.0], [reach, 0.0], reach / 2.0),
            Self::Arrow => Shape::polygon(arrow.map(|corner| Vec2::from(corner) * reach))?,
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Settings {
    pub strategy: Strategy,
    pub scene: SceneKind,
    pub count: usize,
    pub probe: Probe,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            strategy: Strategy::Auto,
            scene: SceneKind::Uniform,
            count: 20_000,
            probe: PROBES[0],
        }
    }
}

impl Settings {
    /// Moves each setting along its list of choices.
    pub fn turned(self, [strategy, scene, count, probe]: [isize; 4]) -> Self {
        fn turn<T: Copy + PartialEq>(choices: &[T], now: T, by: isize) -> T {
            let index = choices.iter().position(|&choice| choice == now).unwrap_or(0);
            choices[(index as isize + by).rem_euclid(choices.len() as isize) as usize]
        }
        Self {
            strategy: turn(Strategy::ALL, self.strategy, strategy),
            scene: turn(SceneKind::ALL, self.scene, scene),
            count: turn(&COUNTS, self.count, count),
            probe: turn(&PROBES, self.probe, probe),
        }
    }

    fn bodies(self) -> usize {
        match self.strategy {
            Strategy::BruteForce => self.count.min(MAX_BRUTE_FORCE_BODIES),
            _ => self.count,
        }
    }
}

pub struct Sandbox {
    pub settings: Settings,
    scene: Scene,
    pub world: World,
    /// Where nearly all of the bodies began.
    pub home: Aabb,
    pub probe: Shape,
    pub probe_position: Vec2,
    pub ray_origin: Vec2,
    pub ray_end: Vec2,
}

impl Sandbox {
    pub fn new(settings: Settings) -> Result<Self> {
        let scene = Scene::new(settings.scene, settings.bodies(), SEED)?;
        let mut world = World::with_strategy(settings.strategy);
        let mask = if scene.targets().is_some() { TARGETS } else { BODIES };
        for (shape, center) in members(scene.columns()) {
            world.insert(Body::new(shape).at(center).layers(BODIES).mask(mask))?;
        }
        for (shape, center) in scene.targets().into_iter().flat_map(members) {
            world.insert(Body::new(shape).at(center).layers(TARGETS).mask(BODIES))?;
        }
        world.update()?;

        let (xs, ys) = world.positions();
        let ([left, right], [top, bottom]) = (span(xs), span(ys));
        let home = Aabb::new([left, top], [right, bottom]);
        let at = |x: f32, y: f32| home.min + Vec2::new(home.size().x * x, home.size().y * y);
        Ok(Self {
            probe: settings.probe.shape(probe_reach(home))?,
            probe_position: at(0.7, 0.7),
            ray_origin: at(0.1, 0.6),
            ray_end: at(0.8, 0.2),
            settings,
            scene,
            world,
            home,
        })
    }

    /// Applies the settings, and says whether that took a new scene.
    pub fn change(&mut self, settings: Settings) -> Result<bool> {
        let old = self.settings;
        let is_new = (settings.scene, settings.bodies()) != (old.scene, old.bodies());
        if is_new {
            *self = Self::new(settings)?;
        } else if settings != old {
            self.settings = settings;
            self.probe = settings.probe.shape(probe_reach(self.home))?;
            self.world.set_strategy(settings.strategy);
            self.world.update()?;
        }
        Ok(is_new)
    }

    pub fn step(&mut self) -> Result {
        self.scene.step();
        let sets = [self.scene.columns()].into_iter().chain(self.scene.targets());
        let (xs, ys): (Vec<f32>, Vec<f32>) =
            sets.flat_map(members).map(|(_, center)| (center.x, center.y)).unzip();
        self.world.set_positions(&xs, &ys)?;
        Ok(self.world.update()?)
    }

    pub fn ray(&self) -> Ray {
        Ray::between(self.ray_origin, self.ray_end)
    }

    pub fn first_hit(&self) -> Result<Option<Hit>> {
        Ok(self.world.cast_ray(self.ray(), QueryFilter::new())?)
    }

    pub fn on_ray(&self) -> Result<Vec<BodyHandle>> {
        let hits = self.world.cast_ray_all(self.ray(), QueryFilter::new())?;
        Ok(hits.filter_map(|hit| hit.target.body()).collect())
    }

    pub fn in_probe(&self) -> Result<Vec<BodyHandle>> {
        let found = self.world.query_shape(&self.probe, self.probe_position, QueryFilter::new())?;
        Ok(found.filter_map(|target| target.body()).collect())
    }
}

/// The shape and the center of each body in a scene's columns.
fn members(columns: Columns<'_>) -> impl Iterator<Item = (Shape, Vec2)> {
    (0..columns.len()).map(move |row| match columns {
        Columns::Circles([xs, ys, radii]) => {
            (Shape::circle(radii[row]), Vec2::new(xs[row], ys[row]))
        }
        Columns::Boxes([left, top, right, bottom]) => {
            let edges = Aabb::new([left[row], top[row]], [right[row], bottom[row]]);
            (Shape::rectangle(edges.size()), edges.center())
        }
    })
}

/// The range of the values with a margin. It leaves out the extremes, as one may be very far away.
fn span(values: &[f32]) -> [f32; 2] {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f32::total_cmp);
    let (least, most) = (sorted[1], sorted[sorted.len() - 2]);
    let margin = 2.0 + (most - least) / 50.0;
    [least - margin, most + margin]
}

fn probe_reach(home: Aabb) -> f32 {
    home.size().x.max(home.size().y) / 14.0
}
