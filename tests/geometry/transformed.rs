//! Scaled, mirrored and sheared shapes.

use hitgrid::{PixelMask, Shape, ShapeView, Vec2};

use crate::random::Random;
use crate::support::*;

#[test]
fn a_point_is_in_the_image_just_if_it_was_in_the_shape() {
    /// Polygons stand in for ellipses, so points this near to the surface are not judged.
    const DOUBT: f32 = 0.02;
    let (mut random, mut inside) = (Random(5), 0);
    for kind in (0..100).flat_map(|_| Kind::ALL) {
        let (shape, _) = random.posed(kind, 0.0);
        let [a, b, c] = [(); 3].map(|()| random.between(0.5, 3.0) * random.pick(&[-1.0, 1.0]));
        let [x_axis, y_axis] = random
            .pick(&[[[a, 0.0], [0.0, b]], [[a, b], [-b, a]], [[a, b], [b, -a]], [[a, 0.0], [c, b]]])
            .map(Vec2::from);
        let image = shape.transformed(x_axis, y_axis).unwrap();
        for _ in 0..30 {
            let point = random.point(2.0);
            let around = [Vec2::ZERO, Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y];
            let answers = around.map(|step| fixed(&shape).contains(point + step * DOUBT).unwrap());
            if answers == [answers[0]; 5] {
                let found = fixed(&image).contains(x_axis * point.x + y_axis * point.y).unwrap();
                assert_eq!(found, answers[0], "{shape:?} by {x_axis:?}, {y_axis:?} at {point:?}");
                inside += usize::from(found);
            }
        }
    }
    assert!(inside > 2000, "{inside}");
}

#[test]
fn shapes_keep_their_quick_kinds_where_they_can() {
    let scaled = |shape: Shape, x: f32, y: f32| shape.transformed([x, 0.0], [0.0, y]).unwrap();
    assert_eq!(scaled(Shape::circle(2.0), -3.0, 3.0), Shape::circle(6.0));
    assert_eq!(scaled(Shape::circle(2.0), 0.0, 0.0), Shape::point());
    assert_eq!(scaled(Shape::circle(2.0), 1.0, 0.0), Shape::segment([-2.0, 0.0], [2.0, 0.0]));
    assert_eq!(scaled(aabb([1.0, 2.0], [3.0, 4.0]), -2.0, 0.5), aabb([-4.0, -2.0], [1.5, 2.0]));
    let mask = scaled(Shape::mask(PixelMask::from_rows(&["#."]).unwrap()), -4.0, 2.0);
    assert!(matches!(mask.view(), ShapeView::Mask { pixels, .. } if pixels.is_solid(1, 0)));
}

#[test]
fn a_bad_axis_shape_or_result_is_named() {
    let message =
        |shape: Shape, x: f32| shape.transformed([x, 0.0], [0.0, 1.0]).unwrap_err().to_string();
    assert!(message(Shape::circle(1.0), f32::NAN).contains("x_axis"));
    assert!(message(Shape::circle(-1.0), -1.0).contains("negative"));
    assert!(message(Shape::circle(1e5), 1e5).contains("limit"));
}
