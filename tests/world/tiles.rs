//! Tile layers in a world.

use hitgrid::{
    Cell, Error, Hit, Ray, Shape, Side, Target, TileKind, TileLayer, TileLayerId, World,
};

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
