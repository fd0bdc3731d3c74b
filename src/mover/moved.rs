//! What a move reports.

use smallvec::SmallVec;

use super::carriers::Intrusion;
use super::response::Response;
use crate::geometry::{DVec2, PlacedShape, Side, Vec2};
use crate::hash::HashMap;
use crate::ids::BodyHandle;
use crate::query::Target;

/// Up to this many hits are checked for duplicates by linear search. The rest use a hash map.
const FEW_HITS: usize = 16;

/// Something that a mover met.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MoveHit {
    /// The body or the tile.
    pub target: Target,
    /// The user data of the body, or of the tile's kind.
    pub user_data: u64,
    /// What the mover did about it. [`Response::Pass`] for sensors and passable tiles.
    pub response: Response,
    /// Where the mover was.
    pub position: Vec2,
    /// Where they touched.
    pub point: Vec2,
    /// A unit vector out of the target.
    pub normal: Vec2,
    /// The side of the target that was struck: the one that the normal most nearly faces.
    pub side: Side,
    /// Whether they overlapped from the start. Then the normal is the direction of depenetration.
    pub started_inside: bool,
}

/// A body that a move pushed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pushed {
    /// The body.
    pub body: BodyHandle,
    /// Where it ends.
    pub position: Vec2,
}

/// The outcome of a move.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Moved {
    /// Where the mover ends.
    pub position: Vec2,
    /// The [velocity](super::Mover::velocity) after the responses to all the hits.
    pub velocity: Vec2,
    /// Whether something stopped or turned the motion along x. Ending flush with it does not.
    pub blocked_x: bool,
    /// The same for y.
    pub blocked_y: bool,
    /// Whether it started inside something and had no way out. Then it has not moved, and the
    /// hits name what it is in.
    pub crushed: bool,
    pub(super) hits: SmallVec<[MoveHit; 2]>,
    pub(super) pushed: Vec<Pushed>,
    /// The end of each leg.
    pub(super) corners: SmallVec<[Vec2; 6]>,
    /// How far each carrier moved with its riders.
    pub(crate) travels: Vec<(BodyHandle, DVec2)>,
    /// If it is crushed, the side from which each solid came.
    pub(crate) intrusions: Vec<Intrusion>,
}

impl Moved {
    #[inline]
    pub(super) fn at(start: PlacedShape, velocity: Vec2) -> Self {
        let position = start.position.rounded();
        let (hits, pushed) = (SmallVec::new(), Vec::new());
        Self {
            position,
            velocity,
            blocked_x: false,
            blocked_y: false,
            crushed: false,
            hits,
            pushed,
            corners: SmallVec::new(),
            travels: Vec::new(),
            intrusions: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn go_to(&mut self, end: Vec2) {
        if end != self.position {
            self.position = end;
            self.corners.push(end);
        }
    }

    /// Everything that was met, in order. What was passed appears once, where it was first met.
    #[inline]
    pub fn hits(&self) -> &[MoveHit] {
        &self.hits
    }

    /// The bodies that were pushed, and those that a rising character took along on its head.
    #[inline]
    pub fn pushed(&self) -> &[Pushed] {
        &self.pushed
    }

    /// Where it changed direction, in order, and then where it ended.
    #[inline]
    pub(crate) fn corners(&self) -> &[Vec2] {
        &self.corners
    }

    /// Keeps only the first hit on each passed target. Every leg reports all that it passes
    /// through, so a target that spans several legs appears several times.
    pub(super) fn drop_repeated_passes(&mut self) {
        let (mut few, mut many) = (SmallVec::<[Target; FEW_HITS]>::new(), HashMap::default());
        self.hits.retain(|hit| {
            if hit.response != Response::Pass {
                true
            } else if few.contains(&hit.target) {
                false
            } else if few.len() < FEW_HITS {
                few.push(hit.target);
                true
            } else {
                many.insert(hit.target, ()).is_none()
            }
        });
    }
}
