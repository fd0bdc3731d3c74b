//! Random maps, each built twice: as a layer, and as plain pieces for the oracle.

use hitgrid::{Aabb, Cell, PixelMask, Shape, TileKind, TileLayer, Vec2};

use crate::oracle::{Blob, Point, wide};
use crate::support::{Random, v};

const SIDE: i32 = 9;
const FULL: u32 = 1;

pub struct Map {
    pub layer: TileLayer,
    pub pieces: Vec<(Cell, Blob)>,
    /// The least corner of the filled area.
    corner: Vec2,
    /// Sizes and moves are multiples of a quarter tile, so edges and corners meet exactly.
    is_aligned: bool,
    /// The distance between floats here.
    pub spacing: f64,
}

fn random_kind(random: &mut Random, size: Vec2) -> (TileKind, Vec<Blob>) {
    let at = |x: f32, y: f32| v(x * size.x, y * size.y);
    let shape = match random.below(6) {
        0 | 1 => Shape::polygon([at(0.0, 1.0), at(1.0, 0.0), at(1.0, 1.0)]).unwrap(),
        2 => Shape::polygon([at(0.0, 1.0), at(0.0, 0.7), at(1.0, 0.3), at(1.0, 1.0)]).unwrap(),
        3 => Shape::aabb(Aabb::new(at(0.0, 0.5), at(1.0, 1.0))),
        4 => Shape::capsule(at(0.5, 0.5), at(random.pick(&[0.5, 1.9]), 0.5), size.y * 0.3),
        _ => {
            let bits: Vec<bool> = (0..16).map(|_| random.below(2) == 0).collect();
            let line = |index: usize| wide(at((index % 5) as f32 / 4.0, (index / 5) as f32 / 4.0));
            let pixel =
                |i: usize| Blob::rectangle(line(i / 4 * 5 + i % 4), line(i / 4 * 5 + i % 4 + 6));
            let pixels = (0..16).filter(|&i| bits[i]).map(pixel).collect();
            return (TileKind::mask(PixelMask::from_bits(4, 4, &bits).unwrap()), pixels);
        }
    };
    let (mut blob, mut kind) = (Blob::of(&shape), TileKind::shape(shape));
    for _ in 0..random.below(4) {
        let [width, height] = wide(size);
        let flip = random.below(if width == height { 3 } else { 2 });
        kind = [
            TileKind::flipped_horizontally,
            TileKind::flipped_vertically,
            TileKind::flipped_diagonally,
        ][flip](kind);
        for [x, y] in &mut blob.points {
            (*x, *y) = [(width - *x, *y), (*x, height - *y), (*y, *x)][flip];
        }
    }
    (kind, vec![blob])
}

impl Map {
    pub fn random(random: &mut Random) -> Self {
        let is_aligned = random.below(3) == 0;
        let sizes: &[f32] = if is_aligned { &[1.0, 16.0] } else { &[0.1, 0.7, 1.0, 16.0, 33.3] };
        let width = random.pick(sizes);
        let size = v(width, width * random.pick(&[1.0, 1.0, 0.5]));
        let first =
            Cell::new(random.pick(&[0, -4, 28, 252, -30_000]), random.pick(&[0, -4, 9_000]));
        let offset = if is_aligned { 0.0 } else { random.pick(&[0.0, 0.3, -1234.567]) };
        let origin = v(offset, -offset) * width;

        let mut layer = TileLayer::new(size).unwrap();
        layer.set_origin(origin).unwrap();
        let mut kinds = vec![(TileKind::full(), vec![Blob::rectangle([0.0; 2], wide(size))])];
        kinds.extend(
            (0..random.pick(&[0, 4])).map(|_| random_kind(random, size)).collect::<Vec<_>>(),
        );
        for ((kind, _), id) in kinds.iter().zip(FULL..) {
            layer.define(id, kind.clone()).unwrap();
        }
        let (mut pieces, one_in) = (Vec::new(), random.pick(&[2, 3, 6]));
        for (column, row) in (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE)) {
            let is_border = [column, row].iter().any(|&index| index == 0 || index == SIDE - 1);
            if is_border || random.below(one_in) == 0 {
                let kind = if is_border { 0 } else { random.below(kinds.len()) };
                let cell = Cell::new(first.column + column, first.row + row);
                layer.set(cell, FULL + kind as u32).unwrap();
                let corner = cell_corner(&layer, cell);
                pieces.extend(kinds[kind].1.iter().map(|blob| (cell, blob.at(corner))));
            }
        }
        let corner = layer.cell_bounds(first).min;
        let farthest = corner.x.abs().max(corner.y.abs()) + width * SIDE as f32;
        Self { layer, pieces, corner, is_aligned, spacing: f64::from(farthest * f32::EPSILON) }
    }

    fn length(&self, random: &mut Random, low: f32, high: f32) -> f32 {
        let tiles = random.between(low, high);
        self.layer.tile_size().x * if self.is_aligned { (tiles * 4.0).ceil() / 4.0 } else { tiles }
    }

    pub fn shape(&self, random: &mut Random) -> Shape {
        let mut length = |high| self.length(random, 0.1, high);
        let (width, height, lean) = (length(1.5), length(1.2), length(0.5));
        match random.below(5) {
            0 | 1 => Shape::rectangle([width, height]),
            2 => Shape::circle(width / 2.0),
            3 => Shape::capsule([0.0, -height / 4.0], [0.0, height / 4.0], width / 2.0),
            _ => Shape::capsule([-lean, -height / 4.0], [lean, height / 4.0], width / 4.0),
        }
    }

    pub fn place(&self, random: &mut Random) -> Vec2 {
        let (last, size) = (SIDE as f32 - 1.0, self.layer.tile_size());
        self.corner
            + v(self.length(random, 1.0, last), self.length(random, 1.0, last) * size.y / size.x)
    }

    pub fn motion(&self, random: &mut Random) -> Vec2 {
        let reach = random.pick(&[0.01, 0.3, 0.3, 1.0, 3.0, 50.0]);
        let motion = v(self.length(random, -reach, reach), self.length(random, -reach, reach));
        random.pick(&[
            motion,
            motion,
            motion,
            v(motion.x, 0.0),
            v(0.0, motion.y),
            v(motion.x, motion.x),
        ])
    }

    pub fn is_full(&self, cell: Cell) -> bool {
        self.layer.get(cell).get() == FULL
    }

    /// How deeply a blob is in the map.
    pub fn depth(&self, blob: &Blob) -> f64 {
        self.pieces.iter().map(|(_, piece)| -blob.gap(piece)).fold(f64::MIN, f64::max)
    }

    /// The noise in the oracle's own arithmetic.
    pub fn noise(&self) -> f64 {
        self.spacing * 1e-8
    }
}

fn cell_corner(layer: &TileLayer, cell: Cell) -> Point {
    let ([x, y], [width, height]) = (wide(layer.origin()), wide(layer.tile_size()));
    [x + f64::from(cell.column) * width, y + f64::from(cell.row) * height]
}
