//! The targets for crowds: a round of `separate`, and a whole step of the `horde` example.

#[path = "../../examples/horde/actors.rs"]
mod actors;
#[allow(dead_code, reason = "the window uses the rest")]
#[path = "../../examples/arcade/game.rs"]
mod arcade;
#[path = "../../examples/horde/level.rs"]
mod level;
mod on_rapier;
#[allow(dead_code, reason = "the window and the script use the rest")]
#[path = "../../examples/horde/rules.rs"]
mod rules;

use std::cell::RefCell;

use hitgrid::scenes::SceneKind;
use hitgrid::{Detector, Layers, Strategy, TileKind, TileLayer, World};

use self::actors::WALKER_RADIUS;
use self::arcade::{Game, Input};
use self::level::Random;
use self::on_rapier::{Crowding, RapierHorde};
use self::rules::{FULL_SCALE, Horde};
use crate::Options;
use crate::detector::{BODIES, scene};
use crate::figures::grouped;
use crate::peers::{self, Circles};
use crate::race::{Race, fastest, timed};
use crate::results::Results;
use crate::results::Target::{Faster, Within};
use crate::world::{bodies_of, circles, world_of};

/// By this step, the enemies have packed around the player.
const WARM_STEPS: usize = 800;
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
    let ids = Vec::from_iter((0..side * side).map(|_| random.share() < WALL_SHARE));
    let tiles = TileLayer::from_ids([TILE, TILE], side, &ids, |_| TileKind::full());
    let mut tiles = tiles.expect("the map is valid");
    tiles.set_origin(bounds.min).expect("the origin is valid");
    tiles
}

pub fn whole_step(options: &Options, results: &mut Results) {
    let scale = if options.shrink == 1 { FULL_SCALE } else { 1 };
    let game = RefCell::new(Horde::at_scale(scale).expect("the level is valid"));
    let step = |(): &()| {
        game.borrow_mut().step(Input::NONE).expect("the step is valid");
        0
    };
    (0..options.size(WARM_STEPS)).for_each(|_| _ = step(&()));
    let enemies = game.borrow().actors.walkers.len() - 1;
    let case = format!("{} enemies", grouped(enemies));

    // rapier has a race of its own, since it would evict the detector's memory from the cache.
    let (mut detector, radii) = (Detector::default(), vec![WALKER_RADIUS; enemies]);
    let detect = |(): &()| {
        let game = game.borrow();
        let (xs, ys) = game.world.positions();
        detector.circles(&xs[1..=enemies], &ys[1..=enemies], &radii).expect("they are valid").len()
    };
    let times = Race::new((), |()| {}).unlike().with("step", step).with("detector", detect).run();
    results.compare("The horde's whole step", &case, times[0], times[1], Within(20.0, 10.0));

    let [mut solved, mut by_hand] =
        [Crowding::Solver, Crowding::ByHand].map(|how| RapierHorde::new(&game.borrow(), how));
    let names = ["rapier's solver", "rapier's contacts"];
    let times = Race::new((), |()| {})
        .unlike()
        .with("step", step)
        .with(names[0], |()| solved.step())
        .with(names[1], |()| by_hand.step())
        .run();
    let rapier = fastest(&times, &names).expect("both ran");
    results.compare("The horde against rapier", &case, times[0], rapier, Faster(1.0, 1.0));
    results.program(format!("The horde game, {case}"), times[0], rapier);
}
