//! The fast path for a box among full tiles, held to the general path.

use hitgrid::{
    Aabb, Body, Layers, Mover, QueryFilter, Response, Shape, Side, Sides, TileKind, TileLayer,
    World,
};

use crate::maps::Map;
use crate::support::{Random, seeds, v};

/// A second layer over the map, with what the fast path must take in or give up at.
fn overlay(map: &Map, random: &mut Random) -> TileLayer {
    let mut layer = TileLayer::new(map.layer.tile_size()).unwrap();
    layer.set_origin(map.layer.origin()).unwrap();
    let full = TileKind::full;
    let kinds = [
        full().user_data(3),
        full().at(map.layer.tile_size() * 0.25),
        full().passable(),
        full().solid_sides(Side::MinY),
        TileKind::empty(),
    ];
    for (kind, id) in kinds.into_iter().zip(1u32..) {
        layer.define(id, kind).unwrap();
        layer.set(layer.cell_at(map.place(random)), id).unwrap();
    }
    layer.set_extent(map.layer.filled_range().unwrap()).unwrap();
    layer.set_closed_edges(random.pick(&[Sides::NONE, Sides::ALL])).unwrap();
    layer
}

#[test]
fn a_short_slide_has_the_same_bits_as_the_general_move() {
    let mut by_hits = [0; 3];
    for seed in seeds(400) {
        let random = &mut Random(seed);
        let map = Map::random(random);
        let size = map.shape(random).at([0.0; 2]).unwrap().bounds().size() * 0.5;
        let least = size * random.pick(&[0.0, -0.5, -0.5, 0.3]);
        let shape = Shape::aabb(Aabb::new(least, least + size));
        let mut world = World::new();
        world.insert_tile_layer(overlay(&map, random), Layers::DEFAULT);
        world.insert_tile_layer(map.layer.clone(), Layers::DEFAULT);
        world.insert(Body::new(map.shape(random)).at(map.place(random))).unwrap();

        let mut position = map.place(random);
        for _ in 0..60 {
            let by = map.motion(random);
            let fast = Mover::default().velocity(random.pick(&[by, v(3.0, -0.0), -by]));
            // Only the general path asks for a response to each thing.
            let general = fast.choose(&|_| Response::Slide);
            let [fast, general] = [fast, general].map(|mover| {
                let among_all = world.move_shape(&shape, position, by, mover, QueryFilter::new());
                [map.layer.move_shape(&shape, position, by, mover).unwrap(), among_all.unwrap()]
            });
            // Unlike `==`, the text tells signed zeros apart.
            assert_eq!(format!("{fast:?}"), format!("{general:?}"), "seed {seed}");
            by_hits[fast[0].hits().len().min(2)] += 1;
            position = fast[random.below(2)].position;
        }
    }
    assert!(by_hits.iter().all(|&count| count > 1000), "{by_hits:?}");
}
