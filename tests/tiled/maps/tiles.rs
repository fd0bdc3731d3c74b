//! What part of a tile is solid, and how it behaves.

use hitgrid::Ray;

use super::*;

/// The box [0, 8] by [0, 4] under each stored value of gid 5.
const FLIPS: [(u32, [i32; 2], [i32; 2]); 9] = [
    (5, [0, 8], [0, 4]),
    (2147483653, [8, 16], [0, 4]),
    (1073741829, [0, 8], [12, 16]),
    (3221225477, [8, 16], [12, 16]),
    (536870917, [0, 4], [0, 8]),
    (2684354565, [12, 16], [0, 8]),
    (1610612741, [0, 4], [8, 16]),
    (3758096389, [12, 16], [8, 16]),
    (268435461, [0, 8], [0, 4]),
];

fn sheet_with(content: &str) -> String {
    SHEET.replace("</tileset>", &format!("{content}</tileset>"))
}

fn one_tile(tileset: &str, gid: u32) -> String {
    tmx(&format!("{tileset}{}", csv_layer(&format!("{gid},0,0,0,0,0"))))
}

fn solid_of(choice: TileSolid, tileset: &str, gid: u32, image: &[u8]) -> Option<Aabb> {
    let map = load_with(&solid(choice), one_tile(tileset, gid), &[("sheet.png", image)]).unwrap();
    solid_box(first_layer(&map))
}

#[test]
fn collision_shapes_and_masks_flip_diagonally_first() {
    let image = png_with([48, 48], &[aabb([16, 24], [16, 20])]);
    for object in [
        r#"<object width="8" height="4"/>"#,
        r#"<object x="8" width="4" height="8" rotation="90"/>"#,
        r#"<object x="8"><polygon points="0,0 0,4 -8,4 -8,0"/></object>"#,
        r#"<object width="3" height="4"/><object x="3" width="5" height="4"><ellipse/></object>"#,
    ] {
        let tileset =
            sheet_with(&format!(r#"<tile id="4"><objectgroup>{object}</objectgroup></tile>"#));
        for (gid, xs, ys) in FLIPS {
            for choice in [TileSolid::Shapes, TileSolid::Alpha] {
                assert_eq!(
                    solid_of(choice, &tileset, gid, &image),
                    Some(aabb(xs, ys)),
                    "{gid} {choice:?} {object}"
                );
            }
        }
    }
}

#[test]
fn every_flip_names_the_same_tile() {
    for (gid, ..) in FLIPS {
        let map = load(one_tile(&sheet_with(r#"<tile id="4" type="rock"/>"#), gid)).unwrap();
        let placed = first_layer(&map).tiles().next().unwrap();
        let tile = map.tile(placed.kind).unwrap();
        assert_eq!(
            (placed.user_data, tile.index(), tile.class(), tile.tileset()),
            (5, 4, "rock", "sheet")
        );
    }
}

#[test]
fn a_tile_without_shapes_is_clear_or_full_as_chosen() {
    assert_eq!(solid_of(TileSolid::Shapes, SHEET, 1, &[]), None);
    assert_eq!(solid_of(TileSolid::ShapesOrCell, SHEET, 1, &[]), Some(aabb([0, 16], [0, 16])));
}

#[test]
fn margin_and_spacing_find_the_tile_in_its_image() {
    let tileset = SHEET.replace(r#"columns="3""#, r#"margin="3" spacing="2""#);
    let image = png_with([55, 55], &[aabb([40, 45], [23, 30])]);
    assert_eq!(solid_of(TileSolid::Alpha, &tileset, 6, &image), Some(aabb([1, 6], [2, 9])));
}

#[test]
fn a_large_tile_stands_on_the_bottom_left_of_its_cell() {
    let image = png_with([40, 30], &[aabb([0, 40], [0, 29])]);
    let collection = |attributes: &str, content: &str, part: &str| {
        format!(
            r#"<tileset firstgid="1" tilewidth="99" tileheight="99" {attributes}>{content}<tile id="7" {part}><image source="sheet.png"/></tile></tileset>"#
        )
    };
    let half = r#"x="8" y="22" width="32" height="8""#;
    for (tileset, gid, xs, ys) in [
        (collection("", "", ""), 8, [0, 40], [-14, 15]),
        (collection("", "", ""), 8 | 1 << 29, [0, 29], [-24, 16]),
        (collection("", r#"<tileoffset x="-3" y="5"/>"#, ""), 8 | 1 << 31, [-3, 37], [-9, 20]),
        (collection("", "", half), 8, [0, 32], [8, 15]),
        (collection(r#"tilerendersize="grid""#, "", half), 8, [0, 16], [0, 14]),
        (
            collection(r#"tilerendersize="grid" fillmode="preserve-aspect-fit""#, "", half),
            8,
            [0, 16],
            [6, 10],
        ),
    ] {
        assert_eq!(
            solid_of(TileSolid::Alpha, &tileset, gid, &image),
            Some(aabb(xs, ys)),
            "{tileset}"
        );
        assert_eq!(solid_of(TileSolid::Cell, &tileset, gid, &[]), Some(aabb([0, 16], [0, 16])));
    }
}

#[test]
fn a_color_key_is_clear_and_an_image_without_alpha_is_otherwise_solid() {
    let samples: Vec<_> =
        (0..256).flat_map(|index| if index < 64 { [255, 0, 255] } else { [255; 3] }).collect();
    let image = png_of([16, 16], png::ColorType::Rgb, &samples);
    for key in ["ff00ff", "f0f", "#F0F", "#80ff00ff", "ffff0000ffff"] {
        let keyed = SHEET.replace("<image", &format!(r#"<image trans="{key}""#));
        assert_eq!(solid_of(TileSolid::Alpha, &keyed, 1, &image), Some(aabb([0, 16], [4, 16])));
    }
    assert_eq!(solid_of(TileSolid::Alpha, SHEET, 1, &image), Some(aabb([0, 16], [0, 16])));
}

#[test]
fn an_image_is_read_once_and_only_if_its_mask_is_needed() {
    let unused =
        SHEET.replace("sheet.png", "unused.png").replace("firstgid=\"1\"", "firstgid=\"10\"");
    let decoration = csv_layer("10,0,0,0,0,0").replace("\"L\"", "\"decoration\"");
    let text = tmx(&format!("{SHEET}{unused}{}{decoration}", csv_layer("1,2,3,4,5,6")));
    for (loader, expected) in [
        (Loader::new(), &[][..]),
        (solid(TileSolid::ShapesOrCell), &[]),
        (Loader::new().layer_solid("L", TileSolid::Alpha), &["sheet.png"]),
    ] {
        let mut asked = Vec::new();
        let resolver = |path: &std::path::Path| {
            asked.push(path.display().to_string());
            Ok(png_with([48, 48], &[]))
        };
        loader.load_bytes(text.as_bytes(), "map.tmx", resolver).unwrap();
        assert_eq!(asked, expected);
    }
}

#[test]
fn the_alpha_threshold_can_be_chosen() {
    let loader = solid(TileSolid::Alpha).alpha_threshold(127);
    let map =
        load_with(&loader, one_tile(SHEET, 1), &[("sheet.png", &png_with([48, 48], &[]))]).unwrap();
    assert_eq!(solid_box(first_layer(&map)), Some(aabb([0, 16], [0, 16])));
}

/// Whether rays from the top, bottom, left and right are stopped by cell (0, 0).
fn blocks(map: &Map) -> [bool; 4] {
    [[0.0, 1.0], [0.0, -1.0], [1.0, 0.0], [-1.0, 0.0]].map(|[x, y]| {
        let ray = Ray::new([8.0 - 20.0 * x, 8.0 - 20.0 * y], [x, y]);
        first_layer(map).cast_ray(ray, TileFilter::SOLID).unwrap().is_some()
    })
}

fn property(name: &str, value: &str) -> String {
    format!(r#"<properties><property name="{name}" value="{value}"/></properties>"#)
}

#[test]
fn properties_set_solid_sides_which_flip_with_the_tile() {
    for (name, value, gid, expected) in [
        ("one_way", "true", 1, [true, false, false, false]),
        ("one_way", "true", 1 | 1 << 30, [false, true, false, false]),
        ("one_way", "true", 1 | 1 << 29, [false, false, true, false]),
        ("solid_sides", "Top, right", 1, [true, false, false, true]),
        ("solid_sides", "top right", 1 | 1 << 31, [true, false, true, false]),
        ("passable", "true", 1, [false; 4]),
        ("passable", "sometimes", 1, [true; 4]),
    ] {
        let tileset = sheet_with(&format!(r#"<tile id="0">{}</tile>"#, property(name, value)));
        let map = load(one_tile(&tileset, gid)).unwrap();
        assert_eq!(blocks(&map), expected, "{name} {value} {gid}");
        assert_eq!(map.warnings().len(), usize::from(value == "sometimes"));
    }
}

#[test]
fn a_group_makes_its_tiles_passable_unless_a_tile_says_otherwise() {
    let tileset = sheet_with(&format!(r#"<tile id="1">{}</tile>"#, property("passable", "false")));
    let group =
        format!("<group>{}{}</group>", property("passable", "true"), csv_layer("1,2,0,0,0,0"));
    let map = load(tmx(&format!("{tileset}{group}"))).unwrap();
    assert_eq!(
        first_layer(&map).tiles().map(|tile| tile.passable).collect::<Vec<_>>(),
        [true, false]
    );
}

fn with_shapes(shapes: &str) -> String {
    sheet_with(&format!(r#"<tile id="0"><objectgroup>{shapes}</objectgroup></tile>"#))
}

fn square(content: &str) -> String {
    format!(r#"<object width="16" height="16">{content}</object>"#)
}

#[test]
fn properties_work_on_collision_shapes_and_their_group() {
    for (name, value, expected) in [
        ("one_way", "true", [true, false, false, false]),
        ("solid_sides", "left", [false, false, true, false]),
        ("passable", "true", [false; 4]),
    ] {
        let property = property(name, value);
        for shapes in [square(&property).repeat(2), format!("{property}{}", square(""))] {
            for choice in [TileSolid::Cell, TileSolid::Shapes] {
                let map =
                    load_with(&solid(choice), one_tile(&with_shapes(&shapes), 1), &[]).unwrap();
                assert_eq!((blocks(&map), map.warnings()), (expected, &[][..]), "{shapes}");
            }
        }
    }
}

#[test]
fn shapes_that_disagree_block_wherever_one_does_with_a_warning() {
    let one_way = square(&property("one_way", "true"));
    for (other, expected, warning) in [
        (square(&property("solid_sides", "left")), [true, false, true, false], "solid sides"),
        (square(""), [true; 4], "solid sides"),
        (square(&property("passable", "true")), [true, false, false, false], "passable shape"),
    ] {
        let text = one_tile(&with_shapes(&format!("{one_way}{other}")), 1);
        let map = load_with(&solid(TileSolid::Shapes), text, &[]).unwrap();
        assert_eq!(blocks(&map), expected);
        assert!(map.warnings()[0].to_string().contains(warning));
    }
}

#[test]
fn markers_are_no_collision_shapes() {
    for marker in ["<point/>", "<text>a</text>", "", r#"<polygon points="1,1"/>"#] {
        let tileset = with_shapes(&format!(r#"<object x="4" y="4">{marker}</object>"#));
        assert_eq!(solid_of(TileSolid::Shapes, &tileset, 1, &[]), None);
        assert_eq!(
            solid_of(TileSolid::ShapesOrCell, &tileset, 1, &[]),
            Some(aabb([0, 16], [0, 16]))
        );
    }
}

#[test]
fn tiles_are_counted_and_numbered_in_the_image_as_it_is_now() {
    let image = png_with([64, 48], &[aabb([50, 54], [33, 40])]);
    assert_eq!(solid_of(TileSolid::Alpha, SHEET, 12, &image), Some(aabb([2, 6], [1, 8])));
    let layers = [csv_layer("10,11,0,0,0,0"), csv_layer("12,0,0,0,0,0").replace("\"L", "\"M")];
    for loader in [Loader::new(), Loader::new().layer_solid("M", TileSolid::Alpha)] {
        let mut reads = 0;
        let text = tmx(&format!("{SHEET}{}", layers.concat()));
        let map = loader.load_bytes(text.as_bytes(), "map.tmx", |_| {
            reads += 1;
            Ok(image.clone())
        });
        assert_eq!((first_layer(&map.unwrap()).len(), reads), (2, 1));
    }
    let object = tmx(&format!(r#"{SHEET}<objectgroup><object gid="13"/></objectgroup>"#));
    for text in [one_tile(SHEET, 13), object] {
        assert_refused(
            load_with(&Loader::new(), text, &[("sheet.png", &image)]),
            &["line 2", "tile 12"],
        );
    }
}

#[test]
fn the_flipped_forms_of_a_passable_tile_are_one_kind_for_events() {
    use hitgrid::{Body, Shape, TileEventKind, World};

    let tileset = sheet_with(&format!(r#"<tile id="0">{}</tile>"#, property("passable", "true")));
    let gids = [1u32, 1 | 1 << 31, 1, 1 | 1 << 29, 0, 0].map(|gid| gid.to_string()).join(",");
    let text = tmx(&format!("{tileset}{}", csv_layer(&gids)))
        .replace(r#""3" height="2""#, r#""6" height="1""#);
    let map = load(text).unwrap();
    for stride in [1, 100] {
        let (mut world, mut kinds) = (World::new(), Vec::new());
        world.insert_tile_layer(first_layer(&map).clone(), 1);
        let swimmer =
            world.insert(Body::new(Shape::circle(2.0)).at([-10.0, 8.0]).tile_events()).unwrap();
        for x in (0..=100).step_by(stride) {
            world.set_position(swimmer, [x as f32 - 10.0, 8.0]).unwrap();
            world.update().unwrap();
            kinds.extend(world.tile_events().iter().map(|event| event.kind));
        }
        assert_eq!(kinds, [TileEventKind::Entered, TileEventKind::Left]);
    }
}
