//! Rounding a position to `f32` without ending inside an obstacle.
//!
//! Here a "float" is a position that `f32` can represent. The floats next to the exact position are
//! tried first. If none is free, the mover backs off along its path in growing steps.

use super::sweep::MoveSweep;
use crate::geometry::real::Real;
use crate::geometry::{DVec2, Vec2};

/// The second set of candidate positions lies this many tolerances away, beyond the `f64` rounding
/// error.
const ROUNDING_MARGIN: f64 = 4.0;
/// A point is truly inside a one-way part if it is this many tolerances deep.
const ONE_WAY_DEPTH: f64 = 16.0;
/// Each try at backing off goes this many times as far as the last.
const BACK_OFF_GROWTH: f64 = 4.0;

/// Rounds a value to `f32`: up if `heading` is positive, down if negative, and to nearest if zero.
#[inline]
fn rounded_toward(value: f64, heading: f64) -> f32 {
    let float = match value as f32 {
        float if heading > 0.0 && f64::from(float) < value => float.next_up(),
        float if heading < 0.0 && f64::from(float) > value => float.next_down(),
        float => float,
    };
    float + 0.0
}

/// The first float at or past a point, going along a heading.
#[inline]
pub(super) fn float_past(point: DVec2, heading: DVec2) -> Vec2 {
    Vec2::new(rounded_toward(point.x, heading.x), rounded_toward(point.y, heading.y))
}

/// The nearest float to a point on a surface, or else the next one out along the surface's normal.
#[inline]
pub(super) fn float_outside(point: DVec2, normal: DVec2, tolerance: f64) -> Vec2 {
    let is_outside = normal.dot(DVec2::from(point.rounded()) - point) >= -tolerance;
    if is_outside { point.rounded() } else { float_past(point, normal) }
}

/// The floats around a point, the nearest first, and then those just past a margin. Candidates that
/// leave an exactly representable coordinate unchanged come first.
pub(super) fn floats_around(point: DVec2, margin: f64) -> impl Iterator<Item = Vec2> {
    let around = |value: f64, margin: f64| {
        let floats =
            [0.0, -1.0, 1.0].map(|direction| rounded_toward(value + direction * margin, direction));
        (0..3).filter(move |&i| i == 0 || floats[i] != floats[0]).map(move |i| floats[i])
    };
    [0.0, margin].into_iter().flat_map(move |margin| {
        around(point.x, margin)
            .flat_map(move |x| around(point.y, margin).map(move |y| Vec2::new(x, y)))
    })
}

impl MoveSweep<'_> {
    /// A free position for a mover that has come straight from `start` to `goal`. It rests there on
    /// a surface with this normal, unless that is zero. In a gap that no float fits, it backs off.
    #[inline]
    pub fn settle(&self, start: Vec2, goal: DVec2, normal: DVec2) -> Vec2 {
        let likeliest = float_outside(goal, normal, self.tolerance(Some(start), goal));
        if self.is_free(Some(start), likeliest, goal) {
            return likeliest;
        }
        self.free_float(Some(start), goal, normal).unwrap_or_else(|| self.back_off(start, goal))
    }

    #[cold]
    fn back_off(&self, start: Vec2, goal: DVec2) -> Vec2 {
        let to_start = DVec2::from(start) - goal;
        let scale = goal.extent() + self.shape.scale;
        let mut share = scale * f64::from(f32::EPSILON) / to_start.extent();
        while 0.0 < share && share < 1.0 {
            if let Some(float) = self.free_float(Some(start), goal + to_start * share, DVec2::ZERO)
            {
                return float;
            }
            share *= BACK_OFF_GROWTH;
        }
        start
    }

    /// A free float beside a point, on the outer side of a normal.
    #[cold]
    pub fn free_float(&self, start: Option<Vec2>, point: DVec2, normal: DVec2) -> Option<Vec2> {
        let tolerance = self.tolerance(start, point);
        floats_around(point, ROUNDING_MARGIN * tolerance).find(|&float| {
            normal.dot(DVec2::from(float) - point) >= -tolerance
                && self.is_free(start, float, point)
        })
    }

    /// A bound on the `f64` rounding error in a point that the mover has reached from `start`.
    #[inline]
    pub fn tolerance(&self, start: Option<Vec2>, point: DVec2) -> f64 {
        let start = DVec2::from(start.unwrap_or(self.moved.position));
        self.shape.resting_at(point).among(start.extent()).tolerance
    }

    /// Whether the mover is free at `float`, the rounded form of `point`. Rounding must not put it
    /// inside a one-way part either, or it would fall through.
    fn is_free(&self, start: Option<Vec2>, float: Vec2, point: DVec2) -> bool {
        let float = DVec2::from(float);
        let is_inside = self.any_at(float, |collider| {
            let tolerance = self.shape.resting_at(point).among(collider.source.scale).tolerance;
            !collider.is_one_way()
                || !collider.difference.contains(point, ONE_WAY_DEPTH * tolerance)
        });
        // Far from the origin, adjacent floats can be farther apart than the mover is wide, so
        // rounding could carry it across a wall.
        let size = self.shape.bounds.size();
        let can_hop_walls = size.x.least(size.y) < float.extent() * f64::from(f32::EPSILON);
        let is_in_reach = |start: Vec2| self.is_clear(start.into(), float - start.into());
        !is_inside && (!can_hop_walls || start.is_none_or(is_in_reach))
    }
}
