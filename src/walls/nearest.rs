//! The nearest-segment query for a block of bodies, in structure-of-arrays (SoA) form.
//!
//! Each stage loops over the bodies that still need it, which are selected by branchless stream
//! compaction to avoid unpredictable branches. Every SIMD level runs the same arithmetic, so all
//! give bit-identical results.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, u64x4};

use super::NearWall;
use super::cells::{SHORT_LIST, VoronoiCell};
use super::float::WallFloat;
use super::layout::WallIndex;
use super::segment::{CenteredSegment, Transform, WallSegment};
use crate::geometry::DVec2;
use crate::ids::BodyIndex;
use crate::simd::{Isa, LANES, dispatch};

/// The number of bodies in a block. A `u8` can then index one with no bounds check.
pub(super) const BLOCK: usize = 256;

type BlockArray<T> = [T; BLOCK];

/// A compacted list of indices into a block.
struct BlockIndices {
    positions: BlockArray<u8>,
    len: usize,
}

impl BlockIndices {
    #[inline(always)]
    fn of(positions: impl Iterator<Item = usize>, keep: impl FnMut(usize) -> bool) -> Self {
        let mut selection = Self { positions: [0; BLOCK], len: 0 };
        selection.extend(positions, keep);
        selection
    }

    #[inline(always)]
    fn extend(
        &mut self,
        positions: impl Iterator<Item = usize>,
        mut keep: impl FnMut(usize) -> bool,
    ) {
        let mut len = self.len;
        for position in positions {
            self.positions[len % BLOCK] = position as u8;
            len += usize::from(keep(position));
        }
        self.len = len;
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = usize> {
        self.positions[..self.len].iter().map(|&position| usize::from(position))
    }
}

/// A block of bodies. Past the first step, columns hold values only for those in `near`.
#[repr(C, align(64))]
pub(super) struct BodyBlock {
    /// In the walls' coordinates.
    xs: BlockArray<f64>,
    ys: BlockArray<f64>,
    /// Each body's column and row at the deepest level of the quadtree.
    columns: BlockArray<u32>,
    rows: BlockArray<u32>,
    cells: BlockArray<VoronoiCell>,
    /// The nearest segment, if any is within reach.
    segments: BlockArray<u32>,
    distances_squared: BlockArray<f64>,
    /// The bodies that may have a wall within reach.
    near: BlockIndices,
    first_body: usize,
}

/// What all the blocks of one search share.
#[derive(Clone, Copy)]
pub(super) struct WallSearch<'a, T> {
    pub isa: Isa,
    pub layout: &'a WallIndex,
    pub transform: Transform,
    pub xs: &'a [T],
    pub ys: &'a [T],
}

impl BodyBlock {
    pub fn new() -> Self {
        Self {
            xs: [0.0; _],
            ys: [0.0; _],
            columns: [0; _],
            rows: [0; _],
            cells: [VoronoiCell::default(); _],
            segments: [0; _],
            distances_squared: [0.0; _],
            near: BlockIndices { positions: [0; _], len: 0 },
            first_body: 0,
        }
    }

    /// Searches around at most a block of bodies, each as far as its entry in `max_distances`.
    pub fn search<T: WallFloat>(
        &mut self,
        search: &WallSearch<'_, T>,
        bodies: Range<usize>,
        max_distances: &[T],
    ) {
        let (layout, max_distances) = (search.layout, &max_distances[..bodies.len()]);
        dispatch!(search.isa, simd => {
            self.select(simd, search, bodies, max_distances);
            if self.near.len > 0 {
                self.descend(layout);
                self.test_lists(simd, layout, max_distances);
                self.near = BlockIndices::of(self.near.iter(), |at| {
                    self.distances_squared[at] < squared(max_distances[at])
                });
            }
        });
    }

    #[inline(always)]
    fn point(&self, at: usize) -> DVec2 {
        DVec2::new(self.xs[at], self.ys[at])
    }

    #[inline(always)]
    fn body(&self, at: usize) -> BodyIndex {
        BodyIndex((self.first_body + at) as u32)
    }

    /// Keeps the bodies that reach farther than the clearance of their cell of the grid.
    #[inline(always)]
    fn select<S: Simd, T: WallFloat>(
        &mut self,
        simd: S,
        search: &WallSearch<'_, T>,
        bodies: Range<usize>,
        max_distances: &[T],
    ) {
        let (cells, transform, count) =
            (&search.layout.cells, search.transform, max_distances.len());
        let (xs, ys, grid) = (&search.xs[bodies.clone()], &search.ys[bodies.clone()], cells.grid());
        let mut positions = [0; BLOCK];
        (self.first_body, self.near.len) = (bodies.start, 0);
        // Spatially sorted bodies are close together, so one cell's clearance often rejects a whole
        // SIMD vector of them.
        let runs = BlockIndices::of(
            (0..count).step_by(LANES),
            #[inline(always)]
            |start| {
                let first =
                    cells.grid_position(cells.place(transform.to_local(xs[start], ys[start])));
                let clearance = grid[first as usize].clearance;
                !T::is_run_within(simd, [xs, ys, max_distances], start, clearance)
            },
        );
        for adjacent in runs.positions[..runs.len].chunk_by(|a, b| usize::from(b - a) == LANES) {
            let start = usize::from(adjacent[0]);
            let run = start..count.min(start + adjacent.len() * LANES).min(BLOCK);
            for at in run.clone() {
                let point = transform.to_local(xs[at], ys[at]);
                let place = cells.place(point);
                (self.xs[at], self.ys[at]) = (point.x, point.y);
                ([self.columns[at], self.rows[at]], positions[at]) =
                    (place, cells.grid_position(place));
            }
            self.near.extend(run, |at| {
                self.cells[at] = grid[positions[at] as usize];
                max_distances[at].exceeds(self.cells[at].clearance.into())
            });
        }
    }

    /// Takes all the bodies down the quadtree together, a level at a time.
    #[inline(always)]
    fn descend(&mut self, WallIndex { cells, .. }: &WallIndex) {
        let mut split = BlockIndices::of(self.near.iter(), |at| self.cells[at].is_split());
        let mut level = cells.grid_level;
        while split.len > 0 {
            split = BlockIndices::of(split.iter(), |at| {
                self.cells[at] =
                    cells.child(self.cells[at], level, [self.columns[at], self.rows[at]]);
                self.cells[at].is_split()
            });
            level += 1;
        }
    }

    #[inline(always)]
    fn test_lists<S: Simd>(
        &mut self,
        simd: S,
        layout: &WallIndex,
        max_distances: &[impl WallFloat],
    ) {
        // Fetch the lists in a separate loop, so that their cache misses overlap.
        let mut lists = [[0; SHORT_LIST]; BLOCK];
        let unfinished = BlockIndices::of(self.near.iter(), |at| {
            let (count, list) = layout.cells.short_list(self.cells[at]);
            lists[at] = *list;
            !(1..=SHORT_LIST).contains(&count)
        });
        for at in self.near.iter() {
            (self.distances_squared[at], self.segments[at]) =
                nearest_of(simd, &layout.centered, &lists[at], self.point(at));
        }
        for at in unfinished.iter() {
            let (point, mut best) =
                (self.point(at), (self.distances_squared[at], self.segments[at]));
            if let Some(rest) = layout.cells.list(self.cells[at]).get(SHORT_LIST..) {
                for list in rest.as_chunks().0 {
                    let other = nearest_of(simd, &layout.centered, list, point);
                    best = std::hint::select_unpredictable(other.0 < best.0, other, best);
                }
            } else {
                best = nearest_in_bvh(layout, point, squared(max_distances[at]));
            }
            (self.distances_squared[at], self.segments[at]) = best;
        }
    }

    /// The bodies that have a wall within reach, each with its center.
    pub fn within_reach(&self) -> impl Iterator<Item = (BodyIndex, DVec2)> {
        self.near.iter().map(|at| (self.body(at), self.point(at)))
    }

    /// Appends the nearest point for each body that has one less than `reach` away.
    pub fn report<T: WallFloat>(
        &self,
        search: &WallSearch<'_, T>,
        reach: T,
        found: &mut Vec<NearWall<T::Vector, T>>,
    ) {
        let (layout, transform) = (search.layout, search.transform);
        dispatch!(search.isa, _simd => {
            let (mut rows, [mut center_xs, mut center_ys]) = ([WallSegment::default(); BLOCK], [[0.0; BLOCK]; 2]);
            for (to, at) in (0..BLOCK).zip(self.near.iter()) {
                rows[to] = layout.segments[self.segments[at] as usize];
                (center_xs[to], center_ys[to]) = (self.xs[at], self.ys[at]);
            }
            let [mut xs, mut ys, mut normal_xs, mut normal_ys, mut distances] =
                [[T::default(); BLOCK]; 5];
            let (start, mut is_any_touching) = (found.len(), false);
            for to in 0..self.near.len.min(BLOCK) {
                let segment = rows[to];
                let center = DVec2::new(center_xs[to], center_ys[to]);
                let offset = segment.project(center).offset;
                let (normal, distance) = segment.normal(offset, transform.world_x());
                [xs[to], ys[to]] = T::components(transform.to_world(center - offset));
                [normal_xs[to], normal_ys[to]] = T::components(transform.direction_to_world(normal));
                distances[to] = T::rounded(distance);
                is_any_touching |= !reach.exceeds(distance);
            }
            found.extend((0..BLOCK).zip(self.near.iter()).map(|(to, at)| NearWall {
                body: self.body(at),
                segment: layout.ids[self.segments[at] as usize],
                point: T::vector([xs[to], ys[to]]),
                normal: T::vector([normal_xs[to], normal_ys[to]]),
                distance: distances[to],
            }));
            if is_any_touching {
                found.extract_if(start.., |near| near.distance >= reach).for_each(drop);
            }
        });
    }
}

/// The nearest of a short list and its squared distance, with a segment in each lane.
#[inline(always)]
fn nearest_of<S: Simd>(
    simd: S,
    centered: &[CenteredSegment],
    list: &[u32; SHORT_LIST],
    point: DVec2,
) -> (f64, u32) {
    const LANE_BITS: u64 = SHORT_LIST as u64 - 1;
    let [a, b, c, d] = list.map(
        #[inline(always)]
        |segment| &centered[segment as usize],
    );
    macro_rules! lanes {
        ($($field:ident).+) => {
            f64x4::load_array(simd, [a.$($field).+, b.$($field).+, c.$($field).+, d.$($field).+])
        };
    }
    let (x, y) = (lanes!(middle.x) - point.x, lanes!(middle.y) - point.y);
    let (unit_x, unit_y) = (lanes!(unit.x), lanes!(unit.y));
    let across = x * unit_y - y * unit_x;
    let beyond = ((x * unit_x + y * unit_y).abs() - lanes!(half_length)).max(0.0);
    // Store the lane index in the lowest bits of each distance, so that the minimum also identifies
    // its segment.
    let bits: u64x4<S> = (across * across + beyond * beyond).bitcast();
    let tagged = bits & !LANE_BITS | u64x4::load_array(simd, [0, 1, 2, 3]);
    let least = tagged[0].min(tagged[1]).min(tagged[2].min(tagged[3]));
    (f64::from_bits(least & !LANE_BITS), list[(least & LANE_BITS) as usize])
}

fn nearest_in_bvh(layout: &WallIndex, point: DVec2, reach_squared: f64) -> (f64, u32) {
    let mut best = (reach_squared, 0);
    layout.bvh.search(point, reach_squared, |segment| {
        let other = (layout.segment(segment).distance_squared(point), segment);
        best = if other < best { other } else { best };
        best.0
    });
    best
}

#[inline(always)]
fn squared(reach: impl WallFloat) -> f64 {
    reach.into() * reach.into()
}
