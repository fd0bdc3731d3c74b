//! A sparse cell list, built by counting sorts. Points are grouped into layers along z, rows along
//! y, and blocks along x. In 2D all rows are in one layer. No empty cell is stored, so empty space
//! costs no memory or time.
//!
//! Layers and rows keep the bounds of their own points. So a search is right for any cutoff and any
//! layout, and a poor layout only costs time.

use std::ops::Range;

use super::block::{PointBlock, PointRecord, union};
use super::input::Points;
use super::real::{SimdScalar, WIDTH, greater, lesser};
use super::sort::{Bins, Resolution, Sorter, extent_of};
use super::space::{Interval, PointBounds};
use super::spacing::{SampleCell, row_thickness};
use crate::parallel::{self, CountingScatter, Scatter};
use crate::profile::zone;
use crate::scratch::room;
use crate::simd::{Isa, dispatch};
use crate::sort::ShortSort;

/// With fewer points than this for each task, waking a thread costs more than it saves.
const POINTS_PER_TASK: usize = 10_000;
/// Scattering points into more bands than this at once misses the cache on every write.
const MAX_BANDS: usize = 2048;
/// Adjacent sparse rows, or layers, are merged up to this many points, so that blocks are full.
const FEW_IN_A_ROW: usize = 16;
const FEW_IN_A_LAYER: usize = 64;
/// The initial capacity of the lists of rows and layers, so that small changes in their number do
/// not allocate.
const INITIAL_SLAB_CAPACITY: usize = 256;
/// Bins along x are this many times narrower than a row is thick. Finer ones hardly make the blocks
/// smaller.
const BINS_PER_THICKNESS: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
pub struct BlockRow<T, const D: usize> {
    first_point: u32,
    len: u32,
    first_block: u32,
    pub bounds: PointBounds<T, D>,
}

impl<T, const D: usize> BlockRow<T, D> {
    #[inline(always)]
    pub fn blocks(&self) -> Range<usize> {
        let first = self.first_block as usize;
        first..first + (self.len as usize).div_ceil(WIDTH)
    }
}

#[derive(Clone, Debug)]
pub struct RowLayer<T> {
    pub rows: Range<usize>,
    /// The range of its points along the last axis.
    pub extent: Interval<T>,
}

/// Which images a section holds. Of two opposite shifts, one is ahead and the other behind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SectionKind {
    Home,
    Ahead,
    Behind,
}

/// Points that were sorted together. A search with one cutoff and no images has only one section.
#[derive(Clone, Debug)]
pub struct Section {
    pub kind: SectionKind,
    pub largest_size: f64,
    pub layers: Range<usize>,
    pub end_block: usize,
}

/// One set of points, sorted into sections, layers, rows and blocks.
#[derive(Debug, Default)]
pub struct CellList<T, const D: usize> {
    /// The number of points.
    pub len: usize,
    /// The blocks of the points themselves, which come before those of their images.
    pub home_blocks: usize,
    pub sections: Vec<Section>,
    pub layers: Vec<RowLayer<T>>,
    pub rows: Vec<BlockRow<T, D>>,
    block_count: usize,
    blocks: Vec<PointBlock<T, D>>,
    /// For each block, the least x in it and in the rest of its row (a suffix minimum). One vector
    /// of padding follows.
    pub lows: Vec<T>,
    /// For each block, the greatest x in it and earlier in its row (a prefix maximum). One vector
    /// of padding follows.
    pub highs: Vec<T>,
}

/// The working memory for building [`CellList`].
#[derive(Debug, Default)]
pub struct CellListBuilder<T, const D: usize> {
    records: Vec<PointRecord<T, D>>,
    bands: CountingScatter<u16>,
    tasks: Vec<SortTask<T, D>>,
    sample_cells: Vec<SampleCell>,
}

#[derive(Debug, Default)]
struct SortTask<T, const D: usize> {
    sorter: Sorter<T, D>,
    /// The number of points in each of this task's layers, and in each of its rows.
    layers: Vec<u32>,
    rows: Vec<u32>,
}

impl<T: SimdScalar, const D: usize> CellList<T, D> {
    #[inline(always)]
    pub fn blocks(&self) -> &[PointBlock<T, D>] {
        &self.blocks[..self.block_count]
    }

    pub fn blocks_mut(&mut self) -> &mut [PointBlock<T, D>] {
        &mut self.blocks[..self.block_count]
    }

    /// The id of the point at a place: a block's number times its width, plus a lane.
    #[inline(always)]
    pub fn id_at(&self, place: u32) -> u32 {
        self.blocks[place as usize / WIDTH].ids[place as usize % WIDTH]
    }

    /// Empties it, for a set of this many points.
    pub fn clear(&mut self, len: usize) {
        (self.len, self.home_blocks, self.block_count) = (len, 0, 0);
        self.sections.clear();
        self.layers.clear();
        self.rows.clear();
        self.layers.reserve(INITIAL_SLAB_CAPACITY);
        self.rows.reserve(INITIAL_SLAB_CAPACITY);
    }

    /// Copies the sorted points of the layers from one on into blocks, and finds the bounds of blocks,
    /// rows and layers.
    fn pack(&mut self, isa: Isa, records: &[PointRecord<T, D>], first_layer: usize, tasks: usize) {
        let (count, mut rows) =
            (self.block_count, &mut self.rows[self.layers[first_layer].rows.start..]);
        let first = rows[0].blocks().start;
        let mut blocks = &mut room(&mut self.blocks, count)[first..];
        let mut lows = &mut room(&mut self.lows, count + WIDTH)[first..];
        let mut highs = &mut room(&mut self.highs, count + WIDTH)[first..];
        let jobs = (0..tasks).map(|task| {
            let end = parallel::share(records.len(), task, tasks).end;
            let row_count = rows.partition_point(|row| (row.first_point as usize) < end);
            let rows = parallel::take(&mut rows, row_count);
            let count = rows.iter().map(|row| row.blocks().len()).sum();
            let ends = [parallel::take(&mut lows, count), parallel::take(&mut highs, count)];
            (rows, parallel::take(&mut blocks, count), ends)
        });
        parallel::for_each_job(jobs, |(rows, mut blocks, mut ends)| {
            for row in rows {
                let records = &records[row.first_point as usize..][..row.len as usize];
                let count = row.blocks().len();
                let blocks = parallel::take(&mut blocks, count);
                let ends = ends.each_mut().map(|ends| parallel::take(ends, count));
                row.bounds = pack_row(isa, records, blocks, ends);
            }
        });
        for layer in &mut self.layers[first_layer..] {
            let extents = self.rows[layer.rows.clone()].iter().map(|row| row.bounds[D - 1]);
            layer.extent = extents.fold(Interval::empty(), Interval::union);
        }
    }
}

fn pack_row<T: SimdScalar, const D: usize>(
    isa: Isa,
    records: &[PointRecord<T, D>],
    blocks: &mut [PointBlock<T, D>],
    [lows, highs]: [&mut [T]; 2],
) -> PointBounds<T, D> {
    for (block, records) in blocks.iter_mut().zip(records.chunks(WIDTH)) {
        block.fill(records);
    }
    let (mut row, mut least) = ([Interval::empty(); D], T::INFINITY);
    dispatch!(isa, simd => for ((block, low), high) in
        blocks.iter().zip(&mut *lows).zip(highs)
    {
        let bounds = block.bounds(simd);
        row = union(row, bounds);
        (*low, *high) = (bounds[0].low, row[0].high);
    });
    for low in lows.iter_mut().rev() {
        least = lesser(*low, least);
        *low = least;
    }
    row
}

impl<T: SimdScalar, const D: usize> CellListBuilder<T, D> {
    /// Sorts points into a new section, for a search radius of `reach`. The result does not depend on
    /// the number of tasks, since every pass is stable.
    pub fn append(
        &mut self,
        isa: Isa,
        points: Points<'_, T, D>,
        reach: f64,
        (kind, largest_size): (SectionKind, f64),
        into: &mut CellList<T, D>,
    ) {
        zone!("sort");
        if points.len() == 0 {
            return;
        }
        let thickness = row_thickness(points, reach, &mut self.sample_cells);
        let tasks = parallel::task_count(points.len(), POINTS_PER_TASK);
        self.sort_into_bands(isa, points, thickness, tasks);
        self.sort_bands(points.len(), thickness, tasks);
        let first_layer = into.layers.len();
        self.list_rows(points.len(), tasks, into);
        into.pack(isa, &self.records[..points.len()], first_layer, tasks);
        let (layers, end_block) = (first_layer..into.layers.len(), into.block_count);
        into.sections.push(Section { kind, largest_size, layers, end_block });
        if kind == SectionKind::Home {
            into.home_blocks = end_block;
        }
    }

    /// The first pass: a parallel counting sort along the last axis into bands, which are small
    /// enough for the later passes to run in the cache.
    fn sort_into_bands(
        &mut self,
        isa: Isa,
        points: Points<'_, T, D>,
        thickness: f64,
        tasks: usize,
    ) {
        let (len, column) = (points.len(), points.columns[D - 1]);
        let most = (len / FEW_IN_A_ROW).clamp(1, MAX_BANDS);
        let bins =
            Bins::new(extent_without_outliers(column, points.bounds[D - 1]), thickness, most);
        let shares = (0..tasks).map(|task| parallel::share(len, task, tasks));
        let fill_keys = |share: Range<usize>, keys: &mut [u16]| {
            bins.of_all(isa, &column[share.clone()], &mut keys[..share.len()]);
        };
        self.bands.count(shares, bins.count, fill_keys, usize::from);
        let records = Scatter::new(room(&mut self.records, len));
        self.bands.scatter(tasks, usize::from, |id, _, place| {
            records.prefetch(place + 8);
            // SAFETY: each point has a place of its own.
            unsafe { records.write(place, points.record(id)) };
        });
    }

    fn sort_bands(&mut self, len: usize, thickness: f64, tasks: usize) {
        let (mut records, mut starts) = (&mut self.records[..len], self.bands.starts());
        let jobs =
            parallel::states(&mut self.tasks, tasks).iter_mut().enumerate().map(|(task, state)| {
                let end = parallel::share(len, task, tasks).end;
                let bands = &starts[..=starts.partition_point(|&start| start < end)];
                starts = &starts[bands.len() - 1..];
                (state, bands, parallel::take(&mut records, starts[0] - bands[0]))
            });
        parallel::for_each_job(jobs, |(state, bands, mut records)| {
            state.layers.clear();
            state.rows.clear();
            state.layers.reserve(INITIAL_SLAB_CAPACITY);
            state.rows.reserve(INITIAL_SLAB_CAPACITY);
            state.sorter.reserve(len.min(4096));
            for ends in bands.windows(2).filter(|ends| ends[0] < ends[1]) {
                state.sort_band(parallel::take(&mut records, ends[1] - ends[0]), thickness);
            }
        });
    }

    fn list_rows(&self, len: usize, tasks: usize, into: &mut CellList<T, D>) {
        let tasks = &self.tasks[..tasks];
        let (mut first_point, mut first_block, mut start) =
            (0, into.block_count as u32, into.rows.len());
        into.rows.extend(tasks.iter().flat_map(|task| &task.rows).map(|&len| {
            let row = BlockRow { first_point, len, first_block, bounds: [Interval::empty(); D] };
            (first_point, first_block) = (first_point + len, row.blocks().end as u32);
            row
        }));
        into.block_count = first_block as usize;
        let (mut points, all) = (0, (D == 2).then_some(len as u32));
        for len in tasks.iter().flat_map(|task| task.layers.iter().copied()).chain(all) {
            points += len;
            let end = start + into.rows[start..].partition_point(|row| row.first_point < points);
            into.layers.push(RowLayer { rows: start..end, extent: Interval::empty() });
            start = end;
        }
    }
}

impl<T: SimdScalar, const D: usize> SortTask<T, D> {
    fn sort_band(&mut self, mut records: &mut [PointRecord<T, D>], thickness: f64) {
        if D == 2 {
            return self.sort_layer(records, thickness);
        }
        let (first, along_z) =
            (self.layers.len(), Resolution { axis: 2, width: thickness, few: FEW_IN_A_LAYER });
        self.sorter.sort(records, extent_of(records, 2), along_z, Some(&mut self.layers));
        for layer in first..self.layers.len() {
            self.sort_layer(parallel::take(&mut records, self.layers[layer] as usize), thickness);
        }
    }

    fn sort_layer(&mut self, mut records: &mut [PointRecord<T, D>], thickness: f64) {
        let (first, along_y) =
            (self.rows.len(), Resolution { axis: 1, width: thickness, few: FEW_IN_A_ROW });
        self.sorter.sort(records, extent_of(records, 1), along_y, Some(&mut self.rows));
        let along_x = Resolution { axis: 0, width: thickness / BINS_PER_THICKNESS, few: WIDTH };
        for &len in &self.rows[first..] {
            let row = parallel::take(&mut records, len as usize);
            self.sorter.sort(row, extent_of(row, 0), along_x, None);
        }
    }
}

/// Clips `extent` to the neighborhood of a sample of the column, to ignore outliers. If the bands
/// stretched to one distant point, all other points would share one band, and so one thread.
fn extent_without_outliers<T: SimdScalar>(column: &[T], extent: Interval<T>) -> Interval<T> {
    const SAMPLES: usize = 33;
    let mut sample: [T; SAMPLES] = std::array::from_fn(|at| column[at * column.len() / SAMPLES]);
    sample.sort_short_by(|a, b| (*a).into().total_cmp(&(*b).into()));
    let (low, high) = (sample[1], sample[SAMPLES - 2]);
    let margin = high - low;
    Interval { low: greater(extent.low, low - margin), high: lesser(extent.high, high + margin) }
}
