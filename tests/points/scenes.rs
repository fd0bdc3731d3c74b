//! Seeded sets of points, mixed from the arrangements that break a cell list.

use std::ops::{Add, Div, Mul, Range};

use hitgrid::{Coordinate, PointSearch};

pub use crate::random::Random;

pub trait Float:
    Coordinate + Into<f64> + Add<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    const PRECISION: f64;
    fn of(value: f64) -> Self;
}

impl Float for f32 {
    const PRECISION: f64 = f32::EPSILON as f64;
    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Float for f64 {
    const PRECISION: f64 = f64::EPSILON;
    fn of(value: f64) -> Self {
        value
    }
}

/// Calls a generic test in each dimension and type.
macro_rules! in_every_form {
    ($test:ident($($argument:expr),*)) => {{
        $test::<2, f32>($($argument),*);
        $test::<3, f32>($($argument),*);
        $test::<2, f64>($($argument),*);
        $test::<3, f64>($($argument),*);
    }};
}
pub(crate) use in_every_form;

pub type Set<const D: usize, T> = [Vec<T>; D];

pub fn columns<const D: usize, T>(set: &Set<D, T>) -> [&[T]; D] {
    set.each_ref().map(Vec::as_slice)
}

#[derive(Clone, Debug)]
pub struct Scene<const D: usize, T> {
    pub queries: Set<D, T>,
    /// Unless they are the queries.
    pub points: Option<Set<D, T>>,
    pub periods: [Option<Range<T>>; D],
    pub cutoff: T,
}

impl<const D: usize, T: Float> Scene<D, T> {
    pub fn awkward(seed: u64, most_points: usize) -> Self {
        let random = &mut Random(seed);
        let scale = random.pick(&[1.0, 1.0, 1.0, 0.1, 300.0, 1e-20]);
        let cutoff = scale * random.pick(&[1.0, 1.0, 1.0, 1.0, 2.0, 5.0, 0.3, 0.0]);
        let side =
            scale * (most_points as f64).powf(1.0 / D as f64) * random.pick(&[0.3, 0.5, 0.5, 2.0]);
        let is_periodic = random.below(2) == 0;
        let starts = [(); D]
            .map(|()| random.pick(&[0.0, 0.0, -side / 2.0, 0.3 * scale, -side, 1000.0 * scale]));
        let periods = starts.map(|start| {
            let length = random.pick(&[side, side, side.round(), 0.0]).max(2.0 * cutoff).max(scale);
            let (start, end) = (T::of(start), T::of(start + length));
            let fits = end.into() - start.into() >= 2.0 * T::of(cutoff).into();
            (is_periodic && fits && random.below(4) > 0).then_some(start..end)
        });
        let set = |random: &mut Random| {
            let count = random.pick(&[most_points, most_points, most_points / 3, 20, 9, 1, 0]);
            let count = count - random.below(count / 4 + 1);
            mixed(random, count, starts, (side, scale))
        };
        let queries = set(random);
        let points = (random.below(3) == 0).then(|| set(random));
        Self { queries, points, periods, cutoff: T::of(cutoff) }
    }

    /// Points in a periodic cube, with about 20 neighbors each.
    pub fn fluid(count: usize) -> Self {
        let side = (count as f64 * [0.157, 0.209][D - 2]).powf(1.0 / D as f64);
        let random = &mut Random(count as u64);
        let queries =
            [(); D].map(|()| (0..count).map(|_| T::of(f64::from(random.unit()) * side)).collect());
        Self {
            queries,
            points: None,
            periods: [(); D].map(|()| Some(T::of(0.0)..T::of(side))),
            cutoff: T::of(1.0),
        }
    }

    pub fn targets(&self) -> &Set<D, T> {
        self.points.as_ref().unwrap_or(&self.queries)
    }

    pub fn search(&self) -> PointSearch<D, T> {
        let mut search = PointSearch::new();
        search.set_periods(self.periods.clone()).unwrap();
        search
    }

    pub fn sort<'a>(&self, search: &'a mut PointSearch<D, T>) -> hitgrid::NearPoints<'a, D, T> {
        match &self.points {
            None => search.within(columns(&self.queries), self.cutoff),
            Some(points) => search.between(columns(&self.queries), columns(points), self.cutoff),
        }
        .unwrap()
    }

    pub fn nearest<'a>(
        &self,
        search: &'a mut PointSearch<D, T>,
        k: usize,
        bound: Option<T>,
    ) -> hitgrid::Nearest<'a, D, T> {
        match &self.points {
            None => search.nearest(columns(&self.queries), k, bound),
            Some(points) => {
                search.nearest_between(columns(&self.queries), columns(points), k, bound)
            }
        }
        .unwrap()
    }
}

/// One to three groups, each with its own place and arrangement, shuffled together.
fn mixed<const D: usize, T: Float>(
    random: &mut Random,
    count: usize,
    starts: [f64; D],
    (side, scale): (f64, f64),
) -> Set<D, T> {
    let groups: Vec<_> = (0..=random.below(3))
        .map(|_| {
            let far = random.pick(&[0.0, 0.0, 0.0, 0.0, 0.0, -1.5 * side, 5.4e6, -9e8]);
            (random.below(9), random.below(D), starts.map(|start| start + far))
        })
        .collect();
    let mut set = [(); D].map(|()| Vec::new());
    for _ in 0..count {
        let (arrangement, along, origin) = random.pick(&groups);
        let (shared, spread) = (f64::from(random.unit()), random.below(40));
        for (axis, column) in set.iter_mut().enumerate() {
            let unit = f64::from(random.unit()) + f64::from(random.unit()) * 1e-7;
            let offset = match arrangement {
                // A lattice has exact ties, or near-ties, and points that coincide.
                0 | 1 => (unit * side / scale).round() * scale,
                2 if axis == along => unit * side * 8.0,
                2 => 0.0,
                3 => shared * side * 4.0,
                4 => unit * side * 0.7f64.powi(spread as i32),
                5 if spread < 8 => 0.0,
                6 if spread == 0 => unit * 9e7,
                _ => unit * side,
            };
            column.push(T::of(origin[axis] + offset));
        }
    }
    set
}
