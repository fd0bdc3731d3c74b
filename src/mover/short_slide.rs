//! A fast path for the commonest move: a short slide of an axis-aligned box among full tiles.
//!
//! It uses the same cast as any other move and gives bit-identical results, but sets up no
//! [`MoveSweep`](super::sweep::MoveSweep), and gives up on any contact but a flat face. It is kept
//! because the general path takes more than 1.5 times as long, which the benchmark `mover`
//! measures.

use smallvec::SmallVec;

use super::moved::{MoveHit, Moved};
use super::respond::{aim, deflected};
use super::response::Response;
use super::scene::MoveScene;
use super::settle::float_outside;
use super::sweep::rest_after;
use crate::geometry::cast::{
    Collider, ColliderInfo, ContactFeature, ConvexPart, GO_ON, MinkowskiDifference, Path, STOP,
    SolidShape,
};
use crate::geometry::real::Real;
use crate::geometry::{DAabb, DVec2, PlacedShape, Rotation, ShapeKind, Side, Sides, Vec2};
use crate::ids::TileRef;
use crate::query::Target;

/// With more tiles than this around the move, it is left to the general path.
const MAX_WALLS: usize = 12;
/// A short move is at most this many times the box's shorter side.
const MAX_LENGTH: f64 = 8.0;
/// A box narrower than this fraction of its coordinates could be rounded across a wall, which only
/// the general path checks for.
const LEAST_WIDTH_SHARE: f64 = 2.0 * f32::EPSILON as f64;

/// A tile's Minkowski difference with the box, the tile, and the magnitude of its coordinates.
type BlockingTile = (DAabb, TileRef, f64);

/// Makes the move, or returns `None` if it needs the general path. In that case `moved` may be
/// partly written.
#[inline(always)]
pub(super) fn short_slide(
    scene: &MoveScene,
    placed: PlacedShape,
    by: Vec2,
    moved: &mut Moved,
) -> Option<()> {
    let (ShapeKind::Box(edges), Rotation::IDENTITY) = (&placed.shape.0, placed.rotation) else {
        return None;
    };
    let (bounds, start) = (DAabb::from(*edges), placed.position.rounded());
    let by = aim(start.into(), by.into());
    let (width, length) = (bounds.size().x.least(bounds.size().y), by.extent());
    let is_wide = width > (placed.position.extent() + length + 1.0) * LEAST_WIDTH_SHARE;
    if !(scene.rules.always_slides() && is_wide && length <= width * MAX_LENGTH) {
        return None;
    }

    let reach = bounds.plus(DAabb::around([DVec2::ZERO, by]));
    let (mut walls, mut is_plain) = (SmallVec::<[BlockingTile; MAX_WALLS]>::new(), true);
    scene.visit(
        reach,
        &Path::new(start.into(), DVec2::ZERO, 0.0, reach.scale()),
        #[inline(always)]
        |target, solid| match (target, solid.form) {
            (Target::Tile(tile), SolidShape::Box(edges))
                if !tile.passable
                    && !solid.is_one_way()
                    && !tile.is_closed_edge()
                    && walls.len() < MAX_WALLS =>
            {
                walls.push((edges.minus(bounds), tile, solid.origin.extent()));
                GO_ON
            }
            _ => {
                is_plain = false;
                STOP
            }
        },
    );
    if !is_plain {
        return None;
    }
    slide(&walls, bounds, moved, by)?;
    moved.position.check().ok()
}

/// Each hit ends the motion along one axis, so there are at most two.
#[inline(always)]
fn slide(walls: &[BlockingTile], bounds: DAabb, moved: &mut Moved, mut by: DVec2) -> Option<()> {
    let difference =
        |wall: &BlockingTile| MinkowskiDifference { core: wall.0, radius: 0.0, edges: &[] };
    let if_free = |at: Vec2| {
        (!walls.iter().any(|wall| difference(wall).contains(at.into(), 0.0))).then_some(at)
    };
    if_free(moved.position)?;
    loop {
        let from = DVec2::from(moved.position);
        let path = Path::new(from, by, 1.0, bounds.scale());
        let mut first = None;
        for wall in walls {
            let Some(entry) = difference(wall).entry(&path.among(wall.2)) else { continue };
            let (old, old_wall): &(_, &BlockingTile) = first.get_or_insert((entry, wall));
            let is_same =
                (old.t, old.normals, old.position) == (entry.t, entry.normals, entry.position);
            if entry.feature != ContactFeature::Flat
                || !is_same && path.order(entry.t, old.t).is_eq()
            {
                return None;
            }
            if if is_same { wall.1 < old_wall.1 } else { entry.t < old.t } {
                first = Some((entry, wall));
            }
        }
        let normal = first.map_or(DVec2::ZERO, |(entry, _)| entry.normals[0]);
        let first = first.filter(|(entry, _)| path.order(entry.t, 1.0).is_lt());
        if first.is_none_or(|(entry, _)| entry.t > 0.0) {
            let goal = first.map_or(from + by, |(entry, _)| entry.position);
            let tolerance = Path::new(goal, by, 0.0, bounds.scale()).among(from.extent()).tolerance;
            moved.go_to(if_free(float_outside(goal, normal, tolerance))?);
        }
        let Some((entry, wall @ &(_, tile, scale))) = first else { return Some(()) };

        let source = &ColliderInfo { name: (), part: 0, sides: Sides::ALL, roughness: 0.0, scale };
        let collider = Collider {
            difference: difference(wall),
            own: &ConvexPart::from(bounds),
            source,
            thin_part: None,
        };
        moved.hits.push(MoveHit {
            target: Target::Tile(tile),
            user_data: tile.user_data,
            response: Response::Slide,
            position: moved.position,
            point: collider.face(&entry, &path).point.rounded(),
            normal: normal.rounded(),
            side: Side::facing(normal.rounded()),
            started_inside: false,
        });
        moved.block(normal, by);
        moved.deflect_velocity(normal, 0.0);
        by = deflected(rest_after(from + by - moved.position.into(), by), normal, 0.0);
        if by == DVec2::ZERO {
            return Some(());
        }
    }
}
