//! Maps from real projects, against their expected contents and against the tiled crate.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::*;

/// Each map's path and what is expected of it.
pub fn real_maps() -> Vec<(PathBuf, Value)> {
    let data =
        std::env::var_os("HITGRID_TEST_DATA").expect("HITGRID_TEST_DATA names the data folder");
    let folder = PathBuf::from(data).join("tiled");
    let expected: Value =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let maps = expected
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, value)| (folder.join(name), value.clone()));
    let maps: Vec<_> = maps.collect();
    assert!(!maps.is_empty());
    maps
}

fn assert_has(found: &[Value], expected: &Value, path: &std::path::Path) {
    assert_eq!(found.len(), expected.as_array().unwrap().len(), "{path:?}");
    for (index, layer) in found.iter().enumerate() {
        for (key, value) in layer.as_object().unwrap() {
            assert_eq!(value, &expected[index][key], "{path:?}, layer {index}, {key}");
        }
    }
}

fn facts_of_tiles(layer: &hitgrid::tiled::Layer<TileLayer>) -> Value {
    let tiles = layer.tiles();
    let with_bits = |bits: u32| tiles.tiles().filter(|tile| tile.kind.get() & bits != 0).count();
    let cells: Vec<_> = tiles.tiles().map(|tile| layer.tiled_cell(tile.cell)).collect();
    let (xs, ys) = (cells.iter().map(|cell| cell.column), cells.iter().map(|cell| cell.row));
    let bounds = (!cells.is_empty()).then(|| {
        json!({"min_x": xs.clone().min(), "min_y": ys.clone().min(), "max_x": xs.max(), "max_y": ys.max()})
    });
    json!({
        "name": layer.name(), "groups": layer.groups().collect::<Vec<_>>(), "non_empty": tiles.len(),
        "offset": <[f32; 2]>::from(tiles.origin()), "bounds": bounds,
        "flipped": with_bits(7 << 29), "flipped_diagonally": with_bits(1 << 29),
    })
}

fn facts_of_objects(layer: &hitgrid::tiled::Layer<Vec<Object>>) -> Value {
    let mut kinds = std::collections::BTreeMap::<_, usize>::new();
    for object in layer.objects() {
        *kinds
            .entry(format!("{:?}", object.kind()).to_lowercase().replace("angle", ""))
            .or_default() += 1;
    }
    let rotated =
        layer.objects().iter().filter(|object| object.rotation().radians() != 0.0).count();
    json!({
        "name": layer.name(), "groups": layer.groups().collect::<Vec<_>>(),
        "objects": layer.objects().len(), "kinds": kinds, "rotated": rotated,
    })
}

#[test]
#[ignore = "needs HITGRID_TEST_DATA"]
fn real_maps_hold_what_is_expected_whatever_is_solid() {
    for (path, expected) in real_maps() {
        for choice in
            [TileSolid::Cell, TileSolid::Shapes, TileSolid::ShapesOrCell, TileSolid::Alpha]
        {
            let map = solid(choice).load(&path).unwrap();
            assert_eq!(format!("{:?}", map.orientation()).to_lowercase(), expected["orientation"]);
            assert_eq!(json!(map.tile_size()), expected["tile_size"]);
            assert_eq!(map.size().is_none(), expected["infinite"]);
            let layers: Vec<_> = map.tile_layers().iter().map(facts_of_tiles).collect();
            assert_has(&layers, &expected["tile_layers"], &path);
            let layers: Vec<_> = map.object_layers().iter().map(facts_of_objects).collect();
            assert_has(&layers, &expected["object_layers"], &path);
            assert_eq!(map.warnings(), [], "{path:?}");
        }
    }
}

fn flattened<'map>(
    layers: impl Iterator<Item = tiled::Layer<'map>>,
    into: &mut Vec<tiled::Layer<'map>>,
) {
    for layer in layers {
        match layer.as_group_layer() {
            Some(group) => flattened(group.layers(), into),
            None => into.push(layer),
        }
    }
}

#[test]
#[ignore = "needs HITGRID_TEST_DATA"]
fn every_cell_and_object_agrees_with_the_tiled_crate() {
    let mut compared = 0;
    for (path, _) in real_maps() {
        if path.extension().unwrap() != "tmx" {
            continue;
        }
        let (ours, theirs) =
            (Loader::new().load(&path).unwrap(), tiled::Loader::new().load_tmx_map(&path).unwrap());
        let mut layers = Vec::new();
        flattened(theirs.layers(), &mut layers);
        for (layer, other) in
            ours.tile_layers().iter().zip(layers.iter().filter_map(|layer| layer.as_tile_layer()))
        {
            for (column, row) in
                (-64..128).flat_map(|row| (-64..128).map(move |column| (column, row)))
            {
                let id = layer.tiles().get(layer.layer_cell([column, row]));
                let flips = [31, 30, 29].map(|bit| id.get() >> bit & 1 == 1);
                let found =
                    ours.tile(id).map(|tile| (tile.tileset().to_owned(), tile.index(), flips));
                let other = other.get_tile(column, row).map(|tile| {
                    (
                        tile.get_tileset().name.clone(),
                        tile.id(),
                        [tile.flip_h, tile.flip_v, tile.flip_d],
                    )
                });
                assert_eq!(found, other, "{path:?} ({column}, {row})");
                compared += usize::from(found.is_some());
            }
        }
        let others = layers
            .iter()
            .filter_map(|layer| layer.as_object_layer())
            .flat_map(|layer| layer.objects());
        let others = others
            .map(|o| (o.id(), o.name.clone(), o.user_type.clone(), [o.x, o.y], o.properties.len()));
        let found = ours.objects().map(|o| {
            (
                o.id(),
                o.name().into(),
                o.class().into(),
                o.position().into(),
                o.properties().iter().count(),
            )
        });
        assert_eq!(found.collect::<Vec<_>>(), others.collect::<Vec<_>>(), "{path:?}");
    }
    assert!(compared > 1000);
}

#[test]
#[ignore = "needs HITGRID_TEST_DATA"]
fn a_capsule_walks_over_the_lip_in_a_real_slope_as_a_box_does() {
    use hitgrid::{Character, Mover, Shape, TileFilter, Vec2};

    const LIP: f32 = 1259.0;
    let (path, _) = real_maps()
        .into_iter()
        .find(|(path, _)| path.ends_with("bevy-platformer/demo.tmx"))
        .unwrap();
    let map = Loader::new().solid(TileSolid::Shapes).load(path).unwrap();
    let layer = map.tile_layers()[0].tiles();
    let shapes = [Shape::capsule([0.0, -20.0], [0.0, 20.0], 25.0), Shape::rectangle([50.0, 90.0])];
    let below = hitgrid::Ray::new([LIP, 0.0], [0.0, 1.0]);
    let hits = layer.cast_ray_all(below, TileFilter::SOLID).unwrap();
    let slopes = Vec::from_iter(hits.filter(|hit| hit.normal.x.abs() > 0.5 && hit.normal.y < -0.5));
    assert!(!slopes.is_empty());
    for slope in slopes {
        for (shape, step_height) in shapes.iter().flat_map(|shape| [(shape, 4.0), (shape, 8.0)]) {
            let uphill = -slope.normal.x.signum();
            let mut hero = Character::new([0.0, -1.0]).step_height(step_height);
            let mut at = slope.point + Vec2::new(-30.0 * uphill, -60.0);
            for run in [0.0; 30].into_iter().chain([uphill * 200.0 / 60.0; 24]) {
                at = layer
                    .move_character(shape, at, &mut hero, [run, 4.0], Mover::default())
                    .unwrap()
                    .position;
            }
            assert!(
                (at.x - (LIP + 50.0 * uphill)).abs() < 0.1 && hero.on_ground(),
                "{shape:?} at {at:?}"
            );
        }
    }
}
