//! The solids of a layer that lie along a move: its tiles, and what is beyond its closed edges.

use super::bounds::OUT_OF_REACH;
use super::kind::FittedKind;
use super::layer::{TileLayer, tile_ref};
use super::walk::Corridor;
use crate::geometry::cast::{GO_ON, Path, Solid, SolidShape};
use crate::geometry::real::Real;
use crate::geometry::{Aabb, DAabb, DVec2, Side, Sides};
use crate::ids::{Cell, TileId, TileLayerId, TileRef};

/// A margin, in cells, that covers the rounding in converting to cell coordinates, up to cell 2³¹.
const CELL_MARGIN: f64 = 1.0 / 4096.0;

impl TileLayer {
    /// Calls `visit` with every solid that a mover with these bounds may touch on a path, roughly
    /// nearest first. `visit` returns the greatest `t` still of interest, or a negative number to
    /// stop.
    #[inline(always)]
    pub(crate) fn visit_solids(
        &self,
        bounds: DAabb,
        path: &Path,
        by_cell: bool,
        mut visit: impl FnMut(TileRef, &Solid) -> f64,
    ) {
        let mut limit = path.limit;
        if !self.closed_edges().is_empty() {
            limit = self.visit_closed_edges(bounds, path, &mut visit);
            if limit < 0.0 {
                return;
            }
        }
        let size = DVec2::from(self.tile_size());
        let mut last_kind = None::<(TileId, &FittedKind)>;
        self.corridor(bounds, path, limit).walk(
            &self.store,
            #[inline(always)]
            |cell, id| {
                let fitted = match last_kind {
                    Some((last, fitted)) if last == id => fitted,
                    _ => last_kind.insert((id, &self.kinds[&id])).1,
                };
                match fitted.solid(self.cell_extent(cell).min, size, by_cell) {
                    Some(solid) => visit(tile_ref(cell, id, &fitted.kind), &solid),
                    None => GO_ON,
                }
            },
        );
    }

    /// Visits at least the solids that reach into a region, closed edges included.
    pub(crate) fn for_each_solid_in(&self, region: Aabb, mut visit: impl FnMut(TileRef, &Solid)) {
        let path = Path::new(DVec2::ZERO, DVec2::ZERO, 0.0, DAabb::from(region).scale());
        self.visit_solids(region.into(), &path, false, |tile, solid| {
            visit(tile, solid);
            GO_ON
        });
    }

    #[inline(always)]
    fn corridor(&self, bounds: DAabb, path: &Path, limit: f64) -> Corridor {
        let scale = self.cells_per_unit;
        let in_cells = |length: DVec2| DVec2::new(length.x * scale.x, length.y * scale.y);
        let start = path.from - self.origin().into();
        let (min, max) = (bounds.min - self.overhang, bounds.max + self.overhang);
        let start = DAabb { min: in_cells(start + min), max: in_cells(start + max) };
        let margin = CELL_MARGIN + 4.0 * path.tolerance * scale.extent();
        Corridor::new(start.grown(margin), in_cells(path.by), limit)
    }

    #[inline(never)]
    fn visit_closed_edges(
        &self,
        bounds: DAabb,
        path: &Path,
        visit: &mut dyn FnMut(TileRef, &Solid) -> f64,
    ) -> f64 {
        let Some(extent) = self.extent() else { return path.limit };
        let (first, last) = (self.cell_extent(extent.min).min, self.cell_extent(extent.max).max);
        let (cover, start) = (path.bounds().plus(bounds), bounds.moved(path.from));
        let mut limit = path.limit;
        for side in self.closed_edges().iter() {
            let mut beyond = DAabb::around([DVec2::ZERO]).grown(OUT_OF_REACH.into());
            let (is_reached, gap) = match side {
                Side::MinX => {
                    beyond.max.x = first.x;
                    (cover.min.x <= first.x, start.min.x - first.x)
                }
                Side::MaxX => {
                    beyond.min.x = last.x;
                    (cover.max.x >= last.x, last.x - start.max.x)
                }
                Side::MinY => {
                    beyond.max.y = first.y;
                    (cover.min.y <= first.y, start.min.y - first.y)
                }
                Side::MaxY => {
                    beyond.min.y = last.y;
                    (cover.max.y >= last.y, last.y - start.max.y)
                }
            };
            if !is_reached || limit < 0.0 {
                continue;
            }
            let closing = path.by.dot(side.normal().into());
            let t =
                if gap > 0.0 && closing > 0.0 { (gap / closing).least(path.limit) } else { 0.0 };
            let Cell { column, row } =
                self.cell_holding(path.at(t) + (bounds.min + bounds.max) * 0.5);
            let cell = match side {
                Side::MinX => Cell::new(column.min(extent.min.column.saturating_sub(1)), row),
                Side::MaxX => Cell::new(column.max(extent.max.column.saturating_add(1)), row),
                Side::MinY => Cell::new(column, row.min(extent.min.row.saturating_sub(1))),
                Side::MaxY => Cell::new(column, row.max(extent.max.row.saturating_add(1))),
            };
            let (layer, kind) = (TileLayerId::default(), TileId::EMPTY);
            let tile = TileRef { layer, cell, kind, user_data: 0, passable: false };
            let solid =
                Solid { form: SolidShape::Box(beyond), origin: path.at(t), sides: Sides::ALL };
            limit = visit(tile, &solid).least(limit);
        }
        limit
    }
}
