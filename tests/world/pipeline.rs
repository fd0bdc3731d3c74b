//! Each path of an update, in worlds that mix every feature, held to exact tests on single pairs.

use std::collections::{BTreeMap, BTreeSet};

use hitgrid::EventKind::{Began, Ended};
use hitgrid::{
    Aabb, Body, BodyHandle, BodyRef, Pose, Rotation, Shape, SimdLevel, Strategy, Vec2, World,
};

use crate::long_run::Random;
use crate::{add, ball, on_threads, oracle};

type Pair = (BodyHandle, BodyHandle);

/// Follows a world from update to update, and checks all that each one reports.
#[derive(Default)]
struct Referee {
    starts: BTreeMap<BodyHandle, Vec2>,
    running: BTreeSet<Pair>,
    /// How many contacts, impacts and events were checked.
    checked: [usize; 3],
}

impl Referee {
    fn start(&self, body: BodyRef) -> Vec2 {
        let start = self.starts.get(&body.handle()).filter(|_| !body.is_fixed());
        start.copied().unwrap_or(body.position())
    }

    /// The pairs that can meet and come anywhere near each other, in order.
    fn near_pairs<'a>(&self, world: &'a World) -> Vec<[BodyRef<'a>; 2]> {
        let generous = |body: BodyRef<'a>| {
            let (Aabb { min, max }, back) = (body.bounds(), self.start(body) - body.position());
            let margin = Vec2::new(0.5, 0.5) * (1.0 + min.length() * 1e-5);
            let now = Aabb::new(min - margin, max + margin);
            (now.union(Aabb::new(now.min + back, now.max + back)), body)
        };
        let mut bodies = Vec::from_iter(world.bodies().filter(|b| b.is_enabled()).map(generous));
        bodies.sort_by(|a, b| a.0.min.x.total_cmp(&b.0.min.x));
        let mut pairs = Vec::new();
        for (at, &(area, a)) in bodies.iter().enumerate() {
            for &(other, b) in bodies[at + 1..].iter().take_while(|b| b.0.min.x < area.max.x) {
                if area.overlaps(other)
                    && a.layers().intersects(b.mask())
                    && b.layers().intersects(a.mask())
                    && !(a.is_fixed() && b.is_fixed())
                {
                    pairs.push(if a.handle() < b.handle() { [a, b] } else { [b, a] });
                }
            }
        }
        pairs.sort_by_key(|pair| pair.map(BodyRef::handle));
        pairs
    }

    fn check(&mut self, world: &World) {
        let pairs = self.near_pairs(world);
        let mut found =
            Vec::from_iter(world.contacts().map(|c| {
                (c.a, c.b, c.normal, c.depth, c.points().to_vec(), c.part_a(), c.part_b())
            }));
        found.sort_by_key(|contact| (contact.0, contact.1));
        let contacts = pairs.iter().filter_map(|[a, b]| {
            let m = a.placed().contact(b.placed())?;
            Some((
                a.handle(),
                b.handle(),
                m.normal,
                m.depth,
                m.points().to_vec(),
                m.part_a(),
                m.part_b(),
            ))
        });
        assert_same(&found, &Vec::from_iter(contacts));

        let mut impacts = Vec::new();
        for [fast, other] in pairs.iter().flat_map(|&[a, b]| [[a, b], [b, a]]) {
            let [motion, its_motion] = [fast, other].map(|b| b.position() - self.start(b));
            if fast.is_fast() && !fast.is_fixed() && motion != its_motion {
                let [from, to] = [fast, other]
                    .map(|b| b.shape().at(Pose::new(self.start(b), b.rotation())).unwrap());
                let strikes = oracle::strikes([&other], true, &[], |_| {
                    from.cast_both(motion, to, its_motion).unwrap()
                });
                impacts.extend(strikes.into_iter().map(|strike| (fast.handle(), strike)));
            }
        }
        let rank =
            |(body, strike): &(BodyHandle, oracle::Strike)| (*body, strike.0, !strike.4, strike.1);
        impacts.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap());
        assert!(world.impacts().is_sorted_by_key(|impact| (impact.body, impact.hit.t)));
        let mut reported =
            Vec::from_iter(world.impacts().iter().map(|i| (i.body, oracle::strike_of(i.hit))));
        reported.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap());
        assert_same(&reported, &impacts);

        let listens = |&(a, b): &Pair| {
            [a, b]
                .iter()
                .any(|&body| world.body(body).is_ok_and(|b| b.is_sensor() || b.has_events()))
        };
        let now: BTreeSet<Pair> = found.iter().map(|c| (c.0, c.1)).filter(listens).collect();
        let struck = impacts.iter().filter(|(_, strike)| strike.0 < 1.0);
        let struck = struck.map(|&(body, strike)| (body.min(strike.1), body.max(strike.1)));
        let mut events = BTreeSet::new();
        for pair in struck
            .filter(|pair| listens(pair) && !now.contains(pair) && !self.running.contains(pair))
        {
            events.extend([(pair, Began), (pair, Ended)]);
        }
        events.extend(now.difference(&self.running).map(|&pair| (pair, Began)));
        events.extend(self.running.difference(&now).map(|&pair| (pair, Ended)));
        let reported = Vec::from_iter(world.events().iter().map(|e| ((e.a, e.b), e.kind)));
        assert_same(&reported, &Vec::from_iter(events));

        for (total, more) in
            self.checked.iter_mut().zip([found.len(), impacts.len(), reported.len()])
        {
            *total += more;
        }
        self.running = now;
        self.starts = world.bodies().map(|body| (body.handle(), body.position())).collect();
    }
}

/// Shows the first difference alone, as the lists are long.
#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(found: &[T], expected: &[T]) {
    let at = found.iter().zip(expected).take_while(|(a, b)| a == b).count();
    assert_eq!(found.get(at), expected.get(at), "item {at}");
}

fn ring(sides: u16, radius: f32) -> Vec<Vec2> {
    let corner = |at: u16| Rotation::from_degrees(360.0 * f32::from(at) / f32::from(sides));
    (0..=sides).map(|at| corner(at).apply(Vec2::X * radius)).collect()
}

/// A shape that fills little of its bounds, at least once it is turned.
fn sprawling(random: &mut Random, reach: f32) -> Shape {
    let (from, to) = (random.point(reach), random.point(reach));
    let step = |at: u8| (Shape::rectangle([2.0, 2.0]), Vec2::new(at.into(), at.into()) * 2.0);
    match random.below(6) {
        0 => Shape::segment(from, to),
        1 => Shape::capsule(from, to, random.within(2.0).abs()),
        2 => Shape::rectangle([2.0 * reach, random.within(3.0).abs()]),
        3 => Shape::convex_hull([from, to, to + Vec2::X, to + Vec2::Y * 3.0]).unwrap(),
        4 => Shape::polyline(ring(3 + random.below(60) as u16, reach)).unwrap(),
        _ => Shape::compound((0..30).map(step)).unwrap(),
    }
}

#[derive(Clone, Copy)]
struct Recipe {
    bodies: usize,
    center: f32,
    only_circles: bool,
    layer_bits: u32,
    /// Of every 100 bodies.
    fixed: usize,
    fast: usize,
    /// Those that meet some others, and never each other.
    aloof: usize,
    drift: f32,
}

impl Recipe {
    fn reach(self) -> f32 {
        (self.bodies as f32).sqrt() * 2.0
    }

    fn body(self, random: &mut Random) -> Body {
        let shape = match random.below(self.bodies / 8) {
            _ if self.only_circles => Shape::circle(random.within(1.5).abs()),
            0 => sprawling(random, self.reach().min(80.0)),
            at if at % 3 == 0 => Shape::rectangle([random.within(3.0).abs(), 2.0]),
            _ => random.shape(),
        };
        let at = random.point(self.reach()) + Vec2::new(self.center, -self.center);
        let mut body = Body::new(shape).at(at).rotated(random.rotation());
        if self.layer_bits > 0 {
            let layers = 1 << random.below(self.layer_bits as usize);
            body = body.layers(layers).mask(random.below(1 << self.layer_bits) as u32);
            if random.below(100) < self.aloof {
                body = body.layers(1 << 20).mask(1 + random.below(3) as u32);
            } else if self.aloof > 0 {
                body = body.mask(!2);
            }
        }
        type Change = fn(Body) -> Body;
        let options: [(usize, Change); 4] = [
            (self.fixed, Body::fixed),
            (self.fast, Body::fast),
            (50, Body::events),
            (self.layer_bits as usize, Body::disabled),
        ];
        options.iter().fold(
            body,
            |body, (share, option)| if random.below(100) < *share { option(body) } else { body },
        )
    }

    /// Moves most bodies a little and a few far, and replaces some.
    fn change(self, world: &mut World, random: &mut Random) {
        let (xs, ys) = world.positions();
        let moved = xs.iter().zip(ys).map(|(&x, &y)| {
            let reach = [0.0, 0.6, 0.6, 40.0][random.below(3) + usize::from(random.one_in(20))];
            Vec2::new(x + self.drift, y - self.drift) + random.point(reach)
        });
        let (xs, ys): (Vec<f32>, Vec<f32>) = moved.map(|at| (at.x, at.y)).unzip();
        world.set_positions(&xs, &ys).unwrap();
        for handle in Vec::from_iter(world.bodies().map(BodyRef::handle)) {
            if random.one_in(40) {
                world.remove(handle).unwrap();
                world.insert(self.body(random)).unwrap();
            }
        }
    }

    /// Plays the same frames in each world, and checks that all report what the first does.
    fn play(self, seed: u64, mut worlds: Vec<(usize, World)>) -> [usize; 3] {
        let mut referee = Referee::default();
        for frame in 0..3 {
            for (threads, world) in &mut worlds {
                let random = &mut Random(seed * 3 + frame);
                if frame == 0 {
                    world
                        .insert_many(&Vec::from_iter((0..self.bodies).map(|_| self.body(random))))
                        .unwrap();
                } else {
                    self.change(world, random);
                }
                on_threads(*threads, || world.update()).unwrap();
            }
            let first = &worlds[0].1;
            referee.check(first);
            for (_, world) in &worlds[1..] {
                assert!(world.contacts().eq(first.contacts()));
                assert!(world.impacts() == first.impacts() && world.events() == first.events());
                assert_eq!(world.stats().candidates, first.stats().candidates);
            }
        }
        referee.checked
    }
}

#[test]
fn small_worlds_with_every_feature_agree_with_exact_tests() {
    let mut checked = [0; 3];
    for seed in 0..60 {
        println!("seed {seed}");
        let random = &mut Random(seed ^ 0x5eed_5eed_5eed);
        let recipe = Recipe {
            bodies: [40, 300, 700][random.below(3)],
            center: [0.0, 0.0, 1000.1, 1e6][random.below(4)],
            only_circles: random.one_in(4),
            layer_bits: [0, 0, 2, 9][random.below(4)],
            fixed: [0, 10, 50, 90][random.below(4)],
            fast: [0, 3, 30, 100][random.below(4)],
            aloof: [0, 88][random.below(2)],
            drift: [0.0, 0.0, 7.0, 100.0][random.below(4)],
        };
        let world = |level| {
            let mut world =
                World::with_strategy(Strategy::ALL[seed as usize % Strategy::ALL.len()]);
            world.set_simd(level).unwrap();
            (1, world)
        };
        let more = recipe.play(seed, [SimdLevel::best(), SimdLevel::Scalar].map(world).into());
        checked = [0, 1, 2].map(|at| checked[at] + more[at]);
    }
    assert!(checked.iter().all(|&count| count > 5000), "too little was checked: {checked:?}");
}

#[test]
fn large_worlds_give_the_same_bits_in_the_same_order_on_any_number_of_threads() {
    let mixed = Recipe {
        bodies: 20_000,
        center: 0.0,
        only_circles: false,
        layer_bits: 0,
        fixed: 10,
        fast: 3,
        aloof: 0,
        drift: 0.0,
    };
    let cases = [
        (Strategy::Auto, mixed),
        (Strategy::Auto, Recipe { layer_bits: 1, aloof: 88, ..mixed }),
        (Strategy::Quadtree, Recipe { layer_bits: 2, fast: 0, ..mixed }),
        (Strategy::Auto, Recipe { only_circles: true, fixed: 0, fast: 100, ..mixed }),
        (Strategy::Grid, Recipe { only_circles: true, fixed: 85, fast: 50, drift: 3.0, ..mixed }),
    ];
    for (seed, (strategy, recipe)) in (0..).zip(cases) {
        let [contacts, ..] = recipe
            .play(seed, [1, 2, 5].map(|threads| (threads, World::with_strategy(strategy))).into());
        assert!(contacts > 1000, "{contacts}");
    }
}

/// 50,000 circles in a square of side 447.
fn crowd(traits: impl Fn(usize, Body) -> Body) -> World {
    let (mut world, mut random) = (World::new(), Random(5));
    let mut place = || random.below(447_000) as f32 / 1000.0 - 223.5;
    world
        .insert_many(&Vec::from_iter((0..50_000).map(|at| traits(at, ball(place(), place(), 0.5)))))
        .unwrap();
    world
}

#[test]
fn a_long_slanted_wall_or_a_ring_is_a_candidate_only_for_the_bodies_near_it() {
    let mut alone = crowd(|_, body| body);
    alone.update().unwrap();
    let slanted =
        |at: u8| Shape::segment([f32::from(at) - 223.0, -223.0], [f32::from(at) + 123.0, 223.0]);
    for walls in
        [Vec::from_iter((0..100).map(slanted)), vec![Shape::polyline(ring(240, 220.0)).unwrap()]]
    {
        for is_fixed in [true, false] {
            let mut world = alone.clone();
            for wall in &walls {
                let wall = world.insert(Body::new(wall.clone()).layers(2).mask(1)).unwrap();
                world.set_fixed(wall, is_fixed).unwrap();
            }
            world.update().unwrap();
            let contacts = world.stats().contacts - alone.stats().contacts;
            let candidates = world.stats().candidates - alone.stats().candidates;
            assert!(contacts > 300 && candidates < 8 * contacts, "{candidates} for {contacts}");
        }
    }
}

#[test]
fn a_crowd_that_moves_as_one_sweeps_only_over_its_relative_motion() {
    let mut world = crowd(|at, body| if at % 10 == 0 { body.fast() } else { body });
    world.update().unwrap();
    world.set_pair_limit(2 * world.stats().candidates);
    let shifted = |world: &World| {
        let (xs, ys) = world.positions();
        [xs, ys].map(|column| Vec::from_iter(column.iter().map(|at| at + 1000.0)))
    };
    let [xs, ys] = shifted(&world);
    world.set_positions(&xs, &ys).unwrap();
    world.update().unwrap();
    // Rounding alone makes one move differ from another.
    assert!(world.impacts().iter().filter(|impact| !impact.hit.started_inside).count() < 5);
    let ([xs, ys], handles) = (shifted(&world), world.handles().to_vec());
    world.teleport_many(&handles, &xs, &ys).unwrap();
    world.update().unwrap();
    assert_eq!(world.impacts(), []);
}

#[test]
fn two_crowds_on_one_spot_that_cannot_meet_find_the_one_body_that_they_can() {
    let (mut world, mut random) = (World::new(), Random(2));
    for at in 0..60_000 {
        // The second crowd has the first in its mask, but not the other way round.
        let body = Body::new(Shape::circle(1.0)).at(random.point(0.5));
        world
            .insert(if at % 2 == 0 { body.layers(1).mask(4) } else { body.layers(2).mask(5) })
            .unwrap();
    }
    add(&mut world, [ball(0.0, 0.0, 1.0).layers(4)]);
    world.set_pair_limit(60_000);
    world.update().unwrap();
    assert_eq!((world.stats().candidates, world.stats().contacts), (60_000, 60_000));
}

#[test]
fn a_rollback_brings_back_the_fixed_bodies_that_the_search_sees() {
    let mut world = World::new();
    let [_, wall] = add(&mut world, [ball(0.0, 0.0, 1.0), ball(9.0, 0.0, 1.0).fixed()]);
    let snapshot = world.clone();
    for (x, contacts) in [(1.0, 1), (5.0, 0), (1.5, 1)] {
        world.clone_from(&snapshot);
        world.set_position(wall, [x, 0.0]).unwrap();
        assert_eq!(crate::pairs(&mut world).len(), contacts);
    }
    world.clone_from(&snapshot);
    assert_eq!(crate::pairs(&mut world), []);
}

/// A world of boxes alone keeps their sizes from one update to the next.
#[test]
fn boxes_have_their_present_sizes_after_edits_and_rollbacks() {
    let mut random = Random(21);
    let any_box = |random: &mut Random| {
        Shape::rectangle([random.between(0.5, 6.0), random.between(0.5, 6.0)])
    };
    let mut world = World::new();
    for _ in 0..60 {
        let at = [random.between(0.0, 20.0), random.between(0.0, 20.0)];
        world.insert(Body::new(any_box(&mut random)).at(at)).unwrap();
    }
    let (mut referee, mut snapshot) = (Referee::default(), world.clone());
    for step in 0..120 {
        let body = world.handles()[random.below(world.len())];
        match step % 7 {
            0 => world.set_shape(body, any_box(&mut random)).unwrap(),
            1 => snapshot.clone_from(&world),
            2 => world.set_rotation(body, Rotation::from_degrees(90.0)).unwrap(),
            3 => world.set_position(body, [random.between(0.0, 20.0), 10.0]).unwrap(),
            4 => {
                let removed = world.remove(body).unwrap();
                world.insert(removed).unwrap();
            }
            5 => world.clone_from(&snapshot),
            _ => {}
        }
        world.update().unwrap();
        referee.check(&world);
    }
    assert!(referee.checked[0] > 1000, "{:?}", referee.checked);
}
