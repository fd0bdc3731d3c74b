//! Rounding a position to `f32` without ending inside anything.

use super::journey::Journey;
use crate::geometry::real::Real;
use crate::geometry::{Extent, Precise, Vec2};
use crate::tiles::sweep::Path;
use crate::tiles::{GO_ON, STOP};

/// The second round of floats lies this many slacks out, clear of the noise in `f64`.
const PAST_NOISE: f64 = 4.0;
/// Whether rounding went in through a one-way side is asked along a path this many slacks long.
const SHORTEST_APPROACH: f64 = 1024.0;
/// Each try at backing off goes this many times as far as the last.
const BACK_OFF_GROWTH: f64 = 4.0;

/// The nearest float, then those just below and above the values within a margin.
#[inline]
fn floats_around(value: f64, margin: f64) -> [f32; 3] {
    let (low, high) = ((value - margin) as f32, (value + margin) as f32);
    let below = if f64::from(low) > value - margin { low.next_down() } else { low };
    let above = if f64::from(high) < value + margin { high.next_up() } else { high };
    [value as f32 + 0.0, below + 0.0, above + 0.0]
}

/// The first float at or past a point, going along a heading.
#[inline]
pub(super) fn float_past(point: Precise, heading: Precise) -> Precise {
    let past = |value: f64, heading: f64| match value as f32 {
        float if heading > 0.0 && f64::from(float) < value => float.next_up(),
        float if heading < 0.0 && f64::from(float) > value => float.next_down(),
        float => float,
    };
    Vec2::new(past(point.x, heading.x), past(point.y, heading.y)).into()
}

/// The noise in a point that a mover with these bounds has come to.
#[inline]
pub(super) fn rounding_slack(bounds: Extent, from: Precise, point: Precise) -> f64 {
    Path::new(point, Precise::ZERO, 0.0, bounds.scale()).among(from.extent()).slack
}

impl Journey<'_> {
    /// A free position for a mover that has come straight from its own to `goal`, where it may
    /// rest on a surface with this normal. In a gap that no float fits, it backs off.
    #[inline]
    pub fn settle(&self, goal: Precise, normal: Option<Precise>) -> Vec2 {
        self.free_float(goal, normal, None).unwrap_or_else(|| self.back_off(goal))
    }

    #[cold]
    fn back_off(&self, goal: Precise) -> Vec2 {
        let way_back = self.position() - goal;
        let scale = goal.extent() + self.figure.bounds.scale();
        let mut share = scale * f64::from(f32::EPSILON) / way_back.extent();
        while 0.0 < share && share < 1.0 {
            if let Some(position) = self.free_float(goal + way_back * share, None, None) {
                return position;
            }
            share *= BACK_OFF_GROWTH;
        }
        self.moved.position
    }

    /// A free float beside a point. A coordinate that is a float already is kept if it can be.
    /// One-way solids are judged from `start`, or else from the point.
    #[inline]
    pub fn free_float(
        &self,
        point: Precise,
        normal: Option<Precise>,
        start: Option<Precise>,
    ) -> Option<Vec2> {
        let slack = rounding_slack(self.figure.bounds, self.position(), point);
        for margin in [0.0, PAST_NOISE * slack] {
            let (xs, ys) = (floats_around(point.x, margin), floats_around(point.y, margin));
            let distinct = |floats: [f32; 3]| {
                (0..3).filter(move |&i| i == 0 || floats[i] != floats[0]).map(move |i| floats[i])
            };
            for x in distinct(xs) {
                for y in distinct(ys) {
                    let float = Precise::from(Vec2::new(x, y));
                    let is_outside =
                        normal.is_none_or(|normal| normal.dot(float - point) >= -slack);
                    if is_outside && self.is_free(float, point, start, slack) {
                        return Some(Vec2::new(x, y));
                    }
                }
            }
        }
        None
    }

    fn is_free(&self, float: Precise, point: Precise, start: Option<Precise>, slack: f64) -> bool {
        let (figure, mut is_free) = (&self.figure, true);
        self.scene.visit(figure.bounds, &figure.path(float, Precise::ZERO, 0.0), |thing, solid| {
            if !thing.blocks() || !solid.overlaps(figure, float) {
                return GO_ON;
            }
            if solid.is_one_way() {
                let back = point - float;
                let start = match start {
                    Some(start) => start,
                    None if back == Precise::ZERO => {
                        float
                            + Precise::from(solid.way_out(figure, float)[0])
                                * (SHORTEST_APPROACH * slack)
                    }
                    None => float + back * (SHORTEST_APPROACH * slack / back.extent()).most(2.0),
                };
                let path = figure.path(start, float - start, 1.0);
                if self.scene.meet(solid, figure, &path, float).touch.is_none() {
                    return GO_ON;
                }
            }
            is_free = false;
            STOP
        });
        is_free && (start.is_some() || !self.can_hop_walls(float) || self.can_reach(float))
    }

    /// Whether floats here are so far apart that a wall fits between the mover's places at two.
    #[inline]
    pub fn can_hop_walls(&self, position: Precise) -> bool {
        let (size, spacing) =
            (self.figure.bounds.max - self.figure.bounds.min, f64::from(f32::EPSILON));
        size.x.least(size.y) < position.extent() * spacing
    }

    #[cold]
    fn can_reach(&self, float: Precise) -> bool {
        let by = float - self.position();
        let path = self.figure.path(self.position(), by, 1.0);
        self.sweep(by, None).first.is_none_or(|(t, _)| path.order(t, 1.0).is_ge())
    }
}
