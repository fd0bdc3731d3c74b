//! Layer data, chunks, groups and far coordinates.

use hitgrid::{Cell, Ray};

use super::*;

const PACKED: [(&str, &str); 4] = [
    ("", "AQAAAAAAAAACAAAAAAAAAAMAAIABAAAA"),
    ("zlib", "eJxjZIAAJijNzMDQwAikAQLsAIg="),
    ("gzip", "H4sIAAAAAAACA2NkgAAmKM3MwNDACKQBcFqRIhgAAAA="),
    ("zstd", "KLUv/QRYpQAAYAEAAgADAACAAQAAAAIAYOABYAGzeb47"),
];

fn tmx_with(attributes: &str, data: &str) -> String {
    tmx(&format!(
        r#"{SHEET}<layer name="L" width="3" height="2"><data {attributes}>{data}</data></layer>"#
    ))
}

fn tmj_with(members: &str) -> String {
    format!(
        r#"{{"width": 3, "height": 2, "tilewidth": 16, "tileheight": 16, "tilesets": [{{"firstgid": 1}}],
        "layers": [{{"type": "tilelayer", "width": 3, "height": 2, {members}}}]}}"#
    )
}

/// The same base64 data in both formats.
fn packed(compression: &str, data: &str) -> [String; 2] {
    [
        tmx_with(
            &format!(r#"encoding="base64" compression="{compression}""#),
            &format!("\n   {data}\n  "),
        ),
        tmj_with(&format!(
            r#""encoding": "base64", "compression": "{compression}", "data": "{data}""#
        )),
    ]
}

pub fn every_encoding() -> Vec<String> {
    let mut maps = vec![
        tmx_with(r#"encoding="csv""#, "1,0,2,\n0,2147483651,1"),
        tmx_with(r#"encoding="csv""#, " 1; 0; 2;\n\n0\t-2147483645\t1.0,\n"),
        tmx_with(
            "",
            r#"<tile gid="1"/><tile/><tile gid="2"/><tile gid="0"/><tile gid="2147483651"/><tile gid="1"></tile>"#,
        ),
        tmx_with(r#"encoding="base64""#, "<![CDATA[AQAAAAAAAAAC\n AAAAAAAAAAMAAIABAAAA]]>"),
        tmj_with(r#""data": [1, 0, 2, 0, 2147483651, 1]"#),
    ];
    maps.extend(PACKED.iter().flat_map(|(compression, data)| packed(compression, data)));
    maps
}

#[test]
fn every_encoding_and_compression_gives_the_same_cells() {
    for text in every_encoding() {
        let map = load(&text).unwrap();
        let rows =
            [0, 1].map(|row| [0, 1, 2].map(|column| first_layer(&map).get([column, row]).get()));
        assert_eq!(rows, [[1, 0, 2], [0, 0x8000_0003, 1]], "{text}");
    }
}

#[test]
fn data_that_cannot_be_read_whole_is_an_error() {
    for (compression, data, cause) in [
        ("zlib", "eJxjZIAAJijNzMDQAAAAzACH", "only 5"),
        ("lzma", PACKED[1].1, "unknown compression \"lzma\""),
        ("", "AQAAAAAAAAACAAAAAAAAAAMAAIABAAAAAQAAAA==", "has more"),
        ("", "", "only 0"),
        ("", "AQAA!AAA", "base64"),
        ("zlib", "eJxjZIAAJijNzMDQwAikAQLsAIk=", "broken tile data"),
        ("gzip", "H4sIAAAAAAACA2NkgAAmKM3MwNDACKQBcFqRIxgAAAA=", "broken tile data"),
        ("zstd", "KLUv/QRYpQAAYAEAAgADAACAAQAAAAIAYOABYAGzeb48", "checksum"),
        ("zstd", PACKED[1].1, "broken tile data"),
    ] {
        for text in packed(compression, data) {
            assert_refused(load(text), &[cause]);
        }
    }
    assert_refused(load(tmx_with(r#"encoding="hex""#, "00")), &["unknown encoding", "layer \"L\""]);
}

fn chunk(corner: [i32; 2], solid: usize) -> (String, String) {
    let gids: Vec<_> = (0..256).map(|index| u8::from(index == solid).to_string()).collect();
    let ([x, y], gids) = (corner, gids.join(","));
    (
        format!(r#"<chunk x="{x}" y="{y}" width="16" height="16">{gids}</chunk>"#),
        format!(r#"{{"x": {x}, "y": {y}, "width": 16, "height": 16, "data": [{gids}]}}"#),
    )
}

fn infinite(chunks: &[(String, String)]) -> [String; 2] {
    let (xml, json): (String, Vec<_>) = chunks.iter().cloned().unzip();
    let (layer, json) = (csv_layer(&xml), json.join(","));
    [
        format!(
            r#"<map width="4" height="4" tilewidth="8" tileheight="8" infinite="1">{SHEET}{layer}</map>"#
        ),
        format!(
            r#"{{"width": 4, "height": 4, "tilewidth": 8, "tileheight": 8, "infinite": true, "tilesets": [{{"firstgid": 1}}],
            "layers": [{{"type": "tilelayer", "startx": -16, "starty": -16, "width": 64, "height": 16, "chunks": [{json}]}}]}}"#
        ),
    ]
}

#[test]
fn infinite_maps_keep_chunks_beyond_the_header_size() {
    for text in infinite(&[chunk([-16, -16], 255), chunk([32, -16], 18)]) {
        let map = load(text).unwrap();
        let layer = first_layer(&map);
        let mut cells: Vec<_> = layer.tiles().map(|tile| tile.cell).collect();
        cells.sort();
        assert_eq!(cells, [Cell::new(34, -15), Cell::new(-1, -1)]);
        assert_eq!(layer.cell_bounds([34, -15]), aabb([272, 280], [-120, -112]));
        let hit = layer.cast_ray(Ray::new([-100.0, -4.0], [1.0, 0.0]), TileFilter::ALL).unwrap();
        assert_eq!(hit.unwrap().t, 92.0);
        assert_eq!((map.size(), layer.extent()), (None, None));
    }
}

#[test]
fn an_infinite_layer_may_have_no_chunks() {
    for text in infinite(&[]) {
        assert!(first_layer(&load(text).unwrap()).is_empty());
    }
}

#[test]
fn groups_add_their_offsets_and_are_flattened_in_order() {
    let layer = csv_layer("1,0,0,0,0,0");
    let inner = layer.replace("name=\"L\"", r#"name="inner" offsetx="1" offsety="-2""#);
    let map = load(tmx(&format!(
        r#"{SHEET}<group name="a" offsetx="10" visible="0"><group name="b" offsety="5">{inner}
        <objectgroup offsetx="0.5"><object x="1" y="1" width="2" height="2"/></objectgroup></group></group>
        <imagelayer name="sky"><image source="missing.png"/></imagelayer>{layer}"#
    )))
    .unwrap();
    let [inner, outer] = map.tile_layers() else { panic!("expected two layers") };
    assert_eq!(
        (inner.name(), inner.groups().collect(), inner.is_visible()),
        ("inner", vec!["a", "b"], false)
    );
    assert_eq!((outer.tiles().name(), outer.groups().len(), outer.is_visible()), ("L", 0, true));
    assert_eq!(solid_box(inner.tiles()), Some(aabb([11, 27], [3, 19])));
    assert_eq!(bounds_of(map.objects().next().unwrap()), Aabb::new([11.5, 6.0], [13.5, 8.0]));
}

#[test]
fn a_far_map_keeps_its_detail_when_recentered_and_warns_otherwise() {
    let text = tmx(&format!(
        r#"{SHEET}<group offsetx="5400000.25">{}<objectgroup><object x="0.125" y="7" width="1" height="1"/></objectgroup></group>
        <objectgroup><object><polygon points="5400000.25,0 5400001.5,0 5400000.25,1"/></object></objectgroup>"#,
        csv_layer("1,0,0,0,0,0")
    ));
    let map = load_with(&Loader::new().recenter(true), &text, &[]).unwrap();
    let in_map = |x: f32| f64::from(x) + map.origin()[0];
    let lefts: Vec<_> = map.objects().map(|object| in_map(bounds_of(object).min.x)).collect();
    assert_eq!(lefts, [5_400_000.375, 5_400_000.25]);
    let tile = first_layer(&map).tiles().next().unwrap();
    assert_eq!(in_map(first_layer(&map).cell_bounds(tile.cell).min.x), 5_400_000.25);
    assert_eq!((map.origin()[1], map.warnings()), (0.0, &[][..]));

    let unmoved = load(&text).unwrap();
    assert_eq!(unmoved.origin(), [0.0; 2]);
    assert!(unmoved.warnings()[0].to_string().contains("multiples of 0.5"));
}

#[test]
fn a_map_is_not_moved_if_its_near_part_would_lose_detail() {
    let text = tmx(
        r#"<objectgroup><object x="0.001" width="1" height="1"/><object x="9000000"/></objectgroup>"#,
    );
    let map = load_with(&Loader::new().recenter(true), text, &[]).unwrap();
    assert_eq!(map.objects().next().unwrap().position().x, 0.001);
    assert_eq!((map.origin(), map.warnings().len()), ([0.0; 2], 1));
}

#[test]
fn chunks_beyond_the_coordinate_limit_are_refused() {
    for column in [200_000_000, i32::MAX, i32::MIN] {
        for text in infinite(&[chunk([column, 0], 0)]) {
            assert_refused(
                load_with(&Loader::new().recenter(true), text, &[]),
                &["coordinate limit"],
            );
        }
    }
}

#[test]
fn a_layer_without_data_is_empty() {
    for text in [tmx("<layer/>"), tmx_with("", ""), tmj_with(r#""encoding": "base64""#)] {
        assert!(first_layer(&load(text).unwrap()).is_empty());
    }
}

#[test]
fn a_missing_tileset_matters_only_if_it_is_used() {
    let with = |source: &str, gid: u32| {
        let layer = csv_layer(&format!("{gid},0,0,0,0,0"));
        load(tmx(&format!(r#"{SHEET}<tileset firstgid="10" source="{source}"/>{layer}"#)))
    };
    let warning = with("gone.tsx", 9).unwrap().warnings()[0].to_string();
    assert!(warning.starts_with("map.tmx, line 2") && warning.contains("gone.tsx"), "{warning}");
    assert_refused(with("gone.tsx", 10), &["line 2", "cannot read tileset \"gone.tsx\""]);

    let rules = with(":/automap-tiles.tsx", 13).unwrap();
    let match_type = rules.tile(13_u32.into()).unwrap().properties().get("MatchType").unwrap();
    assert_eq!((match_type.as_str(), rules.warnings()), (Some("Empty"), &[][..]));
}
