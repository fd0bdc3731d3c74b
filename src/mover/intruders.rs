//! Finds the side from which each solid came, for a mover that starts inside solids.
//!
//! The nearest way out of a solid that has run into the mover may be on its far side. So for each
//! solid, this finds where the mover was in the solid's frame of reference before they met, and
//! `escape` takes only exits that the mover's center could reach from there.

use smallvec::SmallVec;

use super::carriers::{Intrusion, SolidId};
use super::scene::SceneSource;
use super::sweep::MoveSweep;
use crate::geometry::cast::{ConvexPart, GO_ON, MovingShape, Obstacles};
use crate::geometry::{DAabb, DVec2};
use crate::query::Target;

/// The mover's center is cast as a box whose half-width is this many tolerances, so that it cannot
/// slip through a seam between tiles.
const CENTER_SIZE: f64 = 256.0;
/// A solid may have moved several times since the mover did, and only its last move is known. That
/// move is doubled up to this many times, until going back by it uncovers the mover's center.
const MAX_DOUBLINGS: i32 = 8;

pub(super) type Solids = SmallVec<[SolidId; 2]>;

/// A solid that the mover overlaps, and whose side it is known to belong on.
#[derive(Clone, Copy)]
pub(super) struct Intruder {
    pub solid: SolidId,
    /// From the mover's position to where the solid would have taken it, had it carried the mover
    /// since its center was last outside.
    pub advance: DVec2,
}

impl MoveSweep<'_> {
    /// The middle of the mover's bounds, as a shape.
    pub fn center(&self) -> MovingShape<'static> {
        let tolerance = self.shape.resting_at(self.position()).tolerance;
        ConvexPart::from(DAabb::at(self.shape.bounds.center()).grown(CENTER_SIZE * tolerance))
            .into()
    }

    /// The intruders among the targets that the mover overlaps.
    pub fn intruders(&self, overlapped: impl Iterator<Item = Target>) -> Vec<Intruder> {
        let mut solids: Solids = overlapped.map(SolidId::from).collect();
        solids.dedup();
        let intruder = |solid| Some(Intruder { solid, advance: self.advance_of(solid)? });
        solids.into_iter().filter_map(intruder).collect()
    }

    fn advance_of(&self, solid: SolidId) -> Option<DVec2> {
        let SceneSource::Body(world, own) = self.scene.place else { return None };
        let (pose, last_move) = world.whereabouts(solid)?;
        let mut known =
            self.scene.intrusions.iter().copied().chain(world.intrusions_into(own.handle()));
        let known =
            known.find(|known| (known.solid, known.mover_at) == (solid, self.moved.position));
        let remembered = known.map(|known| {
            known.outside.turned(pose.rotation.into()) + pose.position.into() - self.center_point()
        });
        let came_later = last_move.at.is_after(own.last_move().at, world.now());
        let motion = if came_later { last_move.motion.into() } else { DVec2::ZERO };
        let doublings = if motion == DVec2::ZERO { 0 } else { MAX_DOUBLINGS };
        let moves = (0..=doublings).map(|doubling| motion * f64::from(1 << doubling));
        let center = self.center();
        remembered.into_iter().chain(moves).find(|&advance| {
            !self.solids_met(&center, self.position() + advance, DVec2::ZERO).contains(&solid)
        })
    }

    fn center_point(&self) -> DVec2 {
        self.position() + self.shape.bounds.center()
    }

    /// What a crushed mover must remember of an intruder, which may go on moving through it.
    pub fn intrusion(&self, Intruder { solid, advance }: Intruder) -> Option<Intrusion> {
        let (pose, _) = self.scene.world()?.whereabouts(solid)?;
        let arm = self.center_point() + advance - pose.position.into();
        let outside = arm.turned_back(pose.rotation.into());
        Some(Intrusion { solid, mover_at: self.moved.position, outside })
    }

    /// The solids that a shape overlaps at `from`, or enters while moving by `by`.
    pub fn solids_met(&self, shape: &MovingShape, from: DVec2, by: DVec2) -> Solids {
        let (path, mut met) = (shape.path(from, by, 1.0), Solids::new());
        self.scene.visit(shape.bounds, &path, |target, solid| {
            if self.scene.blocks(target) && !met.contains(&target.into()) {
                let impact = solid.met_by(shape).first_impact(&path);
                let enters = impact.is_some_and(|impact| path.order(impact.t, 1.0).is_lt());
                if enters || !solid.is_one_way() && solid.overlaps(shape, path.from) {
                    met.push(target.into());
                }
            }
            GO_ON
        });
        met
    }
}
