//! Distributing each body's entries to the bands: a one-pass bucket sort into linked pages.

use std::ops::Range;

use super::chunk::{CHUNK, KeyedChunk};
use super::layout::GridLayout;
use crate::broad::{Bodies, Budget, Records, RowLayout};
use crate::parallel;
use crate::scratch::room;
use crate::simd::{Isa, LANES, dispatch, prefetch};

/// A band takes room in pages of this many entries, so that no counting pass is needed.
/// It is no power of two, so that the bands' writes fall in different cache sets.
pub(super) const PAGE: usize = 208;
/// How far ahead of each band's writes to prefetch: two cache lines of rows, and one of `u32`s.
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

/// The write cursor of one band. The first page of band `n` is page `n`.
#[derive(Clone, Copy, Debug)]
struct BandPages {
    next_entry: u32,
    page_end: u32,
    full_pages: u32,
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

    /// Prefetches a block of entries.
    #[inline(always)]
    pub fn prefetch(&self, entry: usize) {
        (0..LANES).step_by(4).for_each(|row| prefetch(&self.records.rows, entry + row));
        prefetch(&self.keys, entry);
        if self.records.kind.fills_row() {
            prefetch(&self.records.indices, entry);
        }
    }

    /// Stops early once `extra_entries` is exceeded.
    pub fn fill(
        &mut self,
        isa: Isa,
        layout: &GridLayout,
        bodies: Bodies<'_>,
        (task, tasks): (usize, usize),
        extra_entries: &Budget,
    ) {
        // Tasks take whole chunks, so that entries come in one order however many there are.
        let chunks = parallel::share(bodies.len().div_ceil(CHUNK), task, tasks);
        let range = chunks.start * CHUNK..bodies.len().min(chunks.end * CHUNK);
        self.reset(bodies.kind, layout.bands(), range.len());
        let mut chunk = KeyedChunk::EMPTY;
        for start in range.clone().step_by(CHUNK) {
            let len = CHUNK.min(range.end - start);
            dispatch!(scalar isa, simd => chunk.key(simd, *layout, bodies, start, len));
            let extra = chunk.extra_entries();
            if !extra_entries.spend(extra) {
                return;
            }
            self.make_room(len + extra as usize);
            match bodies.kind.fills_row() {
                false => self.distribute::<false>(layout, &chunk, len),
                true => self.distribute::<true>(layout, &chunk, len),
            }
        }
    }

    fn reset(&mut self, kind: RowLayout, bands: usize, bodies: usize) {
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
    fn distribute<const INDEXED: bool>(
        &mut self,
        layout: &GridLayout,
        chunk: &KeyedChunk,
        len: usize,
    ) {
        let room = self.records.len;
        let mut writer = PageWriter::<INDEXED> {
            bands: &mut self.bands,
            next_page: &mut self.next_page,
            rows: &mut self.records.rows[..room],
            keys: &mut self.keys[..room],
            indices: &mut self.records.indices,
        };
        if layout.bands() == 1 {
            writer.push_all_to_one_band(
                &chunk.keys[..len],
                &chunk.rows[..len],
                &chunk.labels[..len],
            );
        } else {
            for body in 0..len.min(CHUNK) {
                writer.push(
                    chunk.bands[body],
                    chunk.keys[body],
                    chunk.rows[body],
                    chunk.labels[body],
                );
            }
        }
        for body in chunk.tall.bodies() {
            writer.push(
                chunk.second_bands[body],
                chunk.second_keys[body],
                chunk.rows[body],
                chunk.labels[body],
            );
        }
        for body in chunk.taller.bodies() {
            let first_row = chunk.first_rows[body];
            for row in first_row + 2..first_row + 1 + chunk.extra_rows[body] {
                let (band, key) = layout.place(row, chunk.columns[body]);
                writer.push(band, key, chunk.rows[body], chunk.labels[body]);
            }
        }
    }
}

/// A pool's columns as separate slices, so that their pointers stay in registers.
struct PageWriter<'a, const INDEXED: bool> {
    bands: &'a mut [BandPages],
    next_page: &'a mut Vec<u32>,
    rows: &'a mut [[f32; 4]],
    keys: &'a mut [u32],
    indices: &'a mut [u32],
}

impl<const INDEXED: bool> PageWriter<'_, INDEXED> {
    /// A lone band's pages follow each other, so its entries can be copied as one run.
    #[inline(always)]
    fn push_all_to_one_band(&mut self, keys: &[i32], rows: &[[f32; 4]], labels: &[u32]) {
        let pages = &mut self.bands[0];
        let entries = pages.next_entry as usize..pages.next_entry as usize + keys.len();
        while (pages.page_end as usize) < entries.end {
            pages.start_page(self.next_page);
        }
        pages.next_entry = entries.end as u32;
        self.rows[entries.clone()].copy_from_slice(rows);
        self.keys[entries.clone()].iter_mut().zip(keys).for_each(|(slot, &key)| *slot = key as u32);
        if INDEXED {
            self.indices[entries].copy_from_slice(labels);
        }
    }

    /// Appends an entry to a band. It prefetches by hand, because the hardware cannot follow this
    /// many streams and a write that misses the cache holds up those behind it.
    #[inline(always)]
    fn push(&mut self, band: i32, key: i32, row: [f32; 4], label: u32) {
        let pages = &mut self.bands[band as u32 as usize];
        if pages.next_entry == pages.page_end {
            pages.start_page(self.next_page);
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
            self.indices[entry] = label;
            prefetch(self.indices, entry + WORDS_AHEAD);
        }
    }
}

impl BandPages {
    #[cold]
    fn start_page(&mut self, next_page: &mut Vec<u32>) {
        let page = next_page.len();
        next_page[self.page_end as usize / PAGE - 1] = page as u32;
        next_page.push(0);
        self.next_entry = (page * PAGE) as u32;
        self.page_end = self.next_entry + PAGE as u32;
        self.full_pages += 1;
    }
}
