//! Tile layers in a world.

use hitgrid::{
    Cell, CellRange, Error, Hit, Ray, Shape, Side, Target, TileFilter, TileKind, TileLayer,
    TileLayerId, World,
};

use crate::long_run::Random;
use crate::{ALL, add, area, ball, pairs};

/// Water in column 2 and a wall in column 4 of one layer, and a wall in column 6 of another.
fn level() -> (World, [TileLayerId; 2]) {
    let water = ('~', TileKind::full().passable());
    let near = TileLayer::from_rows([10.0, 10.0], &["..~.#"], [water]).unwrap();
    let mut far = TileLayer::from_rows([10.0, 10.0], &["......#"], []).unwrap();
    far.set_name("far");
    let mut world = World::new();
    let ids = [world.insert_tile_layer(near, 1), world.insert_tile_layer(far, 2)];
    (world, ids)
}

fn place(target: Target) -> Option<(TileLayerId, i32)> {
    target.tile().map(|tile| (tile.layer, tile.cell.column))
}

#[test]
fn overlap_queries_list_bodies_and_then_tiles() {
    let (mut world, [near, far]) = level();
    let [body] = add(&mut world, [ball(45.0, 5.0, 1.0)]);
    let strip = area([0.0, 99.0], [4.0, 6.0]);
    let found = world.query_box(strip, ALL).unwrap();
    assert_eq!(found[0], Target::Body(body));
    assert_eq!(Vec::from_iter(found.filter_map(place)), [(near, 2), (near, 4), (far, 6)]);
    let solid = world.query_shape(&Shape::aabb(strip), [0.0, 0.0], ALL.solid_only().mask(1));
    assert_eq!(Vec::from_iter(solid.unwrap().map(place)), [None, Some((near, 4))]);
    assert_eq!(
        Vec::from_iter(world.query_point([65.0, 5.0], ALL).unwrap().map(place)),
        [Some((far, 6))]
    );

    let fits = |x: f32| world.fits(&Shape::circle(5.0), [x, 5.0], ALL).unwrap();
    assert_eq!([25.0, 35.0, 35.1, 55.0, 65.0].map(fits), [true, true, false, true, false]);
    assert_eq!(pairs(&mut world), []);
}

#[test]
fn casts_name_the_layer_cell_kind_and_side() {
    let (mut world, [near, far]) = level();
    let ray = Ray::new([0.0, 5.0], [1.0, 0.0]);
    let hit = world.cast_ray(ray, ALL.solid_only()).unwrap().unwrap();
    let tile = hit.target.tile().unwrap();
    assert_eq!((tile.layer, tile.cell, tile.kind), (near, Cell::new(4, 0), '#'.into()));
    assert_eq!((hit.t, hit.side), (40.0, Side::MinX));
    let only_far = |target: Target| place(target).is_some_and(|place| place.0 == far);
    assert_eq!(world.cast_ray(ray, ALL.predicate(&only_far)).unwrap().unwrap().t, 60.0);
    let cast = world.cast_shape(&Shape::circle(2.0), [0.0, 5.0], [116.0, 0.0], ALL.mask(2));
    assert_eq!(cast.unwrap().map(|hit| (hit.t, place(hit.target))), Some((0.5, Some((far, 6)))));

    let [body] = add(&mut world, [ball(41.0, 5.0, 1.0)]);
    let all = world.cast_ray_all(ray, ALL).unwrap().map(|hit| (hit.t, hit.target.body()));
    assert_eq!(Vec::from_iter(all), [(20.0, None), (40.0, Some(body)), (40.0, None), (60.0, None)]);
    assert_eq!(world.cast_ray(ray, ALL.solid_only()).unwrap().unwrap().target, Target::Body(body));
}

#[test]
fn a_fast_body_meets_the_tiles_in_its_mask() {
    let (mut world, [near, _]) = level();
    let [bullet] = add(&mut world, [ball(0.0, 5.0, 4.0).fast().mask(1)]);
    world.set_position(bullet, [128.0, 5.0]).unwrap();
    world.update().unwrap();
    let met = world.impacts().iter().map(|impact| (impact.position.x, place(impact.hit.target)));
    assert_eq!(Vec::from_iter(met), [(16.0, Some((near, 2))), (36.0, Some((near, 4)))]);
}

#[test]
fn edits_show_at_once_and_leave_a_clone_alone() {
    let (mut world, [near, far]) = level();
    let snapshot = world.clone();
    let wall = |world: &World| {
        let hit = world.cast_ray(Ray::new([0.0, 5.0], [1.0, 0.0]), ALL.solid_only());
        hit.unwrap().map(|Hit { t, .. }| t)
    };
    world.tile_layer_mut(near).unwrap().remove([4, 0]);
    assert_eq!((wall(&world), wall(&snapshot)), (Some(60.0), Some(40.0)));

    assert_eq!((world.find_tile_layer("far"), world.find_tile_layer("sky")), (Some(far), None));
    let layer = world.remove_tile_layer(far).unwrap();
    assert_eq!(wall(&world), None);
    assert_ne!(world.insert_tile_layer(layer, 2), far);
    assert_eq!(world.tile_layer(far).err(), Some(Error::NoSuchTileLayer(far)));
}

#[test]
fn many_layers_answer_as_each_does_alone_through_every_kind_of_edit() {
    let mut random = Random(4);
    let overhanging = TileKind::shape(Shape::aabb(area([-5.0, 7.0], [0.0, 1.0])));
    let new_layer = |random: &mut Random| {
        let rows = ["#.#", ".-#"];
        let rows = if random.one_in(8) { &rows[..0] } else { &rows[..] };
        let mut layer = TileLayer::new([2.0, 2.0]).unwrap();
        layer.define('#', TileKind::full()).unwrap();
        layer.define('-', overhanging.clone()).unwrap();
        for (row, symbols) in (0..).zip(rows) {
            (0..).zip(symbols.chars()).for_each(|(at, id)| _ = layer.set([at, row], id).unwrap());
        }
        layer.set_origin(random.point(30.0)).unwrap();
        layer
    };
    let (mut world, mut snapshot, mut hits) = (World::new(), World::new(), 0);
    for step in 0..600 {
        let ids = Vec::from_iter(world.tile_layers().map(|layer| layer.0));
        let (id, choice) = (ids.get(random.below(ids.len())).copied(), random.below(16));
        match (id, choice) {
            (None, _) | (_, 0 | 1) => _ = world.insert_tile_layer(new_layer(&mut random), 1),
            (Some(id), 2) => _ = world.remove_tile_layer(id).unwrap(),
            (Some(id), 3) => world.set_tile_layer_bits(id, random.below(4) as u32).unwrap(),
            (Some(id), _) => {
                let layer = world.tile_layer_mut(id).unwrap();
                let cell = [random.below(30) as i32 - 15, random.below(30) as i32 - 15];
                match choice {
                    4..8 => layer.set_origin(random.point(30.0)).unwrap(),
                    8..14 => _ = layer.set(cell, '#').unwrap(),
                    14 => *layer = new_layer(&mut random),
                    _ => {
                        layer.set_extent(CellRange::new([-25, -25], [25, 25])).unwrap();
                        layer.set_closed_edges(Side::ALL[random.below(4)]).unwrap();
                    }
                }
            }
        }
        match step % 100 {
            50 => snapshot.clone_from(&world),
            60 => world.clone_from(&snapshot),
            _ => {}
        }

        let seen = || world.tile_layers().filter(|layer| layer.2.intersects(1.into()));
        let (filter, at, ball) = (ALL.mask(1), random.point(35.0), Shape::circle(3.0));
        let expected = seen().flat_map(|(id, layer, _)| {
            let mut alone = World::new();
            alone.insert_tile_layer(layer.clone(), 1);
            alone.query_shape(&ball, at, ALL).unwrap().map(move |t| (id, t.tile().unwrap().cell))
        });
        let name = |target: Target| target.tile().map(|tile| (tile.layer, tile.cell)).unwrap();
        let found = world.query_shape(&ball, at, filter).unwrap().map(name);
        let expected = Vec::from_iter(expected);
        assert_eq!(Vec::from_iter(found), expected, "step {step}");
        assert_eq!(world.fits(&ball, at, filter).unwrap(), expected.is_empty());

        let ray = Ray::new(at, random.point(1.5));
        let firsts = seen().filter_map(|(id, layer, _)| {
            layer
                .cast_ray(ray, TileFilter::ALL)
                .unwrap()
                .map(|hit| (hit.t, !hit.started_inside, (id, hit.tile.cell)))
        });
        let expected = firsts.min_by(|a, b| a.partial_cmp(b).unwrap());
        let first = world.cast_ray(ray, filter).unwrap();
        assert_eq!(
            first.map(|hit| (hit.t, !hit.started_inside, name(hit.target))),
            expected,
            "step {step}"
        );
        let all = seen().map(|layer| layer.1.cast_ray_all(ray, TileFilter::ALL).unwrap().len());
        assert_eq!(world.cast_ray_all(ray, filter).unwrap().len(), all.sum::<usize>());
        hits += usize::from(first.is_some());
    }
    assert!(hits > 200 && world.tile_layers().len() > 10, "{hits} hits in {world:?}");
}
