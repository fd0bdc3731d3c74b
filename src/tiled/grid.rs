//! Where Tiled draws a map's cells and objects, in each orientation.
//!
//! A `TileLayer` is a rectangular lattice. Diamonds and hexagons are stored on it in doubled
//! coordinates: the lattice has half the step of a row of tiles, every other lattice cell is in
//! use, and each tile extends right and down from its own lattice cell. A gid then has the same
//! shape wherever it lies, so it needs only one `TileKind`.

use super::affine::Affine;
use super::affine::Point;
use crate::ids::Cell;

/// The shape of a map's cells, and how they are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Orientation {
    /// Rectangles.
    Orthogonal,
    /// Diamonds, with columns that count down to the right and rows down to the left.
    Isometric,
    /// Diamonds, with every other row or column shifted by half a cell.
    Staggered,
    /// Hexagons, with every other row or column shifted by half a cell.
    Hexagonal,
}

/// A column and a row, wide enough for any sum of two cells.
pub(super) type WideCell = [i64; 2];

pub(super) fn nearest_cell(cell: WideCell) -> Cell {
    cell.map(|index| index.clamp(i32::MIN.into(), i32::MAX.into()) as i32).into()
}

#[derive(Clone, Copy, Debug)]
pub(super) struct MapGrid {
    pub orientation: Orientation,
    pub tile_size: [u32; 2],
    /// The map's stated height, even if it is infinite. It sets where an isometric map starts.
    pub rows: u32,
    /// 0 if every other column is shifted, and 1 if every other row.
    pub stagger_axis: usize,
    pub shifts_even: bool,
    /// The length of a hexagon's two sides that run along the stagger axis.
    pub side_length: u32,
}

impl MapGrid {
    fn side(&self, axis: usize) -> f64 {
        if axis == self.stagger_axis { self.side_length.into() } else { 0.0 }
    }

    /// How far a cell's slanted edges run along each axis.
    fn slant(&self) -> Point {
        [0, 1].map(|axis| {
            let half = (f64::from(self.tile_size[axis]) - self.side(axis)) / 2.0;
            match self.orientation {
                Orientation::Orthogonal | Orientation::Isometric => half,
                // Tiled keeps these on whole pixels, so an odd size shrinks by one.
                Orientation::Staggered | Orientation::Hexagonal => half.trunc(),
            }
        })
    }

    /// The size of the box around a cell.
    pub fn cell_size(&self) -> Point {
        [0, 1].map(|axis| 2.0 * self.slant()[axis] + self.side(axis))
    }

    /// The size of a lattice cell.
    pub fn step(&self) -> Point {
        match self.orientation {
            Orientation::Orthogonal => self.cell_size(),
            _ => [0, 1].map(|axis| self.slant()[axis] + self.side(axis)),
        }
    }

    /// The corners of a diamond or hexagon within its box, some of them twice.
    pub fn outline(&self) -> Option<[Point; 8]> {
        let ([left, top], [right, bottom]) = (self.slant(), self.step());
        let [width, height] = self.cell_size();
        (self.orientation != Orientation::Orthogonal).then_some([
            [left, 0.0],
            [right, 0.0],
            [width, top],
            [width, bottom],
            [right, height],
            [left, height],
            [0.0, bottom],
            [0.0, top],
        ])
    }

    /// The lattice cell at the top left of the box around one of Tiled's cells.
    #[inline]
    pub fn lattice_cell(&self, mut cell: WideCell) -> WideCell {
        let [column, row] = cell;
        match self.orientation {
            Orientation::Orthogonal => {}
            Orientation::Isometric => {
                cell = [column - row + i64::from(self.rows) - 1, column + row]
            }
            Orientation::Staggered | Orientation::Hexagonal => {
                let doubled = 1 - self.stagger_axis;
                cell[doubled] = 2 * cell[doubled] + self.stagger(cell);
            }
        }
        cell
    }

    /// The inverse of [`Self::lattice_cell`]. An unused lattice cell goes with the one before it.
    pub fn tiled_cell(&self, mut cell: WideCell) -> WideCell {
        match self.orientation {
            Orientation::Orthogonal => {}
            Orientation::Isometric => {
                let column = (cell[0] + cell[1] + 1 - i64::from(self.rows)).div_euclid(2);
                cell = [column, cell[1] - column];
            }
            Orientation::Staggered | Orientation::Hexagonal => {
                let doubled = 1 - self.stagger_axis;
                cell[doubled] = (cell[doubled] - self.stagger(cell)).div_euclid(2);
            }
        }
        cell
    }

    /// 1 in a shifted row or column, and otherwise 0.
    fn stagger(&self, cell: WideCell) -> i64 {
        (cell[self.stagger_axis] + i64::from(self.shifts_even)).rem_euclid(2)
    }

    /// The first and last lattice cells under a block of Tiled's cells that is not empty.
    pub fn lattice_range(&self, corner: WideCell, size: WideCell) -> [WideCell; 2] {
        // With a stagger, the cell next to a corner may reach farther than the corner.
        let [columns, rows] = [0, 1].map(|axis| {
            let last = size[axis] - 1;
            [0, 1, last - 1, last].map(|index| corner[axis] + index.clamp(0, last))
        });
        let cells = columns.map(|column| rows.map(|row| self.lattice_cell([column, row])));
        let along = |axis: usize| cells.as_flattened().iter().map(move |cell| cell[axis]);
        let reach = |axis: usize| (self.cell_size()[axis] / self.step()[axis]).ceil() as i64 - 1;
        [
            [0, 1].map(|axis| along(axis).fold(i64::MAX, i64::min)),
            [0, 1].map(|axis| along(axis).fold(i64::MIN, i64::max) + reach(axis)),
        ]
    }

    /// From the coordinates in which objects are saved to pixels.
    pub fn projection(&self) -> Affine {
        match self.orientation {
            Orientation::Isometric => isometric(self.tile_size, self.rows),
            _ => Affine::IDENTITY,
        }
    }
}

/// Isometric objects are saved along the grid's own axes, with a cell's height to each cell.
pub(super) fn isometric(tile_size: [u32; 2], rows: u32) -> Affine {
    let [width, height] = tile_size.map(f64::from);
    let (across, top_corner) = (width / height / 2.0, (f64::from(rows) * width / 2.0).floor());
    Affine::with_axes([across, 0.5], [-across, 0.5]).then(Affine::shift([top_corner, 0.0]))
}
