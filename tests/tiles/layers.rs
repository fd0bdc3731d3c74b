//! Building, editing and cloning layers.

use std::collections::BTreeMap;

use hitgrid::{
    Cell, CellRange, Error, PixelMask, Ray, Response, Shape, Side, Sides, TileFilter, TileId,
    TileKind, TileLayer,
};

use crate::support::{Random, corner_box, level, ramp, slide, v};

fn blank(size: f32) -> TileLayer {
    TileLayer::from_rows([size, size], &[""; 0], [('~', TileKind::full().passable())]).unwrap()
}

#[test]
fn rows_and_ids_build_the_same_layer() {
    let legend = [('#', TileKind::full().user_data(35)), ('a', TileKind::full().user_data(97))];
    let from_rows = TileLayer::from_rows([8.0, 4.0], &["#.a", " a"], legend).unwrap();
    let kind_of = |id: u8| TileKind::full().user_data(id.into());
    let from_ids = TileLayer::from_ids([8.0, 4.0], 3, b"#\0a\0a\0", kind_of).unwrap();
    assert_eq!(from_rows.state_hash(), from_ids.state_hash());
    assert_eq!(from_rows.extent(), Some(CellRange::new([0, 0], [2, 1])));
    let tiles: Vec<_> = from_ids.tiles().map(|tile| (tile.cell, tile.user_data)).collect();
    assert_eq!(tiles, [(Cell::new(0, 0), 35), (Cell::new(2, 0), 97), (Cell::new(1, 1), 97)]);
    assert_eq!(from_ids.cell_at([-0.5, 4.0]), Cell::new(-1, 1));
    assert_eq!(from_ids.cell_bounds([-1, 1]).min, v(-8.0, 4.0));
}

#[test]
fn random_edits_match_a_plain_map_and_leave_clones_alone() {
    let (mut random, mut layer, mut plain) = (Random(1), blank(1.0), BTreeMap::new());
    let mut snapshots = Vec::new();
    for round in 0..20_000 {
        let mut index = || random.pick(&[0, 30, -258, 1 << 29]) + random.below(6) as i32;
        let cell = Cell::new(index(), index());
        let id = TileId::from(random.pick(&['#', '~', '.', '.']));
        let old = if id == TileId::EMPTY { plain.remove(&cell) } else { plain.insert(cell, id) };
        assert_eq!(layer.set(cell, id).unwrap(), old.unwrap_or_default());
        if round % 1000 == 0 {
            snapshots.push((layer.clone(), plain.clone()));
        }
    }
    for (layer, plain) in snapshots {
        let tiles: BTreeMap<_, _> = layer.tiles().map(|tile| (tile.cell, tile.kind)).collect();
        assert_eq!((layer.len(), &tiles), (plain.len(), &plain));
        let mut rebuilt = blank(1.0);
        plain
            .iter()
            .rev()
            .for_each(|(&cell, &id)| assert_eq!(rebuilt.set(cell, id), Ok(TileId::EMPTY)));
        assert_eq!(rebuilt.state_hash(), layer.state_hash());
    }
}

#[test]
fn the_state_hash_is_pinned_and_sees_every_change() {
    let layer = level(16.0, &["#/-", "~.\\"]);
    assert_eq!(layer.state_hash(), 13_380_122_184_371_180_139);
    let edits: [fn(&mut TileLayer); 7] = [
        |layer| assert_eq!(layer.remove([0, 0]), '#'),
        |layer| assert_eq!(layer.set([0, 0], '~').unwrap(), '#'),
        |layer| layer.set_origin([0.0, 1.0]).unwrap(),
        |layer| layer.set_closed_edges(Side::MinX).unwrap(),
        |layer| layer.set_extent(CellRange::new([0, 0], [9, 9])).unwrap(),
        |layer| layer.define('#', TileKind::empty()).unwrap(),
        |layer| layer.define('/', ramp(16.0, 0.0, 1.0).flipped_vertically()).unwrap(),
    ];
    for edit in edits {
        let mut edited = layer.clone();
        edit(&mut edited);
        assert_ne!(edited.state_hash(), layer.state_hash());
    }
}

#[test]
fn bad_input_names_its_cause_and_changes_nothing() {
    fn refusal<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    refusal(TileLayer::new([0.0, 1.0]), "width must be above zero");
    refusal(TileLayer::new([1.0, f32::NAN]), "height is not a finite");
    refusal(TileLayer::from_rows([1.0; 2], &["..", ".é"], []), "'é' at column 1, row 1");
    refusal(TileLayer::from_ids([1.0; 2], 2, &[1u8; 3], |_| TileKind::full()), "multiple");
    refusal(TileLayer::from_ids([1.0; 2], 0, &[1u8; 3], |_| TileKind::full()), "multiple");

    let mut layer = blank(16.0);
    let hash = layer.state_hash();
    refusal(layer.set([2, 3], 9), "id 9, at column 2, row 3");
    refusal(layer.set([i32::MAX, 0], '#'), "coordinate limit");
    refusal(layer.define('.', TileKind::full()), "no tile");
    refusal(layer.define(1, TileKind::shape(Shape::circle(-1.0))), "radius is negative");
    refusal(layer.define(1, TileKind::full().at([f32::NAN, 0.0])), "x is not a finite");
    refusal(layer.set_origin([2e9, 0.0]), "coordinate limit");
    refusal(layer.set_closed_edges(Sides::ALL), "extent");
    refusal(layer.set_extent(CellRange::new([1, 0], [0, 0])), "min_column is above");
    assert_eq!(layer.state_hash(), hash);

    let (ball, all) = (Shape::circle(1.0), TileFilter::ALL);
    refusal(layer.overlaps(&ball, [f32::NAN, 0.0], all), "pose");
    refusal(layer.query_point([0.0, f32::INFINITY], all), "point");
    refusal(layer.cast_ray(Ray::new([0.0; 2], [f32::NAN, 0.0]), all), "ray");
    refusal(layer.cast_shape(&ball, [0.0; 2], [3e9, 0.0], all), "motion");
    refusal(layer.move_shape(&ball, [0.0; 2], [f32::NAN, 0.0], Response::Slide), "displacement");
    refusal(layer.move_shape(&ball, [9e8, 0.0], [9e8, 0.0], Response::Slide), "end of the move");
    refusal(layer.move_shape(&ball, [0.0; 2], [1.0, 0.0], Response::Bounce(-1.0)), "restitution");
    refusal(layer.move_shape(&ball, [0.0; 2], [1.0, 0.0], Response::Custom), "Mover::custom");
}

#[test]
fn a_closed_edge_blocks_at_any_height_and_an_open_one_lets_a_body_fall() {
    let mut layer = level(16.0, &["....", "#..#"]);
    layer.set_closed_edges(Side::MinX | Side::MaxX).unwrap();
    for shape in [Shape::rectangle([8.0, 8.0]), Shape::circle(4.0)] {
        let moved = slide(&layer, &shape, [32.0, -1000.0], [500.0, 0.0]);
        let tile = moved.hits()[0].target.tile().unwrap();
        assert_eq!((moved.position, moved.hits()[0].side), (v(60.0, -1000.0), Side::MinX));
        assert_eq!((tile.is_closed_edge(), tile.cell), (true, Cell::new(4, -63)));
        assert_eq!(slide(&layer, &shape, [32.0, 8.0], [0.0, 900.0]).position, v(32.0, 908.0));
        assert_eq!(slide(&layer, &shape, [-5000.0, -9.0], [0.0, 0.0]).position, v(4.0, -9.0));
        assert!(layer.overlaps(&shape, [3.0, -50.0], TileFilter::SOLID).unwrap());
    }
    let hit = layer.cast_ray(Ray::new([8.0, 8.0], [-1.0, -1.0]), TileFilter::ALL).unwrap().unwrap();
    assert_eq!((hit.t, hit.point, hit.side), (8.0, v(0.0, 0.0), Side::MaxX));
}

#[test]
fn a_tile_that_reaches_out_of_its_cell_is_met_there() {
    let mask = PixelMask::from_rows(&["#.", "##"]).unwrap();
    let tree = TileKind::shape(Shape::mask_in(mask, hitgrid::Aabb::new([0.0; 2], [64.0, 64.0])));
    let tree = tree.at([0.0, -48.0]);
    let legend = [('t', tree.clone()), ('f', tree.flipped_horizontally())];
    let layer = TileLayer::from_rows([16.0, 16.0], &["t.........f"], legend).unwrap();
    for (x, top, column) in
        [(20.0, -48.0, 0), (50.0, -16.0, 0), (120.0, -16.0, 10), (150.0, -48.0, 10)]
    {
        let moved = slide(&layer, &corner_box(2.0, 2.0), [x, top - 3.0], [0.0, 4.0]);
        assert_eq!(moved.position.y, top - 2.0);
        assert_eq!(moved.hits()[0].target.tile().unwrap().cell, Cell::new(column, 0));
    }
}

#[test]
fn a_hundred_thousand_kinds_keep_their_own_data() {
    let ids: Vec<u32> = (1..=100_000).map(|id| id << 8).collect();
    let kind_of = |id: u32| TileKind::full().user_data(id.into());
    let layer = TileLayer::from_ids([1.0; 2], 1000, &ids, kind_of).unwrap();
    let tile = layer.query_point([999.5, 99.5], TileFilter::ALL).unwrap().unwrap();
    assert_eq!(tile.user_data, 100_000 << 8);
}

#[test]
fn huge_bodies_and_long_ways_cross_a_sparse_layer_at_once() {
    let mut layer = blank(0.5);
    let far = 1_600_000_000;
    for cell in [[-far, -far], [far, far], [far, 0], [-far, far]] {
        layer.set(cell, '#').unwrap();
    }
    let all = TileFilter::ALL;
    for _ in 0..200 {
        let giant = Shape::rectangle([1.9e9, 1.9e9]);
        assert_eq!(layer.query_shape(&giant, [0.0; 2], all).unwrap().len(), 4);
        assert!(!layer.overlaps(&Shape::circle(7e8), [0.0; 2], all).unwrap());
        let hit = layer.cast_ray(Ray::new([0.0; 2], [1.0, 1.0]), all).unwrap().unwrap();
        assert_eq!((hit.tile.cell, hit.t), (Cell::new(far, far), 8e8));
        assert_eq!(layer.cast_ray(Ray::new([0.0; 2], [1.0, -0.37]), all).unwrap(), None);
        let moved = slide(&layer, &Shape::rectangle([128.0, 1.0]), [0.0; 2], [1e9, 0.0]);
        assert_eq!(moved.position, v(8e8 - 64.0, 0.0));
    }
}
