//! A mask's solid pixels as merged rectangles, in a tree. Runs of pixels that repeat in consecutive
//! rows merge into one rectangle.

use std::iter;

use super::bits::Bits;
use crate::geometry::static_bvh::{Bounds, StaticBvh};
use crate::geometry::{Aabb, DVec2};

/// With this many rectangles in a leaf, the tree takes less memory than they do.
const LEAF_SIZE: usize = 8;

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

    #[inline]
    fn touches(self, region: Aabb) -> bool {
        let Aabb { min, max } = self.to_aabb();
        (min.x <= region.max.x)
            & (region.min.x <= max.x)
            & (min.y <= region.max.y)
            & (region.min.y <= max.y)
    }
}

impl Bounds for Rectangle {
    fn union(self, other: Self) -> Self {
        Self {
            min: [0, 1].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    fn center(self) -> DVec2 {
        self.to_aabb().center().into()
    }
}

pub(super) struct Rectangles {
    /// In the tree's order.
    rectangles: Vec<Rectangle>,
    tree: StaticBvh<Rectangle>,
}

impl Rectangles {
    pub fn of(bits: &Bits) -> Self {
        let merged = merge_runs(bits);
        let (tree, order) = StaticBvh::new(&merged, LEAF_SIZE);
        Self { rectangles: order.iter().map(|&at| merged[at as usize]).collect(), tree }
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = Aabb> + Clone + '_ {
        self.rectangles.iter().map(|rectangle| rectangle.to_aabb())
    }

    pub fn near(&self, region: Aabb) -> impl Iterator<Item = Aabb> + Clone + '_ {
        let leaves = self.tree.leaves(move |bounds| bounds.touches(region));
        let near = leaves.flat_map(|leaf| &self.rectangles[leaf]);
        near.filter(move |rectangle| rectangle.touches(region)).map(|rectangle| rectangle.to_aabb())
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
    rectangles
}
