//! A hierarchical grid for spheres, written with care, after Ogarko and Luding (2012). Each level holds radii
//! within a factor of two, in a counting sort into dense cells. A sphere searches half of its own level's
//! stencil and the levels below, in runs along x, with no branch in the inner loop.

use std::ops::Range;

/// Two indices, a normal and a depth.
pub type Contact = (u32, u32, [f32; 3], f32);

#[derive(Default)]
struct Level {
    members: Vec<u32>,
    largest: f32,
    cells_per_length: f32,
    across: [usize; 3],
    cells: Vec<u32>,
    starts: Vec<u32>,
    /// The center and the radius.
    spheres: Vec<[f32; 4]>,
    ids: Vec<u32>,
}

#[derive(Default)]
pub struct SphereLevels {
    levels: Vec<Level>,
    near: Vec<u32>,
}

impl SphereLevels {
    pub fn contacts(&mut self, centers: [&[f32]; 3], radii: &[f32], contacts: &mut Vec<Contact>) {
        let range = |values: &[f32]| {
            values.iter().fold([f32::MAX, f32::MIN], |[low, high], &at| [low.min(at), high.max(at)])
        };
        let (bounds, [least, most]) = (centers.map(range), range(radii));
        let level_of = |radius: f32| ((radius / least) as u32).ilog2() as usize;
        self.levels.resize_with(level_of(most) + 1, Level::default);
        self.levels.iter_mut().for_each(|level| level.members.clear());
        (0..).zip(radii).for_each(|(id, &radius)| self.levels[level_of(radius)].members.push(id));
        self.levels.iter_mut().for_each(|level| level.sort(centers, radii, bounds));
        self.near.resize(radii.len() + 1, 0);
        contacts.clear();
        for (number, own) in self.levels.iter().enumerate() {
            for other in self.levels[..=number].iter().filter(|level| !level.ids.is_empty()) {
                for (place, &sphere) in own.spheres.iter().enumerate() {
                    let first = if std::ptr::eq(own, other) { place + 1 } else { 0 };
                    let count = other.touching(sphere, first, bounds, &mut self.near);
                    contacts.extend(self.near[..count].iter().map(|&at| {
                        let (offset, square, reach) = between(sphere, other.spheres[at as usize]);
                        let distance = square.sqrt();
                        (
                            own.ids[place],
                            other.ids[at as usize],
                            offset.map(|along| along / distance),
                            reach - distance,
                        )
                    }));
                }
            }
        }
    }
}

#[inline(always)]
fn between(a: [f32; 4], b: [f32; 4]) -> ([f32; 3], f32, f32) {
    let [x, y, z] = [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
    ([x, y, z], x * x + y * y + z * z, a[3] + b[3])
}

impl Level {
    #[inline(always)]
    fn cell(&self, along: f32, axis: usize, bounds: [[f32; 2]; 3]) -> usize {
        (((along - bounds[axis][0]) * self.cells_per_length) as u32 as usize)
            .min(self.across[axis] - 1)
    }

    fn sort(&mut self, centers: [&[f32]; 3], radii: &[f32], bounds: [[f32; 2]; 3]) {
        /// A sparse level gets larger cells, so that clearing them costs less than its spheres do.
        const MOST_CELLS_EACH: f32 = 8.0;
        let count = self.members.len();
        self.largest = self.members.iter().fold(0.0, |most, &id| radii[id as usize].max(most));
        let volume: f32 = bounds.iter().map(|[low, high]| high - low).product();
        self.cells_per_length =
            (0.5 / self.largest).min((MOST_CELLS_EACH * count as f32 / volume).cbrt());
        self.across = bounds.map(|[low, high]| ((high - low) * self.cells_per_length) as usize + 1);
        let mut cells = std::mem::take(&mut self.cells);
        cells.clear();
        cells.extend(self.members.iter().map(|&id| {
            let [x, y, z] =
                [0, 1, 2].map(|axis| self.cell(centers[axis][id as usize], axis, bounds));
            ((z * self.across[1] + y) * self.across[0] + x) as u32
        }));
        self.starts.clear();
        self.starts.resize(self.across.iter().product::<usize>() + 2, 0);
        cells.iter().for_each(|&cell| self.starts[cell as usize + 2] += 1);
        self.starts.iter_mut().fold(0, |sum, start| {
            *start += sum;
            *start
        });
        self.spheres.resize(count, [0.0; 4]);
        self.ids.resize(count, 0);
        for (&id, &cell) in self.members.iter().zip(&cells) {
            let (next, at) = (&mut self.starts[cell as usize + 1], id as usize);
            self.spheres[*next as usize] =
                [centers[0][at], centers[1][at], centers[2][at], radii[at]];
            self.ids[*next as usize] = id;
            *next += 1;
        }
        self.cells = cells;
    }

    /// Lists the places from `first` on whose spheres overlap this one, and returns how many there are.
    #[inline(always)]
    fn touching(
        &self,
        sphere: [f32; 4],
        first: usize,
        bounds: [[f32; 2]; 3],
        near: &mut [u32],
    ) -> usize {
        let reach = sphere[3] + self.largest;
        let [xs, ys, zs]: [Range<usize>; 3] = [0, 1, 2].map(|axis| {
            // Within one level, the layers below the sphere's own hold only earlier places.
            let below = if axis == 2 && first > 0 { 0.0 } else { reach };
            self.cell(sphere[axis] - below, axis, bounds)
                ..self.cell(sphere[axis] + reach, axis, bounds) + 1
        });
        let mut count = 0;
        for z in zs {
            for y in ys.clone() {
                let row = (z * self.across[1] + y) * self.across[0];
                for at in first.max(self.starts[row + xs.start] as usize)
                    ..self.starts[row + xs.end] as usize
                {
                    let (_, square, reach) = between(sphere, self.spheres[at]);
                    near[count] = at as u32;
                    count += usize::from(square < reach * reach);
                }
            }
        }
        count
    }
}
