//! The cell list of a molecular dynamics course, written with care: a counting sort into a dense
//! array of cells as wide as the largest body, a sorted copy, half the stencil in two runs, and no
//! branch in the inner loop.

use hitgrid::Vec2;

#[derive(Default)]
pub struct CellList {
    cells: Vec<u32>,
    starts: Vec<u32>,
    sorted: Vec<(f32, f32, f32, u32)>,
    near: Vec<[u32; 2]>,
    contacts: Vec<Contact>,
}

pub struct Contact {
    pub a: u32,
    pub b: u32,
    pub normal: Vec2,
    pub depth: f32,
}

fn range(values: &[f32]) -> (f32, f32) {
    values.iter().fold((f32::MAX, f32::MIN), |(low, high), &value| {
        (if value < low { value } else { low }, if value > high { value } else { high })
    })
}

impl CellList {
    /// Fills `near` with the overlapping pairs' positions in `sorted`, and returns their number.
    fn search(&mut self, xs: &[f32], ys: &[f32], radii: &[f32]) -> usize {
        let ((left, right), (top, bottom)) = (range(xs), range(ys));
        let sparse_width = ((right - left) * (bottom - top) / (4 * xs.len()) as f32).sqrt();
        let scale = 1.0 / ((2.0 * range(radii).1).max(sparse_width) * 1.001);
        let columns = ((right - left) * scale) as usize + 4;
        let rows = ((bottom - top) * scale) as usize + 3;
        let cell = |x: f32, y: f32| {
            ((y - top) * scale) as u32 * columns as u32 + ((x - left) * scale) as u32 + 1
        };
        self.cells.clear();
        self.cells.extend(xs.iter().zip(ys).map(|(&x, &y)| cell(x, y)));
        self.starts.clear();
        self.starts.resize(columns * rows + 2, 0);
        self.cells.iter().for_each(|&cell| self.starts[cell as usize] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.sorted.resize(xs.len(), Default::default());
        for (at, &cell) in self.cells.iter().enumerate() {
            let start = &mut self.starts[cell as usize];
            *start -= 1;
            self.sorted[*start as usize] = (xs[at], ys[at], radii[at], at as u32);
        }
        let mut found = 0;
        for (at, &(x, y, radius, _)) in self.sorted.iter().enumerate() {
            let (own, start) = (cell(x, y) as usize, |cell: usize| self.starts[cell] as usize);
            let below = start(own + columns - 1)..start(own + columns + 2);
            for run in [at + 1..start(own + 2), below] {
                if self.near.len() <= found + run.len() {
                    self.near.resize(2 * (found + run.len()) + 1, [0; 2]);
                }
                for (other_at, other) in run.clone().zip(&self.sorted[run]) {
                    let (dx, dy, reach) = (other.0 - x, other.1 - y, other.2 + radius);
                    self.near[found] = [at as u32, other_at as u32];
                    found += usize::from(dx * dx + dy * dy < reach * reach);
                }
            }
        }
        found
    }

    /// The pairs that overlap. Those with one first body come together.
    pub fn pairs(&mut self, [xs, ys, radii]: [&[f32]; 3]) -> impl Iterator<Item = [u32; 2]> {
        let found = self.search(xs, ys, radii);
        self.near[..found].iter().map(|pair| pair.map(|at| self.sorted[at as usize].3))
    }

    /// Their contacts, in the same order.
    pub fn contacts(&mut self, xs: &[f32], ys: &[f32], radii: &[f32]) -> &[Contact] {
        let found = self.search(xs, ys, radii);
        self.contacts.clear();
        self.contacts.extend(self.near[..found].iter().map(|&[a, b]| {
            let (a, b) = (self.sorted[a as usize], self.sorted[b as usize]);
            let offset = Vec2::new(b.0 - a.0, b.1 - a.1);
            let distance = offset.dot(offset).sqrt();
            Contact { a: a.3, b: b.3, normal: offset / distance, depth: a.2 + b.2 - distance }
        }));
        &self.contacts
    }
}
