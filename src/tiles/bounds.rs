//! The bounding box of a layer.

use super::layer::TileLayer;
use crate::geometry::{Aabb, DAabb, MAX_COORDINATE, Vec2};

/// No valid shape or move reaches this far from the origin.
pub(super) const OUT_OF_REACH: f32 = 16.0 * MAX_COORDINATE;
/// The share of its coordinates by which a box is widened, to cover rounding to `f32`.
const ROUNDING_MARGIN: f64 = 4.0 * f32::EPSILON as f64;

impl TileLayer {
    /// A box around everything in the layer, if it has ever held anything. It takes constant time,
    /// and does not shrink when tiles are removed.
    pub(crate) fn bounds(&self) -> Option<Aabb> {
        if !self.closed_edges().is_empty() {
            let corner = Vec2::new(OUT_OF_REACH, OUT_OF_REACH);
            return Some(Aabb::new(-corner, corner));
        }
        let cells = self.store.ever_filled()?;
        let filled = DAabb {
            min: self.cell_extent(cells.min).min - self.overhang,
            max: self.cell_extent(cells.max).max + self.overhang,
        };
        let DAabb { min, max } = filled.grown(filled.scale() * ROUNDING_MARGIN);
        Some(Aabb::new(min.rounded(), max.rounded()))
    }
}
