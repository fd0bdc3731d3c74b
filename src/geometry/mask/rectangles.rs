//! A mask's solid pixels as merged rectangles, in a packed R-tree.
//!
//! Runs of pixels that repeat in consecutive rows merge into one rectangle. The rectangles are
//! sorted in Morton (Z-curve) order and grouped by eights. A mask never changes, so the tree can be
//! implicit and store no child pointers.

use std::iter;

use super::bits::Bits;
use crate::geometry::Aabb;

/// A node covers 2³ nodes or rectangles of the level below.
const FAN_OUT_BITS: usize = 3;

/// Edges in pixels. At 8 bytes, even a checkerboard of the largest size fits in memory.
#[derive(Clone, Copy)]
struct Rectangle {
    min: [u16; 2],
    max: [u16; 2],
}

impl Rectangle {
    #[inline]
    fn to_aabb(self) -> Aabb {
        Aabb::new(self.min.map(f32::from), self.max.map(f32::from))
    }

    fn union(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    #[inline]
    fn touches(self, region: Aabb) -> bool {
        let Aabb { min, max } = self.to_aabb();
        (min.x <= region.max.x)
            & (region.min.x <= max.x)
            & (min.y <= region.max.y)
            & (region.min.y <= max.y)
    }

    /// The Morton code of the `min` corner. No two rectangles have the same one.
    fn morton_code(&self) -> u32 {
        let spread = |value: u16| {
            let steps = [(8, 0x00ff_00ff), (4, 0x0f0f_0f0f), (2, 0x3333_3333), (1, 0x5555_5555)];
            steps.iter().fold(u32::from(value), |bits, (shift, keep)| (bits | bits << shift) & keep)
        };
        spread(self.min[0]) | spread(self.min[1]) << 1
    }
}

/// Level 0 holds the rectangles, and each later level the bounds of groups in the one before.
pub(super) struct Rectangles {
    levels: Vec<Vec<Rectangle>>,
}

impl Rectangles {
    pub fn of(bits: &Bits) -> Self {
        let mut rectangles = merge_runs(bits);
        rectangles.sort_unstable_by_key(Rectangle::morton_code);
        let levels = iter::successors(Some(rectangles), |below| {
            let groups = below.chunks(1 << FAN_OUT_BITS);
            let bounds = |group: &[Rectangle]| group.iter().copied().reduce(Rectangle::union);
            (groups.len() > 1).then(|| groups.filter_map(bounds).collect())
        });
        Self { levels: levels.collect() }
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = Aabb> + Clone + '_ {
        self.levels[0].iter().map(|rectangle| rectangle.to_aabb())
    }

    /// Walks the rectangles in order, and jumps over each group whose bounds miss the region.
    pub fn near(&self, region: Aabb) -> impl Iterator<Item = Aabb> + Clone + '_ {
        let mut next = 0;
        iter::from_fn(move || {
            loop {
                let rectangle = self.levels[0].get(next)?;
                let highest_starting_here =
                    (next.trailing_zeros() as usize / FAN_OUT_BITS).min(self.levels.len() - 1);
                let missed = (0..=highest_starting_here).rev().find(|&level| {
                    !self.levels[level][next >> (level * FAN_OUT_BITS)].touches(region)
                });
                next += 1 << (missed.unwrap_or(0) * FAN_OUT_BITS);
                if missed.is_none() {
                    return Some(rectangle.to_aabb());
                }
            }
        })
    }
}

/// Makes a rectangle of each run of solid pixels, and grows it while the next row repeats the run.
fn merge_runs(bits: &Bits) -> Vec<Rectangle> {
    let mut rectangles: Vec<Rectangle> = Vec::new();
    let mut latest_from_column = vec![usize::MAX; bits.width as usize];
    for y in 0..bits.height as u16 {
        let row = bits.row(y.into());
        for run in iter::successors(row.next_run(0), |run| row.next_run(run.end)) {
            let latest = &mut latest_from_column[run.start as usize];
            let (start, end) = (run.start as u16, run.end as u16);
            match rectangles.get_mut(*latest) {
                Some(above) if above.max == [end, y] => above.max[1] += 1,
                _ => {
                    *latest = rectangles.len();
                    rectangles.push(Rectangle { min: [start, y], max: [end, y + 1] });
                }
            }
        }
    }
    rectangles.shrink_to_fit();
    rectangles
}
