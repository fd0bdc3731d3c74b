//! Isometric, staggered and hexagonal maps.

use hitgrid::tiled::Orientation;
use hitgrid::{Cell, Ray, Response, Side, Vec2};

use super::*;
use crate::random::Random;

/// A grid of cells that are 32 by 16 pixels.
struct Layout {
    attributes: &'static str,
    /// The center of a cell in a map of 4 rows, as Tiled draws it.
    center: fn(i32, i32) -> [i32; 2],
    /// Half of a hexagon's flat side along x and along y.
    flat: [f32; 2],
}

const ISOMETRIC: Layout = Layout {
    attributes: r#"orientation="isometric""#,
    center: |x, y| [64 + 16 * (x - y), 8 + 8 * (x + y)],
    flat: [0.0; 2],
};
const HEXAGONAL: Layout = Layout {
    attributes: r#"orientation="hexagonal" hexsidelength="8""#,
    center: |x, y| [16 + 32 * x + 16 * (y & 1), 8 + 12 * y],
    flat: [0.0, 4.0],
};
const LAYOUTS: [Layout; 6] = [
    ISOMETRIC,
    HEXAGONAL,
    Layout {
        attributes: r#"orientation="hexagonal" hexsidelength="12" staggeraxis="x" staggerindex="even""#,
        center: |x, y| [16 + 22 * x, 16 + 16 * y - 8 * (x & 1)],
        flat: [6.0, 0.0],
    },
    Layout {
        attributes: r#"orientation="staggered" hexsidelength="8" staggeraxis="y" staggerindex="odd""#,
        center: |x, y| [16 + 32 * x + 16 * (y & 1), 8 + 8 * y],
        flat: [0.0; 2],
    },
    Layout {
        attributes: r#"orientation="staggered" staggerindex="even""#,
        center: |x, y| [32 + 32 * x - 16 * (y & 1), 8 + 8 * y],
        flat: [0.0; 2],
    },
    Layout {
        attributes: r#"orientation="staggered" staggeraxis="x""#,
        center: |x, y| [16 + 16 * x, 8 + 16 * y + 8 * (x & 1)],
        flat: [0.0; 2],
    },
];

impl Layout {
    fn map(&self, content: &str) -> String {
        let size = r#"width="5" height="4" tilewidth="32" tileheight="16""#;
        format!("<map {} {size}>{content}</map>", self.attributes)
    }

    /// An infinite map with one chunk of 5 by 4 cells.
    fn chunk(&self, [x, y]: [i32; 2], filled: &[bool]) -> String {
        let gids: String = filled.iter().map(|&filled| if filled { "1," } else { "0," }).collect();
        let chunk = format!(r#"<chunk x="{x}" y="{y}" width="5" height="4">{gids}</chunk>"#);
        self.map(&format!("{SHEET}{}", csv_layer(&chunk))).replace("<map", r#"<map infinite="1""#)
    }

    fn center_of(&self, cell: Cell) -> Vec2 {
        (self.center)(cell.column, cell.row).map(|value| value as f32).into()
    }

    /// Below 1 inside the cell, and above 1 outside.
    fn gauge(&self, cell: Cell, point: Vec2) -> f32 {
        let (Vec2 { x, y }, [flat_x, flat_y]) = (point - self.center_of(cell), self.flat);
        (x.abs() - flat_x).max(0.0) / (16.0 - flat_x) + (y.abs() - flat_y).max(0.0) / (8.0 - flat_y)
    }
}

fn cells_from([column, row]: [i32; 2]) -> impl Iterator<Item = Cell> {
    (0..20).map(move |index| Cell::new(column + index % 5, row + index / 5))
}

#[test]
fn every_point_lies_in_the_cell_that_tiled_draws_there() {
    let mut random = Random(1);
    for (layout, corner) in LAYOUTS.iter().flat_map(|layout| [(layout, [0, 0]), (layout, [-3, -1])])
    {
        let filled: Vec<_> = (0..20).map(|_| random.below(3) > 0).collect();
        let map = load(layout.chunk(corner, &filled)).unwrap();
        let layer = &map.tile_layers()[0];
        let cells: Vec<_> = cells_from(corner).zip(filled).collect();
        for &(cell, filled) in &cells {
            assert_eq!(layer.tiles().get(layer.layer_cell(cell)).get(), u32::from(filled));
        }
        for (x, y) in (-100..200).flat_map(|x| (-40..90).map(move |y| (x, y))) {
            let point = Vec2::new(x as f32 + 0.31, y as f32 + 0.47);
            let expected = cells.iter().find(|&&(cell, on)| on && layout.gauge(cell, point) < 1.0);
            let found = layer.tiles().query_point(point, TileFilter::ALL).unwrap();
            let found = found.map(|tile| layer.tiled_cell(tile.cell));
            assert_eq!(found, expected.map(|&(cell, _)| cell), "{} {point:?}", layout.attributes);
        }
    }
}

#[test]
fn a_ray_from_any_side_enters_a_block_of_cells_and_no_seam_inside_it() {
    for layout in LAYOUTS {
        let map = load(layout.chunk([0, 0], &[true; 20])).unwrap();
        let (layer, inner) = (first_layer(&map), Cell::new(2, 1));
        let [flat_x, flat_y] = layout.flat;
        // Through a cell's corners, and along its edges, where seams are.
        let slant = [16.0 - flat_x, 8.0 - flat_y];
        let directions = [[1.0, 0.0], [0.0, 1.0], slant, [-slant[0], slant[1]]].map(Vec2::from);
        for corner in [[flat_x, 8.0], [16.0, flat_y], [-16.0, -flat_y]] {
            let corner = layout.center_of(inner) + Vec2::from(corner);
            assert!(layer.query_point(corner, TileFilter::ALL).unwrap().is_some());
            for direction in directions.into_iter().flat_map(|direction| [direction, -direction]) {
                let ray = Ray::new(corner - direction * 256.0, direction);
                let hits: Vec<_> = layer.cast_ray_all(ray, TileFilter::ALL).unwrap().collect();
                assert!(hits[0].t < 256.0, "{} {ray:?}", layout.attributes);
                for hit in hits {
                    let before = hit.point - direction * (1.0 / 64.0);
                    let was_inside = layer.query_point(before, TileFilter::ALL).unwrap();
                    assert_eq!(was_inside, None, "{} {ray:?}", layout.attributes);
                }
            }
        }
    }
}

#[test]
fn a_slide_along_an_isometric_wall_meets_no_seam() {
    let map = load(ISOMETRIC.chunk([0, 0], &[true; 20])).unwrap();
    // Row 0 has a straight face from (64, 0) to (144, 40).
    for (shape, lift) in [(Shape::rectangle([6.0, 4.0]), 3.5), (Shape::circle(2.0), 2.25)] {
        let mut position = Vec2::new(70.0, 3.0 - lift);
        for _ in 0..60 {
            let moved = first_layer(&map).move_shape(&shape, position, [0.5, 1.5], Response::Slide);
            position = moved.unwrap().position;
        }
        // Each step leaves (1, 0.5) along the face.
        assert!((position - Vec2::new(130.0, 33.0 - lift)).length() < 0.05, "{position:?}");
    }
}

#[test]
fn closed_edges_frame_the_map_as_tiled_draws_it() {
    for (layout, orientation, size) in [
        (&ISOMETRIC, Orientation::Isometric, [144.0, 72.0]),
        (&LAYOUTS[3], Orientation::Staggered, [176.0, 40.0]),
        // The last row ends at 52, within a layer cell.
        (&HEXAGONAL, Orientation::Hexagonal, [176.0, 60.0]),
    ] {
        let map = load(layout.map("<layer/>")).unwrap();
        let (layer, extent) = (first_layer(&map), first_layer(&map).extent().unwrap());
        let bounds = layer.cell_bounds(extent.min).union(layer.cell_bounds(extent.max));
        assert_eq!((map.orientation(), bounds), (orientation, Aabb::new([0.0; 2], size)));
    }
}

#[test]
fn a_recentered_map_still_names_tileds_cells() {
    for layout in LAYOUTS {
        let (corner, loader) = ([1_000_001, 300_001], Loader::new().recenter(true));
        let map = load_with(&loader, layout.chunk(corner, &[true; 20]), &[]).unwrap();
        let layer = &map.tile_layers()[0];
        assert_eq!(map.warnings(), []);
        for cell in cells_from(corner) {
            let center = (layout.center)(cell.column, cell.row);
            let point = [0, 1].map(|axis| (f64::from(center[axis]) - map.origin()[axis]) as f32);
            let tile = layer.tiles().query_point(point, TileFilter::ALL).unwrap().unwrap();
            assert_eq!((layer.tiled_cell(tile.cell), layer.layer_cell(cell)), (cell, tile.cell));
        }
    }
}

#[test]
fn an_odd_size_shrinks_a_staggered_cell_by_a_pixel() {
    let even = LAYOUTS[3].chunk([0, 0], &[true; 20]);
    let odd = even.replace(r#""32" tileheight="16""#, r#""33" tileheight="17""#);
    let [even, odd] = [even, odd].map(|text| first_layer(&load(text).unwrap()).state_hash());
    assert_eq!(even, odd);
}

#[test]
fn a_grid_that_makes_no_sense_is_refused() {
    let text = LAYOUTS[5].map("");
    assert_refused(load(text.replace("\"x\"", "\"z\"")), &["line 1", "staggeraxis is \"z\""]);
    assert_refused(load(text.replace("\"16\"", "\"1\"")), &["line 1", "2 pixels"]);
}

#[test]
fn isometric_objects_are_projected_and_then_turned() {
    for (attributes, xs, ys) in [
        (r#"width="16" height="8""#, [72, 96], [24, 36]),
        (r#"width="16" height="8" rotation="90""#, [68, 80], [16, 40]),
        // A tile object is upright, and hangs from its bottom middle.
        (r#"gid="1" width="20" height="10""#, [70, 90], [14, 24]),
    ] {
        let group = format!(r#"<objectgroup><object x="32" y="16" {attributes}/></objectgroup>"#);
        let map = load(ISOMETRIC.map(&format!("{SHEET}{group}"))).unwrap();
        let object = map.objects().next().unwrap();
        assert_eq!((object.position(), bounds_of(object)), ([80.0, 24.0].into(), aabb(xs, ys)));
    }
}

#[test]
fn shapes_of_an_isometric_tileset_lie_on_its_grid() {
    let tileset = r#"<tileset firstgid="1" tilewidth="32" tileheight="40">
        <grid orientation="isometric" width="32" height="16"/>
        <tile id="0"><objectgroup><object width="16" height="16"/></objectgroup></tile></tileset>"#;
    let text = ISOMETRIC.chunk([0, 0], &[true; 20]).replace(SHEET, tileset);
    let [cells, shapes] = [TileSolid::Cell, TileSolid::Shapes].map(|choice| {
        let map = load_with(&solid(choice), &text, &[]).unwrap();
        let points = (0..150).flat_map(|x| (-30..80).map(move |y| [x as f32 + 0.3, y as f32]));
        points
            .map(|at| first_layer(&map).query_point(at, TileFilter::ALL).unwrap())
            .collect::<Vec<_>>()
    });
    assert!(cells == shapes && cells.iter().flatten().count() == 20 * 256);
}

#[test]
fn a_hexagonal_tile_is_mirrored_and_then_turned_by_sixths() {
    let tile = r#"<tile id="0"><properties><property name="one_way" value="true"/></properties>
        <objectgroup><object x="11" y="6" width="4" height="4"/></objectgroup></tile></tileset>"#;
    let image = png_with([16, 16], &[aabb([11, 15], [6, 10])]);
    let (sixth, third, mirror) = (1_u32 << 29, 1 << 28, 1 << 31);
    for (bits, degrees, top) in [
        (0, 0.0_f32, Side::MinY),
        (sixth, 60.0, Side::MaxX),
        (third, 120.0, Side::MaxX),
        (sixth | third, 180.0, Side::MaxY),
        (mirror | sixth, 240.0, Side::MaxX),
    ] {
        let layer = csv_layer(&format!("{}{}", bits | 1, ",0".repeat(19)));
        let text = HEXAGONAL.map(&format!("{}{layer}", SHEET.replace("</tileset>", tile)));
        for choice in [TileSolid::Shapes, TileSolid::Alpha] {
            let map = load_with(&solid(choice), &text, &[("sheet.png", &image)]).unwrap();
            assert_eq!(first_layer(&map).tiles().next().unwrap().kind.get(), bits | 1);
            let around = |degrees: f32| {
                let (sin, cos) = degrees.to_radians().sin_cos();
                Vec2::new(8.0 + 5.0 * cos, 8.0 + 5.0 * sin)
            };
            for angle in (0..6).map(|sixths| 60.0 * sixths as f32) {
                let found = first_layer(&map).query_point(around(angle), TileFilter::ALL).unwrap();
                assert_eq!(found.is_some(), angle == degrees, "{bits:x} {choice:?} {angle}");
            }
            let ray = Ray::new(around(degrees) + top.normal() * 20.0, -top.normal());
            assert!(first_layer(&map).cast_ray(ray, TileFilter::SOLID).unwrap().is_some());
        }
    }
}
