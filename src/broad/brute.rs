//! Brute force: every body against every other, with no sorting to pay for on small sets.

use fearless_simd::prelude::*;

use super::hits::{HitBuffer, Hits, Outlet, SearchStop, Which};
use super::search::PairSearch;
use super::table::{EdgeBlock, Table};
use super::{Bodies, Sets};
use crate::parallel;
use crate::profile::zone;
use crate::simd::{LANES, bits, dispatch, lanes_below};

/// The larger set is read in pieces that fit the first-level cache.
const PIECE: usize = 1024;
/// About 50 µs of work.
const TESTS_PER_TASK: usize = 1 << 20;

#[derive(Debug, Default)]
pub(super) struct BruteSpace {
    whole: Table,
    /// Whether `whole` is the second set.
    holds_second: bool,
    tasks: Vec<Task>,
}

#[derive(Debug, Default)]
struct Task {
    piece: Table,
    /// With a filter, the bodies of the whole set that may meet one of the piece.
    partners: Vec<usize>,
    buffer: HitBuffer,
}

impl BruteSpace {
    pub fn search(&mut self, search: &mut PairSearch<'_>) {
        zone!("sweep");
        let Sets { first, second } = search.sets;
        let (which, smaller, larger) = match second {
            Some(second) if second.len() < first.len() => (Which::Second, second, first),
            _ => (Which::First, first, second.unwrap_or(first)),
        };
        self.holds_second = which == Which::Second;
        self.whole.copy(search.isa, smaller, 0..smaller.len());
        self.whole.fill_filters(search.filter, 0);
        let pieces = if smaller.is_empty() { 0 } else { larger.len().div_ceil(PIECE) };
        let tests = larger.len().saturating_mul(smaller.len() + LANES);
        let tasks = parallel::task_count(tests, TESTS_PER_TASK);
        let whole = &self.whole;
        search.run_tasks(parallel::states(&mut self.tasks, tasks), |task, outlet| {
            parallel::share(pieces, outlet.task, tasks).try_for_each(|piece| {
                let range = piece * PIECE..larger.len().min((piece + 1) * PIECE);
                task.piece.copy(outlet.isa, larger, range.clone());
                task.piece.fill_filters(outlet.filter, 0);
                dispatch!(scalar outlet.isa, simd => task.test(simd, &outlet, which, whole, range.start))
            })
        });
    }

    /// The bounds of the last search's first set, or none if that was read in pieces.
    pub fn first_set(&self) -> Bodies<'_> {
        if self.holds_second { Bodies::boxes(&[], &[], &[], &[]) } else { self.whole.bounds() }
    }
}

impl Task {
    /// Tests the smaller set, `whole`, against the piece of the larger that starts at body
    /// `offset`.
    #[inline(always)]
    fn test<S: Simd>(
        &mut self,
        simd: S,
        outlet: &Outlet<'_>,
        which: Which,
        whole: &Table,
        offset: usize,
    ) -> Result<(), SearchStop> {
        let mut tables = [&self.piece.records; 2];
        tables[which as usize] = &whole.records;
        let mut hits = Hits::new(&mut self.buffer, outlet, tables);
        let (ones, others, len) = (whole.edges(), self.piece.edges(), self.piece.len());
        let filters = outlet.filter.map(|_| [whole.filters(), self.piece.filters()]);
        if let Some([ones, others]) = filters {
            let any = others.union(0..len);
            self.partners.clear();
            self.partners.reserve(whole.len());
            self.partners.extend((0..whole.len()).filter(|&one| ones.one(one).meets(any)));
        }
        for start in (0..len).step_by(LANES) {
            let (block, live) = (others.block(simd, start), lanes_below(len - start));
            // Within one set, a body meets only those after it.
            let first_index = offset + start;
            let end =
                if outlet.same_set { whole.len().min(first_index + LANES) } else { whole.len() };
            let count = filters.map_or(end, |_| self.partners.partition_point(|&one| one < end));
            for at in 0..count {
                let one = if filters.is_some() { self.partners[at] } else { at };
                let mut lanes = bits(EdgeBlock::splat(simd, ones.one(one)).overlaps(block));
                if lanes != 0
                    && let Some([ones, others]) = filters
                {
                    lanes &= bits(ones.splat(simd, one).meets(others.block(simd, start)));
                }
                if lanes != 0 {
                    let earlier =
                        if outlet.same_set { (one + 1).saturating_sub(first_index) } else { 0 };
                    let lanes = lanes & live & !lanes_below(earlier);
                    hits.push_partners(simd, (which, one), lanes, start)?;
                }
            }
        }
        hits.flush()
    }
}
