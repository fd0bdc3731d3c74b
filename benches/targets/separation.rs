//! A round of `separate`, against the detector's frame.

use hitgrid::scenes::SceneKind;
use hitgrid::{Layers, Strategy, TileKind, TileLayer, World};

use crate::Options;
use crate::detector::{BODIES, scene};
use crate::peers::{self, Circles};
use crate::race::{Race, timed};
use crate::random::Random;
use crate::results::Results;
use crate::results::Target::Within;
use crate::world::{bodies_of, circles, world_of};

const ROUNDS: u32 = 4;
/// The tiles among the bodies are this wide, and fill this share of the cells.
const TILE: f32 = 3.2;
const WALL_SHARE: f32 = 0.05;

/// A round includes its share of the last search, which only measures what is left.
pub fn separation(options: &Options, results: &mut Results) {
    for kind in [SceneKind::Uniform, SceneKind::Dense] {
        let scene = scene(kind, options.size(BODIES));
        let open = world_of(bodies_of(&scene));
        let mut tiled = open.clone();
        tiled.insert_tile_layer(scattered_tiles(&open), Layers::DEFAULT);
        let round = |mut world: World| {
            move |scene: &_| {
                let Circles([xs, ys, _]) = circles(scene);
                world.set_positions(xs, ys).expect("the scene is valid");
                let mut lap =
                    timed(|| world.separate(ROUNDS).expect("it is valid").rounds as usize);
                lap.time /= lap.found.max(1) as u32;
                lap
            }
        };
        let times = Race::new(scene, |scene| scene.step())
            .unlike()
            .with_own_clock("round", round(open))
            .with_own_clock("round", round(tiled))
            .with("detector", peers::hitgrid(Strategy::Auto))
            .run();
        for (case, ours) in [("no tiles", times[0]), ("among tiles", times[1])] {
            let (name, case) = ("A round of `separate(4)`", format!("{}, {case}", kind.name()));
            results.compare(name, &case, ours, times[2], Within(3.0, 1.5));
        }
    }
}

fn scattered_tiles(world: &World) -> TileLayer {
    let bounds = world.bodies().map(|body| body.bounds()).reduce(|a, b| a.union(b));
    let bounds = bounds.expect("there are bodies");
    let (side, mut random) = ((bounds.size().x / TILE) as usize + 1, Random(1));
    let ids = Vec::from_iter((0..side * side).map(|_| random.unit() < WALL_SHARE));
    let tiles = TileLayer::from_ids([TILE, TILE], side, &ids, |_| TileKind::full());
    let mut tiles = tiles.expect("the map is valid");
    tiles.set_origin(bounds.min).expect("the origin is valid");
    tiles
}
