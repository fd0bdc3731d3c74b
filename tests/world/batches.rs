//! Batches of queries, held to the single queries, which are held to the oracle.

use std::cell::Cell;

use hitgrid::{
    Aabb, Body, BodyHandle, Error, Hit, MatchLists, NearBody, Overlaps, Pose, QueryFilter, Ray,
    Shape, SimdLevel, Target, TileKind, TileLayer, Vec2, World,
};

use crate::counting::ALLOCATIONS;
use crate::long_run::Random;
use crate::{ALL, add, area, ball, block, on_threads, oracle};

const BODIES: usize = 900;

/// Where bodies and queries are.
#[derive(Clone, Copy, Debug)]
enum Layout {
    Even,
    Clusters,
    /// Where `f32` holds only whole numbers.
    FarOut,
    Shaft,
    Heap,
    /// At many scales.
    Spiral,
}

impl Layout {
    const ALL: [Self; 6] =
        [Self::Even, Self::Clusters, Self::FarOut, Self::Shaft, Self::Heap, Self::Spiral];

    fn place(self, random: &mut Random) -> Vec2 {
        match self {
            Self::Even => random.point(35.0),
            Self::Clusters if random.one_in(300) => Vec2::new(9e8, -9e8),
            Self::Clusters => Vec2::new(random.below(3) as f32 * 4e4, 0.0) + random.point(12.0),
            Self::FarOut => Vec2::new(1e7, -1e7) + random.point(30.0),
            Self::Shaft => Vec2::new(random.within(1.0), random.within(900.0)),
            Self::Heap => random.point(3.0),
            Self::Spiral => random.point(1.0) * 1.5f32.powi(random.below(45) as i32),
        }
    }

    fn world(self, random: &mut Random, only_circles: bool) -> World {
        let mut world = World::new();
        for number in 0..BODIES as u64 {
            let shape = match (random.one_in(200), only_circles) {
                (true, _) => Shape::circle(20.0),
                (_, true) => Shape::circle(random.within(1.5).abs()),
                _ => random.shape(),
            };
            let body = random.body(shape, 0.0, 3).at(self.place(random)).user_data(number);
            let handle = world.insert(body).unwrap();
            // Rows and handles then come in different orders.
            if random.one_in(10) {
                world.remove(world.handles().first().copied().unwrap_or(handle)).unwrap();
            } else if random.one_in(20) {
                world.set_fixed(handle, random.one_in(2)).unwrap();
            }
        }
        for _ in 0..[0, 1, 7][random.below(3)] {
            let mut tiles = small_layer();
            tiles.set_origin(self.place(random)).unwrap();
            world.insert_tile_layer(tiles, 1 << random.below(3));
        }
        world
    }
}

fn small_layer() -> TileLayer {
    let legend = [('~', TileKind::full().passable())];
    TileLayer::from_rows([2.0, 2.0], &["#.~.", "..##", "#~.#"], legend).unwrap()
}

/// One batch of each kind.
struct Batches {
    points: Vec<Vec2>,
    boxes: Vec<Aabb>,
    radii: Vec<f32>,
    rays: Vec<Ray>,
    shapes: Vec<Shape>,
    poses: Vec<Pose>,
    motions: Vec<Vec2>,
    count: usize,
    max_distance: f32,
}

#[derive(Debug, Default, PartialEq)]
struct Answers {
    overlaps: [Overlaps; 3],
    hits: [Vec<Option<Hit>>; 2],
    nearest: MatchLists<NearBody>,
}

impl Batches {
    fn new(layout: Layout, random: &mut Random, len: usize) -> Self {
        let points: Vec<Vec2> = (0..len).map(|_| layout.place(random)).collect();
        let mut batches = Self {
            boxes: Vec::new(),
            radii: Vec::new(),
            rays: Vec::new(),
            shapes: Vec::new(),
            poses: Vec::new(),
            motions: Vec::new(),
            count: [0, 1, 1, 3, 8, 8, 20, 70][random.below(8)],
            max_distance: [0.0, 1.5, 4.0, f32::INFINITY, f32::INFINITY][random.below(5)],
            points: points.clone(),
        };
        for at in points {
            let reach = if random.one_in(100) { 100.0 } else { 3.0 };
            let corner = at + random.point(reach);
            batches.boxes.push(Aabb::new(at, at).union(Aabb::new(corner, corner)));
            batches.radii.push(random.within(reach).abs());
            let max_t = if random.one_in(2) { f32::INFINITY } else { random.within(9.0).abs() };
            batches.rays.push(Ray::new(at, random.point(1.5)).with_max_t(max_t));
            // Shape casts cost the most, so there are fewer.
            if random.one_in(6) {
                batches.shapes.push(random.shape());
                batches.poses.push(Pose::new(at, random.rotation()));
                batches.motions.push(random.point(reach));
            }
        }
        batches
    }

    fn ask(&self, world: &World, filter: QueryFilter, answers: &mut Answers) {
        let Answers { overlaps: [points, boxes, circles], hits: [rays, casts], nearest } = answers;
        world.query_points(&self.points, filter, points).unwrap();
        world.query_boxes(&self.boxes, filter, boxes).unwrap();
        world.query_circles(&self.points, &self.radii, filter, circles).unwrap();
        world.cast_rays(&self.rays, filter, rays).unwrap();
        world.cast_shapes(&self.shapes, &self.poses, &self.motions, filter, casts).unwrap();
        world.nearest_many(&self.points, self.count, self.max_distance, filter, nearest).unwrap();
    }

    /// Holds the answers to those of single queries, whose filter also asks `accepts`.
    fn check(&self, world: &World, filter: QueryFilter, accepts: Picky, answers: &Answers) {
        let Answers { overlaps, hits: [rays, casts], nearest } = answers;
        let len = self.points.len();
        assert_eq!([rays.len(), nearest.iter().len(), casts.len()], [len, len, self.poses.len()]);
        for (at, &point) in self.points.iter().enumerate() {
            let predicate = |target| accepts(at, target);
            let filter = filter.predicate(&predicate);
            let singles = [
                world.query_point(point, filter),
                world.query_box(self.boxes[at], filter),
                world.query_shape(&Shape::circle(self.radii[at]), point, filter),
            ];
            for (found, single) in overlaps.iter().zip(singles) {
                let bodies = found.bodies.of(at).iter().copied().map(Target::Body);
                let tiles = found.tiles.of(at).iter().copied().map(Target::Tile);
                assert_eq!(Vec::from_iter(bodies.chain(tiles)), single.unwrap()[..], "query {at}");
                assert_eq!([found.bodies.iter().len(), found.tiles.iter().len()], [len; 2]);
            }
            assert_eq!(rays[at], world.cast_ray(self.rays[at], filter).unwrap(), "ray {at}");
            let single = world.nearest_within(point, self.count, self.max_distance, filter);
            assert_eq!(nearest.of(at), &single.unwrap()[..], "nearest {at}");
            if let Some(shape) = self.shapes.get(at) {
                let single = world.cast_shape(shape, self.poses[at], self.motions[at], filter);
                assert_eq!(casts[at], single.unwrap(), "cast {at}");
            }
        }
    }
}

type Picky = fn(usize, Target) -> bool;

fn picky(query: usize, target: Target) -> bool {
    let slot = target.body().map(|body| (body.to_bits() >> 32) as usize);
    let number = slot.or(target.tile().map(|tile| tile.cell.column.unsigned_abs() as usize));
    !(number.unwrap() + query).is_multiple_of(4)
}

fn drift(world: &mut World, random: &mut Random, reach: f32) {
    let (xs, ys) = world.positions();
    let mut moved =
        |column: &[f32]| Vec::from_iter(column.iter().map(|v| v + random.within(reach)));
    let (xs, ys) = (moved(xs), moved(ys));
    world.set_positions(&xs, &ys).unwrap();
}

#[test]
fn a_batch_gives_what_the_single_queries_give() {
    let (mut answers, mut total) = (Answers::default(), 0);
    for seed in 0..24 {
        let (layout, mut random) = (Layout::ALL[seed % 6], Random(seed as u64));
        let mut world = layout.world(&mut random, seed % 12 < 6);
        let many = if matches!(layout, Layout::Heap | Layout::Spiral) { 150 } else { 700 };
        for len in [many, 3, 0, 5, 70] {
            drift(&mut world, &mut random, 0.05);
            let mut filter = ALL.mask([!0, !0, 3, 4][random.below(4)]);
            if random.one_in(3) {
                filter = filter.ignore(world.handles()[0]).solid_only();
            }
            let batches = Batches::new(layout, &mut random, len);
            if random.one_in(3) {
                batches.ask(&world, filter.batch_predicate(&picky), &mut answers);
                batches.check(&world, filter, picky, &answers);
            } else {
                batches.ask(&world, filter, &mut answers);
                batches.check(&world, filter, |_, _| true, &answers);
            }
            total += answers.overlaps[1].tiles.items().len().min(answers.nearest.items().len());
        }
    }
    assert!(total > 500, "{total}");
}

#[test]
fn a_tree_too_deep_for_a_walks_stack_gives_the_same_answers() {
    let mut world = World::new();
    for doublings in -60..28 {
        let far = 2f32.powi(doublings);
        for [x, y] in [[1.0, 0.1], [0.1, 1.0], [1.0, 1.0], [1.5, 0.6], [0.6, 1.5]] {
            world.insert(ball(x * far, y * far, far / 8.0)).unwrap();
        }
    }
    let points = Vec::from_iter((-70..-6).map(|doublings| Vec2::new(2f32.powi(doublings), 0.0)));
    // Refusing most bodies keeps each walk going, back up through what it has stacked.
    let is_wanted = |query: usize, target: Target| {
        (target.body().unwrap().to_bits() >> 32) as usize % 64 == query
    };
    let mut found = MatchLists::new();
    let filter = ALL.batch_predicate(&is_wanted);
    world.nearest_many(&points, 3, f32::INFINITY, filter, &mut found).unwrap();
    for (query, &point) in points.iter().enumerate() {
        let all = world.nearest(point, usize::MAX, ALL).unwrap();
        let wanted = all.filter(|near| is_wanted(query, Target::Body(near.body)));
        assert_eq!(found.of(query), Vec::from_iter(wanted.take(3)));
        assert_eq!(found.of(query).len(), 3);
    }
}

#[test]
fn threads_and_vector_levels_change_no_answer() {
    let mut random = Random(3);
    let mut world = Layout::Even.world(&mut random, false);
    let batches =
        Batches { count: 5, max_distance: 9.0, ..Batches::new(Layout::Even, &mut random, 1600) };
    let ask = |world: &World, threads| {
        let mut answers = Answers::default();
        on_threads(threads, || batches.ask(world, ALL.batch_predicate(&picky), &mut answers));
        answers
    };
    let expected = ask(&world, 1);
    for (level, threads) in SimdLevel::available().zip(2..) {
        world.set_simd(level).unwrap();
        drift(&mut world, &mut random, 0.0);
        assert!(ask(&world, threads) == expected, "{level} on {threads} threads");
    }
}

#[test]
fn a_refitted_index_answers_as_the_oracle_does() {
    for (seed, layout) in (0..).zip([Layout::Even, Layout::Clusters, Layout::Shaft]) {
        let mut random = Random(seed);
        let mut world = layout.world(&mut random, false);
        let tile_layers = Vec::from_iter(world.tile_layers().map(|layer| layer.0));
        tile_layers.into_iter().for_each(|id| _ = world.remove_tile_layer(id).unwrap());
        let snapshot = world.clone();
        for frame in 0..12 {
            drift(&mut world, &mut random, if frame == 9 { 30.0 } else { 0.02 });
            // Edits come both before and after the index is renewed.
            for is_renewed in [false, true] {
                let body = world.handles()[random.below(world.handles().len())];
                match random.below(4) {
                    0 => _ = world.remove(body).map(|body| world.insert(body)).unwrap(),
                    1 => _ = world.body_mut(body).unwrap().set_layers(random.below(8) as u32),
                    2 => world.set_shape(body, random.shape()).unwrap(),
                    _ => {}
                }
                if !is_renewed {
                    world
                        .cast_rays(&[Ray::new([0.0; 2], Vec2::X); 20], ALL, &mut Vec::new())
                        .unwrap();
                }
                let at = world.body(world.handles()[0]).unwrap().position();
                oracle::check_query(&world, &mut random, at);
            }
            for body in world.bodies().filter(|body| body.layers().to_bits() != 0) {
                let bounds = body.bounds();
                let around =
                    Aabb::new(bounds.min - Vec2::new(99.0, 0.1), bounds.max + Vec2::new(99.0, 0.1));
                let expected = Shape::aabb(around).at([0.0; 2]).unwrap().overlaps(body.placed());
                let only = |target| target == Target::Body(body.handle());
                let found = world.query_box(around, ALL.mask(body.layers()).predicate(&only));
                assert_eq!(!found.unwrap().is_empty(), expected);
            }
            if frame == 5 {
                world.clone_from(&snapshot);
            }
        }
    }
}

#[test]
fn a_plain_predicate_keeps_a_batch_on_the_calling_thread() {
    let mut random = Random(5);
    let world = Layout::Even.world(&mut random, true);
    let batches = Batches { count: 2, ..Batches::new(Layout::Even, &mut random, 1100) };
    on_threads(3, || {
        let (caller, calls) = (std::thread::current().id(), Cell::new(0));
        let predicate = |target| {
            assert_eq!(std::thread::current().id(), caller);
            calls.set(calls.get() + 1);
            picky(0, target)
        };
        let mut answers = Answers::default();
        batches.ask(&world, ALL.predicate(&predicate).batch_predicate(&picky), &mut answers);
        batches.check(&world, ALL, |at, target| picky(0, target) && picky(at, target), &answers);
        assert!(calls.get() > 1000);
    });
}

#[test]
fn a_predicate_may_put_a_batch_of_its_own() {
    let mut world = World::new();
    let [lone, _, _] =
        add(&mut world, [ball(9.0, 0.0, 1.0), ball(3.0, 0.0, 1.0), ball(3.5, 0.0, 1.0)]);
    let is_alone = |_, target: Target| {
        let (at, mut found) = (crate::position(&world, target.body().unwrap()), Overlaps::new());
        world.query_points(&[at], ALL, &mut found).unwrap();
        found.bodies.of(0).len() == 1
    };
    let mut hits = Vec::new();
    let rays = [Ray::new([0.0, 0.0], Vec2::X); 600];
    world.cast_rays(&rays, ALL.batch_predicate(&is_alone), &mut hits).unwrap();
    assert_eq!(hits.iter().filter(|hit| hit.unwrap().target == Target::Body(lone)).count(), 600);
}

#[test]
fn nearest_gives_the_closest_point_of_each_body_within_a_distance() {
    let mut world = World::new();
    let wall = block([3.0, 5.0], [4.0, 9.0]);
    let stick = Body::new(Shape::capsule([-9.0, 0.0], [9.0, 0.0], 1.0)).at([2.0, -7.0]);
    let [near, around, wall, stick] =
        add(&mut world, [ball(-3.0, 0.0, 1.0), ball(0.5, 0.0, 1.0), wall, stick.fixed()]);
    let within = |distance| -> Vec<(BodyHandle, f32, [f32; 2])> {
        let found = world.nearest_within([0.0, 0.0], 9, distance, ALL).unwrap();
        found.map(|near| (near.body, near.distance, [near.point.x, near.point.y])).collect()
    };
    let all = [
        (around, 0.0, [0.0, 0.0]),
        (near, 2.0, [-2.0, 0.0]),
        (wall, 5.0, [3.0, 4.0]),
        (stick, 6.0, [0.0, -6.0]),
    ];
    for (distance, count) in [(0.0, 1), (4.999, 2), (5.0, 3), (f32::INFINITY, 4)] {
        assert_eq!(within(distance), all[..count]);
    }

    let mut random = Random(1);
    let world = Layout::Even.world(&mut random, false);
    for _ in 0..200 {
        let (point, reach) = (random.point(40.0), random.within(5.0).abs());
        let everything = world.nearest(point, 12, ALL).unwrap();
        let found = world.nearest_within(point, 12, reach, ALL).unwrap();
        assert!(found.iter().eq(everything.iter().filter(|near| near.distance <= reach)));
        for near in everything {
            let (body, dot) = (world.body(near.body).unwrap(), Shape::point());
            assert!(body.placed().distance(dot.at(near.point).unwrap()).distance < 1e-4);
            assert!(((near.point - point).length() - near.distance).abs() < 1e-4);
            assert_eq!(near.user_data, body.user_data());
        }
    }
}

#[test]
fn one_radius_or_shape_serves_a_whole_batch() {
    let mut world = World::new();
    let [left, right] = add(&mut world, [ball(0.0, 0.0, 1.0), ball(9.0, 0.0, 1.0)]);
    let places = [Vec2::new(2.5, 0.0), Vec2::new(4.5, 0.0), Vec2::new(6.5, 0.0)];
    let (mut found, mut hits) = (Overlaps::new(), Vec::new());
    assert_eq!((found.bodies.starts(), found.bodies.of(usize::MAX)), (&[0][..], &[][..]));
    world.query_circles(&places, &[2.0], ALL, &mut found).unwrap();
    assert_eq!(
        (found.bodies.starts(), found.bodies.items()),
        (&[0, 1, 1, 2][..], &[left, right][..])
    );
    let motions = [Vec2::new(2.0, 0.0); 3];
    world
        .cast_shapes(&[Shape::circle(1.0)], &places.map(Pose::from), &motions, ALL, &mut hits)
        .unwrap();
    assert_eq!(
        Vec::from_iter(hits.iter().map(|hit| hit.map(|hit| hit.t))),
        [None, None, Some(0.25)]
    );
}

#[test]
fn a_refused_batch_names_its_cause_and_changes_nothing() {
    let mut world = World::new();
    add(&mut world, [ball(0.0, 0.0, 1.0), ball(0.5, 0.0, 1.0)]);
    world.set_pair_limit(5);
    let (good, bad) =
        ([Vec2::ZERO; 3], [Vec2::ZERO, Vec2::new(0.0, f32::NAN), Vec2::new(2e9, 0.0)]);
    let (poses, dot) = (good.map(Pose::from), [Shape::point()]);
    let fill = || {
        let (mut found, mut near, mut hits) = (Overlaps::new(), MatchLists::new(), Vec::new());
        world.query_points(&good[..2], ALL, &mut found).unwrap();
        world.nearest_many(&good[..2], 2, 1.0, ALL, &mut near).unwrap();
        world.cast_shapes(&dot, &poses[..2], &good[..2], ALL, &mut hits).unwrap();
        (found, near, hits)
    };
    let (mut found, mut near, mut hits) = fill();
    let boxes = [area([0.0, 1.0], [0.0, 1.0]), area([1.0, 0.0], [0.0, 1.0])];
    let shapes = [Shape::point(), Shape::point(), Shape::circle(-1.0)];
    let not_finite = "query 1: y is not a finite number";
    let refusals = [
        (world.query_points(&bad, ALL, &mut found), not_finite),
        (world.query_boxes(&boxes, ALL, &mut found), "query 1: min_x is above max_x"),
        (world.query_circles(&bad, &[1.0], ALL, &mut found), not_finite),
        (world.query_circles(&good, &[1.0, 1.0, -1.0], ALL, &mut found), "query 2: radius is neg"),
        (world.query_circles(&good, &[1.0, 1.0], ALL, &mut found), "radii has 2 values"),
        (world.query_circles(&good, &[], ALL, &mut found), "radii has 0 values"),
        (world.nearest_many(&bad, 1, 1.0, ALL, &mut near), not_finite),
        (world.nearest_many(&good, 1, f32::NAN, ALL, &mut near), "max_distance: "),
        (world.nearest_many(&good, 1, -1.0, ALL, &mut near), "max_distance: "),
        (world.cast_shapes(&dot, &bad.map(Pose::from), &good, ALL, &mut hits), "query 1: "),
        (world.cast_shapes(&dot, &poses, &bad, ALL, &mut hits), "query 1: motion y is not"),
        (world.cast_shapes(&shapes, &poses, &good, ALL, &mut hits), "query 2: radius is neg"),
        (world.cast_shapes(&shapes[..2], &poses, &good, ALL, &mut hits), "shapes has 2 values"),
        (world.cast_shapes(&dot, &poses, &good[..1], ALL, &mut hits), "motions has 1 values"),
    ];
    for (outcome, cause) in refusals {
        let message = outcome.unwrap_err().to_string();
        assert!(message.starts_with(cause), "{message}");
    }
    let too_many = |outcome| matches!(outcome, Err(Error::TooManyPairs { limit: 5, .. }));
    assert!(too_many(world.query_points(&good, ALL, &mut found)));
    assert!(too_many(world.nearest_many(&good, usize::MAX, f32::INFINITY, ALL, &mut near)));
    assert_eq!((found, near, hits), fill());
}

#[test]
fn warm_batches_allocate_nothing() {
    let mut random = Random(2);
    let mut world = World::new();
    for number in 0..2000 {
        let shape = [Shape::circle(0.6), Shape::rectangle([1.0, 1.5])][number % 2].clone();
        world.insert(random.body(shape, 45.0, 0)).unwrap();
    }
    for _ in 0..6 {
        let mut tiles = small_layer();
        // Off the grid of the queries, since one that runs exactly along a seam may allocate.
        tiles.set_origin(random.point(40.0) + Vec2::new(0.13, 0.13)).unwrap();
        world.insert_tile_layer(tiles, 1);
    }
    let mut batches = Batches::new(Layout::Even, &mut random, 1000);
    batches.shapes.fill(Shape::circle(0.4));
    (batches.count, batches.max_distance) = (20, f32::INFINITY);
    let (mut xs, ys) = (world.positions().0.to_vec(), world.positions().1.to_vec());
    let mut answers = Answers::default();
    let allocations = on_threads(1, || {
        let frame = |_| {
            let before = ALLOCATIONS.get();
            xs.iter_mut().for_each(|x| *x += random.within(0.3));
            world.set_positions(&xs, &ys).unwrap();
            batches.ask(&world, ALL.batch_predicate(&picky), &mut answers);
            ALLOCATIONS.get() - before
        };
        [(); 10].map(frame)
    });
    assert!(allocations[0] > 0 && allocations[2..] == [0; 8], "{allocations:?}");
}
