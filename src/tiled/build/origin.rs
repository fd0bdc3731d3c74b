//! Recentering a map that lies far from (0, 0), so that its coordinates keep their precision in
//! `f32`.

use crate::geometry::MAX_COORDINATE;
use crate::tiled::affine::Point;
use crate::tiled::affine::{Affine, add};
use crate::tiled::grid::WideCell;
use crate::tiled::model::{MapData, ObjectGeometry};

/// From here on, neighboring `f32` values are 1/16 of a pixel or more apart.
pub const FAR: f64 = 524_288.0;

/// The box around a map's filled blocks and its objects.
pub struct MapBounds {
    min: Point,
    max: Point,
}

impl MapBounds {
    pub fn of(document: &MapData) -> Self {
        let mut extent = Self { min: [f64::INFINITY; 2], max: [f64::NEG_INFINITY; 2] };
        let (grid, projection) = (document.grid, document.grid.projection());
        let cell_to_pixels = Affine::stretch(grid.step());
        for (header, blocks) in &document.tile_layers {
            for block in blocks.iter().filter(|block| block.gids.iter().any(|&gid| gid != 0)) {
                let size = [block.width.into(), (block.gids.len() / block.width as usize) as i64];
                let [first, last] = grid.lattice_range(block.corner.map(i64::from), size);
                for corner in [first, last.map(|index| index + 1)] {
                    let corner = corner.map(|index| index as f64);
                    extent.include(add(header.offset, cell_to_pixels.point(corner)));
                }
            }
        }
        for (header, objects) in &document.object_layers {
            for object in objects {
                let corners = match &object.geometry {
                    // Use only the first point, because thousands of objects may share one large
                    // template.
                    ObjectGeometry::Polygon(points) | ObjectGeometry::Polyline(points)
                        if !points.is_empty() =>
                    {
                        [points[0]; 2]
                    }
                    _ => [[0.0; 2], object.size],
                };
                let transform = object.placement(projection).then(Affine::shift(header.offset));
                corners.into_iter().for_each(|corner| extent.include(transform.point(corner)));
            }
        }
        extent
    }

    fn include(&mut self, point: Point) {
        self.min = [0, 1].map(|axis| self.min[axis].min(point[axis]));
        self.max = [0, 1].map(|axis| self.max[axis].max(point[axis]));
    }

    fn reach(&self, axis: usize, from: f64) -> f64 {
        (self.max[axis] - from).max(from - self.min[axis])
    }

    /// The lattice cell to use as the origin. An axis is shifted only if that brings every
    /// coordinate nearer to zero, so that none loses precision.
    pub fn best_origin(&self, step: Point) -> WideCell {
        [0, 1].map(|axis| {
            let tile = step[axis];
            let middle = ((self.min[axis] + self.max[axis]) / 2.0 / tile).round();
            let nearest = self.min[axis].max(-self.max[axis]);
            let helps = self.reach(axis, 0.0) >= FAR && self.reach(axis, middle * tile) <= nearest;
            let is_in_range = self.reach(axis, 0.0) <= f64::from(MAX_COORDINATE);
            if helps && is_in_range { middle as i64 } else { 0 }
        })
    }

    /// The step between `f32` values at the far end of the map, if that is coarse.
    pub fn coarse_step(&self, origin: Point) -> Option<f32> {
        let reach = self.reach(0, origin[0]).max(self.reach(1, origin[1]));
        (reach >= FAR).then(|| (reach as f32).next_up() - reach as f32)
    }
}
