//! Every answer of a world, worked out body by body with no index and no bounds.

use hitgrid::{
    Aabb, BodyContact, BodyHandle, BodyRef, Hit, Layers, PlacedShape, Pose, QueryFilter, Ray,
    Shape, ShapeHit, Side, Sides, Target, Vec2, World,
};

use crate::long_run::Random;

fn in_order(world: &World) -> Vec<BodyRef<'_>> {
    let mut bodies: Vec<_> = world.bodies().filter(|body| body.is_enabled()).collect();
    bodies.sort_by_key(|body| body.handle());
    bodies
}

/// Every pair that can meet, in order.
pub fn meeting(world: &World) -> Vec<[BodyRef<'_>; 2]> {
    let bodies = in_order(world);
    let pairs = (0..bodies.len()).flat_map(|a| (a + 1..bodies.len()).map(move |b| [a, b]));
    let meet = |[a, b]: &[BodyRef; 2]| {
        a.layers().intersects(b.mask())
            && b.layers().intersects(a.mask())
            && !(a.is_fixed() && b.is_fixed())
    };
    pairs.map(|pair| pair.map(|at| bodies[at])).filter(meet).collect()
}

fn wants_contact(pair: &[BodyRef; 2]) -> bool {
    !pair.iter().all(|body| body.is_without_contacts())
}

/// Returns the contacts, in order.
pub fn check_contacts(world: &World) -> Vec<BodyContact> {
    let mut found: Vec<_> = world.contacts().collect();
    found.sort_by_key(|contact| (contact.a, contact.b));
    let expected = meeting(world).into_iter().filter(wants_contact).filter_map(|[a, b]| {
        let m = a.placed().contact(b.placed())?;
        let facts = (m.normal, m.depth, m.points().to_vec(), m.part_a(), m.part_b());
        Some((a.handle(), b.handle(), a.is_sensor() || b.is_sensor(), facts))
    });
    let described = found.iter().map(|c| {
        (c.a, c.b, c.sensor, (c.normal, c.depth, c.points().to_vec(), c.part_a(), c.part_b()))
    });
    assert_eq!(Vec::from_iter(described), Vec::from_iter(expected));
    assert_eq!(world.stats().contacts, found.len());
    found
}

pub fn check_contacts_of(world: &World, body: BodyHandle, contacts: &[BodyContact]) {
    let forward = contacts.iter().filter(|c| c.a == body).map(|c| (c.b, c.normal, c.part_a()));
    let back = contacts.iter().filter(|c| c.b == body).map(|c| (c.a, -c.normal, c.part_b()));
    let found: Vec<_> = world.contacts_of(body).unwrap().collect();
    assert!(found.iter().all(|contact| contact.a == body));
    let found = found.iter().map(|c| (c.b, c.normal, c.part_a()));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(back.chain(forward)));
}

pub type Strike = (f32, BodyHandle, Vec2, Vec2, bool, usize);

pub fn strike_of(hit: Hit) -> Strike {
    (hit.t, hit.target.body().unwrap(), hit.point, hit.normal, hit.started_inside, hit.part)
}

/// What a cast hits, earliest first. `cast` takes a body as solid all round.
///
/// A one-way body must be hit where that cast meets it squarely on a solid side. The slanted faces
/// and curves are the mover's rule, which tests/tiles checks. So any other hit is taken from those
/// that were `reported`, as long as it leans toward a solid side and does not come too early.
pub fn strikes<'a>(
    bodies: impl IntoIterator<Item = &'a BodyRef<'a>>,
    moves: bool,
    reported: &[Strike],
    cast: impl Fn(BodyRef) -> Option<ShapeHit>,
) -> Vec<Strike> {
    let strike = |&body: &BodyRef| {
        let (hit, sides) = (cast(body)?, body.solid_sides());
        let plain = (hit.t, body.handle(), hit.point, hit.normal, hit.started_inside, hit.part);
        if sides == Sides::ALL || !moves {
            return Some(plain);
        }
        let is_square = sides.contains(Side::facing(hit.normal)) && !hit.started_inside;
        let is_allowed = |&(t, handle, _, normal, started_inside, _): &Strike| {
            let leans = sides.iter().any(|side| side.normal().dot(normal) > 0.0);
            let is_in_time = if is_square { (t - hit.t).abs() <= hit.t * 1e-6 } else { t >= hit.t };
            handle == body.handle() && leans && is_in_time && !started_inside
        };
        reported.iter().copied().find(is_allowed).or(is_square.then_some(plain))
    };
    let mut strikes: Vec<_> = bodies.into_iter().filter_map(strike).collect();
    strikes.sort_by(|a, b| (a.0, a.1).partial_cmp(&(b.0, b.1)).unwrap());
    strikes
}

fn put_starts_inside_first(strikes: &mut [Strike]) {
    strikes.sort_by_key(|&(_, _, _, _, started_inside, _)| !started_inside);
}

/// Puts one query of a random kind, with a random filter, near `at`. Returns how many it found.
pub fn check_query(world: &World, random: &mut Random, at: Vec2) -> usize {
    let mut seen = in_order(world);
    let mask = if random.one_in(3) { Layers::from(random.below(256) as u32) } else { Layers::ALL };
    let mut filter = QueryFilter::new().mask(mask);
    seen.retain(|body| body.layers().intersects(mask));
    while random.one_in(3) && !seen.is_empty() {
        filter = filter.ignore(seen.remove(random.below(seen.len())).handle());
    }
    if random.one_in(3) {
        filter = filter.solid_only();
        seen.retain(|body| !body.is_sensor());
    }
    let unpicky = |target: Target| !(target.body().unwrap().to_bits() >> 32).is_multiple_of(3);
    if random.one_in(3) {
        filter = filter.predicate(&unpicky);
        seen.retain(|body| unpicky(Target::Body(body.handle())));
    }
    let is_near =
        |target: Target| (world.body(target.body().unwrap()).unwrap().position() - at).x < 9.0;
    if random.one_in(4) {
        filter = filter.predicate(&is_near);
        seen.retain(|body| is_near(Target::Body(body.handle())));
    }
    let query = Query { world, seen, filter, at };
    match random.below(12) {
        0..=3 => query.overlaps(random),
        4..=6 => query.ray(random),
        7 | 8 => query.shape_cast(random),
        9 | 10 => query.nearest(random),
        _ => query.pairs(random),
    }
}

struct Query<'a> {
    world: &'a World,
    seen: Vec<BodyRef<'a>>,
    filter: QueryFilter<'a>,
    at: Vec2,
}

impl Query<'_> {
    fn overlaps(&self, random: &mut Random) -> usize {
        let &Self { world, filter, at, .. } = self;
        let under = |probe: PlacedShape| {
            let bodies = self.seen.iter().filter(|body| probe.overlaps(body.placed()));
            Vec::from_iter(bodies.map(|body| Target::Body(body.handle())))
        };
        assert_eq!(
            world.query_point(at, filter).unwrap()[..],
            under(Shape::point().at(at).unwrap())
        );

        let corner = crate::random_operations::within_limit(at + random.point(12.0));
        let area = Aabb::new(at, at).union(Aabb::new(corner, corner));
        let in_box = under(Shape::aabb(area).at(Vec2::ZERO).unwrap());
        assert_eq!(world.query_box(area, filter).unwrap()[..], in_box, "{area:?}");

        let (shape, pose) = (random.shape(), Pose::new(at, random.rotation()));
        let expected = under(shape.at(pose).unwrap());
        assert_eq!(world.query_shape(&shape, pose, filter).unwrap()[..], expected);
        let is_sensor = |target: &Target| world.body(target.body().unwrap()).unwrap().is_sensor();
        assert_eq!(world.fits(&shape, pose, filter).unwrap(), expected.iter().all(is_sensor));
        in_box.len()
    }

    fn ray(&self, random: &mut Random) -> usize {
        let max_t = if random.one_in(2) { f32::INFINITY } else { random.within(20.0).abs() };
        let ray = Ray::new(self.at, random.point(1.5)).with_max_t(max_t);
        let moves = max_t > 0.0 && ray.direction() != Vec2::ZERO;
        let all = self.world.cast_ray_all(ray, self.filter).unwrap();
        let all = Vec::from_iter(all.map(strike_of));
        let cast = |body: BodyRef| body.placed().cast_ray(ray).unwrap();
        let mut expected = strikes(&self.seen, moves, &all, cast);
        put_starts_inside_first(&mut expected);
        assert_eq!(all, expected, "{ray:?}");
        let first = self.world.cast_ray(ray, self.filter).unwrap();
        assert_eq!(first.map(strike_of), expected.first().copied(), "{ray:?}");
        expected.len()
    }

    fn shape_cast(&self, random: &mut Random) -> usize {
        let (shape, pose) = (random.shape(), Pose::new(self.at, random.rotation()));
        let motion = if random.one_in(8) { Vec2::ZERO } else { random.point(20.0) };
        let cast = |body: BodyRef| shape.at(pose).unwrap().cast(motion, body.placed()).unwrap();
        let first =
            self.world.cast_shape(&shape, pose, motion, self.filter).unwrap().map(strike_of);
        let mut expected = strikes(&self.seen, motion != Vec2::ZERO, first.as_slice(), cast);
        put_starts_inside_first(&mut expected);
        assert_eq!(first, expected.first().copied());
        expected.len()
    }

    fn nearest(&self, random: &mut Random) -> usize {
        let (count, point) = ([0, 1, 3, 20, 65, usize::MAX][random.below(6)], Shape::point());
        let point = point.at(self.at).unwrap();
        let gap = |body: &BodyRef| (body.placed().distance(point).distance, body.handle());
        let mut expected =
            Vec::from_iter(self.seen.iter().map(gap).filter(|gap| gap.0.is_finite()));
        expected.sort_by(|a, b| a.partial_cmp(b).unwrap());
        expected.truncate(count);
        let found = self.world.nearest(self.at, count, self.filter).unwrap();
        assert_eq!(Vec::from_iter(found.map(|near| (near.distance, near.body))), expected);
        expected.len()
    }

    fn pairs(&self, random: &mut Random) -> usize {
        let distance = random.within(3.0).abs();
        let sees = |body: &BodyRef| self.seen.binary_search_by_key(&body.handle(), |b| b.handle());
        let pairs = meeting(self.world).into_iter();
        let gaps = pairs
            .filter(|pair| pair.iter().all(|body| sees(body).is_ok()))
            .map(|[a, b]| (a.handle(), b.handle(), a.placed().distance(b.placed()).distance));
        let expected = Vec::from_iter(gaps.filter(|gap| gap.2 < distance));
        let found = self.world.pairs_within(distance, self.filter).unwrap();
        assert_eq!(Vec::from_iter(found.map(|pair| (pair.a, pair.b, pair.distance))), expected);
        expected.len()
    }
}
