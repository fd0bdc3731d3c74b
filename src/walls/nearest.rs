//! The nearest segment for a block of bodies.
//!
//! Each step is a loop over the block with no branch on the data. The compiler makes vector code
//! of the arithmetic, from one text, so every SIMD level gives the same bits.

use std::ops::Range;

use super::NearWall;
use super::cells::{Cell, SHORT_LIST};
use super::layout::Layout;
use super::segment::{Segment, Transform};
use crate::geometry::{Precise, Vec2};
use crate::ids::BodyIndex;
use crate::simd::{Isa, dispatch};

/// Bodies in a block. A `u8` names one, with no bounds check.
pub(super) const BLOCK: usize = 256;

type Column<T> = [T; BLOCK];

/// Positions in a block.
struct Selection {
    positions: Column<u8>,
    len: usize,
}

impl Selection {
    #[inline(always)]
    fn of(positions: impl Iterator<Item = usize>, mut keep: impl FnMut(usize) -> bool) -> Self {
        let mut selection = Self { positions: [0; BLOCK], len: 0 };
        for position in positions {
            selection.positions[selection.len % BLOCK] = position as u8;
            selection.len += usize::from(keep(position));
        }
        selection
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.positions[..self.len].iter().map(|&position| usize::from(position))
    }
}

/// Those bodies of a block that may be within reach of a wall, each with its nearest segment.
#[repr(align(64))]
pub(super) struct Block {
    len: usize,
    bodies: Column<u32>,
    /// In the walls' coordinates.
    xs: Column<f64>,
    ys: Column<f64>,
    reaches: Column<f32>,
    cells: Column<Cell>,
    /// Where no segment is within reach, any segment.
    segments: Column<u32>,
    distances_squared: Column<f64>,
}

/// What all the blocks of one search share.
#[derive(Clone, Copy)]
pub(super) struct Search<'a> {
    pub isa: Isa,
    pub layout: &'a Layout,
    pub transform: Transform,
    pub xs: &'a [f32],
    pub ys: &'a [f32],
}

impl Block {
    pub fn new() -> Self {
        Self {
            len: 0,
            bodies: [0; _],
            xs: [0.0; _],
            ys: [0.0; _],
            reaches: [0.0; _],
            cells: [Cell::default(); _],
            segments: [0; _],
            distances_squared: [0.0; _],
        }
    }

    /// Searches around at most a block of bodies, each as far as its entry in `reaches`.
    pub fn search(&mut self, search: &Search<'_>, bodies: Range<usize>, reaches: &[f32]) {
        dispatch!(search.isa, _simd => {
            self.select(search, bodies, reaches);
            if self.len > 0 {
                self.descend(search.layout);
                self.test_lists(search.layout);
            }
        });
    }

    #[inline(always)]
    fn point(&self, at: usize) -> Precise {
        Precise::new(self.xs[at], self.ys[at])
    }

    /// Keeps the bodies that reach farther than the clearance of their cell of the grid.
    #[inline(always)]
    fn select(&mut self, search: &Search<'_>, bodies: Range<usize>, reaches: &[f32]) {
        let (cells, transform, count) = (&search.layout.cells, search.transform, bodies.len());
        let (xs, ys) = (&search.xs[bodies.clone()], &search.ys[bodies.clone()]);
        let mut positions = [0; BLOCK];
        for ((position, &x), &y) in positions.iter_mut().zip(xs).zip(ys) {
            *position = cells.grid_position(cells.place(transform.to_local(x, y)));
        }
        let (grid, reaches) = (cells.grid(), &reaches[..count]);
        let near = Selection::of(0..count.min(BLOCK), |at| {
            grid[positions[at] as usize].clearance < reaches[at]
        });
        let (mut near_xs, mut near_ys) = ([0.0; BLOCK], [0.0; BLOCK]);
        for (to, from) in (0..BLOCK).zip(near.iter()) {
            self.bodies[to] = (bodies.start + from) as u32;
            self.cells[to] = grid[positions[from] as usize];
            (near_xs[to], near_ys[to], self.reaches[to]) = (xs[from], ys[from], reaches[from]);
        }
        self.len = near.len;
        for at in 0..self.len.min(BLOCK) {
            Precise { x: self.xs[at], y: self.ys[at] } =
                transform.to_local(near_xs[at], near_ys[at]);
        }
    }

    /// Takes all the bodies down the quadtree together, a level at a time.
    #[inline(always)]
    fn descend(&mut self, Layout { cells, .. }: &Layout) {
        let mut split = Selection::of(0..self.len.min(BLOCK), |at| self.cells[at].is_split());
        let mut level = cells.grid_level;
        while split.len > 0 {
            split = Selection::of(split.iter(), |at| {
                self.cells[at] = cells.child(self.cells[at], level, cells.place(self.point(at)));
                self.cells[at].is_split()
            });
            level += 1;
        }
    }

    #[inline(always)]
    fn test_lists(&mut self, layout: &Layout) {
        let len = self.len.min(BLOCK);
        let mut candidates = [[0; BLOCK]; SHORT_LIST];
        let unfinished = Selection::of(0..len, |at| {
            let (count, list) = layout.cells.short_list(self.cells[at]);
            candidates.iter_mut().zip(list).for_each(|(column, segment)| column[at] = segment);
            !(1..=SHORT_LIST).contains(&count)
        });
        self.distances_squared[..len].fill(f64::INFINITY);
        let mut rows = [[0.0; 4]; BLOCK];
        for column in &candidates {
            gather(&layout.segments, &column[..len], &mut rows);
            for at in 0..len {
                let distance_squared = Segment::new(rows[at]).distance_squared(self.point(at));
                let (best, so_far) = (self.distances_squared[at], self.segments[at]);
                let is_nearer = distance_squared < best;
                self.distances_squared[at] = if is_nearer { distance_squared } else { best };
                self.segments[at] = if is_nearer { column[at] } else { so_far };
            }
        }
        for at in unfinished.iter() {
            self.finish(layout, at);
        }
    }

    /// Tests the rest of a long list, or searches the BVH where there is none.
    #[inline(always)]
    fn finish(&mut self, layout: &Layout, at: usize) {
        let (point, mut best) = (self.point(at), (self.distances_squared[at], self.segments[at]));
        let distance_squared = |segment| layout.segment(segment).distance_squared(point);
        if let Some(rest) = layout.cells.list(self.cells[at]).get(SHORT_LIST..) {
            for &segment in rest {
                let other = (distance_squared(segment), segment);
                best = std::hint::select_unpredictable(other.0 < best.0, other, best);
            }
        } else {
            let reach_squared = f64::from(self.reaches[at]) * f64::from(self.reaches[at]);
            layout.bvh.search(point, reach_squared, |segment| {
                let other = (distance_squared(segment), segment);
                best = if other < best { other } else { best };
                best.0.min(reach_squared)
            });
        }
        (self.distances_squared[at], self.segments[at]) = best;
    }

    /// The bodies that have a wall within reach, each with its center and its reach.
    pub fn within_reach(&self) -> impl Iterator<Item = (BodyIndex, Precise, f32)> {
        (0..self.len)
            .filter(|&at| is_within(self.distances_squared[at].sqrt(), self.reaches[at]))
            .map(|at| (BodyIndex(self.bodies[at]), self.point(at), self.reaches[at]))
    }

    /// Appends the nearest point for each body that has one within reach.
    pub fn report(&self, search: &Search<'_>, found: &mut Vec<NearWall>) {
        let (layout, transform) = (search.layout, search.transform);
        dispatch!(search.isa, _simd => {
            let len = self.len.min(BLOCK);
            let mut rows = [[0.0; 4]; BLOCK];
            gather(&layout.segments, &self.segments[..len], &mut rows);
            let [mut xs, mut ys, mut normal_xs, mut normal_ys, mut distances] = [[0.0; BLOCK]; 5];
            for at in 0..len {
                let (segment, center) = (Segment::new(rows[at]), self.point(at));
                let offset = segment.project(center).offset;
                let (normal, distance) = segment.normal(offset, transform.world_x());
                (xs[at], ys[at]) = transform.to_world(center - offset).into();
                (normal_xs[at], normal_ys[at]) = transform.direction_to_world(normal).into();
                distances[at] = distance as f32;
            }
            let near = Selection::of(0..len, |at| distances[at] < self.reaches[at]);
            found.extend(near.positions[..near.len].iter().map(|&at| {
                let at = usize::from(at);
                NearWall {
                    body: BodyIndex(self.bodies[at]),
                    segment: layout.ids[self.segments[at] as usize],
                    point: Vec2::new(xs[at], ys[at]),
                    normal: Vec2::new(normal_xs[at], normal_ys[at]),
                    distance: distances[at],
                }
            }));
        });
    }
}

/// Comparing in `f32` keeps the rounding of `f64` from turning a touch into an overlap.
#[inline(always)]
pub(super) fn is_within(distance: f64, reach: f32) -> bool {
    (distance as f32) < reach
}

#[inline(always)]
fn gather(segments: &[[f32; 4]], indices: &[u32], rows: &mut Column<[f32; 4]>) {
    rows.iter_mut().zip(indices).for_each(|(row, &index)| *row = segments[index as usize]);
}
