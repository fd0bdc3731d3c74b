//! Verlet lists with a list for each lane: the places within the cutoff plus the skin of each point.
//!
//! Two blocks make a group, and the k-th row of a group has each of its points' k-th neighbor. A point
//! adds its terms in the order of its list, so no sum depends on the width of a vector.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::block::{PointBlock, union};
use super::columns::Detail;
use super::cutoff::Cutoff;
use super::real::{SimdScalar, WIDTH};
use super::rule::Band;
use super::space::Space;
use super::sweep::RowSweep;
use super::worker::{Worker, first_failure};
use crate::caller;
use crate::error::Error;
use crate::parallel::{self, Scatter};
use crate::profile::zone;
use crate::scratch::{room_of, try_reserve};
use crate::simd::{LANES, set_lanes};

/// The lists are kept in chunks of this many groups, each of which one task fills.
pub const GROUPS_PER_CHUNK: usize = 32;
const BLOCKS_PER_CHUNK: usize = 2 * GROUPS_PER_CHUNK;

#[derive(Debug, Default)]
struct Chunk {
    rows: Vec<[u32; LANES]>,
    /// Where each group's rows end.
    ends: [usize; GROUPS_PER_CHUNK],
}

#[derive(Debug, Default)]
pub struct LaneLists<T> {
    /// Whether the lists are those of the last sort, and the table that of the last positions.
    pub are_listed: bool,
    pub is_table_current: bool,
    chunks: Vec<Chunk>,
    /// For each place of the targets, its coordinates and last its id. One more row, at infinity,
    /// pads the lists.
    table: Vec<[T; 4]>,
}

pub fn chunk_count(blocks: usize) -> usize {
    blocks.div_ceil(BLOCKS_PER_CHUNK)
}

impl<T: SimdScalar> LaneLists<T> {
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// Each worker's share is of chunks.
    pub fn fill<const D: usize>(
        &mut self,
        sweep: &RowSweep<'_, T, D>,
        workers: &mut [Worker<T, D>],
    ) -> Result<(), Error> {
        zone!("verlet lists");
        let chunks = Scatter::new(parallel::states(
            &mut self.chunks,
            chunk_count(sweep.queries.home_blocks),
        ));
        parallel::for_each(workers, |_, worker| {
            worker.failure = worker
                .share
                .clone()
                .take_while(|_| !caller::should_stop())
                .try_for_each(|number| {
                    // SAFETY: each chunk is in the share of one task.
                    unsafe { &mut chunks.part(number..number + 1)[0] }.fill(
                        sweep,
                        number * BLOCKS_PER_CHUNK,
                        worker,
                    )
                })
                .err();
        });
        first_failure(workers).and(Error::check_interrupt())?;
        self.are_listed = true;
        Ok(())
    }

    /// Copies the targets' positions into the table, unless it has them.
    pub fn refresh<const D: usize>(&mut self, targets: &[PointBlock<T, D>]) {
        const BLOCKS_PER_TASK: usize = 2000;
        if std::mem::replace(&mut self.is_table_current, true) {
            return;
        }
        let padding = [T::INFINITY, T::INFINITY, T::INFINITY, T::holding(0)];
        let (rows, last) =
            room_of(&mut self.table, targets.len() * WIDTH + 1, padding).as_chunks_mut::<WIDTH>();
        last[0] = padding;
        let per_task =
            targets.len().div_ceil(parallel::task_count(targets.len(), BLOCKS_PER_TASK)).max(1);
        parallel::for_each_job(
            rows.chunks_mut(per_task).zip(targets.chunks(per_task)),
            |(rows, blocks)| {
                for (rows, PointBlock { at, ids }) in rows.iter_mut().zip(blocks) {
                    *rows = std::array::from_fn(|lane| {
                        [at[0][lane], at[1][lane], at[D - 1][lane], T::holding(ids[lane])]
                    });
                }
            },
        );
    }

    /// `settle` is [`settle`], compiled with the library.
    pub fn view<'a, const D: usize>(
        &'a self,
        sweep: &RowSweep<'a, T, D>,
        settle: &'a Settle<'a>,
    ) -> LaneSweep<'a, T, D> {
        let [queries, targets] = sweep.blocks();
        LaneSweep {
            cutoff: sweep.cutoff,
            band: sweep.rule.map(|rule| rule.band),
            sizes: sweep.rule.filter(|rule| !rule.is_uniform).map(|rule| rule.sizes()),
            queries: &queries[..sweep.queries.home_blocks],
            table: &self.table[..targets.len() * WIDTH + 1],
            chunks: &self.chunks,
            settle,
        }
    }
}

impl Chunk {
    fn fill<T: SimdScalar, const D: usize>(
        &mut self,
        sweep: &RowSweep<'_, T, D>,
        first: usize,
        worker: &mut Worker<T, D>,
    ) -> Result<(), Error> {
        let padding = [(sweep.targets.blocks().len() * WIDTH) as u32; LANES];
        let (mut start, capacity) = (0, self.rows.capacity());
        self.rows.clear();
        for (at, number) in (first..sweep.queries.home_blocks).take(BLOCKS_PER_CHUNK).enumerate() {
            worker.gather(sweep, number);
            let ends = worker.columns.fill_by_point(
                sweep.isa,
                &sweep.cutoff,
                &worker.candidates,
                Detail::None,
            );
            let lists = ends[..=worker.candidates.block.points().len()]
                .windows(2)
                .map(|ends| &worker.columns.b[ends[0]..ends[1]]);
            if at % 2 == 0 {
                start = self.rows.len();
            }
            let end =
                self.rows.len().max(start + lists.clone().map(<[u32]>::len).max().unwrap_or(0));
            try_reserve(&mut self.rows, end)?;
            self.rows.resize(end, padding);
            for (lane, list) in (at % 2 * WIDTH..LANES).zip(lists) {
                self.rows[start..].iter_mut().zip(list).for_each(|(row, &place)| row[lane] = place);
            }
            self.ends[at / 2] = end;
        }
        if self.rows.capacity() != capacity {
            // A chunk's lists vary by more than those of a whole scene do.
            self.rows.try_reserve_exact(self.rows.len() / 8)?;
        }
        Ok(())
    }
}

/// Takes the place of a vector's first query, its row of places, and a bit for each lane that is in
/// doubt. Returns the bits of those that are not pairs.
pub type Settle<'a> = dyn Fn(usize, &[u32], u32) -> u32 + Sync + 'a;

pub fn settle<T: SimdScalar, const D: usize>(
    sweep: &RowSweep<'_, T, D>,
    first: usize,
    places: &[u32],
    lanes: u32,
) -> u32 {
    let point = |set: usize, place: usize| sweep.blocks()[set][place / WIDTH].point(place % WIDTH);
    let is_pair = |lane: usize| match &sweep.rule {
        Some(rule) => rule.is_pair([(first + lane) as u32, places[lane]]),
        None => sweep.cutoff.is_pair(point(0, first + lane), point(1, places[lane] as usize)),
    };
    set_lanes(lanes).map(|lane| u32::from(!is_pair(lane)) << lane).sum()
}

/// What a sum over the lists reads.
pub struct LaneSweep<'a, T, const D: usize> {
    pub cutoff: Cutoff<T, D>,
    /// If there are images or sizes.
    pub band: Option<Band<T>>,
    /// The size at each place of the queries and of the targets, unless all are the cutoff.
    pub sizes: Option<[&'a [T]; 2]>,
    queries: &'a [PointBlock<T, D>],
    pub table: &'a [[T; 4]],
    chunks: &'a [Chunk],
    pub settle: &'a Settle<'a>,
}

/// A group's points and their lists.
pub struct Group<'a, T, const D: usize> {
    pub at: [[T; LANES]; D],
    /// Spare lanes have an id past the end of any set.
    pub ids: [u32; LANES],
    /// The space with only the periodic boundaries that are near.
    pub local: Space<T, D>,
    pub rows: &'a [[u32; LANES]],
}

impl<'a, T: SimdScalar, const D: usize> LaneSweep<'a, T, D> {
    /// The numbers of the groups in some chunks.
    #[inline]
    pub fn groups(&self, chunks: Range<usize>) -> Range<usize> {
        chunks.start * GROUPS_PER_CHUNK
            ..self.queries.len().div_ceil(2).min(chunks.end * GROUPS_PER_CHUNK)
    }

    #[inline(always)]
    pub fn group<S: Simd>(&self, simd: S, number: usize) -> Group<'a, T, D> {
        let (first, second) = (self.queries[2 * number], self.queries.get(2 * number + 1));
        let bounds = union(first.bounds(simd), second.unwrap_or(&first).bounds(simd));
        let (Chunk { rows, ends }, at) =
            (&self.chunks[number / GROUPS_PER_CHUNK], number % GROUPS_PER_CHUNK);
        let mut group = Group {
            at: [[T::ZERO; LANES]; D],
            ids: [0; LANES],
            local: self.cutoff.space.around(&bounds, self.cutoff.reach),
            rows: &rows[at.checked_sub(1).map_or(0, |before| ends[before])..ends[at]],
        };
        for (block, lanes) in
            [(first, 0..WIDTH), (second.copied().unwrap_or_default(), WIDTH..LANES)]
        {
            group.ids[lanes.clone()].copy_from_slice(&block.ids);
            for axis in 0..D {
                group.at[axis][lanes.clone()].copy_from_slice(&block.at[axis]);
            }
        }
        group
    }
}
