//! The time intervals in which a moving box overlaps passable tiles.

use super::layer::TileLayer;

use crate::geometry::cast::{GO_ON, Path, STOP};
use crate::geometry::{Aabb, DAabb, DVec2};
use crate::ids::TileRef;

/// Bounds are grown by this many tolerances, so that the spans of neighboring tiles overlap.
const SPAN_MARGIN: f64 = 4096.0;

impl TileLayer {
    /// Whether a moving box comes near any tile that blocks, and near any passable one.
    #[inline]
    pub(crate) fn has_tiles_along(&self, reach: DAabb, from: DVec2, motion: DVec2) -> [bool; 2] {
        let area = reach.plus(DAabb::around([from, from + motion]));
        self.classes_near(area).unwrap_or_else(|| self.walk_for_tiles(reach, from, motion))
    }

    fn walk_for_tiles(&self, reach: DAabb, from: DVec2, motion: DVec2) -> [bool; 2] {
        let path = Path::new(from, motion, 1.0, reach.scale() + motion.extent());
        let (around, mut found) = (reach.grown(path.tolerance * SPAN_MARGIN), [false; 2]);
        self.visit_solids(around, &path, false, |tile, _| {
            found[usize::from(tile.passable)] = true;
            if found == [true; 2] { STOP } else { GO_ON }
        });
        found
    }

    /// Visits each passable tile whose bounds a moving box touches, with the first and the last
    /// time at which they do.
    #[inline]
    pub(crate) fn for_each_passable_span(
        &self,
        reach: DAabb,
        from: DVec2,
        motion: DVec2,
        mut visit: impl FnMut(TileRef, [f64; 2]),
    ) {
        let path = Path::new(from, motion, 1.0, reach.scale() + motion.extent());
        self.visit_solids(reach, &path, false, |tile, solid| {
            if tile.passable {
                let positions = solid.bounds().minus(reach).grown(path.tolerance * SPAN_MARGIN);
                positions
                    .moved(-from)
                    .crossed_by(motion, 1.0)
                    .into_iter()
                    .for_each(|times| visit(tile, times));
            }
            GO_ON
        });
    }

    /// Visits boxes around at least those passable tiles that reach into a region.
    pub(crate) fn for_each_passable_box(&self, region: Aabb, mut visit: impl FnMut(Aabb)) {
        self.for_each_solid_in(region, |tile, solid| {
            if tile.passable {
                visit(solid.bounds().enclosing());
            }
        });
    }
}
