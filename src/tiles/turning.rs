//! Casting a rotating shape against a layer's tiles.

use super::hit::TileHit;
use super::search::TileSearch;
use crate::geometry::cast::{GO_ON, Path, Solid, SolidShape};
use crate::geometry::{
    Aabb, DAabb, DVec2, PlacedShape, RigidMotion, Rotation, Shape, ShapeHit, Side,
};
use crate::ids::TileRef;

impl<F: Fn(TileRef) -> bool> TileSearch<'_, F> {
    /// Visits the first hit on each tile, roughly in order. `visit` returns the latest time that
    /// is still of interest.
    pub fn visit_turning_hits(
        &self,
        placed: PlacedShape,
        travel: RigidMotion,
        mut visit: impl FnMut(TileHit) -> f32,
    ) {
        let reach = DAabb::from(placed.reach_while_turning(travel.angle));
        let path = Path::new(placed.position, travel.motion, 1.0, reach.scale());
        let region = path.bounds().plus(reach).grown(reach.scale() + 1.0);
        self.visit(reach, &path, |tile, solid| {
            let hit = with_shape_of(solid, region, |target| {
                placed.cast_turning(travel, target, RigidMotion::default(), solid.sides)
            });
            let Some(ShapeHit { t, point, normal, started_inside, .. }) = hit else { return GO_ON };
            let limit = visit(TileHit {
                tile,
                t,
                point,
                normal,
                side: Side::facing(normal),
                started_inside,
            });
            // Keep searching slightly past the limit: a later tile's time may round to the same
            // `f32`.
            f64::from(limit.next_up())
        });
    }
}

/// Calls `read` with a solid as a placed shape. A box is clipped to `region`, since the solid
/// beyond a closed edge is huge. Its origin is the corner nearest the region, which keeps the edges
/// there exact.
fn with_shape_of<T>(solid: &Solid, region: DAabb, read: impl FnOnce(PlacedShape) -> T) -> T {
    match solid.form {
        SolidShape::Shape { shape, rotation } => {
            read(PlacedShape { shape, position: solid.origin, rotation })
        }
        SolidShape::Box(DAabb { min, max }) => {
            let axis = |low: f64, high: f64, from: f64, to: f64| {
                let (low, high) = if low < from && high > to { (from, to) } else { (low, high) };
                let middle = (from + to) * 0.5;
                let origin = if (low - middle).abs() <= (high - middle).abs() { low } else { high };
                let within = |edge: f64| {
                    (edge - origin).clamp((from - origin).min(0.0), (to - origin).max(0.0))
                };
                (origin, [within(low) as f32, within(high) as f32])
            };
            let (x, [left, right]) = axis(min.x, max.x, region.min.x, region.max.x);
            let (y, [top, bottom]) = axis(min.y, max.y, region.min.y, region.max.y);
            let shape = &Shape::aabb(Aabb::new([left, top], [right, bottom]));
            read(PlacedShape { shape, position: DVec2::new(x, y), rotation: Rotation::IDENTITY })
        }
    }
}
