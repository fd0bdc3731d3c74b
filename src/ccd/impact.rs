//! The impact of a fast body, and the ends of its path.

use crate::bodies::BodyRef;
use crate::geometry::{PlacedShape, Vec2};
use crate::ids::BodyHandle;
use crate::query::Hit;

/// A body or tile that a fast body hit along its path.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BodyImpact {
    /// The fast body.
    pub body: BodyHandle,
    /// The fast body's user data.
    pub user_data: u64,
    /// Where the fast body was at that moment. If it stopped, where it is now: a solid that kept
    /// coming has pushed it.
    pub position: Vec2,
    /// What it met. `t` is the fraction of the time from one update to the next.
    pub hit: Hit,
    /// Whether the body [stopped](crate::Body::stops_at_solids) here.
    pub stopped: bool,
}

impl BodyImpact {
    pub(super) fn new(fast: BodyRef, hit: Hit) -> Self {
        Self {
            body: fast.handle(),
            user_data: fast.user_data(),
            position: start(fast) + motion(fast) * hit.t,
            hit,
            stopped: false,
        }
    }
}

/// A fixed body counts as having been where it is now all along.
#[inline(always)]
pub(super) fn start(body: BodyRef) -> Vec2 {
    if body.is_fixed() { body.position() } else { body.set.start(body.row) }
}

#[inline(always)]
pub(super) fn motion(body: BodyRef) -> Vec2 {
    body.position() - start(body)
}

#[inline(always)]
pub(super) fn at_start(body: BodyRef<'_>) -> PlacedShape<'_> {
    body.set.placed_at(body.row, start(body))
}
