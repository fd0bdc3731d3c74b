//! Walls against brute force in `f64`.

use std::f32::consts::TAU;

use hitgrid::{Error, Pose, Rotation, SegmentId, SimdLevel, Vec2, Wall, Walls};

use crate::support::{Circles, Random};
use crate::threads::on_threads;

type Point = [f64; 2];

const KINDS: usize = 8;

/// Polylines within about 50 of the origin.
fn plan(kind: usize, random: &mut Random) -> Vec<Vec<Vec2>> {
    let around = |at: usize, of: usize| {
        Rotation::from_radians(TAU * (at % of) as f32 / of as f32).apply(Vec2::X)
    };
    let sticks = |count: usize, length: f32, random: &mut Random| -> Vec<Vec<Vec2>> {
        let stick = |_| {
            let start = random.point(50.0);
            vec![start, start + random.point(length)]
        };
        (0..count).map(stick).collect()
    };
    match kind {
        0 => sticks(1 + random.below(3), 40.0, random),
        1 => sticks(3_000, 1.5, random),
        2 => sticks(100, 100.0, random),
        // A concave outline.
        3 => {
            let mut star: Vec<_> =
                (0..60).map(|at| around(at, 60) * random.between(20.0, 50.0)).collect();
            star.push(star[0]);
            vec![star]
        }
        4 => vec![(0..=2_000).map(|at| around(at, 2_000) * 45.0).collect()],
        5 => (0..100).map(|at| vec![Vec2::ZERO, around(at, 100) * 30.0]).collect(),
        // One wall far from the rest.
        6 => [sticks(200, 5.0, random), vec![vec![Vec2::new(3e7, 0.0), Vec2::new(3e7, 9.0)]]]
            .concat(),
        // A maze on whole numbers, full of T-junctions, overlaps and lone points.
        _ => {
            let mut whole = |count: usize| random.below(count) as f32 - (count / 2) as f32;
            let wall = |at: usize| {
                let start = Vec2::new(whole(100), whole(100));
                vec![start, start + [Vec2::X, Vec2::Y][at % 2] * whole(16)]
            };
            (0..1_500).map(wall).collect()
        }
    }
}

struct Case {
    walls: Walls,
    /// In the world.
    segments: Vec<(SegmentId, [Point; 2])>,
    circles: Circles,
}

fn case(seed: usize, count: usize) -> Case {
    let mut random = Random(seed as u64);
    let lines = plan(seed % KINDS, &mut random);
    let mut walls = Walls::new(lines.iter().cloned().map(Wall::polyline)).unwrap();
    let turned = Pose::new(random.point(100.0), Rotation::from_radians(random.between(0.0, TAU)));
    let pose = if seed < KINDS { Pose::IDENTITY } else { turned };
    walls.set_pose(pose).unwrap();
    let (sin, cos) = f64::from(pose.rotation.sin()).atan2(pose.rotation.cos().into()).sin_cos();
    let place = |local: Vec2| {
        let ([x, y], [left, top]) = (wide(local), wide(pose.position));
        [left + cos * x - sin * y, top + sin * x + cos * y]
    };
    let mut segments = Vec::new();
    for (wall, line) in (0..).zip(&lines) {
        let ends = (0..).zip(line.windows(2));
        segments.extend(
            ends.map(|(at, ends)| (SegmentId::new(wall, at), [place(ends[0]), place(ends[1])])),
        );
    }
    // Runs of neighbors, by a joint, anywhere among the walls, or well outside them.
    let mut anchor = Vec2::ZERO;
    let circle = |at: usize| {
        if at.is_multiple_of(20) {
            let line = &lines[random.below(lines.len().min(200))];
            let joint = line[random.below(line.len())];
            anchor = [joint, random.point(55.0), joint, random.point(150.0)][at / 20 % 4];
        }
        (pose.to_world(anchor + random.point(2.0)), random.between(0.0, 2.0))
    };
    Case { walls, segments, circles: (0..count).map(circle).collect() }
}

fn wide(point: Vec2) -> Point {
    [point.x.into(), point.y.into()]
}

fn apart(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)).sqrt()
}

fn closest([a, b]: [Point; 2], point: Point) -> Point {
    let (dx, dy) = (b[0] - a[0], b[1] - a[1]);
    let along = ((point[0] - a[0]) * dx + (point[1] - a[1]) * dy) / (dx * dx + dy * dy).max(1e-99);
    let along = along.clamp(0.0, 1.0);
    [a[0] + dx * along, a[1] + dy * along]
}

/// Checks that a result's point, normal and distance are those of its segment.
fn check_geometry(case: &Case, center: Point, id: SegmentId, [point, normal]: [Vec2; 2], gap: f32) {
    let at = case.segments.binary_search_by_key(&id, |segment| segment.0).unwrap();
    let expected = closest(case.segments[at].1, center);
    let distance = apart(expected, center);
    assert!(apart(wide(point), expected) < 5e-5 && (f64::from(gap) - distance).abs() < 5e-5);
    let direction = [0, 1].map(|axis| (center[axis] - expected[axis]) / distance);
    assert!(apart(wide(normal), direction) < 1e-6);
}

#[test]
fn the_nearest_point_is_that_of_brute_force() {
    for seed in 0..3 * KINDS {
        let case = case(seed, 2_000);
        let (Circles { xs, ys, .. }, mut walls) = (&case.circles, case.walls.clone());
        let center = |body: usize| wide(Vec2::new(xs[body], ys[body]));
        let least = |body: usize| {
            let points = case.segments.iter().map(|&(_, ends)| closest(ends, center(body)));
            points.map(|point| apart(point, center(body))).fold(f64::MAX, f64::min) as f32
        };
        let least: Vec<f32> = (0..xs.len()).map(least).collect();
        for reach in [0.5, 8.0, 1e9] {
            let found = walls.nearest(xs, ys, reach).unwrap();
            let expected = (0..xs.len()).filter(|&body| least[body] < reach);
            assert!(found.iter().map(|near| near.body.get()).eq(expected), "seed {seed}");
            assert!(!found.is_empty());
            for near in found {
                assert!((near.distance - least[near.body]).abs() <= near.distance * 2e-7 + 1e-9);
                let vectors = [near.point, near.normal];
                check_geometry(
                    &case,
                    center(near.body.get()),
                    near.segment,
                    vectors,
                    near.distance,
                );
            }
        }
    }
}

fn crosses([a, b]: [Point; 2], [c, d]: [Point; 2]) -> bool {
    let side = |from: Point, to: Point, point: Point| {
        (to[0] - from[0]) * (point[1] - from[1]) - (to[1] - from[1]) * (point[0] - from[0])
    };
    side(a, b, c) * side(a, b, d) < -1e-12 && side(c, d, a) * side(c, d, b) < 0.0
}

/// Whether another of the segments meets this one at an end, within a gap and with little turn.
fn is_smooth_with(segments: &[(SegmentId, [Point; 2], Point)], id: SegmentId, gap: f64) -> bool {
    let slope = |[a, b]: [Point; 2]| (b[1] - a[1]).atan2(b[0] - a[0]);
    let ends_on = |one: [Point; 2], other| {
        one.iter().any(|&end| apart(closest(other, end), end) < gap * 1.25)
    };
    let own = segments.iter().find(|segment| segment.0 == id).unwrap().1;
    segments.iter().any(|&(other_id, other, _)| {
        let is_gentle = (slope(own) - slope(other)).sin().abs() < 0.3;
        other_id != id && is_gentle && (ends_on(own, other) || ends_on(other, own))
    })
}

/// A contact must be a local minimum of the distance that the center can see. Each such minimum
/// must be a contact, unless it is within the tolerances of a nearer point.
#[test]
fn contacts_are_the_visible_local_minima_of_the_distance() {
    let mut with_several = 0;
    for seed in 0..3 * KINDS {
        let case = case(seed, 2_000);
        let (Circles { xs, ys, radii }, mut walls) = (&case.circles, case.walls.clone());
        let mut found = walls.contacts(xs, ys, radii).unwrap();
        assert!(!found.is_empty() && found.is_sorted_by_key(|one| (one.body, one.segment)));
        for (body, &radius) in radii.iter().enumerate() {
            let count = found.iter().take_while(|one| one.body.get() == body).count();
            let own = found.split_off(..count).unwrap();
            with_several += usize::from(count > 1);
            let center = wide(Vec2::new(xs[body], ys[body]));
            let overlapped: Vec<_> = (case.segments.iter())
                .map(|&(id, ends)| (id, ends, closest(ends, center)))
                .filter(|&(.., point)| apart(point, center) < radius.into())
                .collect();
            for &(id, _, point) in &overlapped {
                let distance = apart(point, center);
                let is_covered = |gap: f64, angle: f64, lead: f64| {
                    overlapped.iter().any(|&(_, ends, other)| {
                        let other_distance = apart(other, center);
                        let ratio = distance / other_distance;
                        let beyond = [0, 1].map(|i| center[i] + (other[i] - center[i]) * ratio);
                        other_distance < distance - lead
                            && apart(other, point) > 1e-9
                            && (apart(closest(ends, point), point) < gap
                                || apart(beyond, point) < angle * distance
                                || crosses(ends, [center, point]))
                    })
                };
                let reported =
                    own.iter().filter(|one| apart(wide(one.point), point) < 5e-5).count();
                // A gap of a hundredth of the radius is closed, and a bend of 0.3 is no corner.
                let gap = f64::from(radius) * 0.01 + 1e-4;
                let is_next_facet =
                    is_smooth_with(&overlapped, id, gap) && is_covered(gap, 0.301, -1e-4);
                assert!(reported <= 1, "seed {seed}: {own:?}");
                assert!(
                    reported == 1 || is_covered(gap, 0.0101, -1e-4) || is_next_facet,
                    "seed {seed}: {own:?}"
                );
                let is_reported = own.iter().any(|one| one.segment == id);
                assert!(!is_reported || !is_covered(1e-9, 0.0099, 1e-4), "seed {seed}: {own:?}");
            }
            assert_eq!(own.is_empty(), overlapped.is_empty());
            for (at, one) in own.iter().enumerate() {
                check_geometry(
                    &case,
                    center,
                    one.segment,
                    [one.point, one.normal],
                    radius - one.depth,
                );
                assert!(one.depth > 0.0 && own[..at].iter().all(|other| other.face != one.face));
            }
        }
    }
    assert!(with_several > 1_000);
}

#[test]
fn every_simd_level_and_number_of_threads_gives_the_same_bits() {
    for seed in [1, KINDS + 4, KINDS + 7] {
        let Case { mut walls, circles: Circles { xs, ys, radii }, .. } = case(seed, 50_003);
        let mut runs = SimdLevel::available().zip([1, 3, 2, 8]).map(|(level, threads)| {
            walls.set_simd(level).unwrap();
            on_threads(threads, || {
                let contacts = walls.contacts(&xs, &ys, &radii).unwrap().to_vec();
                (contacts, walls.nearest(&xs, &ys, 10.0).unwrap().to_vec())
            })
        });
        let first = runs.next().unwrap();
        assert!(runs.all(|run| run == first));
    }
}

#[test]
fn f64_gives_what_f32_does_before_rounding() {
    for seed in 0..2 * KINDS {
        let Case { mut walls, circles: Circles { xs, ys, radii }, .. } = case(seed, 2_000);
        let [wide_xs, wide_ys, wide_radii] =
            [&xs, &ys, &radii].map(|column| Vec::from_iter(column.iter().map(|&it| f64::from(it))));
        let contacts = walls.contacts_f64(&wide_xs, &wide_ys, &wide_radii).unwrap().to_vec();
        let expected = walls.contacts(&xs, &ys, &radii).unwrap().iter();
        let found = contacts.iter().map(|it| (it.body, it.segment, it.face, it.depth as f32));
        assert!(found.eq(expected.map(|it| (it.body, it.segment, it.face, it.depth))));
        let nearest = walls.nearest_f64(&wide_xs, &wide_ys, 3.0).unwrap().to_vec();
        let expected =
            walls.nearest(&xs, &ys, 3.0).unwrap().iter().map(|it| (it.body, it.distance));
        assert!(nearest.iter().map(|it| (it.body, it.distance as f32)).eq(expected));
    }
}

#[test]
fn segments_are_listed_where_the_pose_puts_them() {
    let Case { walls, segments, .. } = case(KINDS + 3, 0);
    assert_eq!(walls.segments().count(), segments.len());
    for ((id, ends), (expected_id, expected)) in walls.segments().zip(segments) {
        assert_eq!(id, expected_id);
        assert!([0, 1].iter().all(|&end| apart(wide(ends[end]), expected[end]) < 5e-5));
    }
}

#[test]
fn walls_work_at_the_ends_of_the_range() {
    for (origin, unit) in [(0.0, 1e-38), (0.0, 1e8), (9e8, 64.0), (-9e8, 64.0)] {
        let at = |x: f32, y: f32| Vec2::new(origin + x * unit, origin + y * unit);
        let mut walls =
            Walls::new([Wall::polyline([at(0.0, 9.0), at(0.0, 0.0), at(9.0, 0.0)])]).unwrap();
        let Circles { xs, ys, radii } =
            [(at(2.0, 1.0), 3.0 * unit), (Vec2::new(-1e9, 1e9), 1.0)].into_iter().collect();
        let normals = walls.contacts(&xs, &ys, &radii).unwrap().iter().map(|one| one.normal);
        assert_eq!(normals.collect::<Vec<_>>(), [Vec2::X, Vec2::Y]);
        assert_eq!(walls.nearest(&xs, &ys, 1e9).unwrap()[0].distance, unit);
    }
}

#[test]
fn bad_input_is_named_and_changes_nothing() {
    let refusal =
        |wall: Wall| Walls::new([Wall::segment([0.0; 2], [1.0; 2]), wall]).unwrap_err().to_string();
    assert!(refusal(Wall::outline([[0.0, 0.0]])).contains("two or more"));
    assert!(
        refusal(Wall::segment([0.0, 0.0], [f32::NAN, 0.0]))
            .starts_with("body 1: a wall's x is not")
    );
    assert!(refusal(Wall::segment([0.0, 2e9], [0.0, 0.0])).contains("coordinate limit"));
    let too_long = Wall::outline(vec![Vec2::ZERO; Walls::MAX_SEGMENTS]);
    assert!(refusal(too_long).contains("more segments than"));

    let corner = Wall::polyline([[0.0, 5.0], [0.0, 0.0], [5.0, 0.0]]);
    for mut walls in [Walls::new([corner.clone()]).unwrap(), Walls::new([]).unwrap()] {
        let errors = [
            walls.contacts(&[0.0], &[0.0], &[]).unwrap_err(),
            walls.contacts(&[0.0; 2], &[0.0; 2], &[1.0, -1.0]).unwrap_err(),
            walls.nearest(&[0.0], &[], 1.0).unwrap_err(),
            walls.nearest(&[0.0], &[f32::INFINITY], 1.0).unwrap_err(),
            walls.nearest(&[0.0], &[0.0], f32::NAN).unwrap_err(),
            walls.set_pose(Pose::new([1.0, 1.0], Rotation::from_radians(f32::NAN))).unwrap_err(),
        ];
        let causes = ["radii has 0", "body 1: radius", "ys has 0", "body 0: y", "distance", "pose"];
        for (error, cause) in errors.iter().zip(causes) {
            assert!(error.to_string().starts_with(cause), "{error}");
        }
        assert_eq!(walls.pose(), Pose::IDENTITY);
        assert!(walls.contacts(&[9.0], &[9.0], &[1.0]).unwrap().is_empty());
        assert!(walls.nearest(&[], &[], 1.0).unwrap().is_empty());
    }

    let (mut walls, halves) = (Walls::new([corner]).unwrap(), [0.5; 300]);
    walls.set_pair_limit(599);
    let error = walls.contacts(&halves, &halves, &[1.0; 300]).unwrap_err();
    assert!(matches!(error, Error::TooManyPairs { limit: 599, .. }));
    walls.set_pair_limit(600);
    assert_eq!(walls.contacts(&halves, &halves, &[1.0; 300]).unwrap().len(), 600);
}

#[test]
fn a_wall_far_from_the_rest_is_found() {
    let near = (0..100).map(|at| Wall::segment([at as f32, 0.0], [at as f32, 1.0]));
    let mut walls = Walls::new(near.chain([Wall::segment([1e6, 0.0], [1e6, 9.0])])).unwrap();
    let (xs, ys) = ([1e6 - 0.5; 20], [4.0; 20]);
    let contacts = walls.contacts(&xs, &ys, &[1.0; 20]).unwrap();
    assert_eq!((contacts.len(), contacts[0].segment.wall(), contacts[0].depth), (20, 100, 0.5));
    assert_eq!(walls.nearest(&[6e5], &[4.0], 1e6).unwrap()[0].distance, 4e5);
}
