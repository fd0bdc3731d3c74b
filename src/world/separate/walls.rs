//! Keeping a push from taking a body into tiles or through a fixed body.

use crate::geometry::basic_overlap::Disc;
use crate::geometry::{Kind, MAX_COORDINATE, PlacedShape, Precise, Shape, ShapeHit, Sides, Vec2};
use crate::simd::Isa;
use crate::world::layers::Layers;
use crate::world::query::{Caster, Hit, QueryFilter};
use crate::world::set::BodySet;
use crate::world::tile_layers::TileLayers;
use crate::world::tree::Path;
use crate::world::view::BodyRef;

/// A push that meets tiles slides along them, and stops at a second wall.
const TILE_LEGS: usize = 2;
/// A body's core, which no fixed body may enter, has this share of its inner radius.
const CORE_SHARE: f32 = 0.25;
/// A slide may head into its wall by this share of its length, through rounding.
const SLIDE_ERROR: f32 = 1e-3;

#[derive(Clone, Copy)]
pub(super) struct Walls<'a> {
    pub isa: Isa,
    pub fixed: &'a BodySet,
    pub tiles: &'a TileLayers,
}

impl Walls<'_> {
    /// Where a push leaves a body. It may sink into a fixed body, but not as far as its core, so
    /// the shortest way out leads back to the side that it came from.
    pub fn end_of(self, body: BodyRef, push: Precise, by_walls_alone: bool) -> Vec2 {
        let (start, goal) = (body.position(), moved_at_least(body.position(), push));
        // A lopsided shape's shortest way out of a wall may well lead its core across.
        let is_lopsided =
            || !matches!(body.shape().0, Kind::Circle { .. } | Kind::Box(_) | Kind::Capsule { .. });
        if self.fixed.len() == 0 || (by_walls_alone && is_lopsided()) {
            return clear_of_tiles(body, goal, self.tiles);
        }
        let (inner, motion) = (inner_disc(body), goal - start);
        let block = |share: f32, motion: Vec2| {
            self.first_block(body, Disc { radius: inner.radius * share, ..inner }, motion)
        };
        let first = block(CORE_SHARE, motion);
        let allowed = first.filter(|hit| hit.t < 1.0).map_or(goal, |hit| {
            let slide = motion - hit.normal * (motion.dot(hit.normal) * (1.0 - hit.t));
            start + slide * block(CORE_SHARE, slide).map_or(1.0, |hit| hit.t)
        });
        let end = clear_of_tiles(body, allowed, self.tiles);
        // A core that touches one part of a compound is blind to the rest, and a slide along tiles
        // leads somewhere new. Half the core sees both.
        let is_in_doubt = first.is_some() || end != goal;
        let is_blocked = || block(CORE_SHARE / 2.0, end - start).is_some_and(|hit| hit.t < 1.0);
        if is_in_doubt && is_blocked() { start } else { end }
    }

    /// The first fixed body that a disc inside `body` meets. One that it is leaving has `t` of 1.
    fn first_block(self, body: BodyRef, disc: Disc, motion: Vec2) -> Option<ShapeHit> {
        let tree = self.fixed.tree(self.isa)?;
        let (circle, class) = (Shape::circle(disc.radius), body.set.classes[body.row]);
        let core = PlacedShape::new(&circle, disc.center.into());
        let mut first = None::<ShapeHit>;
        // The order of the tree must not settle a tie.
        let rank = |hit: ShapeHit| (hit.t, hit.normal.x, hit.normal.y);
        let path = Path::new(core.bounds(), motion);
        tree.visit_ranked(self.isa, path, class.mask, 1.0, &mut |row| {
            let wall = BodyRef { set: self.fixed, row: row as usize };
            if takes_part(wall)
                && class.meets(self.fixed.classes[wall.row])
                && let Some(mut hit) = core.cast_unchecked(motion, wall.placed())
                && !(hit.started_inside && wall.placed().contains_unchecked(disc.center))
            {
                if motion.dot(hit.normal) >= -motion.length() * SLIDE_ERROR && hit.started_inside {
                    hit.t = 1.0;
                }
                first = first.filter(|&first| rank(first) <= rank(hit)).or(Some(hit));
            }
            first.map_or(1.0, |hit| hit.t)
        });
        first
    }
}

/// The largest of the discs that fit around the mean corner of each of a body's parts.
fn inner_disc(body: BodyRef) -> Disc {
    let mut largest = None::<Disc>;
    body.placed().for_each_part(|_, part| {
        let disc = part.core.with_points(|points| {
            let mean =
                points.iter().fold(Vec2::ZERO, |sum, &point| sum + point) / points.len() as f32;
            let edges = points.iter().zip(points.iter().cycle().skip(1));
            let depth = |(&from, &to): (&Vec2, &Vec2)| {
                (to - from).normalized().map_or(0.0, |along| along.cross(mean - from).abs())
            };
            let radius = edges.map(depth).fold(f32::INFINITY, f32::min) + part.radius;
            Disc { center: body.pose().to_world(mean), radius }
        });
        largest = largest.filter(|largest| largest.radius >= disc.radius).or(Some(disc));
    });
    largest.unwrap_or(Disc { center: body.position(), radius: 0.0 })
}

pub(super) fn takes_part(body: BodyRef) -> bool {
    !body.is_sensor() && body.solid_sides() == Sides::ALL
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
