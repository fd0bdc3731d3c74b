//! Plain geometry in `f64` that shares nothing with the library: every axis, every tile.

use hitgrid::{Shape, ShapeView, Vec2};

pub type Point = [f64; 2];

pub fn wide(point: Vec2) -> Point {
    [point.x.into(), point.y.into()]
}

/// All that is within a radius of the convex hull of some points.
#[derive(Clone, Debug)]
pub struct Blob {
    pub points: Vec<Point>,
    pub radius: f64,
}

impl Blob {
    pub fn rectangle([x0, y0]: Point, [x1, y1]: Point) -> Self {
        Self { points: vec![[x0, y0], [x1, y0], [x1, y1], [x0, y1]], radius: 0.0 }
    }

    pub fn of(shape: &Shape) -> Self {
        let blob = |points: &[Vec2], radius: f32| Self {
            points: points.iter().copied().map(wide).collect(),
            radius: radius.into(),
        };
        match shape.view() {
            ShapeView::Box(edges) => Self::rectangle(wide(edges.min), wide(edges.max)),
            ShapeView::Circle { center, radius } => blob(&[center], radius),
            ShapeView::Capsule { ends, radius } => blob(&ends, radius),
            ShapeView::Segment(ends) => blob(&ends, 0.0),
            ShapeView::Polygon(points) => blob(points, 0.0),
            other => panic!("{other:?} is not convex"),
        }
    }

    pub fn at(&self, [x, y]: Point) -> Self {
        Self { points: self.points.iter().map(|p| [p[0] + x, p[1] + y]).collect(), ..*self }
    }

    /// All that it covers between two positions.
    pub fn swept(&self, from: Point, to: Point) -> Self {
        Self { points: [self.at(from).points, self.at(to).points].concat(), ..*self }
    }

    fn span(&self, axis: Point, origin: Point) -> (f64, f64) {
        let along = |p: &Point| (p[0] - origin[0]) * axis[0] + (p[1] - origin[1]) * axis[1];
        let each = self.points.iter().map(along);
        each.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)))
    }

    fn gap_along(&self, other: &Self, axis: Point) -> f64 {
        let (a, b) = (self.span(axis, self.points[0]), other.span(axis, self.points[0]));
        (b.0 - a.1).max(a.0 - b.1) / axis[0].hypot(axis[1]) - (self.radius + other.radius)
    }

    /// Below zero, how deeply they overlap. Otherwise no more than their distance.
    pub fn gap(&self, other: &Self) -> f64 {
        self.gap_up_to(other, 0.0)
    }

    /// Whether they are no farther apart than a distance.
    pub fn is_within(&self, distance: f64, other: &Self) -> bool {
        self.gap_up_to(other, distance.next_up()) <= distance
    }

    fn gap_up_to(&self, other: &Self, enough: f64) -> f64 {
        let mut widest = self.gap_along(other, [1.0, 0.0]).max(self.gap_along(other, [0.0, 1.0]));
        let pairs = [(self, self, true), (other, other, true), (self, other, false)];
        for (a, b, is_face) in pairs {
            for (p, q) in a.points.iter().flat_map(|p| b.points.iter().map(move |q| (p, q))) {
                if widest >= enough {
                    return widest;
                }
                let (x, y) = (q[0] - p[0], q[1] - p[1]);
                if p != q {
                    widest =
                        widest.max(self.gap_along(other, if is_face { [y, -x] } else { [x, y] }));
                }
            }
        }
        widest
    }
}
