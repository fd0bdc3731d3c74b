//! Rotations, poses, sides and the view of a shape.

use hitgrid::{Aabb, Pose, Rotation, Shape, ShapeView, Side, Sides, Vec2};

use crate::support::*;

#[test]
fn quarter_turns_are_exact() {
    for (degrees, x_axis) in
        [(90.0, Vec2::Y), (180.0, -Vec2::X), (-90.0, -Vec2::Y), (3600.0, Vec2::X)]
    {
        assert_eq!(Rotation::from_degrees(degrees).apply(Vec2::X), x_axis);
    }
    let (plank, turn) = (aabb([0.0, 32.0], [-16.0, 0.0]), Rotation::from_degrees(90.0));
    let bounds = at(&plank, Pose::new([40.0, 100.0], turn)).bounds();
    assert_eq!(bounds, Aabb::new([40.0, 100.0], [56.0, 132.0]));
}

#[test]
fn rotations_chain_and_undo() {
    let step = Rotation::from_degrees(0.1);
    let chained = (0..3000).fold(Rotation::IDENTITY, |total, _| total.then(step));
    assert_near(chained.apply(Vec2::X), [0.5, -0.75f32.sqrt()], 1e-4);
    assert!((chained.inverse().radians() - 60f32.to_radians()).abs() < 1e-4);
    let pose = Pose::new([3.0, 4.0], Rotation::from_direction([3.0, 4.0]).unwrap());
    assert_near(pose.to_world([5.0, 0.0]), [6.0, 8.0], 1e-6);
    assert_near(pose.to_local([6.0, 8.0]), [5.0, 0.0], 1e-6);
    assert_eq!(Rotation::from_direction([0.0, 0.0]), None);
}

#[test]
fn sides_form_sets_and_face_their_normals() {
    for side in Side::ALL {
        assert_eq!(Side::facing(side.normal()), side);
        assert_eq!(side.opposite().normal(), -side.normal());
    }
    assert_eq!(Side::facing([1.0, -1.0]), Side::MinY);
    let corner = Side::MinY | Side::MaxX;
    assert_eq!((!corner).iter().collect::<Vec<_>>(), [Side::MinX, Side::MaxY]);
    assert!((corner & Side::MinX).is_empty());
    assert_eq!(Sides::from_iter(Side::ALL), Sides::ALL);
}

#[test]
fn a_compound_flattens_its_parts_and_applies_their_poses() {
    let inner = Shape::polyline([[0.0, 0.0], [1.0, 0.0], [1.0, 2.0]]).unwrap();
    let pose = Pose::new([10.0, 0.0], Rotation::from_degrees(90.0));
    let parts = [inner, Shape::circle(1.0), Shape::rectangle([4.0, 2.0])];
    let outer = Shape::compound(parts.map(|part| (part, pose))).unwrap();
    let ShapeView::Compound(parts) = outer.view() else { panic!("{outer:?}") };
    let expected = [
        ShapeView::Segment([Vec2::new(10.0, 0.0), Vec2::new(10.0, 1.0)]),
        ShapeView::Segment([Vec2::new(10.0, 1.0), Vec2::new(8.0, 1.0)]),
        ShapeView::Circle { center: Vec2::new(10.0, 0.0), radius: 1.0 },
        ShapeView::Box(Aabb::new([9.0, -2.0], [11.0, 2.0])),
    ];
    assert_eq!(parts.iter().map(Shape::view).collect::<Vec<_>>(), expected);
}

#[cfg(feature = "mint")]
#[test]
fn mint_points_and_vectors_convert_both_ways() {
    let (point, vector) = (mint::Point2 { x: 1.0, y: 2.0 }, mint::Vector2 { x: 3.0, y: 4.0 });
    assert_eq!(Vec2::from(point), Vec2::new(1.0, 2.0));
    assert_eq!(Vec2::from(vector), Vec2::new(3.0, 4.0));
    assert_eq!(mint::Point2::from(Vec2::new(1.0, 2.0)), point);
    assert_eq!(mint::Vector2::from(Vec2::new(3.0, 4.0)), vector);
    assert!(Shape::circle(3.0).at(Vec2::from(point)).unwrap().contains(vector).unwrap());
}
