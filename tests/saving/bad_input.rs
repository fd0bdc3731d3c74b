use hitgrid::{Body, Character, Grid, Quadtree, Shape, Strategy, World, Wrap};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::binary;
use crate::level::level;

#[track_caller]
fn assert_refused<T: Serialize + DeserializeOwned>(good: &T, path: &str, bad: Value, cause: &str) {
    let mut saved = serde_json::to_value(good).unwrap();
    *saved.pointer_mut(path).expect(path) = bad;
    let message = serde_json::from_value::<T>(saved).err().expect(path).to_string();
    assert!(message.contains(cause), "{path}: {message}");
}

#[test]
fn a_newer_version_is_refused_before_its_contents_are_read() {
    let newer = json!({"format_version": 4, "masks": "another form", "value": 1});
    let message = serde_json::from_value::<World>(newer).unwrap_err().to_string();
    assert!(message.contains("format version 4 is newer"), "{message}");
    let mut bytes = binary(&World::new());
    bytes[0] = 4;
    assert!(postcard::from_bytes::<World>(&bytes).is_err());
}

#[test]
fn a_bad_world_is_refused_with_the_place_and_the_cause() {
    let (world, ..) = level();
    let cases = [
        ("/shapes/0/convex/capsule/radius", json!(-1), "shape 0: radius is negative"),
        ("/shapes/0", json!({"compound": []}), "must have a part"),
        ("/shapes/0", json!({"convex": {"polygon": [[0, 0], [1, 1], [2, 2]]}}), "no area"),
        ("/masks/0/height", json!(4_000_000_000u32), "do not match"),
        (
            "/value/moving/bodies/1/body/shape",
            json!(99),
            "moving bodies: body 1: there is no shape 99",
        ),
        ("/value/moving/bodies/1/body/pose/position/0", json!(2e9), "beyond the coordinate limit"),
        ("/value/moving/bodies/1/body/pose/rotation/cos", json!(0.9999999), "one angle"),
        ("/value/moving/bodies/1/moved_from/0", json!(1e39), "not a finite number"),
        ("/value/moving/bodies/1/slot", json!(0), "slot 0 is used twice"),
        ("/value/moving/bodies/1/slot", json!(50), "slot 50 has no generation"),
        ("/value/moving/free_slots", json!([]), "slot 3 has no body"),
        ("/value/fixed/bodies/0/body/flags", json!([]), "\"fixed\""),
        ("/value/last_update/running/0", json!([0, 0]), "two bodies"),
        ("/value/last_update/contacts/0/bodies/0", json!(77), "never had a body 0v77"),
        ("/value/last_update/impacts/0/t", json!(2), "from 0 to 1"),
        ("/value/tile_layers/0/tiles/tile_size/0", json!(0), "tile layer 1: tile_size"),
        ("/value/tile_layers/0/tiles/extent", json!(null), "extent"),
        ("/value/tile_layers/0/tiles/runs/0/2", json!(1), "run 0: no kind"),
        ("/value/tile_layers/0/tiles/runs/0/1", json!(2), "overlaps another run"),
        ("/value/tile_layers/0/tiles/runs/0/0/0", json!(i32::MAX), "beyond the coordinate limit"),
    ];
    for (path, bad, cause) in cases {
        assert_refused(&world, path, bad, cause);
    }
}

#[test]
fn bad_settings_and_characters_are_refused() {
    assert_refused(&Grid::new(), "/cell_size", json!(0), "above zero");
    assert_refused(&Quadtree::new(), "/leaf_size", json!(0), "above zero");
    assert_refused(&Wrap::NONE, "/x", json!([1, 1]), "above start");
    assert_refused(&Strategy::Auto, "", json!("octree"), "unknown strategy");
    let (_, character, _) = level();
    assert_refused(&character, "/value/up", json!([0, 0]), "not zero");
    assert_refused(&character, "/value/drop_left", json!(2), "drop_left");
    assert_refused(&character, "/value/ground/normal", json!([3, 0]), "unit vector");
    assert_refused(&character, "/value/support/point", json!([1e30, 0]), "coordinate limit");
}

#[test]
fn what_could_not_be_loaded_is_not_saved() {
    assert!(serde_json::to_string(&Shape::circle(f32::NAN)).is_err());
    assert!(serde_json::to_string(&Body::new(Shape::point()).at([2e9, 0.0])).is_err());
    assert!(serde_json::to_string(&Character::new([0.0, 0.0])).is_err());
}

#[test]
fn a_file_cut_short_anywhere_is_refused() {
    let bytes = binary(&level().0);
    assert!((0..bytes.len()).all(|end| postcard::from_bytes::<World>(&bytes[..end]).is_err()));
}
