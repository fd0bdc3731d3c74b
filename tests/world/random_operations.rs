//! Random sequences of operations, good and bad, held to the oracle.

use std::collections::{BTreeMap, BTreeSet};

use hitgrid::{
    Aabb, Body, BodyContact, BodyHandle, BodyRef, EventKind, MAX_COORDINATE, Pose, Ray, Response,
    Rotation, Shape, Sides, SimdLevel, Strategy, Vec2, World,
};

use crate::long_run::Random;
use crate::{ALL, oracle};

const REACH: f32 = 14.0;

pub fn within_limit(point: Vec2) -> Vec2 {
    let [x, y] = [point.x, point.y].map(|value| value.clamp(-MAX_COORDINATE, MAX_COORDINATE));
    Vec2::new(x, y)
}

/// What a body must be, kept without the world's help.
struct Expected {
    shape: Shape,
    pose: Pose,
    start: Vec2,
}

struct Fuzz {
    world: World,
    /// An earlier state of the world, with its buffers, for `clone_from` to overwrite.
    spare: World,
    random: Random,
    center: Vec2,
    only_circles: bool,
    layer_bits: u32,
    /// Whether bodies get the options under which sweeps are not straight and whole.
    bends_sweeps: bool,
    /// The share of the bodies that do without contacts.
    aloof_sixteenths: usize,
    /// Whether an update often follows an edit at once, so that few bodies have changed.
    is_mostly_at_rest: bool,
    bodies: BTreeMap<BodyHandle, Expected>,
    stale: Vec<BodyHandle>,
    contacts: Vec<BodyContact>,
    running: BTreeSet<(BodyHandle, BodyHandle)>,
    /// How many contacts, events, impacts, answers, hits of moves and stops were checked.
    checked: [usize; 6],
}

impl Fuzz {
    fn new(seed: u64) -> Self {
        let mut random = Random(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let center = [0.0, 0.0, 0.0, -1000.1, 1e7, MAX_COORDINATE][random.below(6)];
        Self {
            world: World::new(),
            spare: World::new(),
            center: Vec2::new(center, -center),
            only_circles: random.one_in(3),
            layer_bits: [0, 0, 2, 3, 8][random.below(5)],
            bends_sweeps: seed % 4 == 3,
            aloof_sixteenths: [0, 0, 0, 8, 15][seed as usize % 5],
            is_mostly_at_rest: seed % 7 < 3,
            random,
            bodies: BTreeMap::new(),
            stale: vec![BodyHandle::from_bits(u64::MAX)],
            contacts: Vec::new(),
            running: BTreeSet::new(),
            checked: [0; 6],
        }
    }

    fn place(&mut self) -> Vec2 {
        let reach = if self.random.one_in(50) { MAX_COORDINATE } else { REACH };
        within_limit(self.center + self.random.point(reach))
    }

    fn shape(&mut self) -> Shape {
        if self.random.one_in(60) {
            Shape::circle(self.random.within(1e4).abs())
        } else if self.only_circles {
            Shape::circle(self.random.within(2.0).abs())
        } else {
            self.random.shape()
        }
    }

    fn insert(&mut self) {
        let (shape, pose) = (self.shape(), Pose::new(self.place(), self.random.rotation()));
        let body = self.random.body(shape.clone(), 0.0, self.layer_bits);
        let handle = self.world.insert(body.at(pose.position).rotated(pose.rotation)).unwrap();
        assert!(!self.stale.contains(&handle));
        assert!(
            self.bodies.insert(handle, Expected { shape, pose, start: pose.position }).is_none()
        );
        self.mix_options(handle);
    }

    /// Any options, whether or not they make sense with each other or on a fixed body.
    fn mix_options(&mut self, handle: BodyHandle) {
        let (random, mut body) = (&mut self.random, self.world.body_mut(handle).unwrap());
        body.set_pushable(random.one_in(2)).set_tile_events(random.one_in(4));
        body.set_face_contacts(self.only_circles && random.one_in(2));
        body.set_without_contacts(random.below(16) < self.aloof_sixteenths);
        if self.bends_sweeps {
            body.set_stops_at_solids(random.one_in(2)).set_swept_along_moves(random.one_in(4));
            body.set_swept_with_rotation(random.one_in(4));
        }
    }

    /// A slide ends clear of all that blocks it, and pushes only what can be pushed.
    fn slide(&mut self, handle: BodyHandle) {
        let (world, by) = (&mut self.world, self.random.point(8.0));
        let Ok(moved) = world.move_body(handle, by, Response::Slide) else {
            return assert!(
                self.center.x == MAX_COORDINATE
                    || world.body(handle).unwrap().position().length() > 9e8
            );
        };
        let own = world.body(handle).unwrap();
        let blocks = |other: &BodyRef| {
            let meets =
                own.mask().intersects(other.layers()) && other.mask().intersects(own.layers());
            meets && other.handle() != handle && other.is_enabled() && !other.is_sensor()
        };
        for other in world.bodies().filter(blocks).filter(|other| other.solid_sides() == Sides::ALL)
        {
            assert!(moved.crushed || !own.placed().overlaps(other.placed()), "{own:?} {other:?}");
        }
        for pushed in moved.pushed() {
            let body = world.body(pushed.body).unwrap();
            assert!(
                body.is_pushable() && !body.is_fixed() && body.is_enabled() && !body.is_sensor()
            );
            assert!(own.is_enabled() && !own.is_sensor());
            self.bodies.get_mut(&pushed.body).unwrap().pose.position = pushed.position;
        }
        self.bodies.get_mut(&handle).unwrap().pose.position = moved.position;
        self.checked[4] += moved.hits().len();
    }

    /// Only an unfixed body that asks stops, and only at a solid. Its new pose is taken as given.
    fn check_stops(&mut self) {
        for impact in self.world.impacts().iter().filter(|impact| impact.stopped) {
            let [body, solid] = [impact.body, impact.hit.target.body().unwrap()]
                .map(|it| self.world.body(it).unwrap());
            assert!(
                body.stops_at_solids() && body.is_fast() && body.is_enabled() && !body.is_fixed()
            );
            assert!(solid.is_enabled() && !solid.is_sensor());
            assert_eq!(body.position(), impact.position);
            self.bodies.get_mut(&impact.body).unwrap().pose = body.pose();
            self.checked[5] += 1;
        }
    }

    fn change(&mut self, handle: BodyHandle) {
        let (shape, far) = (self.shape(), self.place());
        let Self { world, random, bodies, .. } = self;
        let body = bodies.get_mut(&handle).unwrap();
        match random.below(16) {
            0..=3 => {
                let near = within_limit(body.pose.position + random.point(1.5));
                body.pose.position = if random.one_in(3) { far } else { near };
                world.set_position(handle, body.pose.position).unwrap();
            }
            4 => {
                (body.pose.position, body.start) = (far, far);
                world.teleport(handle, far).unwrap();
            }
            5 => {
                body.pose.rotation = random.rotation();
                match random.below(3) {
                    0 => world.set_rotation(handle, body.pose.rotation).unwrap(),
                    1 => world.set_rotations_of(&[handle], &[body.pose.rotation]).unwrap(),
                    _ => {
                        body.pose.position = far;
                        world.set_pose(handle, body.pose).unwrap();
                    }
                }
            }
            6 => {
                body.shape = shape.clone();
                world.set_shape(handle, shape).unwrap();
            }
            7 => {
                let on = self.layer_bits == 0 || !random.one_in(3);
                if on && !world.body(handle).unwrap().is_enabled() {
                    body.start = body.pose.position;
                }
                let mut body = world.body_mut(handle).unwrap();
                body.set_enabled(on).set_sensor(random.one_in(4)).set_events(random.one_in(2));
                body.set_fast(random.one_in(3));
                if self.layer_bits > 0 {
                    body.set_layers(random.below(1 << self.layer_bits) as u32);
                }
            }
            8 => {
                let fixed = random.one_in(3);
                if fixed != world.body(handle).unwrap().is_fixed() {
                    body.start = body.pose.position;
                }
                world.set_fixed(handle, fixed).unwrap();
            }
            9 | 10 => self.move_some(),
            11 | 12 => self.slide(handle),
            13 => self.mix_options(handle),
            _ => {
                world.remove(handle).unwrap();
                bodies.remove(&handle);
                self.stale.push(handle);
            }
        }
    }

    fn move_some(&mut self) {
        let teleports = self.random.one_in(2);
        let (mut handles, mut xs, mut ys) = (Vec::new(), Vec::new(), Vec::new());
        for (&handle, body) in &mut self.bodies {
            if self.random.one_in(5) {
                body.pose.position = within_limit(body.pose.position + self.random.point(3.0));
                body.start = if teleports { body.pose.position } else { body.start };
                handles.push(handle);
                xs.push(body.pose.position.x);
                ys.push(body.pose.position.y);
            }
        }
        let place = if teleports { World::teleport_many } else { World::set_positions_of };
        place(&mut self.world, &handles, &xs, &ys).unwrap();
    }

    fn move_all(&mut self) {
        let (mut xs, mut ys, mut rotations) = (Vec::new(), Vec::new(), Vec::new());
        for handle in self.world.handles() {
            let pose = &mut self.bodies.get_mut(handle).unwrap().pose;
            let position = within_limit(pose.position + self.random.point(1.0));
            *pose = Pose::new(position, self.random.rotation());
            xs.push(position.x);
            ys.push(position.y);
            rotations.push(pose.rotation);
        }
        self.world.set_positions(&xs, &ys).unwrap();
        self.world.set_rotations(&rotations).unwrap();
    }

    fn misuse(&mut self, handle: BodyHandle) {
        let Self { world, random, .. } = self;
        let bad = [f32::NAN, f32::INFINITY, -f32::INFINITY, 3e9, f32::MIN][random.below(5)];
        let (stale, point) = (self.stale[random.below(self.stale.len())], Vec2::new(1.0, bad));
        let (hash, good, spun) =
            (world.state_hash(), Shape::circle(1.0), Rotation::from_radians(f32::NAN));
        let (mut xs, body) = (world.positions().0.to_vec(), Body::new(good.clone()));
        xs.pop();
        xs.push(bad);
        let refused = [
            world.insert(body.clone().at(point)).is_err(),
            world.insert(body.clone().rotated(spun).fixed()).is_err(),
            world.insert_many(&[body, Body::new(Shape::capsule(point, point, 1.0))]).is_err(),
            world.set_position(handle, point).is_err(),
            world.teleport(handle, point).is_err(),
            world.set_rotation(handle, spun).is_err(),
            world.set_pose(handle, Pose::new([3.0, 4.0], spun)).is_err(),
            world.set_rotations_of(&[handle, stale], &[Rotation::from_radians(1.0); 2]).is_err(),
            world.set_shape(handle, Shape::circle(bad)).is_err(),
            world.set_shape(handle, Shape::rectangle([-1.0, 1.0])).is_err(),
            world.set_positions(&xs, &xs).is_err(),
            world.set_rotations(&vec![spun; xs.len()]).is_err(),
            world.remove_many(&[handle, stale]).is_err(),
            world.remove(stale).is_err(),
            world.body_mut(stale).is_err(),
            world.set_position(stale, Vec2::ZERO).is_err(),
            world.contacts_of(stale).is_err(),
            world.query_point(point, ALL).is_err(),
            world.query_box(Aabb::new(Vec2::X, Vec2::ZERO), ALL).is_err(),
            world.query_shape(&good, point, ALL).is_err(),
            world.fits(&Shape::circle(bad), Vec2::ZERO, ALL).is_err(),
            world.nearest(point, 1, ALL).is_err(),
            world.pairs_within(bad, ALL).is_err(),
            world.cast_ray(Ray::new(Vec2::ZERO, point), ALL).is_err(),
            world.cast_ray_all(Ray::new(point, Vec2::X), ALL).is_err(),
            world.cast_shape(&good, Vec2::ZERO, point, ALL).is_err(),
        ];
        assert_eq!(refused.iter().position(|refused| !refused), None, "with {bad}");
        assert_eq!(world.state_hash(), hash);
    }

    /// A copy that has none of the world's indexes or buffers.
    fn twin(&self) -> World {
        #[cfg(feature = "serde")]
        if self.world.len().is_multiple_of(4) {
            return postcard::from_bytes(&postcard::to_allocvec(&self.world).unwrap()).unwrap();
        }
        self.world.clone()
    }

    fn update(&mut self) {
        let levels: Vec<_> = SimdLevel::available().collect();
        self.world.set_simd(levels[self.random.below(levels.len())]).unwrap();
        self.world.set_strategy(Strategy::ALL[self.random.below(Strategy::ALL.len())]);
        let mut twin = self.twin();
        self.world.update().unwrap();
        twin.update().unwrap();
        assert!(twin.contacts().eq(self.world.contacts()) && twin.events() == self.world.events());
        self.check_stops();
        assert_eq!(self.world.len(), self.bodies.len());
        for (&handle, expected) in &self.bodies {
            let body = self.world.body(handle).unwrap();
            assert_eq!((body.shape(), body.pose()), (&expected.shape, expected.pose));
        }
        self.contacts = oracle::check_contacts(&self.world);
        self.check_events();
        if !self.bends_sweeps {
            self.check_impacts();
        }
        self.bodies.values_mut().for_each(|body| body.start = body.pose.position);
        self.checked[0] += self.contacts.len();
    }

    /// Following the events alone must give the contacts of those who listen.
    fn check_events(&mut self) {
        let events = self.world.events();
        assert!(events.is_sorted_by_key(|event| (event.a, event.b, event.kind)));
        for event in events {
            let pair = (event.a, event.b);
            let began = event.kind == EventKind::Began;
            assert!(if began { self.running.insert(pair) } else { self.running.remove(&pair) });
        }
        let listens =
            |handle| self.world.body(handle).is_ok_and(|b| b.is_sensor() || b.has_events());
        let pairs = self.contacts.iter().map(|contact| (contact.a, contact.b));
        assert_eq!(self.running, pairs.filter(|&(a, b)| listens(a) || listens(b)).collect());
        self.checked[1] += events.len();
    }

    fn check_impacts(&mut self) {
        let way = |body: BodyRef| {
            let Expected { shape, pose, start } = &self.bodies[&body.handle()];
            let start = if body.is_fixed() { pose.position } else { *start };
            (shape.at(Pose::new(start, pose.rotation)).unwrap(), pose.position - start)
        };
        let pairs = oracle::meeting(&self.world);
        let longest = |body: BodyRef| way(body).1.length();
        // The test on two shapes takes no motion this long.
        if self.world.bodies().any(|body| longest(body) > MAX_COORDINATE) {
            return;
        }
        for &handle in self.bodies.keys() {
            let body = self.world.body(handle).unwrap();
            let (from, motion) = way(body);
            let partners =
                pairs.iter().filter(|_| body.is_fast() && !body.is_fixed()).filter_map(|[a, b]| {
                    (a.handle() == handle).then_some(b).or((b.handle() == handle).then_some(a))
                });
            let found = self.world.impacts().iter().filter(|impact| impact.body == handle);
            let found = Vec::from_iter(found.map(|impact| oracle::strike_of(impact.hit)));
            let expected = oracle::strikes(partners, true, &found, |other| {
                let (to, its_motion) = way(other);
                from.cast_both(motion, to, its_motion).unwrap().filter(|_| motion != its_motion)
            });
            assert_eq!(found, expected);
            self.checked[2] += expected.len();
        }
    }

    fn step(&mut self) {
        let some = self.bodies.keys().nth(self.random.below(self.bodies.len())).copied();
        match (self.random.below(100), some) {
            (0..15, _) | (_, None) => self.insert(),
            (15..70, Some(handle)) => {
                self.change(handle);
                if self.is_mostly_at_rest && self.random.one_in(2) {
                    self.update();
                }
            }
            (70..88, _) => {
                let at = self.place();
                self.checked[3] += oracle::check_query(&self.world, &mut self.random, at);
            }
            (88..93, Some(handle)) => {
                let mut now: Vec<_> = self.world.contacts().collect();
                now.sort_by_key(|contact| (contact.a, contact.b));
                assert_eq!(now, self.contacts, "contacts last until the next update");
                oracle::check_contacts_of(&self.world, handle, &self.contacts);
            }
            (93, _) => self.move_all(),
            (94, Some(handle)) => self.misuse(handle),
            (95, _) if self.random.one_in(2) => self.world = self.world.clone(),
            (96, _) => {
                self.spare.clone_from(&self.world);
                std::mem::swap(&mut self.spare, &mut self.world);
            }
            #[cfg(feature = "serde")]
            (97, _) => {
                self.world =
                    postcard::from_bytes(&postcard::to_allocvec(&self.world).unwrap()).unwrap();
            }
            _ => self.update(),
        }
    }
}

#[test]
fn a_world_agrees_with_brute_force_through_random_operations() {
    let seeds = std::env::var("HITGRID_FUZZ_SEEDS").map_or(64, |seeds| seeds.parse().unwrap());
    let mut checked = [0; 6];
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut fuzz = Fuzz::new(seed);
        (0..[0, 20, 150][seed as usize % 3]).for_each(|_| fuzz.insert());
        (0..500).for_each(|_| fuzz.step());
        checked.iter_mut().zip(fuzz.checked).for_each(|(total, more)| *total += more);
    }
    assert!(checked.iter().all(|&count| count > 1000), "too little was checked: {checked:?}");
}
