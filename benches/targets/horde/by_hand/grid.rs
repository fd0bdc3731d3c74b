//! The one index of a step.

use std::ops::Range;

use super::vector::V;
use super::{CELL, HOMING_RANGE, PLAYER, WALKER_RADIUS};

/// The walkers at the start of a step, sorted by cell. A run of cells in a row is one range of slots.
#[derive(Default)]
pub struct Grid {
    columns: usize,
    rows: usize,
    starts: Vec<u32>,
    cell_of_walker: Vec<u32>,
    pub walkers: Vec<u32>,
    pub places: Vec<V>,
}

impl Grid {
    pub fn build(&mut self, size: V, places: &[V]) {
        (self.columns, self.rows) = ((size.0 / CELL) as usize + 1, (size.1 / CELL) as usize + 1);
        let cell = |at: &V| {
            (at.1 * (1.0 / CELL)) as u32 * self.columns as u32 + (at.0 * (1.0 / CELL)) as u32
        };
        self.cell_of_walker.clear();
        self.cell_of_walker.extend(places.iter().map(cell));
        self.starts.clear();
        self.starts.resize(self.columns * self.rows + 1, 0);
        self.cell_of_walker.iter().for_each(|&cell| self.starts[cell as usize] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.walkers.resize(places.len(), 0);
        self.places.resize(places.len(), V::default());
        for (walker, (&cell, &at)) in self.cell_of_walker.iter().zip(places).enumerate() {
            self.starts[cell as usize] -= 1;
            let slot = self.starts[cell as usize] as usize;
            (self.walkers[slot], self.places[slot]) = (walker as u32, at);
        }
    }

    pub fn slots(&self, first_cell: usize, last_cell: usize) -> Range<usize> {
        self.starts[first_cell] as usize..self.starts[last_cell + 1] as usize
    }

    /// Visits the slot of each walker whose cell meets a box.
    #[inline(always)]
    pub fn visit(&self, low: V, high: V, mut visit: impl FnMut(usize)) {
        let cell = |at: f32, count: usize| ((at * (1.0 / CELL)) as u32 as usize).min(count - 1);
        let (left, right) = (cell(low.0, self.columns), cell(high.0, self.columns));
        for row in cell(low.1, self.rows)..cell(high.1, self.rows) + 1 {
            self.slots(row * self.columns + left, row * self.columns + right).for_each(&mut visit);
        }
    }

    pub fn nearest_enemy(&self, at: V) -> Option<V> {
        [CELL, 3.0 * CELL, HOMING_RANGE + WALKER_RADIUS].into_iter().find_map(|reach| {
            let (mut least, mut nearest) = (reach * reach, None);
            self.visit(at.shifted(-reach), at.shifted(reach), |slot| {
                let way = self.places[slot] - at;
                if way.dot(way) < least && self.walkers[slot] as usize != PLAYER {
                    (least, nearest) = (way.dot(way), Some(self.places[slot]));
                }
            });
            nearest
        })
    }

    /// Writes the overlapping pairs of slots to the front of a buffer, and returns how many there are.
    pub fn pairs(&self, pairs: &mut Vec<[u32; 2]>) -> usize {
        let mut count = 0;
        for (a, (&at, &walker)) in self.places.iter().zip(&self.walkers).enumerate() {
            let cell = self.cell_of_walker[walker as usize] as usize;
            let below = cell + self.columns;
            for run in [a + 1..self.starts[cell + 2] as usize, self.slots(below - 1, below + 1)] {
                if pairs.len() < count + run.len() {
                    pairs.resize(2 * (count + run.len()), [0; 2]);
                }
                for (b, &other) in run.clone().zip(&self.places[run]) {
                    pairs[count] = [a as u32, b as u32];
                    count += usize::from((other - at).dot(other - at) < CELL * CELL);
                }
            }
        }
        count
    }
}
