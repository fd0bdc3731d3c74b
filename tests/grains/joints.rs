//! One contact for each distinct face, in cases that are worked out by hand.

use std::f32::consts::TAU;

use hitgrid::{Pose, Rotation, SegmentId, Vec2, Wall, WallContact, Walls};

use crate::support::{Circles, Random};

fn contacts(walls: &[Wall], [x, y]: [f32; 2], radius: f32) -> Vec<WallContact> {
    Walls::new(walls.to_vec()).unwrap().contacts(&[x], &[y], &[radius]).unwrap().to_vec()
}

/// Checks the normal and depth of each contact of a disc of radius 1.
#[track_caller]
fn expect(walls: &[Wall], center: [f32; 2], expected: &[([f32; 2], f32)]) {
    let found = contacts(walls, center, 1.0);
    assert_eq!(found.len(), expected.len(), "{found:?}");
    for (contact, &(normal, depth)) in found.iter().zip(expected) {
        let error = (contact.normal - normal.into()).length() + (contact.depth - depth).abs();
        assert!(error < 1e-6, "{found:?}");
    }
}

#[test]
fn a_concave_corner_gives_two_contacts() {
    let corner = [Wall::polyline([[0.0, 5.0], [0.0, 0.0], [5.0, 0.0]])];
    expect(&corner, [0.99, 0.98], &[([1.0, 0.0], 0.01), ([0.0, 1.0], 0.02)]);
    let shallow = [Wall::polyline([[-5.0, 0.9], [0.0, 0.0], [5.0, 0.9]])];
    assert_eq!(contacts(&shallow, [0.0, 0.9], 1.0).len(), 2);
    assert_eq!(contacts(&shallow, [0.3, 0.9], 1.0).len(), 1);
}

#[test]
fn a_straight_joint_gives_one_contact_with_one_face() {
    let (left, middle, right) = ([-5.0, 0.0], [0.0, 0.0], [5.0, 0.0]);
    let floors = [
        vec![Wall::polyline([left, middle, right])],
        vec![Wall::polyline([left, middle, middle, right])],
        vec![Wall::segment(left, middle), Wall::segment(right, [-0.0, 0.0])],
        vec![Wall::segment(left, right), Wall::segment(left, right)],
        vec![Wall::outline([left, middle, right])],
    ];
    for floor in floors {
        for x in [-0.05, 0.0, 0.05] {
            expect(&floor, [x, 0.99], &[([0.0, 1.0], 0.01)]);
            assert_eq!(contacts(&floor, [x, 0.99], 1.0)[0].face, SegmentId::new(0, 0));
        }
    }
    let overlapping = [Wall::segment(left, [0.1, 0.0]), Wall::segment([-0.1, 0.0], right)];
    for x in [-0.2, 0.0, 0.2] {
        expect(&overlapping, [x, 0.5], &[([0.0, 1.0], 0.5)]);
    }
}

#[test]
fn a_convex_corner_gives_one_contact() {
    let square = [Wall::outline([[0.0, 0.0], [5.0, 0.0], [5.0, 5.0], [0.0, 5.0]])];
    expect(&square, [-0.3, -0.4], &[([-0.6, -0.8], 0.5)]);
    expect(&square, [0.1, -0.5], &[([0.0, -1.0], 0.5)]);
    expect(&square, [-0.5, 0.0], &[([-1.0, 0.0], 0.5)]);
    expect(&square, [0.5, 0.75], &[([0.0, 1.0], 0.25), ([1.0, 0.0], 0.5)]);
}

#[test]
fn a_t_junction_is_flat_on_one_side_and_a_corner_on_the_other() {
    for miss in [0.0, 3e-7, -3e-7] {
        let tee = [Wall::segment([-5.0, 0.0], [5.0, 0.0]), Wall::segment([0.0, miss], [0.0, 5.0])];
        for x in [0.0, 1e-4, 0.05, 0.5] {
            expect(&tee, [x, -0.5], &[([0.0, -1.0], 0.5)]);
        }
        expect(&tee, [0.75, 0.5], &[([0.0, 1.0], 0.5), ([1.0, 0.0], 0.25)]);
    }
}

#[test]
fn a_hidden_face_gives_no_contact_but_the_lips_of_a_gap_give_one_each() {
    let plate = [Wall::outline([[-5.0, 0.0], [5.0, 0.0], [5.0, 0.3], [-5.0, 0.1]])];
    expect(&plate, [0.0, -0.5], &[([0.0, -1.0], 0.5)]);
    let gap = [Wall::segment([-5.0, 0.0], [-0.3, 0.0]), Wall::segment([0.3, 0.0], [5.0, 0.0])];
    expect(&gap, [0.0, 0.4], &[([0.6, 0.8], 0.5), ([-0.6, 0.8], 0.5)]);
}

#[test]
fn a_center_on_a_wall_or_a_joint_gets_the_perpendicular() {
    let bent = [Wall::polyline([[-6.0, -8.0], [0.0, 0.0], [0.0, 0.0], [5.0, 0.0]])];
    expect(&bent, [3.0, 0.0], &[([0.0, 1.0], 1.0)]);
    expect(&bent, [5.0, 0.0], &[([0.0, 1.0], 1.0)]);
    expect(&bent, [-3.0, -4.0], &[([-0.8, 0.6], 1.0)]);
    expect(&bent, [0.0, 0.0], &[([-0.8, 0.6], 1.0)]);
    let slot = [Wall::segment([0.0, 0.0], [4.0, 0.0]), Wall::segment([0.0, -0.5], [4.0, -0.5])];
    expect(&slot, [2.0, 0.0], &[([0.0, 1.0], 1.0), ([0.0, 1.0], 0.5)]);
    let mut peg = Walls::new([Wall::segment([0.0, 0.0], [0.0, 0.0])]).unwrap();
    peg.set_pose(Pose::new([2.0, 2.0], Rotation::from_degrees(90.0))).unwrap();
    assert_eq!(peg.contacts(&[2.0], &[2.0], &[1.0]).unwrap()[0].normal, Vec2::X);
}

#[test]
fn touching_is_not_overlapping_however_long_the_wall() {
    for length in (1..60).map(|at| at as f32 * 0.7).chain([1e9]) {
        let mut floor = Walls::new([Wall::segment([-length, 0.0], [length, 0.0])]).unwrap();
        let (xs, ys) = ([0.1; 3], [0.3, 0.3f32.next_down(), 0.0]);
        let contacts = floor.contacts(&xs, &ys, &[0.3, 0.3, 0.0]).unwrap();
        assert_eq!(contacts.iter().map(|one| one.body.get()).collect::<Vec<_>>(), [1]);
        let near = floor.nearest(&xs, &ys, 0.3).unwrap();
        assert_eq!(near.iter().map(|one| one.body.get()).collect::<Vec<_>>(), [1, 2]);
    }
}

#[test]
fn a_slope_whose_points_were_rounded_is_one_face() {
    let mut random = Random(3);
    for _ in 0..20 {
        let (start, way) = (random.point(1_000.0), random.point(1.0).normalized().unwrap());
        let joint = |at: usize| start + way * (at as f32 * 0.37);
        let mut slope = Walls::new([Wall::polyline((0..200).map(joint))]).unwrap();
        let Circles { xs, ys, radii } =
            (0..200).map(|at| (joint(at) + way.perpendicular() * 0.9, 1.0)).collect();
        let contacts = slope.contacts(&xs, &ys, &radii).unwrap();
        assert!(contacts.iter().map(|one| one.body.get()).eq(0..200));
        assert!(contacts.iter().all(|one| one.face == SegmentId::new(0, 0)));
    }
}

#[test]
fn two_contacts_with_one_smooth_curve_have_different_faces() {
    let hourglass = [Wall::outline((0..20_000).map(|at| {
        let (sin, cos) = (TAU * at as f32 / 20_000.0).sin_cos();
        [30.0 * cos, sin * (1.0 + 30.0 * cos * cos)]
    }))];
    let [first, second] = contacts(&hourglass, [0.0, 0.0], 1.1)[..] else { panic!("not two") };
    assert!(first.normal.y < -0.999 && second.normal.y > 0.999);
    assert_ne!(first.face, second.face);
}

#[test]
fn f64_walls_and_circles_are_not_rounded() {
    let floor = Wall::polyline_f64([[500_000.0, 5_400_000.2], [500_010.0, 5_400_000.2]]);
    let mut walls = Walls::new([floor]).unwrap();
    let (xs, ys) = ([500_005.0], [5_400_000.4]);
    let [contact] = *walls.contacts_f64(&xs, &ys, &[0.25]).unwrap() else { panic!("not one") };
    assert!((contact.depth - 0.05).abs() < 1e-8);
    assert_eq!((contact.point, contact.normal), ([500_005.0, 5_400_000.2], [0.0, 1.0]));
    assert!((walls.nearest_f64(&xs, &ys, 1.0).unwrap()[0].distance - 0.2).abs() < 1e-8);

    walls.set_pose_f64([0.0, 1e8 + 0.1], 0.0).unwrap();
    let near = walls.nearest_f64(&xs, &[1e8 + ys[0]], 1.0).unwrap();
    assert!((near[0].distance - 0.1).abs() < 1e-7);
    assert!(walls.set_pose_f64([0.0; 2], f64::NAN).is_err());
    assert!(walls.contacts_f64(&xs, &[f64::NAN], &[1.0]).is_err());
}
