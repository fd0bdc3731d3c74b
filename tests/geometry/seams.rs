//! A compound is one solid.

use hitgrid::{PixelMask, Pose, Ray, Rotation, Shape, Vec2};

use crate::support::*;

/// The square from -2 to 2, cut up in several ways.
fn cut_squares() -> [Shape; 4] {
    let quarters = [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]];
    let rim =
        [[-2.0, -2.0], [-2.0, 0.0], [-2.0, 2.0], [0.0, 2.0], [2.0, 2.0], [2.0, 0.0], [2.0, -2.0]];
    let fan = rim.windows(2).map(|edge| Shape::polygon([[0.0, -2.0], edge[0], edge[1]]).unwrap());
    let (low, high, whole) = ([-2.0, 0.0], [0.0, 2.0], [-2.0, 2.0]);
    [
        Shape::compound(quarters.map(|center| (Shape::rectangle([2.0, 2.0]), center))).unwrap(),
        compound(fan),
        compound([aabb(whole, low), aabb([-2.0, 1.0], high), aabb([1.0, 2.0], high)]),
        compound([aabb([-2.0, 1.0], whole), aabb([-1.0, 2.0], whole)]),
    ]
}

#[test]
fn a_square_cut_into_parts_acts_as_the_whole() {
    let (mut random, whole) = (Random(7), Shape::rectangle([4.0, 4.0]));
    for cut in &cut_squares() {
        for _ in 0..6000 {
            let pose =
                Pose::new(random.pick(&[Vec2::ZERO, Vec2::new(1e7, -1e7)]), random.quarter_turn());
            let (whole, cut) = (at(&whole, pose), at(cut, pose));
            let shape = if random.below(3) == 0 { Shape::point() } else { random.lattice_shape() };
            let (body, motion) =
                (at(&shape, pose.position + random.lattice(5)), random.lattice(3) * 3.0);
            let context = || format!("{body:?} {motion:?} {cut:?}");
            assert_eq!(cut.overlaps(body), whole.overlaps(body), "{}", context());
            assert_eq!(body.contact(cut).is_some(), whole.overlaps(body), "{}", context());
            if whole.overlaps(body) {
                continue;
            }
            assert!((cut.distance(body).distance - whole.distance(body).distance).abs() < 1e-5);
            for [found, expected] in [
                [cut, whole].map(|target| outcome(body.cast(motion, target).unwrap())),
                [cut, whole].map(|mover| outcome(mover.cast(motion, body).unwrap())),
            ] {
                assert_eq!(found.is_some(), expected.is_some(), "{}", context());
                if let (Some((t, normal)), Some((expected_t, expected_normal))) = (found, expected)
                {
                    assert!((t - expected_t).abs() < 1e-6, "{}", context());
                    // At a corner, two faces may be equally near to y.
                    assert!(
                        (normal[1].abs() - expected_normal[1].abs()).abs() < 1e-6,
                        "{normal:?} {expected_normal:?} {}",
                        context()
                    );
                }
            }
        }
    }
}

#[test]
fn rays_aimed_at_the_seams_of_a_turned_solid_hit_its_outer_face() {
    let mut random = Random(8);
    for cut in &cut_squares() {
        for _ in 0..1000 {
            let pose = Pose::new([0.0, 0.0], random.rotation());
            let from = pose.to_world([random.pick(&[0.0, 0.0, 1.5, -3.0]), -8.0]);
            let aimed = Ray::new(from, pose.to_world([0.0, -2.0]) - from);
            let hit = at(cut, pose).cast_ray(aimed).unwrap().unwrap();
            assert!((hit.t - 1.0).abs() < 1e-5);
            assert_near(hit.normal, pose.rotation.apply(-Vec2::Y), 1e-5);
        }
    }
}

#[test]
fn nothing_leaks_between_parts_that_meet_at_a_corner() {
    let diagonal = compound([aabb([20.0, 30.0], [10.0, 20.0]), aabb([10.0, 20.0], [20.0, 30.0])]);
    assert_eq!(outcome(ray(&diagonal, [5.0, 5.0], [1.0, 1.0])), Some((15.0, [0.0, -1.0])));
    assert_eq!(outcome(ray(&diagonal, [5.0, 20.0], [1.0, 0.0])), Some((15.0, [-1.0, 0.0])));
    assert!(!fixed(&diagonal).contains([20.0, 20.0]).unwrap());
    let beads = Shape::compound([-1.0, 1.0].map(|x| (Shape::circle(1.0), [x, 0.0]))).unwrap();
    assert_eq!(outcome(ray(&beads, [0.0, -5.0], [0.0, 1.0])), Some((5.0, [0.0, -1.0])));
}

#[test]
fn a_body_passes_a_gap_of_its_own_width() {
    let shaft = compound([aabb([0.0, 16.0], [16.0, 64.0]), aabb([32.0, 48.0], [16.0, 64.0])]);
    for body in
        [Shape::rectangle([16.0; 2]), Shape::circle(8.0), Shape::segment([-8.0, 0.0], [8.0, 0.0])]
    {
        assert_eq!(at(&body, [24.0, 0.0]).cast([0.0, 90.0], fixed(&shaft)), Ok(None));
        assert!(!at(&body, [24.0, 40.0]).overlaps(fixed(&shaft)));
    }
}

#[test]
fn a_ray_is_stopped_at_a_polylines_joint_unless_it_grazes() {
    let crossing = |points: &[[f32; 2]]| {
        let line = Shape::polyline(points.iter().copied()).unwrap();
        ray(&line, [0.0, 0.0], [1.0, 0.0]).map(|hit| hit.t)
    };
    assert_eq!(crossing(&[[3.0, -1.0], [4.0, 0.0], [3.0, 1.0]]), Some(4.0));
    assert_eq!(crossing(&[[3.0, 1.0], [4.0, 0.0], [5.0, 1.0]]), None);
    assert_eq!(crossing(&[[4.0, -1.0], [4.0, 0.0], [6.0, 0.0], [6.0, 1.0]]), Some(6.0));
    assert_eq!(crossing(&[[4.0, 1.0], [4.0, 0.0], [6.0, 0.0], [6.0, 1.0]]), None);
}

#[test]
fn no_ray_escapes_a_closed_polyline() {
    let mut random = Random(9);
    for _ in 0..200 {
        let corners: Vec<Vec2> = (0..9)
            .map(|corner| {
                Rotation::from_degrees(40.0 * corner as f32).apply([random.between(2.0, 9.0), 0.0])
            })
            .collect();
        let fence = Shape::polyline(corners.iter().chain(&corners[..1]).copied()).unwrap();
        let pose =
            Pose::new([0.0, 0.0], random.pick(&[Rotation::IDENTITY, Rotation::from_radians(1.0)]));
        for &corner in &corners {
            let hit = at(&fence, pose).cast_ray(Ray::new([0.0, 0.0], pose.to_world(corner)));
            assert!((hit.unwrap().unwrap().t - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn a_masks_rows_are_one_solid() {
    let steps = Shape::mask(PixelMask::from_rows(&["##..", "####"]).unwrap());
    assert_eq!(outcome(ray(&steps, [-5.0, 0.0], [1.0, 0.0])), Some((3.0, [-1.0, 0.0])));
    assert_eq!(outcome(ray(&steps, [5.0, 0.0], [-1.0, 0.0])), Some((5.0, [1.0, 0.0])));
    assert_eq!(outcome(ray(&steps, [-3.0, -1.0], [1.0, 1.0])), Some((1.0, [-1.0, 0.0])));
    assert!(fixed(&steps).contains([-1.0, 0.0]).unwrap());
    assert!(!fixed(&steps).contains([1.0, 0.0]).unwrap());
    assert!(!fixed(&steps).contains([0.0, 0.0]).unwrap());
}
