//! The spatial hash that tutorials teach, with its lists kept between frames.

use fxhash::FxHashMap;
use hitgrid::scenes::SceneKind;

use super::{Bounds, Index, Set};

type Cell = (i32, i32);

pub struct HashGrid {
    cells_per_unit: f32,
    cells: FxHashMap<Cell, Vec<(u32, Bounds)>>,
}

impl HashGrid {
    /// Cells are 4 wide, or as wide as a user would tune them for larger bodies.
    pub fn for_scene(scene: SceneKind) -> Self {
        let side = match scene {
            SceneKind::Thin => 64.0,
            SceneKind::Bullets => 16.0,
            _ => 4.0,
        };
        Self { cells_per_unit: 1.0 / side, cells: FxHashMap::default() }
    }

    #[inline]
    fn cell(&self, x: f32, y: f32) -> Cell {
        // Without SSE4.1, `floor` is a function call.
        let floor = |value: f32| value as i32 - i32::from(value < (value as i32) as f32);
        (floor(x * self.cells_per_unit), floor(y * self.cells_per_unit))
    }

    #[inline]
    fn cells_under(&self, bounds: Bounds) -> impl Iterator<Item = Cell> + use<> {
        let (first, last) = (self.cell(bounds[0], bounds[1]), self.cell(bounds[2], bounds[3]));
        (first.1..last.1 + 1).flat_map(move |y| (first.0..last.0 + 1).map(move |x| (x, y)))
    }

    fn fill(&mut self, set: impl Set) {
        self.cells.values_mut().for_each(Vec::clear);
        for (body, bounds) in set.all_bounds() {
            self.cells_under(bounds)
                .for_each(|cell| self.cells.entry(cell).or_default().push((body, bounds)));
        }
    }

    /// A pair counts in the one cell that holds the least corner of its overlap.
    #[inline]
    fn meet_in(&self, cell: Cell, a: Bounds, b: Bounds) -> bool {
        (a[0] <= b[2]) & (b[0] <= a[2]) & (a[1] <= b[3]) & (b[1] <= a[3])
            && self.cell(a[0].max(b[0]), a[1].max(b[1])) == cell
    }
}

impl Index for HashGrid {
    fn pairs(&mut self, set: impl Set, mut found: impl FnMut(u32, u32)) {
        self.fill(set);
        for (&cell, members) in &self.cells {
            for (at, &(a, a_bounds)) in members.iter().enumerate() {
                for &(b, b_bounds) in &members[at + 1..] {
                    if self.meet_in(cell, a_bounds, b_bounds) {
                        found(a, b);
                    }
                }
            }
        }
    }

    fn pairs_between(&mut self, many: impl Set, few: impl Set, mut found: impl FnMut(u32, u32)) {
        self.fill(few);
        for (a, a_bounds) in many.all_bounds() {
            self.cells_under(a_bounds).for_each(|cell| {
                let members = self.cells.get(&cell).map_or(&[][..], Vec::as_slice);
                let near =
                    members.iter().filter(|(_, bounds)| self.meet_in(cell, a_bounds, *bounds));
                near.for_each(|&(b, _)| found(a, b));
            });
        }
    }
}
