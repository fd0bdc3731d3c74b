//! Small builders that the tests share.

use hitgrid::{Aabb, Moved, Response, Shape, Side, TileKind, TileLayer, Vec2};

pub use crate::random::Random;

pub fn v(x: f32, y: f32) -> Vec2 {
    Vec2::new(x, y)
}

/// A box whose position is its least corner.
pub fn corner_box(width: f32, height: f32) -> Shape {
    Shape::aabb(Aabb::new([0.0, 0.0], [width, height]))
}

/// A box, a circle and an upright capsule, each as wide and as tall as given at most.
pub fn each_shape(width: f32, height: f32) -> [Shape; 3] {
    let (radius, half) = (width / 2.0, (height - width) / 2.0);
    let capsule = Shape::capsule([0.0, -half], [0.0, half], radius);
    [Shape::rectangle([width, height]), Shape::circle(radius), capsule]
}

/// The floor of a cell that rises from one share of its height to another, with y down.
pub fn ramp(size: f32, left: f32, right: f32) -> TileKind {
    let top = |share: f32| size - size * share;
    let outline = [[0.0, size], [0.0, top(left)], [size, top(right)], [size, size]];
    TileKind::shape(Shape::polygon(outline).unwrap())
}

/// Square tiles: `#` is full, `/` and `\` are slopes, `-` is solid from above and `~` is water.
pub fn level(size: f32, rows: &[&str]) -> TileLayer {
    let legend = [
        ('/', ramp(size, 0.0, 1.0)),
        ('\\', ramp(size, 0.0, 1.0).flipped_horizontally()),
        ('-', TileKind::full().solid_sides(Side::MinY)),
        ('~', TileKind::full().passable().user_data(7)),
    ];
    TileLayer::from_rows([size, size], rows, legend).unwrap()
}

pub fn slide(
    layer: &TileLayer,
    shape: &Shape,
    from: impl Into<Vec2>,
    by: impl Into<Vec2>,
) -> Moved {
    layer.move_shape(shape, from.into(), by, Response::Slide).unwrap()
}

#[track_caller]
pub fn assert_near(found: Vec2, expected: impl Into<Vec2>, tolerance: f32) {
    let expected = expected.into();
    assert!((found - expected).length() <= tolerance, "{found:?} is not near {expected:?}");
}

/// One of the eight ways to turn or mirror a scene about the origin.
#[derive(Clone, Copy, Debug)]
pub struct Turn(u8);

impl Turn {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..8).map(Self)
    }

    fn steps<T>(self, value: T, steps: [fn(T) -> T; 3]) -> T {
        let chosen = steps.into_iter().enumerate().filter(|(bit, _)| self.0 >> bit & 1 == 1);
        chosen.fold(value, |value, (_, step)| step(value))
    }

    pub fn point(self, point: impl Into<Vec2>) -> Vec2 {
        self.steps(point.into(), [|p| v(p.y, p.x), |p| v(-p.x, p.y), |p| v(p.x, -p.y)])
    }

    /// Undoes [`Self::point`].
    pub fn back(self, point: Vec2) -> Vec2 {
        v(point.dot(self.point(Vec2::X)), point.dot(self.point(Vec2::Y)))
    }

    pub fn kind(self, kind: TileKind) -> TileKind {
        use TileKind as K;
        self.steps(kind, [K::flipped_diagonally, K::flipped_horizontally, K::flipped_vertically])
    }

    /// For a box, a circle or a capsule about its middle.
    pub fn shape(self, shape: &Shape) -> Shape {
        match shape.view() {
            hitgrid::ShapeView::Box(edges) => {
                let [a, b] = [edges.min, edges.max].map(|p| self.point(p));
                Shape::aabb(Aabb::new(a, a).union(Aabb::new(b, b)))
            }
            hitgrid::ShapeView::Capsule { ends: [a, b], radius } => {
                Shape::capsule(self.point(a), self.point(b), radius)
            }
            _ => shape.clone(),
        }
    }

    /// For a layer of square tiles.
    pub fn layer(self, layer: &TileLayer) -> TileLayer {
        let mut turned = TileLayer::new(layer.tile_size()).unwrap();
        turned.set_origin(self.point(layer.origin())).unwrap();
        for tile in layer.tiles() {
            if turned.kind(tile.kind).is_none() {
                turned
                    .define(tile.kind, self.kind(layer.kind(tile.kind).unwrap().clone()))
                    .unwrap();
            }
            let middle = self.point([tile.cell.column as f32 + 0.5, tile.cell.row as f32 + 0.5]);
            turned.set([middle.x.floor() as i32, middle.y.floor() as i32], tile.kind).unwrap();
        }
        turned
    }
}

/// The seeds of a property test. `HITGRID_SEEDS` multiplies their number, for a longer search.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("HITGRID_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}
