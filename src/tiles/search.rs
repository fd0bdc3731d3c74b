//! Overlap queries against a layer. The arguments have already been validated.

use super::layer::TileLayer;
use crate::geometry::cast::{
    ConvexPart, GO_ON, Grazes, MovingShape, Path, STOP, Solid, SolidShape,
};
use crate::geometry::real::Real;
use crate::geometry::{Aabb, DAabb, DVec2, PlacedShape, Shape, ShapeKind, Sides, Vec2};
use crate::ids::TileRef;

/// A slanted part that is longer than this many cells is searched along its length.
const LONG_IN_CELLS: f64 = 4.0;

/// A point on a seam is inside if there is solid in all these directions, in units of a path's
/// tolerance. None is an axis or a diagonal, along which seams tend to run.
const PROBES: [[f64; 2]; 8] = [
    [5.0, 2.0],
    [2.0, 5.0],
    [-2.0, 5.0],
    [-5.0, 2.0],
    [-5.0, -2.0],
    [-2.0, -5.0],
    [2.0, -5.0],
    [5.0, -2.0],
];

/// The tiles of a layer that pass a test.
pub(crate) struct TileSearch<'a, F> {
    pub(super) layer: &'a TileLayer,
    pub(super) by_cell: bool,
    pub(super) accept: F,
}

impl<F: Fn(TileRef) -> bool> TileSearch<'_, F> {
    #[inline]
    pub(super) fn visit(
        &self,
        bounds: DAabb,
        path: &Path,
        mut visit: impl FnMut(TileRef, &Solid) -> f64,
    ) {
        self.layer.visit_solids(bounds, path, self.by_cell, |tile, solid| {
            if (self.accept)(tile) { visit(tile, solid) } else { GO_ON }
        });
    }

    pub fn overlaps(&self, placed: PlacedShape) -> bool {
        let mut found = false;
        self.visit_overlapping(placed, &mut |_, _| {
            found = true;
            STOP
        });
        found
    }

    /// The tiles that a shape overlaps, sorted and without duplicates.
    pub fn overlapping(&self, placed: PlacedShape) -> Vec<TileRef> {
        let mut tiles = Vec::new();
        self.overlapping_into(placed, &mut tiles);
        tiles
    }

    /// As [`Self::overlapping`], into a list that is empty.
    pub fn overlapping_into(&self, placed: PlacedShape, tiles: &mut Vec<TileRef>) {
        self.visit_overlapping(placed, &mut |tile, _| {
            tiles.push(tile);
            GO_ON
        });
        tiles.sort_unstable();
        tiles.dedup();
    }

    pub fn tile_at(&self, point: DVec2) -> Option<TileRef> {
        let mut first = None::<TileRef>;
        self.visit_at(point, &mut |tile, _| {
            first = Some(first.map_or(tile, |first| first.min(tile)));
            GO_ON
        });
        first
    }

    /// Visits the tiles that a shape overlaps, some perhaps twice, saying whether each is one-way.
    pub(super) fn visit_overlapping(
        &self,
        placed: PlacedShape,
        visit: &mut dyn FnMut(TileRef, bool) -> f64,
    ) {
        let (position, shape) = (placed.position, MovingShape::new(placed));
        let mut stopped = false;
        let mut report = |tile: TileRef, is_one_way: bool| {
            stopped = stopped || visit(tile, is_one_way) < 0.0;
            if stopped { STOP } else { GO_ON }
        };
        let mut search = |shape: &MovingShape, (bounds, path): (DAabb, Path)| {
            self.visit(bounds, &path, |tile, solid| {
                let by_bits = self.overlaps_by_bits(placed, tile, solid);
                let overlaps = by_bits.unwrap_or_else(|| solid.overlaps(shape, position));
                if overlaps { report(tile, solid.is_one_way()) } else { GO_ON }
            });
        };

        let size = shape.bounds.size();
        let is_large = size.x.least(size.y) * self.layer.cells_per_unit.extent() > LONG_IN_CELLS;
        if is_large && !matches!(placed.shape.0, ShapeKind::Mask(_)) {
            shape.for_each_part(|part| search(&(*part).into(), corridor(part, position)));
        } else {
            search(&shape, (shape.bounds, shape.resting_at(position)));
        }
        if placed.shape.has_thin_part() {
            shape.for_each_part(|part| match part.as_segment() {
                Some([start, end]) if start == end => self.visit_at(position + start, &mut report),
                Some([start, end]) => {
                    self.visit_along_seams(position + start, end - start, &mut report)
                }
                None => {}
            });
        }
    }

    /// If the shape or the tile is a pixel mask, uses the shape overlap test, which reads masks a
    /// word at a time. Otherwise returns `None`.
    fn overlaps_by_bits(&self, placed: PlacedShape, tile: TileRef, solid: &Solid) -> Option<bool> {
        let is_mask = |shape: &Shape| matches!(shape.0, ShapeKind::Mask(_));
        let position = solid.origin;
        match solid.form {
            SolidShape::Shape { shape, rotation } if is_mask(shape) || is_mask(placed.shape) => {
                Some(placed.overlaps(PlacedShape { shape, position, rotation }))
            }
            SolidShape::Box(_) if is_mask(placed.shape) && !tile.is_closed_edge() => {
                let shape = &Shape::aabb(Aabb::new(Vec2::ZERO, self.layer.tile_size()));
                Some(placed.overlaps(PlacedShape { shape, position, rotation: Default::default() }))
            }
            _ => None,
        }
    }

    /// Visits the tiles that a point is strictly inside, or else those that together surround it.
    pub(super) fn visit_at(&self, point: DVec2, visit: &mut dyn FnMut(TileRef, bool) -> f64) {
        let shape = MovingShape::point();
        let path = self.path(shape, point, DVec2::ZERO, 0.0);
        let probes = PROBES.map(|[x, y]| point + DVec2::new(x, y) * path.tolerance);
        let bounds = DAabb::around(probes).moved(-point);
        let mut is_inside = false;
        self.visit(bounds, &path, |tile, solid| {
            let holds = solid.overlaps(shape, point);
            is_inside |= holds;
            if holds { visit(tile, solid.is_one_way()) } else { GO_ON }
        });
        if is_inside {
            return;
        }

        let mut covered = [false; PROBES.len()];
        self.visit(bounds, &path, |_, solid| {
            for (covered, &probe) in covered.iter_mut().zip(&probes) {
                *covered = *covered || solid.overlaps(shape, probe);
            }
            GO_ON
        });
        if covered == [true; PROBES.len()] {
            self.visit(bounds, &path, |tile, solid| {
                let adjoins = probes.iter().any(|&probe| solid.overlaps(shape, probe));
                if adjoins { visit(tile, solid.is_one_way()) } else { GO_ON }
            });
        }
    }

    /// Visits the tiles on both sides of each seam that a segment lies along.
    fn visit_along_seams(
        &self,
        start: DVec2,
        run: DVec2,
        visit: &mut dyn FnMut(TileRef, bool) -> f64,
    ) {
        let shape = MovingShape::point();
        let path = self.path(shape, start, run, 1.0);
        let mut grazes = Grazes::new();
        self.visit(shape.bounds, &path, |tile, solid| {
            let (name, all_round) =
                ((tile, solid.is_one_way()), Solid { sides: Sides::ALL, ..*solid });
            shape.visit_colliders(&all_round, name, &path, |collider| {
                grazes.add(collider, 0, &path);
                GO_ON
            })
        });
        grazes.for_each_pinch(&path, |pinch, other| {
            if path.order(pinch.t, 1.0).is_lt() {
                for (tile, is_one_way) in [pinch.faces[0].name, pinch.faces[1].name, other] {
                    visit(tile, is_one_way);
                }
            }
        });
    }

    /// A path whose tolerance covers the rounding in the layer's own coordinates.
    pub(super) fn path(&self, shape: &MovingShape, from: DVec2, by: DVec2, limit: f64) -> Path {
        let (origin, size) = (self.layer.origin().into(), self.layer.tile_size().into());
        shape.path(from, by, limit).among(DVec2::extent(origin) + DVec2::extent(size))
    }
}

/// A box, and a path along which it sweeps over a convex part. For a thin, slanted part the path
/// follows the longest side, so that the cost grows with the part's length and not with the area of
/// its bounds.
fn corridor(part: &ConvexPart, position: DVec2) -> (DAabb, Path) {
    let (bounds, size) = (part.bounds(), part.bounds().size());
    let side = part.with_corners(|corners| {
        let sides = corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&a, &b)| b - a);
        sides.fold(
            DVec2::ZERO,
            |best, side| if side.dot(side) > best.dot(best) { side } else { best },
        )
    });
    let (along, across) = (side / side.length(), side.outward() / side.length());
    let [back, front, right, left] =
        [-along, along, -across, across].map(|direction| part.support(direction));
    if side == DVec2::ZERO || 2.0 * (left + right) >= size.x.least(size.y) {
        return (bounds, Path::new(position, DVec2::ZERO, 0.0, bounds.scale()));
    }
    let start = DAabb::around([across * left, across * -right]).moved(along * -back);
    (start, Path::new(position, along * (back + front), 1.0, bounds.scale()))
}
