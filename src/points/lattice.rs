//! The images of a point in a periodic cell.
//!
//! A skewed cell describes the same lattice as a nearly upright one, which has far fewer images within
//! a distance of its faces. So the work is done in a Minkowski-reduced basis, in which a move from
//! image to image is called a step. Results are shifts in the caller's basis.

use super::cell::{PeriodicCell, Shift, combination, dot, length, scaled_sum};
use crate::fault::Fault;

/// Two shifts of this size can be added and subtracted without overflow.
const MOST_SHIFT: f64 = (1 << 28) as f64;
/// A bound on the rounding of a coordinate in cells, relative to the coordinates.
const ROUNDING: f64 = 1e-13;

#[derive(Clone, Copy, Debug)]
pub struct Lattice<const D: usize> {
    pub cell: PeriodicCell<D>,
    reduced: PeriodicCell<D>,
    duals: [[f64; D]; D],
    /// Cells for each unit of length, across each pair of faces. It is zero for an open axis.
    per_length: [f64; D],
    /// Each reduced vector, in the caller's basis.
    shifts: [[f64; D]; D],
    /// No other image of a point is as near as one whose squared distance is below this.
    surely_nearest: f64,
}

/// A point, moved into the reduced cell.
#[derive(Clone, Copy, Debug)]
pub struct Home<const D: usize> {
    pub shift: Shift<D>,
    /// From 0 to 1 along each periodic axis.
    pub fractions: [f64; D],
}

impl<const D: usize> Lattice<D> {
    pub fn new(cell: PeriodicCell<D>) -> Self {
        let mut shifts: [[f64; D]; D] =
            std::array::from_fn(|row| std::array::from_fn(|at| f64::from(row == at)));
        let is_periodic = cell.periodic_axes();
        while let Some((axis, shift)) = (0..D)
            .filter(|&axis| is_periodic[axis])
            .find_map(|axis| Some((axis, shorter(&cell, &shifts, axis)?)))
        {
            shifts[axis] = shift;
        }
        let reduced = PeriodicCell::from_valid(shifts.map(|shift| cell.combination(shift)));
        let squares = reduced.vectors().into_iter().flatten().map(|vector| dot(vector, vector));
        let (duals, surely_nearest) =
            (reduced.duals(), squares.fold(f64::INFINITY, f64::min) * 0.24);
        Self { cell, reduced, duals, per_length: duals.map(length), shifts, surely_nearest }
    }

    pub fn is_open(&self) -> bool {
        self.per_length == [0.0; D]
    }

    /// A bound on the rounding of an offset between images, among coordinates of this magnitude.
    pub fn rounding(&self, magnitude: f64) -> f64 {
        let rows = self.cell.rows().map(|vector| vector.map(f64::abs));
        let sizes = self.shifts.map(|shift| length(combination(&rows, shift.map(f64::abs))));
        let cells = self
            .per_length
            .iter()
            .zip(sizes)
            .map(|(per_length, size)| (magnitude * per_length + 1.0) * size);
        if self.is_open() { 0.0 } else { (magnitude + cells.sum::<f64>()) * ROUNDING / 16.0 }
    }

    /// Refuses coordinates so large that their shifts could not be counted.
    pub fn check_magnitude(&self, magnitude: f64) -> Result<(), Fault> {
        let steps = self.per_length.map(|per_length| 2.0 * magnitude * per_length + 1.0);
        match combination(&self.shifts.map(|shift| shift.map(f64::abs)), steps)
            .iter()
            .all(|&shift| shift < MOST_SHIFT)
        {
            true => Ok(()),
            false => Err(Fault::OutOfRange {
                name: "the points and their images",
                must_be: "within about 100 million cells of the origin",
            }),
        }
    }

    /// About how many images of a point are within a distance of the cell's faces.
    pub fn images_within(&self, distance: f64) -> f64 {
        self.per_length.iter().map(|per_length| 1.0 + 2.0 * distance * per_length).product()
    }

    #[inline(always)]
    pub fn home(&self, point: [f64; D]) -> Home<D> {
        let mut fractions = self.duals.map(|dual| dot(dual, point));
        if fractions.iter().all(|fraction| (0.0..=1.0).contains(fraction)) {
            return Home { shift: [0; D], fractions };
        }
        let steps = fractions.map(|fraction| -floor(fraction));
        fractions = scaled_sum(fractions, steps, 1.0);
        Home { shift: self.shift_of(steps), fractions }
    }

    #[inline(always)]
    pub fn image(&self, point: [f64; D], shift: Shift<D>) -> [f64; D] {
        self.cell.offset([0.0; D], point, shift)
    }

    #[inline(always)]
    pub fn shift_of(&self, steps: [f64; D]) -> Shift<D> {
        combination(&self.shifts, steps).map(|shift| shift as i32)
    }

    #[inline(always)]
    pub fn vector_of(&self, steps: [f64; D]) -> [f64; D] {
        self.reduced.combination(steps)
    }

    /// The least and the greatest step along each axis that leaves a point within a distance of the
    /// cell's faces, unless it has only the step of zero.
    #[inline(always)]
    pub fn steps_within(&self, fractions: [f64; D], distance: f64) -> Option<StepRange<D>> {
        let halos = self.per_length.map(|per_length| distance * per_length * (1.0 + ROUNDING));
        let is_inside = |axis: usize| {
            self.per_length[axis] == 0.0
                || halos[axis] < fractions[axis] && fractions[axis] < 1.0 - halos[axis]
        };
        if (0..D).all(is_inside) {
            return None;
        }
        let end = |axis: usize, gap: f64| {
            if self.per_length[axis] == 0.0 { 0.0 } else { floor(halos[axis] + gap) }
        };
        Some(StepRange {
            low: std::array::from_fn(|axis| -end(axis, fractions[axis])),
            high: std::array::from_fn(|axis| end(axis, 1.0 - fractions[axis])),
        })
    }

    /// The step that makes an offset shortest. Of equals, it is always the same one.
    #[inline]
    pub fn nearest_step(&self, offset: [f64; D]) -> [f64; D] {
        let square = |steps: [f64; D]| {
            let moved = scaled_sum(offset, self.vector_of(steps), 1.0);
            dot(moved, moved)
        };
        let guess = self.duals.map(|dual| -floor(dot(dual, offset) + 0.5));
        let mut best = (square(guess), guess);
        if best.0 >= self.surely_nearest {
            let around = self.per_length.map(|per_length| f64::from(per_length > 0.0));
            StepRange {
                low: scaled_sum(guess, around, -1.0),
                high: scaled_sum(guess, around, 1.0),
            }
            .for_each(|steps| {
                if square(steps) < best.0 {
                    best = (square(steps), steps);
                }
            });
        }
        best.1
    }
}

/// A box of steps. They are whole numbers.
#[derive(Clone, Copy)]
pub struct StepRange<const D: usize> {
    pub low: [f64; D],
    pub high: [f64; D],
}

impl<const D: usize> StepRange<D> {
    /// In order of the first axis, and then of the next.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut([f64; D])) {
        let mut steps = self.low;
        loop {
            visit(steps);
            let Some(axis) = (0..D).rev().find(|&axis| steps[axis] < self.high[axis]) else {
                return;
            };
            steps[axis] += 1.0;
            steps[axis + 1..].copy_from_slice(&self.low[axis + 1..]);
        }
    }
}

/// A shorter vector to put in the place of one in a basis, if adding the others to it gives one.
fn shorter<const D: usize>(
    cell: &PeriodicCell<D>,
    shifts: &[[f64; D]; D],
    axis: usize,
) -> Option<[f64; D]> {
    let (own, [first, last]) = (shifts[axis], [1, D - 1].map(|ahead| shifts[(axis + ahead) % D]));
    let square = |shift: [f64; D]| dot(cell.combination(shift), cell.combination(shift));
    let reduced_by = |other: [f64; D]| {
        let times = dot(cell.combination(own), cell.combination(other)) / square(other);
        if square(other) > 0.0 { scaled_sum(own, other, -floor(times + 0.5)) } else { own }
    };
    let with_both = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|[a, b]| {
        let has_both = D == 3 && square(first) > 0.0 && square(last) > 0.0;
        if has_both { scaled_sum(scaled_sum(own, first, a), last, b) } else { own }
    });
    let tries = [reduced_by(first), reduced_by(last)].into_iter().chain(with_both);
    // The margin keeps rounding from swapping two equal vectors for ever.
    tries
        .min_by(|&a, &b| square(a).total_cmp(&square(b)))
        .filter(|&shift| square(shift) < square(own) * (1.0 - 1e-6))
}

/// Without SSE4, `f64::floor` is a call to the system's library.
#[inline(always)]
fn floor(value: f64) -> f64 {
    let whole = value as i64 as f64;
    whole - f64::from(whole > value)
}
