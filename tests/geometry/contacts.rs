//! Overlap, contact and distance.

use hitgrid::{Aabb, Bodies, Detector, PlacedShape, Shape, Strategy, Vec2};

use crate::support::*;

fn way_out(a: PlacedShape, b: PlacedShape) -> ([f32; 2], f32) {
    assert!(a.overlaps(b));
    let contact = a.contact(b).unwrap();
    (contact.normal.into(), contact.depth)
}

#[test]
fn a_shape_wholly_inside_another_gets_the_shortest_way_out() {
    for outer in &box_and_polygon([0.0, 20.0], [0.0, 10.0]) {
        assert_eq!(way_out(fixed(outer), at(&Shape::circle(1.0), [17.0, 4.0])), ([1.0, 0.0], 4.0));
        for inner in &box_and_polygon([2.0, 4.0], [4.0, 7.0]) {
            assert_eq!(way_out(fixed(outer), fixed(inner)), ([-1.0, 0.0], 4.0));
            assert_eq!(way_out(fixed(inner), fixed(outer)), ([1.0, 0.0], 4.0));
        }
    }
}

#[test]
fn the_order_of_a_triangles_corners_changes_nothing() {
    let corners = [[0.0, 0.0], [12.0, 0.0], [0.0, 9.0]];
    for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
        let triangle = Shape::polygon(order.map(|index| corners[index])).unwrap();
        assert_eq!(triangle, Shape::convex_hull(corners).unwrap());
        let against =
            |radius, center| way_out(fixed(&triangle), at(&Shape::circle(radius), center));
        assert_eq!(against(2.0, [7.0, 5.0]), ([0.6, 0.8], 1.0));
        assert_eq!(against(1.0, [3.0, 2.0]), ([0.0, -1.0], 3.0));
        assert!(!fixed(&triangle).overlaps(at(&Shape::circle(1.0), [7.0, 5.0])));
    }
}

#[test]
fn concentric_round_shapes_part_along_x() {
    let stub = Shape::capsule([1.0, 1.0], [1.0, 1.0], 2.0);
    let circle = Shape::circle(1.0);
    assert_eq!(way_out(fixed(&circle), fixed(&circle)), ([1.0, 0.0], 2.0));
    assert_eq!(way_out(fixed(&stub), at(&circle, [1.0, 1.0])), ([1.0, 0.0], 3.0));
}

#[test]
fn capsules_in_line_meet_at_their_ends() {
    let capsule = Shape::capsule([-1.0, 0.0], [1.0, 0.0], 0.5);
    assert_eq!(way_out(fixed(&capsule), at(&capsule, [2.75, 0.0])), ([1.0, 0.0], 0.25));
    assert!(!fixed(&capsule).overlaps(at(&capsule, [3.0, 0.0])));
    assert_eq!(fixed(&capsule).distance(at(&capsule, [5.0, 0.0])).distance, 2.0);
}

#[test]
fn segments_overlap_only_where_they_cross() {
    let level = Shape::segment([0.0, 0.0], [4.0, 0.0]);
    let upright = Shape::segment([0.0, 0.0], [0.0, 4.0]);
    assert_eq!(way_out(fixed(&level), at(&upright, [2.0, -1.0])), ([0.0, 1.0], 1.0));
    assert!(!fixed(&level).overlaps(at(&upright, [2.0, 0.0])));
    assert!(!fixed(&level).overlaps(at(&level, [1.0, 0.0])));
    assert!(!fixed(&level).contains([2.0, 0.0]).unwrap());
}

#[test]
fn flat_faces_give_two_points_and_a_corner_gives_one() {
    let points = |floor: &Shape, body: &Shape| {
        let contact = fixed(floor).contact(fixed(body)).unwrap();
        let mut points: Vec<[f32; 2]> = contact.points().iter().map(|&p| p.into()).collect();
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        points
    };
    for floor in &box_and_polygon([0.0, 10.0], [-4.0, 0.0]) {
        for body in &box_and_polygon([8.0, 12.0], [-0.5, 3.0]) {
            assert_eq!(points(floor, body), [[8.0, -0.25], [10.0, -0.25]]);
        }
        let lying = Shape::capsule([2.0, 0.5], [5.0, 0.5], 1.0);
        assert_eq!(points(floor, &lying), [[2.0, -0.25], [5.0, -0.25]]);
        let standing = Shape::capsule([2.0, 0.5], [2.0, 5.0], 1.0);
        assert_eq!(points(floor, &standing), [[2.0, -0.25]]);
        let spike = Shape::polygon([[5.0, -0.5], [6.0, 3.0], [4.0, 3.0]]).unwrap();
        assert_eq!(points(floor, &spike), [[5.0, -0.25]]);
    }
}

#[test]
fn a_contact_names_the_deepest_parts() {
    let parts = [0.0, 10.0, 11.5].map(|x| (Shape::circle(1.0), [x, 0.0]));
    let row = Shape::compound(parts).unwrap();
    let contact = fixed(&row).contact(at(&row, [12.0, 0.0])).unwrap();
    assert_eq!((contact.part_a(), contact.part_b(), contact.depth), (2, 0, 1.5));
    let swapped = contact.swapped();
    assert_eq!((swapped.part_a(), swapped.part_b(), swapped.normal), (0, 2, -Vec2::X));
}

/// The depth frees the shape and nothing shorter does, and the points lie in the overlap.
fn check_way_out(a: PlacedShape, b: PlacedShape) {
    const SLACK: f32 = 1e-4;
    assert_eq!(a.overlaps(b), b.overlaps(a), "{a:?} {b:?}");
    assert_eq!(a.overlaps(b), a.contact(b).is_some(), "{a:?} {b:?}");
    let Some(contact) = a.contact(b) else {
        let near = a.distance(b);
        let off = |shape: PlacedShape, point| shape.distance(at(&Shape::point(), point)).distance;
        assert!(off(a, near.point_a).max(off(b, near.point_b)) < SLACK, "{a:?} {b:?} {near:?}");
        return assert!(((near.point_b - near.point_a).length() - near.distance).abs() < SLACK);
    };
    assert!(a.bounds().overlaps(b.bounds()), "{a:?} {b:?}");
    assert!((contact.normal.length() - 1.0).abs() < 1e-5);
    assert!(!a.overlaps(shifted(b, contact.normal * (contact.depth + SLACK))), "{a:?} {b:?}");
    for turn in (0..16).filter(|_| contact.depth > SLACK) {
        let direction = hitgrid::Rotation::from_degrees(22.5 * turn as f32).apply(contact.normal);
        assert!(a.overlaps(shifted(b, direction * (contact.depth - SLACK))), "{a:?} {b:?}");
    }
    for (&point, shape) in contact.points().iter().flat_map(|point| [(point, a), (point, b)]) {
        let off = shape.distance(at(&Shape::point(), point)).distance;
        assert!(off <= contact.depth * 0.5 + SLACK, "{a:?} {b:?} {contact:?}");
    }
}

#[test]
fn a_contact_is_the_shortest_way_out() {
    let mut random = Random(1);
    for _ in 0..10_000 {
        let kinds = [(); 2].map(|()| random.pick(Kind::CONVEX));
        let [a, b] = kinds.map(|kind| random.posed(kind, 1.5));
        check_way_out(at(&a.0, a.1), at(&b.0, b.1));
    }
}

#[test]
fn ties_and_shapes_without_area_get_the_shortest_way_out_too() {
    let mut random = Random(2);
    for _ in 0..30_000 {
        let [a, b] = [(); 2].map(|()| random.lattice_shape());
        let pose = hitgrid::Pose::new(random.lattice(3), random.quarter_turn());
        check_way_out(fixed(&a), at(&b, pose));
    }
}

#[test]
fn circles_and_boxes_get_the_detectors_bits() {
    let mut random = Random(3);
    let mut detector = Detector::new(Strategy::BruteForce);
    let mut contacts = 0;
    for _ in 0..2000 {
        let columns = [(); 2].map(|()| {
            let (min, size) = (random.point(1.0), [(); 2].map(|()| random.between(0.0, 1.5)));
            [[min.x], [min.y], [size[0]], [min.x + size[0]], [min.y + size[1]]]
        });
        let [a, b] = columns.each_ref().map(|[x, y, radius, max_x, max_y]| {
            if random.below(2) == 0 {
                (Bodies::circles(x, y, radius), Shape::circle(radius[0]), [x[0], y[0]])
            } else {
                let edges = Aabb::new([x[0], y[0]], [max_x[0], max_y[0]]);
                (Bodies::boxes(x, y, max_x, max_y), Shape::aabb(edges), [0.0; 2])
            }
        });
        let expected = detector.contacts_between(a.0, b.0).unwrap().first();
        let found = at(&a.1, a.2).contact(at(&b.1, b.2));
        assert_eq!(found.map(|c| (c.normal, c.depth)), expected.map(|c| (c.normal, c.depth)));
        contacts += usize::from(found.is_some());
    }
    assert!(contacts > 500);
}
