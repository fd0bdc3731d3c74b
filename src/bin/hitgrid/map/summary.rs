//! Describes a map's layers, as text or as JSON.

use std::fmt::Write;

use hitgrid::tiled::{Layer, Map, Object, Orientation};
use serde_json::{Value, json};

pub fn json(map: &Map) -> String {
    fn groups<T>(layer: &Layer<T>) -> Vec<&str> {
        layer.groups().collect()
    }
    // Serialize one layer at a time, since a JSON tree of the whole map could be many times the
    // map's size.
    fn array(layers: impl Iterator<Item = Value>) -> String {
        let lines: Vec<_> = layers.map(|layer| format!("\n    {layer}")).collect();
        format!("[{}{}]", lines.join(","), if lines.is_empty() { "" } else { "\n  " })
    }
    let tile_layers = array(map.tile_layers().iter().map(|layer| {
        json!({"name": layer.name(), "groups": groups(layer), "non_empty": layer.tiles().len()})
    }));
    let object_layers = array(map.object_layers().iter().map(|layer| {
        let (objects, markers) = (layer.objects().len(), markers_in(layer));
        json!({"name": layer.name(), "groups": groups(layer), "objects": objects, "markers": markers})
    }));
    let tile_size = json!(map.tile_size());
    format!(
        "{{\n  \"tile_size\": {tile_size},\n  \"tile_layers\": {tile_layers},\n  \"object_layers\": {object_layers}\n}}\n"
    )
}

pub fn table(map: &Map) -> String {
    let [width, height] = map.tile_size();
    let cells = match map.orientation() {
        Orientation::Orthogonal => "cells".into(),
        other => format!("{other:?} cells").to_lowercase(),
    };
    let mut text = match map.size() {
        Some([columns, rows]) => {
            format!("{columns} x {rows} {cells} of {width} x {height} pixels\n")
        }
        None => format!("an infinite map with {cells} of {width} x {height} pixels\n"),
    };
    if !map.tile_layers().is_empty() {
        _ = writeln!(text, "\n{:>9}  tile layer", "tiles");
    }
    for layer in map.tile_layers() {
        _ = writeln!(text, "{:>9}  {}", layer.tiles().len(), printable(&path_of(layer)));
    }
    if !map.object_layers().is_empty() {
        _ = writeln!(text, "\n{:>9}{:>9}{:>9}  object layer", "objects", "bodies", "markers");
    }
    for layer in map.object_layers() {
        let (objects, markers) = (layer.objects().len(), markers_in(layer));
        let (bodies, name) = (objects - markers, printable(&path_of(layer)));
        _ = writeln!(text, "{objects:>9}{bodies:>9}{markers:>9}  {name}");
    }
    text
}

/// A layer's name after those of its groups: `group/layer`.
pub fn path_of<T>(layer: &Layer<T>) -> String {
    layer.groups().chain([layer.name()]).collect::<Vec<_>>().join("/")
}

fn markers_in(layer: &Layer<Vec<Object>>) -> usize {
    layer.objects().iter().filter(|object| object.shape().is_none()).count()
}

/// Makes text safe to print, since a terminal would act on its control characters.
fn printable(name: &str) -> String {
    name.replace(char::is_control, "\u{fffd}")
}
