//! Tests of whether a shape fits at a position, with the same blocking rules as a move.

use super::carriers::Surroundings;
use super::moved::Moved;
use super::nearby::ColliderCache;
use super::rules::Mover;
use super::scene::{MoveScene, SceneSource};
use super::settle::floats_around;
use super::sweep::MoveSweep;
use crate::error::Error;
use crate::geometry::cast::{GO_ON, Obstacles};
use crate::geometry::{DVec2, Pose, Shape, Side, Vec2};
use crate::ids::BodyHandle;
use crate::tiles::TileLayer;

impl TileLayer {
    /// Whether a mover could be at a pose or a position. Unlike for [`Self::overlaps`], one-way
    /// tiles and those that it passes are not in its way.
    ///
    /// # Errors
    /// If an argument breaks the rules of geometry.
    pub fn fits<'a>(
        &self,
        shape: &Shape,
        pose: impl Into<Pose>,
        mover: impl Into<Mover<'a>>,
    ) -> Result<bool, Error> {
        let (placed, mover) = (shape.at(pose)?, mover.into());
        mover.check()?;
        let (moved, nearby) = (&mut Moved::at(placed, Vec2::ZERO), &mut ColliderCache::default());
        let sweep =
            MoveSweep::new(MoveScene::new(SceneSource::Layer(self), &mover), placed, moved, nearby);
        Ok(!sweep.is_stuck_at(placed.position))
    }
}

impl Surroundings<'_> {
    /// Where a body would be with another shape at a position, if it fits there.
    pub fn fit(
        &self,
        body: BodyHandle,
        shape: &Shape,
        position: Vec2,
        mover: &Mover,
    ) -> Result<Option<Vec2>, Error> {
        let body = self.body(body)?;
        let placed = shape.at(Pose::new(position, body.rotation()))?;
        mover.check()?;
        let [near_old, near_new] = &mut <[ColliderCache; 2]>::default();
        let [at_old, at_new] =
            &mut [body.placed(), placed].map(|placed| Moved::at(placed, Vec2::ZERO));
        let scene = || MoveScene::new(SceneSource::Body(self, body), mover);
        let old = MoveSweep::new(scene(), body.placed(), at_old, near_old);
        let new = MoveSweep::new(scene(), placed, at_new, near_new);
        // Detects growth through the solid side of a one-way part: cast the old shape outward as
        // far as the new one extends, and see if it hits a part that the new one overlaps.
        let grows_through = |at: DVec2, side: Side| {
            let direction = DVec2::from(side.normal());
            let growth = (at - old.position()).dot(direction) + new.shape.support(direction)
                - old.shape.support(direction);
            // On a slope, growing wider also sinks the shape in. So the cast is slightly longer, to
            // include parts that the old shape already touches.
            let path = old.shape.path(old.position(), direction, growth + 4.0 * old.float_gap());
            let mut is_through = false;
            if path.limit > 0.0 {
                old.visit(&path, |collider| {
                    let part = (collider.source.name, collider.source.part);
                    is_through |= collider.entry(&path).is_some()
                        && new
                            .any_at(at, |inside| (inside.source.name, inside.source.part) == part);
                    GO_ON
                });
            }
            is_through
        };
        let fits = |float: &Vec2| {
            let at = DVec2::from(*float);
            float.check().is_ok()
                && !new.is_stuck_at(at)
                && !Side::ALL.iter().any(|&side| grows_through(at, side))
        };
        Ok(floats_around(placed.position, new.tolerance(None, placed.position)).find(fits))
    }
}
