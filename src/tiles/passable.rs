//! Where a moving shape is within passable tiles.

use super::layer::TileLayer;
use super::search::Search;
use crate::geometry::cast::{Collider, Figure, GO_ON, Obstacles, Path, STOP, Solid};
use crate::geometry::{Aabb, Extent, PlacedShape, Precise, Sides};
use crate::ids::TileRef;

/// Bounds are grown by this many tolerances, so that the spans of neighboring tiles overlap.
const SPAN_MARGIN: f64 = 4096.0;

impl TileLayer {
    /// Whether a moving box comes near any tile that blocks, and near any passable one.
    #[inline]
    pub(crate) fn has_tiles_along(
        &self,
        reach: Extent,
        from: Precise,
        motion: Precise,
    ) -> [bool; 2] {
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
        reach: Extent,
        from: Precise,
        motion: Precise,
        mut visit: impl FnMut(TileRef, [f64; 2]),
    ) {
        let path = Path::new(from, motion, 1.0, reach.scale() + motion.extent());
        self.visit_solids(reach, &path, false, |tile, solid| {
            if tile.passable {
                let positions = solid.bounds().minus(reach).grown(path.tolerance * SPAN_MARGIN);
                positions
                    .moved(-from)
                    .crossed_by(motion)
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

impl Extent {
    /// The first and last time, from 0 to 1, at which a point that leaves the origin is in the
    /// box (the slab test).
    fn crossed_by(self, motion: Precise) -> Option<[f64; 2]> {
        let (mut first, mut last) = (0.0, 1.0);
        for (low, high, speed) in
            [(self.min.x, self.max.x, motion.x), (self.min.y, self.max.y, motion.y)]
        {
            if speed != 0.0 {
                let (a, b) = (low / speed, high / speed);
                (first, last) = (a.min(b).max(first), a.max(b).min(last));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (first <= last).then_some([first + 0.0, last])
    }
}

impl<F: Fn(TileRef) -> bool> Search<'_, F> {
    /// The first tile that a shape overlaps on a move, and when. One-way tiles count from any side.
    pub fn first_overlap(&self, placed: PlacedShape, motion: Precise) -> Option<(TileRef, f64)> {
        let mut least = None::<TileRef>;
        self.visit_overlapping(placed, &mut |tile, _| {
            least = Some(least.map_or(tile, |least| least.min(tile)));
            GO_ON
        });
        if least.is_some() || motion == Precise::ZERO {
            return least.map(|tile| (tile, 0.0));
        }
        let figure = Figure::new(placed);
        let path = self.path(&figure, placed.position, motion, 1.0);
        let impact = FromAllSides { search: self, figure: &figure }.first_impact(&path)?;
        Some((impact.face(&path).name, impact.t.clamp(0.0, 1.0)))
    }
}

struct FromAllSides<'a, F> {
    search: &'a Search<'a, F>,
    figure: &'a Figure<'a>,
}

impl<F: Fn(TileRef) -> bool> Obstacles for FromAllSides<'_, F> {
    type Name = TileRef;

    fn visit(&self, path: &Path, mut visit: impl FnMut(&Collider<TileRef>) -> f64) {
        self.search.visit(self.figure.bounds, path, |tile, solid| {
            self.figure.visit_colliders(
                &Solid { sides: Sides::ALL, ..*solid },
                tile,
                path,
                &mut visit,
            )
        });
    }
}
