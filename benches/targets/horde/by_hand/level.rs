//! The example's arena, as a byte for each tile.

use super::vector::V;
use super::{TILE, TOWER_RADIUS, WALKER_RADIUS};

const FLOOR: u8 = 0;
pub const WALL: u8 = 1;
const LAVA: u8 = 2;
const TOWER: u8 = 4;

#[derive(Clone, Copy)]
pub struct Random(pub u64);

impl Random {
    pub fn share(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }
    pub fn below(&mut self, count: usize) -> usize {
        (self.share() * count as f32) as usize
    }
    pub fn spot_in(&mut self, cells: &[V]) -> V {
        let jitter = V(self.share() - 0.5, self.share() - 0.5) * (TILE / 2.0);
        cells[self.below(cells.len())] + jitter
    }
}

pub struct Level {
    columns: usize,
    pub size: V,
    cells: Vec<u8>,
    pub towers: Vec<V>,
    pub floor: Vec<V>,
    pub rim: Vec<V>,
}

impl Level {
    pub fn new(scale: usize) -> Self {
        let (columns, rows, mut random) = (24 * scale, 16 * scale, Random(7));
        let mut cells = vec![FLOOR; columns * rows];
        for (kind, count, longest) in [(LAVA, 2, 5), (WALL, 7, 2)] {
            for _ in 0..count * scale * scale {
                let (column, row) = (random.below(columns), random.below(rows));
                let (width, height) = (1 + random.below(longest), 1 + random.below(longest));
                for row in row..rows.min(row + height) {
                    cells[row * columns..][column..columns.min(column + width)].fill(kind);
                }
            }
        }
        let size = V(columns as f32, rows as f32) * TILE;
        let (mut towers, mut floor, mut rim) = (Vec::new(), Vec::new(), Vec::new());
        for (index, cell) in cells.iter_mut().enumerate() {
            let (column, row) = (index % columns, index / columns);
            let center = V(column as f32 + 0.5, row as f32 + 0.5) * TILE;
            let (kind, list) = match column.min(row).min(columns - 1 - column).min(rows - 1 - row) {
                0 => (WALL, None),
                1 => (FLOOR, Some(&mut rim)),
                _ if (center - size * 0.5).length() < 3.0 * TILE => (FLOOR, None),
                _ if column % 16 == 8 && row % 16 == 8 => (TOWER, Some(&mut towers)),
                _ => (*cell, (*cell == FLOOR).then_some(&mut floor)),
            };
            *cell = kind;
            list.into_iter().for_each(|list| list.push(center));
        }
        Self { columns, size, cells, towers, floor, rim }
    }

    /// Visits the kind and least corner of each tile of some kinds under a box no larger than a tile.
    #[inline(always)]
    pub fn visit(&self, low: V, high: V, kinds: u8, mut visit: impl FnMut(u8, V)) {
        let [left, top, right, bottom] =
            [low.0, low.1, high.0, high.1].map(|at| (at / TILE) as u32 as usize);
        let kind = |column: usize, row: usize| self.cells[row * self.columns + column] & kinds;
        if kind(left, top) | kind(right, top) | kind(left, bottom) | kind(right, bottom) == 0 {
            return;
        }
        for row in top..bottom + 1 {
            for column in (left..right + 1).filter(|&column| kind(column, row) != 0) {
                visit(kind(column, row), V(column as f32, row as f32) * TILE);
            }
        }
    }

    pub fn is_clear_between(&self, from: V, to: V) -> bool {
        let axis = |from: f32, to: f32, stride: isize| {
            let (cell, per_cell) = ((from / TILE) as isize, TILE / (to - from).abs().max(1e-12));
            let part = from / TILE - cell as f32;
            let (stride, ahead) = if to > from { (stride, 1.0 - part) } else { (-stride, part) };
            (cell, stride, ahead * per_cell, per_cell)
        };
        let (column, step_x, mut next_x, per_x) = axis(from.0, to.0, 1);
        let (row, step_y, mut next_y, per_y) = axis(from.1, to.1, self.columns as isize);
        let mut index = row * self.columns as isize + column;
        while next_x.min(next_y) < 1.0 {
            if next_x < next_y {
                (index, next_x) = (index + step_x, next_x + per_x);
            } else {
                (index, next_y) = (index + step_y, next_y + per_y);
            }
            if self.cells[index as usize] == WALL {
                return false;
            }
        }
        true
    }

    /// Moves a walker out of the walls and towers that it overlaps.
    pub fn push_out(&self, mut at: V) -> V {
        self.visit(
            at.shifted(-WALKER_RADIUS),
            at.shifted(WALKER_RADIUS),
            WALL | TOWER,
            |kind, corner| {
                let (nearest, reach) = match kind {
                    WALL => (at.max(corner).min(corner.shifted(TILE)), WALKER_RADIUS),
                    _ => (corner.shifted(TILE / 2.0), WALKER_RADIUS + TOWER_RADIUS),
                };
                if (at - nearest).dot(at - nearest) < reach * reach {
                    at = nearest + (at - nearest).unit() * (reach + 1e-3);
                }
            },
        );
        at
    }

    pub fn touches_lava(&self, at: V) -> bool {
        let mut touches = false;
        self.visit(at.shifted(-WALKER_RADIUS), at.shifted(WALKER_RADIUS), LAVA, |_, corner| {
            let gap = at - at.max(corner).min(corner.shifted(TILE));
            touches |= gap.dot(gap) < WALKER_RADIUS * WALKER_RADIUS;
        });
        touches
    }
}
