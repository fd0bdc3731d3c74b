//! Being carried by a platform that has moved since the last step.

use super::character::{Footing, Support};
use super::journey::Journey;
use super::respond::deflected;
use super::step::Step;
use crate::geometry::Precise;
use crate::geometry::real::Real;
use crate::ids::BodyHandle;
use crate::tiles::GO_ON;
use crate::tiles::sweep::{Face, FirstTouch};
use crate::world::{BodyRef, Target};

/// A carried character slides along at most this many surfaces.
const MAX_SLIDES: usize = 4;
/// It watches for a platform within this many of its own heights below.
const WATCHED_HEIGHTS: f64 = 2.0;

/// How far a body has taken the point where it supports the character.
fn shift(support: &Support, body: BodyRef) -> Precise {
    let (old, new) = (support.pose, body.pose());
    let moved = Precise::from(new.position) - old.position.into();
    if old.rotation == new.rotation {
        return moved;
    }
    let arm = Precise::from(support.point) - old.position.into();
    moved + arm.turned_back(old.rotation.into()).turned(new.rotation.into()) - arm
}

impl Step<'_> {
    /// Follows the platform that it stood on, or is lifted by one that has risen past its feet.
    /// Returns how far above the platform that may leave it.
    pub fn ride(&mut self, before: &Footing) -> f64 {
        let start = self.journey.position();
        let stood_on = before.ground.and_then(|ground| ground.target.body());
        let supports = [before.support, before.lift].into_iter().flatten();
        supports.map(|held| self.follow(&held, stood_on == Some(held.body), start)).sum()
    }

    /// [`Self::ride`] for one body. Another may have carried the character from `start` already.
    fn follow(&mut self, support: &Support, was_standing: bool, start: Precise) -> f64 {
        let journey = &mut self.journey;
        let Some(body) = journey.scene.body(Target::Body(support.body)) else { return 0.0 };
        let mut by = shift(support, body);
        if by == Precise::ZERO || !body.is_enabled() {
            return 0.0;
        }
        if !was_standing {
            // Seen from the platform, the character has come from the other way.
            by = by - (journey.position() - start);
            let path = journey.figure.path(journey.position() + by, -by, 1.0);
            let solid = journey.scene.solid(body);
            let touch = journey.scene.meet(&solid, &journey.figure, &path, path.at(1.0)).touch;
            let Some(touch) = touch.filter(|touch| touch.face(&path).normal.dot(self.up) > 0.0)
            else {
                return 0.0;
            };
            by = by * (1.0 - touch.t);
        }

        // Rounding must not leave its feet in a one-way platform, which would let it fall.
        let lift = journey.hair() + by.extent() * 2.0 * f64::from(f32::EPSILON);
        by = by + self.up * lift;
        journey.scene.ignored = Some(support.body);
        for _ in 0..MAX_SLIDES {
            let Some(stop) = journey.leg(by) else { break };
            by = deflected(stop.rest, stop.face.normal, 0.0);
        }
        journey.scene.ignored = None;
        2.0 * lift
    }

    /// The body that it stands on or is above, and the nearest other one-way body below.
    pub fn find_supports(&self, ground: Option<&Face<Target>>, fall: f64) -> [Option<Support>; 2] {
        if self.journey.scene.world().is_none_or(|world| world.is_empty()) {
            return [None; 2];
        }
        let down = -self.up * (self.height * WATCHED_HEIGHTS + fall.most(0.0));
        let below = ground.copied().or_else(|| Some(self.journey.sweep(down, None).first?.1));
        let lift = below.and_then(|below| self.one_way_body(down, below.name.body()));
        [below, lift].map(|face| self.support_at(face?))
    }

    fn support_at(&self, face: Face<Target>) -> Option<Support> {
        let body = self.journey.scene.body(face.name)?;
        let pose = self.journey.scene.placed(body).pose();
        Some(Support { body: body.handle(), pose, point: face.point.rounded() })
    }

    /// The first one-way body on a way, whatever comes before it. Unlike a solid one, it would not
    /// push the character out if it rose past the ledge that the character is on.
    fn one_way_body(&self, by: Precise, except: Option<BodyHandle>) -> Option<Face<Target>> {
        let Journey { scene, figure, .. } = &self.journey;
        let (path, mut first) = (figure.path(self.journey.position(), by, 1.0), FirstTouch::new());
        scene.visit(figure.bounds, &path, |thing, solid| {
            let target = thing.obstacle.target;
            let is_other_body = target.body().is_some_and(|body| Some(body) != except);
            if is_other_body && solid.is_one_way() && thing.blocks() {
                first.add(target, solid, &scene.meet(solid, figure, &path, path.at(1.0)), &path);
            }
            GO_ON
        });
        first.finish(&path).map(|touch| *touch.face(&path))
    }
}
