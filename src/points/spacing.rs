//! Chooses the row thickness of the cell list from a sampled estimate of the density.
//!
//! Rows as thick as the cutoff suit points with many neighbors. Among sparse points, the blocks of
//! such rows would be long needles with many candidates, so there the rows are made thicker.

use super::input::Points;
use super::real::SimdScalar;
use crate::scratch::room;

/// Rows are thickened until a point shares a cell of that size with this many others on average. A
/// block is then less than three times as long as it is wide.
const MIN_OCCUPANCY: f64 = 3.0;
/// The sample has `SAMPLE_FACTOR * sqrt(n)` of the n points. If a point shares its cell with m
/// others on average, about 8m pairs of the sample then share a cell.
const SAMPLE_FACTOR: f64 = 4.0;
const MAX_TRIALS: usize = 12;
/// With fewer points, the sample would cost more than it saves.
const MIN_POINTS: usize = 512;

/// A slot of a direct-mapped hash table of cells. On a collision, the new cell replaces the old.
#[derive(Clone, Copy, Debug, Default)]
pub struct SampleCell {
    hash: u32,
    last_id: u32,
    count: u32,
}

/// A thickness of at least `reach`. It depends only on the points.
pub fn row_thickness<T: SimdScalar, const D: usize>(
    points: Points<'_, T, D>,
    reach: f64,
    cells: &mut Vec<SampleCell>,
) -> f64 {
    let mut thickness = reach;
    if points.len() < MIN_POINTS || reach == 0.0 {
        return thickness;
    }
    for _ in 0..MAX_TRIALS {
        let occupancy = occupancy(points, thickness, cells);
        if occupancy >= MIN_OCCUPANCY {
            break;
        }
        // Doubling the side of a cell multiplies its occupancy by about 2^D at most.
        thickness *= libm::pow(2.0 * MIN_OCCUPANCY / occupancy.max(0.1), 1.0 / D as f64).min(4.0);
        if occupancy * 4.0 >= MIN_OCCUPANCY {
            break;
        }
    }
    thickness
}

/// Estimates how many others a point shares a cell with, by counting the pairs of a sample that
/// share one. Dense regions weigh most in this average, as they do in the cost of a search.
fn occupancy<T: SimdScalar, const D: usize>(
    points: Points<'_, T, D>,
    side: f64,
    cells: &mut Vec<SampleCell>,
) -> f64 {
    const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
    let len = points.len() as u64;
    let samples = (SAMPLE_FACTOR * (len as f64).sqrt()) as usize;
    let cells = room(cells, (2 * samples).next_power_of_two());
    cells.fill(SampleCell::default());
    let (scale, mut pairs) = (1.0 / side, 0);
    for sample in 1..=samples as u64 {
        // Sample pseudorandomly: if the caller has sorted the points, evenly spaced ids would never
        // be neighbors.
        let scrambled = sample.wrapping_mul(MIX);
        let id = (((scrambled ^ scrambled >> 29).wrapping_mul(MIX) >> 32) * len) >> 32;
        let hash = points.record(id as usize).at.into_iter().fold(0u64, |hash, along| {
            (hash.rotate_left(23) ^ (along.into() * scale) as i64 as u64).wrapping_mul(MIX)
        });
        let (slot, hash, id) = ((hash >> 40) as usize & (cells.len() - 1), hash as u32, id as u32);
        let cell = &mut cells[slot];
        let others = if cell.hash == hash && cell.last_id != id { cell.count } else { 0 };
        *cell = SampleCell { hash, last_id: id, count: others + 1 };
        pairs += u64::from(others);
    }
    2.0 * pairs as f64 * len as f64 / (samples * samples) as f64
}
