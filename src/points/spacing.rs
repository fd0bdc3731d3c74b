//! Choosing how thick the rows are.
//!
//! Rows as thick as the cutoff suit points with many neighbors. Among sparse points, the blocks of
//! such rows would be long needles with many candidates, so there the rows are made thicker.

use super::input::Points;
use super::real::Real;
use crate::scratch::room;

/// Rows thicken until a point shares a cell of that size with this many others. A block is then
/// less than three times as long as it is wide.
const LEAST_COMPANY: f64 = 3.0;
/// The sample is this many times the root of the number of points, and so has about eight pairs
/// in one cell for each such pair that a point has.
const SAMPLE_FACTOR: f64 = 4.0;
const MOST_TRIALS: usize = 12;
/// With fewer points, the sample would cost more than it saves.
const LEAST_POINTS: usize = 512;

/// A slot of a hash table of cells, which forgets a cell when another takes its slot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    hash: u32,
    last_id: u32,
    count: u32,
}

/// A thickness of at least `reach`. It depends only on the points.
pub fn row_thickness<T: Real, const D: usize>(
    points: Points<'_, T, D>,
    reach: f64,
    cells: &mut Vec<Cell>,
) -> f64 {
    let mut thickness = reach;
    if points.len() < LEAST_POINTS || reach == 0.0 {
        return thickness;
    }
    for _ in 0..MOST_TRIALS {
        let company = company(points, thickness, cells);
        if company >= LEAST_COMPANY {
            break;
        }
        // Doubling the side of a cell multiplies its company by about 2^D at most.
        thickness *= libm::pow(2.0 * LEAST_COMPANY / company.max(0.1), 1.0 / D as f64).min(4.0);
        if company * 4.0 >= LEAST_COMPANY {
            break;
        }
    }
    thickness
}

/// Estimates how many others a point shares a cell with, from the pairs of a sample that do.
/// Crowded places weigh most in that, as they do in the cost of a search.
fn company<T: Real, const D: usize>(
    points: Points<'_, T, D>,
    side: f64,
    cells: &mut Vec<Cell>,
) -> f64 {
    const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
    let len = points.len() as u64;
    let samples = (SAMPLE_FACTOR * (len as f64).sqrt()) as usize;
    let cells = room(cells, (2 * samples).next_power_of_two());
    cells.fill(Cell::default());
    let (scale, mut pairs) = (1.0 / side, 0);
    for sample in 1..=samples as u64 {
        // Evenly spaced ids would never be neighbors, where the caller has sorted the points.
        let scrambled = sample.wrapping_mul(MIX);
        let id = (((scrambled ^ scrambled >> 29).wrapping_mul(MIX) >> 32) * len) >> 32;
        let hash = points.record(id as usize).at.into_iter().fold(0u64, |hash, along| {
            (hash.rotate_left(23) ^ (along.into() * scale) as i64 as u64).wrapping_mul(MIX)
        });
        let (slot, hash, id) = ((hash >> 40) as usize & (cells.len() - 1), hash as u32, id as u32);
        let cell = &mut cells[slot];
        let others = if cell.hash == hash && cell.last_id != id { cell.count } else { 0 };
        *cell = Cell { hash, last_id: id, count: others + 1 };
        pairs += u64::from(others);
    }
    2.0 * pairs as f64 * len as f64 / (samples * samples) as f64
}
