//! A periodic cell of any shape.

use crate::error::Error;
use crate::fault::{Fault, check_coordinate};

/// A cell is flat if its volume is less than this share of that of an upright one with the same edges.
const LEAST_VOLUME: f64 = 1e-9;

/// How many of each of a cell's vectors an image is moved by.
pub type Shift<const D: usize> = [i32; D];

/// The vectors by which space repeats, in 2D or 3D. They may be tilted, and left-handed.
///
/// Where the cell lies does not matter, and points may lie outside it.
///
/// ```
/// use hitgrid::PeriodicCell;
///
/// // A hexagonal sheet, which is open along z.
/// let cell = PeriodicCell::new([Some([2.0, 0.0, 0.0]), Some([-1.0, 1.75, 0.0]), None])?;
/// assert_eq!(cell.offset([0.5; 3], [1.0; 3], [0, 1, 0]), [-0.5, 2.25, 0.5]);
/// # Ok::<(), hitgrid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PeriodicCell<const D: usize> {
    /// Zero for an open axis.
    vectors: [[f64; D]; D],
}

impl<const D: usize> PeriodicCell<D> {
    /// Space that does not repeat.
    pub const OPEN: Self = Self { vectors: [[0.0; D]; D] };

    /// A cell with a vector for each periodic axis, and `None` for each open one.
    ///
    /// # Errors
    /// If a coordinate is not finite or is beyond the limit, or if the cell is flat: a vector is zero,
    /// or lies in the line or plane of the others.
    pub fn new(vectors: [Option<[f64; D]>; D]) -> Result<Self, Error> {
        let blame = Error::argument("cell");
        for &along in vectors.iter().flatten().flatten() {
            check_coordinate("a vector's coordinate", along).map_err(&blame)?;
        }
        let cell = Self { vectors: vectors.map(|vector| vector.unwrap_or([0.0; D])) };
        // The length of a dual vector is one over the cell's height along that axis.
        let tilts =
            cell.vectors.iter().zip(cell.duals()).zip(vectors).filter(|(_, given)| given.is_some());
        if tilts
            .map(|((&vector, dual), _)| length(vector) * length(dual))
            .all(|tilt| (0.5..1.0 / LEAST_VOLUME).contains(&tilt))
        {
            return Ok(cell);
        }
        let must_be = "independent, but the cell is flat: one is zero or lies along the others";
        Err(blame(Fault::OutOfRange { name: "the periodic vectors", must_be }))
    }

    /// The vector of each axis, or `None` for an open one.
    pub fn vectors(&self) -> [Option<[f64; D]>; D] {
        self.vectors.map(|vector| (vector != [0.0; D]).then_some(vector))
    }

    /// From one point to an image of another: `to - from + shift * cell`. Two points are a pair if
    /// this is shorter than their cutoff.
    #[inline(always)]
    pub fn offset(&self, from: [f64; D], to: [f64; D], shift: Shift<D>) -> [f64; D] {
        let mut offset = self.combination(shift.map(f64::from));
        for axis in 0..D {
            offset[axis] += to[axis] - from[axis];
        }
        offset
    }

    /// The sum of so many of each vector.
    #[inline(always)]
    pub(super) fn combination(&self, counts: [f64; D]) -> [f64; D] {
        combination(&self.vectors, counts)
    }

    pub(super) fn from_valid(vectors: [[f64; D]; D]) -> Self {
        Self { vectors }
    }

    pub(super) fn rows(&self) -> [[f64; D]; D] {
        self.vectors
    }

    pub(super) fn periodic_axes(&self) -> [bool; D] {
        self.vectors.map(|vector| vector != [0.0; D])
    }

    /// For each periodic axis, the vector whose dot product with a point is the point's coordinate in
    /// cells along that axis. It is zero for an open axis.
    pub(super) fn duals(&self) -> [[f64; D]; D] {
        std::array::from_fn(|axis| {
            // Gram and Schmidt's method leaves the part of this vector that is square to the others.
            let (mut height, mut rest) = (self.vectors[axis], self.vectors);
            if height == [0.0; D] {
                return height;
            }
            for other in (0..D).filter(|&other| other != axis && self.vectors[other] != [0.0; D]) {
                let along = rest[other];
                for vector in rest[other + 1..].iter_mut().chain([&mut height]) {
                    *vector = scaled_sum(*vector, along, -dot(*vector, along) / dot(along, along));
                }
            }
            height.map(|along| along / dot(height, height))
        })
    }

    /// The map that takes this cell to another with the same periodic axes, less the identity.
    pub(super) fn strain_to(&self, other: &Self) -> Strain<D> {
        let (duals, changes) = (
            self.duals(),
            std::array::from_fn(|axis| scaled_sum(other.vectors[axis], self.vectors[axis], -1.0)),
        );
        Strain(std::array::from_fn(|column| combination(&changes, duals.map(|dual| dual[column]))))
    }
}

impl PeriodicCell<3> {
    /// The cell with edges a, b and c, and the angles in degrees between b and c, a and c, and a and
    /// b. As is usual, a lies along x, and b in the plane of x and y.
    ///
    /// # Errors
    /// If a length is not above zero, or the angles make no cell.
    pub fn from_lengths_and_angles(lengths: [f64; 3], degrees: [f64; 3]) -> Result<Self, Error> {
        let refuse =
            |name, must_be| Err(Error::argument("cell")(Fault::OutOfRange { name, must_be }));
        if !lengths.iter().all(|&length| length > 0.0) {
            return refuse("each length", "above zero");
        }
        // A right angle must give an upright cell exactly.
        let [alpha, beta, gamma] = degrees.map(|angle| libm::sin((90.0 - angle).to_radians()));
        let sine = libm::cos((90.0 - degrees[2]).to_radians());
        let (y, [a, b, c]) = ((alpha - beta * gamma) / sine, lengths);
        let square = 1.0 - beta * beta - y * y;
        if !(degrees.iter().all(|angle| (0.0..180.0).contains(angle)) && square > 1e-14) {
            return refuse("the angles", "between 0 and 180 degrees, and not those of a flat cell");
        }
        Self::new(
            [[a, 0.0, 0.0], [b * gamma, b * sine, 0.0], [c * beta, c * y, c * square.sqrt()]]
                .map(Some),
        )
    }
}

/// For each axis of space, how far a unit step along it is moved by a change of the cell.
#[derive(Clone, Copy)]
pub struct Strain<const D: usize>([[f64; D]; D]);

impl<const D: usize> Strain<D> {
    #[inline(always)]
    pub fn apply(&self, point: [f64; D]) -> [f64; D] {
        scaled_sum(point, combination(&self.0, point), 1.0)
    }

    /// No distance changes by more than this share of itself.
    pub fn bound(&self) -> f64 {
        let largest_sum = |entry: &dyn Fn(usize, usize) -> f64| {
            (0..D).map(|line| (0..D).map(|at| entry(line, at).abs()).sum()).fold(0.0, f64::max)
        };
        (largest_sum(&|row, at| self.0[row][at]) * largest_sum(&|column, at| self.0[at][column]))
            .sqrt()
    }
}

#[inline(always)]
pub(super) fn dot<const D: usize>(a: [f64; D], b: [f64; D]) -> f64 {
    (1..D).fold(a[0] * b[0], |sum, axis| sum + a[axis] * b[axis])
}

#[inline(always)]
pub(super) fn length<const D: usize>(vector: [f64; D]) -> f64 {
    dot(vector, vector).sqrt()
}

/// `a + b * scale`.
#[inline(always)]
pub(super) fn scaled_sum<const D: usize>(mut a: [f64; D], b: [f64; D], scale: f64) -> [f64; D] {
    for axis in 0..D {
        a[axis] += b[axis] * scale;
    }
    a
}

#[inline(always)]
pub(super) fn combination<const D: usize>(vectors: &[[f64; D]; D], counts: [f64; D]) -> [f64; D] {
    (0..D).fold([0.0; D], |sum, axis| scaled_sum(sum, vectors[axis], counts[axis]))
}
