//! Fitting the grid to a frame from a sample of its bodies.
//!
//! Tall rows mean few entries but many tests; the balance depends on how crowded the bodies
//! are. Nothing is kept between frames, so the order of pairs depends on this frame alone.

use super::layout::GridLayout;
use crate::broad::Sets;
use crate::geometry::{Aabb, Vec2};
use crate::profile::zone;
use crate::scratch::room;

/// The sample has this many times √n bodies. As in the birthday problem, enough of them then share
/// a cell to measure the density at any n.
const SAMPLES_PER_ROOT: f32 = 1.5;
/// Density is first measured in cells this many bodies wide and tall. The cells grow until enough
/// samples share one.
const PROBE_CELL: f32 = 8.0;
const ENOUGH_SHARED_CELLS: u32 = 10;
/// The cost of an entry, in sweep tests. Values from 12 to 48 give about the same frame time.
const ENTRY_COST: f32 = 24.0;
/// The column width is chosen to give a cell this many entries. Values from 0.5 to 2 make little
/// difference.
const ENTRIES_PER_CELL: f32 = 1.0;
/// If the area of a mean-sized body holds more bodies than this, many must be far smaller than the
/// mean.
const PACKED: f32 = 3.0;

#[derive(Debug, Default)]
pub(super) struct Sample {
    /// Each sampled body's min x, min y, width and height.
    fields: [Vec<f32>; 4],
    counts: Vec<u16>,
    /// Whether bodies crowd so closely that the grid may not suit them.
    is_packed: bool,
}

impl Sample {
    pub fn fit(&mut self, sets: Sets<'_>, cell_size: Option<f32>) -> GridLayout {
        zone!("layout");
        let bodies = sets.body_count();
        self.draw(sets);
        self.is_packed = false;
        let [xs, ys, widths, heights] = &self.fields;
        let [left, top, right, bottom, widest, tallest, ..] = self.third_smallest();
        let ((left, right), (top, bottom)) =
            (range_with_margin(xs, left, -right), range_with_margin(ys, top, -bottom));
        let area = Aabb::new([left, top], [right, bottom]);
        if let Some(size) = cell_size {
            return GridLayout::new(false, area, Vec2::new(size, size), bodies);
        }
        // Bodies of no size still need cells of some size.
        let floor = (area.size().x.max(area.size().y) * 1e-9).max(1e-20);
        let (width, height) = (capped_mean(widths, -widest), capped_mean(heights, -tallest));
        let floor = floor.max(width.max(height) / 256.0);
        let size = Vec2::new(width.max(floor), height.max(floor));
        let per_body_area = self.density(area.min, size, bodies);
        self.is_packed = per_body_area > PACKED;
        // Rows cut across a long world, so that there are enough of them to fill the bands.
        let transposed = area.size().x / size.x > 4.0 * area.size().y / size.y;
        let turn = |v: Vec2| if transposed { Vec2::new(v.y, v.x) } else { v };
        let rows = (ENTRY_COST / per_body_area).sqrt().max(0.5);
        let columns = ENTRIES_PER_CELL / (per_body_area * (rows + 1.0));
        let cell = Vec2::new(
            nearest_power_of_two(turn(size).x * columns),
            nearest_power_of_two(turn(size).y * rows),
        );
        GridLayout::new(transposed, Aabb::new(turn(area.min), turn(area.max)), cell, bodies)
    }

    /// About how many tests of the sweep would find nothing, for each body. Zero unless packed.
    pub fn fruitless_tests(&self, layout: &GridLayout, bodies: usize) -> f32 {
        if !self.is_packed {
            return 0.0;
        }
        zone!("layout");
        let [xs, ys, widths, heights] = &self.fields;
        let (xs, ys, widths, heights) =
            if layout.transposed { (ys, xs, heights, widths) } else { (xs, ys, widths, heights) };
        let (column, row) = (layout.cell.x / 2.0, layout.cell.y / 2.0);
        let mut pairs = 0u64;
        for a in 0..xs.len() {
            let (x, y, width, height) = (xs[a], ys[a], widths[a] + column, heights[a]);
            let others = xs[..a].iter().zip(ys).zip(widths).zip(heights);
            let misses = others.map(|(((&other_x, &other_y), &other_width), &other_height)| {
                let (dx, dy) = (other_x - x, other_y - y);
                let in_reach = (dx < width) & (-dx < other_width + column) & (dy.abs() < row);
                u32::from(in_reach & ((dy >= height) | (-dy >= other_height)))
            });
            pairs += u64::from(misses.sum::<u32>());
        }
        pairs as f32 * bodies as f32 / (xs.len() * xs.len()) as f32
    }

    /// The third smallest x, y, -x, -y, -width and -height. Skipping two ignores outliers in
    /// position and size.
    fn third_smallest(&self) -> [f32; 8] {
        let [xs, ys, widths, heights] = &self.fields;
        let mut smallest = [[f32::MAX; 8]; 3];
        for (((&x, &y), &width), &height) in xs.iter().zip(ys).zip(widths).zip(heights) {
            let mut values = [x, y, -x, -y, -width, -height, 0.0, 0.0];
            for kept in &mut smallest {
                for (kept, value) in kept.iter_mut().zip(&mut values) {
                    (*kept, *value) = (
                        if *value < *kept { *value } else { *kept },
                        if *kept < *value { *value } else { *kept },
                    );
                }
            }
        }
        smallest[2]
    }

    fn draw(&mut self, sets: Sets<'_>) {
        let bodies = sets.body_count();
        let wanted = (SAMPLES_PER_ROOT * (bodies as f32).sqrt()) as usize + 8;
        let count = wanted.min(bodies);
        self.fields.iter_mut().for_each(|field| field.resize(count, 0.0));
        let [xs, ys, widths, heights] = &mut self.fields;
        for sample in 0..count {
            // Pick at random: an even stride could alias with a regular arrangement of bodies.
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
    fn density(&mut self, origin: Vec2, size: Vec2, bodies: usize) -> f32 {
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

/// A range of the values with a margin, or one of them if they are too few to have a range.
fn range_with_margin(values: &[f32], least: f32, most: f32) -> (f32, f32) {
    let (least, most) = if least <= most { (least, most) } else { (values[0], values[0]) };
    let margin = (most - least) * (4.0 / values.len() as f32);
    (least - margin, most + margin)
}

/// A winsorized mean: sizes above `largest` count as `largest`.
fn capped_mean(sizes: &[f32], largest: f32) -> f32 {
    let cap = largest.max(0.0);
    sizes.iter().map(|&size| if size < cap { size } else { cap }).sum::<f32>() / sizes.len() as f32
}

/// Rounds to the nearest power of two on a log scale. Sampling noise then seldom changes the cells,
/// so contacts keep their order between frames, which is the fastest case for a `ContactHistory`.
fn nearest_power_of_two(value: f32) -> f32 {
    const MANTISSA: u32 = (1 << 23) - 1;
    f32::from_bits((value * std::f32::consts::SQRT_2).to_bits() & !MANTISSA)
}
