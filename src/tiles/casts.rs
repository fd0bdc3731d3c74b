//! Rays and shape casts on checked arguments.

use std::cell::Cell;

use super::questions::TileHit;
use super::search::TileSearch;
use crate::geometry::cast::{Collider, GO_ON, Grazes, Impact, MovingShape, Obstacles, Path, Solid};
use crate::geometry::real::Real;
use crate::geometry::{DVec2, MAX_COORDINATE, PlacedShape, Ray, Side, Sides, Vec2};
use crate::ids::{TileId, TileRef};

/// A ray this long has passed everything that can exist.
const LONGEST_RAY: f64 = 8.0 * MAX_COORDINATE as f64;
/// The test for a point on a seam looks no more than this many tolerances away.
const SEAM_REACH: f64 = 64.0;

fn hit(impact: &Impact<TileRef>, path: &Path) -> TileHit {
    let face = impact.face(path);
    let (t, normal) = (impact.t.least(path.limit) as f32 + 0.0, face.normal.rounded());
    let (point, side) = (face.point.rounded(), Side::facing(normal));
    TileHit { tile: face.name, t, point, normal, side, started_inside: false }
}

/// Tiles of one class join into one solid: all that block, or all of one passable kind.
fn class(tile: TileRef) -> TileId {
    if tile.passable { tile.kind } else { TileId::EMPTY }
}

/// The tiles of a search, as one figure meets them.
struct Tiles<'a, F> {
    search: &'a TileSearch<'a, F>,
    figure: &'a MovingShape<'a>,
    /// Sides on which every tile counts as solid, whatever its kind says.
    always_solid: Sides,
    /// Whether a path has started within the bounds of a collider that was visited.
    has_met_start: Cell<bool>,
}

impl<F: Fn(TileRef) -> bool> Obstacles for Tiles<'_, F> {
    type Name = TileRef;

    #[inline]
    fn visit(&self, path: &Path, mut visit: impl FnMut(&Collider<TileRef>) -> f64) {
        self.search.visit(self.figure.bounds, path, |tile, solid| {
            let solid = &Solid { sides: solid.sides | self.always_solid, ..*solid };
            self.figure.visit_colliders(
                solid,
                tile,
                path,
                #[inline(always)]
                |collider| {
                    let near = collider.difference.bounds().grown(path.tolerance * SEAM_REACH);
                    self.has_met_start.set(self.has_met_start.get() | near.holds(path.from));
                    visit(collider)
                },
            )
        });
    }

    fn class(tile: TileRef) -> u32 {
        tile.passable.into()
    }
}

impl<F: Fn(TileRef) -> bool> TileSearch<'_, F> {
    #[inline]
    fn met_by<'a>(&'a self, figure: &'a MovingShape) -> Tiles<'a, F> {
        Tiles { search: self, figure, always_solid: Sides::NONE, has_met_start: Cell::new(false) }
    }

    /// The first tile that a shape overlaps on a move, and when. One-way tiles count from any side.
    pub fn first_overlap(&self, placed: PlacedShape, motion: DVec2) -> Option<(TileRef, f64)> {
        let at_start = self.least_overlapping(placed, true);
        if at_start.is_some() || motion == DVec2::ZERO {
            return at_start.map(|tile| (tile, 0.0));
        }
        let figure = MovingShape::new(placed);
        let path = self.path(&figure, placed.position, motion, 1.0);
        let impact =
            Tiles { always_solid: Sides::ALL, ..self.met_by(&figure) }.first_impact(&path)?;
        Some((impact.face(&path).name, impact.t.clamp(0.0, 1.0)))
    }

    fn least_overlapping(&self, placed: PlacedShape, counts_one_way: bool) -> Option<TileRef> {
        let mut least = None::<TileRef>;
        self.visit_overlapping(placed, &mut |tile, is_one_way| {
            if counts_one_way || !is_one_way {
                least = Some(least.map_or(tile, |least| least.min(tile)));
            }
            GO_ON
        });
        least
    }

    pub fn cast_ray(&self, ray: Ray) -> Option<TileHit> {
        let figure = MovingShape::point();
        let path = self.ray_path(figure, ray);
        self.cast(PlacedShape::point(path.from), figure, &path)
    }

    pub fn cast_shape(&self, placed: PlacedShape, motion: impl Into<DVec2>) -> Option<TileHit> {
        let (figure, motion) = (MovingShape::new(placed), motion.into());
        let limit = if motion == DVec2::ZERO { 0.0 } else { 1.0 };
        self.cast(placed, &figure, &self.path(&figure, placed.position, motion, limit))
    }

    /// Nearest first.
    pub fn cast_ray_all(&self, ray: Ray) -> Vec<TileHit> {
        let figure = MovingShape::point();
        let path = &self.ray_path(figure, ray);
        let mut hits =
            Vec::from_iter(self.start_inside(PlacedShape::point(path.from), figure, path));
        if path.limit == 0.0 {
            return hits;
        }
        let (mut impacts, mut grazes) = (Vec::new(), Grazes::new());
        self.met_by(figure).visit(path, |collider| {
            match collider.entry(path) {
                Some(entry) => impacts.push(collider.impact(&entry, path)),
                None => _ = grazes.add(collider, class(collider.source.name).get(), path),
            }
            GO_ON
        });
        grazes.for_each_pinch(path, |pinch, _| impacts.extend((pinch.t >= 0.0).then_some(*pinch)));

        let class_of = |impact: &Impact<TileRef>| class(impact.faces[0].name);
        impacts.sort_by(|a, b| class_of(a).cmp(&class_of(b)).then(a.t.total_cmp(&b.t)));
        let together = |a: &_, b: &_| class_of(a) == class_of(b) && path.order(a.t, b.t).is_eq();
        for group in impacts.chunk_by(together) {
            let mut merged = None;
            group.iter().for_each(|impact| impact.merge_into(&mut merged, path));
            if let Some(impact) = merged.as_mut().filter(|impact| !self.was_inside(impact, path)) {
                self.met_by(figure).find_outer_faces(impact, path);
                hits.push(hit(impact, path));
            }
        }
        let order = |hit: &TileHit| (!hit.started_inside, hit.tile);
        hits.sort_by(|a, b| a.t.total_cmp(&b.t).then_with(|| order(a).cmp(&order(b))));
        hits
    }

    /// Whether a ray was already in the same solid just before an impact.
    fn was_inside(&self, impact: &Impact<TileRef>, path: &Path) -> bool {
        let accept = |tile| (self.accept)(tile) && class(tile) == class(impact.faces[0].name);
        let mut inside = false;
        let alike = TileSearch { layer: self.layer, by_cell: self.by_cell, accept };
        alike.visit_at(path.just_before(impact.t), &mut |_, is_one_way| {
            inside |= !is_one_way;
            GO_ON
        });
        inside
    }

    fn ray_path(&self, figure: &MovingShape, ray: Ray) -> Path {
        let by = DVec2::from(ray.direction());
        let longest = if by == DVec2::ZERO { 0.0 } else { LONGEST_RAY / by.extent() };
        self.path(figure, ray.origin().into(), by, longest.least(ray.max_t().into()))
    }

    #[inline(always)]
    fn cast(&self, placed: PlacedShape, figure: &MovingShape, path: &Path) -> Option<TileHit> {
        if path.limit == 0.0 {
            return self.start_inside(placed, figure, path);
        }
        // Most casts start clear of every tile's bounds, which the cast itself finds out on its way.
        let tiles = self.met_by(figure);
        let impact = tiles.first_impact(path);
        if tiles.has_met_start.get()
            && let Some(inside) = self.start_inside(placed, figure, path)
        {
            return Some(inside);
        }
        impact.as_ref().map(|impact| hit(impact, path))
    }

    /// A cast that goes somewhere may start inside a one-way tile, and leave it freely.
    #[inline(never)]
    fn start_inside(
        &self,
        placed: PlacedShape,
        figure: &MovingShape,
        path: &Path,
    ) -> Option<TileHit> {
        let tile = self.least_overlapping(placed, path.limit == 0.0)?;
        let mut way_out = [Vec2::X, path.from.rounded()];
        self.visit(figure.bounds, &Path { by: DVec2::ZERO, ..*path }, |visited, solid| {
            if visited == tile {
                way_out = solid.penetration(figure, path.from);
            }
            GO_ON
        });
        let [normal, point] = way_out;
        let side = Side::facing(normal);
        Some(TileHit { tile, t: 0.0, point, normal, side, started_inside: true })
    }
}
