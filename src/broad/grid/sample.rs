//! Fitting the grid to a frame from a sample of its bodies.
//!
//! Tall rows mean few entries but many tests; the balance depends on how crowded the bodies
//! are. Nothing is kept between frames, so the order of pairs depends on this frame alone.

use super::layout::Layout;
use crate::broad::Sets;
use crate::geometry::{Aabb, Vec2};
use crate::profile::zone;
use crate::scratch::room;

/// This many times √n samples share a cell often enough to measure crowding at any n.
const SAMPLES_PER_ROOT: f32 = 1.5;
/// Crowding is measured in cells this many bodies wide and tall, or larger until it shows.
const PROBE_CELL: f32 = 8.0;
const ENOUGH_SHARED_CELLS: u32 = 10;
/// What an entry costs, in tests of the sweep. From 12 to 48, frames take about as long.
const ENTRY_COST: f32 = 24.0;
/// Columns are as wide as gives a cell this many entries. From 0.5 to 2 makes little difference.
const ENTRIES_PER_CELL: f32 = 1.0;

#[derive(Debug, Default)]
pub(super) struct Sample {
    /// Each sampled body's min x, min y, width and height.
    fields: [Vec<f32>; 4],
    counts: Vec<u16>,
}

impl Sample {
    pub fn fit(&mut self, sets: Sets<'_>, cell_size: Option<f32>) -> Layout {
        zone!("layout");
        let bodies = sets.body_count();
        self.draw(sets);
        let [xs, ys, widths, heights] = &self.fields;
        let ((left, right), (top, bottom)) = (range(xs), range(ys));
        let area = Aabb::new([left, top], [right, bottom]);
        if let Some(size) = cell_size {
            return Layout::new(false, area, Vec2::new(size, size), bodies);
        }
        // Bodies of no size still need cells of some size.
        let floor = (area.size().x.max(area.size().y) * 1e-9).max(1e-20);
        let (width, height) = (usual(widths), usual(heights));
        let floor = floor.max(width.max(height) / 256.0);
        let size = Vec2::new(width.max(floor), height.max(floor));
        let per_body_area = self.crowding(area.min, size, bodies);
        // Rows cut across a long world, so that there are enough of them to fill the bands.
        let transposed = area.size().x / size.x > 4.0 * area.size().y / size.y;
        let turn = |v: Vec2| if transposed { Vec2::new(v.y, v.x) } else { v };
        let rows = (ENTRY_COST / per_body_area).sqrt().max(0.5);
        let columns = ENTRIES_PER_CELL / (per_body_area * (rows + 1.0));
        let cell = Vec2::new(turn(size).x * steady(columns), turn(size).y * steady(rows));
        Layout::new(transposed, Aabb::new(turn(area.min), turn(area.max)), cell, bodies)
    }

    fn draw(&mut self, sets: Sets<'_>) {
        let bodies = sets.body_count();
        let wanted = (SAMPLES_PER_ROOT * (bodies as f32).sqrt()) as usize + 8;
        let count = wanted.min(bodies);
        self.fields.iter_mut().for_each(|field| field.resize(count, 0.0));
        let [xs, ys, widths, heights] = &mut self.fields;
        for sample in 0..count {
            // Even steps would miss what a regular layout of bodies hides between them.
            let index = ((u64::from(scramble(sample as u32 + 1)) * bodies as u64) >> 32) as usize;
            let (set, index) = match sets.second {
                Some(second) if index >= sets.first.len() => (second, index - sets.first.len()),
                _ => (sets.first, index),
            };
            let bounds = set.kind.rough_bounds(set.row(index));
            (xs[sample], ys[sample]) = bounds.min.into();
            (widths[sample], heights[sample]) = bounds.size().into();
        }
    }

    /// How many bodies lie in an area of the given size, around a typical body.
    fn crowding(&mut self, origin: Vec2, size: Vec2, bodies: usize) -> f32 {
        let [xs, ys, ..] = &self.fields;
        let slots = (xs.len() * 64).next_power_of_two();
        let sampled_pairs = (xs.len() * xs.len()) as f32 / 2.0;
        let by_chance = (sampled_pairs / slots as f32) as u32;
        let mut scale = PROBE_CELL;
        loop {
            let counts = room(&mut self.counts, slots);
            counts.fill(0);
            let per_unit = Vec2::new(1.0 / (size.x * scale), 1.0 / (size.y * scale));
            let mut shared = 0;
            for (x, y) in xs.iter().zip(ys) {
                let column = ((x - origin.x) * per_unit.x) as i32 as u32;
                let row = ((y - origin.y) * per_unit.y) as i32 as u32;
                let count = &mut counts[scramble(scramble(row) ^ column) as usize & (slots - 1)];
                shared += u32::from(*count);
                *count = count.saturating_add(1);
            }
            if shared >= ENOUGH_SHARED_CELLS + 2 * by_chance || scale > 1e9 {
                let share = shared.saturating_sub(by_chance).max(1) as f32 / sampled_pairs;
                return share * bodies as f32 / (scale * scale);
            }
            scale *= 3.0;
        }
    }
}

fn scramble(value: u32) -> u32 {
    let value = (value ^ value >> 15).wrapping_mul(0x9e37_79b1);
    (value ^ value >> 16).wrapping_mul(0x85eb_ca6b).rotate_right(3) ^ value.rotate_left(7)
}

/// The range of the values, leaving out the two farthest at each end, with a margin.
fn range(values: &[f32]) -> (f32, f32) {
    let [.., least] = smallest(values.iter().copied());
    let [.., most] = smallest(values.iter().map(|value| -value));
    let (least, most) = if least <= -most { (least, -most) } else { (values[0], values[0]) };
    let margin = (most - least) * (4.0 / values.len() as f32);
    (least - margin, most + margin)
}

/// The three smallest values, in order.
fn smallest(values: impl Iterator<Item = f32>) -> [f32; 3] {
    values.fold([f32::MAX; 3], |[a, b, c], value| {
        if value >= c {
            [a, b, c]
        } else if value >= b {
            [a, b, value]
        } else if value >= a {
            [a, value, b]
        } else {
            [value, a, b]
        }
    })
}

/// The mean size, with a few giants counted as no larger than the rest.
fn usual(sizes: &[f32]) -> f32 {
    let [.., largest] = smallest(sizes.iter().map(|size| -size));
    let cap = (-largest).max(0.0);
    sizes.iter().map(|&size| if size < cap { size } else { cap }).sum::<f32>() / sizes.len() as f32
}

/// Rounds to 1 or 1.5 times a power of two, so that the sample's noise seldom moves the cells.
fn steady(value: f32) -> f32 {
    f32::from_bits((value.to_bits() + (1 << 21)) & !((1 << 22) - 1))
}
