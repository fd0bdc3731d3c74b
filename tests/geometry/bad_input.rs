//! Values that break the rules get an error that names the cause.

use std::fmt::Debug;
use std::iter;

use hitgrid::{Aabb, Error, PixelMask, Pose, Ray, Rotation, Shape};

use crate::support::*;

#[track_caller]
fn assert_refused(result: Result<impl Debug, Error>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_bad_number_is_refused_wherever_it_is_given() {
    let pixel = PixelMask::from_rows(&["#"]).unwrap();
    let circle = Shape::circle(1.0);
    for (bad, cause) in [(f32::NAN, "finite"), (f32::INFINITY, "finite"), (3e9, "limit")] {
        for shape in [
            Shape::circle(bad),
            Shape::rectangle([1.0, bad]),
            aabb([0.0, bad], [0.0, 1.0]),
            Shape::capsule([0.0, 0.0], [1.0, 0.0], bad),
            Shape::segment([0.0, 0.0], [bad, 0.0]),
            Shape::mask_in(pixel.clone(), Aabb::new([0.0, 0.0], [bad, 1.0])),
        ] {
            assert_refused(shape.at([0.0, 0.0]), cause);
            assert_refused(Shape::compound([(shape, [0.0, 0.0])]), cause);
        }
        let points = [[0.0, 0.0], [1.0, 0.0], [0.0, bad]];
        assert_refused(Shape::polygon(points), cause);
        assert_refused(Shape::convex_hull(points), cause);
        assert_refused(Shape::polyline(points), cause);
        assert_refused(circle.at([bad, 0.0]), cause);
        let placed = fixed(&circle);
        assert_refused(placed.contains([0.0, bad]), cause);
        assert_refused(placed.cast([bad, 0.0], placed), cause);
        assert_refused(placed.cast_both([0.0, 0.0], placed, [bad, 0.0]), cause);
        assert_refused(placed.cast_ray(Ray::new([bad, 0.0], [1.0, 0.0])), cause);
        assert_refused(placed.cast_ray(Ray::new([0.0, 0.0], [1.0, bad])), cause);
    }
    for rotation in [Rotation::from_radians(f32::NAN), Rotation::from_degrees(f32::INFINITY)] {
        assert_refused(circle.at(Pose::new([0.0, 0.0], rotation)), "rotation");
    }
    for max_t in [-1.0, f32::NAN] {
        let ray = Ray::new([0.0, 0.0], [1.0, 0.0]).with_max_t(max_t);
        assert_refused(fixed(&circle).cast_ray(ray), "max_t");
    }
}

#[test]
fn negative_and_empty_shapes_are_refused() {
    assert_refused(Shape::circle(-1.0).at([0.0, 0.0]), "radius is negative");
    assert_refused(Shape::rectangle([1.0, -1.0]).at([0.0, 0.0]), "min_y is above max_y");
    let flat = Shape::mask_in(PixelMask::from_rows(&["#"]).unwrap(), Aabb::default());
    assert_refused(flat.at([0.0, 0.0]), "above zero");
    assert_refused(Shape::polyline([[0.0, 0.0]]), "two or more");
    assert_refused(Shape::compound(iter::empty::<(Shape, Pose)>()), "one or more");
    assert_refused(Shape::compound([(aabb([0.0, 9e8], [0.0, 1.0]), [9e8, 0.0])]), "limit");
}

#[test]
fn lists_have_limits_and_an_endless_one_is_an_error() {
    assert_refused(Shape::polygon(iter::repeat([0.0, 0.0])), "limit of 8192");
    assert_refused(Shape::polyline(iter::repeat([0.0, 0.0])), "limit of 1048576");
    assert_refused(Shape::compound(iter::repeat((Shape::point(), [0.0, 0.0]))), "limit");
    let parabola = |count| (0..count).map(|x| [x as f32, (x * x) as f32]);
    assert_refused(Shape::convex_hull(parabola(Shape::MAX_CONVEX_POINTS + 1)), "limit of 256");
    let largest = Shape::convex_hull(parabola(Shape::MAX_CONVEX_POINTS)).unwrap();
    assert!(fixed(&largest).overlaps(fixed(&largest)));
}

#[test]
fn a_ray_may_span_the_whole_range_of_coordinates() {
    let across = Ray::between([-1e9, 0.0], [1e9, 0.0]);
    assert_eq!(fixed(&Shape::circle(1.0)).cast_ray(across).unwrap().map(|hit| hit.t), Some(0.5));
}
