//! Time of impact for paths with corners or rotation. Time is split at every corner of either path,
//! and each straight leg gets its own shape cast, in order, until one hits.

use crate::bodies::WorldTileLayer;
use crate::ccd::impact::BodyImpact;
use crate::ccd::paths::{BodyPath, PathLeg};
use crate::geometry::DVec2;
use crate::query::{Filter, Hit};

/// Where a fast body first meets another, each on its own path.
pub(super) fn body_impact(fast: BodyPath, other: BodyPath) -> Option<BodyImpact> {
    first_impact(
        fast,
        |time| fast.next_corner(time).min(other.next_corner(time)),
        |own, times| {
            let PathLeg { start, travel } = other.leg(times);
            let is_still = own.travel.motion == travel.motion
                && own.travel.angle == 0.0
                && travel.angle == 0.0;
            let cast =
                || own.start.cast_turning(own.travel, start, travel, other.body.solid_sides());
            Some(Hit::on_body(other.body, (!is_still).then(cast)??))
        },
    )
}

/// The first of a layer's tiles that a fast body meets, of those that a filter accepts.
pub(super) fn tile_impact(
    fast: BodyPath,
    held: &WorldTileLayer,
    filter: &Filter,
) -> Option<BodyImpact> {
    first_impact(
        fast,
        |time| fast.next_corner(time),
        |PathLeg { start, travel }, _| {
            let is_still = travel.motion == DVec2::ZERO && travel.angle == 0.0;
            (!is_still).then(|| held.first_turning_hit(start, travel, filter))?
        },
    )
}

fn first_impact(
    fast: BodyPath,
    end_of_leg: impl Fn(f64) -> f64,
    cast: impl Fn(PathLeg, [f64; 2]) -> Option<Hit>,
) -> Option<BodyImpact> {
    let mut from = 0.0;
    while from < 1.0 {
        let to = end_of_leg(from);
        // A body that only comes to touch at a corner, as in a bounce, has not gone into anything.
        if let Some(hit) =
            cast(fast.leg([from, to]), [from, to]).filter(|hit| hit.t < 1.0 || to == 1.0)
        {
            let time = from + (to - from) * f64::from(hit.t);
            let hit =
                Hit { t: time as f32, started_inside: hit.started_inside && from == 0.0, ..hit };
            return Some(BodyImpact {
                position: fast.pose_at(time).position,
                ..BodyImpact::new(fast.body, hit)
            });
        }
        from = to;
    }
    None
}
