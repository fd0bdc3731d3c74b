//! Making each body's entries and dealing them out to the bands.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::layout::{BEGINS_HERE, Layout};
use crate::broad::search::Budget;
use crate::broad::table::EdgeBlock;
use crate::broad::{Bodies, Kind, Records};
use crate::parallel;
use crate::scratch::room;
use crate::simd::{
    Isa, LANES, bits, compress_into, dispatch, lanes_below, prefetch, store, to_rows,
};

/// A band takes room in pages of this many entries, so that no counting pass is needed.
/// It is no power of two, so that the bands' writes fall in different cache sets.
pub(super) const PAGE: usize = 208;
/// Bodies are keyed with vectors and then dealt out one by one, this many at a time.
const CHUNK: usize = 256;
/// How far ahead of each band's writes to fetch: two cache lines of rows, and one of words.
const ROWS_AHEAD: usize = 8;
const WORDS_AHEAD: usize = 16;

/// The entries that one task made for one set.
#[derive(Debug, Default)]
pub(super) struct Pool {
    pub records: Records,
    pub keys: Vec<u32>,
    bands: Vec<BandPages>,
    /// For each page in use, the next of its band.
    next_page: Vec<u32>,
}

/// A band's first page has the band's own number.
#[derive(Clone, Copy, Debug)]
struct BandPages {
    next_entry: u32,
    page_end: u32,
    full_pages: u32,
}

/// A chunk of bodies, keyed for the rows where they begin.
#[repr(C, align(64))]
struct Chunk {
    rows: [[f32; 4]; CHUNK],
    bands: [i32; CHUNK],
    keys: [i32; CHUNK],
    columns: [i32; CHUNK],
    first_rows: [i32; CHUNK],
    extra_rows: [i32; CHUNK],
    second_bands: [i32; CHUNK],
    second_keys: [i32; CHUNK],
    /// The bodies that reach a second row.
    tall: Subset,
    /// The bodies that reach a third.
    taller: Subset,
}

impl Pool {
    pub fn clear(&mut self) {
        self.bands.clear();
    }

    /// The number of entries in a band.
    pub fn len(&self, band: usize) -> usize {
        self.bands.get(band).map_or(0, |pages| {
            (pages.full_pages as usize + 1) * PAGE - (pages.page_end - pages.next_entry) as usize
        })
    }

    /// Where a band's entries are.
    pub fn pages(&self, band: usize) -> impl Iterator<Item = Range<usize>> {
        let (len, mut page) = (self.len(band), band);
        (0..len).step_by(PAGE).map(move |done| {
            let start = page * PAGE;
            page = self.next_page[page] as usize;
            start..start + PAGE.min(len - done)
        })
    }

    /// Asks for a block of entries to be brought near.
    #[inline(always)]
    pub fn prefetch(&self, entry: usize) {
        (0..LANES).step_by(4).for_each(|row| prefetch(&self.records.rows, entry + row));
        prefetch(&self.keys, entry);
        if self.records.kind == Kind::Boxes {
            prefetch(&self.records.indices, entry);
        }
    }

    /// Stops early once `extra_entries` is exceeded.
    pub fn fill(
        &mut self,
        isa: Isa,
        layout: &Layout,
        bodies: Bodies<'_>,
        (task, tasks): (usize, usize),
        extra_entries: &Budget,
    ) {
        // Tasks take whole chunks, so that entries come in one order however many there are.
        let chunks = parallel::share(bodies.len().div_ceil(CHUNK), task, tasks);
        let range = chunks.start * CHUNK..bodies.len().min(chunks.end * CHUNK);
        self.reset(bodies.kind, layout.bands(), range.len());
        let mut chunk = Chunk {
            rows: [[0.0; 4]; CHUNK],
            bands: [0; CHUNK],
            keys: [0; CHUNK],
            columns: [0; CHUNK],
            first_rows: [0; CHUNK],
            extra_rows: [0; CHUNK],
            tall: Subset::EMPTY,
            second_bands: [0; CHUNK],
            second_keys: [0; CHUNK],
            taller: Subset::EMPTY,
        };
        for start in range.clone().step_by(CHUNK) {
            let len = CHUNK.min(range.end - start);
            dispatch!(isa, simd => chunk.key(simd, *layout, bodies, start, len));
            let beyond_second = chunk.taller.bodies().map(|body| chunk.extra_rows[body] as u64 - 1);
            let extra = chunk.tall.len as u64 + beyond_second.sum::<u64>();
            if !extra_entries.spend(extra) {
                return;
            }
            self.make_room(len + extra as usize);
            match bodies.kind {
                Kind::Circles => self.deal::<false>(layout, &chunk, start, len),
                Kind::Boxes => self.deal::<true>(layout, &chunk, start, len),
            }
        }
    }

    fn reset(&mut self, kind: Kind, bands: usize, bodies: usize) {
        self.records.kind = kind;
        self.bands.clear();
        self.bands.extend((0..bands).map(|band| {
            let start = (band * PAGE) as u32;
            BandPages { next_entry: start, page_end: start + PAGE as u32, full_pages: 0 }
        }));
        self.next_page.clear();
        self.next_page.resize(bands, 0);
        self.make_room(bodies + bodies / 4);
    }

    /// Makes sure that this many more entries fit, whichever bands they go to.
    fn make_room(&mut self, entries: usize) {
        let new_pages = entries / PAGE + entries.min(self.bands.len());
        let len = (self.next_page.len() + new_pages) * PAGE;
        self.records.reset(self.records.kind, len);
        room(&mut self.keys, len);
        self.next_page.reserve(self.keys.len() / PAGE - self.next_page.len());
    }

    #[inline(never)]
    fn deal<const INDEXED: bool>(
        &mut self,
        layout: &Layout,
        chunk: &Chunk,
        start: usize,
        len: usize,
    ) {
        let room = self.records.len;
        let mut dealer = Dealer::<INDEXED> {
            bands: &mut self.bands,
            next_page: &mut self.next_page,
            rows: &mut self.records.rows[..room],
            keys: &mut self.keys[..room],
            indices: &mut self.records.indices,
        };
        for body in 0..len.min(CHUNK) {
            dealer.push(chunk.bands[body], chunk.keys[body], chunk.rows[body], start + body);
        }
        for body in chunk.tall.bodies() {
            dealer.push(
                chunk.second_bands[body],
                chunk.second_keys[body],
                chunk.rows[body],
                start + body,
            );
        }
        for body in chunk.taller.bodies() {
            let first_row = chunk.first_rows[body];
            for row in first_row + 2..first_row + 1 + chunk.extra_rows[body] {
                let (band, key) = layout.place(row, chunk.columns[body]);
                dealer.push(band, key, chunk.rows[body], start + body);
            }
        }
    }
}

/// A pool's columns, borrowed apart so that they stay in registers.
struct Dealer<'a, const INDEXED: bool> {
    bands: &'a mut [BandPages],
    next_page: &'a mut Vec<u32>,
    rows: &'a mut [[f32; 4]],
    keys: &'a mut [u32],
    indices: &'a mut [u32],
}

impl<const INDEXED: bool> Dealer<'_, INDEXED> {
    /// The processor cannot fetch ahead for this many streams, and a write that misses the cache
    /// holds up those behind it.
    #[inline(always)]
    fn push(&mut self, band: i32, key: i32, row: [f32; 4], index: usize) {
        let pages = &mut self.bands[band as u32 as usize];
        if pages.next_entry == pages.page_end {
            pages.turn(self.next_page);
            let coming = (self.next_page.len() + 1) * PAGE;
            (0..=ROWS_AHEAD).step_by(4).for_each(|row| prefetch(self.rows, coming + row));
            [0, WORDS_AHEAD].into_iter().for_each(|word| prefetch(self.keys, coming + word));
        }
        let entry = pages.next_entry as usize;
        pages.next_entry += 1;
        (self.rows[entry], self.keys[entry]) = (row, key as u32);
        prefetch(self.rows, entry + ROWS_AHEAD);
        prefetch(self.keys, entry + WORDS_AHEAD);
        if INDEXED {
            self.indices[entry] = index as u32;
            prefetch(self.indices, entry + WORDS_AHEAD);
        }
    }
}

/// Some of a chunk's bodies.
struct Subset {
    bodies: [u32; CHUNK + LANES],
    len: usize,
}

impl Subset {
    const EMPTY: Self = Self { bodies: [0; CHUNK + LANES], len: 0 };

    #[inline(always)]
    fn push<S: Simd>(&mut self, simd: S, lanes: u32, start: usize) {
        compress_into(simd, lanes, start, &mut self.bodies[self.len..]);
        self.len += lanes.count_ones() as usize;
    }

    #[inline(always)]
    fn bodies(&self) -> impl Iterator<Item = usize> {
        self.bodies[..self.len].iter().map(|&body| body as usize % CHUNK)
    }
}

impl BandPages {
    #[cold]
    fn turn(&mut self, next_page: &mut Vec<u32>) {
        let page = next_page.len();
        next_page[self.page_end as usize / PAGE - 1] = page as u32;
        next_page.push(0);
        self.next_entry = (page * PAGE) as u32;
        self.page_end = self.next_entry + PAGE as u32;
        self.full_pages += 1;
    }
}

impl Chunk {
    #[inline(always)]
    fn key<S: Simd>(
        &mut self,
        simd: S,
        layout: Layout,
        bodies: Bodies<'_>,
        start: usize,
        len: usize,
    ) {
        (self.tall.len, self.taller.len) = (0, 0);
        for at in (0..len.min(CHUNK)).step_by(LANES) {
            let block = bodies.block(simd, start + at);
            let EdgeBlock([min_x, min_y, _, max_y]) =
                layout.oriented(EdgeBlock(bodies.kind.edges(block)));
            let (column, first_row) = (layout.column(min_x), layout.row(min_y));
            let extra_rows = (layout.row(max_y) - first_row).min(layout.most_extra_rows());
            let (band, key) = layout.place(first_row, column);
            to_rows(block, &mut self.rows[at..]);
            store(band, &mut self.bands, at);
            store(key | BEGINS_HERE, &mut self.keys, at);
            store(column, &mut self.columns, at);
            store(first_row, &mut self.first_rows, at);
            store(extra_rows, &mut self.extra_rows, at);
            let (second_band, second_key) = layout.place(first_row + 1, column);
            store(second_band, &mut self.second_bands, at);
            store(second_key, &mut self.second_keys, at);
            let live = lanes_below(len - at);
            self.tall.push(simd, bits(extra_rows.simd_gt(0)) & live, at);
            self.taller.push(simd, bits(extra_rows.simd_gt(1)) & live, at);
        }
    }
}
