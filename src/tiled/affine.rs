//! 2D affine transforms in `f64`, from an object's or tile's coordinates to those of its shape.

use crate::geometry::{Aabb, Side, Sides, Vec2};

pub(super) type Point = [f64; 2];

/// A tile's flips and rotation, which apply in the order of the fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Flips {
    pub diagonal: bool,
    pub horizontal: bool,
    pub vertical: bool,
    /// Clockwise turns of 60 degrees, which only a hexagonal map has.
    pub sixth_turns: u8,
}

#[derive(Clone, Copy)]
pub struct Affine {
    x_axis: Point,
    y_axis: Point,
    origin: Point,
}

pub fn narrow(point: Point) -> Vec2 {
    point.map(|value| value as f32).into()
}

pub fn add(a: Point, b: Point) -> Point {
    [a[0] + b[0], a[1] + b[1]]
}

pub fn subtract(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

impl Affine {
    pub const IDENTITY: Self = Self::stretch([1.0, 1.0]);

    pub const fn stretch([x, y]: Point) -> Self {
        Self { x_axis: [x, 0.0], y_axis: [0.0, y], origin: [0.0; 2] }
    }

    pub fn with_axes(x_axis: Point, y_axis: Point) -> Self {
        Self { x_axis, y_axis, origin: [0.0; 2] }
    }

    pub fn shift(origin: Point) -> Self {
        Self { origin, ..Self::IDENTITY }
    }

    /// A rotation, clockwise on screen. Multiples of 90 degrees are exact.
    pub fn turn(degrees: f64) -> Self {
        let (sin, cos) = libm::sincos(libm::fmod(degrees, 360.0).to_radians());
        let is_quarters = libm::fmod(degrees, 90.0) == 0.0;
        let [sin, cos] = [sin, cos].map(|value| if is_quarters { value.round() } else { value });
        Self { x_axis: [cos, sin], y_axis: [-sin, cos], origin: [0.0; 2] }
    }

    pub fn flip(flips: Flips) -> Self {
        let swap = Self { x_axis: [0.0, 1.0], y_axis: [1.0, 0.0], origin: [0.0; 2] };
        let signs = [flips.horizontal, flips.vertical].map(|flip| if flip { -1.0 } else { 1.0 });
        let flip = if flips.diagonal { swap } else { Self::IDENTITY }.then(Self::stretch(signs));
        flip.then(Self::turn(60.0 * f64::from(flips.sixth_turns)))
    }

    /// The flips that this transform applies. It must satisfy `keeps_axes`.
    pub fn flips(self) -> Flips {
        let [horizontal, vertical] = self.direction([1.0, 1.0]).map(|length| length < 0.0);
        Flips { diagonal: self.x_axis[1] != 0.0, horizontal, vertical, sixth_turns: 0 }
    }

    pub fn without_shift(self) -> Self {
        Self::with_axes(self.x_axis, self.y_axis)
    }

    pub fn inverse(self) -> Self {
        let [[a, b], [c, d]] = [self.x_axis, self.y_axis];
        let undo =
            Self::with_axes([d, -b], [-c, a]).then(Self::stretch([1.0 / (a * d - b * c); 2]));
        Self::shift(self.origin.map(|value| -value)).then(undo)
    }

    pub fn then(self, next: Self) -> Self {
        Self {
            x_axis: next.direction(self.x_axis),
            y_axis: next.direction(self.y_axis),
            origin: next.point(self.origin),
        }
    }

    pub fn direction(self, [x, y]: Point) -> Point {
        [0, 1].map(|axis| self.x_axis[axis] * x + self.y_axis[axis] * y)
    }

    pub fn point(self, point: Point) -> Point {
        add(self.direction(point), self.origin)
    }

    /// Transforms the box from (0, 0) to `size`. The transform must satisfy `keeps_axes`.
    pub fn aabb(self, size: Point) -> Aabb {
        let [a, b] = [[0.0; 2], size].map(|corner| narrow(self.point(corner)));
        Aabb::new(a, a).union(Aabb::new(b, b))
    }

    /// Maps each side to the one that it most nearly faces after the transform.
    pub fn sides(self, sides: Sides) -> Sides {
        // Derive all sides from the top and the right, so that no two map to the same side, even at
        // 45 degrees.
        let top = Side::facing(narrow(self.direction([0.0, -1.0])));
        let across = top.normal().perpendicular();
        let is_across = across.dot(narrow(self.x_axis)) > 0.0;
        let right = Side::facing(if is_across { across } else { -across });
        let moved = sides.iter().map(|side| match side {
            Side::MinX => right.opposite(),
            Side::MaxX => right,
            Side::MinY => top,
            Side::MaxY => top.opposite(),
        });
        moved.collect()
    }

    pub fn keeps_axes(self) -> bool {
        let [[a, b], [c, d]] = [self.x_axis, self.y_axis];
        (b == 0.0 && c == 0.0) || (a == 0.0 && d == 0.0)
    }

    /// The singular values: the least and the greatest factor by which a length is scaled.
    pub fn singular_values(self) -> [f64; 2] {
        let [[a, b], [c, d]] = [self.x_axis, self.y_axis];
        let (turning, mirroring) = (libm::hypot(a + d, b - c), libm::hypot(a - d, b + c));
        [(turning - mirroring).abs() / 2.0, (turning + mirroring) / 2.0]
    }
}
