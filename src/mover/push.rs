//! Pushing chains of bodies.
//!
//! All the bodies in a push move in one direction, and each starts when the gap behind it has
//! closed. They are found in order of total gap, as in Dijkstra's algorithm, with one shape cast
//! for each. The first obstacle that cannot be pushed limits the distance for the whole chain.

use std::mem;

use super::carriers::Surroundings;
use super::displaced::Displaced;
use super::moved::Moved;
use super::nearby::ColliderCache;
use super::respond::deflected;
use super::response::Response;
use super::rules::Mover;
use super::scene::{MoveScene, SceneSource};
use super::settle::float_past;
use super::sweep::MoveSweep;
use crate::bodies::BodyRef;
use crate::geometry::cast::{GO_ON, Obstacles};
use crate::geometry::real::Real;
use crate::geometry::{DVec2, Vec2};
use crate::query::Target;

/// Pushed and carried bodies always slide, whatever response the pusher or carrier has.
pub(super) const PASSIVE: Mover<'static> = Mover::new(Response::Slide);
/// A pushed or carried body slides along at most this many surfaces.
pub(super) const MAX_SLIDES: usize = 4;

#[derive(Clone, Copy)]
struct ChainLink<'a> {
    body: BodyRef<'a>,
    /// How far the pusher goes before this starts to move.
    gap: f64,
    /// Its position in the chain, counted from 1.
    depth: u32,
}

struct PushChain<'a> {
    heading: DVec2,
    /// How far the pusher can move, given the obstacles found so far.
    distance: f64,
    limit: u32,
    links: Vec<ChainLink<'a>>,
    /// The links before this index have been cast ahead.
    done: usize,
}

impl<'a> PushChain<'a> {
    /// Casts one member of the chain ahead. A pushable body that it hits becomes a link, and any
    /// other obstacle limits the distance.
    fn look_ahead(
        &mut self,
        member: &MoveSweep,
        world: &'a Surroundings<'a>,
        gap: f64,
        depth: u32,
    ) {
        let path = member.shape.path(member.position(), self.heading, self.distance - gap);
        member.visit(&path, |collider| {
            if let Some(entry) = collider.entry(&path) {
                let (gap, depth) = (gap + entry.t, depth + 1);
                let body =
                    member.scene.pushable(collider.source.name).filter(|_| depth <= self.limit);
                match body.and_then(|body| world.body(body.handle()).ok()) {
                    Some(body) => self.add_link(ChainLink { body, gap, depth }),
                    None => self.distance = gap.least(self.distance),
                }
            }
            (self.distance - gap).most(0.0)
        });
    }

    fn add_link(&mut self, link: ChainLink<'a>) {
        match self.links.iter().position(|known| known.body.handle() == link.body.handle()) {
            None => self.links.push(link),
            Some(index) if index >= self.done && link.gap < self.links[index].gap => {
                self.links[index] = link;
            }
            Some(_) => {}
        }
    }

    /// The next link to start moving, if the pusher gets that far.
    fn next(&mut self) -> Option<ChainLink<'a>> {
        let order = |link: &ChainLink| (link.gap.to_bits(), link.body.handle());
        let waiting = self.links.get(self.done..)?.iter().enumerate();
        let (index, &link) = waiting.min_by_key(|(_, link)| order(link))?;
        if self.done == Mover::MAX_PUSHED {
            self.distance = link.gap.least(self.distance);
        }
        (link.gap < self.distance).then(|| {
            self.links.swap(self.done, self.done + index);
            self.done += 1;
            link
        })
    }
}

impl<'a> MoveSweep<'a> {
    /// Goes along a unit heading, moving the pushable bodies in the way. Returns whether it went
    /// the whole distance.
    #[inline(never)]
    pub fn push(&mut self, heading: DVec2, distance: f64) -> bool {
        let (Some(world), limit @ 1..) = (self.scene.world(), self.scene.rules.push_limit) else {
            return false;
        };
        let mut chain = PushChain { heading, distance, limit, links: Vec::new(), done: 0 };
        chain.look_ahead(self, world, 0.0, 0);
        let before = self.scene.displaced.clone();
        self.move_others(|scene| {
            while let Some(ChainLink { body, gap, depth }) = chain.next() {
                scene.as_body(body, &PASSIVE, |link| chain.look_ahead(link, world, gap, depth));
            }
            let moving =
                chain.links[..chain.done].iter().rev().filter(|link| link.gap < chain.distance);
            let goal_of = |link: &ChainLink<'a>| {
                let from = DVec2::from(scene.displaced.position(link.body));
                (link.body, float_past(from + heading * (chain.distance - link.gap), heading))
            };
            let goals = moving.map(goal_of).collect();
            scene.move_together(goals);
        });

        self.undo_if_pushed_into(before, heading * chain.distance);

        let start = self.position();
        self.advance(heading * chain.distance);
        // Each link may lose one `f32` step to rounding.
        let rounding = self.float_gap() * (chain.done + 1) as f64;
        chain.distance == distance && heading.dot(self.position() - start) >= distance - rounding
    }

    /// Runs `act` on the scene, to move other bodies away from this mover. They ignore the mover,
    /// since it moves after them.
    pub fn move_others<T>(&mut self, act: impl FnOnce(&mut MoveScene<'a>) -> T) -> T {
        let ignored = self.scene.ignored.chain.len();
        if let SceneSource::Body(_, body) = self.scene.place {
            self.scene.ignored.chain.push(body.handle());
        }
        let result = act(&mut self.scene);
        self.scene.ignored.chain.truncate(ignored);
        self.nearby.invalidate();
        result
    }

    /// Pushed bodies ignore the mover, so a jammed one can slide or round backward into it. If a
    /// body has, and following by `by` would not free the mover, this puts every body back to
    /// where it was `before`. Returns whether it did.
    pub fn undo_if_pushed_into(&mut self, before: Displaced, by: DVec2) -> bool {
        if !self.stays_inside_body(by) {
            return false;
        }
        let after = mem::replace(&mut self.scene.displaced, before);
        let was_inside = self.stays_inside_body(by);
        if was_inside {
            self.scene.displaced = after;
        }
        !was_inside
    }

    fn stays_inside_body(&self, by: DVec2) -> bool {
        let (Self { scene, shape, .. }, start, mut is_inside) = (self, self.position(), false);
        scene.visit_bodies(shape.bounds, &shape.resting_at(start), &mut |target, solid| {
            is_inside |= !solid.is_one_way()
                && [start, start + by].iter().all(|&position| solid.overlaps(shape, position))
                && scene.blocks(target);
            GO_ON
        });
        is_inside
    }

    /// Slides by a displacement. Returns whether a body was in the way.
    pub fn slide(&mut self, mut by: DVec2) -> bool {
        let mut has_met_body = false;
        for _ in 0..MAX_SLIDES {
            let Some(stop) = self.advance(by) else { break };
            has_met_body |= matches!(stop.face.name, Target::Body(_));
            by = deflected(stop.rest, stop.face.normal, 0.0);
        }
        has_met_body
    }
}

impl<'a> MoveScene<'a> {
    /// Runs `act` with a sweep for another body, which shares this scene's displaced and ignored
    /// bodies.
    #[inline(never)]
    pub fn as_body<T>(
        &mut self,
        body: BodyRef<'a>,
        rules: &Mover,
        act: impl FnOnce(&mut MoveSweep) -> T,
    ) -> T {
        let place = self.world().map_or(self.place, |world| SceneSource::Body(world, body));
        let placed = self.displaced.placed(body);
        let (displaced, ignored) = (mem::take(&mut self.displaced), mem::take(&mut self.ignored));
        let (scene, nearby) = (
            MoveScene { place, rules, displaced, ignored, ..*self },
            &mut ColliderCache::default(),
        );
        let moved = &mut Moved::at(placed, Vec2::ZERO);
        let mut sweep = MoveSweep::new(scene, placed, moved, nearby);
        let result = act(&mut sweep);
        (self.displaced, self.ignored) = (sweep.scene.displaced, sweep.scene.ignored);
        result
    }

    /// Slides bodies toward their goals one at a time, so that none ends inside anything. The order
    /// does not matter: a body that another blocks is tried again.
    pub fn move_together(&mut self, mut waiting: Vec<(BodyRef<'a>, Vec2)>) {
        for _ in 0..waiting.len() {
            let mut has_moved = false;
            waiting.retain(|&(body, goal)| {
                let (is_held_up, end) = self.as_body(body, &PASSIVE, |own| {
                    (own.slide(DVec2::from(goal) - own.position()), own.moved.position)
                });
                has_moved |= self.displaced.set(body, end);
                is_held_up
            });
            if !has_moved {
                return;
            }
        }
    }
}
