//! Overlap questions on checked arguments.

use std::cell::LazyCell;

use super::flip::Flip;
use super::layer::TileLayer;
use super::sweep::{Figure, Form, Path, Piece, Pinches, Solid};
use crate::geometry::{Aabb, Extent, Kind, PlacedShape, Precise, Shape, Sides, Vec2};
use crate::ids::TileRef;

/// What a visitor returns to end a walk.
pub(crate) const STOP: f64 = -1.0;
/// What it returns to go on to the end of the path.
pub(crate) const GO_ON: f64 = f64::INFINITY;

/// A point on a seam is inside if there is solid in all these directions, in units of a path's
/// slack. None is an axis or a diagonal, along which seams tend to run.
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
pub(crate) struct Search<'a, F> {
    pub(super) layer: &'a TileLayer,
    pub(super) by_cell: bool,
    pub(super) accept: F,
}

impl<F: Fn(TileRef) -> bool> Search<'_, F> {
    #[inline]
    pub(super) fn visit(
        &self,
        bounds: Extent,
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

    /// Sorted.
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

    pub fn tile_at(&self, point: Precise) -> Option<TileRef> {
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
        let (position, is_mask) = (placed.position, matches!(placed.shape.0, Kind::Mask(_)));
        let figure = LazyCell::new(|| Figure::new(placed.shape, placed.rotation));
        let bounds =
            if is_mask { Extent::from(placed.bounds()).moved(-position) } else { figure.bounds };
        let mut stopped = false;
        let mut report = |tile: TileRef, is_one_way: bool| {
            stopped = stopped || visit(tile, is_one_way) < 0.0;
            if stopped { STOP } else { GO_ON }
        };

        let path = Path::new(position, Precise::ZERO, 0.0, bounds.scale());
        self.visit(bounds, &path, |tile, solid| {
            let overlaps = self.overlaps_by_bits(placed, tile, solid);
            if overlaps.unwrap_or_else(|| solid.overlaps(&figure, position)) {
                report(tile, solid.is_one_way())
            } else {
                GO_ON
            }
        });
        if is_mask {
            return;
        }
        for [start, end] in figure.pieces.iter().filter_map(Piece::as_line) {
            if start == end {
                self.visit_at(position + start, &mut report);
            } else {
                self.visit_along_seams(position + start, end - start, &mut report);
            }
        }
    }

    /// Where either is a mask, the test on shapes reads it a word at a time.
    fn overlaps_by_bits(&self, placed: PlacedShape, tile: TileRef, solid: &Solid) -> Option<bool> {
        let is_mask = |shape: &Shape| matches!(shape.0, Kind::Mask(_));
        let position = solid.origin;
        match solid.form {
            Form::Shape { shape, rotation, flip: Flip::NONE }
                if is_mask(shape) || is_mask(placed.shape) =>
            {
                Some(placed.overlaps(PlacedShape { shape, position, rotation }))
            }
            Form::Box(_) if is_mask(placed.shape) && !tile.is_closed_edge() => {
                let shape = &Shape::aabb(Aabb::new(Vec2::ZERO, self.layer.tile_size()));
                Some(placed.overlaps(PlacedShape { shape, position, rotation: Default::default() }))
            }
            _ => None,
        }
    }

    /// Visits the tiles that a point is strictly inside, or else those that together surround it.
    pub(super) fn visit_at(&self, point: Precise, visit: &mut dyn FnMut(TileRef, bool) -> f64) {
        let figure = Figure::point();
        let path = self.path(&figure, point, Precise::ZERO, 0.0);
        let probes = PROBES.map(|[x, y]| point + Precise::new(x, y) * path.slack);
        let bounds = Extent::around(probes).moved(-point);
        let mut is_inside = false;
        self.visit(bounds, &path, |tile, solid| {
            let holds = solid.overlaps(&figure, point);
            is_inside |= holds;
            if holds { visit(tile, solid.is_one_way()) } else { GO_ON }
        });
        if is_inside {
            return;
        }

        let mut covered = [false; PROBES.len()];
        self.visit(bounds, &path, |_, solid| {
            for (covered, &probe) in covered.iter_mut().zip(&probes) {
                *covered = *covered || solid.overlaps(&figure, probe);
            }
            GO_ON
        });
        if covered == [true; PROBES.len()] {
            self.visit(bounds, &path, |tile, solid| {
                let adjoins = probes.iter().any(|&probe| solid.overlaps(&figure, probe));
                if adjoins { visit(tile, solid.is_one_way()) } else { GO_ON }
            });
        }
    }

    /// Visits the tiles on both sides of each seam that a segment lies along.
    fn visit_along_seams(
        &self,
        start: Precise,
        run: Precise,
        visit: &mut dyn FnMut(TileRef, bool) -> f64,
    ) {
        let figure = Figure::point();
        let path = self.path(&figure, start, run, 1.0);
        let mut pinches = Pinches::new(Precise::ZERO);
        self.visit(figure.bounds, &path, |tile, solid| {
            let mut limit = GO_ON;
            let all_round = Solid { sides: Sides::ALL, ..*solid };
            pinches.add((tile, solid.is_one_way()), &all_round, &path, |touch, pair| {
                if path.order(touch.t, 1.0).is_lt() {
                    pair.into_iter().for_each(|(tile, is_one_way)| limit = visit(tile, is_one_way));
                }
            });
            limit
        });
    }

    /// A path whose slack covers the rounding in the layer's own coordinates.
    pub(super) fn path(&self, figure: &Figure, from: Precise, by: Precise, limit: f64) -> Path {
        let (origin, size) = (self.layer.origin().into(), self.layer.tile_size().into());
        figure.path(from, by, limit).among(Precise::extent(origin) + Precise::extent(size))
    }
}
