//! Pushing. Everything that a push moves goes the same way, like the cars of a train that start
//! one after another as the gaps between them close.

use std::mem;

use super::journey::Journey;
use super::moved::Pushed;
use super::rules::Mover;
use super::scene::{Place, Scene};
use super::settle::float_past;
use crate::geometry::real::Real;
use crate::geometry::{Precise, Vec2};
use crate::tiles::GO_ON;
use crate::world::{BodyRef, Target, World};

/// Pushed bodies slide, whatever the pusher's own rules are.
const PUSHED_RULES: Mover<'static> = Mover::new(super::Response::Slide);

#[derive(Clone, Copy)]
struct Car<'a> {
    body: BodyRef<'a>,
    /// How far the pusher goes before this starts to move.
    gap: f64,
    /// Its place in the row, from 1.
    depth: u32,
}

struct Train<'a> {
    heading: Precise,
    /// How far the pusher can go, as far as is known.
    distance: f64,
    limit: u32,
    cars: Vec<Car<'a>>,
    /// The cars before this one have looked ahead.
    done: usize,
}

impl<'a> Train<'a> {
    /// Adds what lies ahead of one member: as cars, or as the end of the line.
    fn look_ahead(&mut self, member: &Journey<'a>, gap: f64, depth: u32, pusher: Option<Target>) {
        let (figure, reach) = (&member.figure, self.distance - gap);
        let path = figure.path(member.position(), self.heading, reach);
        member.scene.visit(figure.bounds, &path, |thing, solid| {
            let target = thing.obstacle.target;
            let touch = member.scene.meet(solid, figure, &path, path.at(reach)).touch;
            let Some(touch) = touch.filter(|_| thing.blocks()) else { return GO_ON };
            let (gap, depth) = (gap + touch.t, depth + 1);
            let can_move = thing.is_pushable && depth <= self.limit && Some(target) != pusher;
            match member.scene.body(target).filter(|_| can_move) {
                Some(body) => self.couple(Car { body, gap, depth }),
                None => self.distance = gap.least(self.distance),
            }
            (self.distance - gap + touch.t).most(0.0)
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

impl<'a> Journey<'a> {
    /// Goes along a unit heading, moving the pushable bodies in the way. Returns whether it went
    /// the whole distance.
    #[inline(never)]
    pub fn push(&mut self, heading: Precise, distance: f64) -> bool {
        let (Some(world), limit @ 1..) = (self.scene.world(), self.scene.rules.push_limit) else {
            return false;
        };
        // The cars must see the pusher where it is by now.
        let pusher = match self.scene.place {
            Place::Body(_, body) => Some(body.handle()),
            _ => None,
        };
        let position = self.moved.position;
        self.scene.displaced.extend(pusher.map(|body| Pushed { body, position }));

        let mut train = Train { heading, distance, limit, cars: Vec::new(), done: 0 };
        train.look_ahead(self, 0.0, 0, None);
        while let Some(Car { body, gap, depth }) = train.next() {
            self.as_body(world, body, |car| {
                train.look_ahead(car, gap, depth, pusher.map(Target::Body))
            });
        }
        self.pull_out(world, &train);
        self.scene.displaced.retain(|pushed| Some(pushed.body) != pusher);

        let start = self.position();
        self.leg(heading * train.distance);
        // Each car may lose a float to rounding.
        let rounding = self.hair() * (train.done + 1) as f64;
        train.distance == distance && heading.dot(self.position() - start) >= distance - rounding
    }

    /// Moves the cars, front first. Each is swept, so none can end inside anything.
    fn pull_out(&mut self, world: &'a World, train: &Train<'a>) {
        let moving = train.cars[..train.done].iter().rev().filter(|car| car.gap < train.distance);
        let goal_of = |car: &Car<'a>| {
            let goal =
                self.scene.placed(car.body).position + train.heading * (train.distance - car.gap);
            (car.body, float_past(goal, train.heading))
        };
        let mut waiting: Vec<_> = moving.map(goal_of).collect();
        // Cars that start together may be listed in any order, so those held up try again.
        loop {
            let count = waiting.len();
            waiting.retain(|&(body, goal)| {
                let (stop, position) = self.as_body(world, body, |car| {
                    (car.leg(goal - car.position()), car.moved.position)
                });
                self.displace(body, position);
                stop.is_some_and(|stop| matches!(stop.face.name, Target::Body(_)))
            });
            if waiting.len() == count || waiting.is_empty() {
                return;
            }
        }
    }

    fn displace(&mut self, body: BodyRef<'a>, position: Vec2) {
        if self.scene.placed(body).position == position.into() || position.check().is_err() {
            return;
        }
        let (displaced, body) = (&mut self.scene.displaced, body.handle());
        match displaced.iter_mut().find(|pushed| pushed.body == body) {
            Some(pushed) => pushed.position = position,
            None => displaced.push(Pushed { body, position }),
        }
    }

    /// Lends the view from another body, in which the same bodies are displaced.
    fn as_body<T>(
        &mut self,
        world: &'a World,
        body: BodyRef<'a>,
        act: impl FnOnce(&mut Journey<'a>) -> T,
    ) -> T {
        let placed = self.scene.placed(body);
        let mut scene = Scene::new(Place::Body(world, body), &PUSHED_RULES);
        scene.displaced = mem::take(&mut self.scene.displaced);
        let mut journey = Journey::new(scene, placed, Vec2::ZERO);
        let result = act(&mut journey);
        self.scene.displaced = journey.scene.displaced;
        result
    }
}
