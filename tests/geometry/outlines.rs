//! Polygons from lists of points.

use hitgrid::{Rotation, Shape, ShapeView, Vec2};

use crate::support::*;

fn signed_area(points: &[Vec2]) -> f32 {
    let next = points.iter().cycle().skip(1);
    points.iter().zip(next).map(|(a, &b)| f64::from(a.cross(b))).sum::<f64>() as f32 * 0.5
}

fn area(shape: &Shape) -> f32 {
    match shape.view() {
        ShapeView::Polygon(points) => signed_area(points),
        ShapeView::Compound(parts) => parts.iter().map(area).sum(),
        other => panic!("{other:?}"),
    }
}

fn part_count(shape: &Shape) -> usize {
    if let ShapeView::Compound(parts) = shape.view() { parts.len() } else { 1 }
}

fn encloses(outline: &[Vec2], point: Vec2) -> bool {
    let crossings = outline.iter().zip(outline.iter().cycle().skip(1)).filter(|&(a, b)| {
        (a.y > point.y) != (b.y > point.y)
            && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
    });
    crossings.count() % 2 == 1
}

fn points(coordinates: &[[i16; 2]]) -> Vec<Vec2> {
    coordinates.iter().map(|point| point.map(f32::from).into()).collect()
}

#[test]
fn repeated_and_collinear_points_are_dropped() {
    let outline = points(&[[0, 0], [3, 0], [6, 0], [6, 4], [6, 4], [0, 4]]);
    let [_, plain] = box_and_polygon([0.0, 6.0], [0.0, 4.0]);
    for shape in [Shape::polygon(outline.clone()), Shape::convex_hull(outline)] {
        assert_eq!(shape.as_ref().map(area), Ok(24.0));
        assert_eq!(shape, Ok(plain.clone()));
    }
}

#[test]
fn a_polygon_without_area_is_an_error() {
    let flat: [&[_]; 4] = [&[[1, 2], [3, 5], [7, 11], [5, 8]], &[], &[[1, 1]], &[[2, 2]; 5]];
    for outline in flat.map(points) {
        for result in [Shape::polygon(outline.clone()), Shape::convex_hull(outline)] {
            assert!(result.unwrap_err().to_string().contains("no area"));
        }
    }
}

#[test]
fn an_outline_that_crosses_itself_is_an_error() {
    let bow_tie = points(&[[0, 0], [4, 4], [4, 0], [0, 4]]);
    let crossing_at_a_corner = points(&[[0, 0], [2, 2], [6, 5], [6, 0], [2, 2], [0, 5]]);
    let twice_around = points(&[[0, 0], [4, 0], [0, 4]].repeat(2));
    for outline in [bow_tie, crossing_at_a_corner, twice_around] {
        assert!(Shape::polygon(outline).unwrap_err().to_string().contains("crosses itself"));
    }
}

#[test]
fn concave_outlines_become_few_parts() {
    let ell = Shape::polygon(points(&[[0, 0], [4, 0], [4, 1], [1, 1], [1, 4], [0, 4]])).unwrap();
    assert_eq!((area(&ell), part_count(&ell)), (7.0, 2));
    let round = (0..1000).map(|step| Rotation::from_degrees(0.36 * step as f32).apply([99.0, 0.0]));
    assert!((4..10).contains(&part_count(&Shape::polygon(round).unwrap())));
}

#[test]
fn an_outline_may_touch_itself_to_make_a_hole() {
    let outer = [[0, 0], [9, 0], [9, 9], [0, 9], [0, 0]];
    let inner = [[3, 3], [3, 6], [6, 6], [6, 3], [3, 3]];
    let ring = Shape::polygon(points(&[outer, inner].concat())).unwrap();
    assert_eq!(area(&ring), 72.0);
    assert_eq!([1.0, 4.0].map(|v| fixed(&ring).contains([v, v]).unwrap()), [true, false]);
}

#[test]
fn a_star_keeps_its_area_in_either_winding_and_from_any_start() {
    let mut random = Random(11);
    for _ in 0..300 {
        let count = 4 + random.below(40);
        let mut outline: Vec<Vec2> = (0..count)
            .map(|corner| 360.0 * corner as f32 / count as f32)
            .map(|angle| Rotation::from_degrees(angle).apply([random.between(1.0, 9.0), 0.0]))
            .collect();
        let star = Shape::polygon(outline.clone()).unwrap();
        assert!((area(&star) - signed_area(&outline)).abs() < 1e-3);
        for point in [(); 30].map(|()| random.point(9.0)) {
            assert_eq!(fixed(&star).contains(point), Ok(encloses(&outline, point)));
        }
        outline.reverse();
        outline.rotate_left(random.below(count));
        assert_eq!(Shape::polygon(outline), Ok(star));
    }
}

#[test]
fn a_scribble_is_refused_or_else_filled_exactly() {
    let (mut random, mut accepted) = (Random(12), 0);
    for _ in 0..40_000 {
        let outline: Vec<Vec2> = (0..3 + random.below(6)).map(|_| random.lattice(2)).collect();
        let Ok(shape) = Shape::polygon(outline.clone()) else { continue };
        accepted += 1;
        assert_eq!(area(&shape), signed_area(&outline).abs(), "{outline:?}");
        for point in [(); 8].map(|()| random.point(2.0)) {
            assert_eq!(fixed(&shape).contains(point), Ok(encloses(&outline, point)), "{outline:?}");
        }
    }
    assert!(accepted > 10_000);
}
