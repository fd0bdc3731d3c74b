//! Carrying a character on a platform that was moved directly, not by `World::move_platform`.
//!
//! Each step records the pose of the body below the character. The next step applies the change in
//! that pose before the character's own motion, unless the ride has ended: the body was teleported or
//! no longer blocks, or the character was taken off it.

use super::character::{Footing, PlatformAnchor};
use super::platform::PlatformSolver;
use super::scene::SceneSource;
use super::step::CharacterStep;
use super::sweep::PROBE_LENGTH;
use crate::bodies::BodyRef;
use crate::geometry::cast::{Face, GO_ON, Impact, Obstacles};
use crate::geometry::real::Real;
use crate::geometry::{DVec2, Vec2};
use crate::query::Target;

/// A character tracks platforms up to this many times its height below it.
const WATCHED_HEIGHTS: f64 = 2.0;
/// A rising character takes along the bodies on its head that are up to this many times as wide as
/// itself. Anything wider is a ceiling.
const WIDEST_RIDER: f64 = 2.0;
/// Two totals of a platform's motion count as equal if they differ by less than this fraction.
const TRAVEL_TOLERANCE: f64 = 1e-12;

/// How far the anchor point has moved with its body since it was recorded.
fn shift(anchor: &PlatformAnchor, body: BodyRef) -> DVec2 {
    let (old, new) = (anchor.pose, body.pose());
    let moved = DVec2::from(new.position) - old.position.into();
    if old.rotation == new.rotation {
        return moved;
    }
    let arm = DVec2::from(anchor.point) - old.position.into();
    moved + arm.turned_back(old.rotation.into()).turned(new.rotation.into()) - arm
}

impl<'a> CharacterStep<'_, 'a> {
    /// Follows the platform that it stood on, or is lifted by one that has risen past its feet.
    #[inline]
    pub fn ride(&mut self) {
        let (start, before) = (self.sweep.position(), &self.character.footing);
        for anchor in before.support.iter().chain(&before.lift) {
            if let Some(body) = self.anchored_body(anchor) {
                self.follow(anchor, body, start);
            }
        }
    }

    /// The body of an anchor, if it has come by its own motion from the pose that was recorded.
    #[inline]
    fn anchored_body(&self, anchor: &PlatformAnchor) -> Option<BodyRef<'a>> {
        let scene = &self.sweep.scene;
        let (world, body) = (scene.world()?, scene.body(Target::Body(anchor.body))?);
        let has_jumped =
            self.character.last_step.is_some_and(|last| world.was_placed_after(body, last.at));
        (!has_jumped).then_some(body)
    }

    /// Whether the character, at `start`, is on the body that it ended its last step on. If it has
    /// been moved since, it must be on that body as it is now, or as it was before it moved alone.
    fn still_stands_on(&self, body: BodyRef<'a>, alone: DVec2, start: DVec2) -> bool {
        let sweep = &*self.sweep;
        let is_on_at = |position: DVec2| {
            let reach = sweep.float_gap() * PROBE_LENGTH + self.step_height;
            let path = sweep.shape.path(position + self.up * reach, -self.up, 2.0 * reach);
            let solid = sweep.scene.solid(body);
            solid.met_by(&sweep.shape).first_impact(&path).is_some()
        };
        self.character.ground() == Some(Target::Body(body.handle()))
            && (self.character.last_step.is_none_or(|last| start == last.position.into())
                || is_on_at(start)
                || is_on_at(start + alone))
    }

    /// [`Self::ride`] for one body. Another may have carried the character from `start` already.
    fn follow(&mut self, anchor: &PlatformAnchor, body: BodyRef<'a>, start: DVec2) {
        let Some(world) = self.sweep.scene.world() else { return };
        // Subtract the motion for which the body has already carried its riders.
        let travel = world.carried_travel(anchor.body);
        let mut by = shift(anchor, body) - (travel - anchor.travel);
        let turn = (DVec2::from(body.rotation()) - anchor.pose.rotation.into()).length();
        let is_still = turn == 0.0 && by.extent() <= travel.extent() * TRAVEL_TOLERANCE;
        if is_still || !self.sweep.scene.is_obstacle(body) {
            return;
        }
        let was_standing = self.still_stands_on(body, by, start);
        let sweep = &mut *self.sweep;
        // The character does not turn with the platform, so a corner of it may sink in. It goes a
        // little higher and then comes down, or a one-way platform would let it fall.
        let rounding = sweep.float_gap() + by.extent() * 2.0 * f64::from(f32::EPSILON);
        let lift =
            rounding + turn * sweep.shape.bounds.size().length() * (1.0 + self.max_slope_tan);
        if !was_standing {
            // In the platform's frame of reference, the character has moved by the opposite
            // displacement.
            by = by - (sweep.position() - start);
            let back = by + self.up * lift;
            let path = sweep.shape.path(sweep.position() + back, -back, 1.0);
            let impact = sweep.scene.solid(body).met_by(&sweep.shape).first_impact(&path);
            let Some(impact) = impact.filter(|impact| impact.face(&path).normal.dot(self.up) > 0.0)
            else {
                return;
            };
            by = back * (1.0 - impact.t);
        }

        let (from, widest) = (sweep.moved.position, sweep.shape.width(self.across) * WIDEST_RIDER);
        let stack = match sweep.scene.place {
            SceneSource::Body(_, own) if by.dot(self.up) > 0.0 => {
                let mut solver = PlatformSolver::new(world, self.up, widest);
                solver.scene.displaced = std::mem::take(&mut sweep.scene.displaced);
                let riders = solver.riders_of(own, from);
                sweep.scene.displaced = std::mem::take(&mut solver.scene.displaced);
                sweep.scene.ignored.set_riders(riders.iter().map(|rider| rider.body.handle()));
                (!riders.is_empty()).then_some((own, solver))
            }
            _ => None,
        };
        sweep.scene.ignored.chain.push(anchor.body);
        sweep.nearby.invalidate();
        sweep.slide(by + self.up * lift);
        sweep.scene.ignored.chain.pop();
        sweep.nearby.invalidate();
        let down = sweep.cast(sweep.moved.position, -self.up * (2.0 * lift));
        let end = if down.stop.is_some() {
            down.end
        } else {
            sweep.cast(sweep.moved.position, -self.up * lift).end
        };
        sweep.go_to(end);
        if let Some((own, mut solver)) = stack {
            solver.scene.displaced = std::mem::take(&mut sweep.scene.displaced);
            solver.shift_body(own, from, end);
            sweep.moved.travels.append(&mut solver.travels);
            sweep.scene.displaced = solver.scene.displaced;
            sweep.scene.ignored.set_riders([]);
            sweep.nearby.invalidate();
        }
    }

    /// Records the bodies that may move under the character before the next step, and how far the
    /// ground has moved since the last.
    pub fn watch_platforms(&self, ground: Option<&Face<Target>>, fall: f64) -> Footing {
        let mut footing = Footing::default();
        if self.sweep.scene.may_meet_bodies() {
            let down =
                -self.up * (self.sweep.shape.width(self.up) * WATCHED_HEIGHTS + fall.most(0.0));
            let below = ground.copied().or_else(|| self.body_below(down, |_| true));
            // Unlike a solid body, a one-way one would not push the character out if it rose past
            // the ledge that the character is on.
            let lift = below.and_then(|below| {
                self.body_below(down, |(target, is_one_way)| is_one_way && target != below.name)
            });
            [footing.support, footing.lift] = [below, lift].map(|face| self.anchor_at(face?));
        }
        let ground = ground.map(|ground| ground.name);
        Footing {
            layer_origin: self.layer_origin(ground),
            ground_velocity: self.motion_of(ground),
            ..footing
        }
    }

    fn layer_origin(&self, ground: Option<Target>) -> Option<Vec2> {
        let (tile, scene) = (ground?.tile()?, &self.sweep.scene);
        match scene.place {
            SceneSource::Layer(layer) => Some(layer.origin()),
            _ => Some(scene.world()?.queries.tiles.get(tile.layer).ok()?.tiles.origin()),
        }
    }

    /// How far the given ground has moved since the last step, or zero if it was not being tracked.
    pub fn motion_of(&self, ground: Option<Target>) -> Vec2 {
        let before = &self.character.footing;
        let layer_of = |ground: Option<Target>| Some(ground?.tile()?.layer);
        let motion = || match ground? {
            Target::Body(body) => {
                let anchor = [&before.support, &before.lift]
                    .into_iter()
                    .flatten()
                    .find(|anchor| anchor.body == body)?;
                Some(shift(anchor, self.anchored_body(anchor)?).rounded())
            }
            _ if layer_of(ground) != layer_of(self.character.ground()) => None,
            _ => Some(self.layer_origin(ground)? - before.layer_origin?),
        };
        motion().unwrap_or(Vec2::ZERO)
    }

    fn anchor_at(&self, face: Face<Target>) -> Option<PlatformAnchor> {
        let (world, body) = (self.sweep.scene.world()?, self.sweep.scene.body(face.name)?);
        let (pose, travel) =
            (self.sweep.scene.displaced.placed(body).pose(), world.carried_travel(body.handle()));
        Some(PlatformAnchor { body: body.handle(), pose, point: face.point.rounded(), travel })
    }

    /// The first body hit by a downward cast, among those that `is_wanted` accepts. It is given the
    /// target and whether the body is one-way.
    fn body_below(
        &self,
        down: DVec2,
        is_wanted: impl Fn((Target, bool)) -> bool,
    ) -> Option<Face<Target>> {
        let (scene, shape) = (&self.sweep.scene, &self.sweep.shape);
        let (path, mut first) =
            (shape.path(self.sweep.position(), down, 1.0), None::<Impact<Target>>);
        scene.visit_bodies(shape.bounds, &path, &mut |target, solid| {
            if is_wanted((target, solid.is_one_way())) && scene.blocks(target) {
                shape.visit_colliders(solid, target, &path, |collider| {
                    if let Some(entry) = collider.entry(&path) {
                        collider.impact(&entry, &path).merge_into(&mut first, &path);
                    }
                    first.as_ref().map_or(GO_ON, |first| first.t)
                });
            }
            first.as_ref().map_or(GO_ON, |first| first.t)
        });
        first.map(|impact| *impact.face(&path))
    }
}
