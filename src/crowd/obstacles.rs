//! Sliding an agent along the bodies that it must not enter or jump: those that are not in the crowd,
//! and all others if its step is too long for them to be felt in time.

use super::flock::Role;
use super::neighbors::FlockView;
use super::steering::{LONGEST_STEP, SIDESTEP, sidestep_sign};
use crate::geometry::real::Real;
use crate::geometry::{Sides, Vec2};

const MOST_SLIDES: usize = 3;
/// An agent steps around a body that is up to this many times its size. A larger one is a wall to it.
const LARGEST_TO_GO_AROUND: f32 = 8.0;

/// Where an agent ends that heads for a goal. `step_of` gives the move that an obstacle means to make
/// meanwhile.
pub(super) fn slide_among(
    view: &FlockView<'_>,
    slot: u32,
    goal: Vec2,
    obstacles: impl Iterator<Item = u32> + Clone,
    step_of: impl Fn(u32) -> Vec2,
) -> Vec2 {
    let (flock, placed) =
        (view.flock, |slot: u32, at: Vec2| view.set.placed_at(view.body(slot).row, at));
    let ([.., radius, inner], mut at) = (flock.discs[slot as usize], flock.position(slot as usize));
    let (mut rest, mut time) = (goal - at, 0.0);
    for slide in 0..MOST_SLIDES {
        let hits = obstacles.clone().filter_map(|other| {
            let (step, start) = (step_of(other), flock.position(other as usize));
            let (there, their_rest) = (start + step * time, step * (1.0 - time));
            let hit = placed(slot, at).cast_on_sides(
                rest,
                placed(other, there),
                their_rest,
                Sides::ALL,
            )?;
            // An agent may follow an obstacle that moves off, and is not carried by one that comes on.
            let inward = their_rest.dot(hit.normal).least(0.0) - rest.dot(hit.normal);
            (inward > rest.length() * 4.0 * f32::EPSILON).then_some((hit, inward, other))
        });
        let Some((hit, inward, other)) = hits.min_by(|a, b| a.0.t.total_cmp(&b.0.t)) else {
            return if slide == 0 { goal } else { at + rest };
        };
        let ([x, y, ..], [their_x, their_y, their_radius, _]) =
            (flock.discs[slot as usize], flock.discs[other as usize]);
        let goes_around = slide == 0
            && flock.roles[other as usize].has(Role::BYSTANDER)
            && their_radius <= radius * LARGEST_TO_GO_AROUND;
        let (left, sign) = (1.0 - hit.t, sidestep_sign(Vec2::new(x - their_x, y - their_y), rest));
        let aside = if goes_around {
            (inward * left * SIDESTEP).least(inner * LONGEST_STEP) * sign
        } else {
            0.0
        };
        at += rest * hit.t;
        rest = (rest + hit.normal * inward) * left + hit.normal.perpendicular() * aside;
        time += (1.0 - time) * hit.t;
    }
    at
}
