use std::fmt::Debug;

use hitgrid::{
    Aabb, BodyHandle, BodyIndex, Cell, CellRange, Grid, Layers, PixelMask, Pose, Quadtree, RTree,
    Ray, Response, Rotation, Shape, Side, Sides, SimdLevel, Strategy, Target, TileId, TileKind,
    TileLayer, Vec2, Wrap,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::long_run::Random;
use crate::{binary, json, reloaded};

#[track_caller]
fn assert_survives<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: &T) {
    reloaded(value).iter().for_each(|copy| assert_eq!(copy, value));
}

#[track_caller]
fn assert_form<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, text: &str) {
    assert_eq!(json(&value), text);
    assert_survives(&value);
}

#[test]
fn small_values_keep_their_forms() {
    assert_form(Vec2::new(-0.0, 0.1), "[-0.0,0.1]");
    assert_form(Aabb::new([0.0, 1.0], [2.0, 3.0]), r#"{"min":[0.0,1.0],"max":[2.0,3.0]}"#);
    let pose = Pose::new([1.0, 2.0], Rotation::from_degrees(90.0));
    assert_form(pose, r#"{"position":[1.0,2.0],"rotation":{"cos":0.0,"sin":1.0}}"#);
    let ray = Ray::new(Vec2::ZERO, Vec2::X);
    assert_form(ray, r#"{"origin":[0.0,0.0],"direction":[1.0,0.0],"max_t":null}"#);
    assert_survives(&ray.with_max_t(2.0));
    assert_form(Sides::ALL, r#"["min_x","max_x","min_y","max_y"]"#);
    assert_eq!(binary(&Side::ALL), [0, 1, 2, 3]);
    assert_form(Layers::from_bits(5), "5");
    assert_form(Target::Body(BodyHandle::from_bits(1 << 32 | 2)), r#"{"body":4294967298}"#);
    assert_form(BodyIndex::new(7), "7");
    assert_form(TileId::from('#'), "35");
    assert_form(CellRange::new(Cell::new(-1, 2), [3, 4]), r#"{"min":[-1,2],"max":[3,4]}"#);
    let mask = PixelMask::from_rows(&["#.......#", ".#......."]).unwrap();
    assert_form(mask, r#"{"width":9,"height":2,"bits":[1,1,2,0]}"#);
}

#[test]
fn settings_keep_their_forms() {
    assert_form(Strategy::ALL.to_vec(), r#"["auto","grid","quadtree","rtree","brute"]"#);
    assert_form([SimdLevel::Avx512, SimdLevel::Neon], r#"["avx512","neon"]"#);
    assert_form(Grid::new(), r#"{"cell_size":null}"#);
    assert_form(Grid::with_cell_size(2.0).unwrap(), r#"{"cell_size":2.0}"#);
    assert_form(Quadtree::with_leaf_size(5).unwrap(), r#"{"leaf_size":5}"#);
    assert_form(RTree::with_leaf_size(6).unwrap(), r#"{"leaf_size":6}"#);
    assert_form(Wrap::NONE.with_y(0.1..7.3).unwrap(), r#"{"x":null,"y":[0.1,7.3]}"#);
    assert_survives(&Wrap::NONE.with_x(-1e9..1e-3).unwrap().with_y(1e-30..5.0).unwrap());
    let responses =
        [Response::Slide, Response::Bounce(0.5), Response::Stick, Response::Pass, Response::Custom];
    assert_form(responses, r#"["slide",{"bounce":0.5},"stick","pass","custom"]"#);
    assert_eq!(binary(&responses), [0, 1, 0, 0, 0, 63, 2, 3, 4]);
}

#[test]
fn every_shape_body_and_rotation_survives() {
    let mut random = Random(1);
    for _ in 0..2000 {
        let shape = random.shape();
        assert_survives(&shape);
        let pose = Pose::new(random.point(1e6), random.rotation());
        Shape::compound([(shape.clone(), pose)]).iter().for_each(assert_survives);
        assert_survives(&random.body(shape, 100.0, 3));
        assert_survives(&Rotation::from_radians(random.within(50.0)).then(pose.rotation).inverse());
        assert_survives(&Rotation::from_radians(random.within(50.0)));
    }
}

#[test]
fn a_kind_keeps_every_series_of_flips() {
    let flips = [
        TileKind::flipped_diagonally,
        TileKind::flipped_horizontally,
        TileKind::flipped_vertically,
    ];
    let hash_of =
        |kind| TileLayer::from_rows([4.0, 4.0], &["k"], [('k', kind)]).unwrap().state_hash();
    let mut random = Random(2);
    let mut kind = TileKind::shape(random.shape()).at([1.0, 0.5]).solid_sides(Side::MinY);
    for _ in 0..50 {
        kind = flips[random.below(3)](kind);
        assert_eq!(reloaded(&kind).map(hash_of), [hash_of(kind.clone()); 2]);
    }
}

#[test]
fn a_layer_keeps_long_rows_the_last_column_and_tiles_that_its_origin_took_past_the_limit() {
    let mut layer = TileLayer::from_rows([0.25, 1000.0], &["#".repeat(700).as_str()], []).unwrap();
    for cell in [[i32::MAX, 0], [i32::MAX - 1, 0], [i32::MIN, 1], [0, 999_999]] {
        layer.set(cell, '#').unwrap();
    }
    layer.set_extent(CellRange::new([0, 0], [5, 999_999])).unwrap();
    layer.set_origin([0.0, 1e9]).unwrap();
    for copy in reloaded(&layer) {
        assert_eq!(copy.state_hash(), layer.state_hash());
        assert!(copy.tiles().eq(layer.tiles()));
    }
}

#[test]
fn slivers_whose_corners_are_collinear_but_for_rounding_survive() {
    let mut random = Random(5);
    let slivers = (0..20_000).filter_map(|_| {
        let along = random.point(1.0);
        let mut point =
            |_| along * random.within(1.0) * [1e-30, 1e-9, 1e-3, 1.0, 1e8][random.below(5)];
        Shape::convex_hull((0..6).map(&mut point)).ok()
    });
    let survived = slivers.inspect(assert_survives).count();
    assert!(survived > 5000, "{survived}");
}
