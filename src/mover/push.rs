//! Pushing. Everything that a push moves goes the same way, like the cars of a train that start
//! one after another as the gaps between them close.

use std::mem;

use super::moved::Moved;
use super::nearby::Nearby;
use super::respond::deflected;
use super::rules::{Mover, Response};
use super::scene::{Place, Scene};
use super::settle::float_past;
use super::sweep::Sweep;
use crate::geometry::cast::Obstacles;
use crate::geometry::real::Real;
use crate::geometry::{DVec2, Vec2};
use crate::world::{BodyRef, Target, World};

/// Pushed and carried bodies slide, whatever the rules of what moves them.
pub(super) const PASSIVE: Mover<'static> = Mover::new(Response::Slide);
/// Such a body slides along at most this many surfaces.
pub(super) const MAX_SLIDES: usize = 4;

#[derive(Clone, Copy)]
struct Car<'a> {
    body: BodyRef<'a>,
    /// How far the pusher goes before this starts to move.
    gap: f64,
    /// Its place in the row, from 1.
    depth: u32,
}

struct Train<'a> {
    heading: DVec2,
    /// How far the pusher can go, as far as is known.
    distance: f64,
    limit: u32,
    cars: Vec<Car<'a>>,
    /// The cars before this one have looked ahead.
    done: usize,
}

impl<'a> Train<'a> {
    /// Adds what lies ahead of one member: as cars, or as the end of the line.
    fn look_ahead(&mut self, member: &Sweep, world: &'a World, gap: f64, depth: u32) {
        let path = member.figure.path(member.position(), self.heading, self.distance - gap);
        member.visit(&path, |collider| {
            if let Some(entry) = collider.entry(&path) {
                let (gap, depth) = (gap + entry.t, depth + 1);
                let body =
                    member.scene.pushable(collider.source.name).filter(|_| depth <= self.limit);
                match body.and_then(|body| world.body(body.handle()).ok()) {
                    Some(body) => self.couple(Car { body, gap, depth }),
                    None => self.distance = gap.least(self.distance),
                }
            }
            (self.distance - gap).most(0.0)
        });
    }

    fn couple(&mut self, car: Car<'a>) {
        match self.cars.iter().position(|known| known.body.handle() == car.body.handle()) {
            None => self.cars.push(car),
            Some(index) if index >= self.done && car.gap < self.cars[index].gap => {
                self.cars[index] = car;
            }
            Some(_) => {}
        }
    }

    /// The next car to start, if the pusher gets that far.
    fn next(&mut self) -> Option<Car<'a>> {
        let order = |car: &Car| (car.gap.to_bits(), car.body.handle());
        let waiting = self.cars.get(self.done..)?.iter().enumerate();
        let (index, &car) = waiting.min_by_key(|(_, car)| order(car))?;
        if self.done == Mover::MAX_PUSHED {
            self.distance = car.gap.least(self.distance);
        }
        (car.gap < self.distance).then(|| {
            self.cars.swap(self.done, self.done + index);
            self.done += 1;
            car
        })
    }
}

impl<'a> Sweep<'a> {
    /// Goes along a unit heading, moving the pushable bodies in the way. Returns whether it went
    /// the whole distance.
    #[inline(never)]
    pub fn push(&mut self, heading: DVec2, distance: f64) -> bool {
        let (Some(world), limit @ 1..) = (self.scene.world(), self.scene.rules.push_limit) else {
            return false;
        };
        let mut train = Train { heading, distance, limit, cars: Vec::new(), done: 0 };
        train.look_ahead(self, world, 0.0, 0);
        self.move_others(|scene| {
            while let Some(Car { body, gap, depth }) = train.next() {
                scene.as_body(body, &PASSIVE, |car| train.look_ahead(car, world, gap, depth));
            }
            let moving =
                train.cars[..train.done].iter().rev().filter(|car| car.gap < train.distance);
            let goal_of = |car: &Car<'a>| {
                let from = DVec2::from(scene.displaced.position(car.body));
                (car.body, float_past(from + heading * (train.distance - car.gap), heading))
            };
            let goals = moving.map(goal_of).collect();
            scene.move_together(goals);
        });

        let start = self.position();
        self.advance(heading * train.distance);
        // Each car may lose a float to rounding.
        let rounding = self.float_gap() * (train.done + 1) as f64;
        train.distance == distance && heading.dot(self.position() - start) >= distance - rounding
    }

    /// Lends the scene, to move other bodies away from this mover. It follows them, so they do not
    /// see it.
    pub fn move_others<T>(&mut self, act: impl FnOnce(&mut Scene<'a>) -> T) -> T {
        let ignored = self.scene.ignored.len();
        if let Place::Body(_, body) = self.scene.place {
            self.scene.ignored.push(body.handle());
        }
        let result = act(&mut self.scene);
        self.scene.ignored.truncate(ignored);
        self.nearby.forget();
        result
    }

    /// Slides by a displacement. Returns whether a body was in the way.
    pub fn glide(&mut self, mut by: DVec2) -> bool {
        let mut has_met_body = false;
        for _ in 0..MAX_SLIDES {
            let Some(stop) = self.advance(by) else { break };
            has_met_body |= matches!(stop.face.name, Target::Body(_));
            by = deflected(stop.rest, stop.face.normal, 0.0);
        }
        has_met_body
    }
}

impl<'a> Scene<'a> {
    /// Lends the view from another body, in which the same bodies are displaced and ignored.
    #[inline(never)]
    pub fn as_body<T>(
        &mut self,
        body: BodyRef<'a>,
        rules: &Mover,
        act: impl FnOnce(&mut Sweep) -> T,
    ) -> T {
        let place = self.world().map_or(self.place, |world| Place::Body(world, body));
        let placed = self.displaced.placed(body);
        let (displaced, ignored) = (mem::take(&mut self.displaced), mem::take(&mut self.ignored));
        let (scene, nearby) =
            (Scene { place, rules, displaced, ignored, ..*self }, &mut Nearby::default());
        let moved = &mut Moved::at(placed, Vec2::ZERO);
        let mut sweep = Sweep::new(scene, placed, moved, nearby);
        let result = act(&mut sweep);
        (self.displaced, self.ignored) = (sweep.scene.displaced, sweep.scene.ignored);
        result
    }

    /// Slides bodies toward their goals, so that none can end inside anything. They may be listed
    /// in any order: those that are held up by others try again.
    pub fn move_together(&mut self, mut waiting: Vec<(BodyRef<'a>, Vec2)>) {
        for _ in 0..waiting.len() {
            let mut has_moved = false;
            waiting.retain(|&(body, goal)| {
                let (is_held_up, end) = self.as_body(body, &PASSIVE, |own| {
                    (own.glide(DVec2::from(goal) - own.position()), own.moved.position)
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
