//! Random levels in a world: hills and cluttered rooms of every make, and movers of every kind.

use hitgrid::{
    Aabb, Body, BodyHandle, Layers, PixelMask, Rotation, Shape, Side, Sides, TileKind, TileLayer,
    TileLayerId, Vec2, World,
};

use crate::support::{Random, each_shape, v};

pub const UP: Vec2 = Vec2::new(0.0, -1.0);
/// Hills are this long, in cells of this width.
pub const LENGTH: f32 = 160.0;
const CELL: f32 = 16.0;
const DEPTH: f32 = 200.0;

/// A mover of any kind that has area. It is as wide as given, and holds its origin.
pub fn mover(random: &mut Random, width: f32, height: f32) -> Shape {
    let (x, y) = (width / 2.0, height / 2.0);
    match random.below(8) {
        kind @ 0..3 => each_shape(width, height)[kind].clone(),
        3 => Shape::capsule([-x / 2.0, -y / 2.0], [x / 2.0, y / 2.0], x / 2.0),
        4 => Shape::polygon([[-x, 0.0], [0.0, -y], [x, 0.0], [x, y], [-x, y]]).unwrap(),
        5 => Shape::compound([-y / 2.0, y / 2.0].map(|at| (Shape::rectangle([width, y]), [0.0, at]))).unwrap(),
        6 => Shape::compound([-y / 2.0, y / 2.0].map(|at| (Shape::circle(x), [0.0, at]))).unwrap(),
        _ => {
            let pixels = PixelMask::from_rows(&[".##.", "####", "####"]).unwrap();
            Shape::mask_in(pixels, Aabb::new([-x, -y], [x, y]))
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Make {
    Polyline,
    Polygon,
    Tiles,
    Mask,
}

#[derive(Clone, Copy, Debug)]
pub enum Handle {
    Body(BodyHandle),
    Layer(TileLayerId),
}

/// Ground without gaps, with slopes of up to 45 degrees and lips between them.
#[derive(Clone, Debug)]
pub struct Hills {
    pub make: Make,
    pub sides: Sides,
    /// The heights at the two sides of each cell.
    cells: Vec<[f32; 2]>,
}

impl Hills {
    pub fn random(random: &mut Random, tallest_lip: f32) -> Self {
        let make = random.pick(&[Make::Polyline, Make::Polygon, Make::Tiles, Make::Mask]);
        // A lip is no solid side of one-way ground, and nor is the riser of a pixel.
        let is_one_way = make != Make::Mask && random.below(3) == 0;
        let sides = if is_one_way { Side::MinY.into() } else { Sides::ALL };
        let (mut y, is_whole) = (0.0, random.below(2) == 0);
        let cell = |_| {
            let [lip, rise] = [if is_one_way { 0.0 } else { tallest_lip }, CELL].map(|most| {
                let any = random.between(-most, most);
                let height = random.pick(&[0.0, any, any, most, -most]);
                if is_whole || make == Make::Mask { height.trunc() } else { height * 0.999 }
            });
            let left = y + if make == Make::Mask { (lip / 2.0).trunc() } else { lip };
            y = left + rise;
            [left, y]
        };
        Self { make, sides, cells: (0..(LENGTH / CELL) as usize).map(cell).collect() }
    }

    pub fn surface(&self, x: f32) -> f32 {
        let at = (x / CELL).clamp(0.0, self.cells.len() as f32 - 0.001);
        let [left, right] = self.cells[at as usize];
        left + (right - left) * at.fract()
    }

    pub fn insert(&self, world: &mut World, origin: Vec2) -> Handle {
        let side = |index: usize| index as f32 * CELL;
        let cells = self.cells.iter().enumerate();
        let top = cells.clone().flat_map(|(at, &[a, b])| [v(side(at), a), v(side(at + 1), b)]);
        let shape = match self.make {
            Make::Polyline => Shape::polyline(top).unwrap(),
            Make::Polygon => Shape::polygon(top.chain([v(LENGTH, 2.0 * DEPTH), v(0.0, 2.0 * DEPTH)])).unwrap(),
            Make::Mask => {
                let is_solid = |x, y| y as f32 + 0.5 - DEPTH >= self.surface(x as f32 + 0.5);
                let pixels = PixelMask::from_fn(LENGTH as u32, 2 * DEPTH as u32, is_solid).unwrap();
                Shape::mask_in(pixels, Aabb::new([0.0, -DEPTH], [LENGTH, DEPTH]))
            }
            Make::Tiles => {
                let mut layer = TileLayer::new([CELL, DEPTH]).unwrap();
                layer.set_origin(origin).unwrap();
                for (at, &[a, b]) in cells {
                    let outline = [[0.0, a], [CELL, b], [CELL, 2.0 * DEPTH], [0.0, 2.0 * DEPTH]];
                    let kind = TileKind::shape(Shape::polygon(outline).unwrap());
                    layer.define(at as u32 + 1, kind.solid_sides(self.sides)).unwrap();
                    layer.set([at as i32, 0], at as u32 + 1).unwrap();
                }
                return Handle::Layer(world.insert_tile_layer(layer, Layers::DEFAULT));
            }
        };
        Handle::Body(world.insert(Body::new(shape).at(origin).solid_sides(self.sides)).unwrap())
    }
}

/// A closed room of this side, with its least corner at the origin.
pub const ROOM: f32 = 96.0;

/// A room cluttered with fixed things of any steepness, a few of them one-way if that is asked for.
pub fn room(random: &mut Random, with_one_way: bool) -> World {
    let (mut world, is_whole) = (World::new(), random.below(2) == 0);
    let point = |random: &mut Random, low: f32, high: f32| {
        let [x, y] = [(); 2].map(|()| random.between(low, high));
        if is_whole { v((x / 4.0).round(), (y / 4.0).round()) * 4.0 } else { v(x, y) }
    };
    let sides = |random: &mut Random| match with_one_way && random.below(3) == 0 {
        true => Side::MinY.into(),
        false => Sides::ALL,
    };
    let walls = [[0.0, 0.0], [ROOM, 0.0], [ROOM, ROOM], [0.0, ROOM], [0.0, 0.0]];
    world.insert(Body::new(Shape::polyline(walls).unwrap()).fixed()).unwrap();
    let mut layer = crate::support::level(8.0, &[]);
    layer.define('-', TileKind::full().solid_sides(sides(random))).unwrap();
    for _ in 0..random.below(16) {
        layer.set(layer.cell_at(point(random, 0.0, ROOM)), random.pick(&['#', '/', '\\', '-'])).unwrap();
    }
    world.insert_tile_layer(layer, Layers::DEFAULT);
    for _ in 0..8 {
        let points = [(); 4].map(|()| point(random, -20.0, 20.0));
        let gradient = random.between(0.3, 3.0);
        let mound = |x: u32, y: u32| y as f32 >= x.abs_diff(16) as f32 * gradient;
        let shape = match random.below(5) {
            0 => Shape::polyline(points),
            1 => Shape::convex_hull(points),
            2 => Ok(Shape::circle(points[0].length() / 2.0)),
            3 => Ok(Shape::rectangle([points[0].x.abs(), points[0].y.abs()])),
            _ => PixelMask::from_fn(32, 24, mound).map(Shape::mask),
        };
        let turn = Rotation::from_degrees(random.pick(&[0.0, 0.0, 0.0, 33.0]));
        let body = Body::new(shape.unwrap_or(Shape::point())).at(point(random, 0.0, ROOM) + v(0.0, 16.0));
        world.insert(body.rotated(turn).solid_sides(sides(random)).fixed()).unwrap();
    }
    world
}
