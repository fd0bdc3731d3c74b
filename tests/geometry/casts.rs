//! Rays and moving shapes.

use hitgrid::{PlacedShape, Pose, Ray, Shape, Vec2};

use crate::support::*;

#[test]
fn a_ray_parallel_to_an_edge_hits_only_what_is_in_its_way() {
    for shape in &box_and_polygon([4.0, 6.0], [1.0, 3.0]) {
        assert_eq!(outcome(ray(shape, [0.0, 2.0], [1.0, 0.0])), Some((4.0, [-1.0, 0.0])));
        assert_eq!(ray(shape, [0.0, 5.0], [1.0, 0.0]), None);
        assert_eq!(outcome(ray(shape, [9.0, 2.0], [-1.0, -0.0])), Some((3.0, [1.0, 0.0])));
    }
    assert_eq!(ray(&Shape::segment([2.0, 7.0], [8.0, 7.0]), [0.0, 5.0], [1.0, 0.0]), None);
}

#[test]
fn grazing_is_a_miss() {
    for shape in &box_and_polygon([4.0, 6.0], [1.0, 3.0]) {
        assert_eq!(ray(shape, [0.0, 3.0], [1.0, 0.0]), None);
        assert_eq!(ray(shape, [1.0, 0.0], [1.0, 1.0]), None);
    }
    assert_eq!(ray(&Shape::circle(5.0), [-1.0, 7.0], [4.0, -3.0]), None);
    let segment = Shape::segment([2.0, 0.0], [2.0, 4.0]);
    assert_eq!(ray(&segment, [0.0, 4.0], [1.0, 0.0]), None);
    assert_eq!(ray(&segment, [2.0, -3.0], [0.0, 1.0]), None);
    assert_eq!(outcome(ray(&segment, [5.0, 1.0], [-1.0, 0.0])), Some((3.0, [1.0, 0.0])));
}

#[test]
fn a_ray_that_starts_inside_says_so() {
    let circle = Shape::circle(5.0);
    let cast = |from, along| at(&circle, [10.0, 10.0]).cast_ray(Ray::new(from, along)).unwrap();
    let inside = cast([10.0, 13.0], [1.0, 0.0]).unwrap();
    assert_eq!((inside.t, inside.started_inside, inside.normal), (0.0, true, Vec2::Y));
    assert_eq!(cast([15.0, 10.0], [1.0, 0.0]), None);
    assert_eq!(outcome(cast([15.0, 10.0], [-1.0, 0.0])), Some((0.0, [1.0, 0.0])));
}

#[test]
fn a_cast_that_starts_in_contact_is_stopped_only_inward() {
    let [square, polygon] = box_and_polygon([0.0, 2.0], [-2.0, 0.0]);
    let ball = Shape::capsule([1.0, -1.0], [1.0, -1.0], 1.0);
    for body in [&square, &polygon, &ball] {
        for floor in box_and_polygon([-10.0, 10.0], [0.0, 1.0]) {
            let cast = |motion, target: &Shape| fixed(body).cast(motion, fixed(target)).unwrap();
            assert_eq!(cast([5.0, 0.0], &floor), None);
            assert_eq!(cast([0.0, -3.0], &floor), None);
            assert_eq!(outcome(cast([0.0, 3.0], &floor)), Some((0.0, [0.0, -1.0])));
            let room = compound([floor, aabb([6.0, 7.0], [-5.0, 0.0])]);
            let hit = cast([5.0, 0.0], &room);
            assert_eq!((outcome(hit), hit.unwrap().part), (Some((0.8, [-1.0, 0.0])), 1));
        }
    }
}

#[test]
fn two_fast_bodies_do_not_pass_through_each_other() {
    let (a, b) = (Shape::circle(1.0), Shape::circle(1.5));
    let hit = fixed(&a).cast_both([60.0, 0.0], at(&b, [30.0, -40.0]), [0.0, 80.0]).unwrap();
    assert_eq!(outcome(hit), Some((0.475, [-0.6, 0.8])));
    assert_near(hit.unwrap().point, [29.1, -0.8], 1e-5);
    for y in [-40.0, 40.0] {
        assert_eq!(fixed(&a).cast([60.0, 0.0], at(&b, [30.0, y])), Ok(None));
    }
}

#[test]
fn where_corner_meets_corner_y_is_blocked() {
    for target in &box_and_polygon([16.0, 32.0], [16.0, 32.0]) {
        let body = aabb([8.0, 16.0], [32.0, 40.0]);
        let cast = |motion| outcome(fixed(&body).cast(motion, fixed(target)).unwrap());
        assert_eq!(cast([3.0, -3.0]), Some((0.0, [0.0, 1.0])));
        assert_eq!((cast([-2.0, -6.0]), cast([0.0, -6.0])), (None, None));
    }
}

#[test]
fn a_cast_of_no_length_is_an_overlap_test() {
    let (wall, ball) = (aabb([0.0, 4.0], [0.0, 4.0]), Shape::circle(1.0));
    let cast = |x| at(&ball, [x, 2.0]).cast([0.0, 0.0], fixed(&wall)).unwrap();
    assert!(cast(-0.5).unwrap().started_inside);
    assert_eq!(cast(-1.0), None);
    let stub = Ray::new([0.0, 2.0], [1.0, 0.0]).with_max_t(0.0);
    assert_eq!(fixed(&wall).cast_ray(stub), Ok(None));
}

#[test]
fn a_range_includes_its_end() {
    let wall = aabb([1.0, 4.0], [-4.0, 4.0]);
    let endless = Ray::new([0.0, 0.0], [25.0, 0.0]);
    let hit = fixed(&wall).cast_ray(endless).unwrap().unwrap();
    assert_eq!(fixed(&wall).cast_ray(endless.with_max_t(hit.t)), Ok(Some(hit)));
    assert_eq!(fixed(&wall).cast_ray(endless.with_max_t(hit.t.next_down())), Ok(None));
    let ending_on_it = fixed(&wall).cast_ray(Ray::between([-3.0, 0.0], [1.0, 0.0])).unwrap();
    assert_eq!(outcome(ending_on_it), Some((1.0, [-1.0, 0.0])));
}

#[test]
fn normals_of_axis_aligned_faces_are_exact() {
    let mut random = Random(4);
    let floor = aabb([-100.3, 100.7], [5.1, 7.9]);
    for _ in 0..3000 {
        let kind = random.pick(&Kind::ALL);
        let (shape, pose) = random.posed(kind, 0.5);
        let motion = [random.between(-20.0, 20.0), 20.0];
        let hit = at(&shape, pose).cast(motion, fixed(&floor)).unwrap().unwrap();
        assert_eq!(hit.normal, -Vec2::Y, "{shape:?} {pose:?}");
    }
}

/// Nothing overlaps before a hit, the shapes touch at it, and its normal opposes the motion.
/// Returns whether there was a hit from outside.
fn check_cast(mover: PlacedShape, motion: Vec2, target: PlacedShape) -> bool {
    let hit = mover.cast(motion, target).unwrap();
    let context = || format!("{mover:?} {motion:?} {target:?} {hit:?}");
    assert_eq!(hit.is_some_and(|hit| hit.started_inside), mover.overlaps(target), "{}", context());
    for t in (0..=16).map(|step| step as f32 / 16.0) {
        let free = hit.is_none_or(|hit| t < hit.t - 1e-4);
        assert!(!(free && shifted(mover, motion * t).overlaps(target)), "{t} {}", context());
    }
    let Some(hit) = hit.filter(|hit| !hit.started_inside) else { return false };
    assert!(hit.normal.dot(motion) < 0.0, "{}", context());
    assert!((hit.normal.length() - 1.0).abs() < 1e-5, "{}", context());
    for shape in [shifted(mover, motion * hit.t), target] {
        assert!(shape.distance(at(&Shape::point(), hit.point)).distance < 1e-4, "{}", context());
    }
    true
}

#[test]
fn casts_agree_with_overlap_tests() {
    let (mut random, mut hits) = (Random(5), 0);
    for kinds in Kind::pairs().flat_map(|kinds| [kinds; 60]) {
        let [a, b] = kinds.map(|kind| random.posed(kind, 4.0));
        let motion = b.1.position - a.1.position + random.point(3.0);
        hits += usize::from(check_cast(at(&a.0, a.1), motion, at(&b.0, b.1)));
    }
    assert!(hits > 1500);
}

#[test]
fn casts_agree_with_overlap_tests_through_ties_and_touches() {
    let (mut random, mut hits) = (Random(6), 0);
    for _ in 0..30_000 {
        let [a, b] = [(); 2].map(|()| random.lattice_shape());
        let (mover, motion) = (fixed(&a), random.lattice(4));
        let target = at(&b, Pose::new(random.lattice(4), random.quarter_turn()));
        if check_cast(mover, motion, target) {
            hits += 1;
            // A graze is no hit, so just past a hit there is overlap, unless neither has area.
            let t = mover.cast(motion, target).unwrap().unwrap().t;
            let probe = Vec2::new(0.013, 0.007);
            let has_area = |s: PlacedShape| s.contains(s.bounds().center() + probe).unwrap();
            if has_area(mover) || has_area(target) {
                assert!(shifted(mover, motion * (t + 1e-3)).overlaps(target), "{a:?} {target:?}");
            }
        }
    }
    assert!(hits > 2000);
}
