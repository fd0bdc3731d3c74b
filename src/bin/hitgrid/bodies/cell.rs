//! The cell that a frame repeats in.

use std::array::from_fn;
use std::ops::Range;

use hitgrid::PeriodicCell;

pub type Vector = [f64; 3];
/// For each axis, the range that it wraps around in. An open axis has none.
pub type Periods = [Option<Range<f64>>; 3];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cell {
    origin: Vector,
    /// An open axis has none.
    vectors: [Option<Vector>; 3],
}

pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn minus(a: Vector, b: Vector, times: f64) -> Vector {
    from_fn(|axis| a[axis] - b[axis] * times)
}

impl Cell {
    /// A vector of length zero leaves its axis open.
    pub fn new(
        origin: Vector,
        vectors: [Vector; 3],
        periodic: [bool; 3],
    ) -> Result<Self, hitgrid::Error> {
        let vectors = from_fn(|axis| {
            Some(vectors[axis]).filter(|&vector| periodic[axis] && vector != [0.0; 3])
        });
        PeriodicCell::new(vectors).map(|_| Self { origin, vectors })
    }

    pub fn upright(periods: &Periods) -> Self {
        let vector = |axis: usize| {
            let range = periods[axis].as_ref()?;
            Some(from_fn(|along| if along == axis { range.end - range.start } else { 0.0 }))
        };
        Self {
            origin: from_fn(|axis| periods[axis].as_ref().map_or(0.0, |range| range.start)),
            vectors: from_fn(vector),
        }
    }

    pub fn is_open(&self) -> bool {
        self.vectors == [None; 3]
    }

    /// The ranges, unless the cell is tilted.
    pub fn periods(&self) -> Option<Periods> {
        let is_upright = |axis: usize| {
            self.vectors[axis]
                .is_none_or(|vector| (0..3).all(|along| (vector[along] == 0.0) != (along == axis)))
        };
        let range = |axis: usize| {
            Some(self.origin[axis]..self.origin[axis] + self.vectors[axis]?[axis].abs())
        };
        (0..3).all(is_upright).then(|| from_fn(range))
    }

    pub fn for_search<const D: usize>(&self) -> Result<PeriodicCell<D>, hitgrid::Error> {
        PeriodicCell::new(from_fn(|axis| {
            self.vectors[axis].map(|vector| from_fn(|along| vector[along]))
        }))
    }

    /// The cell as seen along z, unless it is tilted out of the plane.
    pub fn flattened(&self) -> Option<Self> {
        let [a, b, c] = self.vectors;
        let is_level = [a, b].into_iter().flatten().all(|[.., z]| z == 0.0);
        (is_level && c.is_none_or(|[x, y, _]| x == 0.0 && y == 0.0))
            .then_some(Self { vectors: [a, b, None], ..*self })
    }

    /// The cell with the given axes as x, y and z.
    pub fn permuted(&self, axes: [usize; 3]) -> Self {
        let turn = |vector: Vector| axes.map(|axis| vector[axis]);
        Self { origin: turn(self.origin), vectors: axes.map(|axis| self.vectors[axis].map(turn)) }
    }

    /// Whether two cells repeat alike, but for the digits that a person leaves out.
    pub fn is_like(&self, other: &Self) -> bool {
        const TOLERANCE: f64 = 1e-6;
        self.vectors.iter().zip(other.vectors).all(|(own, other)| match (*own, other) {
            (Some(own), Some(other)) => {
                let change = minus(own, other, 1.0);
                dot(change, change) <= TOLERANCE * TOLERANCE * dot(own, own)
            }
            (own, other) => own == other,
        })
    }

    /// The least distance between two opposite faces. Two bodies meet at only one image if they reach no
    /// more than half of it.
    pub fn least_width(&self) -> f64 {
        let across = |from: Vector, along: Vector| match dot(along, along) {
            0.0 => from,
            square => minus(from, along, dot(from, along) / square),
        };
        let width = |axis: usize| {
            let [first, second] =
                [1, 2].map(|step| self.vectors[(axis + step) % 3].unwrap_or_default());
            let height = across(across(self.vectors[axis]?, first), across(second, first));
            Some(dot(height, height).sqrt())
        };
        (0..3).filter_map(width).fold(f64::INFINITY, f64::min)
    }

    /// The sum of the lengths of the periodic vectors, and their number.
    pub fn edges(&self) -> (f64, usize) {
        self.vectors
            .into_iter()
            .flatten()
            .fold((0.0, 0), |(sum, count), it| (sum + dot(it, it).sqrt(), count + 1))
    }

    /// Takes whole vectors of the cell off an offset while that shortens it.
    pub fn shortened(&self, offset: Vector) -> Vector {
        const ROUNDS: usize = 8;
        let vectors = std::iter::repeat_n(self.vectors, ROUNDS).flatten().flatten();
        vectors.fold(offset, |rest, vector| {
            minus(rest, vector, (dot(rest, vector) / dot(vector, vector)).round())
        })
    }
}
