//! Bodies copied into the order in which a search reads them.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::filter::{FilterColumns, Filters};
use super::records::{PADDING, Records, put};
use super::sort::Keyed;
use super::{Bodies, Filter, Gather, RowLayout};
use crate::geometry::Aabb;
use crate::parallel::{share, take};
use crate::scratch::Aligned;
use crate::simd::{Isa, LANES, dispatch, load, store};

/// Records, with their bounds as columns.
#[derive(Debug, Default)]
pub(super) struct Table {
    pub records: Records,
    edges: [Aligned<f32>; 4],
    filters: FilterColumns,
}

/// A table's bounds. Two blocks of junk follow the last body, so a load may run past the end.
#[derive(Clone, Copy)]
pub(super) struct EdgeColumns<'a>(pub [&'a [f32]; 4]);

/// The bounds of a block of bodies.
#[derive(Clone, Copy)]
pub(crate) struct EdgeBlock<S: Simd>(pub [f32x16<S>; 4]);

impl Table {
    pub fn len(&self) -> usize {
        self.records.len
    }

    #[inline(always)]
    pub fn edges(&self) -> EdgeColumns<'_> {
        let ([a, b, c, d], len) = (&self.edges, self.len() + PADDING);
        EdgeColumns([&a[..len], &b[..len], &c[..len], &d[..len]])
    }

    /// Fills the filter columns, if the search has a filter.
    pub fn fill_filters(&mut self, filter: Option<Filter<'_>>, usual_len: usize) {
        if let Some(filter) = filter {
            self.filters.reserve(usual_len);
            self.filters.fill(filter, &self.records);
        }
    }

    /// The filter columns. [`Self::fill_filters`] must have run with a filter.
    #[inline(always)]
    pub fn filters(&self) -> Filters<'_> {
        self.filters.view(self.len())
    }

    pub fn bounds(&self) -> Bodies<'_> {
        let [min_x, min_y, max_x, max_y] = self.edges.each_ref().map(|edge| &edge[..self.len()]);
        Bodies::boxes(min_x, min_y, max_x, max_y)
    }

    pub fn reset(&mut self, kind: RowLayout, len: usize) {
        self.records.reset(kind, len);
        for column in &mut self.edges {
            column.room(len + PADDING);
        }
    }

    /// Copies a range of the bodies, in the caller's order.
    pub fn copy(&mut self, isa: Isa, bodies: Bodies<'_>, range: Range<usize>) {
        self.reset(bodies.kind, range.len());
        let mut writer = self.writer();
        dispatch!(scalar isa, simd => for start in range.clone().step_by(LANES) {
            let at = start - range.start;
            let block = put(simd, (writer.rows, writer.indices), at, (&bodies, start));
            writer.put_edges(at, block);
        });
    }

    #[inline(always)]
    pub fn writer(&mut self) -> TableWriter<'_> {
        let ([a, b, c, d], len) = (&mut self.edges, self.records.len + LANES);
        TableWriter {
            kind: self.records.kind,
            rows: &mut self.records.rows[..len],
            indices: &mut self.records.indices,
            edges: [&mut a[..len], &mut b[..len], &mut c[..len], &mut d[..len]],
        }
    }

    /// Cuts the table into runs of whole blocks, each with a writer that counts from its start.
    pub fn writers(
        &mut self,
        tasks: usize,
    ) -> impl ExactSizeIterator<Item = (Range<usize>, TableWriter<'_>)> {
        let (len, mut rest) = (self.len(), self.writer());
        (0..tasks).map(move |task| {
            let run = block_share(len, task, tasks);
            let room = run.len().next_multiple_of(LANES);
            let writer = TableWriter {
                kind: rest.kind,
                rows: take(&mut rest.rows, room),
                indices: take(&mut rest.indices, if rest.kind.fills_row() { room } else { 0 }),
                edges: rest.edges.each_mut().map(|edge| take(edge, room)),
            };
            (run, writer)
        })
    }
}

/// The part of `0..len` that falls to a task, cut where blocks end.
pub(super) fn block_share(len: usize, task: usize, tasks: usize) -> Range<usize> {
    let blocks = share(len.div_ceil(LANES), task, tasks);
    len.min(blocks.start * LANES)..len.min(blocks.end * LANES)
}

/// A table's columns as separate slices, so that their pointers stay in registers.
pub(super) struct TableWriter<'a> {
    kind: RowLayout,
    rows: &'a mut [[f32; 4]],
    indices: &'a mut [u32],
    edges: [&'a mut [f32]; 4],
}

impl TableWriter<'_> {
    /// Fills the block at `at` from the positions in that block of `order`, and returns its bounds.
    #[inline(always)]
    pub fn gather<S: Simd>(
        &mut self,
        simd: S,
        at: usize,
        source: &Records,
        order: &[Keyed],
    ) -> EdgeBlock<S> {
        let order = &order[at..][..LANES];
        let rows = &mut self.rows[at..][..LANES];
        let fields = Gather::keyed(simd, &source.rows, order).columns(
            #[inline(always)]
            |lane, row| rows[lane] = row.to_array(),
        );
        if self.kind.fills_row() {
            let indices = &source.indices[..];
            for (index, &[_, position]) in self.indices[at..at + LANES].iter_mut().zip(order) {
                *index = indices[position as usize];
            }
        }
        self.put_edges(at, fields)
    }

    #[inline(always)]
    fn put_edges<S: Simd>(&mut self, at: usize, block: [f32x16<S>; 4]) -> EdgeBlock<S> {
        let edges = self.kind.edges(block);
        for (edge, column) in edges.into_iter().zip(&mut self.edges) {
            store(edge, column, at);
        }
        EdgeBlock(edges)
    }
}

impl EdgeColumns<'_> {
    /// The part of each column from `start` on, cut to a length.
    #[inline(always)]
    pub fn window(self, start: usize, len: usize) -> Self {
        let ([a, b, c, d], range) = (self.0, start..start + len);
        Self([&a[range.clone()], &b[range.clone()], &c[range.clone()], &d[range]])
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        let [min_x, min_y, max_x, max_y] = self.0;
        Self([min_y, min_x, max_y, max_x])
    }

    #[inline(always)]
    pub fn block<S: Simd>(self, simd: S, start: usize) -> EdgeBlock<S> {
        let [a, b, c, d] = self.0;
        EdgeBlock([
            load(simd, a, start),
            load(simd, b, start),
            load(simd, c, start),
            load(simd, d, start),
        ])
    }

    #[inline(always)]
    pub fn one(self, position: usize) -> Aabb {
        let [a, b, c, d] = self.0;
        Aabb::new([a[position], b[position]], [c[position], d[position]])
    }
}

impl<S: Simd> EdgeBlock<S> {
    #[inline(always)]
    pub fn splat(simd: S, Aabb { min, max }: Aabb) -> Self {
        let (min_x, min_y) = (f32x16::splat(simd, min.x), f32x16::splat(simd, min.y));
        Self([min_x, min_y, f32x16::splat(simd, max.x), f32x16::splat(simd, max.y)])
    }

    #[inline(always)]
    pub fn overlaps(self, other: Self) -> mask32x16<S> {
        let ([min_x, min_y, max_x, max_y], Self(other)) = (self.0, other);
        min_x.simd_lt(other[2])
            & other[0].simd_lt(max_x)
            & min_y.simd_lt(other[3])
            & other[1].simd_lt(max_y)
    }
}
