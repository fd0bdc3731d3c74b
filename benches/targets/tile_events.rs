//! What asking for tile events adds to a frame, for bodies that are far from passable tiles.

use hitgrid::scenes::{Scene, SceneKind};
use hitgrid::{Body, TileKind, TileLayer};

use crate::Options;
use crate::detector::{BODIES, scene};
use crate::race::Race;
use crate::results::Results;
use crate::results::Target::Within;
use crate::world::{bodies_of, follow, world_of};

const TILE_SIZE: f32 = 4.0;

pub fn tile_events(options: &Options, results: &mut Results) {
    let start = scene(SceneKind::Uniform, options.size(BODIES));
    let half = ((start.columns().len() as f32).sqrt() / TILE_SIZE) as i32;
    // Pillars all over the scene, and a lake around each corner of it.
    let mut tiles = TileLayer::new([TILE_SIZE; 2]).expect("the size is valid");
    tiles.define('#', TileKind::full()).expect("the kind is valid");
    tiles.define('~', TileKind::full().passable()).expect("the kind is valid");
    for (column, row) in
        (-half..half).flat_map(|row| (-half..half).map(move |column| (column, row)))
    {
        let is_lake = column.abs().min(row.abs()) > half - half / 16;
        if is_lake || (column % 4 == 0 && row % 4 == 0) {
            tiles.set([column, row], if is_lake { '~' } else { '#' }).expect("the kind is defined");
        }
    }
    let with = |ask: fn(Body) -> Body| {
        let mut world = world_of(bodies_of(&start).map(ask));
        world.insert_tile_layer(tiles.clone(), 1);
        move |scene: &Scene| follow(&mut world, scene)
    };
    let race = Race::new(start.clone(), Scene::step).within(std::time::Duration::from_secs(2));
    let times =
        race.with("all ask", with(Body::tile_events)).with("none do", with(|body| body)).run();
    let case = "among walls, with lakes in the corners";
    results.compare("A world's frame with tile events", case, times[0], times[1], Within(1.3, 1.1));
}
