//! Far coordinates, extreme sizes, and shapes that only just touch.

use hitgrid::{Aabb, Pose, Ray, Shape, Vec2};

use crate::support::*;

#[test]
fn small_shapes_far_away_keep_their_size() {
    for far in [1e7, -1e9] {
        let [square, polygon] = box_and_polygon([-0.5, 0.5], [-0.5, 0.5]);
        let shapes = [square, polygon, Shape::circle(0.5)];
        for (a, b) in shapes.iter().flat_map(|a| shapes.iter().map(move |b| (a, b))) {
            let (a, b) = (at(a, [far, far]), at(b, [far, far]));
            assert!(a.bounds().overlaps(b.bounds()));
            assert_eq!(a.contact(b).map(|contact| contact.depth), Some(1.0));
        }
    }
}

#[test]
fn moving_both_shapes_far_away_changes_no_answer() {
    let mut random = Random(13);
    for kinds in Kind::pairs().flat_map(|kinds| [kinds; 20]) {
        let [a, b] = kinds.map(|kind| random.posed(kind, 0.0));
        let (offset, motion) = (random.lattice(3), random.point(5.0));
        let [near, far] = [Vec2::ZERO, Vec2::new(1.6e7, -1.6e7)].map(|origin| {
            let a = at(&a.0, Pose::new(origin, a.1.rotation));
            let b = at(&b.0, Pose::new(origin + offset, b.1.rotation));
            assert!(a.bounds().overlaps(b.bounds()) || !a.overlaps(b));
            let t = a.cast(motion, b).unwrap().map_or(-1.0, |hit| hit.t);
            [a.contact(b).map_or(-1.0, |contact| contact.depth), a.distance(b).distance, t]
        });
        let alike = near.iter().zip(far).all(|(near, far)| (near - far).abs() < 1e-5);
        assert!(alike, "{near:?} {far:?} {a:?} {b:?}");
    }
}

#[test]
fn a_box_placed_by_its_edges_keeps_them() {
    let edges = Aabb::new([0.1, -1e9], [16.3, 0.7]);
    let wall = Shape::aabb(edges);
    assert_eq!(fixed(&wall).bounds(), edges);
    for neighbor in &box_and_polygon([16.3, 17.0], [0.0, 1.0]) {
        assert!(!fixed(&wall).overlaps(fixed(neighbor)));
    }
    assert_eq!(fixed(&wall).contains([16.3, 0.0]), Ok(false));
    assert_eq!(fixed(&wall).contains([16.3f32.next_down(), 0.0]), Ok(true));
}

#[test]
fn one_float_decides_between_touching_and_overlapping() {
    let [square, polygon] = box_and_polygon([-0.3, 0.3], [-0.3, 0.3]);
    let capsule = Shape::capsule([0.0, -1.0], [0.0, 1.0], 0.3);
    for body in [square, polygon, capsule, Shape::circle(0.3)] {
        for wall in &box_and_polygon([0.0, 16.0], [0.0, 16.0]) {
            for (x, overlaps) in [(16.3, true), (16.3f32.next_up(), false)] {
                let (wall, body) = (fixed(wall), at(&body, [x, 8.0]));
                assert_eq!(
                    (wall.overlaps(body), body.contact(wall).is_some()),
                    (overlaps, overlaps)
                );
                assert!(wall.bounds().overlaps(body.bounds()) || !overlaps);
            }
        }
    }
}

#[test]
fn a_small_body_on_a_vast_floor_gets_an_exact_depth() {
    for floor in &box_and_polygon([-1e9, 1e9], [0.0, 1e9]) {
        let capsule = Shape::capsule([-1.0, 0.0], [1.0, 0.0], 0.5);
        let contact = fixed(floor).contact(at(&capsule, [3.0, -0.375])).unwrap();
        assert_eq!((contact.normal, contact.depth), (-Vec2::Y, 0.125));
        let hit = at(&capsule, [3.0, -4.5]).cast([0.0, 8.0], fixed(floor)).unwrap();
        assert_eq!(outcome(hit), Some((0.5, [0.0, -1.0])));
    }
}

#[test]
fn a_ray_from_far_away_hits_a_small_circle() {
    let hit = ray(&Shape::circle(0.5), [-1e9, 0.3], [1.0, 0.0]).unwrap();
    assert_near(hit.normal, [-0.8, 0.6], 1e-6);
    assert_near(hit.point, [-0.4, 0.3], 1e-6);
}

#[test]
fn shapes_at_the_moment_of_impact_keep_all_tests_in_agreement() {
    let (mut random, mut overlapping) = (Random(14), 0);
    for kinds in Kind::pairs().flat_map(|kinds| [kinds; 60]) {
        let [a, b] = kinds.map(|kind| random.posed(kind, 6.0));
        let (motion, target) = (b.1.position - a.1.position, at(&b.0, b.1));
        let hit = at(&a.0, a.1).cast(motion, target).unwrap();
        let Some(hit) = hit.filter(|hit| !hit.started_inside) else { continue };
        let mover = shifted(at(&a.0, a.1), motion * hit.t);
        let overlaps = mover.overlaps(target);
        overlapping += usize::from(overlaps);
        assert_eq!(target.contact(mover).is_some(), overlaps);
        assert!(mover.bounds().overlaps(target.bounds()) || !overlaps);
        let again = mover.cast(motion, target).unwrap().unwrap();
        assert!(again.started_inside == overlaps && again.t < 1e-4, "{mover:?} {target:?}");
    }
    assert!(overlapping > 500);
}

#[test]
fn extreme_values_give_finite_answers() {
    const VALUES: [f32; 9] = [0.0, -0.0, 1e-45, 1e-20, 1e-7, 1.0, -3.0, 1e9, -1e9];
    let mut random = Random(15);
    let point = |random: &mut Random| Vec2::new(random.pick(&VALUES), random.pick(&VALUES));
    for _ in 0..20_000 {
        let [a, b] = [(); 2].map(|()| {
            let [p, q, r, s] = [(); 4].map(|()| point(&mut random));
            let edges = Aabb::new(p, p).union(Aabb::new(q, q));
            let shape = match random.below(6) {
                0 => Ok(Shape::circle(p.x.abs())),
                1 => Ok(Shape::aabb(edges)),
                2 => Ok(Shape::capsule(p, q, r.x.abs())),
                3 => Shape::polygon([p, q, r, s]),
                4 => Shape::polyline([p, q, r, s]),
                _ => Ok(Shape::mask_in(random.pixels(3), edges)),
            };
            let turns = [random.quarter_turn(), random.rotation()];
            (shape.unwrap_or(Shape::point()), Pose::new(point(&mut random), random.pick(&turns)))
        });
        let (Ok(a), Ok(b)) = (a.0.at(a.1), b.0.at(b.1)) else { continue };
        let is_unit = |normal: Vec2| (normal.length() - 1.0).abs() < 1e-4;
        if let Some(contact) = a.contact(b) {
            let finite = contact.points().iter().all(|point| point.length().is_finite());
            let deep = contact.depth > 0.0 && contact.depth.is_finite();
            assert!(is_unit(contact.normal) && deep && finite, "{a:?} {b:?} {contact:?}");
        }
        assert!(a.distance(b).point_a.length().is_finite(), "{a:?} {b:?}");
        let motion = point(&mut random);
        let hits = [a.cast(motion, b), b.cast_ray(Ray::new(a.pose().position, motion))];
        for hit in hits.into_iter().filter_map(Result::unwrap) {
            let finite = hit.t.is_finite() && hit.point.length().is_finite();
            assert!(
                is_unit(hit.normal) && hit.t >= 0.0 && finite,
                "{a:?} {b:?} {motion:?} {hit:?}"
            );
        }
    }
}
