//! The targets for the mover: short slides of a box, spread over a map of random walls.
//! Each contender counts the moves that hit something.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::hint::black_box;

use hitgrid::{Response, Shape, TileKind, TileLayer, Vec2};
use rapier2d::control::{CharacterLength, KinematicCharacterController};
use rapier2d::prelude::{ColliderBuilder, Cuboid, PhysicsWorld, Pose, Vector};

use crate::Options;
use crate::race::{Race, fastest};
use crate::rapier::vector;
use crate::results::Results;
use crate::results::Target::{Faster, Within};

const TILE: f32 = 16.0;
const BOX: f32 = 12.0;
const TILES_PER_WALL: usize = 5;
const MOVES: usize = 1000;

fn random(seed: (usize, usize)) -> usize {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(seed) as usize
}

struct Map {
    side: usize,
    /// 1 for a wall, row by row.
    ids: Vec<u8>,
    /// Where each move starts, and its displacement.
    moves: Vec<(Vec2, Vec2)>,
}

impl Map {
    fn new(side: usize) -> Self {
        let ids =
            (0..side * side).map(|cell| random((0, cell)).is_multiple_of(TILES_PER_WALL).into());
        let mut map = Self { side, ids: ids.collect(), moves: Vec::new() };
        let cells =
            (0..).map(|at| random((1, at)) % (side * side)).filter(|&cell| map.ids[cell] == 0);
        // The fractions keep a move from ending at a wall or grazing a corner, where rapier's
        // margin would make it disagree.
        let part = |seed, fraction: f32| (random(seed) % 16) as f32 - 8.0 + fraction;
        let slide =
            |(at, cell)| (map.center(cell), Vec2::new(part((2, at), 0.5), part((3, at), 0.25)));
        map.moves = cells.take(MOVES).enumerate().map(slide).collect();
        map
    }

    fn center(&self, cell: usize) -> Vec2 {
        Vec2::new((cell % self.side) as f32 + 0.5, (cell / self.side) as f32 + 0.5) * TILE
    }

    fn walls(&self) -> impl Iterator<Item = usize> {
        (0..self.ids.len()).filter(|&cell| self.ids[cell] == 1)
    }

    fn ours(&self) -> impl FnMut(&()) -> usize {
        let layer = TileLayer::from_ids([TILE, TILE], self.side, &self.ids, |_| TileKind::full());
        let (layer, shape) = (layer.expect("the map is valid"), Shape::rectangle([BOX, BOX]));
        move |()| {
            let is_hit = |&&(start, by): &&(Vec2, Vec2)| {
                let moved = layer.move_shape(&shape, start, by, Response::Slide).expect("valid");
                !black_box(moved).hits().is_empty()
            };
            self.moves.iter().filter(is_hit).count()
        }
    }

    /// The controller only slides here: it neither snaps to the ground nor minds slopes.
    fn rapier(
        &self,
        colliders: impl IntoIterator<Item = ColliderBuilder>,
    ) -> impl FnMut(&()) -> usize {
        let mut world = PhysicsWorld::new();
        for collider in colliders {
            world.colliders.insert(collider);
        }
        world.detect_collisions(&(), &());
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(0.01),
            snap_to_ground: None,
            max_slope_climb_angle: std::f32::consts::PI,
            min_slope_slide_angle: 0.0,
            ..Default::default()
        };
        move |()| {
            let (queries, shape) = (world.query_pipeline(), Cuboid::new(Vector::splat(BOX / 2.0)));
            let is_hit = |&&(start, by): &&(Vec2, Vec2)| {
                let (start, mut hit) = (Pose::from_translation(vector(start)), false);
                black_box(controller.move_shape(
                    1.0 / 60.0,
                    &queries,
                    &shape,
                    &start,
                    vector(by),
                    |_| hit = true,
                ));
                hit
            };
            self.moves.iter().filter(is_hit).count()
        }
    }
}

pub fn mover(options: &Options, results: &mut Results) {
    let (small, large) = (Map::new(64), Map::new(options.size(4096)));
    let times = Race::new((), |()| {})
        .unlike()
        .with("4096²:", large.ours())
        .with("64²:", small.ours())
        .run();
    results.compare("A move on a large map", "1,000 slides", times[0], times[1], Within(1.5, 1.5));

    let cuboid = |cell| {
        ColliderBuilder::cuboid(TILE / 2.0, TILE / 2.0).translation(vector(small.center(cell)))
    };
    // rapier's voxel shape is left out: with it, the controller misses a fifth of these hits.
    let parts = small.walls().map(cuboid).map(|part| (part.position, part.shape)).collect();
    let times = Race::new((), |()| {})
        .with("tiles", small.ours())
        .with("rapier cuboids", small.rapier(small.walls().map(cuboid)))
        .with("rapier compound", small.rapier([ColliderBuilder::compound(parts)]))
        .run();
    let rapier = fastest(&times, &["rapier cuboids", "rapier compound"]).expect("both ran");
    let name = "A move against rapier's character controller";
    results.compare(name, "1,000 slides, 64²", times[0], rapier, Faster(10.0, 10.0));
    crate::walkers::walkers(results);
}
