//! Seeded systems in any cell and with any sizes, and a brute force over their periodic images.

use hitgrid::{NearPoints, PeriodicCell, PointSearch, Reach};

use crate::scenes::{Float, Random, Set, columns};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sizing {
    Cutoff,
    Cutoffs,
    Radii,
    RadiiBetween,
}

#[derive(Clone, Debug)]
pub struct System<const D: usize, T> {
    pub queries: Set<D, T>,
    /// Unless they are the queries.
    pub points: Option<Set<D, T>>,
    pub vectors: [Option<[f64; D]>; D],
    pub sizing: Sizing,
    pub cutoff: T,
    /// Of the queries, and of the points.
    pub sizes: [Vec<T>; 2],
}

/// A periodic image of `b` that is within reach of `a`.
#[derive(Clone, Copy, Debug)]
pub struct Image<const D: usize> {
    pub a: usize,
    pub b: usize,
    pub shift: [i32; D],
    pub offset: [f64; D],
    pub distance: f64,
    pub reach: f64,
}

impl<const D: usize, T: Float> System<D, T> {
    pub fn random(seed: u64, most_points: usize) -> Self {
        let random = &mut Random(seed ^ 0x5eed);
        let count = random.pick(&[most_points, most_points, most_points / 4, 5, 1, 0]);
        let side = (count as f64 + 0.5).powf(1.0 / D as f64) * random.pick(&[0.5, 1.0]);
        // On a coarse grid many distances equal the reach. On a fine one, wrapping is still exact.
        let (tilt, step) = (random.pick(&[0.0, 0.2, 0.5, 3.0]), random.pick(&[0.25, 1.0 / 1024.0]));
        let step = if tilt > 0.0 && random.one_in(2) { 1e-11 } else { step };
        let snap = |value: f64| (value / step).round() * step;
        let mut vectors: [_; D] = std::array::from_fn(|axis| {
            let length = side * f64::from(random.between(0.6, 1.4)) + 0.25;
            std::array::from_fn::<_, D, _>(|along| match along.cmp(&axis) {
                std::cmp::Ordering::Less => {
                    snap(tilt * side * f64::from(random.between(-1.0, 1.0)))
                }
                std::cmp::Ordering::Equal => snap(length),
                std::cmp::Ordering::Greater => 0.0,
            })
        });
        if tilt > 0.0 {
            random.shuffle(&mut vectors);
            vectors.iter_mut().for_each(|vector| vector.rotate_left(seed as usize % D));
        }
        let (outside, is_open) = (random.pick(&[0.0, 0.0, 1.0, 5.0]), random.one_in(5));
        let set = |random: &mut Random, count: usize| {
            let mut set = [(); D].map(|()| Vec::new());
            for _ in 0..count {
                let shares = [(); D].map(|()| f64::from(random.between(-outside, 1.0 + outside)));
                let shares = shares.map(|share| if is_open { share.fract() } else { share });
                for (axis, column) in set.iter_mut().enumerate() {
                    column.push(T::of(snap((0..D).map(|at| shares[at] * vectors[at][axis]).sum())));
                }
            }
            set
        };
        let queries = set(random, count);
        let points = random.one_in(3).then(|| set(random, count * 2 / 3 + 1));
        let sizings = [Sizing::Cutoff, Sizing::Cutoffs, Sizing::Radii, Sizing::RadiiBetween];
        let sizing = sizings[random.below(4 + usize::from(points.is_some())).saturating_sub(1)];
        let (cutoff, spread) = (random.pick(&[0.5, 1.0, 1.0, 2.0]), random.below(4));
        let sizes = [&queries, points.as_ref().unwrap_or(&queries)].map(|set| {
            let size = |random: &mut Random| match spread {
                0 => 0.5,
                1 => f64::from(random.unit()),
                2 => random.pick(&[0.0, 0.1, 0.1, 0.1, 0.1, 1.0]),
                _ => f64::from(random.unit()).powi(8) * 1.5,
            };
            set[0].iter().map(|_| T::of(snap(cutoff * size(random)))).collect()
        });
        let vectors = vectors.map(|vector| (!is_open && !random.one_in(5)).then_some(vector));
        Self { queries, points, vectors, sizing, cutoff: T::of(cutoff), sizes }
    }

    pub fn targets(&self) -> &Set<D, T> {
        self.points.as_ref().unwrap_or(&self.queries)
    }

    pub fn cell(&self) -> PeriodicCell<D> {
        PeriodicCell::new(self.vectors).unwrap()
    }

    pub fn reach(&self) -> Reach<'_, T> {
        match self.sizing {
            Sizing::Cutoff => Reach::Cutoff(self.cutoff),
            Sizing::Cutoffs => Reach::Cutoffs(&self.sizes[0]),
            Sizing::Radii => Reach::Radii(&self.sizes[0]),
            Sizing::RadiiBetween => Reach::RadiiBetween(&self.sizes[0], &self.sizes[1]),
        }
    }

    pub fn sort<'a>(&self, search: &'a mut PointSearch<D, T>) -> NearPoints<'a, D, T> {
        search.set_cell(self.cell());
        match &self.points {
            None => search.within_reach(columns(&self.queries), self.reach()),
            Some(points) => {
                search.between_reach(columns(&self.queries), columns(points), self.reach())
            }
        }
        .unwrap()
    }

    /// How far rounding may move an offset.
    pub fn tolerance(&self) -> f64 {
        let coordinates = self.queries.iter().chain(self.targets()).flatten();
        let vectors = self.vectors.iter().flatten().flatten().map(|along| along.abs());
        let largest = coordinates.fold(0.0, |largest, &along| along.into().abs().max(largest));
        8.0 * T::PRECISION * (largest + vectors.sum::<f64>() + 6.0)
    }

    /// The images within reach of each query, in order. Within one set, each pair comes twice.
    pub fn images(&self) -> Vec<Image<D>> {
        let size = |set: usize, index: usize| self.sizes[set][index].into();
        self.images_within(|a, b| match (self.sizing, self.points.is_some()) {
            (Sizing::Cutoff, _) => self.cutoff.into(),
            (Sizing::Cutoffs, false) => size(0, a).max(size(0, b)),
            (Sizing::Radii, false) => size(0, a) + size(0, b),
            (Sizing::Cutoffs | Sizing::Radii, true) => size(0, a),
            (Sizing::RadiiBetween, _) => size(0, a) + size(1, b),
        })
    }

    /// The nearest image of each other point, for each query, nearest first.
    pub fn nearest(&self) -> Vec<Vec<Image<D>>> {
        let mut lists = vec![Vec::new(); self.queries[0].len()];
        let duals = self.duals();
        for (a, list) in lists.iter_mut().enumerate() {
            for b in (0..self.targets()[0].len()).filter(|&b| self.points.is_some() || a != b) {
                let mut images = Vec::new();
                let mut reach = 1.0;
                while images.is_empty() {
                    self.add_images(&duals, [a, b], reach, &mut images);
                    reach *= 1.5;
                }
                list.extend(images.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance)));
            }
            list.sort_by(|a: &Image<D>, b| a.distance.total_cmp(&b.distance));
        }
        lists
    }

    fn images_within(&self, reach: impl Fn(usize, usize) -> f64) -> Vec<Image<D>> {
        let (mut images, duals) = (Vec::new(), self.duals());
        for a in 0..self.queries[0].len() {
            for b in 0..self.targets()[0].len() {
                self.add_images(&duals, [a, b], reach(a, b), &mut images);
            }
        }
        images.retain(|image| self.points.is_some() || image.a != image.b || image.shift != [0; D]);
        images
    }

    fn add_images(
        &self,
        duals: &[[f64; D]; D],
        [a, b]: [usize; 2],
        reach: f64,
        images: &mut Vec<Image<D>>,
    ) {
        let direct: [f64; D] = std::array::from_fn(|axis| {
            self.targets()[axis][b].into() - self.queries[axis][a].into()
        });
        let ranges = duals.map(|dual| {
            let (middle, half) = (-dot(dual, direct), reach * dot(dual, dual).sqrt() + 1e-6);
            (middle - half).ceil() as i32..(middle + half).floor() as i32 + 1
        });
        for mut number in 0..ranges.iter().map(|range| range.len()).product::<usize>() {
            let mut shift = [0; D];
            for (shift, range) in shift.iter_mut().zip(&ranges).rev() {
                (*shift, number) =
                    (range.start + (number % range.len()) as i32, number / range.len());
            }
            let offset: [f64; D] = std::array::from_fn(|axis| {
                let along = self.vectors.map(|vector| vector.map_or(0.0, |vector| vector[axis]));
                dot(shift.map(f64::from), along) + direct[axis]
            });
            if dot(offset, offset) < reach * reach {
                let distance = dot(offset, offset).sqrt();
                images.push(Image { a, b, shift, offset, distance, reach });
            }
        }
    }

    /// The rows of the cell's pseudo-inverse, by Gauss and Jordan's method on its Gram matrix.
    fn duals(&self) -> [[f64; D]; D] {
        let mut duals = self.vectors.map(|vector| vector.unwrap_or([0.0; D]));
        let mut gram = duals.map(|row| duals.map(|column| dot(row, column)));
        for pivot in (0..D).filter(|&axis| self.vectors[axis].is_some()) {
            let scale = gram[pivot][pivot];
            let unit = [gram[pivot], duals[pivot]].map(|row| row.map(|value| value / scale));
            for row in 0..D {
                let factor = gram[row][pivot] - f64::from(u8::from(row == pivot));
                for column in 0..D {
                    gram[row][column] -= factor * unit[0][column];
                    duals[row][column] -= factor * unit[1][column];
                }
            }
        }
        duals
    }
}

pub fn dot<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
