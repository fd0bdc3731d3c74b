//! Ray casts and shape casts against a layer. The arguments have already been validated.

use std::cell::Cell;

use super::hit::TileHit;
use super::search::TileSearch;
use crate::geometry::cast::{Collider, GO_ON, Grazes, Impact, MovingShape, Obstacles, Path, Solid};
use crate::geometry::real::Real;
use crate::geometry::{DVec2, MAX_COORDINATE, PlacedShape, Ray, Side, Sides, Vec2};
use crate::ids::{TileId, TileRef};
use crate::sort::ShortSort;

/// Rays are cut to this length, which reaches past all valid geometry.
const LONGEST_RAY: f64 = 8.0 * MAX_COORDINATE as f64;
/// The test for a point on a seam looks no more than this many tolerances away.
const SEAM_REACH: f64 = 64.0;

fn hit(impact: &Impact<TileRef>, path: &Path) -> TileHit {
    let face = impact.face(path);
    let (t, normal) = (impact.t.least(path.limit) as f32 + 0.0, face.normal.rounded());
    let (point, side) = (face.point.rounded(), Side::facing(normal));
    TileHit { tile: face.name, t, point, normal, side, started_inside: false }
}

/// Tiles of one group merge into one solid. All blocking tiles form one group, and each passable
/// kind forms its own.
fn merge_group(tile: TileRef) -> TileId {
    if tile.passable { tile.kind } else { TileId::EMPTY }
}

/// The colliders of the accepted tiles against one moving shape.
struct TileColliders<'a, F> {
    search: &'a TileSearch<'a, F>,
    shape: &'a MovingShape<'a>,
    /// Sides on which every tile counts as solid, whatever its kind says.
    always_solid: Sides,
    /// Whether a path has started within the bounds of a collider that was visited.
    has_met_start: Cell<bool>,
}

impl<F: Fn(TileRef) -> bool> Obstacles for TileColliders<'_, F> {
    type Name = TileRef;

    #[inline]
    fn visit(&self, path: &Path, mut visit: impl FnMut(&Collider<TileRef>) -> f64) {
        self.search.visit(self.shape.bounds, path, |tile, solid| {
            let solid = &Solid { sides: solid.sides | self.always_solid, ..*solid };
            self.shape.visit_colliders(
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
    fn met_by<'a>(&'a self, shape: &'a MovingShape) -> TileColliders<'a, F> {
        TileColliders {
            search: self,
            shape,
            always_solid: Sides::NONE,
            has_met_start: Cell::new(false),
        }
    }

    /// The first tile that a shape overlaps on a move, and when. One-way tiles count from any side.
    pub fn first_overlap(&self, placed: PlacedShape, motion: DVec2) -> Option<(TileRef, f64)> {
        let at_start = self.least_overlapping(placed, true);
        if at_start.is_some() || motion == DVec2::ZERO {
            return at_start.map(|tile| (tile, 0.0));
        }
        let shape = MovingShape::new(placed);
        let path = self.path(&shape, placed.position, motion, 1.0);
        let impact = TileColliders { always_solid: Sides::ALL, ..self.met_by(&shape) }
            .first_impact(&path)?;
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
        let shape = MovingShape::point();
        let path = self.ray_path(shape, ray);
        self.cast(PlacedShape::point(path.from), shape, &path)
    }

    pub fn cast_shape(&self, placed: PlacedShape, motion: impl Into<DVec2>) -> Option<TileHit> {
        let (shape, motion) = (MovingShape::new(placed), motion.into());
        let limit = if motion == DVec2::ZERO { 0.0 } else { 1.0 };
        self.cast(placed, &shape, &self.path(&shape, placed.position, motion, limit))
    }

    /// Nearest first.
    pub fn cast_ray_all(&self, ray: Ray) -> Vec<TileHit> {
        let shape = MovingShape::point();
        let path = &self.ray_path(shape, ray);
        let mut hits =
            Vec::from_iter(self.start_inside(PlacedShape::point(path.from), shape, path));
        if path.limit == 0.0 {
            return hits;
        }
        let (mut impacts, mut grazes) = (Vec::new(), Grazes::new());
        self.met_by(shape).visit(path, |collider| {
            match collider.entry(path) {
                Some(entry) => impacts.push(collider.impact(&entry, path)),
                None => _ = grazes.add(collider, merge_group(collider.source.name).get(), path),
            }
            GO_ON
        });
        grazes.for_each_pinch(path, |pinch, _| impacts.extend((pinch.t >= 0.0).then_some(*pinch)));

        let group_of = |impact: &Impact<TileRef>| merge_group(impact.faces[0].name);
        impacts.sort_short_by(|a, b| group_of(a).cmp(&group_of(b)).then(a.t.total_cmp(&b.t)));
        let together = |a: &_, b: &_| group_of(a) == group_of(b) && path.order(a.t, b.t).is_eq();
        for group in impacts.chunk_by(together) {
            let mut merged = None;
            group.iter().for_each(|impact| impact.merge_into(&mut merged, path));
            if let Some(impact) = merged.as_mut().filter(|impact| !self.was_inside(impact, path)) {
                self.met_by(shape).find_outer_faces(impact, path);
                hits.push(hit(impact, path));
            }
        }
        let order = |hit: &TileHit| (!hit.started_inside, hit.tile);
        hits.sort_short_by(|a, b| a.t.total_cmp(&b.t).then_with(|| order(a).cmp(&order(b))));
        hits
    }

    /// Whether a ray was already in the same solid just before an impact.
    fn was_inside(&self, impact: &Impact<TileRef>, path: &Path) -> bool {
        let accept =
            |tile| (self.accept)(tile) && merge_group(tile) == merge_group(impact.faces[0].name);
        let mut inside = false;
        let alike = TileSearch { layer: self.layer, by_cell: self.by_cell, accept };
        alike.visit_at(path.just_before(impact.t), &mut |_, is_one_way| {
            inside |= !is_one_way;
            GO_ON
        });
        inside
    }

    fn ray_path(&self, shape: &MovingShape, ray: Ray) -> Path {
        let by = DVec2::from(ray.direction());
        let longest = if by == DVec2::ZERO { 0.0 } else { LONGEST_RAY / by.extent() };
        self.path(shape, ray.origin().into(), by, longest.least(ray.max_t().into()))
    }

    #[inline(always)]
    fn cast(&self, placed: PlacedShape, shape: &MovingShape, path: &Path) -> Option<TileHit> {
        if path.limit == 0.0 {
            return self.start_inside(placed, shape, path);
        }
        // Most casts start outside every tile's bounds. The cast records whether this one did,
        // which usually saves the test for an initial overlap.
        let tiles = self.met_by(shape);
        let impact = tiles.first_impact(path);
        if tiles.has_met_start.get()
            && let Some(inside) = self.start_inside(placed, shape, path)
        {
            return Some(inside);
        }
        impact.as_ref().map(|impact| hit(impact, path))
    }

    /// The hit for a cast that starts inside a tile. One-way tiles count only for a cast of zero
    /// length, since any other may leave them freely.
    #[inline(never)]
    fn start_inside(
        &self,
        placed: PlacedShape,
        shape: &MovingShape,
        path: &Path,
    ) -> Option<TileHit> {
        let tile = self.least_overlapping(placed, path.limit == 0.0)?;
        let mut penetration = [Vec2::X, path.from.rounded()];
        self.visit(shape.bounds, &Path { by: DVec2::ZERO, ..*path }, |visited, solid| {
            if visited == tile {
                penetration = solid.penetration(shape, path.from);
            }
            GO_ON
        });
        let [normal, point] = penetration;
        let side = Side::facing(normal);
        Some(TileHit { tile, t: 0.0, point, normal, side, started_inside: true })
    }
}
