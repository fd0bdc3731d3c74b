//! Maps past a limit are refused before they cost time or memory.

use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use hitgrid::tiled::{Limit, LoadErrorKind};

use super::*;

#[track_caller]
fn assert_past(limit: Limit, outcome: Result<Map, LoadError>) {
    let error = assert_refused(outcome, &[&limit.max().to_string()]);
    assert_eq!(error.kind(), LoadErrorKind::TooLarge(limit));
}

fn nested(depth: usize) -> [String; 2] {
    let (open, close) = (r#"{"type": "group", "layers": ["#.repeat(depth), "]}".repeat(depth));
    let inner =
        r#"{"type": "objectgroup", "objects": [{"polygon": [{"x": 0}, {"x": 1}, {"y": 1}]}]}"#;
    [
        tmx(&format!("{}<objectgroup/>{}", "<group>".repeat(depth), "</group>".repeat(depth))),
        format!(r#"{{"tilewidth": 1, "tileheight": 1, "layers": [{open}{inner}{close}]}}"#),
    ]
}

#[test]
fn groups_nest_up_to_the_limit() {
    let most = Limit::GroupDepth.max() as usize;
    for text in nested(most) {
        assert_eq!(load(text).unwrap().object_layers()[0].groups().len(), most);
    }
    for text in [most + 1, 100_000].into_iter().flat_map(nested) {
        assert_past(Limit::GroupDepth, load(text));
    }
}

#[test]
fn a_huge_layer_is_refused_by_its_header() {
    let layer =
        r#"<layer width="4000000000" height="4000000000"><data encoding="csv">1</data></layer>"#;
    assert_past(Limit::Cells, load(tmx(layer)));
}

fn zlib_layer([width, height]: [usize; 2], bytes: &[u8]) -> String {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    let data = BASE64_STANDARD.encode(encoder.finish().unwrap());
    format!(
        r#"<layer width="{width}" height="{height}"><data encoding="base64" compression="zlib">{data}</data></layer>"#
    )
}

#[test]
fn data_that_unpacks_past_its_layer_is_refused() {
    assert_refused(
        load(tmx(&zlib_layer([3, 2], &vec![0; 1 << 22]))),
        &["need 6 tiles", "has more"],
    );
}

#[test]
fn scattered_tiles_are_limited_by_the_blocks_that_they_fill() {
    let cells = (Limit::Blocks.max() as usize + 1) * 32;
    let gids = [[1, 0, 0, 0].as_slice(), &[0; 124]].concat().repeat(cells / 32);
    assert_past(Limit::Blocks, load(tmx(&format!("{SHEET}{}", zlib_layer([1, cells], &gids)))));
}

#[test]
fn a_huge_tile_count_costs_nothing() {
    let tileset = SHEET.replace("\"9\"", "\"4000000000\"");
    let map = load(tmx(&format!("{tileset}{}", csv_layer("200000000,0,0,0,0,0")))).unwrap();
    assert_eq!(first_layer(&map).len(), 1);
}

#[test]
fn a_huge_image_is_refused_by_its_header() {
    let mut image = Vec::new();
    let mut writer = png::Encoder::new(&mut image, 60_000, 60_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 8]).unwrap();
    drop(writer);
    let text = tmx(&format!("{SHEET}{}", csv_layer("1,0,0,0,0,0")));
    assert_past(
        Limit::ImagePixels,
        load_with(&solid(TileSolid::Alpha), text, &[("sheet.png", &image)]),
    );
}

fn zigzag(points: u64) -> String {
    let points: Vec<_> = (0..points).map(|index| format!("{index},{}", index % 2)).collect();
    format!(r#"<object><polyline points="{}"/></object>"#, points.join(" "))
}

#[test]
fn figures_have_points_up_to_the_limit() {
    let with = |object: &str| load(tmx(&format!("<objectgroup>{object}</objectgroup>")));
    assert!(with(&zigzag(Limit::PolygonPoints.max())).is_ok());
    assert_past(Limit::PolygonPoints, with(&zigzag(Limit::PolygonPoints.max() + 1)));
    assert_past(
        Limit::PolygonPoints,
        with(r#"<object width="1e8" height="9"><ellipse/></object>"#),
    );
}

#[test]
fn a_template_cannot_multiply_a_shape_without_end() {
    let points = "0,0 ".repeat(8000);
    let template =
        format!(r#"<template><object><polyline points="{points}1,1"/></object></template>"#);
    let text =
        tmx(&format!("<objectgroup>{}</objectgroup>", r#"<object template="a.tx"/>"#.repeat(600)));
    assert_past(
        Limit::TotalPoints,
        load_with(&Loader::new(), text, &[("a.tx", template.as_bytes())]),
    );
}

#[test]
fn a_huge_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(Limit::FileBytes.max() + 1).unwrap();
    assert_past(Limit::FileBytes, Loader::new().load(file.path()));
}

#[test]
fn layers_and_the_names_that_they_repeat_are_limited() {
    assert_past(
        Limit::Layers,
        load(tmx(&"<objectgroup/>".repeat(Limit::Layers.max() as usize + 1))),
    );
    let (name, layers) = ("n".repeat(1 << 20), "<objectgroup/>".repeat(300));
    assert_past(Limit::FileBytes, load(tmx(&format!(r#"<group name="{name}">{layers}</group>"#))));
}

#[test]
fn json_values_that_stand_for_elements_count_as_elements() {
    let members = r#""a":1,"#.repeat(Limit::Elements.max() as usize);
    assert_past(Limit::Elements, load(format!(r#"{{"properties": {{{members}"b":1}}}}"#)));
}

#[test]
fn xml_elements_are_limited_but_not_a_layers_tiles() {
    let count = Limit::Elements.max() as usize;
    assert_past(Limit::Elements, load(tmx(&"<a/>".repeat(count))));
    let layer = format!(
        r#"<layer width="1" height="{count}"><data>{}</data></layer>"#,
        "<tile/>".repeat(count)
    );
    assert!(first_layer(&load(tmx(&layer)).unwrap()).is_empty());
}

#[test]
fn properties_cannot_nest_without_end() {
    let [open, close] = [r#"<properties><property type="class">"#, "</property></properties>"];
    let xml = tmx(&format!("{}{}", open.repeat(10_000), close.repeat(10_000)));
    let json = format!(r#"{{"properties": {}1{}}}"#, r#"{"a":"#.repeat(10_000), "}".repeat(10_000));
    for text in [xml, json] {
        assert_past(Limit::GroupDepth, load(text));
    }
}
