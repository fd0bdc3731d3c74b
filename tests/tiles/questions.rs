//! Overlaps, points, rays and casts, against brute force.

use hitgrid::{Cell, PixelMask, Pose, Ray, Rotation, Shape, Side, TileFilter, TileKind, TileLayer};

use crate::maps::Map;
use crate::oracle::{Blob, Point, wide};
use crate::support::{Random, level, seeds, v};

const ALL: TileFilter = TileFilter::ALL;

fn cells(layer: &TileLayer, shape: &Shape, at: impl Into<Pose>, filter: TileFilter) -> Vec<Cell> {
    layer.query_shape(shape, at, filter).unwrap().map(|tile| tile.cell).collect()
}

#[test]
fn overlapping_tiles_are_those_that_brute_force_finds() {
    for seed in seeds(300) {
        let random = &mut Random(seed);
        let map = Map::random(random);
        for _ in 0..20 {
            let (shape, at) = (map.shape(random), map.place(random));
            let (body, found) = (Blob::of(&shape).at(wide(at)), cells(&map.layer, &shape, at, ALL));
            let within = |gap: f64| map.pieces.iter().filter(move |piece| body.gap(&piece.1) < gap);
            let within = |gap| Vec::from_iter(within.clone()(gap).map(|piece| piece.0));
            let (sure, maybe) = (within(-map.noise()), within(map.noise()));
            assert!(sure.iter().all(|cell| found.contains(cell)), "seed {seed}");
            assert!(found.iter().all(|cell| maybe.contains(cell)), "seed {seed}");
            assert!(found.is_sorted());
            assert_eq!(map.layer.overlaps(&shape, at, ALL).unwrap(), !found.is_empty());
        }
    }
}

#[test]
fn rays_and_casts_stop_where_brute_force_first_finds_solid() {
    let mut hits = 0;
    for seed in seeds(400) {
        let random = &mut Random(seed);
        let map = Map::random(random);
        for round in 0..20 {
            let (from, by) = (map.place(random), map.motion(random));
            let shape = if round % 2 == 0 { Shape::point() } else { map.shape(random) };
            let hit = map.layer.cast_shape(&shape, from, by, ALL).unwrap();
            let context = format!("seed {seed}, {shape:?} at {from:?} by {by:?}: {hit:?}");
            if round % 2 == 0 {
                let ray = Ray::new(from, by).with_max_t(1.0);
                assert_eq!(map.layer.cast_ray(ray, ALL).unwrap(), hit, "{context}");
                let first = map.layer.cast_ray_all(ray, ALL).unwrap().next();
                assert_eq!(first.map(|hit| hit.t), hit.map(|hit| hit.t), "{context}");
            }

            let ([x, y], [dx, dy], body) = (wide(from), wide(by), Blob::of(&shape));
            let at = |t: f32| -> Point { [x + dx * f64::from(t), y + dy * f64::from(t)] };
            let tolerance = f64::from(by.length()) * 1e-6 + map.noise();
            if hit.is_none_or(|hit| !hit.started_inside) {
                let way = body.swept(at(0.0), at(hit.map_or(1.0, |hit| hit.t)));
                assert!(map.depth(&way) <= tolerance, "passes through solid: {context}");
            }
            let Some(hit) = hit else { continue };
            let own = || map.pieces.iter().filter(|piece| piece.0 == hit.tile.cell);
            let touches =
                |blob: &Blob, tolerance| own().any(|piece| blob.is_within(tolerance, &piece.1));
            assert!(touches(&body.at(at(hit.t)), tolerance), "touches nothing: {context}");
            if !hit.started_inside {
                let point = Blob::of(&Shape::point()).at(wide(hit.point));
                assert!(touches(&point, map.spacing), "a point off the tile: {context}");
                assert!(point.is_within(map.spacing + tolerance, &body.at(at(hit.t))), "{context}");
                assert!(hit.normal.dot(by) < 0.0 && (hit.normal.length() - 1.0).abs() < 1e-6);
                hits += 1;
            }
        }
    }
    assert!(hits > 1000, "only {hits} hits");
}

#[test]
fn long_rays_over_scattered_tiles_find_the_nearest() {
    let (mut random, mut layer) = (Random(5), level(1.0, &[]));
    let mut point = move || v(random.between(-900.0, 900.0), random.between(-900.0, 900.0));
    let tiles: Vec<_> = (0..30).map(|_| layer.cell_at(point())).collect();
    tiles.iter().for_each(|&cell| assert!(layer.set(cell, '#').is_ok()));
    for (round, &aim) in tiles.iter().cycle().take(600).enumerate() {
        let from = point() * [1.0, 9.0][round % 2];
        let ray = Ray::new(from, layer.cell_bounds(aim).center() - from + point() * 0.001);
        let each = tiles.iter().filter_map(|&cell| {
            Shape::aabb(layer.cell_bounds(cell)).at([0.0; 2]).unwrap().cast_ray(ray).unwrap()
        });
        let nearest = each.map(|impact| impact.t).reduce(f32::min);
        assert_eq!(layer.cast_ray(ray, ALL).unwrap().map(|hit| hit.t), nearest, "{ray:?}");
    }
}

#[test]
fn seams_are_inside_the_layer_and_its_surface_is_not() {
    let layer = level(10.0, &["../#", "####"]);
    let tile_at = |x, y| layer.query_point([x, y], ALL).unwrap().map(|tile| tile.cell);
    assert_eq!(tile_at(10.0, 15.0), Some(Cell::new(0, 1)));
    assert_eq!(tile_at(30.0, 10.0), Some(Cell::new(2, 0)));
    assert_eq!([tile_at(10.0, 10.0), tile_at(25.0, 5.0), tile_at(20.0, 10.0)], [None; 3]);

    let needle = Shape::segment([0.0, -4.0], [0.0, 4.0]);
    assert_eq!(cells(&layer, &needle, [10.0, 8.0], ALL), [Cell::new(0, 1), Cell::new(1, 1)]);
    assert_eq!(cells(&layer, &needle, [10.0, 6.0], ALL), []);
    let hit = layer.cast_shape(&needle, [10.0, 0.0], [0.0, 12.0], ALL).unwrap().unwrap();
    assert_eq!((hit.t, hit.point), (0.5, v(10.0, 10.0)));

    let cast = |from: [f32; 2], by: [f32; 2]| {
        let hit = layer.cast_ray(Ray::new(from, by), ALL).unwrap();
        hit.map(|hit| (hit.t, hit.side, hit.started_inside))
    };
    assert_eq!(cast([10.0, 0.0], [0.0, 1.0]), Some((10.0, Side::MinY, false)));
    assert_eq!(cast([10.0, 10.0], [0.0, 1.0]), Some((0.0, Side::MinY, false)));
    assert_eq!(cast([10.0, 10.0], [0.0, -1.0]), None);
    assert_eq!(cast([-5.0, 20.0], [1.0, 0.0]), None);
    assert_eq!(cast([0.0, 10.0], [1.0, 0.0]).unwrap().0, 20.0);
    assert!(cast([10.0, 15.0], [0.0, -1.0]).unwrap().2);
}

#[test]
fn filters_choose_passable_tiles_and_whole_cells() {
    let (layer, probe) = (level(10.0, &["~/"]), Shape::rectangle([4.0, 2.0]));
    let found = |filter| cells(&layer, &probe, [10.0, 2.0], filter);
    assert_eq!((found(ALL), found(TileFilter::SOLID)), (vec![Cell::new(0, 0)], vec![]));
    assert_eq!(found(TileFilter::SOLID.by_cell()), [Cell::new(1, 0)]);
    assert_eq!(found(TileFilter::PASSABLE.by_cell()), [Cell::new(0, 0)]);
}

#[test]
fn all_hits_of_a_ray_are_its_ways_into_each_solid() {
    let layer = level(10.0, &[".##.~~~#-.#", ".##.~~~#-.#"]);
    for y in [5.0, 10.0] {
        let hits = layer.cast_ray_all(Ray::new([0.0, y], [1.0, 0.0]), ALL).unwrap();
        assert_eq!(hits.map(|hit| hit.t).collect::<Vec<_>>(), [10.0, 40.0, 70.0, 100.0]);
    }
}

#[test]
fn a_one_way_tile_stops_only_rays_at_its_solid_side() {
    let layer = level(10.0, &["--"]);
    for x in [5.0, 10.0] {
        let cast =
            |y, dy| layer.cast_ray(Ray::new([x, y], [0.0, dy]), ALL).unwrap().map(|hit| hit.t);
        assert_eq!([cast(-3.0, 1.0), cast(13.0, -1.0), cast(3.0, 1.0)], [Some(3.0), None, None]);
    }
}

#[test]
fn a_mask_body_overlaps_the_tiles_that_its_pixels_do() {
    let mut random = Random(3);
    let mut mask = |side: u32| {
        let bits: Vec<bool> = (0..side * side).map(|_| random.below(9) == 0).collect();
        PixelMask::from_bits(side, side, &bits).unwrap()
    };
    let (sprite, terrain) = (mask(6), TileKind::mask(mask(8)));
    let legend = [('m', terrain.clone()), ('f', terrain.flipped_diagonally())];
    let layer = TileLayer::from_rows([8.0, 8.0], &["mf#", "f.m"], legend).unwrap();
    let pixels = sprite.rectangles().map(|edges| (Shape::aabb(edges), [-3.0, -3.0]));
    let (as_parts, as_mask) = (Shape::compound(pixels).unwrap(), Shape::mask(sprite.clone()));
    let mut found = 0;
    for round in 0..2000 {
        let at = v(random.below(120) as f32, random.below(80) as f32) / 4.0 - v(3.0, 3.0);
        let pose = Pose::new(at, Rotation::from_degrees([0.0, 0.0, 90.0, 33.0][round % 4]));
        let expected = cells(&layer, &as_parts, pose, ALL);
        assert_eq!(cells(&layer, &as_mask, pose, ALL), expected, "{pose:?}");
        found += expected.len();
    }
    assert!(found > 500);
}
