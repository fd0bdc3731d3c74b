//! Keeping a push from taking a body into tiles or through a fixed body.

use crate::geometry::{Aabb, MAX_COORDINATE, Precise, Ray, ShapeHit, Sides, Vec2};
use crate::simd::Isa;
use crate::world::layers::Layers;
use crate::world::query::{Caster, Hit, QueryFilter};
use crate::world::set::BodySet;
use crate::world::tile_layers::TileLayers;
use crate::world::tree::Path;
use crate::world::view::BodyRef;

/// A push that meets tiles slides along them, and stops at a second wall.
const TILE_LEGS: usize = 2;
/// One push takes a body's middle no more than this share of the way to a fixed body.
const SHARE_OF_GAP: f32 = 0.5;
/// That way ends short by this share of the body's width, so that rounding cannot swap sides.
const MARGIN: f32 = 0.125;

#[derive(Clone, Copy)]
pub(super) struct Walls<'a> {
    pub isa: Isa,
    pub fixed: &'a BodySet,
    pub tiles: &'a TileLayers,
}

impl Walls<'_> {
    /// Where a push leaves a body. It may sink into a fixed body, but not as far as its middle, so
    /// the shortest way out leads back to the side that it came from.
    pub fn end_of(self, body: BodyRef, push: Precise) -> Vec2 {
        let (start, goal) = (body.position(), moved_at_least(body.position(), push));
        if goal == start {
            return start;
        }
        let (motion, size) =
            (goal - start, body.set.reaches[body.row].bounds_at(Vec2::ZERO).size());
        let margin = size.x.min(size.y) * MARGIN;
        let ahead = self.middle_enters(body, goal, 1.0 / SHARE_OF_GAP + margin / motion.length());
        let gap = |hit: ShapeHit| (hit.t - margin / motion.dot(hit.normal).abs()).max(0.0);
        let share = ahead.map_or(1.0, |hit| gap(hit) * SHARE_OF_GAP);
        let allowed = if share < 1.0 { start + motion * share } else { goal };
        let end = clear_of_tiles(body, allowed, self.tiles);
        // Rounding, or a slide along tiles, may have led somewhere that was not checked.
        if end != goal && self.middle_enters(body, end, 1.0).is_some() { start } else { end }
    }

    /// Where a body's middle first enters a fixed body on the way to `goal`, where `t` is 1.
    fn middle_enters(self, body: BodyRef, goal: Vec2, max_t: f32) -> Option<ShapeHit> {
        let tree = self.fixed.tree(self.isa)?;
        let (offset, class) = (middle(body), body.set.classes[body.row]);
        let from = body.position() + offset;
        let ray = Ray::between(from, goal + offset).with_max_t(max_t);
        let (path, mut first) =
            (Path::new(Aabb::new(from, from), ray.direction()), None::<ShapeHit>);
        // The order of the tree must not settle a tie.
        let rank = |hit: ShapeHit| (hit.t, hit.normal.x, hit.normal.y);
        tree.visit_ranked(self.isa, path, class.mask, max_t, &mut |row| {
            let wall = BodyRef { set: self.fixed, row: row as usize };
            if takes_part(wall)
                && class.meets(self.fixed.classes[wall.row])
                && let Some(hit) = wall.placed().cast_ray_unchecked(ray)
                && !hit.started_inside
                && first.is_none_or(|first| rank(hit) < rank(first))
            {
                first = Some(hit);
            }
            first.map_or(max_t, |hit| hit.t)
        });
        first
    }
}

pub(super) fn takes_part(body: BodyRef) -> bool {
    !body.is_sensor() && body.solid_sides() == Sides::ALL
}

/// The middle of a body's bounds, from its position.
pub(super) fn middle(body: BodyRef) -> Vec2 {
    body.shape().turned_bounds(body.rotation()).center()
}

/// Rounds onward, or an overlap below the spacing of floats would never end.
fn moved_at_least(position: Vec2, by: Precise) -> Vec2 {
    let axis = |from: f32, by: f64| {
        let to = (f64::from(from) + by) as f32;
        let gone = f64::from(to) - f64::from(from);
        let onward = if by > 0.0 { to.next_up() } else { to.next_down() };
        if gone.abs() < by.abs() { onward } else { to }.clamp(-MAX_COORDINATE, MAX_COORDINATE)
    };
    Vec2::new(axis(position.x, by.x), axis(position.y, by.y))
}

/// As near to `goal` as the body gets by sliding along solid tiles.
fn clear_of_tiles(body: BodyRef, mut goal: Vec2, tiles: &TileLayers) -> Vec2 {
    if tiles.in_mask(Layers::ALL).next().is_none() {
        // This spares a cache miss on the body's mask.
        return goal;
    }
    let (layers, solid) = (|| tiles.in_mask(body.mask()), QueryFilter::new().solid_only());
    let first_hit = |from: Vec2, motion: Vec2| {
        let caster = Caster::Shape(body.set.placed_at(body.row, from), motion);
        layers().filter_map(|held| held.first_hit(caster, &solid)).min_by(Hit::order)
    };
    let mut at = body.position();
    for _ in 0..TILE_LEGS {
        let motion = goal - at;
        let Some(hit) = first_hit(at, motion) else { return goal };
        if hit.started_inside {
            // It was in the tiles before. It may leave them, but go no deeper.
            return if motion.dot(hit.normal) >= 0.0 { goal } else { at };
        }
        // The point of impact may round into the wall; then the next float out does not.
        let stop = moved_at_least(at, Precise::from(motion * hit.t));
        let back = moved_at_least(stop, Precise::from(hit.normal) * f64::MIN_POSITIVE);
        let is_clear = |&to: &Vec2| first_hit(at, to - at).is_none_or(|hit| hit.t >= 1.0);
        let is_outside = |&to: &Vec2| first_hit(to, motion).is_none_or(|hit| !hit.started_inside);
        at = [stop, back].into_iter().filter(is_clear).find(is_outside).unwrap_or(at);
        let rest = motion * (1.0 - hit.t);
        goal = moved_at_least(at, Precise::from(rest - hit.normal * rest.dot(hit.normal)));
    }
    at
}
