//! Loading Tiled maps, and the small maps and questions that the tests share.

mod errors;
mod fuzz;
mod layers;
mod limits;
mod objects;
mod orientations;
pub mod real;
pub mod sample;
mod saved;
mod tiles;

use std::io;

use hitgrid::tiled::{LoadError, Loader, Map, Object, TileSolid};
use hitgrid::{Aabb, Shape, TileFilter, TileLayer};

const SHEET: &str = r#"<tileset firstgid="1" name="sheet" tilewidth="16" tileheight="16" tilecount="9" columns="3"><image source="sheet.png"/></tileset>"#;

/// A map of 3 by 2 cells of 16 pixels. Its content starts on line 2.
fn tmx(content: &str) -> String {
    format!(
        "<map orientation=\"orthogonal\" width=\"3\" height=\"2\" tilewidth=\"16\" tileheight=\"16\">\n{content}\n</map>"
    )
}

fn csv_layer(gids: &str) -> String {
    format!(r#"<layer name="L"><data encoding="csv">{gids}</data></layer>"#)
}

fn load_with(
    loader: &Loader,
    map: impl AsRef<[u8]>,
    files: &[(&str, &[u8])],
) -> Result<Map, LoadError> {
    loader.load_bytes(map.as_ref(), "map.tmx", |path| {
        let found = files.iter().find(|(name, _)| path == *name);
        found.map(|(_, bytes)| bytes.to_vec()).ok_or(io::ErrorKind::NotFound.into())
    })
}

fn load(map: impl AsRef<[u8]>) -> Result<Map, LoadError> {
    load_with(&Loader::new(), map, &[])
}

fn solid(choice: TileSolid) -> Loader {
    Loader::new().solid(choice)
}

fn aabb([left, right]: [i32; 2], [top, bottom]: [i32; 2]) -> Aabb {
    Aabb::new([left as f32, top as f32], [right as f32, bottom as f32])
}

fn first_layer(map: &Map) -> &TileLayer {
    map.tile_layers()[0].tiles()
}

fn overlaps(layer: &TileLayer, region: Aabb) -> bool {
    layer.overlaps(&Shape::aabb(region), [0.0, 0.0], TileFilter::ALL).unwrap()
}

/// The box around a layer's solid pixels near the origin, found by asking about each.
fn solid_box(layer: &TileLayer) -> Option<Aabb> {
    let pixels = (-40..56).flat_map(|y| (-40..56).map(move |x| aabb([x, x + 1], [y, y + 1])));
    pixels.filter(|&pixel| overlaps(layer, pixel)).reduce(Aabb::union)
}

fn bounds_of(object: &Object) -> Aabb {
    let (shape, pose) = object.shape().unwrap();
    shape.at(pose).unwrap().bounds()
}

fn png_of(size: [u32; 2], color: png::ColorType, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(color);
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

/// An image with alpha 128 inside the boxes and 127 elsewhere.
fn png_with(size: [u32; 2], boxes: &[Aabb]) -> Vec<u8> {
    let pixels = (0..size[1] as i32)
        .flat_map(|y| (0..size[0] as i32).map(move |x| aabb([x, x + 1], [y, y + 1])));
    let alphas =
        pixels.map(|pixel| 127 + u8::from(boxes.iter().any(|solid| solid.overlaps(pixel))));
    png_of(
        size,
        png::ColorType::Rgba,
        &alphas.flat_map(|alpha| [9, 9, 9, alpha]).collect::<Vec<_>>(),
    )
}

#[track_caller]
fn assert_refused(outcome: Result<Map, LoadError>, words: &[&str]) -> LoadError {
    let error = outcome.expect_err("the map loaded");
    assert!(words.iter().all(|word| error.to_string().contains(word)), "{error} lacks {words:?}");
    error
}
