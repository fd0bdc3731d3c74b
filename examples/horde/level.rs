//! The arena: pillars, pools of lava and towers, from a seed.

#[path = "../arcade/random.rs"]
mod random;

use hitgrid::{TileKind, TileLayer, Vec2};

pub use self::random::Random;
use super::arcade::Result;

pub const TILE: f32 = 32.0;
pub const LAVA: char = '~';
const WALL: char = '#';
/// The tiles from one tower to the next.
const TOWER_SPACING: usize = 16;

#[derive(Clone)]
pub struct Level {
    pub size: Vec2,
    pub tiles: TileLayer,
    pub towers: Vec<Vec2>,
    /// The centers of the empty cells, and of those along the outer wall.
    pub floor: Vec<Vec2>,
    pub rim: Vec<Vec2>,
}

impl Level {
    /// It is 24 tiles wide and 16 high for each unit of `scale`.
    pub fn new(scale: usize) -> Result<Self> {
        let (columns, rows, mut random) = (24 * scale, 16 * scale, Random(7));
        let mut cells = vec![vec!['.'; columns]; rows];
        for (symbol, count, longest) in [(LAVA, 2, 5), (WALL, 7, 2)] {
            for _ in 0..count * scale * scale {
                let (column, row) = (random.below(columns), random.below(rows));
                let (width, height) = (1 + random.below(longest), 1 + random.below(longest));
                let cells = cells.iter_mut().skip(row).take(height);
                cells
                    .flat_map(|row| row.iter_mut().skip(column).take(width))
                    .for_each(|cell| *cell = symbol);
            }
        }

        let size = Vec2::new(columns as f32, rows as f32) * TILE;
        let (mut towers, mut floor, mut rim) = (Vec::new(), Vec::new(), Vec::new());
        for (row, cells) in cells.iter_mut().enumerate() {
            for (column, cell) in cells.iter_mut().enumerate() {
                let center = Vec2::new(column as f32 + 0.5, row as f32 + 0.5) * TILE;
                let is_tower = [column, row].map(|at| at % TOWER_SPACING) == [TOWER_SPACING / 2; 2];
                let is_start = (center - size / 2.0).length() < 3.0 * TILE;
                let (symbol, list) =
                    match column.min(row).min(columns - 1 - column).min(rows - 1 - row) {
                        0 => (WALL, None),
                        1 => ('.', Some(&mut rim)),
                        _ if is_start => ('.', None),
                        _ if is_tower => ('.', Some(&mut towers)),
                        _ => (*cell, (*cell == '.').then_some(&mut floor)),
                    };
                *cell = symbol;
                list.into_iter().for_each(|list| list.push(center));
            }
        }
        let rows = Vec::from_iter(cells.iter().map(String::from_iter));
        let tiles =
            TileLayer::from_rows([TILE, TILE], &rows, [(LAVA, TileKind::full().passable())])?;
        Ok(Self { size, tiles, towers, floor, rim })
    }
}

/// A point in one of some cells, well clear of its edges.
pub fn spot_in(cells: &[Vec2], random: &mut Random) -> Vec2 {
    let jitter = Vec2::new(random.share() - 0.5, random.share() - 0.5) * (TILE / 2.0);
    cells[random.below(cells.len())] + jitter
}
