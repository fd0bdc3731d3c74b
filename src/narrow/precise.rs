//! The narrow phase for bodies in `f64`, one pair at a time.
//!
//! It keeps the rules of [`basic_overlap`](crate::geometry::basic_overlap). Only the normal and the
//! depth are rounded to `f32`, and those do not grow with the distance from the origin.

use super::Contact;
use crate::broad::{CandidateBatch, RowLayout, Sets};
use crate::geometry::Vec2;
use crate::ids::BodyIndex;
use crate::profile::zone;

/// A body as a box grown by a radius: a circle is a box of no size, and a box has no radius.
#[derive(Clone, Copy)]
pub(crate) struct RoundedBoxF64 {
    min: [f64; 2],
    max: [f64; 2],
    radius: f64,
}

impl RoundedBoxF64 {
    #[inline(always)]
    pub fn new(kind: RowLayout, [a, b, c, d]: [f64; 4]) -> Self {
        match kind {
            RowLayout::Circles | RowLayout::Centered => {
                Self { min: [a, b], max: [a, b], radius: c }
            }
            RowLayout::Boxes => Self { min: [a, b], max: [c, d], radius: 0.0 },
        }
    }
}

/// Appends what is found for each overlapping pair of the batch, in order. The batch's records
/// only name the bodies, whose values are in `sets`.
pub(crate) fn test_batch(sets: Sets<'_>, batch: &CandidateBatch<'_>, found: &mut Vec<Contact>) {
    zone!("narrow f64");
    let (first, second) = (sets.first, sets.last());
    for (&a, &b) in batch.a[..batch.len].iter().zip(batch.b) {
        let (a, b) = (batch.first.index(a), batch.second.index(b));
        let (a, b) = if batch.same_set { (a.min(b), a.max(b)) } else { (a, b) };
        found.extend(test_pair(
            (a, RoundedBoxF64::new(first.kind, first.precise_row(a.get()))),
            (b, RoundedBoxF64::new(second.kind, second.precise_row(b.get()))),
        ));
    }
}

#[inline(always)]
pub(crate) fn test_pair(
    (a, first): (BodyIndex, RoundedBoxF64),
    (b, second): (BodyIndex, RoundedBoxF64),
) -> Option<Contact> {
    let radius_sum = first.radius + second.radius;
    // How far the second box must move to clear the first, forward and backward along each axis.
    let [ahead_x, ahead_y] = [first.max[0] - second.min[0], first.max[1] - second.min[1]];
    let [back_x, back_y] = [second.max[0] - first.min[0], second.max[1] - first.min[1]];
    let gap = |ahead: f64, back: f64| {
        (if back < 0.0 { back } else { 0.0 }) - (if ahead < 0.0 { ahead } else { 0.0 })
    };
    let (dx, dy) = (gap(ahead_x, back_x), gap(ahead_y, back_y));
    let distance_squared = dx * dx + dy * dy;
    let (normal, depth) = if distance_squared > 0.0 {
        if distance_squared >= radius_sum * radius_sum {
            return None;
        }
        let distance = distance_squared.sqrt();
        (Vec2::new((dx / distance) as f32, (dy / distance) as f32), radius_sum - distance)
    } else {
        let (normal, exit) = shortest_exit([ahead_x, back_x, ahead_y, back_y]);
        if exit + radius_sum <= 0.0 {
            return None;
        }
        (normal, exit + radius_sum)
    };
    Some(Contact { a, b, normal, depth: (depth as f32).max(0.0f32.next_up()) })
}

/// Picks from the distances along +x, -x, +y and -y. A tie goes to the earlier.
#[inline(always)]
fn shortest_exit(depths: [f64; 4]) -> (Vec2, f64) {
    const NORMALS: [Vec2; 4] = [Vec2::X, Vec2::new(-1.0, 0.0), Vec2::Y, Vec2::new(0.0, -1.0)];
    let best = (1..4).fold(0, |best, side| if depths[side] < depths[best] { side } else { best });
    (NORMALS[best], depths[best])
}
