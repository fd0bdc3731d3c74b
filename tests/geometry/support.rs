//! Seeded shapes, and short ways to write the common calls.

use hitgrid::{Aabb, PixelMask, PlacedShape, Pose, Ray, Rotation, Shape, ShapeHit, Vec2};

pub use crate::random::Random;

pub fn aabb([min_x, max_x]: [f32; 2], [min_y, max_y]: [f32; 2]) -> Shape {
    Shape::aabb(Aabb::new([min_x, min_y], [max_x, max_y]))
}

/// The same area as a box and as a polygon.
pub fn box_and_polygon(x: [f32; 2], y: [f32; 2]) -> [Shape; 2] {
    let corners = [[x[0], y[0]], [x[1], y[0]], [x[1], y[1]], [x[0], y[1]]];
    [aabb(x, y), Shape::polygon(corners).unwrap()]
}

pub fn compound(parts: impl IntoIterator<Item = Shape>) -> Shape {
    Shape::compound(parts.into_iter().map(|part| (part, Pose::IDENTITY))).unwrap()
}

pub fn at(shape: &Shape, pose: impl Into<Pose>) -> PlacedShape<'_> {
    shape.at(pose).unwrap()
}

pub fn fixed(shape: &Shape) -> PlacedShape<'_> {
    at(shape, Pose::IDENTITY)
}

pub fn shifted(shape: PlacedShape<'_>, by: Vec2) -> PlacedShape<'_> {
    at(shape.shape(), Pose::new(shape.pose().position + by, shape.pose().rotation))
}

pub fn ray(shape: &Shape, origin: [f32; 2], direction: [f32; 2]) -> Option<ShapeHit> {
    fixed(shape).cast_ray(Ray::new(origin, direction)).unwrap()
}

/// The time and the normal of a hit from outside.
#[track_caller]
pub fn outcome(impact: Option<ShapeHit>) -> Option<(f32, [f32; 2])> {
    impact.inspect(|hit| assert!(!hit.started_inside)).map(|hit| (hit.t, hit.normal.into()))
}

#[track_caller]
pub fn assert_near(found: Vec2, expected: impl Into<Vec2>, tolerance: f32) {
    let expected = expected.into();
    assert!((found - expected).length() <= tolerance, "{found:?} is not {expected:?}");
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Circle,
    AlignedBox,
    RotatedBox,
    Capsule,
    Segment,
    Polygon,
    LargePolygon,
    Compound,
    Mask,
}

impl Kind {
    pub const ALL: [Self; 9] = [
        Self::Circle,
        Self::AlignedBox,
        Self::RotatedBox,
        Self::Capsule,
        Self::Segment,
        Self::Polygon,
        Self::LargePolygon,
        Self::Compound,
        Self::Mask,
    ];
    pub const CONVEX: &[Self] = Self::ALL.split_at(7).0;

    pub fn pairs() -> impl Iterator<Item = [Self; 2]> {
        Self::ALL.into_iter().flat_map(|a| Self::ALL.map(|b| [a, b]))
    }
}

impl Random {
    pub fn point(&mut self, reach: f32) -> Vec2 {
        Vec2::new(self.between(-reach, reach), self.between(-reach, reach))
    }

    /// A point with whole coordinates, so that ties and touches are common.
    pub fn lattice(&mut self, reach: usize) -> Vec2 {
        let [x, y] = [(); 2].map(|()| self.below(2 * reach + 1) as f32 - reach as f32);
        Vec2::new(x, y)
    }

    pub fn rotation(&mut self) -> Rotation {
        Rotation::from_radians(self.between(-3.2, 3.2))
    }

    pub fn quarter_turn(&mut self) -> Rotation {
        Rotation::from_degrees(90.0 * self.below(4) as f32)
    }

    pub fn pixels(&mut self, max_side: usize) -> PixelMask {
        let [width, height] = [(); 2].map(|()| 1 + self.below(max_side) as u32);
        PixelMask::from_fn(width, height, |x, y| x + y == 0 || self.below(3) > 0).unwrap()
    }

    /// A shape a few units across, with a pose within `spread` of the origin.
    pub fn posed(&mut self, kind: Kind, spread: f32) -> (Shape, Pose) {
        let shape = match kind {
            Kind::Circle => Shape::circle(self.between(0.2, 1.5)),
            Kind::AlignedBox | Kind::RotatedBox => {
                Shape::rectangle([self.between(0.3, 3.0), self.between(0.3, 3.0)])
            }
            Kind::Capsule => {
                Shape::capsule(self.point(1.5), self.point(1.5), self.between(0.1, 1.0))
            }
            Kind::Segment => Shape::segment(self.point(2.0), self.point(2.0)),
            Kind::Polygon | Kind::LargePolygon => {
                let count =
                    if kind == Kind::Polygon { 3 + self.below(6) } else { 9 + self.below(12) };
                let width = self.between(0.5, 2.0);
                let corners = (0..count).map(|corner| {
                    let turns = (corner as f32 + self.between(0.0, 0.7)) / count as f32;
                    let direction = Rotation::from_degrees(360.0 * turns);
                    [direction.cos() * width, direction.sin()]
                });
                Shape::convex_hull(corners).unwrap()
            }
            Kind::Compound => {
                let parts = (0..2 + self.below(4)).map(|_| {
                    let kind = self.pick(Kind::CONVEX);
                    self.posed(kind, 1.0)
                });
                Shape::compound(parts).unwrap()
            }
            Kind::Mask => Shape::mask(self.pixels(4)),
        };
        let turns = kind != Kind::AlignedBox && (kind != Kind::Mask || self.below(2) == 0);
        let rotation = if turns { self.rotation() } else { Rotation::IDENTITY };
        (shape, Pose::new(self.point(spread), rotation))
    }

    /// A convex shape on the lattice, often one without area.
    pub fn lattice_shape(&mut self) -> Shape {
        let (a, b, radius) = (self.lattice(2), self.lattice(2), self.below(3) as f32);
        match self.below(5) {
            0 => Shape::circle(radius),
            1 => Shape::aabb(Aabb::new(a, a).union(Aabb::new(b, b))),
            2 => Shape::capsule(a, b, radius),
            3 => Shape::segment(a, b),
            _ => Shape::convex_hull([a, b, self.lattice(2), self.lattice(2)])
                .unwrap_or(Shape::point()),
        }
    }
}
