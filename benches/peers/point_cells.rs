//! The cell list of a molecular dynamics course, written with care, for points in a periodic cube:
//! a counting sort into a dense array of cells, a sorted copy, half the stencil in runs that each
//! cell works out once, and no branch in the inner loop. The `fluid` example includes it too.

use std::ops::Range;

/// A neighbor's place in the sorted copy, the offset to it, and its squared length.
type Near<const D: usize> = (u32, [f32; D], f32);
/// Two indices, a unit vector and a distance.
pub type Pair<const D: usize> = (u32, u32, [f32; D], f32);
/// An index, an offset and a distance.
pub type Neighbor<const D: usize> = (u32, [f32; D], f32);

pub struct PointCells<const D: usize> {
    side: f32,
    cutoff: f32,
    /// Cells along each axis.
    across: usize,
    cells: Vec<u32>,
    starts: Vec<u32>,
    sorted: Vec<([f32; D], u32)>,
    totals: Vec<[f32; D]>,
}

impl<const D: usize> PointCells<D> {
    /// For points from 0 to `side`, which is at least three cutoffs.
    pub fn new(side: f32, cutoff: f32) -> Self {
        let across = (side / (cutoff * 1.001)) as usize;
        assert!(across >= 3, "the cube is too small for a cell list");
        let (cells, starts, sorted, totals) = Default::default();
        Self { side, cutoff, across, cells, starts, sorted, totals }
    }

    /// Sums `offset * strength(squared distance)` for each point, once for each pair.
    pub fn forces(&mut self, points: [&[f32]; D], forces: &mut [[f32; D]], strength: impl Fn(f32) -> f32) {
        self.sort(points);
        let mut totals = std::mem::take(&mut self.totals);
        totals.clear();
        totals.resize(forces.len(), [0.0; D]);
        self.each_point::<true>(|point, near| {
            let mut own = totals[point];
            for &(other, offset, square) in near {
                let (strength, total) = (strength(square), &mut totals[other as usize]);
                for axis in 0..D {
                    own[axis] += strength * offset[axis];
                    total[axis] -= strength * offset[axis];
                }
            }
            totals[point] = own;
        });
        self.sorted.iter().zip(&totals).for_each(|(&(_, id), &total)| forces[id as usize] = total);
        self.totals = totals;
    }

    pub fn pairs(&mut self, points: [&[f32]; D], pairs: &mut Vec<Pair<D>>) {
        self.sort(points);
        pairs.clear();
        self.each_point::<true>(|point, near| {
            let id = self.sorted[point].1;
            pairs.extend(near.iter().map(|&(other, offset, square)| {
                let distance = square.sqrt();
                (id, self.sorted[other as usize].1, offset.map(|along| along / distance), distance)
            }));
        });
    }

    /// The `K` nearest within the cutoff, nearest first, and how many of them there are.
    pub fn nearest<const K: usize>(&mut self, points: [&[f32]; D], lists: &mut [(u32, [Neighbor<D>; K])]) {
        self.sort(points);
        self.each_point::<false>(|point, near| {
            // Insertion by minimum and maximum has no branch, and beats sorting or selecting.
            let mut least = [u64::MAX; K];
            for (at, (.., square)) in near.iter().enumerate() {
                let mut key = u64::from(square.to_bits()) << 32 | at as u64;
                for kept in &mut least {
                    (*kept, key) = (key.min(*kept), key.max(*kept));
                }
            }
            let (count, list) = &mut lists[self.sorted[point].1 as usize];
            *count = near.len().min(K) as u32;
            for (neighbor, key) in list.iter_mut().zip(least).take(near.len()) {
                let (other, offset, square) = near[key as u32 as usize];
                *neighbor = (self.sorted[other as usize].1, offset, square.sqrt());
            }
        });
    }

    fn sort(&mut self, points: [&[f32]; D]) {
        let (len, across) = (points[0].len(), self.across as u32);
        let scale = across as f32 / self.side;
        self.cells.clear();
        self.cells.resize(len, 0);
        for column in points.iter().rev() {
            for (cell, &along) in self.cells.iter_mut().zip(*column) {
                *cell = *cell * across + ((along * scale) as u32).min(across - 1);
            }
        }
        self.starts.clear();
        self.starts.resize(self.across.pow(D as u32) + 1, 0);
        self.cells.iter().for_each(|&cell| self.starts[cell as usize] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.sorted.resize(len, ([0.0; D], 0));
        for (id, &cell) in self.cells.iter().enumerate() {
            let start = &mut self.starts[cell as usize];
            *start -= 1;
            self.sorted[*start as usize] = (points.map(|column| column[id]), id as u32);
        }
    }

    /// Visits each point's neighbors; with `HALF`, only so many that each pair is seen once.
    fn each_point<const HALF: bool>(&self, mut visit: impl FnMut(usize, &[Near<D>])) {
        let (across, limit) = (self.across, self.cutoff * self.cutoff);
        let start = |cell: usize| self.starts[cell] as usize;
        let (mut near, mut runs) = (Vec::<Near<D>>::new(), Vec::<(Range<usize>, [f32; D])>::new());
        for row in 0..across.pow(D as u32 - 1) {
            let (rows, row_count) = self.rows_near(row, HALF);
            for x in 0..across {
                runs.clear();
                for (at, &(first, mut shift)) in rows[..row_count].iter().enumerate() {
                    runs.push((start(first + x.saturating_sub(1))..start(first + (x + 2).min(across)), shift));
                    if x + 1 == across || (x == 0 && !(HALF && at == 0)) {
                        let cell = first + if x == 0 { across - 1 } else { 0 };
                        shift[0] = if x == 0 { -self.side } else { self.side };
                        runs.push((start(cell)..start(cell + 1), shift));
                    }
                }
                let most = runs.iter().map(|(run, _)| run.len()).sum::<usize>() + 1;
                near.resize(near.len().max(most), (0, [0.0; D], 0.0));
                for point in start(row * across + x)..start(row * across + x + 1) {
                    if HALF {
                        runs[0].0.start = point + 1;
                    }
                    let mut found = 0;
                    for (run, shift) in &runs {
                        let from: [f32; D] = std::array::from_fn(|axis| self.sorted[point].0[axis] - shift[axis]);
                        for (other, (to, _)) in run.clone().zip(&self.sorted[run.clone()]) {
                            let offset: [f32; D] = std::array::from_fn(|axis| to[axis] - from[axis]);
                            let square = offset.iter().map(|along| along * along).sum();
                            near[found] = (other as u32, offset, square);
                            found += usize::from((square < limit) & (HALF || other != point));
                        }
                    }
                    visit(point, &near[..found]);
                }
            }
        }
    }

    /// The first cell and the shift of each row around a row, its own first, and their number.
    fn rows_near(&self, row: usize, half: bool) -> ([(usize, [f32; D]); 9], usize) {
        let (across, all) = (self.across as isize, 3usize.pow(D as u32 - 1));
        let mut rows = [(0, [0.0; D]); 9];
        for (at, (first, shift)) in rows[..all].iter_mut().enumerate() {
            let (mut row, mut steps, mut stride) = (row as isize, (all / 2 + at) % all, across);
            for shift in &mut shift[1..] {
                let moved = row % across + (steps % 3) as isize - 1;
                *first += (moved.rem_euclid(across) * stride) as usize;
                *shift = moved.div_euclid(across) as f32 * self.side;
                (row, steps, stride) = (row / across, steps / 3, stride * across);
            }
        }
        (rows, if half { all / 2 + 1 } else { all })
    }
}
