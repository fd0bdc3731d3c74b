//! A picture of a map's solids and objects.

use std::path::Path;

use hitgrid::draw::{Canvas, Painter, Role, Svg};
use hitgrid::tiled::Map;
use hitgrid::{Aabb, MAX_COORDINATE, Vec2, World};

/// Longer side of the picture, in pixels.
const SIZE: u32 = 1400;
/// With more tiles than this, each is only a speck in the picture, so the bounds of their cells are
/// accurate enough for choosing the view.
const MOST_MEASURED_TILES: usize = 1_000_000;

pub fn draw(map: &Map, file: &Path) -> Result<String, hitgrid::Error> {
    let mut world = World::new();
    map.insert_into(&mut world)?;
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let mut svg = Svg::with_size(bounds_of(map, &world), SIZE).title(name);
    let view = svg.view();
    let mut painter = Painter::new(&mut svg, view);
    painter.world(&world);
    for object in map.objects() {
        let names = [object.name(), object.text().unwrap_or_default(), object.class()];
        let name = names.into_iter().find(|name| !name.is_empty()).unwrap_or_default();
        match object.shape() {
            Some((shape, pose)) => {
                // An object's position may lie well clear of its solid, and so out of view.
                let (Aabb { min, max }, at) = (shape.at(pose)?.bounds(), object.position());
                painter.label(
                    [at.x.clamp(min.x, max.x), at.y.clamp(min.y, max.y)],
                    name,
                    Role::FixedBody,
                )
            }
            None => painter.marker(object.position(), name),
        };
    }
    Ok(svg.to_string())
}

/// The bounds of all that is drawn, including tiles that stick out of their cells.
fn bounds_of(map: &Map, world: &World) -> Aabb {
    let mut measured = BoundsCanvas(None);
    let everything = Aabb::new([-MAX_COORDINATE; 2], [MAX_COORDINATE; 2]);
    for layer in map.tile_layers() {
        let tiles = layer.tiles();
        match (tiles.len() > MOST_MEASURED_TILES).then(|| tiles.filled_range()).flatten() {
            Some(filled) => {
                let [first, last] =
                    [filled.min, filled.max].map(|cell| tiles.cell_bounds(cell).min);
                measured
                    .include(&[first, last + Vec2::from(map.tile_size().map(|side| side as f32))]);
            }
            None => _ = Painter::new(&mut measured, everything).tile_layer(tiles),
        }
    }
    world.bodies().for_each(|body| measured.include(&[body.bounds().min, body.bounds().max]));
    map.objects()
        .filter(|object| object.shape().is_none())
        .for_each(|marker| measured.include(&[marker.position()]));
    measured.0.unwrap_or_default()
}

/// A canvas that draws nothing, and only collects the bounding box of what it is given.
struct BoundsCanvas(Option<Aabb>);

impl BoundsCanvas {
    fn include(&mut self, points: &[Vec2]) {
        let points = points.iter().map(|&point| Aabb::new(point, point));
        self.0 = points.chain(self.0).reduce(Aabb::union);
    }
}

impl Canvas for BoundsCanvas {
    fn line(&mut self, from: Vec2, to: Vec2, _: Role) {
        self.include(&[from, to]);
    }

    fn polygon(&mut self, corners: &[Vec2], _: Role) {
        self.include(corners);
    }
}
