//! Rays and shape casts on checked arguments.

use smallvec::SmallVec;

use super::questions::TileHit;
use super::search::{GO_ON, Search};
use super::sweep::{Figure, FirstTouch, Path, Pinches, Touch};
use crate::geometry::real::Real;
use crate::geometry::{MAX_COORDINATE, PlacedShape, Precise, Ray, Side, Vec2};
use crate::ids::{TileId, TileRef};

/// A ray this long has passed everything that can exist.
const LONGEST_RAY: f64 = 8.0 * MAX_COORDINATE as f64;
/// What a ray was in just before a hit is asked this many slacks back.
const JUST_BEFORE: f64 = 1024.0;

fn hit(touch: &Touch<TileRef>, path: &Path) -> TileHit {
    let face = touch.face(path);
    let (t, normal) = (touch.t.least(path.limit) as f32 + 0.0, face.normal.rounded());
    let (point, side) = (face.point.rounded(), Side::facing(normal));
    TileHit { tile: face.name, t, point, normal, side, started_inside: false }
}

/// Tiles of one class join into one solid: all that block, or all of one passable kind.
fn class(tile: TileRef) -> TileId {
    if tile.passable { tile.kind } else { TileId::EMPTY }
}

impl<F: Fn(TileRef) -> bool> Search<'_, F> {
    pub fn cast_ray(&self, ray: Ray) -> Option<TileHit> {
        let (figure, path) = self.ray_path(ray);
        self.cast(PlacedShape::point(path.from), &figure, &path)
    }

    pub fn cast_shape(&self, placed: PlacedShape, motion: Vec2) -> Option<TileHit> {
        let figure = Figure::new(placed.shape, placed.rotation);
        let limit = if motion == Vec2::ZERO { 0.0 } else { 1.0 };
        self.cast(placed, &figure, &self.path(&figure, placed.position, motion.into(), limit))
    }

    /// Nearest first.
    pub fn cast_ray_all(&self, ray: Ray) -> Vec<TileHit> {
        let (figure, path) = self.ray_path(ray);
        let mut hits =
            Vec::from_iter(self.start_inside(PlacedShape::point(path.from), &figure, &path));
        if path.limit == 0.0 {
            return hits;
        }
        let mut touches = Vec::new();
        let mut pinches = Pinches::new(Precise::ZERO);
        self.visit(figure.bounds, &path, |tile, solid| {
            // Piece by piece, since a ray can go into one tile more than once.
            let path = &path.among(solid.origin.extent());
            solid.for_each_piece(path.cover(figure.bounds), &mut |target| {
                let touch = figure.pieces[0].meet(path, path.from, target).touch;
                touches
                    .extend(touch.and_then(|touch| Some(touch.on_sides(solid.sides)?.named(tile))));
            });
            pinches.add(tile, solid, path, |touch, [a, b]| {
                touches.extend((class(a) == class(b) && touch.t >= 0.0).then_some(touch));
            });
            GO_ON
        });

        let class_of = |touch: &Touch<TileRef>| class(touch.faces[0].name);
        touches.sort_by(|a, b| class_of(a).cmp(&class_of(b)).then(a.t.total_cmp(&b.t)));
        let together = |a: &_, b: &_| class_of(a) == class_of(b) && path.order(a.t, b.t).is_eq();
        for group in touches.chunk_by(together) {
            let mut merged = None;
            group.iter().for_each(|touch| touch.merge_into(&mut merged, &path));
            let from_outside = merged.filter(|touch| !self.was_inside(touch, &path));
            hits.extend(from_outside.map(|touch| hit(&touch, &path)));
        }
        let order = |hit: &TileHit| (!hit.started_inside, hit.tile);
        hits.sort_by(|a, b| a.t.total_cmp(&b.t).then_with(|| order(a).cmp(&order(b))));
        hits
    }

    /// Whether a ray was already in the same solid just before a touch.
    fn was_inside(&self, touch: &Touch<TileRef>, path: &Path) -> bool {
        let (face, speed) = (touch.face(path), path.by.extent());
        let back = path.among(face.position.extent()).slack * JUST_BEFORE / speed;
        let accept = |tile| (self.accept)(tile) && class(tile) == class(face.name);
        let mut inside = false;
        let alike = Search { layer: self.layer, by_cell: self.by_cell, accept };
        alike.visit_at(path.at((touch.t - back).most(0.0)), &mut |_, is_one_way| {
            inside |= !is_one_way;
            GO_ON
        });
        inside
    }

    fn ray_path(&self, ray: Ray) -> (Figure, Path) {
        let (figure, by) = (Figure::point(), Precise::from(ray.direction()));
        let longest = if by == Precise::ZERO { 0.0 } else { LONGEST_RAY / by.extent() };
        let path = self.path(&figure, ray.origin().into(), by, longest.least(ray.max_t().into()));
        (figure, path)
    }

    fn cast(&self, placed: PlacedShape, figure: &Figure, path: &Path) -> Option<TileHit> {
        let inside = self.start_inside(placed, figure, path);
        if inside.is_some() || path.limit == 0.0 {
            return inside;
        }
        let mut pinches: SmallVec<[_; 1]> = tips(figure, path).map(Pinches::new).collect();
        let (mut first, end) = (FirstTouch::new(), path.at(path.limit));
        self.visit(figure.bounds, path, |tile, solid| {
            first.add(tile, solid, &solid.meet(figure, path, end), path);
            for pinches in &mut pinches {
                pinches.add(tile, solid, path, |touch, [a, b]| {
                    if a.passable == b.passable && touch.t >= 0.0 {
                        first.add_touch(touch, path);
                    }
                });
            }
            first.limit(path)
        });
        first.finish(path).map(|touch| hit(touch, path))
    }

    /// A cast that goes somewhere may start inside a one-way tile, and leave it freely.
    fn start_inside(&self, placed: PlacedShape, figure: &Figure, path: &Path) -> Option<TileHit> {
        let mut first = None::<TileRef>;
        self.visit_overlapping(placed, &mut |tile, is_one_way| {
            if !is_one_way || path.limit == 0.0 {
                first = Some(first.map_or(tile, |first| first.min(tile)));
            }
            GO_ON
        });
        let tile = first?;

        let mut way_out = [Vec2::X, path.from.rounded()];
        self.visit(figure.bounds, &Path { by: Precise::ZERO, ..*path }, |visited, solid| {
            if visited == tile {
                way_out = solid.way_out(figure, path.from);
            }
            GO_ON
        });
        let [normal, point] = way_out;
        Some(TileHit {
            tile,
            t: 0.0,
            point,
            normal,
            side: Side::facing(normal),
            started_inside: true,
        })
    }
}

/// The leading ends of the pieces that have no width across a path.
fn tips(figure: &Figure, path: &Path) -> impl Iterator<Item = Precise> {
    figure.pieces.iter().filter(|piece| piece.radius() == 0.0).filter_map(|piece| {
        piece.with_points(|points| {
            let widest = path.slack * path.by.length();
            let is_thin = points.iter().all(|&p| path.by.cross(p - points[0]).abs() <= widest);
            let leading = |a: Precise, b: Precise| if path.by.dot(b - a) > 0.0 { b } else { a };
            points.iter().copied().reduce(leading).filter(|_| is_thin)
        })
    })
}
