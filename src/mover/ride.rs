//! Being carried by a platform that was moved with no regard for its riders.

use super::character::{Footing, Seat};
use super::platform::Haul;
use super::scene::Place;
use super::step::Step;
use crate::geometry::cast::{Face, GO_ON, Impact, Obstacles};
use crate::geometry::real::Real;
use crate::geometry::{DVec2, Vec2};
use crate::world::{BodyRef, Target};

/// It watches for a platform within this many of its own heights below.
const WATCHED_HEIGHTS: f64 = 2.0;
/// A rising character takes along the bodies on its head that are up to this many times as wide as
/// itself. Anything wider is a ceiling.
const WIDEST_RIDER: f64 = 2.0;
/// Sums of a platform's moves that differ by less than this share are the same.
const TRAVEL_TOLERANCE: f64 = 1e-12;

/// How far a body has taken the point of a seat.
fn shift(seat: &Seat, body: BodyRef) -> DVec2 {
    let (old, new) = (seat.pose, body.pose());
    let moved = DVec2::from(new.position) - old.position.into();
    if old.rotation == new.rotation {
        return moved;
    }
    let arm = DVec2::from(seat.point) - old.position.into();
    moved + arm.turned_back(old.rotation.into()).turned(new.rotation.into()) - arm
}

impl Step<'_, '_> {
    /// Follows the platform that it stood on, or is lifted by one that has risen past its feet.
    #[inline]
    pub fn ride(&mut self) {
        let (start, before) = (self.sweep.position(), &self.character.footing);
        for seat in before.support.iter().chain(&before.lift) {
            let was_standing = self.character.ground() == Some(Target::Body(seat.body));
            self.follow(seat, was_standing, start);
        }
    }

    /// [`Self::ride`] for one body. Another may have carried the character from `start` already.
    fn follow(&mut self, seat: &Seat, was_standing: bool, start: DVec2) {
        let sweep = &mut *self.sweep;
        let (Some(world), Some(body)) =
            (sweep.scene.world(), sweep.scene.body(Target::Body(seat.body)))
        else {
            return;
        };
        // What the body has moved as a platform, it has carried its riders already.
        let travel = world.carried_travel(seat.body);
        let mut by = shift(seat, body) - (travel - seat.travel);
        let turn = (DVec2::from(body.rotation()) - seat.pose.rotation.into()).length();
        if !body.is_enabled() || turn == 0.0 && by.extent() <= travel.extent() * TRAVEL_TOLERANCE {
            return;
        }
        // The character does not turn with the platform, so a corner of it may sink in. It goes a
        // little higher and then comes down, or a one-way platform would let it fall.
        let rounding = sweep.float_gap() + by.extent() * 2.0 * f64::from(f32::EPSILON);
        let lift = rounding + turn * sweep.figure.bounds.size().length() * (1.0 + self.steepest);
        if !was_standing {
            // Seen from the platform, the character has come from the other way.
            by = by - (sweep.position() - start);
            let back = by + self.up * lift;
            let path = sweep.figure.path(sweep.position() + back, -back, 1.0);
            let impact = sweep.scene.solid(body).met_by(&sweep.figure).first_impact(&path);
            let Some(impact) = impact.filter(|impact| impact.face(&path).normal.dot(self.up) > 0.0)
            else {
                return;
            };
            by = back * (1.0 - impact.t);
        }

        let (from, widest) = (sweep.moved.position, sweep.figure.width(self.across) * WIDEST_RIDER);
        let stack = match sweep.scene.place {
            Place::Body(_, own) if by.dot(self.up) > 0.0 => {
                let mut haul = Haul::new(world, self.up, widest);
                haul.scene.displaced = std::mem::take(&mut sweep.scene.displaced);
                let riders = haul.riders_of(own, from);
                sweep.scene.displaced = std::mem::take(&mut haul.scene.displaced);
                sweep.scene.ignored.extend(riders.iter().map(|rider| rider.body.handle()));
                (!riders.is_empty()).then_some((own, haul))
            }
            _ => None,
        };
        sweep.scene.ignored.push(seat.body);
        sweep.nearby.forget();
        sweep.glide(by + self.up * lift);
        sweep.scene.ignored.pop();
        sweep.nearby.forget();
        let down = sweep.cast(sweep.moved.position, -self.up * (2.0 * lift));
        let end = if down.stop.is_some() {
            down.end
        } else {
            sweep.cast(sweep.moved.position, -self.up * lift).end
        };
        sweep.go_to(end);
        if let Some((own, mut haul)) = stack {
            haul.scene.displaced = std::mem::take(&mut sweep.scene.displaced);
            haul.shift_body(own, from, end);
            sweep.moved.travels.append(&mut haul.travels);
            sweep.scene.displaced = haul.scene.displaced;
            sweep.scene.ignored.clear();
            sweep.nearby.forget();
        }
    }

    /// Notes what may move under it by the next step, and how the ground has moved since the last.
    pub fn watch_platforms(&self, ground: Option<&Face<Target>>, fall: f64) -> Footing {
        let mut footing = Footing::default();
        if self.sweep.scene.may_meet_bodies() {
            let down =
                -self.up * (self.sweep.figure.width(self.up) * WATCHED_HEIGHTS + fall.most(0.0));
            let below = ground.copied().or_else(|| self.body_below(down, |_| true));
            // Unlike a solid body, a one-way one would not push the character out if it rose past
            // the ledge that the character is on.
            let lift = below.and_then(|below| {
                self.body_below(down, |(target, is_one_way)| is_one_way && target != below.name)
            });
            [footing.support, footing.lift] = [below, lift].map(|face| self.seat_at(face?));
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
            Place::Layer(layer) => Some(layer.origin()),
            _ => Some(scene.world()?.tile_layer(tile.layer).ok()?.origin()),
        }
    }

    /// How far some ground has moved since the last step, if the character was watching it then.
    pub fn motion_of(&self, ground: Option<Target>) -> Vec2 {
        let before = &self.character.footing;
        let layer_of = |ground: Option<Target>| Some(ground?.tile()?.layer);
        let motion = || match ground? {
            Target::Body(body) => {
                let seat = [&before.support, &before.lift]
                    .into_iter()
                    .flatten()
                    .find(|seat| seat.body == body)?;
                Some(shift(seat, self.sweep.scene.body(ground?)?).rounded())
            }
            _ if layer_of(ground) != layer_of(self.character.ground()) => None,
            _ => Some(self.layer_origin(ground)? - before.layer_origin?),
        };
        motion().unwrap_or(Vec2::ZERO)
    }

    fn seat_at(&self, face: Face<Target>) -> Option<Seat> {
        let (world, body) = (self.sweep.scene.world()?, self.sweep.scene.body(face.name)?);
        let (pose, travel) =
            (self.sweep.scene.displaced.placed(body).pose(), world.carried_travel(body.handle()));
        Some(Seat { body: body.handle(), pose, point: face.point.rounded(), travel })
    }

    /// The first body on a way down, of those whose name and one-wayness pass a test.
    fn body_below(
        &self,
        down: DVec2,
        is_wanted: impl Fn((Target, bool)) -> bool,
    ) -> Option<Face<Target>> {
        let (scene, figure) = (&self.sweep.scene, &self.sweep.figure);
        let (path, mut first) =
            (figure.path(self.sweep.position(), down, 1.0), None::<Impact<Target>>);
        scene.visit_bodies(figure.bounds, &path, &mut |target, solid| {
            if is_wanted((target, solid.is_one_way())) && scene.blocks(target) {
                figure.visit_colliders(solid, target, &path, |collider| {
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
